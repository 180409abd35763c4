"""A task in the making. It is stored after each step, so a forge that was stopped goes on from there."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Literal

from aerbench.core.files import Files, digest_of
from aerbench.suites.programs.cases import Test
from aerbench.suites.programs.recipe import Recipe

StageName = Literal["source", "build", "tests", "clean room", "trial"]
Verdict = Literal["working", "accepted", "waiting", "rejected"]


@dataclass(frozen=True)
class Finding:
    criterion: str
    evidence: str
    is_gate: bool = False
    """No judge or person can waive it."""
    subjects: tuple[str, ...] = ()
    """The digests of the tests, or the names of the files or programs, that are at fault."""
    is_final: bool = False
    """Nothing could mend it."""
    count: int = 0
    """Of the things at fault, where `subjects` can't name them."""


@dataclass(frozen=True)
class Round:
    """A judge's report, or a person's decision, and what was done about it."""

    stage: StageName
    by: Literal["rules", "model", "person"]
    score: float | None = None
    findings: tuple[Finding, ...] = ()
    repair: str = ""


@dataclass(frozen=True)
class Build:
    gold: bytes
    installed: Files
    libraries: tuple[str, ...]
    """The names of those that the source builds."""


@dataclass(frozen=True)
class Strength:
    tried: tuple[str, ...] = ()
    """The digests of the tests that met the mutants."""
    killers: Mapping[str, tuple[str, ...]] = field(default_factory=dict)
    """By mutant."""


@dataclass(frozen=True)
class Trial:
    solution: float
    adversaries: Mapping[str, float]
    solver: float | None = None


@dataclass(frozen=True, kw_only=True)
class Draft:
    name: str
    """The repository's."""
    source: Files
    choices: bytes
    """The text of its forge.yaml."""
    given: str = ""
    """The fingerprint that it had as it was first read."""
    variant_key: bytes | None = field(default=None, repr=False)
    """With one, the accepted task is mutated."""
    stage: StageName = "source"
    verdict: Verdict = "working"
    history: tuple[Round, ...] = ()
    approved: tuple[StageName, ...] = ()
    """Where a person has waived all that is no gate."""
    docs: Files | None = None
    recipe: Recipe | None = None
    build: Build | None = None
    build_log: str = ""
    build_failure: Finding | None = None
    tests: tuple[Test, ...] | None = None
    strength: Strength = Strength()
    equivalents: tuple[str, ...] = ()
    trial: Trial | None = None

    @property
    def fingerprint(self) -> str:
        return digest_of(self.source, {"": self.choices})

    @property
    def findings(self) -> tuple[Finding, ...]:
        """Those that stand."""
        reports = (each.findings for each in reversed(self.history) if each.by != "person")
        return () if self.verdict == "accepted" else next(reports, ())
