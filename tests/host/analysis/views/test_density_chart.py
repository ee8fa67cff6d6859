import numpy as np
import pytest
from sklearn.neighbors import KernelDensity

from bayes_ui.host.analysis.views.density_chart import estimate_density


@pytest.mark.parametrize("scale", [1e-20, 1, 1e20])
def test_estimate_density_matches_scikit_learn_at_any_scale(scale):
    values = np.random.default_rng(0).gamma(2, size=50)
    x, density = estimate_density(scale * values).T
    reference = KernelDensity(bandwidth=values.std(ddof=1) * 50**-0.2).fit(values[:, None])
    assert scale * density == pytest.approx(np.exp(reference.score_samples(x[:, None] / scale)))
    assert np.trapezoid(density, x) == pytest.approx(1, abs=0.002)
