"""The Hessian of logistic regression as a linear operator, for problems with many parameters."""

import numpy as np

from bayes_core.arrays import Array, Indices
from bayes_core.chunking import iterate_chunks
from bayes_core.model.logistic.design import Chunk, Design
from bayes_core.model.logistic.objective import LogisticObjective
from bayes_core.model.logistic.preconditioner import BlockPreconditioner, Singles
from bayes_core.progress import report_progress

# Standardized rows are cached while they and the posteriors fit in this size.
MAX_CACHED_BYTES = 36 * 2**20
# The omitted rows' curvatures sum to less than this fraction of the penalty's and of any class's.
# No row is omitted if more than MAX_KEPT_FRACTION would remain, so that the cache stays valid.
NEGLIGIBLE_CURVATURE, MAX_KEPT_FRACTION = 0.05, 0.75
# Conjugate gradients stop when the residual has shrunk by this factor.
RELATIVE_RESIDUAL = 0.05
MAX_PRODUCT_COUNT = 200
# An outdated preconditioner can hide a direction of low curvature. So a step below SMALL_STEP,
# which may end the fit, needs one built without damping and within MAX_DRIFT of the parameters.
SMALL_STEP, MAX_DRIFT = 2e-3, 0.3


class ImplicitObjective(LogisticObjective):
    """An objective for one data set, whose Hessian is solved by conjugate gradients.

    Products with the Hessian use single precision, and omit the rows far from every border. That
    changes a Newton step slightly but not the minimum, because the gradient is exact.
    """

    NEEDS_COLUMNS = False

    def __init__(self, design: Design, l2_penalty: float) -> None:
        super().__init__(design, l2_penalty)
        row_count = design.X.shape[1]
        self._posteriors = np.empty((design.class_count, row_count), np.float32)
        self._curvatures = np.empty(row_count, np.float32)  # 1 − the highest posterior
        self._row_indices = np.empty(0, np.intp)  # the rows that the products use
        self._chunks: list[slice] = []  # of `_row_indices`
        self._true_indices: list[Indices] = []  # in each chunk's flattened scores
        self._cached_columns: list[Singles] = []
        self._preconditioner: BlockPreconditioner | None = None
        self._preconditioner_parameters: Array | None = None  # None if it was built with damping
        self._multiplied_row_count = 0  # since it was built
        self._product_count = 0

    def solve_hessian(self, gradient: Array, damping: Array) -> Array:
        self._select_rows()
        diagonal, previous = self._penalty_curvatures + damping, self._preconditioner
        # Rebuild the preconditioner once the products have cost as much as building it.
        if previous is not None and self._multiplied_row_count < previous.cost_in_rows:
            solution = self._run_conjugate_gradients(gradient, diagonal, previous)
            if np.abs(solution).max() > SMALL_STEP or self._is_current(previous):
                return solution
        count = len(self._row_indices)
        self._preconditioner = BlockPreconditioner(
            self.design,
            self._row_indices,
            self._posteriors[:, :count],
            self._curvatures[:count],
            diagonal,
            self._allows_sampling(),
        )
        self._preconditioner_parameters = None if damping.any() else self._parameters
        self._multiplied_row_count = 0
        return self._run_conjugate_gradients(gradient, diagonal, self._preconditioner)

    def _allows_sampling(self) -> bool:
        """Return whether the products so far have cost less than a preconditioner from all rows."""
        return self._product_count < len(self._penalties) + 20

    def _is_current(self, preconditioner: BlockPreconditioner) -> bool:
        built_at = self._preconditioner_parameters
        if built_at is None or (preconditioner.is_sampled and not self._allows_sampling()):
            return False
        return bool(np.abs(self._parameters - built_at).max() < MAX_DRIFT)

    def _run_conjugate_gradients(
        self, gradient: Array, diagonal: Array, preconditioner: BlockPreconditioner
    ) -> Array:
        solution, residual = np.zeros(gradient.shape[1:]), gradient[0].copy()
        direction = preconditioner.solve(residual)
        squared_norm = np.vdot(residual, direction)
        target = RELATIVE_RESIDUAL**2 * squared_norm
        for _ in range(MAX_PRODUCT_COUNT):
            if squared_norm <= target:
                break
            report_progress(self.progress)
            product = self._multiply(direction) + diagonal * direction
            # The lower bound holds exactly, but rounding error could violate it.
            curvature = max(np.vdot(direction, product), np.vdot(direction, diagonal * direction))
            length = squared_norm / curvature
            solution += length * direction
            residual -= length * product
            preconditioned = preconditioner.solve(residual)
            previous_norm, squared_norm = squared_norm, np.vdot(residual, preconditioned)
            direction = preconditioned + squared_norm / previous_norm * direction
        return solution[None]

    def _reset_curvature(self, parameters: Array) -> None:
        self._parameters = parameters  # `_add_curvature` overwrites every row

    def _add_curvature(self, chunk: Chunk, posteriors: Array) -> None:
        self._posteriors[:, chunk.rows] = posteriors[0]
        self._curvatures[chunk.rows] = 1 - posteriors[0].max(axis=0)

    def _select_rows(self) -> None:
        """Choose the rows for the products, and move their values to the front of the buffers."""
        row_count = len(self._curvatures)
        class_curvatures = np.bincount(self.design.codes[0], self._curvatures)
        budget = NEGLIGIBLE_CURVATURE * min(self.l2_penalty, class_curvatures.min())
        row_indices = np.flatnonzero(self._curvatures > budget / row_count)
        if not 0 < len(row_indices) <= MAX_KEPT_FRACTION * row_count:
            row_indices = np.arange(row_count)
        if not np.array_equal(row_indices, self._row_indices):
            self._index_rows(row_indices)
        if len(row_indices) < row_count:
            self._curvatures[: len(row_indices)] = self._curvatures[row_indices]
            for chunk in self._chunks:
                self._posteriors[:, chunk] = self._posteriors[:, row_indices[chunk]]

    def _index_rows(self, row_indices: Indices) -> None:
        """Split `row_indices` into chunks, and cache the columns of the first chunks."""
        class_count, column_count = self.design.class_sums.shape[1:]
        cached_row_count = (MAX_CACHED_BYTES - self._posteriors.nbytes) // (4 * column_count)
        self._row_indices = row_indices
        self._chunks, self._true_indices, self._cached_columns = [], [], []
        for chunk in iterate_chunks(len(row_indices), (class_count + column_count) // 2):
            codes = self.design.codes[0, row_indices[chunk]]
            self._chunks.append(slice(chunk.start, chunk.start + len(codes)))
            self._true_indices.append(codes * len(codes) + np.arange(len(codes)))
            if chunk.start + len(codes) <= cached_row_count:
                self._cached_columns.append(self._standardize(chunk))

    def _standardize(self, chunk: slice) -> Singles:
        return self.design.standardize_rows(self._row_indices[chunk]).astype(np.float32)

    def _multiply(self, direction: Array) -> Array:
        """Return the product of the log-loss's Hessian and `direction`."""
        scale = np.abs(direction).max()  # keeps the terms within single precision's range
        is_binary = self.design.class_count == 2
        weights = (direction if is_binary else self._contrasts @ direction) / scale
        weights, product = weights.astype(np.float32), np.zeros(weights.shape)
        for index, chunk in enumerate(self._chunks):
            is_cached = index < len(self._cached_columns)
            columns = self._cached_columns[index] if is_cached else self._standardize(chunk)
            scores, posteriors = weights @ columns, self._posteriors[:, chunk]
            if is_binary:
                scores *= 2 * posteriors[0] * posteriors[1]
            else:
                # Subtracting the true class's score avoids cancellation if its posterior is near 1.
                scores -= scores.take(self._true_indices[index])
                scores -= np.einsum("kn,kn->n", scores, posteriors)
                scores *= posteriors
            product += scores @ columns.T
        self._multiplied_row_count += len(self._row_indices)
        self._product_count += 1
        return scale * (product if is_binary else self._contrasts.T @ product)
