"""The Errors tab: the user's thresholds on a line, compared with the Bayes rule."""

from functools import cache, cached_property, lru_cache

from bayes_core.analysis.projection import compute_fisher_criterion, compute_fisher_direction
from bayes_core.geometry.boundary import convert_to_window
from bayes_core.text import format_list
from bayes_ui.markup.controls import (
    render_button,
    render_downloadable_figure,
    render_label,
    render_select,
    render_slider,
    render_toggle_button,
)
from bayes_ui.markup.elements import render_paragraph
from bayes_ui.markup.formatting import format_number
from bayes_ui.markup.html import Html, render_html
from bayes_ui.playground.actions import (
    OptimizeThresholds,
    SetProjection,
    ShiftThreshold,
    ToggleOption,
)
from bayes_ui.playground.form_fields import THRESHOLD_FIELDS
from bayes_ui.playground.projection_handle import compute_pivot
from bayes_ui.playground.state import ProjectionDirection
from bayes_ui.playground.thresholds import (
    DIRECTION_NAMES,
    ThresholdModel,
    get_named_directions,
)
from bayes_ui.playground.views import costs, outcome_tables, projection_charts, reject_option
from bayes_ui.playground.views.base_view import PlaygroundView
from bayes_ui.playground.views.field_controls import get_field_width_class, render_slider_field
from bayes_ui.playground.views.formulas import (
    render_equation,
    render_fraction,
    render_math,
    render_prose,
)
from bayes_ui.playground.views.plot_builder import PlotBuilder
from bayes_ui.plotting.export import FigureExport

_BAYES_ERROR_TEXT = render_prose(
    t"Class $C_i$ has the prior $p_i$ and the density $f_i$. At each point, a rule "
    t"misclassifies the class that it does not choose. The Bayes rule chooses the larger "
    t"$p_if_i$, so it loses only the smaller one. No rule can lose less."
)
_ERROR_BOUND_TEXT = render_prose(
    t"For any $s$ from 0 to 1, the next integral is larger, and has a closed form. The best "
    t"$s$ gives the Chernoff bound, and $s = ½$ gives the Bhattacharyya bound."
)
_CRITERION_SYMBOL = render_math(t"J(*w)")


