import re

import numpy as np
import pytest
from sklearn.discriminant_analysis import LinearDiscriminantAnalysis
from sklearn.naive_bayes import GaussianNB

from bayes_core.analysis.holdout import select_test_rows
from bayes_ui.host.uploads.store import StoreFullError, estimate_peak_bytes
from bayes_ui.penguins.actions import (
    RemoveUpload,
    SelectAxisFeature,
    SelectTab,
    SetFeatureEnabled,
    SetShrinkage,
    SetUploadOption,
)
from bayes_ui.penguins.evaluation_actions import (
    SelectHoldoutColumn,
    SelectHoldoutMode,
    SelectHoldoutValue,
    SelectShownRows,
    SetSplitSeed,
)
from tests.support.penguins import PenguinsDriver, encode_csv, generate_frame

FEATURES = ["x0", "x1", "x2"]
FRAME = generate_frame(90)
TRAINING, TEST = FRAME[FRAME.site == "a"], FRAME[FRAME.site == "b"]


def upload_frame(frame):
    driver = PenguinsDriver().upload_file(encode_csv(frame))
    driver.dispatch(SelectTab("compare"))
    return driver


def select_value(driver, column, value):
    driver.dispatch(SelectHoldoutMode("column"))
    driver.dispatch(SelectHoldoutColumn(driver.get_menu_options("Column")[column]))
    driver.dispatch(SelectHoldoutValue(driver.get_menu_options("Value")[value]))
    return driver


def open_test_set(mode, frame):
    if mode == "file":
        is_test = frame.site == "b"
        return upload_frame(frame[~is_test]).upload_test_file(encode_csv(frame[is_test]))
    driver = upload_frame(frame)
    if mode == "column":
        return select_value(driver, "site", "b")
    driver.dispatch(SelectHoldoutMode("random"), SetSplitSeed("7"))
    return driver


def count_expected_errors(training, test):
    estimators = {"naive": GaussianNB(var_smoothing=0), "shared": LinearDiscriminantAnalysis()}
    return {
        name: (
            model.fit(training[FEATURES], training.label).predict(test[FEATURES]) != test.label
        ).sum()
        for name, model in estimators.items()
    }


@pytest.mark.parametrize("mode", ["random", "column", "file"])
def test_test_rows_are_scored_but_reach_no_fit(mode):
    is_test = select_test_rows(np.arange(90) % 3, 7) if mode == "random" else FRAME.site == "b"
    driver = open_test_set(mode, FRAME)
    expected = count_expected_errors(FRAME[~is_test], FRAME[is_test])
    assert expected.items() <= driver.get_error_counts("test").items()
    assert f"Misclassified rows: {expected['naive']} " in driver.get_text()

    changed = FRAME.copy()
    changed.loc[is_test, FEATURES] = 9 * changed.loc[is_test, FEATURES] + 5
    if mode != "random":  # the random split is stratified by the labels
        changed.loc[is_test, "label"] = "a"
    results = []
    for each_driver in driver, open_test_set(mode, changed):
        each_driver.dispatch(SetShrinkage("0.3"), SelectAxisFeature(0, "ld1"))
        equations = re.findall("<code.*?</code>", each_driver.markup)
        each_driver.dispatch(SelectTab("classify"))
        assert f"of {is_test.sum()} test rows" in each_driver.get_text("map-caption")
        each_driver.dispatch(SelectShownRows("training"))
        results.append((equations, each_driver.slots["plot"], each_driver.slots["posterior"]))
    assert results[0] == results[1]


def test_link_names_random_split():
    drivers = [PenguinsDriver(f"tab=compare&test=random&split_seed={seed}") for seed in (0, 1)]
    assert "240 training birds, 102 test birds" in drivers[0].get_text("settings")
    assert drivers[0].slots["tab-content"] != drivers[1].slots["tab-content"]
    assert "test=file was ignored" in PenguinsDriver("test=file").get_text()
    drivers[1].dispatch(SetSplitSeed("1.5"), SelectHoldoutMode("file"))
    assert "Type a whole number" in drivers[1].get_text()
    assert drivers[1].url_query == "tab=compare&test=random&split_seed=1"


