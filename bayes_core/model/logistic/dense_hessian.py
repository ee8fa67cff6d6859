"""The Hessian of logistic regression as a matrix, for problems with few parameters."""

from functools import lru_cache

import numpy as np

from bayes_core.arrays import Array, Indices
from bayes_core.model.logistic.design import Chunk
from bayes_core.model.logistic.objective import LogisticObjective, get_contrasts

# The diagonal is raised by this fraction, which exceeds the rounding error of collinear columns.
RELATIVE_DAMPING = 1e-14


class DenseObjective(LogisticObjective):
    """An objective whose Hessian is formed and factorized, for a batch of data sets at once.

    The Hessian of the log-loss is the sum, over class pairs j < k and rows x, of
    pⱼpₖ (eⱼ − eₖ)(eⱼ − eₖ)ᵀ ⊗ xxᵀ. Each term is positive semidefinite, so nothing cancels when a
    posterior is close to 1.
    """

    NEEDS_COLUMNS = True

    def solve_hessian(self, gradient: Array, damping: Array) -> Array:
        batch_size, contrast_count, column_count = gradient.shape
        pair_products = _get_class_pairs(contrast_count + 1)[2]
        blocks = pair_products @ self._pair_moments.reshape(batch_size, -1, column_count**2)
        blocks = blocks.reshape(-1, contrast_count, contrast_count, column_count, column_count)
        diagonal = np.einsum("bkkjj->bkj", blocks)  # a writable view
        diagonal += RELATIVE_DAMPING * diagonal + self._penalty_curvatures + damping[:, None, None]
        matrices = blocks.swapaxes(2, 3).reshape(batch_size, contrast_count * column_count, -1)
        solutions = np.linalg.solve(matrices, gradient.reshape(batch_size, -1, 1))
        return solutions.reshape(gradient.shape)

    def _reset_curvature(self, parameters: Array) -> None:
        batch_size, class_count, column_count = self.design.class_sums.shape
        pair_count = class_count * (class_count - 1) // 2
        self._pair_moments = np.zeros((batch_size, pair_count, column_count, column_count))

    def _add_curvature(self, chunk: Chunk, posteriors: Array) -> None:
        first, second, _ = _get_class_pairs(posteriors.shape[1])
        columns, moments = chunk.columns, self._pair_moments
        pair_weights = posteriors.take(first, axis=1)
        pair_weights *= posteriors.take(second, axis=1)
        # Loop over the shorter axis of the moments: class pairs or columns.
        if len(first) <= columns.shape[1]:
            for pair in range(len(first)):
                moments[:, pair] += (columns * pair_weights[:, pair, None]) @ columns.mT
        else:
            for j in range(columns.shape[1]):
                moments[:, :, j] += pair_weights @ (columns * columns[:, j, None]).mT


@lru_cache(maxsize=8)
def _get_class_pairs(class_count: int) -> tuple[Indices, Indices, Array]:
    """Return j, k and, as columns, each (eⱼ − eₖ)(eⱼ − eₖ)ᵀ in the basis of the contrasts."""
    first, second = np.triu_indices(class_count, 1)
    contrasts = get_contrasts(class_count)
    differences = (contrasts[first] - contrasts[second]).T
    return first, second, (differences[:, None] * differences).reshape(-1, len(first))
