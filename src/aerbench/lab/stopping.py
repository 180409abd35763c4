"""Stops a study once its planned comparisons are decided."""

from array import array
from bisect import bisect_left
from collections.abc import Callable
from dataclasses import replace

from aerbench.lab.job import Episode
from aerbench.lab.records import RunRecord
from aerbench.lab.study import Study

_GROWTH = 1.05
"""It looks again after this many times the tasks, so that looking costs no more than a share of the study."""


class EarlyStop:
    """Looks only at the leading tasks that are complete: those that end first may be the easy ones."""

    def __init__(self, study: Study, record: Callable[[], RunRecord]) -> None:
        self.is_decided = False
        self._study = study
        self._record = record
        self._scored = array("I", [0]) * (study.count + 1 if study.stop_early else 0)
        self._complete = 0
        self._next_look = 1.0

    def add(self, episode: Episode) -> None:
        self.count(episode)
        self.look()

    def count(self, episode: Episode) -> None:
        if self._study.stop_early and episode.scores and 0 <= episode.place < self._study.count:
            self._scored[episode.place] += 1

    def look(self) -> None:
        if not self._study.stop_early or self.is_decided:
            return
        from aerbench.lab.verdicts import verdicts_of

        while self._scored[self._complete] == self._study.trials * len(self._study.arms):
            self._complete += 1
        if self._complete >= self._next_look:
            self._next_look = max(self._complete + 1, self._complete * _GROWTH)
            record = self._record()
            end = bisect_left(record.episodes, self._complete, key=lambda episode: episode.place)
            leading = replace(record, episodes=record.episodes[:end])
            self.is_decided = all(
                each.verdict in ("better", "worse") for each in verdicts_of(self._study, leading.arms)
            )
