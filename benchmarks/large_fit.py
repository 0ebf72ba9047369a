"""Time the default model on large inputs: `python benchmarks/large_fit.py TASK FILE`.

`fit` trains on every row of FILE, then compares mixtures-out errors with gradient boosting.
`predict` trains on at most 400 rows of FILE, and predicts up to a million blends of its compounds.
`published` uses the splits in FILE: its authors', and CheMixHub's (of a large set the first).
`command` runs ``skmix fit`` on FILE, or on whole mixtures of it, beside another checkout's.
Times are CPU seconds; set OMP_NUM_THREADS=1 and OPENBLAS_NUM_THREADS=1.
"""

import argparse
import os
import resource
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import numpy as np
import pandas as pd
from accuracy import averaged_descriptors, mixture_folds
from data_sets import DataSet, load_data_set
from scipy.stats import norm
from sklearn.ensemble import HistGradientBoostingRegressor

from skmix.compounds import clear_cache
from skmix.io import load_model, save_model
from skmix.mixtures import MixturesLike, parse_mixtures
from skmix.models import MixtureRegressor


@contextmanager
def timed(task: str, n_rows: int = 0) -> Iterator[None]:
    start = time.process_time()
    yield
    seconds = time.process_time() - start
    rate = f" ({n_rows / seconds:,.0f} rows a second)" if n_rows else ""
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 2**20
    print(f"{task}: {seconds:.2f} s{rate}, peak so far {peak:.2f} GB", flush=True)


def time_predictions(model: MixtureRegressor, rows: MixturesLike, kind: str) -> None:
    for return_std in (False, True):
        with timed(f"predict {len(rows):,} {kind}{' with std' * return_std}", len(rows)):
            model.predict(rows, return_std=return_std)


def time_fit(X: pd.DataFrame, y: pd.Series, n_folds: int) -> None:
    with timed(f"fit on {len(X):,} rows, descriptors included"):
        model = MixtureRegressor().fit(X, y)
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "model.skmix")
        save_model(model, path)
        print(f"model file: {path.stat().st_size / 2**20:.1f} MB")
        clear_cache()
        with timed("load, and predict ten rows with std"):
            load_model(path).predict(X.sample(10, random_state=0), return_std=True)
    time_predictions(model, X, "training rows")
    time_predictions(model, random_blends(X, 100_000, 2), "random pairs")

    table, target = parse_mixtures(X), y.to_numpy()
    features, errors = averaged_descriptors(table), []
    for test in mixture_folds(table, seed=0)[:n_folds]:
        model.fit(table.take(~test), target[~test])
        with timed(f"predict {test.sum():,} held-out rows, look-ups included", test.sum()):
            default = model.predict(table.take(test))
        time_predictions(model, table.take(test), "held-out rows")
        boosting = HistGradientBoostingRegressor(random_state=0).fit(features[~test], target[~test])
        errors.append(np.abs([default, boosting.predict(features[test])] - target[test]))
    if errors:
        default_mae, boosting_mae = np.hstack(errors).mean(axis=1)
        print(f"mixtures-out MAE: default {default_mae:.4f}, boosting {boosting_mae:.4f}")


def time_published_splits(path: Path) -> None:
    frame = pd.read_csv(path, low_memory=False)
    target = frame.filter(regex=r"^(?:log10_|ln_|mon$)").columns[0]
    table, y = DataSet(target).parse(frame)
    splits = {}
    if "source_split" in frame:
        is_test = (frame["source_split"] == "test").to_numpy()
        splits["authors' test rows"] = [(~is_test, is_test)]
    if "kfold_roles" in frame:
        n_folds = 5 if len(frame) < 2000 else 1
        roles = [frame["kfold_roles"].str[k].to_numpy() for k in range(n_folds)]
        splits[f"CheMixHub's folds ({n_folds})"] = [(own == "t", own == "T") for own in roles]
    for name, folds in splits.items():
        results = []
        for train, test in folds:
            with timed(f"fit on {train.sum():,} rows"):
                model = MixtureRegressor().fit(table.take(train), y[train])
            with timed(f"predict {test.sum():,} rows with std", test.sum()):
                mean, std = model.predict(table.take(test), return_std=True)
            errors = np.abs(mean - y[test])
            results.append([errors.mean(), np.mean(errors <= norm.ppf(0.95) * std)])
        mae, covered = np.mean(results, axis=0)
        print(f"{name}: MAE of {target} {mae:.4f}, covered {covered:.0%}", flush=True)


