import numpy as np
import pandas as pd
import pytest
from chemicals.safety import LFL_ISO_10156_2017
from hypothesis import given, settings
from hypothesis import strategies as st
from numpy.testing import assert_allclose

from skmix import FlammabilityLimitRegressor, load_model, save_model
from skmix._inspect import describe
from skmix._utils.wording import Wording

H2, N2, CO2, O2, AR = "[H][H]", "N#N", "O=C=O", "O=O", "[Ar]"
FUELS = {"C": ("74-82-8", 4.4), H2: ("1333-74-0", 4.0), "CCC": ("74-98-6", 1.7)}
INERTS = {N2: "7727-37-9", CO2: "124-38-9", AR: "7440-37-1", "[He]": "7440-59-7"}
NEW_ESTER = "CCCC(C)C(=O)OCC=C"


def gases(*rows, basis="x"):
    """Build a table from percentages. A key that starts with @ is a name."""
    records = [
        {
            f"name_{k}" if key[0] == "@" else f"smiles_{k}": key.lstrip("@")
            for k, key in enumerate(row, 1)
        }
        | {f"{basis}_{k}": amount / 100 for k, amount in enumerate(row.values(), 1)}
        for row in rows
    ]
    frame = pd.DataFrame(records)
    return frame.fillna(dict.fromkeys(frame.filter(regex=f"^{basis}_"), 0.0))


def fitted(X, *arguments, **options):
    return FlammabilityLimitRegressor(*arguments, **options).fit(X)


def assess(gas, *arguments, **options):
    X = gases(gas)
    return fitted(X, *arguments, **options).assess(X).iloc[0]


@pytest.mark.parametrize(
    ("gas", "lower", "upper"),
    [
        ({"C": 100}, 4.4, 17),
        ({"C": 50, N2: 50}, 8.80, 27.53),
        ({"C": 40, CO2: 60}, 11.38, 30.33),
        ({H2: 30, N2: 70}, 13.33, 86.41),
        ({"C": 50, "O": 50}, 8.80, 27.53),
        ({"C#C": 50, N2: 50}, 4.6, 100),
    ],
)
def test_both_limits_have_the_values_worked_out_by_hand(gas, lower, upper):
    X = gases(gas)
    for side in ("lower", "upper"):
        assert_allclose(fitted(X, side).limits(X), [[lower, upper]], atol=0.005)


@pytest.mark.parametrize(
    ("gas", "published"),
    [
        ({"C": 80, "CC": 20}, 3.8),
        ({H2: 48, N2: 50, "@air": 2}, 8.3),
        ({H2: 48, N2: 51.581, O2: 0.419}, 8.3),
        ({H2: 15, "C": 15, CO2: 30, N2: 40}, 14.3),
    ],
)
def test_the_worked_examples_of_schroeder(gas, published):
    assert assess(gas)["prediction"] == pytest.approx(published, abs=0.05)


def test_methane_in_argon_is_below_the_measured_53_7():
    assert assess({"C": 6.7, AR: 93.3})["prediction"] == pytest.approx(46.73, abs=0.005)


@pytest.mark.parametrize(
    ("fuel", "inert", "edge"), [("C", CO2, 12.51), ("C", AR, 4.98), ("C", N2, 8.7), (H2, N2, 5.5)]
)
def test_the_verdict_turns_where_the_standard_says(fuel, inert, edge):
    X = gases(*({fuel: x, inert: 100 - x} for x in (edge - 0.01, edge + 0.01)))
    for side in ("lower", "upper"):
        found = fitted(X, side).assess(X)
        assert found["flammable"].tolist() == [False, True]
        assert found["prediction"].isna().tolist() == [True, False]
        assert found["in_domain"].all()


@settings(max_examples=25, deadline=None)
@given(st.lists(st.floats(0.01, 1), min_size=7, max_size=7))
def test_any_gas_agrees_with_chemicals_and_dilution_narrows_its_range(amounts):
    x = np.array(amounts) / sum(amounts)
    diluted = np.append(x * 0.9, 0.1)
    X = [[*FUELS, *INERTS, N2, *x, 0], [*FUELS, *INERTS, N2, *diluted]]
    limits = fitted(X).limits(X).to_numpy()
    numbers = [*(cas for cas, _ in FUELS.values()), *INERTS.values()]
    pure = [*(limit / 100 for _, limit in FUELS.values()), *[None] * len(INERTS)]
    if np.isfinite(limits).all():
        assert limits[0, 0] == pytest.approx(100 * LFL_ISO_10156_2017(list(x), pure, numbers))
        assert (limits[:, 0] <= limits[:, 1]).all() and (limits <= 100).all()
        assert 0.9 * limits[1, 1] < limits[0, 1]  # less fuel at the rich limit
    assert np.isfinite(limits[0, 0]) or np.isnan(limits[1, 0])


