"""Write a site's door files out again, beside whatever is already there."""

import json
import re
import ssl
import tomllib
from base64 import b64decode
from itertools import chain, count
from pathlib import Path
from typing import Any

from device.formats.settings import DEFAULTS
from host.config.door_file import FORMAT, REQUIRED, TABLES, Seconds
from host.config.network import NETWORK_KEYS
from host.database.doors import DoorRecord
from host.private import write_private

CA_FILE = re.compile(r"""^([^#\n]*?\bca_file["']?\s*=\s*)("(?:[^"\\\n]|\\.)+"|'[^'\n]+')""", re.MULTILINE)


def write_door_file(door: DoorRecord, folder: Path) -> Path:
    """NAME.toml, and the certificate that it names, which is always put in the same folder."""
    text = door.file or _text_of(DEFAULTS | door.settings)
    if authority := (door.settings.get("network") or {}).get("authority"):
        named = tomllib.loads(text)["network"]["ca_file"]
        name = re.split(r"[/\\]", named)[-1]
        written = _write_beside(folder / name, ssl.DER_cert_to_PEM_cert(b64decode(authority))).name
        if written != named:
            text = CA_FILE.sub(lambda found: found[1] + _value(written), text)
    return _write_beside(folder / f"{door.name}.toml", text)


def _write_beside(wanted: Path, text: str) -> Path:
    """Under another name, if a file that differs has this one."""
    others = (wanted.with_stem(f"{wanted.stem}.restored-{number}") for number in count(1))
    paths = chain([wanted], others)
    while (path := next(paths)).exists():
        if path.is_file() and path.read_text("utf-8-sig", "replace").splitlines() == text.splitlines():
            return path
    write_private(path, text.encode(), replace=False)
    return path


def _text_of(settings: dict[str, Any]) -> str:
    """For a door that the first release installed: it kept the settings, but not the file or the board."""
    network = settings["network"]
    board = "pico" if not network else "pico2_w" if network["authority"] else "pico_w"
    settings = settings | {"pull_up_fitted": None if settings["strike_active_high"] else True}
    tables: dict[str, dict[str, Any]] = {}
    for title, keys in TABLES.items():
        table = {key: _as_written(settings.get(setting), kind) for key, (setting, kind) in keys.items()}
        if all(table[key] is not None for key in REQUIRED if key in table):
            tables[title] = table
    if network:
        tables["network"] = {key: network.get(key) for key in NETWORK_KEYS} | {
            "ca_file": f"{settings['name']}-ca.pem" if network["authority"] else None,
            "topic_prefix": network["topic"].rpartition("/")[0],
        }
    if settings["wiegand"]:
        tables["wiegand"] = settings["wiegand"]
    lines = [
        "# Written by `ridgelatch restore` from the settings that this door was installed with.",
        f"format = {FORMAT}",
        f"name = {_value(settings['name'])}",
        f'board = "{board}"  # a guess: `ridgelatch install` says if it is wrong',
    ]
    for title, table in tables.items():
        lines += ["", f"[{title}]"]
        lines += [f"{key} = {_value(value)}" for key, value in table.items() if value is not None]
    return "\n".join(lines) + "\n"


def _as_written(setting: Any, kind: object) -> object:
    if isinstance(kind, Seconds):
        return setting / 1000
    if isinstance(kind, dict):
        return next((choice for choice, meaning in kind.items() if meaning == setting), None)
    return setting


def _value(value: object) -> str:
    return json.dumps(value, ensure_ascii=False)
