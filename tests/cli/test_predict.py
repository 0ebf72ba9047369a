import io
from pathlib import Path

import numpy as np
import openpyxl
import pandas as pd
import pytest
from numpy.testing import assert_allclose

from skmix import ApplicabilityDomain, BlendingRuleRegressor, load_model, save_model
from skmix.cli import main
from skmix.compounds import _families, clear_cache
from tests.support import ALCOHOLS, blends

NAMES = ["methanol", "ethanol", "1-propanol", "1-butanol", "1-pentanol", "2-propanol"]
HEADER = "Note;Solvent A;Solvent B;wt% A;Temperature (K)\n"
ASSESSED = ["prediction", "lower", "upper", "leverage", "novelty", "in_domain", "reason"]


def train(folder, *options):
    X, names = blends(), dict(zip(ALCOHOLS, NAMES, strict=True))
    rng = np.random.default_rng(0)
    sheet = {
        "Solvent A": X["smiles_1"].map(names),
        "Solvent B": X["smiles_2"].map(names),
        "wt% A": 100 * X["x_1"],
        "Temperature (K)": rng.uniform(290, 310, len(X)),
        "Flow": X["x_1"] * X["smiles_1"].str.len() + X["x_2"] * X["smiles_2"].str.len(),
    }
    pd.DataFrame(sheet).to_csv(folder / "data.csv", index=False)
    command = [
        "fit",
        folder / "data.csv",
        "--target",
        "Flow",
        "--out",
        folder,
        "--jobs",
        1,
        *options,
    ]
    assert main([str(part) for part in command]) == 0
    return folder / "model.skmix"


@pytest.fixture(scope="module")
def model(tmp_path_factory):
    return train(tmp_path_factory.mktemp("trained"))


def predict(skmix, model, rows, *options):
    Path("new.csv").write_text(HEADER + rows)
    run = skmix("predict", model, "new.csv", *options)
    run.table = pd.read_csv(io.StringIO(run.out)) if run.out else None
    return run


def test_a_new_file_is_read_as_the_training_file_was(skmix, model):
    run = predict(skmix, model, "a;ethanol;methanol;50;295.4\nb;ethanol;water;50;300\n")
    assert run.status == 0
    assert run.table.columns.tolist() == [*HEADER.strip().split(";"), *ASSESSED]
    x = 32.042 / (32.042 + 46.069)
    expected = load_model(model).assess([["CCO", "CO", x, 1 - x, 295.4]])
    assert_allclose(run.table[ASSESSED[:3]][:1], expected[ASSESSED[:3]], rtol=1e-5)
    assert run.table["novelty"].tolist() == ["known_mixture", "new_compound"]
    assert "chemically foreign" in run.table["reason"][1]


def test_an_unreadable_row_keeps_its_place_and_fails_the_run(skmix, model):
    rows = "a;ethanol;methanol;50;300\nb;petrol;methanol;50;300\nc;methanol;ethanol;50;300\n"
    run = predict(skmix, model, rows)
    assert run.status == 1
    assert run.table["Note"].tolist() == ["a", "b", "c"]
    assert run.table["prediction"].notna().tolist() == [True, False, True]
    assert "petrol" in run.table["reason"][1]
    assert not run.table["in_domain"][1]


def test_a_file_with_no_readable_row_still_comes_back(skmix, model):
    run = predict(skmix, model, "a;ethanol;methanol;150;300\n")
    assert (run.status, run.table["Note"].tolist()) == (1, ["a"])


def test_a_missing_condition_is_an_error(skmix, model):
    Path("new.csv").write_text("Solvent A,Solvent B,wt% A\nethanol,methanol,50\n")
    run = skmix("predict", model, "new.csv")
    assert (run.status, run.out) == (2, "")
    assert "Temperature" in run.err


def test_a_users_own_column_named_prediction_survives(skmix, model):
    Path("new.csv").write_text("prediction,smiles_1,x_1,temperature_K\nmine,CCO,1,300\n")
    table = pd.read_csv(io.StringIO(skmix("predict", model, "new.csv").out))
    assert (table["prediction"][0], table["skmix_prediction"].notna()[0]) == ("mine", True)


def test_text_never_becomes_a_formula(skmix, model):
    row = "=1+1;ethanol;methanol;50;300\n"
    assert predict(skmix, model, row).table["Note"][0] == "'=1+1"
    predict(skmix, model, row, "--out", "out.xlsx")
    cell = openpyxl.load_workbook("out.xlsx").active["A2"]
    assert (cell.value, cell.data_type) == ("=1+1", "s")


