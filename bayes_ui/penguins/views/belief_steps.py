"""The update from prior to posterior, one measurement at a time."""

from dataclasses import dataclass

import numpy as np

from bayes_core import BayesClassifier, InputError, belief_steps
from bayes_core.analysis.evidence import BeliefStep
from bayes_ui.markup.controls import render_button, render_downloadable_figure
from bayes_ui.markup.elements import (
    render_class_name,
    render_paragraph,
    render_strong,
    render_table,
)
from bayes_ui.markup.formatting import format_from_log, format_number, format_posteriors
from bayes_ui.markup.html import EMPTY_HTML, Html, render_html
from bayes_ui.penguins.actions import MoveMeasurementEarlier
from bayes_ui.penguins.model_snapshot import ModelSnapshot
from bayes_ui.penguins.state import AnalysisSettings
from bayes_ui.plotting.chart import Axis, Chart
from bayes_ui.plotting.svg import create_class_marker
from bayes_ui.plotting.theme import get_class_color, get_class_dash

MAX_CHARTED_STEPS = 6  # the later steps share one table


@dataclass(frozen=True)
class BeliefStepView:
    step: BeliefStep
    model: BayesClassifier
    feature_key: str
    feature_name: str
    value: float
    description: str

    def render(self, number: int, class_noun: str) -> Html:
        """Render the heading, chart and table of step `number`, counted from 1."""
        title = f"Step {number}: {self.feature_name} = {format_number(self.value, 6)}"
        button = render_button("Move earlier", MoveMeasurementEarlier(self.feature_key))
        chart = self.build_chart().render(self.description)
        figure = render_downloadable_figure(f"step-{number}", f"the chart of step {number}", chart)
        return render_html(
            t'<div class="be-button-row be-step-heading"><h3>{title}</h3>'
            t'{button if number > 1 else ""}</div><div class="be-columns">{figure}'
            t"{self._render_table(f'Step {number}', class_noun)}</div>"
        )

    def build_chart(self) -> Chart:
        """Plot each class's density, with a marker at its likelihood."""
        densities, value = self.step.densities, self.value
        xs = np.array([g.colorize(np.linspace(-4, 4, 65)[:, None]) for g in densities])
        heights = np.exp([g.log_density(x) for g, x in zip(densities, xs, strict=True)])
        low, high = min(xs.min(), value), max(xs.max(), value)
        padding = 1e-12 * max(-low, high)  # at a large offset, `low` and `high` round to one float
        x_axis = Axis(self.feature_name, low - padding, high + padding)
        chart = Chart(x_axis, Axis.from_zero("Density", heights.max()), 9)
        for index, label in enumerate(self.model.labels):
            color, dash = get_class_color(index), get_class_dash(index)
            chart.add_line(xs[index], heights[index], label, color, dash)
        chart.add_vertical_line(value)
        for index, likelihood in enumerate(np.exp(self.step.log_likelihood)):
            chart.add_marker(value, likelihood, create_class_marker(index, 7))
        return chart

    def _render_table(self, table_label: str, class_noun: str) -> Html:
        priors = format_posteriors(self.step.prior, self.model.priors)
        posteriors = format_posteriors(self.step.posterior, self.model.priors)
        rows = (
            [
                render_class_name(index, label),
                priors[index],
                format_from_log(self.step.log_likelihood[index]),
                render_strong(posteriors[index]),
            ]
            for index, label in enumerate(self.model.labels)
        )
        header = [class_noun.capitalize(), "Prior", "× Likelihood", "→ Posterior"]
        return render_table(header, rows, table_label)


def build_step_views(settings: AnalysisSettings, snapshot: ModelSnapshot) -> list[BeliefStepView]:
    """Raise InputError if the observation is too distant for its posterior to be computed."""
    model, observation = snapshot.model, snapshot.get_observation_vector(settings)
    model.posterior([observation])  # called only for that error
    measurements = settings.get_measurements(snapshot.feature_keys)
    steps = belief_steps(model, observation, snapshot.get_feature_indices(tuple(measurements)))
    views: list[BeliefStepView] = []
    for step, (key, value) in zip(steps, measurements.items(), strict=True):
        name, is_conditional = snapshot.feature_names[key], settings.covariance != "diagonal"
        condition = ", given the earlier measurements" if is_conditional and views else ""
        description = (
            f"The density of {name} for each {snapshot.terminology.class_noun}{condition}. "
            f"Its height at {format_number(value, 6)} is the likelihood."
        )
        views.append(BeliefStepView(step, model, key, name, value, description))
    return views


def render_belief_steps(settings: AnalysisSettings, snapshot: ModelSnapshot) -> Html:
    try:
        views = build_step_views(settings, snapshot)
    except InputError:  # `render_posterior` shows this error
        return EMPTY_HTML
    if not views:
        return EMPTY_HTML
    method = (
        "Naive Bayes takes each measurement’s own density, and ignores the earlier ones."
        if settings.covariance == "diagonal"
        else "By the chain rule, each density is the one given the earlier measurements."
    )
    introduction = render_paragraph(
        f"{method} The likelihood is the height of a curve at the measured value. Each posterior "
        "is the next prior, and every order ends in the same place.",
        "be-prose",
    )
    class_noun = snapshot.terminology.class_noun
    charted_views, later_views = views[:MAX_CHARTED_STEPS], views[MAX_CHARTED_STEPS:]
    steps = (view.render(number, class_noun) for number, view in enumerate(charted_views, start=1))
    return render_html(
        t"<h2>One measurement at a time</h2>{introduction}{steps}"
        t"{_render_later_steps(later_views) if later_views else ''}"
    )


def _render_later_steps(views: list[BeliefStepView]) -> Html:
    """List the most probable class after each step that has no chart."""
    rows = []
    for number, view in enumerate(views, start=MAX_CHARTED_STEPS + 1):
        posteriors, model = view.step.posterior, view.model
        best_index = int(posteriors.argmax())
        rows.append(
            [
                number,
                f"{view.feature_name} = {format_number(view.value, 6)}",
                render_class_name(best_index, model.labels[best_index]),
                format_posteriors(posteriors, model.priors)[best_index],
                render_button("Move earlier", MoveMeasurementEarlier(view.feature_key)),
            ]
        )
    header = ["Step", "Measurement", "Most probable", "Posterior", "Order"]
    table = render_table(header, rows, "The later steps")
    return render_html(t'<div class="be-step-heading"><h3>The later steps</h3></div>{table}')
