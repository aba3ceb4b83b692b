"""From touches or files to a finger in the roster. Images stay in memory and are never saved."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from itertools import count
from typing import TYPE_CHECKING, NamedTuple

from device.formats.template import FROM_MODULE, USABLE
from device.recognition.matching.calibration import DEFAULT_ONE_IN
from host.api.enrollee import NewFinger as NewFinger
from host.api.enrollee import label_for, settled
from host.database.people import IMAGE, MODULE
from host.database.site import Site
from host.errors import RidgelatchError
from host.model.access import amended
from host.model.people import Person
from host.prints.engine import BULK_TEMPLATES, Print, accelerate
from host.prints.enrolment import Sorter, already_enrolled, enrol, listed, the_finger
from sensor_drivers.sensor import GRANTED, TRY_AGAIN

if TYPE_CHECKING:
    from host.link.client import DoorClient
    from host.sensors.desk import Desk

TOUCHES = 3  # that agree
MOST_TOUCHES = 6  # that are usable
MOST_POOR_TOUCHES = 5

Say = Callable[[str], None]


class Impression(NamedTuple):
    label: str
    image: Print
    module: Print | None = None  # from the module's own minutiae


class Templates(NamedTuple):
    by_kind: dict[str, bytes]
    kept: list[int]  # which impressions are in them


class Enrolled(NamedTuple):
    person: Person  # as they now are
    label: str
    is_new: bool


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


def gather(touches: Iterator[Impression], say: Say, one_in: int = DEFAULT_ONE_IN) -> list[Impression]:
    """Asks for touches until three agree, and returns those. After the last touch, two will do."""
    sorter = Sorter(range(TOUCHES, MOST_TOUCHES + 1), one_in)
    taken: dict[Print, Impression] = {}
    groups = []
    poor = 0
    while len(taken) < MOST_TOUCHES:
        say(_prompt(len(taken)))
        touch = next(touches)
        if advice := touch.image.advice or (
            touch.image in taken and "it is the same image again; lift the finger"
        ):
            poor += 1
            if poor == MOST_POOR_TOUCHES:
                raise RidgelatchError(
                    f"{poor} touches were too poor to use: clean the glass, or try another finger."
                )
            say(f"Not usable: {advice}")
            continue
        taken[touch.image] = touch
        groups = sorter.groups(list(taken)) if len(taken) >= TOUCHES else []
        if groups and len(groups[0].members) >= TOUCHES:
            break
    labels = {image: touch.label for image, touch in taken.items()}
    kept = the_finger(groups, labels).members
    for image, label in labels.items():
        if image not in kept:
            say(f"left out {label}: it does not look like the same finger as {listed(kept, labels)}")
    return [touch for image, touch in taken.items() if image in kept]


def _prompt(taken: int) -> str:
    if taken >= TOUCHES:
        return "The touches do not all agree. Lift the finger, and press it again, flat and without twisting."
    ask = "Lift it, and press it again a little to one side" if taken else "Press the finger on the sensor"
    return f"{ask} ({taken + 1} of {TOUCHES})."


def make_templates(impressions: Sequence[Impression], say: Say, one_in: int = DEFAULT_ONE_IN) -> Templates:
    for each in impressions:
        if each.image.origin == FROM_MODULE:
            raise RidgelatchError(f"{each.label} holds a module's own minutiae: enrol from images.")
    enrolment = enrol([each.image for each in impressions], [each.label for each in impressions], one_in)
    for line in enrolment.notes:
        say(line)
    kept = [impressions[index] for index in enrolment.kept]
    if len(kept) < TOUCHES:
        say("A finger from only two impressions is refused more often: if so, enrol it anew with --replace.")
    by_kind = {IMAGE: enrolment.template}
    if fast := {each.label: each.module for each in kept if each.module}:
        try:
            by_kind[MODULE] = enrol(list(fast.values()), list(fast), one_in).template
        except RidgelatchError:
            say("The module's own minutiae were too poor to keep: this finger will not use the fast path.")
    return Templates(by_kind, enrolment.kept)


def save(
    site: Site,
    finger: NewFinger,
    impressions: Sequence[Impression],
    templates: Templates,
    words: Mapping[str, str | None],
) -> Enrolled:
    """Stores a finger from `settled` and amends its person's access by `words`, or does neither."""
    with site.change(erasing=finger.replace):
        if finger.number is None and (namesake := site.people.find(finger.name)):
            raise RidgelatchError(
                f'"{namesake.name}" was added during the enrolment, so nothing was saved:'
                " if it is the same person, enrol them again."
            )
        label = add_finger(site, settled(site.people, finger), impressions, templates)
        person = site.people.get(finger.name)
        access = amended(person.access, words, site.doors.names())
        site.people.set_access(person, access)
    return Enrolled(person._replace(access=access), label, finger.number is None)


def add_finger(site: Site, finger: NewFinger, impressions: Sequence[Impression], templates: Templates) -> str:
    """Inside `Site.change()`, so that two commands cannot both enrol one finger. Returns its label."""
    person = site.people.find(finger.name) or site.people.add(finger.name)
    label = label_for(person, finger)
    kept = [impressions[index] for index in templates.kept]
    _refuse_if_outvoted(site, person, kept, [each for each in impressions if each not in kept])
    old = person.finger(label)
    if old:
        site.people.remove_finger(old)
    _refuse_if_enrolled(site, [each.image for each in kept], person)
    site.people.add_finger(
        person, label, templates.by_kind, finger.consent, finger.duress or bool(old and old.duress)
    )
    return label


def _refuse_if_outvoted(
    site: Site, person: Person, kept: list[Impression], left_out: list[Impression]
) -> None:
    """If only an impression that was left out is known to be theirs, the rest may be a stranger's."""
    if not (left_out and person.fingers):
        return
    templates = site.people.templates(IMAGE)
    own = [templates[finger.id] for finger in person.fingers]
    for each in left_out:
        index = already_enrolled([each.image], own)
        if index is not None and already_enrolled([other.image for other in kept], own) is None:
            raise RidgelatchError(
                f'{each.label} is {person.name}\'s "{person.fingers[index].label}", but the other impressions'
                " are not: check whose they are, and give those of one finger only."
            )


def _refuse_if_enrolled(site: Site, prints: list[Print], person: Person) -> None:
    templates = site.people.templates(IMAGE)
    index = already_enrolled(prints, list(templates.values()))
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
