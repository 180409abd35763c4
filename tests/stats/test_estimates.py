import math

import numpy as np
import pytest
from scipy.special import betaincinv

from aerbench.core.errors import InputError
from aerbench.stats.estimates import UNDECIDED, Comparison, compare, compare_all, count_losses, estimate, holm

REPEATS = 400


def arm(scores):
    if isinstance(scores, np.ndarray):
        rows = scores.astype(float).reshape(len(scores), -1).tolist()
    else:
        rows = [np.atleast_1d(trials).astype(float).tolist() for trials in scores]
    return {f"t{task}": trials for task, trials in enumerate(rows)}


def draw(rng, kind, mean, shape):
    return rng.random(shape) < mean if kind == "binary" else rng.beta(2 * mean, 2 * (1 - mean), shape)


def found_share(pairs):
    return np.mean([compare(arm(first), arm(second)).verdict != UNDECIDED for first, second in pairs])


@pytest.mark.parametrize("kind", ["binary", "continuous"])
@pytest.mark.parametrize("mean", [0.02, 0.5, 0.98])
@pytest.mark.parametrize("tasks", [10, 20, 100])
def test_intervals_cover_the_true_mean_and_stay_in_range(kind, mean, tasks):
    samples = draw(np.random.default_rng(1), kind, mean, (REPEATS, tasks))
    low, high = np.array([estimate(arm(sample)).interval for sample in samples]).T
    assert np.mean((low <= mean) & (mean <= high)) >= 0.93
    assert np.all((low >= 0) & (low < high) & (high <= 1))


def test_the_interval_of_binary_scores_is_clopper_pearsons():
    exact = betaincinv(3, 8, 0.025), betaincinv(4, 7, 0.975)
    assert estimate(arm([1] * 3 + [0] * 7)).interval == pytest.approx(exact)


@pytest.mark.parametrize("score", [0, 1e-13, 0.3, 1])
@pytest.mark.parametrize("tasks", [1, 20, 10_000])
def test_equal_scores_still_get_an_interval_around_them(score, tasks):
    low, high = estimate(arm([score] * tasks)).interval
    assert 0 <= low <= score <= high <= 1
    assert high - low > 1e-5


def test_the_unit_is_the_task():
    found = estimate({"a": [1] * 8, "b": [0, 0], "unscored": []})
    assert (found.tasks, found.episodes, found.mean, found.stderr) == (2, 10, 0.5, 0.5)


def test_pass_rates_count_subsets_of_trials_and_stop_at_the_fewest():
    found = estimate({"a": [1, 1, 0.5], "b": [1, 0, 0, 0]})
    assert found.pass_k == pytest.approx({1: (2 / 3 + 1 / 4) / 2, 2: 1 / 3 / 2, 3: 0})
    assert found.pass_at_k == pytest.approx({1: (2 / 3 + 1 / 4) / 2, 2: (1 + 1 / 2) / 2, 3: (1 + 3 / 4) / 2})
    assert estimate({"a": [1, 1, 0.5]}, pass_at=0.5).pass_k[3] == 1


def test_what_was_not_measured_is_none():
    assert (estimate({}).mean, estimate({}).interval, estimate({"a": [1]}).stderr) == (None, None, None)
    assert compare({"a": [1]}, {"b": [1]}) == Comparison(0, 2, None, None, None, UNDECIDED, None)


@pytest.mark.parametrize("score", [-0.1, 2, math.nan])
def test_a_score_out_of_range_is_refused(score):
    with pytest.raises(InputError, match="task 'a'"):
        estimate({"a": [score]})


