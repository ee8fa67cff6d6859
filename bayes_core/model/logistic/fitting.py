"""Fits of logistic regression to labelled rows."""

import math
from numbers import Real

import numpy as np
from numpy.typing import ArrayLike

from bayes_core.arrays import Array, Rows, format_column_name, format_value
from bayes_core.errors import InputError
from bayes_core.model.fitting import TrainingData
from bayes_core.model.linear_classifier import LinearClassifier
from bayes_core.model.logistic.solver import Weights, solve_logistic
from bayes_core.name_matching import match_names

DEFAULT_L2_PENALTY = 1e-4
# Below the minimum, rounding error outweighs the penalty on collinear or separable data.
MIN_L2_PENALTY, MAX_L2_PENALTY = 1e-6, 1e8
# If the minimum penalty moves the weights by a larger fraction, they depend on the penalty.
MAX_RELATIVE_CHANGE = 0.01
# The variance of a column with a smaller range can underflow to 0.
MIN_COLUMN_RANGE = 1e-150


def fit_logistic(
    X: Rows,
    y: ArrayLike,
    l2_penalty: float = DEFAULT_L2_PENALTY,
    warm_start: LinearClassifier | None = None,
) -> LinearClassifier:
    """Fit multinomial logistic regression.

    It minimizes the summed log-loss plus ½ · `l2_penalty` · Σₖ ‖wₖ‖², where wₖ are class k's
    weights on the standardized features. The intercepts are not penalized. So the posteriors do
    not depend on the units, and separable classes and collinear columns have a unique fit.

    Parameters
    ----------
    X : array_like or data frame of shape (n_samples, n_features)
        Finite values. A data frame's column names become the model's `features`.
    y : array_like of shape (n_samples,)
        The label of each row.
    l2_penalty : float
        From 1e-6 to 1e8.
    warm_start : LinearClassifier, optional
        A fit to similar rows, with the same labels and columns. It only saves iterations.

    Returns
    -------
    LinearClassifier
        Its labels are sorted, and its `priors` are the class proportions of `y`. The coefficients
        and the intercepts are in the units of `X`, and each sum to 0 over the classes. A constant
        column has coefficients of 0.

    Notes
    -----
    With three or more classes, this is scikit-learn's `LogisticRegression(alpha=l2_penalty)`, or
    C = 1 / `l2_penalty`, after a `StandardScaler`. With two, scikit-learn penalizes the single
    vector w₂ − w₁ = 2w₂, so the equivalent is alpha = `l2_penalty` / 2, or C = 2 / `l2_penalty`.
    """
    return fit_logistic_training_data(TrainingData.from_arrays(X, y), l2_penalty, warm_start)


def fit_logistic_training_data(
    data: TrainingData,
    l2_penalty: float = DEFAULT_L2_PENALTY,
    warm_start: LinearClassifier | None = None,
) -> LinearClassifier:
    """Fit logistic regression to rows whose labels are already encoded.

    Parameters
    ----------
    data : TrainingData
    l2_penalty, warm_start
        As for `fit_logistic`.

    Returns
    -------
    LinearClassifier
    """
    if not isinstance(l2_penalty, Real) or not MIN_L2_PENALTY <= l2_penalty <= MAX_L2_PENALTY:
        raise InputError(
            f"`l2_penalty` must be a number from {MIN_L2_PENALTY:g} to {MAX_L2_PENALTY:g}, got "
            f"{format_value(l2_penalty)}. The lowest is practically no penalty."
        )
    if not -1e150 < data.X.min() <= data.X.max() < 1e150:
        data.validate_cells()
    start = None if warm_start is None else convert_warm_start(warm_start, data)
    (coefficients,), (intercepts,) = solve_logistic(
        data.X[None], data.codes, len(data.labels), float(l2_penalty), start
    )
    _validate_ignored_columns(data, coefficients)
    return LinearClassifier(coefficients, intercepts, data.labels, data.features, data.counts)


def _validate_ignored_columns(data: TrainingData, coefficients: Array) -> None:
    """Raise InputError if a column has no weight only because its variance underflowed."""
    for index in np.flatnonzero(~coefficients.any(axis=0)).tolist():
        if 0 < (column_range := np.ptp(data.X[:, index])) < MIN_COLUMN_RANGE:
            raise InputError(
                f"In `X`, {format_column_name(data.features, index)} varies by only "
                f"{column_range:.3g}, and the limit is {MIN_COLUMN_RANGE:g}. Rescale it."
            )


def remove_penalty(data: TrainingData, model: LinearClassifier) -> LinearClassifier | None:
    """Refine a fit to the maximum-likelihood weights, which textbooks and R's `glm` print.

    Parameters
    ----------
    data : TrainingData
    model : LinearClassifier
        The fit to `data` with the default penalty.

    Returns
    -------
    LinearClassifier or None
        The fit with the minimum penalty. None if that differs much from `model`, as it does when
        classes are separable and the likelihood has no maximum.
    """
    try:
        refined = fit_logistic_training_data(data, MIN_L2_PENALTY, model)
    except InputError:  # it did not converge
        return None
    ranges = np.ptp(data.X, axis=0)
    change = np.linalg.norm((refined.coefficients - model.coefficients) * ranges)
    size = np.linalg.norm(model.coefficients * ranges)
    return refined if change <= MAX_RELATIVE_CHANGE * max(float(size), 1) else None


def convert_warm_start(model: LinearClassifier, data: TrainingData) -> Weights | None:
    """Return the weights of `model` for the classes, columns and class proportions of `data`."""
    shape = len(data.labels), data.X.shape[1]
    if not isinstance(model, LinearClassifier) or model.coefficients.shape != shape:
        raise InputError(
            f"`warm_start` must be None or a LinearClassifier with {shape[0]} classes and "
            f"{shape[1]} features, got {format_value(model)}."
        )
    if model.labels != tuple(data.labels):
        model = model.subset(match_names(model.labels, data.labels, "`warm_start`", "class"))
    if model.features and data.features and model.features != data.features:
        columns = match_names(model.features, data.features, "`warm_start`", "feature")
        model = model.reorder_features(columns)
    if model.priors is not None:
        model = model.with_priors(data.counts)
    is_finite = math.isfinite(model.intercepts.min())
    return (model.coefficients[None], model.intercepts[None]) if is_finite else None
