from itertools import permutations

import numpy as np
import pandas as pd
import pytest
from scipy.stats import chi2

import bayes_core as core
from bayes_core import BayesClassifier, Gaussian, belief_steps, typicality
from tests.scenes import (
    IDENTITY,
    TWO_CLASS_MODELS,
    compute_scipy_log_joint,
    generate_model,
)

UNIT_GAUSSIANS = [Gaussian([0, 0], IDENTITY), Gaussian([1, 1], IDENTITY)]
TWO_CLASS_MODEL = TWO_CLASS_MODELS["Hyperbola"]
NAMED_MODEL = BayesClassifier(TWO_CLASS_MODEL.gaussians, labels=["a", "b"], features=["x", "y"])


@pytest.mark.parametrize("seed", range(3))
def test_belief_steps_final_posterior_is_independent_of_order(seed):
    model, x = generate_model(seed), np.array([1.0, -2, np.nan, 0.5])
    for order in permutations([0, 1, 3]):
        steps = belief_steps(model, x, order)
        assert steps[-1].posterior == pytest.approx(model.posterior([x])[0])
        joint = compute_scipy_log_joint(model.marginal(order), x[list(order)])[0]
        assert sum(s.log_likelihood for s in steps) + np.log(model.priors) == pytest.approx(joint)


def test_typicality_matches_scipy_chi_square_tail():
    assert typicality(BayesClassifier(UNIT_GAUSSIANS), np.array([3, np.nan])) == pytest.approx(
        chi2.sf([9, 4], 1)
    )


@pytest.mark.parametrize(
    "x",
    [
        [0, 1],
        (0.0, 1.0),
        [[0, 1]],
        pd.Series([0, 1]),
        pd.Series({"y": 1, "x": 0}),
        pd.DataFrame({"y": [1], "x": [0]}),
    ],
)
def test_typicality_and_belief_steps_accept_any_point_type(x):
    point = np.array([0.0, 1.0])
    tails = [
        np.exp(-(gaussian.mahalanobis([point])[0] ** 2) / 2) for gaussian in NAMED_MODEL.gaussians
    ]
    assert core.typicality(NAMED_MODEL, x) == pytest.approx(tails)
    last_step = core.belief_steps(NAMED_MODEL, x, np.array([1, 0]))[-1]
    assert last_step.posterior == pytest.approx(NAMED_MODEL.posterior([point])[0])
