"""The reject option: no class is predicted where every posterior is below a threshold."""

import numpy as np

from bayes_core.analysis.decision_problem import Outcome
from bayes_core.analysis.reject import compute_reject_band, reject_option
from bayes_core.arrays import Array
from bayes_ui.markup.controls import render_slider
from bayes_ui.markup.elements import render_paragraph
from bayes_ui.markup.html import Html
from bayes_ui.playground.actions import SetRejectThreshold
from bayes_ui.playground.state import PlaygroundState
from bayes_ui.playground.views.field_controls import render_slider_field
from bayes_ui.playground.views.plot_builder import PlotBuilder
from bayes_ui.plotting.theme import GREY

_LABEL = "Reject a posterior below"
_NOTE = render_paragraph("Grey cases are rejected, wherever your threshold is.")


def add_reject_band(builder: PlotBuilder, threshold: float) -> None:
    band = compute_reject_band(builder.state.model, threshold, *builder.plot.limits)
    builder.plot.add_fill(band.loops, "reject", GREY, 0.45, "Rejected")
    builder.add_curves(band.edges, "reject-edge", stroke=GREY, width=1.2)


def is_multiclass_reject(state: PlaygroundState) -> bool:
    """Return whether the best rule in the plane is that of all classes, and not of the pair."""
    return state.is_multiclass and state.reject_threshold is not None


def get_class_costs(state: PlaygroundState) -> Array:
    """Return the cost of missing each class, which is 1 outside the focused pair."""
    costs = np.ones(len(state.classes))
    costs[list(state.focused_pair)] = state.decision_problem.costs
    return costs


def evaluate_multiclass_reject(state: PlaygroundState) -> Outcome:
    """Evaluate the best rule on all classes."""
    option = reject_option(state.model, state.reject_threshold or 0, get_class_costs(state))
    return Outcome(np.array(option.class_risks), option.error, option.rejected)


def render_pair_scope_note(state: PlaygroundState) -> Html:
    """Say which classes the line and the plane use, if `is_multiclass_reject`."""
    first, second = map(state.get_class_name, state.focused_pair)
    note = f"The line has only {first} and {second}. The plane has all {len(state.classes)}."
    return render_paragraph(note, "be-note")


def render_reject_control(state: PlaygroundState, threshold: float) -> Html:
    # The highest posterior is never below 1 / n_classes, so no lower threshold rejects a case.
    limits = round(1 / len(state.classes), 2), 0.99
    slider = render_slider(
        SetRejectThreshold(), threshold, limits, 0.01, aria_label=f"{_LABEL}, slider"
    )
    field = render_slider_field(state, _LABEL, "reject", _LABEL, slider)
    # The panel has no space for both the cost's control and the note. The legend names the band.
    return field if state.use_costs else field + _NOTE
