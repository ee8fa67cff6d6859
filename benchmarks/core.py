"""Benchmarks of `bayes_core` against its peers. Each yields a table header, then its rows."""

import time
import tracemalloc
import warnings
from functools import partial

import gx2
import numpy as np
from matplotlib.backends.backend_agg import FigureCanvasAgg
from matplotlib.figure import Figure
from sklearn.discriminant_analysis import LinearDiscriminantAnalysis, QuadraticDiscriminantAnalysis
from sklearn.inspection import DecisionBoundaryDisplay
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import LeaveOneOut, cross_val_predict
from sklearn.naive_bayes import GaussianNB
from sklearn.preprocessing import StandardScaler
from threadpoolctl import threadpool_limits

from bayes_core import (
    bayes_error,
    class_errors,
    decision_boundary,
    decision_regions,
    fit,
    fit_logistic,
    from_sklearn,
    leave_one_out,
    load_dataset,
    reject_option,
)
from bayes_core.analysis.reject import compute_reject_band
from bayes_core.analysis.sample_errors import compute_sample_errors
from bayes_core.analysis.sampling import (
    MODEL_KINDS,
    compute_fitted_curves,
    draw_sample,
    fit_sample,
    simulate_true_errors,
)
from bayes_core.analysis.separability import is_linearly_separable
from bayes_core.geometry.mesh import build_region_meshes
from bayes_ui import plot
from tests.scenes import (
    EDGE_CASE_SCENES,
    REFERENCE_SCENES,
    compute_distance_to_curves,
    create_model,
)

SKLEARN_ESTIMATORS = {
    "diagonal": lambda **options: GaussianNB(var_smoothing=0, **options),
    "shared": LinearDiscriminantAnalysis,
    "full": QuadraticDiscriminantAnalysis,
}
# Rows, features, classes.
SHAPES = [
    *((300, 2, 2), (300, 4, 3), (300, 10, 20), (300, 50, 2), (2000, 50, 20), (10_000, 10, 5)),
    *((200_000, 2, 20), (200_000, 20, 5), (1_000_000, 2, 2), (1_000_000, 50, 2)),
    (1_000_000, 50, 20),
]
# Rows, features, classes, and the distance between the means in σ. At 7, classes barely overlap.
LOGISTIC_SHAPES = [
    *((40, 2, 2, 2), (300, 4, 3, 2), (300, 10, 20, 2), (40, 100, 2, 2), (100, 1000, 3, 2)),
    *((2000, 50, 20, 2), (3000, 100, 30, 7), (10_000, 10, 5, 2), (40_000, 2, 4, 2)),
    *((20_000, 100, 30, 2), (60_000, 100, 2, 2), (200_000, 2, 2, 2), (200_000, 10, 3, 2)),
    *((200_000, 20, 5, 2), (200_000, 100, 30, 2)),
]
# The error of the standardized coefficients, as a fraction of the largest.
LOGISTIC_ACCURACY = 1e-5


def measure_best_times(*functions, min_duration=1.5):
    """Return each function's best time in seconds. Calls alternate, so machine load affects all."""
    best_times, start = np.full(len(functions), np.inf), time.perf_counter()
    while np.isinf(best_times).any() or time.perf_counter() - start < min_duration:
        for index, function in enumerate(functions):
            call_start = time.perf_counter()
            function()
            best_times[index] = min(best_times[index], time.perf_counter() - call_start)
    return best_times


def generate_dataset(row_count, feature_count, class_count):
    rng = np.random.default_rng(row_count + feature_count + class_count)
    y = rng.permutation(np.arange(row_count) % class_count)
    noise = rng.normal(size=(row_count, feature_count)) * rng.uniform(0.5, 2, feature_count)
    return noise + rng.normal(size=(class_count, feature_count))[y] / 2, y


