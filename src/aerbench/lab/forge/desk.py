"""The parts of a draft that a doctor or a person may change, as files. Source, gates and results aren't among them."""

import io
import json
from collections.abc import Sequence
from dataclasses import replace
from itertools import islice
from typing import Any, get_args

from pydantic import BaseModel, ValidationError

from aerbench.core.errors import InputError
from aerbench.core.files import Files, into, under
from aerbench.core.json_text import has_more_values
from aerbench.lab.forge.choices import CHOICES, read_choices
from aerbench.lab.forge.draft import Draft, Strength
from aerbench.suites.programs.cases import Command, Origin, Outcome, Test
from aerbench.suites.programs.halves import DOCS, Program
from aerbench.suites.programs.target import require_runnable

TESTS = "tests.jsonl"
_MOST_TESTS = 10_000
_MOST_VALUES = 10_000
_SHOWN_CHARACTERS = 600


class _Command(BaseModel, extra="forbid"):
    args: list[str] = []
    stdin: Any = ""
    env: dict[str, str] = {}


class _Test(_Command):
    """One command, and then any others."""

    then: list[_Command] = []
    files: dict[str, Any] = {}
    id: str = ""
    origin: str = ""
    expected: Any = None


def desk_of(draft: Draft, expected: Sequence[Outcome | None] = ()) -> Files:
    tests = {} if draft.tests is None else {TESTS: lines_of(draft.tests, expected)}
    return {CHOICES: draft.choices, **into(DOCS, draft.docs or {}), **tests}


def lines_of(tests: Sequence[Test], expected: Sequence[Outcome | None] = ()) -> bytes:
    lines = []
    for number, test in enumerate(tests):
        first, *rest = (
            {"args": each.args, "stdin": _text(each.stdin), "env": each.env} for each in test.commands
        )
        outcome = expected[number] if expected else None
        entry = {
            "id": test.digest,
            "origin": test.origin,
            **first,
            "then": rest,
            "files": {name: _text(data) for name, data in test.files.items()},
            "expected": outcome and outcome.text()[:_SHOWN_CHARACTERS],
        }
        lines.append(json.dumps({name: value for name, value in entry.items() if value}) + "\n")
    return "".join(lines).encode()


def read_tests(data: bytes, program: Program, origin: Origin) -> tuple[list[Test], list[str]]:
    """With what is wrong with each line that can't be read. What a line expects is recorded from the gold."""
    tests, problems = [], []
    numbered = enumerate(io.BytesIO(data.replace(b"\r\n", b"\n").replace(b"\r", b"\n")), 1)
    lines = list(
        islice(((number, line.rstrip(b"\n")) for number, line in numbered if line.strip()), _MOST_TESTS + 1)
    )
    for number, line in lines[:_MOST_TESTS]:
        try:
            if has_more_values(line, _MOST_VALUES):
                raise ValueError(f"it has more than {_MOST_VALUES:,} keys and values")
            entry = _Test.model_validate(json.loads(line))
            commands = (
                Command(tuple(each.args), _bytes(each.stdin), each.env) for each in (entry, *entry.then)
            )
            test = Test(tuple(commands), {name: _bytes(text) for name, text in entry.files.items()}, origin)
            require_runnable(test, program)
            is_ours = entry.id == test.digest and entry.origin in get_args(Origin)
            tests.append(replace(test, origin=entry.origin) if is_ours else test)  # type: ignore[arg-type]
        except ValidationError as error:
            first = error.errors()[0]
            problems.append(f"{TESTS}, line {number}: {'.'.join(map(str, first['loc']))}: {first['msg']}.")
        except (ValueError, RecursionError) as error:
            problems.append(f"{TESTS}, line {number}: {error}.")
    return tests, problems + [f"{TESTS} has more than {_MOST_TESTS:,} tests."] * (len(lines) > _MOST_TESTS)


def as_edited(draft: Draft, desk: Files, program: Program, origin: Origin) -> Draft:
    """Taken back to the first stage that the changes bear on. Raises InputError where a file can't be read."""
    docs, choices, edited = under(DOCS, desk), desk.get(CHOICES, b""), draft
    if draft.tests is not None:
        tests, problems = read_tests(desk.get(TESTS, b""), program, origin)
        if problems:
            raise InputError(problems[0])
        if tuple(tests) != draft.tests or docs != draft.docs:
            edited = replace(edited, tests=tuple(tests), stage="tests")
    edited = replace(edited, docs=docs)
    now, before = read_choices(choices), read_choices(draft.choices)
    if now == before:
        return edited
    searches_again = now.model_dump(include={"tests", "search_runs"}) != before.model_dump(
        include={"tests", "search_runs"}
    )
    return replace(
        edited,
        choices=choices,
        stage="source",
        docs=docs if now.docs == before.docs else None,
        recipe=None,
        build=None,
        build_failure=None,
        tests=None if searches_again else edited.tests,
        strength=Strength(),
    )


def _text(data: bytes) -> str:
    return data.decode(errors="surrogateescape")


def _bytes(text: object) -> bytes:
    if not isinstance(text, str):
        raise ValueError("`stdin` and the contents of files must be text")
    return text.encode(errors="surrogateescape")
