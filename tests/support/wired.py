"""A site whose doors run in this process, so that a test can act between any two messages."""

import shutil
from contextlib import nullcontext

from host.database.site import open_site
from host.errors import Unreachable
from host.link.channel import Link
from tests.support.owner import Owner
from tests.support.rig import Loop, Rig, template

ADA, BEN, CY = 1, 2, 3


class WiredDoors:
    def __init__(self, folder, monkeypatch):
        self.folder = folder
        self.monkeypatch = monkeypatch
        self.rigs = {}
        monkeypatch.setattr("host.link.transport.SerialTransport", self._open)

    def install(self, owner, name="front", settings=None, **options):
        settings = {"name": name, "network": None, "wiegand": None, "clock_sda_pin": 0} | (settings or {})
        with open_site(owner.folder) as site, site.change():
            door = site.doors.register(settings, name)
            site.doors.installed(door, settings, name)
        self.rigs[name] = Rig(self.folder / name, settings={"key": door.key.hex()}, **options)
        return self.rigs[name]

    def once(self, operation, action, after=False):
        """Run `action` at the next such request."""
        real, pending = Link.request, [action]

        def request(link, asked, body=b""):
            act = pending.pop() if asked == operation and pending else lambda: None
            if not after:
                act()
            answer = real(link, asked, body)
            if after:
                act()
            return answer

        self.monkeypatch.setattr(Link, "request", request)

    def _open(self, port):
        return nullcontext(Loop(self.rigs.get(port) or unplug()))


def unplug():
    raise Unreachable("unplugged")


def enrol(owner, name, *seeds):
    with open_site(owner.folder) as site, site.change():
        person = site.people.find(name) or site.people.add(name)
        for seed in seeds:
            site.people.add_finger(person, f"finger {seed}", template(seed), "a test")


def copy_of(owner):
    """The site's folder, copied to a second computer."""
    return Owner(shutil.copytree(owner.folder, owner.folder.with_name("copy")))
