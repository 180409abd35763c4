import numpy as np
import pytest

from aerbench.core.errors import InputError
from aerbench.stats.sequential import sequence_interval


@pytest.mark.parametrize("mean", [0.05, 0.5])
def test_looking_again_and_again_rarely_misses_the_mean(mean):
    def ever_misses(values):
        looks = (
            sequence_interval(values[:n], low=0, high=1, alpha=0.1) for n in (5, 10, 20, 40, 70, 110, 160)
        )
        return any(not low <= mean <= high for low, high in looks)

    streams = (np.random.default_rng(1).random((100, 160)) < mean).astype(float).tolist()
    assert np.mean([ever_misses(values) for values in streams]) <= 0.1


def test_the_interval_closes_on_a_difference():
    values = np.random.default_rng(2).uniform(-0.6, 1, 5000).tolist()
    low, high = sequence_interval(values, low=-1, high=1, alpha=0.05)
    assert 0.14 < low < 0.2 < high < 0.26


def test_no_values_leave_the_whole_range():
    assert sequence_interval([], low=-1, high=1, alpha=0.05) == (-1, 1)


def test_a_value_out_of_range_is_refused():
    with pytest.raises(InputError, match="whole range"):
        sequence_interval([2], low=0, high=1, alpha=0.05)