@pytest.mark.parametrize(
    "options",
    [
        ["--descriptors", "own.csv", "--rule", "fmol_sum", "--permutations", 0],
        ["--pure", "own.csv", "--rule", "mol_dev", "--permutations", 0],
    ],
    ids=["descriptors", "deviation"],
)
def test_a_compound_missing_from_the_models_table_can_be_supplied(skmix, tmp_path, options):
    pd.DataFrame({"name": NAMES, "Flow": map(len, ALCOHOLS)}).to_csv("own.csv", index=False)
    model = train(tmp_path, *options)
    skmix("read", "data.csv")  # drops what training printed
    rows = "a;1-hexanol;ethanol;50;300\nb;ethanol;methanol;50;300\n"
    run = predict(skmix, model, rows)
    assert (run.status, run.table["prediction"].notna().tolist()) == (1, [False, True])
    assert "for 1-hexanol (CCCCCCO)." in run.table["reason"][0]
    assert run.table["reason"][0].endswith("--descriptors.")
    Path("more.csv").write_text("name,Flow\n1-hexanol,7\n")
    run = predict(skmix, model, rows, "--descriptors", "more.csv")
    assert (run.status, run.table["prediction"][0]) == (0, pytest.approx(5, abs=0.8))


def test_reasons_use_the_files_names_and_the_command_lines_options(skmix, model):
    reasons = predict(skmix, model, "a;benzene;ethanol;50;300\nb;xylene;water;50;300\n").table
    assert reasons["reason"][0].startswith("benzene (c1ccccc1) is")
    assert "--names" in reasons["reason"][1] and "names=" not in reasons["reason"][1]


def test_the_input_is_never_overwritten(skmix, model):
    rows = "a;ethanol;methanol;50;300\n"
    assert predict(skmix, model, rows, "--out", "new.csv").status == 2
    assert skmix("read", "new.csv", "--out", "./new.csv").status == 2
    assert Path("new.csv").read_text() == HEADER + rows


def test_percentages_come_back_as_numbers_in_a_workbook(skmix, model):
    predict(skmix, model, "a;ethanol;methanol;12.5%;300\n", "--out", "out.xlsx")
    cell = openpyxl.load_workbook("out.xlsx").active["D2"]
    assert cell.value == 0.125 and "%" in cell.number_format


def test_lifted_properties_of_new_compounds_are_read_from_the_new_file(skmix):
    X = blends()
    X = X.assign(bp_1=X["smiles_1"].str.len(), bp_2=X["smiles_2"].str.len())
    X.assign(size=X["bp_1"] * X["x_1"] + X["bp_2"] * X["x_2"]).to_csv("data.csv", index=False)
    options = ["--target", "size", "--lift", "bp", "--rule", "fmol_sum", "--permutations", 0]
    assert skmix("fit", "data.csv", *options, "--jobs", 1, "--out", ".").status == 0
    Path("new.csv").write_text("smiles_1,smiles_2,x_1,bp_1,bp_2\nCCO,CCCCCCO,0.5,3,7\n")
    table = pd.read_csv(io.StringIO(skmix("predict", "model.skmix", "new.csv").out))
    assert table["prediction"][0] == pytest.approx(5)


def test_a_model_from_python_keeps_its_own_names_for_conditions(skmix):
    X = blends().assign(temperature_C=25.0)
    rule = BlendingRuleRegressor("linear", pure_values={s: len(s) for s in ALCOHOLS})
    y = rule.fit(X).predict(X)
    save_model(ApplicabilityDomain(rule).fit(X, y), "model.skmix")
    X.to_csv("new.csv", index=False)
    table = pd.read_csv(io.StringIO(skmix("predict", "model.skmix", "new.csv").out))
    assert_allclose(table["prediction"], y)


@pytest.mark.parametrize(
    ("headers", "cells"), [("Toluene wt%", "5"), ("Additive;Additive wt%", "toluene;5")]
)
def test_a_component_in_a_new_column_is_not_passed_over(skmix, model, headers, cells):
    Path("new.csv").write_text(f"{HEADER.strip()};{headers}\na;ethanol;methanol;50;300;{cells}\n")
    run = skmix("predict", model, "new.csv")
    assert run.status == 2 and "another component" in run.err


@pytest.fixture
def changed_rdkit(model, monkeypatch):
    for name, function in _families._RDKIT_2D.items():
        monkeypatch.setitem(_families._RDKIT_2D, name, lambda m, f=function: 1.001 * f(m))
    clear_cache()
    yield
    clear_cache()


def test_a_changed_rdkit_stops_only_the_rows_with_new_compounds(skmix, model, changed_rdkit):
    names = ["1-hexanol", "methanol", "1-octanol"]
    rows = "".join(f"a;{name};ethanol;50;300\n" for name in names)
    run = predict(skmix, model, rows)
    assert (run.status, run.table["prediction"].notna().tolist()) == (1, [False, True, False])
    reason = run.table["reason"][0]
    assert "1-hexanol" in reason and "octanol" not in reason and "(--allow-drift)" in reason
    assert predict(skmix, model, rows, "--allow-drift").status == 0
