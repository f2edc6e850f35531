"""Who is on stage, and what each one's voice does."""

from dataclasses import dataclass
from enum import StrEnum

from ava_engine.errors import Refused
from ava_engine.names import clean_name, name_key
from ava_engine.scoring.voice import Voice
from ava_engine.tracking.todays_voice import TodaysVoice

MOST_PEOPLE = 6


class Role(StrEnum):
    OWNER = "owner"
    STRANGER = "stranger"
    """Named as they speak, and otherwise treated like anyone else who is not the owner."""
    BYSTANDER = "bystander"
    """Counts neither for nor against: they raise no cover, and lift none."""


@dataclass(eq=False)
class Person:
    name: str
    voice: Voice
    role: Role
    number: int
    """From 0, and theirs for as long as they are on stage. It chooses their colour."""
    is_volunteer: bool = True
    """Otherwise this is the presenter's stored profile."""
    today: TodaysVoice | None = None
    """How they have sounded on this stage, which outlasts a reset."""


class Cast:
    """At most one person is the owner."""

    def __init__(self) -> None:
        self.people: list[Person] = []

    @property
    def owner(self) -> Person | None:
        return next((person for person in self.people if person.role is Role.OWNER), None)

    @property
    def volunteers(self) -> list[Person]:
        return [person for person in self.people if person.is_volunteer]

    def check_room(self) -> None:
        if len(self.people) >= MOST_PEOPLE:
            raise Refused(f"The stage holds {MOST_PEOPLE} people. Remove someone first.")

    def is_taken(self, name: str) -> bool:
        return any(name_key(person.name) == name_key(name) for person in self.people)

    def add(self, name: str, voice: Voice, *, is_volunteer: bool = True) -> Person:
        """The presenter begins as a bystander, and a volunteer as the owner if there is none."""
        self.check_room()
        volunteers_role = Role.STRANGER if self.owner else Role.OWNER
        role = volunteers_role if is_volunteer else Role.BYSTANDER
        number = min(set(range(MOST_PEOPLE)) - {person.number for person in self.people})
        person = Person(self._free(name), voice, role, number, is_volunteer)
        self.people.append(person)
        return person

    def rename(self, person: Person, name: str) -> None:
        is_same = name_key(name) == name_key(person.name)
        person.name = clean_name(name) if is_same else self._free(name)

    def set_role(self, person: Person, role: Role) -> None:
        if role is Role.OWNER and (former := self.owner):
            former.role = Role.STRANGER if former.is_volunteer else Role.BYSTANDER
        person.role = role

    def remove(self, person: Person) -> None:
        self.people.remove(person)

    def _free(self, name: str) -> str:
        name = clean_name(name)
        if self.is_taken(name):
            raise Refused(f"Someone on stage is already called “{name}”.")
        return name
