import doctest
import re
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest
from scipy.stats import norm
from sklearn.discriminant_analysis import LinearDiscriminantAnalysis
from sklearn.naive_bayes import GaussianNB

from bayes_core import Case, decision_boundary, load_dataset
from bayes_core.analysis.sampling import find_best_models, simulate_true_errors
from bayes_ui.framework.url_codec import parse_query
from bayes_ui.penguins import url_keys as penguins_keys
from bayes_ui.playground import url_keys as playground_keys
from bayes_ui.playground.presets import PRESETS
from tests.support.penguins import PenguinsDriver, extract_text
from tests.support.playground import get_rendered_text, parse_state

DOCS = Path(__file__).parents[1] / "docs"
LECTURE = (DOCS / "lecture.md").read_text("utf-8")
LECTURE_LINKS = re.findall(r"\[([^]]+)\]\(http://localhost:8501/(\w*)\?([^)]*)\)", LECTURE)
LN3 = np.log(3)


def test_core_md_examples_pass_doctest():
    results = doctest.testfile(str(DOCS / "core.md"), module_relative=False, encoding="utf-8")
    assert results.attempted
    assert not results.failed


@pytest.mark.parametrize(("title", "page", "query"), LECTURE_LINKS)
def test_lecture_link_is_valid_and_matches_its_title(title, page, query):
    state, warnings = (penguins_keys if page else playground_keys).parse_url_query(
        parse_query(query)
    )
    assert not warnings
    if title.lower() in set(Case):
        assert state.boundary.case == title.lower()


def parse_lecture_state(title):
    return next(parse_state(query) for name, _, query in LECTURE_LINKS if name == title)


def test_lecture_samples_link_favors_full_model_only_at_large_sample_size():
    state = parse_lecture_state("Samples")
    for seed in range(3):
        best_at_3, best_at_10000 = (
            find_best_models(simulate_true_errors(state.model, n, seed, 120)) for n in (3, 10_000)
        )
        assert ("full" in best_at_3, best_at_10000) == (False, ["full"])


def test_first_lecture_exercise_answers():
    assert f"{1 / (1 + np.e**2):.3f}" in LECTURE
    crossing = parse_state(f"m1=-1,0&p1={1 / (1 + np.e**2)}").boundary.crossings[0]
    assert crossing.point == pytest.approx([-1, 0])
    assert "only just ties, at one point" in get_rendered_text(
        parse_state("m1=0,0&m2=0,0&s2=4,0,4&p1=0.2"), "case-label"
    )


@pytest.mark.parametrize(
    ("query", "answer", "expected"),
    [
        ("costs=1&cost=3", "0.254", (3 * norm.sf(1 + LN3 / 2) + norm.cdf(LN3 / 2 - 1)) / 2),
        ("reject=0.9", "52.14 %", 100 * (norm.cdf(1 + LN3) - norm.cdf(1 - LN3))),
        ("reject=0.9", "1.79 %", 100 * norm.sf(1 + LN3)),
        ("", "30.33 %", 50 * np.exp(-0.5)),
        ("", "15.87 %", 100 * norm.cdf(-1)),
        ("m1=-3,0&m2=3,0&m3=0,0", "8.91 %", 400 * norm.cdf(-1.5) / 3),
    ],
)
def test_second_lecture_answers_are_correct_and_rendered(query, answer, expected):
    assert answer in LECTURE
    assert answer in get_rendered_text(parse_state(f"m1=-1,0&tab=errors&{query}"))
    assert float(answer.split()[0]) == pytest.approx(
        expected, abs=0.005 if "%" in answer else 0.0005
    )


def test_second_lecture_thresholds():
    assert f"{LN3 / 2:.3f}" in LECTURE
    min_risk_rule = parse_state("m1=-1,0&costs=1&cost=3").decision_problem.min_risk_rule
    crossing = decision_boundary(min_risk_rule).crossings[0]
    assert crossing.point == pytest.approx([LN3 / 2, 0])
    assert f"{np.exp(-4.5):.4f}" in LECTURE
    for factor, has_region in ((1.001, True), (0.999, False)):
        state = parse_state(f"m1=-3,0&m2=3,0&m3=0,0&p=1,1,{factor * np.exp(-4.5)}")
        assert bool(state.regions.outlines[2]) == has_region


def test_lecture_four_classes_link_has_disconnected_region():
    state = parse_lecture_state("Four classes")
    assert state.classes == PRESETS["Four classes"].classes
    assert max(map(len, replace(state, center_and_width=(0, 0, 12)).regions.outlines)) > 1


def test_third_lecture_fisher_answer():
    criterion = 4 / (1 - 0.8**2)
    text = get_rendered_text(parse_lecture_state("Fisher's direction"))
    for answer in f"{criterion:.1f}", f"{100 * norm.cdf(-np.sqrt(criterion) / 2):.2f} %":
        assert answer in LECTURE
        assert answer in text


def load_arrays(name):
    frame = load_dataset(name)
    return frame.iloc[:, :-1].to_numpy(), frame.iloc[:, -1].to_numpy(str)


def count_training_errors(estimator, X, y):
    return int((estimator.fit(X, y).predict(X) != y).sum())


def test_third_lecture_iris_answers():
    X, y = load_arrays("iris")
    counts = [count_training_errors(LinearDiscriminantAnalysis(), X[:, :d], y) for d in (2, 4)]
    assert "*{} and {}.*".format(*counts) in LECTURE
    for axes, count in zip(("", "&map=ld1,ld2"), counts, strict=True):
        assert (
            f'data-error-count="{count}"' in PenguinsDriver(f"data=iris&model=shared{axes}").markup
        )


def test_third_lecture_threshold_answers():
    X, y = load_arrays("cancer")
    posterior = LinearDiscriminantAnalysis(solver="lsqr").fit(X, y).predict_proba(X)[:, 1]
    missed_counts = []
    for threshold in 0.5, 0.1:
        missed_counts.append(int((posterior[y == "malignant"] <= threshold).sum()))
        query = f"data=cancer&tab=compare&model=shared&rows=training&threshold={threshold}"
        sensitivity = 1 - missed_counts[-1] / (y == "malignant").sum()
        assert f"{100 * sensitivity:.2f} %" in extract_text(PenguinsDriver(query).markup)
    assert "*{} and {}.*".format(*missed_counts) in LECTURE


def test_third_lecture_naive_bayes_answers():
    names = "circles", "xor"
    counts = [count_training_errors(GaussianNB(), *load_arrays(name)) for name in names]
    assert "misclassifies {} and {}.*".format(*counts) in LECTURE
    for name, count in zip(names, counts, strict=True):
        driver = PenguinsDriver(f"data={name}&tab=compare")
        assert driver.get_error_counts("training")["naive"] == count


def test_third_lecture_test_set_link_overfits_logistic_regression():
    driver = PenguinsDriver(next(query for name, _, query in LECTURE_LINKS if name == "A test set"))
    assert driver.get_error_counts("training")["logistic"] == 0
    assert driver.get_error_counts("test")["logistic"] > 0


def test_links_md_documents_every_url_key():
    text = (DOCS / "links.md").read_text("utf-8")
    parameters = *playground_keys.URL_PARAMETERS, *penguins_keys.URL_PARAMETERS
    assert all(f"`{parameter.key}`" in text for parameter in parameters)