def test_oxygen_is_admixed_air_and_never_an_inert():
    dry = {"C": 60, CO2: 35, N2: 5}
    leaky = {key: 0.96 * x for key, x in dry.items()} | {"@air": 4}
    X = gases(dry, leaky, {"C": 8.5, N2: 91.5}, {"C": 8.5, N2: 90.5, O2: 1})
    model = fitted(X)
    assert_allclose(model.limits(X).iloc[1], model.limits(X).iloc[0] / 0.96)
    found = model.assess(X)
    assert found["flammable"].tolist() == [True, True, False, True]
    assert "admixed air" in found["notes"][3]


@pytest.mark.parametrize(
    ("other", "share", "reason"),
    [
        (O2, 1.1, "over 1 % of oxygen"),
        ("[N-]=[N+]=O", 0.5, "oxidiser"),
        ("ClCl", 0.5, "oxidiser"),
        ("OO", 0.5, "peroxide"),
        ("FCC(F)(F)F", 10, "halocarbon"),
        ("FC(F)C(F)(F)F", 10, "halocarbon"),
        ("FC(F)Cl", 10, "halocarbon"),
        ("ClC(Cl)(Cl)Cl", 10, "halocarbon"),
        ("FC(F)(F)Br", 10, "halocarbon"),
        ("[SiH4]", 0.5, "by itself"),
        ("P", 0.5, "by itself"),
        ("Cl", 10, "does not make it inert"),
        ("O=C(Cl)Cl", 10, "halocarbon"),
        ("@mystery gas", 0.1, "does not make it inert"),
    ],
)
def test_what_cannot_be_judged_gets_a_reason_and_no_verdict(other, share, reason):
    X = gases({"C": 1, other: share, N2: 99 - share}, {"C": 100})
    for side in ("lower", "upper"):
        found = fitted(X, side).assess(X)
        assert reason in found["reason"][0] and not found["in_domain"][0]
        assert found.loc[0, ["prediction", "flammable", "limiting_oxygen"]].isna().all()
        assert found["flammable"][1]


def test_conditions_far_from_a_rooms_are_refused():
    X = gases(*[{"C": 5, N2: 95}] * 3).assign(
        temperature_degC=[20, 300, 20], pressure_bar=[1, 1, 30]
    )
    model = fitted(X)
    assert model.assess(X)["flammable"].tolist() == [False, pd.NA, pd.NA]
    assert model.limits(X.assign(x_1=0.5, x_2=0.5))["ufl"].notna().tolist() == [True, False, False]


def test_an_estimated_limit_never_clears_a_gas_that_is_near_the_edge():
    X = gases(*({NEW_ESTER: x, N2: 100 - x} for x in (50, 0.5, 0.01)))
    found = fitted(X).assess(X)
    assert found["flammable"].tolist() == [True, pd.NA, False]
    assert "structure" in found["sources"][0] and "only estimated" in found["reason"][1]
    assert 0.6 < found["fuel_only"][0] < 1.2  # 0.55 times its stoichiometric 1.7 vol% is 0.94


def test_a_gas_of_inerts_is_not_flammable():
    found = assess({N2: 60, AR: 40})
    assert not found["flammable"] and found["in_domain"]


def test_the_limiting_oxygen_is_under_the_stoichiometric_estimate_and_lower_in_argon():
    in_air, in_argon = (assess(gas)["limiting_oxygen"] for gas in ({"C": 100}, {"C": 10, AR: 90}))
    assert in_air == pytest.approx(4.4 * 2 * np.exp(-0.1))
    assert in_argon == pytest.approx(in_air * (1 - 0.45 * 9 * 4.4 / 95.6 * np.exp(-0.1)), rel=0.005)
    assert assess({"C#C": 100})["limiting_oxygen"] == 0


@pytest.mark.parametrize(
    "own",
    [
        {"FCF": (14.0, 30.0)},
        pd.DataFrame({"UFL (vol%)": 30.0, "name": "R-32", "LEL": 14.0}, index=["FCF"]),
    ],
    ids=["pairs", "frame"],
)
def test_own_limits_make_a_fuel_known(own):
    X = gases({"FCF": 50, "C": 50})
    expected = [[2 / (1 / 14 + 1 / 4.4), 2 / (1 / 30 + 1 / 17)]]
    for side in ("lower", "upper"):
        assert_allclose(fitted(X, side, pure_values=own).limits(X), expected)


