"""The table of all boundary cases, with the current one highlighted."""

from bayes_core import Boundary, Case
from bayes_core.geometry.cases import Relation, get_possible_cases
from bayes_ui.markup.elements import render_strong, render_table
from bayes_ui.markup.html import Html, join_html, render_html

RELATION_NAMES = {
    Relation.SYMMETRIC: "Equal, symmetric about the mean line",
    Relation.SLANTED: "Equal, slanted to the mean line",
    Relation.NESTED: "One narrower in every direction",
    Relation.TOUCHING: "Equally wide in one direction, one narrower in the rest",
    Relation.CROSSED: "Each wider in some direction",
    Relation.IDENTICAL: "Equal, and so are the means",
    Relation.ZERO_PRIOR: "Any, with a prior of 0",
}


def render_case_table(boundary: Boundary) -> Html:
    current = boundary.relation, boundary.has_equal_priors, boundary.case

    def render_cell(relation: Relation, has_equal_priors: bool) -> Html:
        names = []
        for case in get_possible_cases(relation, has_equal_priors):
            is_shifted = case is Case.ROTATED and not has_equal_priors
            name = f"{case} and shifted" if is_shifted else str(case)
            is_current = (relation, has_equal_priors, case) == current
            names.append(render_strong(f"▸\u00a0{name}") if is_current else name)
        return join_html(names, ", ")

    rows = [
        [name, render_cell(relation, True), render_cell(relation, False)]
        for relation, name in RELATION_NAMES.items()
    ]
    table = render_table(["Covariances", "Equal priors", "Unequal priors"], rows, "All the cases")
    return render_html(t'<div class="be-case-table">{table}</div>')
