"""The penguins page's actions, and the pure functions that apply them to its state."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import Annotated, Literal, assert_never, get_args

from bayes_core.model.fitting import Covariance
from bayes_ui.framework.actions import (
    Action,
    DownloadFigure,
    DragHandle,
    OpenShareDialog,
    parse_action,
)
from bayes_ui.framework.protocol import RenderRequest
from bayes_ui.framework.validation import Bounds, Identifier, InputText
from bayes_ui.penguins.evaluation_actions import EvaluationAction
from bayes_ui.penguins.examples import select_example
from bayes_ui.penguins.form_fields import (
    MEASUREMENT_PREFIX,
    SHRINKAGE_FIELD,
    SPLIT_SEED_FIELD,
    WEIGHT_PREFIX,
    discard_draft,
    submit_field,
)
from bayes_ui.penguins.map_axes import list_discriminant_keys, replace_axis_key
from bayes_ui.penguins.model_snapshot import ModelSnapshot
from bayes_ui.penguins.observation_drag import drag_observation
from bayes_ui.penguins.state import Keys, PenguinsState, PriorMode, Rejection, Tab


@dataclass(frozen=True)
class SetMeasurement(Action, action_type="set_measurement"):
    feature_key: Identifier
    value: InputText = ""


@dataclass(frozen=True)
class MoveMeasurementEarlier(Action, action_type="move_measurement_earlier"):
    feature_key: Identifier


@dataclass(frozen=True)
class SelectExportClasses(Action, action_type="select_export_classes"):
    value: InputText = ""  # the comma-separated keys of the classes to open in the playground


@dataclass(frozen=True)
class SetExampleProbability(Action, action_type="set_example_probability"):
    index: Annotated[int, Bounds(0, 2)]
    value: Annotated[float, Bounds(0, 1)] = 0.5


@dataclass(frozen=True)
class TogglePresentMode(Action, action_type="toggle_present_mode"):
    pass


@dataclass(frozen=True)
class SetFeatureEnabled(Action, action_type="set_feature_enabled"):
    feature_key: Identifier
    value: bool = True


@dataclass(frozen=True)
class ResetFeatures(Action, action_type="reset_features"):
    preset: Literal["none", "suggested"]


@dataclass(frozen=True)
class SelectPriorMode(Action, action_type="select_prior_mode"):
    prior_mode: PriorMode


@dataclass(frozen=True)
class SetClassWeight(Action, action_type="set_class_weight"):
    class_key: Identifier
    value: InputText = ""


@dataclass(frozen=True)
class SelectAxisFeature(Action, action_type="select_axis_feature"):
    axis_index: Literal[0, 1]
    value: Identifier = ""


@dataclass(frozen=True)
class SelectCovarianceClass(Action, action_type="select_covariance_class"):
    value: Identifier = ""


@dataclass(frozen=True)
class SelectDensityGroup(Action, action_type="select_density_group"):
    value: Identifier = ""  # the key of the group's first feature


@dataclass(frozen=True)
class ToggleScatterMatrix(Action, action_type="toggle_scatter_matrix"):
    pass


@dataclass(frozen=True)
class SelectTab(Action, action_type="select_tab"):
    tab: Tab


@dataclass(frozen=True)
class SelectModel(Action, action_type="select_model"):
    covariance: Covariance


@dataclass(frozen=True)
class SetDdof(Action, action_type="set_ddof"):
    ddof: Literal[0, 1]


@dataclass(frozen=True)
class SetShrinkage(Action, action_type="set_shrinkage"):
    value: InputText = ""


@dataclass(frozen=True)
class SelectExample(Action, action_type="select_example"):
    value: Identifier = ""  # a key of `EXAMPLES`


@dataclass(frozen=True)
class SelectDataSource(Action, action_type="select_data_source"):
    use_uploaded_table: bool


@dataclass(frozen=True)
class FinishUpload(Action, action_type="finish_upload"):
    """The upload of the file `name` has ended, with either a `token` or a `rejection`."""

    name: InputText = ""
    token: Identifier = ""
    rejection: Rejection = ""
    is_test_file: bool = False


@dataclass(frozen=True)
class RemoveUpload(Action, action_type="remove_upload"):
    """Clear the upload token. The browser then calls the route that deletes the file."""

    is_test_file: bool = False


@dataclass(frozen=True)
class SetUploadOption(Action, action_type="set_upload_option"):
    option: Literal["sheet", "encoding", "decimal", "target"]  # a field of `UploadState`
    value: InputText = ""
    is_test_file: bool = False


@dataclass(frozen=True)
class SetKeepMarkers(Action, action_type="set_keep_markers"):
    value: bool = False


# These change no static content (see rendering.py), so the worker can apply them.
ObservationAction = DragHandle | SetMeasurement | MoveMeasurementEarlier | SelectExportClasses
DisplayAction = SetExampleProbability | TogglePresentMode | OpenShareDialog | DownloadFigure
WorkerAction = ObservationAction | DisplayAction
# These need the server. A `SelectionAction` is validated against the data set's keys.
SelectionAction = (
    SetFeatureEnabled
    | ResetFeatures
    | SelectPriorMode
    | SetClassWeight
    | SelectAxisFeature
    | SelectCovarianceClass
    | SelectDensityGroup
    | ToggleScatterMatrix
)
SettingAction = SelectExample | SelectTab | SelectModel | SetDdof | SetShrinkage
FileAction = FinishUpload | RemoveUpload | SetUploadOption
UploadAction = SelectDataSource | FileAction | SetKeepMarkers
PenguinsAction = WorkerAction | SelectionAction | SettingAction | UploadAction | EvaluationAction
ACTION_CLASSES: tuple[type[Action], ...] = get_args(PenguinsAction)


def iterate_actions(request: RenderRequest) -> Iterator[Action]:
    """Parse the request's actions and then its preview action, or raise InvalidRequestError."""
    for message in request.actions:
        yield parse_action(message, ACTION_CLASSES)
    if request.preview_action is not None:
        yield parse_action(request.preview_action, ACTION_CLASSES)


