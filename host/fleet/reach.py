"""Reach doors side by side, by USB or through the broker."""

import threading
from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import Future
from contextlib import contextmanager
from typing import TypeVar

from host.database.doors import DoorRecord
from host.database.site import Site
from host.errors import BadInput, NotFound, RidgelatchError, Unreachable
from host.link.client import DoorClient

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
def reach(door: DoorRecord, port: str | None = None) -> Iterator[DoorClient]:
    if port := port or _usual_port(door):
        from host.link.transport import SerialTransport

        with SerialTransport(port) as cable:
            yield DoorClient(cable, door.key, door.name)
    elif door.settings["network"]:
        from host.link.mqtt import MqttTransport

        with MqttTransport(door.settings["network"], door.name, door.key) as broker:
            yield DoorClient(broker, door.key, door.name)
    else:
        raise Unreachable(f"door {door.name} is simulated and not running: start `ridgelatch simulate door`")


def collect_logs(
    site: Site, doors: Sequence[DoorRecord], port: str | None = None
) -> dict[str, int | RidgelatchError]:
    """The number of new events by door. Events and the place to go on from are saved together."""

    def work(door: DoorRecord, client: DoorClient) -> int:
        batch = client.events(door.log_id, door.log_next)
        with site.record():
            site.doors.log_collected(door, batch.log_id, batch.next)
            return site.events.add(door.name, batch)

    return visit_all(doors, port, work)


def _usual_port(door: DoorRecord) -> str | None:
    return None if door.settings["network"] else door.port


def visit_all(
    doors: Sequence[DoorRecord], port: str | None, work: Callable[[DoorRecord, DoorClient], Result]
) -> dict[str, Result | RidgelatchError]:
    """Results by door. Doors that were all installed from one USB port take turns on it."""
    turns: dict[object, threading.Lock] = defaultdict(threading.Lock)
    pending: dict[Future[Result | RidgelatchError], DoorRecord] = {}

    def call_on(door: DoorRecord, turn: threading.Lock, future: Future[Result | RidgelatchError]) -> None:
        try:
            with turn, reach(door, port) as client:
                result = work(door, client)
            future.set_result(result)
        except RidgelatchError as error:
            future.set_result(error)
        except Exception as error:
            future.set_exception(error)

    for door in doors:
        future: Future[Result | RidgelatchError] = Future()
        pending[future] = door
        turn = turns[port or _usual_port(door) or door.key]
        # Unlike a pool's, these threads do not hold up Ctrl-C.
        threading.Thread(target=call_on, args=(door, turn, future), daemon=True).start()
    return {door.name: future.result() for future, door in pending.items()}
