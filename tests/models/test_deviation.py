import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose
from sklearn.dummy import DummyRegressor
from sklearn.linear_model import BayesianRidge, LinearRegression
from sklearn.pipeline import make_pipeline

from skmix import BlendingRuleRegressor, DeviationRegressor, MixingRuleTransformer
from tests.support import SOLVENTS, blends, run_mixture_checks

PURE = {"CO": 10.0, "CCO": 20.0, "CCCO": 50.0}
SIZES = pd.DataFrame({"size": [1, 2, 3]}, index=list(PURE))


def pans_model(regressor):
    mixing = MixingRuleTransformer("sqr_mol_dev", descriptors=SIZES)
    return DeviationRegressor(make_pipeline(mixing, regressor), BlendingRuleRegressor("linear"))


def margules(X):
    """The linear rule, less 6 x1 x2 for each unit of difference in size."""
    a, b = (X[slot].fillna("CO") for slot in ("smiles_1", "smiles_2"))
    gap = (a.map(SIZES["size"]) - b.map(SIZES["size"])).abs()
    return X["x_1"] * a.map(PURE) + X["x_2"] * b.map(PURE) - 6 * X["x_1"] * X["x_2"] * gap


def test_deviation_rule_recovers_an_excess_term_and_the_pure_values():
    X, new = blends(PURE, [0.5], pure=True), blends(PURE, [0.1, 0.7], pure=True)
    model = pans_model(LinearRegression(fit_intercept=False)).fit(X, margules(X))
    assert_allclose(model.estimator_[-1].coef_, [-1.5])
    assert_allclose(model.predict(new), margules(new))
    assert not hasattr(model.baseline, "pure_values_")


def test_standard_deviation_is_the_estimators():
    X = blends(PURE, pure=True)
    model = pans_model(BayesianRidge()).fit(X, margules(X) + np.cos(np.arange(len(X))))
    mean, std = model.predict(X, return_std=True)
    assert_allclose(mean, model.predict(X))
    assert_allclose(std, model.estimator_.predict(X, return_std=True)[1])


def test_liaw_with_water_serves_as_a_baseline_only():
    curve = {"CCO": (10.33675, 1648.22, -42.232)}
    liaw = BlendingRuleRegressor(
        "liaw", pure_values={"CCO": 286.15}, inerts=["O"], vapor_pressure=curve
    )
    X = [["CCO", "O", 0.1, 0.9]]
    model = DeviationRegressor(DummyRegressor(), liaw).fit(X, [305.15])
    ideal = 1 / (1 / (286.15 - 42.232) - 1 / 1648.22) + 42.232  # ten times the pressure
    assert_allclose(model.estimator_.constant_, [[305.15 - ideal]])
    assert_allclose(model.predict(X), [305.15])
    with pytest.raises(ValueError, match="unsafe"):
        model.baseline_.predict(X)
    with pytest.raises(ValueError, match="Row 1: the baseline has no finite value"):
        model.fit([*X, ["CCO", "O", 0, 1]], [305.15, 400])


def test_any_regressor_can_be_the_baseline_and_fit_parameters_reach_the_estimator():
    X = blends(PURE, [0.5])
    model = DeviationRegressor(DummyRegressor(), DummyRegressor(strategy="median"))
    assert_allclose(model.fit(X, [1, 2, 9], sample_weight=[0, 0, 1]).predict(X), 9)
    with pytest.raises(ValueError, match="baseline must be a regressor"):
        model.set_params(baseline="linear").fit(X, [1, 2, 9])


def test_scikit_learn_checks():
    sizes = pd.Series({smiles: len(smiles) for smiles in SOLVENTS})
    inner = make_pipeline(MixingRuleTransformer(descriptors=sizes.to_frame()), LinearRegression())
    run_mixture_checks(DeviationRegressor(inner, BlendingRuleRegressor("log", pure_values=sizes)))
