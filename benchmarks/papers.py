"""Both papers' protocols from the command line, with our figures beside the published ones.

    python benchmarks/papers.py FOLDER [--seeds N] [--permutations N] [--jobs N]

FOLDER holds ``lfl_hydrocarbons/data.csv`` and ``pure.csv``. Neither paper's own table is public:
Pan's protocol runs on blends of the same ten gases from another compilation, and Shen's on the
embedded flash points, since no auto-ignition temperatures of mixtures could be found.
"""

import argparse
from contextlib import redirect_stdout
from io import StringIO
from pathlib import Path
from tempfile import TemporaryDirectory

import pandas as pd

from skmix import PanLFLRegressor, cli, metrics

PAN = {
    "training rows": 145, "test rows": 36, "descriptors offered": 93, "R² of the fit": 0.964,
    "Q²LOO": 0.964, "RMSE of the fit": 0.137, "AAE of the fit": 0.070, "Q²ext": 0.988,
    "test RMSE": 0.077, "test AAE": 0.052, "h*": 0.145, "mean random R²": 0.040,
}  # fmt: skip
SHEN = {
    "training rows": 99, "test rows": 33, "descriptors offered": 434, "R² of the fit": 0.958,
    "Q²LOO": 0.950, "RMSE of the fit": 15.333, "AAE of the fit": 12.395, "Q²ext": 0.942,
    "test RMSE": 15.740, "test AAE": 12.531, "h*": 0.212, "mean random R²": 0.055,
}  # fmt: skip


def manuscript(*words):
    """Run a command, and return the tables of its manuscript."""
    with TemporaryDirectory() as folder, redirect_stdout(StringIO()):
        assert cli.main([*map(str, words), "--out", folder]) == 0
        paths = Path(folder).glob("manuscript/*.csv")
        return {path.stem: pd.read_csv(path, index_col=0) for path in paths}


def figures(tables):
    fit, test = tables["statistics"]["training"], tables["statistics"]["test"]
    nested = tables["cross_validation"].query("predictor == 'model'")["mae"]
    return {
        "training rows": fit["n"],
        "test rows": test["n"],
        "descriptors offered": int(tables["methods"].loc["Mixture descriptors offered", "value"]),
        "R² of the fit": fit["r2"],
        "Q²LOO": fit["q2_loo"],
        "RMSE of the fit": fit["rmse"],
        "AAE of the fit": fit["aae"],
        "Q²ext": test["q2_f1"],
        "test RMSE": test["rmse"],
        "test AAE": test["aae"],
        "h*": fit["h_star"],
        "mean random R²": fit["random_r2_mean"],
    } | {f"MAE, {split}": mae for split, mae in nested.items()}


def compare(title, published, studies):
    print(f"\n{title}\n\n| | published | ours |\n|---|---|---|")
    for name, values in pd.DataFrame(map(figures, studies)).items():
        ours = f"{values.median():.3g} ({values.min():.3g}–{values.max():.3g})"
        print(f"| {name} | {published.get(name, '')} | {ours} |", flush=True)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--seeds", type=int, default=5)
    parser.add_argument("--permutations", type=int, default=20)
    parser.add_argument("--jobs", type=int, default=-1)
    options = parser.parse_args()
    shared = ["--permutations", options.permutations, "--jobs", options.jobs]

    source = options.folder / "lfl_hydrocarbons"
    gases = pd.read_csv(source / "data.csv").query("flag.isna()")
    with TemporaryDirectory() as folder:
        gases.to_csv(path := Path(folder, "gases.csv"), index=False)
        pan = ["fit", path, "--target", "lfl_vol_pct", "--protocol", "pan", *shared]
        studies = [manuscript(*pan, "--pure", source / "pure.csv", "--compare-rules")]
        for seed in range(1, options.seeds):
            studies.append(manuscript(*pan, "--seed", seed, "--no-compare-rules"))
    compare("Pan et al. 2019: LFL, vol%", PAN, studies)
    print("\nRules chosen:", *(own["methods"].loc["Mixing rule", "value"] for own in studies))
    print(studies[0]["rules"].filter(regex="^mae_|aae_test").round(3).to_string())

    gases = gases.query("smiles_1 != 'C' and smiles_2 != 'C'")
    predicted = PanLFLRegressor().predict(gases[["smiles_1", "smiles_2", "x_1", "x_2"]])
    error = metrics.aae(gases["lfl_vol_pct"], predicted)
    print(f"\nEq. 19 as published, {len(gases)} rows without methane: AAE {error:.3f}")

    shen = ["demo", "--protocol", "shen", *shared]
    studies = [manuscript(*shen, "--seed", seed) for seed in range(options.seeds)]
    compare("Shen et al. 2019: auto-ignition temperature; ours: flash point, K", SHEN, studies)


if __name__ == "__main__":
    main()
