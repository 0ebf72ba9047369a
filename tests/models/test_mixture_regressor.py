import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from numpy.testing import assert_allclose, assert_array_equal
from sklearn.base import clone

from skmix.compounds import UndefinedDescriptorWarning
from skmix.datasets import load_flash_point
from skmix.io import load_model, save_model
from skmix.mixtures import parse_mixtures
from skmix.models import MixtureRegressor, _mixture_regressor
from tests.support import (
    ALCOHOLS,
    GASES,
    SOLVENTS,
    as_frame,
    blends,
    heavy_atoms,
    mixture_rows,
    rewritten,
    run_mixture_checks,
)

LIMITS = pd.Series([5.0, 3.0, 2.1, 1.8, 1.8, 2.7, 2.4, 1.6, 2.0, 2.5], index=GASES)


def blended(X, pure):
    slots = range(1, X.filter(regex=r"smiles_\d").shape[1] + 1)
    return sum(X[f"x_{k}"] * X[f"smiles_{k}"].map(pure).fillna(0) for k in slots).to_numpy(float)


def le_chatelier(X):
    return 1 / blended(X, 1 / LIMITS)


def noise(n_rows, scale, seed=0):
    return np.random.default_rng(seed).normal(0, scale, n_rows)


def error(model, X, y):
    return np.abs(model.predict(X) - y).mean()


def error_unaided(X, y, is_new):
    return error(MixtureRegressor().fit(X[~is_new], y[~is_new]), X[is_new], y[is_new])


@pytest.fixture(scope="module")
def gas_model():
    X = blends(GASES)
    return MixtureRegressor().fit(X, le_chatelier(X) + noise(len(X), 0.005))


def test_it_passes_the_estimator_checks():
    run_mixture_checks(MixtureRegressor())


def test_it_finds_le_chatelier_s_rule_without_pure_values(gas_model):
    assert gas_model.law_exponent_ == pytest.approx(-1, abs=0.1)
    assert "Le Chatelier" in gas_model.law_
    assert "by mole fraction" in gas_model.law_


def test_binary_blends_teach_it_pure_gases_and_blends_of_five(gas_model):
    X = as_frame([[("C", 1.0)], [("CCCC", 1.0)], [(gas, 0.2) for gas in GASES[:5]]])
    assert_allclose(gas_model.predict(X), le_chatelier(X), rtol=0.01)


def test_it_finds_a_law_by_mass():
    masses = pd.Series([32.04, 46.07, 60.10, 74.12, 88.15, 60.10], index=ALCOHOLS)
    heats = pd.Series([22.7, 29.7, 33.6, 36.1, 37.7, 33.4], index=ALCOHOLS)
    X = blends()
    model = MixtureRegressor().fit(X, blended(X, masses * heats) / blended(X, masses))
    assert "linear blending" in model.law_
    assert "by mole" not in model.law_


def test_a_signed_target_reports_a_rate():
    X = blends()
    pure = pd.Series([-20.0, -5.0, 10.0, 30.0, 45.0, 0.0], index=ALCOHOLS)
    model = MixtureRegressor().fit(X, np.log(blended(X, np.exp(-0.05 * pure))) / -0.05)
    assert model.law_rate_ == pytest.approx(-0.05, rel=0.1)
    assert np.isnan(model.law_exponent_)


def test_an_excess_property_is_learned_and_vanishes_for_pure_compounds():
    polarity = pd.Series([29.6, 26.5, 24.5, 23.2, 22.0, 23.6, 20.0, 18.2, 14.9, 18.2], SOLVENTS)

    def excess(X):
        return blended(X, polarity**2) - blended(X, polarity) ** 2

    X, new = blends(SOLVENTS), blends(SOLVENTS, fractions=[0.35], pure=True)
    model = MixtureRegressor().fit(X, excess(X))
    assert_allclose(model.predict(new), excess(new), atol=0.01 * excess(X).max())
    assert "interactions" in model.law_