def time_command(
    X: pd.DataFrame, y: pd.Series, n_rows: int, n_jobs: int, checkouts: list[Path]
) -> None:
    ids = parse_mixtures(X).mixture_ids
    order = np.argsort(np.random.default_rng(0).permutation(ids.max() + 1)[ids], kind="stable")
    rows = X.join(y).iloc[np.sort(order[:n_rows])]
    options = ["--target", y.name, f"--jobs={n_jobs}"]
    for checkout in checkouts:
        with tempfile.TemporaryDirectory() as folder:
            rows.to_csv(Path(folder, "data.csv"), index=False)
            before = os.times()
            subprocess.run(
                [sys.executable, "-m", "skmix", "fit", "data.csv", *options],
                cwd=folder,
                env=os.environ | {"PYTHONPATH": str(checkout)},
                check=True,
            )
            *_, user, system, wall = np.subtract(os.times(), before)
        cpu = f"{user + system:.0f} s of CPU, " if n_jobs == 1 else ""  # workers are not counted
        print(f"{checkout}: skmix fit on {len(rows):,} rows: {cpu}{wall:.0f} s wall", flush=True)


def random_blends(X: pd.DataFrame, n_rows: int, n_components: int) -> pd.DataFrame:
    rng, table = np.random.default_rng(0), parse_mixtures(X)
    compounds = rng.choice(table.compounds, (n_components, n_rows))
    fractions = rng.dirichlet(np.ones(n_components), n_rows).T
    conditions = table.conditions[rng.integers(len(table), size=n_rows)].T
    return pd.DataFrame(
        {f"smiles_{k}": column for k, column in enumerate(compounds, start=1)}
        | {f"x_{k}": column for k, column in enumerate(fractions, start=1)}
        | dict(zip(table.condition_names, conditions, strict=True))
    )


def time_predict(X: pd.DataFrame, y: pd.Series) -> None:
    X = X.sample(min(len(X), 400), random_state=0)
    for task in ("descriptors included", "descriptors cached"):
        with timed(f"fit on {len(X)} rows, {task}"):
            model = MixtureRegressor().fit(X, y[X.index])
    for n_rows, n_components in ((10, 2), (10**5, 2), (10**6, 2), (10**4, 121)):
        blends = random_blends(X, n_rows, n_components)
        with timed(f"predict {n_rows:,} rows of {n_components} slots with std"):
            model.predict(blends, return_std=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("task", choices=["fit", "predict", "published", "command"])
    parser.add_argument("file", type=Path)
    parser.add_argument("--folds", type=int, default=5, help="how many of the 5 folds to run")
    parser.add_argument("--rows", type=int, default=sys.maxsize, help="for `command`")
    parser.add_argument("--jobs", type=int, default=1, help="for `command`")
    parser.add_argument("--release", type=Path, nargs="*", default=[], help="for `command`")
    arguments = parser.parse_args()
    if arguments.task == "fit":
        time_fit(*load_data_set(arguments.file), arguments.folds)
    elif arguments.task == "published":
        time_published_splits(arguments.file)
    elif arguments.task == "command":
        checkouts = [Path(__file__).resolve().parents[1], *map(Path.resolve, arguments.release)]
        time_command(*load_data_set(arguments.file), arguments.rows, arguments.jobs, checkouts)
    else:
        time_predict(*load_data_set(arguments.file))


if __name__ == "__main__":
    main()
