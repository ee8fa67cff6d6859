import re

from bayes_core import load_penguins
from bayes_ui.penguins.state import PENGUIN_FEATURE_NAMES
from tests.support.penguins import PenguinsDriver


def find_mentioned_feature_keys(text):
    return [key for key, name in PENGUIN_FEATURE_NAMES.items() if name in text]


def test_render_independence_example_and_joint_counts():
    text = PenguinsDriver("tab=naive").get_text("independence-example", "independence-counts")
    assert "0.7 × 0.2 + 0.3 × 0.6 = 0.32" in text
    assert re.search(r"0\.7 × 0\.2 0\.14 .* 0\.7 × 0\.32 0\.224", text)
    gentoo = load_penguins().query("species == 'Gentoo'")
    keys = find_mentioned_feature_keys(text)
    gentoo = gentoo[
        [next(name for name in gentoo if name.startswith(key)) for key in keys]
    ].dropna()
    is_above_mean = gentoo > gentoo.mean()
    assert is_above_mean.all(axis=1).sum() > is_above_mean.sum().prod() / 123 + 15
    assert "123 × {}/123 × {}/123".format(*is_above_mean.sum()) in text
    assert text.endswith(f"The real count is {is_above_mean.all(axis=1).sum()}.")
