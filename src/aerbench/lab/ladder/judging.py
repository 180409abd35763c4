"""Applies the rules that a run's card fixed."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal

from aerbench.lab.ladder.claims import Claim, Rule
from aerbench.lab.ladder.effects import Arms, Effect
from aerbench.lab.ladder.hypotheses import OVERALL
from aerbench.lab.records import ArmRecord
from aerbench.lab.study import Study
from aerbench.lab.verdicts import ALPHA


@dataclass(frozen=True)
class Ruling:
    name: str
    claim: str
    verdict: Literal["supported", "refuted", "inconclusive"]
    margin: float
    instrument_check: bool
    effects: tuple[Effect, ...]
    """With 95% intervals."""

    @property
    def answer(self) -> str:
        """Of the overall claim."""
        none = "No measurable advantage of G7 over G3"
        gains = ", ".join(each.measure.replace("_", " ") for each in self.effects if each.is_shown)
        losses = ", ".join(each.measure.replace("_", " ") for each in self.effects if each.is_reversed)
        words = {
            "supported": f"G7 has a measurable advantage over G3 on the long families, in {gains}."
            + f" It is measurably worse in {losses}." * bool(losses),
            "refuted": f"{none}, and one of {self.margin:g} is ruled out: the claim is refuted.",
            "inconclusive": f"{none}, though these tasks can't rule out one of {self.margin:g}.",
        }
        return "Instrument check: " * self.instrument_check + words[self.verdict]


def judge_claims(study: Study, records: Sequence[ArmRecord]) -> list[Ruling]:
    arms = Arms(study, {arm.name: arm for arm in records})
    is_check = all(arm.is_control for arm in records)
    return [_ruling(claim, arms, is_check) for claim in study.claims]


def overall(rulings: Sequence[Ruling]) -> Ruling | None:
    return next((ruling for ruling in rulings if ruling.name == OVERALL), None)


def _ruling(claim: Claim, arms: Arms, is_check: bool) -> Ruling:
    """Where both rules are met, the refutation stands."""
    is_refuted, is_supported = (
        _is_met(rule, arms, claim.margin, ALPHA) for rule in (claim.refuted, claim.supported)
    )
    contrasts = list(dict.fromkeys(claim.supported.contrasts()))
    mirrored = {(each.measure, each.lower, each.higher) for each in contrasts}
    contrasts += [
        each for each in claim.refuted.contrasts() if (each.measure, each.higher, each.lower) not in mirrored
    ]
    return Ruling(
        claim.name,
        claim.text,
        "refuted" if is_refuted else "supported" if is_supported else "inconclusive",
        claim.margin,
        is_check,
        tuple(map(arms.effect, dict.fromkeys(contrasts))),
    )


def _is_met(rule: Rule, arms: Arms, margin: float, alpha: float) -> bool:
    """The parts of `any` share its level. Those of `all` need no correction."""
    if rule.contrast is None:
        if rule.kind == "all":
            return all(_is_met(part, arms, margin, alpha) for part in rule.parts)
        return any(_is_met(part, arms, margin, alpha / len(rule.parts)) for part in rule.parts)
    effect = arms.effect(rule.contrast, alpha)
    if rule.kind == "shown":
        return effect.is_shown
    is_small = effect.interval is not None and effect.interval[1] < margin
    # At the whole level: sharing it must make a refutation harder, and a wider interval shows less.
    return is_small and not arms.effect(rule.contrast).is_shown
