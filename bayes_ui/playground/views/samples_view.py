"""The Samples tab: boundaries fitted to a training sample, compared with the true boundary."""

import math
from functools import cache, cached_property, lru_cache

from bayes_core import BayesClassifier, decision_boundary, decision_regions
from bayes_core.analysis.sampling import (
    MODEL_KINDS,
    ModelKind,
    compute_fitted_curves,
    limit_draw_count,
)
from bayes_core.arrays import Array
from bayes_core.geometry.regions import Regions
from bayes_core.text import format_list
from bayes_ui.framework.actions import DownloadFigure
from bayes_ui.markup.controls import (
    render_button,
    render_downloadable_figure,
    render_label,
    render_select,
    render_slider,
    render_toggle_button,
)
from bayes_ui.markup.elements import render_paragraph
from bayes_ui.markup.formatting import format_count
from bayes_ui.markup.html import EMPTY_HTML, Html, render_html
from bayes_ui.playground.actions import (
    SLIDER_SAMPLE_SIZES,
    RestorePoints,
    SetRepeatedModel,
    SetSampleSize,
    ToggleOption,
)
from bayes_ui.playground.class_parameters import ClassParameters
from bayes_ui.playground.moved_points import MAX_MOVED_POINTS
from bayes_ui.playground.sample_models import SAMPLE_MODELS, get_drawn_models
from bayes_ui.playground.training_sample import TrainingSample
from bayes_ui.playground.views import learning_curve
from bayes_ui.playground.views.base_view import PlaygroundView
from bayes_ui.playground.views.estimates import render_estimates, render_linear_equations
from bayes_ui.playground.views.field_controls import render_field, render_field_errors
from bayes_ui.playground.views.plot_builder import PlotBuilder
from bayes_ui.playground.views.sample_points import MAX_PLOTTED_POINTS, add_sample_points
from bayes_ui.playground.views.score_table import render_score_table
from bayes_ui.plotting.export import FigureExport
from bayes_ui.plotting.svg_plot import OVERSCAN
from bayes_ui.plotting.viewport import Viewport

REPEATED_FIT_COUNT = 20  # including the fit to the plotted sample
# Logistic regression needs every point, so a large sample gets fewer repeated fits.
MAX_REPEATED_LOGISTIC_POINTS = 80_000
_ERRORS_NOTE = (
    "The table's errors are from one training set. No true error can fall below that of the Bayes "
    "rule, but a training error can."
)


