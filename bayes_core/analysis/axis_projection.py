"""The transform between a model's features and the coordinates of a map on discriminant axes."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Self

import numpy as np

from bayes_core.analysis.discriminant_axes import DiscriminantAxes
from bayes_core.analysis.projection import project_onto_axes
from bayes_core.arrays import Array
from bayes_core.chunking import iterate_chunks, limit_blas_threads
from bayes_core.model.classifier import BayesClassifier
from bayes_core.model.gaussian import Gaussian
from bayes_core.progress import track_progress


@dataclass(frozen=True, eq=False)
class AxisProjection:
    """The coordinates of a point x are (x − `centre`) @ `directions`.

    Attributes
    ----------
    centre : ndarray of shape (n_features,)
    directions, loadings : ndarray of shape (n_features, n_axes)
        Columns of the `DiscriminantAxes` attributes with these names.
    """

    centre: Array
    directions: Array
    loadings: Array

    @classmethod
    def from_axes(cls, axes: DiscriminantAxes, indices: list[int], model: BayesClassifier) -> Self:
        """Select the axes at `indices`, with their origin at the overall mean of `model`."""
        centre = model.priors @ model.means
        return cls(centre, axes.directions[:, indices], axes.loadings[:, indices])

    def project_rows(self, X: Array) -> Array:
        """Return the coordinates, of shape (n_samples, n_axes), of rows without missing values."""
        coordinates = np.empty((len(X), self.directions.shape[1]))
        with limit_blas_threads(X.size):
            for chunk in track_progress(iterate_chunks(*X.shape)):
                coordinates[chunk] = (X[chunk] - self.centre) @ self.directions
        return coordinates

    def project_model(self, model: BayesClassifier, names: Sequence[str]) -> BayesClassifier:
        """Return the exact model of the coordinates, whose features are called `names`."""
        covs = project_onto_axes(model, self.directions).covs
        gaussians = list(map(Gaussian, self.project_rows(model.means), covs, strict=True))
        return BayesClassifier(gaussians, model.priors, model.labels, names)

    def move_point(self, x: Array, target: Array) -> Array:
        """Return the point with the coordinates `target` that is nearest to `x`, in pooled σ."""
        return x + self.loadings @ (target - self.project_rows(x[None])[0])


def impute_observation(model: BayesClassifier, x: Array) -> Array:
    """Replace each NaN in `x` by its expected value, given the other features.

    Parameters
    ----------
    model : BayesClassifier
    x : ndarray of shape (n_features,)

    Returns
    -------
    ndarray of shape (n_features,)
        The classes' conditional means, weighted by the posterior.
    """
    is_known = ~np.isnan(x)
    if is_known.all():
        return x
    known_columns = model.covs[:, :, is_known]
    residuals = x[is_known] - model.means[:, is_known]
    coefficients = np.linalg.solve(known_columns[:, is_known], residuals[:, :, None])
    conditional_means = model.means + (known_columns @ coefficients)[:, :, 0]
    return np.where(is_known, x, model.posterior([x])[0] @ conditional_means)
