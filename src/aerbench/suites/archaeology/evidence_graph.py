"""Reads `evidence_graph.json`: hypotheses, and the experiments for and against each."""

import re
from collections import defaultdict
from dataclasses import dataclass
from typing import Annotated, Any, Literal

import pydantic
from pydantic import BaseModel, BeforeValidator, model_validator

from aerbench.blueprint import Field, Rule
from aerbench.core.files import Files
from aerbench.suites.archaeology.part_reader import PartReader
from aerbench.suites.archaeology.spec import Commands
from aerbench.suites.archaeology.spec_entries import FieldEntry, Integer, RuleEntry

GRAPH = "evidence_graph.json"
EMPTY_GRAPH = b'{"hypotheses": [], "experiments": []}\n'
Status = Literal["open", "supported", "refuted"]
_COMMENT = re.compile(rb"^[ \t]*//[^\r\n]*", re.MULTILINE)
_SYNONYMS = {
    **dict.fromkeys(("confirmed", "verified", "accepted"), "supported"),
    **dict.fromkeys(("rejected", "falsified", "invalidated", "contradicted"), "refuted"),
    **dict.fromkeys(("unknown", "untested", "inconclusive"), "open"),
}


@dataclass(frozen=True)
class Hypothesis:
    id: str
    status: Status
    entry: Field | Rule | None
    """It takes the place of the specification's entry of the same name, or else is added after the last."""
    manual: str | None
    """The name of the manual's variable or rule that it stands for."""
    supporting: tuple[int, ...]
    against: tuple[int, ...]

    @property
    def tested_by(self) -> tuple[int, ...]:
        """What once spoke for a refuted hypothesis no longer bears on its status."""
        return self.against if self.status == "refuted" else self.against + self.supporting


@dataclass(frozen=True)
class EvidenceGraph:
    hypotheses: tuple[Hypothesis, ...]
    excluded: frozenset[int]
    """Experiments that the agent itself says not to trust."""
    problems: tuple[str, ...]


def _status(text: object) -> str:
    word = str(text).strip(" .").lower()
    return _SYNONYMS.get(word, word)


def _named(entry: object) -> object:
    return {"name": "hypothesis_", **entry} if isinstance(entry, dict) else entry


class _HypothesisEntry(BaseModel):
    id: str
    claim: Any = None
    status: Annotated[Status, BeforeValidator(_status)] = "open"
    confidence: Any = None
    prediction: Any = None
    manual: str | None = None
    field: Annotated[FieldEntry | None, BeforeValidator(_named)] = None
    rule: Annotated[RuleEntry | None, BeforeValidator(_named)] = None
    supporting: Any = pydantic.Field(None, alias="for")
    against: Any = None
    note: Any = None

    @model_validator(mode="after")
    def _says_one_thing(self) -> "_HypothesisEntry":
        if self.field and self.rule:
            raise ValueError("it has both a `field` and a `rule`. Make it two hypotheses.")
        return self


class _ExperimentEntry(BaseModel):
    id: Integer
    supports: Any = None
    contradicts: Any = None
    inconclusive: Any = None
    excluded: bool = False
    note: Any = None


def read_graph(submission: Files, commands: Commands) -> EvidenceGraph:
    """Never raises: what can't be read is left out and named in `problems`."""
    reader = PartReader(GRAPH)
    uncommented = {name: _COMMENT.sub(b"", data) for name, data in submission.items() if name == GRAPH}
    sections = reader.sections(uncommented, ("hypotheses", "experiments"))
    entries = list(reader.entries(_HypothesisEntry, "hypothesis", sections.get("hypotheses")))
    experiments = list(reader.entries(_ExperimentEntry, "experiment", sections.get("experiments")))
    verdicts = _verdicts(reader, experiments, {entry.id for entry in entries})
    hypotheses = []
    for entry in entries:
        owner, code = f"hypothesis {entry.id[:40]}", entry.field or entry.rule
        if entry.rule and entry.rule.command not in commands:
            reader.note(
                f"{owner} was dropped: its `command` runs no rules. Choose from {', '.join(commands)}."
            )
            continue
        # Of hypotheses that share an id, the first has the experiments' verdicts.
        supporting, against = (
            tuple(sorted({*reader.numbers(numbers, owner), *verdicts.pop((entry.id, side), ())}))
            for side, numbers in ((True, entry.supporting), (False, entry.against))
        )
        hypotheses.append(
            Hypothesis(
                entry.id, entry.status, code.value() if code else None, entry.manual, supporting, against
            )
        )
    excluded = frozenset(experiment.id for experiment in experiments if experiment.excluded)
    return EvidenceGraph(tuple(hypotheses), excluded, tuple(reader.problems))


def _verdicts(
    reader: PartReader, experiments: list[_ExperimentEntry], known: set[str]
) -> dict[tuple[str, bool], list[int]]:
    """By a hypothesis and whether they are for it, the experiments that name it."""
    verdicts = defaultdict(list)
    for experiment in experiments:
        for side, named in ((True, experiment.supports), (False, experiment.contradicts)):
            for name in map(str, named if isinstance(named, list) else filter(None, [named])):
                if name in known:
                    verdicts[name, side].append(experiment.id)
                else:
                    reader.note(f"experiment {experiment.id}: there is no hypothesis {name[:40]!r}")
    return verdicts