class SamplesView(PlaygroundView):
    mode = "samples"

    @cached_property
    def sample(self) -> TrainingSample:
        return TrainingSample(self.state)

    @cached_property
    def drawn_models(self) -> list[ModelKind]:
        return [kind for kind in get_drawn_models(self.state) if kind in self.sample.fits]

    @cached_property
    def fitted_regions(self) -> Regions:
        """The regions of the only drawn model, for three or four classes."""
        (kind,) = self.drawn_models
        return decision_regions(self.sample.fits[kind], *self.state.viewport.get_limits(OVERSCAN))

    @cached_property
    def fitted_curves(self) -> dict[ModelKind, list[Array] | None]:
        """Each drawn fit's borders within the viewport, or None if it is known to have none."""
        return {kind: self._compute_fitted_curves(kind) for kind in self.drawn_models}

    def _compute_fitted_curves(self, kind: ModelKind) -> list[Array] | None:
        fit, limits = self.sample.fits[kind], self.state.viewport.get_limits(OVERSCAN)
        if self.state.is_multiclass:
            return self.fitted_regions.border_curves
        if not isinstance(fit, BayesClassifier):
            return decision_regions(fit, *limits).borders[0, 1]
        boundary = decision_boundary(fit)
        return None if boundary.absence else boundary.curves(*limits)

    @property
    def repeated_fit_count(self) -> int:
        """The number of training sets that "Many draws" fits, besides the plotted one."""
        state, count = self.state, REPEATED_FIT_COUNT
        if not state.show_repeated_fits:
            return 0
        if state.repeated_model == "logistic":
            point_count = state.sample_size * len(state.classes)
            count = limit_draw_count(count, point_count, MAX_REPEATED_LOGISTIC_POINTS)
        return count - 1

    def build_plot(self) -> PlotBuilder:
        state, builder = self.state, PlotBuilder(self.state)
        if state.is_multiclass and self.drawn_models:
            builder.plot.add_regions(self.fitted_regions, state.color_indices, 0.14)
        builder.add_class_ellipses(opacity=0.45)
        add_sample_points(builder, self.sample)
        if count := self.repeated_fit_count:
            kind, pair = state.repeated_model, state.stream_pair
            curves = _compute_repeated_curves(
                state.classes, kind, state.sample_size, state.seed, count, pair, state.viewport
            )
            color = SAMPLE_MODELS[kind].color
            builder.plot.add_lines(curves, "repeated-fits", stroke=color, width=1.2, opacity=0.4)
        builder.add_pinned_boundary()
        builder.add_boundary("True boundary")
        for kind, fitted_curves in self.fitted_curves.items():
            display = SAMPLE_MODELS[kind]
            style = {"stroke": display.color, "dash": display.dash, "width": 2.6}
            builder.add_curves(
                fitted_curves or [], f"fitted-{kind}", display.name, is_name=True, **style
            )
        return builder

    def render_slots(self) -> dict[str, Html]:
        """The learning curve leaves space for only the scores and the notes on this sample."""
        has_space = not self.state.show_learning_curve
        has_equations = has_space and "logistic" in self.drawn_models
        equations = render_linear_equations(self.sample) if has_equations else EMPTY_HTML
        notes = " ".join([*self.describe_fits(), *(self.describe_plot() if has_space else [])])
        scores = render_score_table(self.sample)
        return {
            "panel-top": self._render_controls(),
            "panel-bottom": render_html(
                t"{scores}<div>{equations}</div>{render_paragraph(notes, 'be-sample-notes')}"
            ),
        }

    def _render_controls(self) -> Html:
        state = self.state
        distances = [abs(math.log(size / state.sample_size)) for size in SLIDER_SAMPLE_SIZES]
        nearest_index, size_text = distances.index(min(distances)), f"{state.sample_size:,}"
        slider = render_slider(
            SetSampleSize(), nearest_index, (0, len(distances) - 1), 1, aria_valuetext=size_text
        )
        fields = (
            render_label(t"Samples per class: <strong>{size_text}</strong>", slider),
            render_label("Seed", render_field(state, "seed", "Seed")),
        )
        buttons = _render_buttons(
            state.show_learning_curve,
            state.show_repeated_fits,
            state.repeated_model,
            len(self.sample.moved_positions),
        )
        return render_html(
            t'<div class="be-controls">{fields}</div>'
            t"{render_field_errors(state, ['seed'])}{buttons}"
        )

    def describe_fits(self) -> list[str]:
        """Return a sentence for each way in which this sample or a fit to it is exceptional."""
        state, sample, sentences = self.state, self.sample, []
        if len(sample.moved_positions) == MAX_MOVED_POINTS:
            sentences.append(f"At most {MAX_MOVED_POINTS} points can be moved. Put one back first.")
        if len(state.model.active_indices) == 1:
            name = state.get_class_name(int(state.model.active_indices[0]))
            return [*sentences, f"Only {name} has a prior above 0, so every model always picks it."]
        if unfitted := [SAMPLE_MODELS[k].name for k in MODEL_KINDS if k not in sample.fits]:
            remedy = "Put a point back" if sample.moved_positions else "Try another seed"
            sentences.append(
                f"No fit for {format_list(unfitted)}: a class's points lie too nearly on a line. "
                f"{remedy}."
            )
        if sample.is_separable:
            sentences.append(
                "This sample is linearly separable, so only a small penalty keeps the logistic "
                "weights finite."
            )
        for kind, curves in self.fitted_curves.items():
            name = SAMPLE_MODELS[kind].name
            if curves is None:
                sentences.append(f"The {name} fit has no boundary: it always chooses one class.")
            elif not curves:
                sentences.append(f"The {name} fit has no boundary in view.")
        return sentences

    def describe_plot(self) -> list[str]:
        state = self.state
        sentences = [] if state.is_presenting else [_ERRORS_NOTE]
        if state.is_multiclass and self.drawn_models:
            name = SAMPLE_MODELS[self.drawn_models[0]].name
            sentences.append(f"The shaded regions are those of the {name} fit.")
        if self.repeated_fit_count and len(state.model.active_indices) > 1:
            name = SAMPLE_MODELS[state.repeated_model].name
            training_sets = format_count(self.repeated_fit_count, "more training set")
            suffix = ", with no point moved" if self.sample.moved_positions else ""
            sentences.append(f"Thin lines: {name} on {training_sets}{suffix}.")
        if state.sample_size > MAX_PLOTTED_POINTS:
            sentences.append(f"The first {MAX_PLOTTED_POINTS} samples of each class are drawn.")
        if not self.sample.moved_positions:
            sentences.append("Drag any point, or click a row.")
        return sentences

    def render_learning_curve(self, max_step_count: int) -> Html | None:
        if not self.state.show_learning_curve:
            return EMPTY_HTML
        curve = learning_curve.compute_learning_curve(self.state, max_step_count)
        if len(curve) < len(learning_curve.SAMPLE_SIZES):
            return None
        description = learning_curve.describe_learning_curve(self.state, curve)
        chart = learning_curve.build_learning_chart(self.state, curve).render(description)
        figure = render_downloadable_figure("learning", "the learning curve", chart)
        return figure + render_paragraph(description, "be-sample-notes be-hide-in-present")

    def render_details_section(self) -> Html:
        button = render_button("Download the sample as CSV", DownloadFigure("sample", "csv", False))
        notes = " ".join(self.describe_plot() if self.state.show_learning_curve else [])
        return render_html(
            t"<h2>What is estimated</h2>{render_paragraph(notes)}{render_estimates(self.sample)}"
            t"<p>{button} The Penguins page can read it as your own table.</p>"
        )

    def describe_settings(self) -> list[str]:
        sentence = f"Samples per class: {self.state.sample_size:,}. Seed: {self.state.seed}."
        if moved_count := len(self.sample.moved_positions):
            sentence += f" Moved in the plotted sample: {format_count(moved_count, 'point')}."
        return [sentence]

    def build_figure(self, figure_name: str) -> FigureExport | None:
        if figure_name != "learning":
            return super().build_figure(figure_name)
        curve = learning_curve.compute_learning_curve(self.state)
        chart = learning_curve.build_learning_chart(self.state, curve)
        return self.add_caption(chart.to_fragment(), shows_all_classes=True)


