"""Runs on the emulated Pico, which has no radio and one core, as its `socket` module.

The one TCP connection goes over USB: outwards as it is, after a mark, and inwards in pieces that each start
with their length. A thread's work is done on the spot, on a stack of the size asked for, with a pin high.
"""

import io
import select
import sys

import machine
import micropython

from device.board.usb import Usb
from sensor_drivers.viper import const

CONNECTED = const(b"<connected>")
LARGEST_PIECE_BYTES = const(255)
THREAD_PIN = const(22)
STREAM_POLL = const(3)


def getaddrinfo(host, port):
    return [((host, port),)]


class socket(io.IOBase):
    def __init__(self):
        self.piece = b""
        self.usb = select.poll()
        self.usb.register(sys.stdin.buffer, select.POLLIN)

    def setblocking(self, flag):
        pass

    def connect(self, address):
        micropython.kbd_intr(-1)
        self.write(CONNECTED)

    def ioctl(self, request, argument):
        return select.POLLOUT if request == STREAM_POLL else 0

    def write(self, data):
        if Threads.is_running:
            machine.WDT(timeout=8000).feed()  # as the first core would
        return sys.stdout.buffer.write(data)

    def readinto(self, space):
        count = 0
        while count < len(space) and (self.piece or self.usb.poll(0)):
            self.piece = self.piece or sys.stdin.buffer.read(sys.stdin.buffer.read(1)[0])
            taken = self.piece[: len(space) - count]
            space[count : count + len(taken)] = taken
            self.piece = self.piece[len(taken) :]
            count += len(taken)
        return count or None

    def close(self):
        pass


class Threads:
    is_running = False

    def stack_size(self, size):
        self.size = size

    def start_new_thread(self, work, arguments):
        self.stack = bytearray(self.size)
        Threads.is_running = machine.Pin(THREAD_PIN, machine.Pin.OUT, value=1)
        work(*arguments)
        Threads.is_running.off()
        Threads.is_running = self.stack = None


Usb.serve = lambda *_: False
sys.modules["_thread"] = Threads()