class ErrorsView(PlaygroundView):
    mode = "errors"

    @cached_property
    def thresholds(self) -> ThresholdModel:
        return ThresholdModel(self.state)

    def build_plot(self) -> PlotBuilder:
        state, builder = self.state, PlotBuilder(self.state)
        builder.add_regions()
        if state.reject_threshold is not None:
            reject_option.add_reject_band(builder, state.reject_threshold)
        builder.add_class_ellipses()
        builder.add_pinned_boundary()
        if state.use_costs:
            costs.add_min_risk_boundary(builder)
        builder.add_boundary()
        self._add_projection(builder)
        return builder

    def _add_projection(self, builder: PlotBuilder) -> None:
        state, projection = self.state, self.thresholds.projection
        window = convert_to_window(*builder.plot.limits)
        # Show only one rule besides the Bayes rule: either option hides the thresholds.
        if not state.use_costs and state.reject_threshold is None:
            level_sets = [
                line
                for position in self.thresholds.positions
                for line in projection.clip_level_set(position, window)
            ]
            builder.add_curves(level_sets, "threshold", "Threshold", width=1.3, opacity=0.8)
        axis = projection.clip_axis(compute_pivot(state), window)
        builder.add_curves(axis, "projection", "Projection", width=1.2, dash="5 4", opacity=0.7)
        for segment in axis:
            start = segment[-1] - 34 / state.viewport.scale[0] * projection.direction
            builder.plot.add_arrow(start, projection.direction, 24, "direction")

    def render_slots(self) -> dict[str, Html]:
        return {"panel-top": self._render_overlap_figure(), "panel-bottom": self._render_controls()}

    def _render_overlap_figure(self) -> Html:
        state, thresholds = self.state, self.thresholds
        chart = projection_charts.build_overlap_chart(thresholds).render(
            f"{projection_charts.get_density_title(state)} along the line. "
            + projection_charts.describe_crossings(thresholds)
        )
        menu = _render_direction_menu(
            get_named_directions(state), thresholds.direction, thresholds.direction_name
        )
        return menu + render_downloadable_figure("overlap", "the overlap chart", chart)

    def _render_controls(self) -> Html:
        """Render every <div> even if it is empty, because the DOM is patched by child index."""
        state, thresholds = self.state, self.thresholds
        sliders = map(self._render_threshold_field, thresholds.adjustable_indices)
        no_crossing_note = cost_control = reject_control = ""
        if not thresholds.crossings:
            no_crossing_note = render_paragraph(projection_charts.describe_crossings(thresholds))
        if state.use_costs:
            cost_control = costs.render_cost_control(thresholds)
        if state.reject_threshold is not None:
            reject_control = reject_option.render_reject_control(state, state.reject_threshold)
        pair_note = self.render_pair_note()
        if reject_option.is_multiclass_reject(state):
            pair_note = reject_option.render_pair_scope_note(state)
        return render_html(
            t'<div class="{get_field_width_class(state)}">{sliders}</div>'
            t"<div>{no_crossing_note}</div>"
            t"{outcome_tables.render_summary_table(thresholds)}{_render_fisher_criterion(thresholds)}"
            t"{_render_buttons(state.use_costs, state.reject_threshold is not None)}"
            t"<div>{cost_control}</div><div>{reject_control}</div>{pair_note}"
        )

    def _render_threshold_field(self, index: int) -> Html:
        thresholds, position = self.thresholds, self.thresholds.positions[index]
        is_single = len(thresholds.adjustable_indices) == 1
        label = "Threshold" if is_single else ("Left threshold", "Right threshold")[index]
        slider = render_slider(
            ShiftThreshold(index),
            round(thresholds.get_shift(index), 9),
            thresholds.compute_slider_limits(index),
            0.05,
            aria_label=f"{label}, slider",
            aria_valuetext=thresholds.format_position(position),
        )
        caption = label if thresholds.is_on_chart(position) else f"{label} (off the chart)"
        return render_slider_field(self.state, caption, THRESHOLD_FIELDS[index], label, slider)

    def render_details_section(self) -> Html:
        state, thresholds = self.state, self.thresholds
        i, j = (index + 1 for index in state.focused_pair)
        explanation = (
            _BAYES_ERROR_TEXT,
            render_equation(t"P_e = ∫ min(p_{i}f_{i}(*x), p_{j}f_{j}(*x)) d*x"),
            _ERROR_BOUND_TEXT,
            render_equation(t"P_e ≤ ∫ (p_{i}f_{i}(*x))^s (p_{j}f_{j}(*x))^{{1−s}} d*x"),
            render_paragraph(self._explain_options()),
            _render_fisher_definition(i, j),
        )
        posterior_text = projection_charts.describe_posterior(thresholds)
        posterior_chart = projection_charts.build_posterior_chart(thresholds).render(posterior_text)
        roc_text = costs.describe_roc_curve(state)
        roc_chart = costs.build_roc_chart(state).render(roc_text)
        posterior = render_downloadable_figure("posterior", "the posterior chart", posterior_chart)
        roc = render_downloadable_figure("roc", "the ROC curve", roc_chart)
        return render_html(
            t'<h2>Why no rule does better</h2>{self.render_pair_note()}<div class="be-columns">'
            t'<div class="be-prose">{explanation}</div>'
            t"<div>{outcome_tables.render_rule_table(thresholds)}</div>"
            t"<div>{posterior}{render_paragraph(posterior_text)}</div>"
            t"<div>{roc}{render_paragraph(roc_text)}</div></div>"
        )

    def _explain_options(self) -> str:
        """Say how the costs, the reject option and the thresholds change the error integral."""
        state, sentences = self.state, []
        if state.use_costs:
            sentences.append(
                "With costs, each prior is multiplied by the cost of missing its class, and the "
                "integral is the risk: the expected cost."
            )
        if state.reject_threshold is not None:
            sentences.append("Rejected cases are left out of the integral.")
        sentences.append(projection_charts.describe_crossings(self.thresholds))
        if self.thresholds.crossings:
            loss_name = projection_charts.get_loss_name(state)
            sentences.append(f"A threshold anywhere else (solid) adds the reducible {loss_name}.")
        return " ".join(sentences)

    def describe_settings(self) -> list[str]:
        state, thresholds = self.state, self.thresholds
        positions = format_list(thresholds.positions, format_item=thresholds.format_position)
        sentences = [
            *self.describe_pair_priors(),
            f"Threshold along {thresholds.direction_name}: {positions or 'none'}.",
        ]
        if state.use_costs:
            first, second = map(state.get_class_name, state.focused_pair)
            cost = format_number(state.miss_cost)
            sentences.append(f"Missing {first} costs {cost}, and missing {second} costs 1.")
        if state.reject_threshold is not None:
            reject_threshold = format_number(state.reject_threshold, 6)
            sentences.append(f"A posterior below {reject_threshold} is rejected.")
        return [*sentences, *outcome_tables.describe_outcomes(thresholds)]

    def build_figure(self, figure_name: str) -> FigureExport | None:
        match figure_name:
            case "overlap":
                chart = projection_charts.build_overlap_chart(self.thresholds)
            case "posterior":
                chart = projection_charts.build_posterior_chart(self.thresholds)
            case "roc":
                chart = costs.build_roc_chart(self.state)
            case _:
                return super().build_figure(figure_name)
        return self.add_caption(chart.to_fragment())


