"""What is believed of one command, and which trials that leaves unexplained.

Every condition reads the state as the step began. A number moves by its plan's baseline and by each law that
fires, and is then clamped. The baselines are fitted from the trials, so a law need only explain differences.
"""

from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping, Sequence

from .extremes import FLAG
from .lab import Lab, Trial
from .rules import Add, Law, Point, Say, Set, Share


def pushed(laws: Iterable[Law], point: Point) -> int:
    total = 0
    for law in laws:
        if isinstance(law.effect, Add | Share) and law.condition.holds(point):
            total += law.effect.amount if isinstance(law.effect, Add) else law.effect.amount_at(point)
    return total


def settings(laws: Iterable[Law], point: Point) -> set[int]:
    return {law.effect.value for law in laws if isinstance(law.effect, Set) and law.condition.holds(point)}


class Theory:
    def __init__(self, lab: Lab) -> None:
        self.lab = lab
        moving = [field.name for field in lab.fields if field.role == "state"]
        self.switches = [name for name in moving if name == lab.code or lab.ranges[name] == FLAG]
        self.numbers = [name for name in moving if name not in self.switches]
        self.laws: dict[str, list[Law]] = defaultdict(list)
        """By the variable that they change. Messages are under the empty name."""

    def residual(self, name: str, laws: Sequence[Law], trial: Trial) -> int | None:
        """How far the number moved beyond what the laws say, unless a clamp may have cut that short."""
        values, after = self.lab.ranges[name], trial.after[name]
        if after <= values[0] or after >= values[-1]:
            return None
        return after - trial.point.values[name] - pushed(laws, trial.point)

    def baselines(self, name: str, laws: Sequence[Law]) -> dict[str, int]:
        votes: dict[str, Counter[int]] = {plan: Counter() for plan in self.lab.plans}
        for trial in self.lab.trials:
            if (residual := self.residual(name, laws, trial)) is not None:
                votes[trial.point.plan][residual] += 1
        return {plan: count.most_common(1)[0][0] if count else 0 for plan, count in votes.items()}

    def errors(self, name: str, laws: Sequence[Law]) -> list[Trial]:
        """The trials in which these laws get this variable, or the messages, wrong."""
        baselines = self.baselines(name, laws) if name in self.numbers else {}
        return [trial for trial in self.lab.trials if not self.explains(name, laws, baselines, trial)]

    def explains(self, name: str, laws: Sequence[Law], baselines: Mapping[str, int], trial: Trial) -> bool:
        """Order is settled last, so any order of messages will do, and any of the settings that compete."""
        point = trial.point
        if not name:
            said = {
                law.effect.line for law in laws if isinstance(law.effect, Say) and law.condition.holds(point)
            }
            return said == set(trial.lines)
        if not baselines:
            return trial.after[name] in (settings(laws, point) or {point.values[name]})
        values = self.lab.ranges[name]
        moved = point.values[name] + baselines[point.plan] + pushed(laws, point)
        return trial.after[name] == max(values[0], min(moved, values[-1]))

    @property
    def channels(self) -> list[str]:
        """Messages come first: they show outright when a rule fires."""
        return ["", *self.switches, *self.numbers]
