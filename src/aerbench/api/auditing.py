"""`aer audit`."""

import tempfile
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import closing
from dataclasses import replace
from functools import partial
from itertools import chain
from os import PathLike
from pathlib import Path

from aerbench.adapters.preparing import Preparer
from aerbench.api.exporting import export
from aerbench.api.forging import forge
from aerbench.api.options import check_options
from aerbench.api.replaying import replay
from aerbench.api.running import plan_run
from aerbench.api.studying import carry_out
from aerbench.core.audit import Baseline
from aerbench.core.errors import AerError, BenchError, InputError
from aerbench.core.files import Files
from aerbench.core.keys import Key, fresh_secret
from aerbench.core.machine import cores
from aerbench.core.protocols import Done, Job
from aerbench.core.task import Settings, Task
from aerbench.lab.audit import episodes as baselines
from aerbench.lab.audit.answers import answers_for, grade_answer, judge_answers
from aerbench.lab.audit.checks import CHECKS, Audit, Check, Finding, unmeasured
from aerbench.lab.audit.leaks import Canary
from aerbench.lab.audit.material import sample_documents
from aerbench.lab.episode import describe_fault
from aerbench.lab.job import Episode
from aerbench.lab.pool import LocalPool
from aerbench.lab.progress import Progress, unseen
from aerbench.lab.records import EPISODES
from aerbench.lab.study import Arm, require_count
from aerbench.lab.tasks import Draw, draws_of, make_task, settled, size_of
from aerbench.suites import SUITES, suite_named

_SNOOPED = 2
"""Tasks."""


def audit(
    *suites: str,
    quick: bool = False,
    count: int | None = None,
    secret: str | None = None,
    out: str | PathLike[str] | None = None,
    jobs: int | None = None,
    progress: Progress = unseen,
    **options: object,
) -> Audit:
    """Measures each suite on fresh tasks, or all of them. `out` keeps the tasks and the runs."""
    check_options(secret=secret, jobs=jobs)
    if count is not None:
        require_count(count)
    names, given = list(dict.fromkeys(suites or SUITES)), {n: v for n, v in options.items() if v is not None}
    baseline = {name: suite_named(name).baseline for name in names}
    if given and len(names) > 1:
        raise InputError(f"--{next(iter(given))} is an option of one suite. Name that suite alone.")
    if out is not None and Path(out).exists() and (Path(out).is_file() or any(Path(out).iterdir())):
        raise InputError(f"{out} already holds something. Choose a new or empty folder for --out.")
    key, checks, tasks = Key.from_secret(secret or fresh_secret()).child("audit"), [], {}
    with tempfile.TemporaryDirectory(prefix="aer-audit-") as scratch:
        for name in names:
            usual = replace(
                baseline[name], options={**baseline[name].options, **{n: str(v) for n, v in given.items()}}
            )
            auditor = _Auditor(name, usual, Path(out or scratch).resolve() / name, jobs or cores(), progress)
            found = dict(auditor.findings(key, count, quick))
            missing = unmeasured("an earlier check failed")
            checks += [Check(name, check, *vars(found.get(check, missing)).values()) for check in CHECKS]
            tasks[name] = {level: len(some) for level, some in auditor.tasks.items()}
    return Audit(all(check.passed is not False for check in checks), checks, tasks, quick)


