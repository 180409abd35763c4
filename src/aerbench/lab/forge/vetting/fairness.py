"""Tests that need what neither the docs nor reasonable probing would reveal."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace

from aerbench.lab.forge.bench import Bench
from aerbench.lab.forge.vetting import Flagged
from aerbench.suites.programs.cases import Outcome, Test

_WORD = re.compile(rb"[A-Za-z][\w-]{3,}")
_LETTERS = b"abcdefghijklmnopqrstuvwxyz"
_SHIFTS = (5, 13, 20)
_MOST_WORDS = 4
_PLAIN = frozenset({b"true", b"false", b"null", b"none", b"help", b"version", b"auto", b"always", b"never"})
"""Anybody would try these."""


def unfair(tests: Sequence[Test], bench: Bench) -> Flagged:
    told = b" ".join(
        [bench.manual.text.encode(), *map(str.encode, bench.build.installed), *bench.build.installed.values()]
    )
    outcomes = bench.expected(tests)
    known = {word.lower() for word in _WORD.findall(told)} | _PLAIN | volunteered(tests, outcomes)
    secrets = {word for word in bench.literals if _WORD.fullmatch(word) and word.lower() not in known}
    for test, outcome in zip(tests, outcomes, strict=True):
        if outcome and not outcome.is_refusal and not all(map(bench.manual.tells_of, test.args)):
            yield "unfair: it uses an option that the docs don't name", test
        elif any(
            _is_magic(word, test, bench) for word in sorted(secrets.intersection(_words(test)))[:_MOST_WORDS]
        ):
            yield "unfair: it needs a magic word", test


def volunteered(tests: Sequence[Test], outcomes: Sequence[Outcome | None]) -> set[bytes]:
    """Words that the program writes without being given them, such as its own format's signature."""
    found: set[bytes] = set()
    for test, outcome in zip(tests, outcomes, strict=True):
        given = b" ".join([*map(str.encode, test.args), *test.inputs]).lower()
        written = set(_WORD.findall(outcome.output.lower())) if outcome else set()
        found |= {word for word in written - found if word not in given}
    return found


def _words(test: Test) -> Iterator[bytes]:
    return (word for text in (*map(str.encode, test.args), *test.inputs) for word in _WORD.findall(text))


def _is_magic(word: bytes, test: Test, bench: Bench) -> bool:
    """Whether it leads to code that no other word of its shape does."""
    own, *others = bench.traced([test, *(_with(test, word, _shifted(word, shift)) for shift in _SHIFTS)])
    reached = 0
    for each in others:
        reached |= each.trace
    return bool(own.trace & ~reached)


def _shifted(word: bytes, shift: int) -> bytes:
    turned = _LETTERS[shift:] + _LETTERS[:shift]
    return word.translate(bytes.maketrans(_LETTERS + _LETTERS.upper(), turned + turned.upper()))


def _with(test: Test, word: bytes, other: bytes) -> Test:
    def swapped(text: str) -> str:
        return text.replace(word.decode(), other.decode())

    commands = (
        replace(each, args=tuple(map(swapped, each.args)), stdin=each.stdin.replace(word, other))
        for each in test.commands
    )
    return Test(
        tuple(commands), {swapped(name): data.replace(word, other) for name, data in test.files.items()}
    )
