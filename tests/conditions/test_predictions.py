import json
from pathlib import Path
from random import Random

import pytest
from bench import aer, aer_json
from providers import Says, in_turn, isolate, serve

from aerbench.core.budget import Spent
from aerbench.core.errors import InputError
from aerbench.core.scores import Scores
from aerbench.lab.job import Episode
from aerbench.lab.predictions import judge_predictions
from aerbench.lab.records import RunCard, RunRecord
from aerbench.lab.study_choices import Choices
from aerbench.lab.study_file import read_study, shipped_studies

MODEL = Choices(subject={"model": "openai/m"}, tasks={"count": 12, "level": 3})


def verdict(name, figures, choices=MODEL):
    """`figures` gives the measures of an arm, by its number, on a task."""
    study = read_study(Path(name), choices).study
    episodes = [
        Episode(
            "e", f"t{at}", at, arm.name, 0, "submitted", Spent(), Scores(0, {}, figures(n, at), False, ())
        )
        for n, arm in enumerate(study.arms)
        for at in range(study.count)
    ]
    record = RunRecord(Path(), RunCard("0", study, None, False), episodes)
    return judge_predictions(study, record.arms)[0].verdict


def test_every_challenge_ablation_and_prediction_takes_any_model():
    on_programs = {name for name in shipped_studies() if read_study(Path(name)).study.suite != "worlds"}
    names = on_programs - {"instrument-check"}
    assert len(names) == 2 + 6 + 10
    for name in names:
        study = read_study(Path(name), MODEL).study
        assert {(arm.agent, arm.model.name, arm.settings.level) for arm in study.arms} == {
            ("shell", "openai/m", 3)
        }
        assert study.predictions or name.startswith("ablation")
        assert all(arm.model is None for arm in read_study(Path(name)).study.arms)


@pytest.mark.parametrize(
    ("tokens", "fidelity", "wanted"),
    [
        ((900, 500), (0.8, 0.78), "supported"),
        ((900, 500), (0.8, 0.7), "refuted"),
        ((500, 900), (0.8, 0.8), "refuted"),
        ((500, 500), (0.8, 0.8), "undecided"),
        ((None, None), (0.8, 0.8), "not measured"),
    ],
)
def test_support_takes_every_test_and_one_is_enough_to_refute(tokens, fidelity, wanted):
    assert verdict("prediction-06", lambda n, _: {"tokens": tokens[n], "fidelity": fidelity[n]}) == wanted


def test_built_in_agents_give_no_verdict_on_what_needs_a_model():
    def figures(arm, _):
        return {"overclaim_rate": arm / 2}

    assert verdict("prediction-09", figures) == "supported"
    assert verdict("prediction-09", figures, Choices()) == "not measured"


def test_the_seventh_fails_where_the_public_score_tells_the_agents_apart_as_well():
    assert verdict("prediction-07", lambda n, _: {"raw_score": (1, 0.9, 0.1, 0.9)[n]}) == "supported"
    assert verdict("prediction-07", lambda n, _: {"raw_score": (0.3, 1, 0.1, 1)[n]}) == "refuted"


def test_a_correlation_is_among_arms_and_not_among_tasks():
    random = Random(0)

    def by(fidelity):
        def figures(arm, task):
            semantics = task / 20 + arm / 10
            return {"semantics": semantics, "fidelity": fidelity(semantics, task)}

        return verdict("prediction-08", figures)

    assert by(lambda semantics, _: semantics + random.gauss(0, 0.1)) == "supported"
    assert by(lambda semantics, _: semantics) == "refuted"
    assert by(lambda _, task: task / 20 + random.gauss(0, 0.01)) == "undecided"


@pytest.mark.parametrize(
    ("test", "complaint"),
    [("higher: static, lower: nobody", "unknown arm 'nobody'"), ("correlates_with: tokens", "a test takes")],
)
def test_a_prediction_that_cannot_be_judged_is_refused_with_its_line(test, complaint, tmp_path):
    (path := tmp_path / "s.yaml").write_text(
        f"tasks: {{suite: sim}}\narms: [{{agent: static}}]\npredict: [{{claim: c, tests: {{measure: score, {test}}}}}]"
    )
    with pytest.raises(InputError, match=f"line 3: {complaint}"):
        read_study(path)


def test_a_study_runs_by_name_as_an_instrument_check_and_on_a_model(tmp_path, monkeypatch):
    small = ("--level", 0, "--count", 1, "--secret", "s")
    done = aer("study", "prediction-01", "--out", tmp_path / "a", *small)
    assert done.stdout.startswith("prediction-01: instrument check")
    (judged,) = json.loads((tmp_path / "a/verdicts.json").read_text())["predictions"]
    assert (judged["verdict"], judged["instrument_check"]) == ("undecided", True)
    assert judged["tests"][0]["estimate"] > 0.3
    assert judged["claim"] in (tmp_path / "a/report.html").read_text()
    assert aer_json("replay", tmp_path / "a")["ok"]
    isolate(monkeypatch)
    with serve(in_turn(Says("Done."))) as server:
        model = ("--model", "openai/m", "--base-url", f"{server.url}/v1")
        found = aer_json("study", "reset", "--out", tmp_path / "b", *small, *model)
    briefs = [request.body["messages"][1]["content"] for request in server.requests]
    assert [sum(part in brief for brief in briefs) for part in ("## The reset", "## After the reset")] == [
        3,
        3,
    ]
    assert not any(each["instrument_check"] or each.get("confounded_by") for each in found["verdicts"])
