"""The layout of a roster on flash: packs of template slots, and one index that says which slots count."""

from device.formats.template import TEMPLATE_BYTES
from sensor_drivers.viper import const

ROSTER_VERSION = const(1)
ROSTER_FOLDER = const("roster")
INDEX_FILE = const("roster/index")
PACK_FILE = const("roster/%d")
NEXT_INDEX_FILE = const("roster/next")
SCRATCH_FILE = const("roster/scratch")
UNERASED_FILE = const("roster/unerased")

# The index: a header, an entry for every slot, then a CRC-32 of both.
HEADER_BYTES = const(512)
# Version, revision, false accepts as one in N, digest, the signature of a module fit for the fast path.
HEADER_HEAD = const("<BQI16s60s")
HEADER_HEAD_BYTES = const(89)
SIGNATURE_BYTES = const(60)
TRANSITION = const("<Ih")  # Unix time, and the minutes east of UTC from then on
TRANSITION_BYTES = const(6)
MAX_TRANSITIONS = const((HEADER_BYTES - HEADER_HEAD_BYTES) // TRANSITION_BYTES)
DIGEST_BYTES = const(16)

# An entry: its head, its windows, then the name in UTF-8, padded with zeros. Person 0 marks a free slot.
ENTRY_BYTES = const(128)
ENTRY_HEAD = const("<IIIBB")  # person, card number, expiry or 0, duress, number of windows
ENTRY_HEAD_BYTES = const(14)
WINDOW = const("<HH")  # first minute of the week, and the minute after the last
WINDOW_BYTES = const(4)
MAX_WINDOWS = const(14)
MINUTES_PER_WEEK = const(7 * 24 * 60)

BLOCK_BYTES = const(4096)
# littlefs spends 8 bytes a block on pointers, on average.
BLOCK_PAYLOAD_BYTES = const(BLOCK_BYTES - 8)
PACK_BLOCKS = const(8)
PACK_SLOTS = const(PACK_BLOCKS * BLOCK_PAYLOAD_BYTES // TEMPLATE_BYTES)
PACK_BYTES = const(PACK_SLOTS * TEMPLATE_BYTES)
MAX_SLOTS = const(512 // PACK_SLOTS * PACK_SLOTS)

FIRMWARE_BLOCKS = const(64)
# Besides the firmware: three folders, the log and its copy on write, a pack being rewritten, and slack.
RESERVED_BLOCKS = const(FIRMWARE_BLOCKS + 6 + 9 + PACK_BLOCKS + 5)


def slot_count(blocks: int) -> int:
    """How many slots a file system of that size holds, with room for two copies of the index."""
    pack_cost = PACK_BLOCKS * BLOCK_BYTES + 2 * PACK_SLOTS * ENTRY_BYTES
    return min(max(blocks - RESERVED_BLOCKS, 0) * BLOCK_BYTES // pack_cost * PACK_SLOTS, MAX_SLOTS)
