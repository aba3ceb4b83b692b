"""A door's TOML file: checked, and turned into the settings that the firmware reads."""

import difflib
import json
import re
import tomllib
from collections.abc import Callable, Collection
from pathlib import Path
from string import Template
from typing import Any, NamedTuple

from device.formats.settings import DEFAULTS, MAX_STRIKE_MS
from host.config.boards import BOARDS, Board, Use, i2c_on, uart_on
from host.errors import RidgelatchError
from host.model.access import EVERY_DOOR, NO_DOOR
from host.model.names import lookup, tidy_name
from host.text_files import read_text
from sensor_drivers.discovery import FAMILIES

FORMAT = 1
HOUR_S = 3600
BAUD_RATES = (9600, 19200, 38400, 57600, 115200, 230400, 460800, 921600)
LEVELS = {"high": True, "low": False}
SWITCH = {True: True, False: False}


class DoorConfig(NamedTuple):
    board: Board
    settings: dict[str, Any]
    text: str  # of the file, with its comments

    @property
    def name(self) -> str:
        return str(self.settings["name"])


class Seconds(NamedTuple):
    least: float
    most: float


def _signature(label: str, value: object) -> str:
    from host.sensors.fast_path import is_signature

    if not isinstance(value, str) or not is_signature(value):
        raise RidgelatchError(
            f"{label} must be the text that `ridgelatch sensor fast-path` prints once it passes."
        )
    return value


# By table and key: the setting, and a pin's use, a range, the choices or a check.
TABLES: dict[str, dict[str, tuple[str, Use | Seconds | dict[Any, Any] | Callable[[str, object], str]]]] = {
    "strike": {
        "pin": ("strike_pin", Use.WIRE),
        "active": ("strike_active_high", LEVELS),
        "pull_up_fitted": ("pull_up_fitted", SWITCH),
        "seconds": ("strike_ms", Seconds(0.1, MAX_STRIKE_MS / 1000)),
        "relock_on_close": ("relock_on_close", SWITCH),
    },
    "sensor": {
        "tx_pin": ("sensor_tx_pin", Use.WIRE),
        "rx_pin": ("sensor_rx_pin", Use.WIRE),
        "family": ("sensor_family", {"auto": None} | {family: family for family, *_ in FAMILIES}),
        "max_baud": ("sensor_max_baud", {rate: rate for rate in BAUD_RATES}),
        "fast_path": ("fast_path", _signature),
        "touch_pin": ("touch_pin", Use.WIRE),
        "power_pin": ("power_pin", Use.WIRE),
        "power_active": ("power_active_high", LEVELS),
    },
    "exit_button": {
        "pin": ("exit_pin", Use.WIRE),
        "active": ("exit_active_high", LEVELS),
        "releases": ("exit_releases", SWITCH),
    },
    "contact": {
        "pin": ("contact_pin", Use.WIRE),
        "active": ("contact_active_high", LEVELS),
        "held_open_seconds": ("held_open_ms", Seconds(1, HOUR_S)),
        "forced_alarm": ("forced_alarm", SWITCH),
    },
    "tamper": {"pin": ("tamper_pin", Use.WIRE), "active": ("tamper_active_high", LEVELS)},
    "feedback": {
        "green_pin": ("green_pin", Use.LIGHT),
        "red_pin": ("red_pin", Use.LIGHT),
        "buzzer_pin": ("buzzer_pin", Use.WIRE),
    },
    "clock": {"sda_pin": ("clock_sda_pin", Use.WIRE), "scl_pin": ("clock_scl_pin", Use.WIRE)},
    "lockout": {
        "seconds": ("lockout_ms", Seconds(30, HOUR_S)),
        "cap_seconds": ("lockout_cap_ms", Seconds(30, 12 * HOUR_S)),
    },
}
# A table that is there must name these pins: nothing is ever driven by default.
REQUIRED = ("pin", "tx_pin", "rx_pin", "sda_pin", "scl_pin")
TOP_KEYS = ("format", "name", "board", *TABLES, "network", "wiegand")


def example(name: str, board: str = "pico") -> str:
    """A commented file for the wiring in the installation guide."""
    text = Template(Path(__file__).with_name("door_example.toml").read_text(encoding="utf-8"))
    return text.substitute(name=json.dumps(door_name(name), ensure_ascii=False), board=board)


def read_config(path: Path) -> DoorConfig:
    text = read_text(path, "utf-8-sig", "save it as UTF-8")
    try:
        return parse_config(text, path.parent)
    except RidgelatchError as error:
        raise RidgelatchError(f"{path}: {error}") from None


def parse_config(text: str, folder: Path) -> DoorConfig:
    try:
        document = tomllib.loads(text)
    except (ValueError, RecursionError) as error:
        raise RidgelatchError(f"not valid TOML: {error}. Retype that line in a plain text editor.") from None
    _check_keys(document, TOP_KEYS, "the file")
    _chosen("format", document.get("format", FORMAT), {FORMAT: FORMAT})
    for key in ("name", "board", "sensor", "wiegand" if "wiegand" in document else "strike"):
        if key not in document:
            raise RidgelatchError(f"{key} is missing: `ridgelatch door new NAME` writes an example.")
    if not isinstance(document["name"], str):
        raise RidgelatchError("name must be text in quotes.")
    if str(document["board"]).strip().lower() == "esp32":
        raise RidgelatchError(
            "The ESP32 is not supported, because its USB port can lose what `flash` sends. Fit a Pico W:"
            ' set board = "pico_w", take the pins from `ridgelatch door new`, and install with --replace.'
        )
    board: Board = _chosen("board", document["board"], BOARDS)
    settings: dict[str, Any] = DEFAULTS | {"name": door_name(document["name"]), "strike_pin": None}
    taken: dict[int, str] = {}
    for title in TABLES:
        if title in document:
            settings |= _read_table(title, _table(document, title), board, taken)
    settings |= _extensions(document, settings["name"], board, taken, folder)
    _check_together(settings, board)
    return DoorConfig(board, settings, text)


