import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose
from scipy.optimize import brentq
from scipy.spatial import ConvexHull
from sklearn.model_selection import KFold, cross_val_score
from sklearn.pipeline import make_pipeline
from thermo import VaporPressure
from thermo.unifac import DOUFIP2016, DOUFSG, UNIFAC

from skmix import FlashPointRegressor
from skmix._inspect import describe
from skmix._utils.errors import InputError, Refusal
from skmix._utils.wording import Wording
from skmix.datasets import load_flash_point
from skmix.handbook import cas_number
from skmix.handbook.unifac import subgroups
from skmix.io import load_model, save_model
from skmix.models import lift_pure_values
from skmix.models.fire import (
    DoubtfulPredictionWarning,
    UnusedMeasurementWarning,
    _ingredients,
    _structure,
)

ETHANOL, WATER, OCTANE, TOLUENE, BUTANOL = "CCO", "O", "CCCCCCCC", "Cc1ccccc1", "CCCCO"
SALT, FURAN = "[Na+].[Cl-]", "c1ccoc1"
PURE = {ETHANOL: 286.15, OCTANE: 287.65, BUTANOL: 308.15, TOLUENE: 277.15, "CC(C)=O": 253.15}
PURE |= {"CCC=O": 247.15, "COCCOCCO": 366.15}


def table(*blends, basis="w"):
    """Make X from amounts by SMILES, or by a name in quotes."""
    rows = [
        {
            column: value
            for k, (key, amount) in enumerate(blend.items(), start=1)
            for column, value in {
                f"smiles_{k}": None if key[0] == '"' else key,
                f"name_{k}": key.strip('"') if key[0] == '"' else None,
                f"{basis}_{k}": amount / sum(blend.values()),
            }.items()
        }
        for blend in blends
    ]
    return pd.DataFrame(rows)


def assess(blend, basis="w", **parameters):
    X = table(blend, basis=basis)
    return FlashPointRegressor(**parameters).fit(X).assess(X).iloc[0]


@pytest.fixture(scope="module")
def measured():
    data = load_flash_point()
    is_sound = data.flags == ""
    X, y = data.data[is_sound], data.target[is_sound]
    is_blend = X["smiles_2"].notna()
    return X[is_blend], y[is_blend], lift_pure_values(X, y)


@pytest.mark.parametrize(
    ("blend", "expected"),
    [
        ({ETHANOL: 0.5, OCTANE: 0.5}, 277.32),
        ({ETHANOL: 0.1, WATER: 0.9}, 306.08),
        ({BUTANOL: 0.05, WATER: 0.95}, 313.20),
        ({BUTANOL: 0.2, WATER: 0.8}, 313.20),
        ({BUTANOL: 0.5, WATER: 0.5}, 313.20),
        ({TOLUENE: 0.01, WATER: 0.99}, 277.21),
        ({ETHANOL: 0.2, "CC(C)=O": 0.1, WATER: 0.7}, 276.64),
        ({"CCC=O": 0.8, "COCCOCCO": 0.2}, 251.5),
        ({ETHANOL: 1}, 286.15),
    ],
)
def test_values_that_another_implementation_computed(blend, expected):
    assert assess(blend, "x", pure_values=PURE)["prediction"] == pytest.approx(expected, abs=0.1)


