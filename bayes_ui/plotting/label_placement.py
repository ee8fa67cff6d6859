"""Places text labels on a plot, each at its first candidate position that overlaps nothing."""

import math
from collections.abc import Iterable, Iterator, Sequence

import numpy as np
from numpy.typing import ArrayLike

from bayes_core import BayesClassifier
from bayes_core.arrays import Array, Indices
from bayes_ui.markup.html import EMPTY_HTML, Html
from bayes_ui.plotting.svg import estimate_text_width
from bayes_ui.plotting.svg_plot import SvgPlot, TextLabel
from bayes_ui.plotting.theme import FOREGROUND
from bayes_ui.plotting.viewport import HEIGHT, LEFT, PLOT_HEIGHT, PLOT_WIDTH, TOP, WIDTH

type Position = tuple[float, float]  # a label's center, in pixels

BOLD, MUTED = Html('font-weight="600"'), Html('fill-opacity=".85"')
FONT_SIZE = 17  # between the actual sizes on a laptop and on a phone
GLYPH_HEIGHT = 13
CURVE_GAP = 7  # pixels between a curve and its label
CURVE_CLEARANCE = 10  # pixels between a curve's label and any other curve
CELL_SIZE = 4  # pixels, in the occupancy grid
ROW_COUNT, COLUMN_COUNT = HEIGHT // CELL_SIZE + 1, WIDTH // CELL_SIZE + 1
# A point's label may overlap a soft obstacle if it has no other position.
SOFT_OBSTACLE, HARD_OBSTACLE = 1, 2
# Candidate positions along a curve, as fractions of its length, and directions from a point.
_CURVE_FRACTIONS = np.array(
    [0.15, 0.85, 0.08, 0.92, 0.22, 0.78, 0.3, 0.7, 0.37, 0.63, 0.44, 0.56, 0.5, 0.03]
)
_DIRECTIONS = (0, -1), (1, -1), (1, 0), (-1, -1), (-1, 0), (0, 1), (1, 1), (-1, 1)


