"""Tries each limit at ten times the usual size, at the limit and just past it, each in a child under a cap.

    python benchmarks/limits.py [WORD]...

It prints the table of docs/limits.md, or the rows that hold one of the words. An input must be taken up to its
limit and refused past it, or the row says what happened and the exit status is 1.
"""

import gzip
import multiprocessing
import os
import resource
import sys
import tarfile
import tempfile
import time
from collections.abc import Callable
from dataclasses import dataclass
from functools import cache
from pathlib import Path

import parsers
from parsers import GRAPH, SPEC, STAGE, UNKNOWNS, as_json, as_lines, framed, posted

import aerbench
from aerbench.agents.harness_files import read_harness_file
from aerbench.blueprint import Blueprint, Rule, build
from aerbench.core import stored
from aerbench.core.files import read_tree, write_tree
from aerbench.core.task import Card
from aerbench.lab.forge.desk import read_tests
from aerbench.lab.forge.fetching import read_source
from aerbench.lab.ledger_shapes import require_sound
from aerbench.lab.study_file import read_study
from aerbench.stats.tables.columns import Columns
from aerbench.stats.tables.files import read_sheet
from aerbench.suites import SUITES
from aerbench.suites.programs.target import Target
from aerbench.suites.questions.documents.corpus import read_corpus, stamps_of
from aerbench.suites.questions.documents.table import read_questions
from aerbench.transforms.written.files import transform_in

CAP_BYTES = 3 * 2**30
CAP_SECONDS = 60
KIB, MIB = 2**10, 2**20


@dataclass(frozen=True)
class Limit:
    what: str
    usual: int
    most: int
    refusal: str
    """Words of what is said past it."""
    attempt: Callable[[int], object]
    """Makes an input of this size and gives it to the bench, in an empty current folder. Returns what was said."""


@cache
def task(suite):
    return parsers.task_of(suite, **{"family": "tools"} if suite == "worlds" else {})


def saved(name, data):
    Path(name).write_bytes(data)
    return Path(name)


def folder_of(files):
    write_tree(Path("folder"), files)
    return Path("folder")


def numbered(count, data=b""):
    return {f"{n}.txt": data for n in range(count)}


def filling(size, piece):
    """Files of this many bytes in all."""
    return {f"{at}.txt": b"x" * min(piece, size - at) for at in range(0, size, piece)}


def nested(depth):
    return b"[" * depth + b"]" * depth


def handed_in(name, data):
    return parsers.submission_reader(task("sim"), Path())(name, data)


def with_numbers(count):
    return handed_in(GRAPH, as_json({"hypotheses": [{"status": "supported", "for": f"1-{count}"}]}))


