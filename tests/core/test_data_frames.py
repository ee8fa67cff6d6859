"""Data frames, series and mappings as arguments: matching by name, missing values, label order."""

import datetime
import subprocess
import sys
from decimal import Decimal
from pathlib import Path

import narwhals as nw
import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest
from scipy.stats import norm
from sklearn.discriminant_analysis import QuadraticDiscriminantAnalysis

from bayes_core import (
    BayesClassifier,
    Gaussian,
    InputError,
    belief_steps,
    class_errors,
    fit,
    leave_one_out,
    typicality,
)
from bayes_core.analysis.error import expected_risk

LABELS = ["Adelie", "Chinstrap", "Gentoo"]
GAUSSIANS = [Gaussian([3 * k, 10 - k], np.diag([1 + k, 2])) for k in range(3)]
MODEL = BayesClassifier(GAUSSIANS, labels=LABELS, features=["u", "v"])
X, Y = MODEL.sample(60, seed=0)
U, V = X.T.tolist()

# Each converts a dictionary of columns.
TABLE_TYPES = {
    "pandas": pd.DataFrame,
    "pandas nullable": lambda columns: pd.DataFrame(columns).convert_dtypes(),
    "pandas Arrow": lambda columns: pa.table(columns).to_pandas(types_mapper=pd.ArrowDtype),
    "polars": pl.DataFrame,
    "Arrow table": pa.table,
    "Arrow record batch": pa.record_batch,
    "narwhals": lambda columns: nw.from_native(pl.DataFrame(columns)),
    "dict of columns": dict,
    "list of dicts": lambda columns: pl.DataFrame(columns).to_dicts(),
    "list of series": lambda columns: [row for _, row in pd.DataFrame(columns).iterrows()],
}
# Each converts a list of strings. The categorical types order their categories in reverse.
SERIES_TYPES = {
    "list": list,
    "masked array": lambda y: np.ma.masked_equal(np.array(y, dtype=str), "None"),
    "pandas": pd.Series,
    "pandas index": pd.Index,
    "pandas array": pd.array,
    "pandas categorical": lambda y: pd.Categorical(y, ["unused", *LABELS[::-1]], ordered=True),
    "pandas categorical series": lambda y: pd.Series(pd.Categorical(y, LABELS[::-1])),
    "pandas categorical index": lambda y: pd.CategoricalIndex(y, LABELS[::-1]),
    "pandas Arrow dictionary": lambda y: pd.Series(pd.arrays.ArrowExtensionArray(encode_arrow(y))),
    "polars": pl.Series,
    "polars categorical": lambda y: pl.Series(y, dtype=pl.Categorical),
    "polars enum": lambda y: pl.Series(y, dtype=pl.Enum(LABELS[::-1])),
    "Arrow array": pa.array,
    "Arrow chunked array": lambda y: pa.chunked_array([y[:2], y[2:]], pa.string()),
    "Arrow dictionary": lambda y: encode_arrow(y),
    "Arrow chunked dictionary": lambda y: pa.chunked_array([encode_arrow(y)]),
    "narwhals": lambda y: nw.from_native(pa.chunked_array([encode_arrow(y)]), series_only=True),
}
# Each converts a dictionary of numbers.
KEYED_TYPES = {
    "dict": dict,
    "pandas series": pd.Series,
    "pandas row": lambda values: pd.DataFrame([values]),
    "polars row": lambda values: pl.DataFrame([values]),
    "Arrow row": lambda values: pa.Table.from_pylist([values]),
}
UNKEYED_TYPES = [list, np.array, pd.Series, pl.Series, pa.array, lambda x: pa.chunked_array([x])]


def encode_arrow(y):
    indices = [None if label is None else LABELS[::-1].index(label) for label in y]
    return pa.DictionaryArray.from_arrays(pa.array(indices, pa.int32()), LABELS[::-1])


def parametrize_types(types):
    return pytest.mark.parametrize("convert", types.values(), ids=types)


@parametrize_types(TABLE_TYPES)
def test_posterior_matches_columns_by_name(convert):
    model = fit(convert({"u": U, "v": V}), Y)
    expected = QuadraticDiscriminantAnalysis().fit(X, Y).predict_proba(X)
    assert model.features == ("u", "v")
    for convert_other in TABLE_TYPES.values():
        assert model.posterior(convert_other({"v": V, "u": U})) == pytest.approx(expected)
    assert np.array_equal(leave_one_out(convert({"u": U, "v": V}), Y), leave_one_out(X, Y))


