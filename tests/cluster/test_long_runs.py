"""What keeps the driver's memory flat, with its thresholds set low. benchmarks/driver.py measures it at length."""

import gc
import json
import random
from dataclasses import replace
from statistics import fmean

import pytest
from report.made_runs import make_run, model_arm

from aerbench.api.running import arms_of, plan_run
from aerbench.api.studying import carry_out
from aerbench.cli.long_json import print_long_json
from aerbench.cli.options import print_json
from aerbench.core.model import ModelSpec
from aerbench.lab import agenda, packed
from aerbench.lab.job import Episode
from aerbench.lab.records import read_run
from aerbench.lab.results_table import results_table
from aerbench.lab.run_folder import RunFolder
from aerbench.lab.sites import ThisMachine
from aerbench.lab.tasks import Draw
from aerbench.report.html import listing
from aerbench.report.html.findings import find
from aerbench.report.html.page import render
from aerbench.stats.running_mean import RunningMean


def quick_plan(count):
    arms = arms_of(["g0"], models=[ModelSpec("scripted/careful")])
    return plan_run("worlds", arms, level=0, options={"family": "closed"}, count=count, jobs=1)


def alive():
    return sum(type(each) in (Episode, Draw) for each in gc.get_objects())


def test_a_run_and_its_resume_hold_only_a_few_draws_and_episodes(tmp_path, monkeypatch, capsys):
    monkeypatch.setattr(agenda, "BLOCK", 2)
    monkeypatch.setattr(ThisMachine, "width", 0)
    monkeypatch.setattr(packed, "MOST_UNPACKED", 3)
    held, tasks = [], []

    def stopping_at(last):
        def watch(items, total, label, *, done=0, note=str):
            for number, item in enumerate(items, done + 1):
                yield item
                if label == "Running episodes" and number == last:
                    held.append(alive() - before)
                    tasks.append(len(list((tmp_path / "private/tasks").iterdir())))
                    if number < total:
                        raise KeyboardInterrupt

        return watch

    gc.collect()
    before = alive()
    with pytest.raises(KeyboardInterrupt):
        carry_out(quick_plan(24), tmp_path, stopping_at(16))
    done = carry_out(quick_plan(24), tmp_path, stopping_at(24))
    assert max(*held, alive() - before) <= 12
    assert tasks[0] <= 20
    assert [episode.place for episode in done.episodes] == list(range(24))
    print_long_json(done)
    print_json(replace(done, episodes=list(done.episodes)))
    streamed, whole = capsys.readouterr().out.splitlines()
    assert streamed == whole


def test_packed_episodes_give_the_same_table_and_report(tmp_path, monkeypatch):
    scores = {model_arm("a"): [n / 11 for n in range(12)], model_arm("b"): [None, *[0.25] * 11]}
    run = make_run(tmp_path / "run", scores)
    plain = read_run(run)
    monkeypatch.setattr(packed, "MOST_UNPACKED", 5)
    record = read_run(run)
    assert isinstance(record.episodes, packed.Episodes)
    assert (list(record.episodes[3:9]), record.episodes[-1]) == (plain.episodes[3:9], plain.episodes[-1])
    assert results_table(record.episodes) == results_table(plain.episodes)
    assert render(find([record])) == render(find([plain]))


def test_a_long_report_lists_the_rare_endings_and_counts_the_rest(tmp_path, monkeypatch):
    monkeypatch.setattr(listing, "MOST_LISTED", 5)
    page = render(find([read_run(make_run(tmp_path / "run", {model_arm("a"): [*[1] * 11, None]}))])).decode()
    listed = json.loads(page.partition('id="listing" type="application/json">')[2].partition("</script>")[0])
    assert [each["id"] for each in listed["episodes"]] == ["e0-0", "e0-1", "e0-2", "e0-3", "e0-11"]
    assert "also count the other 7," in page


def test_a_running_mean_is_the_mean():
    values, mean = [random.Random(n).random() for n in range(3000)], RunningMean()
    for value in values:
        mean.add(value)
    assert mean.mean == pytest.approx(fmean(values), abs=1e-15)


def test_a_crowd_of_tasks_is_hidden_by_its_folder_unless_a_mount_is_there(tmp_path):
    study, run, parent = quick_plan(1).study, RunFolder(tmp_path / "run"), tmp_path / "tasks"
    tasks = [parent / str(number) for number in range(100)]
    assert agenda.hidden_from(study.arms, [run.path, *tasks]) == (run.path, parent)
    mounting = replace(study, arms=tuple(arms_of(command="true", mounts=[parent / "agent"])))
    assert agenda.hidden_from(mounting.arms, [run.path, *tasks]) == (run.path, *tasks)