@pytest.mark.parametrize(
    ("pair", "x"),
    [((BUTANOL, WATER), 0.1), ((BUTANOL, WATER), 0.005), ((ETHANOL, OCTANE), 0.03)],
)
def test_a_split_is_the_common_tangent_of_thermos_gibbs_energy(pair, x):
    groups = [subgroups(smiles) for smiles in pair]
    model = UNIFAC.from_subgroups(
        300, [0.5, 0.5], groups, subgroups=DOUFSG, interaction_data=DOUFIP2016, version=1
    )
    grid = np.sort([x, *(1 / (1 + np.exp(np.linspace(-7, 7, 300))))])
    curves = {s: VaporPressure(CASRN=cas_number(s)) for s in pair if s != WATER}

    def excess(t):
        energy = [
            np.dot(
                [a, 1 - a], np.log(np.multiply([a, 1 - a], model.to_T_xs(t, [a, 1 - a]).gammas()))
            )
            for a in grid
        ]
        hull = np.sort(ConvexHull(np.column_stack([grid, energy])).vertices)
        left, right = hull[np.searchsorted(grid[hull], x, side="right") - np.array([1, 0])]
        slope = (energy[right] - energy[left]) / (grid[right] - grid[left])
        activities = np.exp(energy[left] + slope * (np.array([1, 0]) - grid[left]))
        terms = zip(activities, curves.items(), strict=False)
        return sum(a * curve(t) / curve(PURE[smiles]) for a, (smiles, curve) in terms) - 1

    found = assess(dict(zip(pair, (x, 1 - x), strict=True)), "x", pure_values=PURE)
    assert found["prediction"] == pytest.approx(brentq(excess, 260, 360, xtol=0.01), abs=0.4)


def test_a_row_does_not_depend_on_its_neighbours_or_on_slot_order():
    rng = np.random.default_rng(0)
    compounds = [ETHANOL, WATER, OCTANE, TOLUENE, "CC(C)=O", FURAN, SALT, "OO", '"xyzzy"']
    blends = [
        dict(zip(rng.choice(compounds, size, replace=False), rng.random(size), strict=True))
        for size in rng.integers(1, 5, 25)
    ]
    model = FlashPointRegressor().fit(table(*blends))
    alone = pd.concat([model.assess(table(dict(reversed(one.items())))) for one in blends])
    pd.testing.assert_frame_equal(
        model.assess(table(*blends)), alone.reset_index(drop=True), atol=0.02, check_dtype=False
    )


def test_mass_fractions_are_converted_beside_an_ingredient_without_a_molar_mass():
    X = table({ETHANOL: 46.069, WATER: 9 * 18.015, '"resin"': 1})
    model = FlashPointRegressor(pure_values=PURE, non_volatile=["Resin"]).fit(X)
    assert model.predict(X) == pytest.approx(306.08, abs=0.05)


def test_measured_blends_are_predicted_with_nothing_fitted_to_them(measured):
    X, y, own = measured
    for pure_values, limit in [(None, 4.0), (own, 1.8)]:
        result = FlashPointRegressor(pure_values=pure_values).fit(X).assess(X)
        errors = result["prediction"] - y
        assert result["in_domain"].all()
        assert errors.abs().mean() <= limit
        assert (errors > 3).mean() <= 0.04
        assert (y >= result["lower"]).mean() >= 0.95


def test_ten_measurements_refine_the_rest(measured):
    X, y, _ = measured
    is_own = np.arange(len(X)) % 32 == 0
    result = FlashPointRegressor().fit(X[is_own], y[is_own]).assess(X[~is_own])
    assert (result["prediction"] - y[~is_own]).abs().mean() < 2.6
    assert y[~is_own].between(result["lower"], result["upper"]).mean() >= 0.85


def test_one_measurement_gives_the_posterior_of_a_normal_prior():
    X = table({ETHANOL: 30, WATER: 70})
    (prior,), (std,) = FlashPointRegressor().fit(X).predict(X, return_std=True)
    mean, spread = FlashPointRegressor().fit(X, [prior - 4]).predict(X, return_std=True)
    gain = 1 - 1.2**2 / std**2
    assert_allclose([*mean, *spread], [prior - 4 * gain, 1.2 * np.sqrt(1 + gain)])


def test_a_measurement_far_from_the_physics_stays_in_its_interval():
    X = table({ETHANOL: 30, WATER: 70})
    result = FlashPointRegressor().fit(X, [270.0]).assess(X).iloc[0]
    assert result["lower"] < 270 < result["upper"]


