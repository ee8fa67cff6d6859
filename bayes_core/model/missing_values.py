"""Class log-likelihoods of rows with missing values, where few rows share a missing pattern.

A missing value is marginalized exactly, with one small factorization for each row and covariance.
In shapes, g counts the distinct covariances, n the rows, d the features, m the selected columns,
and v the residuals that share one factorization.
"""

from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from bayes_core.arrays import Array, Indices
from bayes_core.chunking import iterate_chunks
from bayes_core.model.likelihood import LogLikelihoodEvaluator

# Using the precision matrix loses as many digits as the variance inflation factor has: a column's
# variance divided by its residual variance given the other columns.
MAX_VARIANCE_INFLATION = 1e5
# Factorizing this many matrices at once amortizes numpy's overhead, if they fit in the value limit.
BATCH_MATRIX_COUNT = 1024
MAX_BATCH_VALUE_COUNT = 2**20


class MissingValueEvaluator:
    """Evaluates batches of rows that have the same number of missing values, in any columns.

    Parameters
    ----------
    evaluator : LogLikelihoodEvaluator
        The evaluator for complete rows.
    """

    def __init__(self, evaluator: LogLikelihoodEvaluator) -> None:
        self._evaluator, self._means = evaluator, evaluator.means
        self._gaussians = evaluator.gaussians[:1] if evaluator.is_shared else evaluator.gaussians
        self._log_dets = np.array([gaussian.log_det for gaussian in self._gaussians])
        self._whitenings = np.array([gaussian.whitening_matrix for gaussian in self._gaussians])
        sigmas = np.array([gaussian.sigma for gaussian in self._gaussians])
        inflations = ((self._whitenings * sigmas[:, None]) ** 2).sum(axis=1)
        self._is_well_conditioned = inflations.max() < MAX_VARIANCE_INFLATION

    def split_rows(self, row_count: int, missing_count: int) -> list[slice]:
        """Return the chunks in which to evaluate rows with `missing_count` missing values each."""
        matrix_count, feature_count = len(self._gaussians), self._means.shape[1]
        if not self._uses_missing_columns(missing_count):
            matrix_size = (feature_count - missing_count) ** 2
        else:
            matrix_size = missing_count * (
                missing_count if self._is_well_conditioned else feature_count
            )
        values_per_row = matrix_count * matrix_size + self._means.size
        min_size = min(BATCH_MATRIX_COUNT // matrix_count, MAX_BATCH_VALUE_COUNT // values_per_row)
        return iterate_chunks(row_count, values_per_row, max(min_size, 1))

    def evaluate(self, X: Array) -> Array:
        """Return log-likelihoods, (n_classes, n), omitting a term that is common to all classes."""
        if self._evaluator.is_shared:
            return self._evaluator.evaluate_shared(self._evaluate_linear, X)
        squared_distances, log_dets = self._compute_terms(X - self._means[:, None, None], X)
        return -0.5 * (squared_distances[0] + log_dets).T

    def _evaluate_linear(self, X: Array, centre: Array) -> Array:
        residuals = np.empty((1, 1 + len(self._means), *X.shape))
        residuals[0, 0], residuals[0, 1:] = X - centre, (self._means - centre)[:, None]
        return -0.5 * self._compute_terms(residuals, X)[0][:, :, 0]

    def _uses_missing_columns(self, missing_count: int) -> bool:
        """Return whether working on the missing columns is faster than on the observed ones."""
        max_fraction = 0.5 if self._is_well_conditioned else 0.25
        return missing_count <= max_fraction * self._means.shape[1]

    def _compute_terms(self, residuals: Array, X: Array) -> tuple[Array, Array]:
        """Return `_sum_products` under each marginal precision, and log-determinants, (n, g).

        `residuals` has shape (g, v, n, d), and is overwritten.
        """
        is_missing = np.isnan(X)
        if not self._uses_missing_columns(int(is_missing[0].sum())):
            return self._factorize_observed_block(residuals, _find_marked_columns(~is_missing))
        columns = _find_marked_columns(is_missing)
        residuals[:, :, np.arange(len(X)), columns] = 0
        if self._is_well_conditioned:
            return self._factorize_missing_block(residuals, columns)
        return self._project_out_missing_columns(residuals, columns)

    def _factorize_observed_block(self, residuals: Array, columns: Indices) -> tuple[Array, Array]:
        vectors = _take_columns(residuals, columns)
        whitened, log_dets = _whiten_by_blocks(self._covs_by_entry, columns, vectors)
        return _sum_products(whitened, whitened), log_dets

    def _factorize_missing_block(self, residuals: Array, columns: Indices) -> tuple[Array, Array]:
        # With P = Σ⁻¹, the missing columns M set to 0 in the residual r, and u = Pr, the squared
        # distance is rᵀu − u_Mᵀ (P_MM)⁻¹ u_M, and the determinant is |Σ|·|P_MM|.
        weighted = _multiply_by_matrices(residuals, self._precisions)
        vectors = _take_columns(weighted, columns)
        whitened, log_dets = _whiten_by_blocks(self._precisions_by_entry, columns, vectors)
        products = _sum_products(residuals.transpose(3, 1, 2, 0), weighted.transpose(3, 1, 2, 0))
        return products - _sum_products(whitened, whitened), self._log_dets + log_dets

    def _project_out_missing_columns(
        self, residuals: Array, columns: Indices
    ) -> tuple[Array, Array]:
        # With the whitening matrix W, the squared distance is that of Wr from the span of the
        # columns W_M, and P_MM = W_Mᵀ W_M. A QR factorization of [W_M, Wr] gives both without
        # forming P, so it loses half as many digits.
        transposed, missing_count = self._whitenings.mT, len(columns)
        whitened = _multiply_by_matrices(residuals, transposed)
        stacked = np.concatenate([transposed[:, columns.T], whitened.swapaxes(1, 2)], axis=2)
        R = np.linalg.qr(stacked.mT, mode="r").transpose(2, 3, 1, 0)
        projected = R[missing_count:, missing_count:]
        log_dets = 2 * np.log(np.abs(R.diagonal()[:, :, :missing_count])).sum(axis=2)
        return _sum_products(projected, projected), self._log_dets + log_dets

    @cached_property
    def _precisions(self) -> Array:
        return self._whitenings.mT @ self._whitenings

    @cached_property
    def _precisions_by_entry(self) -> Array:
        return np.ascontiguousarray(self._precisions.transpose(1, 2, 0))

    @cached_property
    def _covs_by_entry(self) -> Array:
        return np.stack([gaussian.cov for gaussian in self._gaussians], axis=2)


def _find_marked_columns(is_marked: NDArray[np.bool_]) -> Indices:
    """Return the indices of the m marked columns of each of n rows, with shape (m, n)."""
    return np.ascontiguousarray(is_marked.nonzero()[1].reshape(len(is_marked), -1).T)


def _multiply_by_matrices(vectors: Array, matrices: Array) -> Array:
    """Multiply row `vectors`, (g, v, n, d), by `matrices`, (g, d, d)."""
    return (vectors.reshape(len(matrices), -1, vectors.shape[3]) @ matrices).reshape(vectors.shape)


def _take_columns(vectors: Array, columns: Indices) -> Array:
    """Select each row's `columns`, (m, n), from `vectors`, (g, v, n, d), giving (m, v, n, g)."""
    flat_indices = columns + vectors.shape[3] * np.arange(vectors.shape[2])
    return vectors.reshape(*vectors.shape[:2], -1).take(flat_indices, axis=2).transpose(2, 1, 3, 0)


def _sum_products(left: Array, right: Array) -> Array:
    """Sum `left` × `right`, (m, v, n, g), over the first axis, giving squared distances.

    With v > 1, the residuals are x − c and then each m − c, for a shared covariance and a centre c.
    The result is then ‖x − m‖² − ‖x − c‖² for each m, which is linear in x.
    """
    if left.shape[1] > 1:
        left, right = left[:, 1:], right[:, 1:] - 2 * right[:, :1]
    return np.einsum("mvng,mvng->vng", left, right)


def _whiten_by_blocks(matrices: Array, columns: Indices, vectors: Array) -> tuple[Array, Array]:
    """Return L⁻¹·vector, (m, v, n, g), and ln |L Lᵀ|, (n, g), for each row's block L Lᵀ.

    A block has the rows and columns `columns`, (m, n), of one of `matrices`, (d, d, g).
    """
    # A Cholesky factorization of all blocks at once, a column at a time, is faster than a LAPACK
    # call for each. The vectors are extra rows below the block, in which it solves for L⁻¹·vector.
    block_size, vector_count, *batch_shape = vectors.shape
    entries = matrices.reshape(-1, matrices.shape[2])
    factors = np.empty((block_size, block_size + vector_count, *batch_shape))  # column, row, n, g
    factors[:, block_size:] = vectors
    for j, factor_column in enumerate(factors):
        entry_indices = columns[j] * len(matrices) + columns[j:]
        # The indices are valid, and mode="clip" writes to `out` without an intermediate copy.
        entries.take(entry_indices, axis=0, out=factor_column[j:block_size], mode="clip")
        column = factor_column[j:]
        if j:
            column -= np.einsum("king,kng->ing", factors[:j, j:], factors[:j, j])
        column *= 1 / np.sqrt(column[0])
    diagonal = factors[range(block_size), range(block_size)]
    return factors[:, block_size:], 2 * np.log(diagonal).sum(axis=0)
