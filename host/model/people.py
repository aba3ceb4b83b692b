"""A person, and their fingers."""

from typing import NamedTuple

from host.model.access import Access
from host.model.names import lookup


class EnrolledFinger(NamedTuple):
    id: int
    label: str
    duress: bool
    enrolled_at: int
    consent: str


class Person(NamedTuple):
    number: int
    name: str
    access: Access
    fingers: list[EnrolledFinger]

    def finger(self, label: str) -> EnrolledFinger | None:
        return next((finger for finger in self.fingers if lookup(finger.label) == lookup(label)), None)
