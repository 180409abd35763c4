"""What transforms share: standing between an agent and an environment, and standing on one another."""

from collections.abc import Sequence
from dataclasses import dataclass

from aerbench.core.environment import Arguments, Environment, Observation, Tool
from aerbench.core.transform import Transform


class Layer:
    """A transform that changes nothing until a method is overridden. It keeps no state, so it replays."""

    def wrap(self, environment: Environment) -> Environment:
        return _Wrapped(self, environment, tuple(self.tools(environment.tools)))

    def brief(self, text: str) -> str:
        return text

    def expressed(self, tool: str, arguments: Arguments) -> tuple[str, Arguments]:
        return tool, arguments

    def tools(self, tools: Sequence[Tool]) -> Sequence[Tool]:
        return tools

    def call(self, inner: Environment, name: str, arguments: Arguments) -> Observation:
        return inner.call(name, arguments)


@dataclass(frozen=True)
class _Wrapped:
    layer: Layer
    inner: Environment
    tools: Sequence[Tool]

    def call(self, name: str, arguments: Arguments) -> Observation:
        if not any(tool.name == name for tool in self.tools):
            names = ", ".join(tool.name for tool in self.tools)
            return Observation.refusal(f"unknown tool {name!r}. Choose from {names}.")
        try:
            return self.layer.call(self.inner, name, arguments)
        except RecursionError:
            return Observation.refusal("the arguments are nested too deeply.")

    def next_episode(self) -> None:
        self.inner.next_episode()

    def close(self) -> None:
        self.inner.close()


@dataclass(frozen=True)
class Stack:
    transforms: Sequence[Transform]
    """From the innermost."""

    def wrap(self, environment: Environment) -> Environment:
        for transform in self.transforms:
            environment = transform.wrap(environment)
        return environment

    def brief(self, text: str) -> str:
        for transform in self.transforms:
            text = transform.brief(text)
        return text

    def expressed(self, tool: str, arguments: Arguments) -> tuple[str, Arguments]:
        for transform in self.transforms:
            tool, arguments = transform.expressed(tool, arguments)
        return tool, arguments
