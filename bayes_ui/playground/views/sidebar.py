"""The sidebar: the constraint, each class's mean and covariance, and the class buttons."""

from functools import cache

from bayes_core.geometry.ellipse import compute_eigenvalues
from bayes_ui.markup.controls import render_button, render_label, render_select
from bayes_ui.markup.elements import render_class_name, render_paragraph
from bayes_ui.markup.formatting import format_number, format_subscript
from bayes_ui.markup.html import Html, render_html
from bayes_ui.playground.actions import AddClass, RemoveClass, SetConstraint
from bayes_ui.playground.class_parameters import (
    CONSTRAINT_NAMES,
    MAX_CLASSES,
    SHARED_CONSTRAINTS,
    Constraint,
    decompose_cov,
)
from bayes_ui.playground.form_fields import get_field_value
from bayes_ui.playground.state import PlaygroundState
from bayes_ui.playground.views.field_controls import (
    get_field_width_class,
    render_field,
    render_field_errors,
)

_ADD_CLASS_BUTTON = render_button("Add a class", AddClass())


def render_sidebar(state: PlaygroundState) -> Html:
    """Put the buttons after all the fields, so that Tab moves from one number to the next."""
    class_indices = range(len(state.classes))
    menu = _render_constraint_menu(state.constraint, state.is_constraint_relaxed)
    fields = (_render_class_fields(state, index) for index in class_indices)
    add_button = _ADD_CLASS_BUTTON if len(state.classes) < MAX_CLASSES else ""
    remove_buttons = (_render_remove_button(state, index) for index in class_indices)
    remove_row = t'<div class="be-button-row">Remove {remove_buttons}</div>'
    return render_html(
        t'{menu}<div class="{get_field_width_class(state)}">{fields}</div><div>{add_button}</div>'
        t"{remove_row if state.is_multiclass else ''}"
    )


@cache
def _render_constraint_menu(constraint: Constraint, is_relaxed: bool) -> Html:
    options = {str(key): name for key, name in CONSTRAINT_NAMES.items()}
    menu = render_label("Covariances", render_select(SetConstraint(), options, constraint))
    if is_relaxed:
        note = f"This is now {CONSTRAINT_NAMES[constraint]}, to keep the numbers you typed."
    else:
        note = "All classes have one matrix." if constraint in SHARED_CONSTRAINTS else ""
    return menu + render_paragraph(note, "be-note")


def _render_class_fields(state: PlaygroundState, index: int) -> Html:
    number, title = index + 1, state.get_class_title(index)
    subscript, xy_field = format_subscript(number), f"s{number}-xy"
    # The matrix is symmetric, so its lower left cell is a read-only copy of the upper right one.
    xy_text = dict(state.drafts).get(xy_field, get_field_value(state, xy_field))
    sigma_x, sigma_y, correlation = map(format_number, decompose_cov(state.classes.covs[index]))
    larger, smaller = map(format_number, compute_eigenvalues(state.model.gaussians[index].cov))
    return render_html(
        t'<div class="be-class-fields" role="group" aria-label="{title}">'
        t"<strong>{render_class_name(state.color_indices[index], title)}</strong>"
        t'<span title="Mean">m{subscript}</span><div class="be-field-grid">'
        t"{render_field(state, f'm{number}-x', f'{title} mean x')}"
        t"{render_field(state, f'm{number}-y', f'{title} mean y')}</div>"
        t'<span title="Covariance matrix">Σ{subscript}</span>'
        t'<div class="be-field-grid be-brackets">'
        t"{render_field(state, f's{number}-xx', f'{title} variance of x')}"
        t"{render_field(state, xy_field, f'{title} covariance of x and y')}"
        t'<span aria-hidden="true">{xy_text}</span>'
        t"{render_field(state, f's{number}-yy', f'{title} variance of y')}</div>"
        t"{render_field_errors(state, [f'm{number}-x', f'm{number}-y', f's{number}-xx'])}"
        t'<p class="be-note">σ&nbsp;=&nbsp;({sigma_x},&nbsp;{sigma_y}), '
        t"ρ&nbsp;=&nbsp;{correlation}<br>"
        t"eigenvalues {larger}, {smaller}</p></div>"
    )


def _render_remove_button(state: PlaygroundState, index: int) -> Html:
    content = render_class_name(state.color_indices[index], str(index + 1))
    label = f"Remove {state.get_class_name(index)}"
    return render_button(content, RemoveClass(index), aria_label=label)
