import numpy as np
import pytest
from scipy.special import softmax
from scipy.stats import norm

from bayes_core import (
    bayes_error,
    decision_regions,
)
from bayes_core.analysis.decision_problem import DecisionProblem
from bayes_core.analysis.projection import (
    compute_fisher_direction,
    embed_in_plane,
    find_bayes_thresholds,
    project_model,
)
from tests.scenes import (
    REFERENCE_SCENES,
    compute_scipy_log_joint,
    create_model,
    create_rotation_matrix,
    generate_two_class_model,
)


@pytest.mark.parametrize("seed", range(25))
def test_find_bayes_thresholds_error_matches_numerical_integral(seed):
    model = generate_two_class_model(seed, decades=0.4)
    projected = project_model(model, create_rotation_matrix(seed)[0] * 3)
    x = np.linspace(-40, 40, 400_001)
    curves = [
        p
        * norm.pdf(
            x,
            gaussian.mean @ create_rotation_matrix(seed)[0],
            np.sqrt(
                create_rotation_matrix(seed)[0] @ gaussian.cov @ create_rotation_matrix(seed)[0]
            ),
        )
        for p, gaussian in zip(model.priors, model.gaussians, strict=True)
    ]
    thresholds, left_class_index = find_bayes_thresholds(projected)
    problem = DecisionProblem(projected)
    min_error = problem.evaluate_thresholds(thresholds, left_class_index).risk
    assert min_error == pytest.approx(np.trapezoid(np.minimum(*curves), x), abs=1e-6)
    assert min_error == pytest.approx(bayes_error(projected), abs=1e-8)
    assert min_error >= bayes_error(model) - 1e-8
    shifted = [threshold + 0.1 for threshold in thresholds]
    assert problem.evaluate_thresholds(shifted, left_class_index).risk >= min_error


def test_compute_fisher_direction_is_optimal_for_shared_covariance():
    model, _, error = REFERENCE_SCENES["Rotated"]
    assert bayes_error(project_model(model, compute_fisher_direction(model))) == pytest.approx(
        error, abs=5e-8
    )


@pytest.mark.parametrize("variance", [1e-6, 1, 1e6])
def test_embed_in_plane_preserves_posteriors(variance):
    model = create_model([-2, 0, 3], [1, 0.5, 2], [1, 2, 3])
    points = np.random.default_rng(0).normal(size=(50, 2)) * [3, np.sqrt(variance)]
    embedded = embed_in_plane(model, variance)
    expected = softmax(compute_scipy_log_joint(model, points[:, :1]), axis=1)
    assert embedded.posterior(points) == pytest.approx(expected)
    assert embedded.covs[:, 1, 1].tolist() == [variance] * 3


def test_embed_in_plane_turns_thresholds_into_vertical_borders():
    model = embed_in_plane(create_model([-2, 0, 3], [1, 1, 1]))
    borders = decision_regions(model, (-5, 5), (0, 1)).borders
    assert np.vstack(borders[0, 1])[:, 0] == pytest.approx(-1)
    assert np.vstack(borders[1, 2])[:, 0] == pytest.approx(1.5)
    assert borders[0, 2] == []
