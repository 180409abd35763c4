"""Reads a study's YAML file, and expands its sweeps. Each error names its line."""

import math
from collections.abc import Iterator, Mapping
from itertools import product
from pathlib import Path

from aerbench.agents.runtimes import HARNESSES
from aerbench.core.conditions import CONDITION_NAMES
from aerbench.core.errors import InputError
from aerbench.core.suite_options import SUITE_OPTIONS
from aerbench.core.task import read_card
from aerbench.core.yaml_form import Form
from aerbench.core.yaml_text import read_enough
from aerbench.lab.arms import check_definition
from aerbench.lab.ladder.claims import Claim
from aerbench.lab.ladder.hypotheses import hypotheses
from aerbench.lab.runner import Plan
from aerbench.lab.study import Arm, Planned, Prediction, Study
from aerbench.lab.study_choices import Choices
from aerbench.lab.study_entries import ArmEntry, BudgetEntry, StudyEntry, TasksEntry
from aerbench.lab.tasks import find_tasks, size_of

SHIPPED = Path(__file__).with_name("studies")
MAX_ARMS = 1000
_SWEPT_TASKS = ("level", "base", "scale", *SUITE_OPTIONS)
_SWEPT_ARMS = (
    "model",
    "acting",
    "temperature",
    "reasoning",
    "max_output_tokens",
    "context_tokens",
    "transforms",
    *CONDITION_NAMES,
)
_SWEPT = (*_SWEPT_TASKS, *_SWEPT_ARMS, *(f"budget.{name}" for name in BudgetEntry.model_fields))


def shipped_studies() -> list[str]:
    return sorted(path.stem for path in SHIPPED.glob("*.yaml"))


def summary_of(shipped: str) -> str:
    """The comment that opens its file."""
    return (SHIPPED / f"{shipped}.yaml").read_text("utf-8").partition("\n")[0].removeprefix("# ")


def read_study(source: Path, choices: Choices | None = None) -> Plan:
    """From a file, or by the name of one that ships."""
    if not source.is_file() and str(source) not in shipped_studies():
        raise InputError(
            f"{str(source)!r} is neither a file nor a study. These ship: {', '.join(shipped_studies())}."
        )
    return _Reader(source if source.is_file() else SHIPPED / f"{source}.yaml", choices or Choices()).plan()


