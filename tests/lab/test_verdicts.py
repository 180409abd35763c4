from dataclasses import replace
from pathlib import Path

import pytest

from aerbench import analyse
from aerbench.core.budget import BudgetChange, Spent
from aerbench.core.model import ModelSpec
from aerbench.core.scores import Scores
from aerbench.lab.job import Episode
from aerbench.lab.records import RunCard, in_order
from aerbench.lab.results_table import write_results
from aerbench.lab.stopping import EarlyStop
from aerbench.lab.study import Arm, Planned, Study
from aerbench.lab.summary import summarise
from aerbench.lab.verdicts import verdicts_of

ARMS = (Arm("a", "shell", model=ModelSpec("openai/a")), Arm("b", "shell", model=ModelSpec("openai/b")))
STUDY = Study(name="s", suite="sim", count=200, arms=ARMS, comparisons=(Planned("a", "b", ("model",)),))


def episode(place, arm, score):
    scores = None if score is None else Scores(score, {}, {}, score == 1, ())
    return Episode(
        f"{arm}{place}", f"t{place}", place, arm, 0, "submitted" if scores else "provider_error", None, scores
    )


def pairs(count, first, second):
    return [
        episode(place, arm, score) for place in range(count) for arm, score in (("a", first), ("b", second))
    ]


def record(study, episodes):
    return in_order(Path(), RunCard("1", study, None, False), episodes)


def verdict(study, episodes):
    (found,) = verdicts_of(study, record(study, episodes).arms)
    return found


def test_a_planned_comparison_is_first_beside_second():
    found = verdict(STUDY, pairs(20, 0.25, 0.75))
    assert (found.verdict, found.difference, found.confounded_by) == ("worse", -0.5, ())
    assert found.sentence.startswith("a is worse than b (-0.500")


@pytest.mark.parametrize("stop_early", [False, True])
def test_the_variants_of_one_program_count_once(tmp_path, stop_early):
    study = replace(STUDY, stop_early=stop_early)
    alone = [replace(each, spent=Spent()) for each in pairs(40, 0.9, 0.1)]
    related = [replace(each, cluster=f"program {each.place % 2}") for each in alone]
    assert verdict(study, alone).verdict == "better"
    assert verdict(study, related).verdict == "no measurable difference"
    assert "on 40 tasks that count as 2 clusters" in verdict(study, related).sentence
    narrow, wide = (summarise(record(study, some).arms[0], 1).interval for some in (alone, related))
    assert wide[0] < 0.3 < 0.7 < narrow[0]
    write_results(tmp_path, related)
    assert analyse(tmp_path).arms[0].estimate.interval == wide


@pytest.mark.parametrize(("pass_at", "share"), [(1, 0.5), (0.9, 1), (0.99, 0)])
def test_a_solved_episode_passes_unless_another_mark_is_set(tmp_path, pass_at, share):
    episodes = [
        replace(
            each, spent=Spent(), scores=replace(each.scores, solved=each.place < 2), instrument_check=True
        )
        for each in pairs(4, 0.97, 0.97)
    ]
    assert summarise(record(STUDY, episodes).arms[0], pass_at).pass_k == {1: share}
    write_results(tmp_path, episodes)
    found = analyse(tmp_path, pass_at=pass_at)
    assert found.arms[0].estimate.pass_k == {1: share}
    assert found.notes == ("With no real model, so an instrument check: a, b.",)


def test_too_few_tasks_are_named_as_the_reason():
    assert verdict(STUDY, pairs(5, 1, 0)).sentence.endswith("on 5 tasks). A verdict takes at least 6.")
    assert verdict(STUDY, pairs(6, 1, 0)).verdict == "better"


def test_without_a_plan_the_better_arm_comes_first():
    assert verdict(replace(STUDY, comparisons=()), pairs(20, 0.25, 0.75)).sentence.startswith(
        "b is better than a"
    )


def test_a_difference_that_wasnt_named_confounds_the_comparison():
    study = replace(STUDY, arms=(ARMS[0], replace(ARMS[1], budget=BudgetChange(actions=5))))
    found = verdict(study, pairs(20, 1, 0))
    assert found.confounded_by == ("budget",)
    assert "Confounded: they also differ in budget." in found.sentence


def test_an_episode_with_no_score_is_not_a_0():
    assert verdict(STUDY, pairs(20, 1, None)).verdict == "not measured"


def stops_after(study, episodes):
    seen = []
    early = EarlyStop(study, lambda: record(study, seen))
    for each in episodes:
        seen.append(each)
        early.add(each)
        if early.is_decided:
            return len(seen)
    return None


def test_a_study_stops_early_only_when_asked_and_decided():
    study = replace(STUDY, stop_early=True)
    assert stops_after(study, pairs(200, 0.9, 0.1)) < 60
    assert stops_after(study, pairs(200, 0.5, 0.5)) is None
    assert stops_after(STUDY, pairs(200, 0.9, 0.1)) is None


def test_tasks_that_end_out_of_turn_dont_decide_a_study():
    assert stops_after(replace(STUDY, stop_early=True), pairs(200, 0.9, 0.1)[2:]) is None


def test_episodes_that_end_after_an_early_stop_dont_undo_its_verdict():
    study, winning = replace(STUDY, stop_early=True), pairs(200, 1, 0)
    seen = stops_after(study, winning)
    assert verdict(study, winning[:seen] + pairs(200, 0, 1)[seen : seen + 2]).verdict == "better"
