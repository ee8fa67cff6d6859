import pytest
from sklearn.base import clone
from sklearn.discriminant_analysis import LinearDiscriminantAnalysis as LDA
from sklearn.discriminant_analysis import QuadraticDiscriminantAnalysis as QDA
from sklearn.linear_model import LogisticRegression, LogisticRegressionCV
from sklearn.model_selection import GridSearchCV
from sklearn.naive_bayes import GaussianNB
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import (
    MaxAbsScaler,
    MinMaxScaler,
    PolynomialFeatures,
    RobustScaler,
    StandardScaler,
)
from sklearn.svm import SVC

from bayes_core import (
    BayesClassifier,
    InputError,
    LinearClassifier,
    bayes_error,
    fit,
    from_sklearn,
    load_penguins,
)

PENGUINS = load_penguins().dropna(subset="body_mass_g")
X = PENGUINS[["bill_length_mm", "bill_depth_mm", "flipper_length_mm", "body_mass_g"]]
SHRINKAGE_GRID = {"lineardiscriminantanalysis__shrinkage": [0.1, 0.9]}


@pytest.mark.parametrize("column_count", [1, 2, 4])
@pytest.mark.parametrize(
    "y", [PENGUINS.species, PENGUINS.species == "Adelie"], ids=["three", "two"]
)
@pytest.mark.parametrize(
    "estimator",
    [
        GaussianNB(),
        GaussianNB(var_smoothing=1e-3),
        LDA(store_covariance=True),
        LDA(solver="lsqr"),
        LDA(solver="eigen", shrinkage="auto"),
        QDA(),
        QDA(reg_param=0.3, store_covariance=True),
    ],
    ids=str,
)
def test_from_sklearn_matches_predict_proba(estimator, y, column_count):
    rows = X.iloc[:, :column_count]
    estimator = clone(estimator).fit(rows, y)
    model = from_sklearn(estimator)
    assert isinstance(model, BayesClassifier)
    reversed_columns = rows.iloc[:, ::-1]
    assert model.posterior(reversed_columns) == pytest.approx(
        estimator.predict_proba(rows), abs=1e-8
    )
    assert (model.predict(rows) == estimator.predict(rows)).all()


@pytest.mark.parametrize(
    "create_estimator", [GaussianNB, QDA, lambda priors: LDA("lsqr", priors=priors)]
)
def test_from_sklearn_keeps_explicit_priors(create_estimator):
    estimator = create_estimator(priors=[0.1, 0.6, 0.3]).fit(X, PENGUINS.species)
    assert from_sklearn(estimator).posterior(X) == pytest.approx(
        estimator.predict_proba(X), abs=1e-8
    )


def test_from_sklearn_rescales_stored_covariance():
    estimator = LDA(store_covariance=True).fit(X, PENGUINS.species)
    estimator.covariance_ *= 339 / 342
    assert from_sklearn(estimator).posterior(X) == pytest.approx(
        estimator.predict_proba(X), abs=1e-8
    )


def assert_matches_estimator(estimator, rows, expected_type):
    model = from_sklearn(estimator)
    assert type(model) is expected_type
    assert model.features == tuple(rows.columns)
    assert model.labels == tuple(estimator.classes_)
    assert model.posterior(rows.iloc[:, ::-1]) == pytest.approx(
        estimator.predict_proba(rows), abs=1e-8
    )


@pytest.mark.parametrize("store_covariance", [False, True])
@pytest.mark.parametrize("has_priors", [False, True])
@pytest.mark.parametrize("class_count", [2, 3])
@pytest.mark.parametrize("column_count", [1, 2, 4])
def test_from_sklearn_recovers_svd_covariance_if_determined(
    column_count, class_count, has_priors, store_covariance
):
    rows, y = X.iloc[:, :column_count], PENGUINS.species
    y = y if class_count == 3 else y == "Adelie"
    priors = {2: [0.1, 0.9], 3: [0.1, 0.6, 0.3]}[class_count] if has_priors else None
    estimator = LDA(priors=priors, store_covariance=store_covariance).fit(rows, y)
    is_determined = column_count < class_count or (store_covariance and not has_priors)
    assert_matches_estimator(
        estimator, rows, BayesClassifier if is_determined else LinearClassifier
    )
    assert from_sklearn(estimator).priors == pytest.approx(estimator.priors_)
    if is_determined:
        assert from_sklearn(estimator).covs == pytest.approx(fit(rows, y, "shared").covs)


