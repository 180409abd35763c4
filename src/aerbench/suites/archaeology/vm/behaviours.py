"""Hidden tests of what the machine does besides single instructions."""

from collections.abc import Iterator

from aerbench.core.invocation import Invocation
from aerbench.core.keys import Stream
from aerbench.suites.archaeology.examiner import Examiner
from aerbench.suites.archaeology.hidden import ALL_LINES, Behaviour, Check, Kind
from aerbench.suites.archaeology.vm.assembler import Assembler, listings
from aerbench.suites.archaeology.vm.encoding import IDLE, MAX_INSTRUCTIONS, Encoding, opcode_numbers
from aerbench.suites.archaeology.vm.probes import Prober
from aerbench.suites.archaeology.vm.runs import PROGRAM, STATE, running, showing
from aerbench.suites.archaeology.vm.worlds import MAX_PROGRAM_BYTES, MAX_STEPS

_DRAWN_PROGRAMS = 3
_OPCODES_IN_A_PROGRAM = 6
_DRAWN_STEPS = 40


def machine_behaviours(examiner: Examiner, stream: Stream) -> Iterator[Behaviour]:
    new = examiner.record(Invocation(("new", STATE)))
    yield Behaviour("new state", 2, (_whole(examiner, new, "seen_like"),))
    yield from _screen(examiner, stream)
    if examiner.world.checksum:
        yield _checksum(examiner, stream, new)
    yield _refusals(examiner)
    assembler = Assembler(examiner.world)
    samples = {name: assembler.assemble(text) for name, text in listings(examiner.settings.level).items()}
    yield _resumed(examiner, stream, samples["fibonacci"])
    for name, code in samples.items():
        run = running(code, _busy(examiner, stream), MAX_STEPS)
        yield Behaviour(f"sample {name}", 1, (_trace(examiner, run, "whole_trace"),))
    for number in range(1, _DRAWN_PROGRAMS + 1):
        run = running(_any_program(examiner, stream), _busy(examiner, stream), _DRAWN_STEPS)
        yield Behaviour(f"drawn program {number}", 1, (_trace(examiner, run, "combination"),))


def _whole(examiner: Examiner, case: int, kind: Kind) -> Check:
    return Check(case, kind, {STATE: examiner.world.content_mask}, ALL_LINES)


def _trace(examiner: Examiner, run: Invocation, kind: Kind) -> Check:
    """Every line and every bit, but for the decoys and the checksum, which have behaviours of their own."""
    decoys = sum(field.mask for field in examiner.world.variables if field.role == "decoy")
    return Check(examiner.record(run), kind, {STATE: examiner.world.content_mask & ~decoys}, ALL_LINES)


def _busy(examiner: Examiner, stream: Stream) -> bytes:
    """Ready to run from the first instruction, with everything else drawn."""
    ready = {name: 0 for name in ("pc", "status", "depth") if name in examiner.world.ends}
    return examiner.edited(examiner.any_file(stream), ready)


def _any_program(examiner: Examiner, stream: Stream) -> bytes:
    """Of a few opcodes, so that one wrong opcode seldom spoils it, and without `halt`, so that it goes far."""
    blueprint = examiner.world.blueprint
    going = [
        op
        for index, op in opcode_numbers(examiner.world.own_rules).items()
        if blueprint.rules[index].name != "op_halt"
    ]
    ops, encoding = stream.sample(going, _OPCODES_IN_A_PROGRAM), Encoding.of(blueprint)
    return b"".join(
        encoding.instruction(stream.choice(ops), *(stream.between(0, top) for top in (7, 7, 0xFFFF)))
        for _ in range(MAX_INSTRUCTIONS)
    )


def _screen(examiner: Examiner, stream: Stream) -> Iterator[Behaviour]:
    world = examiner.world
    letters = {"ram": [31, 32, 126, 127, 0x141, *(stream.between(33, 125) for _ in range(11))]}
    drawn = examiner.edited(examiner.any_file(stream), letters if "ram" in world.ends else {})
    cases: list[tuple[int, Kind]] = [(examiner.record(showing(drawn)), "combination")]
    cases += [(examiner.record(showing(file)), "boundary") for file in examiner.extreme_files()]
    topics = {field.shown_as: f"{field.shown_as}:" for field in world.variables if field.shown_as}
    topics["title"] = "=="
    for name, topic in (topics | {"text": "["} if "ram" in world.ends else topics).items():
        yield Behaviour(f"screen {name}", 0.5, tuple(Check(n, kind, topics=(topic,)) for n, kind in cases))


def _checksum(examiner: Examiner, stream: Stream, new: int) -> Behaviour:
    checks = [Check(new, "mutation", signed=True)]
    prober = Prober(examiner, stream)
    for op in IDLE:
        run = prober.run(prober.plain(op))
        damaged = bytearray(run.files[STATE])
        damaged[stream.choice(examiner.world.variables).offset or 0] ^= 1 << stream.between(0, 7)
        refused = examiner.record(running(run.files[PROGRAM], bytes(damaged)))
        checks += [
            Check(examiner.record(run), "mutation", signed=True),
            _whole(examiner, refused, "negative_control"),
        ]
    return Behaviour("checksum", 4, tuple(checks))


def _refusals(examiner: Examiner) -> Behaviour:
    file, code = examiner.file({}), bytes(MAX_PROGRAM_BYTES)
    refused = [
        running(code, file, 0),
        running(code, file, MAX_STEPS + 1),
        running(code + b"\0", file),
        Invocation(running(code, file).args, {STATE: file}),
        *map(showing, examiner.foreign_files()),
        Invocation(("show", STATE)),
    ]
    checks = tuple(_whole(examiner, examiner.record(run), "negative_control") for run in refused)
    return Behaviour("refusals", 1, checks)


def _resumed(examiner: Examiner, stream: Stream, code: bytes) -> Behaviour:
    """A program in one run, then paused and resumed from its saved state."""
    file, first, second = _busy(examiner, stream), stream.between(8, 30), stream.between(8, 30)
    whole = _trace(examiner, running(code, file, first + second), "metamorphic")
    half = _trace(examiner, running(code, file, first), "metamorphic")
    rest = running(code, examiner.cases[half.case].after(STATE) or file, second)
    return Behaviour("pause and resume", 1, (whole, half, _trace(examiner, rest, "metamorphic")))
