import numpy as np
import pandas as pd
import pytest
from scipy.special import softmax
from scipy.stats import multivariate_normal

import bayes_core as core
from bayes_core import BayesClassifier, Gaussian, InputError
from tests.scenes import (
    IDENTITY,
    REFERENCE_SCENES,
    TWO_CLASS_MODELS,
    compute_scipy_log_joint,
    create_model,
    generate_model,
)

TWO_CLASS_MODEL = TWO_CLASS_MODELS["Hyperbola"]
THREE_CLASS_MODEL = create_model([(0, 0), (1, 0), (0, 1)], [IDENTITY] * 3)
NAMED_MODEL = BayesClassifier(TWO_CLASS_MODEL.gaussians, labels=["a", "b"], features=["x", "y"])


@pytest.mark.parametrize("seed", range(9))
def test_posterior_matches_scipy_with_any_features_missing(seed):
    model, rng = generate_model(seed), np.random.default_rng(seed)
    X = rng.normal(size=(40, 4)) * 3
    assert model.posterior(X) == pytest.approx(softmax(compute_scipy_log_joint(model, X), axis=1))
    X[rng.random(X.shape) < 0.4] = np.nan
    X[0] = np.nan
    for x, posterior in zip(X, model.posterior(X), strict=True):
        is_observed = ~np.isnan(x)
        weights = model.priors * [
            multivariate_normal(
                gaussian.mean[is_observed], gaussian.cov[is_observed][:, is_observed]
            ).pdf(x[is_observed])
            if is_observed.any()
            else 1
            for gaussian in model.gaussians
        ]
        assert posterior == pytest.approx(weights / weights.sum())


@pytest.mark.parametrize("name", REFERENCE_SCENES)
def test_posterior_is_normalized_far_from_means(name):
    posterior = REFERENCE_SCENES[name][0].posterior([[1e6, 0], [-1e6, 1e6], [0, 1e9]])
    assert posterior.sum(axis=1) == pytest.approx(1)


def test_posterior_precision_with_distant_class():
    model = BayesClassifier([Gaussian(0, 1), Gaussian(1, 1), Gaussian(1e8, 1)])
    assert model.posterior([[0.5]])[0] == pytest.approx([0.5, 0.5, 0], abs=1e-7)


def test_predict_with_zero_prior_and_mixed_label_types():
    model = BayesClassifier([Gaussian(0, 1), Gaussian(99, 1)], [0, 5], [1, "b"])
    assert model.posterior([[0]]).tolist() == [[0, 1]]
    assert model.with_priors([1, 1]).predict([[0], [99]]).tolist() == [1, "b"]


def test_predict_matches_given_feature_names():
    model = BayesClassifier(REFERENCE_SCENES["Linear"][0].gaussians, features=["x", "y"])
    assert model.predict(pd.DataFrame({"y": [2], "x": [-1]})).tolist() == [0]
    with pytest.raises(InputError, match="unknown feature 'z'"):
        model.predict(pd.DataFrame({"y": [2], "z": [-1]}))


@pytest.mark.parametrize("priors", [{"b": 3, "a": 1}, pd.Series(list("bbab")).value_counts()])
def test_with_priors_matches_keys_to_labels(priors):
    assert NAMED_MODEL.with_priors(priors).priors.tolist() == [0.25, 0.75]


def test_posterior_reads_masked_cell_as_missing():
    masked = np.ma.array([[0, 99]], mask=[[False, True]])
    assert TWO_CLASS_MODEL.posterior(masked) == pytest.approx(
        TWO_CLASS_MODEL.posterior([[0, np.nan]])
    )


def test_sample_posterior_and_roc_curve_with_empty_input():
    X, y = NAMED_MODEL.sample(0)
    assert (X.shape, y.shape, NAMED_MODEL.posterior(X).shape) == ((0, 2), (0,), (0, 2))
    assert core.roc_curve(TWO_CLASS_MODEL, []).shape == (0, 2)


def test_sample_matches_model_parameters():
    model = BayesClassifier(
        [*TWO_CLASS_MODELS["Rotated"].gaussians, Gaussian([9, 9], IDENTITY)], [1, 3, 0], "abc"
    )
    X, y = model.sample(40_000, seed=1)
    assert np.array_equal(X, model.sample(40_000, seed=1)[0])
    fitted = core.fit(X, y)
    assert fitted.labels == ("a", "b")
    assert fitted.priors == pytest.approx([0.25, 0.75], abs=0.01)
    for actual, expected in zip(fitted.gaussians, model.gaussians, strict=False):
        assert actual.mean == pytest.approx(expected.mean, abs=0.03)
        assert actual.cov == pytest.approx(expected.cov, abs=0.03)


def test_subset_renormalizes_priors():
    model = THREE_CLASS_MODEL.with_priors([0, 0, 2])
    assert THREE_CLASS_MODEL.with_priors([1, 4, 3]).subset([2, 0]).priors.tolist() == [0.75, 0.25]
    assert model.subset([2, 0]).labels == (2, 0)
    assert model.subset([0, 1]).priors.tolist() == [0.5, 0.5]
