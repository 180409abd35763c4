"""`aer certify`."""

from collections import defaultdict
from collections.abc import Mapping
from dataclasses import dataclass
from os import PathLike
from pathlib import Path
from statistics import fmean

from aerbench.api.options import check_options
from aerbench.core.certificate import MEAN_FLOOR, Certificate
from aerbench.core.errors import InputError
from aerbench.core.machine import cores
from aerbench.core.task import Task
from aerbench.lab.pool import LocalPool
from aerbench.lab.progress import Progress, unseen
from aerbench.lab.tasks import find_tasks
from aerbench.suites import suite_named

_TASKS_FOR_A_MEAN = 10


@dataclass(frozen=True)
class Certified:
    tasks: Mapping[Path, Certificate]

    @property
    def controls(self) -> dict[str, float]:
        """Each control's mean score."""
        return {name: fmean(scores) for name, scores in self._scores().items()}

    @property
    def flaws(self) -> list[str]:
        """Of the tasks taken together."""
        return [
            f"the control `{name}` averages {fmean(scores):.3f}, over {MEAN_FLOOR}"
            for name, scores in self._scores().items()
            if len(scores) >= _TASKS_FOR_A_MEAN and fmean(scores) > MEAN_FLOOR
        ]

    @property
    def certified(self) -> bool:
        return not self.flaws and all(each.certified for each in self.tasks.values())

    @property
    def redrawn(self) -> int:
        return sum(bool(each.redraws) for each in self.tasks.values())

    def _scores(self) -> dict[str, list[float]]:
        scores = defaultdict(list)
        for certificate in self.tasks.values():
            for name, score in certificate.controls.items():
                scores[name].append(score)
        return scores


def certify(*tasks: str | PathLike[str], jobs: int | None = None, progress: Progress = unseen) -> Certified:
    """Checks afresh that each task, or each task in a folder of them, is fair."""
    check_options(secret=None, jobs=jobs)
    if missing := [each for each in tasks if not Path(each).is_dir()]:
        raise InputError(f"{missing[0]} is not a folder. Give tasks that `aer generate` made.")
    folders = list(dict.fromkeys(folder for each in tasks for folder in find_tasks(Path(each), None)[1]))
    with LocalPool(min(jobs or cores(), len(folders))) as pool:
        found = dict(progress(pool.map(_certify, folders), len(folders), "Certifying tasks"))
    return Certified({folder: found[folder] for folder in folders})


def _certify(folder: Path) -> tuple[Path, Certificate]:
    task = Task.load(folder)
    return folder, suite_named(task.card.suite).certify(task, hidden=(folder.resolve(),))
