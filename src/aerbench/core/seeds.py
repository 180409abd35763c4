"""The seeds that a trial's model calls are sampled with."""

from collections.abc import Iterator
from itertools import count

from aerbench.core.keys import Key

_LARGEST = 2**31 - 1
"""Gemini takes 32 bits with a sign, and llama.cpp reads -1 as no seed."""


def trial_seed(task: str, trial: int) -> int:
    """It is made of public names and of no arm's, so it tells nothing and every arm has the same."""
    return _drawn("trial", task, trial)


def call_seeds(seed: int, start: int = 0) -> Iterator[int]:
    """The trial's own, and then others: with one for all, a question asked again would get the same answer."""
    return (_drawn("call", seed, number) if number else seed for number in count(start))


def _drawn(*labels: str | int) -> int:
    return Key(b"aerbench seeds").stream(*labels).between(1, _LARGEST)