def with_aliases(size):
    return handed_in(UNKNOWNS, b"questions: [&a " + b"x" * 1004 + b", *a" * (size // KIB - 1) + b"]")


def graded(**sections):
    return handed_in(SPEC, as_json(sections))


def rules(count, do="pass"):
    return [{"command": "month", "do": do}] * count


def code(size):
    return ("x=1\n" * size)[: size - size % 4].ljust(size)


def built(do="pass", functions="", fields=()):
    build(Blueprint(fields, (Rule("r", "go", "", do),), functions)).machine().apply("go")


def call_chain(depth):
    built(f"f{depth}()", "def f1(): pass\n" + "".join(f"def f{n + 1}(): f{n}()\n" for n in range(1, depth)))


def tar_of(files, header=""):
    def entry(name, data):
        member = tarfile.TarInfo(name)
        member.size, member.pax_headers = len(data), {"comment": header} if header else {}
        return member.tobuf() + data + bytes(-len(data) % 512)

    return parsers.read_archive(b"".join(gzip.compress(entry(*each), 1) for each in files.items()))


def called(suite, *call):
    world = (
        Target(parsers.quiet_program(), STAGE) if suite == "programs" else SUITES[suite].open(task(suite), 0)
    )
    return parsers.door_reader(world, Path("ledger"))(framed(list(call)))


def asked(body, route="chat/completions"):
    model = "openai-responses/x" if route == "responses" else "openai/x"
    return parsers.endpoint_reader(model, Path())(posted(route, body))


def with_answers(size):
    """Many answers to one long call."""
    answers = b',{"role":"tool","tool_call_id":"c"}' * (size // 400)
    form = b'{"messages":[{"role":"assistant","tool_calls":[{"id":"c","function":{"arguments":"%s"}}]}%s]}'
    return asked((form % (b"x" * (size // 2), answers)).ljust(size))


def in_a_ledger(value):
    start = {"n": 0, "kind": "start", "format": 1, "task": "t", "arm": "a", "seed": 0, "transforms": []}
    start["budget"] = dict.fromkeys(("seconds", "tokens", "cpu_seconds", "actions"), 1)
    lines = as_json(start) + b'\n{"n":1,"kind":"note","seconds":0,"text":%s}' % value
    path = saved("ledger", parsers.chained(lines)[0])
    del lines, value
    require_sound(path)


def in_a_card(value, size=0):
    card = b'{"format":1,"id":"a","suite":"s","settings":{},"budget":%s,"more":%s}'
    budget = as_json(dict.fromkeys(("seconds", "tokens", "cpu_seconds", "actions"), 1))
    stored.read(Card, saved("task.json", (card % (budget, value)).ljust(size)))


def empties(count):
    return b"[" + b"{}," * (count - 1) + b"{}]"


def tests_in(lines):
    return read_tests(lines, STAGE.program, "given")[1]


def studied(arms=1, count=1):
    entries = [{"name": f"a{n}", "agent": "nothing"} for n in range(arms)]
    read_study(saved("study.yaml", as_json({"tasks": {"suite": "sim", "count": count}, "arms": entries})))


def table(name, data):
    read_sheet(saved(name, data), Columns(), "utf-8")


def wide_table(cells):
    header = b"task,score" + b"".join(b",c%d" % n for n in range(98))
    table("t.csv", header + (b"\n" + b"10," * 99 + b"10") * (cells // 100) + b"\na,1" * bool(cells % 100))


def questions(count):
    rows = b"".join(b"What is %d?,%d\n" % (n, n) for n in range(count))
    read_questions(saved("q.csv", b"question,answer\n" + rows), "utf-8", None)


def documents(files):
    read_corpus(folder := folder_of(files), stamps_of(folder))


def in_folder(files):
    return read_tree(folder_of(files)).problems


def planned(size):
    return parsers.read_plan(
        task("worlds"), (b'{"episodes":[' + b"[]," * (size // 3 - 6) + b"[]]}").ljust(size)
    )


def planned_in_folder(size):
    return in_folder({"plan.json": bytes(size)}) or planned(size)


def forged(files):
    read_source(str(folder_of(files)), Path("out"))


LIMITS = [
    Limit("a submission: entries", 10, 2000, "count of files", lambda n: in_folder(numbered(n))),
    Limit("a submission: depth", 1, 16, "nested more", lambda n: in_folder({"a/" * n + "a": b""})),
    Limit("a submission: bytes", 50 * KIB, 32 * MIB, "folder past", lambda n: in_folder(filling(n, MIB))),
    Limit("`plan.json`: bytes", 5 * KIB, 8 * MIB, "larger than", planned_in_folder),
    Limit(
        "YAML: bytes",
        5 * KIB,
        MIB,
        "larger than",
        lambda n: handed_in(SPEC, (b"rules:\n" + b"- {a: b}  # none\n" * (n // 17 - 1)).ljust(n)),
    ),
    Limit("YAML: depth", 2, 20, "nested more", lambda n: handed_in(UNKNOWNS, b"bytes: " + nested(n - 1))),
    Limit(
        "YAML: bytes once aliases are followed",
        5 * KIB,
        4 * MIB - KIB,
        "too many values",
        lambda n: with_aliases(n + KIB - 1),
    ),
    Limit(
        "YAML: `%TAG` directives",
        1,
        100,
        "directives",
        lambda n: handed_in(UNKNOWNS, b"".join(b"%%TAG !a%d! b\n" % at for at in range(n)) + b"---"),
    ),
    Limit("evidence numbers", 1000, 300_000, "the file past", with_numbers),
    Limit(
        "a specification: fields",
        20,
        2000,
        "only the first",
        lambda n: graded(fields=[{"offset": at} for at in range(n)]),
    ),
    Limit("a specification: rules", 30, 5000, "only the first", lambda n: graded(rules=rules(n))),
    Limit(
        "a specification: definitions",
        10,
        2000,
        "only the first",
        lambda n: graded(functions="".join(f"def f{at}(): pass\n" for at in range(n))),
    ),
    Limit(
        "a specification: characters in a rule",
        100,
        20_000,
        "the limit is",
        lambda n: graded(rules=rules(1, code(n))),
    ),
    Limit(
        "a specification: characters in `functions`",
        2000,
        200_000,
        "the limit is",
        lambda n: graded(functions=("def f():\n" + " x=1\n" * (n // 5 - 2)).ljust(n)),
    ),
    Limit(
        "a specification: characters in all",
        5000,
        300_000,
        "the whole past",
        lambda n: graded(rules=rules(n // 1000, code(996)) + rules(n % 1000)),
    ),
    Limit(
        "a specification: items of an array",
        8,
        65_536,
        "`count` must",
        lambda n: graded(fields=[{"offset": 0, "count": n}]),
    ),
    Limit(
        "a specification: items of all arrays",
        50,
        262_144,
        "the arrays past",
        lambda n: graded(
            fields=[{"offset": at % 2**18, "count": min(n - at, 2**16)} for at in range(0, n, 2**16)]
        ),
    ),
    Limit("code: nested calls", 3, 48, "nested too", lambda n: built("x = " + "abs(" * n + "1" + ")" * n)),
    Limit(
        "code: nested loops",
        1,
        12,
        "loops are nested",
        lambda n: built("".join(" " * at + "for i in range(1):\n" for at in range(n)) + " " * n + "pass"),
    ),
    Limit("code: depth of calls", 2, 24, "calls go more", call_chain),
    Limit(
        "an archive: entries",
        50,
        20_000,
        "holds over",
        lambda n: tar_of({f"{at}/" + "a/" * 30 + "a" * 200: b"" for at in range(n)}),
    ),
    Limit("an archive: depth", 3, 32, "deep", lambda n: tar_of({"a/" * n + "a": b""})),
    Limit("an archive: bytes unpacked", MIB, 256 * MIB, "holds over", lambda n: tar_of(filling(n, 8 * MIB))),
    Limit(
        "an archive: bytes of a member's attributes",
        100,
        15 * KIB,
        "damaged",
        lambda n: tar_of({"a": b""}, "x" * (n - 15)),
    ),
    Limit(
        "`changes.yaml`: entries",
        5,
        100,
        "at most",
        lambda n: parsers.claims_reader(parsers.quiet_program())(as_json([{"confidence": 1}] * n)),
    ),
    Limit("`./target`: arguments", 3, 64, "closed", lambda n: called("sim", "target", *["a", None] * n)),
    Limit(
        "`./target`: bytes of arguments",
        20,
        4 * KIB,
        "more than",
        lambda n: called("sim", "target", "a" * n, None),
    ),
    Limit(
        "`./target`: bytes of files",
        200,
        16 * KIB,
        "more than",
        lambda n: called("sim", "target", "a", "x" * n),
    ),
    Limit(
        "a real program's `./target`: bytes",
        KIB,
        256 * KIB,
        "more than",
        lambda n: called("programs", ".target", "call", {"args": [], "stdin": "00" * (n - 1)}),
    ),
    Limit(
        "a real program's `./target`: files",
        2,
        500,
        "more than",
        lambda n: called("programs", ".target", "call", {"args": [], "files": numbered(n, "")}),
    ),
    Limit(
        "`./tool`: bytes",
        100,
        MIB,
        "closed",
        lambda n: called(
            "worlds",
            "tool",
            "finish_work",
            None,
            "call",
            (b'{"a":%s}' % empties(n // 3 - 3)).decode().ljust(n),
        ),
    ),
    Limit(
        "`./tool`: depth",
        1,
        32,
        "nested more",
        lambda n: called("worlds", "tool", "finish_work", None, (b'{"a":%s}' % nested(n - 1)).decode(), None),
    ),
    Limit("a request: bytes", 400 * KIB, 32 * MIB, "longer than", with_answers),
    Limit(
        "a request: keys and values",
        2000,
        500_000,
        "keys and values",
        lambda n: asked(b'{"messages":%s}' % empties(n - 3)),
    ),
    Limit(
        "the same, as one turn of the model's",
        2000,
        500_000,
        "keys and values",
        lambda n: asked({"input": [{"type": "a_call"}] * (n // 3 - 1) + [0] * (n % 3)}, "responses"),
    ),
    Limit("a request: depth", 8, 100, "nested too", lambda n: asked(b'{"a":%s}' % nested(n - 1))),
    Limit(
        "`tests.jsonl`: tests", 500, 10_000, "more than", lambda n: tests_in(as_lines([{"args": ["a"]}] * n))
    ),
    Limit(
        "`tests.jsonl`: commands in a test",
        2,
        100,
        "commands",
        lambda n: tests_in(b'{"then":%s}' % empties(n - 1)),
    ),
    Limit(
        "`tests.jsonl`: keys and values in a test",
        20,
        10_000,
        "keys and values",
        lambda n: tests_in(as_json({"args": [""] * (n - 3)})),
    ),
    Limit(
        "a ledger's event: bytes",
        20 * KIB,
        256 * MIB,
        "too much",
        lambda n: in_a_ledger(b'"%s"' % (b"x" * (n - 118))),
    ),
    Limit(
        "a ledger's event: keys and values",
        100,
        5_000_000,
        "too much",
        lambda n: in_a_ledger(empties(n - 11)),
    ),
    Limit("a ledger's event: depth", 6, 128, "nested more", lambda n: in_a_ledger(nested(n - 1))),
    Limit("a stored file: bytes", MIB, 256 * MIB, "larger than", lambda n: in_a_card(b"0", n)),
    Limit(
        "a stored file: keys and values",
        100_000,
        10_000_000,
        "more than",
        lambda n: in_a_card(empties(n - 21)),
    ),
    Limit("a stored file: depth", 6, 201, "recursion", lambda n: in_a_card(nested(n - 1))),
    Limit("a study: arms", 8, 1000, "at most", studied),
    Limit("a study: episodes", 1000, 10_000_000, "10,000,000", lambda n: studied(count=n)),
    Limit(
        "a harness: bytes",
        5 * KIB,
        512 * KIB,
        "may hold",
        lambda n: (
            read_harness_file(
                folder_of({f"hooks/h{at}.py": code(min(n - at, 2**17)).encode() for at in range(0, n, 2**17)})
            )
            and None
        ),
    ),
    Limit(
        "a transform: bytes", KIB, 64 * KIB, "larger than", lambda n: transform_in("t.py", b"#" * n) and None
    ),
    Limit(
        "a table: bytes",
        MIB,
        100 * MIB,
        "is over",
        lambda n: table("t.csv", b"task,score\na,".ljust(n, b"1")),
    ),
    Limit(
        "a table: rows", 10_000, 2_000_000, "has over", lambda n: table("t.csv", b"task,score" + b"\na,1" * n)
    ),
    Limit("a table: cells", 100_000, 20_000_000, "has over", wide_table),
    Limit(
        "a table as JSON: rows",
        10_000,
        2_000_000,
        "has over",
        lambda n: table("t.jsonl", b'{"task":"a","score":1}\n' * n),
    ),
    Limit("questions", 250, 100_000, "Give from", questions),
    Limit("documents", 700, 100_000, "more than", lambda n: documents(numbered(n))),
    Limit("a document: bytes", 500 * KIB, 64 * MIB, "is over", lambda n: documents(filling(n, n))),
    Limit("a source to forge: files", 200, 10_000, "more than", lambda n: forged(numbered(n))),
    Limit("a source to forge: bytes", 2 * MIB, 128 * MIB, "more than", lambda n: forged(filling(n, MIB))),
]


def attempt(limit, size, folder, pipe):
    os.chdir(folder)
    for kind, most in ((resource.RLIMIT_DATA, CAP_BYTES), (resource.RLIMIT_CPU, CAP_SECONDS)):
        resource.setrlimit(kind, (most, resource.getrlimit(kind)[1]))
    started = time.process_time()
    try:
        verdict = "refused" if limit.refusal in str(limit.attempt(size)) else "taken"
    except aerbench.AerError as error:
        verdict = "refused" if limit.refusal in str(error) else str(error)[:100]
    except Exception as error:
        verdict = repr(error)[:100]
    pipe.send(
        (verdict, time.process_time() - started, resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / KIB)
    )


def measured(limit, size):
    """A cell of the table, and whether all went as it should."""
    context = multiprocessing.get_context("fork")
    ours, theirs = context.Pipe(duplex=False)
    with tempfile.TemporaryDirectory() as folder:
        child = context.Process(target=attempt, args=(limit, size, folder, theirs))
        child.start()
        child.join(3 * CAP_SECONDS)
        child.kill()
        child.join()
    if not ours.poll():
        return "**past the cap**", False
    verdict, seconds, mib = ours.recv()
    is_right = verdict == ("taken" if size <= limit.most else "refused")
    return f"{seconds:.1f} s, {mib:,.0f}" + f" **{verdict}**" * (not is_right), is_right


def shown(size, what):
    unit = next((each for each in (MIB, KIB) if "bytes" in what and size % each == 0), 1)
    return f"{size // unit:,}" + {MIB: " MiB", KIB: " KiB", 1: ""}[unit]


def main(words):
    task("sim"), task("worlds")
    failures = 0
    print(
        "| input | usual | limit | ten times the usual | at the limit | just past it |\n" + "|---" * 6 + "|"
    )
    for limit in (each for each in LIMITS if not words or any(word in each.what for word in words)):
        cells = [measured(limit, size) for size in (10 * limit.usual, limit.most, limit.most + 1)]
        failures += sum(not is_right for _, is_right in cells)
        sizes = [shown(size, limit.what) for size in (limit.usual, limit.most)]
        print("|", " | ".join([limit.what, *sizes, *(text for text, _ in cells)]), "|", flush=True)
    return int(bool(failures))


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))
