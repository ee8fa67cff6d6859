import numpy as np
import pytest
from scipy.linalg import eigh
from sklearn.discriminant_analysis import LinearDiscriminantAnalysis

from bayes_core import InputError, compute_discriminant_axes, fit, load_dataset
from bayes_core.analysis.discriminant_axes import compute_map_axes
from bayes_core.analysis.projection import (
    compute_fisher_criterion,
    compute_fisher_direction,
    project_onto_axes,
)
from tests.scenes import (
    REFERENCE_SCENES,
    create_model,
    generate_five_feature_model,
    generate_model,
    transform_model,
)


def load_arrays(name):
    table = load_dataset(name)
    return table.iloc[:, :-1].to_numpy(), table.iloc[:, -1].to_numpy()


@pytest.mark.parametrize(
    ("name", "first_ratio"), [("penguins", 0.866046), ("iris", 0.991213), ("wine", 0.687479)]
)
def test_compute_discriminant_axes_matches_sklearn(name, first_ratio):
    X, y = load_arrays(name)
    axes, estimator = compute_discriminant_axes(fit(X, y)), LinearDiscriminantAnalysis().fit(X, y)
    assert axes.explained_ratio == pytest.approx([first_ratio, 1 - first_ratio], abs=5e-7)
    assert np.abs(axes.directions) == pytest.approx(np.abs(estimator.scalings_))


@pytest.mark.parametrize("seed", range(6))
def test_compute_discriminant_axes_solves_generalized_eigenproblem(seed):
    model = generate_model(seed, 4, 3 + seed)
    pooled_cov = np.einsum("k,kij->ij", model.priors, model.covs)
    values, vectors = eigh(np.cov(model.means.T, aweights=model.priors, ddof=0), pooled_cov)
    axes, count = compute_discriminant_axes(model), min(4, 2 + seed)
    assert axes.explained_ratio == pytest.approx(values[::-1][:count] / values.sum())
    assert np.abs(axes.directions) == pytest.approx(np.abs(vectors[:, ::-1][:, :count]))
    assert ((model.means[0] - model.priors @ model.means) @ axes.directions < 0).all()
    assert axes.directions.T @ axes.loadings == pytest.approx(np.eye(count))


def test_map_coordinates_are_invariant_to_units():
    model, scales = generate_five_feature_model(), np.logspace(-8, 8, 5)
    converted = compute_map_axes(transform_model(model, np.diag(scales), 0))
    assert converted.standardized_directions == pytest.approx(
        compute_map_axes(model).standardized_directions
    )


@pytest.mark.parametrize(
    ("means", "priors", "axis_count"),
    [
        ([(1, 2, 3)] * 3, None, 0),
        ([(0, 0, 0), (1, 1, 0), (3, 3, 0)], None, 1),
        ([(0, 0, 0), (1, 0, 0), (0, 1, 0)], [1, 0, 1], 1),
        ([(0, 0, 0), (1, 0, 0), (0, 1, 0)], [0, 0, 1], 0),
        ([(0, 0, 0), (1, 0, 0), (0, 1, 0)], [1, 1e-30, 1], 2),
    ],
)
def test_axes_of_degenerate_means(means, priors, axis_count):
    model = create_model(means, [np.diag([1, 2, 3]) + 0.5] * 3, priors)
    axes, map_axes = compute_discriminant_axes(model), compute_map_axes(model, [[1, 1, 1]])
    assert axes.directions.shape == (3, axis_count)
    assert map_axes.explained_ratio.sum() == pytest.approx(min(axis_count, 1))
    assert project_onto_axes(model, map_axes.directions).covs[0] == pytest.approx(np.eye(2))


@pytest.mark.parametrize("name", ["penguins", "iris", "wine", "cancer", "moons"])
def test_lda_on_map_axes_has_posteriors_of_all_features(name):
    X, y = load_arrays(name)
    model = fit(X, y, "shared")
    directions = compute_map_axes(model, X).directions
    projected = project_onto_axes(model, directions, ["ld1", "ld2"])
    assert projected.posterior(X @ directions) == pytest.approx(model.posterior(X), abs=1e-8)
    assert np.array_equal(projected.predict(X @ directions), model.predict(X))


def test_project_onto_axes_matches_fit_to_projected_rows():
    X, y = load_arrays("wine")
    directions = np.random.default_rng(0).normal(size=(13, 3))
    projected, expected = project_onto_axes(fit(X, y), directions), fit(X @ directions, y)
    assert projected.means == pytest.approx(expected.means)
    assert projected.covs == pytest.approx(expected.covs)
    with pytest.raises(InputError, match="linearly independent"):
        project_onto_axes(fit(X, y), directions[:, [0, 0]])


def test_added_axis_is_principal_component_of_residuals():
    X, y = load_arrays("cancer")
    model = fit(X, y, "shared")
    first, second = (X @ compute_map_axes(model, X).directions).T
    design = np.c_[first, np.ones(len(X))]
    residuals = (X - design @ np.linalg.lstsq(design, X)[0]) / model.gaussians[0].sigma
    component = np.linalg.svd(residuals, full_matrices=False)[0][:, 0]
    assert abs(np.corrcoef(second, component)[0, 1]) == pytest.approx(1)


def test_compute_fisher_criterion_closed_forms():
    model = REFERENCE_SCENES["Ellipse"][0]  # m₂ − m₁ = (2, −2), and Σ = diag(0.65, 0.7)
    assert compute_fisher_criterion(model, [-1e200, 0]) == pytest.approx(4 / 0.65)
    assert compute_fisher_criterion(model, [1, 1]) == 0
    maximum = compute_fisher_criterion(model, compute_fisher_direction(model))
    assert maximum == pytest.approx(4 / 0.65 + 4 / 0.7)
    with pytest.raises(InputError, match="not all 0"):
        compute_fisher_criterion(model, [0, 0])
