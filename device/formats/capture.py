"""A touch that a door keeps for an enrolment: one or two captures, and then the enrolment's claim."""

import struct
from typing import NamedTuple

from device.formats.fields import rows, split
from device.formats.template import TEMPLATE_BYTES
from sensor_drivers.viper import const

# An enrolment holds the sensor under a random claim.
CLAIM_BYTES = const(4)
CLAIM_LIFE_S = const(10)  # from the host's last word
TOUCH_LIFE_S = const(5)  # if nobody asks for it. The upload may have spoilt a request, which is resent in 4.
CAPTURE_REQUEST = const("<HB")

CAPTURE = const(f"<B{TEMPLATE_BYTES}s")
CAPTURE_BYTES = const(struct.calcsize(CAPTURE))


class Capture(NamedTuple):
    verdict: int
    record: bytes


def pack_capture_request(timeout_s: int, wants_minutiae: bool, claim: bytes) -> bytes:
    """A timeout of 0 gives the sensor back."""
    return struct.pack(CAPTURE_REQUEST, timeout_s, wants_minutiae) + claim


def unpack_capture_request(body: memoryview) -> tuple[int, int, bytes]:
    timeout_s, wants_minutiae, claim = split(CAPTURE_REQUEST, body)
    return timeout_s, wants_minutiae, bytes(claim[:CLAIM_BYTES])


def pack_touch(into: memoryview, captures: list[tuple[int, bytes | bytearray]], claim: bytes) -> int:
    """Each capture has the fields of `Capture`. Returns the size."""
    for place, fields in enumerate(captures):
        struct.pack_into(CAPTURE, into, place * CAPTURE_BYTES, *fields)
    end = len(captures) * CAPTURE_BYTES
    into[end : end + len(claim)] = claim
    return end + len(claim)


def unpack_touch(touch: bytes) -> tuple[list[Capture], bytes]:
    end = len(touch) - len(touch) % CAPTURE_BYTES
    return [Capture(*fields) for fields in rows(CAPTURE, touch[:end])], touch[end:]
