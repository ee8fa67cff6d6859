"""The penguins page's static markup, with the slots that its render results fill."""

from bayes_ui.framework.layout import render_plot_area, render_slot, render_stage
from bayes_ui.markup.controls import render_download_menu
from bayes_ui.markup.html import render_html

_CONTENT = t"""
<div class="be-page-header">{render_slot("heading")}{render_slot("toolbar", "be-button-row")}</div>
{render_slot("upload-panel", "be-upload-panel")}
{render_slot("tab-bar", "be-selector-row")}
{render_slot("fit-message", "be-fit-message")}
<div class="be-classify">
  <div class="be-posterior">
    {render_slot("posterior", data_testid="posterior", role="group", aria_label="Posterior")}
    {render_download_menu("posterior", "the posterior")}
  </div>
  <div class="be-decision-map">
    <div class="be-map-container">
      {render_slot("guide-line", "be-guide-line")}{render_plot_area()}
      <div class="be-button-row be-corner-controls">{render_download_menu("map", "the map")}</div>
    </div>
    {render_slot("map-caption", "be-map-caption")}
  </div>
  <div class="be-observation">
    {render_slot("measurements")}
    {render_slot("posterior-warnings", "be-posterior-warnings", data_testid="cautions")}
    {render_slot("axis-weights", "be-axis-weights")}
    {render_slot("bayes-rule", "be-bayes-rule")}
  </div>
</div>
{render_slot("playground-link", "be-playground-link be-hide-in-present")}
{render_slot("tab-content", "be-tab-content")}
{render_slot("independence-example", "be-tab-content")}
{render_slot("independence-counts", "be-tab-content")}
{render_slot("details", "be-details", data_testid="details")}"""

STAGE = render_stage("Penguins", "be-penguins", render_html(_CONTENT))
SIDEBAR = render_slot("settings", "be-settings")
