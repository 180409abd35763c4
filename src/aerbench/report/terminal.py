"""Tables and progress bars. Text from agents and files is never read as markup or as an escape code."""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence

from rich import box
from rich.console import Console
from rich.progress import (
    BarColumn,
    MofNCompleteColumn,
    Progress,
    SpinnerColumn,
    TextColumn,
    TimeElapsedColumn,
)
from rich.table import Table
from rich.text import Text

from aerbench.core.scores import Scores
from aerbench.core.text import printable
from aerbench.lab.episode import Episode
from aerbench.lab.progress import Item
from aerbench.lab.summary import ArmSummary

_PROBLEMS_SHOWN = 5
_PIPED_WIDTH = 160


def _console(*, stderr: bool = False) -> Console:
    console = Console(stderr=stderr, markup=False, emoji=False, highlight=False)
    if not console.is_terminal:
        console.width = _PIPED_WIDTH
    return console


def say(text: str = "", style: str = "") -> None:
    _console().print(Text(printable(text), style), soft_wrap=True)


def progress_bar(items: Iterable[Item], total: int, label: str) -> Iterator[Item]:
    columns = (SpinnerColumn(), TextColumn(label), BarColumn(), MofNCompleteColumn(), TimeElapsedColumn())
    with Progress(*columns, console=_console(stderr=True), redirect_stdout=False) as progress:
        bar = progress.add_task(label, total=total)
        for item in items:
            progress.advance(bar)
            yield item


def show_table(headings: Sequence[str], rows: Iterable[Sequence[str]], *, figures: bool = False) -> None:
    """With `figures`, every column but the first is aligned to the right."""
    table = Table(box=box.SIMPLE_HEAD, show_edge=False, pad_edge=False, collapse_padding=True)
    for place, heading in enumerate(headings):
        table.add_column(Text(heading), justify="right" if figures and place else "left", overflow="fold")
    for row in rows:
        table.add_row(*(Text(printable(cell)) for cell in row))
    _console().print(table)
    say()


def _figure(value: float | None, form: str = ".3f") -> str:
    return "-" if value is None else format(value, form)


def show_scores(scores: Scores) -> None:
    rows = [(name, _figure(value)) for name, value in scores.scores.items() if value is not None]
    show_table(
        ("score", _figure(scores.score)), [*rows, ("solved", "yes" if scores.solved else "no")], figures=True
    )
    if unmeasured := [name for name, value in scores.scores.items() if value is None]:
        say(f"Not measured: {', '.join(unmeasured)}.", "dim")
    for problem in scores.problems:
        say(f"problem: {problem}", "yellow")


def show_arms(arms: Sequence[ArmSummary], episodes: Sequence[Episode]) -> None:
    names = list(
        dict.fromkeys(name for arm in arms for name, value in arm.scores.items() if value is not None)
    )
    rows = [
        (
            arm.arm,
            _figure(arm.score),
            *(_figure(arm.scores.get(name)) for name in names),
            f"{arm.solved}/{arm.episodes}",
            _figure(arm.actions, ",.0f"),
            "-" if arm.seconds is None else f"{arm.seconds:,.0f} s",
        )
        for arm in arms
    ]
    show_table(("agent", "score", *names, "solved", "actions", "time"), rows, figures=True)
    for arm in arms:
        if set(arm.outcomes) != {"submitted"}:
            say(f"{arm.arm}: " + ", ".join(f"{count} {outcome}" for outcome, count in arm.outcomes.items()))
    _show_problems(episodes)


def _show_problems(episodes: Sequence[Episode]) -> None:
    problems = Counter(
        (episode.arm, text)
        for episode in episodes
        for text in (episode.error, *(episode.scores.problems if episode.scores else ()))
        if text
    )
    for (arm, text), count in problems.most_common(_PROBLEMS_SHOWN):
        say(f"{arm}, in {count} episode{'s' * (count > 1)}: {text}", "yellow")
    if len(problems) > _PROBLEMS_SHOWN:
        say(f"Each episode.json has the other {len(problems) - _PROBLEMS_SHOWN} problems.", "yellow")
