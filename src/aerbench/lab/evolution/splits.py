"""Divides the tasks into sets that share none, and opens the last of them once."""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from datetime import UTC, datetime
from functools import cached_property

from aerbench.core.errors import InputError
from aerbench.core.task import Task
from aerbench.lab.evolution.evaluator import Split
from aerbench.lab.evolution.folder import Folder
from aerbench.lab.evolution.terms import BySplit, Contender, Protocol, Terms

GENERATED = BySplit(32, 32, 16, 208)
TRIALS = BySplit(2, 2, 5, 3)
LOOKS = 4
"""Where tasks are generated, a confirmation set doubles at each."""
_FINITE = BySplit(49, 49, 24, 76)


def shares_of(tasks: int, rounds: int, *, evolves: bool) -> BySplit:
    """OfficeQA's sizes, scaled to so many tasks."""
    if not evolves:
        return BySplit(0, tasks * 2 // 5, tasks - tasks * 2 // 5, 0)
    whole = _FINITE.evolution + _FINITE.discovery + rounds * _FINITE.confirmation + _FINITE.certification
    first, each = tasks * _FINITE.evolution // whole, tasks * _FINITE.confirmation // whole
    return BySplit(first, first, each, tasks - 2 * first - rounds * each)


def planned(terms: Terms) -> int:
    sizes = terms.tasks
    return sizes.evolution + sizes.discovery + terms.rounds * sizes.confirmation + sizes.certification


def _looks(terms: Terms) -> int:
    return LOOKS if terms.rule == "test" and not terms.task_ids else 1


def shortfalls(terms: Terms) -> tuple[str, ...]:
    """The least p-value that n tasks can give is 2^-n."""
    looks, confirms = _looks(terms), terms.challenged or "chase" in terms.methods
    most = terms.tasks.confirmation * 2 ** (looks - 1)
    needed = math.ceil(math.log2(terms.rounds * looks) - math.log2(terms.alpha))
    if not confirms or terms.rule != "test" or most >= needed:
        return ()
    return (
        f"No transform can be confirmed on these terms: a confirmation set has at most {most} tasks, "
        f"and the test needs at least {needed}. Give more tasks, or change --splits.",
    )


@dataclass(frozen=True)
class Opening:
    time: str
    harnesses: tuple[str, ...]
    protocols: tuple[str, ...]


class Splits:
    """Only the loop holds this. A proposer is handed what came of one split, and a challenger one other."""

    def __init__(self, terms: Terms, folder: Folder, tasks_at: Callable[[range], Sequence[Task]]) -> None:
        self._terms, self._sizes, self._folder, self._tasks_at = terms, terms.tasks, folder, tasks_at
        self.looks = _looks(terms)

    @cached_property
    def evolution(self) -> Split:
        return Split("evolution", self._from(0, self._sizes.evolution), self._terms.trials.evolution)

    @cached_property
    def discovery(self) -> Split:
        return Split(
            "discovery",
            self._from(self._sizes.evolution, self._sizes.discovery),
            self._terms.trials.discovery,
        )

    def confirmation(self, number: int, look: int) -> Split:
        """Of the round with this number, from 1. Later looks add tasks from beyond all the planned sets."""
        sizes, size = self._sizes, self._sizes.confirmation
        own = self._from(sizes.evolution + sizes.discovery + (number - 1) * size, size)
        spare = planned(self._terms) + (number - 1) * size * (2 ** (LOOKS - 1) - 1)
        return Split(
            "confirmation", [*own, *self._from(spare, size * (2**look - 1))], self._terms.trials.confirmation
        )

    def certification(
        self, chosen: Sequence[Contender], protocols: Sequence[Protocol]
    ) -> tuple[Split, Opening]:
        now = Opening(
            datetime.now(UTC).isoformat(timespec="seconds"),
            tuple(each.arm.name for each in chosen),
            tuple("+".join(each.transforms) for each in protocols),
        )
        first = self._folder.once("certification", Opening, lambda: now)
        if (first.harnesses, first.protocols) != (now.harnesses, now.protocols):
            raise InputError(
                f"the certification set of {self._folder.path} was opened at {first.time}, for other harnesses or "
                "transforms. It opens once, so begin again in another folder."
            )
        tasks = self._from(planned(self._terms) - self._sizes.certification, self._sizes.certification)
        return Split("certification", tasks, self._terms.trials.certification), first

    def _from(self, start: int, count: int) -> Sequence[Task]:
        return self._tasks_at(range(start, start + count))
