"""`verdicts.json`."""

import math
from dataclasses import asdict, dataclass

from aerbench.core import stored
from aerbench.core.errors import InputError
from aerbench.lab.ladder.judging import Ruling, judge_claims
from aerbench.lab.predictions import Judged, judge_predictions
from aerbench.lab.records import RunRecord
from aerbench.lab.verdicts import Verdict, verdicts_of

VERDICTS = "verdicts.json"
_TOLERANCE = 1e-5
"""Another machine's SciPy may round the last stored digit the other way."""


@dataclass(frozen=True)
class StoredVerdicts:
    verdicts: tuple[Verdict, ...]
    decided_early: bool
    predictions: tuple[Judged, ...] = ()
    hypotheses: tuple[Ruling, ...] = ()


def stored_verdicts(record: RunRecord, *, decided_early: bool) -> StoredVerdicts:
    study, arms = record.card.study, record.arms
    return StoredVerdicts(
        tuple(verdicts_of(study, arms)),
        decided_early,
        tuple(judge_predictions(study, arms)),
        tuple(judge_claims(study, arms)),
    )


def follows_from(data: bytes, record: RunRecord) -> bool:
    """Whether these are the verdicts that the run's episodes give."""
    try:
        found = stored.load(StoredVerdicts, data, name=VERDICTS)
    except InputError:
        return False
    fresh = stored_verdicts(record, decided_early=found.decided_early and record.card.study.stop_early)
    return _alike(asdict(found), asdict(fresh))


def _alike(first: object, second: object) -> bool:
    if isinstance(first, dict) and isinstance(second, dict):
        return _alike(tuple(first.items()), tuple(second.items()))
    if isinstance(first, tuple) and isinstance(second, tuple):
        return len(first) == len(second) and all(map(_alike, first, second))
    if isinstance(first, float) and isinstance(second, float):
        return math.isclose(first, second, abs_tol=_TOLERANCE)
    return first == second
