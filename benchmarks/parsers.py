"""Each parser with the code that consumes what it reads, as functions of bytes, and valid inputs for them.

A function may raise AerError, which the command line turns into one message, and nothing else.
"""

import gzip
import hashlib
import json
import os
import shutil
import socket
import struct
import threading
from collections.abc import Callable
from contextlib import closing, suppress
from dataclasses import asdict, dataclass, replace
from functools import partial
from types import SimpleNamespace

import instant_model
import yaml

import aerbench
from aerbench.blueprint import Blueprint, Field, Rule, build, build_leniently
from aerbench.core import stored
from aerbench.core.budget import Budget, Meter
from aerbench.core.evidence import Evidence
from aerbench.core.files import Tree
from aerbench.core.keys import Key
from aerbench.core.ledger import Ledger
from aerbench.core.model import ModelSpec
from aerbench.core.protocols import Checked, Checking
from aerbench.core.scores import Record
from aerbench.core.session import Session
from aerbench.core.task import Settings, Task
from aerbench.lab.commands import Commands, command_names
from aerbench.lab.forge.desk import lines_of, read_tests
from aerbench.models.endpoint import serving
from aerbench.sandbox import calls
from aerbench.sandbox.compiler import compile_c
from aerbench.suites import SUITES
from aerbench.suites.programs import halves
from aerbench.suites.programs.archives import packed, unpacked
from aerbench.suites.programs.cases import Command, Test
from aerbench.suites.programs.claims import CLAIMS, SINGLES, UNCHANGED, calibration
from aerbench.suites.programs.running import Runner
from aerbench.suites.programs.target import Target

SPEC, GRAPH, UNKNOWNS = "semantic_spec.yaml", "evidence_graph.json", "unknowns.yaml"
STAGE = halves.Stage(halves.Program("quiet", variables=("WIDTH",)), {})
TEST = Test((Command(("-n", "a/in.txt"), b"one\n\xff", {"WIDTH": "8"}), Command(("b",))), {"a/in.txt": b"x"})


def as_json(value):
    return json.dumps(value, separators=(",", ":")).encode()


@dataclass(frozen=True)
class Seed:
    name: str
    read: Callable[[bytes], object]
    value: object
    """Bytes, or plain data for `write`."""
    write: Callable[[object], bytes] = as_json


def task_of(suite, level=0, **options):
    settings = SUITES[suite].settled(Settings(level, options=tuple(options.items())))
    return SUITES[suite].make(Key.from_secret("fuzzing"), settings)


def session_on(environment, path):
    path.unlink(missing_ok=True)
    ledger = Ledger(path)
    return Session(
        brief="",
        environment=environment,
        workspace=SimpleNamespace(cpu_seconds=float),
        meter=Meter(Budget(10**9, 10**12, 10**9, 10**9)),
        evidence=Evidence(ledger),
        ledger=ledger,
    )


def run_blueprint(blueprint, runs=()):
    """What a lenient build keeps must build strictly, run, and translate."""
    program = build(build_leniently(blueprint)[0].blueprint)
    machine = program.machine(100_000, forgiving=True)
    machine.load(bytes(range(256)))
    for command in program.commands:
        machine.apply(command)
    machine.store(bytes(256))
    for case in runs:
        program.run(case.args, case.before)
    if program.unit.main:
        compile(program.to_python(), "main.py", "exec")
        program.to_c()


def blueprints(folder):
    def read(runs, data):
        run_blueprint(stored.load(Blueprint, data, name="it"), runs)

    do = "cells[0] = twice(a); b = sum(cells) // a\nfor n in range(3): print(n, word)"
    small = Blueprint(
        (Field("a", 0, 2, decode="raw ^ KEY"), Field("b", 2, bits=(1, 4)), Field("cells", 3, count=4)),
        (Rule("r", "go", "a > 3 and not b", do),),
        "KEY = 7 << 2\ndef twice(x, by=2):\n  y = [x] * by\n  return sum(y)\ndef main(): apply('go')",
        ("word",),
    )
    yield from [Seed("small", partial(read, ()), json.loads(stored.dump(small)))] * 40
    for name in ("sim", "vm", "archive", "events", "menu"):
        grader = SUITES[name].grader(task_of(name))
        value = json.loads(stored.dump(grader.truth.blueprint))
        yield Seed(name, partial(read, grader.tests.cases[:2]), value)


