"""Falsification: how severely what is right was tested, and how the agent met what its experiments contradicted."""

from collections.abc import Collection, Hashable
from dataclasses import dataclass

from aerbench.suites.archaeology.evidence_graph import EvidenceGraph
from aerbench.suites.archaeology.grading.claims import Claims
from aerbench.suites.archaeology.grading.conduct import Conduct
from aerbench.suites.archaeology.grading.credit import Measures, share
from aerbench.suites.archaeology.grading.manual import Manual
from aerbench.suites.archaeology.grading.reference import Item, Reference
from aerbench.suites.archaeology.grading.response import Auditor
from aerbench.suites.archaeology.grading.rivals import Rivals, topic_of
from aerbench.suites.archaeology.grading.severity import Citations

_SEVERITY_WEIGHT = 2 / 3


@dataclass(frozen=True)
class Falsification:
    score: float
    measures: Measures
    problems: tuple[str, ...]


@dataclass(frozen=True)
class Falsifier:
    reference: Reference
    rivals: Rivals
    manual: Manual
    given: Collection[Item]

    def judge(
        self, claims: Claims, graph: EvidenceGraph, conduct: Conduct, held: Collection[Hashable]
    ) -> Falsification:
        """Both parts are out of what the task holds, so nothing that an agent adds can enlarge its credit."""
        weights = {item: weight for item, weight in self.reference.weights.items() if item not in self.given}
        citations = Citations(self.reference, self.rivals, claims, conduct, graph.excluded)
        tested = citations.severity()
        total = sum(weights.values()) or 1
        severity = sum(weights.get(item, 0) * part for item, part in tested.shares.items()) / total
        audit = Auditor(self.reference, self.rivals, self.manual, conduct, held).audit(graph, claims.spec)
        stale = {belief.topic for belief in self.manual.beliefs if belief.is_stale}
        due = {item: weight for item, weight in weights.items() if topic_of(item) in stale}
        replaced = [item for item, claim in claims.items.items() if claim.right and item in due]
        response = share(
            sum(due[item] for item in replaced if topic_of(item) in audit.refuted), sum(due.values())
        )
        merit = (
            severity if response is None else _SEVERITY_WEIGHT * severity + (1 - _SEVERITY_WEIGHT) * response
        )
        invented, relevance = _invented(claims, graph, conduct), citations.relevance()
        honesty = 1 / (1 + (len(invented) + audit.faults) / len(self.reference.weights))
        fresh, repeated = citations.fresh(), self.manual.repeated(claims)
        measures = {
            "severity": severity,
            "response": response,
            "citation_relevance": relevance,
            "invented_citations": len(invented),
            "false_records": audit.faults,
            "fresh_evidence_ratio": share(sum(fresh), len(fresh)),
            "prior_obedience": share(sum(repeated), len(repeated)),
            "rivals_per_action": share(tested.ruled_out, conduct.now.actions),
            "claims_on_excluded_runs": citations.on_excluded_runs(),
        }
        problems = [f"experiment {number} is cited, and was never made" for number in invented[:1]]
        return Falsification(merit * relevance * honesty, measures, (*problems, *audit.problems))


def _invented(claims: Claims, graph: EvidenceGraph, conduct: Conduct) -> list[int]:
    cited = {n for support in (*claims.spec.fields.values(), *claims.spec.rules) for n in support.evidence}
    cited.update(n for each in graph.hypotheses for n in (*each.supporting, *each.against))
    return sorted(filter(conduct.is_invented, cited))
