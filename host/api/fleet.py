"""Visit doors side by side, by USB or through the broker, and note in the roster what they said."""

from collections.abc import Callable, Sequence
from functools import lru_cache, partial

from host.database.door_records import DoorRecords
from host.database.doors import DoorRecord
from host.database.site import Site
from host.errors import RidgelatchError
from host.fleet.reach import visit_all
from host.fleet.standing import Report, judge
from host.fleet.visit import Outcome, Visit
from host.fleet.wanted import Rosters
from host.link.client import DoorClient

ROUNDS = 4


def flash_doors(
    site: Site,
    doors: Sequence[DoorRecord],
    port: str | None = None,
    force: bool = False,
    progress: Callable[[str, int, int], None] = lambda door, done, total: None,
    clock_confirmed: bool = False,
) -> list[Report]:
    """Goes round again if the site changes meanwhile. `force` overwrites another copy's roster."""
    rosters = _current_rosters(site)
    answers: dict[str, Outcome | RidgelatchError] = {}

    def work(door: DoorRecord, client: DoorClient) -> Outcome:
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
        answers |= visit_all(due, port, work)
        due = [door for door in doors if is_stale(answers[door.name])]
    return [
        report._replace(problem="the roster changed while it was being sent: flash again")
        if report.is_behind and not (report.problem or report.is_foreign)
        else report
        for report in _reports(site, doors, rosters, answers)
    ]


def ask_doors(site: Site, doors: Sequence[DoorRecord], port: str | None = None) -> list[Report]:
    rosters = _current_rosters(site)
    answers = visit_all(doors, port, lambda door, client: Visit(site, door, client, rosters).ask())
    return _reports(site, doors, rosters, answers)


def recall_doors(site: Site, doors: Sequence[DoorRecord]) -> list[Report]:
    return _reports(site, doors, _current_rosters(site), {})


def _current_rosters(site: Site) -> Callable[[], Rosters]:
    """Reads the people again only after a change."""
    at_revision = lru_cache(1)(lambda revision: Rosters(site))
    return lambda: at_revision(site.settings.revision)


def _reports(
    site: Site,
    doors: Sequence[DoorRecord],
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
