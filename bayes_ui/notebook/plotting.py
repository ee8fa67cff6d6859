"""Plotting of a 2-D model's exact regions and ellipses with matplotlib, for notebooks."""

from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.collections import LineCollection
from matplotlib.lines import Line2D
from matplotlib.patches import PathPatch
from matplotlib.path import Path
from numpy.typing import ArrayLike

from bayes_core import BayesClassifier, Gaussian, InputError, decision_regions, from_sklearn
from bayes_core.arrays import (
    Array,
    Indices,
    Rows,
    convert_to_label_vector,
    format_value,
    raise_for_invalid_cells,
)
from bayes_core.model.base_classifier import Classifier, validate_classifier
from bayes_ui.plotting.theme import GREY, get_class_color, get_class_outline
from bayes_ui.plotting.viewport import compute_class_corners

# Disable math parsing, so that a $ in a user's label is drawn literally.
PLAIN_TEXT_OPTIONS: dict[str, Any] = {"parse_math": False, "usetex": False}
# The default axis limits include this many σ around each mean.
VIEW_SIGMAS = 2.5


def plot(
    model: Any,
    X: Rows | None = None,
    y: ArrayLike | None = None,
    ax: Axes | None = None,
) -> Axes:
    """Draw a model's decision regions and borders, and any Gaussians' means and ellipses.

    Parameters
    ----------
    model : BayesClassifier, LinearClassifier or scikit-learn estimator
        Any number of classes on two features. An estimator is converted by `from_sklearn`.
    X : array_like or data frame of shape (n_samples, 2), optional
        Points to draw. Rows with a missing value are skipped.
    y : array_like of shape (n_samples,), optional
        The label of each point, which sets its colour and marker.
    ax : matplotlib.axes.Axes, optional
        Limits that are already set are kept. The default is the axes of a new figure.

    Returns
    -------
    matplotlib.axes.Axes
        The axes that were drawn on.

    Raises
    ------
    InputError
        If `model` does not have two features, or `X` or `y` does not match it, or if a linear
        classifier has neither `X` nor limits on `ax`.
    """
    model = from_sklearn(model) if hasattr(model, "get_params") else model
    validate_classifier(model, "A plot", feature_count=2)
    points, class_indices = _convert_points(model, X, y)
    if not (ax is None or isinstance(ax, Axes)):
        raise InputError(f"`ax` must be a matplotlib Axes or None, got {format_value(ax)}.")
    visible_points = _find_visible_points(model, points, ax)
    if ax is None:
        from matplotlib import pyplot  # imported late, because it starts a GUI backend

        ax = pyplot.subplots(layout="constrained")[1]
    _set_limits(ax, visible_points)
    _draw_regions(ax, model)
    if class_indices is None:
        ax.plot(*points.T, ".", color=GREY, alpha=0.7)
    handles = []
    for index in range(len(model.labels)):
        if class_indices is not None:
            ax.plot(
                *points[class_indices == index].T,
                markeredgewidth=0,
                alpha=0.7,
                **_get_marker_style(index, 4),
            )
        if isinstance(model, BayesClassifier):
            _draw_gaussian(ax, model.gaussians[index], index)
        handles.append(Line2D([], [], markeredgecolor="white", **_get_marker_style(index, 10)))
    _add_labels(ax, model, handles)
    return ax


def _draw_gaussian(ax: Axes, gaussian: Gaussian, index: int) -> None:
    ellipses = [gaussian.compute_ellipse(radius) for radius in (1, 2)]
    ax.add_collection(
        LineCollection(ellipses, colors=get_class_color(index), linewidths=[1.8, 0.9])
    )
    ax.plot(*gaussian.mean, markeredgecolor="white", zorder=3, **_get_marker_style(index, 10))


def _convert_points(model: Classifier, X: Rows | None, y: Any) -> tuple[Array, Indices | None]:
    """Return the complete rows of `X`, and their class indices if `y` is given."""
    if X is None:
        if y is not None:
            raise InputError("`y` is given without `X`. Give the points too.")
        return np.empty((0, 2)), None
    rows = model.convert_rows(X)
    raise_for_invalid_cells(
        np.isinf(rows), model.features, "is infinite. Use NaN for a missing value."
    )
    is_complete = ~np.isnan(rows).any(axis=1)
    if y is None:
        return rows[is_complete], None
    labels = np.asarray(convert_to_label_vector(y, len(rows)), dtype=object)
    label_indices = {label: index for index, label in enumerate(model.labels)}
    try:
        class_indices = np.array(
            [label_indices[label] for label in labels[is_complete]], dtype=np.intp
        )
    except KeyError as error:
        raise InputError(
            f"`y` contains {error}, but the labels of `model` are {list(model.labels)}. "
            "Remove those rows."
        ) from None
    except TypeError:
        raise InputError("`y` contains unhashable values. Give one label per row.") from None
    return rows[is_complete], class_indices


