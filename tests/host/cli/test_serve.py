"""`serve` as a process of its own, and its daily backups."""

import re
import socket
import ssl
import subprocess
import sys
from contextlib import contextmanager
from datetime import date, timedelta
from http.client import HTTPConnection, HTTPSConnection
from pathlib import Path
from urllib.parse import urlencode, urlsplit
from urllib.request import HTTPCookieProcessor, HTTPSHandler, ProxyHandler, Request, build_opener

import pytest

from device.formats.settings import DEFAULTS
from host.api import doors
from host.database import daily
from host.database.site import open_site
from host.errors import BadInput, Unavailable
from host.web import certificate
from tests.support.network.sites import enrol, powered_board
from tests.support.rig import template
from tests.support.waiting import wait_until

COMMAND = [sys.executable, "-c", "from host.cli.main import main; main()", "--site", "site"]
PASSPHRASE = {"RIDGELATCH_PASSPHRASE": "a long passphrase"}


@contextmanager
def served(*options):
    command = [*COMMAND, "serve", "--listen", "127.0.0.1:0", *options]
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.PIPE, text=True) as process:
        try:
            yield process, urlsplit(process.stdout.readline().removeprefix("Serving ").strip())
        finally:
            process.kill()


def get(connection, path):
    connection.request("GET", path)
    answer = connection.getresponse()
    return answer, answer.read().decode()


def test_it_has_no_account_refuses_a_second_and_starts_again_after_a_kill(owner):
    with served() as (_, url):
        _, page = get(HTTPConnection(url.netloc), "/login")
        assert "ridgelatch admin add" in page and "<form" not in page
        assert "Another `ridgelatch serve`" in owner.refused("serve", "--listen", "127.0.0.1:0")
    with served() as (process, url):
        assert get(HTTPConnection(url.netloc), "/")[0].status == 303
        process.terminate()
        assert process.wait(30) == 0 and "Traceback" not in process.stderr.read()


def test_a_kill_during_a_flash_or_at_its_commit_loses_nothing(owner, micropython_program, tmp_path):
    def kill_when(ready):
        with served():
            wait_until(ready, "the moment")
        (door,) = doors.status(site)
        assert not (door.is_foreign or door.status.damaged)
        return door

    settings = DEFAULTS | {"name": "front"}
    with open_site(owner.folder) as site:
        with site.change():
            door = site.doors.register(settings, None)
        with powered_board(door, tmp_path / "board") as board:
            with site.change():
                site.doors.installed(door, settings, board.port)
            enrol(site, "Leaver", 1)
            owner("flash")
            owner("remove", "Leaver")
            with site.change():
                for number in range(10, 60):
                    enrol(site, f"Member {number}", number)
            first = template(12)[100:132]  # they go in the order of names
            cut = kill_when(lambda: first in board.flash.read_bytes())
            assert cut.status.fingers == 1 and cut.surplus.people == ["Leaver"]
            cut = kill_when(lambda: site.doors.get("front").digest is None)  # as it is just before a commit
            assert (cut.status.fingers, cut.surplus.people) in ((1, ["Leaver"]), (50, []))
            done = kill_when(lambda: len(site.doors.get("front").people) == 50)
            assert done.status.fingers == 50 and not (done.is_behind or done.admits_too_much)


def test_its_own_certificate_is_private_and_a_silent_client_holds_up_nobody(owner):
    owner("admin", "add", "Olga", "--password-stdin", input="correct horse battery")
    with served("--self-signed") as (process, url), socket.create_connection((url.hostname, url.port)):
        file = owner.folder / certificate.FILE
        with pytest.raises(ConnectionError):
            get(HTTPConnection(url.netloc), "/login")
        trusting = ssl.create_default_context(cafile=file)
        answer, _ = get(HTTPSConnection(url.netloc, context=trusting, timeout=8), "/login")
        assert answer.status == 200 and "; Secure" in answer.headers["Set-Cookie"]
        assert url.scheme == "https" and file.stat().st_mode & 0o077 == 0
        assert certificate.fingerprint(file) in process.stderr.readline()


