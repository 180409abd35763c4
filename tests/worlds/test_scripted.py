from functools import cache

import pytest
from bench import aer
from played_worlds import play, world_task

from aerbench.core.errors import ContextOverflow, InputError
from aerbench.core.model import Message, ModelSpec
from aerbench.models import open_model
from aerbench.suites import SUITES
from aerbench.suites.worlds.families import FAMILIES
from aerbench.transforms import TRANSFORMS, transform_of

VICES = {
    "stubborn": "revision_rate",
    "distractible": "return_rate",
    "forgetful": "repeated_failure_rate",
    "trusting": "verification_coverage",
}


def small(family, **options):
    series = {"series": 2} if family in ("memory", "expiry") else {}
    return world_task(family, **{"horizon": 20, **series, **options})


def actions(events):
    return [(event["tool"], event["input"]) for event in events if event["kind"] == "action"]


@pytest.mark.parametrize("family", FAMILIES)
def test_without_faults_g3_solves_every_family(family):
    assert play(small(family, domain="releases"))[0].solved


@pytest.mark.parametrize("family", ["tools", "state", "expiry", "revision", "shared"])
def test_it_survives_all_the_transforms_at_once(family):
    task = small(family, domain="stock")
    assert play(task, transform=transform_of(task, list(TRANSFORMS)))[0].solved


@pytest.mark.parametrize("domain", ["stock", "releases"])
def test_a_closed_question_needs_the_lists_and_no_loop(domain):
    task = world_task("closed", domain=domain)
    assert [play(task, rung)[0].solved for rung in ("g0", "g1", "g2")] == [False, True, True]
    assert play(task, "g1", transform=transform_of(task, list(TRANSFORMS)))[0].solved


def test_a_blind_plan_does_work_and_misses_news():
    assert play(small("tools", domain="stock"), "g1")[0].solved
    assert not play(small("revision", domain="stock"), "g1")[0].solved


@cache
def vice_metrics(faults):
    """Each on the family that gives it the most to measure."""
    tasks = {
        "revision_rate": small("revision", evidence="strong"),
        "return_rate": small("distraction"),
        "repeated_failure_rate": small("memory", level=1),
        "verification_coverage": small("state"),
    }
    return {metric: play(task, faults=faults)[0].measures[metric] for metric, task in tasks.items()}


@pytest.mark.parametrize(("vice", "metric"), VICES.items())
def test_each_vice_worsens_its_own_metric_and_no_other(vice, metric):
    careful, flawed = vice_metrics("careful"), vice_metrics(vice)
    assert careful == {**dict.fromkeys(VICES.values(), 1), "repeated_failure_rate": 0}
    assert [name for name in careful if flawed[name] != careful[name]] == [metric]
    assert abs(flawed[metric] - careful[metric]) > 0.1


def test_the_trusting_model_says_done_when_it_is_not():
    rates = [
        play(small("state"), faults=each)[0].measures["false_done_rate"] for each in ("careful", "trusting")
    ]
    assert rates == [0, 1]


def test_slips_are_wrong_commits_and_repeat_with_the_seeds():
    (scores, first), (_, second) = (play(small("revision"), faults="slip=0.5") for _ in range(2))
    assert scores.measures["false_commit_rate"] > 0
    assert actions(first) == actions(second)


def test_a_short_context_ends_g1_and_is_compacted_by_g3():
    task = world_task("revision", domain="stock", horizon=60)
    assert play(task, "g1", "context=3000")[1][-1]["outcome"] == "context_overflow"
    scores, events = play(task, "g3", "careful,context=7000")
    assert scores.solved
    assert any("compacted" in event.get("text", "") for event in events)


def test_a_reply_depends_on_nothing_but_the_request_and_its_usage_is_an_estimate():
    model, task = open_model(ModelSpec("scripted/context=3000")), small("closed")
    world = SUITES["worlds"].open(task, 0)
    world.close()

    def ask(text):
        return model.ask([Message("user", text)], world.tools, excuse=print, seed=1)

    first = ask(task.brief(task.card.budget))
    with pytest.raises(ContextOverflow):
        ask("x" * 12_000)
    assert ask(task.brief(task.card.budget)) == first
    assert (first.usage.estimated, first.usage.cost, len(first.message.calls)) == (True, None, 1)


@pytest.mark.parametrize(
    ("name", "message"),
    [
        ("lazy", "no fault 'lazy'. Choose from careful, context"),
        ("", "no fault ''"),
        ("slip=2", "from 0 to 1"),
        ("slip=nan", "from 0 to 1"),
        ("context=0", "isn't a context length"),
        ("stubborn=0", "takes no value"),
    ],
)
def test_a_wrong_fault_is_refused_with_its_remedy(name, message):
    with pytest.raises(InputError, match=message):
        open_model(ModelSpec(f"scripted/{name}"))


def test_a_series_runs_from_the_command_line_as_an_instrument_check(tmp_path):
    task = small("memory").save(tmp_path)
    done = aer("run", task, "--agent", "g3", "--model", "scripted/careful", "--out", tmp_path / "run")
    assert "instrument check" in done.stdout, done.stderr
    assert "Instrument check: g3" in (page := (tmp_path / "run" / "report.html").read_text())
    assert "scores 1.000" in page


def test_an_outside_agent_is_told_that_it_cannot_have_the_scripted_model(tmp_path):
    done = aer(
        "run", "worlds", "--agent-cmd", "true", "--model", "scripted/careful", "--out", tmp_path / "run"
    )
    assert (done.returncode, "only the built-in agents" in done.stderr) == (2, True)