def door_name(text: str) -> str:
    name = tidy_name(text, "door's name")
    if re.search(r"[,;|/\\]|^\.", name) or lookup(name) in (*EVERY_DOOR, *NO_DOOR):
        raise RidgelatchError(f'A door cannot be called "{name}": use a plain name such as "front".')
    return name


def _table(document: dict[str, Any], title: str) -> dict[str, Any]:
    table = document[title]
    if not isinstance(table, dict):
        raise RidgelatchError(f"{title} must be one table, headed [{title}].")
    return table


def _read_table(title: str, table: dict[str, Any], board: Board, taken: dict[int, str]) -> dict[str, Any]:
    _check_keys(table, TABLES[title], f"[{title}]")
    settings: dict[str, Any] = {}
    for key, (setting, kind) in TABLES[title].items():
        label = f"[{title}] {key}"
        if key not in table:
            if key in REQUIRED:
                raise RidgelatchError(f"{label} is missing: add it.")
        elif isinstance(kind, Use):
            settings[setting] = _pin(label, table[key], kind, board, taken)
        elif isinstance(kind, Seconds):
            settings[setting] = _milliseconds(label, table[key], kind)
        elif isinstance(kind, dict):
            settings[setting] = _chosen(label, table[key], kind)
        else:
            settings[setting] = kind(label, table[key])
    return settings


def _extensions(
    document: dict[str, Any], name: str, board: Board, taken: dict[int, str], folder: Path
) -> dict[str, Any]:
    from host.config.network import check_network, check_wiegand

    settings = {}
    if "network" in document:
        if not board.has_wifi:
            raise RidgelatchError(
                f"[network] needs Wi-Fi, which a {board.title} lacks: remove it, or correct board."
            )
        settings["network"] = check_network(_table(document, "network"), folder, name)
        if settings["network"]["authority"] and board.chip != "RP2350":
            raise RidgelatchError(
                f"[network] ca_file needs a Pico 2 W, not this {board.title}: remove it."
                " The roster travels encrypted without it."
            )
    if "wiegand" in document:
        settings["wiegand"] = check_wiegand(_table(document, "wiegand"))
        for line in ("d0", "d1"):
            _pin(f"[wiegand] {line}", settings["wiegand"][line], Use.WIRE, board, taken)
    return settings


def _check_together(settings: dict[str, Any], board: Board) -> None:
    """Also derives the UART and the I2C bus from their pins."""
    if not settings.pop("pull_up_fitted", False) and not settings["strike_active_high"]:
        raise RidgelatchError(
            '[strike] active = "low" opens the door whenever the board resets,'
            " unless a resistor holds the pin"
            " high: fit 4.7 kOhm to 3.3 V and add pull_up_fitted = true, or use an active-high relay."
        )
    if settings["lockout_cap_ms"] < settings["lockout_ms"]:
        raise RidgelatchError("[lockout] cap_seconds is less than seconds: raise it.")
    for setting, find, label, pins in (
        ("sensor_uart", uart_on, "[sensor] tx_pin and rx_pin", ("sensor_tx_pin", "sensor_rx_pin")),
        ("clock_i2c", i2c_on, "[clock] sda_pin and scl_pin", ("clock_sda_pin", "clock_scl_pin")),
    ):
        first, second = (settings[pin] for pin in pins)
        try:
            settings[setting] = 0 if first is None else find(first, second)
        except ValueError as error:
            raise RidgelatchError(f"{label}, {first} and {second}, {error}.") from None


def _check_keys(table: dict[str, Any], known: Collection[str], where: str) -> None:
    for key in table:
        if key not in known:
            near = difflib.get_close_matches(key.lower(), known, 1)
            remedy = f"did you mean {near[0]}?" if near else f"its keys are {', '.join(known)}."
            raise RidgelatchError(f'{where} has no key "{key}": {remedy}')


def _pin(label: str, value: object, use: Use, board: Board, taken: dict[int, str]) -> int:
    if type(value) is not int:
        raise RidgelatchError(f"{label} must be a GPIO number without quotes, such as 13.")
    if objection := board.objection(value, use):
        raise RidgelatchError(f"{label} = {value} is refused: on the {board.title} that pin {objection}.")
    if taken.setdefault(value, label) != label:
        raise RidgelatchError(f"{label} = {value} is already {taken[value]}: give each its own pin.")
    return value


def _milliseconds(label: str, value: Any, limits: Seconds) -> int:
    if type(value) not in (int, float) or not limits.least <= value <= limits.most:
        raise RidgelatchError(
            f"{label} must be a number from {limits.least:g} to {limits.most:g}, without quotes."
        )
    return int(round(value * 1000))


def _chosen(label: str, value: object, choices: dict[Any, Any]) -> Any:
    spelling = value.strip().lower() if isinstance(value, str) else value
    for choice, meaning in choices.items():
        if type(choice) is type(spelling) and choice == spelling:
            return meaning
    raise RidgelatchError(f"{label} must be {' or '.join(map(json.dumps, choices))}, not {value!r:.40}.")