def benchmark_fit():
    yield "Rows × features × classes", "Naive", "Shared", "Full"

    def format_speedup(X, y, covariance):
        core_time, sklearn_time = measure_best_times(
            lambda: fit(X, y, covariance).posterior(X),
            lambda: SKLEARN_ESTIMATORS[covariance]().fit(X, y).predict_proba(X),
        )
        times = f"{core_time * 1e3:,.1f} against {sklearn_time * 1e3:,.1f} ms"
        return f"{sklearn_time / core_time:.1f}× ({times})"

    for shape in SHAPES:
        X, y = generate_dataset(*shape)
        yield (
            " × ".join(f"{size:,}" for size in shape),
            *(format_speedup(X, y, covariance) for covariance in SKLEARN_ESTIMATORS),
        )


def benchmark_leave_one_out():
    yield "Model", "Ours (ms)", "scikit-learn (ms)", "Ratio", "Same answers, of 500"
    X, y = generate_dataset(500, 5, 3)

    def measure_row(covariance):
        predictions = {}
        estimator = SKLEARN_ESTIMATORS[covariance](priors=np.bincount(y) / len(y))
        (core_time,) = measure_best_times(
            lambda: predictions.update(core=leave_one_out(X, y, covariance)), min_duration=0.3
        )
        (sklearn_time,) = measure_best_times(
            lambda: predictions.update(sklearn=cross_val_predict(estimator, X, y, cv=LeaveOneOut()))
        )
        match_count = (predictions["core"] == predictions["sklearn"]).sum()
        return (
            covariance,
            f"{core_time * 1e3:.2f}",
            f"{sklearn_time * 1e3:,.0f}",
            f"{sklearn_time / core_time:,.0f}×",
            match_count,
        )

    yield from map(measure_row, SKLEARN_ESTIMATORS)


def benchmark_missing_values():
    yield "Model", "Complete rows (ms)", "With 10 % missing (ms)", "Ratio"
    X, y = generate_dataset(5000, 50, 5)
    incomplete = np.where(np.random.default_rng(0).random(X.shape) < 0.1, np.nan, X)

    def measure_row(covariance):
        model = fit(X, y, covariance)
        complete_time, incomplete_time = (
            measure_best_times(lambda: model.posterior(X), lambda: model.posterior(incomplete))
            * 1e3
        )
        return (
            covariance,
            f"{complete_time:.2f}",
            f"{incomplete_time:.2f}",
            f"{incomplete_time / complete_time:.1f}×",
        )

    yield from map(measure_row, SKLEARN_ESTIMATORS)


def benchmark_shrinkage():
    """Compare times only, because scikit-learn has a different shrinkage target."""
    yield "Model", "Work", "Ours (ms)", "scikit-learn (ms)", "Ratio"
    X, y = generate_dataset(300, 30, 3)
    estimators = {
        "shared": LinearDiscriminantAnalysis(solver="lsqr", shrinkage=0.1),
        "full": QuadraticDiscriminantAnalysis(reg_param=0.1),
    }

    def measure_rows(covariance):
        estimator = estimators[covariance]
        comparisons = {
            "fit and posterior": (
                lambda: fit(X, y, covariance, shrinkage=0.1).posterior(X),
                lambda: estimator.fit(X, y).predict_proba(X),
            ),
            "leave-one-out": (
                lambda: leave_one_out(X, y, covariance, shrinkage=0.1),
                lambda: cross_val_predict(estimator, X, y, cv=LeaveOneOut()),
            ),
        }
        for operation, functions in comparisons.items():
            core_time, sklearn_time = measure_best_times(*functions) * 1e3
            yield (
                covariance,
                operation,
                f"{core_time:.2f}",
                f"{sklearn_time:,.1f}",
                f"{sklearn_time / core_time:,.1f}×",
            )

    for covariance in estimators:
        yield from measure_rows(covariance)


def generate_overlapping_dataset(row_count, feature_count, class_count, distance):
    rng = np.random.default_rng(row_count + feature_count + class_count)
    y = rng.permutation(np.arange(row_count) % class_count)
    means = rng.normal(size=(class_count, feature_count)) * distance / np.sqrt(2 * feature_count)
    X = rng.normal(size=(row_count, feature_count))
    X += means[y]
    return X, y