def _find_visible_points(model: Classifier, points: Array, ax: Axes | None) -> Array:
    """Return the points that the default axis limits must include."""
    if isinstance(model, BayesClassifier):
        return np.vstack([points, compute_class_corners(model, VIEW_SIGMAS)])
    if len(points):
        return points
    if ax is None or (not ax.has_data() and (ax.get_autoscalex_on() or ax.get_autoscaley_on())):
        raise InputError(
            "`model` is a linear classifier, which has no means to set the axis limits. Give the "
            "points `X`, or an `ax` with its limits set."
        )
    return np.transpose([ax.get_xlim(), ax.get_ylim()])


def _set_limits(ax: Axes, visible_points: Array) -> None:
    low, high = visible_points.min(axis=0), visible_points.max(axis=0)
    margin = np.where(high > low, high - low, np.maximum(np.abs(low), 1)) / 20
    if ax.get_autoscalex_on():
        ax.set_xlim(low[0] - margin[0], high[0] + margin[0])
    if ax.get_autoscaley_on():
        ax.set_ylim(low[1] - margin[1], high[1] + margin[1])


def _draw_regions(ax: Axes, model: Classifier) -> None:
    regions = decision_regions(model, ax.get_xlim(), ax.get_ylim())
    for index, loops in enumerate(regions.outlines):
        if loops:
            patch = PathPatch(
                _build_even_odd_path(loops),
                facecolor=get_class_color(index),
                alpha=0.17,
                linewidth=0,
                zorder=0,
            )
            # add_patch would iterate over every segment to update the data limits, which are
            # unused.
            ax.add_artist(patch)
    borders = regions.border_curves
    ax.add_collection(LineCollection(borders, colors=ax.xaxis.label.get_color(), linewidths=1.6))


def _build_even_odd_path(loops: list[Array]) -> Path:
    """Build a path that fills what `loops` enclose by the even-odd rule."""
    # Matplotlib fills by the nonzero winding rule, so orient each loop against the enclosing ones.
    oriented_loops: list[Array] = []
    for loop in sorted(loops, key=lambda loop: -np.ptp(loop, axis=0).prod()):
        point = (loop[len(loop) // 2 - 1] + loop[len(loop) // 2]) / 2
        winding_number = round(
            sum(_compute_winding_number(outer_loop, point) for outer_loop in oriented_loops)
        )
        orientation = _compute_cross_products(loop - loop[0]).sum()
        oriented_loops.append(loop[::-1] if winding_number * orientation > 0 else loop)
    return Path.make_compound_path(
        *(Path(np.vstack([vertices, vertices[:1]]), closed=True) for vertices in oriented_loops)
    )


def _compute_winding_number(loop: Array, point: Array) -> float:
    """Return how many times `loop` winds anticlockwise around `point`."""
    vectors = (loop - point) / np.ptp(loop, axis=0).clip(min=1e-300)
    dot_products = np.vecdot(vectors, np.roll(vectors, -1, 0))
    return float(np.arctan2(_compute_cross_products(vectors), dot_products).sum() / np.pi / 2)


def _compute_cross_products(vectors: Array) -> Array:
    """Return each vector's cross product with the next. They sum to twice the signed area."""
    next_vectors = np.roll(vectors, -1, axis=0)
    return vectors[:, 0] * next_vectors[:, 1] - vectors[:, 1] * next_vectors[:, 0]


def _get_marker_style(index: int, size: float) -> dict[str, Any]:
    """Return the `Axes.plot` options for the marker of the class at `index`."""
    outline = get_class_outline(index)
    return {
        "marker": Path(np.vstack([outline, outline[:1]]), closed=True),
        # Matplotlib scales every marker path to the same square, so restore its relative size.
        "markersize": size * np.abs(outline).max(),
        "color": get_class_color(index),
        "linestyle": "none",
    }


def _add_labels(ax: Axes, model: Classifier, handles: list[Line2D]) -> None:
    # A fixed location, because loc="best" tests every point against every candidate location.
    legend = ax.legend(
        handles, ["class"] * len(handles), loc="upper right", ncols=-(-len(handles) // 10)
    )
    # Set the texts afterwards, because `legend` may drop a label that starts with an underscore.
    for text, label in zip(legend.get_texts(), model.labels, strict=True):
        text.set(text=str(label), **PLAIN_TEXT_OPTIONS)
    if model.features:
        ax.set_xlabel(ax.get_xlabel() or model.features[0], **PLAIN_TEXT_OPTIONS)
        ax.set_ylabel(ax.get_ylabel() or model.features[1], **PLAIN_TEXT_OPTIONS)