def test_an_owner_logs_in_over_tls_with_a_certificate_that_was_given(owner, tmp_path):
    both = certificate.self_signed(tmp_path, ["127.0.0.1"]).read_text()
    for name, kind in ("cert.pem", "CERTIFICATE"), ("key.pem", "PRIVATE KEY"):
        Path(name).write_text(re.search(f"-----BEGIN {kind}.*?END {kind}-----\n", both, re.DOTALL)[0])
    owner("admin", "add", "Olga", "--password-stdin", input="correct horse battery")
    with served("--certificate", "cert.pem", "--key", "key.pem") as (_, url):
        trusting = HTTPSHandler(context=ssl.create_default_context(cafile="cert.pem"))
        browser = build_opener(ProxyHandler({}), HTTPCookieProcessor(), trusting)
        login = f"{url.geturl()}login"
        token = re.search(r'name="csrf_token" value="([^"]+)"', browser.open(login).read().decode())[1]
        form = urlencode({"csrf_token": token, "name": "Olga", "password": "correct horse battery"})
        assert b"Log out" in browser.open(Request(login, form.encode(), {"Referer": login})).read()
        with pytest.raises(ssl.SSLCertVerificationError):
            get(HTTPSConnection(url.netloc, context=ssl.create_default_context()), "/login")


def test_the_certificate_stays_until_it_lacks_a_name(tmp_path):
    first = certificate.self_signed(tmp_path, ["pi.test", "::1"]).read_bytes()
    assert certificate.self_signed(tmp_path, ["pi.test"]).read_bytes() == first
    assert certificate.self_signed(tmp_path, ["other.test"]).read_bytes() != first


def test_an_address_that_others_can_reach_needs_tls():
    from host.web.address import parse_address
    from host.web.server import require_tls

    with pytest.raises(BadInput, match="--self-signed"):
        require_tls(parse_address("0.0.0.0:8470"), has_tls=False)


def test_what_cannot_be_served_is_explained(owner):
    Path("empty.pem").touch()
    with socket.create_server(("127.0.0.1", 0)) as taken:
        listen = f"127.0.0.1:{taken.getsockname()[1]}"
        assert "already in use): give another --listen" in owner.refused("serve", "--listen", listen)
        assert "in PEM" in owner.refused("serve", "--listen", listen, "--certificate", "empty.pem")
    assert "HOST:PORT" in owner.refused("serve", "--listen", "8470")
    assert (
        "ridgelatch init" in owner.refused("serve", "--site", "elsewhere") and not Path("elsewhere").exists()
    )


@pytest.fixture
def back_up(owner, monkeypatch):
    """Turns daily backups on. `back_up(n)` is the keeper's check on day n."""
    monkeypatch.setattr("host.database.backup.SCRYPT_COST", 2**10)
    owner.populate(1)
    Path("disk").mkdir()
    owner("backups", "--on", "--folder", "disk", env=PASSPHRASE)

    def on_day(number):
        monkeypatch.setattr(daily, "today", lambda zone: date(2030, 1, 1) + timedelta(number))
        with open_site(owner.folder) as site:
            return daily.back_up(site)

    return on_day


def test_a_daily_backup_restores_with_a_passphrase_that_was_never_stored(owner, back_up):
    file = back_up(0)
    assert b"a long passphrase" not in owner.roster.read_bytes() and b"SQLite" not in file.read_bytes()
    wrong = {"RIDGELATCH_PASSPHRASE": "another passphrase"}
    assert "passphrase is wrong" in owner.refused("restore", file, "--site", "new", env=wrong)
    owner("restore", file, "--site", "new", env=PASSPHRASE)
    assert [person["name"] for person in owner.json("list", "--site", "new")] == ["p0"]
    for length in (48, 60, 100):
        Path("cut").write_bytes(file.read_bytes()[:length])
        assert "damaged" in owner.refused("restore", "cut", "--site", "other", env=PASSPHRASE)


def test_there_is_one_a_day_and_only_this_sites_oldest_are_deleted(owner, back_up):
    Path("disk/ridgelatch-00000000-2020-01-01.backup").touch()
    files = [back_up(day) for day in range(daily.KEPT + 2)]
    before = owner.roster.read_bytes()
    assert back_up(daily.KEPT + 1) is None and owner.roster.read_bytes() == before
    assert owner.json("backups")["files"] == list(map(str, files[2:]))
    assert Path("disk/ridgelatch-00000000-2020-01-01.backup").exists()
    assert back_up(-100).exists()  # by a clock that is behind


def test_a_new_passphrase_is_used_the_same_day(owner, back_up):
    first, new = back_up(0), {"RIDGELATCH_PASSPHRASE": "another passphrase"}
    owner("backups", "--on", env=new)
    assert back_up(0) == first
    owner("restore", first, "--site", "new", env=new)


def test_a_missing_disk_is_reported_and_not_written_past(owner, back_up):
    Path("disk").rmdir()
    with pytest.raises(Unavailable, match="disk is connected"):
        back_up(0)
    owner("backups", "--off")
    assert back_up(0) is None
