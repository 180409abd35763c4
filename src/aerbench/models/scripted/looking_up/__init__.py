"""The scripted model on a question that is answered from documents. It knows no cue: it does as it is told."""

import random
from collections.abc import Mapping, Sequence
from typing import Any

from aerbench.core.environment import Tool
from aerbench.core.model import Message
from aerbench.models.scripted.looking_up import browsing, summing
from aerbench.models.scripted.looking_up.notes import ANSWER, Notes


def is_asked_a_question(tools: Sequence[Tool]) -> bool:
    return any(tool.description.startswith(ANSWER) for tool in tools)


def next_calls(
    messages: Sequence[Message], tools: Sequence[Tool], chance: random.Random
) -> list[tuple[str, Mapping[str, Any]]]:
    """None where it lacks a tool that it needs."""
    notes = Notes.of(messages, tools)
    steps = summing.steps(notes, chance) or browsing.steps(notes)
    return (
        [(notes.tools[role], given) for role, given in steps]
        if all(role in notes.tools for role, _ in steps)
        else []
    )
