from functools import partial

import numpy as np
import pandas as pd
import pytest

from skmix.io import (
    lift_descriptors,
    read_densities,
    read_descriptors,
    read_prices,
    read_pure_values,
    read_sheet,
)


def test_a_dragon_export_is_indexed_by_smiles(csv):
    export = csv(
        "dragonX: Descriptors\n3\t3\nNo.\tNAME\tMW\tX1\tMor01u\n"
        "1\tEthanol\t46.08\t1.414\t-999\n2\tmol7\t32.05\tna\t15\n3\tethanol\t46.08\t1.414\t-999\n"
    )
    expected = pd.DataFrame(
        {"MW": [46.08, 32.05], "X1": [1.414, np.nan], "Mor01u": [np.nan, 15]},
        index=pd.Index(["CCO", "CO"], name="smiles"),
    )
    pd.testing.assert_frame_equal(read_descriptors(export, names={"mol7": "OC"}), expected)


def test_the_key_and_the_missing_code_can_be_named(csv):
    table = read_descriptors(
        csv("a;id;structure\n-1;1;OCC\n0,5;2;O\n"), key="structure", missing=[-1]
    )
    assert table["a"].fillna(9).to_dict() == {"CCO": 9, "O": 0.5}


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("smiles,a\nCCO,1\nOCC,2", "differing values for CCO"),
        ("smiles,a,b\nCCO,1,2\nO,2,oops\nCO,3,4", "Row 3, column 'b': 'oops'"),
        ("name,a\nxylene,1", "Row 2, column 'name'"),
        ("a,b\n1,2", "No column identifies"),
    ],
)
def test_faulty_descriptors_are_refused(csv, text, message):
    with pytest.raises(ValueError, match=message):
        read_descriptors(csv(text))


def test_per_slot_properties_follow_their_compounds(csv):
    text = "smiles_1,smiles_2,x_1,Tm_1_K,Tm_2_K,ref_1,ref_2\n"
    text += "CCO,O,0.5,159,273,a,b\nO,CO,0.5,273,175,b,c"
    sheet = read_sheet(csv(text))
    expected = {"tm_k": {"CCO": 159, "O": 273, "CO": 175}}
    assert (
        lift_descriptors(sheet).to_dict() == lift_descriptors(sheet, ["Tm"]).to_dict() == expected
    )
    with pytest.raises(ValueError, match="differing values for O"):
        lift_descriptors(read_sheet(csv(text.replace(",273,175", ",274,175"))))


def test_pure_values_are_indexed_by_smiles(csv):
    values = read_pure_values(csv("smiles,name,lfl_vol_pct\nC,methane,5\nN#N,nitrogen,\n"), "lfl")
    assert values.to_dict() == {"C": 5}
    with pytest.raises(ValueError, match="Row 2 of the pure values is a mixture"):
        read_pure_values(csv("smiles_1,smiles_2,x_1,lfl\nC,CC,0.5,4\n"), "lfl")


def test_pure_values_may_lack_the_unit_but_not_state_another():
    pure = pd.DataFrame({"name": ["ethanol"], "FP": [13.0]})
    values = read_pure_values(pure, "FP (°C)")
    assert (values.name, values.to_dict()) == ("FP (°C)", {"CCO": 13.0})
    with pytest.raises(ValueError, match="is in ppm, but the target is in vol%"):
        read_pure_values(pure.rename(columns={"FP": "LFL (ppm)"}), "LFL (vol%)")


def test_pure_values_are_converted_to_the_targets_unit(csv):
    for text in ("name,FP (°C)\nethanol,13", "name,Flash point / °F\nethanol,55.4"):
        assert read_pure_values(csv(text), "FP (K)").to_dict() == {"CCO": pytest.approx(286.15)}
    with pytest.raises(ValueError, match=r"states no unit.*cannot be in K"):
        read_pure_values(csv("name,FP\nethanol,13"), "FP (K)")
    with pytest.raises(ValueError, match="a bound cannot serve"):
        read_pure_values(csv("name,FP (°C)\nethanol,13\nglycerol,>100"), "FP (K)")


@pytest.mark.parametrize("read", [read_descriptors, partial(read_pure_values, target="FP")])
def test_unreadable_rows_matter_only_if_a_needed_compound_is_missing(csv, read):
    path = csv("name,FP\nkerosene,38\nethanol,13\n")
    with pytest.warns(UserWarning, match="Left out row 2"):
        assert read(path, needed=["CCO"]).index.tolist() == ["CCO"]
    for needed in (None, ["CCO", "O"]):
        with pytest.raises(ValueError, match="kerosene"):
            read(path, needed=needed)


def test_a_row_with_no_structure_is_known_by_its_name(csv):
    path = csv("name,smiles,density\nalcohol,OCC,0.79\nWhite spirit,,0.78\n")
    expected = {"CCO": 0.79, '"white spirit"': 0.78}
    assert read_densities(path) == read_descriptors(path)["density"].to_dict() == expected
    assert read_densities(expected) == expected


def test_a_price_list_may_hold_currency_signs_gaps_and_any_name(csv):
    path = csv(
        "Ingredient;Price per kg\nWater;€ 0\nDehyton MC;2,40 €\nGlycerol;1,5\nOld stock;n/a\n"
    )
    assert read_prices(path, structureless=["glycerol"]) == {
        "O": 0,
        '"dehyton mc"': 2.4,
        '"glycerol"': 1.5,
    }


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("name,Price ($/L)\nwater,1\n", "not per unit of mass"),
        ("name,price\nwater,$1\nethanol,€2\n", "several currencies"),
        ("name,price,unit\nwater,1,kg\nethanol,2,t\n", "several units"),
        ("name,price\nwater,-1\n", "negative"),
        ("name,price\nwater,1\nethanol,ask\n", "Row 3.*'ask' is not a number"),
    ],
)
def test_prices_that_cannot_be_compared_are_refused(csv, text, message):
    with pytest.raises(ValueError, match=message):
        read_prices(csv(text))