class _Reader:
    def __init__(self, path: Path, choices: Choices) -> None:
        self.path, self.choices = path, choices
        form = Form(read_enough(path), str(path), "docs/studies.md")
        if not isinstance(form.values, dict):
            raise InputError(f"{path} must be a mapping with the keys `tasks` and `arms`.")
        self._at = form.at
        with self._at():
            self.entry = choices.made_in(StudyEntry.model_validate(form.values))

    def plan(self) -> Plan:
        entry, tasks = self.entry, self.entry.tasks
        with self._at("tasks"):
            if (tasks.suite is None) == (tasks.folder is None):
                raise InputError("`tasks` needs either a `suite` or a `folder`.")
            if tasks.folder and (given := sorted({*tasks.model_fields_set, *entry.sweep} & {*_SWEPT_TASKS})):
                raise InputError(f"the tasks in a folder are already made. Leave out `{given[0]}`.")
            chosen, found = (
                find_tasks(self.path.parent / tasks.folder, tasks.count) if tasks.folder else ([], [])
            )
        points = self._points()
        seated = [number for number, arm in enumerate(entry.arms) if self.choices.seats(arm)]
        arms = [self._arm(number, point) for point in points for number in seated]
        with self._at("arms"):
            if not arms:
                raise InputError("no built-in agent can take any arm. Add --model PROVIDER/NAME.")
            names = [_named(arm.label, point) for point in points for arm in entry.arms]
            if repeated := next((name for name in names if names.count(name) > 1), None):
                raise InputError(f"two arms are called {repeated!r}. Give each a `name` of its own.")
        comparisons = tuple(dict.fromkeys(self._comparisons(points, names, {arm.name: arm for arm in arms})))
        with self._at("stop_early"):
            if entry.stop_early and (entry.predict or entry.hypotheses):
                raise InputError(
                    "a prediction's tests hold for a fixed number of tasks. Leave out `stop_early`."
                )
            if entry.stop_early and not comparisons:
                raise InputError("`stop_early` needs comparisons to decide. Plan them under `compare`.")
        study = Study(
            name=entry.name or self.path.stem,
            suite=tasks.suite,
            count=len(chosen) or tasks.count or size_of(tasks.suite or "", arms[0].settings) or 1,
            task_ids=tuple(read_card(folder).id for folder in chosen),
            arms=tuple(arms),
            trials=entry.trials,
            comparisons=comparisons,
            predictions=tuple(self._predictions(names)),
            claims=self._claims(arms),
            stop_early=entry.stop_early,
            pass_at=entry.pass_at,
        )
        return Plan(study=study, task_folders=chosen, private=found, tokens_a_trial=entry.tokens_a_trial)

    def _claims(self, arms: list[Arm]) -> tuple[Claim, ...]:
        if self.entry.hypotheses is None:
            return ()
        with self._at("hypotheses"):
            if (
                self.entry.tasks.suite != "worlds"
                or not arms[0].settings.option("family")
                or self.entry.sweep
            ):
                raise InputError(
                    "the hypotheses are judged on worlds whose `family` is given, with no sweep."
                )
            if misnamed := [
                arm.name for arm in arms if arm.name in HARNESSES and arm.agent_in_words != arm.name
            ]:
                raise InputError(
                    f"the hypotheses take the arm {misnamed[0]} for that agent. Give it another name."
                )
            if "g7" not in (arm.name for arm in arms):
                raise InputError("the hypotheses are about an arm called g7. Add it.")
        return hypotheses(self.entry.hypotheses.margin)

    def _points(self) -> list[dict[str, object]]:
        sweep = self.entry.sweep
        for name in sweep:
            with self._at("sweep", name):
                if name not in _SWEPT:
                    raise InputError(f"`{name}` can't be swept. Choose from {', '.join(_SWEPT)}.")
                if math.prod(map(len, sweep.values())) * len(self.entry.arms) > MAX_ARMS:
                    raise InputError(f"the sweep makes more than {MAX_ARMS:,} arms. Split the study.")
        return [dict(zip(sweep, values, strict=True)) for values in product(*sweep.values())]

    def _arm(self, number: int, point: Mapping[str, object]) -> Arm:
        entry = self.entry.arms[number]
        with self._at("arms", number):
            entry = ArmEntry.model_validate(
                entry.model_dump(exclude_unset=True)
                | {"name": entry.label}
                | self.choices.agent_of(entry, self.entry.model)
            )
        with self._at("sweep"):
            given = self.entry.model_dump(include=set(CONDITION_NAMES)) | entry.model_dump(exclude_unset=True)
            budget = {name.removeprefix("budget."): value for name, value in point.items() if "." in name}
            swept = {name: point[name] for name in _SWEPT_ARMS if name in point}
            entry = ArmEntry.model_validate(given | swept | {"budget": given.get("budget", {}) | budget})
            tasks = TasksEntry.model_validate(
                dict(self.entry.tasks) | {n: point[n] for n in _SWEPT_TASKS if n in point}
            )
        with self._at("sweep" if point.keys() & {*_SWEPT_TASKS} else "tasks"):
            settings = tasks.settings(self.path.parent)
        with self._at("arms", number):
            arm = entry.arm(_named(entry.label, point), self.entry.budget, settings, self.path.parent)
            check_definition(arm)
        return arm

    def _comparisons(
        self, points: list[dict[str, object]], names: list[str], arms: Mapping[str, Arm]
    ) -> Iterator[Planned]:
        """One that names arms as the file does is made at each point of the sweep."""
        for number, entry in enumerate(self.entry.compare):
            for point in [{}] if set(entry.arms) <= set(names) else points:
                first, second = (_named(name, point) for name in entry.arms)
                with self._at("compare", number):
                    if unknown := [name for name in entry.arms if _named(name, point) not in names]:
                        raise InputError(f"unknown arm {unknown[0]!r}. Choose from {', '.join(arms)}.")
                    if not {first, second} <= arms.keys():
                        continue
                    if first == second or arms[first].settings != arms[second].settings:
                        raise InputError("a comparison needs two different arms on the same tasks.")
                yield Planned(first, second, tuple(entry.differs))

    def _predictions(self, names: list[str]) -> Iterator[Prediction]:
        for number, entry in enumerate(self.entry.predict):
            with self._at("predict", number):
                tests = tuple(each.test() for each in entry.tests)
                if unknown := [
                    name for test in tests for name in test.higher + test.lower if name not in names
                ]:
                    raise InputError(f"unknown arm {unknown[0]!r}. Choose from {', '.join(names)}.")
            yield Prediction(entry.claim, tests, entry.needs_model)


def _named(label: str, point: Mapping[str, object]) -> str:
    words = {
        name: "+".join(map(str, value)) if isinstance(value, list) else value for name, value in point.items()
    }
    return label + "".join(f" {name.removeprefix('budget.')}={value}" for name, value in words.items())
