"""Which checks a door gets, and in what order."""

from collections.abc import Callable
from functools import partial

from host.config.wires import SWITCHES
from host.errors import Unreachable
from host.link.channel import Refused
from host.selftest import attended, unattended
from host.selftest.attended import Builder
from host.selftest.subject import Finding, Subject, skipped

Check = Callable[[], Finding]


def checks(
    subject: Subject, builder: Builder | None, through_broker: Callable[[], object]
) -> dict[str, Check]:
    """One for each part that the door has. Without a builder, only those that need nobody."""
    pins, network = subject.pins, subject.settings["network"]
    found: dict[str, Check] = {
        name: partial(getattr(unattended, name), subject) for name in ("kernels", "module")
    }
    if network:
        found["network"] = partial(unattended.network, subject, through_broker)
    if "sda" in pins or (network and network["time_server"]):
        found["clock"] = partial(unattended.clock, subject)
    if "d0" in pins:
        found["reader"] = partial(unattended.reader, subject)
    if builder:
        found |= {
            part: partial(attended.output, subject, builder, part) for part in attended.LIGHTS if part in pins
        }
        if "strike" in pins:
            found["strike"] = partial(attended.strike, subject, builder)
        found |= {part: partial(attended.switch, subject, builder, part) for part in SWITCHES if part in pins}
        if "d0" in pins:
            found["card"] = partial(attended.card, subject, builder)
        found["touch"] = partial(attended.touch, subject, builder)
    return {name: partial(_whatever_happens, subject, check) for name, check in found.items()}


def _whatever_happens(subject: Subject, check: Check) -> Finding:
    """An error's own words name the door and its port, so they are not passed on."""
    try:
        return check()
    except Refused:
        return skipped("The door refused a step. It may be enrolling somebody: try again afterwards.")
    except Unreachable:
        return subject.failed(
            "The board stopped answering. Check its USB cable, and for a short across its supply."
        )
