"""The public surface only grows, and what a release stored still opens. Run this file to write the surface again."""

import dataclasses
import inspect
import shutil
import typing
from importlib import import_module
from pathlib import Path

import pytest
import typer

import aerbench
from aerbench.agents import AGENTS
from aerbench.cli import app
from aerbench.core import ledger, stored
from aerbench.lab.study_file import shipped_studies
from aerbench.suites import SUITES
from aerbench.transforms import TRANSFORMS

PINNED = Path(__file__).with_name("public_surface.txt")
FORMATS = Path(__file__).with_name("formats")
MODULES = ("aerbench", "aerbench.rl", "aerbench.plugin", "aerbench.runtime")
NOT_PROMISED = {"self", "progress", "columns"}
METHODS = {
    "TaskStream": "rows environment close",
    "Environment": "reset bash finish get_reward",
    "Family": "program",
    "Suite": "make open grade budget probes task",
    "Session": "call shell write ask",
    "Key": "stream",
    "Stream": "between choice chance sample shuffled",
    "Observation": "refusal",
    "Module": None,
}
"""None stands for all that are public."""
RESULTS = {
    "Run",
    "ArmSummary",
    "Verdict",
    "Episode",
    "Scores",
    "Spent",
    "Audit",
    "Check",
    "Certified",
    "Certificate",
    "Replayed",
    "Revealed",
    "Exported",
    "Report",
    "Analysis",
    "ArmFigures",
    "Estimate",
    "Comparison",
}
READ = {
    "Task": "public private solution",
    "Record": "submission",
    "Settings": "level",
    "Operation": "number line effect goal verification",
    "Finding": "report layer",
    "Session": "brief tools",
    "Environment": "scores episode",
}
"""Attributes."""
GIVEN = {"Environment", "Session", "Key", "Stream", "Family", "Suite", "Module", *READ}
"""The bench makes these, so their constructors aren't promised."""


def signature(name, function):
    for place, (argument, each) in enumerate(inspect.signature(function).parameters.items()):
        if argument not in NOT_PROMISED:
            kind = f"at {place}" if each.kind == each.POSITIONAL_OR_KEYWORD else each.kind.description
            yield f"{name}({argument}): {kind}{', optional' * (each.default is not each.empty)}"


def fields(kind):
    """Of a result, and of the results within it, which are also the keys of the command's JSON."""
    for inner in typing.get_args(kind):
        yield from fields(inner)
    if dataclasses.is_dataclass(kind) and kind.__name__ in RESULTS:
        for name, inner in typing.get_type_hints(kind).items():
            yield f"{kind.__name__}.{name}"
            yield from fields(inner)


def surface():
    for name, command in typer.main.get_command(app).commands.items():
        yield f"aer {name}"
        yield from (
            f"aer {name} {flag}"
            for each in command.params
            for flag in (*each.opts, *each.secondary_opts)
            if flag[0] == "-"
        )
    names = {"suite": SUITES._own, "agent": AGENTS._own, "transform": TRANSFORMS, "study": shipped_studies()}
    yield from (f"{kind} {name}" for kind, some in names.items() for name in some)
    for module in MODULES:
        for name in import_module(module).__all__:
            value, path = getattr(import_module(module), name), f"{module}.{name}"
            yield path
            if inspect.isfunction(value):
                yield from fields(typing.get_type_hints(value).get("return"))
            if inspect.isfunction(value) or (
                name not in GIVEN and (dataclasses.is_dataclass(value) or name in METHODS)
            ):
                yield from signature(path, value)
            known = {*dir(value), *getattr(value, "__annotations__", ()), "brief"}
            yield from (f"{path}.{each}" for each in READ.get(name, "").split() if each in known)
            if name in METHODS:
                public = [each for each, _ in inspect.getmembers(value, inspect.isfunction) if each[0] != "_"]
                for method in public if METHODS[name] is None else METHODS[name].split():
                    yield f"{path}.{method}"
                    yield from signature(f"{path}.{method}", getattr(value, method))


def test_the_public_surface_is_the_pinned_one():
    pinned, now = set(PINNED.read_text().splitlines()), set(surface())
    assert sorted(pinned - now) == [], "these are promised"
    assert sorted(now - pinned) == [], "run this file, if these are to be promised"


def test_each_format_version_has_its_files():
    assert stored.FORMAT == ledger.FORMAT
    assert {path.name for path in FORMATS.iterdir()} == {f"{n + 1}.tar.xz" for n in range(stored.FORMAT)}


@pytest.mark.parametrize("archive", sorted(FORMATS.iterdir()), ids=lambda path: path.name)
def test_what_a_release_stored_opens_whole(archive, tmp_path):
    """`task` is a `sim`, `run` is an agent's on that task, and `study` is a revealed one of series, on a model."""
    shutil.unpack_archive(archive, tmp_path)
    task, run, study = (tmp_path / name for name in ("task", "run", "study"))
    assert aerbench.grade(task, task / "private" / "solution").score == 1
    for folder, episodes in ((run, 1), (study, 4)):
        replayed = aerbench.replay(folder)
        assert (replayed.difference, replayed.episodes) == (None, episodes)
    assert [arm.score > 0 for arm in aerbench.make_report([run, study], tmp_path / "both.html").arms] == [
        True,
        True,
        False,
    ]
    assert len(aerbench.analyse(study).comparisons) == 1
    assert aerbench.export([run, study], out=tmp_path / "tables").rows["results.jsonl"] == 5


if __name__ == "__main__":
    PINNED.write_text("".join(f"{line}\n" for line in sorted(set(surface()))))
