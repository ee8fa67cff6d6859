"""Every documented function either accepts an argument of any type or raises `InputError`."""

from contextlib import suppress
from decimal import Decimal
from fractions import Fraction

import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest
from scipy.sparse import csr_array

import bayes_core as core
from bayes_core import BayesClassifier, Gaussian, InputError, Quadratic
from bayes_core.analysis.error import expected_risk, minimum_distance_rule, roc_area
from bayes_ui import playground_link

IDENTITY = np.eye(2)
GAUSSIANS = [Gaussian([0, 0], IDENTITY), Gaussian([1, 1], 2 * IDENTITY)]
MODEL = BayesClassifier(GAUSSIANS, labels=["a", "b"], features=["u", "v"])
X, Y = MODEL.sample(20, seed=0)
LINEAR_MODEL = core.fit_logistic(X, Y)
FIT_ARGUMENTS = X, Y, "full", "empirical", 0, 0

ARBITRARY_VALUES = [
    *(None, True, 5, -1, 2.5, np.nan, np.inf, 1j, 10**400, Decimal("0.5"), Fraction(3, 4)),
    *("", "ab", b"ab", object(), len, Gaussian, pd.DataFrame, ..., slice(2), range(2), pd.NA),
    *([], [[]], [None, None], ["a", "b"], [[1], [1, 2]], [(1, [2]), (3, [4])], [10**400, 1]),
    *([{}], [{"u": 1}, 2], [[1, 2], {"u": 1}], [[0]] * 20, [{}] * 20, [1j, 2j] * 10),
    *({}, {1, 2}, {"u": "a", "v": "b"}, {"a": [1, 2], "b": [3]}, {"u": {}, "v": {}}),
    *(np.array(1), np.array([0, 1]), np.ones((2, 1)), np.ones((3, 2)), np.ones((2, 2, 2))),
    *(np.empty((0, 2)), np.array(["a", "b"]), np.zeros(2, "M8[D]"), np.zeros(20, "f8,f8")),
    *(np.ma.masked, np.ma.masked_all(2), np.ma.masked_all(20, "f8,f8"), csr_array(IDENTITY)),
    *(pd.DataFrame(), pd.DataFrame(IDENTITY), pd.DataFrame({"u": [1j], "v": [1]}), pd.Series()),
    *(pd.Series([1, 2], [pd.NA, "a"]), pd.Series([1, 2], [[0, 1], [0, 1]]), pd.Series([[1], [2]])),
    *(pd.Series([1, 2], pd.Index([[0], [1]], dtype=object)), pd.Series([[0]] * 20)),
    *(pl.DataFrame(), pl.LazyFrame({"u": [1]}), pl.col("u"), pl.Series([[0], [1]] * 10)),
    *(pl.Series([{"u": 1}, None]), pl.Series([None] * 20), pl.DataFrame({"u": [[1]], "v": [[2]]})),
    *(pa.table({}), pa.scalar(1), pa.array([[0], None]), pa.chunked_array([], pa.int8())),
    pd.Series([[0], [1]] * 10, dtype=pd.ArrowDtype(pa.list_(pa.int8()))),
    *(GAUSSIANS[0], MODEL.marginal([0]), LINEAR_MODEL, Quadratic(IDENTITY, [1, 0], 0)),
]

# name: function, valid arguments
CALLS = {
    "Gaussian": (Gaussian, ([0, 0], IDENTITY)),
    "log_density": (GAUSSIANS[0].log_density, (X,)),
    "mahalanobis": (GAUSSIANS[0].mahalanobis, (X,)),
    "Gaussian.marginal": (GAUSSIANS[0].marginal, ([0],)),
    "BayesClassifier": (
        lambda *arguments: BayesClassifier(*arguments).predict(X),
        (GAUSSIANS, [1, 1], ["a", "b"], ["u", "v"]),
    ),
    "posterior": (MODEL.posterior, (X,)),
    "predict": (MODEL.predict, (X,)),
    "marginal": (MODEL.marginal, ([0],)),
    "with_priors": (MODEL.with_priors, ([1, 2],)),
    "subset": (MODEL.subset, ([1, 0],)),
    "sample": (MODEL.sample, (3, 0)),
    "decision_boundary": (core.decision_boundary, (MODEL,)),
    "curves": (core.decision_boundary(MODEL).curves, ((0, 1), (0, 1))),
    "decision_regions": (core.decision_regions, (MODEL, (0, 1), (0, 1))),
    "bayes_error": (core.bayes_error, (MODEL,)),
    "class_errors": (core.class_errors, (MODEL, MODEL)),
    "Quadratic": (
        lambda *terms: core.class_errors(MODEL, Quadratic(*terms)),
        (IDENTITY, [1, 0], 0),
    ),
    "Quadratic batch": (
        lambda *terms: core.class_errors(MODEL, Quadratic(*terms)),
        ([IDENTITY] * 3, [[1, 0]] * 3, [0, 1, 2]),
    ),
    "log_odds": (core.log_odds, (MODEL, 0)),
    "error_bounds": (core.error_bounds, (MODEL,)),
    "reject_option": (core.reject_option, (MODEL, 0.9, [1, 2])),
    "roc_curve": (core.roc_curve, (MODEL, [0])),
    "roc_area": (roc_area, (MODEL,)),
    "minimum_distance_rule": (minimum_distance_rule, (MODEL,)),
    "expected_risk": (expected_risk, (MODEL, [1, 2], None)),
    "fit": (core.fit, FIT_ARGUMENTS),
    "fit_logistic": (core.fit_logistic, (X, Y, 1, None)),
    "LinearClassifier": (
        lambda *arguments: core.LinearClassifier(*arguments).predict(X),
        (IDENTITY, [0, 1], ["a", "b"], ["u", "v"], [1, 1]),
    ),
    "LinearClassifier.posterior": (LINEAR_MODEL.posterior, (X,)),
    "LinearClassifier.with_priors": (LINEAR_MODEL.with_priors, ([1, 2],)),
    "LinearClassifier.subset": (LINEAR_MODEL.subset, ([1, 0],)),
    "compute_discriminant_axes": (core.compute_discriminant_axes, (MODEL,)),
    "load_dataset": (core.load_dataset, ("iris",)),
    "leave_one_out": (core.leave_one_out, FIT_ARGUMENTS),
    "belief_steps": (core.belief_steps, (MODEL, [0, 0], [1, 0])),
    "typicality": (core.typicality, (MODEL, [0, 0])),
    "playground_link": (playground_link, (MODEL, "http://localhost:8501")),
}


@pytest.mark.parametrize("name", CALLS)
def test_arbitrary_argument_raises_only_input_error(name):
    function, arguments = CALLS[name]
    function(*arguments)
    assert not find_other_exceptions(function, arguments)


def test_from_sklearn_rejects_arbitrary_values():
    for value in ARBITRARY_VALUES:
        with pytest.raises(InputError, match="GaussianNB"):
            core.from_sklearn(value)


def find_other_exceptions(function, arguments):
    """Replace each argument by each arbitrary value, and list the exceptions but `InputError`."""
    failures = []
    for index in range(len(arguments)):
        for value in ARBITRARY_VALUES:
            try:
                with suppress(InputError):
                    function(*arguments[:index], value, *arguments[index + 1 :])
            except Exception as error:
                failures.append(f"argument {index} = {value!r:.50}: {error!r:.100}")
    return failures
