"""Erase a door's templates and passwords, and collect the last of its log."""

import time

from device.formats.messages import INVALID
from host.database.doors import DoorRecord
from host.database.site import Site
from host.errors import Conflict, RidgelatchError, Unreachable
from host.fleet.reach import collect_log, reach
from host.fleet.visit import Visit
from host.fleet.wanted import following
from host.link.channel import Refused

ERASE_TIMEOUT_S = 300
ERASE_POLL_S = 0.5


class FirmwareTooOld(Conflict):
    def __init__(self, door: str) -> None:
        super().__init__(
            f"Not retired: door {door} admits no finger now, but its firmware is too old to forget its"
            " passwords and stop obeying the broker. Upgrade it with `ridgelatch install`, then repeat this."
        )


def erase(site: Site, door: DoorRecord, port: str | None) -> None:
    network = door.settings.get("network")
    try:
        with reach(site, door, port) as client:
            Visit(site, door, client, following(site)).empty()
            try:
                client.retire()
            except Refused as refusal:
                if refusal.result != INVALID:
                    raise
                if network:
                    raise FirmwareTooOld(door.name) from None
            deadline = time.monotonic() + ERASE_TIMEOUT_S
            while client.status().erasing:
                if time.monotonic() > deadline:
                    raise Unreachable("the door is still erasing its flash; repeat the command")
                time.sleep(ERASE_POLL_S)
            collect_log(site, door, client)
    except FirmwareTooOld:
        raise
    except RidgelatchError as error:
        by_usb = " To finish by USB, add --port." if network and not port else ""
        raise Unreachable(
            f"Not retired: {error}.{by_usb} If the board is gone for good, add --lost."
        ) from None
