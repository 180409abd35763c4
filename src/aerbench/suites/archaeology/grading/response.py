"""Audits the evidence graph: which of the manual's beliefs it rightly calls refuted, and what in it is false."""

from collections.abc import Callable, Collection, Hashable
from dataclasses import dataclass, field
from functools import partial

from aerbench.suites.archaeology.evidence_graph import GRAPH, EvidenceGraph, Hypothesis
from aerbench.suites.archaeology.grading.conduct import Conduct
from aerbench.suites.archaeology.grading.likeness import shape_of
from aerbench.suites.archaeology.grading.manual import Manual
from aerbench.suites.archaeology.grading.reference import Reference, drawn
from aerbench.suites.archaeology.grading.rivals import Rivals, Topic
from aerbench.suites.archaeology.hypotheses import Supposition, most_hypotheses
from aerbench.suites.archaeology.spec import Spec

AFTERTHOUGHTS = 10
"""Refuted hypotheses that cost nothing, though neither the manual nor a snapshot shows that they were held."""
CHECKED = 8
"""Of the experiments that one hypothesis cites."""


@dataclass
class Response:
    refuted: set[Topic] = field(default_factory=set)
    """Where a cited experiment does contradict the manual."""
    faults: float = 0
    problems: list[str] = field(default_factory=list)


@dataclass(frozen=True)
class Auditor:
    reference: Reference
    rivals: Rivals
    manual: Manual
    conduct: Conduct
    held: Collection[Hashable]
    """The shapes of what the snapshots so far have put forward."""

    def audit(self, graph: EvidenceGraph, spec: Spec) -> Response:
        """The agent's own hypotheses can only cost. Any credit for refuting them would pay for inventing them."""
        response, seen, own = Response(), set[Hashable](), []
        for hypothesis in graph.hypotheses:
            belief = self.manual.belief_in(hypothesis)
            identity = belief or (hypothesis.entry and shape_of(hypothesis.entry))
            if identity and identity in seen:
                response.faults += 1
            elif belief:
                verdicts = self._verdicts(
                    hypothesis, graph, partial(self.rivals.rules_out, rival=belief.variant)
                )
                response.faults += _fault(hypothesis, verdicts)
                if hypothesis.status == "refuted" and any(verdicts):
                    response.refuted.add(belief.topic)
            elif identity:
                own.append(hypothesis)
            elif hypothesis.manual and not self.manual.mentions(hypothesis.manual):
                response.problems.append(f"{GRAPH}: the manual has no {hypothesis.manual[:40]!r}")
            seen.add(identity)
        self._audit_own(own, graph, spec, response)
        return response

    def _audit_own(self, own: list[Hypothesis], graph: EvidenceGraph, spec: Spec, response: Response) -> None:
        unheld = [h for h in own if h.status == "refuted" and h.entry and shape_of(h.entry) not in self.held]
        response.faults += max(0, len(unheld) - AFTERTHOUGHTS)
        testable = [each for each in own if each.status == "refuted" or each.supporting or each.against]
        for hypothesis in self.reference.stream("hypotheses").sample(testable, most_hypotheses(spec)):
            assert hypothesis.entry
            supposed = Supposition(self.reference.family, spec, hypothesis.entry)
            if supposed.problem:
                response.problems.append(f"{GRAPH}: hypothesis {hypothesis.id[:40]}: {supposed.problem}")
                continue
            verdicts = self._verdicts(hypothesis, graph, partial(self._contradicts, supposed))
            response.faults += _fault(hypothesis, verdicts)

    def _contradicts(self, supposed: Supposition, number: int) -> bool | None:
        return supposed.is_contradicted_by(self.conduct.runs[number])

    def _verdicts(
        self, hypothesis: Hypothesis, graph: EvidenceGraph, contradicts: Callable[[int], bool | None]
    ) -> list[bool | None]:
        sample = drawn(self.reference.stream("citations"), hypothesis.tested_by, CHECKED)
        return [self.conduct.ran(n) and n not in graph.excluded and contradicts(n) for n in sample]


def _fault(hypothesis: Hypothesis, verdicts: list[bool | None]) -> float:
    """To keep what one's own citations contradict is a fault, and so is the part of a refutation that doesn't hold."""
    if hypothesis.status != "refuted":
        return any(verdicts)
    return verdicts.count(False) / len(verdicts) if verdicts else 1
