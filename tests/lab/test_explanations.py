import pytest
from bench import MAIN, SIM, SPEC, sim_task, spec_file, true_spec

from aerbench.core.files import Tree
from aerbench.core.scores import Record


def explain(files):
    return SIM.explain(sim_task(0), Record(Tree(files)))


def test_the_solution_is_right_in_all_and_fails_no_test():
    found = explain(sim_task(0).solution)
    assert found.failure is None
    assert {claim.kind for claim in found.claims if claim.right} == {"field", "rule"}
    assert all(claim.right is not False and claim.claimed == claim.truth for claim in found.claims)


def test_claims_meet_their_truths_whatever_their_names_and_order():
    spec = true_spec(sim_task(0))
    given = SIM.grader(sim_task(0)).tests.given["representation"]
    field = next(each for each in spec["fields"] if each.get("shown_as") and each["name"] not in given)
    field["decode"], field["encode"] = "raw + 1000", "value - 1000"
    spec["fields"].append({"name": "ghost", "offset": 0})
    names = [rule.pop("name") for rule in spec["rules"]]
    spec["rules"].reverse()
    claims = explain(spec_file(spec)).claims
    misread, ghost = (claim for claim in claims if claim.kind == "field" and claim.right is False)
    assert misread.truth.startswith(f"{field['name']}: offset {field['offset']}")
    assert "raw + 1000" in misread.claimed
    assert (ghost.truth, ghost.claimed) == ("", "ghost: offset 0")
    rules = [claim for claim in claims if claim.kind == "rule"]
    assert [rule.truth.partition(":")[0] for rule in rules] == names
    assert all(rule.claimed.partition(":")[2] == rule.truth.partition(":")[2] for rule in rules)


def test_a_missing_rule_is_wrong_and_has_no_partner():
    spec = true_spec(sim_task(0))
    name = spec["rules"].pop(0)["name"]
    (claim,) = (each for each in explain(spec_file(spec)).claims if each.truth.startswith(f"{name}: on"))
    assert (claim.claimed, claim.right) == ("", False)


CRASHING = rb"printf '#!/bin/sh\necho oops >&2; exit 7' >executable; chmod +x executable"


@pytest.mark.parametrize(
    ("files", "words"),
    [
        ({SPEC: b"\xff"}, "no result"),
        ({"reimplementation/compile.sh": CRASHING}, "stderr: oops"),
    ],
)
def test_a_program_that_fails_outright_says_how(files, words):
    failure = explain(files).failure
    assert failure.given.startswith("./target ")
    assert failure.expected.startswith("exit status 0")
    assert words in failure.actual


def test_a_failing_test_shows_the_file_as_the_true_fields():
    spec = true_spec(sim_task(0))
    program = sim_task(0).control("memoriser")[MAIN]
    failure = explain({MAIN: program}).failure
    assert failure.expected != failure.actual
    assert any(f"\n{field['name']} = " in failure.expected for field in spec["fields"])
