import seaborn

from bayes_core.tables.limits import MAX_CLASSES
from bayes_ui.playground.sample_models import SAMPLE_MODELS
from bayes_ui.plotting import theme


def test_palette_matches_seaborn_and_excludes_model_colors():
    assert sorted(theme.PALETTE[:10]) == sorted(seaborn.color_palette("colorblind").as_hex())
    assert not {model.color for model in SAMPLE_MODELS.values()} & set(theme.PALETTE)


def test_get_class_color_is_distinct_for_every_class():
    assert len(set(map(theme.get_class_color, range(MAX_CLASSES)))) == MAX_CLASSES
