"""The menu of classes to open in the playground, and the link that opens them."""

from itertools import combinations

from bayes_ui.framework.url_codec import serialize_query
from bayes_ui.markup.html import EMPTY_HTML, Html, render_html
from bayes_ui.penguins.actions import SelectExportClasses
from bayes_ui.penguins.model_snapshot import ModelSnapshot
from bayes_ui.penguins.playground_export import (
    build_playground_state,
    set_anonymous_names,
    set_dataset_names,
)
from bayes_ui.penguins.state import PenguinsState
from bayes_ui.penguins.views.fields import render_select_field
from bayes_ui.playground.class_parameters import MAX_CLASSES
from bayes_ui.playground.url_keys import serialize_url_query

_COUNT_WORDS = {3: "three", 4: "four"}


def render_playground_link(state: PenguinsState, snapshot: ModelSnapshot) -> Html:
    if len(snapshot.axes.keys) < 2:
        return EMPTY_HTML
    settings, options = state.settings, _list_class_options(snapshot)
    selected = ",".join(key for key in snapshot.class_keys if key in settings.export_class_keys)
    selected = selected if selected in options else next(iter(options))
    indices = [snapshot.class_keys.index(key) for key in selected.split(",")]
    exported, is_altered = build_playground_state(snapshot, indices, settings.covariance)
    notes = ["Its limits on σ and ρ will alter these shapes."] if is_altered else []
    if not snapshot.model.priors[indices].any():
        notes.append("Their priors are all 0, so there they will be equal.")
    if state.use_uploaded_table:
        exported = set_anonymous_names(exported, indices)
        notes.append("Its link gets the standardised shapes and the priors: no names or units.")
    else:
        exported = set_dataset_names(exported, indices, snapshot)
    menu = EMPTY_HTML
    if len(options) > 1:
        menu = render_select_field("Pair", SelectExportClasses(), options, selected)
    classes = "this pair" if len(indices) == 2 else f"all {_COUNT_WORDS[len(indices)]}"
    return render_html(
        t'<div class="be-button-row be-inline">{menu}'
        t'<a data-page href="./?{serialize_query(serialize_url_query(exported))}">'
        t'Open {classes} in the playground →</a></div><p class="be-note">{" ".join(notes)}</p>'
    )


def _list_class_options(snapshot: ModelSnapshot) -> dict[str, str]:
    """Return the menu's captions, by comma-separated class keys."""
    keys, labels = snapshot.class_keys, snapshot.model.labels
    options = {
        f"{keys[i]},{keys[j]}": f"{labels[i]} and {labels[j]}"
        for i, j in combinations(range(len(keys)), 2)
    }
    if 2 < len(keys) <= MAX_CLASSES:
        class_plural = snapshot.terminology.class_plural
        options[",".join(keys)] = f"All {_COUNT_WORDS[len(keys)]} {class_plural}"
    return options
