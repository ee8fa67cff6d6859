"""The visible rectangle of the plane, and its transform to the plot's pixels."""

from dataclasses import dataclass
from functools import cached_property
from typing import Self

import numpy as np
from numpy.typing import ArrayLike

from bayes_core import BayesClassifier
from bayes_core.arrays import Array

# The SVG has one size, which the browser scales, so a viewport is the same on every screen.
WIDTH, HEIGHT = 600, 496
LEFT, TOP, PLOT_WIDTH, PLOT_HEIGHT = 66, 6, 528, 440  # the plot area, inside the axes
ASPECT_RATIO = PLOT_WIDTH / PLOT_HEIGHT
_CENTER_PIXEL = np.array([LEFT + PLOT_WIDTH / 2, TOP + PLOT_HEIGHT / 2])


@dataclass(frozen=True)
class Viewport:
    """Centered on (`x`, `y`). All four fields are in data units."""

    x: float
    y: float
    width: float
    height: float

    @classmethod
    def with_equal_scales(cls, x: float, y: float, width: float) -> Self:
        return cls(x, y, width, width / ASPECT_RATIO)

    @classmethod
    def from_points(cls, points: Array, margin: float = 1.1) -> Self:
        """Return the bounding box of `points`, scaled by `margin`."""
        low, high = points.min(axis=0), points.max(axis=0)
        return cls(*((low + high) / 2).tolist(), *((high - low) * margin).tolist())

    def get_limits(self, margin: float = 1.0) -> tuple[tuple[float, float], tuple[float, float]]:
        """Return the x and y limits of the viewport, scaled by `margin`."""
        dx, dy = self.width * margin / 2, self.height * margin / 2
        return (self.x - dx, self.x + dx), (self.y - dy, self.y + dy)

    @cached_property
    def scale(self) -> Array:
        """Pixels per data unit. It is negative in y, because the SVG's y axis points down."""
        return np.array([PLOT_WIDTH / self.width, -PLOT_HEIGHT / self.height])

    def to_pixels(self, points: ArrayLike) -> Array:
        return (np.asarray(points) - (self.x, self.y)) * self.scale + _CENTER_PIXEL

    def to_data(self, pixels: ArrayLike) -> Array:
        return (np.asarray(pixels) - _CENTER_PIXEL) / self.scale + (self.x, self.y)

    def contains(self, points: ArrayLike) -> bool:
        offsets = np.abs(np.asarray(points) - (self.x, self.y))
        return bool((offsets <= (self.width / 2, self.height / 2)).all())

    def compute_drag_target(self, point: ArrayLike, dx: float, dy: float) -> Array:
        """Return `point` after its handle moves by (`dx`, `dy`) pixels, within the plot area."""
        start = clip_to_plot_area(self.to_pixels(point))
        return self.to_data(clip_to_plot_area(start + np.array([dx, dy])))


def compute_class_corners(model: BayesClassifier, sigma_count: float) -> Array:
    """Return each class's mean ± `sigma_count` σ, with shape (2 · n_classes, n_features)."""
    return np.array(
        [
            gaussian.mean + offset * gaussian.sigma
            for gaussian in model.gaussians
            for offset in (-sigma_count, sigma_count)
        ]
    )


def clip_to_plot_area(pixels: ArrayLike) -> Array:
    return np.minimum(np.maximum(pixels, (LEFT, TOP)), (LEFT + PLOT_WIDTH, TOP + PLOT_HEIGHT))
