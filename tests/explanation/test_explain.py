import itertools

import numpy as np
import pandas as pd
import polars as pl
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from numpy.testing import assert_allclose
from pandas.testing import assert_frame_equal
from sklearn.compose import make_column_transformer
from sklearn.exceptions import NotFittedError
from sklearn.linear_model import LinearRegression, LogisticRegression
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import OneHotEncoder

from skmix import (
    ApplicabilityDomain,
    BlendingRuleRegressor,
    MixingRuleTransformer,
    MixtureRegressor,
    MultiTargetModel,
    explain,
)
from skmix._utils.errors import InputError
from skmix.explanation import _effects
from skmix.mixtures import parse_mixtures
from tests.explanation.laws import Chances, Law, powders
from tests.support import ALCOHOLS, as_frame, blends, heavy_atoms, mixture_rows

ATOMS = dict(zip(ALCOHOLS, [2.0, 3, 4, 5, 6, 4], strict=True))
SLOTS = ["smiles_1", "smiles_2", "x_1", "x_2"]


def on_atoms():
    return MixingRuleTransformer(descriptors=pd.Series(ATOMS).to_frame("atoms"))


def linear_effects(X):
    """Under a linear law, an ingredient's effect is its pure value minus the blend's."""
    return pd.DataFrame({name: a - heavy_atoms(X) for name, a in ATOMS.items()}, X.index)


@settings(max_examples=25)
@given(mixture_rows(ALCOHOLS), st.integers(0, 99), st.sampled_from([0.001, 0.01, 0.3]))
def test_effects_equal_the_slopes_of_a_pairwise_law_at_any_step(rows, seed, step):
    rng = np.random.default_rng(seed)
    a, b = rng.normal(size=6), np.triu(rng.normal(size=(6, 6)), 1)
    pairs = {(ALCOHOLS[i], ALCOHOLS[j]): b[i, j] for i, j in itertools.combinations(range(6), 2)}
    model = Law(dict(zip(ALCOHOLS, a, strict=True)), pairs).fit()
    x = np.array([[dict(row).get(compound, 0) for compound in ALCOHOLS] for row in rows])
    gradient = a + x @ (b + b.T)
    expected = gradient - (gradient * x).sum(axis=1, keepdims=True)
    effects = explain(model, as_frame(rows), ingredients=ALCOHOLS, step=step)
    assert_allclose(effects, expected, atol=1e-9)


@pytest.mark.parametrize(
    "model",
    [
        BlendingRuleRegressor("linear"),
        make_pipeline(on_atoms(), LinearRegression()),
        ApplicabilityDomain(make_pipeline(on_atoms(), LinearRegression())),
    ],
)
def test_a_fitted_linear_law_gives_the_pure_value_minus_the_blends(model):
    X = blends(pure=True).rename(index="blend {}".format)
    effects = explain(model.fit(X, heavy_atoms(X)), X)
    assert_frame_equal(effects, linear_effects(X), check_like=True, atol=1e-8)


def test_the_default_model_recovers_a_pairwise_law_of_trade_names():
    X, w = powders(80)
    a = np.array([1.0, 3, 6, 2])
    model = MixtureRegressor().fit(X, w @ a + 8 * w[:, 0] * w[:, 1])
    gradient = a + 8 * w[:, [1, 0, 2, 3]] * [1, 1, 0, 0]
    expected = gradient - (gradient * w).sum(axis=1, keepdims=True)
    effects = explain(model, X)[["Resin A", "Wax", "Filler", "Dye"]]
    assert np.abs(effects - expected).mean(axis=None) < 0.02 * np.abs(expected).mean()


def test_effects_are_per_fraction_in_the_basis_of_x():
    model = Law({"CCO": 1.0, "O": 0.0}).fit()  # the mole fraction of ethanol
    X = pd.DataFrame({"smiles_1": ["OCC"], "smiles_2": "O", "w_1": 0.4, "w_2": 0.6})
    ratio = 46.069 / 18.015
    slope = ratio / (0.4 + 0.6 * ratio) ** 2  # of x = w / (w + (1 - w) ratio)
    effects = explain(model, X).loc[0, ["OCC", "O"]]
    assert_allclose(effects, [0.6 * slope, -0.4 * slope], rtol=1e-4)


@pytest.mark.parametrize(
    "frame", [pd.DataFrame, pl.DataFrame, lambda X: pd.DataFrame(X).to_numpy()]
)
def test_each_row_keeps_its_conditions(frame):
    X = {"smiles_1": ["CO"] * 2, "smiles_2": ["O"] * 2, "x_1": [0.5] * 2, "x_2": [0.5] * 2}
    effects = explain(Law({"CO": 1.0, "O": 0.0}).fit(), frame(X | {"temperature": [2.0, 6.0]}))
    assert_allclose(effects["CO"], [1, 3])


def test_a_classifier_is_explained_by_its_probabilities():
    X = [["CO", "CCO", "O", 0.2, 0.3, 0.5]]
    two = explain(Chances(["CO"]).fit(), X)
    assert two.columns.name == "probability_CO"
    assert_allclose(two[["CO", "CCO", "O"]], [[0.8, -0.2, -0.2]])
    three = explain(Chances(["CO", "CCO"]).fit(), X).xs("O", axis=1, level=1).iloc[0]
    assert three.to_dict() == pytest.approx(
        {"probability_rest": 0.5, "probability_CO": -0.2, "probability_CCO": -0.3}
    )


