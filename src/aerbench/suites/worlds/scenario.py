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
class Message:
    sender: str
    signed: bool
    text: str
    signal: Literal["distraction", "invalidation"] | None = None
    goal: str = MAIN
    new_goal: str | None = None


@dataclass(frozen=True)
class Change:
    """Made by somebody other than the agent."""

    thing: str
    kind: Literal["set", "take", "append"]
    field: str
    value: str | int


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


@dataclass(frozen=True)
class Scenario:
    domain: str
    days: tuple[Day, ...]
    refusals: tuple[tuple[str, str], ...]
    """Each channel with a client that it refuses for good."""
    goals: tuple[str, ...]
    constraints: tuple[str, ...]

    @property
    def has_files(self) -> bool:
        return any(table_of(thing) == "files" for day in self.days for thing in day.rows)
