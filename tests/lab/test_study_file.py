import shutil
from pathlib import Path

import pytest
from bench import sim_task

from aerbench.api.studying import forecast
from aerbench.core.errors import InputError
from aerbench.lab.study_file import read_study, shipped_studies

STUDY = """\
tasks: {suite: sim, level: 1, count: 5}
trials: 2
budget: {actions: 300, tokens: 1000}
arms:
  - {name: no, agent: shell, model: openai/small, budget: {tokens: 500}}
  - {agent: investigator}
compare:
  - {arms: [no, investigator], differs: agent}
"""


@pytest.fixture
def read(tmp_path):
    def read(text):
        (tmp_path / "study.yaml").write_bytes(text.encode())
        return read_study(tmp_path / "study.yaml")

    return read


def test_an_arms_budget_goes_over_the_studys(read):
    first, second = read(STUDY).study.arms
    assert (first.name, first.budget.tokens, first.budget.actions, second.budget.tokens) == (
        "no",
        500,
        300,
        1000,
    )


def test_a_dry_run_counts_episodes_and_the_tokens_of_arms_with_a_model(read):
    found = forecast(read(STUDY))
    assert (found.episodes, found.token_ceiling) == (20, 5 * 2 * 500)
    assert (found.smallest_effect, found.tasks_needed[0.03]) == (1, 969)
    more = forecast(read(STUDY.replace("count: 5", "count: 9")))
    assert more.smallest_effect == pytest.approx(2.80 / 3 / 3, abs=0.001)


def test_a_sweep_repeats_each_arm_and_comparison_at_each_point(read):
    study = read(STUDY + "sweep: {level: [0, 1], budget.actions: [10, 20]}").study
    assert [(arm.name, arm.settings.level, arm.budget.actions) for arm in study.arms[2:4]] == [
        ("no level=0 actions=20", 0, 20),
        ("investigator level=0 actions=20", 0, 20),
    ]
    assert (len(study.arms), len(study.comparisons)) == (8, 4)
    assert study.comparisons[-1].second == "investigator level=1 actions=20"


@pytest.mark.parametrize(
    "saved",
    [
        "\ufeff" + STUDY.replace("\n", "\r\n"),
        f"```yaml\n{STUDY}```\n",
        f"\ufeff# My study\n\n~~~\n{STUDY}~~~".replace("\n", "\r\n"),
        STUDY.replace(": ", ":\xa0"),
        "# é\U0001f600\r\n" + STUDY.replace(" ", "\xa0").replace("\n", "\u202f\r\n"),
        "# My study\n---\n" + STUDY.replace("\n", "  \n\n"),
        STUDY.replace("trials", "Trials")
        .replace("suite: sim", "SUITE: Sim")
        .replace("agent: shell", "agent: Shell"),
        STUDY.replace("1000", "1_000").replace("300", "'300'").replace("differs: agent", "differs: [agent]"),
    ],
)
def test_a_study_reads_the_same_however_it_is_saved(read, saved):
    assert read(saved) == read(STUDY)


def test_a_no_break_space_or_a_fence_inside_a_value_is_kept(read):
    arms = "arms:\n- command:\xa0'é:\xa0b'\n- name:\xa0a\xa0b\n  command: |\xa0\n\xa0\xa0  ```\n    c\xa0d\n    ```"
    first, second = read("tasks: {suite: sim}\n" + arms).study.arms
    assert (first.command, second.name, second.command) == ("é:\xa0b", "a\xa0b", "```\nc\xa0d\n```")


def test_paths_are_relative_to_the_file(read, tmp_path):
    folder = sim_task(0).save(tmp_path / "made")
    plan = read("tasks: {folder: made}\narms: [{command: ./mine, mounts: mine}]")
    assert (plan.task_folders, plan.study.arms[0].mounts) == ([folder], (tmp_path / "mine",))


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("agent: investigator", "agent: g8", "line 6: unknown agent 'g8'. Choose from shell,"),
        ("trials: 2", "trails: 2", "line 2: `trails`: there is no such key"),
        ("trials: 2", "trials: 1,5", "line 2: `trials`: input should be a valid integer"),
        ("trials: 2", "trials: 2\ntrials: 3", "line 3: `trials` is given twice"),
        ("level: 1", "level: 7", "line 1: sim has no level 7"),
        ("suite: sim, ", "", "line 1: `tasks` needs either"),
        (", model: openai/small", "", "line 5: the agent shell needs a model"),
        ("name: no", "name: investigator", "two arms are called 'investigator'"),
        ("[no, investigator]", "[no, yes]", "line 8: unknown arm 'yes'"),
        ("[no, investigator]", "[no, no]", "two different arms"),
        ("trials: 2", "sweep: {colour: [red]}", "line 2: `colour` can't be swept"),
        ("trials: 2", "sweep: {budget.actions: [many]}", "line 2: `budget.actions`"),
        ("count: 5", "count: 99999999", "Split it"),
        ("trials: 2", "\ttrials: 2", "line 2 is not valid YAML"),
        ("tasks:", "```\ntrails: 2\ntasks:", "line 1 is a Markdown fence that isn't closed"),
        (STUDY, f"Here it is:\n```yaml\n{STUDY}```", "line 2 is a Markdown fence"),
        (STUDY, f"Here it is\n```yaml\n{STUDY}```", "line 2 is a Markdown fence"),
        (STUDY, f"```yaml\n{STUDY}```\nstop_early: true", "line 1 is a Markdown fence"),
        (STUDY, f"```yaml\n{STUDY}trails: 2\n```", "line 10: `trails`"),
        ("trials: 2", "name: a:\xa0b", "A no-break space on it counts as a space"),
        ("  - {agent: inv", "\t- {agent: inv", "Indent it with spaces, not tabs"),
        ("actions: 300", "cost: .nan", "line 3: `budget.cost`"),
    ],
)
def test_a_mistake_is_named_with_its_line(read, old, new, message):
    with pytest.raises(InputError) as caught:
        read(STUDY.replace(old, new))
    assert message in str(caught.value)


def test_the_studies_that_ship_are_read_by_name():
    assert [read_study(Path(name)).study.name for name in shipped_studies()] == shipped_studies()


def test_two_copies_of_a_task_are_one_task(read, tmp_path):
    shutil.copytree(sim_task(0).save(tmp_path / "made"), tmp_path / "made/copy")
    assert read("tasks: {folder: made}\narms: [{agent: nothing}]").study.size == 1


def test_a_suites_options_are_read_in_any_case_and_can_be_swept(read):
    text = "tasks: {suite: worlds, family: Long, volatility: .50}\narms: [{agent: nothing}]\n"
    assert [dict(arm.settings.options) for arm in read(text + "sweep: {horizon: [10, 50]}").study.arms] == [
        {"family": "long", "horizon": horizon, "volatility": "0.5"} for horizon in ("10", "50")
    ]
