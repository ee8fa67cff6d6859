import numpy as np
import pytest

from bayes_ui.plotting.ticks import format_tick_labels
from tests.support.charts import parse_number_label


def test_format_tick_labels_match_tick_values():
    rng = np.random.default_rng(0)
    for _ in range(500):
        width = 10 ** rng.uniform(-12, 12)
        low = width * rng.normal() * 10 ** rng.uniform(-1, 10)
        labels = format_tick_labels(low, low + width, character_count=38)
        assert labels
        for value, label in labels.items():
            assert parse_number_label(label) == pytest.approx(value, abs=width * 1e-3, rel=0)
            assert -1e-3 < (value - low) / width < 1.001