def test_a_blend_of_mildly_flammable_refrigerants_has_a_lower_limit_and_no_upper_one():
    blend = {"FCF": 80, "C=C(F)C(F)(F)F": 20}
    found = assess(blend)
    assert found["flammable"]
    assert found["prediction"] == pytest.approx(1 / (0.8 / 14.4 + 0.2 / 6.2))
    upper = fitted(gases(blend), "upper").assess(gases(blend)).iloc[0]
    assert not upper["in_domain"] and "no upper limit is known" in upper["reason"]


def test_a_fuel_without_a_structure_needs_only_its_limits():
    found = assess({"@Off-gas": 50, N2: 50}, pure_values={"off-gas": 3.0})
    assert found["prediction"] == pytest.approx(6) and found["flammable"]


def test_an_own_limit_below_the_standards_makes_the_verdict_stricter():
    gas = {"C": 8, N2: 92}
    assert [assess(gas, pure_values={"C": own})["flammable"] for own in (5, 3.8)] == [False, True]


@pytest.mark.parametrize(("side", "value"), [("lower", 17), ("lower", 0.044), ("upper", 0.17)])
def test_an_own_limit_that_is_a_fraction_or_the_other_limit_is_doubted(side, value):
    found = assess({"C": 100}, side, pure_values={"C": value})
    assert not found["in_domain"] and "stoichiometric" in found["reason"]


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"limit": "both"}, "limit must be one of"),
        ({"source": "dippr"}, "source must be one of"),
        ({"pure_values": {"C": (15, 5)}}, "not below its upper limit"),
        ({"pure_values": {"C": (5, 15), "CC": 3}}, "every fuel a pair"),
        ({"pure_values": {"C": 150}}, "lies between"),
        ({"pure_values": {N2: 50}}, "does not burn"),
    ],
)
def test_wrong_arguments_are_refused(options, message):
    with pytest.raises(ValueError, match=message):
        assess({"C": 100}, **options)


def test_mass_fractions_give_the_same_gas():
    grams = np.array([16.043, 44.009])
    X = gases(dict(zip(["C", CO2], 100 * grams / grams.sum(), strict=True)), basis="w")
    assert_allclose(fitted(X).predict(X), assess({"C": 50, CO2: 50})["prediction"], rtol=1e-4)


def test_one_measurement_moves_and_narrows_the_prediction(tmp_path):
    X = gases({"C": 50, "CCC": 50}, {"C": 30, "CCC": 70})
    alone = fitted(X).assess(X)
    model = FlammabilityLimitRegressor().fit(X[:1], 1.15 * alone["prediction"][:1])
    found = model.assess(X)
    assert_allclose(found["prediction"] / alone["prediction"], 1.15, atol=0.02)
    assert (found["upper"] - found["lower"] < (alone["upper"] - alone["lower"]) / 2).all()
    assert_allclose(describe(model).physics.predict(X), alone["prediction"])
    save_model(model, tmp_path / "limit.skmix")
    pd.testing.assert_frame_equal(load_model(tmp_path / "limit.skmix").assess(X), found)


def test_a_gas_with_a_measured_limit_is_never_called_not_flammable():
    X = gases({"C": 8, N2: 92}, {"C": 2, N2: 98})
    found = FlammabilityLimitRegressor().fit(X[:1], [55.0]).assess(X)
    assert found["flammable"].tolist() == [True, False]
    assert "your measurements" in found["notes"][0]


def test_components_and_notes_say_what_the_numbers_rest_on():
    X = gases({"C#C": 10, "CCCC": 40, N2: 50})
    model = fitted(X, source="nfpa")
    parts = model.components(X)
    assert parts.loc["CCCC", ["cas", "inert", "lfl", "ufl"]].tolist() == [
        "106-97-8",
        False,
        1.9,
        8.5,
    ]
    assert parts["inert"][N2] and parts["entry"][N2] is None
    notes = " ".join(model.notes(X, wording=Wording({"C#C": "acetylene"}))[0])
    for part in (
        "acetylene (C#C) can decompose",
        "less reliable",
        "wider lower limit for CCCC: 1.4",
    ):
        assert part in notes


def test_a_name_with_isomers_takes_the_widest_of_their_limits():
    X = gases({"@xylene": 100})
    isomers = [[smiles, 1] for smiles in ("Cc1ccccc1C", "Cc1cccc(C)c1", "Cc1ccc(C)cc1")]
    model = fitted(X)
    each = model.limits(isomers)
    assert model.limits(X).iloc[0].tolist() == pytest.approx([each["lfl"].min(), each["ufl"].max()])
    assert "as p-xylene" in model.assess(X)["sources"][0]