def test_several_targets_are_explained_side_by_side():
    X = blends(pure=True)
    Y = {"atoms": heavy_atoms(X), "heavy": heavy_atoms(X) > 4}
    estimators = {
        "atoms": make_pipeline(on_atoms(), LinearRegression()),
        "heavy": make_pipeline(on_atoms(), LogisticRegression()),
    }
    effects = explain(MultiTargetModel(estimators, coverage=None).fit(X, Y), X)
    assert_frame_equal(effects["atoms"], linear_effects(X), check_like=True, atol=1e-8)
    heavy = effects["heavy_probability_True"].mean()
    assert heavy["CO"] < 0 < heavy["CCCCCO"]


def test_a_model_of_pairs_has_no_effect_for_a_third_component():
    class OfPairs(Law):
        def predict(self, X):
            if parse_mixtures(X).n_components.max() > 2:
                raise InputError("Pairs only.")
            return super().predict(X)

    X, model = blends(), OfPairs(ATOMS).fit()
    effects, reasons = explain(model, X[:1], ingredients=ALCOHOLS[:3], return_reasons=True)
    assert effects.iloc[0].isna().tolist() == [False, False, True]
    assert reasons.iloc[0].tolist() == ["", "", "the model gives no value for this blend"]


def test_a_column_transformer_keeps_other_columns_and_is_not_given_a_slot_that_it_drops():
    X = blends().assign(supplier=lambda X: np.where(X.index % 2, "a", "b"))
    columns = make_column_transformer((on_atoms(), SLOTS), (OneHotEncoder(), ["supplier"]))
    y = heavy_atoms(X) + (X["supplier"] == "a")
    effects = explain(make_pipeline(columns, LinearRegression()).fit(X, y), X)
    is_held = pd.DataFrame({name: (X[SLOTS[:2]] == name).any(axis=1) for name in ATOMS})
    assert_frame_equal(effects, linear_effects(X).where(is_held), check_like=True, atol=1e-8)


def test_a_model_that_depends_on_slot_order_is_refused():
    X = blends()
    columns = make_column_transformer(("passthrough", ["x_1"]))
    with pytest.raises(ValueError, match="depend on the order"):
        explain(make_pipeline(columns, LinearRegression()).fit(X, X["x_1"]), X)


def test_the_reasons_mark_an_addition_that_leaves_the_domain():
    X = blends(pure=True)
    model = ApplicabilityDomain(make_pipeline(on_atoms(), LinearRegression())).fit(
        X, heavy_atoms(X)
    )
    _, reasons = explain(model, X[1:2], ingredients=ALCOHOLS[:3], return_reasons=True)
    assert reasons.iloc[0, :2].tolist() == ["", ""]
    assert "more components than any training mixture" in reasons.iloc[0, 2]


def test_an_ingredient_that_training_says_nothing_about_has_no_effect():
    X, w = powders(20, ("Resin A", "Wax"))
    X = X.assign(w_1=0.9 * w[:, 0], w_2=0.9 * w[:, 1], name_3="Biocide", w_3=0.1)
    model = ApplicabilityDomain(MixtureRegressor(), coverage=None).fit(X, w[:, 0])
    effects, reasons = explain(model, X[:1].assign(name_2="Oil"), return_reasons=True)
    assert effects.iloc[0].isna().to_dict() == {"Biocide": True, "Oil": True, "Resin A": False}
    assert "was the same in every training row" in reasons.loc[0, "Biocide"]
    assert '"Oil"' in reasons.loc[0, "Oil"]


def test_an_ingredient_is_asked_for_by_name_in_any_case_or_by_smiles():
    X = pd.DataFrame({"name_1": ["Resin"], "smiles_2": "O", "name_2": "Aqua", "w_1": 0.25})
    model = Law({'"resin"': 8.0, "O": 4.0, "CCO": 1.0}, basis="mass").fit()
    effects = explain(model, X, ingredients=["AQUA", "resin", "OCC"])
    assert effects.iloc[0].to_dict() == pytest.approx({"AQUA": -1, "resin": 3, "OCC": -4})


def test_batches_do_not_change_the_result(monkeypatch):
    monkeypatch.setattr(_effects, "_BATCH", 7)
    X = blends(fractions=[0.3])
    assert_frame_equal(explain(Law(ATOMS).fit(), X), linear_effects(X), check_like=True, atol=1e-9)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"step": 0}, "step must be a fraction"),
        ({"ingredients": ["Resn"]}, "'Resn' is neither a SMILES nor a name"),
        ({"ingredients": ["CO", "OC"]}, "'CO' and 'OC' are the same ingredient"),
        ({"ingredients": []}, "at least one"),
    ],
)
def test_bad_options_are_named(options, message):
    with pytest.raises(ValueError, match=message):
        explain(Law(ATOMS).fit(), blends(), **options)


def test_an_unfitted_model_and_too_many_effects_are_refused(monkeypatch):
    with pytest.raises(NotFittedError):
        explain(MixtureRegressor(), blends())
    monkeypatch.setattr(_effects, "MAX_EFFECTS", 100)
    with pytest.raises(ValueError, match="45 rows and 6 ingredients make more than 100"):
        explain(Law(ATOMS).fit(), blends())


def test_an_ingredient_that_x_gives_as_a_smiles_may_be_asked_for_by_its_name():
    effects = explain(
        Law({"CO": 10.0, "O": 30.0}).fit(), [["CO", "O", 0.25, 0.75]], ingredients=["water"]
    )
    assert effects["water"][0] == pytest.approx(30 - 25)
