"""Errors of FlammabilityLimitRegressor against measured limits, with and without own rows.

    python benchmarks/gas_limits.py FOLDER [--parts NAME ...]

FOLDER holds limits_with_inerts, limiting_oxygen, lfl_gas_blends and lfl_hydrocarbons. An error is
unsafe if it makes the flammable range too narrow.
"""

import argparse
from pathlib import Path

import numpy as np
import pandas as pd
from data_sets import load_data_set
from sklearn.model_selection import KFold

from skmix import (
    FlammabilityLimitRegressor,
)
from skmix.handbook.hazards import halogen_count
from skmix.mixtures import parse_mixtures
from skmix.models.fire._structure import AUTO_IGNITION, FLASH_POINT, LIMITS

BLENDS = {"lower": "lfl_gas_blends/data.csv", "upper": "lfl_gas_blends/ufl.csv"}


def scores(assessed, y, side):
    """Summarise the rows that got a number."""
    has_number = assessed["prediction"].notna()
    found, measured = assessed[has_number], y[has_number]
    error = 100 * (found["prediction"] / measured - 1)
    unsafe = error if side == "lower" else -error
    is_safe = found["lower"] <= measured if side == "lower" else found["upper"] >= measured
    return {
        "rows": len(y),
        "answered": len(found),
        "MAE vol%": (found["prediction"] - measured).abs().mean(),
        "mean |error| %": error.abs().mean(),
        "bias %": error.mean(),
        "unsafe > 3 %": (unsafe > 3).sum(),
        "worst unsafe %": unsafe.max(),
        "covered %": 100 * measured.between(found["lower"], found["upper"]).mean(),
        "safe end holds %": 100 * is_safe.mean(),
    }


def show(title, rows):
    print(f"\n{title}\n{pd.DataFrame(rows).T.astype(float).round(3).to_string()}")


def inerts(folder):
    """Score the envelopes. A nose is scored as a lower limit."""
    data = pd.read_csv(folder / "limits_with_inerts/data.csv")
    X, y, results = data.filter(regex=r"^(smiles|x)_"), data["limit_vol_pct"], {}
    for side in ("lower", "upper"):
        rows = (data["branch"] == "upper") == (side == "upper")
        assessed = FlammabilityLimitRegressor(side).fit(X).assess(X[rows])
        results[side] = scores(assessed, y[rows], side)
        results[side]["called not flammable"] = assessed["flammable"].eq(False).sum()
    show("Limits with inerts (the rows with R-134a are refused)", results)

    edges = pd.read_csv(folder / "limits_with_inerts/mxc.csv")
    shares, results = np.arange(1, 10_001) / 100, {}
    for edge in edges.itertuples():
        X = [[edge.smiles_fuel, edge.smiles_inert, x / 100, 1 - x / 100] for x in shares]
        verdicts = FlammabilityLimitRegressor().fit(X).assess(X)["flammable"]
        inert = shares[verdicts.eq(False).fillna(False).to_numpy(bool)]
        results[f"{edge.fuel} in {edge.inert}"] = {
            "measured %": edge.mxc_mol_pct,
            "predicted %": inert.max() if inert.size else np.nan,
            "flammable, called inert": (inert > edge.mxc_mol_pct).sum(),
        }
    show("The most fuel that is not flammable, in steps of 0.01 %", results)


def oxygen(folder):
    data = pd.read_csv(folder / "limiting_oxygen/data.csv")
    X, results = data[["smiles_1", "x_1"]], {}
    for source in ("iec", "nfpa"):
        bound = FlammabilityLimitRegressor(source=source).fit(X).assess(X)["limiting_oxygen"]
        results[source] = (data["loc_vol_pct"] - bound).agg(["count", "min", "mean", "max"])
    show("Measured limiting oxygen minus the bound, in vol%", results)


def has_halogen(X):
    table = parse_mixtures(X)
    return table.holds([smiles for smiles in table.compounds if halogen_count(smiles)])


def blends(folder):
    results = {}
    for side, file in BLENDS.items():
        X, y = load_data_set(folder / file, flagged=False)
        for source in ("iec", "nfpa"):
            assessed = FlammabilityLimitRegressor(side, source=source).fit(X).assess(X)
            for name, rows in (("no halogen", ~has_halogen(X)), ("halogen", has_halogen(X))):
                results[f"{side}, {source}, {name}"] = scores(assessed[rows], y[rows], side)
    show("Blends of fuels, with nothing fitted", results)


def refinement(folder):
    """Learn from a few rows drawn at random, and score the others; the mean of 20 draws."""
    results, random = {}, np.random.default_rng(0)
    for side, file in BLENDS.items():
        X, y = load_data_set(folder / file, flagged=False)
        X, y = X[~has_halogen(X)], y[~has_halogen(X)]
        for n_own in (1, 3, 10, 25):
            draws = []
            for _ in range(20):
                own = random.permutation(len(y)) < n_own
                model = FlammabilityLimitRegressor(side).fit(X[own], y[own])
                draws.append(scores(model.assess(X[~own]), y[~own], side))
            results[f"{side}, {n_own} own"] = pd.DataFrame(draws).mean()
    show("Halogen-free blends, refined by own rows", results)


def structures(folder):
    """Cross-validate the last source of pure values, on the embedded handbook data."""
    results = {}
    for model in (*LIMITS.values(), AUTO_IGNITION, FLASH_POINT):
        fuels, y = model.training_data()
        mean, std = np.empty((2, len(y)))
        for train, test in KFold(5, shuffle=True, random_state=0).split(fuels):
            mean[test], std[test] = model.predict(model.fit(fuels[train], y[train]), fuels[test])
        error = np.log(mean / y) if model.is_limit else mean - y
        results[model.column] = {
            "compounds": len(y),
            "MAE": np.abs(mean - y).mean(),
            "covered %": 100 * (np.abs(error) < 1.645 * std).mean(),
        }
    show("Pure values from the structure, in five folds", results)


def main():
    parts = {f.__name__: f for f in (inerts, oxygen, blends, refinement, structures)}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--parts", nargs="+", choices=parts, default=list(parts))
    options = parser.parse_args()
    for name in options.parts:
        parts[name](options.folder)


if __name__ == "__main__":
    main()
