"""What each transform promises, on an environment small enough to read."""

import json

import pytest

from aerbench.core import stored
from aerbench.core.budget import Budget
from aerbench.core.environment import Observation, Tool
from aerbench.core.errors import InputError
from aerbench.core.task import Card, Settings, Task
from aerbench.core.transform import SURFACE, Surface
from aerbench.transforms import TRANSFORMS, transform_of

ROWS = [{"order": f"A-{number}", "quantity": number} for number in range(1, 13)]
SCHEMA = {"type": "object", "properties": {"text": {"type": "string"}}}
CARD = Card("toy", "toys", Settings(), Budget(1, 1, 1, 1))


class Desk:
    tools = (Tool("list_orders", "Shows the orders.", SCHEMA), Tool("keep_note", "Keeps some text.", SCHEMA))
    note = None

    def call(self, name, arguments):
        if name == "list_orders":
            return Observation(json.dumps({"rows": ROWS, "next_page": None}).encode())
        if not isinstance(arguments.get("text"), str):
            return Observation(stderr=b"keep_note needs text, such as A-1.", status=1)
        self.note = arguments["text"]
        return Observation(json.dumps({"kept": self.note}).encode())


def drawn(*names, seed="seed"):
    surface = Surface(
        seed,
        names={"order": ("A-1",), "town": ("Cork",)},
        spare_names={"order": ("B-7",), "town": ("Graz",)},
        wordings={"Shows the": ("Lists all",)},
        synonyms={"list_orders": ("get_book",), "keep_note": ("save_text",)},
    )
    return transform_of(Task(CARD, {}, {SURFACE: stored.dump(surface)}), names)


def listed(transform):
    return json.loads(transform.wrap(Desk()).call(*transform.expressed("list_orders", {})).stdout)


def test_only_whole_names_are_changed():
    assert drawn("names").brief("A-1, A-12, Corky and Cork.txt") == "B-7, A-12, Corky and Graz.txt"


def test_names_in_free_text_reach_the_task_as_its_own_and_read_back_as_written():
    desk = Desk()
    seen = drawn("names").wrap(desk).call("keep_note", {"text": "to\nGraz: B-7"})
    assert desk.note == "to\nCork: A-1"
    assert json.loads(seen.stdout) == {"kept": "to\nGraz: B-7"}


def test_an_old_name_reaches_the_task_as_one_that_it_does_not_have():
    desk = Desk()
    drawn("names").wrap(desk).call("keep_note", {"text": "A-1"})
    assert desk.note == "B-7"


@pytest.mark.parametrize(("given", "received"), [("graz", "cork"), (" cORK\n", " graz\n")])
def test_an_answer_in_another_case_is_no_way_round(given, received):
    desk = Desk()
    drawn("names").wrap(desk).call("keep_note", {"text": given})
    assert desk.note == received


def test_an_error_speaks_in_the_new_names():
    seen = drawn("names", "tool-names").wrap(Desk()).call("save_text", {"text": 3})
    assert (seen.status, seen.stderr) == (1, b"save_text needs text, such as B-7.")


@pytest.mark.parametrize("name", ["tool-names", "implementation"])
def test_a_call_in_the_old_form_is_an_error_and_does_nothing(name):
    desk = Desk()
    assert drawn(name).wrap(desk).call("keep_note", {"text": "hello"}).status
    assert desk.note is None


def test_shuffled_rows_can_be_put_back():
    rows = listed(drawn("order"))["rows"]
    places = [row.pop("position") for row in rows]
    assert rows != ROWS
    assert rows == [ROWS[place - 1] for place in places]
    assert sorted(places) == list(range(1, 13))


def test_either_shape_of_table_holds_every_cell():
    tables = [next(iter(listed(drawn("implementation", seed=seed)).values()))["rows"] for seed in "abcdefgh"]
    by_row = {"columns": ["order", "quantity"], "values": [list(row.values()) for row in ROWS]}
    by_column = {name: [row[name] for row in ROWS] for name in ROWS[0]}
    assert set(map(json.dumps, tables)) == {json.dumps(by_row), json.dumps(by_column)}


def test_distractors_only_add():
    transform, desk = drawn("distractors"), Desk()
    for row, released in zip(listed(transform)["rows"], ROWS, strict=True):
        assert row.items() > released.items()
    wrapped = transform.wrap(desk)
    decoys = [tool.name for tool in wrapped.tools if tool not in desk.tools]
    assert [wrapped.call(name, {}).status for name in decoys] == [0] * 5
    assert desk.note is None


def test_a_set_of_transforms_is_one_protocol_which_the_secret_draws():
    together = json.dumps(listed(drawn(*TRANSFORMS)))
    assert json.dumps(listed(drawn(*reversed(list(TRANSFORMS))))) == together
    assert json.dumps(listed(drawn(*TRANSFORMS, seed="other"))) != together


def test_arguments_nested_too_deeply_get_an_error():
    deep = []
    for _ in range(2000):
        deep = [deep]
    assert b"too deeply" in drawn("names").wrap(Desk()).call("keep_note", {"text": deep}).stderr


def test_an_unknown_transform_is_refused_with_the_choices():
    with pytest.raises(InputError, match=r"unknown transform 'nouns'\. Choose from wording, names"):
        drawn("nouns")


def test_a_task_without_a_surface_is_refused():
    with pytest.raises(InputError, match="'order' can't be used on task toy"):
        transform_of(Task(CARD, {}, {}), ["order"])
