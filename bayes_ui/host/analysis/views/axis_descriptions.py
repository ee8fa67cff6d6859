"""Describes the discriminant axes: the fraction that each explains, and the features' weights."""

import numpy as np

from bayes_core import InputError
from bayes_core.text import format_list
from bayes_ui.host.analysis.dataset_analysis import DatasetAnalysis, FitOptions
from bayes_ui.host.analysis.map_fitting import get_discriminant_axes, get_discriminant_keys
from bayes_ui.markup.controls import render_details
from bayes_ui.markup.elements import render_paragraph, render_table
from bayes_ui.markup.formatting import format_number, format_percent
from bayes_ui.markup.html import EMPTY_HTML, Html
from bayes_ui.penguins.state import Keys

MAX_LISTED_FEATURES = 3
MIN_LISTED_WEIGHT_RATIO = 0.25  # relative to the axis's largest weight


def format_axis_captions(analysis: DatasetAnalysis, options: FitOptions) -> dict[str, str]:
    """Return the captions of the discriminant axes by key, for menus and axis titles."""
    keys = get_discriminant_keys(analysis)
    try:
        ratios = get_discriminant_axes(analysis, options).explained_ratio.tolist() if keys else []
    except InputError:  # the map reports it, if one of these axes is selected
        return {key: key.upper() for key in keys}
    return {
        key: f"{key.upper()} ({format_percent(ratio) if ratio else 'widest remaining'})"
        for key, ratio in zip(keys, ratios, strict=True)
    }


def render_axis_weights(analysis: DatasetAnalysis, options: FitOptions, axis_keys: Keys) -> Html:
    """Describe the discriminant axes among `axis_keys`, with a collapsed table of their weights."""
    keys, names = get_discriminant_keys(analysis), list(analysis.feature_names.values())
    if not (indices := [keys.index(key) for key in axis_keys if key in keys]):
        return EMPTY_HTML
    axes, class_plural = get_discriminant_axes(analysis, options), analysis.terminology.class_plural
    weights, markup = axes.standardized_directions, EMPTY_HTML
    for index in indices:
        role = "is the widest remaining direction: the means do not differ along it"
        if ratio := axes.explained_ratio[index]:
            role = f"explains {format_percent(ratio, 2)} of the variance between the {class_plural}"
        sizes = np.abs(weights[:, index])
        largest = np.argsort(-sizes, kind="stable")[:MAX_LISTED_FEATURES]
        listed = [names[j] for j in largest if sizes[j] >= MIN_LISTED_WEIGHT_RATIO * sizes.max()]
        markup += render_paragraph(
            t"<strong>{keys[index].upper()}</strong> {role}. It weighs {format_list(listed)} most."
        )
    columns = np.hstack([axes.directions[:, indices], weights[:, indices]])
    axis_names = [key.upper() for key in axis_keys]
    table = render_table(
        ["Feature", *axis_names, *(f"{name} per σ" for name in axis_names)],
        (
            [name, *(format_number(weight, 4) for weight in row)]
            for name, row in zip(names, columns, strict=True)
        ),
        "Weights of the discriminant axes",
    )
    ratios = (
        f"{ratio:.6f} ({key.upper()})"
        for key, ratio in zip(keys, axes.explained_ratio, strict=True)
    )
    note = render_paragraph(
        "The axes are LDA’s, for every model. Each is a weighted sum of the centred features, with "
        "a pooled σ of 1. The weights per σ are those of the standardised features. "
        f"The explained ratios are {format_list(list(ratios))}.",
        "be-note",
    )
    return markup + render_details("All weights", note + table)
