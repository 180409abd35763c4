"""The environment in the shape that TRL's trainers take."""

from concurrent.futures import Future
from contextlib import suppress
from typing import Any

from aerbench.adapters.guest import Guest, named_figures
from aerbench.adapters.stream import Stream
from aerbench.core.errors import InputError
from aerbench.lab.job import Episode


class TaskStream(Stream):
    """Endless tasks for training and for testing, made ahead in other processes."""

    def environment(self) -> "Environment":
        """Give this method to a trainer as its `environment_factory`."""
        return Environment(self)


class Environment:
    """One rollout at a time. A trainer offers every public method but `reset` and `get_reward` as a tool."""

    def __init__(self, stream: TaskStream) -> None:
        self._stream = stream
        self._guest: Future[Guest] | None = None

    def reset(self, **row: Any) -> str:
        """Drops any earlier rollout, begins one on the row's task, and returns its brief.

        The workspace opens while the model reads the brief.
        """
        stream, earlier, self._guest = self._stream, self._guest, None
        if earlier:
            # A stream that is closed has closed its guests, and `job` says so.
            with suppress(RuntimeError):
                stream.background.submit(lambda: earlier.result().close())
        job = stream.job(row)
        brief = job.brief(0)
        self._guest = stream.background.submit(stream.seat, job, "rl")
        return brief

    def bash(self, command: str) -> str:
        """Runs a shell command in the workspace, and returns its exit status and output.

        Args:
            command: The command line.
        """
        return self._seated().bash(command)

    def finish(self) -> str:
        """Hands in your work. If the task has a further part, returns its brief."""
        return self._seated().finish()

    def get_reward(self) -> float:
        """Ends the rollout and gives its score. Raises BenchError where the bench failed at any point of it."""
        return self._seated().grade()[1].score

    @property
    def episode(self) -> Episode | None:
        """The rollout's outcome, costs and scores, once it has ended."""
        return self._seated().episode if self._guest else None

    @property
    def scores(self) -> dict[str, float]:
        """The vector beside the reward: named scores, measures and costs.

        Reading it ends the rollout too, since TRL calls other reward functions before `get_reward`.
        """
        return named_figures(self._seated().grade()[0]) if self._guest else {}

    def _seated(self) -> Guest:
        if self._guest is None:
            raise InputError("the environment has no task. Call `reset(**row)` first.")
        return self._guest.result()
