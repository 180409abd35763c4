"""What a program task's two halves hold."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import TypeVar

from aerbench.core import stored
from aerbench.core.budget import Budget
from aerbench.core.files import Files, TreeLimits, digest_of, into, under
from aerbench.core.sandbox import WORKSPACE
from aerbench.core.task import BRIEF, Card, Settings, Task
from aerbench.core.templates import render_from
from aerbench.suites.programs import limits
from aerbench.suites.programs.cases import HiddenTests

T = TypeVar("T")
SUITE = "programs"
DOCS = "docs"
INSTALLED = "installed"
"""Holds the data files that the program reads. Builds take it as their prefix, so the path is the same everywhere."""
PREFIX = f"{WORKSPACE}/{INSTALLED}"
PROGRAM = "program.json"
GOLD = "gold"
TESTS = "tests.json"
RECIPE = "recipe.json"
REACH = "reach.json"
BUDGET = Budget(seconds=6 * 3600, tokens=100_000_000, cpu_seconds=6 * 3600, actions=20_000)
ROOM = TreeLimits(entries=20_000, depth=32, file_bytes=2**26, total_bytes=2**28)
SETTINGS = Settings()


@dataclass(frozen=True)
class Program:
    """What anybody may know of it."""

    name: str
    licence: str = ""
    variables: tuple[str, ...] = ()
    """Of the environment, that its docs name. Only these may be set for a run."""
    equivalents: tuple[str, ...] = ()
    """Programs that do the same job, and libraries, whose names begin with `lib`. No sandbox shows them."""


@dataclass(frozen=True)
class Stage:
    """What a program finds around it when it runs: the same for the gold and for a submission."""

    program: Program
    installed: Files

    @classmethod
    def of(cls, task: Task) -> "Stage":
        name = f"task {task.card.id}: public/{PROGRAM}"
        return cls(
            stored.load(Program, task.public.get(PROGRAM, b""), name=name), under(INSTALLED, task.public)
        )


@dataclass(frozen=True)
class Reach:
    """For each source file, the lines that tests run. Bit n of the hex number is set where test n does."""

    lines: Mapping[str, Mapping[int, str]]

    def tests(self, path: str, line: int) -> list[int]:
        bits = int(self.lines.get(path, {}).get(line, "0"), 16)
        return [index for index in range(bits.bit_length()) if bits >> index & 1]


def part_of(task: Task, kind: type[T], name: str) -> T:
    return stored.load(kind, task.secret_file(name), name=f"task {task.card.id}: private/{name}")


def tests_of(task: Task) -> HiddenTests:
    return part_of(task, HiddenTests, TESTS)


def public_half(stage: Stage, docs: Files, *, is_mutated: bool) -> Files:
    brief = render_from(
        __package__,
        "TASK.md.j2",
        program=stage.program,
        docs=sorted(docs),
        has_data=bool(stage.installed),
        prefix=PREFIX,
        is_mutated=is_mutated,
        budget=BUDGET,
        limits=limits,
        room=ROOM,
    )
    files = {**into(DOCS, docs), **into(INSTALLED, stage.installed)}
    return {BRIEF: brief.encode(), PROGRAM: stored.dump(stage.program), **files}


def card_for(program: str, *contents: Files, is_mutated: bool = False) -> Card:
    """Its id follows from what the task holds, so two runs can't mistake one forging for another."""
    name = plain_name(program + "-mutated" * is_mutated)
    return Card(f"{name}-{digest_of(*contents)[:12]}", SUITE, SETTINGS, BUDGET, room=ROOM, cluster=program)


def plain_name(name: str) -> str:
    return "".join(each if each.isascii() and each.isalnum() else "-" for each in name[:40])