def test_split_column_is_not_a_feature_and_survives_new_file():
    frame = FRAME.assign(site=np.arange(90) // 30 + 0.5)
    driver = select_value(upload_frame(frame), "site", "2.5")
    expected = count_expected_errors(frame[:60], frame[60:])
    assert expected.items() <= driver.get_error_counts("test").items()
    driver.upload_file(encode_csv(frame[:-1]))
    assert "60 training rows, 29 test rows" in driver.get_text()


def test_split_that_removes_a_class_is_refused_by_name():
    driver = select_value(upload_frame(FRAME.assign(site=FRAME.label)), "site", "c")
    assert 'class "c" has 0 rows to fit on' in driver.get_text("tab-content")
    assert "The scores below are leave-one-out" in driver.get_text("tab-content")


def test_file_without_labels_gets_predictions():
    driver = upload_frame(TRAINING).upload_test_file(encode_csv(TEST[FEATURES[::-1]]))
    assert "gets predictions but no score" in driver.get_text("settings")
    expected = GaussianNB(var_smoothing=0).fit(TRAINING[FEATURES], TRAINING.label)
    predicted = driver.download_predictions(is_test_file=True)["predicted class"]
    assert predicted.tolist() == expected.predict(TEST[FEATURES]).tolist()


def test_file_survives_changes_of_features_and_of_first_file():
    driver = upload_frame(TRAINING).upload_test_file(encode_csv(TEST.drop(columns="x2")))
    assert 'test.csv cannot be used. It has no column "x2"' in driver.get_text("settings")
    driver.dispatch(SetFeatureEnabled(driver.list_feature_keys()[2], False))
    assert "45 training rows, 45 test rows" in driver.get_text("settings")
    driver.upload_file(encode_csv(TRAINING[1:]))
    assert "44 training rows, 45 test rows" in driver.get_text("settings")
    assert driver.url_query == ""
    driver.store.remove_upload(driver.test_file_token)
    driver.dispatch(SelectTab("compare"))
    assert "The server no longer has test.csv" in driver.get_text("tab-content")


def test_file_has_its_own_decimal_mark():
    driver = upload_frame(TRAINING).upload_test_file(b"x0;x1;x2;label\n1,234;2,345;3,456;c\n")
    assert "Choose the decimal mark" in driver.get_text("settings")
    driver.dispatch(SetUploadOption("decimal", ",", is_test_file=True))
    assert driver.get_error_counts("test")["shared"] == 0


def test_file_counts_toward_budget_and_is_removed_with_first_file():
    driver, content = upload_frame(TRAINING), encode_csv(TEST)
    with pytest.raises(StoreFullError):
        driver.store.add_upload(content, estimate_peak_bytes(content), retained_bytes=400 << 20)
    driver.upload_test_file(content).dispatch(RemoveUpload())
    assert driver.store.used_bytes == 0


def test_two_word_column_is_a_feature_in_both_files():
    frame = FRAME.assign(student=np.where(np.arange(90) % 4, "No", "Yes")).drop(columns="site")
    test = frame[45:].query("student == 'Yes'")  # its only word must still be read as 1
    driver = upload_frame(frame[:45]).upload_test_file(encode_csv(test))
    driver.dispatch(SetFeatureEnabled(driver.list_feature_keys()[3], True))
    assert "[student (Yes = 1)]" in driver.get_text("tab-content")
    X = frame[FEATURES].assign(student=frame.student == "Yes")
    model = GaussianNB(var_smoothing=0).fit(X[:45], frame.label[:45])
    actual = driver.download_predictions(is_test_file=True)[["P(a)", "P(b)", "P(c)"]]
    assert actual.to_numpy() == pytest.approx(model.predict_proba(X.loc[test.index]), abs=1e-9)


@pytest.mark.parametrize("test_values", [0.5, np.nan, np.linspace(0.1, 0.9, 45)])
def test_rows_with_a_value_do_not_change_guessed_features(test_values):
    frame = FRAME.assign(z=0.5, w=FRAME.x0**2)
    frame.loc[frame.site == "b", ["z", "w"]] = np.c_[test_values, test_values]
    text = open_test_set("column", frame).get_text("upload-panel")
    assert "from x0, x1, x2 and w." in text
    assert "site (marks the test rows); z (constant)" in text
