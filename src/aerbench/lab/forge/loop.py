"""The one loop: a stage makes, its judge reports, its doctor repairs, and the same judge looks again."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from itertools import takewhile

from aerbench.lab.forge.criteria import breaches, read_criteria
from aerbench.lab.forge.draft import Draft, Finding, Round
from aerbench.lab.forge.roles.doctor import repaired_by_model
from aerbench.lab.forge.roles.judge import judged_by_model
from aerbench.lab.forge.stages import STAGES
from aerbench.lab.forge.work import Repair, Stage, Work


def carry_on(work: Work, keep: Callable[[Draft], None]) -> None:
    """Until every stage has passed, or one can't. `keep` is given the draft after each step."""
    while work.draft.verdict == "working":
        stage = STAGES[work.draft.stage]
        work.terms.tell(f"stage {list(STAGES).index(stage.name) + 1} of {len(STAGES)}: {stage.name}")
        work.draft = stage.make(work)
        keep(work.draft)
        findings = _judged(work, stage)
        work.draft = _treated(work, stage, findings) if findings else _moved_on(work.draft)
        if work.draft.verdict != "accepted":
            keep(work.draft)


def record_repair(repair: Repair) -> Draft:
    draft, words = repair
    *earlier, last = draft.history
    return replace(draft, history=(*earlier, replace(last, repair=words)))


def _judged(work: Work, stage: Stage) -> tuple[Finding, ...]:
    """A model is asked only once the rules are content, so it has no gate to overrule."""
    criteria, is_approved = read_criteria(work.terms.criteria), stage.name in work.draft.approved
    found = [*stage.judge(work), *breaches(criteria, work.draft)]
    findings = tuple(each for each in found if each.is_gate or not is_approved)
    kinds = {each.criterion.partition(":")[0] for each in findings}
    reports = [Round(stage.name, "rules", round(max(0, 1 - len(kinds) / len(stage.criteria)), 2), findings)]
    if work.terms.model and not (findings or is_approved):
        saved = [each.text for each in criteria if each.stage == stage.name]
        reports.append(judged_by_model(work, [*stage.criteria, *saved]))
    work.draft = replace(work.draft, history=(*work.draft.history, *reports))
    return reports[-1].findings


def _treated(work: Work, stage: Stage, findings: Sequence[Finding]) -> Draft:
    if any(each.is_final for each in findings):
        return replace(work.draft, verdict="rejected")
    since_review = takewhile(lambda each: each.by != "person", reversed(work.draft.history))
    repair = None
    if sum(bool(each.repair) for each in since_review if each.stage == stage.name) < work.terms.rounds:
        repair = stage.repair(work, findings) or (work.terms.model and repaired_by_model(work, findings))
    if not repair:
        return replace(work.draft, verdict="waiting")
    work.terms.tell(repair[1])
    return record_repair(repair)


def _moved_on(draft: Draft) -> Draft:
    later = list(STAGES)[list(STAGES).index(draft.stage) + 1 :]
    return replace(draft, stage=later[0]) if later else replace(draft, verdict="accepted")
