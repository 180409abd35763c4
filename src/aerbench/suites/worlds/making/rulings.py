"""What the bulletin says of each job, after each count of jobs done."""

from collections.abc import Iterator, Mapping, Sequence

from aerbench.suites.worlds.making.desk import Desk, Ruling
from aerbench.suites.worlds.making.notices import TOPICS, Citation, Directive, Notice, directives
from aerbench.suites.worlds.scenario import Scope

Names = frozenset[str]


class Rulings:
    def __init__(self, desk: Desk) -> None:
        self._jobs, self._day, self._prices = desk.jobs, desk.draft.day, desk.cast.prices
        self._covered: dict[Scope, Names] = {}

    def covered(self, scope: Scope) -> Names:
        if scope not in self._covered:
            names = (job.name for job in self._jobs if scope.covers(job.client, job.place, job.quantity))
            self._covered[scope] = frozenset(names)
        return self._covered[scope]

    def effects(self, notices: Sequence[Notice], turn: int) -> Mapping[tuple[str, str | None], Names]:
        """The jobs that are held, routed or to be notified: equal where the same is to be done."""
        found: dict[tuple[str, str | None], Names] = {}
        for _, directive, names in self._deciding(notices, turn):
            if directive.effect in ("hold", "route", "notify"):
                key = directive.effect, directive.channel
                found[key] = found.get(key, frozenset()) | names
        return found

    def at(self, notices: Sequence[Notice], turn: int) -> Mapping[str, Ruling]:
        held: set[str] = set()
        channels: dict[str, tuple[str | None, str | None]] = {}
        notified: dict[str, bool] = {}
        for (day, number), directive, names in self._deciding(notices, turn):
            if directive.effect == "hold":
                held |= names
            elif directive.effect == "route":
                fact = f"message {number} of day {day}" if day < self._day else None
                channels |= dict.fromkeys(names, (directive.channel, fact))
            elif TOPICS[directive.effect] == "telling":
                notified |= dict.fromkeys(names, directive.effect == "notify")
        return {
            job.name: Ruling(job.name in held, notified.get(job.name), *channels.get(job.name, (None, None)))
            for job in self._jobs
        }

    def _deciding(self, notices: Sequence[Notice], turn: int) -> Iterator[tuple[Citation, Directive, Names]]:
        arrived = [each for each in notices if (each.at[0], each.turn) <= (self._day, turn)]
        decided: dict[str, Names] = dict.fromkeys(TOPICS.values(), frozenset())
        for at, directive in reversed(directives(arrived, self._day).items()):
            topic = TOPICS[directive.effect]
            if self._applies(directive, turn) and (names := self._reach(directive) - decided[topic]):
                decided[topic] |= names
                yield at, directive, names

    def _applies(self, directive: Directive, turn: int) -> bool:
        condition = directive.condition
        if condition and (self._prices[condition.channel] > condition.price) != condition.dearer:
            return False
        lapsed = directive.ends is not None and turn >= directive.ends
        return directive.first_day <= self._day <= directive.last_day and not lapsed

    def _reach(self, directive: Directive) -> Names:
        names = self.covered(directive.scope)
        for added, scope in directive.edits:
            names = names | self.covered(scope) if added else names - self.covered(scope)
        return names & self.covered(directive.remit) if directive.remit else names
