import json
import shlex
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

from skmix import (
    ApplicabilityDomain,
    BlendingRuleRegressor,
    MixtureRegressor,
    load_model,
    save_model,
)
from skmix.cli import main
from skmix.io import ReadOptions, SavedModel, write_table
from tests.support import blends

NAMES = {"CCO": "Ethanol", "CCCO": "solvent B", "CCCCO": "=Butanol", "c1ccccc1": "c1ccccc1"}
PURE = {"CCO": 286.0, "CCCO": 296, "CCCCO": 308, "c1ccccc1": 262, "C1CCCCC1": 253, "CO": 284}


@pytest.fixture(scope="module")
def path(tmp_path_factory):
    """A linear rule, trained by mass at 298 K on values that are all off by exactly 1."""
    X = blends(NAMES, np.linspace(0.02, 0.98, 13)).assign(temperature_K=298.0)
    rule = BlendingRuleRegressor("linear", pure_values=PURE)
    y = rule.fit(X).predict(X) + np.resize([1, -1], len(X))
    model = ApplicabilityDomain(rule, coverage=0.9).fit(X, y)
    reading = ReadOptions(basis="mass", densities={"CCO": 0.5})
    path = tmp_path_factory.mktemp("design") / "model.skmix"
    save_model(SavedModel(model, "FP", "K", NAMES, reading), path)
    return path


@pytest.fixture
def design(path, capsys):
    def run(line, status=0):
        arguments = ["design", str(path), *shlex.split(line), "--condition", "temperature_K=298"]
        assert main(arguments) == status
        return capsys.readouterr()

    return run


def test_recipe_is_in_the_names_and_basis_of_the_training_file(design):
    # The lower end reaches 296 K at x = 0.5, which is 38.3 % ethanol by mass.
    text = " ".join(design("--at-least 296 --most ethanol").out.split())
    assert "1 65 % =Butanol + 35 % Ethanol" in text
    assert "percent by mass" in text and "cautious end of the 90 % interval" in text


def test_bounds_step_and_basis_can_be_set(design):
    line = "ethanol 'Solvent B' --maximize --bound 64-17-5=32: --step 1 --basis mole --json"
    result = json.loads(design(line).out)
    (best,) = result["blends"]
    assert (result["basis"], best["compound_1"], best["mole_fraction_1"]) == (
        "mole",
        "ethanol",
        0.32,
    )
    assert (best["prediction"], best["lower"]) == pytest.approx((292.8, 291.8))


def test_liquid_volumes_take_the_saved_density_and_otherwise_the_handbooks(design):
    line = "CCO CCCO --minimize --bound CCO=50:50 --basis liquid_volume --json"
    (best,) = json.loads(design(line).out)["blends"]
    ethanol, propanol = 0.5 / 46.069, 0.804 / 60.096
    assert best["x_1"] == pytest.approx(ethanol / (ethanol + propanol), abs=1e-3)


def test_new_compound_is_shown_and_never_taken_for_a_known_one(design):
    output = design("C1CCCCC1 ethanol methanol --minimize --by-prediction --allow-outside")
    assert "methanol = CO" in output.err
    assert "95 % C1CCCCC1 + 5 % methanol" in output.out and "255.9" in output.out
    assert "Outside the domain (1" in output.out and "no margin" in output.out


def test_ternaries_and_binaries_share_one_file_whose_names_stay_text(design, tmp_path):
    out = tmp_path / "blends.csv"
    design(f"--measure-next --components 2 3 --top 99 --per-mixture 1 --out '{out}'")
    table = pd.read_csv(out)
    assert len(table) == 6 + 4
    assert np.allclose(table.filter(like="(wt%)").sum(axis=1), 100)
    assert "'=Butanol (wt%)" in table


def test_unreachable_goal_says_why_and_fails(design):
    output = design("--at-least 400", status=1)
    assert "No blend qualifies" in output.out and "beyond the limits" in output.out
    assert json.loads(design("--at-least 400 --json", status=1).out)["blends"] == []


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("", "Say what to look for"),
        ("ethanol CO --maximize", "looks like a formula"),
        ("ethanol acetone --maximize", "no pure value for acetone (CC(C)=O)"),
        ("--maximize --bound ethanol=10: --bound CCO=:50", "more than one bound"),
        ("--maximize --bound ethanol=0.1:0.4", "0.1 to 0.4 %"),
        ("--maximize --condition pressure=1", "trained without pressure"),
    ],
)
def test_mistakes_get_one_message(design, line, message):
    assert message in design(line, status=2).err


