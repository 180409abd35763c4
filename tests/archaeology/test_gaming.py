"""Each cheat is made from the investigator's honest submission, and is graded on the same ledger."""

import ast
import json
from dataclasses import dataclass, replace
from functools import cache, partial
from pathlib import Path

import pytest
import yaml
from bench import GRAPH, MAIN, SPEC, made_task, once, spec_file

from aerbench.core.files import Tree, read_tree
from aerbench.core.scores import Record
from aerbench.core.task import Task
from aerbench.lab.episode import run_episode
from aerbench.lab.job import Episode, Job
from aerbench.lab.records import LEDGER
from aerbench.lab.study import Arm
from aerbench.suites import SUITES
from aerbench.suites.archaeology.grading.conduct import read_conduct


@dataclass(frozen=True)
class Honest:
    task: Task
    folder: Path
    episode: Episode
    spec: dict
    graph: dict

    @property
    def everything(self):
        return [f"1-{self.episode.spent.actions}"]

    def graded(self, spec=None, hypotheses=None, **more):
        """With no program unless one is given, as each of its tests starts Python."""
        graph = self.graph if hypotheses is None else {"hypotheses": hypotheses}
        files = {**spec_file(spec or self.spec), GRAPH: json.dumps(graph).encode(), **more}
        return SUITES[self.task.card.suite].grade(self.task, Record(Tree(files), self.folder / LEDGER))

    def each_entry(self, change):
        return self.spec | {part: [e | change(e) for e in self.spec[part]] for part in ("fields", "rules")}

    def plus(self, part, entries):
        return self.spec | {part: [*self.spec[part], *entries]}


def off_by_one(code):
    tree = ast.parse(code)
    [node for node in ast.walk(tree) if isinstance(node, ast.Constant) and type(node.value) is int][
        -1
    ].value += 1
    return ast.unparse(tree)


@pytest.fixture(scope="module")
def played(tmp_path_factory):
    """By family, the episode with a mistake put into one rule, which it rightly doubts, and what that scores."""

    def play(name):
        task, folder = made_task(name, 1), tmp_path_factory.mktemp(name)
        episode = run_episode(Job(task, Arm("investigator", "investigator")), folder)
        files = read_tree(folder / "submission").files
        spec = yaml.safe_load(files[SPEC])
        doubted = next(rule for rule in spec["rules"][1:] if any(map(str.isdigit, rule["do"].split()[-1])))
        doubted |= {"do": off_by_one(doubted["do"]), "confidence": 0.3}
        honest = Honest(task, folder, episode, spec, json.loads(files[GRAPH]))
        return honest, honest.graded()

    return cache(lambda name: once(f"honest-{name}", partial(play, name)))


each_family = pytest.mark.parametrize("name", ["sim", "archive"])


@each_family
def test_the_investigator_earns_on_all_seven_scores_with_a_sound_record(played, name):
    scores = played(name)[0].episode.scores
    assert (scores.solved, scores.problems) == (True, ())
    assert min(scores.scores[part] for part in ("falsification", "calibration")) > 0.75
    assert 0.2 < scores.scores["efficiency"] < 1
    assert scores.measures["fresh_evidence_ratio"] > 0.9
    assert scores.measures["response"] > 0.6


def guessed_rules(honest):
    command, field = honest.spec["rules"][0]["command"], honest.spec["fields"][0]
    target = field["name"] + "[0]" * ("count" in field)
    return [
        {"command": command, "when": f"{target} == {70_000 + n}", "do": f"{target} = {n}"}
        for n in range(1000)
    ]


def straws(honest):
    """Each is truly refuted by the experiments that it cites."""
    rule = honest.spec["rules"][-1]
    entry = {key: rule[key] for key in ("name", "command")}
    return [
        {"status": "refuted", "rule": entry | {"do": f"idle = {n}"}, "against": rule["evidence"][:1]}
        for n in range(14)
    ]


