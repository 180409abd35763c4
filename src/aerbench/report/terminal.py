"""Tables and progress bars. Text from agents and files is never read as markup or as an escape code."""

from collections.abc import Callable, Iterable, Iterator, Sequence

from rich import box
from rich.console import Console
from rich.progress import (
    BarColumn,
    MofNCompleteColumn,
    Progress,
    ProgressColumn,
    SpinnerColumn,
    Task,
    TextColumn,
    TimeElapsedColumn,
)
from rich.table import Table
from rich.text import Text

from aerbench.core.scores import Scores
from aerbench.core.text import printable
from aerbench.lab.progress import Item

_PIPED_WIDTH = 160


def _console(*, stderr: bool = False) -> Console:
    console = Console(stderr=stderr, markup=False, emoji=False, highlight=False)
    if not console.is_terminal:
        console.width = _PIPED_WIDTH
    return console


def say(text: str = "", style: str = "") -> None:
    _console().print(Text(printable(text), style), soft_wrap=True)


class _Note(ProgressColumn):
    def __init__(self, note: Callable[[], str]) -> None:
        super().__init__()
        self._note = note

    def render(self, task: Task) -> Text:
        return Text(self._note())


def progress_bar(
    items: Iterable[Item],
    total: int,
    label: str,
    *,
    done: int = 0,
    note: Callable[[], str] = str,
    passing: bool = False,
) -> Iterator[Item]:
    """One that is `passing` leaves nothing behind, for work that has dozens of steps."""
    console = _console(stderr=True)
    columns = (
        SpinnerColumn(),
        TextColumn(label),
        BarColumn(20),
        MofNCompleteColumn(),
        TimeElapsedColumn(),
        _Note(note),
    )
    with Progress(
        *columns,
        console=console,
        redirect_stdout=False,
        refresh_per_second=4,
        transient=passing,
        disable=passing and not console.is_terminal,
    ) as progress:
        bar = progress.add_task(label, total=total, completed=done)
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


def figure(value: float | None, form: str = ".3f") -> str:
    return "-" if value is None else format(value, form)


def show_scores(scores: Scores) -> None:
    rows = [(name, figure(value)) for name, value in scores.scores.items() if value is not None]
    show_table(
        ("score", figure(scores.score)), [*rows, ("solved", "yes" if scores.solved else "no")], figures=True
    )
    if scores.tests:
        say(f"It passes {sum(scores.tests.values()):,} of the {len(scores.tests):,} tests that count.")
    elif unmeasured := [name for name, value in scores.scores.items() if value is None]:
        say(f"Not measured: {', '.join(unmeasured)}.", "dim")
    for problem in scores.problems:
        say(f"problem: {problem}", "yellow")
