"""The environment of the transfer challenge: one target, and then another with the same commands."""

from collections.abc import Callable

from aerbench.core.environment import Arguments, Environment, Observation


class Relay:
    def __init__(self, first: Environment, open_second: Callable[[], Environment]) -> None:
        self.tools = first.tools
        self._present, self._open_second = first, open_second

    def call(self, name: str, arguments: Arguments) -> Observation:
        return self._present.call(name, arguments)

    def next_episode(self) -> None:
        first, self._present = self._present, self._open_second()
        first.close()

    def close(self) -> None:
        self._present.close()
