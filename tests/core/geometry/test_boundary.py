from decimal import Decimal, localcontext

import numpy as np
import pytest

from bayes_core import BayesClassifier, Gaussian, InputError, Relation, decision_boundary
from bayes_core.geometry.boundary import compute_chord_deviation
from bayes_core.geometry.cases import get_possible_cases
from tests.scenes import (
    EDGE_CASE_SCENES,
    IDENTITY,
    REFERENCE_SCENES,
    TWO_CLASS_MODELS,
    compute_distance_to_curves,
    compute_scipy_log_joint,
    create_rotation_matrix,
    create_two_class_model,
    generate_two_class_model,
    transform_model,
)

NAMED_SCENES = {name: scene[:2] for name, scene in (REFERENCE_SCENES | EDGE_CASE_SCENES).items()}
LIMITS = (-6, 6), (-6, 6)
WIDE_LIMITS = (-6, 6), (-5, 5)


def solve_named_boundary(name):
    return decision_boundary(NAMED_SCENES[name][0])


def create_exact_log_odds(model):
    """Return g in 60-digit arithmetic. SciPy's error exceeds 1e-6 for extreme parameters."""
    classes = []
    with localcontext(prec=60):
        for gaussian, prior in zip(model.gaussians, model.priors, strict=True):
            xx, xy, _, yy = map(Decimal, gaussian.cov.ravel())
            det = xx * yy - xy * xy
            constant = Decimal(prior).ln() - det.ln() / 2
            classes.append((*map(Decimal, gaussian.mean), xx, xy, yy, det, constant))

    def compute_log_odds(x, y):
        with localcontext(prec=60):
            first, second = (
                constant - (yy * u * u - 2 * xy * u * v + xx * v * v) / det / 2
                for mx, my, xx, xy, yy, det, constant in classes
                for u, v in [(Decimal(x) - mx, Decimal(y) - my)]
            )
            return first - second

    return compute_log_odds


def find_exact_boundary_points(log_odds, centre, half_width, lines):
    """Return the zeros of `log_odds` on horizontal and vertical `lines`, within a square window."""
    zeros = []
    with localcontext(prec=60):
        for axis, fixed in lines:
            axis_order = slice(None, None, -1 if axis else 1)
            low, c, high = (log_odds(*(t, fixed)[axis_order]) for t in (-1, 0, 1))
            a, b = (low + high) / 2 - c, (high - low) / 2
            if b * b > 4 * a * c:
                q = -(b + (b * b - 4 * a * c).sqrt().copy_sign(b)) / 2
                zeros += [(float(t), fixed)[axis_order] for t in [c / q] + ([q / a] if a else [])]
    points = np.array(zeros).reshape(-1, 2)
    return points[(np.abs(points - centre) < half_width * 0.9999).all(axis=1)]


