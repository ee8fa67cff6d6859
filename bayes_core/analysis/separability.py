"""An exact test of whether labelled points are linearly separable.

Linear scores sₖ(x) = wₖ · (x, 1) classify every point correctly if s_y(x) − sₖ(x) > 0 for each
point x, its class y and each other class k. These are linear inequalities w · v > 0. By Gordan's
theorem they have no solution exactly when 0 is a convex combination of the vectors v. Phase 1 of
the simplex method decides that, in integer arithmetic. Floating point only proposes the pivots.
"""

import math
from collections.abc import Iterator
from itertools import combinations

import numpy as np

from bayes_core.arrays import Array, Indices, raise_for_invalid_cells


def is_linearly_separable(X: Array, y: Indices) -> bool:
    """Return whether some linear classifier predicts every point's class, without any tie.

    If so, the log-loss of logistic regression has no minimum, and only its penalty bounds the fit.

    Parameters
    ----------
    X : ndarray of shape (n_samples, n_features)
        Finite values. The method is meant for few features and classes.
    y : ndarray of shape (n_samples,)
        Class indices.

    Returns
    -------
    bool
        Exact for the given floating-point values. Classes that only touch are not separable.
    """
    classes = _split_classes(X, y)
    # Separable pairs are necessary and quick to test, but for three classes not sufficient.
    if len(classes) > 2:
        # The pair with the nearest means is the likeliest to fail, so it is tested first.
        means = [points.mean(axis=1).tolist() for points in classes]
        pairs = combinations(range(len(classes)), 2)
        for i, j in sorted(pairs, key=lambda pair: math.dist(means[pair[0]], means[pair[1]])):
            if not _are_separable([classes[i], classes[j]]):
                return False
    return len(classes) < 2 or _are_separable(classes)


def _split_classes(X: Array, y: Indices) -> list[Array]:
    """Return the points of each class that occurs, as columns (x, 1)."""
    raise_for_invalid_cells(~np.isfinite(X), None, "is NaN or infinite. Remove the row.")
    columns = np.ones((X.shape[1] + 1, len(X)))
    columns[:-1] = X.T
    return [columns.compress(y == k, axis=1) for k in np.flatnonzero(np.bincount(y)).tolist()]


def _are_separable(classes: list[Array]) -> bool:
    """Run phase 1 on Σ λᵢ(vᵢ, 1) = (0, 1), λ ≥ 0, with the last class's weights fixed at 0."""
    size = (len(classes) - 1) * len(classes[0]) + 1
    # The inverse of the basis, multiplied by `determinant`. Its last column is the basic solution.
    inverse, determinant = [[int(i == j) for j in range(size)] for i in range(size)], 1
    artificial_rows = set(range(size))
    magnitudes = np.max([np.abs(points).max(axis=1) for points in classes], axis=0)
    while any(inverse[row][-1] for row in artificial_rows):
        duals = list(map(sum, zip(*(inverse[row] for row in artificial_rows), strict=True)))
        candidates = _iterate_candidate_columns(classes, magnitudes, duals)
        entering = next((column for column in candidates if _dot(duals, column) > 0), None)
        if entering is None:
            return True
        ratios = [_dot(row, entering) for row in inverse]
        leaving = _choose_leaving_row(inverse, ratios)
        pivot_row, pivot = inverse[leaving], ratios[leaving]
        # Bareiss's update: each division is exact.
        inverse = [
            [(pivot * a - ratio * b) // determinant for a, b in zip(row, pivot_row, strict=True)]
            for row, ratio in zip(inverse, ratios, strict=True)
        ]
        inverse[leaving], determinant = pivot_row, pivot
        artificial_rows.discard(leaving)
    return False


def _iterate_candidate_columns(
    classes: list[Array], magnitudes: Array, duals: list[int]
) -> Iterator[list[int]]:
    """Yield the column most likely to have duals · column > 0, then all others that may."""
    scale = max(map(abs, duals))
    *flat_weights, constant = (dual / scale for dual in duals)
    weights = np.zeros((len(classes), len(magnitudes)))
    weights.flat[: len(flat_weights)] = flat_weights
    margins = [(weights[own] - weights) @ points for own, points in enumerate(classes)]
    for own, class_margins in enumerate(margins):
        class_margins[own] = -np.inf

    own = max(range(len(classes)), key=lambda k: margins[k].max())
    other, index = divmod(int(margins[own].argmax()), margins[own].shape[1])
    yield _create_column(classes, own, other, index)
    rounding_error = 1e-14 * (np.abs(weights) @ magnitudes).sum() + 1e-300 * magnitudes.sum()
    for own, class_margins in enumerate(margins):
        for other, index in np.argwhere(class_margins + constant >= -rounding_error).tolist():
            yield _create_column(classes, own, other, index)


def _create_column(classes: list[Array], own: int, other: int, index: int) -> list[int]:
    """Return (v, 1) for one point amarginst the class `other`, scaled to integers."""
    ratios = [value.as_integer_ratio() for value in classes[own][:, index].tolist()]
    scale = max(denominator for _, denominator in ratios)  # each is a power of two
    point = [numerator * (scale // denominator) for numerator, denominator in ratios]
    signs = [(k == own) - (k == other) for k in range(len(classes) - 1)]
    return [*(sign * value for sign in signs for value in point), scale]


def _choose_leaving_row(inverse: list[list[int]], ratios: list[int]) -> int:
    """Apply the ratio test, with ties broken lexicographically so that no basis repeats."""
    best, *others = (index for index, ratio in enumerate(ratios) if ratio > 0)
    for index in others:
        scaled_row = [value * ratios[best] for value in reversed(inverse[index])]
        if scaled_row < [value * ratios[index] for value in reversed(inverse[best])]:
            best = index
    return best


def _dot(first: list[int], second: list[int]) -> int:
    return sum(a * b for a, b in zip(first, second, strict=True))
