"""Experiments that fit models to samples drawn from known classes.

A sample has the same number of points in each class, and every fit is given the true priors.
"""

from collections.abc import Mapping, Sequence
from typing import Literal, overload

import numpy as np
from numpy.typing import ArrayLike

from bayes_core.analysis.error import integrate_miss_rates
from bayes_core.analysis.fit_batches import GaussianFits, LinearFits
from bayes_core.analysis.standard_error import compute_mean_standard_error
from bayes_core.analysis.standard_samples import (
    SampleStream,
    compute_moments,
    draw_standard_moments,
    draw_with_moments,
)
from bayes_core.arrays import Array, Indices, convert_to_floats, convert_to_indices, format_value
from bayes_core.errors import InputError
from bayes_core.geometry.batch_borders import trace_batch_borders
from bayes_core.geometry.boundary import convert_to_window
from bayes_core.model.classifier import BayesClassifier, validate_model
from bayes_core.model.fitting import COVARIANCES, Covariance, TrainingData, estimate
from bayes_core.model.gaussian import Gaussian
from bayes_core.model.linear_classifier import LinearClassifier
from bayes_core.model.logistic.fitting import DEFAULT_L2_PENALTY, fit_logistic_training_data
from bayes_core.model.logistic.solver import solve_logistic

type ModelKind = Literal["diagonal", "shared", "full", "logistic"]
# The new position of each dragged point, by its class index and its index within that class.
type MovedPoints = Mapping[tuple[int, int], ArrayLike]
type Pair = tuple[int, int]

MODEL_KINDS: tuple[ModelKind, ...] = (*COVARIANCES, "logistic")
# A model is worse than another if their mean error difference exceeds this many standard errors.
# With 3, about one seed in a hundred would separate two equally good models.
SIGNIFICANT_STANDARD_ERRORS = 4
# Half the default nodes give each error to about 1e-7, so a smaller difference is not significant.
NODE_COUNT, ERROR_TOLERANCE = 16, 1e-7
# Logistic regression needs every point, so a learning curve fits it to at most this many points at
# each sample size, but to at least this many samples.
MAX_LOGISTIC_POINT_COUNT, MIN_LOGISTIC_DRAW_COUNT = 400_000, 10


def draw_sample(
    model: BayesClassifier,
    class_size: int,
    *seed: int,
    pair: Pair = (0, 1),
    moved: MovedPoints | None = None,
) -> tuple[Array, Indices]:
    """Draw the same number of points from each class.

    Parameters
    ----------
    model : BayesClassifier
    class_size : int
        Points per class. With the same seed, a larger sample extends a smaller one.
    *seed : int
        The seed sequence for `numpy.random.default_rng`.
    pair : (int, int)
        These two classes get the points of `draw_sample(model.subset(pair), class_size, *seed)`.
        Each other class has an independent stream.
    moved : mapping of (int, int) to array_like of shape (n_features,), optional
        Points to replace, keyed by class index and by index within the class, both from 0. A key
        beyond the sample is ignored, so that it applies again to a larger sample.

    Returns
    -------
    X : ndarray of shape (n_classes * class_size, n_features)
        The points, ordered by class.
    y : ndarray of shape (n_classes * class_size,)
        Their class indices.
    """
    points = _draw_points(model, _create_stream(model, class_size, seed, pair), moved)
    return _stack_classes(points), _create_codes(model, class_size)


@overload
def fit_sample(
    model: BayesClassifier,
    kind: Literal["logistic"],
    class_size: int,
    *seed: int,
    pair: Pair = ...,
    moved: MovedPoints | None = ...,
    warm_start: LinearClassifier | None = ...,
) -> LinearClassifier: ...
@overload
def fit_sample(
    model: BayesClassifier,
    kind: ModelKind,
    class_size: int,
    *seed: int,
    pair: Pair = ...,
    moved: MovedPoints | None = ...,
    warm_start: LinearClassifier | None = ...,
) -> BayesClassifier | LinearClassifier: ...
def fit_sample(
    model: BayesClassifier,
    kind: ModelKind,
    class_size: int,
    *seed: int,
    pair: Pair = (0, 1),
    moved: MovedPoints | None = None,
    warm_start: LinearClassifier | None = None,
) -> BayesClassifier | LinearClassifier:
    """Fit a model to the sample that `draw_sample` gives for the same arguments.

    Parameters
    ----------
    model : BayesClassifier
        The true distribution.
    kind : {"diagonal", "shared", "full", "logistic"}
    class_size, *seed, pair, moved
        As for `draw_sample`.
    warm_start : LinearClassifier, optional
        For "logistic", an earlier result from which to iterate, such as that without `moved`.

    Returns
    -------
    BayesClassifier or LinearClassifier
        With the priors of `model`, and the labels 0, 1, 2, ... Logistic regression has its
        intercepts corrected for those priors.

    Raises
    ------
    SingularError
        If a class's points lie on a line, and `kind` needs their covariance.
    """
    _validate_fit(model, [kind], class_size)
    stream, class_count = _create_stream(model, class_size, seed, pair), len(model.labels)
    if kind == "logistic":
        X, y = _stack_classes(_draw_points(model, stream, moved)), _create_codes(model, class_size)
        data = TrainingData(X, y, np.full(class_count, class_size), list(range(class_count)), None)
        return fit_logistic_training_data(data, warm_start=warm_start).with_priors(model.priors)
    if moved:
        means, scatters = compute_moments(_draw_points(model, stream, moved))
    else:
        means, scatters = _colorize_moments(model, *stream.get_moments())
    covs = estimate(scatters, np.full(class_count, class_size), kind, 0)
    gaussians = Gaussian.from_estimates(means, covs, ["the sample"] * class_count, None)
    return BayesClassifier(gaussians, model.priors)


