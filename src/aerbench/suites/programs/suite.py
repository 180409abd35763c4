"""Forged tasks as a suite. Its own tasks are variants of one that the user names."""

from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from pathlib import Path

from aerbench.core.audit import Probes
from aerbench.core.budget import Budget
from aerbench.core.certificate import FLOOR, Certificate
from aerbench.core.conditions import Conditions
from aerbench.core.errors import InputError
from aerbench.core.explanation import Claim, Explanation, Failure
from aerbench.core.invocation import RELAY, REMOVED, TARGET
from aerbench.core.keys import Key, Stream
from aerbench.core.protocols import Checked, Checking
from aerbench.core.sandbox import View
from aerbench.core.scores import Record, Scores
from aerbench.core.task import Settings, Task, read_card, task_id
from aerbench.core.templates import render_from
from aerbench.suites.plain import PlainSuite
from aerbench.suites.programs import limits
from aerbench.suites.programs.cases import case_name
from aerbench.suites.programs.check import check
from aerbench.suites.programs.grading import grade, passes_of, reward
from aerbench.suites.programs.halves import BUDGET, GOLD, PREFIX, SETTINGS, SUITE, Stage, part_of, tests_of
from aerbench.suites.programs.host import require_sealing, with_compilers, without
from aerbench.suites.programs.running import Runner
from aerbench.suites.programs.submission import Submission
from aerbench.suites.programs.target import Target
from aerbench.suites.programs.variants import CHANGES, Changes, group_of, variant_of, with_one_change_missed


class Programs(PlainSuite):
    name = SUITE
    summary = "real programs to rebuild: fresh variants of a forged task, which --forged names"

    def settled(self, settings: Settings) -> Settings:
        require_sealing()
        source = settings.option("forged")
        if not source:
            raise InputError(
                "programs are made from a task of yours. Run `aer forge`, and add --forged TASK."
            )
        if len(settings.options) > 1 or settings.base or settings.scale > 1:
            raise InputError(
                "programs take no option but --forged. For the unmutated one, give the task's folder."
            )
        if read_card(Path(source)).suite != SUITE:
            raise InputError(f"{source} is not a task that `aer forge` made.")
        return replace(SETTINGS, options=settings.options)

    def budget(self, settings: Settings) -> Budget:
        return BUDGET

    def make(self, key: Key, settings: Settings) -> Task:
        task = variant_of(Task.load(Path(settings.option("forged") or "")), key)
        return replace(task, card=replace(task.card, id=task_id(SUITE, settings, key)))

    def require(self, conditions: Conditions) -> None:
        require_sealing()
        for name, words in conditions.unusual().items():
            if name != "check":
                raise InputError(
                    f"programs can't be met with {name} {words}: that is a condition of archaeology suites. "
                    "Leave it out. The workspace always has the machine's compilers."
                )

    def furnished(self, task: Task, view: View) -> View:
        program = Stage.of(task).program
        client = render_from(
            __package__,
            "client.py.j2",
            variables=program.variables,
            most=limits.MAX_TEST_BYTES,
            prefix=PREFIX,
            own=[TARGET, *view.commands],
            relay=RELAY + TARGET,
            removed=REMOVED,
        )
        return with_compilers(without(program.equivalents, replace(view, fixed={TARGET: client.encode()})))

    def open(self, task: Task, seed: int) -> Target:
        return Target(task.secret_file(GOLD), Stage.of(task))

    def grade(self, task: Task, record: Record, *, hidden: tuple[Path, ...] = ()) -> Scores:
        return grade(task, record, hidden)

    def explain(self, task: Task, record: Record, *, hidden: tuple[Path, ...] = ()) -> Explanation:
        cases, stage = tests_of(task).cases, Stage.of(task)
        seen = Submission(record.submission, stage, hidden).run([case.test for case in cases])
        failed = [number for number, case in enumerate(cases) if seen[number] != case.expected]
        edits = part_of(task, Changes, CHANGES).edits if CHANGES in task.private else ()
        truths = {case.group: case.group for case in cases if case.group}
        truths |= {
            group_of(n): f"{each.path}, line {each.line}: {each.summary}" for n, each in enumerate(edits, 1)
        }
        missed = {cases[number].group for number in failed}
        claims = tuple(Claim("behaviour", truth, "", group not in missed) for group, truth in truths.items())
        if not failed:
            return Explanation(claims, None)
        first = min(failed, key=lambda number: (not cases[number].group, cases[number].test.size))
        case, outcome = cases[first], seen[first]
        given = case.test.line(stage.program.name)
        return Explanation(
            claims,
            Failure(
                case_name(first), given, case.expected.text(), outcome.text() if outcome else "no result"
            ),
        )

    def certify(self, task: Task, *, hidden: tuple[Path, ...] = ()) -> Certificate:
        """Runs the gold, the perfect submission and every control on the hidden tests again."""
        cases, stage, flaws = tests_of(task).cases, Stage.of(task), []
        with Runner.of_binary(task.secret_file(GOLD), stage, hidden) as gold:
            if gold.run([case.test for case in cases]) != [case.expected for case in cases]:
                flaws.append("the gold program fails a hidden test")
        counted = [case for case in cases if case.group]
        with ThreadPoolExecutor(1) as pool:
            solution = pool.submit(passes_of, task.solution, cases, stage, hidden)
            scores = {
                name: reward(counted, passes_of(task.control(name), counted, stage, hidden))
                for name in task.control_names
            }
        if not all(solution.result()):
            flaws.append("the perfect submission fails a hidden test")
        flaws += [
            f"the control `{name}` scores {score:.3f}" for name, score in scores.items() if score > FLOOR
        ]
        counts = {"tests": len(cases), "behaviours": len({case.group for case in counted})}
        return Certificate(counts, scores, tuple(flaws))

    def probes(self, task: Task, stream: Stream) -> Probes:
        return Probes(
            near_misses=with_one_change_missed(task, stream),
            equivalents={"with a file that nothing uses": {**task.solution, "NOTES.md": b"Rebuilt.\n"}},
        )

    def check(self, task: Task, asked: Checking) -> Checked:
        stage = Stage.of(task)
        submission = Submission(asked.submission, stage, asked.hidden, asked.seconds_left)
        return check(submission, stage.program, asked.evidence, asked.numbers)
