import re

import numpy as np
import pytest
from sklearn.discriminant_analysis import LinearDiscriminantAnalysis
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import confusion_matrix, roc_auc_score
from sklearn.model_selection import LeaveOneOut, cross_val_predict
from sklearn.naive_bayes import GaussianNB

from bayes_ui.framework.actions import DownloadFigure
from bayes_ui.penguins.actions import SelectModel, SelectPriorMode, SelectTab, SetMeasurement
from bayes_ui.penguins.evaluation_actions import SelectShownRows, SetLogisticShown, SetThreshold
from tests.support.penguins import PenguinsDriver, encode_csv, extract_text, generate_frame

FEATURES = ["x0", "x1"]


def generate_two_classes(row_count=60):
    frame = generate_frame(row_count, 2, ("no", "no", "yes"))
    return frame.drop(columns="site")


def open_compare_tab(frame, *actions):
    driver = PenguinsDriver().upload_file(encode_csv(frame))
    driver.dispatch(SelectTab("compare"), *actions)
    return driver


def read_confusion_matrix(driver):
    table = re.search('aria-label="Confusion matrix">(.*?)</table>', driver.markup)[1]
    return [int(extract_text(cell)) for cell in re.findall("<td>(.*?)</td>", table)]


def evaluate_equations(driver, frame):
    texts = re.findall("<code[^>]*>(.*?)</code>", driver.slots["tab-content"])
    return [frame.eval(extract_text(text).replace("^", "**")).to_numpy() for text in texts]


@pytest.mark.parametrize(
    ("priors", "training", "test"),
    [
        ("uniform", [331, 338, 339], [331, 338, 338]),
        ("empirical", [332, 338, 338], [332, 337, 338]),
    ],
)
def test_compare_tab_has_three_maps_and_reference_counts(priors, training, test):
    driver = PenguinsDriver(f"tab=compare&priors={priors}")
    assert driver.slots["tab-content"].count('class="be-svg-plot"') == 3
    assert "Some classes are separable" in driver.get_text("tab-content")
    for row_set, expected in ("training", training), ("test", test):
        counts = driver.get_error_counts(row_set)
        assert list(counts) == ["naive", "shared", "full", "logistic"]
        assert [342 - count for count in counts.values()][:3] == expected


def test_leave_one_out_drives_scores_matrix_and_misclassified_rows():
    frame = generate_frame(24, 2).drop(columns="site")
    driver, X, y = open_compare_tab(frame), frame[FEATURES].to_numpy(), frame.label
    naive = GaussianNB(var_smoothing=0, priors=[1 / 3] * 3)
    posteriors = cross_val_predict(naive, X, y, cv=LeaveOneOut(), method="predict_proba")
    predicted = np.array(list("abc"))[posteriors.argmax(axis=1)]
    assert read_confusion_matrix(driver) == confusion_matrix(y, predicted).ravel().tolist()
    for row in np.flatnonzero(predicted != y):
        assert (
            f"{100 * posteriors[row].max():.2f} %"
            in driver.get_text().split("Misclassified rows")[1]
        )
    logistic = LogisticRegression(alpha=1e-4, solver="newton-cholesky")
    predicted = cross_val_predict(logistic, X, y, cv=LeaveOneOut())
    assert driver.get_error_counts("test")["logistic"] == (predicted != y).sum()


def test_threshold_applies_to_matrix_map_observation_and_download():
    frame = generate_two_classes()
    driver = open_compare_tab(frame, SelectShownRows("training"), SetThreshold(0.2))
    X, is_positive = frame[FEATURES], frame.label == "yes"
    scores = GaussianNB(var_smoothing=0).fit(X, is_positive).predict_proba(X)[:, 1]
    expected = confusion_matrix(is_positive, scores > 0.2)
    assert read_confusion_matrix(driver) == expected.ravel().tolist()
    specificity, sensitivity = 100 * expected.diagonal() / expected.sum(axis=1)
    assert f"{sensitivity:.2f} % , specificity {specificity:.2f} %" in driver.get_text()
    assert f"area {roc_auc_score(is_positive, scores):.5g}" in driver.get_text()
    assert "posterior of 0.2" in extract_text(
        driver.dispatch(DownloadFigure("roc", "svg", True))["text"]
    )

    row = X[(scores > 0.2) & (scores < 0.5)].iloc[0]
    fields = map(SetMeasurement, driver.list_feature_keys(), map(str, row), strict=True)
    driver.dispatch(SelectTab("classify"), *fields)
    assert re.match(r"\S yes ", driver.get_text("posterior"))
    assert f'data-error-count="{60 - expected.trace()}"' in driver.slots["map-caption"]
    download = driver.download_predictions()
    assert ((download["predicted class"] == "yes") == (scores > 0.2)).all()
    assert download["P(yes)"].to_numpy() == pytest.approx(scores, abs=1e-9)


