"""The Classify tab's static content, and the snapshot from which its dynamic content is made."""

from typing import override

from bayes_ui.host.analysis.dataset_analysis import DatasetAnalysis, FitOptions, cache_per_analysis
from bayes_ui.host.analysis.map_fitting import is_map_lossless
from bayes_ui.host.analysis.views.analysis_tab import AnalysisTab
from bayes_ui.host.analysis.views.axis_descriptions import render_axis_weights
from bayes_ui.host.analysis.views.bayes_rule import render_bayes_rule
from bayes_ui.host.analysis.views.decision_map import DecisionMap, MapView, build_decision_map
from bayes_ui.host.analysis.views.holdout_controls import render_row_set_switch
from bayes_ui.markup.formatting import round_significant
from bayes_ui.markup.html import Html, render_html
from bayes_ui.penguins.examples import EXAMPLES
from bayes_ui.penguins.model_snapshot import ModelSnapshot, encode_snapshot
from bayes_ui.penguins.state import MAX_MEASUREMENT, Keys
from bayes_ui.plotting.svg import render_legend


class ClassifyTab(AnalysisTab):
    """Its figures show the observation, so penguins/figure_export.py builds their downloads."""

    offers_discriminant_axes = True

    @override
    def render_slots(self) -> dict[str, Html]:
        decision_map = build_decision_map(
            self.analysis, self.fit_options, self.axis_keys, self.map_view
        )
        controls = self.render_axis_menus()
        if self.analysis.holdout.rows:
            switch = render_row_set_switch(self.analysis, self.map_view.row_set)
            controls = render_html(t'<div class="be-map-controls">{controls}{switch}</div>')
        return {
            "plot": decision_map.plot.render(decision_map.description),
            "map-caption": controls + _render_map_caption(decision_map),
            "axis-weights": render_axis_weights(self.analysis, self.fit_options, self.axis_keys),
            "bayes-rule": render_bayes_rule(self.settings.covariance, self.terminology.class_noun),
        }

    def get_snapshot(self) -> ModelSnapshot:
        return _build_snapshot(
            self.analysis, self.fit_options, self.axis_keys, self.map_view, self._row_index
        )

    def get_encoded_snapshot(self) -> str:
        return _build_encoded_snapshot(
            self.analysis, self.fit_options, self.axis_keys, self.map_view, self._row_index
        )

    @property
    def _row_index(self) -> int:
        index = EXAMPLES[self.settings.example_name].default_row_index
        return min(index, len(self.analysis.training.codes) - 1)  # a split leaves fewer rows


def _render_map_caption(decision_map: DecisionMap) -> Html:
    """Add a legend if the map has no room for the name of some class."""
    plot, class_count = decision_map.plot, len(decision_map.model.labels)
    legend = render_legend(plot.legend[:class_count]) if len(plot.text_labels) < class_count else ""
    return render_html(
        t'<p class="be-note" data-testid="map-errors" '
        t'data-error-count="{decision_map.error_count}">{decision_map.description}</p>{legend}'
    )


@cache_per_analysis
def _build_snapshot(
    analysis: DatasetAnalysis, options: FitOptions, axis_keys: Keys, view: MapView, row_index: int
) -> ModelSnapshot:
    decision_map = build_decision_map(analysis, options, axis_keys, view)
    visible_keys = analysis.feature_keys if decision_map.axes.projection else axis_keys
    row = analysis.training.X[row_index, analysis.get_feature_indices(visible_keys)]
    values = (round_significant(value, 10) for value in row.clip(-MAX_MEASUREMENT, MAX_MEASUREMENT))
    return ModelSnapshot(
        model=analysis.fit_model(options),
        feature_keys=analysis.feature_keys,
        class_keys=analysis.class_keys,
        axes=decision_map.axes,
        map_model=decision_map.model,
        is_map_lossless=is_map_lossless(analysis, options, decision_map.axes),
        viewport=decision_map.plot.viewport,
        map_fragment=decision_map.plot.to_fragment(),
        map_description=decision_map.description,
        terminology=analysis.terminology,
        default_row=dict(zip(visible_keys, values, strict=True)),
    )


@cache_per_analysis
def _build_encoded_snapshot(
    analysis: DatasetAnalysis, options: FitOptions, axis_keys: Keys, view: MapView, row_index: int
) -> str:
    return encode_snapshot(_build_snapshot(analysis, options, axis_keys, view, row_index))
