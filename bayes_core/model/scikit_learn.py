"""Conversion of a fitted scikit-learn estimator, using only its public attributes."""

from collections.abc import Callable, Iterator
from contextlib import suppress
from typing import Any

import numpy as np

from bayes_core.arrays import Array
from bayes_core.errors import InputError
from bayes_core.model.classifier import BayesClassifier
from bayes_core.model.gaussian import Gaussian
from bayes_core.model.linear_classifier import LinearClassifier
from bayes_core.model.scikit_learn_pipelines import compose_scalers, get_type_names, iterate_steps

type _Model = BayesClassifier | LinearClassifier


def from_sklearn(estimator: Any) -> BayesClassifier | LinearClassifier:
    """Convert a fitted scikit-learn estimator to the equivalent classifier.

    Parameters
    ----------
    estimator : object
        A `GaussianNB`, `LinearDiscriminantAnalysis`, `QuadraticDiscriminantAnalysis`,
        `LogisticRegression` or `LogisticRegressionCV`. It may end a `Pipeline` of affine scalers,
        and may be the best estimator of a fitted search, such as `GridSearchCV`.

    Returns
    -------
    BayesClassifier or LinearClassifier
        It has the estimator's posteriors, labels and feature names, in the units of the unscaled
        data, and includes any smoothing or shrinkage. Logistic regression gives a
        `LinearClassifier`, and so does an LDA whose covariance is singular or cannot be recovered.

    Raises
    ------
    InputError
        If `estimator` or one of its steps has another type or is not fitted, or if a class has a
        singular covariance of its own.
    """
    steps = list(iterate_steps(estimator)) or [estimator]
    *scalers, classifier = steps
    type_names = get_type_names(classifier)
    read_model = next((_READERS[name] for name in type_names if name in _READERS), None)
    if read_model is None:
        raise InputError(
            f"`estimator` must be, or end with, one of {', '.join(_READERS)}, got {type_names[0]}."
        )
    if not hasattr(classifier, "classes_"):
        raise InputError(f"`estimator` is an unfitted {type_names[0]}. Call its fit method first.")
    model = read_model(classifier)
    scales, offsets = compose_scalers(scalers, model.dimension)
    return _unscale_model(model, scales, offsets, getattr(steps[0], "feature_names_in_", None))


def _unscale_model(model: _Model, scales: Array, offsets: Array, features: Any) -> _Model:
    """Convert a model of z to one of x = `scales` × z + `offsets`, with names for the features."""
    if isinstance(model, BayesClassifier):
        gaussians = [
            Gaussian(gaussian.mean * scales + offsets, gaussian.cov * np.outer(scales, scales))
            for gaussian in model.gaussians
        ]
        return BayesClassifier(gaussians, model.priors, model.labels, features)
    coefficients = model.coefficients / scales
    intercepts = model.intercepts - coefficients @ offsets
    return LinearClassifier(coefficients, intercepts, model.labels, features, model.priors)


def _create_bayes_classifier(
    estimator: Any, means: Array, covs: list[Array], priors: Array
) -> BayesClassifier:
    labels, gaussians = estimator.classes_.tolist(), []
    for label, mean, cov in zip(labels, means, covs, strict=True):
        try:
            gaussians.append(Gaussian(mean, (cov + cov.T) / 2))
        except InputError as error:
            raise InputError(
                f"Class {label!r} of `estimator` is not a valid Gaussian. {error}"
            ) from None
    return BayesClassifier(gaussians, priors, labels)


def _read_gaussian_nb(estimator: Any) -> BayesClassifier:
    covs = [np.diag(variances) for variances in estimator.var_]
    return _create_bayes_classifier(estimator, estimator.theta_, covs, estimator.class_prior_)


def _read_qda(estimator: Any) -> BayesClassifier:
    factors = zip(estimator.rotations_, estimator.scalings_, strict=True)
    covs = [axes * variances @ axes.T for axes, variances in factors]
    return _create_bayes_classifier(estimator, estimator.means_, covs, estimator.priors_)


def _read_linear_model(estimator: Any, priors: Array | None = None) -> LinearClassifier:
    slopes = estimator.coef_.toarray() if hasattr(estimator.coef_, "toarray") else estimator.coef_
    intercepts = np.broadcast_to(estimator.intercept_, len(slopes))
    if len(slopes) == 1:  # the log-odds of the second class
        slopes = np.vstack([-slopes, slopes]) / 2
        intercepts = np.r_[-intercepts, intercepts] / 2
        if np.isinf(intercepts).any():  # a prior of 0
            intercepts = np.minimum(intercepts, 0)
    return LinearClassifier(slopes, intercepts, estimator.classes_.tolist(), None, priors)


def _read_lda(estimator: Any) -> _Model:
    means, priors = estimator.means_, estimator.priors_
    for cov in _iterate_lda_covariances(estimator):
        with suppress(InputError):  # a singular covariance
            return _create_bayes_classifier(estimator, means, [cov] * len(means), priors)
    return _read_linear_model(estimator, priors if priors.all() else None)


def _iterate_lda_covariances(estimator: Any) -> Iterator[Array]:
    """Yield each covariance that the estimator's attributes give, if it predicts with it."""
    if estimator.solver != "svd":
        yield estimator.covariance_
        return
    candidates = [estimator.covariance_] if hasattr(estimator, "covariance_") else []
    # The discriminant axes have unit covariance. They determine it if they span all features.
    if estimator.scalings_.shape[0] == estimator.scalings_.shape[1]:
        inverse_axes = np.linalg.inv(estimator.scalings_.astype(float))
        candidates.append(inverse_axes.T @ inverse_axes)
    for cov in candidates:
        if (scale := _find_covariance_scale(estimator, cov)) is not None:
            yield scale * cov


def _find_covariance_scale(estimator: Any, cov: Array) -> float | None:
    """Return the multiple of `cov` that the svd solver predicts with, or None if there is none."""
    # Some releases divide one by n − n_classes and the other by n, and only the stored one is
    # weighted by the priors. The right one maps each slope to the difference of two means.
    slopes, means = estimator.coef_, estimator.means_
    slopes = slopes if len(means) == 2 else slopes[1:] - slopes[0]
    sigma = np.sqrt(cov.diagonal())
    # The differences of the means, in σ: the actual ones, and those that `cov` implies.
    actual, implied = (
        differences / np.where(sigma > 0, sigma, 1)
        for differences in (means[1:] - means[0], slopes @ cov)
    )
    scale = np.vdot(actual, implied) / np.vdot(implied, implied) if implied.any() else 1.0
    tolerance = 10 * np.sqrt(np.finfo(slopes.dtype).eps)
    is_match = np.abs(scale * implied - actual).max() <= tolerance * np.abs(actual).max()
    return float(scale) if is_match else None


_READERS: dict[str, Callable[[Any], _Model]] = {
    "GaussianNB": _read_gaussian_nb,
    "LinearDiscriminantAnalysis": _read_lda,
    "QuadraticDiscriminantAnalysis": _read_qda,
    "LogisticRegression": _read_linear_model,
    "LogisticRegressionCV": _read_linear_model,
}