def apply_observation_action(
    state: PenguinsState, action: ObservationAction, snapshot: ModelSnapshot
) -> PenguinsState:
    """Ignore an action whose feature or class was removed by an earlier action."""
    match action:
        case DragHandle():
            return drag_observation(snapshot.apply_default_observation(state), action, snapshot)
        case SetMeasurement(key, text):
            if key not in snapshot.feature_keys:
                return state
            state = snapshot.apply_default_observation(state)
            return submit_field(state, MEASUREMENT_PREFIX + key, text)
        case MoveMeasurementEarlier(key):
            settings = snapshot.apply_default_observation(state).settings
            settings = settings.with_measurement_moved_earlier(key, snapshot.feature_keys)
            return state.with_settings(settings)
        case SelectExportClasses(text):
            keys = tuple(key for key in snapshot.class_keys if key in text.split(","))
            settings = replace(state.settings, export_class_keys=keys)
            return state.with_settings(settings) if len(keys) > 1 else state
    assert_never(action)


def apply_display_action(state: PenguinsState, action: DisplayAction) -> PenguinsState:
    settings = state.settings
    match action:
        case SetExampleProbability(index, value):
            old = settings.example_probabilities
            probabilities = *old[:index], round(value, 6), *old[index + 1 :]
            return state.with_settings(replace(settings, example_probabilities=probabilities))
        case TogglePresentMode():
            return state.with_settings(replace(settings, is_presenting=not settings.is_presenting))
        case OpenShareDialog() | DownloadFigure():
            return state
    assert_never(action)


