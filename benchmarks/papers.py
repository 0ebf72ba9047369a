"""Both papers' protocols end to end, with our figures beside the published ones.

    python benchmarks/papers.py FOLDER [--seeds N] [--jobs N]

FOLDER holds ``lfl_hydrocarbons/data.csv`` and ``pure.csv``. Neither paper's own table is public:
Pan's protocol runs on blends of the same ten gases from another compilation, and Shen's on the
embedded flash points, since no auto-ignition temperatures of mixtures could be found.
"""

import argparse
from pathlib import Path

import pandas as pd
from sklearn.pipeline import make_pipeline

from skmix import (
    CompoundDescriptors,
    GAMLRRegressor,
    MixingRuleTransformer,
    PanLFLRegressor,
    RedundancyFilter,
    SimplexTransformer,
    metrics,
    validate,
)
from skmix.compounds import DESCRIPTOR_FAMILIES
from skmix.datasets import load_flash_point

PAN = {
    "training rows": 145, "test rows": 36, "descriptors offered": 93, "R² fit": 0.964,
    "Q²LOO": 0.964, "RMSE fit": 0.137, "AAE fit": 0.070, "Q²ext": 0.988, "RMSE test": 0.077,
    "AAE test": 0.052, "h*": 0.145, "mean highest random R²": 0.040,
}  # fmt: skip
SHEN = {
    "training rows": 99, "test rows": 33, "descriptors offered": 434, "R² fit": 0.958,
    "Q²LOO": 0.950, "RMSE fit": 15.333, "AAE fit": 12.395, "Q²ext": 0.942, "RMSE test": 15.740,
    "AAE test": 12.531, "h*": 0.212, "mean highest random R²": 0.055,
}  # fmt: skip


def figures(result):
    fit, test = result.equation.statistics, result.hold_out.statistics
    nested = result.scores.xs("model", level="predictor")["mae"]
    return {
        "training rows": fit["n"],
        "test rows": test["n"],
        "descriptors offered": result.model.estimator_.filter_.n_features_in_,
        "R² fit": fit["r2"],
        "Q²LOO": fit["q2_loo"],
        "RMSE fit": fit["rmse"],
        "AAE fit": fit["aae"],
        "Q²ext": test["q2_f1"],
        "RMSE test": test["rmse"],
        "AAE test": test["aae"],
        "h*": fit["h_star"],
        "mean highest random R²": result.y_randomization.mean,
    } | {f"nested MAE, {split}": mae for split, mae in nested.items()}


def compare(title, published, model, X, y, test, options):
    runs = pd.DataFrame(
        figures(
            validate(
                model, X, y, test=test, n_permutations=100, random_state=s, n_jobs=options.jobs
            )
        )
        for s in range(options.seeds)
    )
    print(f"\n{title}\n\n| | published | ours: median | range |\n|---|---|---|---|")
    for name, values in runs.items():
        spread = f"{values.min():.3g} to {values.max():.3g}"
        print(
            f"| {name} | {published.get(name, '')} | {values.median():.3g} | {spread} |", flush=True
        )


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--seeds", type=int, default=5)
    parser.add_argument("--jobs", type=int, default=-1)
    options = parser.parse_args()

    gases = pd.read_csv(options.folder / "lfl_hydrocarbons" / "data.csv").query("flag.isna()")
    X, y = gases[["smiles_1", "smiles_2", "x_1", "x_2"]], gases["lfl_vol_pct"]
    # Pan drops correlated descriptors of the pure gases, and does not filter again after mixing.
    pure_descriptors = make_pipeline(CompoundDescriptors(DESCRIPTOR_FAMILIES), RedundancyFilter())
    mixer = MixingRuleTransformer("norm_cont", descriptors=pure_descriptors)
    pan = GAMLRRegressor(mixer, n_features_to_select=6, max_correlation=1)
    compare("Pan et al. 2019: LFL, vol%", PAN, pan, X, y, "points", options)

    pure = pd.read_csv(options.folder / "lfl_hydrocarbons" / "pure.csv", index_col="smiles")
    study = validate(pan, X, y, pure_values=pure[y.name], compare_rules=True, n_jobs=options.jobs)
    print("\nThe twelve rules: nested MAE\n", study.rules.round(3).to_string(), sep="\n")
    without_methane = ~X[["smiles_1", "smiles_2"]].eq("C").any(axis=1)
    error = metrics.aae(y[without_methane], PanLFLRegressor().predict(X[without_methane]))
    print(f"\nEq. 19 as published, {without_methane.sum()} rows without methane: AAE {error:.3f}")

    X, y = load_flash_point(return_X_y=True)
    shen = GAMLRRegressor(SimplexTransformer(sparse_output=True), n_features_to_select=6)
    title = "Shen et al. 2019: published for auto-ignition temperature, ours for flash point, K"
    compare(title, SHEN, shen, X, y, "compounds", options)


if __name__ == "__main__":
    main()
