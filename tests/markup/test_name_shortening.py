import random
import re

import pytest

from bayes_ui.markup.name_shortening import shorten_names

COMMON_PREFIX = "Patients who were given the "


@pytest.mark.parametrize(
    ("length", "expected"),
    [
        (24, {"Adelie Penguin (Pygoscelis adeliae)": "Adelie Penguin…", "Gentoo": "Gentoo"}),
        (24, {"northern_rockhopper_penguin": "northern_rockhopper…"}),
        (24, {"northern.rockhopper.penguin": "northern.rockhopper…"}),
        (24, {"NorthernRockhopperPenguin": "NorthernRockhopper…"}),
        (24, {"Weighs no more than 12.5678 kg": "Weighs no more than…"}),
        (12, {"Iris-versicolor": "…versicolor", "Iris-virginica": "…virginica"}),
        (12, {"Pseudohypoparathyroidism": "Pseudohypop…"}),
        (
            12,
            {
                "企鹅" * 9 + "甲": "企鹅企鹅企鹅企鹅企鹅…甲",
                "企鹅" * 9 + "乙": "企鹅企鹅企鹅企鹅企鹅…乙",
            },
        ),
        (
            24,
            {
                f"{COMMON_PREFIX}low dose": "Patients who…low dose",
                f"{COMMON_PREFIX}placebo": "Patients who…placebo",
            },
        ),
        (
            24,
            {
                f"{COMMON_PREFIX}low dose of the drug A": "Patients who were…low…A",
                f"{COMMON_PREFIX}low dose of the drug B": "Patients who were…low…B",
                f"{COMMON_PREFIX}high dose": "Patients who…high dose",
            },
        ),
        (24, {"a\tb": "a b", "a b": "a b (2)"}),
    ],
)
def test_shorten_names_keeps_distinguishing_words(length, expected):
    assert shorten_names(list(expected), length) == list(expected.values())


@pytest.mark.parametrize("length", [12, 16, 24, 32])
def test_shorten_names_gives_short_distinct_names_of_whole_words(length):
    rng, vocabulary = random.Random(length), ["a", "low", "dose", "penguin", "rockhopper"]
    for _ in range(30):
        names = {" ".join(rng.choices(vocabulary, k=rng.randint(1, 9))) for _ in range(30)}
        short = shorten_names(sorted(names), length)
        assert len(set(short)) == len(names)
        assert max(map(len, short)) <= length
        unnumbered = " ".join(name for name in short if "(" not in name)
        assert set(re.findall("[a-z]+", unnumbered)) <= set(vocabulary)
