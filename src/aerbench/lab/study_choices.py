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

    def made_in(self, entry: StudyEntry) -> StudyEntry:
        if self.subject and not self.subject.keys() & {"model", "agent", "command"}:
            raise InputError("options for a model were given, and no model. Add --model PROVIDER/NAME.")
        if self.subject and not any(arm.stand_in for arm in entry.arms):
            raise InputError("this study names all its agents. Give an arm a `stand_in`, or leave out yours.")
        if swept := sorted(self.tasks.keys() & entry.sweep.keys()):
            raise InputError(f"this study sweeps `{swept[0]}`. Leave out --{swept[0]}.")
        tasks = TasksEntry.model_validate({**entry.tasks.model_dump(exclude_unset=True), **self.tasks})
        preset = {"preset": self.budget} if self.budget else {}
        budget = BudgetEntry.model_validate(entry.budget.model_dump() | preset)
        trials = entry.trials if self.trials is None else self.trials
        return entry.model_copy(update={"tasks": tasks, "budget": budget, "trials": trials})

    def seats(self, arm: ArmEntry) -> bool:
        return bool(self.subject) or arm.stand_in != NOBODY

    def agent_of(self, arm: ArmEntry) -> dict[str, object]:
        """The keys that fill its seat."""
        if not arm.stand_in:
            return {}
        if arm.agent or arm.command:
            raise InputError("an arm with a `stand_in` takes its agent from the command line. Give only one.")
        if not self.subject:
            return {"agent": arm.stand_in}
        return {"agent": None if "command" in self.subject else "shell", **self.subject}
