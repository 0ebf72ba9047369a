"""Several files of one campaign."""

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose

from skmix.io import ReadOptions, read_sheet
from skmix.mixtures import parse_mixtures

FIRST = """
    ID,Dehyton MC,Arlypon F,Stable,Turbidity (NTU)
    1,10,2,TRUE,30
    2,12,0,FALSE,NA
    3,8,1,TRUE,>500
    """
ASKED = {"structureless": True, "balance": "Water", "basis": "mass"}


@pytest.fixture
def read(csv):
    def read(*texts, target=("Stable", "Turbidity"), **options):
        paths = [csv(text, name=f"{name}.csv") for name, text in zip("abc", texts, strict=False)]
        return read_sheet(paths, ReadOptions(target, **ASKED | options))

    return read


def recipes(sheet):
    X, n = sheet.X_as_stated, sheet.X.filter(like="smiles_").shape[1]
    return [
        {
            row[f"name_{k}"] if pd.isna(row[f"smiles_{k}"]) else row[f"smiles_{k}"]: round(w, 9)
            for k in range(1, n + 1)
            if (w := row[f"w_{k}"])
        }
        for _, row in X.iterrows()
    ]


def test_files_may_differ_in_order_case_separator_ingredients_and_targets(read):
    sheet = read(FIRST, "stable;Dehyton ML;ARLYPON F;dehyton mc\nyes;5,5;1;4\nno;0;0;9\n")
    assert recipes(sheet)[2:] == [
        {"Arlypon F": 0.01, "Dehyton MC": 0.08, "O": 0.91},
        {"Arlypon F": 0.01, "Dehyton MC": 0.04, "Dehyton ML": 0.055, "O": 0.895},
        {"Dehyton MC": 0.09, "O": 0.91},
    ]
    assert sheet.Y["Stable"].tolist() == [True, False, True, True, False]
    assert_allclose(sheet.Y["Turbidity (NTU)"], [30, np.nan, 500, np.nan, np.nan])
    assert sheet.row_labels == ["a.csv:2", "a.csv:3", "a.csv:4", "b.csv:2", "b.csv:3"]
    assert any("b.csv has no column 'Turbidity (NTU)'" in text for text in sheet.warnings)
    assert set(sheet.options.structureless) == {"Dehyton MC", "Dehyton ML", "Arlypon F"}
    assert len(parse_mixtures(sheet.X).compounds) == 4
    turbid = sheet.for_target("Turbidity (NTU)")
    assert (turbid.row_labels, turbid.censored.tolist()) == (["a.csv:2", "a.csv:4"], [0, 1])
    assert turbid.column("Arlypon F").tolist() == [2, 1]


def test_a_list_of_one_file_is_that_file(read):
    assert read(FIRST).row_labels == [2, 3, 4]


def test_a_file_with_no_results_yet_adds_no_row(read):
    sheet = read(FIRST, "Dehyton MC,Arlypon F,Stable,Turbidity (NTU)\n3,4,,\n5,6,,\n")
    assert sheet.positions.tolist() == [0, 1, 2, -1, -1]
    assert any(text.startswith("b.csv: Left out 2 mixtures") for text in sheet.warnings)


def test_layouts_bases_and_units_are_brought_together(csv):
    first = csv("Solvent 1,Solvent 2,x1,T (K),FP (K)\nethanol,water,0.5,300,297\n", name="a.csv")
    second = csv("water (wt%),methanol (wt%),t (°C),FP (°C)\n50,50,20,24\n", name="b.csv")
    sheet = read_sheet([first, second], ReadOptions("FP"))
    assert_allclose(sheet.X["x_1"], [0.5, 18.015 / (18.015 + 32.042)], rtol=1e-4)
    assert_allclose(sheet.X["temperature_K"], [300, 293.15])
    assert_allclose(sheet.y, [297, 297.15])


def test_faults_of_all_files_name_file_and_row(read):
    with pytest.raises(ValueError, match=r"(?s)^a.csv: 1 row.*Row 2.*\nb.csv: 1 row.*Row 3.*'x'"):
        read(FIRST.replace("1,10", "1,-10"), "Dehyton MC,Stable\n5,no\nx,yes\n6,no\n")


@pytest.mark.parametrize(
    ("second", "message"),
    [
        ("Dehyton MC,Turbidity (FAU)\n5,3\n", "of a.csv is in NTU, but that of b.csv is in FAU"),
        ("Dehyton MC,T (°C),Stable\n5,30,no\n", "b.csv has 'temperature_degC', and a.csv has not"),
        ("Dehyton MC,Foam\n5,3\n", "b.csv: There is no column 'Stable'"),
        (FIRST + "4,7,3,TRUE,12\n", "b.csv holds every row of a.csv"),
    ],
)
def test_conflicts_get_a_message(read, second, message):
    with pytest.raises(ValueError, match=message):
        read(FIRST, second)


def test_a_setting_that_changes_only_between_files_is_not_lost(read):
    texts = [
        f"Dehyton MC,Mixer,Stable\n5,{m},no\n6,{m},yes\n" for m in ("Paddle", "rotor", "PADDLE")
    ]
    with pytest.raises(ValueError, match=r"'Mixer' is paddle in a\.csv and rotor in b\.csv"):
        read(*texts, target="Stable")
    sheet = read(*texts, target="Stable", conditions=["Mixer"])
    assert sheet.X["Mixer"].tolist() == ["Paddle"] * 2 + ["rotor"] * 2 + ["Paddle"] * 2


def test_a_column_to_ignore_need_be_in_one_file_only(read):
    assert len(read(FIRST, "Dehyton MC,Panel,Stable\n5,3,no\n", ignore=["Panel"]).X) == 4
    with pytest.raises(ValueError, match="no column 'Panel'"):
        read(FIRST, "Dehyton MC,Stable\n5,no\n", ignore=["Panel"])


def test_one_file_twice_is_refused(csv):
    with pytest.raises(ValueError, match="given twice"):
        read_sheet([csv(FIRST), str(csv(FIRST))])


def test_columns_are_named_only_for_the_files_that_have_them(read):
    first = "Base,Dose,Stable\nDehyton MC,10,yes\nArlypon F,2,no\n"
    sheet = read(first, FIRST, target="Stable", components=["Base"], fractions=["Dose"])
    assert recipes(sheet)[1:3] == [
        {"Arlypon F": 0.02, "O": 0.98},
        {"Arlypon F": 0.02, "Dehyton MC": 0.1, "O": 0.88},
    ]


def test_a_plan_of_experiments_is_read_back_with_some_results_typed_in(read):
    plan = """
        Dehyton MC (wt%),Arlypon F (wt%),Water (wt%),Stable,Turbidity (NTU),cost,chance,predicted Stable,predicted Mixing time (min)
        5,1,94,yes,,1.2,0.8,True,3
        6,0,94,,,1.1,0.7,True,4
        0,3,97,No,25,0.9,0.6,False,5
        """  # noqa: E501
    sheet = read(FIRST, plan)
    assert sheet.row_labels[3:] == ["b.csv:2", "b.csv:4"]
    assert recipes(sheet)[4] == {"Arlypon F": 0.03, "O": 0.97}
    assert sheet.Y["Stable"].tolist()[3:] == [True, False]
    assert repr(sheet).splitlines()[0] == "Sheet of 5 mixtures by mass"
