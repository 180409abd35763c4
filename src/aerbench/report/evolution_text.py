"""An evolution or a challenge in the terminal."""

from collections.abc import Iterable

from aerbench.lab.evolution.results import Challenge, Gain, Outcome, Result
from aerbench.report.evolution_words import METHODS, certificate_words, headline, signed, verdict
from aerbench.report.terminal import figure, say, show_table

_TRIED_SHOWN = 5
_LINES_SHOWN = 6


def show_result(result: Result) -> None:
    if result.instrument_check:
        say(f"{result.tasks}: instrument check", "bold")
    if result.challenge:
        _show_challenge(result.challenge)
    for outcome in result.outcomes:
        _show_outcome(outcome, result.original)
    for problem in result.problems:
        say(problem, "yellow")
    say(headline(result), "bold")
    say(
        f"It took {result.episodes:,} episodes and {result.tokens:,} tokens."
        + " These tasks are repeatable." * result.repeatable
    )


def _show_gains(gains: Iterable[Gain]) -> None:
    rows = [
        (
            each.protocol,
            figure(each.original),
            figure(each.harness),
            signed(each.gain),
            signed(each.destroyed),
        )
        for each in gains
    ]
    show_table(("protocol", "original", "harness", "gain", "destroyed"), rows, figures=True)


def _show_challenge(challenge: Challenge) -> None:
    say(challenge.searched)
    if valid := [each for each in challenge.tried if not each.rejected]:
        rows = [(each.transform, figure(each.destroyed, "+.3f")) for each in valid[:_TRIED_SHOWN]]
        show_table(("best on the discovery set", "destroyed"), rows, figures=True)
    for each in challenge.tried:
        if each.rejected:
            say(f"Rejected: {each.rejected}", "yellow")
    if challenge.confirmation:
        _show_gains(challenge.confirmation.gains)
    elif challenge.released:
        say("On the discovery set:")
        _show_gains([challenge.released])
    say(verdict(challenge))
    for part in (part for part in challenge.parts if part.exposed):
        say(f"It exposes {part.file}, without which it destroys {part.share:.3f} less:")
        for line in [line for line in part.lines if line.strip()][:_LINES_SHOWN]:
            say(f"    {line}", "dim")


def _show_outcome(outcome: Outcome, original: str) -> None:
    say(f"{METHODS[outcome.method]}: {outcome.harness}", "bold")
    for played in outcome.rounds:
        challenged = played.challenge and (verdict(played.challenge) or played.challenge.searched)
        say(f"Round {played.number}: the incumbent is {played.incumbent}. {challenged or ''}")
    _show_gains([*outcome.gains, *filter(None, [outcome.clean])])
    if outcome.behind_chase:
        where = "B0" if outcome.clean else "its hardest protocol"
        say(f"Under {where}, CHASE's score less its own is {signed(outcome.behind_chase)}.")
    if outcome.method == "chase":
        say(" ".join(certificate_words(outcome, original)))
    say()
