"""Compare out-of-fold errors on a folder of data sets: `python benchmarks/accuracy.py FOLDER`.

Prints a Markdown table of pooled mean absolute errors. Every method sees the same folds. Usual
practice is the best, per cell, of ridge, boosting and a forest on RDKit's 2D descriptors averaged
by mole fraction.
"""

import argparse
import warnings
from pathlib import Path

import numpy as np
import pandas as pd
from data_sets import load_data_sets
from numpy.typing import NDArray
from scipy.stats import gmean
from sklearn.base import BaseEstimator, clone
from sklearn.ensemble import HistGradientBoostingRegressor, RandomForestRegressor
from sklearn.feature_selection import VarianceThreshold
from sklearn.linear_model import RidgeCV
from sklearn.model_selection import KFold
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

from skmix.compounds import UndefinedDescriptorWarning
from skmix.features import MixingRuleTransformer, SimplexTransformer
from skmix.mixtures import MixtureTable, parse_mixtures
from skmix.models import GAMLRRegressor, MixtureRegressor

Mask = NDArray[np.bool_]

MAX_ROWS = 5000  # larger sets run only when named
USUAL_LEARNERS = (
    make_pipeline(VarianceThreshold(1e-12), StandardScaler(), RidgeCV(np.logspace(-3, 4, 15))),
    HistGradientBoostingRegressor(random_state=0),
    RandomForestRegressor(100, random_state=0),
)
MODELS = {
    "gamlr-rules": GAMLRRegressor(MixingRuleTransformer()),
    "gamlr-simplex": GAMLRRegressor(SimplexTransformer()),
    "default": MixtureRegressor(),
}
METHODS = ("usual", *MODELS)


def point_folds(table: MixtureTable, seed: int) -> list[Mask]:
    rows = np.arange(len(table))
    return [
        np.isin(rows, test) for _, test in KFold(5, shuffle=True, random_state=seed).split(rows)
    ]


def mixture_folds(table: MixtureTable, seed: int) -> list[Mask]:
    ids = table.mixture_ids
    folds = np.random.default_rng(seed).permutation(ids.max() + 1)[ids] % 5
    return [folds == fold for fold in range(5)]


def compound_folds(table: MixtureTable, seed: int) -> list[Mask]:
    """Hold out each of up to 25 compounds, or else tenths. Test every row that holds one."""
    n_compounds = len(table.compounds)
    n_folds = n_compounds if n_compounds <= 25 else 10
    folds = np.random.default_rng(seed).permutation(n_compounds) % n_folds
    return [table.fractions @ (folds == fold) > 0 for fold in range(n_folds)]


SPLITS = {"points": point_folds, "mixtures": mixture_folds, "compounds": compound_folds}


def averaged_descriptors(table: MixtureTable) -> NDArray[np.float64]:
    return MixingRuleTransformer(conditions=table.condition_names).fit_transform(table)


def pooled_mae(
    model: BaseEstimator, X: MixtureTable | NDArray, y: NDArray, folds: list[Mask]
) -> float:
    take = X.take if isinstance(X, MixtureTable) else X.__getitem__
    errors = [
        clone(model).fit(take(~test), y[~test]).predict(take(test)) - y[test]
        for test in folds
        if test.any() and not test.all()
    ]
    return float(np.abs(np.concatenate(errors)).mean()) if errors else np.nan


def score(method: str, table: MixtureTable, y: NDArray, folds: list[Mask]) -> float:
    if method in MODELS:
        return pooled_mae(MODELS[method], table, y, folds)
    features = averaged_descriptors(table)
    return min(pooled_mae(learner, features, y, folds) for learner in USUAL_LEARNERS)


def print_row(*cells: str) -> None:
    print(f"| {' | '.join(cells)} |", flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--sets", nargs="+", help=f"default: all of up to {MAX_ROWS} rows")
    parser.add_argument("--methods", nargs="+", choices=METHODS, default=METHODS)
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--pure", type=Path, help="CSV of pure values by SMILES, for the default")
    parser.add_argument("--unflagged", action="store_true", help="leave out rows with a flag")
    arguments = parser.parse_args()
    if arguments.pure:
        MODELS["default"].set_params(descriptors=pd.read_csv(arguments.pure, index_col=0))
    warnings.simplefilter("ignore", UndefinedDescriptorWarning)

    compares = {"usual", "default"} <= set(arguments.methods)
    header = ["set", "held out", *arguments.methods, *(["usual / default"] if compares else [])]
    print_row(*header)
    print_row(*["---"] * len(header))
    ratios = []
    data_sets = load_data_sets(arguments.folder, arguments.sets, flagged=not arguments.unflagged)
    for name, (X, y) in data_sets.items():
        if len(X) > MAX_ROWS and not arguments.sets:
            continue
        table = parse_mixtures(X)
        for split, make_folds in SPLITS.items():
            folds = make_folds(table, arguments.seed)
            maes = {key: score(key, table, y.to_numpy(float), folds) for key in arguments.methods}
            cells = [f"{mae:.3g}" for mae in maes.values()]
            if compares:
                ratios.append(maes["usual"] / maes["default"])
                cells.append(f"{ratios[-1]:.2f}")
            print_row(name, split, *cells)
    if ratios:
        print(
            f"\nusual / default: geometric mean {gmean(ratios, nan_policy='omit'):.2f}, "
            f"least {np.nanmin(ratios):.2f}"
        )


if __name__ == "__main__":
    main()