def test_it_follows_temperature_and_pressure_over_wide_ranges():
    energies = pd.Series([1300.0, 1700.0, 2200.0, 2300.0, 2600.0, 2650.0], index=ALCOHOLS)

    def viscosities(seed):
        rng = np.random.default_rng(seed)
        X = blends(fractions=rng.uniform(0.05, 0.95, 12))
        X["temperature_K"] = rng.uniform(230, 430, len(X))
        X["pressure_kPa"] = 10 ** rng.uniform(2, 5, len(X))
        arrhenius = blended(X, energies) * (1 / X["temperature_K"] - 1 / 330)
        return X, np.exp(arrhenius + 8e-6 * X["pressure_kPa"])

    X, y = viscosities(0)
    new, expected = viscosities(1)
    model = MixtureRegressor().fit(X, y * (1 + noise(len(X), 0.005)))
    assert np.median(np.abs(model.predict(new) / expected - 1)) < 0.01


def test_a_declared_condition_is_used():
    X = blends().assign(humidity=noise(45, 1))
    model = MixtureRegressor(conditions="humidity").fit(X, heavy_atoms(X) + X["humidity"])
    assert_allclose(model.predict(X.assign(humidity=0.5)), heavy_atoms(X) + 0.5, atol=0.01)


@pytest.mark.parametrize(("scale", "shift"), [(1, -273.15), (1.8, -459.67), (1e-9, 0), (-1e6, 0)])
def test_a_change_of_unit_changes_only_the_unit(scale, shift):
    X, y = (part.iloc[::4] for part in load_flash_point(return_X_y=True))
    new = blends(["CCO", "CCCCCCCC", "CCCCCCCCCCCC", "CCCCO"])
    mean, std = MixtureRegressor().fit(X, y).predict(new, return_std=True)
    other = MixtureRegressor().fit(X, scale * y + shift).predict(new, return_std=True)
    assert_allclose((other[0] - shift) / scale, mean, atol=0.05)
    assert_allclose(other[1] / abs(scale), std, rtol=0.01)


def test_the_unit_of_a_condition_does_not_matter():
    X = blends().assign(temperature=300 + noise(45, 20))
    y = heavy_atoms(X) * 300 / X["temperature"] + noise(45, 0.01, seed=1)
    celsius = X.assign(temperature=X["temperature"] - 273.15)
    expected = MixtureRegressor().fit(X, y).predict(X)
    assert_allclose(MixtureRegressor().fit(celsius, y).predict(celsius), expected, rtol=1e-6)


def test_a_refit_repeats_exactly_and_row_order_does_not_matter(gas_model):
    X = blends(GASES)
    y = le_chatelier(X) + noise(len(X), 0.005)
    assert_array_equal(clone(gas_model).fit(X, y).predict(X), gas_model.predict(X))
    assert_allclose(clone(gas_model).fit(X[::-1], y[::-1]).predict(X), gas_model.predict(X))


@settings(max_examples=15)
@given(rows=mixture_rows([*GASES, "CCO"]), seed=st.integers(0, 99))
def test_spelling_slots_and_other_rows_do_not_change_a_prediction(gas_model, rows, seed):
    together = np.array(gas_model.predict(as_frame(rows), return_std=True))
    alone = gas_model.predict(rewritten(rows[-1:], seed), return_std=True)
    assert_allclose(np.ravel(alone), together[:, -1], rtol=1e-5)


def test_a_trace_of_a_third_gas_changes_nothing(gas_model):
    binary = [("C", 0.4), ("CCC", 0.6)]
    without, with_trace = gas_model.predict(as_frame([binary, [*binary, ("CC", 1e-9)]]))
    assert with_trace == pytest.approx(without, rel=1e-6)


@pytest.mark.filterwarnings("ignore::skmix.compounds.UndefinedDescriptorWarning")
def test_foreign_chemistry_gets_bounded_predictions_and_a_large_std(gas_model):
    foreign = ["[H][H]", "[He]", "O", "FC(F)(F)I", "C" * 200, "[Na+].[Cl-]", "Cl[Fe](Cl)Cl"]
    mean, std = gas_model.predict(blends(foreign, [0.5], pure=True), return_std=True)
    low, high = gas_model.target_range_
    assert np.all((mean > 0) & (mean <= high + (high - low)))
    assert std.min() > 5 * np.median(gas_model.predict(blends(GASES), return_std=True)[1])


