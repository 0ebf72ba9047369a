import json
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose

from skmix import MultiTargetModel, load_model, save_model


@pytest.fixture
def campaign(skmix):
    """Viscosity is linear in the amounts, and known only for stable blends."""
    rng = np.random.default_rng(0)
    sheet = pd.DataFrame(rng.uniform(1, 15, (40, 2)).round(1), columns=["Foamix SL", "Thickol 9"])
    sheet["Water"] = (100 - sheet.sum(axis=1)).round(1)
    sheet["Stable"] = np.where(sheet["Thickol 9"] < 10, "yes", "no")
    sheet["Viscosity (cP)"] = (100 + 20 * sheet["Thickol 9"]).where(sheet["Stable"] == "yes")
    sheet.to_csv("lab.csv", index=False)
    return sheet


FIT = "--structureless --basis mass --target Stable --target Viscosity --out run --jobs 1"


def test_fit_and_predict_give_every_target(shell, campaign):
    fitted = shell(f"fit lab.csv {FIT} --json")
    assert fitted.status == 0, fitted.err
    stable, viscosity = json.loads(fitted.out)["targets"]
    assert (stable["target"], stable["property"], stable["n_rows"]) == ("Stable", "class", 40)
    assert viscosity["n_rows"] == campaign["Viscosity (cP)"].count()
    assert list(load_model("run/model.skmix").estimators_) == ["Stable", "Viscosity (cP)"]
    assert "Viscosity (cP)" in Path("run/report.html").read_text(encoding="utf-8")

    table = pd.read_csv("run/predictions.csv")
    assert list(table["row"]) == list(range(2, 42))
    assert table["Stable_points_out_prediction"].notna().all()
    held_out = table["Viscosity (cP)_points_out_prediction"]
    assert_allclose(held_out, campaign["Viscosity (cP)"], rtol=0.02)

    new = "Foamix SL,Thickol 9,Water\n8,5,87\n8,14,78\n8,five,87\n"
    predicted = shell("predict run/model.skmix new.csv --out new_out.csv", new=new)
    assert predicted.status == 1
    found = pd.read_csv("new_out.csv")
    assert list(found["Stable_prediction"][:2]) == ["yes", "no"]
    assert found["Stable_probability_yes"][0] > 0.8
    assert found["Viscosity (cP)_prediction"][0] == pytest.approx(200, rel=0.02)
    assert list(found["Viscosity (cP)_in_domain"]) == [True, False, False]
    assert "five" in found["Stable_reason"][2]

    stable, viscosity = json.loads(shell("predict run/model.skmix new.csv --json").out)["targets"]
    assert [row["prediction"] for row in stable["rows"]] == ["yes", "no", None]
    assert viscosity["unit"] == "cP"
    assert viscosity["rows"][0]["prediction"] == pytest.approx(200, rel=0.02)
    assert str(Path("run/model.skmix")) in shell("predict run new.csv").err


def test_files_of_one_campaign_are_fitted_together(shell, campaign):
    campaign[:25].to_csv("may.csv", index=False)
    campaign[25:].iloc[:, ::-1].to_csv("june.csv", index=False)
    assert shell(f"fit may.csv june.csv {FIT}").status == 0
    table = pd.read_csv("run/predictions.csv")
    assert table.loc[[24, 25], ["file", "row"]].values.tolist() == [
        ["may.csv", 26],
        ["june.csv", 2],
    ]
    assert_allclose(table["Viscosity (cP)"], campaign["Viscosity (cP)"])


def test_one_fire_property_is_not_given_to_several_targets(shell, campaign):
    campaign.assign(Stable=range(40)).to_csv("lab.csv", index=False)
    refused = shell(f"fit lab.csv {FIT} --property flash_point")
    assert refused.status == 2
    assert "would hold for every target" in refused.err


def test_a_model_from_python_knows_its_trade_names_and_reads_what_skmix_wrote(shell):
    w = np.linspace(0.1, 0.9, 20)
    X = pd.DataFrame({"name_1": "Resin A", "name_2": "Wax B", "w_1": w, "w_2": 1 - w})
    save_model(MultiTargetModel().fit(X, {"Scrub cycles": 100 * w}), "python.skmix")
    lines = [
        "predict python.skmix new.csv --out predicted.csv",
        "predict python.skmix predicted.csv --out again.csv",
        "design python.skmix --target 30 --out best.csv",
        "predict python.skmix best.csv --out checked.csv",
    ]
    for line in lines:
        ran = shell(line, new="Resin A (wt%),Wax B (wt%)\n30,70\n")
        assert ran.status == 0, ran.err
    for name in ("again.csv", "checked.csv"):
        assert pd.read_csv(name)["skmix_Scrub cycles_prediction"][0] == pytest.approx(30, abs=0.5)
