"""The mean and scatter matrix of each class, computed in one pass over the rows."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Literal

import numpy as np

from bayes_core.arrays import Array, Indices
from bayes_core.chunking import MIN_MATRIX_PRODUCT_ROWS, MIN_ROW_MAJOR_WIDTH, iterate_chunks
from bayes_core.progress import track_progress

type ScatterKind = Literal["diagonal", "shared", "full"]

_ORIGIN_SIXTHS = np.array([[1], [3], [5]])  # spread out, because outliers tend to be adjacent


@dataclass(frozen=True)
class Moments:
    """The moments of a set of rows.

    Attributes
    ----------
    count : int
    mean : ndarray of shape (n_features,)
    scatter : ndarray of shape (n_features, n_features), or (n_features,) for its diagonal
    """

    count: int
    mean: Array
    scatter: Array

    @classmethod
    def from_rows(cls, X: Array, kind: ScatterKind) -> Moments:
        """Compute the moments of one or more rows `X`. `kind` is as for `compute_class_moments`."""
        codes, counts = np.zeros(len(X), dtype=np.intp), np.array([len(X)])
        means, scatters = compute_class_moments(X, codes, counts, kind)
        return cls(len(X), means[0], scatters[0])

    def merge(self, other: Moments) -> Moments:
        """Return the moments of both sets of rows. The scatter's terms add without cancellation."""
        count, shift = self.count + other.count, other.mean - self.mean
        products = shift**2 if self.scatter.ndim == 1 else np.outer(shift, shift)
        scatter = self.scatter + other.scatter + self.count * other.count / count * products
        return Moments(count, self.mean + other.count / count * shift, scatter)


def compute_class_moments(
    X: Array, codes: Indices, counts: Indices, kind: ScatterKind
) -> tuple[Array, Array]:
    """Compute each class's mean and scatter matrix, reporting progress.

    Parameters
    ----------
    X : ndarray of shape (n_samples, n_features)
    codes : ndarray of shape (n_samples,)
        The class index of each row.
    counts : ndarray of shape (n_classes,)
        The number of rows in each class.
    kind : {"diagonal", "shared", "full"}
        Whether to compute the diagonals of the scatter matrices, their sum, or each matrix.

    Returns
    -------
    means : ndarray of shape (n_classes, n_features)
    scatters : ndarray
        By `kind`, of shape (n_classes, n_features), (1, n_features, n_features) or
        (n_classes, n_features, n_features).
    """
    X = np.ascontiguousarray(X)
    class_count, feature_count = len(counts), X.shape[1]
    # numpy sorts small integer types by radix sort, in linear time.
    row_order = np.argsort(codes.astype(np.min_scalar_type(class_count)), kind="stable")
    class_starts = counts.cumsum() - counts
    # Sums are taken relative to the median of three of each class's rows. That avoids
    # cancellation, and gives a constant column a scatter of exactly 0.
    first, second, third = X[row_order[class_starts + counts * _ORIGIN_SIXTHS // 6]]
    origins = np.maximum(np.minimum(first, second), np.minimum(np.maximum(first, second), third))

    sums = np.zeros((class_count, feature_count))
    matrix_count = 1 if kind == "shared" else class_count
    products = np.zeros(
        sums.shape if kind == "diagonal" else (matrix_count, feature_count, feature_count)
    )
    min_chunk_size = 1 if kind == "diagonal" else max(MIN_MATRIX_PRODUCT_ROWS, feature_count)
    class_stops = class_starts + counts
    for chunk in track_progress(iterate_chunks(len(X), feature_count, min_chunk_size)):
        block = X.take(row_order[chunk], axis=0)
        if feature_count < MIN_ROW_MAJOR_WIDTH:
            block = np.asfortranarray(block)
        for k, rows in _split_by_class(
            block, class_starts - chunk.start, class_stops - chunk.start
        ):
            rows -= origins[k]
            sums[k] += rows.sum(axis=0)
            if kind == "diagonal":
                products[k] += np.einsum("nd,nd->d", rows, rows)
            elif kind == "full":
                products[k] += _sum_outer_products(rows)
        if kind == "shared":
            products[0] += _sum_outer_products(block)

    shifts = sums / counts[:, None]  # from each origin to its class's mean
    if kind == "diagonal":
        products -= sums * shifts
    else:
        weighted_shifts = (shifts * np.sqrt(counts)[:, None]).reshape(matrix_count, -1, X.shape[1])
        products -= weighted_shifts.mT @ weighted_shifts
    return origins + shifts, products


def _sum_outer_products(rows: Array) -> Array:
    # For one feature, numpy would call BLAS's dot product, which starts threads from 10,000 rows.
    return rows.T @ rows if rows.shape[1] > 1 else np.einsum("ni,nj->ij", rows, rows)


def _split_by_class(block: Array, starts: Indices, stops: Indices) -> Iterator[tuple[int, Array]]:
    """Yield the index and the rows of each class whose range `starts`:`stops` overlaps `block`."""
    (class_indices,) = ((starts < len(block)) & (stops > 0)).nonzero()
    for k in class_indices.tolist():
        yield k, block[max(starts.item(k), 0) : stops.item(k)]