def assert_curves_are_exact(model, centre, half_width):
    log_odds = create_exact_log_odds(model)
    curves = decision_boundary(model).curves(*np.c_[centre - half_width, centre + half_width])
    for curve in curves:
        assert np.abs(curve - centre).max() <= half_width * 1.001
        assert max(abs(log_odds(*point)) for point in curve[:: len(curve) // 12 + 1]) < 4e-6
    lines = [
        (axis, fixed)
        for axis in (0, 1)
        for fixed in [
            *np.linspace(-half_width, half_width, 15) + centre[1 - axis],
            *(
                gaussian.mean[1 - axis] + gaussian.sigma[1 - axis] * z
                for gaussian in model.gaussians
                for z in (-2, 0, 3)
            ),
        ]
    ]
    expected_points = find_exact_boundary_points(log_odds, centre, half_width, lines)
    if len(expected_points):
        assert compute_distance_to_curves(curves, expected_points).max() < 2 * half_width / 2000


@pytest.mark.parametrize("name", NAMED_SCENES)
def test_case_is_invariant_to_similarity_transform_and_class_order(name):
    model, case = NAMED_SCENES[name]
    rng = np.random.default_rng(1)
    assert decision_boundary(model).case == case
    for scale in 10.0 ** np.arange(-6, 7):
        transformed = transform_model(
            model,
            scale * create_rotation_matrix(rng.uniform(0, 7)),
            scale * rng.uniform(-50, 50, 2),
        )
        swapped = BayesClassifier(transformed.gaussians[::-1], transformed.priors[::-1])
        assert decision_boundary(transformed).case == case
        assert decision_boundary(swapped).case == case


@pytest.mark.parametrize(
    ("name", "point", "angle"),
    [
        ("Linear", (0, 1), 90),
        ("Shifted", (-0.2452073, 1.2452073), 90),
        ("Rotated", (0, 0.5), 76.3287),
        ("Rotated and shifted", (-0.1198957, 0.5599479), 76.3287),
    ],
)
def test_crossings_of_straight_boundary(name, point, angle):
    (crossing,) = solve_named_boundary(name).crossings
    assert crossing.point == pytest.approx(point, abs=1e-7)
    assert crossing.angle == pytest.approx(angle, abs=1e-4)


@pytest.mark.parametrize(
    ("name", "centre"),
    [
        ("Ellipse", (13 / 7, -4 / 3)),
        ("Hyperbola", (-4 / 3, -4 / 13)),
        ("Circle", (-2 / 3, 0)),
        ("Crossing lines", (3, -3)),
    ],
)
def test_centre_of_reference_conics(name, centre):
    assert solve_named_boundary(name).conic.centre == pytest.approx(centre)


def test_curves_match_reference_equations():
    (circle,) = solve_named_boundary("Circle").curves(*LIMITS)
    assert np.hypot(*(circle - (-2 / 3, 0)).T) == pytest.approx(2.339778, abs=1e-6)
    assert circle[0] == pytest.approx(circle[-1])
    assert solve_named_boundary("Circle").is_circle
    assert not solve_named_boundary("Ellipse").is_circle
    x, y = solve_named_boundary("Parabola").curves(*LIMITS)[0].T
    assert y == pytest.approx(3.514213 - 1.125 * x + 0.1875 * x**2, abs=1e-6)
    lines = np.vstack(solve_named_boundary("Parallel lines").curves(*LIMITS))
    assert sorted(lines[:, 0]) == pytest.approx(np.sqrt(np.log(4) / 1.875) * np.r_[-1, -1, 1, 1])
    assert solve_named_boundary("One class wins").curves(*LIMITS) == []
    assert solve_named_boundary("One class wins").conic.outer_class_index == 1


@pytest.mark.parametrize(
    "name", [name for name, (_, case) in NAMED_SCENES.items() if case != "none"]
)
def test_curves_are_exact_and_complete_for_named_scenes(name):
    assert_curves_are_exact(NAMED_SCENES[name][0], np.zeros(2), 6.0)


@pytest.mark.parametrize("seed_block", range(10))
def test_curves_are_exact_and_complete_for_extreme_parameters(seed_block):
    for seed in range(40 * seed_block, 40 * seed_block + 40):
        rng = np.random.default_rng(seed)
        scale = 10.0 ** rng.choice([-6, 0, 0, 6])
        model = transform_model(generate_two_class_model(seed), scale * IDENTITY)
        boundary = decision_boundary(model)
        for centre in [boundary.midpoint, *boundary.find_nearest_points()[:1]]:
            if np.abs(centre).max() < 300 * scale:
                assert_curves_are_exact(model, centre, scale * 10 ** rng.uniform(-1, 2.5))


@pytest.mark.parametrize("seed_block", range(4))
def test_curves_of_nearly_straight_conic_at_maximum_zoom(seed_block):
    rng = np.random.default_rng(seed_block)
    for _ in range(25):
        first, second = rng.uniform(-100, 100, (2, 2))
        variance = 10 ** rng.uniform(-2, 4)
        perturbation = 10 ** rng.uniform(-8.9, -7) * rng.choice([-1, 0, 1], 2)
        model = create_two_class_model(
            first, variance * IDENTITY, second, variance * np.diag(1 + perturbation), 0.5
        )
        midpoint = (first + second) / 2
        (point,) = find_exact_boundary_points(
            create_exact_log_odds(model), midpoint, 1, [(0, midpoint[1])]
        )
        assert_curves_are_exact(model, point + rng.uniform(-4e-4, 4e-4, 2), 5e-4)


def test_curves_and_crossings_have_zero_scipy_log_odds():
    for seed in range(150):
        model = generate_two_class_model(seed, decades=0.5)
        boundary = decision_boundary(model)
        crossings = [[c.point] for c in boundary.crossings if abs(c.position) < 10]
        for points in boundary.curves(*LIMITS) + crossings:
            assert np.abs(np.diff(compute_scipy_log_joint(model, points))).max() < 4e-6


def test_eigenvalues_match_precision_difference():
    for seed in range(50):
        model = generate_two_class_model(seed, decades=0.5)
        first, second = (np.linalg.inv(gaussian.cov) for gaussian in model.gaussians)
        expected = np.linalg.eigvalsh(second - first)
        assert decision_boundary(model).eigenvalues == pytest.approx(expected, abs=1e-6)


def test_crossings_count_can_be_two_or_zero():
    inside = decision_boundary(
        create_two_class_model((0, 0), IDENTITY, (0.5, 0), 1e-3 * IDENTITY)
    ).crossings
    assert [c.position < 1 for c in inside] == [True, False]
    assert (
        decision_boundary(create_two_class_model((0, 0), (1, 1), (1, 0), (2, 0.5), 0.01)).crossings
        == []
    )
    assert solve_named_boundary("equal means").crossings == []


def test_decision_boundary_rejects_invalid_dimension_and_limits():
    with pytest.raises(InputError, match="needs 2 features"):
        decision_boundary(BayesClassifier([Gaussian(0, 1), Gaussian(1, 1)]))
    with pytest.raises(InputError, match="`xlim` and `ylim`"):
        solve_named_boundary("Linear").curves((1, 1), (0, np.inf))


@pytest.mark.parametrize(
    ("name", "relation"),
    [
        ("Shifted", Relation.SYMMETRIC),
        ("Rotated", Relation.SLANTED),
        ("One class wins", Relation.NESTED),
        ("Parabola", Relation.TOUCHING),
        ("Crossing lines", Relation.CROSSED),
        ("prior only", Relation.IDENTICAL),
        ("prior 0", Relation.ZERO_PRIOR),
    ],
)
def test_relation_of_named_scenes(name, relation):
    assert solve_named_boundary(name).relation is relation


def test_get_possible_cases_contains_every_case():
    for model in [*TWO_CLASS_MODELS.values(), *map(generate_two_class_model, range(1000))]:
        boundary = decision_boundary(model)
        assert boundary.case in get_possible_cases(boundary.relation, boundary.has_equal_priors)


def test_normal_is_log_odds_gradient():
    boundary = solve_named_boundary("Rotated and shifted")
    log_odds = boundary.model.compute_log_joint([[0, 0], [1, 0], [0, 1]]) @ [1, -1]
    assert boundary.is_straight
    assert boundary.normal == pytest.approx(log_odds[1:] - log_odds[0])
    assert boundary.log_prior_odds == pytest.approx(np.log(0.25))


def test_has_equal_determinants():
    names = "Linear", "Crossing lines", "Ellipse"
    assert [solve_named_boundary(name).has_equal_determinants for name in names] == [
        True,
        True,
        False,
    ]


def test_extent_of_circle_and_parabola():
    expected = np.array([-2 / 3, 0]) + 2.339778 * np.array([[-1], [1]])
    assert solve_named_boundary("Circle").extent == pytest.approx(expected, abs=1e-6)
    assert solve_named_boundary("Parabola").extent is None


def test_clip_mean_line():
    (line,) = solve_named_boundary("Linear").clip_mean_line(*WIDE_LIMITS)
    assert line == pytest.approx(np.array([[-4, 5], [6, -5]]))
    assert solve_named_boundary("equal means").clip_mean_line(*WIDE_LIMITS) == []


def test_compute_chord_deviation():
    assert (
        max(
            map(
                compute_chord_deviation, solve_named_boundary("Crossing lines").curves(*WIDE_LIMITS)
            )
        )
        < 1e-11
    )
    assert (
        max(map(compute_chord_deviation, solve_named_boundary("a millionth").curves(*WIDE_LIMITS)))
        < 1e-4
    )
    (half_circle,) = solve_named_boundary("Circle").curves((-2 / 3, 10 - 2 / 3), (-5, 5))
    assert compute_chord_deviation(half_circle) == pytest.approx(2.339778, abs=2e-3)
