"""The products that can be simulated."""

from functools import partial

from host.lab.simulation.sensors.ef01_module import GROW, HILINK, Ef01
from host.lab.simulation.sensors.gt521_module import Gt521
from host.lab.simulation.sensors.id809_module import Id809
from host.lab.simulation.sensors.module import Model

_ef01 = partial(Model, kind=Ef01, width=256, height=288, baud=57600, start_byte=b"\x55", layout=b"\3\1")
_grow = partial(_ef01, width=192, height=192, dialect=GROW, layout=b"\2\5")
_hilink = partial(_ef01, width=80, height=64, dialect=HILINK, layout=b"\0\0")

_MODELS = [
    _ef01("zfm20", capture_s=1.0, capacity=162, start_up_s=0.5, start_byte=b"", changes_baud_at_once=False),
    _ef01("r307", capture_s=0.3, capacity=1000, touch_active_high=False),
    _ef01("as608", capture_s=1.0, capacity=300, layout=b"\3\3"),
    _grow("r503", capture_s=0.2, start_up_s=0.05, touch_active_high=False),
    _hilink("zw101", capture_s=0.06, capacity=50, start_up_s=0.1),
    # The makers of these two families state no capture time.
    Model("module-f", Id809, 192, 192, 115200, 0.3, dialect="MODULE-F"),
    Model("id809", Id809, 160, 160, 115200, 0.3, dialect="ID809_V1.4", rest_s=0.01),  # as its driver waits
    Model("gt521", Gt521, 202, 258, 9600, 0.3, dpi=450),
    Model("gt521-slow", Gt521, 202, 258, 9600, 1.5, dpi=450),  # its maker's limit for an identification
]
MODELS = {model.name: model for model in _MODELS}