@cache
def _render_fisher_definition(i: int, j: int) -> Html:
    """`i` and `j` are the 1-based class numbers."""
    difference = t"(*m_{j} − *m_{i})"
    text = render_prose(
        t"Fisher’s criterion compares the gap between the means along the line $*w$ with the "
        t"spread along it. $Σ$ is the average of the two covariances, weighted by the priors. "
        t"Fisher’s direction, $Σ^{{−1}}{difference}$, maximises it. If the covariances are equal, "
        t"that line also has the least error."
    )
    fraction = render_fraction(t"(*w^T{difference})^2", t"*w^TΣ*w")
    return text + render_equation(t"J(*w) =", fraction)


def _render_fisher_criterion(thresholds: ThresholdModel) -> Html:
    model, criterion, maximum = thresholds.state.pair_model, 0.0, 0.0
    if not thresholds.state.boundary.has_equal_means:
        criterion = compute_fisher_criterion(model, thresholds.projection.direction)
        maximum = compute_fisher_criterion(model, compute_fisher_direction(model))
    # At right angles to the mean line, J is 0 but for rounding error.
    criterion = criterion if criterion > 1e-20 * maximum else 0
    value, comparison = format_number(criterion), "its maximum"
    if criterion < maximum * (1 - 1e-9):
        for digits in range(3, 12):  # the fewest that tell the two apart
            value, maximum_text = format_number(criterion, digits), format_number(maximum, digits)
            if value != maximum_text:
                break
        comparison = f"of at most {maximum_text}"
    return render_html(
        t'<p class="be-criterion">Fisher’s criterion {_CRITERION_SYMBOL} = '
        t"<strong>{value}</strong>, {comparison}</p>"
    )


@lru_cache(maxsize=64)
def _render_direction_menu(
    directions: tuple[ProjectionDirection, ...], selected: ProjectionDirection, selected_name: str
) -> Html:
    """An angle is listed only while it is selected, because the handle sets it."""
    options = {str(direction): DIRECTION_NAMES[direction] for direction in directions}
    options[selected] = selected_name
    menu = render_label("Project onto", render_select(SetProjection(), options, selected))
    return render_html(t'<div class="be-inline">{menu}</div>')


@cache
def _render_buttons(use_costs: bool, use_reject_option: bool) -> Html:
    buttons = (
        render_button("Best threshold", OptimizeThresholds()),
        render_toggle_button("Unequal costs", ToggleOption("costs"), use_costs),
        render_toggle_button("Reject option", ToggleOption("reject"), use_reject_option),
    )
    return render_html(t'<div class="be-button-row">{buttons}</div>')
