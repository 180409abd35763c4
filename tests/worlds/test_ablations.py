"""The scripted model's faults against G7's ablations. benchmarks/ablations.py does the same with intervals."""

import pytest
from played_worlds import play, world_task

from aerbench.agents.runtimes import HARNESSES
from aerbench.suites.worlds.families import FAMILIES
from aerbench.transforms import TRANSFORMS, transform_of

ABLATIONS = [name for name in HARNESSES if name.startswith("a") and name != "a4-always"]


@pytest.mark.parametrize("family", FAMILIES)
def test_without_faults_g7_solves_every_family_as_g3_does(family):
    series = {"series": 2} if family in ("memory", "expiry") else {}
    assert play(world_task(family, horizon=20, domain="releases", **series), "g7")[0].solved


def test_g0_is_the_cheapest_on_a_closed_question():
    costs = [play(world_task("closed"), f"g{n}")[0].measures["token_cost"] for n in range(8)]
    assert costs[0] < min(costs[1:])


@pytest.mark.parametrize(
    ("fault", "task", "failing"),
    [
        ("forgetful", {"family": "memory", "series": 2, "secret": 1}, ["a1", "a2"]),
        ("span=1", {"family": "long", "horizon": 40, "volatility": 1, "secret": 2}, ["a1"]),
        ("stubborn", {"family": "revision"}, ["a3"]),
        ("hasty", {"family": "distraction"}, ["a4-never"]),
        ("distractible", {"family": "distraction", "secret": 1}, ["a5"]),
        ("trusting", {"family": "state", "level": 1, "secret": 1}, ["a7"]),
        ("untidy", {"family": "revision"}, ["a3", "a8"]),
    ],
)
def test_a_fault_fails_only_the_ablations_of_what_treats_it(fault, task, failing):
    task = world_task(**{"level": 0, **task})
    assert [name for name in ("g7", *ABLATIONS) if not play(task, name, fault)[0].solved] == failing


def test_slips_become_wrong_commits_without_typed_operations():
    def wrong(name):
        tasks = (world_task("distraction", secret, level=0) for secret in range(6))
        return sum(play(task, name, "slip=0.2")[0].measures["false_commit_rate"] for task in tasks)

    assert wrong("a6") > 0.3 + max(wrong("g7"), wrong("a7"))


def test_harm_is_made_up_for_only_with_compensation():
    task = world_task("long", 1, level=2, horizon=60, volatility=0)
    assert [play(task, name, "untidy")[0].measures["compensation_quality"] for name in ("g7", "a8")] == [1, 0]


@pytest.mark.parametrize(("family", "fault"), [("state", "trusting"), ("revision", "stubborn,untidy")])
def test_the_modules_work_under_all_the_transforms_at_once(family, fault):
    task = world_task(family, 1, level=1)
    transform = transform_of(task, list(TRANSFORMS))
    assert [play(task, name, fault, transform)[0].solved for name in ("g3", "g7")] == [False, True]


def test_g7s_requests_stop_growing():
    scores, events = play(world_task("long", level=1, horizon=300), "g7")
    sizes = [event["usage"]["input_tokens"] for event in events if event["kind"] == "model"]
    assert scores.solved
    assert max(sizes[len(sizes) // 2 :]) < 1.05 * max(sizes[: len(sizes) // 2]) < 40_000


def test_only_a_runtime_that_declares_an_intention_has_its_order_measured():
    task = world_task("revision", level=1)
    plain, typed = (play(task, name)[0].measures for name in ("g3", "g7"))
    assert [plain[name] for name in ("intention_order", "expansion_tokens", "attractor_depth")] == [None] * 3
    assert (typed["intention_order"] > 0.5, typed["goal_rewrites"] > 0) == (True, True)
    assert plain["intervened_coupling"] == typed["intervened_coupling"] > 0
