import pytest

from aerbench.stats.tradeoffs import Risk, budget_slope, cost_to_reach, pareto_front, risk


def test_risk_weighs_the_spread_and_the_costliest_tail():
    assert risk([1, 2, 3, 4], alpha=0.5) == Risk(2.5, 1.25, 3.5)
    assert Risk(2.5, 1.25, 3.5).objective(2, 1) == 8.5
    assert risk([1, 2, 3, 4], alpha=0.625).cvar == pytest.approx((4 + 3 / 2) / 1.5)
    assert risk([]) is None


def test_the_front_keeps_ties_and_drops_what_is_beaten():
    points = {"cheap": (0.5, 1), "twin": (0.5, 1), "wasteful": (0.5, 2), "strong": (0.9, 9)}
    assert pareto_front(points, (True, False)) == ["cheap", "twin", "strong"]


@pytest.mark.parametrize(("target", "cost"), [(0.1, 10), (0.5, 15), (0.75, 20), (0.8, None)])
def test_the_cost_of_a_target_is_never_extrapolated(target, cost):
    assert cost_to_reach([(20, 0.75), (10, 0.25), (40, 0.5)], target) == cost


def test_the_slope_is_the_gain_for_each_doubling():
    assert budget_slope([(400, 0.6), (100, 0.2), (0, 0.1)]) == pytest.approx(0.2)
    assert budget_slope([(100, 0.2), (100, 0.4)]) is None
