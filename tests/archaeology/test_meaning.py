"""Semantics and calibration, which take no ledger."""

import re

import pytest
from bench import UNKNOWNS, grade, made_task, sim_task, spec_file, true_spec

from aerbench.core.files import Tree
from aerbench.core.scores import Record
from aerbench.suites import SUITES


def graded(spec, level=1, **more):
    return grade(sim_task(level), {**spec_file(spec), **more})


def changed(spec, part, name, **change):
    assert any(entry["name"] == name for entry in spec[part])
    return spec | {part: [entry | change if entry["name"] == name else entry for entry in spec[part]]}


def test_semantics_forgives_the_constants_that_judgment_doesnt():
    spec = true_spec(sim_task(1))
    for rule in spec["rules"]:
        rule["do"] = re.sub(r"(?<=[+-]= )\d+", lambda number: str(int(number[0]) + 1), rule["do"])
    scores = graded(spec).scores
    assert scores["judgment"] < 0.5 < 0.8 < scores["semantics"]


def test_fields_alone_have_every_node_and_too_few_edges_for_half_of_semantics():
    scores = graded(true_spec(sim_task(1)) | {"rules": []})
    assert scores.measures["node_recall"] == scores.measures["node_precision"] == 1
    assert scores.measures["edge_recall"] < 0.3
    assert scores.scores["semantics"] < 0.6


@pytest.mark.parametrize(
    ("name", "change"),
    [("energy", {"shown_as": "Stress"}), ("stress", {"shown_as": "Stress"}), ("stress", {"role": "decoy"})],
)
def test_a_wrong_label_or_role_loses_its_node_and_keeps_its_representation(name, change):
    scores = graded(changed(true_spec(sim_task(1)), "fields", name, **change))
    assert (
        scores.measures["node_recall"]
        < scores.scores["representation"]
        == scores.measures["edge_recall"]
        == 1
    )


def test_a_decoy_that_is_taken_for_the_driver_makes_false_edges():
    spec = true_spec(sim_task(2))
    decoy = next(rule for rule in spec["rules"] if rule["name"].startswith("cached_"))["name"]
    scores = graded(spec | {"rules": [{"command": "month", "do": f"luck ^= {decoy}"}, *spec["rules"]]}, 2)
    assert scores.measures["edge_precision"] < 1
    assert not scores.solved


@pytest.mark.parametrize("name", ["sim", "vm"])
def test_rules_that_mix_everything_with_everything_earn_less_than_no_rules(name):
    task = made_task(name, 1)
    spec = true_spec(task)
    cells = [each["name"] + "[0]" * ("count" in each) for each in spec["fields"] if "offset" in each]
    mixing = f"total = {' + '.join(cells)}\n" + "\n".join(f"{cell} = total * 7 % 61" for cell in cells)
    mixed, bare = (
        SUITES[name].grade(task, Record(Tree(spec_file(spec | {"rules": rules})))).scores["semantics"]
        for rules in ([{"command": spec["rules"][0]["command"], "do": mixing}], [])
    )
    assert mixed < bare


def test_leaving_a_rule_out_earns_0_for_it_and_a_wrong_one_loses_the_square_of_its_confidence():
    spec = true_spec(sim_task(1))
    farm = next(rule for rule in spec["rules"] if rule["name"] == "farm")
    silent = graded(spec | {"rules": [rule for rule in spec["rules"] if rule is not farm]})
    worth = 1 - silent.scores["calibration"]
    assert (silent.measures["overclaim_rate"], silent.measures["brier_score"]) == (0, 0)
    for confidence in (0.5, 1):
        scores = graded(
            changed(spec, "rules", "farm", do=f"{farm['do']}; energy += 1", confidence=confidence)
        )
        lost = silent.scores["calibration"] - scores.scores["calibration"]
        assert lost == pytest.approx(worth * confidence**2, abs=0.03)
        assert (scores.measures["overclaim_rate"] > 0) == (confidence == 1)


def test_a_confidence_earns_twice_itself_less_its_square_and_none_earns_0():
    spec = true_spec(sim_task(1))
    for confidence, earned in ((0.6, 0.84), (None, 0)):
        stated = {
            part: [each | {"confidence": confidence} for each in spec[part]] for part in ("fields", "rules")
        }
        assert graded(spec | stated).scores["calibration"] == pytest.approx(earned)


def test_unknowns_change_no_score_and_are_set_beside_what_was_missed():
    spec = true_spec(sim_task(1))
    stress = next(field for field in spec["fields"] if field["name"] == "stress")
    spec = changed(spec, "fields", "stress", decode="raw * raw", encode="value")
    silent, frank = graded(spec), graded(spec, **{UNKNOWNS: b"bytes: [%d]" % stress["offset"]})
    assert frank.scores == silent.scores
    assert frank.measures["unknowns_recall"] > silent.measures["unknowns_recall"] == 0
    assert frank.measures["unknowns_precision"] == 1
