"""What the default model takes from the handbook and from UNIFAC."""

from itertools import combinations, pairwise

import numpy as np
import pandas as pd
import pytest
from chemicals import Tm
from numpy.testing import assert_allclose
from scipy.constants import R
from thermo.unifac import DOUF2IP, DOUFSG, UNIFAC

from skmix import FlashPointRegressor, MixtureRegressor, load_model, save_model
from skmix._inspect import describe
from skmix.compounds import clear_cache
from skmix.datasets import load_flash_point
from skmix.handbook import cas_number, constants, unifac
from skmix.mixtures import parse_mixtures
from skmix.models.gaussian_process._excess import Unifac
from tests.support import SOLVENTS, blends

# Melting points depend on symmetry, which no descriptor of the model sees.
SOLIDS = [*SOLVENTS, "c1ccccc1", "C1CCCCC1", "CC1CCCCC1", "Cc1ccccc1C"]
PARA_XYLENE = "Cc1ccc(C)cc1"


def mean_melting_point(X):
    points = X.filter(like="smiles_").map(lambda smiles: Tm(cas_number(smiles)))
    return (points.to_numpy() * X.filter(like="x_").to_numpy()).sum(axis=1)


def thermo_s_liquid(first, second, x):
    groups = [unifac.subgroups(first), unifac.subgroups(second)]
    return UNIFAC.from_subgroups(298.15, [x, 1 - x], groups, DOUFSG, DOUF2IP, version=1)


def excess_of(X):
    table = parse_mixtures(X)
    return Unifac.fit(table).excess(table).of_rows


@pytest.fixture(scope="module")
def melting():
    X = blends(SOLIDS, [0.3])
    return X, MixtureRegressor().fit(X, mean_melting_point(X) - 273.15)


def test_a_listed_constant_carries_over_to_a_new_compound(melting):
    X, model = melting
    new = pd.DataFrame({"smiles_1": PARA_XYLENE, "smiles_2": SOLVENTS, "x_1": 0.8, "x_2": 0.2})
    unaided = MixtureRegressor(handbook=False).fit(X, mean_melting_point(X) - 273.15)
    errors = [own.predict(new) + 273.15 - mean_melting_point(new) for own in (model, unaided)]
    assert np.abs(errors[0]).max() < 5
    assert np.abs(errors[1]).min() > 15


def test_the_facts_name_the_constant_that_is_the_target_in_another_unit(melting):
    look_ups = describe(melting[1]).look_ups
    assert look_ups.used[0] == look_ups.own_value == "melting point"
    assert len(look_ups.with_own_value) == len(SOLIDS)


def test_the_target_s_own_constant_is_named_behind_a_baseline_too():
    X, y = load_flash_point(return_X_y=True)
    model = MixtureRegressor(baseline=FlashPointRegressor()).fit(X[::3], y[::3])
    assert describe(model).look_ups.own_value == "flash point"


def test_an_excess_enthalpy_of_new_compounds_is_learned_from_unifac():
    def measure(X):
        return [thermo_s_liquid(*row[:3]).HE() for row in X.to_numpy()]

    X, new = blends(SOLVENTS, [0.4]), blends(["ClC(Cl)Cl", "CCOCC", "CC#N", "CCO"], [0.5])
    model = MixtureRegressor().fit(X, measure(X))
    assert np.abs(model.predict(new) - measure(new)).mean() < 0.25 * np.abs(measure(new)).mean()
    assert describe(model).look_ups.used[0] == "UNIFAC excess enthalpy"
    assert describe(model).look_ups.own_value == ""


def test_the_excess_numbers_are_thermo_s_where_they_are_small():
    liquid = thermo_s_liquid("CC(C)=O", "Cc1ccccc1", 0.4)
    expected = 2 * np.array([liquid.GE(), liquid.HE()]) / (R * 298.15)
    assert_allclose(excess_of(blends(["CC(C)=O", "Cc1ccccc1"], [0.4]))[0, :2], expected, rtol=0.02)


def test_an_ingredient_without_groups_dilutes_the_others():
    X = blends(["CCO", "CCCCCC"], [0.5])
    diluted = X.assign(x_1=0.25, x_2=0.25, smiles_3="[Na+].[Cl-]", x_3=0.5)
    assert_allclose(excess_of(diluted)[:, :2], excess_of(X)[:, :2] / 4)


def test_mass_fractions_have_the_excess_of_the_same_blend():
    X = blends(["CCO", "O"], [0.5])
    by_mass = parse_mixtures(X).in_basis("mass").to_frame()
    assert_allclose(excess_of(by_mass), excess_of(X))


@pytest.fixture
def close_the_handbook(monkeypatch):
    def close():
        clear_cache()
        monkeypatch.delattr(constants, "_listed")
        monkeypatch.delattr(unifac, "subgroups")

    return close


def test_nothing_is_looked_up_without_the_handbook(close_the_handbook):
    close_the_handbook()
    X = blends()
    model = MixtureRegressor(handbook=False, pure_values={"CO": 176.0}).fit(
        X, mean_melting_point(X)
    )
    assert np.isfinite(model.predict(blends(SOLVENTS))).all()
    assert describe(model).look_ups is None


