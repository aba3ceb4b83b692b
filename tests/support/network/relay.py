"""A cable between a door and the broker, to be cut; or a broker that misbehaves."""

import select
import socket
import threading
from contextlib import contextmanager, suppress

from tests.support.network.broker import LOOPBACK


@contextmanager
def serving(converse):
    """Yields a port on loopback, and calls `converse(connection, done)` for each caller in turn."""
    done = threading.Event()

    def serve():
        while not done.is_set():
            if select.select([server], [], [], 0.02)[0]:
                with suppress(OSError), server.accept()[0] as connection:
                    converse(connection, done)

    with socket.create_server((LOOPBACK, 0)) as server:
        thread = threading.Thread(target=serve)
        thread.start()
        try:
            yield server.getsockname()[1]
        finally:
            done.set()
            thread.join()


class Relay:
    """Passes on `allowance` bytes from the broker, then hangs up on everyone until it is given more."""

    def __init__(self, broker):
        self.broker = broker
        self.allowance = 10**9
        self.cuts = 0

    def converse(self, door, done):
        if not self.allowance:
            return
        with socket.create_connection((LOOPBACK, self.broker.port)) as broker:
            while self.allowance and not done.is_set():
                for source in select.select([door, broker], [], [], 0.02)[0]:
                    if not (data := source.recv(4096)):
                        return
                    if source is door:
                        broker.sendall(data)
                    else:
                        data = data[: self.allowance]
                        self.allowance -= len(data)
                        door.sendall(data)
        self.cuts += 1
