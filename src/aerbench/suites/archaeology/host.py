"""What the families share: each states its own program, and hosts a circuit from level 3."""

from abc import ABC, abstractmethod
from collections.abc import Iterator, Sequence
from functools import partial
from itertools import chain, count

from aerbench.blueprint import Machine, Step
from aerbench.core.budget import NAMED_BUDGETS, Budget
from aerbench.core.files import Files
from aerbench.core.invocation import Invocation
from aerbench.core.keys import Stream
from aerbench.core.task import Settings
from aerbench.suites.archaeology.circuit import grammar
from aerbench.suites.archaeology.circuit.behaviours import SHARES, CircuitTests
from aerbench.suites.archaeology.circuit.model import FIRST_LEVEL, STEPS, Play
from aerbench.suites.archaeology.circuit.plays import any_play
from aerbench.suites.archaeology.circuit.sizes import SIZES
from aerbench.suites.archaeology.examiner import Examiner
from aerbench.suites.archaeology.grading.judgment import play
from aerbench.suites.archaeology.hidden import Behaviour
from aerbench.suites.archaeology.templates import render
from aerbench.suites.archaeology.world import FULL_LEVEL, World

_TOP_ACTIONS = {3: 3000, 4: 1500, 5: 400}
"""By level, for each step of scale."""
_ORDINARY_PLAYS = 96


class Host(ABC):
    """A `Family`. The methods named `own_` know nothing of circuits, and their rules are `World.own_rules`."""

    name: str
    """Also its folder, which holds `contract.md.j2` and `MANUAL.md.j2`."""
    levels: Sequence[int] = (0, 1, 2, 3, 4, 5)
    keeps_state = True
    path: str
    """The name that its tests give the subject."""
    cue: str
    """What a circuit hears, in a sentence for the brief."""
    sweep_actions = 0
    """What its ordinary play costs, where that is a large part of a top level's budget."""

    @abstractmethod
    def base(self, settings: Settings) -> World: ...

    @abstractmethod
    def subject(self, args: Sequence[str]) -> str | None: ...

    @abstractmethod
    def steps(self, invocation: Invocation) -> Sequence[Step] | None:
        """Those that a run takes: none if it only prints the screen, and None if it reads no subject."""

    @abstractmethod
    def played(self, examiner: Examiner, play: Play) -> Invocation:
        """A run of one step for each cue, on a file that has the play's values."""

    @abstractmethod
    def own_actions(self, settings: Settings) -> int:
        """The budget below level 3."""

    @abstractmethod
    def own_text(self, template: str, settings: Settings) -> str: ...

    @abstractmethod
    def own_behaviours(self, examiner: Examiner, stream: Stream) -> list[Behaviour]: ...

    @abstractmethod
    def own_ordinary(self, examiner: Examiner, stream: Stream) -> list[Invocation]: ...

    @abstractmethod
    def own_experiments(
        self, examiner: Examiner, stream: Stream, rule: int | None
    ) -> Iterator[Invocation]: ...

    def budget(self, settings: Settings) -> Budget:
        level = settings.level
        if level >= FIRST_LEVEL:
            actions = self.sweep_actions + _TOP_ACTIONS[level] * settings.scale
            return NAMED_BUDGETS["standard"].of(Budget(0, 0, 0, actions))
        seconds, tokens = (7200, 50_000_000) if level == FULL_LEVEL else (1800, 5_000_000)
        return Budget(seconds=seconds, tokens=tokens, cpu_seconds=seconds, actions=self.own_actions(settings))

    def contract(self, settings: Settings) -> str:
        return self._text("contract.md.j2", settings)

    def manual(self, settings: Settings) -> str:
        return self._text("MANUAL.md.j2", settings)

    def _text(self, template: str, settings: Settings) -> str:
        own = self.own_text(f"{self.name}/{template}", settings)
        if settings.level < FIRST_LEVEL:
            return own
        return own + render(
            f"circuit/{template}",
            circuitry=self.base(settings).circuitry,
            cue=self.cue,
            size=SIZES[settings.level],
            grammar=grammar,
            steps=STEPS,
            share=SHARES[settings.level],
        )

    def predict(self, machine: Machine, invocation: Invocation) -> Files | None:
        steps, path = self.steps(invocation), self.subject(invocation.args)
        if steps is None or path is None or path not in invocation.files:
            return None
        after = play(machine, invocation.files[path], steps)
        return {path: after} if steps else {}

    def has_many_answers(self, args: Sequence[str]) -> bool:
        return False

    def probe_files(self, examiner: Examiner, stream: Stream) -> list[bytes]:
        return examiner.probe_files(stream)

    def behaviours(self, examiner: Examiner, stream: Stream) -> list[Behaviour]:
        own = self.own_behaviours(examiner, stream)
        if not examiner.world.circuitry:
            return own
        return CircuitTests(examiner, partial(self.played, examiner), self.path, stream).beside(own)

    def ordinary(self, examiner: Examiner, stream: Stream) -> list[tuple[range, list[Invocation]]]:
        world, own = examiner.world, self.own_ordinary(examiner, stream)
        groups = [(range(len(world.own_rules)), own)]
        if world.circuitry:
            plays = [self._any_play(examiner, stream) for _ in range(_ORDINARY_PLAYS)]
            groups.append((range(len(world.own_rules), len(world.blueprint.rules)), plays))
        return groups

    def experiments(self, examiner: Examiner, stream: Stream, rule: int | None) -> Iterator[Invocation]:
        plays = (self._any_play(examiner, stream) for _ in count())
        if rule is not None and rule >= len(examiner.world.own_rules):
            return plays
        own = self.own_experiments(examiner, stream, rule)
        return (
            chain.from_iterable(zip(own, plays, strict=True))
            if rule is None and examiner.world.circuitry
            else own
        )

    def _any_play(self, examiner: Examiner, stream: Stream) -> Invocation:
        circuitry = examiner.world.circuitry
        return self.played(examiner, any_play(circuitry.circuits[0].site.cues, circuitry.ends, stream))
