"""The classification of two-class boundaries, and of the pairs of Gaussians that produce them."""

from enum import StrEnum


class Case(StrEnum):
    """The type of a two-class boundary. docs/mathematics.md gives the condition for each."""

    LINEAR = "linear"
    SHIFTED = "shifted"
    ROTATED = "rotated"
    ELLIPSE = "ellipse"
    HYPERBOLA = "hyperbola"
    PARABOLA = "parabola"
    PARALLEL_LINES = "parallel lines"
    CROSSING_LINES = "crossing lines"
    NONE = "none"


class Absence(StrEnum):
    """The reason that two classes have no boundary."""

    ZERO_PRIOR = "zero prior"
    IDENTICAL = "identical"
    PRIOR_ONLY = "same density, unequal priors"
    OUTWEIGHED = "outweighed everywhere"
    TIE_AT_POINT = "tie at a point"
    TIE_ON_LINE = "tie along a line"


class Relation(StrEnum):
    """How the covariances of two classes compare, which restricts the possible cases."""

    SYMMETRIC = "symmetric"  # a shared covariance, with an axis along the mean line
    SLANTED = "slanted"  # a shared covariance, with no axis along the mean line
    NESTED = "nested"  # one class has the smaller variance in every direction
    TOUCHING = "touching"  # equal variances in exactly one direction
    CROSSED = "crossed"  # each class has the larger variance in some direction
    IDENTICAL = "identical"  # equal covariances and equal means
    ZERO_PRIOR = "zero prior"


def get_possible_cases(relation: Relation, has_equal_priors: bool) -> tuple[Case, ...]:
    """Return the cases that two classes can have, given their `relation` and their priors."""
    unequal_prior_cases = () if has_equal_priors else (Case.NONE,)
    return {
        Relation.SYMMETRIC: (Case.LINEAR if has_equal_priors else Case.SHIFTED,),
        Relation.SLANTED: (Case.ROTATED,),
        Relation.NESTED: (Case.ELLIPSE, *unequal_prior_cases),
        Relation.TOUCHING: (Case.PARABOLA, Case.PARALLEL_LINES, *unequal_prior_cases),
        Relation.CROSSED: (Case.HYPERBOLA, Case.CROSSING_LINES),
        Relation.IDENTICAL: (Case.NONE,),
        Relation.ZERO_PRIOR: unequal_prior_cases,
    }[relation]
