"""The decision map: the classes' regions over one or two axes, with training or test rows."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from bayes_core import BayesClassifier, LinearClassifier, decision_regions
from bayes_core.analysis.projection import embed_in_plane
from bayes_core.arrays import Array, Indices
from bayes_core.model.threshold import DEFAULT_THRESHOLD, apply_threshold
from bayes_core.text import format_list
from bayes_ui.framework.models import LOGISTIC_MODEL
from bayes_ui.host.analysis.dataset_analysis import (
    DatasetAnalysis,
    FitOptions,
    cache_per_analysis,
    sample_plotted_rows,
)
from bayes_ui.host.analysis.evaluation import evaluate_model
from bayes_ui.host.analysis.logistic_baseline import fit_logistic_to_map
from bayes_ui.host.analysis.map_fitting import build_map_axes, fit_map_model, is_map_lossless
from bayes_ui.host.analysis.views.axis_descriptions import format_axis_captions
from bayes_ui.host.analysis.views.compared_models import (
    LOGISTIC_NAME,
)
from bayes_ui.markup.name_shortening import shorten_names
from bayes_ui.penguins.map_axes import MapAxes
from bayes_ui.penguins.state import Keys, RowSet
from bayes_ui.penguins.terminology import describe_threshold, format_standalone_label
from bayes_ui.plotting.label_placement import FONT_SIZE, LabelPlacer
from bayes_ui.plotting.svg import Marker, create_outline_marker, estimate_text_width
from bayes_ui.plotting.svg_plot import SvgPlot
from bayes_ui.plotting.theme import CIRCLE, FOREGROUND, get_class_color
from bayes_ui.plotting.viewport import LEFT, PLOT_HEIGHT, PLOT_WIDTH, TOP, Viewport

MAX_THICK_RINGS = 40  # more misclassified rows get thin rings, which obscure less of the map
# More rings or ellipses than these would hide the borders.
MAX_RINGS, MAX_CLASSES_WITH_ELLIPSES = 80, 4
MAX_CROWDED_LABEL_LENGTH = 16
_THICK_RING = create_outline_marker(CIRCLE, 7.5)
_THIN_RING = Marker(CIRCLE * 6, f"fill:none;stroke:{FOREGROUND};stroke-width:.8")
_LABEL_GRID = np.mgrid[LEFT + 30 : LEFT + PLOT_WIDTH : 14, TOP + 18 : TOP + PLOT_HEIGHT - 9 : 14]
_LABEL_CANDIDATES = _LABEL_GRID.reshape(2, -1).T.astype(float)  # in pixels


@dataclass(frozen=True)
class MapView:
    """What a map shows besides its model."""

    row_set: RowSet = "training"
    threshold: float = DEFAULT_THRESHOLD
    has_logistic_borders: bool = False


@dataclass(frozen=True, eq=False)
class DecisionMap:
    plot: SvgPlot
    axes: MapAxes
    view: MapView
    model: BayesClassifier  # of the map's coordinates, without the threshold
    error_count: int  # of that model with the threshold, on the rows of `view.row_set`
    omits_rings: bool  # whether too many of the plotted rows are misclassified to ring them
    outside_count: int  # of the plotted rows: only the training rows determine the viewport
    description: str = ""


class _MapPoints(NamedTuple):
    coordinates: Array
    codes: Indices
    is_ringed: NDArray[np.bool_]


@cache_per_analysis
def build_decision_map(
    analysis: DatasetAnalysis, options: FitOptions, axis_keys: Keys, view: MapView
) -> DecisionMap:
    """Raise InputError if the model cannot be fitted."""
    axes, rows = build_map_axes(analysis, options, axis_keys), analysis.get_rows(view.row_set)
    model = fit_map_model(analysis, options, axes)
    coordinates, plotted_rows = axes.project_rows(rows.X), sample_plotted_rows(rows.codes)
    predicted = apply_threshold(model, view.threshold).predict_indices(coordinates)
    is_misclassified = predicted != rows.codes
    omits_rings = bool(is_misclassified[plotted_rows].sum() > MAX_RINGS)

    captions = (
        format_axis_captions(analysis, options) if axes.projection else analysis.feature_names
    )
    training_points = axes.project_rows(analysis.training.X[analysis.plotted_row_indices])
    plot = _create_plot(model, training_points, [captions[key] for key in axis_keys])
    low, high = np.transpose(plot.limits)[:, : model.dimension]
    is_inside = ((low <= coordinates[plotted_rows]) & (coordinates[plotted_rows] <= high)).all(
        axis=1
    )
    drawn = plotted_rows[is_inside]
    is_ringed = is_misclassified[drawn] & (not omits_rings)
    points = _MapPoints(coordinates[drawn], rows.codes[drawn], is_ringed)
    logistic = None
    if view.has_logistic_borders:
        logistic = apply_threshold(
            fit_logistic_to_map(analysis, options, axis_keys), view.threshold
        )
    _draw_map(plot, model, view.threshold, points, logistic)
    error_count, outside_count = int(is_misclassified.sum()), int((~is_inside).sum())
    decision_map = DecisionMap(plot, axes, view, model, error_count, omits_rings, outside_count)
    return replace(decision_map, description=_describe_map(analysis, options, decision_map))


def _describe_map(analysis: DatasetAnalysis, options: FitOptions, decision_map: DecisionMap) -> str:
    axes, view, error_count = decision_map.axes, decision_map.view, decision_map.error_count
    names, feature_count = format_list(axes.names), len(analysis.feature_keys)
    features = f"all {feature_count} features" if feature_count > 2 else "the features"
    subject, comparison = "The map", ""
    if not is_map_lossless(analysis, options, axes):
        subject = f"From {names} alone, the map"
        if axes.projection and options.covariance == "diagonal":
            evaluation = evaluate_model(analysis, options, view.row_set, view.threshold)
            subject = f"Refitted to {names}, Naive Bayes"
            comparison = f", against {evaluation.error_count:,} on {features}"
    elif axes.projection:
        comparison = f", exactly as the model does on {features}"
    rows = analysis.describe_rows(view.row_set)
    is_sampled = bool(analysis.describe_sample(view.row_set))
    has_all_rings = error_count and not (is_sampled or decision_map.omits_rings)
    errors = f"misclassifies {error_count:,} of {rows}{' (ringed)' if has_all_rings else ''}"
    symbols = describe_map_symbols(analysis, [decision_map])
    if view.threshold != DEFAULT_THRESHOLD:
        symbols = f"{describe_threshold(analysis.class_names[1], view.threshold)} {symbols}"
    return f"{subject} {errors}{comparison}. {symbols}".strip()


def describe_map_symbols(analysis: DatasetAnalysis, maps: Sequence[DecisionMap]) -> str:
    """Explain the ellipses, points and rings of `maps`, which have the same axes and rows."""
    if not maps:
        return ""
    sentences, omissions = [], [decision_map.omits_rings for decision_map in maps]
    if len(maps[0].axes.keys) == 1:
        sentences.append(
            "Only the curves’ heights have a meaning: the points are spread out to be seen."
        )
    elif len(analysis.class_keys) <= MAX_CLASSES_WITH_ELLIPSES:
        sentences.append("Ellipses are at 1σ and 2σ.")
    if sample_note := analysis.describe_sample(maps[0].view.row_set):
        sentences.append(sample_note)
        if not all(omissions):
            sentences.append("The misclassified among them are ringed.")
    if any(omissions):
        sentences.append(f"A map that would need over {MAX_RINGS} rings has none.")
    if count := maps[0].outside_count:
        terminology = analysis.terminology
        rows = f"{terminology.row_noun} lies" if count == 1 else f"{terminology.row_plural} lie"
        sentences.append(f"{count:,} {rows} outside the map.")
    has_overlay = any(decision_map.view.has_logistic_borders for decision_map in maps)
    if has_overlay and len(analysis.feature_keys) > 2:
        sentences.append("The logistic borders are fitted to these two axes alone.")
    return " ".join(sentences)


def fit_viewport_to_points(points: Array) -> Viewport:
    """Give a constant column a nonzero range: a model with shrinkage can be fitted to one."""
    magnitudes: Array = np.maximum(abs(points[0]), 1)
    padding = np.where(np.ptp(points, axis=0) == 0, magnitudes, 0)
    padded_points = np.vstack([points, points[0] - padding, points[0] + padding])
    return Viewport.from_points(padded_points, margin=1.2)


def add_training_points(
    plot: SvgPlot, analysis: DatasetAnalysis, points: Array, size: float = 3.6
) -> None:
    """`points` has a position for each of `analysis.plotted_row_indices`."""
    codes = analysis.training.codes[analysis.plotted_row_indices]
    for class_index, name in enumerate(analysis.class_names):
        plot.add_class_points(points[codes == class_index], class_index, name, size)


def _create_plot(model: BayesClassifier, training_points: Array, axis_titles: list[str]) -> SvgPlot:
    """With one feature, the vertical axis is prior × density."""
    if model.dimension == 2:
        return SvgPlot(fit_viewport_to_points(training_points), *axis_titles)
    corners = np.array([[training_points.min(), 0], [training_points.max(), _compute_peak(model)]])
    return SvgPlot(fit_viewport_to_points(corners), axis_titles[0], "Prior × density")


def _compute_peak(model: BayesClassifier) -> float:
    return float(np.exp(model.compute_log_joint(model.means)).max())


def _draw_map(
    plot: SvgPlot,
    model: BayesClassifier,
    threshold: float,
    rows: _MapPoints,
    logistic: LinearClassifier | None,
) -> None:
    points, rule = rows.coordinates, apply_threshold(model, threshold)
    if model.dimension == 1:  # each row is at a random height under its own class's curve
        heights = np.exp(model.compute_log_joint(points)[np.arange(len(points)), rows.codes])
        points = np.c_[points, heights * np.random.default_rng(0).random(len(points))]
        rule = embed_in_plane(rule, _compute_peak(model) ** 2)
    placer, regions = LabelPlacer(plot), decision_regions(rule, *plot.limits)
    borders = regions.border_curves
    plot.add_regions(regions, opacity=0.14)
    for class_index, name in enumerate(model.labels):
        plot.add_class_points(points[rows.codes == class_index], class_index, name)
    for class_index, gaussian in enumerate(model.gaussians):
        if model.dimension == 1:
            x = gaussian.colorize(np.linspace(-5, 5, 101)[:, None])
            curve = np.c_[x, np.exp(model.compute_log_joint(x)[:, class_index])]
            plot.add_lines([curve], "density", stroke=get_class_color(class_index), width=2.6)
            placer.avoid_curves([curve])
        elif len(model.labels) <= MAX_CLASSES_WITH_ELLIPSES:
            plot.add_ellipses(gaussian, class_index)
            placer.avoid_curves([gaussian.compute_ellipse(1), gaussian.compute_ellipse(2)])
    plot.add_lines(borders, "boundary", "Decision boundary", width=2.6)
    if logistic:
        borders += _add_logistic_borders(plot, logistic)
    ring = _THICK_RING if rows.is_ringed.sum() <= MAX_THICK_RINGS else _THIN_RING
    plot.add_markers(points[rows.is_ringed], ring, "Misclassified" if rows.is_ringed.any() else "")
    placer.avoid_curves(borders)
    for pixel in plot.viewport.to_pixels(points):
        placer.avoid_box(pixel, 14, 14)
    _label_regions(placer, rule, list(model.labels), borders)


def _add_logistic_borders(plot: SvgPlot, model: LinearClassifier) -> list[Array]:
    coefficients = np.pad(model.coefficients, [(0, 0), (0, 2 - model.dimension)])
    regions = decision_regions(LinearClassifier(coefficients, model.intercepts), *plot.limits)
    borders = regions.border_curves
    plot.add_lines(
        borders,
        "logistic",
        LOGISTIC_NAME,
        stroke=LOGISTIC_MODEL.color,
        width=4,
        dash=LOGISTIC_MODEL.dash,
    )
    return borders


def _label_regions(
    placer: LabelPlacer, model: BayesClassifier, class_names: list[str], borders: list[Array]
) -> None:
    """Name each region in a free area. Failing that, shorten the name, and then cover points."""
    labels = [format_standalone_label(name) for name in class_names]
    short_names = shorten_names(class_names, MAX_CROWDED_LABEL_LENGTH)
    placed_labels = placer.plot.text_labels

    def list_unplaced_names() -> list[str]:
        texts = {label.text for label in placed_labels}
        pairs = zip(labels, short_names, strict=True)
        return ["" if {label, name} & texts else name for label, name in pairs]

    placer.label_regions(model, labels, _LABEL_CANDIDATES, (6, 12), prefer_near_mean=True)
    placer.label_regions(
        model, list_unplaced_names(), _LABEL_CANDIDATES, (6, 12), prefer_near_mean=True
    )
    placer = LabelPlacer(placer.plot)
    placer.avoid_curves(borders)
    for label in placed_labels:
        width = estimate_text_width(label.text, FONT_SIZE)
        placer.avoid_box((label.x, label.y - FONT_SIZE / 3), width + FONT_SIZE, FONT_SIZE)
    placer.label_regions(
        model, list_unplaced_names(), _LABEL_CANDIDATES, (2, 7), prefer_near_mean=True
    )
