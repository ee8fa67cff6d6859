"""The borders of many fitted rules at once, for drawing them as thin lines.

In coordinates (t, u) in which the window is [−1, 1]², each pair's boundary is the two roots in u
of a quadratic. Between the values of t at which a root appears, leaves the window or meets a third
class, it is either a border throughout or not at all.
"""

from itertools import combinations

import numpy as np

from bayes_core.arrays import Array, Indices
from bayes_core.geometry.conic_batch import ConicBatch, find_triple_positions
from bayes_core.geometry.quadratic import PairLogOdds, solve_quadratic

# The maximum distance between a chord and its arc, in units of half the window.
MAX_SAGITTA = 1e-3
# Chords per arc, before a nearly straight arc is thinned to every 2nd, 4th, ... vertex.
CHORD_COUNT = 64
# The cosine spacing is even along an arc that is vertical at either end.
_NODES = (1 - np.cos(np.linspace(0, np.pi, CHORD_COUNT + 1))) / 2


def trace_batch_borders(
    compute_log_odds: PairLogOdds, active_indices: Indices, window: Array
) -> list[list[Array]]:
    """Compute the borders between all classes, for each rule of a batch.

    Parameters
    ----------
    compute_log_odds : callable
        The log-odds of a 1-D batch of rules on two features. The rules must be in general
        position, as fits to random samples are: no border is exactly vertical or shared.
    active_indices : ndarray of int
        At least two classes that the rules can predict.
    window : ndarray of shape (2, 2)
        [[left, bottom], [right, top]].

    Returns
    -------
    list of list of ndarray of shape (n_points, 2)
        The polylines of each rule.
    """
    centre, half_size = window.mean(axis=0), (window[1] - window[0]) / 2
    class_count = len(active_indices)
    first, second = np.triu_indices(class_count, 1)
    log_odds = compute_log_odds(active_indices[first], active_indices[second], centre)
    conics = ConicBatch.from_quadratic(log_odds.change_variables(np.diag(half_size)))
    with np.errstate(all="ignore"):
        pairs, rules, starts, stops = _find_panels(conics, class_count)
        sides, panels = _find_border_arcs(conics, pairs, rules, (starts + stops) / 2, class_count)
        t = starts[panels, None] + (stops - starts)[panels, None] * _NODES
        u = _solve_arcs(conics, pairs[panels], rules[panels], t)[sides, np.arange(len(panels))]
    arcs = np.stack([t, np.fmin(np.fmax(u, -1), 1)], axis=2)
    curves: list[list[Array]] = [[] for _ in log_odds.c]
    for rule, arc, stride in zip(
        rules[panels].tolist(), centre + half_size * arcs, _choose_strides(arcs), strict=True
    ):
        curves[rule].append(arc[::stride])
    return curves


def _find_panels(conics: ConicBatch, class_count: int) -> tuple[Indices, Indices, Array, Array]:
    """Return the pair index, the rule index, and the first and last t of each panel."""
    breakpoints = conics.find_critical_positions(np.array([-1.0, 1.0]))
    if class_count > 2:
        triples = list(combinations(range(class_count), 3))
        pair_triples = [
            [index for index, triple in enumerate(triples) if i in triple and j in triple]
            for i, j in combinations(range(class_count), 2)
        ]
        triple_positions = find_triple_positions(conics, class_count)[pair_triples]
        breakpoints = np.concatenate([breakpoints, *triple_positions.swapaxes(0, 1)], axis=2)
    limits = np.broadcast_to([-1.0, 1.0], (*breakpoints.shape[:2], 2))
    # fmax replaces NaN by the lower limit.
    breakpoints = np.sort(np.fmin(np.fmax(np.concatenate([breakpoints, limits], axis=2), -1), 1))
    starts, stops = breakpoints[..., :-1], breakpoints[..., 1:]
    pairs, rules, _ = is_panel = np.nonzero(stops > starts)
    return pairs, rules, starts[is_panel], stops[is_panel]


def _find_border_arcs(
    conics: ConicBatch, pairs: Indices, rules: Indices, t: Array, class_count: int
) -> tuple[Indices, Indices]:
    """Return the root (0 or 1) and the panel of each arc that is a border at the panel's `t`."""
    a, b, c = (term[..., 0] for term in conics.restrict_to_lines(rules, t[:, None]))
    panels = np.arange(len(t))
    u = np.array(solve_quadratic(a[pairs, panels], b[pairs, panels], c[pairs, panels]))
    first, second = np.triu_indices(class_count, 1)
    log_odds = (a[:, None] * u + b[:, None]) * u + c[:, None]  # (n_pairs, 2, n_panels)
    # The arc's first class must not lose to any class but the arc's second.
    signs = (first[:, None] == first[pairs]).astype(int) - (second[:, None] == first[pairs])
    signs[pairs, panels] = 0
    is_dominated = (signs[:, None] * log_odds < 0).any(axis=0)
    sides, border_panels = ((np.abs(u) < 1) & ~is_dominated).nonzero()
    return sides, border_panels


def _solve_arcs(conics: ConicBatch, pairs: Indices, rules: Indices, t: Array) -> Array:
    """Return both roots in u, (2, n_arcs, n_nodes), of each arc's own conic at `t`."""
    own_conics = ConicBatch(*(term[None, pairs, rules] for term in conics))
    (a,), (b,), (c,) = own_conics.restrict_to_lines(np.arange(len(t)), t)
    roots = np.array(solve_quadratic(a, b, c))
    return np.where(np.isnan(roots), -b / (2 * a), roots)  # rounding made a double root complex


def _choose_strides(arcs: Array) -> list[int]:
    """Return, for each arc, the largest power of two by which its vertices can be thinned."""
    strides, errors = np.ones(len(arcs), int), np.zeros(len(arcs))
    vertices = arcs[..., 0] + 1j * arcs[..., 1]
    while vertices.shape[1] > 2:
        chords, offsets = np.diff(vertices[:, ::2]), vertices[:, 1::2] - vertices[:, :-1:2]
        distances = np.abs((offsets * chords.conj()).imag) / (np.abs(chords) + 1e-300)
        errors += distances.max(axis=1)
        strides[errors < MAX_SAGITTA] *= 2
        vertices = vertices[:, ::2]
    return strides.tolist()
