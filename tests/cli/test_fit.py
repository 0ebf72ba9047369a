import json
import os
import signal
import subprocess
import sys
from contextlib import suppress
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

from skmix import load_model
from skmix.cli import _study_files
from tests.support import ALCOHOLS, blends, heavy_atoms

QUICK = ["--target", "size", "--jobs", 1]
ONE_RULE = [*QUICK, "--rule", "fmol_sum", "--permutations", 3]


def write(X=None, noise=0.02, **columns):
    X = blends() if X is None else X
    size = heavy_atoms(X) + np.random.default_rng(0).normal(0, noise, len(X))
    X.assign(size=size, **columns).to_csv("data.csv", index=False)


def fit_json(skmix, *options):
    run = skmix("fit", "data.csv", "--json", *options)
    assert run.status == 0, run.err
    return json.loads(run.out)


def test_fit_prints_the_equation_and_errors_and_writes_three_files(skmix):
    write(lab_number=range(45))
    run = skmix("fit", "data.csv", *ONE_RULE, "--out", "out")
    assert run.status == 0
    for expected in ["size = ", "fmol_sum__", "points-out", "compounds-out", "training mean"]:
        assert expected in run.out
    assert "lab_number" in run.err
    assert "Cross-validating" not in run.err  # no bar in a log
    assert {path.name for path in Path("out").iterdir()} == set(_study_files.OUTPUT_FILES)
    table = pd.read_csv("out/predictions.csv")
    assert table["row"].tolist() == list(range(2, 47))
    assert np.allclose(table["prediction"], load_model("out/model.skmix").predict(blends()))


def test_json_scores_are_pooled_over_the_out_of_fold_predictions(skmix):
    write()
    summary = fit_json(skmix, *QUICK)
    assert (summary["n_rows"], summary["n_compounds"]) == (45, 6)
    assert summary["model"] == "MixtureRegressor"
    table = pd.read_csv("skmix-data/predictions.csv")
    for split, scores in summary["scores"].items():
        error = table["size"] - table[f"{split}_prediction"]
        assert scores["mae"] == pytest.approx(error.abs().mean())
        assert scores["r2"] == pytest.approx(1 - (error**2).mean() / table["size"].var(ddof=0))


def test_one_gas_stream_supports_only_points_out(skmix):
    gases = ["C", "CC", "CCC", "CCCC", "N#N"]
    x = np.random.default_rng(0).dirichlet([20, 5, 3, 2, 4], 40)
    slots = {f"smiles_{k + 1}": gas for k, gas in enumerate(gases)}
    write(pd.DataFrame(slots | {f"x_{k + 1}": x[:, k] for k in range(5)}))
    summary = fit_json(skmix, *QUICK)
    assert summary["scores"]["points_out"]["r2"] > 0.9
    assert summary["scores"]["mixtures_out"] is summary["scores"]["compounds_out"] is None
    assert "1 distinct mixture" in summary["unsupported"]["mixtures_out"]


def test_without_a_rule_one_is_chosen_and_all_are_compared(skmix):
    write(blends(ALCOHOLS[:5]), noise=1e-6)
    summary = fit_json(skmix, *QUICK, "--model", "gamlr", "--permutations", 2)
    assert "fmol_sum__" in summary["equation"]
    assert len(summary["rules"]) == 12
    assert "pure values" in summary["rules"]["mol_dev"]["note"]


def test_a_deviation_rule_takes_pure_values_from_rows_or_a_file(skmix):
    options = [*QUICK, "--rule", "mol_dev", "--permutations", 0]
    write()
    assert "--pure FILE" in skmix("fit", "data.csv", *options).err
    pd.DataFrame({"smiles": ALCOHOLS, "size": [2, 3, 4, 5, 6, 4]}).to_csv("pure.csv", index=False)
    assert fit_json(skmix, *options, "--pure", "pure.csv")["scores"]["compounds_out"]["mae"] < 0.05
    write(blends(pure=True))
    assert "given pure values" in fit_json(skmix, *options)["notes"][0]


def test_simplexes_imply_gamlr(skmix):
    write()
    assert (
        "|n|||4|||"
        in fit_json(skmix, *QUICK, "--features", "simplex", "--permutations", 0)["equation"]
    )