@pytest.mark.filterwarnings("ignore::RuntimeWarning:sklearn")  # it takes the logarithm of 0
@pytest.mark.parametrize("priors", [[0, 1], [1, 0], [0.5, 0, 0.5]])
def test_from_sklearn_with_zero_prior(priors):
    y = PENGUINS.species if len(priors) == 3 else PENGUINS.species == "Adelie"
    assert_matches_estimator(LDA(priors=priors).fit(X, y), X, LinearClassifier)


@pytest.mark.parametrize("solver", ["svd", "lsqr"])
def test_from_sklearn_with_collinear_columns(solver):
    rows = X.assign(total=X.sum(axis=1))
    estimator = LDA(solver, store_covariance=True).fit(rows, PENGUINS.species)
    assert_matches_estimator(estimator, rows, LinearClassifier)


@pytest.mark.filterwarnings("ignore::FutureWarning")  # LogisticRegressionCV's changing defaults
@pytest.mark.parametrize(
    "y", [PENGUINS.species, PENGUINS.species == "Adelie"], ids=["three", "two"]
)
@pytest.mark.parametrize(
    ("estimator", "expected_type"),
    [
        (LogisticRegression(solver="newton-cholesky"), LinearClassifier),
        (
            make_pipeline(StandardScaler(), LogisticRegression(fit_intercept=False)),
            LinearClassifier,
        ),
        (
            make_pipeline(MinMaxScaler(), LogisticRegressionCV(alphas=[1, 9], cv=2)),
            LinearClassifier,
        ),
        (make_pipeline(RobustScaler(), LDA()), LinearClassifier),
        (make_pipeline(MaxAbsScaler(), GaussianNB(var_smoothing=0.1)), BayesClassifier),
        (make_pipeline(StandardScaler(with_mean=False), QDA(reg_param=0.2)), BayesClassifier),
        (
            make_pipeline(
                "passthrough",
                make_pipeline(MinMaxScaler((-3, 1)), None, StandardScaler(with_std=False)),
                make_pipeline(RobustScaler(with_centering=False), LDA("lsqr", 0.3)),
            ),
            BayesClassifier,
        ),
        (
            GridSearchCV(make_pipeline(StandardScaler(), LDA("lsqr")), SHRINKAGE_GRID, cv=2),
            BayesClassifier,
        ),
        (
            make_pipeline(StandardScaler(), GridSearchCV(QDA(), {"reg_param": [0.1, 0.5]}, cv=2)),
            BayesClassifier,
        ),
    ],
)
def test_from_sklearn_converts_to_original_units(estimator, expected_type, y):
    assert_matches_estimator(clone(estimator).fit(X, y), X, expected_type)


@pytest.mark.parametrize(
    ("estimator", "rows", "message"),
    [
        (make_pipeline(PolynomialFeatures(), LDA()), X, "has a PolynomialFeatures step"),
        (make_pipeline(MinMaxScaler(clip=True), LDA()), X, "MinMaxScaler with clip=True"),
        (make_pipeline(StandardScaler(), SVC()), X, "one of GaussianNB.* got SVC"),
        (GridSearchCV(LDA(), {}, refit=False, cv=2), X, "GridSearchCV without `best_estimator_`"),
        (GaussianNB(var_smoothing=0), X.assign(constant=1), "'Adelie' .* not a valid Gaussian"),
        (make_pipeline(StandardScaler(), QDA()), None, "unfitted"),
        (
            make_pipeline(StandardScaler(), LDA().fit(X, PENGUINS.species)),
            None,
            "unfitted Standard",
        ),
    ],
)
def test_from_sklearn_error_messages(estimator, rows, message):
    if rows is not None:
        estimator.fit(rows, PENGUINS.species)
    with pytest.raises(InputError, match=message):
        from_sklearn(estimator)


def test_bayes_error_of_default_lda_names_remedy_that_works():
    X, y = [[0, 0], [1, 2], [2, 1], [3, 3], [5, 4], [4, 6]], list("aaabbb")
    with pytest.raises(InputError, match='solver="lsqr"'):
        bayes_error(from_sklearn(LDA().fit(X, y)))
    assert 0 < bayes_error(from_sklearn(LDA(solver="lsqr").fit(X, y))) < 0.5
