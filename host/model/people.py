"""A person, their fingers, and a finger that is yet to be enrolled."""

from collections import Counter
from collections.abc import Mapping, Sequence
from typing import NamedTuple

from host.errors import NotFound, Unconfirmed
from host.model.access import UNCHANGED, Access, AccessWords
from host.model.grants import Group
from host.model.names import lookup, quoted

NOT_STATED = "not stated"


class EnrolledFinger(NamedTuple):
    id: int
    label: str
    duress: bool
    enrolled_at: int
    consent: str
    lacks_phase: bool  # it was made from images without their ridge phase, so enrolling again would help
    weak: bool  # its enrolment went badly, so a door may often refuse it


class Identity(NamedTuple):
    """What is known of someone even after their removal."""

    number: int
    name: str
    member_id: str | None
    is_removed: bool


class Person(NamedTuple):
    number: int
    name: str
    access: Access
    fingers: list[EnrolledFinger]
    member_id: str | None = None
    cards: tuple[int, ...] = ()  # that open doors, unlike `access.card`
    has_pin: bool = False
    has_duress_pin: bool = False

    @property
    def key(self) -> str:
        """Names them and nobody else, wherever a name is asked for."""
        return self.member_id or self.name

    @property
    def title(self) -> str:
        return titled(self.name, self.member_id)

    @property
    def has_a_credential(self) -> bool:
        return bool(self.fingers or self.cards or self.has_pin)

    def finger(self, label: str) -> EnrolledFinger | None:
        return next((finger for finger in self.fingers if lookup(finger.label) == lookup(label)), None)

    def exceeds(self, other: "Person", ours: Mapping[str, Group], theirs: Mapping[str, Group]) -> bool:
        """Whether they get in anywhere, at any time or with any finger or card that `other` does not."""
        held, others = (
            {*one.cards, *((each.label, each.enrolled_at) for each in one.fingers)} for one in (self, other)
        )
        return bool(held - others) or self.access.exceeds(other.access, ours, theirs)

    def get_finger(self, label: str) -> EnrolledFinger:
        if finger := self.finger(label):
            return finger
        labels = quoted(each.label for each in self.fingers) or "none"
        raise NotFound(f'{self.name} has no finger "{label}": they have {labels}.')


class NewFinger(NamedTuple):
    name: str
    consent: str = NOT_STATED  # how they agreed
    label: str | None = None
    duress: bool = False
    replace: bool = False
    new: bool = False  # the owner says that this is nobody in the site
    access: AccessWords = UNCHANGED
    number: int | None = None  # the person's, once they have been looked for
    member_id: str | None = None


def titled(name: str, member_id: str | None) -> str:
    return f"{name} ({member_id})" if member_id else name


def distinct_names(people: Sequence[Identity]) -> dict[int, str]:
    """By number. Only a name that is shared has the member ID added."""
    uses = Counter(each.name.casefold() for each in people)
    return {
        number: titled(name, member_id) if uses[name.casefold()] > 1 else name
        for number, name, member_id, _ in people
    }


class UnclearName(Unconfirmed):
    """Nobody has this name, yet it may not be a newcomer's. `candidates` are in the site, nearest first."""

    def __init__(self, name: str, reason: str, candidates: list[str]) -> None:
        self.doubt = f'Nobody called "{name}" is in the roster, but {reason}.'
        self.candidates = candidates
        remedy = "Give the name as it is listed, or add" if candidates else "Add"
        super().__init__(f"{self.doubt} {remedy} --new to make a new person.", "new")
