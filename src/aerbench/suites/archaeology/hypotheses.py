"""Runs a hypothesis against an agent's own experiments. `./check` uses it, so it knows nothing private."""

from collections.abc import Iterator
from dataclasses import replace

from aerbench.blueprint import Blueprint, Field, Machine, Rule, build_leniently
from aerbench.blueprint.tracer import Tracer
from aerbench.core.files import Files
from aerbench.suites.archaeology.family import Family
from aerbench.suites.archaeology.hidden import Case
from aerbench.suites.archaeology.spec import Spec

_CHARACTERS = 400_000
"""Each hypothesis is built with the whole specification, and this bounds them all to a few seconds."""
_STEPS = 300_000


def most_hypotheses(spec: Spec) -> int:
    """How many can be run."""
    return min(40, _CHARACTERS // len(repr(spec.program.blueprint)))


class Supposition:
    """The specification with one entry put in."""

    def __init__(self, family: Family, spec: Spec, entry: Field | Rule) -> None:
        program, problems = build_leniently(_with(spec.program.blueprint, entry))
        self.problem = problems[0] if problems else ""
        self._family, self._entry, self._fields = family, entry, program.fields
        self._own = [index for index, rule in enumerate(program.blueprint.rules) if rule is entry]
        self._is_unused = isinstance(entry, Field) and entry.name not in spec.fields
        """A field that takes no other's place predicts nothing but its label."""
        self._supposed = Tracer(program, _STEPS)
        self._plain = spec.program.machine(_STEPS, forgiving=True)

    def is_contradicted_by(self, run: Case) -> bool | None:
        """Whether it predicts wrongly where it makes a difference, so that another entry's mistake isn't its own.

        None for a run on which a specification has no say.
        """
        self._supposed.skipped = ()
        if run.status or self.problem or (predicted := self._predict(self._supposed, run)) is None:
            return None
        field = self._entry if isinstance(self._entry, Field) else None
        if not predicted and field and field.shown_as:
            return bool(screen_difference(field, self._supposed, run.stdout))
        if self._is_unused or not predicted:
            return None if field else False
        self._supposed.skipped = self._own
        others = [self._predict(machine, run) or {} for machine in (self._plain, self._supposed)]
        return any(self._wrong_bits(run, predicted, others))

    def _predict(self, machine: Machine, run: Case) -> Files | None:
        return self._family.predict(machine, run.invocation)

    def _wrong_bits(self, run: Case, predicted: Files, others: list[Files]) -> Iterator[int]:
        is_field = isinstance(self._entry, Field)
        own = self._fields[self._entry.name] if is_field else None
        checksums = [
            field for field in self._fields.values() if field.role == "checksum" and field is not own
        ]
        for name, data in predicted.items():
            rivals = [run.after(name, other) or b"" for other in others]
            if name != self._family.subject(run.args):
                yield data != run.after(name) and any(data != rival for rival in rivals)
                continue
            apart = 0
            for rival in rivals:
                apart |= _apart(data, rival)
            concerned = [
                f for f in self._fields.values() if f not in checksums and (f is own or f.mask & apart)
            ]
            yield _apart(data, run.after(name) or b"") & sum(field.mask for field in concerned)


def screen_difference(field: Field, machine: Machine, screen: str) -> str:
    if not field.shown_as:
        return ""
    shown = dict(line.partition(": ")[::2] for line in screen.splitlines())
    value = " ".join(map(str, machine[field.name])) if field.count else str(machine[field.name])
    if shown.get(field.shown_as) == value:
        return ""
    target = f"shows {shown[field.shown_as]}" if field.shown_as in shown else "has no such label"
    return f"yours decodes {field.shown_as} as {value[:200]}, and the target {target}"


def _apart(one: bytes, other: bytes) -> int:
    return int.from_bytes(one, "little") ^ int.from_bytes(other, "little")


def _with(blueprint: Blueprint, entry: Field | Rule) -> Blueprint:
    if isinstance(entry, Field):
        return replace(
            blueprint, fields=(*(each for each in blueprint.fields if each.name != entry.name), entry)
        )
    rules = [rule for rule in blueprint.rules if rule.name != entry.name]
    place = next((at for at, rule in enumerate(blueprint.rules) if rule.name == entry.name), len(rules))
    return replace(blueprint, rules=(*rules[:place], entry, *rules[place:]))
