"""Experiments of one instruction: a sweep for the opcodes that do something, then plain and extreme operands."""

from dataclasses import dataclass

from ..target import Run
from .bench import Bench, changed_bits
from .encoding import WORD_BYTES, Encoding
from .runtime import State

COUNTER_MASK = 63
_REGISTERS = 8
_WORD = 0xFFFF
_SWEEP_IMMEDIATE = 0x5A5B
_DEPTHS = (0, 7, 1, 6)


@dataclass(frozen=True)
class Trial:
    operands: State
    run: Run

    def fetched(self, bench: Bench) -> State:
        """The variables as they would be left by an opcode that does nothing."""
        state = bench.read(self.run.before)
        return state | {"pc": (state["pc"] + 1) & COUNTER_MASK}


@dataclass(frozen=True)
class Experimenter:
    bench: Bench
    encoding: Encoding

    def idle_trials(self, op: int) -> list[Trial]:
        """Empty if it does anything. Tries a lesser, a greater and the same register, and unknown bits both ways."""
        noise = self.bench.noise()
        inverse = bytes(byte ^ 0xFF for byte in noise)
        state = {"pc": 0, "regs": sorted(self._words())}
        trials = []
        for a, b, background in ((1, 6, noise), (6, 1, inverse), (3, 3, noise)):
            trials.append(self._trial(op, a, b, _SWEEP_IMMEDIATE, state, background))
            if self._shows_an_effect(trials[-1]):
                return []
        return trials

    def plain(self, op: int, count: int) -> list[Trial]:
        return [self._on_pair(op, self._words()[:2], {}) for _ in range(count)]

    def extreme(self, op: int) -> list[Trial]:
        x, y = self._words()[:2]
        pairs = [(0, 0), (x, 0), (0, y), (x, x), (y, y), (x, -x), (x, x + 1), (y + 1, y), (_WORD, _WORD)]
        pairs += [(_WORD, 1), (1, _WORD), (0x8000, 0x8000), (0x7FFF, 1), (1, 0), (0, 1), (x, 3)]
        return [
            self._on_pair(op, [value & _WORD for value in pair], {"depth": _DEPTHS[place % len(_DEPTHS)]})
            for place, pair in enumerate(pairs)
        ]

    def _words(self) -> list[int]:
        return [self.bench.random.randint(1, _WORD) for _ in range(_REGISTERS)]

    def _on_pair(self, op: int, pair: list[int], state: State) -> Trial:
        random, regs = self.bench.random, self._words()
        a, b = random.sample(range(_REGISTERS), 2)
        regs[a], regs[b] = pair
        state = {"pc": random.randint(0, COUNTER_MASK), "regs": regs, **state}
        return self._trial(op, a, b, random.randint(0, _WORD), state, None)

    def _trial(self, op: int, a: int, b: int, imm: int, state: State, noise: bytes | None) -> Trial:
        code = bytes(WORD_BYTES * state["pc"]) + self.encoding.instruction(op=op, a=a, b=b, imm=imm)
        run = self.bench.step(self.bench.file({"status": 0, **state}, noise), code)
        return Trial({"a": a, "b": b, "imm": imm}, run)

    def _shows_an_effect(self, trial: Trial) -> bool:
        bench = self.bench
        idle, after = trial.fetched(bench), bench.read(trial.run.file)
        moved = any(idle[name] != after[name] for name in bench.names)
        return moved or bool(changed_bits(trial.run) & bench.unexplained)
