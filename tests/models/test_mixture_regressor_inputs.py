"""The default model with starting points, and with all that a table can hold."""

from concurrent.futures import ThreadPoolExecutor
from threading import Event

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from sklearn.dummy import DummyRegressor
from sklearn.neighbors import KNeighborsRegressor
from sklearn.pipeline import make_pipeline
from threadpoolctl import threadpool_info, threadpool_limits

from skmix import (
    BlendingRuleRegressor,
    MixingRuleTransformer,
    MixtureRegressor,
    load_model,
    save_model,
)
from skmix._inspect import describe
from skmix._utils.errors import InputError
from skmix.datasets import load_flash_point
from skmix.models import gaussian_process
from skmix.models.fire import FlashPointRegressor
from skmix.models.gaussian_process._threads import one_thread
from tests.models.test_mixture_regressor import LIMITS, blended, error, le_chatelier, noise
from tests.support import GASES, blends

X = blends(GASES)
Y = le_chatelier(X) + noise(len(X), 0.01)
HAS_ETHENE = (X == "C=C").any(axis=1).to_numpy()


def fit_without_ethene(**parameters):
    return MixtureRegressor(**parameters).fit(X[~HAS_ETHENE], Y[~HAS_ETHENE])


def assert_survives_a_file(model, rows, tmp_path):
    save_model(model, tmp_path / "model.skmix")
    loaded = load_model(tmp_path / "model.skmix")
    assert_array_equal(loaded.predict(rows, return_std=True), model.predict(rows, return_std=True))


@pytest.mark.parametrize("lacking", [[], GASES[:1], GASES[:4]])
def test_a_pure_value_carries_over_to_a_new_compound(lacking, tmp_path):
    odd = LIMITS.mask(LIMITS.index == "C=C", 8.0)
    model = fit_without_ethene(pure_values=odd.drop(lacking))
    assert_allclose(model.predict(X), 1 / blended(X, 1 / odd), rtol=0.05)
    assert describe(model).given_pure_values
    assert_survives_a_file(model, X, tmp_path)


def test_a_lacking_pure_value_is_estimated_with_a_wider_std_until_it_is_added():
    model, new = fit_without_ethene(pure_values=LIMITS.drop("C=C").rename("lfl")), X[HAS_ETHENE]
    estimate, wide = model.predict(new, return_std=True)
    assert np.mean(np.abs(estimate - Y[HAS_ETHENE]) < 2 * wide) > 0.85
    assert not model.add_compounds(LIMITS.to_frame("other"))
    assert model.add_compounds(LIMITS.to_frame("lfl"))
    prediction, narrow = model.predict(new, return_std=True)
    assert_allclose(prediction, le_chatelier(new), rtol=0.02)
    assert np.median(wide / narrow) > 2


def test_an_estimated_pure_value_does_not_depend_on_the_order_of_the_rows():
    rows = pd.concat([blends(GASES[:5]).assign(temperature=t) for t in (280, 300, 320, 340)])
    y, pure = le_chatelier(rows) + (rows["temperature"].to_numpy() - 310) / 40, LIMITS[:5:2]
    new = blends(GASES[3:7]).assign(temperature=300)
    first, second = (
        MixtureRegressor(pure_values=pure).fit(rows[::step], y[::step]).predict(new)
        for step in (1, -1)
    )
    assert_allclose(first, second, atol=1e-6)


def test_pure_values_may_depend_on_a_condition():
    rows = pd.concat([X.assign(temperature_K=t) for t in (300.0, 400.0)])
    y, is_new = le_chatelier(rows) * 300 / rows["temperature_K"], np.tile(HAS_ETHENE, 2)
    pure = pd.concat(
        [pd.DataFrame({"temperature_K": t, "lfl": LIMITS * 300 / t}) for t in (300, 400)]
    )
    model = MixtureRegressor(pure_values=pure).fit(rows[~is_new], y[~is_new])
    assert_allclose(model.predict(rows[is_new]), y[is_new], rtol=0.02)