def task_files(folder):
    def read(task, name, data):
        changed = replace(task, private={**task.private, name: data})
        handed_in = {part: text for part, text in task.solution.items() if "/" not in part}
        stored.dump(SUITES[task.card.suite].grade(changed, Record(Tree(handed_in))))

    for task in map(task_of, ("sim", "menu")):
        for name in ("world.json", "tests.json"):
            yield Seed(name, partial(read, task, name), json.loads(task.private[name]))


def submission_reader(task, folder):
    """Through `./check`, and the grading and explaining of an episode that made three experiments."""
    suite = SUITES[task.card.suite]
    handed_in = {name: data for name, data in task.solution.items() if "/" not in name}
    with closing(suite.open(task, 0)) as target:
        session = session_on(target, ledger := folder / "episode.jsonl")
        session._ledger.append("start", {"budget": asdict(task.card.budget)})
        for case in suite.grader(task).tests.cases[:3]:
            session.call("target", case.invocation.arguments())
        session._ledger.append("end", {"spent": asdict(session.spent()), "submission": {}})

    def read(name, data):
        tree = Tree({**handed_in, name: data})
        suite.check(task, Checking(tree, session.evidence, (), (), lambda: 60))
        scores = suite.grade(task, Record(tree, ledger))
        stored.dump(suite.explain(task, Record(tree, ledger)))
        stored.dump(scores)
        return scores.problems

    return read


def submissions(folder):
    task, world = task_of("sim"), task_of("worlds", family="closed")
    read, spec = submission_reader(task, folder), yaml.safe_load(task.solution[SPEC])
    spec["rules"][0] |= {"evidence": "1-2, 3", "confidence": "90%"}
    hypotheses = [
        {"id": "h", "status": "refuted", "rule": spec["rules"][0], "for": [1], "against": "2-3"},
        {"id": "f", "status": "supported", "field": spec["fields"][0], "for": 2},
        {"id": "m", "status": "refuted", "manual": spec["rules"][0]["name"], "against": [1]},
    ]
    graph = {"hypotheses": hypotheses, "experiments": [{"id": 1, "supports": ["h"], "excluded": False}]}
    unknowns = {"bytes": [3, "0x10-0x12"], "commands": ["month"], "questions": ["Why?", {"a": "b"}]}
    yield Seed(SPEC, partial(read, SPEC), task.solution[SPEC])
    for name, value in {SPEC: spec, GRAPH: graph, UNKNOWNS: unknowns}.items():
        yield Seed(name, partial(read, name), value)
    yield Seed("plan.json", partial(read_plan, world), json.loads(world.solution["plan.json"]))
    archive = packed({"compile.sh": b"#!/bin/sh\n", "src/" + "\xe9" * 99: b"int main() {}"})
    yield Seed("tar.gz", read_archive, archive)
    yield Seed("tar", lambda data: read_archive(summed(data)), gzip.decompress(archive).rstrip(b"\0"))


def read_plan(task, data):
    scores = SUITES["worlds"].grade(task, Record(Tree({"plan.json": data})))
    stored.dump(scores)
    return scores.problems


def read_archive(data):
    return unpacked(data, "it", halves.ROOM).problems


def summed(tar):
    """With each header's checksum mended, or no change would get past it."""
    blocks = [tar[at : at + 512].ljust(512, b"\0") for at in range(0, len(tar), 512)]
    return b"".join(
        block[:148] + b"%06o\0 " % (sum(block[:148] + block[156:]) + 256) + block[156:]
        if b"ustar" in block
        else block
        for block in blocks
    )


def chained(lines):
    """With every hash mended, as a forger would."""
    head, whole = b"", []
    for line in lines.splitlines():
        head = hashlib.sha256(head + line[:-1]).hexdigest().encode()
        whole.append(b'%s,"hash":"%s"}\n' % (line[:-1], head))
    return b"".join(whole), head


def as_lines(values):
    return b"\n".join(map(as_json, values if isinstance(values, list) else [values]))


