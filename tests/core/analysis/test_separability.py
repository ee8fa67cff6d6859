import numpy as np
import pytest
from scipy.optimize import linprog

from bayes_core.analysis.separability import is_linearly_separable


def is_feasible_with_linprog(X, y):
    """Return whether linear scores with a margin of 1 exist."""
    identity = np.eye(y.max() + 1)
    rows = [
        np.kron(identity[other] - identity[own], [*x, 1])
        for x, own in zip(X, y, strict=True)
        for other in set(y) - {own}
    ]
    return linprog(np.zeros(len(rows[0])), rows, -np.ones(len(rows)), bounds=(None, None)).success


@pytest.mark.parametrize("seed", range(90))
def test_separability_matches_linprog(seed):
    rng = np.random.default_rng(seed)
    class_count = 2 + seed % 3
    y = np.arange(class_count * rng.choice([1, 3, 10])) % class_count
    X = rng.normal(size=(len(y), 2)) + 3 * rng.normal(size=(class_count, 2))[y]
    X = X.round() if seed % 2 else X  # a lattice has collinear and repeated points
    assert is_linearly_separable(X, y) == is_feasible_with_linprog(X, y)


@pytest.mark.parametrize("scale", [2.0**-900, 1, 2.0**900])
@pytest.mark.parametrize(("direction", "expected"), [(np.inf, True), (2, False), (-np.inf, False)])
def test_is_linearly_separable_resolves_one_ulp(direction, expected, scale):
    X = np.array([[0, 1], [3, 4], [3, 0], [1, np.nextafter(2, direction)], [0, 5]]) * scale
    assert is_linearly_separable(X, np.array([0, 0, 0, 1, 1])) is expected


def test_pinwheel_has_separable_pairs_but_is_not_separable():
    blade = np.array([0.1 + 1j, 5 + 1j, -1.5 + 1j])
    points = np.concatenate([blade * np.exp(2j * np.pi * k / 3) for k in range(3)])
    X, y = np.c_[points.real, points.imag], np.arange(3).repeat(3)
    assert all(is_linearly_separable(X[y != k], y[y != k]) for k in range(3))
    assert not is_linearly_separable(X, y)
    assert not is_feasible_with_linprog(X, y)


def test_is_linearly_separable_with_40000_points():
    X = np.random.default_rng(0).normal(size=(40_000, 2))
    y = (X @ [[1, -1, 0, 0.3], [0, 0.2, 1, -1]]).argmax(axis=1)
    assert is_linearly_separable(X, y)
    y[np.flatnonzero(y == 0)[0]] = 1
    assert not is_linearly_separable(X, y)
