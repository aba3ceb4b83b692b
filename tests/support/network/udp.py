"""Name and time servers on loopback."""

import socketserver
import struct
import threading
from contextlib import contextmanager

from tests.support.network.broker import LOOPBACK


@contextmanager
def answering(answer):
    """Yields the port of a server that replies with `answer(question)`, or not at all for None."""

    class Handler(socketserver.BaseRequestHandler):
        def handle(self):
            question, connection = self.request
            if (reply := answer(question)) is not None:
                connection.sendto(reply, self.client_address)

    with socketserver.UDPServer((LOOPBACK, 0), Handler) as server:
        threading.Thread(target=server.serve_forever, args=(0.02,)).start()
        try:
            yield server.server_address[1]
        finally:
            server.shutdown()


def time_answer(question, unix_time, first=0x24, stratum=2):
    """A server's packet as RFC 5905 lays it out."""
    stamp = struct.pack(">II", (unix_time + 2_208_988_800) % 2**32, 0)
    return bytes([first, stratum]) + bytes(22) + question[40:48] + stamp + stamp
