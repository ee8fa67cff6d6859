import numpy as np
import pytest
from sklearn.metrics import roc_auc_score, roc_curve

from bayes_core import InputError
from bayes_core.analysis.empirical_roc import compute_empirical_roc


@pytest.mark.parametrize("decimals", [-2, 0, 9])
def test_compute_empirical_roc_matches_sklearn(decimals):
    rng = np.random.default_rng(0)
    is_positive = rng.random(300) < 0.3
    scores = (rng.normal(size=300) + is_positive).round(decimals)
    roc = compute_empirical_roc(scores, is_positive)
    false_rates, true_rates, _ = roc_curve(is_positive, scores, drop_intermediate=False)
    assert roc.false_positive_rates == pytest.approx(false_rates)
    assert roc.true_positive_rates == pytest.approx(true_rates)
    assert roc.area == pytest.approx(roc_auc_score(is_positive, scores))
    x, y = roc.get_vertices(20)
    assert len(x) <= 82
    assert np.trapezoid(y, x) == pytest.approx(roc.area, abs=0.01)


def test_compute_empirical_roc_with_infinite_scores():
    roc = compute_empirical_roc([np.inf, np.inf, 0, -np.inf], [True, False, True, False])
    assert roc.area == 2.5 / 4


@pytest.mark.parametrize(
    ("scores", "is_positive", "message"),
    [
        ([1, 2], [True, True], "needs both classes"),
        ([1, np.nan], [True, False], "Row 1 of `scores` is NaN"),
        ([1, 2], ["a", "b"], "one boolean per row"),
    ],
)
def test_compute_empirical_roc_error_messages(scores, is_positive, message):
    with pytest.raises(InputError, match=message):
        compute_empirical_roc(scores, is_positive)
