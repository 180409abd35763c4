"""`vm`: the Wren-16, a small machine with a secret instruction set."""

import re
from collections.abc import Iterator, Mapping, Sequence

from aerbench.blueprint import Step
from aerbench.core.files import Files
from aerbench.core.invocation import Invocation
from aerbench.core.keys import Stream
from aerbench.core.task import Settings
from aerbench.suites.archaeology.circuit.model import Play
from aerbench.suites.archaeology.examiner import Examiner
from aerbench.suites.archaeology.hidden import Behaviour
from aerbench.suites.archaeology.host import Host
from aerbench.suites.archaeology.templates import render
from aerbench.suites.archaeology.vm.assembler import Assembler, listings
from aerbench.suites.archaeology.vm.behaviours import machine_behaviours
from aerbench.suites.archaeology.vm.design import COMMAND, base_design
from aerbench.suites.archaeology.vm.encoding import Encoding
from aerbench.suites.archaeology.vm.grammar import drawn_count
from aerbench.suites.archaeology.vm.probes import Prober
from aerbench.suites.archaeology.vm.rule_tests import rule_behaviours
from aerbench.suites.archaeology.vm.runs import STATE, running, state_path, steps_of, taking
from aerbench.suites.archaeology.vm.storage import SIGNATURE
from aerbench.suites.archaeology.vm.worlds import (
    CUES,
    MAX_PROGRAM_BYTES,
    MAX_STEPS,
    base_world,
    instruction_set,
    mutated_world,
)
from aerbench.suites.archaeology.world import FULL_LEVEL, World

_ACTIONS_TO_SWEEP = 1200
_ACTIONS_PER_OPCODE = 60


class Vm(Host):
    name = "vm"
    summary = "a 16-bit machine: recover its encoding, opcodes, flags and saved state"
    path = STATE
    cue = (
        f"Its *cue* is the step's opcode, whatever the operands. Only {', '.join(f'`{name}`' for name in CUES)} "
        "are cues, and its tests run no others."
    )
    sweep_actions = 320
    commands: Mapping[str, Sequence[str]] = {COMMAND: ("code",)}
    wanted_checksum: re.Pattern[bytes] | None = re.compile(rb"should be ([0-9a-fA-F]{4})\b")

    def own_actions(self, settings: Settings) -> int:
        opcodes = len(base_design(settings.level).opcodes) + drawn_count(settings)
        return round(_ACTIONS_TO_SWEEP + _ACTIONS_PER_OPCODE * opcodes, -2)

    def base(self, settings: Settings) -> World:
        return base_world(settings)

    def mutated(self, settings: Settings, stream: Stream) -> World:
        return mutated_world(settings, stream)

    def own_text(self, template: str, settings: Settings) -> str:
        design = base_design(settings.level)
        return render(
            template,
            design=design,
            world=base_world(settings),
            full=settings.level >= FULL_LEVEL,
            flags=design.flags,
            undocumented=drawn_count(settings),
            max_steps=MAX_STEPS,
            max_bytes=MAX_PROGRAM_BYTES,
            functions=instruction_set(design),
            listings=listings(settings.level),
            signature=SIGNATURE.decode(),
        )

    def samples(self, examiner: Examiner, stream: Stream) -> Files:
        assembler, texts = Assembler(examiner.world), listings(examiner.settings.level)
        return {f"{name}.bin": assembler.assemble(text) for name, text in texts.items()}

    def subject(self, args: Sequence[str]) -> str | None:
        return state_path(args)

    def steps(self, invocation: Invocation) -> Sequence[Step] | None:
        return steps_of(invocation)

    def played(self, examiner: Examiner, play: Play) -> Invocation:
        encoding = Encoding.of(examiner.world.blueprint)
        code = b"".join(encoding.instruction(int(op), 1, 2) for op in play.cues)
        return running(code, examiner.file(play.values), len(play.cues))

    def own_behaviours(self, examiner: Examiner, stream: Stream) -> list[Behaviour]:
        return [*rule_behaviours(examiner, stream), *machine_behaviours(examiner, stream)]

    def own_ordinary(self, examiner: Examiner, stream: Stream) -> list[Invocation]:
        return Prober(examiner, stream).sweep()

    def own_experiments(self, examiner: Examiner, stream: Stream, rule: int | None) -> Iterator[Invocation]:
        prober = Prober(examiner, stream)
        return map(prober.run, prober.endless(rule))

    def invocation(self, file: bytes, steps: Sequence[Step]) -> Invocation | None:
        return taking(file, steps)
