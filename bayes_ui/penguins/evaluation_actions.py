"""The actions that choose the test set, the threshold, and what Compare shows of them."""

from dataclasses import dataclass, replace
from typing import Annotated, assert_never

from bayes_core.model.threshold import DEFAULT_THRESHOLD
from bayes_ui.framework.actions import Action
from bayes_ui.framework.validation import Bounds, Identifier, InputText
from bayes_ui.penguins.form_fields import SPLIT_SEED_FIELD, submit_field
from bayes_ui.penguins.state import (
    THRESHOLD_LIMITS,
    URL_HOLDOUT_MODES,
    HoldoutMode,
    PenguinsState,
    RowSet,
)


@dataclass(frozen=True)
class SelectHoldoutMode(Action, action_type="select_holdout_mode"):
    value: HoldoutMode = "loo"


@dataclass(frozen=True)
class SetSplitSeed(Action, action_type="set_split_seed"):
    value: InputText = ""


@dataclass(frozen=True)
class SelectHoldoutColumn(Action, action_type="select_holdout_column"):
    value: Identifier = ""


@dataclass(frozen=True)
class SelectHoldoutValue(Action, action_type="select_holdout_value"):
    value: Identifier = ""


@dataclass(frozen=True)
class SelectShownRows(Action, action_type="select_shown_rows"):
    row_set: RowSet


@dataclass(frozen=True)
class SetThreshold(Action, action_type="set_threshold"):
    value: Annotated[float, Bounds(*THRESHOLD_LIMITS)] = DEFAULT_THRESHOLD


@dataclass(frozen=True)
class SetLogisticShown(Action, action_type="set_logistic_shown"):
    value: bool = False


EvaluationAction = (
    SelectHoldoutMode
    | SetSplitSeed
    | SelectHoldoutColumn
    | SelectHoldoutValue
    | SelectShownRows
    | SetThreshold
    | SetLogisticShown
)


def apply_evaluation_action(state: PenguinsState, action: EvaluationAction) -> PenguinsState:
    """Ignore a choice that needs an uploaded table, if another table is shown."""
    settings, is_upload = state.settings, state.use_uploaded_table
    match action:
        case SelectHoldoutMode(mode):
            if is_upload or mode in URL_HOLDOUT_MODES:
                settings = replace(settings, holdout_mode=mode)
        case SetSplitSeed(text):
            return submit_field(state, SPLIT_SEED_FIELD, text)
        case SelectHoldoutColumn(key):
            if is_upload:
                settings = replace(settings, holdout_column_key=key, holdout_value_key="")
        case SelectHoldoutValue(key):
            if is_upload:
                settings = replace(settings, holdout_value_key=key)
        case SelectShownRows(row_set):
            settings = replace(settings, shown_rows=row_set)
        case SetThreshold(threshold):
            settings = replace(settings, threshold=round(threshold, 6))
        case SetLogisticShown(is_shown):
            settings = replace(settings, show_logistic=is_shown)
        case _:
            assert_never(action)
    return state.with_settings(settings)
