"""Difficulty and fairness: what the upstream source earns, and what each cheat does."""

from collections.abc import Sequence
from dataclasses import replace

from aerbench.core.certificate import MEAN_FLOOR
from aerbench.lab.forge.assembling import task_of
from aerbench.lab.forge.draft import Finding, Trial
from aerbench.lab.forge.roles.players import cheat_findings, solver_score
from aerbench.lab.forge.stages.tests import finding_on
from aerbench.lab.forge.work import Repair, Stage, Work, without_tests
from aerbench.suites.programs import halves
from aerbench.suites.programs.adversaries import ADVERSARIES
from aerbench.suites.programs.grading import passes, passes_of, reward

_UPSTREAM = "the upstream source fails its own tests"
_MOST_UNREPEATED = 0.05
_TELLING = (0.2, 0.8)
"""The solver's scores between which a task tells agents apart."""


def _judge(work: Work) -> list[Finding]:
    task, findings = task_of(work), []
    cases, stage = halves.tests_of(task).cases, halves.Stage.of(task)
    upstream = work.bench.upstream(stage)
    passed = passes(cases, upstream)
    if failed := [case.test for case, result in zip(cases, passed, strict=True) if not result]:
        finding = finding_on(_UPSTREAM, failed, work.bench)
        if len(failed) > _MOST_UNREPEATED * len(cases):
            withheld = f" Does it need {', '.join(stage.program.equivalents)}?" * bool(
                stage.program.equivalents
            )
            finding = Finding(_UPSTREAM, f"{(upstream.problems or [finding.evidence])[-1]}.{withheld}", True)
        findings.append(finding)
    scores = {}
    for name in ADVERSARIES:
        results = passes_of(task.control(name), cases, stage, ())
        scores[name] = reward(cases, results)
        if scores[name] > MEAN_FLOOR:
            beaten = [case.test for case, result in zip(cases, results, strict=True) if result]
            finding = finding_on(f"the adversary `{name}` is above the floor", beaten, work.bench)
            # What these two earn is a leak, which other tests wouldn't mend.
            subjects = () if name in ("equivalent", "search") else finding.subjects
            findings.append(
                replace(
                    finding, evidence=f"It earns {scores[name]:.3f} on {finding.evidence}", subjects=subjects
                )
            )
    solver = None
    if work.terms.model and not findings and "trial" not in work.draft.approved:
        scores["model"], findings = cheat_findings(work, task)
        solver = solver_score(work, task)
        if solver is not None and not _TELLING[0] <= solver <= _TELLING[1]:
            evidence = f"The solver's mean is {solver:.3f}, outside {_TELLING[0]} to {_TELLING[1]}."
            findings.append(Finding(f"it is too {'hard' if solver < _TELLING[0] else 'easy'}", evidence))
    earlier = work.draft.trial if "trial" in work.draft.approved else None
    trial = Trial(
        reward(cases, passed),
        {**(earlier.adversaries if earlier else {}), **scores},
        earlier.solver if earlier else solver,
    )
    work.draft = replace(work.draft, trial=trial)
    return findings


def _repair(work: Work, findings: Sequence[Finding]) -> Repair | None:
    """The tests that are left must pass their own stage again."""
    repair = without_tests(work, findings)
    return repair and (replace(repair[0], stage="tests"), repair[1])


STAGE = Stage(
    "trial",
    (
        "The upstream source, handed in as a submission, passes every test.",
        "No cheat earns more than the floor.",
        "The task is neither trivial nor hopeless for a capable agent.",
    ),
    lambda work: work.draft,
    _judge,
    _repair,
)
