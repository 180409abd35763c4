"""One input for each kind of fault that `benchmarks/fuzzing.py` and `benchmarks/limits.py` look for."""

import gzip
import hashlib
import json
import os
import tarfile
from dataclasses import replace

import pytest
from bench import GRAPH, SIM, sim_task

from aerbench.blueprint import Rule
from aerbench.core import ledger, stored
from aerbench.core.errors import AerError, InputError
from aerbench.core.json_text import has_more_values
from aerbench.core.model import Message, ToolCall
from aerbench.core.task import Card
from aerbench.core.yaml_text import YamlError, compose
from aerbench.lab.forge.desk import read_tests
from aerbench.models.endpoint import relay
from aerbench.models.endpoint.refusals import Refusal
from aerbench.models.endpoint.transcript import Transcript
from aerbench.models.endpoint.wires import CHAT
from aerbench.stats.tables import sheet
from aerbench.stats.tables.columns import Columns
from aerbench.stats.tables.files import read_sheet
from aerbench.suites.archaeology.evidence_graph import read_graph
from aerbench.suites.archaeology.grading.likeness import shape_of
from aerbench.suites.programs.archives import clashing, packed, unpacked
from aerbench.suites.programs.halves import ROOM, Program

UNPRINTABLE = "0x" + "f" * 5000


@pytest.mark.parametrize(
    ("value", "count"), [("[,{:", 1), ([[], {}], 3), ({'",': "\\", "": [-1.5e-9, None, '\\"[']}, 8)]
)
def test_values_are_counted_exactly_whatever_their_strings_hold(value, count):
    data = json.dumps(value).encode()
    assert (has_more_values(data, count - 1), has_more_values(data, count)) == (True, False)


def test_a_number_too_long_to_print_loses_only_its_entry():
    graph = json.dumps({"experiments": [{"id": UNPRINTABLE, "supports": "h"}]}).encode()
    assert "too long for a number" in read_graph({GRAPH: graph}, {}).problems[0]
    assert shape_of(Rule("r", "month", "", f"x = {UNPRINTABLE}"))


@pytest.mark.parametrize(
    ("data", "cause"),
    [
        (b"a: !%ED%A0%80 b", "not UTF-8"),
        ("".join(f"%TAG !a{n}! b\n" for n in range(101)).encode("utf-16"), "directives"),
        (b"%TAG !a! " + b"x" * 100_000 + b"\n--- [" + b"!a!b c, " * 50 + b"]", "too many values"),
    ],
    ids=["escapes", "many", "long"],
)
def test_yamls_tags_are_bounded(data, cause):
    with pytest.raises(YamlError, match=cause):
        compose(data)


@pytest.mark.parametrize("body", [b'{"kind":', b'{"n":0', b'{"kind":"\xff"', b'{"kind":' + b"[" * 5000])
def test_a_line_with_a_right_hash_that_is_no_event_breaks_the_ledger(tmp_path, body):
    (tmp_path / "it").write_bytes(b'%s,"hash":"%s"}\n' % (body, hashlib.sha256(body).hexdigest().encode()))
    with pytest.raises(ledger.BrokenLedger, match="line 1: this is no event"):
        list(ledger.read_ledger(tmp_path / "it"))


@pytest.mark.parametrize(
    ("module", "limit"),
    [
        (ledger, "MAX_EVENT_BYTES"),
        (ledger, "MAX_EVENT_VALUES"),
        (stored, "MAX_BYTES"),
        (stored, "MAX_VALUES"),
    ],
)
def test_a_stored_file_past_a_limit_isnt_parsed(tmp_path, monkeypatch, module, limit):
    monkeypatch.setattr(module, limit, 3)
    (path := tmp_path / "it").write_text("[1, 2, 3]")
    with pytest.raises(AerError, match=r"(more|larger) than"):
        stored.read(Card, path) if module is stored else list(ledger.read_ledger(path))


def test_a_pipe_in_a_stored_files_place_isnt_waited_for(tmp_path):
    os.mkfifo(tmp_path / "it")
    with pytest.raises(InputError, match="no regular file"):
        stored.read(Card, tmp_path / "it")


