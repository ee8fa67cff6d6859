"""Parses a chart's markup back into data."""

import re

import numpy as np

from bayes_ui.plotting.chart import VIEWBOX_SIZE

_TO_ASCII = str.maketrans("⁻⁰¹²³⁴⁵⁶⁷⁸⁹−", "-0123456789-")


def parse_chart_paths(chart):
    """Return each area and line, in fractions of the plot area from its lower left corner."""
    paths = re.findall(r'd="M([^"]*) " [^>]*(?:transform|vector-effect)', chart.render(""))
    assert paths
    vertices = (np.array([pair.split(",") for pair in path.split()], float) for path in paths)
    return [np.c_[x, VIEWBOX_SIZE - y] / VIEWBOX_SIZE for x, y in map(np.transpose, vertices)]


def parse_chart_lines(chart):
    """Return each path's x and y values, on the scales that the rendered tick labels define."""
    markup, scales = chart.render(""), []
    for pattern, origin in (r'<text x="([\d.]+)%"', 0), (r'<text x="-7" y="([\d.]+)%"', 1):
        percentages, labels = zip(*re.findall(pattern + r"[^>]*>([^<]*)", markup), strict=True)
        fractions = abs(origin - np.array(percentages, float) / 100)
        scales.append(np.poly1d(np.polyfit(fractions, list(map(parse_number_label, labels)), 1)))
    return [(scales[0](path[:, 0]), scales[1](path[:, 1])) for path in parse_chart_paths(chart)]


def measure_chart_areas(chart, area_count):
    """Return the sizes of the first `area_count` areas, in data units."""
    plot_area = (chart.x_axis.high - chart.x_axis.low) * chart.y_axis.high
    outlines = parse_chart_paths(chart)[:area_count]
    return [plot_area * abs(np.trapezoid(*outline.T[::-1])) for outline in outlines]


def parse_number_label(label):
    return float(label.replace("×10", "e").replace("%", "").translate(_TO_ASCII))
