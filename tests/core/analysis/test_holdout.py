import numpy as np
import pytest

from bayes_core import InputError
from bayes_core.analysis.holdout import select_test_rows


@pytest.mark.parametrize(
    ("seed", "expected"),
    [(0, [1, 2, 3, 11, 13, 15, 20, 21, 25]), (999_999, [7, 11, 12, 14, 15, 18, 19, 22, 29])],
)
def test_select_test_rows_is_stable(seed, expected):
    codes = np.arange(30) % 3
    assert np.flatnonzero(select_test_rows(codes, seed)).tolist() == expected
    assert np.flatnonzero(select_test_rows(2 - codes, seed)).tolist() == expected


@pytest.mark.parametrize(
    ("counts", "min_training_count", "expected"),
    [
        ([151, 68, 123], 5, [45, 20, 37]),
        ([1, 2, 3, 5, 15], 2, [0, 0, 1, 2, 5]),
        ([10, 14, 15, 100], 14, [3, 0, 1, 30]),
        ([5, 5], 5, [2, 2]),
        ([2, 1], 2, [0, 0]),
    ],
)
def test_select_test_rows_class_counts(counts, min_training_count, expected):
    codes = np.repeat(np.arange(len(counts)), counts)
    assert np.bincount(codes, select_test_rows(codes, 1, min_training_count)).tolist() == expected


def test_select_test_rows_is_uniform():
    frequencies = np.mean([select_test_rows(np.arange(20) % 2, seed) for seed in range(1000)], 0)
    assert frequencies == pytest.approx(0.3, abs=0.05)


def test_select_test_rows_rejects_negative_seed():
    with pytest.raises(InputError, match="`seed` must be an integer of 0 or more"):
        select_test_rows(np.arange(4) % 2, -1)
