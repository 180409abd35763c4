import math

import pytest

from aerbench.core.budget import Budget, BudgetChange, Meter
from aerbench.core.errors import InputError
from aerbench.core.model import Usage

BUDGET = Budget(seconds=10, tokens=100, cpu_seconds=5, actions=3)


def test_wall_time_runs_out_on_the_clock():
    now = [100.0]
    meter = Meter(BUDGET, clock=lambda: now[0])
    now[0] = 109.5
    assert (meter.exhausted(), meter.left("seconds")) == (None, 0.5)
    now[0] = 110
    assert meter.exhausted() == "seconds"


def test_tokens_are_null_until_some_are_seen_and_then_run_out():
    meter = Meter(BUDGET)
    assert meter.spent().tokens is None
    meter.charge(Usage(input_tokens=90, output_tokens=9))
    assert (meter.spent().tokens, meter.exhausted()) == (99, None)
    meter.charge(Usage(output_tokens=1))
    assert meter.exhausted() == "tokens"


def test_spent_actions_dont_end_the_episode():
    meter = Meter(BUDGET)
    meter.actions = 3
    assert (meter.left("actions"), meter.exhausted()) == (0, None)


def test_a_change_replaces_only_what_it_names():
    assert BudgetChange(actions=0, seconds=2.5).of(BUDGET) == Budget(2.5, 100, 5, 0)


@pytest.mark.parametrize("limit", [-1, math.nan, math.inf, 10**400])
def test_an_impossible_limit_is_refused(limit):
    with pytest.raises(InputError, match="wall time"):
        BudgetChange(seconds=limit)
