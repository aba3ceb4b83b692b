"""The page under test: through Flask's client, or in Chromium against a real server.

Name this module's fixtures in a conftest.py, as tests/host/web does.
"""

import os
import re
import shutil
from contextlib import ExitStack, contextmanager
from pathlib import Path

import pytest

from host.api import admins
from host.api.keeping import keep
from host.database.site import open_site
from host.model.roles import Role
from host.web.address import parse_address
from host.web.app import create_app
from host.web.server import serving
from tests.support.network.broker import Broker
from tests.support.network.sites import powered_board, register
from tests.support.waiting import PATIENCE_S, wait_until

PASSWORD = "correct horse battery"
ADDRESS = parse_address("127.0.0.1:0")
PHONE, LAPTOP = 390, 1280
CHROMIUM = shutil.which("chromium") or shutil.which("chromium-browser")
OFFLINE = [
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-sync",
    "--disable-quic",
]


class Visitor:
    """Flask's client, which sends the CSRF token as a form would."""

    def __init__(self, app):
        self.client = app.test_client()
        self.get = self.client.get

    def token(self):
        page = self.get("/login", follow_redirects=True).text
        return re.search(r'name="csrf_token" value="([^"]+)"', page)[1]

    def post(self, url, follow=False, **fields):
        return self.client.post(url, data={"csrf_token": self.token(), **fields}, follow_redirects=follow)

    def log_in(self, name, password=PASSWORD):
        return self.post("/login", name=name, password=password)


class Service:
    """A running keeper and its page. The admins are called owner, staff and viewer."""

    def __init__(self, owner, keeper, site, stack):
        self.owner, self.keeper, self.site, self.stack = owner, keeper, site, stack
        self.app = create_app(keeper, ADDRESS.goes_by)
        self.app.testing = True
        self._url = self._broker = None

    def visitor(self, role=None):
        visitor = Visitor(self.app)
        assert not role or visitor.log_in(role).status_code == 303
        return visitor

    @property
    def url(self):
        self._url = self._url or self.stack.enter_context(serving(self.app, ADDRESS))
        return self._url

    @property
    def broker(self):
        self._broker = self._broker or self.stack.enter_context(Broker(self.owner.folder.parent))
        return self._broker

    def state(self, name):
        return next((each.standing for each in self.keeper.doors() if each.standing.door == name), None)

    def wait_for(self, name, ready=lambda door: door.status.time and not door.is_behind):
        """Until the door answers and its standing is `ready`."""
        wait_until(lambda: (door := self.state(name)) and door.status and ready(door), f"door {name}")

    @contextmanager
    def powered(self, name="front", sensor=None, **settings):
        """The firmware on MicroPython, which the keeper reaches through Mosquitto."""
        if not (door := self.site.doors.find(name)):
            door = register(self.site, self.broker, name)
            with self.site.change():
                self.site.doors.installed(door, door.settings | settings, None)
        with powered_board(self.site.doors.get(name), self.owner.folder.parent / name, sensor) as board:
            self.wait_for(name)
            yield board

    def door(self, name="front", sensor=None, **settings):
        """Powered until the test ends."""
        return self.stack.enter_context(self.powered(name, sensor, **settings))


@pytest.fixture
def quick_hashes(monkeypatch):
    from argon2 import PasswordHasher

    monkeypatch.setattr(admins, "_hasher", lambda: PasswordHasher(1, 8, 1))
    monkeypatch.setattr("host.database.backup.SCRYPT_COST", 2**10)


@pytest.fixture
def service(owner, quick_hashes, monkeypatch):
    monkeypatch.setattr("host.fleet.keeping.tender.POLL_S", 0.2)
    with ExitStack() as stack:
        site = stack.enter_context(open_site(owner.folder))
        for role in Role:
            admins.add(site, role.value, PASSWORD, role)
        yield Service(owner, stack.enter_context(keep(owner.folder)), site, stack)


@contextmanager
def launched_chromium():
    if not CHROMIUM:
        pytest.skip("needs Chromium")
    from playwright.sync_api import expect, sync_playwright

    expect.set_options(timeout=PATIENCE_S * 1000)
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=CHROMIUM, args=OFFLINE)


@pytest.fixture(scope="module")  # Playwright's event loop must not outlive the tests that use it
def chromium():
    with launched_chromium() as browser:
        yield browser


@pytest.fixture
def browse(chromium, service):
    """`browse(role)` gives a logged-in Playwright page. A script error or a blocked load fails the test."""
    faults = []

    def watch(message):
        if "Content Security Policy" in message.text:
            faults.append(message.text)

    def open_page(role="owner"):
        page = stack.enter_context(chromium.new_context(base_url=service.url)).new_page()
        page.on("console", watch)
        page.on("pageerror", lambda error: faults.append(error))
        page.goto("/login")
        if role:
            page.get_by_label("Name").fill(role)
            page.get_by_label("Password").fill(PASSWORD)
            with page.expect_navigation():
                page.keyboard.press("Enter")
        return page

    with ExitStack() as stack:
        yield open_page
    assert not faults


def press(page, name):
    page.get_by_role("button", name=name, exact=True).click()


def follow(page, name):
    page.get_by_role("link", name=name, exact=True).click()


def check_page(page, name):
    """No accessibility fault and no sideways scrolling, on a dark phone and a light laptop.

    With RIDGELATCH_SCREENSHOTS set to a folder, it saves both there.
    """
    from axe_playwright_python.sync_playwright import Axe

    for width, scheme in ((PHONE, "dark"), (LAPTOP, "light")):
        page.set_viewport_size({"width": width, "height": 800})
        page.emulate_media(color_scheme=scheme)
        if folder := os.environ.get("RIDGELATCH_SCREENSHOTS"):
            page.screenshot(path=Path(folder, f"{name}-{width}.png"), full_page=True, caret="initial")
        found = Axe().run(page, options={"resultTypes": ["violations"], "preload": False})
        assert not found.violations_count, found.generate_report()
        assert page.evaluate("document.documentElement.scrollWidth") <= width