def test_clusters_restore_the_coverage_that_related_tasks_lose():
    rng, sizes = np.random.default_rng(2), [1, 2, 3, 5, 8, 13] * 2
    clusters = {f"t{task}": str(group) for task, group in enumerate(np.repeat(range(12), sizes))}
    samples = [arm(rng.random(sum(sizes)) < np.repeat(rng.beta(0.5, 0.5, 12), sizes)) for _ in range(300)]

    def coverage(clusters):
        ends = [estimate(sample, clusters=clusters).interval for sample in samples]
        return np.mean([low <= 0.5 <= high for low, high in ends])

    assert coverage(None) < 0.8
    assert coverage(clusters) >= 0.93


def test_many_wins_within_two_clusters_decide_nothing():
    clusters = {f"t{task}": str(task % 2) for task in range(20)}
    assert compare(arm([1] * 20), arm([0] * 20)).verdict == "better"
    assert compare(arm([1] * 20), arm([0] * 20), clusters=clusters).verdict == UNDECIDED


@pytest.mark.parametrize("kind", ["binary", "continuous"])
@pytest.mark.parametrize("tasks", [10, 20, 250])
def test_two_copies_of_one_arm_are_rarely_called_different(kind, tasks):
    rng = np.random.default_rng(3)
    assert found_share(draw(rng, kind, 0.5, (1000 if tasks < 100 else 400, 2, tasks))) <= 0.06


@pytest.mark.parametrize(("effect", "spread", "power"), [(0.3, 0.05, 1.0), (0.1, 0.1, 0.8)])
def test_a_planted_effect_is_found_on_twenty_tasks(effect, spread, power):
    means = np.array([[0.6 + effect], [0.6]])
    assert found_share(np.random.default_rng(4).normal(means, spread, (300, 2, 20)).clip(0, 1)) >= power


def test_the_verdict_agrees_with_an_interval_that_covers_the_difference():
    rng, covered = np.random.default_rng(5), []
    for _ in range(REPEATS):
        first, second = (arm(draw(rng, "binary", mean, (20, 3))) for mean in (0.7, 0.5))
        found, mirrored = compare(first, second), compare(second, first)
        low, high = found.interval
        assert found.verdict == ("better" if low > 0 else "worse" if high < 0 else UNDECIDED)
        assert found.rules_out == (max(-low, high) if found.verdict == UNDECIDED else None)
        assert low <= found.difference <= high
        assert mirrored.interval == pytest.approx((-high, -low))
        covered.append(low <= 0.2 <= high)
    assert np.mean(covered) >= 0.93


def test_the_p_value_counts_sign_patterns():
    # Of the 16 patterns of 0.1, 0.2, 0.3, 0.4, four sum to 0.8 or more in size.
    assert compare(arm([0.4, 0.7, 0.8, 0.9]), arm([0.5] * 4)).p_value == pytest.approx(4 / 16)


def test_rounding_is_no_difference():
    assert compare(arm([0.1 + 0.2] * 30), arm([0.3] * 30)).verdict == UNDECIDED


def test_holm_steps_down_and_withdraws_verdicts():
    family = [Comparison(20, 0, 0.2, (0.1, 0.3), p, "better", None) for p in (0.04, 0.01, 0.03)]
    corrected = holm([*family, compare({}, {})])
    assert [one.adjusted_p for one in corrected] == pytest.approx([0.06, 0.03, 0.06, None])
    assert [one.verdict for one in corrected] == [UNDECIDED, "better", UNDECIDED, UNDECIDED]
    assert (corrected[0].interval, corrected[0].rules_out) == ((0, 0.3), 0.3)


def test_copies_of_one_arm_rarely_get_different_ranks():
    families = np.random.default_rng(6).random((200, 4, 12))
    arms = [{str(n): arm(scores) for n, scores in enumerate(family)} for family in families]
    assert np.mean([bool(count_losses(compare_all(each))) for each in arms]) <= 0.06


def test_arms_that_cannot_be_told_apart_share_a_rank():
    arms = {"weak": arm([0.2] * 20), "a": arm([0.9, 0.8] * 10), "b": arm([0.8, 0.9] * 10), "lost": {}}
    assert count_losses(compare_all(arms)) == {"weak": 2}
