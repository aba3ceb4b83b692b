"""Record a module's serial traffic, and play it back to a driver.

A recording is JSON Lines: a header, then `[milliseconds, "baud" | "sent" | "received", rate or hex]`.
"""

from __future__ import annotations

import json
import os
from collections import deque
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from pathlib import Path
from typing import TYPE_CHECKING, TextIO

from host.errors import BadInput, Conflict
from host.sensors.port import BufferedPort
from sensor_drivers.ticks import ticks_diff, ticks_ms

if TYPE_CHECKING:
    from sensor_drivers.line import Port

HEADER = {"format": "ridgelatch sensor recording", "version": 1}
MOST_BYTES = 16 << 20
OWNER_ONLY = 0o600


class RecordingPort:
    def __init__(self, port: Port, file: TextIO) -> None:
        self.port = port
        self.file = file
        self.started = ticks_ms()
        print(json.dumps(HEADER), file=file)

    def init(self, *, baudrate: int) -> None:
        self._note("baud", baudrate)
        self.port.init(baudrate=baudrate)

    def any(self) -> int:
        return self.port.any()

    def readinto(self, buffer: bytearray, count: int, /) -> int:
        count = self.port.readinto(buffer, count) or 0
        self._note("received", buffer[:count].hex())
        return count

    def write(self, data: bytes, /) -> int | None:
        self._note("sent", data.hex())
        return self.port.write(data)

    def _note(self, kind: str, value: int | str) -> None:
        print(json.dumps([ticks_diff(ticks_ms(), self.started), kind, value]), file=self.file)


@contextmanager
def record(port: Port, path: Path) -> Iterator[RecordingPort]:
    """The file is kept whatever goes wrong, since a failure is the evidence most wanted."""
    try:
        descriptor = os.open(path, os.O_WRONLY | os.O_CREAT | os.O_EXCL, OWNER_ONLY)
    except FileExistsError as error:
        raise Conflict(f"{path} exists already. Choose another name, or delete it.") from error
    with open(descriptor, "w", encoding="utf-8") as file:
        yield RecordingPort(port, file)


@dataclass
class Exchange:
    baud: int
    request: bytes
    sent_ms: int
    reply: list[tuple[int, bytes]] = field(default_factory=list)  # by delay in milliseconds


class ReplayPort(BufferedPort):
    """Answers each request as the module next answered it, as late as it did. Any other gets silence."""

    def __init__(self, path: Path) -> None:
        super().__init__()
        self.exchanges = _read(path)
        self.baud = 0
        self.sent_at = ticks_ms()
        self.coming: deque[tuple[int, bytes]] = deque()

    def init(self, *, baudrate: int) -> None:
        self.baud = baudrate

    def any(self) -> int:
        while self.coming and self.coming[0][0] <= ticks_diff(ticks_ms(), self.sent_at):
            self.received += self.coming.popleft()[1]
        return len(self.received)

    def write(self, data: bytes, /) -> int:
        for skipped, exchange in enumerate(self.exchanges):
            if (exchange.baud, exchange.request) == (self.baud, data):
                self.coming, self.sent_at = deque(exchange.reply), ticks_ms()
                del self.exchanges[: skipped + 1]
                break
        return len(data)


def _read(path: Path) -> list[Exchange]:
    if path.stat().st_size > MOST_BYTES:
        raise BadInput(f"{path}: a recording may hold at most {MOST_BYTES >> 20} MB. Record less.")
    exchanges: list[Exchange] = []
    baud = 0
    try:
        saved = path.read_bytes()
        lines = saved.decode(json.detect_encoding(saved)).splitlines()
        header, *events = (json.loads(line) for line in lines if line.strip())
        if header != HEADER:
            raise ValueError("another format or version")
        for event in events:
            match event:
                case [int(), "baud", int(rate)]:
                    baud = rate
                case [int(at), "sent", str(data)]:
                    exchanges.append(Exchange(baud, bytes.fromhex(data), at))
                case [int(at), "received", str(data)]:
                    if exchanges:
                        exchanges[-1].reply.append((at - exchanges[-1].sent_ms, bytes.fromhex(data)))
                case _:
                    raise ValueError("an unknown event")
    except (ValueError, RecursionError) as error:
        raise BadInput(
            f"{path}: not a recording that this version reads. Make one with `sensor doctor --record`."
        ) from error
    return exchanges