def test_the_std_matches_the_scatter_of_new_measurements():
    X, new = blends(GASES), blends(GASES, fractions=[0.3, 0.4, 0.6, 0.7])
    model = MixtureRegressor().fit(X, le_chatelier(X) * (1 + noise(len(X), 0.02)))
    mean, std = model.predict(new, return_std=True)
    measured = le_chatelier(new) * (1 + noise(len(new), 0.02, seed=1))
    assert 0.82 < np.mean(np.abs(measured - mean) < 1.645 * std) < 0.98
    assert_array_equal(mean, model.predict(new))


def test_a_mistyped_value_does_not_spoil_the_fit():
    X = blends(GASES)
    y = le_chatelier(X) + noise(len(X), 0.005)
    y[40] *= 10
    assert_allclose(MixtureRegressor().fit(X, y).predict(X), le_chatelier(X), rtol=0.03)


@pytest.mark.parametrize(("others", "value"), [([], 0.7), (["default"], 8.0)])
def test_measured_pure_values_carry_over_to_a_new_compound(others, value):
    # No structure would suggest this value, which lies far outside the training range.
    pure = LIMITS.copy()
    pure["C=C"] = value
    X = blends(GASES)
    y, is_new = 1 / blended(X, 1 / pure), (X == "C=C").any(axis=1).to_numpy()
    table = pd.DataFrame({"lfl": pure, "unrelated": np.arange(10.0) % 3})
    model = MixtureRegressor(descriptors=[table, *others])
    model.fit(X[~is_new], (y + noise(len(y), 0.01))[~is_new])
    assert model.pure_value_column_ == "lfl"
    assert error(model, X[is_new], y[is_new]) < error_unaided(X, y, is_new) / 8


def test_a_measured_property_on_another_scale_is_used():
    hidden = pd.Series(np.random.default_rng(0).uniform(100, 200, 10), index=SOLVENTS)
    X = blends(SOLVENTS)
    y, is_new = blended(X, -hidden / 50), (X == "CCCO").any(axis=1).to_numpy()
    model = MixtureRegressor(descriptors=hidden.to_frame("hidden")).fit(X[~is_new], y[~is_new])
    assert model.pure_value_column_ is None
    assert error(model, X[is_new], y[is_new]) < error_unaided(X, y, is_new) / 4


def test_an_undefined_descriptor_is_named(gas_model):
    X = as_frame([[("C[Se]C", 0.5), ("C", 0.5)], [("C", 1.0)]])
    reasons = gas_model.outside_reasons(X)
    assert "C[Se]C has no value" in reasons[0]
    assert reasons[1] == ""
    with pytest.warns(UndefinedDescriptorWarning):
        assert np.isfinite(gas_model.predict(X)).all()


def test_fifteen_rows_of_one_pair_give_its_curve():
    def curve(x):
        return 290 - 12 * x - 30 * x * (1 - x)

    X, new = (blends(["CCO", "CCCCCCCC"], np.linspace(0.02, 0.98, n)) for n in (15, 8))
    model = MixtureRegressor().fit(X, curve(X["x_1"]) + noise(15, 0.1))
    assert_allclose(model.predict(new), curve(new["x_1"]), atol=0.3)


def test_forty_compositions_of_one_stream_give_its_law():
    shares = np.random.default_rng(0).dirichlet([20, 4, 2, 1, 1], 60)
    X = as_frame([list(zip(GASES[:5], row, strict=True)) for row in shares])
    model = MixtureRegressor().fit(X[:40], le_chatelier(X[:40]) + noise(40, 0.01))
    assert_allclose(model.predict(X[40:]), le_chatelier(X[40:]), atol=0.04)


