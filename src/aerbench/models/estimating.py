"""Tokens that a provider didn't report, where a count of 0 would switch the token budget off."""

import math
from collections.abc import Sequence
from dataclasses import replace

from aerbench.core.model import Message, ModelSpec, Usage
from aerbench.models.pricing import priced

_BYTES_A_TOKEN = 4


def tokens_in(size: int) -> int:
    return math.ceil(size / _BYTES_A_TOKEN)


def size_of(messages: Sequence[Message]) -> int:
    parts = (
        part
        for message in messages
        for part in (message.text, message.reasoning, *(call.name + call.arguments for call in message.calls))
    )
    return sum(len(part.encode(errors="replace")) for part in parts)


def completed(spec: ModelSpec, reported: Usage, sent_bytes: int, said: Sequence[Message] = ()) -> Usage:
    """Every request has input, so a count of 0 for it means that the provider didn't count."""
    if reported.input_tokens:
        return reported
    given = max(reported.output_tokens, tokens_in(size_of(said)))
    return replace(priced(spec, input_tokens=tokens_in(sent_bytes), output_tokens=given), estimated=True)
