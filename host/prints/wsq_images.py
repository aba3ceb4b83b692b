"""WSQ, the FBI's compression for prints, through the optional `wsq` package."""

import re
import struct
import subprocess
import sys
from importlib.util import find_spec

from PIL import Image

from host.errors import BadInput, Unavailable
from host.prints.resolution import Dpi

MAGIC = b"\xff\xa0"
START_OF_FRAME = 0xFFA2
TIMEOUT_S = 20

# The decoder is old C that may not survive a damaged file, so it gets a process of its own.
# The package registers it with Pillow, but `Image.open` fails on the package's tiles with Pillow 13.
TO_PIXELS = """import sys, wsq, PIL.Image
sys.stdout.buffer.write(PIL.Image.frombytes("L", %s, sys.stdin.buffer.read(), "wsq").tobytes())"""


def read_header(data: bytes) -> tuple[tuple[int, int], Dpi | None]:
    """The width and height, and the resolution if NIST's comment gives one."""
    at = len(MAGIC)
    while (segment := struct.unpack_from(">HH", data, at))[0] != START_OF_FRAME:
        at += 2 + segment[1]
    height, width = struct.unpack_from(">HH", data, at + 6)
    comment = re.search(rb"\nPPI (\d{1,5})\n", data[:at])
    return (width, height), (int(comment[1]), int(comment[1])) if comment else None


def decode(data: bytes, size: tuple[int, int]) -> Image.Image:
    if find_spec("wsq") is None:
        raise Unavailable(
            'reading WSQ needs an extra. Install Ridgelatch with it, as in `pipx install --force ".[wsq]"`.'
        )
    done = subprocess.run(
        [sys.executable, "-P", "-c", TO_PIXELS % (size,)], input=data, capture_output=True, timeout=TIMEOUT_S
    )
    if done.returncode:
        raise BadInput("the WSQ image is damaged. Scan or copy it again.")
    return Image.frombytes("L", size, done.stdout)