def apply_selection_action(
    state: PenguinsState,
    action: SelectionAction,
    available_keys: Keys,
    feature_keys: Keys,
    class_keys: Keys,
) -> PenguinsState:
    """Ignore an action with an unknown key. `feature_keys` are the enabled `available_keys`."""
    settings, is_upload = state.settings, state.use_uploaded_table
    choices = dict(state.upload.feature_choices)
    match action:
        case SetFeatureEnabled(key, is_enabled) if key in available_keys and is_upload:
            return _set_feature_choices(state, choices | {key: is_enabled})
        case SetFeatureEnabled(key, is_enabled) if key in available_keys:
            enabled = dict.fromkeys(feature_keys, True) | {key: is_enabled}
            settings = replace(settings, feature_keys=tuple(filter(enabled.get, available_keys)))
        case ResetFeatures(preset) if is_upload:
            all_disabled = choices | dict.fromkeys(available_keys, False)
            return _set_feature_choices(state, all_disabled if preset == "none" else {})
        case ResetFeatures(preset):
            settings = replace(settings, feature_keys=() if preset == "none" else available_keys)
        case SelectPriorMode("custom") if is_upload:
            # `DatasetAnalysis.get_prior_mode` ignores "custom" if only other classes have weights.
            weights = dict.fromkeys(class_keys, 1.0) | dict(settings.custom_weights)
            settings = replace(settings, prior_mode="custom", custom_weights=tuple(weights.items()))
        case SelectPriorMode(prior_mode):
            settings = replace(settings, prior_mode=prior_mode)
        case SetClassWeight(key, text) if key in class_keys:
            return submit_field(state, WEIGHT_PREFIX + key, text)
        case SelectAxisFeature(axis_index, key):
            discriminant_keys = list_discriminant_keys(len(feature_keys), len(class_keys))
            axis_keys = replace_axis_key(
                settings.preferred_axis_keys, axis_index, key, feature_keys, discriminant_keys
            )
            settings = replace(settings, preferred_axis_keys=axis_keys)
        case SelectCovarianceClass(key) if key in class_keys:
            settings = replace(settings, covariance_class_key=key)
        case SelectDensityGroup(key) if key in feature_keys:
            settings = replace(settings, density_feature_index=feature_keys.index(key))
        case ToggleScatterMatrix():
            is_shown = not settings.is_scatter_matrix_shown
            settings = replace(settings, is_scatter_matrix_shown=is_shown)
    return state.with_settings(settings)


def _set_feature_choices(state: PenguinsState, choices: dict[str, bool]) -> PenguinsState:
    return replace(state, upload=replace(state.upload, feature_choices=tuple(choices.items())))


def apply_setting_action(state: PenguinsState, action: SettingAction) -> PenguinsState:
    match action:
        case SelectExample(name):
            return select_example(state, name)
        case SelectTab(tab):
            return state.with_settings(replace(state.settings, tab=tab))
        case SelectModel(covariance):
            return state.with_settings(replace(state.settings, covariance=covariance))
        case SetDdof(ddof):
            return state.with_settings(replace(state.settings, ddof=ddof))
        case SetShrinkage(text):
            return submit_field(state, SHRINKAGE_FIELD, text)
    assert_never(action)


def apply_upload_action(state: PenguinsState, action: UploadAction) -> PenguinsState:
    is_test_file = isinstance(action, FileAction) and action.is_test_file
    upload = state.test_file if is_test_file else state.upload
    match action:
        case SelectDataSource(use_uploaded_table):
            for field_name in SHRINKAGE_FIELD, SPLIT_SEED_FIELD:  # all data sets have these
                state = discard_draft(state, field_name)
            return replace(state, use_uploaded_table=use_uploaded_table)
        case FinishUpload(rejection=rejection) if rejection:
            upload = replace(upload, rejection=rejection)
        case FinishUpload(name, token):
            if name != upload.file_name:  # these options could silently misparse another file
                upload = replace(upload, encoding="", decimal="")
            upload = replace(upload, token=token, file_name=name, forced_options=())
        case RemoveUpload():
            # The test file has no control without the first file, so it could not be removed later.
            state = replace(state, test_file=replace(state.test_file, token=""))
            upload = replace(upload, token="")
        case SetUploadOption(option, value):
            forced = tuple(dict.fromkeys([*upload.forced_options, option]))
            upload = replace(upload, forced_options=forced, **{str(option): value})  # type: ignore[arg-type]
        case SetKeepMarkers(keep_markers):
            upload = replace(upload, keep_markers=keep_markers)
    return replace(state, test_file=upload) if is_test_file else replace(state, upload=upload)
