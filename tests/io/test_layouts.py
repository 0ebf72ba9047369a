import io

import pandas as pd
import pytest
from hypothesis import given
from numpy.testing import assert_allclose
from rdkit import Chem

from skmix.io import ReadOptions, read_mixtures, read_sheet
from skmix.mixtures import parse_mixtures
from tests.support import SHARED, as_frame, mixture_rows, needs_shared

BY_MASS = 0.281115  # the mole fraction of ethanol in 50:50 ethanol and water by mass


def read(text, target=None, **options):
    return read_mixtures(io.StringIO(text), target, **options)


def first_row(X):
    table = parse_mixtures(X, "all").take([0])
    return pytest.approx(
        dict(zip(table.compounds, table.fractions.toarray()[0], strict=True)), 1e-5
    )


@pytest.mark.parametrize(
    ("text", "ethanol"),
    [
        ("SMILES1,SMILES2,x1,x2\nOCC,O,0.3,0.7", 0.3),
        ("smilesA,smilesB,xA\nCCO,O,0.3", 0.3),
        ("Component A,Component B,Mole fraction B\nethanol,water,0.7", 0.3),
        ("CAS No. 1,CAS No. 2,mol% 1,mol% 2\n64-17-5,7732-18-5,30,70", 0.3),
        ("Solvent 1,wt% 1,Solvent 2,wt% 2\nethanol,50,water,50", BY_MASS),
        ("Compound,wt%,Compound,wt%\nethanol,50,water,50", BY_MASS),
        ("name_1,name_2,x1 (mass fraction)\nethanol,water,0.5", BY_MASS),
        ("name_1,name_2,w_1,w_2\nethanol,water,50%,0.5", BY_MASS),
        ("smiles_1,smiles_2,w_1,w_2,x_1,x_2\nCCO,O,0.9,0.1,0.3,0.7", 0.3),
        ("smiles_1,smiles_2,x_1,Molar mass 1,Mol wt 2\nCCO,O,0.3,46,18", 0.3),
        ("smiles_1,smiles_2,smiles_3,x_1,x_2,x_3\nCCO,n/a,O,0.3,-,0.7", 0.3),
        ("name_1,name_2,name_3,x_1,x_2,x_3\nethanol,LPG,water,0.3,0,0.7", 0.3),
        ("host,guest,x1\nCCO,O,0.3", 0.3),
        ("solv1_smiles,solv2_smiles,solv1_x\nCCO,O,0.3", 0.3),
        ("MOL_1,MOL_2,MolFrac_1\nCCO,O,0.3", 0.3),
        ("Blend,Component,mol%\nA,ethanol,30\nB,water,100\nA,water,70", 0.3),
        ("Mixture,Component,mol%\nA,ethanol,30\n,water,70", 0.3),
        ("Name,ethanol (wt%),water (wt%),Total (wt%)\nvodka,50,50,100", BY_MASS),
        ("No,x(CCO),x(O),x_[Na+].[Cl-]\n1,0.3,0.7,", 0.3),
        ("smiles,name\nCCO,ethanol", 1),
    ],
)
def test_headers_are_recognised(text, ethanol):
    expected = {"CCO": ethanol} | ({"O": 1 - ethanol} if ethanol < 1 else {})
    assert first_row(read(text)[0]) == expected


@given(mixture_rows())
def test_the_three_layouts_give_the_same_mixtures(rows):
    lines = [(k, smiles, x) for k, row in enumerate(rows) for smiles, x in row]
    long = pd.DataFrame(lines, columns=["mixture", "smiles", "x"])
    wide = long.pivot(index="mixture", columns="smiles", values="x")
    expected = parse_mixtures(as_frame(rows))
    for table in (as_frame(rows), long, wide):
        found = parse_mixtures(read_mixtures(table, basis="mole", kind="smiles")[0])
        assert list(found.compounds) == list(expected.compounds)
        assert_allclose(found.fractions.toarray(), expected.fractions.toarray())


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("smiles_1,smiles_2,Mole fraction\nCCO,O,0.3", "does not say whose"),
        ("Solvent,Solute,x\nwater,ethanol,0.3", "does not say whose"),
        ("smiles_1,smiles_2,Fraction 1\nCCO,O,0.3", "basis="),
        ("ethanol,water\n0.3,0.7", "basis="),
        ("smiles_1,smiles_2,vol% 1\nCCO,O,30", "liquid_volume.*gas_volume"),
        ("smiles_1,smiles_2,wt% 1\nCCO,O,0.3", "never exceeds 1"),
        ("smiles_1,smiles_2,x_1\nCCO,O,30", "amounts='percent'"),
        ("smiles_1,smiles_2,mass 1,mass 2\nCCO,O,3,4", "amounts='parts'"),
        ("smiles_1,smiles_2,wt% 1,mol% 2\nCCO,O,30,70", "one basis"),
        ("smiles_1,smiles_2\nCCO,O", "no amounts"),
        ("smiles_1,smiles_2,conc 1 (g/kg)\nCCO,O,30", "is a concentration"),
        ("smiles_1,smiles_2,molar ratio 1\nCCO,O,0.5", "no remainder"),
        ("smiles_1,smiles_2,mass 1\nCCO,O,30", "amounts='percent'"),
        ("smiles_1,smiles_2,x_1,x_2,x_3\nCCO,O,0.3,0.69,0.01", "'x_3'"),
        ("smiles,x\nCCO,0.3\nO,0.7", "mixture_id="),
        ("id,smiles,x,T\n1,CCO,0.3,300\n1,O,0.7,310", "Row 3.*own id"),
        ("x ethanol,x water,x metanoll\n0.3,0.69,0.01", "'metanoll' is not a name"),
        ("Component 1,Component 2,x1\nmethane,CO,0.3", "'CO' looks like a formula"),
        ("Component 1,Component 2,x1\nC,CO,0.3", "kind='smiles'"),
        ("Solvent,ethanol (wt%)\nwater,30", "another component"),
        ("Solvent 1,Solvent 2,x1,Additive\nwater,ethanol,0.3,urea", "another component"),
        ("smiles,T (K),T (°C)\nO,300,27", "conditions="),
        ("smiles,T\nO,25 °C", "Row 2, column 'T'"),
        ('Mixture,1,2\n"Ethanol, Water, Urea, Salt",0.3,0.7', "split any cell"),
    ],
)
def test_open_questions_are_asked(text, message):
    with pytest.raises(ValueError, match=message):
        read(text)


