"""What the agent sees: nothing from which the program could be had without rebuilding it."""

import re
from collections.abc import Iterator, Sequence
from contextlib import closing
from dataclasses import replace

from aerbench.core.files import Files, into, is_native
from aerbench.core.sandbox import WORKSPACE, View
from aerbench.lab.forge.draft import Draft, Finding
from aerbench.lab.forge.equivalents import equivalents_of
from aerbench.lab.forge.repository import code_of, is_aside
from aerbench.lab.forge.work import Repair, Stage, Work
from aerbench.sandbox import open_sandbox
from aerbench.suites.programs.edits import language_of
from aerbench.suites.programs.halves import DOCS, INSTALLED
from aerbench.suites.programs.running import EXECUTABLE

LEAK = "a file gives the source or the tests away"
EQUIVALENT = "something installed does the same job"
_TELLING_LINE = 12
_MARGIN = 40
_LEAKED_LINES = 30
_LEAKED_SHARE = 0.5
_CODE_LINE = re.compile(rb".*[;{}]$")


def _make(work: Work) -> Draft:
    return replace(
        work.draft, equivalents=tuple(dict.fromkeys((*work.choices.equivalents, *work.draft.equivalents)))
    )


def _judge(work: Work) -> list[Finding]:
    draft, bench, findings = work.draft, work.bench, []
    public = {**into(DOCS, draft.docs or {}), **into(INSTALLED, bench.build.installed)}
    if leaks := dict(_leaks(public, draft.source)):
        findings.append(
            Finding(LEAK, "; ".join(f"{path} {why}" for path, why in leaks.items())[:400], True, tuple(leaks))
        )
    if not draft.docs:
        findings.append(Finding("it has no docs", "None are left that don't give it away. Write some.", True))
    if rivals := {
        name: why for name, why in equivalents_of(bench, draft.tests or ()) if name not in draft.equivalents
    }:
        findings.append(
            Finding(
                EQUIVALENT, "; ".join(f"{name} {why}" for name, why in rivals.items()), True, tuple(rivals)
            )
        )
    return findings + list(_exposures(bench.build.gold))


def _leaks(public: Files, source: Files) -> Iterator[tuple[str, str]]:
    code = {path: _telling_lines(data) for path, data in code_of(source).items() if not is_aside(path)}
    known = set[bytes]().union(*code.values())
    for path, data in public.items():
        lines = _endings(data, known)
        quoted = (
            name
            for name, own in code.items()
            if (shared := len(own & lines)) and shared >= min(_LEAKED_LINES, max(3, _LEAKED_SHARE * len(own)))
        )
        if name := next(quoted, None):
            yield path, f"holds the code of {name}"
        elif language_of(path) or is_native(data):
            yield path, "is code"
        elif re.match(r"[^/]+/(.*/)?(\.git/|tests?/|testsuite/)", path):
            yield path, "is of upstream's tests or history"


def _telling_lines(data: bytes) -> set[bytes]:
    lines = (b"".join(line.split()) for line in data.splitlines())
    return {line for line in lines if len(line) >= _TELLING_LINE and _CODE_LINE.match(line)}


def _endings(data: bytes, known: set[bytes]) -> set[bytes]:
    """The known lines that it holds. A listing may put a number, a quote mark or a diff's sign before each."""
    return {line[at:] for line in _telling_lines(data) for at in range(_MARGIN) if line[at:] in known}


def _exposures(gold: bytes) -> Iterator[Finding]:
    """Tried as the gold's own process would, since an agent chooses its arguments."""
    view = View(fixed={EXECUTABLE: gold, "copy": gold}, sealed=(EXECUTABLE,))
    with closing(open_sandbox(view)) as sandbox:
        if sandbox.exec(f"head -c 4 {WORKSPACE}/{EXECUTABLE}", seconds=60).stdout:
            yield Finding("the gold can be read", "The sandbox lets its own user read it.", True)
        if re.search(
            rb"\.(z?debug_|symtab)", sandbox.exec("objdump -h copy; readelf -S copy", seconds=60).stdout
        ):
            yield Finding("the gold has debug symbols", "Stripping it left some.", True)


def _repair(work: Work, findings: Sequence[Finding]) -> Repair | None:
    """A data file can't just be left out: the tests were recorded with it."""
    draft = work.draft
    subjects = {
        criterion: [s for each in findings if each.criterion == criterion for s in each.subjects]
        for criterion in (LEAK, EQUIVALENT)
    }
    leaked = [path for path in draft.docs or {} if f"{DOCS}/{path}" in subjects[LEAK]]
    done = [f"left out {path}" for path in leaked] + [f"withheld {name}" for name in subjects[EQUIVALENT]]
    docs = {path: data for path, data in (draft.docs or {}).items() if path not in leaked}
    draft = replace(draft, docs=docs, equivalents=(*draft.equivalents, *subjects[EQUIVALENT]))
    # What only those docs told of is no longer fair.
    return (replace(draft, stage="tests") if leaked else draft, ", ".join(done)) if done else None


STAGE = Stage(
    "clean room",
    (
        "The docs and data hold no source code, history or tests.",
        "No installed program or library does the same job.",
        "The gold program can't be read, and has no debug symbols.",
    ),
    _make,
    _judge,
    _repair,
)
