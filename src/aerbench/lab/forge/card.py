"""A task's card: what was measured of it, and what each cheat earns. It holds no test."""

from collections import Counter
from collections.abc import Mapping
from dataclasses import dataclass, field, replace

from aerbench.core.certificate import Certificate
from aerbench.core.task import Task
from aerbench.lab.forge.draft import Draft, StageName, Verdict
from aerbench.lab.forge.work import Work
from aerbench.suites.programs.halves import Stage, part_of, tests_of
from aerbench.suites.programs.variants import CHANGES, Changes

CARD = "card.json"


@dataclass(frozen=True, kw_only=True)
class ForgeCard:
    name: str
    accepted: bool
    verdict: Verdict
    stage: StageName
    reasons: tuple[str, ...] = ()
    """Why it isn't accepted."""
    licence: str = ""
    system: str = ""
    tests: int = 0
    behaviours: int = 0
    origins: Mapping[str, int] = field(default_factory=dict)
    coverage: float | None = None
    """Of the lines that the command can reach."""
    lines: int = 0
    mutants: int = 0
    killed: int = 0
    solution: float | None = None
    adversaries: Mapping[str, float] = field(default_factory=dict)
    solver: float | None = None
    caught: Mapping[str, int] = field(default_factory=dict)
    """By criterion, how many tests, files or programs were found at fault."""
    withheld: tuple[str, ...] = ()
    approved: tuple[StageName, ...] = ()
    changes: Mapping[str, int] = field(default_factory=dict)
    """Of a mutated task, by kind. Its coverage and mutants are those of the original."""
    unchanged_tests: int = 0


def card_so_far(draft: Draft) -> ForgeCard:
    caught, standing = Counter[str](), {each.criterion for each in draft.findings}
    for finding in (each for report in draft.history if report.repair for each in report.findings):
        if finding.subjects or finding.count or finding.criterion not in standing:
            caught[finding.criterion] += finding.count or len(finding.subjects) or 1
    return ForgeCard(
        name=draft.name,
        accepted=draft.verdict == "accepted",
        verdict=draft.verdict,
        stage=draft.stage,
        reasons=tuple(f"{each.criterion}. {each.evidence}" for each in draft.findings),
        system=draft.recipe.system if draft.recipe else "",
        tests=len(draft.tests or ()),
        origins=dict(Counter(test.origin for test in draft.tests or ())),
        solution=draft.trial.solution if draft.trial else None,
        adversaries=draft.trial.adversaries if draft.trial else {},
        solver=draft.trial.solver if draft.trial else None,
        caught=dict(caught),
        withheld=draft.equivalents,
        approved=draft.approved,
    )


def card_of(work: Work, task: Task) -> ForgeCard:
    draft, bench, program = work.draft, work.bench, Stage.of(task).program
    kept = {test.digest for test in draft.tests or ()}
    return replace(
        card_so_far(draft),
        name=program.name,
        licence=program.licence,
        behaviours=len({case.group for case in tests_of(task).cases}),
        coverage=round(bench.blocks.share(each.trace for each in bench.traced(draft.tests or ())), 4),
        lines=len(bench.blocks.lines),
        mutants=len(draft.strength.killers),
        killed=sum(not kept.isdisjoint(killers) for killers in draft.strength.killers.values()),
    )


def variant_card(original: ForgeCard, variant: Task, certificate: Certificate) -> ForgeCard:
    cases = tests_of(variant).cases
    counted = [case.test for case in cases if case.group]
    return replace(
        original,
        tests=len(counted),
        unchanged_tests=len(cases) - len(counted),
        behaviours=certificate.counts["behaviours"],
        origins=dict(Counter(test.origin for test in counted)),
        adversaries=certificate.controls,
        solver=None,
        changes=dict(Counter(edit.kind for edit in part_of(variant, Changes, CHANGES).edits)),
    )
