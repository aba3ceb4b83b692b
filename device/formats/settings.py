"""The door's wiring and times, which `ridgelatch install` writes beside the firmware."""

import json
from collections.abc import Mapping
from typing import Any, NotRequired, TypedDict

from sensor_drivers.viper import const

SETTINGS_FILE = const("door.json")

# Most strike coils are not rated for continuous duty.
MAX_STRIKE_MS = const(30_000)

TLS_ROOM_BYTES = const(16_736)  # the receive buffer of a TLS session, in whole heap blocks
WATCHDOG_MS = const(8000)  # an RP2040 allows 8388 at most


class WiegandSettings(TypedDict):
    d0: int
    d1: int
    bits: int
    facility: int
    inverted: bool


class ReaderSettings(TypedDict):
    d0: int
    d1: int


class NetworkSettings(TypedDict):
    wifi_name: str
    wifi_password: str
    country: str
    broker: str
    port: int
    username: str
    password: str
    time_server: str
    time_port: int
    remote_unlock: bool
    home_assistant: bool
    topic: str
    id: str  # in Home Assistant
    authority: str  # a certificate in base 64, or empty without TLS
    checked_at: NotRequired[int]  # the date by which a door with no clock judges certificates
    room: NotRequired[bytearray]  # never stored: heap that the board sets aside for TLS


class DoorSettings(TypedDict):
    """A pin of None is not fitted. The build leaves these classes out, so they cost no heap."""

    name: str
    strike_pin: int | None
    strike_active_high: bool
    strike_ms: int
    continuous_duty: bool
    may_open: bool  # on an order, or in open hours
    relock_on_close: bool
    held_open_ms: int
    exit_pin: int | None
    exit_active_high: bool
    exit_releases: bool
    contact_pin: int | None
    contact_active_high: bool
    forced_alarm: bool
    tamper_pin: int | None
    tamper_active_high: bool
    green_pin: int | None
    red_pin: int | None
    buzzer_pin: int | None
    sensor_uart: int
    sensor_tx_pin: int
    sensor_rx_pin: int
    sensor_family: str | None
    sensor_max_baud: int
    touch_pin: int | None
    power_pin: int | None
    power_active_high: bool
    clock_i2c: int
    clock_sda_pin: int | None
    clock_scl_pin: int | None
    lockout_ms: int
    lockout_cap_ms: int
    wiegand: WiegandSettings | None
    reader: ReaderSettings | None
    network: NetworkSettings | None
    key: NotRequired[str]  # with the salt, added at the install, and kept only on the board
    salt: NotRequired[str]


DEFAULTS: DoorSettings = {
    "name": "door",
    "strike_pin": 15,
    "strike_active_high": True,
    "strike_ms": 3000,
    "continuous_duty": False,
    "may_open": False,
    "relock_on_close": True,
    "held_open_ms": 30_000,
    "exit_pin": None,
    "exit_active_high": False,
    "exit_releases": True,
    "contact_pin": None,
    "contact_active_high": True,
    "forced_alarm": True,
    "tamper_pin": None,
    "tamper_active_high": True,
    "green_pin": None,
    "red_pin": None,
    "buzzer_pin": None,
    "sensor_uart": 0,
    "sensor_tx_pin": 0,
    "sensor_rx_pin": 1,
    "sensor_family": None,
    "sensor_max_baud": 921_600,
    "touch_pin": None,
    "power_pin": None,
    "power_active_high": True,
    "clock_i2c": 0,
    "clock_sda_pin": None,
    "clock_scl_pin": None,
    "lockout_ms": 30_000,
    "lockout_cap_ms": 900_000,
    "wiegand": None,
    "reader": None,
    "network": None,
}


def only_reports(settings: Mapping[str, Any]) -> bool:
    """Whether the lock is another's, which only the network can work."""
    return settings["strike_pin"] is None and not settings["wiegand"]


def load(folder: str) -> DoorSettings:
    settings = DEFAULTS.copy()
    with open(folder + "/" + SETTINGS_FILE, "rb") as file:
        settings.update(json.load(file))
    return settings
