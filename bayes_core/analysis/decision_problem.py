"""Classes with misclassification costs and a reject option, and the outcome of a rule."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from bayes_core.analysis.error import create_min_risk_rule
from bayes_core.analysis.projection import find_bayes_thresholds
from bayes_core.analysis.reject import compute_reject_margin, reject_option
from bayes_core.arrays import Array, Indices
from bayes_core.distributions import compute_normal_cdf
from bayes_core.model.classifier import BayesClassifier

REJECTED = 2  # the third decision, after the class indices 0 and 1


@dataclass(frozen=True, eq=False)
class Outcome:
    """The expected outcome of a rule. A rejected case adds to neither the error nor the risk.

    Attributes
    ----------
    class_risks : ndarray of shape (n_classes,)
        Each class's cost × P(that class, and misclassified).
    error, rejected : float
        The probabilities that a case is misclassified, and that it is rejected.
    """

    class_risks: Array
    error: float
    rejected: float

    @property
    def risk(self) -> float:
        """The expected misclassification cost."""
        return float(self.class_risks.sum())


@dataclass(frozen=True, eq=False)
class DecisionProblem:
    """The classes, costs and reject threshold against which a rule is evaluated.

    The rejected cases belong to the problem: they are the same for every rule, whatever the costs.

    Parameters
    ----------
    model : BayesClassifier
        In 1-D or 2-D. The methods that take thresholds or return intervals need two classes in 1-D.
    costs : tuple of float
        The positive cost of misclassifying each class.
    reject_threshold : float
        A case is rejected where no posterior reaches this value.
    """

    model: BayesClassifier
    costs: tuple[float, ...] = (1.0, 1.0)
    reject_threshold: float = 0.0

    @cached_property
    def min_risk_rule(self) -> BayesClassifier:
        """The minimum-risk classifier, which multiplies each prior by its class's cost."""
        return create_min_risk_rule(self.model, np.array(self.costs))

    def evaluate_min_risk_rule(self) -> Outcome:
        """Return the outcome of `min_risk_rule` on the cases that are not rejected."""
        option = reject_option(self.model, self.reject_threshold, self.costs)
        return Outcome(np.array(option.class_risks), option.error, option.rejected)

    def evaluate_thresholds(self, thresholds: Sequence[float], left_class_index: int) -> Outcome:
        """Return the outcome of the 1-D rule that `predict_decisions` applies."""
        edges = np.array([-math.inf, *sorted([*thresholds, *self._reject_edges]), math.inf])
        means, sigmas = np.array(
            [(gaussian.mean[0], gaussian.sigma[0]) for gaussian in self.model.gaussians]
        ).T
        rates = np.diff(compute_normal_cdf((edges[:, None] - means) / sigmas), axis=0)
        return self._sum_outcome(
            self.predict_decisions(edges[:-1], thresholds, left_class_index), rates
        )

    def predict_decisions(
        self, positions: Array, thresholds: Sequence[float], left_class_index: int
    ) -> Indices:
        """Apply a 1-D threshold rule, with the reject option.

        Parameters
        ----------
        positions : ndarray of shape (n_points,)
        thresholds : sequence of float
            Ascending. The predicted class changes at each.
        left_class_index : {0, 1}
            The class predicted to the left of all thresholds.

        Returns
        -------
        ndarray of shape (n_points,)
            A class index or `REJECTED` for each position.
        """
        class_indices = _choose_classes(positions, thresholds, left_class_index)
        return np.where(self._is_rejected(positions), REJECTED, class_indices)

    @cached_property
    def rejected_intervals(self) -> list[tuple[float, float]]:
        """The 1-D intervals in which cases are rejected, ascending. Their ends may be infinite."""
        edges = np.array([-math.inf, *self._reject_edges, math.inf])
        intervals = np.c_[edges[:-1], edges[1:]][self._is_rejected(edges[:-1])]
        return [(low, high) for low, high in intervals.tolist()]

    @cached_property
    def _confident_rules(self) -> list[tuple[list[float], int]]:
        """For each class, the 1-D rule that chooses it where it reaches `reject_threshold`."""
        margin = compute_reject_margin(self.model, self.reject_threshold)
        if not margin:
            return []
        weights = (math.exp(-margin), 1), (1, math.exp(-margin))
        return [
            find_bayes_thresholds(self.model.with_priors(self.model.priors * class_weights))
            for class_weights in weights
        ]

    @property
    def _reject_edges(self) -> list[float]:
        return sorted(edge for edges, _ in self._confident_rules for edge in edges)

    def _is_rejected(self, positions: Array) -> NDArray[np.bool]:
        is_rejected = np.full(len(positions), bool(self._confident_rules))
        for k, rule in enumerate(self._confident_rules):
            is_rejected &= _choose_classes(positions, *rule) != k
        return is_rejected

    def _sum_outcome(self, decisions: Indices, rates: Array) -> Outcome:
        """`rates[i, k]` is P(region i | class k), and `decisions[i]` is made in region i."""
        probabilities = (decisions == np.c_[[0, 1, REJECTED]]) @ (rates * self.model.priors)
        class_errors = np.array([probabilities[1, 0], probabilities[0, 1]])
        rejected = (
            probabilities[REJECTED].sum() / probabilities.sum()
        )  # exactly 1 if every case is rejected
        return Outcome(class_errors * self.costs, float(class_errors.sum()), float(rejected))


def _choose_classes(
    positions: Array, thresholds: Sequence[float], left_class_index: int
) -> Indices:
    return (left_class_index + np.searchsorted(thresholds, positions, side="right")) % 2
