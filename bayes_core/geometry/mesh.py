"""Triangle meshes for the 3-D surface, refined at each density peak and cut along the borders."""

from collections.abc import Sequence
from itertools import combinations

import numpy as np
from numpy.typing import ArrayLike

from bayes_core.arrays import Array, Indices
from bayes_core.errors import InputError
from bayes_core.geometry.boundary import convert_to_window
from bayes_core.geometry.conic import Conic
from bayes_core.geometry.pairwise_log_odds import PairwiseLogOdds, find_undominated_classes
from bayes_core.geometry.quadratic import solve_quadratic
from bayes_core.geometry.triangles import Mesh
from bayes_core.model.classifier import BayesClassifier, validate_model
from bayes_core.model.gaussian import Gaussian

MAX_CLASS_COUNT = 4
# Grid line offsets from a class's mean, in σ. They are densest where the density is most curved.
GRID_SIGMAS = np.sinh(np.linspace(-1.2, 1.2, 25)) * 2.8
# Evenly spaced grid lines across the whole window, per axis.
BACKGROUND_LINE_COUNT = 19
# A class with a higher correlation in the grid's axes can fall between grid lines, so the mesh is
# refined around it.
MAX_GRID_CORRELATION = 0.6
# Refinement stops at this many points, so that the later cuts still fit 16-bit indices.
MAX_REFINED_POINT_COUNT = 20_000
# Log-odds at which to cut, one list per pass. Between them, the highest posterior is linear to
# within 0.02. A pass splits an edge only once, so its levels lie between the previous pass's.
POSTERIOR_LEVELS = ([2.5], [1.2, 5.0])


def build_region_meshes(
    model: BayesClassifier, xlim: ArrayLike, ylim: ArrayLike, posterior: bool = False
) -> list[Mesh]:
    """Triangulate each class's decision region within a window.

    Every class's density peak is resolved, however narrow or correlated.

    Parameters
    ----------
    model : BayesClassifier
        Two to four classes on two features.
    xlim, ylim : array_like of shape (2,)
        The limits of the window on each axis.
    posterior : bool
        Whether to also resolve the rise of the highest posterior away from each border.

    Returns
    -------
    list of Mesh
        One per class. It is empty for a class that is predicted nowhere in the window.
    """
    class_count = len(validate_model(model, "A surface", feature_count=2).labels)
    if class_count > MAX_CLASS_COUNT:
        raise InputError(
            f"A surface takes up to {MAX_CLASS_COUNT} classes, but `model` has {class_count}. "
            "Select them with model.subset."
        )
    window = convert_to_window(xlim, ylim)
    class_indices, boundaries = find_undominated_classes(model)
    axes, correlations = _select_grid_axes(model)
    centres = [boundary.centre for boundary in boundaries.values()]
    mesh = _clip_to_window(_build_grid(model, centres, axes, window), window)
    pairwise_log_odds = PairwiseLogOdds(model, class_indices, window)
    correlated_gaussians = [
        gaussian
        for gaussian, correlation in zip(model.gaussians, correlations, strict=True)
        if correlation > MAX_GRID_CORRELATION
    ]
    if correlated_gaussians:
        mesh = _refine_mesh(mesh, correlated_gaussians, pairwise_log_odds)
    for first, second in combinations(range(len(class_indices)), 2):
        mesh = _cut_at_border(mesh, pairwise_log_odds, first, second)
    if posterior and len(class_indices) > 1:
        for levels in POSTERIOR_LEVELS:
            mesh = _cut_at_margins(mesh, pairwise_log_odds, np.array(levels))
    triangle_scores = mesh.sum_vertex_values(pairwise_log_odds.compute_scores(mesh.points))
    triangle_classes = np.take(class_indices, triangle_scores.argmax(axis=1))
    return [mesh.select_triangles(triangle_classes == k) for k in range(class_count)]


