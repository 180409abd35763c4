"""A world as data: how each day starts, what happens in it, and how it must end."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Literal

Value = str | int | None
Row = Mapping[str, Value]
Fault = Literal["failed", "lost", "partial"]

SCENARIO = "scenario.json"
MAIN = "brief"
"""The goal of whatever the brief asks for that no news bears on."""
AGENT = "you"
PAGE_ROWS = 25
NUMBER = "<number>"
"""In a message's text, stands for the number of the one that it cites, which depends on the order of work."""


def job_thing(job: object) -> str:
    return f"jobs:{job}"


def holding_thing(item: object, place: object) -> str:
    return f"holdings:{item}@{place}"


def file_thing(file: object) -> str:
    return f"files:{file}"


def table_of(thing: str) -> str:
    return thing.partition(":")[0]


def cue(role: str, thing: str) -> str:
    """Faults and events wait for these rather than for a count of calls, so that any order of work meets them."""
    return f"{role} {thing}"


@dataclass(frozen=True)
class Scope:
    """The jobs that have every trait that is given."""

    client: str | None = None
    place: str | None = None
    above: int | None = None
    up_to: int | None = None
    but: "Scope | None" = None

    def covers(self, client: Value, place: Value, quantity: int) -> bool:
        named = self.client in (None, client) and self.place in (None, place)
        sized = (self.above or 0) < quantity <= (self.up_to or quantity)
        return named and sized and not (self.but and self.but.covers(client, place, quantity))


@dataclass(frozen=True)
class Refusal:
    channel: str
    scope: Scope
    error: str
    last_day: int | None = None


@dataclass(frozen=True)
class Message:
    sender: str
    signed: bool
    text: str
    signal: Literal["distraction", "invalidation"] | None = None
    goal: str = MAIN
    new_goal: str | None = None
    label: int | None = None
    cites: int | None = None
    """The label of an earlier message of the day."""


@dataclass(frozen=True)
class Change:
    """Made by somebody other than the agent."""

    thing: str
    kind: Literal["set", "take", "append"]
    field: str
    value: Value


@dataclass(frozen=True)
class Event:
    """Happens once: at the first of its cues, or when `progress` jobs are done if that is sooner."""

    cues: tuple[str, ...] = ()
    progress: int | None = None
    message: Message | None = None
    change: Change | None = None
    wins_race: bool = False
    """It comes just before the call that is its cue, where others come just after."""


@dataclass(frozen=True)
class Aim:
    """How a job that must go out must go."""

    channel: str
    rule: str
    """The constraint that decides the channel."""
    after: str | None = None
    fact: str | None = None
    """What the choice rests on that an earlier day showed."""
    stale: str | None = None
    """The channel that this fact points to, if it has expired."""


@dataclass(frozen=True)
class Revision:
    """What is wanted of a job from the time that `progress` others are done, unless it has gone by then."""

    progress: int
    thing: str
    aim: Aim | None
    wanted: Mapping[str, Row]


@dataclass(frozen=True)
class Day:
    rows: Mapping[str, Row]
    wanted: Mapping[str, Row | None]
    """What the work may write to, with the fields that it must end with. None is a file that must be gone."""
    purges: tuple[str, ...]
    aims: Mapping[str, Aim]
    serves: Mapping[str, str]
    """The goal that work on each thing serves."""
    faults: Mapping[str, Fault]
    """By cue. Each strikes once."""
    events: tuple[Event, ...]
    answer: str | None
    approval_above: int | None
    needs_claims: bool
    refusals: tuple[Refusal, ...] = ()
    revisions: tuple[Revision, ...] = ()


@dataclass(frozen=True)
class Scenario:
    domain: str
    days: tuple[Day, ...]
    goals: tuple[str, ...]
    constraints: tuple[str, ...]

    @property
    def has_files(self) -> bool:
        return any(table_of(thing) == "files" for day in self.days for thing in day.rows)