def test_a_declared_condition_and_a_test_column(skmix):
    write(pH=np.tile([5, 7, 9], 15), Gruppe=["Test"] * 9 + ["train"] * 36)
    summary = fit_json(skmix, *ONE_RULE, "--condition", "pH", "--test-column", "Gruppe")
    assert (summary["conditions"], summary["hold_out"]["n"]) == (["pH"], 9)
    assert summary["scores"]["points_out"]["n"] == 36


@pytest.mark.parametrize(
    ("options", "message"),
    [
        (["missing.csv", *QUICK], "missing.csv"),
        (["data.csv"], "--target"),
        (["data.csv", "--target", "weight"], "weight"),
        (["data.csv", *QUICK, "--rule", "sum"], "fmol_sum"),
        (["data.csv", *QUICK, "--model", "auto", "--rule", "cent"], "belong to --model gamlr"),
        (["data.csv", *ONE_RULE, "--n-features", 9], "rank"),
        (["data.csv", *ONE_RULE, "--test-column", "part"], "Row 2, column 'part'"),
        (["data.csv", *ONE_RULE, "--out", "data.csv/out"], "not a folder"),
        (["data.csv", *ONE_RULE, "--out", "data.csv"], "would overwrite"),
        (["data.csv", *ONE_RULE, "--components", "smiles_1"], "--fractions"),
    ],
)
def test_a_mistake_is_one_message_and_writes_nothing(skmix, options, message):
    write(part="maybe")
    run = skmix("fit", *options)
    assert (run.status, run.out, list(Path().iterdir())) == (2, "", [Path("data.csv")])
    assert message in run.err.split("skmix fit: error: ")[1]


@pytest.mark.parametrize(
    ("failure", "status"), [(OSError("disk full"), 2), (KeyboardInterrupt, 130)]
)
def test_a_failed_run_leaves_earlier_output_whole(skmix, monkeypatch, failure, status):
    write()
    skmix("fit", "data.csv", *ONE_RULE, "--out", "out")
    before = {path: path.read_bytes() for path in Path("out").iterdir()}

    def fail(*_):
        raise failure

    monkeypatch.setattr(_study_files, "write_table", fail)
    assert skmix("fit", "data.csv", *ONE_RULE, "--out", "out", "--seed", 1).status == status
    assert {path: path.read_bytes() for path in Path("out").iterdir()} == before


@pytest.mark.skipif(sys.platform == "win32", reason="signals a process group")
def test_ctrl_c_stops_the_workers_without_a_traceback(tmp_path):
    command = [sys.executable, "-m", "skmix", "demo", "--rule", "cent", "--jobs", "2"]
    terminal, stderr = os.openpty()
    pytest.importorskip("termios").tcsetwinsize(stderr, (24, 100))
    with (
        subprocess.Popen(
            [*command, "--permutations", "5000"],
            cwd=tmp_path,
            stderr=stderr,
            start_new_session=True,
            preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
        ) as process,
        os.fdopen(terminal, errors="replace") as screen,
    ):
        os.close(stderr)
        next(line for line in screen if "Cross-validating" in line and " 0/" not in line)
        os.killpg(process.pid, signal.SIGINT)
        rest = ""
        with suppress(OSError):  # Linux ends a terminal's output with an error
            for line in screen:
                rest += line
    assert (process.returncode, list(tmp_path.iterdir())) == (130, [])
    assert "Traceback" not in rest


def test_predictions_carry_the_users_names_and_keep_clashing_headers_apart(skmix):
    rows = "".join(f"ethanol,water,{x},{x / 7}\n" for x in range(10, 90, 10))
    Path("data.csv").write_text("Solvent A,Solvent B,wt% A,prediction\n" + rows)
    assert skmix("fit", "data.csv", "--target", "prediction", "--jobs", 1).status == 0
    table = pd.read_csv("skmix-data/predictions.csv")
    assert table.loc[0, ["row", "name_1", "name_2"]].tolist() == [2, "ethanol", "water"]
    assert table["prediction"][0] == pytest.approx(10 / 7) and "skmix_prediction" in table


def test_too_few_rows_for_an_equation(skmix):
    write(blends().iloc[:2])
    assert "at least 3 measured mixtures" in skmix("fit", "data.csv", *ONE_RULE).err


