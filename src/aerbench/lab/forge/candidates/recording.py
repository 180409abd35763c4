"""Runs the docs' examples and upstream's tests on the coverage build, which records each call that it gets.

So a real shell and upstream's own harness do all the parsing.
"""

import posixpath
import re
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from itertools import groupby, islice
from shlex import quote

from aerbench.core.files import Files, TreeLimits, into
from aerbench.core.sandbox import WORKSPACE
from aerbench.core.templates import render_from
from aerbench.lab.forge.bench import Bench
from aerbench.lab.forge.repository import is_aside
from aerbench.suites.programs.cases import Command, Origin, Test
from aerbench.suites.programs.halves import INSTALLED
from aerbench.suites.programs.recipe import SOURCE
from aerbench.suites.programs.target import require_runnable

_ROOT = f"{WORKSPACE}/{SOURCE}"
_RECORDS = ".records"
_ROOM = TreeLimits(entries=40_000, file_bytes=2**17, total_bytes=2**27)
_FIELD = re.compile(rb"([ceaf])(\d+):")
_UPSTREAM_SECONDS = 60
_MOST_SCRIPTS = 400
_MOST_IN_A_FOLDER = 6
_MOST_FIXTURES = 30


@dataclass
class _Call:
    script: str
    stdin: bytes
    folder: str = ""
    args: list[str] = field(default_factory=list)
    env: dict[str, str] = field(default_factory=dict)
    files: dict[int, bytes] = field(default_factory=dict)
    """By the position of the argument that names each."""


def from_lines(bench: Bench, scripts: Sequence[Sequence[str]], origin: Origin) -> list[Test]:
    """A test for each call. The calls of a script that may build on each other also make one test together."""
    numbered = {f"{n:04}": "\n".join(lines).encode() for n, lines in enumerate(scripts[:_MOST_SCRIPTS])}
    bench.workshop.sandbox.write(into(".scripts", numbered))
    tests = []
    for _, calls in groupby(_recorded(bench, "examples.sh.j2"), lambda call: call.script):
        singles = [test for call in calls if (test := _test_of(call, bench, origin))]
        tests += singles
        if 1 < len(singles) <= _MOST_IN_A_FOLDER and any(
            each and each.written for each in bench.expected(singles[:-1])
        ):
            made = {name for each in bench.expected(singles) if each for name in each.written}
            files = {name: data for test in singles for name, data in test.files.items() if name not in made}
            tests.append(
                Test(tuple(test.commands[0] for test in singles), {**files, **singles[0].files}, origin)
            )
    return tests


def from_upstream(bench: Bench) -> list[Test]:
    scripts = [path for path in bench.source if is_aside(path) and path.endswith((".sh", ".bash", ".test"))]
    calls = _recorded(
        bench, "upstream.sh.j2", check=bench.recipe.check or ":", scripts=scripts[:_MOST_SCRIPTS]
    )
    return [test for call in calls if (test := _test_of(call, bench, "upstream"))]


def _recorded(bench: Bench, template: str, **values: object) -> Iterator[_Call]:
    shop, program = bench.workshop, f"{_ROOT}/{bench.recipe.executable}"
    shop.sandbox.write(into(INSTALLED, bench.build.installed))
    script = render_from(
        __package__, template, program=program, name=bench.name, records=f"{WORKSPACE}/{_RECORDS}", **values
    )
    shop.do(script, _UPSTREAM_SECONDS)
    records = shop.sandbox.read(_RECORDS, _ROOM).files
    shop.do(f"rm -rf {quote(f'{WORKSPACE}/{_RECORDS}')} {WORKSPACE}/.scripts")
    for name, data in records.items():
        with suppress(UnicodeDecodeError):
            if f"{name}.in" in records:
                yield _parsed(data, _Call(posixpath.dirname(name), records[f"{name}.in"]))


def _parsed(data: bytes, call: _Call) -> _Call:
    at = 0
    while found := _FIELD.match(data, at):
        at = found.end() + int(found[2])
        match found[1], data[found.end() : at]:
            case b"c", folder:
                call.folder = folder.decode()
            case b"a", arg:
                call.args.append(arg.decode())
            case b"f", contents:
                call.files[len(call.args) - 1] = contents
            case _, variable:
                name, _, value = variable.decode().partition("=")
                call.env[name] = value
    return call


def _test_of(call: _Call, bench: Bench, origin: Origin) -> Test | None:
    """Paths into the source, and to passing files, become paths in the test's own folder."""
    args, files = [], {}
    env = {
        name: value.replace(f"{_ROOT}/", "")
        for name, value in call.env.items()
        if name in bench.program.variables
    }
    for position, given in enumerate(call.args):
        arg = given.replace(f"{_ROOT}/", "")
        if position in call.files:
            arg = f"file{position}{posixpath.splitext(arg)[1]}" if arg.startswith(("/", "../")) else arg
            files[posixpath.normpath(arg)] = call.files[position]
        args.append(arg)
    inside = posixpath.relpath(call.folder, _ROOT) + "/" if call.folder.startswith(f"{_ROOT}/") else ""
    for arg in args:
        files = {**fixtures(arg, bench.source, ""), **fixtures(arg, bench.source, inside), **files}
    test = Test((Command(tuple(args), call.stdin, env),), files, origin)
    # A variable that points at the source's data was only a stand-in for installing it.
    if any(f"{value}/" in path for value in env.values() if value for path in bench.source):
        test = Test((Command(tuple(args), call.stdin),), files, origin)
    with suppress(ValueError):
        require_runnable(test, bench.program)
        return test
    return None


def fixtures(arg: str, source: Files, folder: str) -> Files:
    """The source's files that an argument names, as in `key=@tests/x`, by its stem, or by its folder."""
    starts = (at for at in range(min(len(arg), 200)) if at in (0, 2) or arg[at - 1] in "=@:%,<")
    ends = {folder + posixpath.normpath(arg[at:]) for at in starts}
    named = (
        path
        for path in source
        if path in ends
        or ("/" in path and not ends.isdisjoint((posixpath.splitext(path)[0], posixpath.dirname(path))))
    )
    return {path.removeprefix(folder): source[path] for path in islice(named, _MOST_FIXTURES)}
