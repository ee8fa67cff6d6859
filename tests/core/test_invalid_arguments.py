"""The `InputError` messages of the public functions."""

import numpy as np
import pytest

import bayes_core as core
from bayes_core import BayesClassifier, Gaussian, InputError, Quadratic
from bayes_core.analysis.error import (
    compute_roc_thresholds,
    expected_risk,
    minimum_distance_rule,
    roc_area,
)
from bayes_core.analysis.projection import compute_fisher_criterion
from bayes_core.analysis.reject import compute_reject_band
from bayes_core.analysis.sampling import fit_sample, simulate_true_errors
from bayes_core.geometry.mesh import build_region_meshes
from tests.scenes import (
    IDENTITY,
    REFERENCE_SCENES,
    TWO_CLASS_MODELS,
    create_model,
    generate_model,
)

UNIT_GAUSSIANS = [Gaussian([0, 0], IDENTITY), Gaussian([1, 1], IDENTITY)]
LIMITS = (-1, 1), (-1, 1)
TWO_CLASS_MODEL = TWO_CLASS_MODELS["Hyperbola"]
THREE_CLASS_MODEL = create_model([(0, 0), (1, 0), (0, 1)], [IDENTITY] * 3)
THREE_FEATURE_MODEL = create_model([(0, 0, 0), (1, 0, 0)], [np.eye(3)] * 2)
NAMED_MODEL = BayesClassifier(TWO_CLASS_MODEL.gaussians, labels=["a", "b"], features=["x", "y"])
TWO_CLASS_FUNCTIONS = [
    *(core.log_odds, core.decision_boundary, core.error_bounds),
    *(roc_area, compute_roc_thresholds, minimum_distance_rule),
    lambda model: core.roc_curve(model, [0]),
    lambda model: compute_fisher_criterion(model, [1, 0]),
]
MULTICLASS_FUNCTIONS = [
    *(core.bayes_error, core.class_errors, core.compute_discriminant_axes),
    lambda model: core.reject_option(model, 0.9),
    lambda model: compute_reject_band(model, 0.9, *LIMITS),
    lambda model: simulate_true_errors(model, 5, 0, 2),
    lambda model: core.decision_regions(model, *LIMITS),
    lambda model: build_region_meshes(model, *LIMITS),
    lambda model: expected_risk(model, [1, 1]),
    lambda model: core.typicality(model, [0, 0]),
    lambda model: core.belief_steps(model, [0, 0], [0]),
]


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: Gaussian([0, 0], [[1, 0.5], [0.4, 1]]), "not symmetric"),
        (lambda: Gaussian([0, 0], [[1, 1], [1, 1]]), "singular.*column 1"),
        (lambda: Gaussian([0, 0], [[1, 2], [2, 1]]), "not positive definite"),
        (lambda: Gaussian([0, 0], [[1, 0], [0, -1]]), "column 1 has variance -1"),
        (lambda: Gaussian([0, np.inf], IDENTITY), "`mean` contains inf"),
        (lambda: Gaussian([0, 0, 0], IDENTITY), "shape"),
        (lambda: Gaussian(["a", 0], IDENTITY), "real numbers"),
        (lambda: BayesClassifier(UNIT_GAUSSIANS, [1, -1], ["a", "b"]), "class 'b' is -1"),
        (lambda: BayesClassifier(UNIT_GAUSSIANS, [0, 0]), "Every prior is 0"),
        (lambda: BayesClassifier(UNIT_GAUSSIANS, [1]), "one weight"),
        (lambda: BayesClassifier(UNIT_GAUSSIANS, labels=["a", "a"]), "one per class"),
        (lambda: BayesClassifier([UNIT_GAUSSIANS[0], Gaussian(0, 1)]), "same features"),
        (
            lambda: BayesClassifier(UNIT_GAUSSIANS).posterior([[0, np.inf]]),
            "Row 0, column 1 is infinite",
        ),
        (lambda: BayesClassifier(UNIT_GAUSSIANS).posterior([0, 1]), "shape"),
        (lambda: BayesClassifier(UNIT_GAUSSIANS).posterior([[0, 1, 2]]), "3 columns"),
        (lambda: REFERENCE_SCENES["Ellipse"][0].posterior([[1e200, 0]]), "too far"),
    ],
)
def test_gaussian_and_classifier_error_messages(call, message):
    with pytest.raises(InputError, match=message):
        call()


@pytest.mark.parametrize("function", TWO_CLASS_FUNCTIONS)
def test_two_class_function_rejects_three_classes(function):
    with pytest.raises(InputError, match="needs 2 classes, but `model` has 3"):
        function(THREE_CLASS_MODEL)