def test_columns_can_be_named():
    text = "Stoff,Zusatz,Anteil,Gruppe\nwater,ethanol,0.5,7"
    X, _ = read(text, components=["stoff", "zusatz"], fractions=[None, "Anteil"], basis="mass")
    assert X.loc[0].tolist() == [
        "O",
        "CCO",
        pytest.approx(1 - BY_MASS, 1e-5),
        pytest.approx(BY_MASS, 1e-5),
    ]
    text = "Stoff,Anteil,Gruppe\nethanol,1,7\nwater,3,7"
    options = {"components": ["Stoff"], "fractions": ["Anteil"], "mixture_id": "Gruppe"}
    X, _ = read(text, basis="mole", amounts="parts", **options)
    assert first_row(X) == {"CCO": 0.25, "O": 0.75}


def test_an_option_cannot_contradict_a_header():
    with pytest.raises(ValueError, match="states mass"):
        read("smiles_1,smiles_2,wt% 1\nCCO,O,50", basis="mole")


def test_only_temperature_and_pressure_become_conditions(frame):
    others = ["T_flash", "Tc", "u(T)", "Temperature uncertainty", "pressure_error", "Run"]
    columns = {"smiles": ["O"], "T (°C)": [20], "p/kPa": [99.5], "Humidity": [0.4]}
    table = frame(columns | {header: [1.0] for header in others})
    sheet = read_sheet(table, ReadOptions(conditions=("humidity",)))
    conditions = {"temperature_degC": 20, "pressure_kPa": 99.5, "Humidity": 0.4}
    assert sheet.X.loc[0].to_dict() == {"smiles_1": "O", "x_1": 1} | conditions
    assert f"Columns not used: {', '.join(map(repr, others))}." in sheet.notes


def test_all_problems_are_reported_by_the_files_row_numbers():
    text = (
        "My data\n\nname_1,name_2,x_1,x_2,FP\nxylene,water,0.5,0.5,1\n\nwater,ethanol,0.5,0.4,high"
    )
    with pytest.raises(ValueError, match="2 rows cannot be read") as error:
        read(text + "\nwater,,1,,3", "FP")
    for expected in ("Row 4, column 'name_1'", "Row 6, column 'FP': 'high'"):
        assert expected in str(error.value)
    assert "Row 6: the amounts add up to 0.9, not 1" in str(error.value)


def test_blank_targets_are_counted_and_text_is_left_out_only_on_request():
    text = "smiles,FP (°C)\nCCO,13\nO,\nCCCO,tbd\nCO,11"
    with pytest.raises(ValueError, match=r"Row 4.*'tbd'.*skip_text_targets"):
        read(text, "FP")
    with pytest.warns(UserWarning) as caught:
        X, y = read(text, "FP", skip_text_targets=True)
    assert (X["smiles_1"].tolist(), y.tolist(), y.name) == (["CCO", "CO"], [13, 11], "FP (°C)")
    assert [str(warning.message) for warning in caught] == [
        "Left out 1 mixture whose 'FP (°C)' is blank: row 3.",
        "Left out 1 mixture whose 'FP (°C)' is not a number ('tbd'): row 4.",
    ]


