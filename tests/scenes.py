"""Reference models, seeded random models and data sets, and SciPy-based helpers for tests."""

import numpy as np
from matplotlib.path import Path
from scipy.stats import multivariate_normal

from bayes_core import BayesClassifier, Gaussian

IDENTITY = np.eye(2)
CORRELATED = [[0.5, 0.3], [0.3, 0.5]]


def create_two_class_model(m1, s1, m2, s2, p1=0.5):
    """Create a 2-D model from means, covariances (or their diagonals) and the first prior."""
    covs = [np.diag(s) if np.ndim(s) == 1 else s for s in (s1, s2)]
    return BayesClassifier([Gaussian(m1, covs[0]), Gaussian(m2, covs[1])], [p1, 1 - p1])


# name: model, case, Bayes error
REFERENCE_SCENES = {
    "Linear": (create_two_class_model((-1, 2), IDENTITY, (1, 0), IDENTITY), "linear", 0.0786496),
    "Shifted": (
        create_two_class_model((-1, 2), IDENTITY, (1, 0), IDENTITY, 3 / 11),
        "shifted",
        0.0674202,
    ),
    "Rotated": (
        create_two_class_model((-1, 1), CORRELATED, (1, 0), CORRELATED),
        "rotated",
        0.0080990,
    ),
    "Ellipse": (
        create_two_class_model((-1, 2), IDENTITY, (1, 0), (0.3, 0.4)),
        "ellipse",
        0.0331610,
    ),
    "Hyperbola": (
        create_two_class_model((-1, 2), (0.1, 0.75), (1, 0), (0.7, 0.1)),
        "hyperbola",
        0.0132797,
    ),
    "Rotated and shifted": (
        create_two_class_model((-1, 1), CORRELATED, (1, 0), CORRELATED, 0.2),
        "rotated",
        0.0062683,
    ),
    "Circle": (
        create_two_class_model((0, 0), IDENTITY, (2, 0), 4 * IDENTITY),
        "ellipse",
        0.1848888,
    ),
    "Parabola": (
        create_two_class_model((3, 6), (0.5, 2), (3, -2), 2 * IDENTITY),
        "parabola",
        0.0020732,
    ),
    "Crossing lines": (
        create_two_class_model((1, 1), (1, 2), (-1, -1), (2, 1)),
        "crossing lines",
        0.1240877,
    ),
    "Parallel lines": (
        create_two_class_model((0, 0), (0.25, 1), (0, 0), (4, 1)),
        "parallel lines",
        0.2091184,
    ),
    "One class wins": (
        create_two_class_model((0, 0), IDENTITY, (0.5, 0), 2 * IDENTITY, 0.1),
        "none",
        0.1,
    ),
}

# name: model, case
EDGE_CASE_SCENES = {
    "tight": (create_two_class_model((-1, 2), 0.01 * IDENTITY, (1, 0), 0.01 * IDENTITY), "linear"),
    "speck": (create_two_class_model((0, 0), IDENTITY, (1.1, 0.1), 0.0005 * IDENTITY), "ellipse"),
    "vertical": (create_two_class_model((1, 0), IDENTITY, (-1, 0), IDENTITY), "linear"),
    "equal means": (create_two_class_model((0, 0), IDENTITY, (0, 0), (2, 3)), "ellipse"),
    "cross at the mean": (create_two_class_model((0, 0), (1, 2), (0, 0), (2, 1)), "crossing lines"),
    "identical": (create_two_class_model((1, 1), CORRELATED, (1, 1), CORRELATED), "none"),
    "prior only": (create_two_class_model((1, 1), CORRELATED, (1, 1), CORRELATED, 0.3), "none"),
    "prior 0": (create_two_class_model((-1, 2), IDENTITY, (1, 0), (0.3, 4), 0), "none"),
    "prior 1": (create_two_class_model((-1, 2), IDENTITY, (1, 0), IDENTITY, 1), "none"),
    "tie at a point": (create_two_class_model((0, 0), IDENTITY, (0, 0), 4 * IDENTITY, 0.2), "none"),
    "tie on a line": (create_two_class_model((0, 0), IDENTITY, (0, 0), (4, 1), 1 / 3), "none"),
    "a millionth": (
        create_two_class_model((-1, 2), IDENTITY, (1, 0), (1 + 1e-6) * IDENTITY),
        "ellipse",
    ),
    "a millionth, one way": (
        create_two_class_model((-1, 2), IDENTITY, (1, 0), (1 + 1e-6, 1)),
        "parabola",
    ),
    "a millionth, both ways": (
        create_two_class_model((-1, 2), IDENTITY, (2, 0), (1 + 1e-6, 1 - 1e-6)),
        "hyperbola",
    ),
    "a trillionth": (create_two_class_model((-1, 2), IDENTITY, (1, 0), (1 + 1e-12, 1)), "linear"),
    "needle": (create_two_class_model((0, 0), (4, 4), (1, 0), (3.9, 1e-4)), "ellipse"),
    "parallel, apart": (
        create_two_class_model((0, 0), (0.25, 1), (2, 0), (4, 1)),
        "parallel lines",
    ),
    "far apart": (
        create_two_class_model((-100, -100), 2e-4 * IDENTITY, (100, 100), (4e-4, 1e-4)),
        "hyperbola",
    ),
}


TWO_CLASS_MODELS = {name: scene[0] for name, scene in (REFERENCE_SCENES | EDGE_CASE_SCENES).items()}


def generate_covariance(rng, decades):
    """Generate a 2 × 2 covariance whose σ values are within 10**±`decades`."""
    sx, sy = 10 ** rng.uniform(-decades, decades, 2)
    rho = rng.choice([0, 0.99, -0.99, rng.uniform(-0.99, 0.99), rng.uniform(-0.99, 0.99)])
    return np.array([[sx * sx, rho * sx * sy], [rho * sx * sy, sy * sy]])


