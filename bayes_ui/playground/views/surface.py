"""The 3-D surface, as a plotly figure."""

from base64 import b64encode
from html import escape
from typing import Any

import numpy as np
from numpy.typing import NDArray

from bayes_core import BayesClassifier
from bayes_core.arrays import Array
from bayes_core.geometry.mesh import build_region_meshes
from bayes_core.geometry.triangles import Mesh
from bayes_core.text import truncate_text
from bayes_ui.framework.protocol import PlotlyFigure
from bayes_ui.markup.formatting import format_number
from bayes_ui.playground.state import DEFAULT_CAMERA_EYE, PlaygroundState
from bayes_ui.plotting.svg_plot import OVERSCAN
from bayes_ui.plotting.theme import GREY, get_class_color, lighten_color
from bayes_ui.plotting.ticks import compute_ticks, format_tick_labels

BORDER_COLOR = "#1f2430"  # dark, because the surface is light in both themes
_LIGHTING = {
    **{"ambient": 0.7, "diffuse": 0.45, "specular": 0.05, "fresnel": 0},
    # With its default epsilons, plotly discards the normals of a narrow peak's tiny triangles.
    **{"vertexnormalsepsilon": 0, "facenormalsepsilon": 0},
}


def build_camera(eye: tuple[float, ...] = DEFAULT_CAMERA_EYE) -> PlotlyFigure:
    return {
        "eye": dict(zip("xyz", eye, strict=True)),
        "center": {"x": 0, "y": 0, "z": -0.2},
        "up": {"x": 0, "y": 0, "z": 1},
    }


def build_surface_figure(state: PlaygroundState) -> PlotlyFigure:
    """Build a mesh per decision region. The regions use the priors even if the height does not."""
    limits, is_posterior = state.viewport.get_limits(), state.show_posterior
    meshes = build_region_meshes(state.model, *limits, posterior=is_posterior)
    heights = [_compute_heights(state, mesh.points) for mesh in meshes]
    z_max = 1.0 if is_posterior else max(z.max(initial=1e-30) for z in heights)
    z_min = 1 / len(meshes) if is_posterior else 0.0
    traces = []
    for mesh, z, color_index in zip(meshes, heights, state.color_indices, strict=False):
        # A density's color is scaled to its own peak, so that a low peak is still visible.
        elevation = (z - z_min).clip(0)
        if is_posterior:
            intensity = elevation / (z_max - z_min)
        else:
            intensity = np.sqrt(elevation / elevation.max(initial=1e-300))
        color = GREY if state.is_tied_everywhere else get_class_color(color_index)
        coordinates = _encode_coordinates(state, mesh.points, z)
        traces.append(_build_mesh_trace(mesh, intensity, color) | coordinates)
    traces.append(_build_border_trace(state, z_offset=z_max * 0.008))
    data = [trace | {"hoverinfo": "skip"} for trace in traces]
    return {"data": data, "layout": _build_layout(state, z_max)}


def _compute_heights(state: PlaygroundState, points: Array) -> Array:
    if state.surface_height == "posterior":
        return state.model.posterior(points).max(axis=1, initial=0)
    if state.surface_height == "plain":
        log_densities = [gaussian.log_density(points) for gaussian in state.model.gaussians]
        return np.exp(np.max(log_densities, axis=0))
    return np.exp(state.model.compute_log_joint(points).max(axis=1))


def _build_mesh_trace(mesh: Mesh, intensity: Array, color: str) -> PlotlyFigure:
    """`intensity` runs from 0, for a lightened `color`, to 1, for `color` itself."""
    vertex_indices = zip("ijk", mesh.triangles.T, strict=True)
    return {
        "type": "mesh3d",
        **{name: _encode_array(indices, "u2") for name, indices in vertex_indices},
        "intensity": _encode_array(255 * intensity, "u1"),
        "colorscale": [[0, lighten_color(color)], [1, color]],
        **{"cmin": 0, "cmax": 255, "showscale": False},
        **{"lighting": _LIGHTING, "visible": bool(intensity.size)},
    }


