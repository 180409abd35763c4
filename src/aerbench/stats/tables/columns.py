"""Which column holds the task, the score, the arm, the trial and the cluster."""

import re
from collections.abc import Sequence
from dataclasses import dataclass

from aerbench.core.errors import InputError
from aerbench.stats.tables.sheet import Sheet, listed, quoted

# Names in one string are equally likely, and more likely than those in the next.
_USUAL = {
    "task": (
        "task taskid instanceid problemid questionid sampleid docid exampleid itemid caseid testid",
        "taskname instance problem question example item case testcase test",
        "id name",
    ),
    "score": (
        "score reward",
        "success passed pass resolved solved correct iscorrect accuracy acc exactmatch result grade",
        "value points outcome status",
    ),
    "arm": ("arm", "agent agentname model modelname modelid modelnameorpath system harness method condition"),
    "cluster": ("cluster clusterid",),
    "trial": ("trial trialid trialindex epoch attempt repeat repetition rep run runid seed",),
}
_LONGEST_HEADING = 200
"""While the header is sought any cell is tried as a heading, and one may hold a whole transcript."""
_OWN_TABLE = ("episode", "task", "arm", "trial", "outcome", "score")


@dataclass(frozen=True)
class Columns:
    """Several columns can make up the arm or the trial together. What is left empty is found by its name."""

    task: str | None = None
    score: str | None = None
    arm: tuple[str, ...] = ()
    trial: tuple[str, ...] = ()
    cluster: str | None = None

    @property
    def names(self) -> list[str]:
        return [name for name in (self.task, self.score, *self.arm, *self.trial, self.cluster) if name]


def roles_named(headings: Sequence[str], named: Columns) -> int:
    """How many of the two necessary columns, the task and the score, these headings have."""
    spelt = {plain(heading) for heading in headings}
    roles = (("task", named.task), ("score", named.score))
    return sum(
        bool(_usual(headings, role)) or (name is not None and plain(name) in spelt) for role, name in roles
    )


def check_named(sheets: Sequence[Sheet], named: Columns) -> None:
    """Two tables needn't name their columns alike, so a name has to be in one of them only."""
    for name in named.names:
        if not any(_given(sheet, name) for sheet in sheets):
            raise InputError(
                f"{sheets[0].path} has no column {quoted(name)}. Choose from {listed(sheets[0].columns)}."
            )


def is_own(sheet: Sheet) -> bool:
    """A run's `results.csv`."""
    return set(_OWN_TABLE) <= set(sheet.columns)


def choose(sheet: Sheet, named: Columns) -> Columns:
    own = is_own(sheet)
    task = _given(sheet, named.task) or ("task" if own else _find(sheet, "task"))
    score = _given(sheet, named.score) or ("score" if own else _find(sheet, "score"))
    for role, column in (("task", task), ("score", score)):
        if column is None:
            raise InputError(
                f"{sheet.path}: no column is named like a {role}. "
                f"Choose one of {listed(sheet.columns)} with --{role}-column, or add a header."
            )
    arm = _all_given(sheet, named.arm) or tuple(filter(None, [_find(sheet, "arm")]))
    trial = _all_given(sheet, named.trial) or tuple(_usual(sheet.columns, "trial"))
    return Columns(task, score, arm, trial, _given(sheet, named.cluster) or _find(sheet, "cluster"))


def _given(sheet: Sheet, name: str | None) -> str | None:
    if name is None or name in sheet.columns:
        return name
    return next((column for column in sheet.columns if plain(column) == plain(name) != ""), None)


def _all_given(sheet: Sheet, names: Sequence[str]) -> tuple[str, ...]:
    return tuple(filter(None, (_given(sheet, name) for name in names)))


def _find(sheet: Sheet, role: str) -> str | None:
    """Several candidates are ambiguous only where the choice changes the result."""
    candidates = _usual(sheet.columns, role)
    if role in ("arm", "cluster"):
        candidates = [name for name in candidates if any(row[name] for row in sheet.rows)]
    if len(candidates) > 1 and role == "arm":
        candidates = [name for name in candidates if len({row[name] for row in sheet.rows}) > 1] or candidates
    if len(candidates) > 1 and len({_meaning(sheet, name, role) for name in candidates}) > 1:
        again = ", once for each column that sets arms apart" if role == "arm" else ""
        raise InputError(
            f"{sheet.path}: the {role} could be any of {listed(candidates)}. Choose with --{role}-column{again}."
        )
    return candidates[0] if candidates else None


def _meaning(sheet: Sheet, column: str, role: str) -> tuple[str | int, ...]:
    """A score column's cells, or the way that any other column groups the rows."""
    if role == "score":
        return tuple(row[column] for row in sheet.rows)
    groups: dict[str, int] = {}
    return tuple(groups.setdefault(row[column], len(groups)) for row in sheet.rows)


def _usual(headings: Sequence[str], role: str) -> list[str]:
    """The likeliest headings for a role. A nested field counts only where no plain one does."""
    for spell in (plain, lambda heading: plain(heading.rpartition(".")[2])):
        for names in _USUAL[role]:
            if found := [heading for heading in headings if spell(heading) in names.split()]:
                return found
    return []


def plain(heading: str) -> str:
    """`Task ID`, `task_id` and `taskId` are one name. A unit in brackets, or a repeat's count, is no part of it."""
    return re.sub(r"\(.*\)$|\[.*\]$|#\d+$|[\W_]", "", heading[:_LONGEST_HEADING].casefold())
