"""The Data tab: plots of the measurements, and the parameters that were fitted to them."""

from contextlib import suppress
from dataclasses import replace
from functools import cached_property
from typing import override

from bayes_core import BayesClassifier, InputError
from bayes_core.text import format_list
from bayes_ui.framework.models import MODELS
from bayes_ui.host.analysis.dataset_analysis import DatasetAnalysis, cache_per_analysis
from bayes_ui.host.analysis.evaluation import MAX_LISTED_ROWS
from bayes_ui.host.analysis.views.analysis_tab import AnalysisTab, render_columns
from bayes_ui.host.analysis.views.decision_map import add_training_points, fit_viewport_to_points
from bayes_ui.host.analysis.views.density_chart import build_density_chart
from bayes_ui.host.analysis.views.posterior_table import describe_truncation
from bayes_ui.markup.controls import render_downloadable_figure, render_toggle_button
from bayes_ui.markup.elements import render_class_name, render_paragraph, render_table
from bayes_ui.markup.formatting import format_number
from bayes_ui.markup.html import EMPTY_HTML, Html, render_html
from bayes_ui.penguins.actions import SelectCovarianceClass, SelectDensityGroup, ToggleScatterMatrix
from bayes_ui.penguins.figure_export import format_caption
from bayes_ui.penguins.state import Keys
from bayes_ui.penguins.views.fields import render_select_field
from bayes_ui.plotting.chart import Chart
from bayes_ui.plotting.export import FigureExport, SvgFragment
from bayes_ui.plotting.svg import LegendEntry, create_class_legend_entry, render_legend
from bayes_ui.plotting.svg_plot import SvgPlot

DENSITY_GROUP_SIZE = 4  # the number of features whose densities are drawn together
MAX_MATRIX_FEATURES = 6


