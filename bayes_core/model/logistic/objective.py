"""The penalized log-loss of logistic regression, and its gradient.

Adding one vector to every class's weights changes no posterior, and the penalty is least when the
weights sum to 0. So the weights are `contrasts @ parameters`, where `contrasts` is an orthonormal
basis of that subspace. `parameters` has shape (batch, n_classes − 1, n_features + 1), with the
intercepts last.
"""

import math
from abc import ABC, abstractmethod
from functools import lru_cache
from typing import ClassVar

import numpy as np

from bayes_core.arrays import Array, copy_read_only
from bayes_core.model.logistic.design import Chunk, Design
from bayes_core.progress import report_progress

# Log-odds against the most probable class are raised to this, so that no product with a posterior
# is subnormal in single precision, which would be slow.
MIN_LOG_ODDS = -50.0
# The intercepts have no penalty. This fraction of it keeps the Hessian positive definite.
INTERCEPT_DAMPING = 1e-8
# The number of passes is unknown, so each reports this fraction of the remaining progress.
PROGRESS_PER_PASS = 0.1


class LogisticObjective(ABC):
    """The summed log-loss plus ½ · `l2_penalty` · ‖weights‖², for each data set of `design`.

    A subclass represents the Hessian at the point of the latest `evaluate`.
    """

    # Whether `_add_curvature` reads `chunk.columns`, which must then be standardized.
    NEEDS_COLUMNS: ClassVar[bool]

    def __init__(self, design: Design, l2_penalty: float) -> None:
        self.progress = 0.0
        self.design, self.l2_penalty = design, l2_penalty
        self._contrasts = get_contrasts(design.class_count)
        self._penalties = np.full(design.moments.shape[2], l2_penalty)
        self._penalties[-1] = 0
        self._penalty_curvatures = self._penalties + INTERCEPT_DAMPING * min(l2_penalty, 1)

    def evaluate(self, parameters: Array) -> tuple[Array, Array]:
        """Return the objective, (batch,), and its gradient, of the shape of `parameters`."""
        self._reset_curvature(parameters)
        gradient = self._penalties * parameters
        loss = (gradient * parameters).sum(axis=(1, 2)) / 2
        for chunk in self.design.iterate_chunks(allow_raw=not self.NEEDS_COLUMNS):
            if self.design.class_count == 2:
                chunk_loss, chunk_gradient = self._evaluate_two_classes(parameters, chunk)
            else:
                chunk_loss, chunk_gradient = self._evaluate_many_classes(parameters, chunk)
            loss += chunk_loss
            gradient += chunk_gradient
            report_progress(self.progress)
        self.progress += PROGRESS_PER_PASS * (1 - self.progress)
        return loss, gradient

    @abstractmethod
    def solve_hessian(self, gradient: Array, damping: Array) -> Array:
        """Solve (Hessian + `damping` · I) x = `gradient`, where `damping` has shape (batch,)."""

    @abstractmethod
    def _reset_curvature(self, parameters: Array) -> None:
        """Discard the Hessian of the previous point, and begin that at `parameters`."""

    @abstractmethod
    def _add_curvature(self, chunk: Chunk, posteriors: Array) -> None:
        """Add the rows of `chunk`, with `posteriors` of shape (batch, n_classes, n_rows)."""

    def _evaluate_many_classes(self, parameters: Array, chunk: Chunk) -> tuple[Array, Array]:
        scores = chunk.compute_scores(self._contrasts @ parameters)
        scores -= scores.max(axis=1, keepdims=True)
        true_scores = np.einsum("bkn,bkn->b", scores, chunk.one_hot)
        posteriors = np.exp(np.maximum(scores, MIN_LOG_ODDS, out=scores), out=scores)
        totals = posteriors.sum(axis=1, keepdims=True)
        posteriors *= 1 / totals
        self._add_curvature(chunk, posteriors)
        residuals = np.subtract(posteriors, chunk.one_hot, out=posteriors)
        loss = np.log(totals).sum(axis=(1, 2)) - true_scores
        return loss, self._contrasts.T @ chunk.sum_rows(residuals)

    def _evaluate_two_classes(self, parameters: Array, chunk: Chunk) -> tuple[Array, Array]:
        """Return the results of `_evaluate_many_classes`, with one exponential per row."""
        log_odds = chunk.compute_scores(math.sqrt(2) * parameters)[:, 0]
        odds = np.exp(np.minimum(np.maximum(log_odds, MIN_LOG_ODDS), -MIN_LOG_ODDS))
        posteriors, is_first = np.empty(chunk.one_hot.shape), chunk.one_hot[:, 0]
        np.divide(1, 1 + odds, out=posteriors[:, 1])
        np.multiply(odds, posteriors[:, 1], out=posteriors[:, 0])
        self._add_curvature(chunk, posteriors)
        losses = np.maximum(log_odds, 0) - log_odds * is_first - np.log(posteriors.max(axis=1))
        residuals = posteriors[:, 0] - is_first
        return losses.sum(axis=1), math.sqrt(2) * chunk.sum_rows(residuals[:, None])


@lru_cache(maxsize=32)
def get_contrasts(class_count: int) -> Array:
    """Return Helmert's orthonormal basis, (n_classes, n_classes − 1), of vectors that sum to 0."""
    counts = np.arange(1, class_count)
    basis = np.triu(np.ones((class_count, class_count - 1)))
    basis[counts, counts - 1] = -counts
    return copy_read_only(basis / np.sqrt(counts * (counts + 1)))
