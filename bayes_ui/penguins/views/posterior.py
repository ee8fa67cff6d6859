"""The observation's posterior: the predicted class, a bar for each class, and warnings."""

import numpy as np

from bayes_core import BayesClassifier, InputError, typicality
from bayes_core.arrays import Array
from bayes_core.model.threshold import DEFAULT_THRESHOLD, weight_posteriors
from bayes_core.text import format_list
from bayes_ui.markup.elements import render_class_name, render_notice, render_paragraph
from bayes_ui.markup.formatting import (
    format_count,
    format_number,
    format_percent,
    format_posteriors,
)
from bayes_ui.markup.html import EMPTY_HTML, Html, join_html, render_html
from bayes_ui.penguins.model_snapshot import ModelSnapshot
from bayes_ui.penguins.state import AnalysisSettings
from bayes_ui.penguins.terminology import describe_threshold, format_standalone_label
from bayes_ui.plotting.export import SvgFragment
from bayes_ui.plotting.svg import create_class_marker, estimate_text_width, render_svg_text
from bayes_ui.plotting.theme import GREY, get_class_color

OUTLIER_TYPICALITY = 0.001  # an observation is an outlier if it is below this in every class
MAX_LISTED_MEASUREMENTS = 4  # a caption only counts a larger number of them
MAX_LARGE_NAME_LENGTH = 24  # with a longer class name, the prediction has a smaller font
MAX_UNSORTED_BARS = 4  # more bars may need scrolling, so they are sorted by posterior
TIE_TOLERANCE = 1e-12


def describe_posterior(settings: AnalysisSettings, snapshot: ModelSnapshot) -> str:
    values = [
        f"{snapshot.feature_names[key]} = {format_number(value, 6)}"
        for key, value in settings.get_measurements(snapshot.feature_keys).items()
    ]
    if not values:
        return "Nothing is measured, so these are the priors."
    is_short = len(values) <= MAX_LISTED_MEASUREMENTS
    evidence = format_list(values) if is_short else f"{len(values)} measurements"
    return f"The posterior, given {evidence}."


def render_posterior(settings: AnalysisSettings, snapshot: ModelSnapshot) -> Html:
    model = snapshot.model
    try:
        posteriors = model.posterior([snapshot.get_observation_vector(settings)])[0]
    except InputError as error:
        return render_notice(str(error))
    scores = weight_posteriors(posteriors, settings.threshold)
    best_index, *tied = np.flatnonzero(scores > scores.max() - TIE_TOLERANCE).tolist()
    best_name = render_class_name(best_index, format_standalone_label(model.labels[best_index]))
    if count := len(settings.get_measurements(snapshot.feature_keys)):
        note = f"The posterior, from {format_count(count, 'measurement')}"
    else:
        note = describe_posterior(settings, snapshot)
    if len(model.labels) == 2 and settings.threshold != DEFAULT_THRESHOLD:
        note = f"{note.rstrip('.')}. {describe_threshold(model.labels[1], settings.threshold)}"
    size_class = " be-long-names" if max(map(len, model.labels)) > MAX_LARGE_NAME_LENGTH else ""
    return render_html(
        t'<strong class="be-predicted-class{size_class}" aria-live="polite">'
        t"{'A tie' if tied else best_name}</strong>"
        t'<p class="be-note">{note}</p>{_render_bars(model, posteriors)}'
    )


def render_posterior_warnings(settings: AnalysisSettings, snapshot: ModelSnapshot) -> Html:
    try:
        parts = [_render_outlier_warning(settings, snapshot), _render_map_note(settings, snapshot)]
    except InputError:  # `render_posterior` shows this error
        return EMPTY_HTML
    if not snapshot.viewport.contains(snapshot.get_map_position(settings)):
        row_noun = snapshot.terminology.row_noun
        message = f"The {row_noun} is off the map, so its handle waits at the edge."
        parts.append(render_notice(message, "info"))
    return join_html(parts)


