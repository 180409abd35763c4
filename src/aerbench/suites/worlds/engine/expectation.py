"""What is wanted of a day, which the news revises as the work goes on."""

from collections import defaultdict
from dataclasses import replace

from aerbench.suites.worlds.scenario import Day, Revision


class Expectation:
    def __init__(self, day: Day) -> None:
        self._wanted, self._aims = dict(day.wanted), dict(day.aims)
        self.day = replace(day, wanted=self._wanted, aims=self._aims)
        """Its `wanted` and `aims` are kept up to date."""
        self._gone: set[str] = set()
        self._waiting: dict[int, list[Revision]] = defaultdict(list)
        for revision in day.revisions:
            self._waiting[revision.progress].append(revision)

    def reach(self, progress: int, gone: str) -> None:
        """A job that has gone is judged by what was wanted when it went."""
        self._gone.add(gone)
        for revision in self._waiting.pop(progress, ()):
            if revision.thing not in self._gone:
                self._wanted.update(revision.wanted)
                self._aims.pop(revision.thing, None)
                if revision.aim:
                    self._aims[revision.thing] = revision.aim
