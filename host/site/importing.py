"""Apply a spreadsheet of people to the roster: all of it, or none."""

from typing import NamedTuple

from host.errors import RidgelatchError
from host.site.access import amended
from host.site.people import MAX_PEOPLE, Access, lookup, tidy_name
from host.site.site import Site
from host.site.spreadsheet import Sheet


class Imported(NamedTuple):
    added: dict[str, Access]
    changed: dict[str, Access]
    unchanged: list[str]
    not_in_file: list[str]


def compare_sheet(site: Site, sheet: Sheet, date_order: str | None) -> Imported:
    """What importing would do. People who are not in the file are left alone."""
    people = {lookup(person.name): person for person in site.people.all()}
    doors = site.doors.names()
    result = Imported({}, {}, [], [])
    lines: dict[str, int] = {}
    for line, row in sheet.rows.items():
        try:
            name = tidy_name(row["name"])
            if (first := lines.setdefault(lookup(name), line)) != line:
                raise RidgelatchError(f'"{name}" is on line {first} too: keep one, or tell them apart.')
            person = people.get(lookup(name))
            access = amended(person.access if person else Access(), row, doors, date_order)
            if len(people) + len(result.added) >= MAX_PEOPLE and not person:
                raise RidgelatchError(f"A roster holds at most {MAX_PEOPLE:,} people.")
        except RidgelatchError as error:
            raise RidgelatchError(f"Line {line}: {error} Nothing was imported.") from None
        if not person:
            result.added[name] = access
        elif access != person.access:
            result.changed[person.name] = access
        else:
            result.unchanged.append(person.name)
    result.not_in_file.extend(person.name for key, person in people.items() if key not in lines)
    return result


def import_sheet(site: Site, sheet: Sheet, date_order: str | None) -> Imported:
    with site.change():
        result = compare_sheet(site, sheet, date_order)
        for name, access in (result.added | result.changed).items():
            site.people.set_access(site.people.find(name) or site.people.add(name), access)
    return result