def _build_border_trace(state: PlaygroundState, z_offset: float) -> PlotlyFigure:
    """Raise the borders by `z_offset`, so that the surface does not occlude them."""
    separator = np.full((1, 3), np.nan)  # plotly breaks a line at NaN
    parts = [separator]
    for border in state.regions.borders.values():
        for curve in border:
            points = _subdivide_curve(curve, state.model)
            parts += np.c_[points, _compute_heights(state, points) + z_offset], separator
    vertices = np.vstack(parts)
    trace = {"type": "scatter3d", "mode": "lines", "line": {"width": 6, "color": BORDER_COLOR}}
    return trace | _encode_coordinates(state, vertices[:, :2], vertices[:, 2])


def _build_layout(state: PlaygroundState, z_max: float) -> PlotlyFigure:
    def build_axis(
        title: str, limits: tuple[float, float], ticks: dict[float, str], origin: float = 0
    ) -> PlotlyFigure:
        return {
            "range": [limit - origin for limit in limits],
            "title": {"text": escape(truncate_text(title, 24), quote=False)},  # plotly parses tags
            "tickvals": [tick - origin for tick in ticks],
            **{"ticktext": list(ticks.values()), "tickangle": 0},
            **{"showspikes": False, "zeroline": False, "gridcolor": GREY, "gridwidth": 1},
        }

    x_limits, y_limits = state.viewport.get_limits(OVERSCAN)
    # Ticks stay within the central 90 %, because two axes' labels would overlap at a corner.
    x_ticks, y_ticks = (
        format_tick_labels(*limits, 16) for limits in state.viewport.get_limits(0.9)
    )
    z_ticks = {tick: format_number(tick) for tick in compute_ticks(0, z_max, 2.5)[1:]}
    scene = {
        "xaxis": build_axis(state.x_label, x_limits, x_ticks, state.viewport.x),
        "yaxis": build_axis(state.y_label, y_limits, y_ticks, state.viewport.y),
        "zaxis": build_axis("", (-0.01 * z_max, 1.03 * z_max), z_ticks),
        "aspectmode": "manual",
        # The posterior reaches the box's top corners, which a taller box would push out of view.
        "aspectratio": {"x": 1.2, "y": 1, "z": 0.4 if state.show_posterior else 0.62},
        "hovermode": False,
        "camera": build_camera(state.camera_eye or DEFAULT_CAMERA_EYE),
    }
    return {"scene": scene, "margin": dict.fromkeys("lrtb", 0), "showlegend": False}


def _subdivide_curve(curve: Array, model: BayesClassifier) -> Array:
    """Add vertices near each mean, so that a long segment follows the surface over a peak."""
    arc_lengths = np.r_[0, np.hypot(*np.diff(curve, axis=0).T).cumsum()]
    samples = [arc_lengths, np.linspace(0, arc_lengths[-1], 60)]
    for gaussian in model.gaussians:
        whitened = gaussian.whiten(curve)
        segments = np.diff(whitened, axis=0)
        lengths = np.maximum(np.hypot(*segments.T), 1e-300)  # in σ
        is_long = lengths > 0.3
        # Sample ±4σ around the point of each long segment's line that is nearest the mean.
        nearest = -np.vecdot(whitened[:-1], segments)[is_long] / lengths[is_long]
        fractions = (nearest[:, None] + np.linspace(-4, 4, 33)) / lengths[is_long, None]
        starts, extents = arc_lengths[:-1][is_long, None], np.diff(arc_lengths)[is_long, None]
        samples.append((starts + fractions * extents)[(fractions > 0) & (fractions < 1)])
    positions = np.unique(np.concatenate(samples))
    return np.column_stack([np.interp(positions, arc_lengths, axis) for axis in curve.T])


def _encode_coordinates(state: PlaygroundState, points: Array, z: Array) -> PlotlyFigure:
    """Measure x and y from the viewport's center, because WebGL has only single precision."""
    offsets = points - (state.viewport.x, state.viewport.y)
    coordinates = zip("xyz", [*offsets.T, z], strict=True)
    return {name: _encode_array(values, "f4") for name, values in coordinates}


def _encode_array(values: NDArray[Any], dtype: str) -> PlotlyFigure:
    """Encode as one of plotly's base64 typed arrays."""
    return {"dtype": dtype, "bdata": b64encode(values.astype(f"<{dtype}").tobytes()).decode()}
