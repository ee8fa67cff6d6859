"""Captions for the penguins page's downloads, and the figures that show the observation."""

from dataclasses import replace

from bayes_core import BayesClassifier, InputError
from bayes_core.text import format_list
from bayes_ui.framework.actions import DownloadFigure
from bayes_ui.framework.models import MODELS
from bayes_ui.framework.protocol import FileExport
from bayes_ui.penguins.model_snapshot import ModelSnapshot
from bayes_ui.penguins.state import AnalysisSettings, PenguinsState
from bayes_ui.penguins.terminology import DatasetTerminology
from bayes_ui.penguins.views.belief_steps import build_step_views
from bayes_ui.penguins.views.observation import OBSERVATION_MARKER
from bayes_ui.penguins.views.posterior import build_posterior_fragment, describe_posterior
from bayes_ui.plotting.export import (
    FigureExport,
    SvgFragment,
    export_figure,
    format_class_caption,
)
from bayes_ui.plotting.svg import LegendEntry

MAX_CAPTION_FEATURES = 4  # a larger covariance matrix would not fit in a caption


def format_caption(
    description: str, model: BayesClassifier | None, terminology: DatasetTerminology
) -> list[str]:
    """List the parameters of `model`, from which a reader could reproduce the figure."""
    lines = [description]
    if model is not None and model.dimension <= MAX_CAPTION_FEATURES:
        lines.append(f"Fitted to {format_list(model.features or ())}:")
        lines += (
            format_class_caption(label, gaussian, prior, ("mean", "covariance", "prior"), 5)
            for label, gaussian, prior in zip(
                model.labels, model.gaussians, model.priors, strict=True
            )
        )
    return [*lines, terminology.credit]


def is_observation_figure(figure_name: str) -> bool:
    return figure_name in ("map", "posterior") or figure_name.startswith("step-")


def export_observation_figure(
    state: PenguinsState, snapshot: ModelSnapshot, action: DownloadFigure
) -> FileExport | None:
    """Return None if an earlier action has removed the figure."""
    settings = snapshot.apply_default_observation(state).settings
    try:
        figure = _build_figure(settings, snapshot, action.figure)
    except InputError:  # the page shows this error instead of the figure
        return None
    return export_figure(figure, action, action.figure) if figure else None


def _build_figure(
    settings: AnalysisSettings, snapshot: ModelSnapshot, figure_name: str
) -> FigureExport | None:
    title, terminology = f"{MODELS[settings.covariance].name} model", snapshot.terminology
    if figure_name == "map":
        caption = format_caption(snapshot.map_description, snapshot.map_model, terminology)
        return FigureExport(_build_map_fragment(settings, snapshot), title, caption)
    indices = snapshot.get_feature_indices(tuple(settings.get_measurements(snapshot.feature_keys)))
    if figure_name == "posterior":
        model = snapshot.model.marginal(indices) if indices else None
        caption = format_caption(describe_posterior(settings, snapshot), model, terminology)
        return FigureExport(build_posterior_fragment(settings, snapshot), title, caption)
    for number, view in enumerate(build_step_views(settings, snapshot), start=1):
        if figure_name == f"step-{number}":
            model = snapshot.model.marginal(indices[:number])
            caption = format_caption(view.description, model, terminology)
            return FigureExport(
                view.build_chart().to_fragment(), f"{title}, step {number}", caption
            )
    return None


def _build_map_fragment(settings: AnalysisSettings, snapshot: ModelSnapshot) -> SvgFragment:
    """Add the observation's marker to the map, if it has a point inside the viewport."""
    fragment, position = snapshot.map_fragment, snapshot.get_map_position(settings)
    if snapshot.list_unmeasured_names(settings) or not snapshot.viewport.contains(position):
        return fragment
    marker = OBSERVATION_MARKER.render(snapshot.viewport.to_pixels([position]))
    entry = LegendEntry(OBSERVATION_MARKER.swatch, f"New {snapshot.terminology.row_noun}")
    return replace(fragment, body=fragment.body + marker, legend=[*fragment.legend, entry])
