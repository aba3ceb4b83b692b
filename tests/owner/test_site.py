import json
import os
import sqlite3
import stat
import subprocess
import sys
from contextlib import closing

import click
import pytest

from host.cli.main import main
from host.site import backup, database
from host.site.site import open_site

SECRET = {"RIDGELATCH_PASSPHRASE": "caf\u00e9 au lait, please"}


@pytest.fixture(autouse=True)
def cheap_passphrases(monkeypatch):
    monkeypatch.setattr(backup, "SCRYPT_COST", 2**10)


def test_every_command_has_help():
    def walk(command, path):
        assert command.help, path
        for name in command.list_commands(None) if isinstance(command, click.Group) else ():
            walk(command.get_command(None, name), [*path, name])

    walk(main, [])


@pytest.mark.parametrize("arguments", ["--help", "list", "status", "log", "enroll --help", "demo --help"])
def test_everyday_commands_load_no_heavy_library(owner, arguments):
    script = f"""
import sys
from host.cli.main import main
main(["--site", "site", *{arguments.split()}], standalone_mode=False)
assert not {{"numpy", "numba", "PIL", "matplotlib", "rich", "paho"}} & sys.modules.keys()
"""
    subprocess.run([sys.executable, "-c", script], check=True, capture_output=True, timeout=60)


def test_commands_ask_for_init_and_init_never_overwrites(newcomer):
    assert "ridgelatch init" in newcomer.refused("list")
    assert "did you mean Europe/Berlin" in newcomer.refused("init", "--time-zone", "berlin")
    init = [sys.executable, "-c", "from host.cli.main import main; main()", "init", "--site", "site"]
    subprocess.run(init, env=os.environ | {"TZ": "America/Chicago"}, check=True, capture_output=True)
    assert "already a roster" in newcomer.refused("init")
    assert newcomer.json("settings")["time_zone"] == "America/Chicago"


def test_site_option_goes_before_or_after_the_command_and_beats_the_environment(owner):
    owner("--site", "odd ?#% name", "init", "--false-accept-one-in", 50_000)
    assert owner.json("settings", "--site", "odd ?#% name")["false_accept_one_in"] == 50_000
    assert owner.json("settings")["false_accept_one_in"] == 10_000


def test_only_the_owner_can_read_what_is_written(newcomer, tmp_path):
    mask = os.umask(0)
    try:
        newcomer("init")
        newcomer("backup", "saved", env=SECRET)
        newcomer("restore", "saved", "--site", "again", env=SECRET)
        newcomer("door", "new", "front")
    finally:
        os.umask(mask)
    modes = {
        path.relative_to(tmp_path).as_posix(): stat.S_IMODE(path.stat().st_mode)
        for path in tmp_path.rglob("*")
    }
    files = ["site/roster.sqlite3", "again/roster.sqlite3", "saved", "front.toml"]
    assert modes == {"site": 0o700, "again": 0o700} | dict.fromkeys(files, 0o600)


def test_a_backup_restores_people_templates_and_keys_and_shows_none(owner, tmp_path):
    records = owner.populate(3)
    with open_site(owner.folder) as site, site.change():
        door = site.doors.register({"name": "front"}, "port")
        site.doors.seen(door, b"digest", [1], 100)
    owner("backup", "saved", env=SECRET)
    sealed = (tmp_path / "saved").read_bytes()
    assert door.key not in sealed and records["p0"]["image"][:16] not in sealed and b"thumb" not in sealed

    owner("restore", "saved", "--site", "again", env={"RIDGELATCH_PASSPHRASE": "cafe\u0301 au lait, please"})
    assert owner.json("list", "--site", "again") == owner.json("list")
    with open_site(tmp_path / "again") as site:
        assert list(site.people.templates("module").values()) == [each["module"] for each in records.values()]
        assert (site.doors.get("front").key, site.doors.get("front").digest) == (door.key, None)


def test_a_bad_backup_or_restore_changes_nothing(owner, tmp_path):
    assert "RIDGELATCH_PASSPHRASE" in owner.refused("backup", "saved")
    assert "too short" in owner.refused("backup", "saved", env={"RIDGELATCH_PASSPHRASE": "abc"})
    assert "not a backup" in owner.refused("backup", owner.roster, env=SECRET)
    owner("backup", "saved", env=SECRET)
    owner.populate(1)
    assert "--force" in owner.refused("restore", "saved", env=SECRET)
    assert "passphrase is wrong" in owner.refused(
        "restore", "saved", "--force", env={"RIDGELATCH_PASSPHRASE": "x"}
    )
    sealed = (tmp_path / "saved").read_bytes()
    flipped = [
        sealed[:at] + bytes([sealed[at] ^ 1]) + sealed[at + 1 :]
        for at in (0, 18, 20, 40, 999, len(sealed) - 1)
    ]
    for damaged in (b"", sealed[:30], sealed[:-1], *flipped):
        (tmp_path / "damaged").write_bytes(damaged)
        assert "backup" in owner.refused("restore", "damaged", "--force", env=SECRET)


@pytest.mark.parametrize("kept_bytes", [0, 10, 5000])
def test_a_damaged_roster_is_named_and_can_be_restored_over(owner, kept_bytes):
    owner.populate(2)
    owner("backup", "saved", env=SECRET)
    owner.roster.write_bytes(owner.roster.read_bytes()[:kept_bytes])
    assert "ridgelatch restore" in owner.refused("list")
    owner("restore", "saved", "--force", env=SECRET)
    assert owner.names() == ["p0", "p1"]


def test_an_older_roster_is_migrated_and_a_newer_one_refused(owner, monkeypatch):
    owner.populate(1)
    with monkeypatch.context() as later:
        later.setattr(
            database, "MIGRATIONS", (*database.MIGRATIONS, "ALTER TABLE people ADD pet DEFAULT 'cat';")
        )
        assert json.loads(owner("list", "--json").stdout)[0]["name"] == "p0"
    with closing(sqlite3.connect(owner.roster)) as file:
        assert file.execute("SELECT pet FROM people").fetchall() == [("cat",)]
    assert "upgrade Ridgelatch" in owner.refused("list")


def test_removal_leaves_no_piece_of_a_template_in_the_site(owner):
    records = owner.populate(60)
    for name in list(records)[::3]:
        owner("remove", name)
    owner("remove", "p1", "--finger", "THUMB")
    everything = b"".join(path.read_bytes() for path in owner.folder.iterdir())
    for number, templates in enumerate(records.values()):
        pieces = [
            record[at : at + 16] in everything for record in templates.values() for at in range(0, 1000, 100)
        ]
        assert any(pieces) == (number % 3 != 0 and number != 1)


def test_a_name_can_be_erased_too(owner, tmp_path):
    (tmp_path / "a.csv").write_text("name\nZebedee\n")
    owner("import", "a.csv")
    owner("remove", "zebedee")
    assert b"Zebedee" in owner.roster.read_bytes()
    owner("remove", "zebedee", "--forget")
    assert b"ebedee" not in owner.roster.read_bytes()
