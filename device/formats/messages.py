"""What the host may ask of a door, and how the door answers."""

from sensor_drivers.viper import const

LINK_VERSION = const(1)
MAX_MESSAGE_BYTES = const(2048)
MAX_BODY_BYTES = const(1984)
# Sealing an answer takes four times its size in heap, so long ones come in pages.
PAGE_BYTES = const(512)

# The second byte of a message.
TO_DOOR = const(1)
TO_HOST = const(2)
UNREADABLE = const(3)  # unsealed, for a message that fails its check; a hint, since anyone can send it
ECHOED_BYTES = const(4)  # from the end of that message

# Inside the seal: a ticket, then an operation or a result, then the body.
TICKET_BYTES = const(12)
TICKET_LIFE_S = const(30)

GET_STATUS = const(0)
LIST_SLOTS = const(1)
GET_EVENTS = const(2)
SET_CLOCK = const(3)
BEGIN_UPDATE = const(4)
PUT_TEMPLATE = const(5)
PUT_ENTRIES = const(6)
COMMIT_UPDATE = const(7)
START_CAPTURE = const(8)
GET_CAPTURE = const(9)
RETIRE = const(10)

DONE = const(0)
STALE_TICKET = const(1)
INVALID = const(2)
OLDER_ROSTER = const(3)
FLASH_FAULT = const(4)
BUSY = const(5)

# Digest, revision, fingers, slots, threshold, Unix time or 0, failures, seconds of lockout, flags,
# the sensor's health, the log's name, the next event's number, heap in use, the start of the salt.
# After these comes the network's trouble, as text.
STATUS = const("<16sQHHHIBIBB8sII8s")
SENSOR_OK = const(1)
ERASING = const(2)
DAMAGED = const(4)
UNLOCKED = const(8)
DOOR_OPEN = const(16)
TAMPERED = const(32)
CLOCK_FAULT = const(64)

LISTED_SLOT = const("<HII8s")  # slot, person, the entry's CRC-32, the start of the template's SHA-256
LISTED_SLOT_BYTES = const(18)
TEMPLATE_MARK_BYTES = const(8)
EVENTS_HEAD = const("<8sII")  # the log's name, the number of the first record here, the next event's number

# An enrolment holds the sensor under a random claim, which comes back at the end of each of its captures.
CLAIM_BYTES = const(4)
CLAIM_LIFE_S = const(10)  # from the host's last word

# A serial line holds this mark and one message in base64, which never contains Ctrl-C.
LINE_MARK = const(b"~")
MAX_LINE_BYTES = const((MAX_MESSAGE_BYTES + 2) // 3 * 4)
