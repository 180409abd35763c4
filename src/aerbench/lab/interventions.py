"""Forks an episode, sets its runtime's intention one way and another, and records what it then does."""

import json
import tempfile
from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import replace
from itertools import islice
from pathlib import Path
from typing import Any

from aerbench.agents.runtimes.loop import Runtime, with_each_goal_alone
from aerbench.core.errors import BudgetSpent, ContentRefused, ContextOverflow
from aerbench.core.ledger import INTERVENTION, Event, to_json
from aerbench.core.model import Purse
from aerbench.core.session import Session
from aerbench.lab.forks import fork
from aerbench.lab.job import Job
from aerbench.lab.seat import Seat

_TURNS_FORKED = (1, 10)
_INTENTIONS = 2
_TURNS_TO_ACT = 15


class Interventions:
    """For a series' first episode. What the forks use is paid for by the run, and not from the episode's budget."""

    def __init__(self, job: Job, seat: Seat, purse: Purse | None) -> None:
        self._job, self._seat, self._purse = job, seat, purse
        self._turns = 0
        self._points: list[tuple[int, Any]] = []
        seat.watch = self._watch

    def _watch(self, state: Callable[[], object]) -> None:
        self._turns += 1
        if self._turns in _TURNS_FORKED and not self._seat.outcomes:
            self._points.append((self._seat.ledger.events, json.loads(to_json(state()))))

    def make(self, runtime: Runtime, session: Session) -> None:
        started = session.meter.seconds
        for event in self._made_on(runtime):
            self._seat.ledger.append(INTERVENTION, {"seconds": round(started, 3), **event})
        session.meter.excuse(session.meter.seconds - started)

    def _made_on(self, runtime: Runtime) -> Iterator[Event]:
        points, self._points = self._points, []
        for events, state in points:
            states = dict(islice(with_each_goal_alone(state), _INTENTIONS))
            if len(states) == _INTENTIONS:
                trials = range(self._job.arm.forks)
                done = {
                    goal: [self._tried(runtime, events, each, n) for n in trials]
                    for goal, each in states.items()
                }
                yield {
                    "after_event": events - 1,
                    "actions": {str(goal): [action for action, _ in tried] for goal, tried in done.items()},
                    "tokens": sum(tokens for tried in done.values() for _, tokens in tried),
                }

    def _tried(self, runtime: Runtime, events: int, state: object, number: int) -> tuple[str, int]:
        """Each sample has a trial of its own, for its seeds, and shares it with the other intention's."""
        job, action = replace(self._job, trial=-1 - number), ""
        with (
            tempfile.TemporaryDirectory() as scratch,
            fork(job, self._seat.ledger.path, events, Path(scratch), state=state, purse=self._purse) as seat,
            seat.session() as session,
        ):
            before = session.meter.tokens or 0
            with suppress(BudgetSpent, ContentRefused, ContextOverflow):
                action = runtime.next_operation(session, _TURNS_TO_ACT)
            return action, (session.meter.tokens or 0) - before
