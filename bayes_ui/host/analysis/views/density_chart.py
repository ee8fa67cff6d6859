"""A feature's density in each class: a kernel density estimate, and the fitted Gaussian."""

import numpy as np

from bayes_core.arrays import Array
from bayes_ui.host.analysis.dataset_analysis import DatasetAnalysis, FitOptions, cache_per_analysis
from bayes_ui.plotting.chart import Axis, Chart
from bayes_ui.plotting.svg import create_class_marker
from bayes_ui.plotting.theme import get_class_color

KERNEL_TAIL_BANDWIDTHS = 3
KERNEL_GRID_SIZE = 80
_STANDARD_SCORES = np.linspace(-3.5, 3.5, 71)


def estimate_density(values: Array) -> Array:
    """Return a kernel density estimate with Scott's bandwidth, as (x, density) rows."""
    from scipy.stats import gaussian_kde  # importing it takes half a second

    kernel = gaussian_kde(values)
    tail = KERNEL_TAIL_BANDWIDTHS * np.sqrt(kernel.covariance.item())
    x = np.linspace(values.min() - tail, values.max() + tail, KERNEL_GRID_SIZE)
    return np.c_[x, kernel(x)]


@cache_per_analysis
def _estimate_class_densities(analysis: DatasetAnalysis, feature_key: str) -> dict[int, Array]:
    """Return the estimates by class index. A class with only one value has none."""
    points, codes = analysis.get_plotted_points((feature_key,))
    samples = (points[codes == index, 0] for index in range(len(analysis.class_keys)))
    return {index: estimate_density(x) for index, x in enumerate(samples) if np.ptp(x) > 0}


def _compute_gaussian_curves(
    analysis: DatasetAnalysis, feature_key: str, options: FitOptions
) -> list[Array]:
    model = analysis.fit_model(options).marginal(analysis.get_feature_indices((feature_key,)))
    grids = (gaussian.colorize(_STANDARD_SCORES[:, None]) for gaussian in model.gaussians)
    return [
        np.c_[x, np.exp(gaussian.log_density(x))]
        for gaussian, x in zip(model.gaussians, grids, strict=True)
    ]


def build_density_chart(
    analysis: DatasetAnalysis, feature_key: str, options: FitOptions | None
) -> Chart:
    """Omit the Gaussians if `options` is None."""
    estimates = _estimate_class_densities(analysis, feature_key)
    gaussian_curves = _compute_gaussian_curves(analysis, feature_key, options) if options else []
    values = analysis.get_plotted_points((feature_key,))[0]
    x, density = np.vstack([np.c_[values, 0 * values], *estimates.values(), *gaussian_curves]).T
    padding = 0.02 * np.ptp(x) or max(abs(x[0]), 1)
    x_axis = Axis(analysis.feature_names[feature_key], x.min() - padding, x.max() + padding)
    chart = Chart(x_axis, Axis.from_zero("Density", density.max() or 1), height_em=10)
    for index, curve in estimates.items():
        chart.add_fill(curve[:, 0], curve[:, 1], get_class_color(index))
    for index, curve in enumerate(gaussian_curves):
        chart.add_line(curve[:, 0], curve[:, 1], stroke=get_class_color(index), width=2)
        peak_x, peak_density = curve[len(curve) // 2]
        chart.add_marker(peak_x, peak_density, create_class_marker(index, 6))
    return chart
