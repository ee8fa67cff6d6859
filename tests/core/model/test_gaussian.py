import numpy as np
import pytest
from scipy.spatial.distance import mahalanobis

from bayes_core import (
    Gaussian,
)
from tests.scenes import (
    generate_covariance,
)


def test_mahalanobis_matches_scipy():
    rng = np.random.default_rng(0)
    gaussian, X = Gaussian([1, 2], generate_covariance(rng, 1)), rng.normal(size=(5, 2))
    expected = [mahalanobis(x, gaussian.mean, np.linalg.inv(gaussian.cov)) for x in X]
    assert gaussian.mahalanobis(X) == pytest.approx(expected)


def test_gaussian_copies_arguments_and_is_read_only():
    mean, cov = np.zeros(2), np.eye(2)
    gaussian = Gaussian(mean, cov)
    mean[0] = cov[0, 0] = 5
    assert gaussian.mean[0] == 0
    assert gaussian.cov[0, 0] == 1
    with pytest.raises(ValueError, match="read-only"):
        gaussian.cov[0, 0] = 2
