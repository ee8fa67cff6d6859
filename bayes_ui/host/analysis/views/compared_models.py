"""The four models of the Compare tab."""

from dataclasses import replace
from typing import NamedTuple

from bayes_core.model.fitting import Covariance
from bayes_ui.framework.models import MODELS
from bayes_ui.host.analysis.dataset_analysis import FitOptions
from bayes_ui.host.analysis.evaluation import ModelOptions
from bayes_ui.host.analysis.logistic_baseline import LogisticOptions

LOGISTIC_NAME = "Logistic regression"


class ComparedModel(NamedTuple):
    keyword: str  # its `data-model`
    name: str
    options: ModelOptions


def create_gaussian_model(options: FitOptions, covariance: Covariance) -> ComparedModel:
    display = MODELS[covariance]
    return ComparedModel(display.url_keyword, display.name, replace(options, covariance=covariance))


def create_logistic_model(options: FitOptions) -> ComparedModel:
    return ComparedModel("logistic", LOGISTIC_NAME, LogisticOptions(options.class_weights))