def test_results_are_in_the_unit_of_y():
    X, y = table({ETHANOL: 30, WATER: 70}, {ETHANOL: 1}), np.array([29.0, 12.0])
    kelvin = FlashPointRegressor().fit(X, y + 273.15)
    fahrenheit = FlashPointRegressor().fit(X, pd.Series(1.8 * y + 32, name="Flash point (°F)"))
    first, second = kelvin.assess(X), fahrenheit.assess(X)
    numbers = ["prediction", "lower", "upper", "boiling_point"]
    assert_allclose(1.8 * first[numbers] - 459.67, second[numbers])
    assert first["classification"].equals(second["classification"])
    assert_allclose(1.8 * kelvin.predict(X, True)[1], fahrenheit.predict(X, True)[1])
    assert fahrenheit.pure_sources(X).loc[ETHANOL].tolist()[:2] == [
        pytest.approx(53.6),
        "your value",
    ]
    unrefined = FlashPointRegressor().fit(X).predict(X)
    assert_allclose(describe(fahrenheit).physics.predict(X), 1.8 * unrefined - 459.67)


def test_celsius_is_never_taken_for_kelvin():
    X = table({ETHANOL: 1})
    with pytest.raises(InputError, match="Row 0 of y is 13 K"):
        FlashPointRegressor().fit(X, [13.0])
    with pytest.raises(InputError, match="pure value of CCO is 13 K"):
        FlashPointRegressor(pure_values={ETHANOL: 13}).fit(X)
    celsius = pd.Series({ETHANOL: 13}, name="value (°C)")
    assert assess({ETHANOL: 1}, pure_values=celsius)["prediction"] == pytest.approx(286.15)


def test_measurements_that_cannot_be_used_are_reported():
    X = table({ETHANOL: 9, WATER: 1}, {ETHANOL: 9, "OO": 1})
    with pytest.warns(UnusedMeasurementWarning, match="1 of 2 .* row 1: OO is a peroxide"):
        FlashPointRegressor().fit(X, [290.0, 290.0])
    with pytest.raises(Refusal, match="peroxide"):
        FlashPointRegressor().fit(X[1:], [290.0])


@pytest.mark.parametrize(
    ("blend", "code"),
    [
        ({ETHANOL: 70, "OO": 3}, "peroxide"),
        ({ETHANOL: 70, "[NH4+].[O-][N+](=O)[O-]": 3}, "oxidiser"),
        ({"CO": 10, "ClCCl": 90}, "halogenated"),
        ({ETHANOL: 90, "CCC": 10}, "dissolved_gas"),
        ({ETHANOL: 90, "O=C=O": 1}, "dissolved_gas"),
        ({WATER: 63, "C=O": 37}, "dissolved_gas"),
        ({OCTANE: 90, "CC[Al](CC)CC": 10}, "pyrophoric"),
        ({ETHANOL: 99, '"xyzzy"': 1}, "no_flash_point"),
        ({ETHANOL: 90, "OS(=O)(=O)O": 10}, "no_flash_point"),
        ({WATER: 1}, "no_fuel"),
        ({"*CC*": 1}, "no_fuel"),
        ({ETHANOL: 0.1, WATER: 99.9}, "boils_first"),
        ({"OCCO": 50, WATER: 50}, "boils_first"),
        ({FURAN: 10, WATER: 90}, "only_bound"),
    ],
)
def test_what_cannot_be_judged_gets_a_reason_and_no_number(blend, code):
    X = table(blend, {ETHANOL: 1})
    model = FlashPointRegressor().fit(X)
    result = model.assess(X)
    assert model.row_reasons(X).per_row()[0][0].code.name == code
    assert result["in_domain"].tolist() == [False, True]
    assert result["classification"].tolist() == ["measure it", "category 2"]
    assert np.isnan(model.predict(X, return_std=True)).tolist() == [[True, False]] * 2
    assert "not flammable" not in result["reason"][0]


@pytest.mark.parametrize(
    ("blend", "code"),
    [
        ({"CC(=O)O": 1, "CCN(CC)CC": 1}, "may_react"),
        ({"CCO[Si](OCC)(OCC)OCC": 1, BUTANOL: 30}, "may_react"),
        ({ETHANOL: 20, WATER: 70, SALT: 10}, "salted"),
        ({"CCCCCC": 0.005, WATER: 100}, "insoluble_trace"),
        ({FURAN: 10, TOLUENE: 90}, "no_groups"),
    ],
)
def test_a_doubtful_number_is_outside_the_domain_and_never_confident(blend, code):
    X = table(blend)
    model = FlashPointRegressor().fit(X)
    assert model.row_reasons(X).per_row()[0][0].code.name == code
    assert model.assess(X)["classification"].item() == "measure it"
    with pytest.warns(DoubtfulPredictionWarning):
        assert model.predict(X, return_std=True)[1] > 10


