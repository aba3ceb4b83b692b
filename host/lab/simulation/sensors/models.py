"""The products that can be simulated."""

from host.lab.simulation.sensors.ef01_module import GROW, HILINK, Ef01
from host.lab.simulation.sensors.gt521_module import Gt521
from host.lab.simulation.sensors.id809_module import Id809
from host.lab.simulation.sensors.module import Model

START_BYTE = b"\x55"

_MODELS = [
    Model(
        "zfm20",
        Ef01,
        256,
        288,
        57600,
        1.0,
        capacity=162,
        start_up_s=0.5,
        changes_baud_at_once=False,
        layout=b"\3\1",
    ),
    Model(
        "r307",
        Ef01,
        256,
        288,
        57600,
        0.3,
        capacity=1000,
        start_byte=START_BYTE,
        touch_active_high=False,
        layout=b"\3\1",
    ),
    Model("as608", Ef01, 256, 288, 57600, 1.0, capacity=300, start_byte=START_BYTE, layout=b"\3\3"),
    Model(
        "r503",
        Ef01,
        192,
        192,
        57600,
        0.2,
        start_up_s=0.05,
        start_byte=START_BYTE,
        touch_active_high=False,
        dialect=GROW,
        layout=b"\2\5",
    ),
    Model(
        "zw101",
        Ef01,
        80,
        64,
        57600,
        0.06,
        capacity=50,
        start_up_s=0.1,
        start_byte=START_BYTE,
        dialect=HILINK,
        layout=b"\0\0",
    ),
    # The makers of these two families state no capture time.
    Model("module-f", Id809, 192, 192, 115200, 0.3, dialect="MODULE-F"),
    Model("id809", Id809, 160, 160, 115200, 0.3, dialect="ID809_V1.4", rest_s=0.01),  # as its driver waits
    Model("gt521", Gt521, 202, 258, 9600, 0.3, dpi=450),
    Model("gt521-slow", Gt521, 202, 258, 9600, 1.5, dpi=450),  # its maker's limit for an identification
]
MODELS = {model.name: model for model in _MODELS}
