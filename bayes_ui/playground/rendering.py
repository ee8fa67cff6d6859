"""Renders a state into the slots of layout.py."""

from dataclasses import replace
from functools import lru_cache

from bayes_ui.framework.protocol import RenderRequest, RenderResult
from bayes_ui.markup.html import EMPTY_HTML, Html, render_html
from bayes_ui.playground.state import PlaygroundState, Tab
from bayes_ui.playground.views import headline, toolbar
from bayes_ui.playground.views.base_view import PlaygroundView
from bayes_ui.playground.views.errors_view import ErrorsView
from bayes_ui.playground.views.priors import render_priors
from bayes_ui.playground.views.probe import render_probe
from bayes_ui.playground.views.question_view import QuestionView
from bayes_ui.playground.views.samples_view import SamplesView
from bayes_ui.playground.views.shape_view import ShapeView
from bayes_ui.playground.views.sidebar import render_sidebar

VIEW_CLASSES: dict[Tab, type[PlaygroundView]] = {
    "shape": ShapeView,
    "errors": ErrorsView,
    "samples": SamplesView,
}


def create_view(state: PlaygroundState) -> PlaygroundView:
    return QuestionView(state) if state.is_answer_hidden else VIEW_CLASSES[state.tab](state)


@lru_cache(maxsize=8)  # dragging a sample point does not change them
def _render_class_slots(state: PlaygroundState) -> tuple[dict[str, Html], str]:
    """Return the slots that all views share, and a description of the plot."""
    title, explanation = headline.describe_boundary(state)
    is_hidden = state.is_answer_hidden
    slots = {
        "toolbar": toolbar.render_toolbar(state),
        "case-label": render_html(t"<strong>{title}</strong> <span>{explanation}</span>"),
        "bayes-error": EMPTY_HTML if is_hidden else headline.render_bayes_error(state),
        "boundary-notice": EMPTY_HTML if is_hidden else headline.render_boundary_notice(state),
        "tab-bar": toolbar.render_tab_bar(state),
        "camera-controls": toolbar.CAMERA_CONTROLS,
        "probe": render_probe(state),
        "priors": render_priors(state),
        "class-parameters": render_sidebar(state),
    }
    return slots, f"The classes in the plane. {title}. {explanation}"


def render_page(state: PlaygroundState, request: RenderRequest) -> RenderResult:
    view = create_view(state)
    builder = view.build_plot()
    handles = builder.finish_plot()
    unmoved_state = replace(state, moved_points=()) if state.moved_points else state
    class_slots, description = _render_class_slots(unmoved_state)
    slots = {**class_slots, "plot": builder.render(description), **view.render_slots()}
    if "details" in request.requested_parts:
        slots["details"] = EMPTY_HTML if state.is_presenting else view.render_details_section()
    learning_curve = view.render_learning_curve(request.max_step_count)
    if learning_curve is not None:
        slots["learning-curve"] = learning_curve
    surface = view.build_surface() if "surface" in request.requested_parts else None
    flags = {view.mode: True, "present": state.is_presenting, "multiclass": state.is_multiclass}
    modes = [mode for mode, is_active in flags.items() if is_active]
    return RenderResult(
        slots,
        handles,
        modes,
        surface,
        is_incomplete=learning_curve is None,
        point_groups=builder.point_groups,
    )
