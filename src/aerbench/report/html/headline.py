"""The sentence with which the report opens."""

from dataclasses import dataclass

from aerbench.lab.ladder.judging import overall
from aerbench.report.html.findings import Entrant, Findings


@dataclass(frozen=True)
class Headline:
    claim: str
    figures: str = ""
    """The rest of the sentence, which is set smaller."""
    about: tuple[Entrant, ...] = ()

    @property
    def sentence(self) -> str:
        return f"{self.claim} {self.figures}".rstrip()


def headline(findings: Findings) -> Headline:
    """Of several comparisons it takes the first that is measured, and one that isn't confounded if it can."""
    entrants = list(findings.entrants.values())
    if not any(entrant.scored for entrant in entrants):
        return Headline("No episode has a score yet.")
    if ruling := overall(findings.runtimes.hypotheses):
        return Headline(ruling.answer)
    if len(entrants) == 1:
        return _alone(entrants[0])
    measured = [verdict for verdict in findings.verdicts if verdict.difference is not None]
    if not measured:
        return Headline("No comparison has a scored task in common, so there is no verdict.")
    verdict = min(measured, key=lambda one: bool(one.confounded_by))
    claim = verdict.sentence.partition(f" ({verdict.difference:+.3f}, interval")[0]
    about = (findings.entrants[verdict.first], findings.entrants[verdict.second])
    return Headline(claim, verdict.sentence.removeprefix(claim).lstrip(), about)


def _alone(entrant: Entrant) -> Headline:
    low, high = entrant.summary.interval or (0.0, 1.0)
    claim = (
        "Instrument check: " * entrant.arm.is_control + f"{entrant.name} scores {entrant.summary.score:.3f}"
    )
    tasks = f"{entrant.tasks:,} task{'s' * (entrant.tasks > 1)}"
    episodes = f"{entrant.scored:,} of {entrant.arm.planned:,} episodes scored"
    return Headline(claim, f"(95% interval {low:.3f} to {high:.3f}, on {tasks}; {episodes}).", (entrant,))