@parametrize_types(TABLE_TYPES)
@pytest.mark.parametrize(
    ("names", "message"),
    [("uV", "unknown feature 'V'"), ("uvw", "unknown feature 'w'"), ("v", "lacks the feature 'u'")],
)
def test_predict_rejects_mismatched_columns(convert, names, message):
    with pytest.raises(InputError, match=message):
        MODEL.predict(convert({name: [1.0] for name in names}))


@parametrize_types(TABLE_TYPES)
@pytest.mark.parametrize("value", [1, 1.0, True, Decimal(1)])
def test_posterior_reads_null_as_missing(convert, value):
    actual = MODEL.posterior(convert({"v": [9, 8], "u": [None, value]}))
    assert actual == pytest.approx(MODEL.posterior([[np.nan, 9], [1, 8]]))


@parametrize_types(TABLE_TYPES)
@pytest.mark.parametrize("value", ["word", datetime.datetime(2020, 1, 1), [1, 2]])
def test_fit_rejects_non_numeric_column(convert, value):
    with pytest.raises(InputError, match=r"real numbers"):
        fit(convert({"u": U, "v": [value] * len(U)}), Y)


@pytest.mark.parametrize("convert", [pd.DataFrame, pl.DataFrame, pa.table, dict])
def test_fit_names_non_numeric_column(convert):
    with pytest.raises(InputError, match="Column 'v'"):
        fit(convert({"u": U, "v": Y.tolist()}), Y)


def test_predict_with_repeated_column_names():
    frame = pd.DataFrame(np.c_[X, X[::-1, 0]], columns=["u", "u", "v"])
    model = fit(frame, Y)
    assert np.array_equal(model.predict(frame), model.predict(frame.to_numpy()))
    with pytest.raises(InputError, match="repeats the feature 'u'"):
        model.predict(frame.iloc[:, ::-1])
    with pytest.raises(InputError, match="unique column names"):
        MODEL.predict(pa.table([U, V], names=["u", "u"]))


def test_predict_rejects_lazy_frame():
    with pytest.raises(InputError, match="Collect it"):
        MODEL.predict(pl.LazyFrame({"u": U, "v": V}))


@parametrize_types(SERIES_TYPES)
def test_fit_sorts_labels(convert):
    model = fit(X, convert(Y.tolist()), priors=[8, 1, 1])
    assert model.labels == tuple(LABELS)
    assert model.gaussians[0].mean == pytest.approx(X[np.equal(Y, "Adelie")].mean(axis=0))
    assert np.array_equal(leave_one_out(X, convert(Y.tolist())), leave_one_out(X, Y))


@parametrize_types(SERIES_TYPES)
def test_fit_rejects_null_label(convert):
    y = Y.tolist()
    y[7] = None
    with pytest.raises(InputError, match=r"Row 7 .*no label"):
        fit(X, convert(y))


@pytest.mark.parametrize("convert", [*UNKEYED_TYPES, pd.Categorical, pd.array])
@pytest.mark.parametrize("labels", [(2, 10), (False, True), (0.5, 2.0)])
def test_fit_keeps_label_type(convert, labels):
    actual = fit(X, convert([labels[1], labels[0]] * 30)).labels
    assert repr(actual) == repr(labels)


@parametrize_types(SERIES_TYPES)
def test_classifier_labels_from_series(convert):
    model = BayesClassifier(GAUSSIANS, {"Gentoo": 2, "Adelie": 1, "Chinstrap": 1}, convert(LABELS))
    assert repr(model.labels) == repr(tuple(LABELS))
    assert model.priors.tolist() == [0.25, 0.25, 0.5]


@parametrize_types(KEYED_TYPES)
def test_priors_and_costs_match_by_label(convert):
    weights = convert({"Gentoo": 8, "Adelie": 1, "Chinstrap": 1})
    assert MODEL.with_priors(weights).priors == pytest.approx([0.1, 0.1, 0.8])
    assert fit(X, Y, priors=weights).priors == pytest.approx([0.1, 0.1, 0.8])
    assert expected_risk(MODEL, weights) == expected_risk(MODEL, [1, 1, 8])


