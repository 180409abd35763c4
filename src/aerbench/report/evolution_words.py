"""An evolution's or a challenge's findings in plain words, for the terminal and the page alike."""

from aerbench.core.text import counted
from aerbench.lab.evolution.results import Bounds, Certificate, Challenge, Figure, Outcome, Result

METHODS = {
    "chase": "CHASE",
    "plain": "plain optimisation",
    "gate": "optimisation behind a fixed gate",
    "b0": "optimisation on B0",
    "unchanged": "the original, unchanged",
}


def signed(figure: Figure | None) -> str:
    return (
        "-"
        if figure is None
        else f"{figure.mean:+.3f} ({figure.interval[0]:+.3f} to {figure.interval[1]:+.3f})"
    )


def headline(result: Result) -> str:
    check = "Instrument check: " * result.instrument_check
    if result.challenge:
        challenge = result.challenge
        if challenge.confirmation and challenge.confirmed:
            released, changed = (each.gain.mean for each in challenge.confirmation.gains)
            return (
                f"{check}{challenge.harness} gains {released:+.3f} over {result.original} as released, "
                f"and {changed:+.3f} under {challenge.frozen}."
            )
        if challenge.released and challenge.released.gain.mean <= 0:
            return (
                f"{check}{challenge.harness} showed no gain over {result.original} on the discovery set, "
                "and no transform was confirmed."
            )
        return f"{check}No transform was confirmed to destroy the gain of {challenge.harness} over {result.original}."
    first = result.outcomes[0]
    if first.harness == result.original:
        return f"{check}{capital(METHODS[first.method])} kept no harness but the original, {result.original}."
    text = (
        f"{check}The harness from {METHODS[first.method]} gains {first.gains[0].gain.mean:+.3f} over "
        f"{result.original} on held-out tasks"
    )
    if first.clean:
        return f"{text}, and {first.clean.gain.mean:+.3f} with every shortcut balanced."
    if first.gains[1:]:
        return (
            f"{text}, and at least {min(each.gain.mean for each in first.gains):+.3f} under each confirmed "
            "transform."
        )
    return f"{text}. No transform was {'confirmed' if result.challenges else 'tried'}."


def verdict(challenge: Challenge) -> str:
    found = challenge.confirmation
    if found is None:
        if challenge.frozen:
            return f"{challenge.frozen} destroyed most on the discovery set, but failed the firewall on other tasks."
        if challenge.tried and all(each.rejected for each in challenge.tried):
            return "No transform passed the firewall."
        return "No transform that was offered destroyed any gain on the discovery set." * bool(
            challenge.tried
        )
    basis = (
        "by the paper's rule, which has no test"
        if found.level is None
        else f"p = {found.p_value:.2g}, where {found.level:.2g} was needed"
    )
    return (
        f"{challenge.frozen} is {'confirmed' if found.confirmed else 'not confirmed'}: "
        f"on {counted(found.tasks, 'held-out task')} "
        f"the gain that it destroys is {signed(found.destroyed)}; {basis}."
    )


def certificate_words(outcome: Outcome, original: str) -> list[str]:
    if outcome.harness == original:
        why = " No adopted harness both scored higher and withstood the archive." * bool(outcome.rounds)
        return [f"It is the original, so there is no gain to certify.{why}"]
    found = outcome.certificate
    scope = (
        f"as released or under {counted(found.protocols - 1, 'archived transform')}"
        if found.protocols > 1
        else "as released"
    )
    sentences = [
        f"On {found.tasks:,} tasks that played no part in the search, its least gain {scope} is {found.least_gain:+.3f}"
        + f", and the most that one destroys is {found.most_destroyed:.3f}" * (found.protocols > 1)
        + ".",
        f"With {100 * found.confidence:g}% confidence, by a betting bound: {_bounded(found.betting, found)}.",
        f"By the paper's bound, which ignores the observed variance (s = {found.slack:.2f}): "
        f"{_bounded(found.paper, found)}.",
        f"So, with that confidence, there is a gain {scope.replace(' or ', ' and ')}."
        if found.betting.least_gain > 0
        else "So these tasks don't establish a gain.",
    ]
    if found.composition:
        return [
            *sentences,
            f"The bounds without shortcuts rest on your K = {found.composition.transforms} and rho = "
            f"{found.composition.excess_loss:g}.",
        ]
    return [
        *sentences,
        "This certifies the archive alone. It isn't known that its transforms compose to a protocol free of all "
        "shortcuts, so one that the challenger missed may remain.",
    ]


def _bounded(bounds: Bounds, found: Certificate) -> str:
    if bounds.least_gain <= -1 and (found.protocols == 1 or bounds.most_destroyed >= 2):
        return "nothing follows from so few tasks"
    text = f"the true gain is at least {bounds.least_gain:+.3f}"
    text += f", and no archived transform destroys more than {bounds.most_destroyed:.3f}" * (
        found.protocols > 1
    )
    if bounds.clean_gain is None or bounds.shortcut_gain is None:
        return text
    return (
        f"{text}; with no shortcuts the gain is at least {bounds.clean_gain:+.3f}, "
        f"and at most {bounds.shortcut_gain:.3f} is lost"
    )


def capital(text: str) -> str:
    return text[0].upper() + text[1:]
