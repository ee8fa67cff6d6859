"""Exact error rates of linear, quadratic and Bayes rules for Gaussian classes."""

from functools import partial

import numpy as np
from numpy.typing import ArrayLike

from bayes_core.analysis.bounds import create_chernoff_exponent
from bayes_core.analysis.generalized_chi_square import compute_generalized_chi_square_cdf
from bayes_core.analysis.quadrature import DEFAULT_NODE_COUNT, compute_negative_probability
from bayes_core.arrays import Array, Indices, convert_to_floats
from bayes_core.chunking import limit_blas_threads
from bayes_core.errors import InputError
from bayes_core.geometry.quadratic import PairLogOdds, Quadratic, compute_pair_log_odds, log_odds
from bayes_core.model.base_classifier import Classifier, validate_classifier, validate_weights
from bayes_core.model.classifier import BayesClassifier, validate_model
from bayes_core.name_matching import has_common_name, match_names

type Rule = Classifier | Quadratic

# An eigenvalue below this fraction of the largest has too few correct digits.
MIN_VARIANCE_RATIO = 1e-5


def bayes_error(model: BayesClassifier) -> float:
    """Compute the Bayes error, 1 − ∫ maxₖ pₖfₖ, which is the minimum error of any rule.

    Parameters
    ----------
    model : BayesClassifier
        Two classes on any number of features, or more classes on one or two.

    Returns
    -------
    float
        Within 1e-9 of the true value for two classes, and within 1e-7 for more.
    """
    return float(class_errors(model).sum())


def class_errors(model: BayesClassifier, rule: Rule | None = None) -> Array:
    """Compute each class's contribution to the error of a decision rule.

    Parameters
    ----------
    model : BayesClassifier
        The true distribution: two classes on any number of features, or more on one or two.
    rule : BayesClassifier, LinearClassifier or Quadratic, optional
        The default is the Bayes rule of `model`. A classifier's labels and features are matched by
        name if it shares any with `model`. A `Quadratic` is for two classes.

    Returns
    -------
    ndarray of shape (n_classes,)
        P(class k, and the rule predicts another class). A batch of quadratics gives (..., 2).
    """
    return compute_miss_rates(model, model if rule is None else rule) * model.priors


def compute_miss_rates(model: BayesClassifier, rule: Rule) -> Array:
    """Compute P(the rule predicts another class | class k) for each class.

    Parameters
    ----------
    model, rule
        As for `class_errors`.

    Returns
    -------
    ndarray of shape (..., n_classes)
    """
    if rule is model and (rates := _compute_diagonalized_miss_rates(model)) is not None:
        return rates
    if isinstance(rule, Classifier) and rule is not model:
        _validate_rule(model, rule)
        rule = _align_rule(model, rule)
    if isinstance(rule, Classifier) and len(rule.labels) > 2:
        _validate_rule(model, rule)
        return integrate_miss_rates(
            model, partial(compute_pair_log_odds, rule), rule.active_indices
        )
    return np.abs([0, 1] - compute_second_class_rates(model, rule))


def integrate_miss_rates(
    model: BayesClassifier,
    compute_log_odds: PairLogOdds,
    active_indices: Indices,
    node_count: int = DEFAULT_NODE_COUNT,
) -> Array:
    """Integrate each class where a rule's log-odds against any other class are negative.

    Parameters
    ----------
    model : BayesClassifier
        The true distribution.
    compute_log_odds : callable
        The log-odds of one rule, or of a batch of rules.
    active_indices : ndarray of int
        The classes that the rules can predict.
    node_count : int
        Quadrature nodes per panel.

    Returns
    -------
    ndarray of shape (..., n_classes)
    """
    own_indices = active_indices[:, None]
    other_indices = np.array([active_indices[active_indices != k] for k in active_indices])
    # Expand about each class's own mean, to avoid cancellation between large terms.
    q = compute_log_odds(own_indices, other_indices, model.means[own_indices])
    q = q.change_variables(model.cholesky_factors[own_indices])
    rates = np.ones((*q.c.shape[:-2], len(model.labels)))
    if len(active_indices) == 1:
        rates[..., active_indices] = 0
        return rates
    is_identical = ~(q.A.any(axis=(-2, -1)) | q.b.any(axis=-1)) & (q.c == 0)
    loses_tie = is_identical & (other_indices < own_indices)
    rates[..., active_indices] = compute_negative_probability(
        Quadratic(q.A, q.b, np.where(loses_tie, -1.0, q.c)), node_count
    )
    return rates