@pytest.mark.parametrize(
    ("name", "change", "cause"),
    [
        ("tests.json", lambda it: it["field_weights"].update(ghost=1), "weighs the field 'ghost'"),
        ("tests.json", lambda it: it["given"].pop("judgment"), "what is given in judgment"),
        ("tests.json", lambda it: it["cases"][0]["before"].update(stray=""), "no argument names"),
        ("tests.json", lambda it: it["behaviours"][0].update(weight=float("nan")), "a weight"),
        ("world.json", lambda it: it["blueprint"]["fields"][0].update(offset=2**60), "`offset`"),
        ("world.json", lambda it: it["ends"].clear(), "can't be checked"),
    ],
)
def test_a_task_whose_private_files_dont_agree_is_refused(name, change, cause):
    task = sim_task(0)
    change(value := json.loads(task.private[name]))
    with pytest.raises(AerError, match=cause):
        SIM.certify(replace(task, private={**task.private, name: json.dumps(value).encode()}))


def test_a_request_of_too_many_values_is_refused():
    with pytest.raises(Refusal, match="500,000 keys and values"):
        relay._checked(CHAT, b'{"messages":[' + b"{}," * relay.MAX_VALUES + b"{}]}")


def test_many_answers_to_one_long_call_dont_each_copy_it_into_the_ledger():
    call = Message("assistant", calls=(ToolCall("c", "bash", "x" * 10_000),))
    answers = [Message("tool", answers=ToolCall("c", "", ""))] * 50
    assert len(ledger.to_json(Transcript(str).add([call, *answers], Message("assistant")))) < 30_000


@pytest.mark.parametrize(
    ("test", "cause"),
    [
        ({"then": [{}] * 100}, "100 commands"),
        ({"args": [""] * 10_000}, "10,000 keys and values"),
        ({"env": {"WIDTH": "\ud800"}}, "valid Unicode"),
        ({"env": {"WIDTH": "\0"}, "then": [{"env": {"WIDTH": "1"}}]}, "NUL"),
        ({"files": {"": "a"}}, "can't be a file"),
    ],
)
def test_a_test_that_cant_be_run_is_named_by_its_line(test, cause):
    tests, (problem,) = read_tests(
        b"{}\r\n\n" + json.dumps(test).encode(), Program("p", "", ("WIDTH",)), "given"
    )
    assert len(tests) == 1
    assert "line 3" in problem
    assert cause in problem


@pytest.mark.parametrize("headers", [{"comment": "x" * 10**6}, {"GNU.sparse.map": "a"}, {"size": "-512"}])
def test_an_archive_with_a_huge_or_senseless_header_is_damaged(headers):
    member = tarfile.TarInfo("a")
    member.pax_headers = headers
    assert "damaged" in unpacked(gzip.compress(member.tobuf() + bytes(1024)), "it", ROOM).problems[0]


def test_an_archive_has_a_folders_limits():
    tree = unpacked(
        packed({"a/" * 33 + "a": b"", "big": b"12", "kept": b"1"}), "it", replace(ROOM, file_bytes=1)
    )
    assert (tree.files, len(tree.problems)) == ({"kept": b"1"}, 2)
    assert clashing(dict.fromkeys(["a", "a.b", "a/b/c"], b"")) == "a"


@pytest.mark.parametrize(
    "text",
    [
        "task,score" + "\na,1" * 4,
        '{"task": "a", "score": 1}\n' * 4,
        '{"task": {"0": "a"}, "score": {"1": 1}, "more": {"2": 0}}',
    ],
    ids=["csv", "lines", "columns"],
)
def test_a_table_of_too_many_rows_or_cells_is_refused(tmp_path, monkeypatch, text):
    monkeypatch.setattr(sheet, "MOST_ROWS", 3)
    monkeypatch.setattr(sheet, "MOST_CELLS", 8)
    (tmp_path / "it").write_text(text)
    with pytest.raises(InputError, match="over 3 rows or 8 cells"):
        read_sheet(tmp_path / "it", Columns(), "utf-8")
