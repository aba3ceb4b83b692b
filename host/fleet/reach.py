"""Reach doors side by side, by USB or through the broker."""

import threading
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import Future
from contextlib import contextmanager, nullcontext, suppress
from functools import partial
from typing import TypeVar

from host.database.doors import DoorRecord
from host.database.site import Site
from host.errors import BadInput, Conflict, NotFound, RidgelatchError, Unreachable
from host.fleet.modes import ask_modes
from host.fleet.precedence import ahead_of_keeper
from host.link.channel import WrongKey
from host.link.client import DoorClient
from host.link.transport import Transport
from host.link.turns import open_in_turn

GUESS_PATIENCE_S = 2

Result = TypeVar("Result")


def chosen_doors(
    site: Site, names: Sequence[str], port: str | None, needed: bool = False
) -> list[DoorRecord]:
    """Those named, or else all."""
    doors = list({door.name: door for door in map(site.doors.get, names)}.values()) or site.doors.all()
    if not doors and (needed or port):
        raise NotFound("There are no doors yet: add one with `ridgelatch install`.")
    if port and len(doors) > 1:
        raise BadInput(f"--port leads to one door: name one of {', '.join(door.name for door in doors)}.")
    return doors


@contextmanager
def reach(site: Site, door: DoorRecord, port: str | None = None) -> Iterator[DoorClient]:
    """Whatever the errand, a wanted lockdown goes first."""
    with _connect(site, door, port) as client:
        if door.name in site.modes.lockdowns():
            ask_modes(site, door, client)
        yield client


def waiting_at(
    site: Site, door: DoorRecord, client: DoorClient, meanwhile: Callable[[], None]
) -> Callable[[], None]:
    """An errand that waits for a person may hold the only way to the door, so it yields to a new lockdown."""
    was_locked_down = door.name in site.modes.lockdowns()

    def wait() -> None:
        if not was_locked_down and door.name in site.modes.lockdowns():
            ask_modes(site, door, client)
            raise Conflict(f"Door {door.name} was locked down meanwhile, so nothing was saved.")
        meanwhile()

    return wait


@contextmanager
def _connect(site: Site, door: DoorRecord, port: str | None) -> Iterator[DoorClient]:
    """A cable that leads to another of the site's doors is reported as such."""
    if port := port or usual_port(door):
        with open_in_turn(port) as cable:
            try:
                yield DoorClient(cable, door.key, door.name)
            except WrongKey:
                for other in site.doors.all():
                    if other.key != door.key and _answers(other, cable):
                        raise Conflict(
                            f"the board on {port} is door {other.name}, not {door.name}: check the port"
                        ) from None
                raise
    elif door.settings["network"]:
        from host.link.broker import MqttTransport

        with MqttTransport(door.settings["network"], door.name, door.key) as broker:
            yield DoorClient(broker, door.key, door.name)
    else:
        raise Unreachable(f"door {door.name} is simulated and not running: start `ridgelatch simulate door`")


def visit_all(
    site: Site,
    doors: Sequence[DoorRecord],
    port: str | None,
    work: Callable[[DoorRecord, DoorClient], Result],
) -> dict[str, Result | RidgelatchError]:
    """Results by door. Doors that were all installed from one USB port queue for it, however long."""
    turns = {port or usual_port(door): threading.Lock() for door in doors}
    pending: dict[str, Future[Result | RidgelatchError]] = {door.name: Future() for door in doors}

    def call_on(door: DoorRecord) -> None:
        cable = port or usual_port(door)
        try:
            with (
                turns[cable] if cable else nullcontext(),
                ahead_of_keeper(site, door, port),
                reach(site, door, port) as client,
            ):
                result = work(door, client)
            pending[door.name].set_result(result)
        except RidgelatchError as error:
            pending[door.name].set_result(error)
        except Exception as error:
            pending[door.name].set_exception(error)

    for door in doors:
        # Unlike a pool's, these threads do not hold up Ctrl-C.
        threading.Thread(target=call_on, args=[door], daemon=True).start()
    return {name: future.result() for name, future in pending.items()}


def collect_logs(
    site: Site, doors: Sequence[DoorRecord], port: str | None
) -> dict[str, int | RidgelatchError]:
    return visit_all(site, doors, port, partial(collect_log, site))


def collect_log(site: Site, door: DoorRecord, client: DoorClient) -> int:
    """The number of new events. They are saved together with the place to go on from."""
    batch = client.events(door.log_id, door.log_next)
    with site.record():
        site.doors.log_collected(door, batch.log_id, batch.next)
        added = site.events.add(door.name, batch, site.retention.expiry())
    site.expire_events()  # those that have only now been given a time may be old
    return added


def _answers(door: DoorRecord, cable: Transport) -> bool:
    with suppress(Unreachable):
        return bool(DoorClient(cable, door.key, door.name, GUESS_PATIENCE_S).status())
    return False


def usual_port(door: DoorRecord) -> str | None:
    return None if door.settings["network"] else door.port