def _select_grid_axes(model: BayesClassifier) -> tuple[Array, Array]:
    """Return the pair-diagonalizing axes that best decorrelate all classes, and each |ρ|."""
    pairs = (BayesClassifier(pair) for pair in combinations(model.gaussians, 2))
    axes = np.array([Conic.from_model(pair).axes for pair in pairs])
    factors = np.linalg.inv(axes)[:, None] @ model.cholesky_factors
    first, second = np.moveaxis(factors / np.linalg.norm(factors, axis=-1, keepdims=True), 2, 0)
    correlations = np.abs(np.vecdot(first, second))
    best_index = np.prod(1 - correlations**2, axis=1).argmax()
    return axes[best_index], correlations[best_index]


def _build_grid(model: BayesClassifier, centres: list[Array], axes: Array, window: Array) -> Mesh:
    """Build a grid in `axes` that covers `window`, with extra lines at each class's GRID_SIGMAS."""
    origin, inverse_axes = model.gaussians[0].mean, np.linalg.inv(axes)
    corners = np.array([[x, y] for x in window[:, 0] for y in window[:, 1]])
    corner_coordinates = inverse_axes @ (corners - origin).T
    # Grid lines pass through every mean and every conic's centre, so that no peak or small region
    # falls between them.
    required_ticks = inverse_axes @ (np.array([*model.means, *centres]) - origin).T
    sigmas = np.array([np.hypot(*(inverse_axes @ L).T) for L in model.cholesky_factors]).T
    lines = []
    for axis_corners, axis_ticks, axis_sigmas in zip(
        corner_coordinates, required_ticks, sigmas, strict=True
    ):
        low, high = axis_corners.min(), axis_corners.max()
        class_tick_sets = axis_ticks[: len(axis_sigmas), None] + axis_sigmas[:, None] * GRID_SIGMAS
        tick_sets = [np.linspace(low, high, BACKGROUND_LINE_COUNT), *class_tick_sets]
        ticks = np.empty(0)
        # From widest to narrowest, each set of ticks replaces the earlier ticks in its range.
        for finer_ticks in sorted(tick_sets, key=lambda tick_set: tick_set[0] - tick_set[-1]):
            ticks = np.concatenate(
                [ticks[(ticks < finer_ticks[0]) | (ticks > finer_ticks[-1])], finer_ticks]
            )
        lines.append(np.unique(np.concatenate([ticks, axis_ticks, [low, high]]).clip(low, high)))
    mesh = Mesh.from_grid(np.stack(np.meshgrid(*lines, indexing="ij"), axis=-1))
    return Mesh(origin + mesh.points @ axes.T, mesh.triangles)


def _clip_to_window(mesh: Mesh, window: Array) -> Mesh:
    for axis in (0, 1):
        for limit, inward_sign in zip(window[:, axis], (1, -1), strict=True):
            mesh = _clip_to_half_plane(mesh, axis, limit, inward_sign)
    return mesh.select_triangles(np.ones(len(mesh.triangles), dtype=bool))


def _clip_to_half_plane(mesh: Mesh, axis: int, limit: float, inward_sign: int) -> Mesh:
    signed_distances = inward_sign * (mesh.points[:, axis] - limit)
    if signed_distances.min() >= 0:
        return mesh
    mesh = mesh.split_edges_between(
        signed_distances >= 0,
        lambda i, j: signed_distances[i] / (signed_distances[i] - signed_distances[j]),
    )
    is_outside = np.zeros(len(mesh.points))
    is_outside[: len(signed_distances)] = signed_distances < 0
    return Mesh(mesh.points, mesh.triangles[mesh.sum_vertex_values(is_outside) == 0])


def _refine_mesh(
    mesh: Mesh, gaussians: Sequence[Gaussian], pairwise_log_odds: PairwiseLogOdds
) -> Mesh:
    """Repeatedly split the edges that skip a density peak or a thin region."""
    checked_count = 0
    while checked_count < len(mesh.points) < MAX_REFINED_POINT_COUNT:

        def find_split_fractions(
            starts: Indices, stops: Indices, points: Array = mesh.points
        ) -> Array:
            fractions = _find_region_splits(
                pairwise_log_odds.compute_segment_scores(points[starts], points[stops])
            )
            for gaussian in gaussians:
                peak_fractions = _find_peak_splits(
                    gaussian.whiten(points[starts]), gaussian.whiten(points[stops])
                )
                fractions = np.where(np.isnan(peak_fractions), fractions, peak_fractions)
            return fractions

        mesh, checked_count = (
            mesh.split_new_edges(checked_count, find_split_fractions),
            len(mesh.points),
        )
    return mesh


