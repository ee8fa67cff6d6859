import pickle

import numpy as np
import pytest
from scipy.stats import multivariate_normal

from bayes_core import InputError, SingularError, fit, leave_one_out
from bayes_core.model.fitting import COVARIANCES

CONSTANT_COLUMN_TABLE = (
    np.array([[1, 0], [2, 0], [3, 0], [7, 1], [8, 4], [9, 2]]),
    np.array(list("aaabbb")),
)


def generate_singular_dataset(seed, feature_count=5):
    """Generate classes with fewer rows than features, a constant column and a collinear one."""
    rng = np.random.default_rng(seed)
    y = np.repeat([0, 1, 2], [2, 4, 12])
    X = rng.normal(size=(len(y), feature_count)) + rng.normal(size=(3, feature_count))[y] / 2
    X[y == 1, 0] = 0.5
    X[:, -1] = X[:, 1] - X[:, 2]
    return X, y


def fit_by_definition(X, y, covariance, ddof, shrinkage, shrinkage_target=None):
    """Return each class's density and the pooled variances, computed from the definitions."""
    groups = [X[y == k] for k in np.unique(y)]
    scatters = [(rows - rows.mean(0)).T @ (rows - rows.mean(0)) for rows in groups]
    pooled = sum(scatters) / (len(X) - ddof * len(groups))
    shrinkage_target = np.diag(pooled) if shrinkage_target is None else shrinkage_target
    densities = []
    for rows, scatter in zip(groups, scatters, strict=True):
        class_cov = scatter / max(len(rows) - ddof, 1)
        cov = {"full": class_cov, "diagonal": np.diag(np.diag(class_cov)), "shared": pooled}[
            covariance
        ]
        cov = (1 - shrinkage) * cov + shrinkage * np.diag(shrinkage_target)
        densities.append(multivariate_normal(rows.mean(0), cov))
    return densities, shrinkage_target


@pytest.mark.parametrize("covariance", COVARIANCES)
@pytest.mark.parametrize("ddof", [0, 1])
@pytest.mark.parametrize("shrinkage", [1e-7, 0.1, 0.6, 1])
def test_fit_and_leave_one_out_with_shrinkage_match_definition(covariance, ddof, shrinkage):
    for seed in range(4):
        X, y = generate_singular_dataset(seed)
        densities, shrinkage_target = fit_by_definition(X, y, covariance, ddof, shrinkage)
        model = fit(X, y, covariance, ddof=ddof, shrinkage=shrinkage)
        for gaussian, density in zip(model.gaussians, densities, strict=True):
            assert gaussian.cov == pytest.approx(density.cov)
        expected = []
        for i, x in enumerate(X):
            left_out_densities, _ = fit_by_definition(
                np.delete(X, i, 0), np.delete(y, i), covariance, ddof, shrinkage, shrinkage_target
            )
            expected.append(
                np.argmax(
                    [density.logpdf(x) for density in left_out_densities] + np.log(np.bincount(y))
                )
            )
        assert leave_one_out(X, y, covariance, ddof=ddof, shrinkage=shrinkage).tolist() == expected


@pytest.mark.parametrize("covariance", COVARIANCES)
def test_fit_with_shrinkage_is_scale_invariant(covariance):
    X, y = generate_singular_dataset(0)
    rescaled = (X + 7) * [1e-30, 1, 1e30, 5, 1e-3]
    expected = fit(X, y, covariance, shrinkage=0.1).posterior(X)
    assert fit(rescaled, y, covariance, shrinkage=0.1).posterior(rescaled) == pytest.approx(
        expected
    )


@pytest.mark.parametrize(
    ("table", "covariance", "cause"),
    [
        (
            CONSTANT_COLUMN_TABLE,
            "diagonal",
            "Within class 'a', column 1 is constant, so it has no variance.",
        ),
        (generate_singular_dataset(0), "shared", "column 4 is collinear"),
        (generate_singular_dataset(0), "full", "Class 0 has too few rows"),
        (generate_singular_dataset(0, feature_count=20), "shared", "needs 23 rows"),
        (
            ([[0], [0], [1], [5], [5], [5]], CONSTANT_COLUMN_TABLE[1]),
            "shared",
            "Leaving out a row of class 'a'",
        ),
    ],
)
def test_leave_one_out_singular_error_suggests_shrinkage(table, covariance, cause):
    with pytest.raises(SingularError, match="shrinkage") as error_info:
        leave_one_out(*table, covariance)
    assert cause in error_info.value.cause
    assert "shrinkage" not in error_info.value.cause
    assert str(pickle.loads(pickle.dumps(error_info.value))) == str(error_info.value)
    assert len(leave_one_out(*table, covariance, shrinkage=0.1)) == len(table[1])


@pytest.mark.parametrize("covariance", COVARIANCES)
def test_fit_with_shrinkage_accepts_column_constant_in_one_class(covariance):
    assert (
        fit(*CONSTANT_COLUMN_TABLE, covariance, shrinkage=0.1).predict(CONSTANT_COLUMN_TABLE[0])
        == CONSTANT_COLUMN_TABLE[1]
    ).all()


@pytest.mark.parametrize("covariance", COVARIANCES)
@pytest.mark.parametrize("shrinkage", [0, 0.1])
def test_fit_rejects_column_constant_in_every_class(covariance, shrinkage):
    X, y = generate_singular_dataset(0)
    X[:, 3] = y / 10
    with pytest.raises(InputError, match="every class, column 3 is constant") as error_info:
        fit(X, y, covariance, shrinkage=shrinkage)
    assert not isinstance(error_info.value, SingularError)


@pytest.mark.parametrize("shrinkage", [-0.1, 1.1, np.nan, "auto", None])
def test_fit_rejects_shrinkage_outside_unit_interval(shrinkage):
    with pytest.raises(InputError, match="from 0 to 1"):
        fit(*CONSTANT_COLUMN_TABLE, shrinkage=shrinkage)
