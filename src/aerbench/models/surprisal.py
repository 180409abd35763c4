"""What a chat completion's log-probabilities come to."""

import math
from typing import Any

from aerbench.core.model import Surprisal

_UNKNOWN = -9999
"""OpenAI gives this in place of the figure for a token that isn't among the 20 likeliest."""


def surprisal_of(logprobs: Any) -> Surprisal | None:
    """Of a choice's `logprobs`. What can't be read is left out, since the reply is good without it."""
    tokens = logprobs.get("content") if isinstance(logprobs, dict) else None
    if not isinstance(tokens, list):
        return None
    given = (token.get("logprob") for token in tokens if isinstance(token, dict))
    # A server's rounding can put a certain token just above 0.
    nats = [max(0, -value) for value in given if isinstance(value, int | float) and _UNKNOWN < value < 0.001]
    return Surprisal(len(nats), round(math.fsum(nats) / math.log(2), 6)) if nats else None