def test_lower_ends_where_the_model_is_weak():
    assert np.isnan(assess({ETHANOL: 20, WATER: 70, SALT: 10})["lower"])
    assert assess({FURAN: 10, WATER: 90}, pure_values={FURAN: 237})["lower"] == 227
    assert assess({FURAN: 10, TOLUENE: 90}, pure_values={FURAN: 237})["lower"] <= 227
    # Water dissolves 10 ppm of hexane, so 50 ppm leave a film that flashes as hexane does.
    assert assess({"CCCCCC": 0.005, WATER: 100})["lower"] < 251


def test_a_heavy_trace_without_groups_changes_nothing():
    with_trace = assess({ETHANOL: 30, WATER: 70, "CC1COC(=O)O1": 0.1})
    assert with_trace["in_domain"]
    assert with_trace["prediction"] == pytest.approx(assess({ETHANOL: 30, WATER: 70})["prediction"])


def test_conditions_far_from_a_rooms_are_refused_row_by_row():
    X = table(*[{ETHANOL: 1}] * 3).assign(
        pressure_kPa=[101, 20, 101], temperature_degC=[20, 20, 90]
    )
    result = FlashPointRegressor().fit(table({OCTANE: 1})).assess(X)
    assert result["in_domain"].tolist() == result["lower"].notna().tolist() == [True, False, False]
    with pytest.raises(InputError, match="'humidity'"):
        FlashPointRegressor().fit(X.assign(humidity=0.5))


def test_a_cut_is_modelled_as_an_alkane_that_the_result_names():
    given = {"White spirit": 319.0, "CCCCCCCCCC": 319.0}
    cut = assess({'"white spirit"': 95, ETHANOL: 5}, pure_values=given)
    decane = assess({"CCCCCCCCCC": 95, ETHANOL: 5}, pure_values=given)
    assert cut["prediction"] == pytest.approx(decane["prediction"], abs=0.5)
    assert cut["lower"] < decane["lower"]
    assert "n-decane" in cut["sources"]


def test_xylene_is_taken_as_its_most_flammable_isomer():
    isomers = ["Cc1ccccc1C", "Cc1cccc(C)c1", "Cc1ccc(C)cc1"]
    result = assess({'"xylene"': 1})
    assert result["prediction"] == min(assess({smiles: 1})["prediction"] for smiles in isomers)
    assert "most flammable isomer" in result["notes"]


def test_polymers_salts_and_minerals_are_left_out_unasked():
    result = assess({TOLUENE: 4, "*CC(*)c1ccccc1": 3, "O=[Ti]=O": 2, SALT: 1}, pure_values=PURE)
    assert result["prediction"] == pytest.approx(277.15)
    assert "left out" in result["notes"]


@pytest.mark.parametrize("key", [ETHANOL, "ethanol"])
def test_a_solvent_cannot_be_declared_non_volatile(key):
    blend = {key if key == ETHANOL else f'"{key}"': 1, "CCCCCCCCCCCC": 9}
    assert "declared non-volatile, but flashes" in assess(blend, non_volatile=[key])["reason"]


@pytest.mark.parametrize("listed", [ETHANOL, '"ethanol"'])
@pytest.mark.parametrize("given", ["OCC", "Ethanol"])
def test_a_name_and_its_structure_find_each_others_value(listed, given):
    assert assess({listed: 1}, pure_values={given: 280})["prediction"] == pytest.approx(280)


def test_a_given_value_far_too_high_is_used_but_not_believed():
    result = assess({ETHANOL: 1}, pure_values={ETHANOL: 351.0})
    assert result["prediction"] == pytest.approx(351)
    assert result["lower"] < 286
    assert not result["in_domain"]
    assert "13 °C expected" in result["reason"]


