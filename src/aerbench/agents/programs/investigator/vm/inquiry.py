"""The stages of the inquiry, in order. Whatever was found before a stop is kept."""

from collections.abc import Callable
from dataclasses import dataclass, field
from random import Random

from ..checksum import learn_envelope
from ..target import Stopped, Target
from .bench import Bench
from .encoding import MASKS, WORD_BYTES, Encoding, learn_encoding
from .fitting import Rule, fit_decoy, fit_opcode
from .hidden import find_carry, find_decoys, find_words
from .screen import shown_variables
from .trials import COUNTER_MASK, Experimenter, Trial

_PLAIN_TRIALS = 10


@dataclass
class Findings:
    bench: Bench | None = None
    title: str = ""
    rules: list[Rule] = field(default_factory=list)
    unexplained: list[int] = field(default_factory=list)
    """The opcodes that do something, though no hypothesis says what."""
    idle: dict[int, list[Trial]] = field(default_factory=dict)
    """The opcodes that do nothing, with the trials that showed it."""
    stopped: str = ""


def investigate(
    target: Target, sample: bytes, draft: Callable[[Findings], None] = lambda _: None
) -> Findings:
    findings, random = Findings(), Random(0)
    try:
        start = target.run("new").file
        findings.bench = bench = Bench(target, start, learn_envelope(target, "show", start, random), random)
        findings.title = bench.show(start).stdout.partition("\n")[0]
        bench.variables += shown_variables(bench)
        bench.variables += find_decoys(bench)
        encoding = learn_encoding(bench, sample)
        findings.rules.append(_fetch(bench, encoding))
        draft(findings)
        _learn_opcodes(Experimenter(bench, encoding), findings)
    except Stopped as reason:
        findings.stopped = str(reason)
    return findings


def _fetch(bench: Bench, encoding: Encoding) -> Rule:
    cut_short = bench.step(bench.file({"pc": 0, "status": 0}), bytes(WORD_BYTES - 1))
    lines = [
        "op = -1",
        f"if status == 0 and len(code) < {WORD_BYTES} * (pc + 1):",
        f"    status = {bench.read(cut_short.file)['status']}",
        "if status == 0:",
        f"    word = get_int(code, {WORD_BYTES} * pc, {WORD_BYTES}, '{encoding.order}')",
        *(f"    {part} = word >> {encoding.shifts[part]} & {mask}" for part, mask in MASKS.items()),
        f"    pc = (pc + 1) & {COUNTER_MASK}",
    ]
    return Rule("fetch", "True", "\n".join(lines), (*encoding.evidence, cut_short.number))


def _learn_opcodes(experimenter: Experimenter, findings: Findings) -> None:
    bench = experimenter.bench
    trials = {}
    for op in range(MASKS["op"] + 1):
        if idle := experimenter.idle_trials(op):
            findings.idle[op] = idle
        else:
            trials[op] = experimenter.plain(op, _PLAIN_TRIALS)
    everything = [trial for tried in trials.values() for trial in tried]
    bench.variables += list(find_words(experimenter, trials))
    bench.variables += find_carry(bench, everything)
    for op, tried in trials.items():
        if rule := fit_opcode(bench, op, [*tried, *experimenter.extreme(op)]):
            findings.rules.append(rule)
        else:
            findings.unexplained.append(op)
    decoys = [variable for variable in bench.variables if variable.role == "decoy"]
    findings.rules += filter(None, (fit_decoy(bench, decoy, everything) for decoy in decoys))
