"""The standardized design matrices of a batch of data sets, in chunks of rows."""

from collections.abc import Iterator
from dataclasses import dataclass, replace

import numpy as np
from numpy.typing import NDArray

from bayes_core.arrays import Array, Indices
from bayes_core.chunking import iterate_chunks
from bayes_core.model.factorization import is_constant

# With fewer features, elementwise operations are faster if each feature is contiguous.
MIN_ROW_MAJOR_FEATURES = 40
# Further columns do not shorten a chunk, because its overhead would outweigh the use of the cache.
MAX_CHUNKED_COLUMNS = 24
# Scoring rows in their original units loses digits in proportion to |mean| / σ.
MAX_RAW_OFFSET = 100.0


@dataclass(frozen=True, eq=False)
class Scaler:
    """The map from a row x to its standardized form, (x − centres) × inverse_scales.

    Attributes
    ----------
    centres, inverse_scales : ndarray of shape (batch, n_features)
        A constant column has an inverse scale of 0.
    """

    centres: Array
    inverse_scales: Array

    @classmethod
    def from_moments(cls, means: Array, variances: Array) -> Scaler:
        """Create the scaler that gives each column with these moments mean 0 and variance 1."""
        sigmas = np.sqrt(variances)
        return cls(means, ~is_constant(sigmas, np.abs(means)) / np.maximum(sigmas, 1e-300))

    def standardize(self, X: Array) -> Array:
        """Convert `X`, (batch, n_rows, n_features), to the layout of `Chunk.columns`."""
        columns = _subtract_origins(X, self.centres)
        columns[:, :-1] *= self.inverse_scales[..., None]
        return columns

    def unscale_weights(self, weights: Array) -> tuple[Array, Array]:
        """Convert `weights`, with intercepts last, to coefficients and intercepts for raw rows."""
        coefficients = weights[..., :-1] * self.inverse_scales[:, None]
        return coefficients, weights[..., -1] - np.matvec(coefficients, self.centres)

    def scale_weights(self, coefficients: Array, intercepts: Array) -> Array:
        """Invert `unscale_weights`. A constant column gets the weight 0."""
        sigmas = 1 / np.where(self.inverse_scales > 0, self.inverse_scales, np.inf)
        centre_scores = intercepts + np.matvec(coefficients, self.centres)
        return np.concatenate([coefficients * sigmas[:, None], centre_scores[..., None]], axis=2)


@dataclass(frozen=True, eq=False)
class Chunk:
    """Consecutive standardized rows of each data set.

    Attributes
    ----------
    rows : slice
    one_hot : ndarray of shape (batch, n_classes, n_rows)
    columns : ndarray of shape (batch, n_features + 1, n_rows)
        The last column is the constant 1.
    """

    rows: slice
    one_hot: NDArray[np.bool_]
    columns: Array

    def compute_scores(self, weights: Array) -> Array:
        """Multiply `weights`, (batch, m, n_features + 1), by the standardized columns."""
        return weights @ self.columns

    def sum_rows(self, row_weights: Array) -> Array:
        """Sum the standardized rows with each of `row_weights`, (batch, m, n_rows)."""
        return row_weights @ self.columns.mT


@dataclass(frozen=True, eq=False)
class RawChunk(Chunk):
    """A chunk whose `columns` are a view of the data. `scaler` is applied to the other operand."""

    scaler: Scaler

    def compute_scores(self, weights: Array) -> Array:
        coefficients, intercepts = self.scaler.unscale_weights(weights)
        scores = coefficients @ self.columns
        scores += intercepts[..., None]
        return scores

    def sum_rows(self, row_weights: Array) -> Array:
        totals = row_weights.sum(axis=2, keepdims=True)
        sums = row_weights @ self.columns.mT - totals * self.scaler.centres[:, None]
        return np.concatenate([sums * self.scaler.inverse_scales[:, None], totals], axis=2)