@pytest.mark.parametrize(
    ("smiles", "celsius", "category", "classification"),
    [
        ("CCC(C)C", -51, "1", "category 1"),
        ("CCCCC", -49, "1 or 2", "category 1 or 2: measure it"),
        (OCTANE, 13, "2", "category 2"),
        ("CCCCCCCCC", 22.9, "2", "category 2 or 3: measure it"),
        ("CCCCCCCCC", 23, "3", "category 2 or 3: measure it"),
        ("CCCCCCCCCC", 46, "3", "category 3"),
        ("CCCCCCCCCCC", 60, "3", "category 3 or 4: measure it"),
        ("CCCCCCCCCCCC", 78, "4", "category 4"),
        ("CCCCCCCCCCCCC", 93, "4", "category 4 or none: measure it"),
        ("OCCO", 111, "above 93 °C", "no category: the flash point is above 93 °C"),
    ],
)
def test_ghs_categories(smiles, celsius, category, classification):
    result = assess({smiles: 1}, pure_values={smiles: celsius + 273.15})
    assert result[["category", "classification"]].tolist() == [category, classification]


@pytest.mark.parametrize(
    ("blend", "celsius"),
    [
        ({ETHANOL: 95.6, WATER: 4.4}, 78.2),
        ({TOLUENE: 80, WATER: 20}, 84.1),
        ({BUTANOL: 56, WATER: 44}, 92.7),
    ],
)
def test_boiling_points_of_known_azeotropes(blend, celsius):
    assert assess(blend)["boiling_point"] - 273.15 == pytest.approx(celsius, abs=1)


def test_each_source_is_named_with_the_users_words():
    blend = {ETHANOL: 1, OCTANE: 1, "CCCCCCCCCC(=O)OC": 1, "CCCCC(CC)COC(=O)C(C)CC(C)(C)C": 1}
    X = table(blend)
    model = FlashPointRegressor(pure_values={ETHANOL: 286}).fit(X)
    assert model.pure_sources(X)["source"].str[-15:].sort_values().tolist() == [
        "A 497, Wikidata",
        "m the structure",
        "vapour pressure",
        "your value",
    ]
    sources = model.assess(X, wording=Wording({ETHANOL: "spirit"}))["sources"].item()
    assert "spirit (CCO): your value" in sources


def test_it_works_inside_scikit_learn(measured):
    X, y, _ = measured
    folds = KFold(3, shuffle=True, random_state=0)
    assert cross_val_score(make_pipeline(FlashPointRegressor()), X, y, cv=folds).min() > 0.99


def test_notes_come_one_by_one():
    X = table({TOLUENE: 1, WATER: 1, "*CC*": 1}, {TOLUENE: 1})
    model = FlashPointRegressor().fit(X)
    notes = model.findings(X).notes
    assert [len(own) for own in notes.per_row()] == [2, 0]
    assert notes.texts().tolist() == model.assess(X)["notes"].tolist()


def test_a_saved_model_keeps_the_handbook_values_of_its_compounds(tmp_path, monkeypatch):
    X = table({ETHANOL: 3, WATER: 7}, {'"white spirit"': 5, '"resin"': 4, "C=CCCC": 1})
    model = FlashPointRegressor(pure_values={"white spirit": 311}, non_volatile=["resin"])
    model.fit(X, pd.Series([29.0, -25.0], name="Flash point (°C)"))
    save_model(model, tmp_path / "flash.skmix")
    loaded = load_model(tmp_path / "flash.skmix")
    monkeypatch.delattr(_ingredients, "flash_point")
    pd.testing.assert_frame_equal(loaded.assess(X), model.assess(X))


def test_the_structure_model_reaches_the_published_error_on_unseen_compounds():
    model = _structure.FLASH_POINT
    fuels, y = model.training_data()
    mean, std = model.predict(model.fit(fuels[::2], y[::2]), fuels[1::2])
    error = np.abs(mean - y[1::2])
    assert error.mean() < 16.1  # the worst of the three models that Gaudin (2015) quotes
    assert (error < 1.645 * std).mean() > 0.85
