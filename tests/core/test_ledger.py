import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from aerbench.core.ledger import BrokenLedger, Ledger, load_output, read_ledger, store_output, to_json


@pytest.fixture
def path(tmp_path):
    ledger = Ledger(tmp_path / "ledger.jsonl")
    for text in ("one", "two\nlines", "three \u2028"):
        ledger.append("note", {"text": text})
    ledger.close()
    return ledger.path


def test_events_read_back_in_order(path):
    assert [(e["n"], e["text"]) for e in read_ledger(path)] == [
        (0, "one"),
        (1, "two\nlines"),
        (2, "three \u2028"),
    ]


def test_any_changed_byte_breaks_the_chain(path):
    whole = path.read_bytes()
    for place in range(len(whole)):
        path.write_bytes(whole[:place] + bytes([whole[place] ^ 1]) + whole[place + 1 :])
        with pytest.raises(BrokenLedger):
            list(read_ledger(path))


@pytest.mark.parametrize("order", [(0, 2), (1, 2), (0, 2, 1), (0, 1, 1, 2)])
def test_a_dropped_moved_or_repeated_line_breaks_the_chain(path, order):
    lines = path.read_bytes().splitlines(keepends=True)
    path.write_bytes(b"".join(lines[place] for place in order))
    with pytest.raises(BrokenLedger, match="line"):
        list(read_ledger(path))


def test_a_lone_surrogate_leaves_the_ledger_valid(tmp_path):
    ledger = Ledger(tmp_path / "ledger.jsonl")
    ledger.append("note", {"text": "a\ud800b\0"})
    assert json.loads(ledger.path.read_bytes().decode())["text"] == "a?b\0"


def test_a_ledger_is_never_written_over(path):
    with pytest.raises(FileExistsError):
        Ledger(path)


@given(st.binary())
def test_output_is_stored_exactly(data):
    assert load_output(json.loads(to_json(store_output(data)))) == data