@dataclass(frozen=True, eq=False)
class Design:
    """Data sets of equal shape, each with its features standardized and a constant 1 appended.

    Attributes
    ----------
    X : ndarray of shape (batch, n_samples, n_features)
        The rows in their original units.
    codes : ndarray of shape (batch, n_samples)
        The class index of each row.
    scaler : Scaler
    moments : ndarray of shape (batch, n_features + 1, n_features + 1)
        The mean outer product of the standardized rows.
    class_sums : ndarray of shape (batch, n_classes, n_features + 1)
        The sum of each class's standardized rows. The last column holds the class counts.
    """

    X: Array
    codes: Indices
    scaler: Scaler
    moments: Array
    class_sums: Array
    _row_slices: list[slice]
    _cached_chunks: list[Chunk]

    @classmethod
    def from_rows(
        cls, X: Array, codes: Indices, class_count: int, max_cached_bytes: int, rescale: bool
    ) -> Design:
        """Compute the moments of `X` in one pass, and cache its first standardized chunks.

        Parameters
        ----------
        X, codes
            As the attributes.
        class_count : int
        max_cached_bytes : int
            Chunks beyond this total size are read from `X` at each pass.
        rescale : bool
            If false, the columns are only centred.
        """
        batch_size, row_count, feature_count = X.shape
        column_count = feature_count + 1
        values_per_row = batch_size * (min(column_count, MAX_CHUNKED_COLUMNS) + class_count)
        row_slices = iterate_chunks(row_count, values_per_row)
        cached_row_count = max_cached_bytes // (batch_size * (8 * column_count + class_count))
        # Sums relative to the first row avoid cancellation, and are exactly 0 for a constant.
        origins, cached_chunks = X[:, 0], []
        moments = np.zeros((batch_size, column_count, column_count))
        class_sums = np.zeros((batch_size, class_count, column_count))
        for rows in row_slices:
            one_hot = _encode_one_hot(codes[:, rows], class_count)
            chunk = Chunk(rows, one_hot, _subtract_origins(X[:, rows], origins))
            moments += chunk.columns @ chunk.columns.mT / row_count
            class_sums += chunk.sum_rows(one_hot.astype(float))
            if min(rows.stop, row_count) <= cached_row_count:
                cached_chunks.append(chunk)

        shifts = moments[:, -1, :-1]
        variances = moments.diagonal(axis1=1, axis2=2)[:, :-1] - shifts**2
        scaler = Scaler.from_moments(origins + shifts, variances)
        if not rescale:
            scaler = Scaler(scaler.centres, np.ones_like(shifts))
        shifts = scaler.centres - origins  # with the rounding error of the centres
        # Each of these is linear in the rows. The moments are so along both axes.
        sums = class_sums.mT, moments, moments.mT
        for columns in (*(chunk.columns for chunk in cached_chunks), *sums):
            columns[:, :-1] -= shifts[..., None] * columns[:, -1:]
            columns[:, :-1] *= scaler.inverse_scales[..., None]
        return cls(X, codes, scaler, moments, class_sums, row_slices, cached_chunks)

    @property
    def class_count(self) -> int:
        """The number of classes."""
        return self.class_sums.shape[1]

    def iterate_chunks(self, allow_raw: bool) -> Iterator[Chunk]:
        """Yield all rows. With `allow_raw`, an uncached chunk may be a `RawChunk`."""
        yield from self._cached_chunks
        scaler = self.scaler
        for rows in self._row_slices[len(self._cached_chunks) :]:
            one_hot, X = _encode_one_hot(self.codes[:, rows], self.class_count), self.X[:, rows]
            if allow_raw and np.abs(scaler.centres * scaler.inverse_scales).max() < MAX_RAW_OFFSET:
                yield RawChunk(rows, one_hot, X.mT, scaler)
            else:
                yield Chunk(rows, one_hot, scaler.standardize(X))

    def standardize_rows(self, row_indices: Indices) -> Array:
        """Return `Chunk.columns` of the first data set, for strictly ascending `row_indices`."""
        first, last = row_indices[0], row_indices[-1]
        is_range = last - first + 1 == len(row_indices)  # a slice needs no copy
        rows = slice(first, last + 1) if is_range else row_indices
        return self.scaler.standardize(self.X[:, rows])[0]

    def select(self, is_selected: NDArray[np.bool_]) -> Design:
        """Return the data sets for which `is_selected`, of shape (batch,), is true."""
        return replace(
            self,
            X=self.X[is_selected],
            codes=self.codes[is_selected],
            scaler=Scaler(
                self.scaler.centres[is_selected], self.scaler.inverse_scales[is_selected]
            ),
            moments=self.moments[is_selected],
            class_sums=self.class_sums[is_selected],
            _cached_chunks=[
                Chunk(chunk.rows, chunk.one_hot[is_selected], chunk.columns[is_selected])
                for chunk in self._cached_chunks
            ],
        )


def _subtract_origins(X: Array, origins: Array) -> Array:
    """Return the transpose of `X` − `origins`, with a row of ones appended."""
    batch_size, row_count, feature_count = X.shape
    if feature_count < MIN_ROW_MAJOR_FEATURES:
        columns = np.empty((batch_size, feature_count + 1, row_count))
    else:
        columns = np.empty((batch_size, row_count, feature_count + 1)).mT
    np.subtract(X.mT, origins[..., None], out=columns[:, :-1])
    columns[:, -1] = 1
    return columns


def _encode_one_hot(codes: Indices, class_count: int) -> NDArray[np.bool_]:
    return codes[:, None] == np.arange(class_count)[:, None]
