"""A quick look at a run's rules alone, without the rest of the program."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass

from aerbench.blueprint import Step
from aerbench.blueprint.interplay import Slice
from aerbench.blueprint.rig import Outcome, State
from aerbench.blueprint.variants import Variant
from aerbench.core.invocation import Invocation
from aerbench.suites.archaeology.examiner import Examiner, Values
from aerbench.suites.archaeology.family import Family
from aerbench.suites.archaeology.hidden import Check, same_bits


@dataclass(frozen=True)
class Start:
    """A run, as its rules meet it."""

    invocation: Invocation
    subject: str
    steps: Sequence[Step]
    state: State
    """When the first step begins. It is empty where the run loads no subject."""

    @property
    def is_one_step(self) -> bool:
        return bool(self.state) and len(self.steps) == 1


class Glance:
    def __init__(self, family: Family, examiner: Examiner) -> None:
        self._family = family
        self._examiner = examiner
        self._program = examiner.program
        self._rig = examiner.rig
        self._starts: dict[int, Start] = {}
        self._plain: dict[int, bool] = {}
        self._outcomes: dict[tuple[int, Slice], Outcome] = {}

    def start(self, invocation: Invocation) -> Start:
        subject = self._family.subject(invocation.args) or ""
        steps = self._program.trace(invocation.args, invocation.files)
        if not steps or subject not in invocation.files:
            return Start(invocation, subject, steps, {})
        return Start(
            invocation, subject, steps, {**self._rig.loaded(invocation.files[subject]), **steps[0].inputs}
        )

    def start_of(self, case: int) -> Start:
        if case not in self._starts:
            self._starts[case] = self.start(self._examiner.cases[case].invocation)
        return self._starts[case]

    def edited(self, start: Start, values: Values) -> Invocation:
        run = start.invocation
        if not values:
            return run
        return Invocation(
            run.args, {**run.files, start.subject: self._examiner.edited(run.files[start.subject], values)}
        )

    def outcome(
        self, start: Start, values: State, rules: Sequence[int], among: Sequence[int] = ()
    ) -> Outcome:
        """Of these rules on a run of one step, with these values put in, for the variables that they or `among` use."""
        used = self._program.variables_of(tuple(sorted(among or rules)))
        return self._rig.run(
            {name: values[name] if name in values else start.state[name] for name in used}, rules, used
        )

    def after_first_step(self, start: Start, names: Collection[str]) -> State:
        if not start.state:
            return {}
        return self._rig.run(start.state, self._program.commands.get(start.steps[0].command, ()), names).state

    def may_matter(self, index: int, start: Start, values: Values) -> bool:
        """Whether the run, with these values put in, may go otherwise without this rule."""
        if not start.state:
            return not values
        if start.is_one_step:
            rules = self._program.upstream(index)
            return self.outcome(start, values, rules) != self.outcome(
                start, values, [i for i in rules if i != index], rules
            )
        state = {**start.state, **values}
        for step in start.steps:
            state = dict(
                self._rig.run({**state, **step.inputs}, self._program.commands[step.command], state).state
            )
            if index in self._rig.fired:
                return True
        return False

    def fails(self, check: Check, variant: Variant, part: Slice) -> bool | None:
        """Whether a mistake in rules alone fails a check of the file that one step leaves; None if that takes a run.

        `part` is what bears on the mistake.
        """
        rules, used = part.rules, part.variables
        if check.then is not None or not self._is_plain(check.case):
            return None
        start = self.start_of(check.case)
        if start.steps[0].command != self._program.blueprint.rules[rules[0]].command:
            return False
        state = {name: start.state[name] for name in used}
        if (check.case, part) not in self._outcomes:
            self._outcomes[check.case, part] = self._rig.run(state, rules, used)
        truth = self._outcomes[check.case, part]
        outcome = self._rig.run(state, variant.in_turn(rules), used, None if variant.order else variant.patch)
        if outcome == truth:
            return False
        changed = [name for name, value in outcome.state.items() if value != truth.state[name]]
        right = self._examiner.cases[check.case].after(start.subject) or b""
        if outcome.faulted or self._program.beside_rules.reads.intersection(changed).difference(
            self._examiner.world.ends
        ):
            return None
        if (wrong := self._rig.stored(right, changed)) != right:
            return not same_bits(wrong, right, check.bits.get(start.subject, 0))
        return None if check.topics else False

    def _is_plain(self, number: int) -> bool:
        """Whether the truth's run leaves just the file that its one step does."""
        if number not in self._plain:
            start, case = self.start_of(number), self._examiner.cases[number]
            self._plain[number] = (
                start.is_one_step and not case.status and case.changed.keys() <= {start.subject}
            )
            if self._plain[number]:
                self._rig.run(start.state, self._program.commands[start.steps[0].command], ())
                file = self._rig.stored(case.before[start.subject], start.state)
                self._plain[number] = same_bits(
                    file, case.after(start.subject), self._examiner.world.content_mask
                )
        return self._plain[number]
