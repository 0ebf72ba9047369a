"""Do the 90 % intervals hold at the edges of the training data, without refusing ordinary rows?

    python benchmarks/edges.py FOLDER [--sets NAME ...] [--model auto|gamlr] [--jobs N]

"Ends" trains on the pure rows and on the blends with no fraction above 0.8, and assesses the rest.
"Points-out" fits a whole `ApplicabilityDomain` in each of five outer folds. With
flash_point_solvents, a model of that set also assesses the pure compounds of pure_flammability.
"""

import argparse
from itertools import islice
from pathlib import Path

import pandas as pd
from data_sets import load_data_set
from intervals import MODELS, sample_of_mixtures

from skmix import ApplicabilityDomain, PointsOut

BINARY_SETS = [
    "flash_point_biofuels",
    "flash_point_solvents",
    "flash_point_aqueous",
    "lfl_hydrocarbons",
    "lfl_gas_blends",
    "density_thermoml",
    "hmix_thermoml",
    "surfactant_cmc",
    "des_melting_point",
    "des_viscosity",
    "viscosity_binary",
    "refractive_index_binary",
]
MIDDLE = 0.8
ROUNDING = 1e-9


def assessed(model, X, y, X_test, y_test):
    rows = model.fit(X, y).assess(X_test)
    is_covered = (rows["lower"] <= y_test) & (y_test <= rows["upper"])
    return rows.assign(covered=is_covered, width=rows["upper"] - rows["lower"])


def accepted_and_covered(rows):
    accepted = rows[rows["in_domain"]]
    covered = f"{accepted['covered'].mean():.0%}" if len(accepted) else "-"
    return f"{len(accepted)} of {len(rows)} ({rows['in_domain'].mean():.0%}) | {covered}"


def ends(model, X, y):
    largest = X.filter(regex=r"^x_\d+$").max(axis=1)
    is_end = largest.between(MIDDLE + ROUNDING, 1 - ROUNDING)
    if not is_end.any():
        return "none | -"
    return accepted_and_covered(assessed(model, X[~is_end], y[~is_end], X[is_end], y[is_end]))


def points_out(model, X, y, seed, n_folds):
    rows = pd.concat(
        assessed(model, X.iloc[train], y.iloc[train], X.iloc[test], y.iloc[test])
        for train, test in islice(PointsOut(random_state=seed).split(X), n_folds)
    )
    widths = rows.loc[rows["in_domain"], "width"]
    return f"{accepted_and_covered(rows)} | {widths.median():.3g} | {widths.mean():.3g}"


def handbook(model, folder):
    X, y = load_data_set(Path(folder, "flash_point_solvents", "data.csv"))
    pure = pd.read_csv(Path(folder, "pure_flammability", "data.csv"))
    pure = pure[pure["flash_point_K"].notna() & ~pure["smiles_1"].str.contains(".", regex=False)]
    return assessed(model, X, y, pure[["smiles_1", "x_1"]], pure["flash_point_K"])


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder")
    parser.add_argument("--sets", nargs="+", default=BINARY_SETS)
    parser.add_argument("--model", choices=MODELS, default="auto")
    parser.add_argument("--max-rows", type=int, default=600)
    parser.add_argument("--folds", type=int, default=5, help="how many outer folds to run")
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--jobs", type=int)
    options = parser.parse_args()

    model = ApplicabilityDomain(MODELS[options.model](), coverage=0.9, n_jobs=options.jobs)
    print(
        "| set | ends accepted | covered | points-out accepted | covered | median width "
        "| mean width |"
    )
    print("|---" * 7 + "|")
    for name in options.sets:
        X, y = load_data_set(next(Path(options.folder, name).glob("data.csv*")))
        if len(X) > options.max_rows:
            rows = sample_of_mixtures(X, options.max_rows, options.seed)
            X, y = X[rows], y[rows]
        cells = ends(model, X, y), points_out(model, X, y, options.seed, options.folds)
        print(f"| {name} | {' | '.join(cells)} |", flush=True)
    if "flash_point_solvents" in options.sets:
        rows = handbook(model, options.folder)
        width = rows.loc[rows["in_domain"], "width"].median()
        print(f"| pure compounds | {accepted_and_covered(rows)} | - | - | {width:.3g} | - |")


if __name__ == "__main__":
    main()
