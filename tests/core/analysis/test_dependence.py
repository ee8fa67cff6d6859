from itertools import combinations

import numpy as np
import pytest
from scipy.stats import pearsonr
from scipy.stats.contingency import crosstab, expected_freq

from bayes_core.analysis.dependence import (
    TwoEvents,
    find_most_dependent_pair,
    find_strongest_correlations,
)
from bayes_core.model.fitting import TrainingData
from tests.scenes import generate_dataset


def test_two_events_matches_reference_values():
    events = TwoEvents(0.7, 0.2, 0.6)
    assert (events.p_b, events.p_joint, events.p_joint_if_independent) == pytest.approx(
        (0.32, 0.14, 0.224)
    )
    assert events.simulate_joint_frequency(10_000) == pytest.approx(0.14, abs=0.01)


@pytest.mark.parametrize("max_pair_count", [3, 99])
def test_find_strongest_correlations_matches_scipy(max_pair_count):
    X, y = generate_dataset(0, feature_count=5)
    expected = {
        (i, j): [pearsonr(X[y == k, i], X[y == k, j]).statistic for k in range(3)]
        for i, j in combinations(range(5), 2)
    }
    expected_order = sorted(expected, key=lambda pair: -np.abs(expected[pair]).mean())
    actual = find_strongest_correlations(TrainingData.from_arrays(X, y), max_pair_count)
    assert [(i, j) for i, j, _ in actual] == expected_order[:max_pair_count]
    for i, j, correlations in actual:
        assert correlations == pytest.approx(expected[i, j])


def test_find_strongest_correlations_is_nan_for_constant_column():
    X, y = generate_dataset(0, feature_count=2)
    X[y == 1, 0] = 0.1
    ((_, _, correlations),) = find_strongest_correlations(TrainingData.from_arrays(X, y), 1)
    assert np.isnan(correlations).tolist() == [False, True, False]


@pytest.mark.parametrize("seed", range(5))
def test_find_most_dependent_pair_matches_contingency_tables(seed):
    X, y = generate_dataset(seed, row_count=200, feature_count=4)
    tables = {
        (k, pair): crosstab(*(X[y == k] > X[y == k].mean(axis=0))[:, pair].T).count
        for k in range(3)
        for pair in combinations(range(4), 2)
    }
    key = max(tables, key=lambda key: abs(tables[key] - expected_freq(tables[key]))[1, 1])
    table = tables[key]
    actual = find_most_dependent_pair(TrainingData.from_arrays(X, y))
    assert (actual.class_index, actual.feature_indices) == key
    assert (actual.row_count, actual.joint_count) == (table.sum(), table[1, 1])
    assert actual.marginal_counts == (table[1].sum(), table[:, 1].sum())
    assert actual.joint_count_if_independent == pytest.approx(expected_freq(table)[1, 1])


def test_find_most_dependent_pair_with_independent_features():
    data = TrainingData.from_arrays([[0, 0], [0, 1], [1, 0], [1, 1]] * 2, np.repeat([0, 1], 4))
    actual = find_most_dependent_pair(data)
    assert (actual.class_index, actual.feature_indices) == (0, (0, 1))
    assert actual.joint_count == actual.joint_count_if_independent == 1