@pytest.mark.parametrize(
    "start",
    [
        {"pure_values": LIMITS + 273},
        {"pure_values": LIMITS / 100},
        {"pure_values": LIMITS * 1000},
        {"baseline": DummyRegressor(strategy="constant", constant=275)},
    ],
)
def test_a_starting_point_in_another_unit_is_refused(start):
    with pytest.raises(InputError, match=r"another unit than y"):
        MixtureRegressor(**start).fit(X, Y)


def test_the_process_without_the_baseline_moves_a_prediction_by_at_most_its_deviation():
    aided, gaps = np.tile([[290.0], [4.0]], 5), np.array([0, 2, 8, -30, 130])
    mean, std = gaussian_process.pooled(aided, np.array([290 + gaps, [4] * 5]))
    assert_allclose(mean[:3], [290, 291, 294])
    assert np.abs(mean[3:] - 290).max() < 2
    assert std[0] == 4 < std[1:].min()


@pytest.mark.parametrize(
    "start",
    [
        {"pure_values": 30 * LIMITS - 60},
        {"baseline": DummyRegressor(strategy="constant", constant=-5)},
    ],
)
def test_a_starting_point_that_is_merely_far_off_is_corrected(start):
    assert error(MixtureRegressor(**start).fit(X, Y), X, Y) < 0.1


def test_a_deep_eutectic_is_not_taken_for_a_slip_of_units():
    rows = blends(["C[N+](C)(C)CCO.[Cl-]", "NC(N)=O"], [0.3, 0.33, 0.4, 0.5])
    y = [290.0, 285.0, 300.0, 330.0]
    pure = {"C[N+](C)(C)CCO.[Cl-]": 575.0, "NC(N)=O": 406.0}
    assert error(MixtureRegressor(pure_values=pure).fit(rows, y), rows, y) < 10


def test_what_a_baseline_misses_is_learned(tmp_path):
    odd = LIMITS.mask(LIMITS.index == "C=C", 3.5)
    y = 1 / blended(X, 1 / odd) + 0.8 * X["x_1"] * X["x_2"]
    rule = BlendingRuleRegressor("le_chatelier", pure_values=odd)
    model = MixtureRegressor(baseline=rule).fit(X[~HAS_ETHENE], y[~HAS_ETHENE])
    assert error(model, X[~HAS_ETHENE], y[~HAS_ETHENE]) < 0.02  # the rule alone misses by 0.15
    assert error(model, X[HAS_ETHENE], y[HAS_ETHENE]) < 0.1
    assert not hasattr(rule, "schema_")
    assert "follow Le Chatelier" in model.law_
    assert_survives_a_file(model, X, tmp_path)


def test_rows_that_a_baseline_refuses_are_predicted_without_it():
    rule = BlendingRuleRegressor("le_chatelier", pure_values=LIMITS.drop("C=C"))
    found = fit_without_ethene(baseline=rule).predict(X, return_std=True)
    expected = fit_without_ethene().predict(X, return_std=True)
    assert_allclose(np.array(found)[:, HAS_ETHENE], np.array(expected)[:, HAS_ETHENE], rtol=1e-6)
    assert_allclose(found[0][~HAS_ETHENE], le_chatelier(X)[~HAS_ETHENE], rtol=0.01)


def test_a_baseline_that_memorises_its_rows_does_not_make_the_std_too_small():
    memory = make_pipeline(MixingRuleTransformer(), KNeighborsRegressor(1))
    new = blends(GASES, fractions=[0.35, 0.65])
    mean, std = MixtureRegressor(baseline=memory).fit(X, Y).predict(new, return_std=True)
    assert np.mean(np.abs(mean - le_chatelier(new)) < 1.645 * std) > 0.7


def test_a_physical_baseline_is_converted_to_the_target_s_unit():
    rows, kelvin = (part.iloc[::6] for part in load_flash_point(return_X_y=True))
    rows = rows.assign(cup=np.resize(["Abel", "Tag"], len(rows)))
    new = blends(["CC(C)=O", "Cc1ccccc1"], [0.5]).assign(cup="Tag")
    model = MixtureRegressor(baseline=FlashPointRegressor(), conditions="cup")
    expected = model.fit(rows, kelvin).predict(new)
    assert expected == pytest.approx(
        FlashPointRegressor().fit(new.drop(columns="cup")).predict(new.drop(columns="cup")), abs=8
    )
    celsius = (kelvin - 273.15).rename("Flash point (°C)")
    assert_allclose(model.fit(rows, celsius).predict(new) + 273.15, expected, atol=1)