def fit_sklearn_logistic(X, y, solver, tolerance):
    """Minimize the objective of `fit_logistic`, and return the standardized coefficients."""
    alpha = 1e-4 / 2 if y.max() == 1 else 1e-4
    estimator = LogisticRegression(alpha=alpha, solver=solver, tol=tolerance, max_iter=1000)
    with warnings.catch_warnings(action="ignore"):  # the caller checks convergence
        return estimator.fit(StandardScaler().fit_transform(X), y).coef_


def find_fastest_sklearn_solver(X, y):
    """Return the solver and tolerance that reach LOGISTIC_ACCURACY in the least time."""
    expected = fit_logistic(X, y).coefficients * X.std(axis=0)
    expected = expected[1:] - expected[0] if len(expected) == 2 else expected
    # The others take minutes on large problems, and "sag" and "saga" on all of these.
    solvers = ["newton-cg", "lbfgs"]
    solvers += ["newton-cholesky", "newton-cd-gram"] * (expected.size <= 500)
    solvers += ["newton-cd"] * (X.size * len(expected) <= 500_000)
    best_time, best_options = np.inf, None
    for solver in solvers:
        for tolerance in 10.0 ** -np.arange(4, 15):
            start = time.perf_counter()
            error = np.abs(fit_sklearn_logistic(X, y, solver, tolerance) - expected).max()
            if (duration := time.perf_counter() - start) > 2 * best_time:
                break
            if error <= LOGISTIC_ACCURACY * np.abs(expected).max():
                if duration < 0.5:
                    refit = partial(fit_sklearn_logistic, X, y, solver, tolerance)
                    (duration,) = measure_best_times(refit, min_duration=0.2)
                if duration < best_time:
                    best_time, best_options = duration, (solver, tolerance)
                break
    return best_options


def benchmark_logistic():
    """Both times include standardizing the features, on one thread."""
    yield "Rows × features × classes", "Ours (ms)", "scikit-learn (ms)", "Its solver", "Ratio"

    @threadpool_limits.wrap(limits=1)
    def measure_row(name, X, y):
        solver, tolerance = find_fastest_sklearn_solver(X, y)
        core_time, sklearn_time = 1e3 * measure_best_times(
            lambda: fit_logistic(X, y), lambda: fit_sklearn_logistic(X, y, solver, tolerance)
        )
        ratio = f"{sklearn_time / core_time:.1f}×"
        return name, f"{core_time:,.1f}", f"{sklearn_time:,.1f}", solver, ratio

    for name in ("iris", "wine", "cancer"):
        table = load_dataset(name)
        yield measure_row(name, table.iloc[:, :-1].to_numpy(), table.iloc[:, -1].factorize()[0])
    for *shape, distance in LOGISTIC_SHAPES:
        name = " × ".join(f"{size:,}" for size in shape)
        yield measure_row(name, *generate_overlapping_dataset(*shape, distance))


def benchmark_logistic_memory():
    yield "Rows × features × classes", "Distance (σ)", "Peak beyond the data (MB)"
    shapes = (200_000, 20, 2), (200_000, 100, 2), (60_000, 100, 30), (200_000, 100, 30)
    for shape in shapes:
        for distance in (2, 7):
            X, y = generate_overlapping_dataset(*shape, distance)
            tracemalloc.start()
            fit_logistic(X, y)
            peak_bytes = tracemalloc.get_traced_memory()[1]
            tracemalloc.stop()
            yield " × ".join(f"{size:,}" for size in shape), distance, f"{peak_bytes / 1e6:.0f}"


