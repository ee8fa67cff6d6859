"""Branches of conics in parametric form, and their polylines within a window."""

import math
from abc import ABC, abstractmethod
from dataclasses import dataclass
from itertools import pairwise

import numpy as np

from bayes_core.arrays import Array
from bayes_core.geometry.quadratic import solve_quadratic

# The maximum distance between a chord and its arc, as a fraction of the window's size.
MAX_SAGITTA = 1 / 8000


@dataclass(frozen=True, eq=False)
class Branch(ABC):
    """One connected curve of a conic: x(t) = centre + u·f(t) + v·h(t).

    Attributes
    ----------
    centre, u, v : ndarray of shape (2,)
    """

    centre: Array
    u: Array
    v: Array

    @abstractmethod
    def _evaluate_basis(self, t: Array) -> tuple[Array, Array]:
        """Return f(t) and h(t)."""

    @abstractmethod
    def _solve_parameters(self, offsets: Array) -> Array:
        """Solve u·f(t) + v·h(t) = `offsets` for t in each coordinate. NaN marks no solution."""

    @abstractmethod
    def _compute_chord_count(self, start: float, stop: float, window_size: Array) -> float:
        """Return the number of equal steps of t that keep |x″|·step²/8 below MAX_SAGITTA."""

    def evaluate(self, t: Array) -> Array:
        """Return the points x(t), with shape (n_points, 2), for `t` of shape (n_points,)."""
        f, h = self._evaluate_basis(t)
        return self.centre + (f[:, None] * self.u + h[:, None] * self.v)

    def clip(self, window: Array) -> list[Array]:
        """Approximate the parts of the branch within a window by polylines.

        Parameters
        ----------
        window : ndarray of shape (2, 2)
            [[left, bottom], [right, top]].

        Returns
        -------
        list of ndarray of shape (n_points, 2)
        """
        (left, bottom), (right, top) = window.tolist()
        with np.errstate(all="ignore"):
            solutions = self._solve_parameters(window - self.centre).ravel().tolist()
            breakpoints = self._close_parameter_range(sorted(set(filter(math.isfinite, solutions))))
            midpoints = self.evaluate(
                np.array([(start + stop) / 2 for start, stop in pairwise(breakpoints)])
            ).tolist()
        intervals: list[list[float]] = []
        for (start, stop), (x, y) in zip(pairwise(breakpoints), midpoints, strict=True):
            if not (left <= x <= right and bottom <= y <= top):
                continue
            if intervals and intervals[-1][1] == start:
                intervals[-1][1] = stop
            else:
                intervals.append([start, stop])
        window_size = window[1] - window[0]
        chord_counts = (
            int(self._compute_chord_count(start, stop, window_size)) + 1
            for start, stop in intervals
        )
        return [
            self.evaluate(start + np.arange(chord_count + 1) * ((stop - start) / chord_count))
            for (start, stop), chord_count in zip(intervals, chord_counts, strict=True)
        ]

    def _close_parameter_range(self, breakpoints: list[float]) -> list[float]:
        return breakpoints


class PolynomialBranch(Branch):
    """A parabola, centre + u·t + v·t², or a line if v = 0."""

    def _evaluate_basis(self, t: Array) -> tuple[Array, Array]:
        return t, t * t

    def _solve_parameters(self, offsets: Array) -> Array:
        return np.array(solve_quadratic(self.v, self.u, -offsets))

    def _compute_chord_count(self, start: float, stop: float, window_size: Array) -> float:
        return (stop - start) * np.sqrt(np.hypot(*(2 * self.v / window_size)) / (8 * MAX_SAGITTA))


class EllipticBranch(Branch):
    """An ellipse, centre + u·cos t + v·sin t."""

    def _evaluate_basis(self, t: Array) -> tuple[Array, Array]:
        return np.cos(t), np.sin(t)

    def _solve_parameters(self, offsets: Array) -> Array:
        phase = np.arctan2(self.v, self.u)
        half_angle = np.arccos(offsets / np.hypot(self.u, self.v))
        return np.array([phase + half_angle, phase - half_angle]) % (2 * np.pi)

    def _close_parameter_range(self, breakpoints: list[float]) -> list[float]:
        return [*breakpoints, breakpoints[0] + math.tau] if breakpoints else [0, math.tau]

    def _compute_chord_count(self, start: float, stop: float, window_size: Array) -> float:
        max_second_derivative = math.hypot(*(self.u / window_size), *(self.v / window_size))
        return (stop - start) * max(10, np.sqrt(max_second_derivative / (8 * MAX_SAGITTA)))


class HyperbolicBranch(Branch):
    """One branch of a hyperbola, centre + u·eᵗ + v·e⁻ᵗ, with u and v along the asymptotes."""

    def _evaluate_basis(self, t: Array) -> tuple[Array, Array]:
        return np.exp(t), np.exp(-t)

    def _solve_parameters(self, offsets: Array) -> Array:
        return np.log(solve_quadratic(self.u, -offsets, self.v))

    def _compute_chord_count(self, start: float, stop: float, window_size: Array) -> float:
        u, v = math.hypot(*(self.u / window_size)), math.hypot(*(self.v / window_size))
        max_second_derivative = max(u * math.exp(t) + v * math.exp(-t) for t in (start, stop))
        return (stop - start) * math.sqrt(max_second_derivative / (8 * MAX_SAGITTA))


def clip_polyline(curve: Array, window: Array) -> list[Array]:
    """Clip a polyline to a window.

    Parameters
    ----------
    curve : ndarray of shape (n_points, 2)
    window : ndarray of shape (2, 2)
        [[left, bottom], [right, top]].

    Returns
    -------
    list of ndarray of shape (n_points, 2)
    """
    starts, steps = curve[:-1], np.diff(curve, axis=0)
    with np.errstate(all="ignore"):
        t = (window[:, None] - starts) / steps
    t_entry, t_exit = t.min(axis=0).max(axis=1).clip(min=0), t.max(axis=0).min(axis=1).clip(max=1)
    entry_points, exit_points = starts + t_entry[:, None] * steps, starts + t_exit[:, None] * steps
    visible_indices = np.flatnonzero(t_entry < t_exit)
    runs = np.split(visible_indices, np.flatnonzero(t_exit[visible_indices] < 1) + 1)
    return [np.vstack([entry_points[run], exit_points[run[-1]]]) for run in runs if run.size]