class DataTab(AnalysisTab):
    @cached_property
    def model(self) -> BayesClassifier | None:
        with suppress(InputError):  # `render_fit_message` shows it, and the plots need no model
            return self.analysis.fit_model(self.fit_options)
        return None

    @cached_property
    def first_density_index(self) -> int:
        index = self.settings.density_feature_index
        return index - index % DENSITY_GROUP_SIZE if index < len(self.analysis.feature_keys) else 0

    @cached_property
    def matrix_keys(self) -> Keys:
        """With many features, the matrix includes those whose densities are shown."""
        keys = self.analysis.feature_keys
        return keys[: self.first_density_index + MAX_MATRIX_FEATURES][-MAX_MATRIX_FEATURES:]

    @override
    def render_slots(self) -> dict[str, Html]:
        scatter_plot = EMPTY_HTML
        if len(self.axis_keys) == 2:
            scatter_plot = self._render_scatter_plot() + self.render_axis_menus()
        columns = render_columns(scatter_plot, _render_excluded_rows(self.analysis))
        content = self._render_densities() + columns + self._render_scatter_matrix()
        if self.model:
            content += self._render_means(self.model) + self._render_covariance(self.model)
        return {"tab-content": content}

    @override
    def build_figure(self, figure_name: str) -> FigureExport | None:
        analysis, keys = self.analysis, self.axis_keys
        density_keys = {f"density-{i + 1}": key for i, key in enumerate(analysis.feature_keys)}
        model, description = self.model, analysis.sampling_note
        if figure_name in density_keys:
            keys = (density_keys[figure_name],)
            fragment = self._build_density_chart(keys[0]).to_fragment()
            title, description = "Density", self._describe_densities()
        elif figure_name == "scatter" and len(keys) == 2:
            title, fragment = "Scatter plot", self._build_scatter_plot().to_fragment()
            if model:
                model_name = MODELS[self.settings.covariance].name
                description += f" The numbers below are the {model_name} model’s."
        elif figure_name == "scatter-matrix" and len(self.matrix_keys) > 2:
            title, fragment, model = "Scatter-plot matrix", self._draw_scatter_matrix(), None
        else:
            return None
        model = model and model.marginal(analysis.get_feature_indices(keys))
        return FigureExport(
            replace(fragment, legend=self._build_legend()),
            f"{title} by {self.terminology.class_noun}",
            format_caption(description.strip(), model, self.terminology),
        )

    def _build_legend(self) -> list[LegendEntry]:
        return [
            create_class_legend_entry(index, name)
            for index, name in enumerate(self.analysis.class_names)
        ]

    def _build_density_chart(self, feature_key: str) -> Chart:
        options = self.fit_options if self.model else None
        return build_density_chart(self.analysis, feature_key, options)

    def _build_scatter_plot(self) -> SvgPlot:
        points, _ = self.analysis.get_plotted_points(self.axis_keys)
        titles = (self.analysis.feature_names[key] for key in self.axis_keys)
        plot = SvgPlot(fit_viewport_to_points(points), *titles)
        add_training_points(plot, self.analysis, points)
        return plot

    def _draw_scatter_matrix(self) -> SvgFragment:
        from bayes_ui.host.analysis.views import scatter_matrix  # seaborn takes 1 s to import

        return scatter_matrix.draw_scatter_matrix(self.analysis, self.matrix_keys)

    def _describe_figure(self, title: str, keys: Keys) -> str:
        names = format_list([self.analysis.feature_names[key] for key in keys])
        return f"{title} by {self.terminology.class_noun}: {names}"

    def _render_density_chart(self, feature_index: int) -> Html:
        key = self.analysis.feature_keys[feature_index]
        label = self._describe_figure("Density", (key,))
        chart = self._build_density_chart(key).render(label)
        figure_name = f"density-{feature_index + 1}"
        return render_downloadable_figure(figure_name, f"the figure “{label}”", chart)

    def _render_scatter_plot(self) -> Html:
        label = self._describe_figure("Scatter plot", self.axis_keys)
        plot = self._build_scatter_plot().render(label)
        figure = render_downloadable_figure("scatter", f"the figure “{label}”", plot)
        return render_html(t'<div class="be-scatter-plot">{figure}</div>')

    def _render_scatter_matrix(self) -> Html:
        keys, is_shown = self.matrix_keys, self.settings.is_scatter_matrix_shown
        if len(keys) < 3:
            return EMPTY_HTML
        button = render_toggle_button("Scatter-plot matrix", ToggleScatterMatrix(), is_shown)
        note, figure = "", EMPTY_HTML
        if is_shown:
            label = self._describe_figure("Scatter-plot matrix", keys)
            fragment = self._draw_scatter_matrix()
            svg = render_html(
                t'<svg class="be-scatter-matrix" viewBox="0 0 {fragment.width} {fragment.height}" '
                t'role="img" aria-label="{label}">{fragment.body}</svg>'
            )
            figure = render_downloadable_figure("scatter-matrix", f"the figure “{label}”", svg)
            figure += render_legend(self._build_legend())
            if len(keys) < len(self.analysis.feature_keys):
                note = f"It has room for {len(keys)} features. “Features shown” chooses them."
        return render_html(t'<div class="be-button-row be-inline">{button}{note}</div>{figure}')

    def _describe_densities(self) -> str:
        model_name = MODELS[self.settings.covariance].name
        lines = f" Lines: the Gaussian that the {model_name} model fits." if self.model else ""
        shading = f"Shaded: a kernel density estimate for each {self.terminology.class_noun}."
        return f"{shading}{lines} {self.analysis.sampling_note}".strip()

    def _render_densities(self) -> Html:
        keys, start = self.analysis.feature_keys, self.first_density_index
        groups = {
            keys[i]: f"{i + 1} to {min(i + DENSITY_GROUP_SIZE, len(keys))}"
            for i in range(0, len(keys), DENSITY_GROUP_SIZE)
        }
        menu = render_select_field("Features shown", SelectDensityGroup(), groups, keys[start])
        indices = range(start, min(start + DENSITY_GROUP_SIZE, len(keys)))
        figures = map(self._render_density_chart, indices)
        return render_html(
            t'<div class="be-legend-row be-inline"><p>{self._describe_densities()}</p>'
            t"{render_legend(self._build_legend())}{menu if len(groups) > 1 else ''}</div>"
            t'<div class="be-density-grid">{figures}</div>'
        )

    def _render_means(self, model: BayesClassifier) -> Html:
        analysis, terminology = self.analysis, self.terminology
        rows = (
            [
                render_class_name(index, analysis.class_names[index]),
                f"{analysis.training.counts[index]:,}",
                *(
                    f"{format_number(mean, 5)} ± {format_number(sigma, 4)}"
                    for mean, sigma in zip(gaussian.mean, gaussian.sigma, strict=True)
                ),
            ]
            for index, gaussian in enumerate(model.gaussians)
        )
        header = [
            terminology.class_noun.capitalize(),
            terminology.row_plural.capitalize(),
            *analysis.feature_names.values(),
        ]
        table = render_table(header, rows, "Fitted means and standard deviations")
        return render_html(t"<h2>Fitted means ± σ</h2>{table}")

    def _render_covariance(self, model: BayesClassifier) -> Html:
        class_keys, key = self.analysis.class_keys, self.settings.covariance_class_key
        index = class_keys.index(key) if key in class_keys else 0
        if self.settings.covariance == "shared":
            selector = render_paragraph(f"The same for every {self.terminology.class_noun}.")
        else:
            options = dict(zip(class_keys, self.analysis.class_names, strict=True))
            selector = render_select_field(
                "Of", SelectCovarianceClass(), options, class_keys[index]
            )
        names = self.analysis.feature_names.values()
        rows = (
            [name, *(format_number(entry, 4) for entry in row)]
            for name, row in zip(names, model.gaussians[index].cov, strict=True)
        )
        table = render_table(["Covariance", *names], rows, "Fitted covariance")
        return render_html(
            t'<h2>Fitted covariance</h2><div class="be-inline">{selector}</div>{table}'
        )


@cache_per_analysis
def _render_excluded_rows(analysis: DatasetAnalysis) -> Html:
    excluded, terminology = analysis.dataset.left_out(), analysis.terminology
    count, rows = len(excluded), excluded.head(MAX_LISTED_ROWS).itertuples(index=False)
    table = render_table([terminology.row_noun.capitalize(), "Why"], rows, "Left out of the fit")
    is_split = analysis.holdout.is_test_row is not None
    test_rows = f", besides the {analysis.describe_rows('test')}" if is_split else ""
    credit = render_paragraph(terminology.credit, "be-note")
    if not count:
        title = terminology.row_plural.capitalize()
        if is_split:
            usage = (
                f"The fit uses {analysis.describe_rows('training')}, and holds out "
                f"{analysis.describe_rows('test')}."
            )
        else:
            usage = f"The fit uses all {len(analysis.dataset.X):,}."
        return render_html(t"<h2>{title}</h2><p>{usage}</p>{credit}")
    return render_html(
        t"<h2>{terminology.row_plural.capitalize()} left out</h2>"
        t"<p>The fit leaves out {count:,} of {len(analysis.dataset.X):,}{test_rows}."
        t"{describe_truncation(count)}</p>{table}{credit}"
    )
