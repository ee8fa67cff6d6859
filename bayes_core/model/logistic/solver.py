"""Newton's method for logistic regression, on one data set or a batch of them."""

import numpy as np
from numpy.typing import NDArray

from bayes_core.arrays import Array, Indices
from bayes_core.chunking import limit_blas_threads
from bayes_core.errors import InputError
from bayes_core.model.logistic.dense_hessian import DenseObjective
from bayes_core.model.logistic.design import Design, Scaler
from bayes_core.model.logistic.implicit_hessian import ImplicitObjective
from bayes_core.model.logistic.objective import LogisticObjective, get_contrasts
from bayes_core.progress import report_progress, scale_progress

# Coefficients, (batch, n_classes, n_features), and intercepts, (batch, n_classes).
type Weights = tuple[Array, Array]

# The Hessian is formed if it is small, and its multiplications are few per row or few in all.
MAX_DENSE_PARAMETERS, MAX_DENSE_ROW_COST, MAX_DENSE_TOTAL_COST = 120, 1000, 5e6
# The size of the standardized rows that are kept between passes, with and without that Hessian.
DENSE_CACHED_BYTES, IMPLICIT_CACHED_BYTES = 40 * 2**20, 4 * 2**20
# A batch is solved in parts of about this many values, which stay in the CPU cache.
BATCH_VALUE_COUNT = 2**16
# The iteration ends with a Newton step below this fraction of the parameters. The error after that
# step is of second order.
STEP_TOLERANCE = 1e-4
MAX_EVALUATION_COUNT = 2000
# Each successful step divides the damping by DAMPING_DECAY. Far below the penalty, it becomes 0.
DAMPING_DECAY, MIN_RELATIVE_DAMPING = 4, 1e-2
# LDA is scaled down until its closest two classes are at most this squared distance apart.
MAX_START_SEPARATION = 18.0


def solve_logistic(
    X: Array, codes: Indices, class_count: int, l2_penalty: float, start: Weights | None = None
) -> Weights:
    """Minimize the penalized log-loss for each data set of a batch.

    Parameters
    ----------
    X : ndarray of shape (batch, n_samples, n_features)
        Finite values below 1e150. Each data set is standardized separately.
    codes : ndarray of shape (n_samples,) or (batch, n_samples)
        Class indices. Every class must occur in every data set.
    class_count : int
    l2_penalty : float
    start : tuple of two ndarrays, optional
        Finite coefficients and intercepts with a batch size of 1, from which to iterate.

    Returns
    -------
    coefficients : ndarray of shape (batch, n_classes, n_features)
    intercepts : ndarray of shape (batch, n_classes)
        Both are in the units of `X`, and sum to 0 over the classes.
    """
    batch_size, row_count, feature_count = X.shape
    codes = np.broadcast_to(codes, (batch_size, row_count))
    part_size = choose_batch_size(row_count, feature_count, class_count)
    solve = _solve_wide if feature_count > row_count else _solve_tall
    parts = []
    with limit_blas_threads(X.size * feature_count * class_count):
        for first in range(0, batch_size, part_size):
            stop = min(first + part_size, batch_size)
            with scale_progress(first / batch_size, stop / batch_size):
                parts.append(
                    solve(X[first:stop], codes[first:stop], class_count, l2_penalty, start)
                )
                report_progress(1)
    coefficients, intercepts = zip(*parts, strict=True)
    return np.concatenate(coefficients), np.concatenate(intercepts)