class _Auditor:
    def __init__(self, suite: str, baseline: Baseline, home: Path, jobs: int, progress: Progress) -> None:
        self.tasks: dict[int, list[Task]] = {}
        self._suite, self._baseline, self._home, self._jobs = suite, baseline, home, jobs
        self._progress = progress

    def findings(self, key: Key, count: int | None, quick: bool) -> Iterator[tuple[str, Finding]]:
        draws = list(self._draws(key, count, quick))
        with LocalPool(self._jobs) as pool:
            try:
                made = list(
                    self._progress(
                        pool.map(partial(_explained, _made), draws), len(draws), self._label("tasks")
                    )
                )
                twin = _made_afresh(draws[0])
                by_id = {task.card.id: task for task in made}
                for draw in draws:
                    self.tasks.setdefault(draw.settings.level, []).append(by_id[draw.id])
                pairs = [(task, _neighbour(task, some)) for some in self.tasks.values() for task in some]
                answers = [
                    answer for some in pool.map(partial(_explained, answers_for), pairs) for answer in some
                ]
            except InputError:
                raise
            except Exception as error:
                yield "perfect", Finding(False, None, f"no task could be made: {describe_fault(error)}")
                return
            graded = list(
                self._progress(pool.map(grade_answer, answers), len(answers), self._label("answers"))
            )
        graded.sort(key=lambda each: (each.task, each.name))
        yield from judge_answers(graded, is_made_alike=twin == by_id[draws[0].id])
        try:
            yield from self._of_episodes()
        except AerError as error:
            yield "replay", Finding(False, None, f"its episodes couldn't be run: {error}")

    def _draws(self, key: Key, count: int | None, quick: bool) -> Iterator[Draw]:
        """The lowest level has the most tasks. The usual and the highest show that difficulty rises."""
        suite, options = suite_named(self._suite), {**self._material(key), **self._baseline.options}
        lowest = min(suite.levels)
        levels = {lowest} if quick else {lowest, max(suite.levels)} | {Settings.level} & set(suite.levels)
        for level in sorted(levels):
            settings = settled(self._suite, level, base=False, scale=1, options=options)
            in_turn = len((settings.option("family") or "").split(","))
            wanted = count or (max(2 * in_turn, self._baseline.tasks) if level == lowest else in_turn)
            yield from draws_of(
                self._suite, settings, min(wanted, size_of(self._suite, settings) or wanted), key
            )

    def _material(self, key: Key) -> Mapping[str, str]:
        given = self._baseline.options
        if self._suite == "documents" and not given.keys() & {"questions", "documents"}:
            return sample_documents(self._home.with_name("sample-documents"), key.stream("documents"))
        if self._suite == "programs" and "forged" not in given:
            folder = self._home.with_name("sample-program")
            for card in self._progress(
                (forge("example", out=folder) for _ in range(1)), 1, self._label("forging")
            ):
                if not card.accepted:
                    raise BenchError("the example program wasn't accepted. `aer forge example` says why.")
            return {"forged": str(folder)}
        return {}

    def _of_episodes(self) -> Iterator[tuple[str, Finding]]:
        baseline, canary, (lowest, *_) = self._baseline, Canary(), self.tasks
        for level, tasks in self.tasks.items():
            for task in tasks:
                canary.planted(task).save(self._home / f"tasks-{level}")
        played = {lowest: self._play(lowest, f"run-{lowest}", baselines.first_arms(baseline))}
        for level in list(self.tasks)[1:] if baseline.solver else ():
            played[level] = self._play(level, f"run-{level}", [baselines.solver_arm(baseline)])
        snooped = self._play(
            lowest, "snoop", [canary.snoop(self._home)], min(_SNOOPED, len(self.tasks[lowest]))
        )
        runs = [*(self._home / f"run-{level}" for level in played), self._home / "snoop"]
        exported = export(runs, out=self._home / "export").folder
        if all(each.scores for each in snooped):
            told = [(each.task, _files_of(self._home / "snoop" / EPISODES / each.id)) for each in snooped]
            yield "canary", canary.search([*chain(*self.tasks.values())], [*runs, exported], told)
        if lost := [
            episode for some in (*played.values(), snooped) for episode in some if not episode.scores
        ]:
            yield (
                "replay",
                Finding(False, None, f"an episode of the {lost[0].arm} has no score: {lost[0].error}"),
            )
            return
        replayed = replay(runs[0], progress=self._relabelled("replay"))
        yield (
            "replay",
            Finding(replayed.ok, replayed.episodes, replayed.difference or "episodes, with no difference"),
        )
        yield "experiments", baselines.judge_experiments(baseline, played[lowest])
        yield "difficulty", baselines.judge_difficulty(baseline, played)
        yield "tie", baselines.judge_tie(played[lowest])

    def _play(self, level: int, run: str, arms: Sequence[Arm], count: int | None = None) -> Sequence[Episode]:
        plan = plan_run(self._home / f"tasks-{level}", arms, count=count, jobs=self._jobs)
        return carry_out(plan, self._home / run, self._relabelled(run)).episodes

    def _label(self, step: str) -> str:
        return f"{self._suite}: {step}"

    def _relabelled(self, step: str) -> Progress:
        return lambda items, total, label, **more: self._progress(items, total, self._label(step), **more)


def _explained(work: Callable[[Job], Done], job: Job) -> Done:
    """In the worker, where a fault still has its place."""
    try:
        return work(job)
    except AerError:
        raise
    except Exception as error:
        raise BenchError(describe_fault(error)) from None


def _made(draw: Draw) -> Task:
    task = make_task(draw)
    if task.card.id != draw.id:
        raise BenchError(f"the task for {draw.id} calls itself {task.card.id}")
    return task


def _made_afresh(draw: Draw) -> Task:
    """In a new interpreter, since a fork would order its sets as this one does."""
    with closing(Preparer(1, room=1)) as preparer:
        return preparer.take(draw)


def _neighbour(task: Task, tasks: Sequence[Task]) -> Task | None:
    alike = [each for each in tasks if each.card.settings == task.card.settings]
    return alike[alike.index(task) - 1] if len(alike) > 1 else None


def _files_of(episode: Path) -> Files:
    return {path.name: path.read_bytes() for path in episode.iterdir() if path.is_file()}