def benchmark_any_dimension():
    """gx2 runs with its default tolerance, which is looser than ours."""
    yield "Features", "Covariances", "Ours (ms)", "gx2 (ms)", "Ratio", "Difference"

    @threadpool_limits.wrap(limits=1)
    def measure_row(name, means, covs):
        model, parameters = create_model(means, covs), (means[0], covs[0], means[1], covs[1])

        def compute_with_gx2():
            with warnings.catch_warnings(action="ignore"):
                return gx2.norm_err(*parameters, gx2.norm_class_opt_bd(*parameters))

        core_time, gx2_time = 1e3 * measure_best_times(
            lambda: bayes_error(model), compute_with_gx2, min_duration=0.4
        )
        times = f"{core_time:.2f}", f"{gx2_time:.2f}", f"{gx2_time / core_time:.1f}×"
        return len(covs[0]), name, *times, f"{abs(bayes_error(model) - compute_with_gx2()):.0e}"

    for feature_count in (3, 8, 30, 100):
        rng, identity = np.random.default_rng(feature_count), np.eye(feature_count)
        factors = rng.normal(size=(2, feature_count, 4 * feature_count))
        first, second = factors @ factors.mT / (4 * feature_count)
        means = rng.normal(size=(2, feature_count)) / np.sqrt(feature_count)
        yield measure_row("unrelated", means, [first, second])
        yield measure_row("nested", means, [first, first + second / 2])
        yield measure_row("spherical", means, [identity, 2 * identity])
        yield measure_row("equal", means, [first, first])


def benchmark_samples():
    """A drag refits and scores all four models to a sample with one moved point."""
    yield (
        *("Classes", "Points per class", "Drag (ms)", "20 QDA draws (ms)"),
        *("20 logistic draws (ms)", "Learning curve, one size (ms)"),
    )
    limits, moved = ((-6, 6), (-5, 5)), {(0, 0): (1, 1)}

    def measure_row(model, class_size):
        def refit_sample():
            X, y = draw_sample(model, class_size, 0, 0, moved=moved)
            is_linearly_separable(X, y)
            fits = [fit_sample(model, kind, class_size, 0, 0, moved=moved) for kind in MODEL_KINDS]
            compute_sample_errors(model, fits, X.reshape(-1, class_size, 2))
            decision_regions(fits[-1], *limits)

        times = measure_best_times(
            refit_sample,
            lambda: compute_fitted_curves(model, "full", class_size, 0, 20, *limits),
            lambda: compute_fitted_curves(model, "logistic", class_size, 0, 20, *limits),
            lambda: simulate_true_errors(model, class_size, 0, 120, MODEL_KINDS),
        )
        return len(model.labels), f"{class_size:,}", *(f"{t * 1e3:.1f}" for t in times)

    for class_count in (2, 4):
        for class_size in (3, 20, 1000, 10_000):
            yield measure_row(create_ring_model(class_count), class_size)


def benchmark_reject():
    yield "Classes", "Threshold", "Probabilities (ms)", "Outline (ms)"
    for class_count in (2, 3, 4):
        model = create_ring_model(class_count)
        for threshold in (0.45, 0.6, 0.9):
            times = measure_best_times(
                partial(reject_option, model, threshold),
                partial(compute_reject_band, model, threshold, (-6, 6), (-5, 5)),
                min_duration=0.5,
            )
            yield class_count, threshold, *(f"{t * 1e3:.1f}" for t in times)


def create_ring_model(class_count):
    """Create classes with means on a circle and random covariances."""
    angles = np.arange(class_count) * 2 * np.pi / class_count
    factors = np.eye(2) + np.random.default_rng(class_count).uniform(
        -0.35, 0.35, (class_count, 2, 2)
    )
    return create_model(2.5 * np.c_[np.cos(angles), np.sin(angles)], factors @ factors.mT)


def benchmark_multiclass():
    yield "Classes", "Regions (ms)", "Exact errors (ms)", "Surface mesh (ms)"
    limits = (-6, 6), (-5, 5)

    def measure_row(class_count):
        model = create_ring_model(class_count)
        functions = [lambda: decision_regions(model, *limits), lambda: class_errors(model)]
        functions += [lambda: build_region_meshes(model, *limits)] if class_count <= 4 else []
        return class_count, *[
            *(f"{t * 1e3:.2f}" for t in measure_best_times(*functions, min_duration=0.5)),
            "–",
        ][:3]

    yield from map(measure_row, [2, 3, 4, 10])


