import numpy as np
import pandas as pd
import pytest
from scipy.special import log_softmax, softmax
from scipy.stats import norm

from bayes_core import (
    BayesClassifier,
    InputError,
    LinearClassifier,
    class_errors,
    decision_regions,
    log_odds,
)
from tests.scenes import (
    compute_distance_to_curves,
    create_model,
    generate_covariance,
    generate_five_feature_model,
    is_enclosed,
)

MODEL = LinearClassifier([[1, 0], [0, 2], [-1, -1]], [0, 1, -1], "abc", ["u", "v"], [1, 2, 5])
LIMITS = (-6, 5), (-3, 4)
POINTS = np.random.default_rng(0).uniform(*np.transpose(LIMITS), (500, 2))


def test_posterior_is_softmax_of_scores():
    rows = np.vstack([POINTS, [[1e4, 0]]])
    scores = rows @ MODEL.coefficients.T + MODEL.intercepts
    assert MODEL.posterior(rows) == pytest.approx(softmax(scores, axis=1))
    assert MODEL.compute_log_posterior(rows) == pytest.approx(log_softmax(scores, axis=1))
    assert MODEL.predict(rows).tolist() == ["abc"[k] for k in scores.argmax(axis=1)]


def test_posterior_matches_columns_by_name():
    frame = pd.DataFrame(POINTS, columns=["u", "v"])[["v", "u"]]
    assert MODEL.posterior(frame) == pytest.approx(MODEL.posterior(POINTS))


def test_with_priors_reweights_posteriors():
    weighted = MODEL.posterior(POINTS) * [3, 0, 1] / [1, 2, 5]
    corrected = MODEL.with_priors({"c": 1, "a": 3, "b": 0})
    assert corrected.posterior(POINTS) == pytest.approx(weighted / weighted.sum(axis=1)[:, None])
    assert corrected.with_priors([1, 2, 5]).intercepts == pytest.approx(MODEL.intercepts)


def test_log_odds_of_subset():
    q, posteriors = log_odds(MODEL.subset([2, 0])), MODEL.posterior(POINTS)
    assert not q.A.any()
    assert POINTS @ q.b + q.c == pytest.approx(np.log(posteriors[:, 2] / posteriors[:, 0]))
    assert MODEL.with_priors([0, 1, 0]).subset([2, 0]).priors.tolist() == [0.5, 0.5]


@pytest.mark.parametrize("class_count", [2, 3, 4, 7])
def test_linear_form_of_lda_has_same_errors_and_borders(class_count):
    rng = np.random.default_rng(class_count)
    means, cov = rng.normal(size=(class_count, 2)), generate_covariance(rng, 0.3)
    lda = create_model(means, [cov] * class_count, np.arange(class_count) + (class_count < 4))
    slopes = np.linalg.solve(cov, means.T).T
    rule = LinearClassifier(slopes, lda.log_priors - np.vecdot(slopes, means) / 2)
    assert class_errors(lda, rule) == pytest.approx(class_errors(lda), abs=1e-8)
    borders, expected_borders = (decision_regions(m, *LIMITS).borders for m in (rule, lda))
    assert borders.keys() == expected_borders.keys()
    for pair, expected in expected_borders.items():
        assert bool(borders[pair]) == bool(expected)
        if expected:
            assert compute_distance_to_curves(borders[pair], np.vstack(expected)).max() < 1e-6


def test_class_errors_of_linear_rule_in_five_dimensions():
    model, w = generate_five_feature_model(), np.arange(5.0)
    z = (model.means @ w + 1) / np.sqrt(model.covs @ w @ w)
    rule = LinearClassifier([w, np.zeros(5)], [1, 0])
    assert class_errors(model, rule) == pytest.approx(model.priors * norm.cdf([-z[0], z[1]]))


def test_class_errors_match_linear_rule_by_names():
    gaussians = create_model(np.eye(3)[:, :2], [np.diag([1, 3])] * 3).gaussians
    model = BayesClassifier(gaussians, None, "abc", ["u", "v"])
    permuted = MODEL.subset([2, 0, 1]).reorder_features([1, 0])
    assert class_errors(model, permuted) == pytest.approx(class_errors(model, MODEL))


@pytest.mark.parametrize("seed", range(60))
def test_decision_regions_enclose_predictions(seed):
    rng = np.random.default_rng(seed)
    shape = rng.choice([2, 3, 5, 12]), 3
    # Small integers give identical classes, shared borders and borders along the window's edge.
    weights = rng.integers(-2, 3, shape) if seed % 2 else rng.normal(size=shape)
    model = LinearClassifier(weights[:, :2], weights[:, 2])
    regions, predicted = decision_regions(model, *LIMITS), model.predict_indices(POINTS)
    for k, loops in enumerate(regions.outlines):
        assert np.array_equal(is_enclosed(loops, POINTS), predicted == k)
    inner_length = 0
    for pair, curves in regions.borders.items():
        for start, stop in curves:
            normal = (stop - start)[::-1] * [1e-7, -1e-7]
            sides = model.predict_indices((start + stop) / 2 + [normal, -normal])
            assert sorted(sides) == list(pair)
            inner_length += np.hypot(*(stop - start))
    loops = [loop for loops in regions.outlines for loop in loops]
    perimeters = sum(np.hypot(*np.diff(loop, axis=0).T).sum() for loop in loops)
    assert perimeters == pytest.approx(2 * inner_length + 2 * (11 + 7))


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: LinearClassifier([[1, 2]], [0]), "at least two classes"),
        (lambda: LinearClassifier([[1], [np.nan]], [0, 0]), "`coefficients` must be finite"),
        (lambda: LinearClassifier([[1], [2]], [0, np.inf]), "`intercepts` must be 2 numbers"),
        (lambda: LinearClassifier([[1], [2]], [0, 0], priors=[1, 0]), "prior of class 1 is 0"),
        (lambda: LinearClassifier([[1], [2]], [0, 0]).with_priors([1, 2]), "training class counts"),
        (lambda: MODEL.posterior([[1, np.nan]]), "Row 0, column 'v' is NaN"),
        (lambda: MODEL.predict({"u": [1], "w": [2]}), "unknown feature 'w'"),
        (lambda: class_errors(MODEL), "needs a BayesClassifier, got LinearClassifier"),
    ],
)
def test_linear_classifier_error_messages(call, message):
    with pytest.raises(InputError, match=message):
        call()
