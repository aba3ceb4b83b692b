"""Visit doors side by side, by USB or through the broker, and note in the roster what they said."""

import threading
from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import Future
from contextlib import contextmanager
from functools import lru_cache, partial
from typing import TypeVar

from host.database.door_records import DoorRecords
from host.database.doors import Door
from host.database.site import Site
from host.errors import RidgelatchError
from host.fleet.standing import Report, judge
from host.fleet.visit import Outcome, Visit
from host.fleet.wanted import Rosters
from host.link.client import DoorClient

ROUNDS = 4

Result = TypeVar("Result")


@contextmanager
def reach(door: Door, port: str | None = None) -> Iterator[DoorClient]:
    if port := port or _usual_port(door):
        from host.link.transport import SerialTransport

        with SerialTransport(port) as cable:
            yield DoorClient(cable, door.key, door.name)
    elif door.settings["network"]:
        from host.link.mqtt import MqttTransport

        with MqttTransport(door.settings["network"], door.name, door.key) as broker:
            yield DoorClient(broker, door.key, door.name)
    else:
        raise RidgelatchError(
            f"door {door.name} is simulated and not running: start `ridgelatch simulate door`"
        )


def flash_doors(
    site: Site,
    doors: Sequence[Door],
    port: str | None = None,
    force: bool = False,
    progress: Callable[[str, int, int], None] = lambda door, done, total: None,
    clock_confirmed: bool = False,
) -> list[Report]:
    """Goes round again if the site changes meanwhile. `force` overwrites another copy's roster."""
    rosters = _current_rosters(site)
    answers: dict[str, Outcome | RidgelatchError] = {}

    def work(door: Door, client: DoorClient) -> Outcome:
        outcome = Visit(site, door, client, rosters).flash(
            force, clock_confirmed, partial(progress, door.name)
        )
        if isinstance(earlier := answers.get(door.name), Outcome) and earlier.flashed and outcome.flashed:
            return outcome._replace(flashed=earlier.flashed + outcome.flashed)
        return outcome

    def is_stale(answer: Outcome | RidgelatchError) -> bool:
        return isinstance(answer, Outcome) and answer.site_revision != site.settings.revision

    due = doors
    for _ in range(ROUNDS):
        answers |= _visit(due, port, work)
        due = [door for door in doors if is_stale(answers[door.name])]
    return [
        report._replace(problem="the roster changed while it was being sent: flash again")
        if report.is_behind and not (report.problem or report.is_foreign)
        else report
        for report in _reports(site, doors, rosters, answers)
    ]


def ask_doors(site: Site, doors: Sequence[Door], port: str | None = None) -> list[Report]:
    rosters = _current_rosters(site)
    answers = _visit(doors, port, lambda door, client: Visit(site, door, client, rosters).ask())
    return _reports(site, doors, rosters, answers)


def recall_doors(site: Site, doors: Sequence[Door]) -> list[Report]:
    return _reports(site, doors, _current_rosters(site), {})


def collect_logs(
    site: Site, doors: Sequence[Door], port: str | None = None
) -> dict[str, int | RidgelatchError]:
    """The number of new events by door. Events and the place to go on from are saved together."""

    def work(door: Door, client: DoorClient) -> int:
        batch = client.events(door.log_id, door.log_next)
        with site.record():
            site.doors.log_collected(door, batch.log_id, batch.next)
            return site.events.add(door.name, batch)

    return _visit(doors, port, work)


def _usual_port(door: Door) -> str | None:
    return None if door.settings["network"] else door.port


def _visit(
    doors: Sequence[Door], port: str | None, work: Callable[[Door, DoorClient], Result]
) -> dict[str, Result | RidgelatchError]:
    """Results by door. Doors that were all installed from one USB port take turns on it."""
    turns: dict[object, threading.Lock] = defaultdict(threading.Lock)
    pending: dict[Future[Result | RidgelatchError], Door] = {}

    def call_on(door: Door, turn: threading.Lock, future: Future[Result | RidgelatchError]) -> None:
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


def _current_rosters(site: Site) -> Callable[[], Rosters]:
    """Reads the people again only after a change."""
    at_revision = lru_cache(1)(lambda revision: Rosters(site))
    return lambda: at_revision(site.settings.revision)


def _reports(
    site: Site,
    doors: Sequence[Door],
    current_rosters: Callable[[], Rosters],
    answers: dict[str, Outcome | RidgelatchError],
) -> list[Report]:
    with site.snapshot():
        rosters, names = current_rosters(), site.people.names()
        latest = {door.name: door for door in site.doors.all()}
        doors = [latest.get(door.name, door) for door in doors]
        records = [DoorRecords(site.database).get(door) for door in doors]
    reports = []
    for door, record in zip(doors, records, strict=True):
        answer = answers.get(door.name)
        if isinstance(answer, RidgelatchError):
            reports.append(judge(door, record, rosters, names, None)._replace(problem=str(answer)))
        else:
            reports.append(judge(door, record, rosters, names, answer))
    return reports
