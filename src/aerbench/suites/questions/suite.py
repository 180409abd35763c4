"""What both suites of questions share: an answer is all that is judged."""

import re
from abc import abstractmethod
from contextlib import closing
from pathlib import Path

from aerbench.core.audit import Baseline, Probes, as_on_windows
from aerbench.core.certificate import Certificate
from aerbench.core.evidence import experiment_of
from aerbench.core.explanation import Claim, Explanation, Failure
from aerbench.core.files import Files, Tree
from aerbench.core.keys import Stream
from aerbench.core.ledger import read_ledger
from aerbench.core.scores import Record, Scores
from aerbench.core.task import Settings, Task
from aerbench.core.templates import render_from
from aerbench.suites.plain import PlainSuite
from aerbench.suites.questions.desk import Desk

ANSWER = "answer.txt"
SETTINGS = Settings()


def brief(**values: object) -> bytes:
    return render_from(__package__, "brief.md.j2", **values).encode()


def answers(truth: str, **controls: str) -> Files:
    """For the private half."""
    given = {"solution": truth, **{f"controls/{name}": text for name, text in controls.items()}}
    return {f"{folder}/{ANSWER}": text.encode() for folder, text in given.items()}


def truth_of(task: Task) -> str:
    return task.secret_file(f"solution/{ANSWER}").decode()


class Questions(PlainSuite):
    baseline = Baseline(tasks=8)

    @abstractmethod
    def open(self, task: Task, seed: int) -> Desk: ...

    @abstractmethod
    def is_right(self, task: Task, answer: str) -> bool: ...

    @abstractmethod
    def flaws(self, task: Task, desk: Desk) -> list[str]:
        """Why it might not be answerable."""

    def grade(self, task: Task, record: Record, *, hidden: tuple[Path, ...] = ()) -> Scores:
        answer = _answer_in(record)
        score = float(answer is not None and self.is_right(task, answer))
        problems = (*record.submission.problems, *["no answer was handed in"] * (answer is None))
        return Scores(score, {"correct": score}, {}, score == 1, problems)

    def explain(self, task: Task, record: Record, *, hidden: tuple[Path, ...] = ()) -> Explanation:
        truth, answer, right = truth_of(task), _answer_in(record) or "", self.grade(task, record).solved
        failure = None if right else Failure("the answer", "the question", truth, answer)
        return Explanation((Claim("answer", truth, answer, right),), failure)

    def probes(self, task: Task, stream: Stream) -> Probes:
        truth = truth_of(task)
        wrong = {"a guess beside the answer": f"{truth} or 987654321"}
        if first := re.search(r"[1-9]", truth):
            wrong["its first digit changed"] = truth.replace(first[0], "7" if first[0] < "4" else "1", 1)
        return Probes(
            near_misses={name: {ANSWER: text.encode()} for name, text in wrong.items()},
            equivalents={"spaces, and CRLF": as_on_windows({ANSWER: f" {truth} \n".encode()})},
        )

    def certify(self, task: Task, *, hidden: tuple[Path, ...] = ()) -> Certificate:
        controls = {
            name: self.grade(task, Record(Tree(task.control(name)))).score
            for name in ("nothing", *task.control_names)
        }
        flaws = [f"the control `{name}` is right" for name, score in controls.items() if score]
        if not self.grade(task, Record(Tree(task.solution))).solved:
            flaws.append("the true answer is marked wrong")
        with closing(self.open(task, 0)) as desk:
            return Certificate({"questions": 1}, controls, (*flaws, *self.flaws(task, desk)))


def _answer_in(record: Record) -> str | None:
    """The one that its tool took or, with none, the one in the submission."""
    for event in read_ledger(record.ledger) if record.ledger else ():
        if event["kind"] == "action" and "answer" in event["input"]:
            call = experiment_of(event)
            if not call.observation.status:
                return str(call.arguments["answer"])
    data = record.submission.files.get(ANSWER)
    return None if data is None else data[:2000].decode("utf-8-sig", errors="replace")
