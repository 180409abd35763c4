import pytest

from aerbench.core.errors import InputError
from aerbench.stats.planning import smallest_effect, tasks_needed


def test_three_points_take_969_tasks():
    assert tasks_needed(0.03, 1 / 9) == 969
    assert smallest_effect(969) <= 0.03 < smallest_effect(968)


def test_no_plan_has_too_few_tasks_for_a_verdict():
    assert tasks_needed(0.9, 0.01) == 6


def test_no_number_of_tasks_finds_no_effect():
    with pytest.raises(InputError, match="above 0"):
        tasks_needed(0, 1 / 9)
