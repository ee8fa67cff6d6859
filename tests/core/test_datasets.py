from hashlib import sha256

import numpy as np
import pytest
from sklearn import datasets

from bayes_core import InputError, fit, load_dataset, load_penguins, read_table
from bayes_core.datasets import DATASET_CREDITS, DATASET_NAMES, read_dataset_csv


@pytest.mark.parametrize(
    ("name", "load", "labels"),
    [
        ("iris", datasets.load_iris, ["setosa", "versicolor", "virginica"]),
        ("wine", datasets.load_wine, ["cultivar 1", "cultivar 2", "cultivar 3"]),
        ("cancer", datasets.load_breast_cancer, ["malignant", "benign"]),
    ],
)
def test_load_dataset_matches_sklearn(name, load, labels):
    table, (X, y) = load_dataset(name), load(return_X_y=True)
    assert np.array_equal(table.iloc[:, :-1], X)
    assert table.iloc[:, -1].tolist() == [labels[k] for k in y]
    assert "CC BY 4.0" in DATASET_CREDITS[name]


def test_load_dataset_has_penguins_with_all_measurements():
    table, penguins = load_dataset("penguins"), load_penguins().dropna(subset="body_mass_g")
    assert np.array_equal(table.iloc[:, :-1], penguins.loc[:, "bill_length_mm":"body_mass_g"])
    assert table.iloc[:, -1].tolist() == penguins.species.tolist()


@pytest.mark.parametrize(
    ("name", "digest"),
    [("moons", "b1ddb2f8bb29b8b8"), ("circles", "7703a88b9532633e"), ("xor", "8d427cbc325b0fed")],
)
def test_generated_dataset_is_stable(name, digest):
    assert sha256(read_dataset_csv(name)).hexdigest().startswith(digest)


@pytest.mark.parametrize("name", ["circles", "xor"])
def test_generated_dataset_needs_quadratic_boundary(name):
    table = load_dataset(name)
    X, y = table[["x", "y"]], table["class"]
    lda_error, qda_error = ((fit(X, y, kind).predict(X) != y).mean() for kind in ("shared", "full"))
    assert qda_error < 0.1 < 0.4 < lda_error


@pytest.mark.parametrize("name", DATASET_NAMES)
def test_read_table_reads_dataset_csv_unchanged(name, tmp_path):
    path = tmp_path / "table.csv"
    path.write_bytes(read_dataset_csv(name))
    table, expected = read_table(path), load_dataset(name)
    assert table.columns.tolist() == expected.columns.tolist()
    assert table.to_numpy().tolist() == expected.to_numpy().tolist()


def test_load_dataset_rejects_unknown_name():
    with pytest.raises(InputError, match=r"`name` must be one of .*'xor'.*got 'digits'"):
        load_dataset("digits")