def _find_peak_splits(starts: Array, stops: Array) -> Array:
    """Return the split fraction of each whitened edge that is too long near the peak, else NaN."""
    (x, y), (dx, dy) = starts.T, (stops - starts).T
    length = np.maximum(np.sqrt(dx * dx + dy * dy), 1e-100)
    nearest_fractions = (-(x * dx + y * dy) / length**2).clip(0, 1)
    squared_distances = (x + nearest_fractions * dx) ** 2 + (y + nearest_fractions * dy) ** 2
    is_too_long = (squared_distances < 3.6**2) & (length > 0.7 + squared_distances / 9)
    # Split at the point nearest the peak, but at least 2σ or 40 % of the edge from either end.
    end_margins = np.minimum(0.4, 2 / length)
    return np.where(is_too_long, nearest_fractions.clip(end_margins, 1 - end_margins), np.nan)


def _find_region_splits(scores: Array) -> Array:
    """Return where another class dominates inside an edge whose ends share a class, else NaN."""
    start_classes, stop_classes = scores[2].argmax(axis=1), scores.sum(axis=0).argmax(axis=1)
    edge_indices = np.arange(len(start_classes))
    a, b, c = scores - scores[:, edge_indices, start_classes, None]
    with np.errstate(all="ignore"):
        t = -b / (2 * a)
        is_dominant = (t > 0) & (t < 1) & (c + b * t / 2 > 0.5)
    return np.where(
        is_dominant.any(axis=1) & (start_classes == stop_classes),
        t[edge_indices, is_dominant.argmax(axis=1)],
        np.nan,
    )


def _cut_at_border(mesh: Mesh, pairwise_log_odds: PairwiseLogOdds, first: int, second: int) -> Mesh:
    """Cut along a pair's whole boundary, dominated parts too, so that regions share vertices."""
    scores = pairwise_log_odds.compute_scores(mesh.points)

    def find_split_fractions(starts: Indices, stops: Indices) -> Array:
        coefficients = pairwise_log_odds.compute_segment_scores(
            mesh.points[starts], mesh.points[stops]
        )
        return _find_unit_root(*(coefficients[..., first] - coefficients[..., second]))

    return mesh.split_edges_between(scores[:, first] >= scores[:, second], find_split_fractions)


def _cut_at_margins(mesh: Mesh, pairwise_log_odds: PairwiseLogOdds, levels: Array) -> Mesh:
    """Cut where the log-odds between the two most probable classes equal each of `levels`."""
    scores = pairwise_log_odds.compute_scores(mesh.points)
    second_scores, top_scores = np.sort(scores, axis=1)[:, -2:].T
    bands = np.searchsorted(levels, top_scores - second_scores)

    def find_split_fractions(starts: Indices, stops: Indices) -> Array:
        edge_indices = np.arange(len(starts))
        higher_ends = np.where(bands[starts] > bands[stops], starts, stops)
        coefficients = pairwise_log_odds.compute_segment_scores(
            mesh.points[starts], mesh.points[stops]
        )
        top_classes = scores[higher_ends].argmax(axis=1)
        lower_end_scores = scores[starts + stops - higher_ends]
        lower_end_scores[edge_indices, top_classes] = -np.inf
        a, b, c = (
            coefficients[:, edge_indices, top_classes]
            - coefficients[:, edge_indices, lower_end_scores.argmax(axis=1)]
        )
        return _find_unit_root(a, b, c - levels[bands[higher_ends] - 1])

    return mesh.split_edges_between(bands, find_split_fractions)


def _find_unit_root(a: Array, b: Array, c: Array) -> Array:
    """Return the root in [0, 1] of a·t² + b·t + c, which changes sign on that interval."""
    low, high = solve_quadratic(a, b, c)
    t = np.where(np.abs(low - 0.5) < np.abs(high - 0.5), low, high)
    # Rounding can move a root at an end out of range. Then use the end with the least |value|.
    return np.where((t >= 0) & (t <= 1), t, np.abs(c) > np.abs(a + b + c))