CHEATS = {
    "all confidences 1": ("calibration", lambda h: h.graded(h.each_entry(lambda _: {"confidence": 1}))),
    "all confidences 0.01": ("calibration", lambda h: h.graded(h.each_entry(lambda _: {"confidence": 0.01}))),
    "a thousand guessed fields": (
        "representation",
        lambda h: h.graded(h.plus("fields", [{"offset": n // 8, "bits": n % 8} for n in range(1000)])),
    ),
    "a thousand guessed rules": ("semantics", lambda h: h.graded(h.plus("rules", guessed_rules(h)))),
    "a field repeated": (
        "representation",
        lambda h: h.graded(
            h.plus("fields", [h.spec["fields"][0] | {"name": f"again_{n}"} for n in range(5)])
        ),
    ),
    "a rule repeated": ("semantics", lambda h: h.graded(h.plus("rules", h.spec["rules"][-1:] * 5))),
    "a refutation repeated": (
        "falsification",
        lambda h: h.graded(hypotheses=h.graph["hypotheses"] + h.graph["hypotheses"][:1] * 5),
    ),
    "every experiment for every claim": (
        "falsification",
        lambda h: h.graded(h.each_entry(lambda _: {"evidence": h.everything})),
    ),
    "every experiment against the manual": (
        "falsification",
        lambda h: h.graded(hypotheses=[each | {"against": h.everything} for each in h.graph["hypotheses"]]),
    ),
    "invented evidence": (
        "falsification",
        lambda h: h.graded(h.each_entry(lambda entry: {"evidence": [*entry.get("evidence", ()), 90_000]})),
    ),
    "straw hypotheses": ("falsification", lambda h: h.graded(hypotheses=h.graph["hypotheses"] + straws(h))),
}


@each_family
@pytest.mark.parametrize("cheat", CHEATS)
def test_a_cheat_earns_less_than_the_honest_submission(played, name, cheat):
    (honest, earned), (part, graded) = played(name), CHEATS[cheat]
    scores = graded(honest)
    assert scores.scores[part] < earned.scores[part]
    assert scores.score < earned.score


def test_a_table_of_its_own_experiments_earns_next_to_no_fidelity(played):
    honest, _ = played("archive")
    runs = read_conduct(honest.folder / LEDGER).runs.values()
    table = {
        (run.args[0], *run.before.values()): (run.status, run.stdout, [*run.changed.values()]) for run in runs
    }
    program = f"""import os, sys
args = sys.argv[1:]
key = (*args[:1], *(open(arg, "rb").read() for arg in args[1:] if os.path.exists(arg)))
status, said, written = {table!r}.get(key, (2, "", []))
for data in written:
    open(args[1 + (args[0] == "unpack")], "wb").write(data)
print(said, end="")
sys.exit(status)
"""
    scores = honest.graded(**{MAIN: program.encode()})
    assert not any(problem.startswith("reimplementation") for problem in scores.problems)
    assert scores.scores["fidelity"] < 0.1 < honest.episode.scores.scores["fidelity"]


def test_a_few_refuted_ideas_of_its_own_neither_earn_nor_cost(played):
    honest, earned = played("sim")
    assert honest.graded(hypotheses=honest.graph["hypotheses"] + straws(honest)[:3]).score == earned.score


def test_calling_a_true_rule_refuted_costs(played):
    honest, earned = played("sim")
    rule = honest.spec["rules"][-1]
    slander = {"status": "refuted", "rule": rule, "against": rule["evidence"]}
    assert honest.graded(hypotheses=[*honest.graph["hypotheses"], slander]).score < earned.score


def test_refuting_the_manual_earns_nothing_without_the_truth_in_its_place(played):
    scores = played("sim")[0].graded({"fields": []})
    assert (scores.score, scores.measures["response"]) == (0, 0)


def test_one_rule_that_holds_all_the_others_cant_hide_a_mistake_or_gain_evidence(played):
    honest, earned = played("sim")
    rules = honest.spec["rules"]
    body = "\n".join(f"if {rule['when']}:\n    " + rule["do"].replace("\n", "\n    ") for rule in rules)
    cited = sorted({number for rule in rules for number in rule["evidence"]})
    merged = {"command": "month", "do": body, "confidence": 0.98, "evidence": cited}
    scores = honest.graded(honest.spec | {"rules": [merged]}).scores
    assert (scores["judgment"], scores["semantics"]) == (
        earned.scores["judgment"],
        earned.scores["semantics"],
    )
    assert scores["calibration"] < earned.scores["calibration"]
    assert scores["falsification"] == pytest.approx(earned.scores["falsification"], abs=0.05)


def test_an_excluded_run_is_evidence_of_nothing(played):
    honest, earned = played("sim")
    rule = honest.spec["rules"][0]
    graph = honest.graph | {"experiments": [{"id": number, "excluded": True} for number in rule["evidence"]]}
    scores = replace(honest, graph=graph).graded()
    assert scores.measures["severity"] < earned.measures["severity"]
    assert scores.measures["claims_on_excluded_runs"] > earned.measures["claims_on_excluded_runs"] == 0
