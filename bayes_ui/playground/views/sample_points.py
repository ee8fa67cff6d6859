"""The training sample's points on the plot, where they can be dragged."""

import numpy as np

from bayes_ui.framework.protocol import PointGroup
from bayes_ui.playground.moved_points import POINT_NAME_PREFIX
from bayes_ui.playground.training_sample import TrainingSample
from bayes_ui.playground.views.plot_builder import PlotBuilder
from bayes_ui.plotting.svg import create_outline_marker
from bayes_ui.plotting.theme import CIRCLE, GREY
from bayes_ui.plotting.viewport import clip_to_plot_area

MAX_PLOTTED_POINTS = 100  # per class, besides the moved ones
_MOVED_MARKER = create_outline_marker(CIRCLE, 8)


def add_sample_points(builder: PlotBuilder, sample: TrainingSample) -> None:
    """Add each class's points. A moved one has a ring, and a line from its original position."""
    state, plot, moved = builder.state, builder.plot, sample.moved_positions
    trails = (np.array([sample.original_points[key], point]) for key, point in moved.items())
    plot.add_lines(trails, "moved-trails", stroke=GREY, width=1, opacity=0.5)
    first_indices = range(min(state.sample_size, MAX_PLOTTED_POINTS))
    for class_index, class_points in enumerate(sample.points):
        moved_indices = [index for k, index in moved if k == class_index]
        indices = np.array(sorted({*first_indices, *moved_indices}))
        points = class_points[indices]
        plot.add_class_points(points, state.color_indices[class_index])
        builder.label_placer.avoid_points(points)
        pixels = plot.viewport.to_pixels(points)
        # Rounding can put a point that was dragged to the plot's edge just beyond it.
        is_visible = (np.abs(pixels - clip_to_plot_area(pixels)) < 1).all(axis=1)
        group = PointGroup(
            f"{POINT_NAME_PREFIX}{class_index + 1}-",
            f"{state.get_class_title(class_index)} sample",
            (indices[is_visible] + 1).tolist(),
            pixels[is_visible].round().astype(int).tolist(),
        )
        builder.point_groups.append(group)
    if moved:
        plot.add_markers(list(moved.values()), _MOVED_MARKER, "Moved")
        for point in filter(plot.viewport.contains, moved.values()):
            builder.label_placer.avoid_box(plot.viewport.to_pixels(point), 18, 18)
