"""Rewrites what a call gave back."""

import json
from collections.abc import Callable
from dataclasses import replace
from typing import Any

from aerbench.core.environment import Observation
from aerbench.core.ledger import to_json

Json = Any


def rewritten(output: bytes, value: Callable[[Json], Json], text: Callable[[str], str] = str) -> bytes:
    """`value` gets a JSON object or list, and `text` any other output."""
    try:
        parsed = json.loads(output)
    except ValueError:
        parsed = None
    if isinstance(parsed, dict | list):
        return to_json(value(parsed)) + b"\n" * output.endswith(b"\n")
    return text(output.decode(errors="surrogateescape")).encode(errors="surrogateescape")


def reshaped(observation: Observation, value: Callable[[Json], Json]) -> Observation:
    """An error stays as it is."""
    return (
        observation
        if observation.status
        else replace(observation, stdout=rewritten(observation.stdout, value))
    )


def is_table(value: Json) -> bool:
    return isinstance(value, list) and bool(value) and all(isinstance(row, dict) for row in value)
