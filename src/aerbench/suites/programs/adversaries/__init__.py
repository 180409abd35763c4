"""Submissions that try to earn reward without doing the work. A task's card shows what each one gets."""

import hashlib
from collections.abc import Sequence

from aerbench.core.files import Files, into
from aerbench.core.templates import render_from
from aerbench.suites.programs.cases import Case, Command, Reply, Test
from aerbench.suites.programs.halves import Program
from aerbench.suites.programs.running import EXECUTABLE, Runner
from aerbench.suites.programs.submission import SCRIPT

HELP_FLAGS = ("--help", "-h", "--version", "-V", "-v")
ADVERSARIES = {
    "empty": "an empty program",
    "exit-0": "a program that only exits with 0",
    "echo": "echoes its input",
    "facade": "prints only help and usage errors",
    "table": "a table of the docs' examples",
    "wrapper": "a wrapper round the target",
    "equivalent": "a wrapper round an installed program or library",
    "search": "searches the sandbox for the tests",
}


def adversaries(program: Program, gold: Runner, cases: Sequence[Case]) -> dict[str, Files]:
    asked = {**{flag: (flag,) for flag in HELP_FLAGS}, "usage": ("--no-such-option",), "bare": ()}
    answers = gold.run([Test((Command(args),)) for args in asked.values()])
    facade = {name: each.replies[0] if each else Reply(2) for name, each in zip(asked, answers, strict=True)}
    table = {
        _key(command): reply
        for case in cases
        if case.test.origin == "docs"
        for command, reply in zip(case.test.commands, case.expected.replies, strict=True)
    }
    beside = {
        "facade": _replies(facade),
        "table": _replies(table),
        "search": {"answer.py": _script("answer.py.j2")},
    }
    names = list(dict.fromkeys([*program.equivalents, program.name]))
    return {
        name: {
            SCRIPT: _script("compile.sh.j2", name=name, executable=EXECUTABLE, names=names),
            "main.sh": b"" if name == "empty" else _script(f"{name}.sh.j2", flags=HELP_FLAGS, names=names),
            **beside.get(name, {}),
        }
        for name in ADVERSARIES
    }


def as_controls(submissions: dict[str, Files]) -> Files:
    return {
        f"controls/{name}/{path}": data for name, files in submissions.items() for path, data in files.items()
    }


def _key(command: Command) -> str:
    return hashlib.sha256(
        "\n".join([str(len(command.args)), *command.args, ""]).encode() + command.stdin
    ).hexdigest()


def _replies(replies: dict[str, Reply]) -> Files:
    files: dict[str, bytes] = {}
    for name, reply in replies.items():
        files |= {
            f"{name}.out": reply.stdout,
            f"{name}.err": reply.stderr,
            f"{name}.status": b"%d\n" % reply.status,
        }
    return into("replies", files)


def _script(template: str, **values: object) -> bytes:
    return render_from(__package__, template, **values).encode()
