"""The playground's static markup. rendering.py fills its slots."""

from bayes_ui.framework.layout import render_plot_area, render_slot, render_stage
from bayes_ui.markup.controls import render_button, render_download_menu
from bayes_ui.markup.html import render_html
from bayes_ui.playground.actions import (
    FitViewport,
    PanViewport,
    RestorePoints,
    StepZoom,
    ZoomViewport,
)

_INTRODUCTION = "Move or reshape a Gaussian class, and watch the Bayes decision boundary follow."
_ZOOM_IN, _ZOOM_OUT = StepZoom("in"), StepZoom("out")
_PLOT_AREA = render_plot_area(
    pan=PanViewport(0, 0),
    zoom=ZoomViewport(1, 0, 0),
    zoom_in=_ZOOM_IN,
    zoom_out=_ZOOM_OUT,
    restore=RestorePoints(),
)
_PLOT_CONTROLS = (
    *(
        render_button(
            symbol, action, f"{name} (Ctrl and the wheel)", aria_label=name, data_repeatable="true"
        )
        for symbol, action, name in (("−", _ZOOM_OUT, "Zoom out"), ("+", _ZOOM_IN, "Zoom in"))
    ),
    render_button("Fit", FitViewport(), "Fit the view to the scene"),
    render_download_menu("plane", "the plane"),
)
_CONTENT = t"""
<p class="be-introduction be-hide-in-present">{_INTRODUCTION}</p>
{render_slot("toolbar", "be-toolbar")}
<div class="be-headline">
  {render_slot("case-label", "be-case-label", data_testid="case-label", aria_live="polite")}
  {render_slot("bayes-error", "be-bayes-error", data_testid="bayes-error")}
</div>
<div class="be-panels">
  <div class="be-panel">
    {_PLOT_AREA}
    {render_slot("boundary-notice", "be-boundary-notice")}
    <div class="be-button-row be-corner-controls">{_PLOT_CONTROLS}</div>
  </div>
  {render_slot("priors", "be-priors")}
  <div class="be-side-panel" data-testid="companion">
    {render_slot("tab-bar", "be-view-tabs")}
    {render_slot("panel-top", "be-panel-top")}
    <div class="be-surface-container">
      <div class="be-surface" data-testid="surface"></div>
      {render_slot("camera-controls", "be-button-row be-corner-controls")}
    </div>
    {render_slot("learning-curve", "be-learning-curve")}
    {render_slot("panel-bottom", "be-panel-bottom")}
    {render_slot("probe", "be-probe", data_testid="probe")}
  </div>
</div>
{render_slot("details", "be-details", data_testid="details")}"""

STAGE = render_stage("Playground", "be-playground", render_html(_CONTENT))
SIDEBAR = render_slot("class-parameters", "be-class-parameters")
