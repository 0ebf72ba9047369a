import pickle

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_allclose, assert_array_equal
from sklearn.compose import ColumnTransformer, TransformedTargetRegressor
from sklearn.ensemble import VotingRegressor
from sklearn.frozen import FrozenEstimator
from sklearn.linear_model import BayesianRidge, LinearRegression, Ridge
from sklearn.model_selection import GridSearchCV
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.utils.estimator_checks import parametrize_with_checks

from skmix import ApplicabilityDomain, GAMLRRegressor, MixingRuleTransformer, MixturesOut
from tests.support import (
    GASES,
    SOLVENTS,
    as_frame,
    blends,
    heavy_atoms,
    mixture_rows,
    rewritten,
    run_mixture_checks,
)

pytestmark = pytest.mark.filterwarnings("ignore::skmix.compounds.UndefinedDescriptorWarning")


def fitted(estimator, X):
    noise = np.random.default_rng(0).normal(0, 0.05, len(X))
    return ApplicabilityDomain(estimator).fit(X, heavy_atoms(X) + noise)


def ridge():
    return make_pipeline(MixingRuleTransformer(), StandardScaler(), Ridge())


@pytest.fixture(scope="module", params=[GAMLRRegressor(), ridge()], ids=["gamlr", "ridge"])
def gas_model(request):
    return fitted(request.param, blends(GASES))


@pytest.fixture(scope="module")
def solvent_model():
    return fitted(GAMLRRegressor(), blends(SOLVENTS))


@parametrize_with_checks([ApplicabilityDomain(LinearRegression(), coverage=0.8)])
def test_scikit_learn_checks_on_numbers(estimator, check):
    check(estimator)


def test_scikit_learn_checks_on_mixtures():
    run_mixture_checks(ApplicabilityDomain(GAMLRRegressor()))


def test_leverage_of_one_descriptor_by_hand():
    X = np.arange(10.0, 15.0)[:, None]
    model = ApplicabilityDomain(LinearRegression()).fit(X, [1, 3, 2, 5, 4])
    assert_allclose(model.leverage(X), [0.6, 0.3, 0.2, 0.3, 0.6])
    assert model.h_star_ == pytest.approx(3 * 2 / 5)
    query = model.assess([[0.0]]).iloc[0]
    assert (query.leverage, query.in_domain) == (pytest.approx(14.6), False)
    assert "leverage" in query.reason


def test_standardised_residuals_of_training_and_new_rows():
    X = np.column_stack([np.arange(1, 9), [2, 1, 5, 3, 8, 4, 9, 6]])
    y = [3.1, 4.4, 4.2, 6.3, 5.4, 8.6, 7.0, 9.9]
    model = ApplicabilityDomain(LinearRegression()).fit(X, y)
    assert model.assess(X, y)["std_residual"][1] == pytest.approx(-2.172597, abs=1e-6)
    new = model.assess([[9, 5], [9, 5]], [10.8, 20.0])
    by_hand = (10.8 - (2.668535 + 1.252351 * 9 - 0.461392 * 5)) / (0.240599 * 2.072333**0.5)
    assert new["std_residual"][0] == pytest.approx(by_hand, abs=1e-4)
    assert new["outlier"].tolist() == [False, True]


@pytest.mark.parametrize("copies", [1, 2], ids=["leverage", "distance"])
def test_an_input_that_never_varied_is_checked_too(copies):
    X = np.column_stack([*[np.arange(9.0)] * copies, np.full(9, 0.002)])
    model = ApplicabilityDomain(LinearRegression()).fit(X, X[:, 0] ** 2)
    rows = [[4] * copies + [value] for value in (0.002, 0.007)]
    assert model.in_domain(rows).tolist() == [True, False]


def test_repeated_training_rows_leave_a_usable_distance_limit():
    rng = np.random.default_rng(0)
    X = np.repeat(rng.normal(size=(30, 80)), 3, axis=0)
    model = ApplicabilityDomain(Ridge()).fit(X, X[:, 0])
    assert model.measure_ == "distance"
    assert model.in_domain(rng.normal(size=(20, 80))).mean() > 0.8
    assert not model.in_domain(5 * rng.normal(size=(20, 80))).any()


def test_a_model_with_a_standard_deviation_is_judged_by_it():
    rng = np.random.default_rng(0)
    X = rng.normal(size=(100, 60))
    model = ApplicabilityDomain(BayesianRidge()).fit(X, X[:, 0] + rng.normal(size=100))
    assert model.measure_ == "standard_deviation"
    assert model.in_domain(np.vstack([X[:1], 30 * X[:1]])).tolist() == [True, False]


@pytest.mark.parametrize("stranger", ["c1ccccc1", "[HH]", "O=O", "N#N", "C[Se]C", "C1CC1"])
def test_foreign_compounds_among_hydrocarbon_gases_are_refused(gas_model, stranger):
    row = gas_model.assess([[stranger, "C", 0.8, 0.2]]).iloc[0]
    assert (row.in_domain, row.novelty) == (False, "new_compound")
    assert "chemically foreign" in row.reason


def test_training_rows_and_the_next_homologue_are_accepted(gas_model):
    assert gas_model.in_domain(blends(GASES)).mean() >= 0.85
    assert gas_model.in_domain([["CCCCC", "CC", 0.2, 0.8]]).all()


def test_a_far_homologue_is_refused(gas_model):
    assert "20 heavy atoms" in gas_model.assess([["C" * 20, "CC", 0.01, 0.99]])["reason"][0]


def test_water_is_foreign_among_dry_solvents(solvent_model):
    assert "O bonded as -H" in solvent_model.assess([["O", "CCO", 0.5, 0.5]])["reason"][0]