def test_a_compound_missing_from_a_table_is_called_by_its_name(skmix):
    Path("data.csv").write_text("Solvent A,Solvent B,wt% A,size\nEthanol,water,10,1\n")
    Path("own.csv").write_text("name,size\nwater,1\n")
    for options in (["--rule", "mol_dev", "--pure"], ["--descriptors"]):
        run = skmix("fit", "data.csv", *QUICK, *options, "own.csv")
        assert "own.csv has no value for Ethanol (CCO)" in run.err


def flash_points(header, values):
    rows = (
        f"ethanol,water,{share},{value}\n"
        for share, value in zip(range(20, 100, 10), values, strict=True)
    )
    return f"Solvent A,Solvent B,wt% A,{header}\n{''.join(rows)}"


CELSIUS = np.array([35, 29, 26, 24, 22, 21, 20, 17])


@pytest.mark.parametrize(
    ("header", "values", "option"),
    [
        ("Flash point (°F)", 1.8 * CELSIUS + 32, ""),
        ("Result (°C)", CELSIUS, "--property flash-point"),
    ],
)
def test_a_flash_point_starts_from_the_physics_in_the_files_unit(shell, header, values, option):
    run = shell(
        f"fit data.csv --target '{header}' {option} --jobs 1 --json",
        data=flash_points(header, values),
    )
    summary = json.loads(run.out)
    assert summary["property"] == "flash_point" and ("is a flash point" in run.err) == (not option)
    assert summary["baselines"]["points_out"]["physics alone"]["mae"] < 6
    # Acetone flashes near -20 °C, and the data holds nothing below 17 °C.
    assert load_model("skmix-data/model.skmix").predict([["CC(C)=O", 1]])[0] < 15


@pytest.mark.parametrize(
    ("header", "option", "note"),
    [
        ("FP", "", "State their unit"),
        ("FP (g/mL)", "", "far from"),
        ("FP (°C)", "--property other", None),
    ],
)
def test_values_that_the_physics_cannot_explain_are_fitted_without_it(shell, header, option, note):
    run = shell(
        f"fit data.csv --target '{header}' {option} --jobs 1 --json",
        data=flash_points(header, CELSIUS),
    )
    summary = json.loads(run.out)
    assert load_model("skmix-data/model.skmix").estimator.baseline is None
    assert summary["scores"]["points_out"]["mae"] < 2
    assert note is None or note in " ".join(summary["notes"])


def test_bounds_reach_the_model_and_are_not_scored(shell):
    values = [">30", *CELSIUS[1:]]
    run = shell("fit data.csv --target k --jobs 1 --json", data=flash_points("k", values))
    assert json.loads(run.out)["scores"]["points_out"]["n"] == 7
    table = pd.read_csv("skmix-data/predictions.csv")
    assert table["censored"].tolist() == [1] + [0] * 7 and table["prediction"][0] > 30


def test_the_domain_speaks_in_the_basis_of_the_file(shell):
    shell("fit data.csv --target k --jobs 1", data=flash_points("k", CELSIUS))
    run = shell(
        "predict skmix-data/model.skmix new.csv", new="Solvent A,Solvent B,wt% A\nethanol,water,2\n"
    )
    assert "False" in run.out and "mass" in run.out


def test_a_category_is_learned_on_top_of_the_physics(shell):
    rows = [
        f"ethanol,water,{share},{cup},{value + offset}"
        for cup, offset in {"closed": 0, "open": 6}.items()
        for share, value in zip(range(20, 100, 10), CELSIUS, strict=True)
    ]
    data = "\n".join(["Solvent A,Solvent B,wt% A,Cup,FP (°C)", *rows])
    assert shell("fit data.csv --target FP --condition Cup --jobs 1 --out .", data=data).status == 0
    assert load_model("model.skmix").estimator.baseline is not None
    new = "Solvent A,Solvent B,wt% A,Cup\nethanol,water,45,closed\nethanol,water,45,open\n"
    shell("predict model.skmix new.csv --out out.csv", new=new)
    assert pd.read_csv("out.csv")["prediction"].tolist() == pytest.approx([25, 31], abs=1)


def test_a_narrow_range_near_zero_celsius_keeps_its_physics(shell):
    rows = "".join(f"acetone,water,{20 + k},{5 - 0.3 * k:.1f}\n" for k in range(8))
    run = shell(
        "fit data.csv --target FP --jobs 1 --json",
        data=f"Solvent A,Solvent B,wt% A,FP (°C)\n{rows}",
    )
    assert "physics alone" in json.loads(run.out)["baselines"]["points_out"]
