"""The judge as a model. It adds to what the rules found, and can take nothing away."""

from collections.abc import Sequence
from typing import Annotated

from pydantic import BaseModel, Field, ValidationError

from aerbench.lab.forge.desk import desk_of
from aerbench.lab.forge.draft import Finding, Round
from aerbench.lab.forge.roles.consulting import consult
from aerbench.lab.forge.work import Work

_REPORT = "report.json"
_MOST_FINDINGS = 20


class _Finding(BaseModel):
    criterion: str
    evidence: str
    tests: list[str] = []


class _Report(BaseModel):
    score: Annotated[float, Field(ge=0, le=1)]
    findings: list[_Finding] = []


def desk_for(work: Work) -> dict[str, bytes]:
    draft = work.draft
    return dict(desk_of(draft, work.bench.expected(draft.tests) if draft.tests and draft.build else ()))


def judged_by_model(work: Work, criteria: Sequence[str]) -> Round:
    left = consult(work, "judge", desk_for(work), criteria=criteria)
    try:
        report = _Report.model_validate_json(left.get(_REPORT, b""))
    except ValidationError as error:
        silence = Finding("the judge gave no report", f"{_REPORT}: {error.errors()[0]['msg']}")
        return Round(work.draft.stage, "model", None, (silence,))
    findings = (
        Finding(each.criterion[:200], each.evidence[:1000], subjects=tuple(each.tests))
        for each in report.findings[:_MOST_FINDINGS]
    )
    return Round(work.draft.stage, "model", report.score, tuple(findings))
