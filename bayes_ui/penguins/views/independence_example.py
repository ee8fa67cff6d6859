"""The error of assuming independence, shown with two events: a sunny day and a hot drink."""

from bayes_core.analysis.dependence import TwoEvents
from bayes_core.analysis.standard_error import compute_proportion_standard_error
from bayes_ui.markup.controls import render_label, render_slider
from bayes_ui.markup.elements import render_strong, render_table
from bayes_ui.markup.formatting import format_number
from bayes_ui.markup.html import Html, render_html
from bayes_ui.penguins.actions import SetExampleProbability

SIMULATED_DAY_COUNT = 10_000
_PROBABILITY_NAMES = "P(sunny)", "P(hot drink | sunny)", "P(hot drink | cloudy)"
_INTRODUCTION = (
    "The same assumption is easier to check with two yes-or-no events. Each day is sunny or "
    "cloudy, and you may buy a hot drink. How often is it sunny and you buy one?"
)


def render_independence_example(probabilities: tuple[float, ...]) -> Html:
    events = TwoEvents(*probabilities)
    sliders = (
        render_label(
            f"{name} = {format_number(value, 6)}",
            render_slider(SetExampleProbability(index), value, (0, 1), 0.01, aria_label=name),
        )
        for index, (name, value) in enumerate(zip(_PROBABILITY_NAMES, probabilities, strict=True))
    )
    sunny, drink_if_sunny, drink_if_cloudy = (format_number(value, 6) for value in probabilities)
    cloudy, drink = format_number(1 - events.p_a, 6), format_number(events.p_b, 4)
    standard_error = compute_proportion_standard_error(events.p_joint, SIMULATED_DAY_COUNT)
    rows = [
        [
            "Chain rule",
            f"P(sunny) × P(hot drink | sunny) = {sunny} × {drink_if_sunny}",
            render_strong(format_number(events.p_joint, 4)),
        ],
        [
            "Assuming independence",
            f"P(sunny) × P(hot drink) = {sunny} × {drink}",
            render_strong(format_number(events.p_joint_if_independent, 4)),
        ],
        [
            "Simulation",
            f"the share of {SIMULATED_DAY_COUNT:,} days, with a standard error of "
            f"{format_number(standard_error, 1)}",
            render_strong(format_number(events.simulate_joint_frequency(SIMULATED_DAY_COUNT), 4)),
        ],
    ]
    table = render_table(["Method", "Working", "P(sunny and hot drink)"], rows, "Three answers")
    return render_html(
        t'<h2>Sunny days and hot drinks</h2><p class="be-prose">{_INTRODUCTION}</p>'
        t'<div class="be-card-row be-probability-sliders">{sliders}</div>'
        t"<p>Over sunny and cloudy days together, P(hot drink) = {sunny} × {drink_if_sunny} + "
        t"{cloudy} × {drink_if_cloudy} = {drink}.</p>"
        t'{table}<p class="be-prose">{_describe_conclusion(events)}</p>'
    )


def _describe_conclusion(events: TwoEvents) -> str:
    if events.p_a in (0, 1):
        return "Here the weather never changes, so the assumption does no harm."
    if abs(events.p_joint - events.p_joint_if_independent) < 1e-12:
        return "Here the weather says nothing about the drink, so the assumption does no harm."
    return (
        "The chain rule is exact, and the simulation estimates its answer. Independence gives "
        "another, because the weather changes the chance of a hot drink."
    )