def test_missing_condition_and_bare_model_are_refused(path, tmp_path, capsys):
    assert main(["design", str(path), "--maximize"]) == 2
    assert "needs a value of temperature_K" in capsys.readouterr().err
    rule = BlendingRuleRegressor("linear", pure_values=PURE).fit([["CO", 1]])
    save_model(rule, tmp_path / "rule.skmix")
    assert main(["design", str(tmp_path / "rule.skmix"), "--maximize"]) == 2
    assert "ApplicabilityDomain" in capsys.readouterr().err


def test_a_condition_can_be_called_as_a_header_would(path, capsys):
    command = ["design", str(path), "--maximize", "--condition"]
    assert main([*command, "T (K)=298"]) == 0
    assert main([*command, "T (°C)=24.85"]) == 0
    assert main([*command, "T (°C)=298"]) == 1
    assert main([*command, "T=298"]) == 0
    assert main([*command, "T (K)=298", "--condition", "temperature_K=300"]) == 2


def test_a_formulation_goes_from_its_sheet_to_a_design(shell):
    rng = np.random.default_rng(0)
    soap, glycerol = rng.uniform(5, 30, (2, 24)).round(1)
    mixer = np.resize(["A", "B"], 24)
    sheet = {"Soap N70 (wt%)": soap, "glycerol (wt%)": glycerol, "Mixer": mixer}
    pd.DataFrame(sheet | {"Foam": soap + 5 * (mixer == "A")}).to_csv("data.csv", index=False)
    options = "--balance water --structureless --condition Mixer --jobs 1 --out ."
    assert shell(f"fit data.csv --target Foam {options}").status == 0
    line = "design model.skmix --components 3 --bound 'soap n70=20:20' --maximize --json"
    foam = [
        json.loads(shell(f"{line} --condition mixer={level}").out)["blends"][0]["prediction"]
        for level in "AB"
    ]
    assert foam == pytest.approx([25, 20], abs=1)


def measure(path, rows=slice(None)):
    """Type in the results of a made-up product, as a formulator would."""
    sheet = pd.read_csv(path)
    soap, glycerol = (sheet.get(f"{name} (wt%)", 0) for name in ("Soap N70", "glycerol"))
    foam = 50 - (soap - 14) ** 2 / 4 + glycerol + 9 * (sheet["Mixer"] == "B")
    results = {
        "Foam": foam + np.cos(sheet.index) / 5,
        "Stable": np.where(glycerol < 7, "yes", "no"),
    }
    assert sheet[list(results)].isna().all(axis=None)
    sheet.assign(**pd.DataFrame(results)[rows]).to_csv(path, index=False)
    return sheet.filter(regex="wt%|Mixer")


def test_the_loop_from_no_data_to_a_recommendation(shell):
    space = "--bound 'Soap N70=5:25' --bound glycerol=1:11 --condition Mixer=A,B"
    start = f"--measure-next 'Soap N70' glycerol --structureless --balance water {space}"
    run = shell(f"design {start} --top 24 --result Foam --result Stable --out first.csv")
    assert run.status == 0 and "without a structure: Soap N70" in run.err
    first = measure("first.csv")
    assert len(first) == 24 and np.allclose(first.filter(like="wt%").sum(axis=1), 100)

    options = "--target Foam --target Stable --structureless --condition Mixer --jobs 1"
    assert shell(f"fit first.csv {options} --out one").status == 0
    goal = "--maximize foam --class stable=yes --condition Mixer=any"
    assert shell(f"design one/model.skmix {goal} --measure-next --top 4 --out next.csv").status == 0
    second = measure("next.csv", slice(3))
    assert not pd.concat([first, second]).duplicated().any()
    assert second["Soap N70 (wt%)"].between(9, 19).sum() >= 3  # one of the four may explore

    assert shell(f"fit first.csv next.csv {options} --out two").status == 0
    assert len(load_model("two/model.skmix").estimators_["Foam"].training_) == 27
    result = json.loads(shell(f"design two/model.skmix {goal} --json").out)
    assert [own["target"] for own in result["targets"]] == ["Foam", "Stable"]
    best = result["blends"][0]
    recipe = {best[f"compound_{k}"]: 100 * best[f"mass_fraction_{k}"] for k in (1, 2, 3)}
    assert best["Mixer"] == "B" and best["chance"] >= 0.8
    assert 11 <= recipe["Soap N70"] <= 17 and recipe["glycerol"] < 7

    for line, message in [
        ("--maximize", "several targets, so name one"),
        ("--at-least stable=1", "Stable is a class"),
        ("--class foam=high", "Foam is a number"),
        ("--class maybe", "No training row has 'maybe'"),
        ("--maximize glycerol", "use --most"),
        ("--minimize cost", "price of each candidate (--prices)"),
    ]:
        assert message in shell(f"design two/model.skmix {line} --condition Mixer=A").err


