"""Identify a module, time it, judge a test scan, and say what to fix."""

from collections.abc import Callable
from dataclasses import dataclass, field
from statistics import median
from typing import NamedTuple

import numpy as np

from device.formats.template import BLANK, USABLE
from host.sensors.advice import ADVICE
from host.sensors.desk import Desk, NoFinger
from host.sensors.scan import Scan
from sensor_drivers.errors import SensorError
from sensor_drivers.sensor import Sensor
from sensor_drivers.ticks import ticks_diff, ticks_ms

PINGS = 20
FEWEST_GREYS = 6
SMALL_IMAGE_PIXELS = 192 * 192
SMALL_PACKET_BYTES = 64


class LinkFacts(NamedTuple):
    family: str
    model: str
    baud: int
    packet_bytes: int
    has_light: bool
    reply_ms: float | None
    failed_exchanges: int


class ScanFacts(NamedTuple):
    width: int
    height: int
    dpi: int
    bits: int
    capture_ms: int
    upload_ms: int
    grey_levels: int
    minutiae: int
    scan_is_usable: bool
    module_minutiae: int | None
    module_minutiae_ms: int | None


@dataclass
class Checkup:
    link: LinkFacts
    scan: ScanFacts | None = None  # if a finger came
    problems: list[str] = field(default_factory=list)  # these would spoil a door
    notes: list[str] = field(default_factory=list)  # these would only make it better


def examine(desk: Desk, timeout_s: float, say: Callable[[str], None]) -> Checkup:
    sensor = desk.sensor
    found_baud = sensor.line.baud
    reply_ms = _time_replies(desk)
    say(f"Found {sensor.model}. Press a finger flat on the glass.")
    try:
        scan = desk.capture(timeout_s, minutiae_too=True)
    except NoFinger:
        scan = None
    baud, failures = sensor.line.baud, len(desk.failures)
    result = Checkup(
        LinkFacts(
            sensor.family, sensor.model, baud, sensor.packet_bytes, sensor.has_light, reply_ms, failures
        )
    )
    if not scan:
        result.problems.append("No finger came, so no scan was judged. Run this again and press one on.")
    _judge_link(desk, found_baud, result)
    if scan:
        _judge_scan(scan, sensor, result)
    return result


def _time_replies(desk: Desk) -> float | None:
    times = []
    for _ in range(PINGS):
        started = ticks_ms()
        try:
            desk.sensor.line.clear()
            desk.sensor.ping()
        except SensorError as error:
            desk.failures.append(error.args[0])
        else:
            times.append(ticks_diff(ticks_ms(), started))
    return median(times) if times else None


def _judge_link(desk: Desk, found_baud: int, result: Checkup) -> None:
    sensor = desk.sensor
    for reason in sorted(set(desk.failures)):
        result.problems.append(f"In {desk.failures.count(reason)} of the exchanges, {ADVICE[reason]}")
    if sensor.line.baud < found_baud:
        result.problems.append(
            f"An upload failed at {found_baud} baud. Try another adapter or shorter wires."
        )
    if sensor.needs_restart:
        result.notes.append("The module has stored a new baud rate. Unplug it for two seconds to apply that.")
    if 0 < sensor.packet_bytes <= SMALL_PACKET_BYTES:
        result.notes.append("The module keeps to small packets, which slow its uploads.")


def _judge_scan(scan: Scan, sensor: Sensor, result: Checkup) -> None:
    found = scan.extract()
    greys = len(np.unique(scan.pixels >> 4))
    result.scan = ScanFacts(
        width=sensor.width,
        height=sensor.height,
        dpi=scan.dpi,
        bits=sensor.bits,
        capture_ms=round(1000 * scan.capture_s),
        upload_ms=round(1000 * scan.upload_s),
        grey_levels=greys,
        minutiae=len(found.minutiae),
        scan_is_usable=found.verdict == USABLE,
        module_minutiae=len(scan.module_print.minutiae) if scan.module_print else None,
        module_minutiae_ms=None if scan.minutiae_s is None else round(1000 * scan.minutiae_s),
    )
    if found.verdict == BLANK:
        result.problems.append("The scan has no ridges. Shade the module from the sun, and wipe it dry.")
    elif found.verdict != USABLE:
        result.problems.append(f"The scan is too poor to compare: {found.advice}")
    elif greys < FEWEST_GREYS:
        result.notes.append("The scan has little contrast. Peel any film off the glass, and clean it.")
    if scan.pixels.size < SMALL_IMAGE_PIXELS:
        result.notes.append("The image is small, so expect more refusals than with a larger module.")
    if scan.module_print:
        result.notes.append(
            "The module's own minutiae are readable, so a door may learn to open sooner by them."
        )