def test_one_pure_compound_at_several_temperatures():
    X = pd.DataFrame({"smiles_1": "O", "x_1": 1.0, "temperature": np.linspace(0, 100, 11)})
    model = MixtureRegressor().fit(X, 1 - 4e-6 * X["temperature"] ** 2)
    assert model.predict(X[:1].assign(temperature=55))[0] == pytest.approx(0.9879, abs=2e-4)
    assert "no blends" in model.law_


def test_a_constant_target_is_predicted_as_it_is():
    model = MixtureRegressor().fit(blends(), np.full(45, -3.5))
    assert_array_equal(model.predict(blends(GASES)), -3.5)
    assert "-3.5 in every" in model.law_
    assert all("never varied" in reason for reason in model.outside_reasons(blends(GASES)))
    assert not model.outside_reasons(blends()).any()


def test_a_prediction_that_is_held_at_a_limit_says_so_in_its_std():
    X = blends().assign(temperature=np.resize([290.0, 300.0, 310.0, 295.0], 45))
    model = MixtureRegressor().fit(X, X["temperature"] + heavy_atoms(X) + noise(45, 0.01))
    mean, std = model.predict(X.assign(temperature=400.0), return_std=True)
    assert np.all(mean < 350)
    assert np.all(np.abs(400 + heavy_atoms(X) - mean) < 1.645 * std)


def test_replicates_that_disagree_give_their_middle_and_a_wide_std():
    X = pd.concat([blends()] * 2)
    model = MixtureRegressor().fit(X, heavy_atoms(X) + np.repeat([-0.3, 0.3], 45))
    mean, std = model.predict(X, return_std=True)
    assert_allclose(mean, heavy_atoms(X), atol=0.1)
    assert np.all((std > 0.2) & (std < 0.6))


def test_a_compound_seen_once_keeps_its_measurement():
    X = pd.concat([blends(), blends(["CCO", "CCCCCCCC"], [0.5])])
    model = MixtureRegressor().fit(X, heavy_atoms(X))
    assert model.predict(X[-1:])[0] == pytest.approx(5.5, abs=0.02)


@settings(max_examples=25)
@given(rows=mixture_rows(min_rows=2), data=st.data())
def test_any_tiny_table_gives_finite_bounded_predictions(rows, data):
    values = st.lists(st.integers(-3, 3), min_size=len(rows), max_size=len(rows))
    y = np.array(data.draw(values), dtype=float)
    mean, std = MixtureRegressor().fit(as_frame(rows), y).predict(blends(), return_std=True)
    assert np.all((mean >= y.min() - np.ptp(y)) & (mean <= y.max() + np.ptp(y)))
    assert np.isfinite(std).all()


def test_one_row_and_too_many_compounds_are_refused(monkeypatch):
    with pytest.raises(ValueError, match="more rows"):
        MixtureRegressor().fit(blends()[:1], [1.0])
    monkeypatch.setattr(_mixture_regressor, "MAX_COMPOUNDS", 5)
    with pytest.raises(ValueError, match=r"6 compounds.*limited to 5"):
        MixtureRegressor().fit(blends(), np.arange(45))


def test_a_parsed_table_and_a_saved_model_predict_the_same(gas_model, tmp_path):
    X = blends([*GASES[:3], "CCCCC"])
    save_model(gas_model, tmp_path / "model.skmix")
    loaded = load_model(tmp_path / "model.skmix").predict(parse_mixtures(X), return_std=True)
    assert_array_equal(loaded, gas_model.predict(X, return_std=True))


def test_an_additive_that_acts_alone_is_not_called_an_interaction():
    w = np.random.default_rng(0).uniform([0.2, 0.1, 0.001], [0.4, 0.2, 0.018], (30, 3))
    X = pd.DataFrame(w, columns=["w_1", "w_2", "w_3"])
    X = X.assign(name_1="Binder", name_2="Pigment", name_3="Thickener", name_4="Medium")
    model = MixtureRegressor().fit(X, np.exp(4 + w @ [3, 0, 220]))
    assert "far from pure" in model.law_