def test_more_components_than_in_training_are_refused(solvent_model):
    reason = solvent_model.assess([["CO", "CCO", "CCCO", 0.3, 0.3, 0.4]])["reason"][0]
    assert "more components" in reason


def test_compositions_and_conditions_beyond_the_training_range_are_refused():
    X = blends(["CCCCO", "CO"], fractions=np.linspace(0.4, 0.6, 12))
    X["temperature_K"] = np.tile([290.0, 310.0], 6)
    model = fitted(GAMLRRegressor(), X)
    rows = [["CCCCO", "CO", x, 1 - x, t] for x, t in [(0.5, 312), (0.9, 300), (0.5, 350)]]
    reasons = model.assess(rows)["reason"]
    assert reasons[0] == ""
    assert "mole fraction of CCCCO is outside the training range, 0.4 to 0.6" in reasons[1]
    assert "temperature_K is outside the training range, 290 to 310" in reasons[2]


GAPPY = pd.DataFrame({"d": [*range(10), np.nan]}, index=[*SOLVENTS, "CCCCCCO"])
LINE = make_pipeline(MixingRuleTransformer(descriptors=GAPPY), LinearRegression())
SLOTS = ["smiles_1", "smiles_2", "x_1", "x_2"]
WRAPPERS = {
    "pipeline": LINE,
    "nested": make_pipeline("passthrough", make_pipeline(LINE)),
    "search": GridSearchCV(LINE, {"linearregression__positive": [False]}, cv=MixturesOut(2)),
    "target": TransformedTargetRegressor(LINE, func=np.log, inverse_func=np.exp),
    "columns": make_pipeline(ColumnTransformer([("mix", LINE[0], SLOTS)]), LinearRegression()),
    "gamlr": GAMLRRegressor(LINE[0]),
}


@pytest.mark.parametrize("name", WRAPPERS)
def test_leverage_is_taken_on_the_inputs_inside_any_wrapper(name):
    X = blends(SOLVENTS)
    model = pickle.loads(pickle.dumps(fitted(WRAPPERS[name], X)))
    d = sum(X[f"x_{k}"] * X[f"smiles_{k}"].map(GAPPY["d"]) for k in (1, 2))
    assert_allclose(model.leverage(X), 1 / len(d) + (d - d.mean()) ** 2 / (len(d) * d.var(ddof=0)))
    assert_array_equal(model.predict(X), model.estimator_.predict(X))


@pytest.mark.parametrize("name", [*WRAPPERS, "voting"])
def test_an_undefined_descriptor_is_outside_inside_any_wrapper(name):
    model = fitted(WRAPPERS.get(name, VotingRegressor([("line", LINE)])), blends(SOLVENTS))
    reason = model.assess(blends(["CCCCCCO", "CO"], [0.5]))["reason"][0]
    assert "CCCCCCO has no value for d" in reason


def test_a_frozen_model_gets_a_domain_but_no_intervals():
    X = blends(SOLVENTS)
    frozen = FrozenEstimator(ridge().fit(X, heavy_atoms(X)))
    assert fitted(frozen, X).in_domain(X).all()
    for estimator in (frozen, make_pipeline("passthrough", frozen)):
        with pytest.raises(ValueError, match="FrozenEstimator"):
            ApplicabilityDomain(estimator, coverage=0.9).fit(X, heavy_atoms(X))


def test_assess_keeps_the_index(solvent_model):
    X = blends().head(3).set_axis([7, 3, 3])
    assert solvent_model.assess(X, [1, 2, 3]).index.tolist() == [7, 3, 3]


@given(mixture_rows([*SOLVENTS, "O", "CCCCCCO"]), st.integers(0, 1000))
def test_slot_order_and_spelling_change_no_assessment(solvent_model, rows, seed):
    pd.testing.assert_frame_equal(
        solvent_model.assess(as_frame(rows)), solvent_model.assess(rewritten(rows, seed))
    )


@pytest.mark.parametrize(
    ("stranger", "cause"),
    [
        ("CC(=O)O", "O bonded as -C(=O) -H"),  # each of its atoms is in an alcohol or the ester
        ("CCOCC", "O bonded as -C"),
        ("OCCO", "it has 2 of O bonded as -C -H"),
    ],
)
def test_a_new_function_made_of_known_atoms_is_foreign(solvent_model, stranger, cause):
    row = solvent_model.assess([[stranger, "CCO", 0.5, 0.5]]).iloc[0]
    assert "chemically foreign" in row.reason
    assert cause in row.reason


@pytest.mark.parametrize(
    ("known", "stranger", "homologue"),
    [
        (["C1CCOC1", "C1CCOCC1", "C1CCCC1"], "C1CO1", "CC1CCOC1"),
        (["C=C", "C=CC", "C=CC=C"], "C=C=C", "CC=CC"),
    ],
    ids=["ethylene oxide", "allene"],
)
def test_strained_rings_and_cumulated_bonds_are_foreign(known, stranger, homologue):
    rows = [[smiles, known[0], 0.5, 0.5] for smiles in (stranger, homologue)]
    X = blends([*known, "CCCC"])
    reasons = fitted(ridge(), X).assess(rows)["reason"]
    assert ["foreign" in reason for reason in reasons] == [True, False]


def test_a_range_of_decades_does_not_reach_down_to_a_vacuum():
    X = blends().assign(pressure_kPa=np.geomspace(100, 100_000, 45))
    rows = X.iloc[[0, 0, 0]].assign(pressure_kPa=[90, 1, -100])
    assert fitted(GAMLRRegressor(), X).in_domain(rows).tolist() == [True, False, False]
