"""Do the 90 % intervals hold, with the calibration inside the folds?

    python benchmarks/intervals.py FOLDER [--sets NAME ...] [--model auto|gamlr] [--jobs N]

Each outer fold fits a whole `ApplicabilityDomain`, inner folds included. A set above `--max-rows`
is cut down to the mixtures of its most frequent compounds.
"""

import argparse

import numpy as np
import pandas as pd
from data_sets import load_data_sets

from skmix import ApplicabilityDomain, GAMLRRegressor, MixtureRegressor, validate
from skmix.mixtures import parse_mixtures

MODELS = {"auto": MixtureRegressor, "gamlr": GAMLRRegressor}


def sample_of_mixtures(X, max_rows, seed):
    """Pick whole mixtures at random among the 40 most frequent compounds."""
    table = parse_mixtures(X)
    frequency = np.bincount(table.fractions.indices)
    is_eligible = ~table.holds(table.compounds[np.argsort(-frequency, kind="stable")[40:]])
    ids = table.mixture_ids
    drawn = np.random.default_rng(seed).permutation(np.unique(ids[is_eligible]))
    return np.isin(ids, drawn[np.cumsum(np.bincount(ids)[drawn]) <= max_rows])


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder")
    parser.add_argument("--sets", nargs="+")
    parser.add_argument("--model", choices=MODELS, default="auto")
    parser.add_argument("--max-rows", type=int, default=700)
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--jobs", type=int, default=-1)
    options = parser.parse_args()

    pooled = []
    print("| set | rows | accepted | coverage | MAE accepted | MAE refused |")
    print("|---" * 6 + "|")
    for name, (X, y) in load_data_sets(options.folder, options.sets).items():
        if len(X) > options.max_rows:
            rows = sample_of_mixtures(X, options.max_rows, options.seed)
            X, y = X[rows], y[rows]
        model = ApplicabilityDomain(MODELS[options.model](), coverage=0.9)
        result = validate(
            model, X, y, nested_coverage=True, random_state=options.seed, n_jobs=options.jobs
        )
        columns = {
            "accepted": ".0%",
            "coverage": ".1%",
            "mae_accepted": ".3g",
            "mae_refused": ".3g",
        }
        cells = [
            " / ".join(format(value, style) for value in result.by_split[column])
            for column, style in columns.items()
        ]
        print(f"| {name} | {len(X)} | {' | '.join(cells)} |", flush=True)
        rows = result.predictions
        error = (rows["observed"] - rows["prediction"]).abs()
        pooled.append(rows.assign(relative=error / error.groupby(rows["split"]).transform("mean")))
    print("\nError relative to the mean of its set and split:")
    print(pd.concat(pooled).groupby("in_domain")["relative"].agg(["size", "mean", "median"]))


if __name__ == "__main__":
    main()
