"""The fixed-size record that holds a print or an enrolled finger. templates/README.md specifies it."""

from binascii import crc32

from sensor_drivers.viper import const, micropython, ptr8, ptr16

MAGIC = const(b"RLT\x01")  # the last byte is the version
ORIGIN_AT = const(4)
VERDICT_AT = const(5)
IMPRESSIONS_AT = const(6)
COUNT_AT = const(7)

FROM_IMAGE = const(0)
FROM_FILE = const(1)
FROM_MODULE = const(2)

SIDE_PX = const(320)
DPI = const(500)

MINUTIAE_AT = const(8)
MAX_MINUTIAE = const(56)  # two 28-bit masks, which stay positive on every runtime
MINUTIA_BYTES = const(17)
X_LOW = const(0)
Y_LOW = const(1)
FLAGS = const(2)
DIRECTION = const(3)
TRUST = const(4)
VECTORS = const(5)
X_HIGH_FLAG = const(1)
Y_HIGH_FLAG = const(2)
FORK_FLAG = const(4)
CENTRE_FLAG = const(8)

REFERENCE_NEIGHBOURS = const(4)
STORED_VECTOR_BYTES = const(3)
NEIGHBOUR = const(0)
DISTANCE = const(1)
BEARING = const(2)

FIELD_AT = const(MINUTIAE_AT + MAX_MINUTIAE * MINUTIA_BYTES)
CELL_BITS = const(4)
CELL_PX = const(1 << CELL_BITS)
FIELD_SIDE = const(SIDE_PX // CELL_PX)
CELL_BYTES = const(2)
FLOW = const(0)  # the ridge normal in the high five bits, the cell's clarity in the low three
WAVE = const(1)  # WAVE_SCALE / ridge period in px
CLARITY_BITS = const(3)
MAX_CLARITY = const((1 << CLARITY_BITS) - 1)
FLOW_STEPS = const(256 >> CLARITY_BITS)  # to half a turn
WAVE_SCALE = const(1024)

CHECKSUM_AT = const(FIELD_AT + FIELD_SIDE * FIELD_SIDE * CELL_BYTES)
TEMPLATE_BYTES = const(CHECKSUM_AT + 4)

# Kernels work on minutiae unpacked into 16-bit points.
POINT = const(8)
X = const(0)
Y = const(1)
ANGLE = const(2)
QUALITY = const(3)
IS_FORK = const(4)
IS_CENTRE = const(5)
MATE = const(6)
NEXT = const(7)
MAX_QUALITY = const(255)


def _checksum(template: bytes | ptr8) -> bytes:
    checksum: int = crc32(memoryview(template)[:CHECKSUM_AT])
    return checksum.to_bytes(4, "little")


def seal(template: bytearray) -> None:
    template[:ORIGIN_AT] = MAGIC
    template[CHECKSUM_AT:] = _checksum(template)


def is_sound(template: bytes | ptr8) -> bool:
    return (
        len(template) == TEMPLATE_BYTES
        and template[:ORIGIN_AT] == MAGIC
        and template[ORIGIN_AT] <= FROM_MODULE
        and template[COUNT_AT] <= MAX_MINUTIAE
        and template[CHECKSUM_AT:] == _checksum(template)
    )


def origin(template: bytes | ptr8) -> int:
    return template[ORIGIN_AT]


@micropython.viper
def unpack(template: ptr8, points: ptr16, point: int) -> int:
    """Copy the minutiae to `points`, from offset `point` on. Returns the offset after the last."""
    count = template[COUNT_AT]
    if count > MAX_MINUTIAE:
        count = 0  # viper checks no bounds, and the short list is drawn before checksums are
    at = MINUTIAE_AT
    while at < MINUTIAE_AT + count * MINUTIA_BYTES:
        flags = template[at + FLAGS]
        points[point + X] = template[at + X_LOW] | (flags & X_HIGH_FLAG) << 8
        points[point + Y] = template[at + Y_LOW] | (flags & Y_HIGH_FLAG) << 7
        points[point + ANGLE] = template[at + DIRECTION]
        points[point + QUALITY] = template[at + TRUST]
        points[point + IS_FORK] = flags & FORK_FLAG
        points[point + IS_CENTRE] = flags & CENTRE_FLAG
        point += POINT
        at += MINUTIA_BYTES
    return point


@micropython.viper
def pack_best(points: ptr16, template: ptr8, count: int) -> int:
    """Store the points of highest quality, best first, using up their quality. Returns how many."""
    stored = 0
    while stored < MAX_MINUTIAE and count:
        best = 0
        point = POINT
        while point < count * POINT:
            if points[point + QUALITY] > points[best + QUALITY]:
                best = point
            point += POINT
        if not points[best + QUALITY]:
            break
        x = points[best + X]
        y = points[best + Y]
        at = MINUTIAE_AT + stored * MINUTIA_BYTES
        template[at + X_LOW] = x & 255
        template[at + Y_LOW] = y & 255
        template[at + FLAGS] = x >> 8 | y >> 8 << 1 | (FORK_FLAG if points[best + IS_FORK] else 0)
        template[at + DIRECTION] = points[best + ANGLE]
        template[at + TRUST] = points[best + QUALITY]
        points[best + QUALITY] = 0
        stored += 1
    template[COUNT_AT] = stored
    return stored
