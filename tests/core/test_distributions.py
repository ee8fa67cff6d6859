import numpy as np
import pytest
from scipy.special import chdtrc, ndtr

from bayes_core.distributions import compute_chi_square_tail, compute_normal_cdf


def test_compute_normal_cdf_precision_in_lower_tail():
    z = np.random.default_rng(0).uniform(-37.4, 10, 200_000)
    np.testing.assert_allclose(compute_normal_cdf(z), ndtr(z), rtol=2e-12)


def test_compute_normal_cdf_is_exact_at_extremes():
    z = np.array([-np.inf, -1e300, -40, np.nan, 0, 9, np.inf])
    assert compute_normal_cdf(z).tolist() == [0, 0, 0, 0, 0.5, 1, 1]


@pytest.mark.parametrize("degrees_of_freedom", [1, 2, 3, 4, 7, 50, 99, 100])
def test_compute_chi_square_tail_matches_scipy(degrees_of_freedom):
    x = np.r_[0, np.geomspace(1e-12, 1200, 200), 1e300, np.inf]
    tails = [compute_chi_square_tail(value, degrees_of_freedom) for value in x]
    np.testing.assert_allclose(tails, chdtrc(degrees_of_freedom, x), rtol=1e-11)
