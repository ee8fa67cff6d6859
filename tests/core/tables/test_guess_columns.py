"""Column guesses on random data that has the layout of well-known teaching data sets."""

import numpy as np
import pandas as pd
import pytest

from bayes_core.errors import InputError
from bayes_core.tables import ClassGuess, guess_columns, guess_features, select

ROW_COUNT = 300


def generate_csv(layout, header=True):
    """Generate a table from `layout`, a space-separated list of name:content entries.

    The content "5" gives integers from 1 to 5, and "w5" gives 5 distinct words.
    """
    rng, columns = np.random.default_rng(0), {}
    for name, content in (entry.split(":") for entry in layout.split()):
        if content.isdigit():
            values = 1 + rng.integers(int(content), size=ROW_COUNT)
        elif content.startswith("w"):
            values = [f"word{k}" for k in rng.integers(int(content[1:]), size=ROW_COUNT)]
        else:
            values = {
                "real": rng.normal(5, 1, ROW_COUNT).round(3),
                "count": np.arange(ROW_COUNT) + 1,
                "shuffled": rng.permutation(5 * ROW_COUNT)[:ROW_COUNT],
                "key": rng.choice(rng.integers(10**5, 10**7, 10 * ROW_COUNT), ROW_COUNT),
                "names": [f"N{i}_X" for i in range(ROW_COUNT)],
            }[content]
        columns[name.replace("+", " ")] = values
    return pd.DataFrame(columns).to_csv(index=False, header=header)


CASES_WITH_HEADER = {
    "Kaggle's iris": ("Id:count a:real b:real Species:w3", "Species", "a b"),
    "Titanic": (
        "PassengerId:count Survived:2 Pclass:3 Name:names Sex:w2 Age:real Fare:real Embarked:w3",
        "Survived",
        "Pclass Age Fare",
    ),
    "heart": ("age:45 sex:2 cp:4 chol:200 thal:4 target:2", "target", "age cp chol thal"),
    "SAheart": ("row.names:shuffled sbp:99 famhist:w2 age:50 chd:2", "chd", "sbp age"),
    "vowel": ("row.names:count y:11 x.1:real x.2:real", "y", "x.1 x.2"),
    "a y that is a coordinate": ("x:9 y:9 colour:w2", "colour", "x y"),
    "write.csv": (":shuffled a:real b:w3 c:w2", "c", "a"),
    "a flag comes last": ("size:real sex:w2 won:2", "won", "size"),
    "sex alone": ("height:real weight:real sex:w2", "sex", "height weight"),
    "crabs": ("sp:w2 sex:w2 index:50 FL:real", "sp", "index FL"),
    "numbered samples": ("Sample+Number:99 a:real kind:w2 Comments:w5", "kind", "a"),
    "whole incomes": ("income:key age:50 owner:w2", "owner", "income age"),
    "Default": ("default:w2 student:w2 balance:real", "default", "balance"),
    "heart failure": ("ChestPainType:w4 MaxHR:90 HeartDisease:2", "HeartDisease", "MaxHR"),
    "a class id": ("a:real sex:w2 class_id:3", "class_id", "a"),
    "bank": ("age:50 default:w2 deposit:w2", None, "age"),
    "adult": ("age:50 work-class:w8 sex:w2 income:w2", None, "age"),
    "a school class": ("class:w3 a:real passed:2", None, "a"),
    "prostate": ("a:real svi:2 b:real train:w2", None, "a b"),
    "mtcars": ("mpg:real cyl:3 am:2 carb:6", None, "mpg cyl carb"),
    "tips": ("bill:real smoker:w2 day:w4 size:6", None, "bill size"),
    "seaborn's Titanic": ("survived:2 age:real class:w3 alone:w2", None, "age"),
    "sex comes last": ("a:real site:w3 sex:w2", None, "a"),
    "two groupings": ("type:w3 a:real colour:w2", None, "a"),
    "no classes": ("x:real y:real", None, "x y"),
}
# The class column and the features are given as column numbers, counted from 1.
CASES_WITHOUT_HEADER = {
    "wine": ("a:3 b:real c:60 d:real e:999", 1, [2, 3, 4, 5]),
    "breast-cancer-wisconsin": ("a:key b:10 c:10 d:2", 4, [2, 3]),
    "wdbc": ("a:key b:w2 c:real d:real", 2, [3, 4]),
    "ecoli": ("a:names b:real c:real d:w8", 4, [2, 3]),
    "Pima": ("a:17 b:130 c:real d:2", 4, [1, 2, 3]),
    "haberman": ("a:49 b:12 c:30 d:2", 4, [1, 2, 3]),
    "glass": ("a:count b:real c:6", 3, [2]),
    "Cleveland": ("a:41 b:2 c:4 d:real e:5", 5, [1, 3, 4]),
    "abalone": ("a:w3 b:real c:28", None, [2, 3]),
    "letter": ("a:w26 b:16 c:16", None, [2, 3]),
    "hepatitis": ("a:2 b:50 c:real d:2", None, [2, 3]),
}


