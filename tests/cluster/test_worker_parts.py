import pickle
from dataclasses import replace

import pytest

from aerbench.core.budget import Spent
from aerbench.core.errors import InputError, RunStopped
from aerbench.core.files import read_tree, write_tree
from aerbench.core.scores import Scores
from aerbench.lab.cluster import parcel
from aerbench.lab.cluster.allowance import Allowance, Funds, Tally
from aerbench.lab.cluster.needs import Needs
from aerbench.lab.cluster.parcel import Parcel
from aerbench.lab.cluster.scratch import WORKERS_FOLDER, Scratch
from aerbench.lab.job import Episode
from aerbench.suites import SUITES

EPISODE = Episode("e", "t", 0, "a", 0, "submitted", Spent(), Scores(1, {}, {}, True, ()))


@pytest.fixture
def work(tmp_path):
    (tmp_path / "work").mkdir()
    return tmp_path / "work"


@pytest.mark.parametrize("name", ["../out", "a/../../out", "{}/out", "", "a\0", "x" * 256, "ledger.jsonl/a"])
def test_a_name_that_isnt_a_plain_path_is_a_bench_error_and_writes_nothing(tmp_path, work, name):
    found = Parcel(EPISODE, {"ledger.jsonl": b"", name.format(tmp_path): b"x"}).unpack(work)
    assert (found.outcome, found.scores, read_tree(tmp_path).files) == ("bench_error", None, {})
    assert "isn't a plain path" in found.error


def test_a_second_delivery_takes_the_place_of_the_first(work):
    Parcel(EPISODE, {"submission/old": b"1"}).unpack(work)
    assert Parcel(EPISODE, {"submission/\udcff": b"2", "episode.json": b"{}"}).unpack(work) == EPISODE
    assert read_tree(work).files == {"submission/\udcff": b"2"}


def test_files_past_the_limit_neither_leave_a_worker_nor_enter_the_run(work, monkeypatch):
    monkeypatch.setattr(parcel, "MOST_BYTES", 10)
    files = {"ledger.jsonl": b"x" * 6, "submission/a": b"x" * 6}
    write_tree(work, files)
    assert "can't leave the worker" in Parcel.of(EPISODE, work).episode.error
    assert Parcel(EPISODE, files).unpack(work).outcome == "bench_error"


def test_an_episode_with_no_score_keeps_its_checkpoint_on_the_worker(work):
    write_tree(work, {"ledger.jsonl": b"1", "checkpoint": b"2"})
    assert Parcel.of(replace(EPISODE, scores=None), work).files == {"ledger.jsonl": b"1"}
    assert (work / "checkpoint").exists()


def test_a_worker_that_hears_nothing_from_its_driver_stops_spending():
    allowance = Allowance()
    allowance.grant(Funds(Tally(), 0, 5, seconds=60))
    allowance.require_funds()
    allowance.grant(Funds(Tally(), 0, 5, seconds=0))
    with pytest.raises(RunStopped, match="lost touch"):
        allowance.require_funds()


def test_a_scratch_folder_that_others_can_enter_is_refused(work):
    WORKERS_FOLDER.set(work)
    Scratch("run").root.chmod(0o755)
    with pytest.raises(InputError, match="isn't this user's alone"):
        Scratch("run")


def test_a_worker_whose_plug_in_has_other_code_is_refused(tmp_path, monkeypatch):
    (source := tmp_path / "grader.py").write_text("strict")
    monkeypatch.setattr(SUITES, "source_of", lambda _: (source,))
    needs = pickle.loads(pickle.dumps(Needs(("worlds",), (), has_cost_limit=False)))
    needs.require()
    source.write_text("lenient")
    with pytest.raises(InputError, match="plug-in for worlds has other code"):
        needs.require()