def compute_second_class_rates(
    model: BayesClassifier,
    rule: Rule,
    offset: ArrayLike = 0.0,
    node_count: int = DEFAULT_NODE_COUNT,
) -> Array:
    """Compute P(q < offset | class k): how often a two-class rule predicts the second class.

    Parameters
    ----------
    model : BayesClassifier
        Two classes on any number of features.
    rule : BayesClassifier, LinearClassifier or Quadratic
        q itself, or the classifier whose log-odds are q. Its classes are read by position.
    offset : array_like
        Decision thresholds on q, which broadcast against the batch shape of `rule`.
    node_count : int
        Quadrature nodes per panel.

    Returns
    -------
    ndarray of shape (..., 2)
    """
    _validate_rule(model, rule)
    if isinstance(rule, Classifier):
        # Expand about each class's own mean, to avoid cancellation between large terms.
        expanded = log_odds(rule, model.means[:, None])
    else:
        expanded = rule.add_batch_axis().expand_about(model.means)
    q = expanded.change_variables(model.cholesky_factors)
    shifted = Quadratic(q.A, q.b, q.c - np.asarray(offset)[..., None])
    return compute_negative_probability(shifted.add_batch_axis(), node_count)


def expected_risk(model: BayesClassifier, costs: ArrayLike, rule: Rule | None = None) -> float:
    """Compute the expected misclassification cost of a decision rule.

    Parameters
    ----------
    model : BayesClassifier
        Two classes on any number of features, or more classes on one or two.
    costs : array_like of shape (n_classes,) or mapping
        `costs[k]` is the cost of misclassifying class k. A mapping, a pandas series or a one-row
        data frame is matched by label.
    rule : BayesClassifier, LinearClassifier or Quadratic, optional
        The default is the minimum-risk rule, which multiplies each prior by its cost.

    Returns
    -------
    float

    References
    ----------
    .. [1] Duda, Hart and Stork, "Pattern Classification", 2nd ed., 2001, section 2.2.
    """
    costs = validate_weights(costs, validate_model(model, "The risk").labels, "cost")
    risk = class_errors(model, create_min_risk_rule(model, costs) if rule is None else rule) @ costs
    if risk.ndim:
        raise InputError(f"`rule` is a batch of shape {risk.shape}. Give a single rule.")
    return float(risk)


def create_min_risk_rule(model: BayesClassifier, costs: Array) -> BayesClassifier:
    """Return the classifier whose priors are multiplied by the misclassification `costs`."""
    weights = model.priors * costs
    return model.with_priors(weights) if np.ptp(costs) and weights.any() else model


def minimum_distance_rule(model: BayesClassifier) -> Quadratic:
    """Create the rule that predicts the class with the nearer mean, by Euclidean distance.

    Parameters
    ----------
    model : BayesClassifier
        Two classes on any number of features.

    Returns
    -------
    Quadratic
    """
    first, second = validate_model(model, "The minimum-distance rule", class_count=2).gaussians
    normal = first.mean - second.mean
    return Quadratic(np.zeros_like(first.cov), normal, -normal @ (first.mean + second.mean) / 2)


def roc_curve(model: BayesClassifier, thresholds: ArrayLike) -> Array:
    """Compute points on the ROC curve, with class 1 as the positive class.

    Parameters
    ----------
    model : BayesClassifier
        Two classes on any number of features.
    thresholds : array_like of shape (n_thresholds,)
        Class 1 is predicted where ln(f₁/f₂) ≥ the threshold, which may be infinite.

    Returns
    -------
    ndarray of shape (n_thresholds, 2)
        The false positive rate and the true positive rate.
    """
    validate_model(model, "An ROC curve", class_count=2)
    thresholds = np.atleast_1d(convert_to_floats(thresholds, "`thresholds`"))
    if np.isnan(thresholds).any():
        raise InputError("`thresholds` contains NaN. Give numbers, which may be infinite.")
    return 1 - compute_second_class_rates(model, model.with_priors([1, 1]), thresholds)[..., ::-1]


def compute_roc_thresholds(model: BayesClassifier, quantile_count: int = 80) -> Array:
    """Choose thresholds that cover the whole ROC curve: quantiles of ln(f₁/f₂) in a fixed sample.

    Parameters
    ----------
    model : BayesClassifier
        Two classes on any number of features.
    quantile_count : int

    Returns
    -------
    ndarray of shape (quantile_count + 2,)
        Descending from ∞ to −∞.
    """
    first, second = validate_model(model, "An ROC curve", class_count=2).gaussians
    Z = np.random.default_rng(0).standard_normal((2000, model.dimension))
    points = np.vstack([first.colorize(Z), second.colorize(Z)])
    log_ratios = first.log_density(points) - second.log_density(points)
    quantiles = (1 - np.cos(np.linspace(0, np.pi, quantile_count))) / 2
    return np.r_[np.inf, np.quantile(log_ratios, quantiles[::-1]), -np.inf]