def _render_outlier_warning(settings: AnalysisSettings, snapshot: ModelSnapshot) -> Html:
    terminology, has_prior = snapshot.terminology, snapshot.model.priors > 0
    typicalities = typicality(snapshot.model, snapshot.get_observation_vector(settings))
    if not (typicalities[has_prior] < OUTLIER_TYPICALITY).all():
        return EMPTY_HTML
    qualifier = "" if has_prior.all() else " that has a prior"
    return render_notice(
        f"This {terminology.row_noun} is unlike every {terminology.class_noun}{qualifier}: further "
        f"out than {format_percent(1 - OUTLIER_TYPICALITY)} of each. The posterior only says which "
        "is least unlikely."
    )


def _render_map_note(settings: AnalysisSettings, snapshot: ModelSnapshot) -> Html:
    """Explain the map if the measured features are not exactly those that it depends on."""
    if unmeasured_names := snapshot.list_unmeasured_names(settings):
        return render_notice(_describe_unmeasured_features(unmeasured_names, snapshot), "info")
    position = snapshot.get_map_position(settings)
    if snapshot.axes.projection:
        coordinates = zip(snapshot.axes.names, position.round(2), strict=True)
        note = (
            f"On the map, {format_list([f'{n} = {format_number(x, 6)}' for n, x in coordinates])}."
        )
        if snapshot.is_map_lossless:
            return render_paragraph(f"{note} They give the same posterior.", "be-note")
        note += " The map has only these, so it may disagree. By the map alone:"
    elif len(settings.get_measurements(snapshot.feature_keys)) == len(snapshot.axes.keys):
        return EMPTY_HTML
    else:
        note = "The map cannot see the other measurements, so it may disagree. By the map alone:"
    posteriors = snapshot.map_model.posterior([position[: len(snapshot.axes.keys)]])[0]
    return render_paragraph(note, "be-note") + _render_bars(snapshot.map_model, posteriors)


def _describe_unmeasured_features(names: list[str], snapshot: ModelSnapshot) -> str:
    is_short = len(names) <= MAX_LISTED_MEASUREMENTS
    opening = f"With no value for {format_list(names) if is_short else f'{len(names)} features'}"
    if snapshot.axes.projection:
        return f"{opening}, the star is at its expected position. Drag it to fill in every field."
    region = "on the dashed line" if len(names) < len(snapshot.axes.keys) else "on the map"
    return f"{opening}, it could be anywhere {region}. Drag the star to give it a place."


def _render_bars(model: BayesClassifier, posteriors: Array) -> Html:
    texts, indices = format_posteriors(posteriors, model.priors), list(range(len(posteriors)))
    if len(indices) > MAX_UNSORTED_BARS:
        indices.sort(key=lambda index: -posteriors[index])
    rows = (
        t"<span>{render_class_name(index, model.labels[index])}</span>"
        t'<i style="--bar-color:{get_class_color(index)};--bar-length:{posteriors[index]:.1%}"></i>'
        t"<span>{texts[index]}</span>"
        for index in indices
    )
    return render_html(t'<div class="be-posterior-bars">{rows}</div>')


def build_posterior_fragment(settings: AnalysisSettings, snapshot: ModelSnapshot) -> SvgFragment:
    """Draw the bars as SVG, for a download."""
    model, bar_length, row_height = snapshot.model, 340, 32
    posteriors = model.posterior([snapshot.get_observation_vector(settings)])[0]
    left = 44 + max(estimate_text_width(label, 17) for label in model.labels)
    elements: list[object] = []
    for index, text in enumerate(format_posteriors(posteriors, model.priors)):
        top, filled_length = row_height * index, bar_length * posteriors[index]
        bar = t'x="{left}" y="{top + 4}" height="22"'
        elements += [
            create_class_marker(index, 7).render(np.array([[10.0, top + 15]])),
            render_svg_text(26, top + 21, model.labels[index]),
            t'<rect {bar} width="{bar_length}" fill="{GREY}" fill-opacity=".15"/>',
            t'<rect {bar} width="{filled_length:.1f}" fill="{get_class_color(index)}"/>',
            render_svg_text(left + bar_length + 92, top + 21, text, "end"),
        ]
    return SvgFragment(left + bar_length + 96, row_height * len(posteriors), join_html(elements))