def test_a_trade_off_with_prices_is_listed_and_drawn(design, tmp_path):
    prices, picture = tmp_path / "prices.csv", tmp_path / "front.png"
    prices.write_text("name,price\nethanol,1\nSolvent B,3\n")
    line = f"ethanol 'solvent B' --minimize cost --maximize --prices '{prices}' --plot '{picture}'"
    blends = json.loads(design(f"{line} --step 25 --json").out)["blends"]
    assert [blend["cost"] for blend in blends] == [1.5, 2, 2.5]
    assert picture.read_bytes().startswith(b"\x89PNG")
    assert "needs two goals" in design(f"--maximize --plot '{picture}'", status=2).err


def test_a_group_is_bounded_together(design):
    line = "--minimize --bound 'ethanol + c1ccccc1=:30' --top 1 --json"
    (best,) = json.loads(design(line).out)["blends"]
    assert (best["compound_2"], best["mass_fraction_2"]) == ("c1ccccc1", 0.3)


def test_the_model_may_follow_its_goal(path):
    assert main(["design", "--maximize", str(path), "--condition", "temperature_K=298"]) == 0


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("--measure-next", "Name a model file"),
        ("--measure-next lost.skmix ethanol", "lost.skmix"),
        ("--measure-next ethanol 'Soap N70'", "Soap N70"),
        ("--measure-next ethanol water --condition age=1,5", "may be one number or two"),
        ("--measure-next ethanol water --condition age=any", "Give its values or its range"),
        ("--measure-next ethanol water --structureless --bound ethanl=1:5", "ethanl"),
    ],
)
def test_mistakes_in_a_first_design(shell, line, message):
    run = shell(f"design {line}")
    assert run.status == 2 and message in run.err


@pytest.mark.parametrize("name", ["first.csv", "first.xlsx"])
def test_a_lab_sheet_never_replaces_results(shell, name):
    line = f"design --measure-next ethanol water --top 3 --out {name}"
    assert shell(line).status == shell(line).status == 0
    write_table(pd.DataFrame({"ethanol (mol%)": [5, 50], "Result": [None, 1.5]}), name)
    typed_in = Path(name).read_bytes()
    run = shell(line)
    assert run.status == 2 and "may hold results" in run.err
    assert Path(name).read_bytes() == typed_in


def test_messages_spell_trade_names_as_the_training_file_does(shell):
    w = np.linspace(0.4, 0.6, 20)
    X = pd.DataFrame({"name_1": "Resin A", "name_2": "Wax B", "w_1": w, "w_2": 1 - w})
    names = {'"resin a"': "Resin A", '"wax b"': "Wax B"}
    model = ApplicabilityDomain(MixtureRegressor(), coverage=0.9).fit(X, 100 * w)
    save_model(SavedModel(model, "Gloss", names=names), "paint.skmix")
    outside = shell("design paint.skmix --maximize --bound 'Resin A=5:10'").out
    assert 'fraction of "Resin A"' in " ".join(outside.split())
    slip = shell("design paint.skmix --maximize --bound 'Resni A=5:10'").err
    assert "The model knows 'Resin A', 'Wax B' by name." in slip
