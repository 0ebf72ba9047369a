"""What every estimator owes its users, on real tables, and how well the default must do."""

import pandas as pd
import pytest
from sklearn.base import BaseEstimator, RegressorMixin, clone
from sklearn.exceptions import NotFittedError
from sklearn.metrics import r2_score

import skmix
from skmix.datasets import load_flash_point
from skmix.models import lift_pure_values
from tests.support import run_mixture_checks

X, Y = load_flash_point(return_X_y=True)
IS_TEST = (X.index % 4 == 1) & X["smiles_2"].notna()
RULE = skmix.BlendingRuleRegressor("liaw", pure_values=lift_pure_values(X, Y))
REGRESSORS = [
    skmix.MixtureRegressor(),
    skmix.GAMLRRegressor(skmix.MixingRuleTransformer(["fmol_sum", "sqr_fmol", "root_fmol"])),
    RULE,
    skmix.DeviationRegressor(skmix.MixtureRegressor(), RULE),
    skmix.ApplicabilityDomain(RULE, n_splits=2),
]


class PredictsZeros(RegressorMixin, BaseEstimator):
    def fit(self, X, y):
        self.is_fitted_ = True
        return self

    def predict(self, X):
        if not hasattr(self, "is_fitted_"):
            raise NotFittedError
        return [0.0] * len(X)


def check_contract(regressor):
    model, training, y = clone(regressor), X[~IS_TEST].copy(), Y[~IS_TEST].copy()
    with pytest.raises(NotFittedError):
        model.predict(X)
    parameters = set(vars(model))
    assert model.fit(training, y) is model
    assert all(name.endswith("_") for name in set(vars(model)) - parameters)
    pd.testing.assert_frame_equal(training, X[~IS_TEST])
    pd.testing.assert_series_equal(y, Y[~IS_TEST])
    assert r2_score(Y[IS_TEST], model.predict(X[IS_TEST])) > 0.9, "too inaccurate"


@pytest.mark.parametrize("regressor", REGRESSORS, ids=lambda model: type(model).__name__)
def test_a_regressor_keeps_the_contract(regressor):
    check_contract(regressor)


@pytest.mark.filterwarnings("ignore:Too few rows")
def test_the_classifier_passes_the_checks_of_scikit_learn():
    run_mixture_checks(skmix.MixtureClassifier())


def test_a_regressor_that_predicts_zeros_breaks_the_contract():
    with pytest.raises(AssertionError, match="too inaccurate"):
        check_contract(PredictsZeros())


def test_the_default_model_keeps_its_accuracy_and_coverage_on_the_flash_points():
    by_split = skmix.validate(skmix.MixtureRegressor(), X, Y).by_split
    # Release 0.1.0 has 1.053, 1.568 and 2.612 K.
    assert (by_split["mae"] <= [1.06, 1.58, 2.63]).all()
    assert by_split["coverage"].between(0.85, 0.98).all()
