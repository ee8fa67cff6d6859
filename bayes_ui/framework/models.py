"""How both pages name and draw each model."""

from dataclasses import dataclass

from bayes_core.model.fitting import Covariance


@dataclass(frozen=True, kw_only=True)
class ModelDisplay:
    url_keyword: str  # released links depend on it
    name: str
    description: str
    color: str  # not in `theme.PALETTE`, so that a model cannot be mistaken for a class
    dash: str  # an SVG `stroke-dasharray`


MODELS: dict[Covariance, ModelDisplay] = {
    "diagonal": ModelDisplay(
        url_keyword="naive",
        name="Naive Bayes",
        description="no correlations",
        color="#7f8c1d",
        dash="3 3",
    ),
    "shared": ModelDisplay(
        url_keyword="shared",
        name="LDA",
        description="one covariance",
        color="#8b62e8",
        dash="9 5",
    ),
    "full": ModelDisplay(
        url_keyword="full",
        name="QDA",
        description="a covariance each",
        color="#e0348b",
        dash="none",
    ),
}
LOGISTIC_MODEL = ModelDisplay(
    url_keyword="logistic",
    name="Logistic",
    description="a line, with no densities",
    color="#0fa3b1",
    dash="14 4 3 4",
)
