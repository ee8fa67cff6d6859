"""Leave-one-out for logistic regression, which has no closed form and needs a refit per row."""

import numpy as np
from numpy.typing import ArrayLike

from bayes_core.arrays import Array
from bayes_core.model.base_classifier import compute_log_softmax, normalize_priors
from bayes_core.model.fitting import TrainingData
from bayes_core.model.linear_classifier import LinearClassifier
from bayes_core.model.logistic.fitting import DEFAULT_L2_PENALTY, convert_warm_start
from bayes_core.model.logistic.solver import choose_batch_size, is_hessian_dense, solve_logistic
from bayes_core.progress import scale_progress


def compute_logistic_leave_one_out(
    data: TrainingData,
    model: LinearClassifier,
    priors: ArrayLike | None = None,
    l2_penalty: float = DEFAULT_L2_PENALTY,
) -> Array:
    """Compute each row's log-posteriors under the logistic regression of all other rows.

    Each refit starts from `model`, and standardizes the features without its row. The time grows
    with the square of the row count: see `estimate_leave_one_out_seconds`.

    Parameters
    ----------
    data : TrainingData
        Every class needs at least two rows.
    model : LinearClassifier
        The fit to all of `data`.
    priors : array_like of shape (n_classes,) or mapping, optional
        Each refit's intercepts are corrected for these. By default they are not corrected.
    l2_penalty : float
        The penalty that `model` was fitted with.

    Returns
    -------
    ndarray of shape (n_samples, n_classes)
        Its `argmax(axis=1)` is the predicted class index.
    """
    data.validate_leave_one_out_counts()
    (row_count, feature_count), class_count = data.X.shape, len(data.labels)
    start, positions = convert_warm_start(model, data), np.arange(row_count - 1)
    target_priors = None if priors is None else normalize_priors(priors, data.labels)
    batch_size = choose_batch_size(row_count - 1, feature_count, class_count)
    result = np.empty((row_count, class_count))
    for first_row in range(0, row_count, batch_size):
        left_out = np.arange(first_row, min(first_row + batch_size, row_count))
        kept = positions + (positions >= left_out[:, None])
        with scale_progress(first_row / row_count, (first_row + len(left_out)) / row_count):
            coefficients, intercepts = solve_logistic(
                data.X.take(kept, axis=0), data.codes[kept], class_count, l2_penalty, start
            )
        scores = np.matvec(coefficients, data.X[left_out]) + intercepts
        if target_priors is not None:
            training_counts = data.counts - np.eye(class_count)[data.codes[left_out]]
            with np.errstate(divide="ignore"):
                scores += np.log(target_priors / training_counts)
        result[left_out] = compute_log_softmax(scores.T).T
    return result


def estimate_leave_one_out_seconds(row_count: int, feature_count: int, class_count: int) -> float:
    """Estimate the time of `compute_logistic_leave_one_out` from the shape of the table.

    Parameters
    ----------
    row_count, feature_count, class_count : int

    Returns
    -------
    float
        Seconds on one core of a current server, usually within a factor of 3. It depends on the
        arguments alone, so every machine makes the same decision from it.
    """
    column_count = min(feature_count, row_count) + 1
    parameter_count = (class_count - 1) * column_count
    # With few rows per parameter, classes are separable and a refit needs more iterations.
    pass_count = 2 + 4 * min(1, 4 * parameter_count / row_count)
    if is_hessian_dense(row_count - 1, feature_count, class_count):
        pair_count = class_count * (class_count - 1) / 2
        row_nanoseconds = 25 * class_count + pair_count * column_count * (1.5 + column_count / 8)
        fixed_nanoseconds = 10.0 * parameter_count**2
    else:
        row_nanoseconds = 60.0 * class_count + parameter_count
        fixed_nanoseconds = 7e5 + 8 * class_count * column_count**2
    reduction_nanoseconds = feature_count * row_count**2 / 2 * (feature_count >= row_count)
    pass_nanoseconds = row_count * row_nanoseconds + fixed_nanoseconds
    return 1e-9 * row_count * (pass_count * pass_nanoseconds + reduction_nanoseconds)
