import numpy as np
import pytest

from bayes_ui.markup.formatting import format_from_log


@pytest.mark.parametrize(
    ("mantissa", "expected"),
    [(9.994, "9.99×10⁻⁴⁰⁰"), (9.996, "1.00×10⁻³⁹⁹"), (1.001, "1.00×10⁻⁴⁰⁰")],
)
def test_format_from_log_carries_rounded_mantissa(mantissa, expected):
    assert format_from_log(np.log(mantissa) - 400 * np.log(10)) == expected