def ledger_reader(run, *, steps=False):
    """Gives the events of the run's one episode too."""
    (ledger,) = run.glob("episodes/*/ledger.jsonl")
    card, events = ledger.with_name("episode.json"), list(map(json.loads, ledger.read_bytes().splitlines()))
    episode, old_head = card.read_bytes(), [event.pop("hash") for event in events][-1].encode()

    def read(data):
        text, head = chained(data)
        ledger.write_bytes(text)
        card.write_bytes(episode.replace(old_head, head))
        (out := run.with_name("out")).mkdir(exist_ok=True)
        try:
            difference = aerbench.replay(run, steps=out / "steps" if steps else None).difference
            aerbench.make_report([run])
            aerbench.export(run, out=out / "export")
            return difference
        finally:
            shutil.rmtree(out)

    return read, events


def ledgers(folder):
    command = (
        "./target new a; mkdir submission; echo 'fields: []' > submission/semantic_spec.yaml; ./target x"
    )
    scripted = {"model": "scripted/careful"}
    for name, options in {
        "worlds": {"agent": "g7", "family": "memory", "transform": "order", **scripted},
        "syn-ledger": {"agent": "g3", "level": None, "transform": "ranking:shuffle", **scripted},
        "sim": {"agent_cmd": command, "conditions": aerbench.Conditions(reset="notes")},
    }.items():
        aerbench.run(name, out=folder / name, secret="fuzzing", jobs=1, count=1, **{"level": 0, **options})
        read, events = ledger_reader(folder / name, steps=name == "worlds")
        assert read(as_lines(events)) is None
        yield Seed(name, read, events, as_lines)


def framed(call):
    """From a command and its arguments, each with the contents of its file or None."""
    parts = []
    for each in call if isinstance(call, list) else [call]:
        data = (each if isinstance(each, str) else json.dumps(each)).encode(errors="surrogatepass")
        parts.append(struct.pack("=i", -1) if each is None else struct.pack("=i", len(data)) + data)
    return struct.pack("=i", 4 + sum(map(len, parts))) + b"".join(parts)


def door_reader(environment, path):
    """The door's own steps, without its socket."""
    commands = Commands(session_on(environment, path), lambda _: Checked("", True, 0))

    def read(data):
        try:
            if calls.request_size(data) != len(data):
                return "the call isn't whole"
            request = calls.decode_request(data)
        except calls.Malformed:
            return "the connection is closed"
        if request.command in command_names(environment.tools):
            calls.encode_reply(request, seen := commands(request))
            return seen.stderr.decode(errors="replace")
        return "no such command"

    return read


def quiet_program():
    return compile_c("int main(void) { return 0; }")


