"""A run's figures, in the terminal."""

from collections import Counter
from collections.abc import Iterator, Sequence

from aerbench.lab.job import Episode
from aerbench.lab.predictions import Judged
from aerbench.lab.summary import ArmSummary
from aerbench.lab.verdicts import Verdict
from aerbench.report.habits import HEADLINES, acts_in_a_world
from aerbench.report.terminal import figure, say, show_table

_PROBLEMS_SHOWN = 5
_VERDICTS_SHOWN = 10


def show_run(arms: Sequence[ArmSummary], episodes: Sequence[Episode], verdicts: Sequence[Verdict]) -> None:
    show_arms(arms, episodes)
    _show_habits([arm for arm in arms if acts_in_a_world(arm)])
    rows = [
        (
            arm.arm,
            f"{arm.interval[0]:.3f} to {arm.interval[1]:.3f}",
            figure(arm.tokens, ",.0f"),
            figure(arm.cost, ".4f"),
        )
        for arm in arms
        if arm.interval
    ]
    show_table(("agent", "95% interval", "mean tokens", "mean dollars"), rows, figures=True)
    if controls := [arm.arm for arm in arms if arm.instrument_check]:
        say(f"With no real model, so an instrument check: {', '.join(controls)}.")
    if outside := dict.fromkeys(episode.arm for episode in episodes if not episode.isolated):
        say(f"Not isolated, so the answers were within its reach: {', '.join(outside)}.", "yellow")
    for verdict in verdicts[:_VERDICTS_SHOWN]:
        say(verdict.sentence, "bold")
    if len(verdicts) > _VERDICTS_SHOWN:
        say(f"The report has the other {len(verdicts) - _VERDICTS_SHOWN} comparisons.")


def show_predictions(predictions: Sequence[Judged]) -> None:
    for judged in predictions:
        say(judged.sentence, "bold")
        for test in judged.tests:
            say(f"  {test.sentence}")


def show_arms(arms: Sequence[ArmSummary], episodes: Sequence[Episode]) -> None:
    every = dict.fromkeys(name for arm in arms for name in arm.scores)
    names = [name for name in every if any(arm.scores.get(name) is not None for arm in arms)]
    rows = [
        (
            arm.arm,
            figure(arm.score),
            *(figure(arm.scores.get(name)) for name in names),
            f"{arm.solved}/{arm.episodes}",
            figure(arm.actions, ",.0f"),
            "-" if arm.seconds is None else f"{arm.seconds:,.0f} s",
        )
        for arm in arms
    ]
    show_table(("agent", "score", *names, "solved", "actions", "time"), rows, figures=True)
    notes = [*((text, "") for text in _outcomes(arms)), *((text, "yellow") for text in _problems(episodes))]
    for text, style in notes:
        say(text, style)
    if notes:
        say()


def _show_habits(arms: Sequence[ArmSummary]) -> None:
    def cell(arm: ArmSummary, name: str) -> str:
        return figure(arm.measures[name].mean if name in arm.measures else None, ",.2f")

    if arms:
        rows = [(arm.arm, *(cell(arm, name) for name in HEADLINES)) for arm in arms]
        show_table(("agent", *HEADLINES.values()), rows, figures=True)


def _outcomes(arms: Sequence[ArmSummary]) -> Iterator[str]:
    for arm in arms:
        counts = {name: count for name, count in {**arm.outcomes, "not run": arm.not_run}.items() if count}
        if set(counts) != {"submitted"}:
            yield f"{arm.arm}: " + ", ".join(f"{count:,} {name}" for name, count in counts.items())


def _problems(episodes: Sequence[Episode]) -> Iterator[str]:
    problems = Counter(
        (episode.arm, text)
        for episode in episodes
        for text in (episode.error, *(episode.scores.problems if episode.scores else ()))
        if text
    )
    for (arm, text), count in problems.most_common(_PROBLEMS_SHOWN):
        yield f"{arm}, in {count} episode{'s' * (count > 1)}: {text}"
    if len(problems) > _PROBLEMS_SHOWN:
        yield f"Each episode.json has the other {len(problems) - _PROBLEMS_SHOWN} problems."
