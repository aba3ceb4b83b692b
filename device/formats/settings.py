"""The door's wiring and times, which `ridgelatch install` writes beside the firmware."""

import json
from typing import TYPE_CHECKING, Any

from sensor_drivers.viper import const

if TYPE_CHECKING:
    Settings = dict[str, Any]

SETTINGS_FILE = const("door.json")

# Most strike coils are not rated for continuous duty.
MAX_STRIKE_MS = const(30_000)

TLS_ROOM_BYTES = const(16_736)  # the receive buffer of a TLS session, in whole heap blocks
WATCHDOG_MS = const(8000)  # an RP2040 allows 8388 at most

# "key" and "salt" have no default. A pin of None is not fitted.
DEFAULTS: "Settings" = {
    "name": "door",
    "strike_pin": 15,
    "strike_active_high": True,
    "strike_ms": 3000,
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
    "network": None,
}


def load(folder: str) -> "Settings":
    settings = DEFAULTS.copy()
    with open(folder + "/" + SETTINGS_FILE, "rb") as file:
        settings.update(json.load(file))
    return settings
