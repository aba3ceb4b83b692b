"""What people save from an EF01 module: character files, and uploads that are still in their packets."""

import re
import struct

from host.errors import BadInput
from host.prints.record import Minutia
from host.prints.resolution import choose_dpi, to_working_scale
from sensor_drivers.character_file import COUNT_OFFSET, LAYOUTS, MINUTIA_BYTES

MAX_BYTES = 2048  # modules send 512 to 1,536
SMALLEST_UPLOAD_BYTES = 512
MAX_CAPTURE_BYTES = 1_000_000
UNDECODED = {b"\x02\x05": "an R503", b"\x04\x0b": "an R551"}

PACKET = re.compile(rb"\xef\x01.{4}([\x01\x02\x07\x08])(..)", re.DOTALL)  # address, kind, length
DATA, LAST_DATA = b"\x02", b"\x08"
CHECKSUM_BYTES = 2


def is_character_file(data: bytes) -> bool:
    return len(data) <= MAX_BYTES and (data[:2] in LAYOUTS or data[:2] in UNDECODED)


def read_character_file(data: bytes, dpi: float | None = None) -> list[Minutia]:
    """Reads only the first file of an upload, since the second may be an earlier user's finger.

    It takes more than a door's driver does: a file without its closing zeros, and a template that the module
    has merged, which reaches beyond the image.
    """
    if module := UNDECODED.get(data[:2]):
        raise BadInput(
            f"it is a character file of the kind that {module} sends, whose layout is not known. "
            "Use the module's image, which `ridgelatch sensor capture` saves."
        )
    size, first = LAYOUTS[data[:2]]
    if len(data) < first or len(data) < (end := first + data[COUNT_OFFSET] * MINUTIA_BYTES):
        raise _damaged("it ends before its minutiae do")
    words = [word for (word,) in struct.iter_unpack(">I", data[first:end])]
    if end > size or any(data[end:size]) or not all(words):
        raise _damaged("it does not hold as many minutiae as it says")
    # From the top bit down: x (9), y (9), degrees (9), quality (4), type (1).
    scale = choose_dpi(dpi)
    minutiae = [
        Minutia(*to_working_scale(word >> 23, word >> 14 & 511, scale), word >> 5 & 511, bool(word & 1))
        for word in words
    ]
    if any(minutia.degrees >= 360 for minutia in minutiae):
        raise _damaged("it holds an impossible angle")
    return minutiae


def without_packets(data: bytes) -> bytes:
    """What a capture of one upload carries. If `data` does not begin with a sound packet, `data` itself."""
    carried = bytearray()
    at = uploads = 0
    kind = b""
    while packet := PACKET.match(data, at):
        end = packet.end() + int.from_bytes(packet[2]) - CHECKSUM_BYTES
        if (sum(data[packet.start(1) : end]) & 0xFFFF).to_bytes(2) != data[end : end + CHECKSUM_BYTES]:
            break
        if len(data) > MAX_CAPTURE_BYTES:
            raise BadInput(f"the capture is over {MAX_CAPTURE_BYTES // 10**6} MB. Keep one upload.")
        kind, at = packet[1], end + CHECKSUM_BYTES
        uploads += kind == LAST_DATA
        if kind in (DATA, LAST_DATA):
            carried += data[packet.end() : end]
    if not at:
        return data
    # Had an upload lost its opening packets, its second character file would look like its first.
    if (uploads, kind) != (1, LAST_DATA) or len(carried) < SMALLEST_UPLOAD_BYTES:
        raise BadInput("its packets are not one whole upload from a module. Capture the upload again.")
    return bytes(carried)


def _damaged(how: str) -> BadInput:
    return BadInput(f"the character file is damaged: {how}. Save it from the module again.")
