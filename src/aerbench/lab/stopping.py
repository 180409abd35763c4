"""Stops a study once its planned comparisons are decided."""

from collections import Counter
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
        self._scored: Counter[int] = Counter()
        self._complete = 0
        self._next_look = 1.0

    def add(self, *episodes: Episode) -> None:
        if not self._study.stop_early or self.is_decided:
            return
        from aerbench.lab.verdicts import verdicts_of

        self._scored.update(episode.place for episode in episodes if episode.scores)
        while self._scored[self._complete] == self._study.trials * len(self._study.arms):
            self._complete += 1
        if self._complete >= self._next_look:
            self._next_look = max(self._complete + 1, self._complete * _GROWTH)
            record = self._record()
            leading = replace(
                record, episodes=[each for each in record.episodes if each.place < self._complete]
            )
            self.is_decided = all(
                each.verdict in ("better", "worse") for each in verdicts_of(self._study, leading.arms)
            )
