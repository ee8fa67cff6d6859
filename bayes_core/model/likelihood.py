"""Class log-likelihoods of many rows, computed with a few matrix products per chunk."""

from collections.abc import Callable, Sequence
from functools import cached_property

import numpy as np

from bayes_core.arrays import Array, Indices
from bayes_core.chunking import MIN_MATRIX_PRODUCT_ROWS, MIN_ROW_MAJOR_WIDTH, iterate_chunks
from bayes_core.model.gaussian import Gaussian

# The matrix products subtract one centre from the rows, for all classes. Their rounding error grows
# with the square of a class's distance from that centre, so a class beyond this many of its own σ
# is evaluated relative to its own mean instead.
MAX_CENTRE_DISTANCE = 300.0
BAND_SIZE = 25  # whitened coordinates per matrix product


class LogLikelihoodEvaluator:
    """Evaluates class log-likelihoods with the fastest formula that the covariances allow.

    The results have shape (n_classes, n_samples), and omit a term that is common to all classes.

    Parameters
    ----------
    gaussians : sequence of Gaussian

    Attributes
    ----------
    gaussians : sequence of Gaussian
    means : ndarray of shape (n_classes, n_features)
    is_diagonal, is_shared : bool
        Whether all covariances are diagonal, and whether they are all equal.
    """

    def __init__(self, gaussians: Sequence[Gaussian]) -> None:
        self.gaussians, first = gaussians, gaussians[0]
        self.means = np.array([gaussian.mean for gaussian in gaussians])
        self.is_shared = all(first.has_same_covariance(other) for other in gaussians[1:])
        self._sigmas = sigmas = np.sqrt([gaussian.variances for gaussian in gaussians])
        self._log_dets = np.array([[gaussian.log_det] for gaussian in gaussians])
        self.is_diagonal = all(
            gaussian.is_diagonal for gaussian in ([first] if self.is_shared else gaussians)
        )
        # An outlier moves its class's mean but also inflates its σ, so it cannot move a centre that
        # is weighted by precision.
        weights = (sigmas.min(axis=0) / sigmas) ** 2
        self._centre = (weights * self.means).sum(axis=0) / weights.sum(axis=0)
        residuals = self.means - self._centre
        self._offsets = first.whiten_residuals(residuals) if self.is_shared else residuals / sigmas
        self._squared_offsets = np.vecdot(self._offsets, self._offsets)
        self._distant_indices: Indices = np.flatnonzero(
            ~(self._squared_offsets < MAX_CENTRE_DISTANCE**2)
        )

    def split_rows(self, row_count: int) -> list[slice]:
        """Return the chunks in which to pass `row_count` rows to the other methods."""
        class_count, feature_count = self.means.shape
        if not (self.is_shared or self.is_diagonal):
            return iterate_chunks(row_count, class_count * feature_count)
        min_size = min(4 * class_count, MIN_MATRIX_PRODUCT_ROWS)
        return iterate_chunks(row_count, class_count + feature_count, min_size)

    def evaluate_complete(self, X: Array) -> Array:
        """Return the log-likelihoods of rows `X` without missing values."""
        if self.is_shared:
            return self.evaluate_shared(self._evaluate_linear, X)
        if self.is_diagonal:
            centred = _subtract_centre(X, self._centre)
            scores = self._slopes @ centred
            scores += self._curvatures @ np.square(centred, out=centred)
            scores -= 0.5 * (self._squared_offsets[:, None] + self._log_dets)
        else:
            scores = -0.5 * (self._compute_squared_distances(X) + self._log_dets)
        for k in self._distant_indices:
            whitened = self.gaussians[k].whiten(X)
            scores[k] = -0.5 * (np.einsum("nd,nd->n", whitened, whitened) + self._log_dets[k])
        return scores

    def evaluate_incomplete(self, X: Array) -> Array:
        """Return the log-likelihoods of rows `X` that may contain NaN.

        Requires `is_diagonal`: each feature then has its own term, which a missing value omits.
        """
        if self.is_shared:
            return self.evaluate_shared(self._evaluate_linear_incomplete, X)
        centred, is_observed = _subtract_centre_incomplete(X, self._centre)
        scores = self._slopes @ centred
        scores += self._curvatures @ np.square(centred, out=centred)
        scores += self._feature_intercepts @ is_observed
        for k in self._distant_indices:
            terms = 0.5 * ((X - self.means[k]) / self._sigmas[k]) ** 2 + np.log(self._sigmas[k])
            scores[k] = -np.nansum(terms, axis=1)
        return scores

    def evaluate_shared(self, evaluate: Callable[[Array, Array], Array], X: Array) -> Array:
        """Return the log-likelihoods of `X` for a shared covariance, choosing each row's centre.

        Parameters
        ----------
        evaluate : callable
            Takes rows and a centre, and returns their log-likelihoods minus that of a class with
            its mean at the centre. That is linear in the row, so a distant row loses no digits.
        X : ndarray of shape (n_samples, n_features)
        """
        scores = evaluate(X, self._centre)
        if not self._distant_indices.size:
            return scores
        # The scores are accurate for the classes near the centre. Move each row's centre to the
        # mean of its most likely class, until that class no longer changes.
        centre_indices = np.full(len(X), -1)
        for _ in self.gaussians:
            best_indices = scores.argmax(axis=0)
            is_changed, centre_indices = best_indices != centre_indices, best_indices
            if not is_changed.any():
                break
            for k in np.unique(best_indices[is_changed]):
                is_selected = is_changed & (best_indices == k)
                scores[:, is_selected] = evaluate(X[is_selected], self.means[k])
        return scores

    def _evaluate_linear(self, X: Array, centre: Array) -> Array:
        offsets, slopes = self._compute_linear_terms(centre)
        scores = slopes @ _subtract_centre(X, centre)
        scores -= 0.5 * np.vecdot(offsets, offsets)[:, None]
        return scores

    def _evaluate_linear_incomplete(self, X: Array, centre: Array) -> Array:
        offsets, slopes = self._compute_linear_terms(centre)
        centred, is_observed = _subtract_centre_incomplete(X, centre)
        return slopes @ centred - 0.5 * offsets**2 @ is_observed

    def _compute_linear_terms(self, centre: Array) -> tuple[Array, Array]:
        """Return L⁻¹(m − centre) and Σ⁻¹(m − centre) of each class, for a shared Σ = L Lᵀ."""
        if centre is self._centre:
            return self._offsets, self._slopes
        offsets = self.gaussians[0].whiten_residuals(self.means - centre)
        return offsets, self._compute_slopes(offsets)

    def _compute_slopes(self, offsets: Array) -> Array:
        if self.is_diagonal:
            return offsets / self._sigmas
        return offsets @ self.gaussians[0].whitening_matrix

    @cached_property
    def _slopes(self) -> Array:
        return self._compute_slopes(self._offsets)

    @cached_property
    def _curvatures(self) -> Array:
        return -0.5 / self._sigmas**2

    @cached_property
    def _feature_intercepts(self) -> Array:
        return -0.5 * self._offsets**2 - np.log(self._sigmas)

    def _compute_squared_distances(self, X: Array) -> Array:
        centred = np.ones((1 + X.shape[1], len(X)))
        np.subtract(X.T, self._centre[:, None], out=centred[1:])
        class_count, squared_distances = len(self.means), np.zeros((len(self.means), len(X)))
        for band in self._bands:
            shape = class_count, len(band) // class_count, len(X)
            whitened = (band @ centred[: band.shape[1]]).reshape(shape)
            squared_distances += np.einsum("kdn,kdn->kn", whitened, whitened)
        return squared_distances

    @cached_property
    def _bands(self) -> list[Array]:
        """The affine maps from (1, x − centre) to whitened coordinates, BAND_SIZE rows each."""
        whitenings = np.array([gaussian.whitening_matrix for gaussian in self.gaussians])
        translations = np.matvec(whitenings, self._centre - self.means)
        affine_maps = np.concatenate([translations[:, :, None], whitenings], axis=2)
        # A whitening matrix is lower triangular, so each band omits the zero columns to its right.
        bands = (
            affine_maps[:, start : start + BAND_SIZE, : 1 + start + BAND_SIZE]
            for start in range(0, affine_maps.shape[1], BAND_SIZE)
        )
        return [band.reshape(-1, band.shape[2]) for band in bands]


def _subtract_centre(X: Array, centre: Array) -> Array:
    """Return (X − centre)ᵀ."""
    return np.subtract(
        X.T, centre[:, None], order="C" if len(centre) < MIN_ROW_MAJOR_WIDTH else "K"
    )


def _subtract_centre_incomplete(X: Array, centre: Array) -> tuple[Array, Array]:
    """Return (X − centre)ᵀ with 0 for NaN, and a matrix with 1 where a value is observed."""
    centred = _subtract_centre(X, centre)
    is_missing = np.isnan(centred)
    np.copyto(centred, 0, where=is_missing)
    return centred, (~is_missing).astype(float)