class LabelPlacer:
    """Curves and points are in data units, and positions in pixels."""

    def __init__(self, plot: SvgPlot) -> None:
        self.plot = plot
        # Two views of one occupancy grid: `bytearray.find` is much faster than slicing an array.
        self._grid_bytes = bytearray(ROW_COUNT * COLUMN_COUNT)
        self._grid = np.frombuffer(self._grid_bytes, np.uint8).reshape(ROW_COUNT, COLUMN_COUNT)
        self._curve_groups: list[list[Array]] = []
        self._handle_label_positions: list[Position] = []

    def avoid_curves(self, curves: Iterable[Array]) -> list[Array]:
        """Add hard obstacles, and return them resampled in pixels for `label_curves`."""
        resampled = [_resample_polyline(self.plot.viewport.to_pixels(curve)) for curve in curves]
        if resampled:
            self._curve_groups.append(resampled)
            self._mark_cells(np.vstack(resampled), HARD_OBSTACLE)
        return resampled

    def avoid_points(self, points: ArrayLike) -> None:
        """Add soft obstacles."""
        self._mark_cells(self.plot.viewport.to_pixels(points), SOFT_OBSTACLE)

    def avoid_box(self, center: ArrayLike, width: float, height: float) -> None:
        x, y = np.asarray(center).tolist()
        self._grid[_get_cell_range(y, height), _get_cell_range(x, width)] = HARD_OBSTACLE

    def place_label(
        self, text: str, candidates: Iterable[Position], attributes: Html = EMPTY_HTML
    ) -> bool:
        """Place `text` at the first free candidate, and return whether there was one."""
        return self._add_first_candidate(
            text, self._filter_free_positions(text, candidates), attributes
        )

    def label_regions(
        self,
        model: BayesClassifier,
        texts: Sequence[str],
        candidates: Array,
        padding: tuple[float, float],
        prefer_near_mean: bool = False,
    ) -> None:
        """Place each class's text where that class wins at all four of its padded corners.

        A class whose text is empty gets no label.
        """
        widths = [estimate_text_width(text, FONT_SIZE) for text in texts]
        winners = {
            width: self._find_box_winners(model, candidates, width / 2 + padding[0], padding[1])
            for width in set(widths) - {0}
        }
        for index, (text, width) in enumerate(zip(texts, widths, strict=True)):
            if not text:
                continue
            positions = candidates[winners[width] == index]
            if prefer_near_mean:
                mean = self.plot.viewport.to_pixels(model.gaussians[index].mean)
                positions = positions[np.argsort(np.hypot(*(positions - mean).T))]
            self.place_label(text, positions.tolist(), BOLD)

    def label_point(
        self, point: ArrayLike, text: str, gap: float, attributes: Html = EMPTY_HTML
    ) -> None:
        x, y = self.plot.viewport.to_pixels(point).tolist()
        candidates = [
            *_list_positions_around(x, y, text, gap),
            *_list_positions_around(x, y, text, gap + 8),
        ]
        if _is_inside_plot(x, y, 0) and not self.place_label(text, candidates, attributes):
            self._add_first_candidate(
                text, self._filter_free_positions(text, candidates, HARD_OBSTACLE), attributes
            )

    def label_handle(self, point: ArrayLike, text: str, handles: Iterable[Position]) -> None:
        """Avoid only `handles` and their labels, so that the label does not jump during a drag."""
        x, y = self.plot.viewport.to_pixels(point).tolist()
        step, obstacles = FONT_SIZE + 4, [*handles, *self._handle_label_positions]
        for position in (x, y + step - 2), (x - step - 2, y), (x + step + 2, y), (x, y + 2 * step):
            is_free = all(math.dist(position, obstacle) > FONT_SIZE for obstacle in obstacles)
            if is_free and _is_inside_plot(*position, FONT_SIZE):
                self._handle_label_positions.append(position)
                self._add_first_candidate(text, iter([position]), BOLD)
                return

    def label_curves(self, curves: list[Array], text: str, fill: str = FOREGROUND) -> None:
        """Place `text` beside one of `curves`, from `avoid_curves`, and away from other curves."""
        anchors = (curve[(_CURVE_FRACTIONS * len(curve)).astype(int)].tolist() for curve in curves)
        other_curves = (
            curve for group in self._curve_groups if group is not curves for curve in group
        )
        other_x, other_y = np.concatenate([np.empty((0, 2)), *other_curves]).T

        def is_near_other_curve(x: float, y: float, max_dx: float, max_dy: float) -> bool:
            return bool(np.count_nonzero(abs(other_y[abs(other_x - x) < max_dx] - y) < max_dy))

        offsets = list(_list_positions_around(0, 0, text, CURVE_GAP))
        # Another curve this near an anchor is too near every position around it.
        margin = CURVE_CLEARANCE - CURVE_GAP
        candidates = (
            (x + dx, y + dy)
            for curve_anchors in anchors
            for x, y in curve_anchors
            if not is_near_other_curve(x, y, margin, margin)
            for dx, dy in offsets
        )
        x_clearance = estimate_text_width(text, FONT_SIZE) / 2 + CURVE_CLEARANCE
        y_clearance = FONT_SIZE / 2 + CURVE_CLEARANCE
        unambiguous = (
            (x, y)
            for x, y in self._filter_free_positions(text, candidates)
            if not is_near_other_curve(x, y, x_clearance, y_clearance)
        )
        self._add_first_candidate(text, unambiguous, EMPTY_HTML, fill)

    def _find_box_winners(
        self, model: BayesClassifier, centers: Array, half_width: float, half_height: float
    ) -> Indices:
        """Return the class that wins at all four corners of each box, or −1 if they differ."""
        offsets = [
            (dx, dy) for dx in (-half_width, half_width) for dy in (-half_height, half_height)
        ]
        corners = self.plot.viewport.to_data(centers[:, None] + offsets).reshape(-1, 2)
        winners = model.compute_log_joint(corners).argmax(axis=1).reshape(len(centers), -1)
        return np.where((winners == winners[:, :1]).all(axis=1), winners[:, 0], -1)

    def _add_first_candidate(
        self, text: str, positions: Iterator[Position], attributes: Html, fill: str = FOREGROUND
    ) -> bool:
        if position := next(positions, None):
            # Without a margin, two adjacent phrases would read as one.
            margin = 2 * CURVE_CLEARANCE if " " in text else 0
            self.avoid_box(
                position, estimate_text_width(text, FONT_SIZE) + margin, FONT_SIZE + margin
            )
            self.plot.text_labels.append(
                TextLabel(position[0], position[1] + 5, text, attributes, fill)
            )
        return position is not None

    def _filter_free_positions(
        self,
        text: str,
        candidates: Iterable[Position],
        min_obstacle: int = SOFT_OBSTACLE,
    ) -> Iterator[Position]:
        width, find = estimate_text_width(text, FONT_SIZE), self._grid_bytes.find
        for x, y in candidates:
            if not _is_inside_plot(x, y, width):
                continue
            left, right = int(x - width / 2) // CELL_SIZE, int(x + width / 2) // CELL_SIZE + 1
            top = int(y - GLYPH_HEIGHT / 2) // CELL_SIZE
            bottom = int(y + GLYPH_HEIGHT / 2) // CELL_SIZE + 1
            for row in range(top * COLUMN_COUNT, bottom * COLUMN_COUNT, COLUMN_COUNT):
                start, stop = row + left, row + right
                if find(HARD_OBSTACLE, start, stop) >= 0 or find(min_obstacle, start, stop) >= 0:
                    break
            else:
                yield x, y

    def _mark_cells(self, pixels: Array, obstacle: int) -> None:
        is_inside = ((pixels >= 0) & (pixels < (WIDTH, HEIGHT))).all(axis=1)
        columns, rows = (pixels[is_inside] // CELL_SIZE).astype(int).T
        self._grid[rows, columns] = np.maximum(self._grid[rows, columns], obstacle)


def _is_inside_plot(x: float, y: float, width: float) -> bool:
    fits_horizontally = LEFT + width / 2 <= x <= LEFT + PLOT_WIDTH - width / 2
    return fits_horizontally and TOP + FONT_SIZE / 2 <= y <= TOP + PLOT_HEIGHT - FONT_SIZE / 2


def _get_cell_range(center: float, size: float) -> slice:
    low, high = (int(min(max(center + sign * size / 2, 0), WIDTH)) // CELL_SIZE for sign in (-1, 1))
    return slice(low, high + 1)


def _list_positions_around(x: float, y: float, text: str, gap: float) -> Iterator[Position]:
    half_width, half_height = estimate_text_width(text, FONT_SIZE) / 2, FONT_SIZE / 2
    for dx, dy in _DIRECTIONS:
        offset = gap * (0.75 if dx and dy else 1)
        yield x + dx * (half_width + offset), y + dy * (half_height + offset)


def _resample_polyline(pixels: Array) -> Array:
    """Resample every 6 pixels, so that no label fits between two samples."""
    arc_lengths = np.concatenate([[0], np.hypot(*(pixels[1:] - pixels[:-1]).T).cumsum()])
    samples = np.arange(0, min(arc_lengths[-1], 5000) + 6, 6)
    return np.array([np.interp(samples, arc_lengths, axis) for axis in pixels.T]).T
