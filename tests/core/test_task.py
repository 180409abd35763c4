import json
from dataclasses import replace

import pytest

from aerbench.core.budget import Budget
from aerbench.core.errors import InputError
from aerbench.core.task import Card, Settings, Task

BUDGET = Budget(seconds=60, tokens=1000, cpu_seconds=60, actions=5)
TASK = Task(
    Card("toy-1", "toy", Settings(), BUDGET),
    public={"TASK.md": f"You have {BUDGET.describe()}.".encode()},
    private={"solution/answer": b"42"},
)


def test_a_saved_task_loads_whole(tmp_path):
    assert Task.load(TASK.save(tmp_path)) == TASK
    assert [path.name for path in tmp_path.iterdir()] == ["toy-1"]


def test_saving_again_keeps_an_equal_task_and_refuses_another(tmp_path):
    folder = TASK.save(tmp_path)
    assert TASK.save(tmp_path) == folder
    with pytest.raises(InputError, match="holds something else"):
        replace(TASK, private={"solution/answer": b"43"}).save(tmp_path)
    assert Task.load(folder) == TASK


def test_the_brief_states_the_budget_in_force():
    assert TASK.brief(replace(BUDGET, actions=1234)).endswith("1,234 actions.")


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"format": 2}, "Upgrade aerbench"),
        ({"format": None}, "no format version"),
        ({"budget": {}}, "damaged at budget.seconds"),
        ({"id": "../elsewhere"}, "not a plain name"),
    ],
)
def test_a_card_that_cant_be_read_is_a_clear_error(tmp_path, change, message):
    card = TASK.save(tmp_path) / "task.json"
    card.write_text(json.dumps(json.loads(card.read_text()) | change))
    with pytest.raises(InputError, match=message):
        Task.load(card.parent)
