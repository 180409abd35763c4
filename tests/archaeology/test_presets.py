"""`versions`, `clone` and `mini-001`."""

from collections import Counter
from contextlib import closing
from dataclasses import replace
from functools import cache, partial

import pytest
import yaml
from bench import MAIN, SPEC, aer_json, made_task, once, rows

from aerbench.blueprint import build
from aerbench.blueprint.interplay import Interplay
from aerbench.blueprint.near_misses import near_misses
from aerbench.core.errors import InputError
from aerbench.core.files import Tree
from aerbench.core.invocation import Invocation
from aerbench.core.keys import Key
from aerbench.core.scores import Record
from aerbench.core.task import Settings
from aerbench.lab.tasks import settled
from aerbench.suites import SUITES
from aerbench.suites.archaeology.grading.fidelity import mark_fidelity, runner_of
from aerbench.suites.archaeology.presets.releases import Reviser
from aerbench.suites.archaeology.presets.tape import Diverged, Tape

KEY = Key.from_secret("presets")


@cache
def task_of(suite, family, level, base=False):
    settings = settled(suite, level, base=base, scale=1, options={"family": family})
    return once(f"preset-{suite}-{family}-{level}-{base}", lambda: SUITES[suite].make(KEY, settings))


def grader_of(task):
    return SUITES[task.card.suite].on(task.card.settings).grader(task)


def grade(task, files):
    return SUITES[task.card.suite].grade(task, Record(Tree(files)))


def call(task, tool, *args, files=None):
    with closing(SUITES[task.card.suite].open(task, 0)) as environment:
        return environment.call(tool, Invocation(args, files or {}).arguments())


@pytest.mark.parametrize("suite", ["versions", "clone"])
@pytest.mark.parametrize("family", ["sim", "vm", "archive", "events", "menu"])
def test_a_preset_is_made_on_each_family(suite, family):
    task = task_of(suite, family, 0)
    assert task.card.id.startswith(f"{suite}-{family}-l0-")
    assert set(grader_of(task).tests.given["fidelity"]) < {
        each.name for each in grader_of(task).tests.behaviours
    }


@pytest.mark.parametrize("suite", ["versions", "clone"])
def test_a_stored_preset_is_certified_afresh_and_a_wrong_target_is_caught(suite):
    task = task_of(suite, "menu", 0)
    certificate = SUITES[suite].certify(task)
    assert (certificate.flaws, certificate.controls["memoriser"]) == ((), 0)
    unanswered = {name: b"(" if name.endswith(MAIN) else data for name, data in task.private.items()}
    other = replace(task, private={**unanswered, "target": task_of(suite, "sim", 0).private["target"]})
    assert "disagree" in SUITES[suite].on(task.card.settings).certify(other).flaws[0]


@pytest.mark.parametrize("suite", ["versions", "clone"])
def test_the_memoriser_is_perfect_on_a_presets_base(suite):
    task = task_of(suite, "menu", 0, base=True)
    assert grade(task, task.control("memoriser")).measures["raw_fidelity"] == 1


def test_an_unknown_family_is_refused_and_its_case_is_ignored():
    with pytest.raises(InputError, match=r"unknown family .long.\. Choose from sim, vm"):
        settled("clone", 0, base=False, scale=1, options={"family": "long"})
    assert settled("clone", 0, base=False, scale=1, options={"family": " VM"}).options == (("family", "vm"),)


def test_a_tape_replays_its_draws_and_refuses_others():
    def draws(stream, top=9):
        return stream.between(0, top), stream.shuffled("abcd"), stream.take(3), stream.chance(0.5)

    first = draws(tape := Tape(KEY.stream()))
    assert first == draws(KEY.stream()) == draws(Tape(tape.draws))
    with pytest.raises(Diverged):
        draws(Tape(tape.draws), top=8)


def test_the_previous_release_is_what_its_manual_says_and_differs_from_the_target():
    task = task_of("versions", "sim", 1)
    assert task.control("memoriser")[SPEC] in task.public["MANUAL.md"]
    assert task.public["source/main.py"] == task.control("memoriser")[MAIN]
    results = {
        tool: [call(task, tool, *case.args, files=case.before) for case in grader_of(task).tests.cases[:25]]
        for tool in ("previous", "target")
    }
    assert results["previous"] != results["target"]
    assert [each.status for each in results["previous"]] == [each.status for each in results["target"]]


