"""The board's Wi-Fi."""

from typing import TYPE_CHECKING, Any

import network

from device.network import lookup
from device.network.waiting import until
from sensor_drivers.viper import const

if TYPE_CHECKING:
    from device.network.waiting import Task

JOIN_TIMEOUT_MS = const(30_000)
NAME_SERVER = const(3)  # its place in ifconfig()


class Radio:
    def __init__(self, settings: dict[str, Any]) -> None:
        """Waking the radio loads its firmware, which blocks; so it is done once, before the door serves."""
        self._settings = settings
        network.country(settings["country"])
        self._wlan = wlan = network.WLAN(network.STA_IF)
        wlan.active(True)
        wlan.config(pm=wlan.PM_NONE)  # power saving delays every packet
        self.is_up = wlan.isconnected

    def join(self) -> "Task[None]":
        if not self.is_up():
            self._wlan.disconnect()
            yield None
            self._wlan.connect(self._settings["wifi_name"], self._settings["wifi_password"])
            yield from until(self.is_up, JOIN_TIMEOUT_MS, "cannot join the Wi-Fi network")

    def resolve(self, name: str) -> "Task[str]":
        return lookup.resolve(name, lookup.name_server(name, self._wlan.ifconfig()[NAME_SERVER]))
