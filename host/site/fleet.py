"""Visit doors side by side, by USB or through the broker, and note in the roster what they said."""

import threading
from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import Future
from contextlib import contextmanager
from typing import NamedTuple, TypeVar

from host.doors.client import DoorClient, Status
from host.doors.flashing import Flashed, OlderRoster, flash
from host.doors.roster import Roster
from host.errors import RidgelatchError
from host.site.doors import Door
from host.site.rosters import Rosters
from host.site.site import Site

Result = TypeVar("Result")


class Report(NamedTuple):
    """How one door stands. If it was not reached, by what it last said."""

    door: Door
    problem: str | None
    status: Status | None
    flashed: Flashed | None
    wanted: Roster
    still_admits: list[str]  # who was removed, or has lost this door
    not_yet_admits: list[str]

    @property
    def is_behind(self) -> bool:
        return self.door.digest != self.wanted.digest


class _Answer(NamedTuple):
    status: Status
    flashed: Flashed | None = None


@contextmanager
def reach(door: Door, port: str | None = None) -> Iterator[DoorClient]:
    if port := port or _usual_port(door):
        from host.doors.transport import SerialTransport

        with SerialTransport(port) as cable:
            yield DoorClient(cable, door.key, door.name)
    elif door.settings["network"]:
        from host.doors.mqtt import MqttTransport

        with MqttTransport(door.settings["network"], door.name) as broker:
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
) -> list[Report]:
    """With `force`, a door that has seen a later roster than the site's takes this one all the same."""
    rosters = Rosters(site)

    def work(door: Door, client: DoorClient) -> _Answer:
        status = client.status()
        roster = rosters.of(door, status.capacity)
        people = {finger.person for finger in roster.fingers}
        held = door.people if status.digest == door.digest else client.people()
        with site.record():
            site.doors.seen(door, None, held | people, status.capacity)  # if cut short, it may hold either
        if door.restored_revision is not None:
            # Changes since the restore raise the site's revision, but know nothing of removals before it.
            if status.revision > door.restored_revision and status.digest != roster.digest and not force:
                raise OlderRoster(door.name, status.revision)
            with site.record():
                site.doors.reconciled(door)
        flashed = flash(client, roster, lambda done, total: progress(door.name, done, total))
        return _Answer(_note(site, door, client, people), flashed)

    answers = _visit(doors, port, work)
    later = [each.revision for each in answers.values() if isinstance(each, OlderRoster)]
    if force and later:
        with site.change():
            site.configure(site.settings._replace(revision=max(site.settings.revision, *later)))
        return flash_doors(site, doors, port, force, progress)
    return _reports(site, doors, answers)


def ask_doors(site: Site, doors: Sequence[Door], port: str | None = None) -> list[Report]:
    answers = _visit(doors, port, lambda door, client: _Answer(_note(site, door, client, client.people())))
    return _reports(site, doors, answers)


def recall_doors(site: Site, doors: Sequence[Door]) -> list[Report]:
    return _reports(site, doors, {})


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


def _note(site: Site, door: Door, client: DoorClient, people: set[int]) -> Status:
    status = client.status()
    with site.record():
        site.doors.seen(door, status.digest, people, status.capacity)
    return status


def _reports(
    site: Site, doors: Sequence[Door], answers: dict[str, _Answer | RidgelatchError]
) -> list[Report]:
    with site.snapshot():
        rosters, names = Rosters(site), site.people.names()
        latest = {door.name: door for door in site.doors.all()}
    reports = []
    for door in (latest.get(each.name, each) for each in doors):
        wanted = rosters.of(door, door.capacity)
        allowed = {finger.person for finger in wanted.fingers}
        extra, missing = (
            sorted(names.get(number, f"person {number}") for number in numbers)
            for numbers in (door.people - allowed, allowed - door.people)
        )
        answer = answers.get(door.name)
        if isinstance(answer, _Answer):
            reports.append(Report(door, None, answer.status, answer.flashed, wanted, extra, missing))
        else:
            reports.append(Report(door, str(answer) if answer else None, None, None, wanted, extra, missing))
    return reports