def generate_two_class_model(seed, decades=2.0):
    """Generate a 2-D model with means and σ within 10**±`decades`, often nearly degenerate."""
    rng = np.random.default_rng(seed)
    m1, m2 = rng.uniform(-1, 1, (2, 2)) * 10 ** rng.uniform(-decades / 2, decades)
    s1, s2 = generate_covariance(rng, decades), generate_covariance(rng, decades)
    perturbation = 1 + 10 ** rng.uniform(-8, -2) * rng.choice([-1, 0, 1], 2)
    variants = [s2, s2, s2, s1, s1 * np.outer(perturbation, perturbation), s1 * perturbation[0]]
    s2 = variants[rng.integers(6)]
    m2 = m1 if rng.random() < 0.1 else m2
    return create_two_class_model(m1, s1, m2, s2, rng.choice([0.5, rng.uniform(0.01, 0.99)]))


def generate_multiclass_model(seed):
    """Generate 3 or 4 classes: unrelated, with shared covariances, near-equal or on a lattice."""
    rng = np.random.default_rng(seed)
    class_count, variant, decades = rng.integers(3, 5), seed % 6, [0.3, 0.7, 2][seed // 6 % 3]
    means = rng.uniform(-1, 1, (class_count, 2)) * 10 ** rng.uniform(-1, 1)
    covs, priors = (
        [generate_covariance(rng, decades) for _ in range(class_count)],
        rng.random(class_count),
    )
    if variant == 1:
        covs = [covs[0]] * class_count
    elif variant == 2:
        covs[1] = covs[0]
    elif variant == 3:
        covs = [
            covs[0] * np.outer(scales, scales)
            for scales in 1 + 10 ** rng.uniform(-9, -1, (class_count, 2))
        ]
    elif variant == 4:  # small integers, for which borders coincide
        simple_covs = [IDENTITY, np.diag([1, 2]), np.diag([2, 1]), 2 * IDENTITY]
        simple_covs += [[[1, xy], [xy, 1]] for xy in (0.5, -0.5)]
        means, priors = rng.integers(-1, 2, (class_count, 2)), np.ones(class_count)
        covs = [simple_covs[i] for i in rng.integers(0, 6, class_count)]
    elif variant == 5:
        means[1] = means[0] + 10 ** rng.uniform(-7, -2)
        covs[1], priors[1] = covs[0] * (1 + 10 ** rng.uniform(-7, -2)), priors[0]
    return create_model(means, covs, priors)


def create_model(means, covs, priors=None):
    return BayesClassifier(
        [Gaussian(mean, cov) for mean, cov in zip(means, covs, strict=True)], priors
    )


def transform_model(model, matrix, shift=(0, 0)):
    """Return the model of `matrix` @ x + `shift`."""
    gaussians = [
        Gaussian(matrix @ gaussian.mean + shift, matrix @ gaussian.cov @ matrix.T)
        for gaussian in model.gaussians
    ]
    return BayesClassifier(gaussians, model.priors)


def create_rotation_matrix(angle):
    return np.array([[np.cos(angle), -np.sin(angle)], [np.sin(angle), np.cos(angle)]])


def compute_scipy_log_joint(model, X):
    densities = [
        multivariate_normal(gaussian.mean, gaussian.cov).logpdf(X) for gaussian in model.gaussians
    ]
    with np.errstate(divide="ignore"):
        return np.column_stack(densities) + np.log(model.priors)


def compute_distance_to_curves(curves, points):
    """Return the distance from each of `points` to the nearest segment of `curves`."""
    starts = np.vstack([curve[:-1] for curve in curves])
    steps = np.vstack([np.diff(curve, axis=0) for curve in curves])
    offsets = points[:, None] - starts
    t = ((offsets * steps).sum(-1) / np.maximum((steps**2).sum(-1), 1e-300)).clip(0, 1)
    return np.linalg.norm(offsets - t[..., None] * steps, axis=-1).min(axis=1)


def is_enclosed(loops, points):
    """Return whether each of `points` is inside the closed `loops`, by the even-odd rule."""
    counts = sum((Path(loop).contains_points(points) for loop in loops), np.zeros(len(points)))
    return counts % 2 == 1


def generate_model(seed, feature_count=4, class_count=3):
    """Generate a model with full, shared or diagonal covariances, by `seed` modulo 3."""
    rng = np.random.default_rng(seed)
    covs = [
        root @ root.T + np.eye(feature_count)
        for root in rng.normal(size=(class_count, feature_count, feature_count))
    ]
    covs = [covs, [covs[0]] * class_count, [np.diag(np.diag(cov)) for cov in covs]][seed % 3]
    return BayesClassifier(
        [Gaussian(rng.normal(size=feature_count), cov) for cov in covs], rng.random(class_count)
    )


def generate_five_feature_model():
    rng = np.random.default_rng(0)
    factors = rng.normal(size=(2, 5, 8))
    return create_model(rng.normal(size=(2, 5)), factors @ factors.mT, [0.3, 0.7])


def generate_dataset(seed, row_count=60, feature_count=3, class_count=3):
    """Generate rows `X` and class indices `y`, with unequal class sizes and covariances."""
    rng = np.random.default_rng(seed)
    y = rng.permutation(np.r_[np.arange(row_count - 10) % class_count, np.zeros(10, int)])
    mixing = rng.normal(size=(class_count, feature_count, feature_count)) / 2 + 2 * np.eye(
        feature_count
    )
    noise = np.matvec(mixing[y], rng.normal(size=(row_count, feature_count)))
    return noise + rng.normal(size=(class_count, feature_count))[y], y