@parametrize_types(KEYED_TYPES)
@pytest.mark.parametrize(
    ("weights", "message"),
    [
        ({"Gentoo": 8, "adelie": 1, "Chinstrap": 1}, "unknown class 'adelie'"),
        ({"a": 8, "b": 1, "c": 1}, "unknown class 'a'"),
        ({"Gentoo": 8, "Adelie": 1}, "lacks the class 'Chinstrap'"),
    ],
)
@pytest.mark.parametrize(
    "function",
    [
        MODEL.with_priors,
        lambda weights: BayesClassifier(GAUSSIANS, weights, LABELS),
        lambda weights: fit(X, Y, priors=weights),
        lambda weights: leave_one_out(X, Y, priors=weights),
        lambda weights: expected_risk(MODEL, weights),
    ],
)
def test_priors_and_costs_reject_mismatched_keys(function, convert, weights, message):
    with pytest.raises(InputError, match=message):
        function(convert(weights))


@pytest.mark.parametrize("convert", UNKEYED_TYPES)
def test_with_priors_reads_unkeyed_values_by_position(convert):
    assert MODEL.with_priors(convert([2, 1, 1])).priors.tolist() == [0.5, 0.25, 0.25]


def test_with_priors_with_integer_labels():
    model = BayesClassifier(GAUSSIANS, labels=[1, 2, 3])
    for priors in (pd.Series({3: 2, 1: 1, 2: 1}), pl.DataFrame({"3": 2, "1": 1, "2": 1})):
        assert model.with_priors(priors).priors.tolist() == [0.25, 0.25, 0.5]
    with pytest.raises(InputError, match="unknown class 0"):  # keys 1 and 2 are also labels
        model.with_priors(pd.Series([2, 1, 1]))
    with pytest.raises(InputError, match="repeats the class 1"):
        model.with_priors(pd.Series([1, 1, 1, 1], [1, 2, 3, 1]))


@parametrize_types(KEYED_TYPES | {"list of one series": lambda values: [pd.Series(values)]})
@pytest.mark.parametrize(
    "function",
    [lambda x: typicality(MODEL, x), lambda x: belief_steps(MODEL, x, [0])[-1].posterior],
    ids=["typicality", "belief_steps"],
)
def test_observation_matches_by_name(function, convert):
    assert function(convert({"v": 9, "u": 1})) == pytest.approx(function([1, 9]))
    assert function(convert({"v": None, "u": 1})) == pytest.approx(function([1, np.nan]))
    with pytest.raises(InputError, match="unknown feature 'U'"):
        function(convert({"v": 9, "U": 1}))


@pytest.mark.parametrize("convert", UNKEYED_TYPES)
def test_typicality_reads_unkeyed_values_by_position(convert):
    expected = 2 * norm.sf(np.abs(1 - np.array([0, 3, 6])) / np.sqrt([1, 2, 3]))
    assert typicality(MODEL, convert([1, None])) == pytest.approx(expected)


@pytest.mark.parametrize("classes", [[1, 0], [2, 0, 1]])
def test_class_errors_matches_rule_by_name(classes):
    model = MODEL.subset(sorted(classes))
    rule = MODEL.subset(classes).marginal([1, 0])
    assert class_errors(model, rule) == pytest.approx(class_errors(model))
    costs = np.arange(1, len(classes) + 1)
    assert expected_risk(model, costs, rule) == pytest.approx(class_errors(model) @ costs)


@pytest.mark.parametrize("labels", [None, ["x", "y", "z"]])
def test_class_errors_reads_unrelated_rule_by_position(labels):
    rule = BayesClassifier(GAUSSIANS, labels=labels)
    assert class_errors(MODEL, rule) == pytest.approx(class_errors(MODEL))


def test_class_errors_rejects_partly_matching_rule():
    with pytest.raises(InputError, match="unknown class 'adelie'"):
        class_errors(MODEL, BayesClassifier(GAUSSIANS, labels=["Chinstrap", "Gentoo", "adelie"]))
    with pytest.raises(InputError, match="unknown feature 'U'"):
        class_errors(MODEL, BayesClassifier(GAUSSIANS, features=["v", "U"]))


def test_plain_arguments_do_not_import_narwhals():
    script = """
import sys
from bayes_core import fit, typicality
model = fit({"u": [1, 2, 4, 7]}, list("aabb"), priors={"b": 1, "a": 2})
model.predict([[1]]), typicality(model, {"u": 1})
print("narwhals" in sys.modules)
"""
    root = Path(__file__).parents[2]
    assert subprocess.check_output([sys.executable, "-c", script], cwd=root).strip() == b"False"
