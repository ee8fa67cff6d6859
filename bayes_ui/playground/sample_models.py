"""The models that the Samples tab fits, and which of them it draws."""

from collections.abc import Collection
from dataclasses import replace

from bayes_core.analysis.sampling import MODEL_KINDS, ModelKind
from bayes_ui.framework.models import LOGISTIC_MODEL, MODELS, ModelDisplay
from bayes_ui.framework.url_codec import Codec, create_choice_codec
from bayes_ui.playground.state import DEFAULT_SHOWN_MODELS, PlaygroundState

SAMPLE_MODELS: dict[ModelKind, ModelDisplay] = {
    kind: LOGISTIC_MODEL if kind == "logistic" else MODELS[kind] for kind in MODEL_KINDS
}
SAMPLE_MODEL_CODEC = create_choice_codec(
    {display.url_keyword: kind for kind, display in SAMPLE_MODELS.items()}
)


def get_drawn_models(state: PlaygroundState) -> tuple[ModelKind, ...]:
    """Return the models whose boundaries are drawn: with three or four classes, at most one."""
    shown = state.shown_models
    if not state.is_multiclass:
        return shown
    if state.repeated_model in shown or shown == DEFAULT_SHOWN_MODELS:
        return (state.repeated_model,)
    return shown[:1]


def toggle_model(state: PlaygroundState, kind: ModelKind) -> PlaygroundState:
    """Hide a drawn model, or show a hidden one."""
    drawn = get_drawn_models(state)
    if kind in drawn:
        return replace(state, shown_models=_sort_models({*drawn} - {kind}))
    if state.is_multiclass:
        return select_model(state, kind)
    return replace(state, shown_models=_sort_models({*drawn, kind}))


def select_model(state: PlaygroundState, kind: ModelKind) -> PlaygroundState:
    """Show a model, and make it the one that "Many draws" fits."""
    shown = {kind} if state.is_multiclass else {*state.shown_models, kind}
    return replace(state, repeated_model=kind, shown_models=_sort_models(shown))


def toggle_repeated_fits(state: PlaygroundState) -> PlaygroundState:
    """Switch "Many draws" on or off. It starts with a model that is drawn, if there is one."""
    drawn = get_drawn_models(state)
    if not state.show_repeated_fits and drawn and state.repeated_model not in drawn:
        state = select_model(state, drawn[0])
    return replace(state, show_repeated_fits=not state.show_repeated_fits)


def _sort_models(kinds: Collection[ModelKind]) -> tuple[ModelKind, ...]:
    return tuple(kind for kind in MODEL_KINDS if kind in kinds)


def _parse_shown_models(text: str) -> tuple[ModelKind, ...]:
    if text.strip().lower() in ("", "none"):
        return ()
    return _sort_models(set(map(SAMPLE_MODEL_CODEC.parse, text.split(","))))


def _serialize_shown_models(kinds: tuple[ModelKind, ...]) -> str:
    return ",".join(map(SAMPLE_MODEL_CODEC.serialize, kinds)) or "none"


SHOWN_MODELS_CODEC = Codec(_parse_shown_models, _serialize_shown_models)
