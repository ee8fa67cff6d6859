import numpy as np
import pytest
from scipy.stats import sem

from bayes_core.analysis.standard_error import (
    compute_mean_standard_error,
    compute_proportion_standard_error,
)


def test_standard_errors_match_scipy():
    outcomes = np.arange(50) < 12
    assert compute_proportion_standard_error(outcomes.mean(), 50) == pytest.approx(
        sem(outcomes * 1.0, ddof=0)
    )
    assert compute_mean_standard_error(outcomes * 1.0) == pytest.approx(sem(outcomes * 1.0))