@pytest.mark.parametrize("function", TWO_CLASS_FUNCTIONS + MULTICLASS_FUNCTIONS)
def test_function_rejects_gaussian_as_model(function):
    with pytest.raises(InputError, match=r"needs a BayesClassifier.*, got Gaussian"):
        function(TWO_CLASS_MODEL.gaussians[0])


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: BayesClassifier(TWO_CLASS_MODEL.gaussians[0]), "`gaussians` must be a list"),
        (
            lambda: BayesClassifier(TWO_CLASS_MODEL.gaussians, labels=[[1], [2]]),
            "2 distinct hashable values",
        ),
        (
            lambda: BayesClassifier(TWO_CLASS_MODEL.gaussians, features=["x"]),
            "`features` must contain 2 names",
        ),
        (lambda: NAMED_MODEL.with_priors({"a": 1, "c": 2}), r"'c'. Give each of \['a', 'b'\]"),
        (lambda: TWO_CLASS_MODEL.marginal([2]), "indices from 0 to 1"),
        (lambda: TWO_CLASS_MODEL.marginal([0, 0]), "distinct indices"),
        (lambda: BayesClassifier(TWO_CLASS_MODEL.gaussians, labels=5), "`labels` must be a list"),
        (
            lambda: BayesClassifier(TWO_CLASS_MODEL.gaussians, labels={"a", "b"}),
            "`labels` must be a list",
        ),
        (lambda: TWO_CLASS_MODEL.marginal([True, False]), "indices from 0 to 1"),
        (lambda: TWO_CLASS_MODEL.marginal(0), "indices from 0 to 1"),
        (lambda: NAMED_MODEL.marginal(["x"]), "indices from 0 to 1"),
        (lambda: TWO_CLASS_MODEL.marginal([]), "at least one"),
        (lambda: THREE_CLASS_MODEL.subset([0, 3]), "indices from 0 to 2"),
        (lambda: THREE_CLASS_MODEL.subset([1]), "at least two classes"),
        (lambda: TWO_CLASS_MODEL.sample(-1), "`n` must be an integer"),
        (lambda: TWO_CLASS_MODEL.sample(2.5), "`n` must be an integer"),
        (lambda: TWO_CLASS_MODEL.sample(2, seed=-1), "`seed` must be .* got -1"),
        (
            lambda: TWO_CLASS_MODEL.gaussians[0].mahalanobis([[1]]),
            "1 columns, but the Gaussian has 2",
        ),
        (lambda: TWO_CLASS_MODEL.gaussians[0].log_density([1, 2]), r"one point as \[\[x, y\]\]"),
        (lambda: THREE_FEATURE_MODEL.gaussians[0].compute_ellipse(1), "needs 2 features"),
        (lambda: core.decision_regions(THREE_FEATURE_MODEL, *LIMITS), "needs 2 features"),
        (
            lambda: core.decision_regions(TWO_CLASS_MODEL, (0, 0), (0, 1)),
            "two different finite numbers",
        ),
        (
            lambda: core.decision_regions(TWO_CLASS_MODEL, (0, np.nan), (0, 1)),
            "two different finite numbers",
        ),
        (
            lambda: build_region_meshes(create_model(np.eye(5)[:, :2], [IDENTITY] * 5), *LIMITS),
            "up to 4 classes",
        ),
        (lambda: core.log_odds(TWO_CLASS_MODEL, [1, 2, 3]), "`origin` must be 2 finite numbers"),
        (lambda: core.class_errors(THREE_CLASS_MODEL, TWO_CLASS_MODEL), "`rule` has 2 classes"),
        (lambda: core.class_errors(TWO_CLASS_MODEL, THREE_CLASS_MODEL), "`rule` has 3 classes"),
        (
            lambda: core.class_errors(THREE_CLASS_MODEL, core.log_odds(TWO_CLASS_MODEL)),
            "`rule` has 2 classes",
        ),
        (lambda: core.class_errors(TWO_CLASS_MODEL, Quadratic([[1]], [0], 0)), "1 features"),
        (lambda: core.class_errors(TWO_CLASS_MODEL, Quadratic(IDENTITY, [0, np.nan], 0)), "NaN"),
        (lambda: core.class_errors(TWO_CLASS_MODEL, "nearest"), "`rule`.* needs a BayesClassifier"),
        (lambda: Quadratic(IDENTITY, [1], 0), "d × d matrix"),
        (lambda: core.roc_curve(TWO_CLASS_MODEL, [np.nan]), "`thresholds` contains NaN"),
        (lambda: core.reject_option(TWO_CLASS_MODEL, 90), "from 0 to 1"),
        (lambda: core.reject_option(TWO_CLASS_MODEL, np.nan), "from 0 to 1"),
        (lambda: core.reject_option(generate_model(0), 0.9), "1-D or 2-D"),
        (lambda: expected_risk(TWO_CLASS_MODEL, [1, -1]), "cost of class 1 is -1"),
        (lambda: expected_risk(THREE_CLASS_MODEL, [1, 1]), "each of the 3 classes"),
        (lambda: core.typicality(TWO_CLASS_MODEL, [1]), "one point of 2 features"),
        (lambda: core.typicality(TWO_CLASS_MODEL, [1, np.inf]), "infinite"),
        (lambda: core.belief_steps(NAMED_MODEL, [1, None], [0, 1]), "column 'y' is missing"),
        (lambda: core.belief_steps(TWO_CLASS_MODEL, [1, 1], [0, 0]), "distinct indices"),
        (lambda: core.belief_steps(TWO_CLASS_MODEL, [1, 1e200], [1]), "too far"),
        (lambda: fit_sample(TWO_CLASS_MODEL, "full", 2, 0), "`class_size` must be at least 3"),
        (lambda: fit_sample(TWO_CLASS_MODEL, "tree", 5, 0), "kind must be one of"),
        (lambda: fit_sample(TWO_CLASS_MODEL, "full", 5, 0, pair=(0, 2)), "`pair` must be"),
        (lambda: fit_sample(TWO_CLASS_MODEL, "full", 5, 0, moved={(0, 0): 1}), "2 finite numbers"),
        (lambda: core.fit(np.empty((0, 2)), []), "at least two"),
        (lambda: core.fit([[1], [2]], "ab"), "one label per row"),
        (lambda: core.fit([[1], [2], [3], [4]], [[0], [0], [1], [1]]), "one label per row"),
    ],
)
def test_invalid_argument_error_messages(call, message):
    with pytest.raises(InputError, match=message):
        call()
