"""Gaussian Bayes classifiers, their exact boundaries and their exact errors."""

from typing import TYPE_CHECKING

from bayes_core.analysis.bounds import error_bounds
from bayes_core.analysis.discriminant_axes import compute_discriminant_axes
from bayes_core.analysis.error import bayes_error, class_errors, roc_curve
from bayes_core.analysis.evidence import belief_steps, typicality
from bayes_core.analysis.reject import reject_option
from bayes_core.datasets import load_dataset
from bayes_core.errors import InputError, SingularError
from bayes_core.geometry.boundary import Boundary, decision_boundary
from bayes_core.geometry.cases import Absence, Case, Relation
from bayes_core.geometry.quadratic import Quadratic, log_odds
from bayes_core.geometry.regions import decision_regions
from bayes_core.model.classifier import BayesClassifier
from bayes_core.model.fitting import fit
from bayes_core.model.gaussian import Gaussian
from bayes_core.model.linear_classifier import LinearClassifier
from bayes_core.model.logistic.fitting import fit_logistic
from bayes_core.model.scikit_learn import from_sklearn
from bayes_core.model.validation import leave_one_out
from bayes_core.penguins import load_penguins

if TYPE_CHECKING:
    from bayes_core.tables import read_table

__all__ = [
    "Absence",
    "BayesClassifier",
    "Boundary",
    "Case",
    "Gaussian",
    "InputError",
    "LinearClassifier",
    "Quadratic",
    "Relation",
    "SingularError",
    "bayes_error",
    "belief_steps",
    "class_errors",
    "compute_discriminant_axes",
    "decision_boundary",
    "decision_regions",
    "error_bounds",
    "fit",
    "fit_logistic",
    "from_sklearn",
    "leave_one_out",
    "load_dataset",
    "load_penguins",
    "log_odds",
    "read_table",
    "reject_option",
    "roc_curve",
    "typicality",
]

# Hidden from type checkers, which would otherwise accept any attribute of this package.
if not TYPE_CHECKING:

    def __getattr__(name: str) -> object:
        """Import `read_table` on first use, because it imports pandas."""
        if name != "read_table":
            raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
        from bayes_core.tables import read_table

        return read_table
