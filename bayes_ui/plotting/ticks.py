"""Round numbers, and axis ticks."""

import math

from bayes_ui.markup.formatting import format_number, format_scientific


def compute_round_step(minimum: float) -> float:
    """Return the smallest of 1, 2 and 5 times a power of ten that is at least `minimum`."""
    power = 10.0 ** math.floor(math.log10(minimum))
    return next(m * power for m in (1, 2, 5, 10) if m * power >= minimum * (1 - 1e-9))


def round_to_step(value: float, step: float) -> float:
    """Round to a multiple of `step`, and drop the product's floating-point error."""
    return float(f"{round(value / step) * step:.14g}") + 0.0


def compute_ticks(low: float, high: float, max_interval_count: float) -> list[float]:
    step = compute_round_step((high - low) / max_interval_count)
    multiples = range(math.ceil(low / step - 1e-9), math.floor(high / step + 1e-9) + 1)
    return [round_to_step(multiple * step, step) for multiple in multiples]


def format_tick_labels(low: float, high: float, character_count: int) -> dict[float, str]:
    """Return labels by value: as many as fit along an axis that is `character_count` long."""
    for max_interval_count in (7, 4, 2.5):  # 2.5 is the least that guarantees one tick
        values = compute_ticks(low, high, max_interval_count)
        digits = 8 if high - low > 1e-6 * abs(high) else 14
        labels = {value: format_number(value, digits) for value in values}
        if any("×" in label for label in labels.values()):  # use one notation for the whole axis
            labels = {value: format_scientific(value, digits) for value in values}
        if len(labels) * (max(map(len, labels.values())) + 1) <= character_count:
            break
    return labels