def compute_fitted_curves(
    model: BayesClassifier,
    kind: ModelKind,
    class_size: int,
    seed: int,
    draw_count: int,
    xlim: ArrayLike,
    ylim: ArrayLike,
    pair: Pair = (0, 1),
) -> list[list[Array]]:
    """Compute the borders of models fitted to repeated samples.

    Parameters
    ----------
    model : BayesClassifier
        Any number of classes on two features.
    kind : {"diagonal", "shared", "full", "logistic"}
        Only for "logistic" does the time grow with `class_size`: see `limit_draw_count`.
    class_size, seed, draw_count : int
        Model i is `fit_sample(model, kind, class_size, seed, i, pair=pair)`, for i below
        `draw_count`.
    xlim, ylim : array_like of shape (2,)
        The limits of the window on each axis.
    pair : (int, int)

    Returns
    -------
    list of list of ndarray of shape (n_points, 2)
        The polylines of all of each model's borders, within 1/2000 of the window.
    """
    validate_model(model, "A fitted border", feature_count=2)
    _validate_fit(model, [kind], class_size)
    window = convert_to_window(xlim, ylim)
    if not draw_count or len(model.active_indices) < 2:
        return [[] for _ in range(draw_count)]
    streams = [_create_stream(model, class_size, (seed, i), pair) for i in range(draw_count)]
    fits: GaussianFits | LinearFits
    if kind == "logistic":
        fits = _fit_logistic_batch(model, np.array([stream.get_points() for stream in streams]))
    else:
        means, scatters = zip(*(stream.get_moments() for stream in streams), strict=True)
        fits = _fit_gaussian_batch(model, kind, class_size, np.array(means), np.array(scatters))
    return trace_batch_borders(fits.compute_log_odds, model.active_indices, window)