def roc_area(model: BayesClassifier) -> float:
    """Compute the area under the ROC curve of ln(f₁/f₂).

    Parameters
    ----------
    model : BayesClassifier
        Two classes on any number of features.

    Returns
    -------
    float

    Notes
    -----
    With ρ(s) = ∫ f₁ˢ f₂¹⁻ˢ, the area above the curve is ∫ |ρ(½ + ½ i eᵘ)|² / (2π cosh u) du. The
    trapezoid rule evaluates that to rounding error.
    """
    validate_model(model, "An ROC curve", class_count=2)
    u = np.arange(-30, 30, 1 / 6)
    squared_moduli = np.exp(-2 * create_chernoff_exponent(model)(0.5 + 0.5j * np.exp(u)).real)
    return float(1 - np.average(squared_moduli, weights=1 / np.cosh(u)) / 2)


def _compute_diagonalized_miss_rates(model: BayesClassifier) -> Array | None:
    """Compute the Bayes rule's rates above 2-D from one eigendecomposition, or return None."""
    if validate_model(model, "The exact error").dimension <= 2 or len(model.labels) > 2:
        return None
    first, second = model.gaussians
    # In these axes, class 1 is N(0, I) and class 2 is N(offset, diag(ratios)).
    W = first.whitening_matrix
    with limit_blas_threads(model.dimension**3):
        excesses, axes = np.linalg.eigh(W @ (second.cov - first.cov) @ W.T)
    offset, ratios = W @ (second.mean - first.mean) @ axes, 1 + excesses
    is_identical = not (excesses.any() or offset.any())  # the general method resolves the tie
    if is_identical or ratios[0] < MIN_VARIANCE_RATIO * max(1, ratios[-1]):
        return None
    constant = model.log_priors[0] - model.log_priors[1] + np.log1p(excesses).sum() / 2
    slopes = offset / ratios
    first_rate = compute_generalized_chi_square_cdf(
        -excesses / ratios / 2, -slopes, float(constant + offset @ slopes / 2)
    )
    second_rate = compute_generalized_chi_square_cdf(
        excesses / 2, offset * np.sqrt(ratios), float(offset @ offset / 2 - constant)
    )
    return np.array([first_rate, second_rate])


def _align_rule(model: BayesClassifier, rule: Classifier) -> Classifier:
    """Order the rule's classes and features as the model's, where they share names."""
    labels, default_labels = (rule.labels, model.labels), tuple(range(len(model.labels)))
    # The labels 0, 1, 2, ... may be defaults, so match them only to the same set of labels.
    is_positional = default_labels in labels and set(rule.labels) != set(model.labels)
    if rule.labels != model.labels and has_common_name(*labels) and not is_positional:
        rule = rule.subset(match_names(*labels, "`rule`", "class"))
    features = rule.features or (), model.features or ()
    if rule.features != model.features and has_common_name(*features):
        rule = rule.reorder_features(match_names(*features, "`rule`", "feature"))
    return rule


def validate_exact_error(model: BayesClassifier) -> None:
    """Raise `InputError` if `model` has both more than two classes and more than two features."""
    if validate_model(model, "The exact error").dimension > 2 and len(model.labels) > 2:
        raise InputError(
            f"With {len(model.labels)} classes the exact error is for 1-D or 2-D, but `model` has "
            f"{model.dimension} features. Select two features with model.marginal, or two classes "
            "with model.subset."
        )


def _validate_rule(model: BayesClassifier, rule: Rule) -> None:
    validate_exact_error(model)
    if isinstance(rule, Quadratic):
        class_count, feature_count = 2, rule.b.shape[-1]
        if not (np.isfinite(rule.A).all() and np.isfinite(rule.b).all()) or np.isnan(rule.c).any():
            raise InputError(
                "`rule` contains NaN, or an infinite value in A or b. Use finite numbers."
            )
        try:
            np.broadcast_shapes(rule.A.shape[:-2], rule.b.shape[:-1], np.shape(rule.c))
        except ValueError:
            raise InputError(
                f"A, b and c of `rule` have shapes {rule.A.shape}, {rule.b.shape} and "
                f"{np.shape(rule.c)}. Give a d × d matrix, d numbers and one number."
            ) from None
    else:
        validate_classifier(rule, "`rule`, unless it is a Quadratic,")
        class_count, feature_count = len(rule.labels), rule.dimension
    if (class_count, feature_count) != (len(model.labels), model.dimension):
        raise InputError(
            f"`rule` has {class_count} classes and {feature_count} features, but must have "
            f"{len(model.labels)} and {model.dimension}, as `model` does."
        )
