"""What the network remembers across a restart."""

from binascii import crc32
from struct import pack, unpack

from sensor_drivers.viper import const

PATH = const("bookmark")
VERSION = const(1)
LAYOUT = const("<BII")


class Bookmark:
    """The next event to publish, and the latest time that the door has lived through."""

    def __init__(self, next_event: int) -> None:
        self.event, self.time = next_event, 0
        # Alarms before these numbers have gone ahead: to all, and while Home Assistant was away. Not saved.
        self.alarms = [0, 0]
        try:
            with open(PATH, "rb") as file:
                stored = file.read(16)
        except OSError:
            stored = b""
        if stored and stored[0] == VERSION and stored == _sealed(stored[:9]):
            _, event, self.time = unpack(LAYOUT, stored[:9])
            self.event = min(event, next_event)
        else:
            self.save()

    def save(self) -> None:
        """littlefs commits on closing, so a power cut leaves the old bookmark or the new."""
        with open(PATH, "wb") as file:
            file.write(_sealed(pack(LAYOUT, VERSION, self.event, self.time)))


def _sealed(record: bytes) -> bytes:
    return record + pack("<I", crc32(record))