def limit_draw_count(
    draw_count: int, sample_size: int, max_point_count: int, min_draw_count: int = 2
) -> int:
    """Reduce `draw_count` until logistic regression fits at most `max_point_count` points.

    Parameters
    ----------
    draw_count : int
    sample_size : int
        The points of all classes in one sample.
    max_point_count : int
    min_draw_count : int
        The count is not reduced below this.

    Returns
    -------
    int
    """
    return min(draw_count, max(min_draw_count, max_point_count // sample_size))


def simulate_true_errors(
    model: BayesClassifier,
    class_size: int,
    seed: int,
    draw_count: int,
    kinds: Sequence[ModelKind] = COVARIANCES,
) -> dict[ModelKind, Array]:
    """Compute the exact true error of each kind of model, fitted to repeated samples.

    Parameters
    ----------
    model : BayesClassifier
        The true distribution: any number of classes on two features. The fits use its priors.
    class_size : int
        Points per class in each sample.
    seed : int
    draw_count : int
        The number of samples. All kinds are fitted to the same ones, in one call or in several.
    kinds : sequence of {"diagonal", "shared", "full", "logistic"}

    Returns
    -------
    dict of str to ndarray of shape (draw_count,)
        The errors for each of `kinds`. Beyond 400,000 points in all, "logistic" has errors for only
        the first samples, and at least 10.

    Notes
    -----
    A Gaussian fit depends only on the sample's means and scatter matrices. Those are drawn
    directly, so its cost is independent of `class_size`. The points for logistic regression are
    then drawn from their exact distribution given those moments.
    """
    class_count = len(validate_model(model, "A learning curve", feature_count=2).labels)
    _validate_fit(model, kinds, class_size)
    rng = np.random.default_rng([seed, class_size])
    means, factors = draw_standard_moments(rng, (draw_count, class_count), class_size)
    errors = {}
    for kind in kinds:
        fits: GaussianFits | LinearFits
        if kind == "logistic":
            limits = MAX_LOGISTIC_POINT_COUNT, MIN_LOGISTIC_DRAW_COUNT
            count = limit_draw_count(draw_count, class_count * class_size, *limits)
            points = draw_with_moments(rng, means[:count], factors[:count], class_size)
            fits = _fit_logistic_batch(model, points)
        else:
            fits = _fit_gaussian_batch(model, kind, class_size, means, factors @ factors.mT)
        rates = integrate_miss_rates(model, fits.compute_log_odds, model.active_indices, NODE_COUNT)
        errors[kind] = rates @ model.priors
    return errors


def find_best_models[Kind](errors: Mapping[Kind, Array]) -> list[Kind]:
    """Find the models whose mean error is not significantly above the lowest.

    Parameters
    ----------
    errors : mapping of str to ndarray of shape (n_draws,)
        Each model's errors on the same samples, so that the comparison uses paired differences.
        If a model has fewer errors, they belong to the first samples.

    Returns
    -------
    list of str
        Keys of `errors`, in their order.
    """
    return [
        kind
        for kind, own in errors.items()
        if not _is_significantly_worse(own, min(errors.values(), key=np.mean))
    ]


def _is_significantly_worse(errors: Array, best_errors: Array) -> bool:
    count = min(len(errors), len(best_errors))
    differences = errors[:count] - best_errors[:count]
    margin = SIGNIFICANT_STANDARD_ERRORS * compute_mean_standard_error(differences)
    return bool(differences.mean() > margin + ERROR_TOLERANCE)


def _create_stream(
    model: BayesClassifier, class_size: int, seed: tuple[int, ...], pair: Pair
) -> SampleStream:
    class_count = len(model.labels)
    first, second = convert_to_indices(pair, class_count, "`pair`")
    return SampleStream(class_size, class_count, model.dimension, seed, (first, second))


def _draw_points(model: BayesClassifier, stream: SampleStream, moved: MovedPoints | None) -> Array:
    """Return a sample with shape (n_classes, n_features, class_size)."""
    points = _colorize_points(model, stream.get_points())
    for (class_index, index), position in (moved or {}).items():
        point = convert_to_floats(position, "A position in `moved`")
        if point.shape != (model.dimension,) or not (np.abs(point) < 1e150).all():
            raise InputError(
                f"A position in `moved` must be {model.dimension} finite numbers, got "
                f"{format_value(position)}."
            )
        if 0 <= class_index < len(points) and 0 <= index < stream.class_size:
            points[class_index, :, index] = point
    return points


def _stack_classes(points: Array) -> Array:
    """Convert (..., n_classes, n_features, class_size) to rows, with each feature contiguous."""
    return points.swapaxes(-3, -2).reshape(*points.shape[:-3], points.shape[-2], -1).mT


def _create_codes(model: BayesClassifier, class_size: int) -> Indices:
    return np.arange(len(model.labels)).repeat(class_size)


def _fit_gaussian_batch(
    model: BayesClassifier, covariance: Covariance, class_size: int, means: Array, scatters: Array
) -> GaussianFits:
    """Fit the samples whose standard normal points have these `means` and `scatters`."""
    means, scatters = _colorize_moments(model, means, scatters)
    covs = estimate(scatters, np.full(len(model.labels), class_size), covariance, 0)
    return GaussianFits(means, covs, model.log_priors)


def _fit_logistic_batch(model: BayesClassifier, standard_points: Array) -> LinearFits:
    """Fit the samples with these standard normal points, (batch, n_classes, 2, class_size)."""
    X = _stack_classes(_colorize_points(model, standard_points))
    codes = _create_codes(model, standard_points.shape[-1])
    coefficients, intercepts = solve_logistic(X, codes, len(model.labels), DEFAULT_L2_PENALTY)
    return LinearFits(coefficients, intercepts + model.log_priors)


def _validate_fit(model: BayesClassifier, kinds: Sequence[ModelKind], class_size: int) -> None:
    if unknown := [kind for kind in kinds if kind not in MODEL_KINDS]:
        raise InputError(f"A model kind must be one of {MODEL_KINDS}, got {unknown[0]!r}.")
    if class_size <= model.dimension:
        raise InputError(
            f"`class_size` must be at least {model.dimension + 1} for a fit, got {class_size}."
        )


def _colorize_points(model: BayesClassifier, standard_points: Array) -> Array:
    """Transform standard normal points, (..., n_classes, n_features, class_size), to each class."""
    points = model.cholesky_factors @ standard_points
    points += model.means[..., None]
    return points


def _colorize_moments(
    model: BayesClassifier, standard_means: Array, scatters: Array
) -> tuple[Array, Array]:
    """Transform the means and scatter matrices of standard normal samples to each class."""
    L = model.cholesky_factors
    return model.means + np.matvec(L, standard_means), L @ scatters @ L.mT
