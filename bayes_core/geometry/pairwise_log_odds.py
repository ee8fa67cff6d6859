"""The classes that can have a decision region in 2-D, and the log-odds between them."""

from collections.abc import Sequence
from itertools import combinations

import numpy as np

from bayes_core.arrays import Array, Indices
from bayes_core.geometry.boundary import Boundary, decision_boundary
from bayes_core.geometry.cases import Absence
from bayes_core.geometry.quadratic import Quadratic, compute_pair_log_odds
from bayes_core.model.classifier import BayesClassifier

type ClassPair = tuple[int, int]


def find_undominated_classes(model: BayesClassifier) -> tuple[list[int], dict[ClassPair, Boundary]]:
    """Find the classes that no other single class dominates everywhere.

    Of two classes that are identical within the tolerances, the one with the lower index is kept.

    Parameters
    ----------
    model : BayesClassifier
        Any number of classes on two features.

    Returns
    -------
    class_indices : list of int
        The undominated classes, ascending.
    boundaries : dict of (int, int) to Boundary
        The boundary of each pair of them.
    """
    class_count = len(model.labels)
    class_indices, boundaries = [k for k, prior in enumerate(model.priors.tolist()) if prior], {}
    for pair in combinations(tuple(class_indices), 2):
        if pair[0] in class_indices and pair[1] in class_indices:
            boundary = decision_boundary(model.subset(pair) if class_count > 2 else model)
            if boundary.absence is None:
                boundaries[pair] = boundary
            else:
                dominant_index = (
                    0 if boundary.absence is Absence.IDENTICAL else boundary.outer_class_index
                )
                class_indices.remove(pair[1 - dominant_index])
    remaining_pairs = combinations(class_indices, 2)
    return class_indices, {pair: boundaries[pair] for pair in remaining_pairs}


class PairwiseLogOdds:
    """The log-odds between every two of the given classes, for evaluation within a window.

    Far from the means, log-joints are very large and nearly equal. Subtracting their coefficients
    once avoids the cancellation of subtracting their values at each point.

    Parameters
    ----------
    model : BayesClassifier
        Any number of classes on two features.
    class_indices : sequence of int
        The classes to compare. The methods index classes by their position in this sequence.
    window : ndarray of shape (2, 2)
        [[left, bottom], [right, top]].
    """

    def __init__(self, model: BayesClassifier, class_indices: Sequence[int], window: Array) -> None:
        self.class_indices = np.array(class_indices)
        centroid = sum(model.gaussians[k].mean for k in class_indices) / len(class_indices)
        lower_bounded: Array = np.maximum(centroid, window[0])
        self._origin: Array = np.minimum(lower_bounded, window[1])
        self._log_odds = compute_pair_log_odds(
            model, self.class_indices[:, None], self.class_indices, self._origin
        )

    def expand_about_points(self, points: Array, first: Indices, second: Indices) -> Quadratic:
        """Return the log-odds of classes `first` against `second`, expanded about `points`."""
        log_odds = self._log_odds
        selected = Quadratic(
            log_odds.A[first, second], log_odds.b[first, second], log_odds.c[first, second]
        )
        return selected.expand_about(points - self._origin)

    def compute_margins(self, points: Array) -> Array:
        """Return each class's log-odds against the most probable, (n_points, n_classes)."""
        return self._log_odds.expand_about(points[:, None, None] - self._origin).c.min(axis=2)

    def compute_scores(self, points: Array) -> Array:
        """Return each class's log-odds against the first, (n_points, n_classes).

        This is faster than `compute_margins` for many points.
        """
        x, y = (points - self._origin).T
        (xx, xy), (_, yy) = self._log_odds.A[:, 0].T
        coefficients = np.array([xx / 2, xy, yy / 2, *self._log_odds.b[:, 0].T])
        return np.array([x * x, x * y, y * y, x, y]).T @ coefficients + self._log_odds.c[:, 0]

    def compute_segment_scores(self, starts: Array, stops: Array) -> Array:
        """Compute the scores along line segments, as quadratics in t from 0 to 1.

        Parameters
        ----------
        starts, stops : ndarray of shape (n_segments, 2)

        Returns
        -------
        ndarray of shape (3, n_segments, n_classes)
            The coefficients a, b and c of a·t² + b·t + c.
        """
        first, middle, last = (
            self.compute_scores(x) for x in (starts, (starts + stops) / 2, stops)
        )
        a = 2 * (first + last) - 4 * middle
        return np.array([a, last - first - a, first])