def door_calls(folder):
    world = task_of("worlds", family="tools")
    steps = json.loads(world.solution["plan.json"])["episodes"][0]
    relayed = {"args": ["-n"], "stdin": "0a", "files": {"a/b": "ff"}, "env": {"WIDTH": "8"}}
    uses = {step["tool"]: ["tool", step["tool"], None, "call.json", step["arguments"]] for step in steps}
    aids = [["evidence", "--json", None, "1-2", None], ["evidence", "1", None], ["check", "1", None]]
    for name, environment, own in (
        ("sim", SUITES["sim"].open(task_of("sim"), 0), [["target", "show", None, "a.sav", "\1" * 40]]),
        ("worlds", SUITES["worlds"].open(world, 0), [*uses.values(), ["budget", "--json", None]]),
        ("programs", Target(quiet_program(), STAGE), [[".target", "call.json", relayed]]),
    ):
        read = door_reader(environment, folder / f"{name}.jsonl")
        for call in own * (6 // len(own) or 1) + aids:
            yield Seed(f"{name} {call[0]}", read, call, framed)


class _Provider(instant_model.Server):
    def reply(self, request):
        """In the three formats at once."""
        return {**instant_model.completion({"content": "Yes."}, "stop"), "output": [], "content": []}


def endpoint_reader(model, folder):
    """Sends bytes to a real endpoint, in front of a provider on the loopback."""
    os.environ |= {"OPENAI_API_KEY": "none", "ANTHROPIC_API_KEY": "none", "no_proxy": "127.0.0.1"}
    provider = _Provider(0)
    threading.Thread(target=provider.serve_forever, daemon=True).start()
    spec = ModelSpec(model, base_url=f"http://127.0.0.1:{provider.server_port}")
    listener, escaped = socket.create_server(("127.0.0.1", 0)), []
    threading.excepthook = lambda raised: escaped.append(raised.exc_value)

    def read(data):
        session = session_on(SimpleNamespace(tools=()), folder / "endpoint.jsonl")
        escaped.clear()
        with closing(session._ledger), serving(listener, spec, session, lambda: None) as endpoint:
            with socket.create_connection(listener.getsockname()) as client, client.makefile("rb") as file:
                with suppress(OSError):
                    client.sendall(data)
                    client.shutdown(socket.SHUT_WR)
                reply = file.read()
            try:
                endpoint.raise_failure()
            except aerbench.AerError as error:
                raise AssertionError("a request ended the episode") from error
        if escaped:
            raise escaped[0]
        assert reply or not data.partition(b"\n")[0].decode("latin-1").strip(), "there was no reply"
        return "" if reply.startswith(b"HTTP/1.1 200") else reply.decode(errors="replace")

    return read


def posted(route, body):
    data = body if isinstance(body, bytes) else as_json(body)
    head = f"POST /v1/{route} HTTP/1.1\r\nanthropic-beta: a\r\nContent-Length: {len(data)}\r\n\r\n"
    return head.encode() + data


def requests(folder):
    call = {"name": "bash", "arguments": "{}"}
    image = {"type": "image_url", "image_url": {"url": "data:image/png;base64,AA=="}}
    chat = [
        {"role": "user", "content": [{"type": "text", "text": "Hello"}, image]},
        {"role": "assistant", "reasoning": "Hm.", "tool_calls": [{"id": "c", "function": call}]},
        {"role": "tool", "tool_call_id": "c", "content": "done"},
    ]
    items = [
        {"role": "user", "content": "Hello"},
        {"type": "reasoning", "summary": [{"text": "Hm."}]},
        {"type": "function_call", "call_id": "c", **call},
        {"type": "function_call_output", "call_id": "c", "output": "done"},
    ]
    blocks = [
        {"role": "assistant", "content": [{"type": "tool_use", "id": "c", "name": "bash", "input": {}}]},
        {"role": "user", "content": [{"type": "tool_result", "tool_use_id": "c", "content": "done"}]},
    ]
    tools = [{"type": "function", "function": {"name": "bash"}}]
    for model, route, body in (
        ("openai/x", "chat/completions", {"messages": chat, "tools": tools, "max_tokens": 9, "n": 1}),
        ("openai-responses/x", "responses", {"input": items, "tools": tools, "max_output_tokens": 99}),
        ("anthropic/x", "messages", {"messages": blocks, "system": "Be.", "thinking": {"budget_tokens": 9}}),
    ):
        read = endpoint_reader(model, folder)
        yield Seed(f"{route} as HTTP", read, posted(route, body))
        yield Seed(route, read, {**body, "stream": False, "seed": 1}, partial(posted, route))


def claims_reader(binary):
    private = {halves.GOLD: binary, UNCHANGED: binary, f"{SINGLES}/1": binary}
    task = Task(halves.card_for("quiet"), halves.public_half(STAGE, {}, is_mutated=True), private)
    return lambda data: calibration(task, {CLAIMS: data}, ())[1]


def test_files(folder):
    runner = Runner.of_binary(binary := quiet_program(), STAGE)

    def read(data):
        """What is taken must run, and be written and stored again."""
        tests, problems = read_tests(data, STAGE.program, "given")
        "".join(problems).encode()
        assert read_tests(lines_of(tests), STAGE.program, "given") == (tests, [])
        for test in tests[:1]:
            assert stored.load(Test, stored.dump(test), name="it") == test
            runner.run([test])

    lines = [json.loads(line) for line in lines_of([TEST, Test((Command(),))]).splitlines()]
    yield from [Seed("tests.jsonl", read, lines, as_lines)] * 20
    claims = [{"args": ["-n", "1"], "stdin": "a\n", "stdout": "b\n", "confidence": 0.9}]
    yield Seed(CLAIMS, claims_reader(binary), claims)
    yield Seed(CLAIMS, claims_reader(binary), yaml.safe_dump(claims).encode())


PARSERS = {
    "blueprint": blueprints,
    "task": task_files,
    "submission": submissions,
    "ledger": ledgers,
    "socket": door_calls,
    "endpoint": requests,
    "tests": test_files,
}