@pytest.mark.parametrize("name", CASES_WITH_HEADER)
def test_guess_columns_with_header(parse_content, name):
    layout, target, features = CASES_WITH_HEADER[name]
    assert guess_columns(parse_content(generate_csv(layout))) == (target, features.split())


@pytest.mark.parametrize("name", CASES_WITHOUT_HEADER)
def test_guess_columns_without_header(parse_content, name):
    layout, target, features = CASES_WITHOUT_HEADER[name]
    expected = target and f"Column {target}", [f"Column {j}" for j in features]
    assert guess_columns(parse_content(generate_csv(layout, header=False))) == expected


@pytest.mark.parametrize(
    ("rows", "target", "features"),
    [
        ("size,sex,bought 1.1,m,0 1.3,f,0 5.1,m,1 5.3,f,1", "bought", ["size"]),
        ("731204,1.1,a 88213,1.4,a 412960,3.1,b 27148,3.2,b", "Column 3", ["Column 2"]),
        ("45000,1.1,a 52000,1.4,a 91000,3.1,b 88000,3.5,b", "Column 3", ["Column 1", "Column 2"]),
        ("Tid,Income,Evade 1,125K,No 2,100K,No 3,95K,Yes 4,85K,Yes", "Evade", []),
        ("age(yr),mass_index,y 30,21,a 35,23,a 41,30,b 33,33,b", "y", ["age(yr)", "mass_index"]),
        ("x,class 1,a 2,a 3,b 4,b", "class", ["x"]),
        ("x,z,class 1,0,a 2,0,a 3,0,a 7,1,b 8,4,b 9,2,b", "class", ["x", "z"]),
        ("no,tag,index,y 1,07,1.5,0 4,01,1.6,0 9,03,1.7,1 16,05,1.4,1", "y", ["index"]),
    ],
)
def test_guess_columns_small_tables(parse_content, rows, target, features):
    assert guess_columns(parse_content(rows.replace(" ", "\n"))) == (target, features)


@pytest.mark.parametrize(
    ("layout", "message", "candidates"),
    [
        ("a:real class:w1", '"class" has only 1 value', []),
        ("a:real b:w40", '"b" has 40 different values', []),
        ("class:40 a:real sex:w2", '"class" has 40 different values', ["sex"]),
        ("a:real sex:w2 b:w1", '"b" has only 1 value', ["sex"]),
        ("survived:2 a:real class:w3", 'could be in "class" or "survived"', ["class", "survived"]),
    ],
)
def test_class_guess_reports_reason(parse_content, layout, message, candidates):
    table = parse_content(generate_csv(layout))
    assert (guess_columns(table)[0], ClassGuess(table).candidates) == (None, candidates)
    with pytest.raises(InputError, match=message):
        ClassGuess(table).column()
    with pytest.raises(InputError, match=message):
        select(table, *guess_columns(table))


def test_guess_features_reports_numeric_columns(parse_content):
    feature_layout = " ".join(f"x{j}:real" for j in range(101))
    table = parse_content(generate_csv(f"id:count flag:2 same:1 {feature_layout} kind:3"))
    features, unused = guess_features(table, "kind")
    assert features == [f"x{j}" for j in range(100)]
    assert unused == {
        "id": "an id or a row number",
        "flag": "two-valued",
        "same": "constant",
        "x100": "past the limit of 100 features",
    }


def test_guess_features_reports_non_numeric_columns(parse_content):
    table = parse_content(
        "x,site,blank,typo,class\n1.5,n,,1.5,a\n2.5,s,,2.O,a\n3.1,n,,3.5,b\n4.2,s,,1,b\n"
    )
    unused = {"site": "text", "blank": "empty", "typo": "cells that cannot be read as numbers"}
    assert guess_features(table, "class") == (["x"], unused)


def test_class_guess_keeps_last_column_with_typo(parse_content):
    table = parse_content(generate_csv("a:real sex:w2 grade:3") + "1.5,word0,l\n")
    assert (guess_columns(table)[0], ClassGuess(table).candidates) == (None, ["grade", "sex"])
