"""A study's jobs in their order, of which only a few are ever in memory."""

import sys
from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import islice
from pathlib import Path

from aerbench.core.keys import Key
from aerbench.core.sandbox import View
from aerbench.core.task import Settings, Task
from aerbench.lab.job import Job, episode_id
from aerbench.lab.progress import Progress, unseen
from aerbench.lab.run_folder import RunFolder, answers_under
from aerbench.lab.sites import Site
from aerbench.lab.study import Arm, Study
from aerbench.lab.tasks import each_draw
from aerbench.sandbox import open_sandbox

BLOCK = 256
"""How many places get their tasks at a time, at least. Those of most runs are thus all made before any episode."""
_MOST_HIDDEN_SINGLY = 64

Place = dict[Settings, str]
"""The id of the task that each arm meets there."""


def made_places(study: Study, key: Key, run: RunFolder, site: Site, progress: Progress) -> Iterator[Place]:
    """Each is given once its tasks are in the run's folder."""
    settings = dict.fromkeys(arm.settings for arm in study.arms)
    places = zip(*(each_draw(study.suite or "", each, study.count, key) for each in settings), strict=True)
    while block := list(islice(places, max(BLOCK, 4 * site.width))):
        if missing := [draw for draws in block for draw in draws if not (run.tasks / draw.id).exists()]:
            for task in progress(site.make(missing), len(missing), "Generating tasks"):
                task.save(run.tasks)
        # The episodes' own bar is showing by the next block.
        progress = unseen
        yield from ({each: draw.id for each, draw in zip(settings, draws, strict=True)} for draws in block)


def jobs_of(study: Study, places: Iterator[Place], run: RunFolder, hidden: tuple[Path, ...]) -> Iterator[Job]:
    """Those with no score. Arms take turns, so a run cut short, or a provider's bad hour, treats them alike."""
    for place, names in enumerate(places):
        loaded: dict[str, Task] = {}
        for trial in range(study.trials):
            for arm in study.arms:
                name = names[arm.settings]
                if not run.has_score(episode_id(name, arm, trial)):
                    loaded[name] = loaded.get(name) or Task.load(run.tasks / name)
                    yield Job(loaded[name], arm, trial, place, hidden)


def try_mounts(arms: Sequence[Arm]) -> None:
    """A machine or a mount that can't work is one error now, and not one for each episode."""
    for arm in {arm.mounts: arm for arm in arms}.values():
        open_sandbox(View(mounts=arm.mounts, hidden=hidden_from([arm]))).close()


def hidden_from(arms: Sequence[Arm], private: Sequence[Path] = ()) -> tuple[Path, ...]:
    """Every sandbox goes through this list, so a crowd of tasks is hidden by its folder, unless that is needed."""
    mounts = dict.fromkeys(mount for arm in arms for mount in arm.mounts)
    found = [path.resolve() for path in (*private, *(each for m in mounts for each in answers_under(m)))]
    needed = [path.resolve() for path in (*mounts, Path(sys.prefix), Path(sys.base_prefix), Path("/usr/bin"))]
    crowded = {
        parent
        for parent, count in Counter(path.parent for path in found).items()
        if count > _MOST_HIDDEN_SINGLY and not any(path.is_relative_to(parent) for path in needed)
    }
    folders = (path.parent if path.parent in crowded else path for path in found)
    return tuple(dict.fromkeys(folders))
