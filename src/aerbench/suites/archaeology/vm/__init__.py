"""`vm`: the Wren-16, a small machine with a secret instruction set."""

import re
from collections.abc import Iterator, Mapping, Sequence

from aerbench.blueprint import Machine, Step
from aerbench.core.budget import Budget
from aerbench.core.files import Files
from aerbench.core.invocation import Invocation
from aerbench.core.keys import Stream
from aerbench.core.task import Settings
from aerbench.suites.archaeology.examiner import Examiner
from aerbench.suites.archaeology.grading.judgment import play
from aerbench.suites.archaeology.hidden import Behaviour
from aerbench.suites.archaeology.templates import render
from aerbench.suites.archaeology.vm.assembler import Assembler, listings
from aerbench.suites.archaeology.vm.behaviours import machine_behaviours
from aerbench.suites.archaeology.vm.design import COMMAND, FULL_LEVEL, base_design
from aerbench.suites.archaeology.vm.grammar import drawn_count
from aerbench.suites.archaeology.vm.probes import Prober
from aerbench.suites.archaeology.vm.rule_tests import rule_behaviours
from aerbench.suites.archaeology.vm.runs import state_path, steps_of, taking
from aerbench.suites.archaeology.vm.storage import SIGNATURE
from aerbench.suites.archaeology.vm.worlds import (
    MAX_PROGRAM_BYTES,
    MAX_STEPS,
    base_world,
    instruction_set,
    mutated_world,
)
from aerbench.suites.archaeology.world import World

_ACTIONS_TO_SWEEP = 1200
_ACTIONS_PER_OPCODE = 60


class Vm:
    name = "vm"
    summary = "a 16-bit machine: recover its encoding, opcodes, flags and saved state"
    levels: Sequence[int] = (0, 1, 2)
    commands: Mapping[str, Sequence[str]] = {COMMAND: ("code",)}
    wanted_checksum: re.Pattern[bytes] | None = re.compile(rb"should be ([0-9a-fA-F]{4})\b")

    def budget(self, settings: Settings) -> Budget:
        seconds, tokens = (7200, 50_000_000) if settings.level >= FULL_LEVEL else (1800, 5_000_000)
        opcodes = len(base_design(settings.level).opcodes) + drawn_count(settings)
        actions = round(_ACTIONS_TO_SWEEP + _ACTIONS_PER_OPCODE * opcodes, -2)
        return Budget(seconds=seconds, tokens=tokens, cpu_seconds=seconds, actions=actions)

    def base(self, settings: Settings) -> World:
        return base_world(settings)

    def mutated(self, settings: Settings, stream: Stream) -> World:
        return mutated_world(settings, stream)

    def contract(self, settings: Settings) -> str:
        return render(
            "vm/contract.md.j2",
            full=settings.level >= FULL_LEVEL,
            flags=base_design(settings.level).flags,
            undocumented=drawn_count(settings),
            max_steps=MAX_STEPS,
            max_bytes=MAX_PROGRAM_BYTES,
        )

    def manual(self, settings: Settings) -> str:
        design, world = base_design(settings.level), base_world(settings)
        return render(
            "vm/MANUAL.md.j2",
            design=design,
            world=world,
            functions=instruction_set(design),
            listings=listings(settings.level),
            signature=SIGNATURE.decode(),
        )

    def samples(self, examiner: Examiner, stream: Stream) -> Files:
        assembler, texts = Assembler(examiner.world), listings(examiner.settings.level)
        return {f"{name}.bin": assembler.assemble(text) for name, text in texts.items()}

    def subject(self, args: Sequence[str]) -> str | None:
        return state_path(args)

    def predict(self, machine: Machine, invocation: Invocation) -> Files | None:
        steps, path = steps_of(invocation), state_path(invocation.args)
        if steps is None or path is None or path not in invocation.files:
            return None
        after = play(machine, invocation.files[path], steps)
        return {path: after} if steps else {}

    def has_many_answers(self, args: Sequence[str]) -> bool:
        return False

    def probe_files(self, examiner: Examiner, stream: Stream) -> list[bytes]:
        return examiner.probe_files(stream)

    def behaviours(self, examiner: Examiner, stream: Stream) -> list[Behaviour]:
        return [*rule_behaviours(examiner, stream), *machine_behaviours(examiner, stream)]

    def ordinary(self, examiner: Examiner, stream: Stream) -> list[Invocation]:
        return Prober(examiner, stream).sweep()

    def experiments(self, examiner: Examiner, stream: Stream, rule: int | None) -> Iterator[Invocation]:
        prober = Prober(examiner, stream)
        return map(prober.run, prober.endless(rule))

    def invocation(self, file: bytes, steps: Sequence[Step]) -> Invocation | None:
        return taking(file, steps)
