"""The door's side of `ridgelatch door test`. It is in the heap only during a request, and the door runs on.

Whatever a step turns on, the door's own timers turn off.
"""

import gc
import sys
from typing import TYPE_CHECKING, Any

import machine

from device.access.latch import COOLING_MS
from device.board.ds3231 import ADDRESS
from device.formats.events import TEST_RELEASE
from device.formats.messages import BUSY, DONE, INVALID, pack_time
from device.formats.readings import (
    ASK_CHIP,
    COMPARE_PRINT,
    EXTRACT_PRINT,
    FEEL_PIN,
    KNOWN_HEIGHT_PX,
    KNOWN_WIDTH_PX,
    LIGHT,
    RELEASE_STRIKE,
    SAMPLE,
    TEST_RELEASE_MS,
    pack_sample,
    pack_timed,
    probe_mark,
    unpack_step,
)
from device.formats.template import DPI, TEMPLATE_BYTES
from sensor_drivers.sensor import SAFE_BAUD
from sensor_drivers.ticks import sleep_ms, ticks_diff, ticks_ms
from sensor_drivers.viper import const

if TYPE_CHECKING:
    from device.door import Door

MODULE_PINS = const(2)  # the first of FELT_PINS
TOUCH_PIN = const(2)
ROW_BYTES = const(KNOWN_WIDTH_PX // 2)  # of four-bit pixels
KNOWN_BYTES = const(KNOWN_WIDTH_PX * KNOWN_HEIGHT_PX // 32)


def examine(door: "Door", body: memoryview) -> tuple[int, bytes]:
    """The link's result and body."""
    step, first, second, third = unpack_step(body)
    panel, latch = door.panel, door.latch
    if step == SAMPLE:
        return DONE, _sample(door)
    if step == LIGHT:
        panel.blink_ms, panel.red_ms, panel.beep_ms = first, second, third
    elif step == RELEASE_STRIKE:
        # A coil that must cool first would be released later, when nobody expects it.
        if door.modes.is_locked_down or latch.unlocked or latch.duty_left < COOLING_MS:
            return BUSY, b""
        door.log.note(TEST_RELEASE)
        door.log.flush(door.idle)  # first, since a strike without its diode may restart the board
        door.release()
        latch.strike_left = min(latch.strike_left, TEST_RELEASE_MS)
    elif step == FEEL_PIN:
        return DONE, _feel(door, first)
    elif step == ASK_CHIP:
        return DONE, _ask_chip(door.clock.chip)
    elif (step, len(body) - 1) not in ((EXTRACT_PRINT, KNOWN_BYTES), (COMPARE_PRINT, TEMPLATE_BYTES)):
        return INVALID, b""
    elif door.operations.loan:  # its touch waits in the kernels' memory
        return BUSY, b""
    else:
        return DONE, _run_kernels(door, step, bytes(body[1:]))  # the request lies there too
    return DONE, b""


def _sample(door: "Door") -> bytes:
    panel, reader, frame = door.panel, door.reader, ""
    if door.receiver:
        frame, door.receiver.last = door.receiver.last, ""
    return pack_sample(
        reader.sensor.family if reader.sensor else "",
        door.clock.uptime_s,
        panel.pressed,
        panel.is_open,
        panel.tampered,
        reader.moved_at,
        frame.count("0"),
        frame.count("1"),
        reader.line.baud,
        reader.health,
    )


def _feel(door: "Door", place: int) -> bytes:
    """The pin is one of the door's own, so that no request can pull at the strike's."""
    settings: Any = door.latch.settings
    pins = [settings[part + "_pin"] for part in ("sensor_rx", "sensor_tx", "touch", "clock_sda", "clock_scl")]
    if settings["reader"]:
        pins += [settings["reader"]["d0"], settings["reader"]["d1"]]
    if place >= len(pins) or pins[place] is None:
        return b""
    felt, pin = 0, machine.Pin
    for bit, pull in enumerate((pin.PULL_DOWN, pin.PULL_UP)):
        pulled = pin(pins[place], pin.IN, pull)
        sleep_ms(2)
        felt |= pulled.value() << bit
    if place == TOUCH_PIN:
        pin(pins[place], pin.IN)
    elif place < MODULE_PINS:  # the UART takes its pins back
        line = door.reader.line
        line.port.init(baudrate=line.baud or SAFE_BAUD)
    return bytes((felt,))


def _ask_chip(chip: Any) -> bytes:
    """Nothing if it does not answer, or else its time or 0."""
    try:
        chip.bus().readfrom_mem(ADDRESS, 0, 1)
    except (AttributeError, OSError):
        return b""
    return pack_time(chip.read() or 0)


def _run_kernels(door: "Door", step: int, data: bytes) -> bytes:
    def read(number: int, buffer: memoryview) -> None:
        buffer[:] = data

    recognizer = door.finger.recognizer
    door.idle()
    if step == EXTRACT_PRINT:
        elapsed_ms = _extract(door, data)
    else:
        began = ticks_ms()
        recognizer.search(1, read, door.idle)
        elapsed_ms = ticks_diff(ticks_ms(), began)
    mark = probe_mark(recognizer.export(), recognizer.phases)
    door.idle()
    gc.collect()
    door.idle()
    return pack_timed(
        sys.implementation.name,
        getattr(sys.implementation, "_machine", ""),
        mark,
        recognizer.best_score * (step == COMPARE_PRINT),
        elapsed_ms,
        getattr(gc, "mem_free", int)(),
        getattr(machine, "freq", int)() // 1_000_000,
        *sys.implementation.version[:3],
    )


def _extract(door: "Door", squares: bytes) -> int:
    """Returns the milliseconds that the kernels took, without those of unpacking the print."""
    recognizer, row, elapsed_ms = door.finger.recognizer, bytearray(ROW_BYTES), 0
    recognizer.begin_image(KNOWN_WIDTH_PX, KNOWN_HEIGHT_PX, 4, DPI)
    for first in range(0, 8 * len(squares), ROW_BYTES):
        for at in range(ROW_BYTES):
            row[at] = 255 * ((squares[(first + at) >> 3] >> (at & 7)) & 1)
        door.idle()
        began = ticks_ms()
        recognizer.feed(row, ROW_BYTES)
        recognizer.feed(row, ROW_BYTES)
        elapsed_ms += ticks_diff(ticks_ms(), began)
    door.idle()
    began = ticks_ms()
    recognizer.finish_image()
    elapsed_ms += ticks_diff(ticks_ms(), began)
    door.idle()
    return elapsed_ms