@lru_cache(maxsize=16)  # dragging a point does not change them
def _compute_repeated_curves(
    classes: ClassParameters,
    kind: ModelKind,
    sample_size: int,
    seed: int,
    count: int,
    pair: tuple[int, int],
    viewport: Viewport,
) -> list[Array]:
    """Return the borders fitted to the `count` training sets that follow the plotted one."""
    limits = viewport.get_limits(OVERSCAN)
    fits = compute_fitted_curves(classes.model, kind, sample_size, seed, count + 1, *limits, pair)
    return [curve for curves in fits[1:] for curve in curves]


@cache
def _render_buttons(
    show_curve: bool, show_repeated_fits: bool, repeated_model: ModelKind, moved_count: int
) -> Html:
    controls = [
        render_toggle_button(
            "Learning curve", ToggleOption("learning_curve"), show_curve, "True error against size"
        ),
        render_toggle_button(
            "Many draws",
            ToggleOption("repeated_fits"),
            show_repeated_fits,
            f"Fit {REPEATED_FIT_COUNT} training sets",
        ),
    ]
    if show_repeated_fits:
        options = {str(kind): display.name for kind, display in SAMPLE_MODELS.items()}
        label = "Model to fit many times"
        controls.append(
            render_select(SetRepeatedModel(), options, repeated_model, aria_label=label)
        )
    if moved_count:
        tooltip = "To put back one point, select it and press Delete"
        controls.append(
            render_button(
                f"Put back {format_count(moved_count, 'point')}", RestorePoints(), tooltip
            )
        )
    return render_html(t'<div class="be-button-row">{controls}</div>')
