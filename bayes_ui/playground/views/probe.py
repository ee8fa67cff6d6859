"""The probe's fields, and its table of each class's distance, density and posterior."""

import numpy as np

from bayes_ui.markup.elements import render_class_name, render_table
from bayes_ui.markup.formatting import format_from_log, format_number, format_posteriors
from bayes_ui.markup.html import EMPTY_HTML, Html, render_html
from bayes_ui.playground.state import PlaygroundState
from bayes_ui.playground.views.field_controls import render_field, render_field_errors

_HEADER = (  # U+00AD is a soft hyphen
    "Class",
    "Mahala\u00adnobis distance",
    "Discrim\u00adinant ln\u00a0pᵢfᵢ",
    "Prior × density",
    "Posterior",
)


def render_probe(state: PlaygroundState) -> Html:
    if not state.probe_point:
        return EMPTY_HTML
    X, model = np.array([state.probe_point]), state.model
    log_joints = model.compute_log_joint(X)[0]
    posteriors = format_posteriors(model.posterior(X)[0], model.priors)
    rows = []
    for index, gaussian in enumerate(model.gaussians):
        cells = [
            format_number(gaussian.mahalanobis(X)[0], 4),
            format_number(log_joints[index], 4) if model.priors[index] else "−∞",
            format_from_log(log_joints[index]),
            posteriors[index],
        ]
        name = state.class_names[index] or str(index + 1)
        shown_cells = ["?"] * len(cells) if state.is_answer_hidden else cells
        rows.append([render_class_name(state.color_indices[index], name), *shown_cells])
    fields = render_field(state, "probe-x", "Probe x"), render_field(state, "probe-y", "Probe y")
    return render_html(
        t'<div class="be-button-row"><strong>Probe at</strong>{fields}</div>'
        t"{render_field_errors(state, ['probe-x', 'probe-y'])}"
        t"{render_table(_HEADER, rows, 'Probe')}"
    )
