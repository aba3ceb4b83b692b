"""The steps of the self-test that a door takes for the host, and what it reads in each."""

import struct
from typing import Any, NamedTuple

from device.formats.fields import split
from device.formats.messages import MARK_BYTES, short_hash
from sensor_drivers.viper import const

# A request is one of these, and three numbers or the step's own bytes.
SAMPLE = const(0)
LIGHT = const(1)  # the milliseconds of green, red and the buzzer
RELEASE_STRIKE = const(2)
FEEL_PIN = const(3)  # its place in FELT_PINS
ASK_CHIP = const(4)
EXTRACT_PRINT = const(5)  # the known print
COMPARE_PRINT = const(6)  # a template
STEP = const("<BHHH")

TEST_RELEASE_MS = const(3000)  # at most

# Which way something outside the board holds a pin: bit 0 is its level if pulled down, and bit 1 if up.
FELT_PINS = const(("module-tx", "module-rx", "touch", "sda", "scl", "d0", "d1"))
HELD_LOW = const(0)
FLOATING = const(2)
HELD_HIGH = const(3)

# The known print has a bit for each square of four pixels, or it would not fit in one message.
KNOWN_WIDTH_PX = const(224)
KNOWN_HEIGHT_PX = const(280)

SAMPLED = const("<I3BIBBIB")
TIMED = const(f"<{MARK_BYTES}sIIIH3B")


class Snapshot(NamedTuple):
    uptime_s: int
    switches: dict[str, bool]  # whether each is active
    touch_moved_at: int  # in the board's milliseconds
    zeros: int  # in the reader's latest frame, if one has come since the last sample
    ones: int
    baud: int
    health: int  # a reason from sensor_drivers.errors
    family: str  # empty while no module is found


class Timed(NamedTuple):
    """A run of the kernels, and the board that made it."""

    mark: bytes  # of the template and the phases of the probe
    score: int
    elapsed_ms: int
    free_heap_bytes: int  # 0 on CPython
    megahertz: int
    runtime: str
    machine: str  # empty on CPython


def pack_step(step: int, first: int = 0, second: int = 0, third: int = 0) -> bytes:
    return struct.pack(STEP, step, first, second, third)


def unpack_step(body: memoryview) -> tuple[Any, ...]:
    return split(STEP, body)[:-1]


def pack_sample(family: str, *fields: int) -> bytes:
    return struct.pack(SAMPLED, *fields) + family.encode()


def unpack_sample(body: bytes) -> Snapshot:
    uptime_s, pressed, is_open, tampered, moved_at, zeros, ones, baud, health, family = split(SAMPLED, body)
    switches = {"exit": bool(pressed), "contact": bool(is_open), "tamper": bool(tampered)}
    return Snapshot(uptime_s, switches, moved_at, zeros, ones, baud, health, family.decode())


def probe_mark(record: bytearray, phases: bytearray) -> bytes:
    return short_hash(short_hash(memoryview(record)) + short_hash(memoryview(phases)))


def pack_timed(runtime: str, board: str, *fields: object) -> bytes:
    return struct.pack(TIMED, *fields) + (runtime + " " + board).encode()


def unpack_timed(body: bytes) -> Timed:
    mark, score, elapsed_ms, free_heap_bytes, megahertz, *version, names = split(TIMED, body)
    runtime, _, machine = names.decode().partition(" ")
    release = ".".join(map(str, version))
    return Timed(mark, score, elapsed_ms, free_heap_bytes, megahertz, f"{runtime} {release}", machine)
