"""What a command line may put into a study: whom it is about, and how large it is."""

from collections.abc import Mapping
from dataclasses import dataclass, field

from aerbench.core.errors import InputError
from aerbench.lab.study_entries import ArmEntry, BudgetEntry, StudyEntry, TasksEntry

NOBODY = "none"
"""As a stand-in: no built-in agent can take this arm, so it is left out."""


@dataclass(frozen=True, kw_only=True)
class Choices:
    subject: Mapping[str, object] = field(default_factory=dict)
    """Keys of an arm, such as `model`, for each arm that has a `stand_in`."""
    tasks: Mapping[str, object] = field(default_factory=dict)
    """Keys of `tasks`, such as `count`."""
    trials: int | None = None
    budget: str | None = None
    small: bool = False

    def made_in(self, entry: StudyEntry) -> StudyEntry:
        entry = _smaller(entry) if self.small else entry
        if self.subject and not self.subject.keys() & {"model", "agent", "command"}:
            raise InputError("options for a model were given, and no model. Add --model PROVIDER/NAME.")
        is_for_the_model = entry.model and not self.subject.keys() & {"agent", "command"}
        if self.subject and not (is_for_the_model or any(arm.stand_in for arm in entry.arms)):
            raise InputError("this study names all its agents. Give an arm a `stand_in`, or leave out yours.")
        if swept := sorted(self.tasks.keys() & entry.sweep.keys()):
            raise InputError(f"this study sweeps `{swept[0]}`. Leave out --{swept[0]}.")
        tasks = TasksEntry.model_validate({**entry.tasks.model_dump(exclude_unset=True), **self.tasks})
        preset = {"preset": self.budget} if self.budget else {}
        budget = BudgetEntry.model_validate(entry.budget.model_dump() | preset)
        trials = entry.trials if self.trials is None else self.trials
        # The estimate holds for any number of tasks, and for no other kind.
        tokens = None if self.tasks.keys() - {"count"} or self.budget else entry.tokens_a_trial
        changes = {"tasks": tasks, "budget": budget, "trials": trials, "tokens_a_trial": tokens}
        return entry.model_copy(update=changes)

    def seats(self, arm: ArmEntry) -> bool:
        return bool(self.subject) or arm.stand_in != NOBODY

    def agent_of(self, arm: ArmEntry, model: str | None) -> dict[str, object]:
        """The keys that fill its seat. `model` is the study's own."""
        if not arm.stand_in:
            given = {
                name: value
                for name, value in self.subject.items()
                if name not in ("agent", "command", "mounts")
            }
            return {"model": model, **given} if model and arm.lacks_a_model else {}
        if arm.agent or arm.command:
            raise InputError("an arm with a `stand_in` takes its agent from the command line. Give only one.")
        if not self.subject:
            return {"agent": arm.stand_in}
        return {"agent": None if "command" in self.subject else "shell", **self.subject}


def _smaller(entry: StudyEntry) -> StudyEntry:
    if (small := entry.small) is None:
        raise InputError("this study has no small preset. Leave out --small, or give --count.")
    tasks = entry.tasks.model_dump(exclude_unset=True) | small.tasks.model_dump(exclude_unset=True)
    changes = {
        "tasks": TasksEntry.model_validate(tasks),
        "trials": small.trials or entry.trials,
        "sweep": entry.sweep | small.sweep,
        "tokens_a_trial": small.tokens_a_trial,
    }
    return entry.model_copy(update=changes)
