"""What the network remembers across a restart."""

from device.formats.small_files import BOOKMARK_FILE, pack_bookmark, unpack_bookmark


class Bookmark:
    """The next event to publish, and the latest time that the door has lived through."""

    def __init__(self, next_event: int) -> None:
        self.event, self.time = next_event, 0
        # Alarms before these numbers have gone ahead: to all, and while Home Assistant was away. Not saved.
        self.alarms = [0, 0]
        try:
            with open(BOOKMARK_FILE, "rb") as file:
                saved = unpack_bookmark(file.read())
        except OSError:
            saved = None
        if saved:
            event, self.time = saved
            self.event = min(event, next_event)
        else:
            self.save()

    def save(self) -> None:
        """littlefs commits on closing, so a power cut leaves the old bookmark or the new."""
        with open(BOOKMARK_FILE, "wb") as file:
            file.write(pack_bookmark(self.event, self.time))
