"""A touch that a door keeps for an enrolment: one or two captures, its claim, and the scan's phases."""

import struct
from typing import NamedTuple

from device.formats.fields import rows, split
from device.formats.phases import PHASES_BYTES
from device.formats.template import TEMPLATE_BYTES
from sensor_drivers.viper import const

# An enrolment holds the sensor under a random claim.
CLAIM_BYTES = const(4)
CLAIM_LIFE_S = const(10)  # from the host's last word
TOUCH_LIFE_S = const(5)  # if nobody asks for it. The upload may have spoilt a request, which is resent in 4.
CAPTURE_REQUEST = const("<HB")

CAPTURE = const(f"<B{TEMPLATE_BYTES}s")
CAPTURE_BYTES = const(struct.calcsize(CAPTURE))
MAX_TOUCH_BYTES = const(2 * CAPTURE_BYTES + CLAIM_BYTES + PHASES_BYTES)


class Capture(NamedTuple):
    verdict: int
    record: bytes
    phases: bytes = b""  # for the first capture, which is the image's


def pack_capture_request(timeout_s: int, wants_minutiae: bool, claim: bytes) -> bytes:
    """A timeout of 0 gives the sensor back."""
    return struct.pack(CAPTURE_REQUEST, timeout_s, wants_minutiae) + claim


def unpack_capture_request(body: memoryview) -> tuple[int, int, bytes]:
    timeout_s, wants_minutiae, claim = split(CAPTURE_REQUEST, body)
    return timeout_s, wants_minutiae, bytes(claim[:CLAIM_BYTES])


def pack_touch(
    into: memoryview, captures: list[tuple[int, bytes | bytearray]], claim: bytes, phases: bytearray
) -> int:
    """Each capture is a verdict and a record. Returns the size."""
    for place, fields in enumerate(captures):
        struct.pack_into(CAPTURE, into, place * CAPTURE_BYTES, *fields)
    end = len(captures) * CAPTURE_BYTES
    for part in (claim, phases):
        into[end : end + len(part)] = part
        end += len(part)
    return end


def unpack_touch(touch: bytes) -> tuple[list[Capture], bytes]:
    """What follows the captures is shorter than one. The first release's firmware sends none of it."""
    end = len(touch) - len(touch) % CAPTURE_BYTES
    captures = [Capture(*fields) for fields in rows(CAPTURE, touch[:end])]
    captures[:1] = [first._replace(phases=touch[end + CLAIM_BYTES :]) for first in captures[:1]]
    return captures, touch[end : end + CLAIM_BYTES]
