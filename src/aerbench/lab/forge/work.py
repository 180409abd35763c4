"""What a stage works with, and the shape of a stage."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import lru_cache
from pathlib import Path

from aerbench.core.model import ModelSpec
from aerbench.lab.forge.bench import Bench
from aerbench.lab.forge.choices import Choices, read_choices
from aerbench.lab.forge.draft import Draft, Finding, StageName
from aerbench.suites.programs.halves import Program

_read_choices = lru_cache(4)(read_choices)


@dataclass(frozen=True, kw_only=True)
class Terms:
    """What may change from one attempt at a task to the next."""

    rounds: int = 3
    """Of repair in each stage, before the task waits for a person."""
    model: ModelSpec | None = None
    solver_runs: int = 0
    criteria: Path | None = None
    tell: Callable[[str], None] = lambda _: None


class Work:
    def __init__(self, draft: Draft, terms: Terms, folder: Path) -> None:
        """`folder` is the forge's own, in the task's."""
        self.draft, self.terms, self.folder = draft, terms, folder
        self._bench: Bench | None = None

    @property
    def choices(self) -> Choices:
        return _read_choices(self.draft.choices)

    @property
    def bench(self) -> Bench:
        if not self._bench or self._bench.build is not self.draft.build:
            self.close()
            self._bench = Bench(self.draft, self.choices)
        self._bench.read(self.draft.docs or {})
        return self._bench

    @property
    def program(self) -> Program:
        return self.bench.program if self.draft.build else Program(self.draft.name)

    def close(self) -> None:
        if self._bench:
            self._bench.close()


Repair = tuple[Draft, str]
"""With what was done, in words."""


@dataclass(frozen=True)
class Stage:
    name: StageName
    criteria: Sequence[str]
    """In words, for a judge that is a model. The rules' score is out of as many."""
    make: Callable[[Work], Draft]
    """Adds what the draft still lacks."""
    judge: Callable[[Work], list[Finding]]
    repair: Callable[[Work, Sequence[Finding]], Repair | None] = lambda *_: None


def without_tests(work: Work, findings: Sequence[Finding]) -> Repair | None:
    """The repair that drops the tests at fault, and all copies of a test but one."""
    tests, faulty = work.draft.tests or (), {subject for finding in findings for subject in finding.subjects}
    kept = tuple({test.digest: test for test in reversed(tests) if test.digest not in faulty}.values())[::-1]
    dropped = len(tests) - len(kept)
    return (
        (replace(work.draft, tests=kept), f"dropped {dropped:,} of {len(tests):,} tests") if dropped else None
    )
