import numpy as np
import pytest
from scipy.stats import norm
from sklearn.discriminant_analysis import LinearDiscriminantAnalysis
from sklearn.linear_model import LogisticRegression

from bayes_core import log_odds
from bayes_core.analysis.separability import is_linearly_separable
from bayes_ui.playground.actions import FocusPair, RemoveClass
from bayes_ui.playground.training_sample import TrainingSample
from bayes_ui.playground.url_keys import parse_url_query, serialize_url_query
from tests.support.playground import apply_actions, parse_state


# The first and last point of each class of the pair, as the released playground draws them.
@pytest.mark.parametrize(
    ("query", "expected"),
    [
        (
            "n=3",
            [
                -0.87426978,
                1.86789514,
                -1.70373524,
                0.73457853,
                1.64042265,
                0.10490012,
                0.37672554,
                0.04132598,
            ],
        ),
        (
            "s1=2,0.5,1&s2=0.3,0,0.4&seed=7&n=500",
            [
                -0.9982603,
                2.27988579,
                -1.95047382,
                1.86747461,
                0.84984851,
                -0.56325974,
                0.31205209,
                -0.5484703,
            ],
        ),
        (
            "m3=0,-2&s3=2,-1,1&pair=2,3&seed=42",
            [
                1.30471708,
                -1.03998411,
                0.57274735,
                0.15853969,
                1.06129826,
                -1.86556944,
                0.88471842,
                -2.66110025,
            ],
        ),
        (
            "m3=0,-2&m4=3,3&p=1,2,3,4&pair=1,4&seed=999999&n=10000",
            [
                -1.91963219,
                0.9819162,
                -1.27983817,
                5.45201325,
                2.01947688,
                2.6477582,
                2.64841239,
                3.95984905,
            ],
        ),
    ],
)
def test_points_of_released_link_are_unchanged(query, expected):
    state = parse_state(query)
    points = TrainingSample(state).points
    assert points.shape == (len(state.classes), state.sample_size, 2)
    assert points[list(state.focused_pair)][:, [0, -1]].ravel() == pytest.approx(expected, abs=1e-8)


@pytest.mark.parametrize("sample_size", [30, 1000])
def test_linear_fits_and_errors_match_scikit_learn_with_moved_point(sample_size):
    state = parse_state(f"m1=-1,0&p1=0.2&n={sample_size}&moved=2,3,-4,5")
    sample = TrainingSample(state)
    X, y = sample.rows
    assert X[sample_size + 2].tolist() == [-4, 5]
    estimators = {
        "shared": LinearDiscriminantAnalysis(solver="lsqr"),
        "logistic": LogisticRegression(alpha=0, tol=1e-10),
    }
    for kind, estimator in estimators.items():
        estimator.fit(X, y)
        w, w0 = -estimator.coef_[0], np.log(0.2 / 0.8) - estimator.intercept_[0]
        q = log_odds(sample.fits[kind])
        assert [*q.b, q.c] == pytest.approx([*w, w0], abs=1e-3)
        margins = (state.model.means @ w + w0) / np.hypot(*w) * [1, -1]
        miss_rates = ((X @ w + w0 < 0) != y).reshape(2, -1).mean(axis=1)
        expected = miss_rates @ [0.2, 0.8], norm.sf(margins) @ [0.2, 0.8]
        assert sample.errors[kind] == pytest.approx(expected, abs=1e-5)


@pytest.mark.parametrize("pair", ["1,2", "1,3"])
def test_focus_pair_keeps_sample(pair):
    state = parse_state(f"m3=0,-2&m4=3,3&tab=samples&pair={pair}")
    focused = apply_actions(state, FocusPair(1, 2))
    assert parse_url_query(serialize_url_query(focused)) == (focused, [])
    expected = TrainingSample(state).points
    np.testing.assert_array_equal(TrainingSample(focused).points, expected)
    without_last_class = apply_actions(focused, RemoveClass(3))
    np.testing.assert_array_equal(TrainingSample(without_last_class).points, expected[:3])
    assert apply_actions(focused, FocusPair(*state.focused_pair)) == state


def test_sample_pair_without_its_class_is_ignored():
    state, warnings = parse_url_query({"sample_pair": "1,3"})
    assert state.stream_pair == (0, 1)
    assert warnings == ["The link's sample_pair was ignored: there is no class 3."]


@pytest.mark.parametrize("seed", range(12))
def test_is_separable_with_moved_points_matches_test_of_all_rows(seed):
    for moved in "1,1,-4,4", "1,1,3,-2", "1,1,-4,4,1,2,-5,4,1,3,-4,5", "2,2,4,-4,2,9,0,0":
        sample = TrainingSample(parse_state(f"m2=0,1&n={3 + seed % 3}&seed={seed}&moved={moved}"))
        assert sample.is_separable == is_linearly_separable(*sample.rows)