def formulations(n_rows, seed, polymer=None):
    """Three trade products in water, by mass, with a linear law and one interaction."""
    w = np.random.default_rng(seed).dirichlet([1] * 4, n_rows)
    names = {"name_1": "Gum", "name_2": "resin", "name_3": "wax", "name_4": "water"}
    table = pd.DataFrame(w, columns=[f"w_{k}" for k in range(1, 5)]).assign(**names)
    return table.assign(smiles_3=polymer, smiles_4="O"), w @ [3, 9, 5, 1] + 6 * w[:, 0] * w[:, 1]


@pytest.mark.parametrize("kind", ["water", "repeat unit", "no structure"])
def test_ingredients_without_a_structure_or_a_molar_mass_are_learned(kind, tmp_path):
    (rows, y), (new, expected) = (
        formulations(40, seed, "*CCO*" if kind == "repeat unit" else None) for seed in (0, 1)
    )
    if kind == "no structure":
        rows, new = rows.assign(smiles_4=None), new.assign(smiles_4=None)
    model = MixtureRegressor().fit(rows, y + noise(40, 0.01))
    assert error(model, new, expected) < 0.04 * y.std()
    assert "by mass" in model.law_
    assert not model.outside_reasons(new).any()
    strange = new.assign(name_2="latex")
    assert all("latex" in reason for reason in model.outside_reasons(strange))
    assert np.median(model.predict(strange, return_std=True)[1]) > 0.1 * y.std()
    assert_survives_a_file(model, strange, tmp_path)


@pytest.mark.parametrize("in_water", [False, True])
def test_descriptors_by_name_carry_over_to_a_new_ingredient(in_water):
    table = pd.DataFrame({"hlb": np.linspace(4, 18, 8)}, [f"product {k}" for k in range(8)])
    rows = pd.DataFrame(
        [(name, w, 1 - w) for name in table.index for w in (0.2, 0.5, 0.8)],
        columns=["name_1", "w_1", "w_2"],
    )
    rows = rows.assign(name_2="base", smiles_2="O" if in_water else None)
    y, is_new = -rows["w_1"] * rows["name_1"].map(table["hlb"]), rows["name_1"] == "product 6"
    table.loc["O" if in_water else "base"] = 0.0
    model = MixtureRegressor(descriptors=["default", table]).fit(rows[~is_new], y[~is_new])
    assert_allclose(model.predict(rows[is_new]), y[is_new], rtol=0.05)
    assert not model.outside_reasons(rows[is_new]).any()


def test_a_category_is_learned_and_an_unseen_level_is_named(tmp_path):
    rows = X.assign(method=np.resize(["tube", "flask", "bomb", "flask"], len(X)))
    factors = {"tube": 1.0, "flask": 0.9, "bomb": 1.15}
    model = MixtureRegressor(conditions="method").fit(rows, Y * rows["method"].map(factors))
    assert_allclose(model.predict(X.assign(method="bomb")), 1.15 * le_chatelier(X), rtol=0.02)
    assert "none of the training levels" in model.outside_reasons(X.assign(method="cup"))[0]
    assert_survives_a_file(model, rows, tmp_path)


def test_threads_that_overlap_leave_blas_as_it_was():
    def n_threads():
        return {pool["num_threads"] for pool in threadpool_info() if pool["user_api"] == "blas"}

    has_entered, may_leave = Event(), Event()

    def outlast_the_first():
        with one_thread():
            has_entered.set()
            may_leave.wait(30)

    gaussian_process._threads._thread_pools.cache_clear()  # other tests may have loaded a BLAS
    with threadpool_limits(2, "blas"), ThreadPoolExecutor(1) as pool:
        before = n_threads()
        with one_thread():
            second = pool.submit(outlast_the_first)
            has_entered.wait(30)
            assert n_threads() == {1}
        may_leave.set()
        second.result()
        assert n_threads() == before
