from dataclasses import fields

from bayes_ui.playground.page import PlaygroundPage


def test_action_classes_have_expected_wire_types_and_fields():
    """The scripts in web/ fill fields by name, and browser tests match on the types."""
    wire_format = [
        " ".join([action_class.action_type, *(field.name for field in fields(action_class))])
        for action_class in PlaygroundPage.action_classes
    ]
    assert wire_format == [
        "set_field field_name value",
        "load_preset name",
        "set_constraint value",
        "set_prior class_index value snap",
        "add_class",
        "remove_class class_index",
        "focus_pair first_index second_index",
        "drag handle dx dy speed",
        "pan dx dy",
        "zoom factor x y",
        "step_zoom direction",
        "fit_viewport to_boundary",
        "toggle_option option",
        "reveal_answer",
        "select_tab tab",
        "set_surface_height height",
        "reset_camera",
        "set_projection value",
        "shift_threshold threshold_index value snap",
        "optimize_thresholds",
        "set_miss_cost value",
        "set_reject_threshold value",
        "set_sample_size value",
        "set_repeated_model value",
        "toggle_model model",
        "restore_points name",
        "share camera_eye",
        "download figure format caption",
    ]
