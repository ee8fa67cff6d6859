"""Dependence between events or features, and the error of assuming independence."""

from dataclasses import dataclass

import numpy as np

from bayes_core.arrays import Array
from bayes_core.errors import InputError
from bayes_core.model.fitting import TrainingData


@dataclass(frozen=True)
class TwoEvents:
    """Two events, A and B.

    Attributes
    ----------
    p_a, p_b_given_a, p_b_given_not_a : float
        P(A), P(B | A) and P(B | not A).
    """

    p_a: float
    p_b_given_a: float
    p_b_given_not_a: float

    def __post_init__(self) -> None:
        for name, value in vars(self).items():
            if not 0 <= value <= 1:
                raise InputError(f"`{name}` must be a probability from 0 to 1, got {value}.")

    @property
    def p_b(self) -> float:
        """P(B), by the law of total probability."""
        return self.p_joint + (1 - self.p_a) * self.p_b_given_not_a

    @property
    def p_joint(self) -> float:
        """P(A and B), by the chain rule."""
        return self.p_a * self.p_b_given_a

    @property
    def p_joint_if_independent(self) -> float:
        """P(A)·P(B), which is P(A and B) only if the events are independent."""
        return self.p_a * self.p_b

    def simulate_joint_frequency(self, trial_count: int, seed: int = 0) -> float:
        """Return the fraction of `trial_count` random trials in which both events occur."""
        a_draws, b_draws = np.random.default_rng(seed).random((2, trial_count))
        a_occurs = a_draws < self.p_a
        b_occurs = b_draws < np.where(a_occurs, self.p_b_given_a, self.p_b_given_not_a)
        return float((a_occurs & b_occurs).mean())


@dataclass(frozen=True)
class AboveMeanCounts:
    """How many rows of one class are above the class mean in each of two features, and in both.

    Attributes
    ----------
    class_index : int
    feature_indices : tuple of int
    row_count : int
        The number of rows in the class.
    marginal_counts : tuple of int
        The number of rows above the mean in each feature.
    joint_count : int
        The number of rows above the mean in both features.
    """

    class_index: int
    feature_indices: tuple[int, int]
    row_count: int
    marginal_counts: tuple[int, int]
    joint_count: int

    @property
    def joint_count_if_independent(self) -> float:
        """The expected `joint_count` for independent features with these `marginal_counts`."""
        return self.marginal_counts[0] * self.marginal_counts[1] / self.row_count


def find_most_dependent_pair(data: TrainingData) -> AboveMeanCounts:
    """Find the class and feature pair whose above-mean counts deviate most from independence.

    Parameters
    ----------
    data : TrainingData
        With at least two features.

    Returns
    -------
    AboveMeanCounts
        The one with the largest absolute difference between `joint_count` and
        `joint_count_if_independent`. A tie resolves to the lowest indices.
    """
    candidates = [_count_above_mean(data, k) for k in range(len(data.labels))]
    return max(candidates, key=lambda candidate: candidate[0])[1]


def find_strongest_correlations(
    data: TrainingData, max_pair_count: int
) -> list[tuple[int, int, Array]]:
    """Find the feature pairs with the highest mean absolute correlation within the classes.

    Parameters
    ----------
    data : TrainingData
        With at least two features.
    max_pair_count : int

    Returns
    -------
    list of (int, int, ndarray of shape (n_classes,))
        The two feature indices and their correlation in each class, strongest pair first. A
        correlation is NaN if either feature is constant in that class, and then ranks as 0.
    """
    i, j = np.triu_indices(data.X.shape[1], 1)
    class_rows = (data.X[data.codes == k] for k in range(len(data.labels)))
    correlations = np.column_stack([_compute_correlations(rows)[i, j] for rows in class_rows])
    order = np.argsort(-np.nan_to_num(np.abs(correlations)).mean(axis=1))
    return [(int(i[pair]), int(j[pair]), correlations[pair]) for pair in order[:max_pair_count]]


def _count_above_mean(data: TrainingData, k: int) -> tuple[float, AboveMeanCounts]:
    """Return class k's largest deviation from independence, and the counts that give it."""
    rows = data.X[data.codes == k]
    # float32 makes the product a fast BLAS call, and counts are exact in it up to 2**24 rows.
    is_above = (rows > rows.mean(axis=0)).astype(np.float32)
    counts = is_above.T @ is_above
    expected = np.outer(counts.diagonal(), counts.diagonal()) / len(rows)
    deviations = np.triu(np.abs(counts - expected), 1)
    i, j = divmod(int(deviations.argmax()), len(counts)) if deviations.any() else (0, 1)
    marginal_counts = int(counts[i, i]), int(counts[j, j])
    result = AboveMeanCounts(k, (i, j), len(rows), marginal_counts, int(counts[i, j]))
    return float(deviations[i, j]), result


def _compute_correlations(rows: Array) -> Array:
    """Return the correlation matrix, with NaN, not rounding noise, for a constant column."""
    is_varying = np.ptp(rows, axis=0) > 0
    with np.errstate(all="ignore"):
        return np.where(np.outer(is_varying, is_varying), np.corrcoef(rows, rowvar=False), np.nan)
