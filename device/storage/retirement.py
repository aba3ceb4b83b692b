"""Takes the network and its passwords out of the settings on flash. Loaded only to retire a door."""

import json
import os
from collections.abc import Callable

from device.formats.settings import SETTINGS_FILE
from sensor_drivers.viper import const

IS_FOLDER = const(0x4000)


def forget_network(root: str, idle: Callable[[], None]) -> None:
    """In every folder, since the firmware that an upgrade keeps to fall back on has settings too."""
    for name in ["."] + os.listdir(root + "."):
        if os.stat(root + name)[0] & IS_FOLDER and SETTINGS_FILE in os.listdir(root + name):
            path = root + name + "/" + SETTINGS_FILE
            try:
                with open(path, "rb") as file:
                    settings = json.load(file)
            except ValueError:  # half of an interrupted upgrade
                os.remove(path)
                continue
            idle()
            settings["network"] = None
            with open(path, "wb") as rewritten:
                rewritten.write(json.dumps(settings).encode())
                idle()
        idle()
