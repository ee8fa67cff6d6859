"""Example tables whose two classes are not Gaussian.

Links name these tables, so their values must never change. They use `RandomState`, whose streams
NumPy has frozen, and are rounded, so that no platform's last digits matter.
"""

from collections.abc import Callable

import numpy as np

from bayes_core.arrays import Array

CLASS_SIZE = 200
type _Classes = dict[str, Array]


def _create_moons() -> _Classes:
    angles = np.linspace(0, np.pi, CLASS_SIZE)
    arc = np.column_stack([np.cos(angles), np.sin(angles)])
    return {"upper": arc, "lower": [1, 0.5] - arc}


def _create_circles() -> _Classes:
    angles = np.linspace(0, 2 * np.pi, CLASS_SIZE, endpoint=False)
    circle = np.column_stack([np.cos(angles), np.sin(angles)])
    return {"inner": circle / 2, "outer": circle}


def _create_xor() -> _Classes:
    signs = np.resize([1.0, -1.0], CLASS_SIZE)[:, None]
    return {"same sign": signs * [1, 1], "opposite signs": signs * [1, -1]}


# name: the points without noise, the σ of the noise, and its seed
_RECIPES: dict[str, tuple[Callable[[], _Classes], float, int]] = {
    "moons": (_create_moons, 0.2, 1),
    "circles": (_create_circles, 0.12, 2),
    "xor": (_create_xor, 0.5, 3),
}
SYNTHETIC_NAMES = tuple(_RECIPES)


def generate_csv(name: str) -> str:
    """Return the table `name`, of `SYNTHETIC_NAMES`, with the columns x, y and class."""
    create_classes, sigma, seed = _RECIPES[name]
    rng = np.random.RandomState(seed)
    lines = [
        f"{x:z.3f},{y:z.3f},{label}\n"
        for label, points in create_classes().items()
        for x, y in (points + sigma * rng.standard_normal(points.shape)).tolist()
    ]
    # Shuffled, so that a row's number says nothing about its position.
    return "x,y,class\n" + "".join(lines[index] for index in rng.permutation(len(lines)))