def test_threshold_is_ignored_with_three_classes():
    assert PenguinsDriver("threshold=0.2").slots == PenguinsDriver().slots


@pytest.mark.parametrize("offset", [0, 1e5])
@pytest.mark.parametrize("covariance", ["diagonal", "shared", "full"])
def test_equations_reproduce_log_odds_in_data_units(covariance, offset):
    frame = generate_two_classes()
    logistic = LogisticRegression(alpha=0, solver="newton-cholesky", tol=1e-12).fit(
        frame[FEATURES], frame.label
    )
    expected_logistic = logistic.decision_function(frame[FEATURES])
    frame[FEATURES] += offset
    driver = open_compare_tab(frame, SelectModel(covariance))
    download = driver.download_predictions()
    gaussian, baseline = evaluate_equations(driver, frame)
    assert gaussian == pytest.approx(np.log(download["P(yes)"] / download["P(no)"]), abs=0.01)
    assert baseline == pytest.approx(expected_logistic, abs=0.01 if offset else 1e-5)
    assert "separable" not in driver.get_text()


@pytest.mark.parametrize("features", [FEATURES, FEATURES[:1]])
def test_logistic_borders_are_drawn_on_lda_map_only(features):
    frame = generate_two_classes()[[*features, "label"]]
    driver = open_compare_tab(frame, SetLogisticShown(True), SetThreshold(0.3))
    maps = driver.slots["tab-content"].split('class="be-svg-plot"')[1:]
    assert ['data-layer="logistic"' in markup for markup in maps] == [False, True, False]
    assert "Logistic regression: area" in driver.get_text()


def test_logistic_row_does_not_delay_other_rows_on_large_table():
    frame = generate_frame(20_000, 2).drop(columns="site")
    driver = PenguinsDriver().upload_file(encode_csv(frame))
    driver.apply_reply(driver.send_to_server(driver.build_request(SelectTab("compare"))))
    assert driver.render_result["is_incomplete"]
    assert list(driver.get_error_counts("training")) == ["naive", "shared", "full"]
    lda = LinearDiscriminantAnalysis().fit(frame[FEATURES], frame.label)
    expected = (lda.predict(frame[FEATURES]) != frame.label).sum()
    assert driver.get_error_counts("training")["shared"] == expected
    driver.dispatch()
    assert "logistic" in driver.get_error_counts("training")
    assert "logistic" not in driver.get_error_counts("test")
    assert "no formula for leave-one-out" in driver.get_text()
    assert not driver.send_to_server(driver.build_request(SelectModel("full")))["render_result"][
        "is_incomplete"
    ]


def test_equation_keeps_each_sign_with_its_weight():
    code = re.search("<code[^>]*>(.*?)</code>", open_compare_tab(generate_two_classes()).markup)[1]
    assert re.fullmatch(r"<span>\S+</span>( <span>[-+] \S+</span>){4}", code)


def test_misclassified_rows_name_the_threshold():
    driver = PenguinsDriver("data=moons&tab=compare&threshold=0.2")
    assert "Naive Bayes, at a threshold of 0.2. With empirical priors" in driver.get_text()


def test_change_of_priors_reuses_logistic_refits():
    driver = open_compare_tab(generate_two_classes(300))
    reply = driver.send_to_server(driver.build_request(SelectPriorMode("uniform")))
    assert not reply["render_result"]["is_incomplete"]


def test_map_note_names_the_rows_outside_the_map():
    text = PenguinsDriver("data=cancer&tab=compare&test=random").get_text("tab-content")
    assert "3 tumours lie outside the map." in text
