"""An episode for a caller that owns the loop: commands go in, text comes out, and the grade comes last."""

import threading
import weakref
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path

from aerbench.adapters.prompts import prompt
from aerbench.agents.shell.bash import BrokenCall, bash_tool, describe, runnable
from aerbench.agents.talking.showing import budget_left
from aerbench.core.environment import Tool
from aerbench.core.errors import BenchError, BudgetSpent, InputError
from aerbench.core.model import Reply, Usage
from aerbench.core.scores import AgentOutcome, Scores
from aerbench.core.session import Session
from aerbench.lab.episode import describe_fault
from aerbench.lab.job import Episode, Job
from aerbench.lab.sitting import Sitting, unscored
from aerbench.models.endpoint.untrusted import Json
from aerbench.models.endpoint.wires.chat import message_of

COMMAND_SECONDS = 600
BASH = bash_tool()
FINISH = Tool("finish", prompt("finish"), {"type": "object", "properties": {}})
SHOWN_CHARACTERS = 20_000


def instructions(*, has_finish: bool = True) -> str:
    ending = prompt("ends_by_finish" if has_finish else "ends_by_reply")
    return prompt("system", seconds=COMMAND_SECONDS, ending=ending)


def named_figures(episode: Episode) -> dict[str, float]:
    """The named scores, the measures and the costs, without those that weren't measured."""
    scores, spent = episode.scores, vars(episode.spent) if episode.spent else {}
    figures = {**scores.scores, **scores.measures, "solved": scores.solved, **spent} if scores else {}
    return {name: float(value) for name, value in figures.items() if value is not None}


class Refused(Exception):
    """Carries an error that is the agent's to see, and no fault of the bench, out of `Guest.session`."""

    def __init__(self, error: OSError) -> None:
        super().__init__(f"{error.filename}: {error.strerror}")
        self.error = error


class Guest:
    """Takes one call at a time, from any thread.

    After a fault of the bench every call raises it again, and so does `grade`. Trainers turn a tool's
    exception into text for the model, and the fault would otherwise end as a low reward.
    """

    def __init__(
        self,
        job: Job,
        folder: Path,
        keep: Callable[[Episode], None],
        *,
        is_timed: bool = True,
        leave: Callable[[], None] = lambda: None,
    ) -> None:
        """`keep` is given the episode at its grade or fault. Unless `is_timed`, the clock stops between calls.

        `leave` is called once the folder is no longer in use.
        """
        self.job = job
        self.episode: Episode | None = None
        """Once it is over."""
        self.is_closed = False
        self._keep, self._is_timed = keep, is_timed
        self._leave = weakref.finalize(self, leave)
        self._lock = threading.RLock()
        self._sitting = Sitting(job, folder)
        self._rest()

    @property
    def brief(self) -> str:
        return self._sitting.session.brief

    @property
    def is_last(self) -> bool:
        """Of the episodes of its series."""
        return self._sitting.seat.is_last

    @property
    def is_resumed(self) -> bool:
        return self._sitting.seat.resumed

    @contextmanager
    def session(self) -> Iterator[Session]:
        """Raises BudgetSpent once the episode is over."""
        with self._lock:
            if self.episode:
                self._scores(self.episode)
                raise BudgetSpent("the episode is over")
            if self.is_closed:
                raise BenchError("the episode was used after it was closed.")
            try:
                self._sitting.session.meter.resume()
                yield self._sitting.session
            except (BudgetSpent, InputError, Refused):
                raise
            except Exception as error:
                self._end(replace(unscored(self.job), error=describe_fault(error)))
                raise BenchError(describe_fault(error)) from error
            finally:
                self._rest()

    def bash(self, command: object) -> str:
        """What a model is shown."""
        try:
            line = runnable(command)
            with self.session() as session:
                result = session.shell(line, seconds=COMMAND_SECONDS)
                return f"{describe(result, SHOWN_CHARACTERS)}\n{budget_left(session.meter)}"
        except BrokenCall as problem:
            return f"Not run: {problem}"
        except BudgetSpent as spent:
            return prompt("over") if self.episode else prompt("spent", reason=spent)

    def is_spent(self) -> bool:
        """Whether a budget that ends the episode has run out."""
        try:
            with self.session() as session:
                session.spent()
                session.require_budget()
        except BudgetSpent:
            return True
        return False

    def finish(self, outcome: AgentOutcome = "submitted") -> str:
        """Ends the episode. In a series the next one then begins, and its brief is in the text."""
        with self._lock:
            if not self.episode:
                outcome = "budget_spent" if self.is_spent() else outcome
                try:
                    with self.session():
                        if not self.is_last:
                            self._sitting.move_on(outcome)
                            return prompt("next", brief=self.brief)
                        graded = self._sitting.finish(outcome)
                except InputError as error:
                    self._end(replace(unscored(self.job), error=str(error)))
                    raise
                except (KeyboardInterrupt, SystemExit):
                    # The workspace may be gone, so only the last checkpoint can go on.
                    self.close()
                    raise
                self._end(graded)
            return prompt("over")

    def grade(self) -> tuple[Episode, Scores]:
        """Hands in what the workspace holds, and passes any later episodes of a series by."""
        with self._lock:
            while not self.episode:
                self.finish()
            return self.episode, self._scores(self.episode)

    def record_chat(self, messages: Sequence[Json], tools: Sequence[Tool], usage: Usage) -> None:
        """Charges the guest's own model call. The messages are those of chat completions, and end with its reply."""
        *asked, reply = map(message_of, messages)
        with self.session() as session:
            session.record_reply(asked, tools, Reply(reply, usage))

    def save(self, state: object = None) -> bool:
        """A checkpoint, from which a guest on the same folder goes on. `state` is JSON, and becomes `restored`.

        False where the workspace is too large, and only the submission and the carry were kept of the guest's files.
        """
        with self._lock:
            if not self.is_closed:
                with self.session() as session:
                    session.checkpoint(lambda: session.restored if state is None else state)
            return self._sitting.seat.is_kept_whole

    def interrupt(self) -> None:
        """Ends the command that another thread is waiting for."""
        if not self.is_closed:
            self._sitting.session.interrupt()

    def close(self) -> None:
        """Without a grade, unless it has one."""
        self.is_closed = True
        self._sitting.close()
        self._leave()

    def _rest(self) -> None:
        if not self._is_timed:
            self._sitting.session.meter.pause()

    def _end(self, episode: Episode) -> None:
        """A call that was cut off by `close` is no fault, and its folder may be another's by now."""
        if not self.is_closed:
            self.episode, self.is_closed = episode, True
            self._sitting.close()
            self._keep(episode)
            self._leave()

    def _scores(self, episode: Episode) -> Scores:
        if episode.scores is None:
            raise BenchError(f"task {episode.task} has no score: {episode.error}")
        return episode.scores
