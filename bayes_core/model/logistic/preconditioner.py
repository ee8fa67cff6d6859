"""A block preconditioner for the Hessian of logistic regression."""

from collections.abc import Iterator

import numpy as np
from numpy.typing import NDArray

from bayes_core.arrays import Array, Indices
from bayes_core.chunking import iterate_chunks
from bayes_core.model.logistic.design import Design
from bayes_core.model.logistic.objective import get_contrasts

type Singles = NDArray[np.float32]

# A sampled block has at most this many rows per column. The omitted rows' part is shrunk
# toward the moments of all rows, in case the sample lacks a rare feature.
SAMPLED_ROWS_PER_COLUMN, SHRINKAGE = 8, 0.1
# Any other block omits the rows whose curvature is below this fraction of the penalty's, and
# of their total / √n_rows, because the intercept has no penalty.
NEGLIGIBLE_CURVATURE = 1e-3
# A contrast gets a block if its curvature is below this fraction of that of its classes.
MAX_CONTRAST_CURVATURE = 0.05
RELATIVE_DAMPING = 1e-14


class BlockPreconditioner:
    """An approximate inverse of the Hessian: the sum of its inverses within several subspaces.

    A subspace changes the class weights by v ⊗ w, for one fixed v and any w. There is a v for each
    class, and for each contrast between groups of classes that barely overlap.

    Parameters
    ----------
    design : Design
        With a batch size of 1.
    row_indices : ndarray of shape (n_rows,)
        The rows whose curvature is not negligible.
    posteriors : ndarray of shape (n_classes, n_rows)
    top_complements : ndarray of shape (n_rows,)
        1 − each row's highest posterior, which single precision cannot recover from `posteriors`.
    added_diagonal : ndarray of shape (n_features + 1,)
        The curvature of the penalty, and any damping.
    is_sampled : bool
        Whether to estimate each block from a sample of the rows. That is faster, but overestimates
        the curvature of a feature that separates a class.

    Attributes
    ----------
    is_sampled : bool
    cost_in_rows : float
        The number of rows whose products with the Hessian take about as long as this constructor.
    """

    def __init__(
        self,
        design: Design,
        row_indices: Indices,
        posteriors: Singles,
        top_complements: Singles,
        added_diagonal: Array,
        is_sampled: bool,
    ) -> None:
        class_count, column_count = design.class_sums.shape[1:]
        vectors, blocks, used_row_count = [], [], 0
        for vector, curvatures in _iterate_subspaces(posteriors, top_complements):
            if is_sampled:
                used, weights = _sample_rows(curvatures, SAMPLED_ROWS_PER_COLUMN * column_count)
            else:
                scale = min(added_diagonal[0], curvatures.sum() / len(curvatures) ** 0.5)
                used = np.flatnonzero(curvatures > NEGLIGIBLE_CURVATURE * scale)
                weights = curvatures[used].astype(float)
            block = SHRINKAGE * (weights - curvatures[used]).sum() * design.moments[0]
            for chunk in iterate_chunks(len(used), column_count // 4 + 1):
                columns = design.standardize_rows(row_indices[used[chunk]])
                columns *= np.sqrt(weights[chunk])
                block += columns @ columns.T
            vectors.append(vector)
            blocks.append(block)
            used_row_count += len(used)
        matrices = np.array(blocks)
        diagonal = np.einsum("vjj->vj", matrices)  # a writable view
        diagonal += RELATIVE_DAMPING * diagonal + added_diagonal
        self._inverses = np.linalg.inv(matrices)
        self._vectors = np.array(vectors) @ get_contrasts(class_count)
        self.is_sampled = is_sampled
        self.cost_in_rows = 4000 + used_row_count / class_count * (column_count + 50)

    def solve(self, residual: Array) -> Array:
        """Apply the approximate inverse to `residual`, (n_classes − 1, n_features + 1)."""
        return self._vectors.T @ np.matvec(self._inverses, self._vectors @ residual)


def _iterate_subspaces(
    posteriors: Singles, top_complements: Singles
) -> Iterator[tuple[Array, Singles]]:
    """Yield each vector v, and its variance under each row's posteriors."""
    class_count = len(posteriors)
    if class_count == 2:
        yield get_contrasts(2)[:, 0], 2 * posteriors[0] * posteriors[1]
        return
    for vector, class_posteriors in zip(np.eye(class_count), posteriors, strict=True):
        yield vector, class_posteriors * np.maximum(1 - class_posteriors, top_complements)
    for vector in _find_weak_contrasts(posteriors):
        squared_differences = ((vector[:, None] - vector) ** 2 / 2).astype(posteriors.dtype)
        curvatures = [
            np.einsum("kn,kn->n", squared_differences @ posteriors[:, chunk], posteriors[:, chunk])
            for chunk in iterate_chunks(posteriors.shape[1], class_count)
        ]
        yield vector, np.concatenate(curvatures)


def _find_weak_contrasts(posteriors: Singles) -> Array:
    """Return, as rows, the eigenvectors of the classes' overlap graph that have low curvature."""
    overlaps = (posteriors @ posteriors.T).astype(float)
    np.fill_diagonal(overlaps, 0)
    degrees, contrasts = overlaps.sum(axis=1), get_contrasts(len(overlaps))
    curvatures, axes = np.linalg.eigh(contrasts.T @ (np.diag(degrees) - overlaps) @ contrasts)
    vectors = (contrasts @ axes).T
    return vectors[curvatures < MAX_CONTRAST_CURVATURE * (vectors**2 @ degrees)]


def _sample_rows(curvatures: Singles, sample_size: int) -> tuple[Indices, Array]:
    """Return a systematic sample, with probabilities ∝ `curvatures`, and its rows' weights."""
    cumulative = curvatures.cumsum(dtype=float)
    spacing = cumulative[-1] / sample_size
    sampled = cumulative.searchsorted((np.arange(sample_size) + 0.5) * spacing)
    sampled = sampled[np.concatenate([[True], sampled[1:] > sampled[:-1]])]
    # A row whose curvature exceeds the spacing is always sampled, and represents only itself.
    return sampled, np.maximum(curvatures[sampled], spacing, dtype=float)
