"""From touches or files to a finger in the roster. Images stay in memory and are never saved."""

from collections.abc import Callable, Iterator, Sequence
from itertools import count
from typing import TYPE_CHECKING, NamedTuple

from device.extraction.verdict import USABLE
from device.matching.template import FROM_MODULE
from host.errors import RidgelatchError
from host.prints.engine import BULK_TEMPLATES, Print, accelerate
from host.prints.enrolment import already_enrolled, enrol
from host.site.people import IMAGE, MODULE, Person, tidy_name
from host.site.site import Site
from sensor_drivers.sensor import GRANTED, TRY_AGAIN

if TYPE_CHECKING:
    from host.doors.client import DoorClient
    from host.sensors.desk import Desk

TOUCHES = 3
MOST_POOR_TOUCHES = 5

Say = Callable[[str], None]


class Impression(NamedTuple):
    label: str
    image: Print
    module: Print | None = None  # from the module's own minutiae


class NewFinger(NamedTuple):
    name: str
    consent: str
    label: str | None = None
    duress: bool = False
    replace: bool = False


def warm_up(site: Site) -> None:
    """A large roster will be searched with compiled kernels, so let them do the extraction too."""
    if len(site.people.having(IMAGE)) > BULK_TEMPLATES:
        accelerate()


def at_desk(desk: "Desk") -> Iterator[Impression]:
    for number in count(1):
        yield touch_at_desk(desk, number)
        desk.wait_for_lift()


def touch_at_desk(desk: "Desk", number: int) -> Impression:
    scan = desk.take(minutiae_too=True)
    found = scan.extract()
    desk.show(GRANTED if found.verdict == USABLE else TRY_AGAIN)
    return Impression(f"touch {number}", found, scan.module_print)


def at_door(door: "DoorClient") -> Iterator[Impression]:
    for number in count(1):
        image, *module = (Print.from_record(capture.record) for capture in door.capture(module_too=True))
        yield Impression(f"touch {number}", image, *module)


def gather(touches: Iterator[Impression], say: Say, wanted: int = TOUCHES) -> list[Impression]:
    """That many good touches, with advice on each poor one."""
    good: list[Impression] = []
    poor = 0
    while len(good) < wanted:
        lift = (
            "Lift it, and press it again a little to one side" if good else "Press the finger on the sensor"
        )
        say(f"{lift} ({len(good) + 1} of {wanted}).")
        touch = next(touches)
        if touch.image.verdict == USABLE:
            good.append(touch)
            continue
        poor += 1
        if poor == MOST_POOR_TOUCHES:
            raise RidgelatchError(
                f"{poor} touches were too poor to use: clean the glass, or try another finger."
            )
        say(f"Not usable: {touch.image.advice}")
    return good


def free_label(person: Person | None, finger: NewFinger) -> str:
    """The label that the finger will have. Raises if it is taken and not to be replaced."""
    if finger.label is None:
        if finger.replace and person and len(person.fingers) > 1:
            raise RidgelatchError(f"{person.name} has several fingers: say which to replace with --finger.")
        if finger.replace and person and person.fingers:
            return person.fingers[0].label
        labels = (f"finger {number}" for number in count(1))
        return next(label for label in labels if not (person and person.finger(label)))
    if person and person.finger(finger.label) and not finger.replace:
        raise RidgelatchError(
            f'{person.name} already has a finger "{finger.label}": add --replace to enrol it anew.'
        )
    return tidy_name(finger.label, "finger's label")


def make_templates(impressions: Sequence[Impression], say: Say) -> dict[str, bytes]:
    for each in impressions:
        if each.image.origin == FROM_MODULE:
            raise RidgelatchError(f"{each.label} holds a module's own minutiae: enrol from images.")
    enrolment = enrol([each.image for each in impressions], [each.label for each in impressions])
    for line in enrolment.notes:
        say(line)
    templates = {IMAGE: enrolment.template}
    if fast := {each.label: each.module for each in impressions if each.module}:
        try:
            templates[MODULE] = enrol(list(fast.values()), list(fast)).template
        except RidgelatchError:
            say("The module's own minutiae were too poor to keep: this finger will not use the fast path.")
    return templates


def add_finger(
    site: Site, finger: NewFinger, impressions: Sequence[Impression], templates: dict[str, bytes]
) -> str:
    """Inside `Site.change()`, so that two commands cannot both enrol one finger. Returns its label."""
    person = site.people.find(finger.name) or site.people.add(finger.name)
    label = free_label(person, finger)
    old = person.finger(label)
    if old:
        site.people.remove_finger(old)
    _refuse_if_enrolled(site, [each.image for each in impressions], person)
    site.people.add_finger(
        person, label, templates, finger.consent, finger.duress or bool(old and old.duress)
    )
    return label


def _refuse_if_enrolled(site: Site, prints: list[Print], person: Person) -> None:
    templates = site.people.templates(IMAGE)
    index = already_enrolled([each for each in prints if each.verdict == USABLE], list(templates.values()))
    if index is None:
        return
    same = list(templates)[index]
    owner, label = next(
        (each, finger.label) for each in site.people.all() for finger in each.fingers if finger.id == same
    )
    remedy = (
        f'add --finger "{label}" --replace to enrol it anew'
        if owner.number == person.number
        else "use another finger"
    )
    raise RidgelatchError(f'That finger is already enrolled, as {owner.name}\'s "{label}": {remedy}.')
