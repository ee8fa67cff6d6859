"""The browser's worker has only numpy and the standard library."""

import subprocess
import sys
from pathlib import Path

SCRIPT = """
import importlib, pkgutil, sys
import numpy as np, numpy.random
before = {name.partition(".")[0] for name in sys.modules}

import bayes_core as core
for package in ("analysis", "geometry", "model", "model.logistic"):
    for module in pkgutil.iter_modules([f"{core.__path__[0]}/{package.replace('.', '/')}"]):
        importlib.import_module(f"bayes_core.{package}.{module.name}")
from bayes_core.analysis import error, reject, sampling, separability
from bayes_core.geometry.mesh import build_region_meshes
from bayes_core.model.fitting import TrainingData, fit_training_data
from bayes_core.model.validation import predict_leave_one_out_indices

limits = (-5, 5), (-4, 4)
gaussians = [core.Gaussian([k, k % 2], [[k + 1, 0.5], [0.5, 1]]) for k in range(4)]
model = core.BayesClassifier(gaussians)
pair = model.subset([0, 1])
X, y = model.sample(30_000, 0)
data = TrainingData(X, y, np.bincount(y), [0, 1, 2, 3], None)
fitted = fit_training_data(data, "full", "empirical", 0, 0.1)
predict_leave_one_out_indices(data, fitted, "full", 0, 0.1)
linear = core.fit_logistic(X, y)
core.class_errors(model, linear), core.decision_regions(linear, *limits)
separability.is_linearly_separable(X, y), core.compute_discriminant_axes(model)
X[::7, 0] = np.nan
model.posterior(X), core.typicality(model, X[0]), core.belief_steps(model, X[1], [1, 0])
core.decision_regions(model, *limits), build_region_meshes(model, *limits, True)
core.bayes_error(model), core.error_bounds(pair), error.roc_area(pair)
core.roc_curve(pair, error.compute_roc_thresholds(pair))
core.reject_option(pair, 0.8), reject.compute_reject_band(pair, 0.8, *limits)
core.reject_option(model, 0.8), reject.compute_reject_band(model, 0.8, *limits)
sampling.find_best_models(sampling.simulate_true_errors(model, 5, 0, 9, sampling.MODEL_KINDS))
sampling.compute_fitted_curves(model, "logistic", 5, 0, 3, *limits)
print(*{name.partition(".")[0] for name in sys.modules} - before - sys.stdlib_module_names)
"""


def test_worker_functions_import_only_numpy():
    root = Path(__file__).parents[2]
    loaded = subprocess.check_output([sys.executable, "-c", SCRIPT], cwd=root, text=True)
    assert loaded.split() == ["bayes_core"]
