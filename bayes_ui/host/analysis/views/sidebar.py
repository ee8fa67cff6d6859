"""The sidebar's controls: data source, features, priors and advanced fit settings."""

from contextlib import suppress
from typing import get_args

from bayes_core import InputError
from bayes_ui.host.analysis.dataset_analysis import DatasetAnalysis
from bayes_ui.host.analysis.dataset_selection import DatasetSelection
from bayes_ui.host.analysis.views.holdout_controls import render_holdout_controls
from bayes_ui.host.uploads.panel import render_target_menu
from bayes_ui.markup.controls import (
    render_button,
    render_button_group,
    render_checkbox,
    render_details,
    render_toggle_button,
)
from bayes_ui.markup.elements import render_class_name
from bayes_ui.markup.formatting import format_number
from bayes_ui.markup.html import Html, render_html
from bayes_ui.penguins.actions import (
    ResetFeatures,
    SelectPriorMode,
    SetClassWeight,
    SetDdof,
    SetFeatureEnabled,
    SetShrinkage,
)
from bayes_ui.penguins.form_fields import SHRINKAGE_FIELD, WEIGHT_PREFIX
from bayes_ui.penguins.state import PenguinsState, PriorMode
from bayes_ui.penguins.views.data_menu import render_data_menu
from bayes_ui.penguins.views.fields import render_number_field

MIN_FEATURES_FOR_RESET_BUTTONS = 7  # fewer checkboxes are quick to toggle individually
MAX_VISIBLE_FEATURES = 10  # a longer list scrolls, so its title has the counts
_SHRINKAGE_HELP = "From 0 to 1: how far each covariance is pulled toward the pooled variances."


def render_sidebar(state: PenguinsState, selection: DatasetSelection) -> Html:
    markup = _render_section("Data", render_data_menu(state))
    markup += render_html(t"<div>{render_target_menu(selection)}</div>")
    if selection.available_features or selection.target_key:
        markup += _render_section(
            _format_features_title(selection), _render_feature_controls(selection)
        )
        markup += _render_section("Priors", _render_prior_controls(state, selection.analysis))
        markup += render_holdout_controls(state, selection)
        markup += _render_advanced_settings(state, selection.analysis)
    return markup


def render_shrinkage_field(state: PenguinsState, analysis: DatasetAnalysis | None) -> Html:
    """The placeholder shows the shrinkage in effect, which applies while the field is empty."""
    settings, effective_shrinkage = state.settings, 0.0
    if analysis:
        with suppress(InputError):
            effective_shrinkage = analysis.resolve_shrinkage(analysis.get_fit_options(settings))
    placeholder = format_number(effective_shrinkage)
    return render_number_field(
        state, SHRINKAGE_FIELD, SetShrinkage(), "Shrinkage", settings.shrinkage, placeholder
    )


def _render_section(title: str, content: Html) -> Html:
    return render_html(t"<div><strong>{title}</strong>{content}</div>")


def _format_features_title(selection: DatasetSelection) -> str:
    if (available_count := len(selection.available_features)) <= MAX_VISIBLE_FEATURES:
        return "Features"
    return f"Features: {len(selection.feature_keys):,} of {available_count:,}"


def _render_feature_controls(selection: DatasetSelection) -> Html:
    checkboxes = (
        render_checkbox(name, SetFeatureEnabled(key), key in selection.feature_keys)
        for key, name in selection.available_features.items()
    )
    markup = render_html(
        t'<div class="be-checkbox-list" role="group" aria-label="Features">{checkboxes}</div>'
    )
    if len(selection.available_features) >= MIN_FEATURES_FOR_RESET_BUTTONS:
        markup += render_html(
            t'<div class="be-button-row">{render_button("None", ResetFeatures("none"))}'
            t"{render_button('Suggested', ResetFeatures('suggested'))}</div>"
        )
    return markup


def _render_prior_controls(state: PenguinsState, analysis: DatasetAnalysis | None) -> Html:
    settings = state.settings
    selected_mode = analysis.get_prior_mode(settings) if analysis else settings.prior_mode
    buttons = (
        render_toggle_button(mode.capitalize(), SelectPriorMode(mode), mode == selected_mode)
        for mode in get_args(PriorMode)
    )
    fields = []
    if analysis and selected_mode == "custom":
        weights = analysis.get_fit_options(settings).class_weights
        for index, key in enumerate(analysis.class_keys):
            caption = t"Weight of {render_class_name(index, analysis.class_names[index])}"
            action, field_name = SetClassWeight(key), WEIGHT_PREFIX + key
            fields.append(render_number_field(state, field_name, action, caption, weights[index]))
    return render_html(
        t'{render_button_group("Priors", buttons)}<div class="be-weights be-inline">{fields}</div>'
    )


def _render_advanced_settings(state: PenguinsState, analysis: DatasetAnalysis | None) -> Html:
    """List the non-default settings in the summary, because the section starts collapsed."""
    settings, ddof_caption = state.settings, "Variances divide by"
    ddof_buttons = (
        render_toggle_button("n", SetDdof(0), settings.ddof == 0),
        render_toggle_button("n − 1, as in R", SetDdof(1), settings.ddof == 1),
    )
    non_defaults = ["n − 1"] if settings.ddof else []
    if settings.shrinkage:
        non_defaults.append(f"shrinkage {format_number(settings.shrinkage)}")
    content = render_html(
        t"<div>{ddof_caption}{render_button_group(ddof_caption, ddof_buttons)}</div>"
        t'<div class="be-inline">{render_shrinkage_field(state, analysis)}</div>'
        t'<p class="be-note">{_SHRINKAGE_HELP}</p>'
    )
    summary = f"More settings: {', '.join(non_defaults)}" if non_defaults else "More settings"
    return render_details(summary, content)