def test_a_sheet_keeps_the_users_terms():
    text = "id,name,wt%,FP / K,set\na,Ethanol,50,297,test\na,water,50,,\nb,water,100,,\nc,MEK,,264,"
    sheet = read_sheet(io.StringIO(text), ReadOptions(target="FP"))
    assert (sheet.unit, sheet.basis, sheet.y.tolist()) == ("K", "mass", [297, 264])
    assert (sheet.positions.tolist(), sheet.row_numbers.tolist()) == ([0, 0, -1, 1], [2, 5])
    assert sheet.names == {"CCO": "Ethanol", "O": "water", "CCC(C)=O": "MEK"}
    assert sheet.cells.to_csv(index=False, lineterminator="\n").strip() == text
    assert sheet.column("set").fillna("").tolist() == ["test", ""]
    assert any("Ethanol = CCO" in note for note in sheet.notes)


def test_a_frame_keeps_its_index():
    table = pd.DataFrame({"smiles": ["O", "CO", "CCO"], "y": [1, 2, 3]}, index=[7, 3, 3])
    X, y = read_mixtures(table, "y")
    assert X.index.tolist() == y.index.tolist() == [7, 3, 3]


@needs_shared
def test_the_authors_own_file_gives_the_clean_set():
    X, y = read_mixtures(SHARED / "data/_raw/fp_experimental_data.csv", "FP")
    clean = pd.read_csv(SHARED / "data/flash_point_biofuels/data.csv")
    smiles = ["smiles_1", "smiles_2"]

    def flat(table):
        cells = table[smiles].map(lambda s: Chem.CanonSmiles(s, useChiral=0), na_action="ignore")
        return cells.fillna("").to_numpy().tolist()

    assert flat(X) == flat(clean)
    assert_allclose(X[["x_1", "x_2"]], clean[["x_1", "x_2"]].fillna(0), atol=1e-6)
    assert_allclose(y, clean["flash_point_K"])


@needs_shared
@pytest.mark.parametrize(
    ("name", "target", "shape"),
    [
        ("octane_fuel_blends", "mon", (684, 242)),
        ("des_melting_point", "melting_point_K", (2259, 4)),
        ("density_thermoml", "density", (555, 6)),
    ],
)
def test_clean_sets_need_only_a_target(name, target, shape):
    assert read_mixtures(SHARED / "data" / name / "data.csv", target)[0].shape == shape


def test_headers_that_pandas_made_unique_keep_their_slots():
    text = "Component 1,wt%,Component 2,wt%\nethanol,30,water,70"
    assert read_mixtures(pd.read_csv(io.StringIO(text)))[0].equals(read(text)[0])


def test_an_amount_that_is_named_alone_belongs_to_the_slot_in_its_header():
    X, _ = read("smiles_1,smiles_2,x2\nCCO,O,0.3", fractions=["x2"])
    assert first_row(X) == {"CCO": 0.7, "O": 0.3}


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("name_1,name_2,mass 1 (g),wt% 2\nethanol,water,30,70", "different units"),
        ("Solvent,H2O wt%\nethanol,20", "another component"),
        ("name_1,name_2,x1,x2,Additive,Additive wt%\nethanol,water,.3,.7,urea,5", "'Additive'"),
        ("smiles_1,name_2,smiles_2,x1\nCCO,acetoen,,0.99\nCCO,water,O,0.5", "'acetoen'"),
        ("name_1,name_2,x1\n1,4-dioxane,water,0.3\nethanol,water,0.5", "Row 2: there are more"),
    ],
)
def test_no_component_is_lost_or_misweighed(text, message):
    with pytest.raises(ValueError, match=message):
        read(text)


@pytest.mark.parametrize(
    ("headers", "cells"),
    [
        ("CAS,Name", "67-56-1,Ethanol"),
        ("SMILES,Name", "CO,urea"),
        ("SMILES,CAS", "CO,64-17-5"),
        ("SMILES,InChI", 'CO,"InChI=1S/H2O/h1H2"'),
    ],
)
def test_an_identifier_cannot_contradict_the_structure_beside_it(headers, cells):
    text, wrong = f"{headers}\n{cells}", headers.split(",")[1]
    with pytest.raises(ValueError, match=f"Row 2, column '{wrong}'.* is not the compound in"):
        read(text)
    assert first_row(read(text, ignore=[wrong])[0]) == {"CO": 1}


def test_a_vague_name_or_a_monomer_contradicts_nothing():
    X, _ = read("name,smiles\nxylene,Cc1ccccc1C\nstyrene,*CC(*)c1ccccc1\nTEA,OCCN(CCO)CCO")
    assert len(X) == 3


def test_remarks_that_look_like_smiles_do_not_hide_the_wide_layout():
    X, _ = read("ethanol (wt%),water (wt%),Operator\n50,50,CB\n40,60,CC")
    assert first_row(X) == {"CCO": BY_MASS, "O": 1 - BY_MASS}


def test_european_wording_and_a_bath_temperature():
    X, _ = read("Solvent A,Solvent B,% (m/m) A,Bath temperature (°C)\nethanol,water,50,25")
    assert X.loc[0, ["x_1", "temperature_degC"]].tolist() == pytest.approx([BY_MASS, 25], 1e-5)