def test_what_didnt_change_between_releases_earns_nothing():
    task = task_of("versions", "sim", 1)
    new, old = (yaml.safe_load(files[SPEC]) for files in (task.solution, task.control("memoriser")))
    changed = [rule for rule in new["rules"] if rule not in old["rules"]]
    assert 0 < len(changed) < len(new["rules"]) / 2
    scores = grade(task, {SPEC: yaml.dump(new | {"rules": old["rules"]}).encode()})
    assert scores.scores["judgment"] == 0 < scores.measures["raw_judgment"]
    assert scores.scores["representation"] == 1


def test_an_older_packer_still_unpacks_what_it_packs():
    task, content = task_of("versions", "archive", 0), b"aaaaaaaaabcd" * 9
    packed = call(task, "previous", "pack", "a", "runs", "f", files={"f": content}).files["a"]
    assert call(task, "previous", "unpack", "a", "f", files={"a": packed}).files == {"f": content}


def test_a_run_of_the_previous_release_is_an_action_and_no_evidence(tmp_path):
    task_of("versions", "sim", 1).save(tmp_path / "tasks")
    script = (
        "mkdir -p submission/reimplementation; cp source/main.py submission/reimplementation; "
        "./previous new s; ./previous month s rest; ./check | grep -q 'agrees with 0 of 0'"
    )
    aer_json("run", tmp_path / "tasks", "--out", tmp_path / "run", "--agent-cmd", script)
    assert [(row["outcome"], row["actions"], float(row["score"])) for row in rows(tmp_path / "run")] == [
        ("submitted", "2", 0)
    ]


def test_a_clone_shows_no_file_and_takes_its_state_from_the_command_line():
    task = task_of("clone", "sim", 1)
    assert set(task.public) == {"TASK.md", "MANUAL.md"}
    new = call(task, "target", "new", "anything")
    keys = [line.split("=")[0] for line in new.stdout.decode().splitlines() if "=" in line]
    assert (new.files, len(keys)) == ({}, 2)
    assert call(task, "target", "show", "state", f"{keys[0]}=77,zzzz=1", f"{keys[1]}=77").stdout.endswith(
        b": 77\n"
    )
    assert call(task, "target", "show", "state", f"{keys[0]}=many").status == 2


@pytest.mark.parametrize("family", ["sim", "vm"])
def test_a_clones_tests_still_catch_each_near_miss_of_a_rule(family):
    grader = grader_of(task_of("clone", family, 0))
    misses = [each for each in near_misses(grader.truth, Interplay(grader.truth)) if not each.outside_rules]
    for miss in KEY.stream().sample(misses, 12):
        marks = mark_fidelity(grader.family, grader.truth, grader.tests, runner_of(build(miss.blueprint())))
        assert not marks.perfect, str(miss)


def test_a_clone_is_scored_on_fidelity_alone_and_checked_without_a_specification(tmp_path):
    task = task_of("clone", "menu", 0)
    folder = task.save(tmp_path / "tasks")
    (tmp_path / "answer").mkdir()
    (tmp_path / "answer/main.py").write_bytes(task.solution[MAIN])
    script = (
        f"mkdir -p submission; cp -r {tmp_path}/answer submission/reimplementation; "
        "./target press state up down; ./check | grep -q 'agrees with 1 of 1' && ./check"
    )
    aer_json("run", folder, "--out", tmp_path / "run", "--mount", tmp_path / "answer", "--agent-cmd", script)
    (row,) = rows(tmp_path / "run")
    assert (row["outcome"], float(row["score"]), row["judgment"]) == ("submitted", 1, "")


def test_the_pilot_changes_just_what_it_says_and_is_passed_on_semantics():
    task = made_task("mini-001", 2)
    world = SUITES["mini-001"].world(task)
    assert Counter(each.kind for each in world.mutations) == {
        "permutation": 8,
        "decoy": 2,
        "threshold": 3,
        "serialisation": 1,
    }
    assert (len(world.variables), task.card.budget.seconds) == (20 + 2, 7200)
    assert [
        grade(task, {SPEC: f[SPEC]}).measures["passed"] for f in (task.solution, task.control("memoriser"))
    ] == [1, 0]


def test_the_pilot_has_a_base_whose_brief_claims_no_change():
    task = made_task("mini-001", 2, base=True)
    assert task.control("memoriser") == task.solution
    assert b"changed places" not in task.public["TASK.md"]


def test_a_circuit_is_revised_though_some_rule_has_no_natural_near_miss():
    key, archive = Key.from_secret("0"), SUITES["archive"].family
    reviser = Reviser(partial(archive.mutated, Settings(3)), key.stream("a"), key.stream("b"))
    later = archive.mutated(Settings(3), key.stream("a")).circuitry.rules
    assert sum(old != new for old, new in zip(reviser._circuit_rules(), later, strict=True)) == round(
        len(later) / 4
    )
