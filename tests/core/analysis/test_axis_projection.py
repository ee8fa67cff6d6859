import numpy as np
import pytest

from bayes_core import BayesClassifier, Gaussian, compute_discriminant_axes, fit, load_dataset
from bayes_core.analysis.axis_projection import AxisProjection, impute_observation


def test_move_point_reaches_target_with_least_mahalanobis_distance():
    frame = load_dataset("iris")
    model = fit(frame.iloc[:, :-1], frame.iloc[:, -1], covariance="shared")
    projection = AxisProjection.from_axes(compute_discriminant_axes(model), [1, 0], model)
    x, change = np.array([5.0, 3, 4, 1]), np.array([3.0, -4])
    target = projection.project_rows(x[None])[0] + change
    moved = projection.move_point(x, target)
    assert projection.project_rows(moved[None])[0] == pytest.approx(target)
    # The axes have unit pooled variance, so no smaller distance could give this change.
    assert (moved - x) @ np.linalg.solve(model.covs[0], moved - x) == pytest.approx(25)


def test_impute_observation_matches_closed_form():
    gaussians = [Gaussian([-1, 0], [[1, 0.5], [0.5, 1]]), Gaussian([1, 4], np.eye(2))]
    model = BayesClassifier(gaussians, [0.25, 0.75])
    expected = 0.25 * 0.5 + 0.75 * 4  # x = 0 is equally likely in both classes
    assert impute_observation(model, np.array([0, np.nan])) == pytest.approx([0, expected])
    assert impute_observation(model, np.full(2, np.nan)) == pytest.approx([0.5, 3])