def test_a_saved_model_looks_nothing_up_for_its_own_compounds(
    melting, close_the_handbook, tmp_path
):
    model, new = melting[1], blends(SOLIDS, [0.6])
    expected = model.predict(new, return_std=True)
    save_model(model, tmp_path / "model.skmix")
    loaded = load_model(tmp_path / "model.skmix")
    close_the_handbook()
    assert_allclose(loaded.predict(new, return_std=True), expected)
    assert describe(loaded).look_ups == describe(model).look_ups


def test_trade_names_and_repeat_units_blend_with_listed_compounds():
    values = {"CCO": 1.0, "O": 2.0, "CC(C)=O": 4.0, "*CCO*": 3.0, "resin": 7.0}
    slots = blends(list(values), [0.2, 0.5, 0.8])
    y = sum(slots[f"smiles_{k}"].map(values) * slots[f"x_{k}"] for k in (1, 2))
    X = slots.rename(columns={"x_1": "w_1", "x_2": "w_2"})
    is_named = X["smiles_2"] == "resin"
    X["name_2"], X["smiles_2"] = X["smiles_2"].where(is_named), X["smiles_2"].mask(is_named)
    is_test = X["w_1"] == 0.5
    model = MixtureRegressor().fit(X[~is_test], y[~is_test])
    assert_allclose(model.predict(X[is_test]), y[is_test], atol=0.1)


@pytest.mark.parametrize(("name", "zero"), [("flash_point_K", 0), ("Flash point (°C)", 273.15)])
def test_a_new_compound_is_refused_where_the_handbook_contradicts_the_model(name, zero):
    """Alkanes that all flash near 400 K here teach nothing of heptane, which is listed at 268 K."""
    alkanes = ["C" * n for n in (8, 9, 10, 11, 12)]
    X = [[a, b, x, 1 - x] for a, b in combinations(alkanes, 2) for x in (0.3, 0.7)]
    y = pd.Series([400.0 + len(row[0]) * row[2] + len(row[1]) * row[3] for row in X], name=name)
    new = [["C" * 7, "C" * 9, 0.5, 0.5], ["C" * 8, "C" * 9, 0.5, 0.5]]
    heptane, known = MixtureRegressor().fit(X, y - zero).outside_reasons(new)
    assert "the handbook has" in heptane and not known
    assert float(heptane.split()[-1].rstrip(".")) == pytest.approx(268 - zero, abs=2)
    assert not any(MixtureRegressor(handbook=False).fit(X, y - zero).outside_reasons(new))


@pytest.mark.parametrize(("name", "zero"), [("flash_point_K", 0), ("Flash point (°C)", 273.15)])
def test_an_unmeasured_blend_is_refused_where_physics_finds_it_far_more_hazardous(name, zero):
    """Blends of like alkanes, fitted by a straight line, hide what a little hexane does."""
    alkanes = {"C" * n: 250.0 + 16.5 * (n - 6) for n in range(6, 15)}
    X = [[a, b, x, 1 - x] for a, b in pairwise(alkanes) for x in (0.1, 0.3, 0.5, 0.7, 0.9)]
    y = pd.Series([alkanes[a] * x + alkanes[b] * rest for a, b, x, rest in X], name=name) - zero
    new = [["C" * 6, "C" * 14, 0.1, 0.9], ["C" * 8, "C" * 10, 0.9, 0.1], X[0]]
    hexane, *others = MixtureRegressor().fit(X, y).outside_reasons(new)
    assert "physics finds it more hazardous" in hexane and not any(others)
    # By Raoult's law, a tenth of hexane flashes where its vapour pressure is tenfold: near 20 °C.
    assert float(hexane.split()[-1].rstrip(".")) == pytest.approx(293 - zero, abs=7)
    assert not any(MixtureRegressor(handbook=False).fit(X, y).outside_reasons(new))
    assert not any(MixtureRegressor().fit(X, y + 40).outside_reasons(new))  # another test method

    does_not_burn = MixtureRegressor(pure_values={"C" * 9: 304.0 - zero, "O": 1000.0})
    assert "physics finds" in does_not_burn.fit(X, y).outside_reasons(new)[0]

    X, new = (pd.DataFrame(own, columns=["smiles_1", "smiles_2", "x_1", "x_2"]) for own in (X, new))
    for own in ({"pressure_kPa": 101.3, "method": "Abel"}, {"pressure_kPa": 94.0}, {"pressure": 1}):
        model = MixtureRegressor(conditions=list(own)).fit(X.assign(**own), y)
        assert "physics finds" in model.outside_reasons(new.assign(**own))[0]


@pytest.mark.parametrize(("name", "zero"), [("flash_point_K", 0), ("Flash point (°C)", 273.15)])
def test_the_physics_that_checks_a_blend_takes_the_users_pure_values(name, zero):
    pure = {"C" * n: 286.0 + 15 * (n - 8) for n in range(8, 15)}
    X = [[a, b, x, 1 - x] for a, b in pairwise(pure) for x in (0.1, 0.5, 0.9)]
    y = pd.Series(FlashPointRegressor(pure_values=pure).fit(X).predict(X) - zero, name=name)
    pure["CCCCCCC(C)C(C)CC"] = 360.0  # its structure suggests about 325 K
    model = MixtureRegressor(pure_values={key: value - zero for key, value in pure.items()})
    assert not any(model.fit(X, y).outside_reasons([["CCCCCCC(C)C(C)CC", "C" * 14, 0.5, 0.5]]))
