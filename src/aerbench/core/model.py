"""A language model, as the rest of the bench sees it."""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any, Literal, Protocol

from aerbench.core.environment import Tool
from aerbench.core.errors import BudgetSpent, ContentRefused

Price = tuple[float, float] | tuple[float, float, float]
"""Dollars for a million tokens: in, out, and in from the cache, which is otherwise priced as the first."""


@dataclass(frozen=True)
class ModelSpec:
    """Which model, and how to reach it. It holds no key: those stay in the driver's environment."""

    name: str
    """`PROVIDER/NAME`."""
    base_url: str | None = None
    acting: Literal["tools", "schema"] = "tools"
    """By tool calls, or by replies that follow a JSON schema, for a model that has none."""
    temperature: float | None = None
    reasoning: Literal["low", "medium", "high"] | None = None
    max_output_tokens: int | None = None
    context_tokens: int | None = None
    price: Price | None = None
    """For a model whose price isn't known."""
    logprobs: bool = False
    """Asks for each sampled token's log-probability, on the chat-completions wire."""


@dataclass(frozen=True)
class ToolCall:
    id: str
    name: str
    arguments: str
    """As the model wrote them, which may not be JSON."""


@dataclass(frozen=True)
class Message:
    role: Literal["system", "user", "assistant", "tool"]
    text: str = ""
    calls: tuple[ToolCall, ...] = ()
    answers: ToolCall | None = None
    """For a tool's message, the call whose result it is."""
    reasoning: str = ""
    native: Any = None
    """JSON that the provider wants back with this message, such as signed reasoning blocks."""


@dataclass(frozen=True)
class Usage:
    input_tokens: int = 0
    """All of them, the cached ones included."""
    cached_tokens: int = 0
    output_tokens: int = 0
    cost: float | None = None
    """In dollars. None where the price isn't known."""
    estimated: bool = False
    """The provider didn't give these counts."""

    @property
    def tokens(self) -> int:
        return self.input_tokens + self.output_tokens


@dataclass(frozen=True)
class Surprisal:
    """Of the tokens of one reply whose probabilities the provider gave."""

    tokens: int
    bits: float
    """Summed over them."""


@dataclass(frozen=True)
class Reply:
    message: Message
    usage: Usage
    cut_short: bool = False
    """It reached the limit on output."""
    seed: int | None = None
    """None where the provider took none."""
    surprisal: Surprisal | None = None


class BilledRefusal(ContentRefused):
    """A refusal that came as a reply, whose tokens are still paid for."""

    def __init__(self, explanation: str, usage: Usage) -> None:
        super().__init__(f"the model or its filter refused: {explanation}")
        self.usage = usage


class Interrupted(BudgetSpent):
    """The agent's time ran out while the model was working. The request may still be billed."""

    def __init__(self, usage: Usage) -> None:
        super().__init__("the time ran out during a model call")
        self.usage = usage


Excuse = Callable[[float], None]
"""Takes this many seconds off the agent's clock."""


class Model(Protocol):
    def ask(
        self,
        messages: Sequence[Message],
        tools: Sequence[Tool],
        *,
        excuse: Excuse,
        seconds_left: Callable[[], float] = lambda: math.inf,
        seed: int | None = None,
    ) -> Reply:
        """Failed attempts and the waits between them are excused. One that outlasts the time is Interrupted.

        Raises ContextOverflow, ContentRefused, ProviderError once retries run out, or InputError for a wrong
        key or model.
        """


class Purse(Protocol):
    """What a whole run spends on models."""

    def add(self, usage: Usage) -> None: ...

    def require_funds(self) -> None:
        """Raises RunStopped."""