def choose_batch_size(row_count: int, feature_count: int, class_count: int) -> int:
    """Return the number of data sets of this shape that `solve_logistic` solves at once."""
    if not is_hessian_dense(row_count, feature_count, class_count):
        return 1
    parameter_count = (class_count - 1) * (min(feature_count, row_count) + 1)
    value_count = row_count * (feature_count + 1 + class_count) + parameter_count**2
    return max(1, BATCH_VALUE_COUNT // value_count)


def is_hessian_dense(row_count: int, feature_count: int, class_count: int) -> bool:
    """Return whether forming the Hessian is faster than conjugate gradients, for this shape."""
    column_count = min(feature_count, row_count) + 1
    row_cost = class_count * (class_count - 1) // 2 * column_count**2
    is_cheap = row_cost <= MAX_DENSE_ROW_COST or row_cost * row_count <= MAX_DENSE_TOTAL_COST
    return is_cheap and (class_count - 1) * column_count <= MAX_DENSE_PARAMETERS


def _solve_tall(
    X: Array,
    codes: Indices,
    class_count: int,
    l2_penalty: float,
    start: Weights | None,
    rescale: bool = True,
) -> Weights:
    is_dense = is_hessian_dense(X.shape[1], X.shape[2], class_count)
    cached_bytes = DENSE_CACHED_BYTES if is_dense else IMPLICIT_CACHED_BYTES
    design = Design.from_rows(X, codes, class_count, cached_bytes, rescale)
    objective = (DenseObjective if is_dense else ImplicitObjective)(design, l2_penalty)
    parameters = _minimize(objective, *_evaluate_start(objective, start))
    return design.scaler.unscale_weights(get_contrasts(class_count) @ parameters)


def _solve_wide(
    X: Array, codes: Indices, class_count: int, l2_penalty: float, start: Weights | None
) -> Weights:
    """Solve in the span of the standardized rows, outside which a weight only adds penalty."""
    offsets = X - X[:, :1]
    scaler = Scaler.from_moments(X[:, 0] + offsets.mean(axis=1), offsets.var(axis=1))
    basis, coordinates = np.linalg.qr(scaler.standardize(X)[:, :-1])
    if start is not None:
        weights = scaler.scale_weights(*start)
        start = weights[..., :-1] @ basis, weights[..., -1]
    slopes, intercepts = _solve_tall(coordinates.mT, codes, class_count, l2_penalty, start, False)
    return scaler.unscale_weights(np.concatenate([slopes @ basis.mT, intercepts[..., None]], 2))


def _evaluate_start(
    objective: LogisticObjective, start: Weights | None
) -> tuple[Array, Array, Array]:
    """Return the initial parameters, with their loss and gradient."""
    design = objective.design
    contrasts, counts = get_contrasts(design.class_count), design.class_sums[..., -1]
    # The model with only intercepts. A start with a higher loss would add iterations.
    null_weights = np.zeros_like(design.class_sums)
    null_weights[..., -1] = np.log(counts / design.X.shape[1])
    null_loss = -np.vecdot(counts, null_weights[..., -1])
    if start is not None:
        with np.errstate(over="ignore", invalid="ignore"):
            parameters = contrasts.T @ design.scaler.scale_weights(*start)
            loss, gradient = objective.evaluate(parameters)
        if (loss < null_loss).all():
            return parameters, loss, gradient
    lda_weights = _estimate_lda_weights(design, objective.l2_penalty)
    parameters = contrasts.T @ (null_weights + lda_weights)
    loss, gradient = objective.evaluate(parameters)
    if (is_worse := loss > 1.01 * null_loss).any():
        parameters[is_worse] = contrasts.T @ null_weights[is_worse]
        loss, gradient = objective.evaluate(parameters)
    return parameters, loss, gradient


def _estimate_lda_weights(design: Design, l2_penalty: float) -> Array:
    """Return a regularized LDA with equal priors, which is nearly optimal for Gaussian classes."""
    _, row_count, feature_count = design.X.shape
    sums = design.class_sums[..., :-1]
    means = sums / design.class_sums[..., -1:]
    # Keeping a little of the between-class covariance bounds the log-odds of distant classes.
    between_fraction = 1 - min(0.1, row_count**-0.5)
    cov = design.moments[:, :-1, :-1] - between_fraction * means.mT @ sums / row_count
    ridge = 1e-3 + (feature_count / row_count) ** 2 + design.class_count * l2_penalty / row_count
    slopes = np.linalg.solve(cov + ridge * np.eye(feature_count), means.mT).mT
    products = slopes @ means.mT
    squares = products.diagonal(axis1=1, axis2=2)
    separations = squares[:, None] + squares[..., None] - 2 * products
    min_separations = separations[:, ~np.eye(design.class_count, dtype=bool)].min(axis=1)
    weights = np.concatenate([slopes, -squares[..., None] / 2], axis=2)
    return weights / np.maximum(min_separations / MAX_START_SEPARATION, 1)[:, None, None]


def _minimize(
    objective: LogisticObjective, parameters: Array, loss: Array, gradient: Array
) -> Array:
    """Run Newton's method. A data set leaves the batch when it converges.

    A step that does not lower the loss is shortened. The next steps are then damped, as in the
    Levenberg–Marquardt method, so that a direction without curvature cannot shorten them all.
    """
    results, indices = np.empty_like(parameters), np.arange(len(parameters))
    damping, is_accepted = np.zeros(len(parameters)), np.ones(len(parameters), bool)
    steps = -objective.solve_hessian(gradient, damping)
    for _ in range(MAX_EVALUATION_COUNT):
        slopes = (gradient * steps).sum(axis=(1, 2))
        is_negligible = is_accepted & _is_negligible(steps, parameters, slopes, loss)
        if is_negligible.any():
            is_done = is_negligible & (damping == 0)
            damping[is_negligible] = 0
            results[indices[is_done]] = (parameters + steps)[is_done]
            if is_done.all():
                return results
            if is_done.any():
                progress = objective.progress
                objective = type(objective)(objective.design.select(~is_done), objective.l2_penalty)
                indices, objective.progress = indices[~is_done], progress
                state = parameters, loss, gradient, steps, slopes, damping
                parameters, loss, gradient, steps, slopes, damping = (x[~is_done] for x in state)

        trial_loss, trial_gradient = objective.evaluate(parameters + steps)
        rounding_error = 1e-12 * loss + 1e-15 * objective.design.X.shape[1]
        is_accepted = trial_loss <= loss + 1e-4 * slopes + rounding_error
        damping *= (damping > MIN_RELATIVE_DAMPING * min(objective.l2_penalty, 1)) / DAMPING_DECAY
        if is_accepted.all():
            parameters, loss, gradient = parameters + steps, trial_loss, trial_gradient
            steps = -objective.solve_hessian(gradient, damping)
            continue

        failed = ~is_accepted
        steps[failed], damping[failed] = _shorten_steps(
            steps[failed], parameters[failed], slopes[failed], (trial_loss - loss)[failed]
        )
        if is_accepted.any():
            parameters[is_accepted] += steps[is_accepted]
            loss[is_accepted] = trial_loss[is_accepted]
            gradient[is_accepted] = trial_gradient[is_accepted]
            steps[is_accepted] = -objective.solve_hessian(gradient, damping)[is_accepted]
    raise InputError(
        f"Logistic regression did not converge in {MAX_EVALUATION_COUNT} passes with an "
        f"`l2_penalty` of {objective.l2_penalty:g}. Raise the penalty."
    )


def _is_negligible(
    steps: Array, parameters: Array, slopes: Array, loss: Array
) -> NDArray[np.bool_]:
    """Return whether each step is within the tolerance, or is only rounding error."""
    scales = np.minimum(np.abs(parameters).max(axis=(1, 2)), 10)
    is_small = np.abs(steps).max(axis=(1, 2)) <= STEP_TOLERANCE * scales
    return is_small | (np.abs(slopes) <= 1e-20 * loss)


def _shorten_steps(
    steps: Array, parameters: Array, slopes: Array, loss_changes: Array
) -> tuple[Array, Array]:
    """Return shorter steps, and a damping under which Newton steps have about that length."""
    factors = (slopes / (2 * (slopes - loss_changes))).clip(0.1, 0.5)  # a parabola's minimum
    max_sizes = np.abs(parameters).max(axis=(1, 2)) + 5
    factors = np.minimum(factors, max_sizes / np.abs(steps).max(axis=(1, 2)))
    curvatures = np.abs(slopes) / (factors * np.square(steps).sum(axis=(1, 2)))
    return factors[:, None, None] * steps, 2 * curvatures
