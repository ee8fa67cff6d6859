"""A seeded, stratified split into training and test rows."""

import numpy as np
from numpy.typing import NDArray

from bayes_core.arrays import Indices, format_value
from bayes_core.errors import InputError

TEST_PERCENT = 30
MIN_TRAINING_COUNT = 2  # enough for a variance


def select_test_rows(
    codes: Indices, seed: int, min_training_count: int = MIN_TRAINING_COUNT
) -> NDArray[np.bool_]:
    """Choose 30 % of each class's rows at random, rounded half up.

    Links name the seed, so the choice must never change. Row i gets the i-th integer of
    `numpy.random.PCG64(seed)`, a stream that NumPy guarantees, and each class's lowest are chosen.

    Parameters
    ----------
    codes : ndarray of shape (n_samples,)
        The class index of each row. Renumbering the classes changes nothing.
    seed : int
        0 or more.
    min_training_count : int
        A class with this many rows keeps this many for training, such as n_features + 1 for QDA.
        A smaller class keeps up to two, and so do all if no test row would remain otherwise.

    Returns
    -------
    ndarray of bool, shape (n_samples,)
        True for a test row. No row is chosen if no class has more than two.
    """
    if isinstance(seed, bool) or not isinstance(seed, int | np.integer) or seed < 0:
        raise InputError(f"`seed` must be an integer of 0 or more, got {format_value(seed)}.")
    counts = np.bincount(codes)
    test_counts = np.minimum((TEST_PERCENT * counts + 50) // 100, counts - MIN_TRAINING_COUNT)
    spare_counts = counts - min_training_count
    reduced_counts = np.where(spare_counts >= 0, np.minimum(test_counts, spare_counts), test_counts)
    if (reduced_counts > 0).any():
        test_counts = reduced_counts
    keys, is_test = np.random.PCG64(seed).random_raw(len(codes)), np.zeros(len(codes), bool)
    for k in np.flatnonzero(test_counts > 0):
        rows = np.flatnonzero(codes == k)
        is_test[rows[keys[rows].argpartition(test_counts[k])[: test_counts[k]]]] = True
    return is_test