def benchmark_plot():
    """Time rendering a fitted QDA and 300 points. scikit-learn uses its default 100 × 100 grid."""
    yield "Classes", "Ours (ms)", "Peer (ms)", "Ratio", "Of each, bare axes (ms)"

    def create_renderer(draw_axes):
        def render_figure():
            canvas = FigureCanvasAgg(Figure())
            draw_axes(canvas.figure.add_subplot())
            canvas.draw()

        return render_figure

    def measure_row(class_count):
        X, y = create_ring_model(class_count).sample(300, 0)
        estimator = QuadraticDiscriminantAnalysis().fit(X, y)

        def draw_with_sklearn(ax):
            DecisionBoundaryDisplay.from_estimator(estimator, X, ax=ax)
            ax.legend(*ax.scatter(*X.T, c=y).legend_elements(), loc="upper right")

        def draw_with_core(ax):
            plot(from_sklearn(estimator), X, y, ax)

        core_time, sklearn_time, empty_axes_time = (
            measure_best_times(
                *map(create_renderer, [draw_with_core, draw_with_sklearn, lambda ax: None])
            )
            * 1e3
        )
        return (
            class_count,
            f"{core_time:.1f}",
            f"{sklearn_time:.1f}",
            f"{sklearn_time / core_time:.1f}×",
            f"{empty_axes_time:.1f}",
        )

    yield from map(measure_row, [2, 4])


def benchmark_boundary():
    yield "Scene", "Ours (ms)", "Peer (ms)", "Ratio", "Our miss", "Peer's miss", "Bayes error (ms)"
    limits, corners = ((-6, 6), (-6, 6)), np.array([[-6, -6], [6, 6]])
    axes = Figure().add_subplot()

    def measure_row(name):
        X, y = draw_sample((REFERENCE_SCENES | EDGE_CASE_SCENES)[name][0], 500, 0)
        model, estimator, results = fit(X, y), QuadraticDiscriminantAnalysis().fit(X, y), {}

        def draw_with_core():
            boundary = decision_boundary(model)
            results.update(case=boundary.case, core=boundary.curves(*limits))

        def draw_with_sklearn():
            display = DecisionBoundaryDisplay.from_estimator(
                estimator, corners, eps=0, plot_method="contour", levels=[0], ax=axes
            )
            results["sklearn"] = [curve for curve in display.surface_.allsegs[0] if len(curve) > 1]
            display.surface_.remove()

        core_time, sklearn_time, error_time = (
            measure_best_times(draw_with_core, draw_with_sklearn, lambda: bayes_error(model)) * 1e3
        )
        expected_points = find_sklearn_boundary_points(estimator, np.vstack(results["core"]))
        deviations = (
            f"{compute_distance_to_curves(results[library], expected_points).max() / 12:.0e}"
            if results[library]
            else "no curve"
            for library in ("core", "sklearn")
        )
        return (
            name,
            f"{core_time:.2f}",
            f"{sklearn_time:.1f}",
            f"{sklearn_time / core_time:.0f}×",
            *deviations,
            f"{error_time:.2f}",
        )

    yield from map(measure_row, ["Linear", "Ellipse", "Hyperbola", "Crossing lines", "speck"])


def find_sklearn_boundary_points(estimator, curve_points):
    """Solve for the zeros of the estimator's decision function on 2,000 horizontal lines."""
    y = np.linspace(curve_points[:, 1].min(), curve_points[:, 1].max(), 2000)
    low, c, high = (estimator.decision_function(np.c_[np.full(2000, x), y]) for x in (-1, 0, 1))
    a, b = (low + high) / 2 - c, (high - low) / 2
    root = np.emath.sqrt(b * b - 4 * a * c)
    x = np.r_[-b + root, -b - root] / (2 * np.r_[a, a])
    return np.c_[x.real, np.r_[y, y]][(x.imag == 0) & (abs(x) < 5.99) & (abs(np.r_[y, y]) < 5.99)]
