"""`mini-001`: the pilot. A small sim, of which a secret changes only a few things."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from aerbench.blueprint import Field
from aerbench.core.errors import InputError
from aerbench.core.keys import Stream
from aerbench.core.scores import Record, Scores
from aerbench.core.task import Settings, Task
from aerbench.suites.archaeology.mutations.checksums import draw_checksum
from aerbench.suites.archaeology.mutations.rules import mutate_rules
from aerbench.suites.archaeology.mutations.saves import Save, base_save
from aerbench.suites.archaeology.shapes import shape_of
from aerbench.suites.archaeology.sim import Sim
from aerbench.suites.archaeology.sim.design import Design, design_without
from aerbench.suites.archaeology.sim.worlds import SIGNATURE, assemble, with_decoys
from aerbench.suites.archaeology.suite import Archaeology
from aerbench.suites.archaeology.world import MOST_CODES, Mutation, World

PASS_MARK = 0.8
"""Of the weighted graph, which is what semantics scores."""
_ABSENT = frozenset("magic manners friends medals knighted favour rivalry scholar betrothed blessed".split())  # noqa: SIM905
_EXCHANGES = 4
_DECOYS = 2
_THRESHOLDS = 3
_SPARE_BYTES = 32
_SPARE = Field("spare", count=_SPARE_BYTES)


class MiniSim(Sim):
    summary = (
        "the pilot: a sim of 20 variables, with 4 exchanges, 2 decoys, 3 thresholds and a checksum changed"
    )
    levels: Sequence[int] = (2,)

    def design(self, settings: Settings) -> Design:
        return design_without(_ABSENT)

    def contract(self, settings: Settings) -> str:
        changes = (
            f"This version is close to the manual's. {_EXCHANGES} pairs of variables have changed places, "
            f"{_THRESHOLDS} thresholds and the checksum differ,\nand {_DECOYS} spare bytes have become decoys. "
        )
        own = "" if settings.base else changes
        return f"{super().contract(settings)}\n{own}You pass with a semantics score of {PASS_MARK}.\n"

    def base(self, settings: Settings) -> World:
        design = self.design(settings)
        return assemble(design, _save(design.fields, ()), ())

    def mutated(self, settings: Settings, stream: Stream) -> World:
        if settings.base:
            # Only the control `random` asks. A pilot is too like the base to pass for a guess at it.
            return super().mutated(settings, stream)
        design, mutations = _with_thresholds(self.design(settings), stream)
        amounts = [f.name for f in design.fields if f.size == 1 and len(design.ranges[f.name]) > MOST_CODES]
        design, added = with_decoys(design, stream, _DECOYS)
        save = _save(design.fields, stream.sample(range(_SPARE_BYTES), _DECOYS))
        chosen = stream.sample(amounts, 2 * _EXCHANGES)
        partners = dict(zip(chosen, reversed(chosen), strict=True))
        offsets = {field.name: field.offset for field in save.fields}
        fields = tuple(replace(f, offset=offsets[partners.get(f.name, f.name)]) for f in save.fields)
        checksum = draw_checksum(stream)
        mutations += [
            Mutation("permutation", name, f"takes the place of {partners[name]}") for name in chosen
        ]
        mutations += [*added, Mutation("serialisation", "checksum", checksum.kind)]
        return assemble(design, Save(fields, save.blank, checksum.definition(":-2")), tuple(mutations))


def _save(fields: Sequence[Field], places: Sequence[int]) -> Save:
    """The last fields, which are the decoys, take these places among the spare bytes."""
    own = len(fields) - len(places)
    *placed, spare, checksum = (save := base_save(SIGNATURE, [*fields[:own], _SPARE], full=True)).fields
    decoys = (
        replace(field, offset=spare.offsets[place]) for field, place in zip(fields[own:], places, strict=True)
    )
    # Were they 0, the field before them would be as well explained by a wider one.
    blank = save.blank[: spare.offset] + b"\xee" * _SPARE_BYTES + save.blank[checksum.offset :]
    return Save((*placed, *decoys, checksum), blank, save.checksum)


def _with_thresholds(design: Design, stream: Stream) -> tuple[Design, list[Mutation]]:
    ranges = design.ranges
    single = [
        rule
        for rule in design.rules
        if sum(len(ranges[bound.name]) > MOST_CODES for bound in shape_of(rule).bounds) == 1
    ]
    changed, mutations = mutate_rules(stream.sample(single, _THRESHOLDS), ranges, stream, operators=False)
    conditions = {rule.name: rule.when for rule in changed}
    rules = tuple(replace(rule, when=conditions.get(rule.name, rule.when)) for rule in design.rules)
    return replace(design, rules=rules), [each for each in mutations if each.kind == "threshold"]


@dataclass(frozen=True)
class Mini(Archaeology):
    def settled(self, settings: Settings) -> Settings:
        if settings.scale > 1:
            raise InputError(f"{self.name} has one size. Leave out --scale, or use sim.")
        return super().settled(settings)

    def grade(self, task: Task, record: Record, *, hidden: tuple[Path, ...] = ()) -> Scores:
        scores = super().grade(task, record, hidden=hidden)
        passed = float((scores.scores["semantics"] or 0) >= PASS_MARK)
        return replace(scores, measures={**scores.measures, "passed": passed})
