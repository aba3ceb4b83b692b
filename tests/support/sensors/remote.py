"""Run a `DriverSubject` under MicroPython, with its port and its clock here."""

import json
import os
import subprocess
from contextlib import contextmanager
from pathlib import Path

from host.firmware import source
from sensor_drivers.errors import SensorError
from sensor_drivers.ticks import sleep_ms, ticks_ms

PROLOGUE = """
import json, sys
from binascii import hexlify, unhexlify
from sensor_drivers.errors import SensorError

class Port:
    now, received = 0, b""

    def hear(self):
        self.now, data, request = json.loads(sys.stdin.readline())
        self.received += unhexlify(data)
        return request

    def monotonic(self):
        return (self.now + 0.5) / 1000

    def sleep(self, seconds):
        print(json.dumps(["sleep", round(1000 * seconds)]))
        self.hear()

    def init(self, baudrate):
        print(json.dumps(["baud", baudrate]))

    def write(self, data):
        print(json.dumps(["write", hexlify(data).decode()]))

    def any(self):
        return len(self.received)

    def readinto(self, buffer, count):
        buffer[:count] = self.received[:count]
        self.received = self.received[count:]

port = sys.modules["time"] = Port()
"""
EPILOGUE = """
subject = DriverSubject(port)
while True:
    method, arguments = port.hear()
    try:
        print(json.dumps(["result", getattr(subject, method)(*arguments)]))
    except SensorError as error:
        print(json.dumps(["error", error.args[0]]))
"""


class RemoteSubject:
    def __init__(self, process, port):
        self.process = process
        self.port = port

    def __getattr__(self, method):
        return lambda *arguments: self._run([method, arguments])

    def _tell(self, request=None):
        data = bytearray(self.port.any())
        self.port.readinto(data, len(data))
        print(json.dumps([ticks_ms(), data.hex(), request]), file=self.process.stdin, flush=True)

    def _run(self, request):
        self._tell(request)
        for line in self.process.stdout:
            assert line.startswith("["), line + self.process.stdout.read()
            match json.loads(line):
                case "sleep", ms:
                    sleep_ms(ms)
                    self._tell()
                case "baud", baud:
                    self.port.init(baudrate=baud)
                case "write", data:
                    self.port.write(bytes.fromhex(data))
                case "error", reason:
                    raise SensorError(reason)
                case "result", value:
                    return value
        raise AssertionError("MicroPython stopped")


@contextmanager
def remote_subject(program, firmware, port):
    script = source.fold(PROLOGUE + Path(__file__).with_name("subject.py").read_text() + EPILOGUE)
    with subprocess.Popen(
        [program, "-c", script],
        cwd=firmware,
        env=os.environ | {"MICROPYPATH": str(firmware)},
        stdin=subprocess.PIPE,
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        text=True,
    ) as process:
        try:
            yield RemoteSubject(process, port)
        finally:
            process.kill()
