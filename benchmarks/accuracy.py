"""Compare out-of-fold errors on a folder of data sets: `python benchmarks/accuracy.py FOLDER`.

Prints Markdown tables of pooled mean absolute errors. Every method sees the same folds. Usual
practice is the best, per cell, of some scikit-learn regressors on RDKit's 2D descriptors averaged
by mole fraction, or for a formulation on its fractions. `docs/accuracy.md` has the method.
"""

import argparse
import json
import os
import pickle
import subprocess
import sys
import warnings
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path
from typing import NamedTuple

import numpy as np
import pandas as pd
from data_sets import TUNING, UNTOUCHED, DataSet, sample_of_mixtures
from numpy.typing import NDArray
from scipy.stats import gmean, norm
from sklearn.base import BaseEstimator, clone
from sklearn.ensemble import (
    ExtraTreesRegressor,
    HistGradientBoostingRegressor,
    RandomForestRegressor,
)
from sklearn.exceptions import ConvergenceWarning
from sklearn.feature_selection import VarianceThreshold
from sklearn.gaussian_process import GaussianProcessRegressor
from sklearn.gaussian_process.kernels import Matern, WhiteKernel
from sklearn.linear_model import RidgeCV
from sklearn.model_selection import KFold
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

from skmix.compounds import UndefinedDescriptorWarning
from skmix.features import MixingRuleTransformer, SimplexTransformer
from skmix.mixtures import MixtureTable
from skmix.models import (
    FlammabilityLimitRegressor,
    FlashPointRegressor,
    GAMLRRegressor,
    MixtureRegressor,
)

Mask = NDArray[np.bool_]

LEARNERS = {
    "ridge": make_pipeline(
        VarianceThreshold(1e-12), StandardScaler(), RidgeCV(np.logspace(-3, 4, 15))
    ),
    "boosting": HistGradientBoostingRegressor(random_state=0),
    "extra-trees": ExtraTreesRegressor(100, random_state=0),
}
FOREST = RandomForestRegressor(100, random_state=0)
# What `skmix fit` starts from.
PHYSICS = {
    "lfl_vol_pct": FlammabilityLimitRegressor("lower"),
    "ufl_vol_pct": FlammabilityLimitRegressor("upper"),
    "flash_point_K": FlashPointRegressor(),
}
GAMLR = {
    "GA-MLR, mixing rule": GAMLRRegressor(MixingRuleTransformer()),
    "GA-MLR, simplexes": GAMLRRegressor(SimplexTransformer()),
}
METHODS = ("usual", "release", "no look-ups", "default", "with physics")
PARTS = ("tuning", "untouched", "published", "speed")
PUBLISHED = (
    *("chemixhub_octane", "chemixhub_viscosity", "chemixhub_solubility"),
    *("chemixhub_polymer_electrolyte", "des_viscosity"),
)
GAINS = (
    *(("usual", "default"), ("release", "default"), ("release", "with physics")),
    *(("usual", "no look-ups"), ("release", "no look-ups"), ("no look-ups", "default")),
)
MAX_LENGTHS = 25  # scikit-learn's gradient holds a matrix of all rows for each
SOLUTE_FRACTION = 0.5  # release 0.1.0 can take a solute only as a component
_RUN_RELEASE = """
import pickle, sys
from skmix import MixtureRegressor
X, y, folds = pickle.load(sys.stdin.buffer)
found = [MixtureRegressor().fit(X[~test], y[~test]).predict(X[test]) for test in folds]
pickle.dump(found, sys.stdout.buffer)
"""


def point_folds(table: MixtureTable, seed: int) -> list[Mask]:
    rows = np.arange(len(table))
    return [
        np.isin(rows, test) for _, test in KFold(5, shuffle=True, random_state=seed).split(rows)
    ]


def group_folds(ids: NDArray, seed: int) -> list[Mask]:
    folds = np.random.default_rng(seed).permutation(ids.max() + 1)[ids] % 5
    return [folds == fold for fold in range(5)]


def mixture_folds(table: MixtureTable, seed: int) -> list[Mask]:
    return group_folds(table.mixture_ids, seed)


def recipe_folds(table: MixtureTable, seed: int) -> list[Mask]:
    return group_folds(table.composition_ids, seed)


def compound_folds(table: MixtureTable, seed: int) -> list[Mask]:
    """Hold out each of up to 25 compounds, or else tenths. Test every row that holds one."""
    n_compounds = len(table.compounds)
    n_folds = n_compounds if n_compounds <= 25 else 10
    folds = np.random.default_rng(seed).permutation(n_compounds) % n_folds
    return [table.members @ (folds == fold) > 0 for fold in range(n_folds)]


SPLITS = {"points": point_folds, "mixtures": mixture_folds, "compounds": compound_folds}
SPLITS_OF_FORMULATIONS = {"points": point_folds, "recipes": recipe_folds}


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


class Cell(NamedTuple):
    """One set under one split."""

    name: str
    split: str
    data_set: DataSet
    table: MixtureTable
    y: NDArray
    folds: list[Mask]
    is_sampled: bool


def learners_mae(cell: Cell) -> float:
    """Return the best learner's error. The slow forest is run on the small sets of structures."""
    learners = list(LEARNERS.values())
    if cell.data_set.is_formulation:
        features = recipes(cell.table)
    else:
        features = averaged_descriptors(cell.table)
        learners += [] if cell.is_sampled else [FOREST]
    return min(pooled_mae(learner, features, cell.y, cell.folds) for learner in learners)


def recipes(table: MixtureTable) -> NDArray:
    return np.hstack([table.fractions.toarray(), np.log(table.conditions)])


def process_mae(cell: Cell) -> float:
    """Run scikit-learn's Gaussian process, with a length for each column of a narrow table."""
    features = recipes(cell.table)
    lengths = np.ones(features.shape[1]) if features.shape[1] <= MAX_LENGTHS else 1.0
    kernel = 1.0 * Matern(lengths, nu=2.5) + WhiteKernel(0.1)
    process = make_pipeline(StandardScaler(), GaussianProcessRegressor(kernel, normalize_y=True))
    return pooled_mae(process, features, cell.y, cell.folds)


def release_mae(release: Path, cell: Cell) -> float:
    """Run another checkout's default model, in a process of its own."""
    X = cell.table.to_frame()
    if cell.table.solutes:
        fractions, slot = X.filter(regex=r"^x_\d+$"), cell.table.n_components.max() + 1
        X[fractions.columns] = fractions * (1 - SOLUTE_FRACTION)
        X[f"smiles_{slot}"], X[f"x_{slot}"] = X.pop("smiles_solute"), SOLUTE_FRACTION
    output = subprocess.check_output(
        [sys.executable, "-W", "ignore", "-c", _RUN_RELEASE],
        input=pickle.dumps((X, cell.y, cell.folds)),
        cwd=release,
        env=os.environ | {"PYTHONPATH": str(release)},
    )
    found = zip(pickle.loads(output), cell.folds, strict=True)
    return float(np.abs(np.concatenate([own - cell.y[test] for own, test in found])).mean())


def score(model: MixtureRegressor, cell: Cell) -> tuple[float, float]:
    """Return the mean absolute error, and the share of errors within the 90 % interval."""
    results, y = [], pd.Series(cell.y, name=cell.data_set.target)
    for test in cell.folds:
        model.fit(cell.table.take(~test), y[~test])
        mean, std = model.predict(cell.table.take(test), return_std=True)
        results.append([np.abs(mean - cell.y[test]), std])
    errors, stds = np.hstack(results)
    return errors.mean(), np.mean(errors <= norm.ppf(0.95) * stds)


def cells_of(name: str, data_set: DataSet, options: argparse.Namespace) -> Iterator[Cell]:
    frame = data_set.read(options.folder, name)
    if options.unflagged and "flag" in frame:
        frame = frame[frame["flag"].isna()]
    table, y = data_set.parse(frame)
    splits = SPLITS_OF_FORMULATIONS if data_set.is_formulation else SPLITS
    if is_sampled := not data_set.is_formulation and len(table) > options.rows:
        rows = sample_of_mixtures(table, options.rows, options.seed)
        table, y = table.take(rows), y[rows]
    for split in filter(options.splits.__contains__, splits):
        folds = [test for test in splits[split](table, options.seed) if 0 < test.mean() < 1]
        yield Cell(name, split, data_set, table, y, folds, is_sampled)


def compare(cell: Cell, options: argparse.Namespace) -> dict[str, float]:
    """Return the error of each chosen method that applies to a cell."""

    def cached(method: str, compute: Callable[[Cell], float]) -> float:
        if options.cache is None:
            return compute(cell)
        file = f"{cell.name} {cell.split} {len(cell.y)} {options.seed} {method}.json"
        if not (path := options.cache / file).exists():
            path.write_text(json.dumps(compute(cell)))
        return json.loads(path.read_text())

    pure = options.pure and pd.read_csv(options.pure, index_col=0)
    default = partial(MixtureRegressor, descriptors=pure)
    line, chosen, is_formulation = {}, options.methods, cell.data_set.is_formulation
    if "usual" in chosen:
        line["usual"] = cached("learners", learners_mae)
        if is_formulation:
            line["usual"] = min(line["usual"], cached("process", process_mae))
    if "release" in chosen and options.release and not is_formulation:
        line["release"] = cached("release", partial(release_mae, options.release))
    if "default" in chosen:
        line["default"], line["covered"] = score(default(), cell)
    if "no look-ups" in chosen:
        line["no look-ups"] = score(default(handbook=False), cell)[0]
    if "with physics" in chosen and (physics := PHYSICS.get(cell.data_set.target)):
        line["with physics"], line["its coverage"] = score(default(baseline=physics), cell)
    if options.gamlr and not (is_formulation or cell.table.solutes):
        line |= {key: pooled_mae(own, cell.table, cell.y, cell.folds) for key, own in GAMLR.items()}
    return line


def print_row(*cells: str) -> None:
    print(f"| {' | '.join(cells)} |", flush=True)


def print_comparison(data_sets: dict[str, DataSet], options: argparse.Namespace) -> None:
    columns = ["usual", "release", "no look-ups", "default", "covered"]
    columns += ["with physics", "its coverage", *(GAMLR if options.gamlr else [])]
    print_row("set", "held out", *columns)
    print_row(*["---"] * (len(columns) + 2))
    lines = {}
    for name in filter(data_sets.__contains__, options.sets or data_sets):
        for cell in cells_of(name, data_sets[name], options):
            line = lines[name, cell.split] = pd.Series(compare(cell, options), columns, float)
            numbers = (f"{number:.3g}".replace("nan", "") for number in line)
            print_row(name + ", a sample" * cell.is_sampled, cell.split, *numbers)
    if lines:
        print_gains(pd.DataFrame(lines).T)


def print_gains(results: pd.DataFrame) -> None:
    print()
    for other, own in GAINS:
        gains = (results[other] / results[own]).dropna()
        if len(gains):
            splits = gains.index.get_level_values(1).str.replace("recipes", "mixtures")
            for split, part in [*gains.groupby(splits, sort=False), ("all", gains)]:
                print(
                    f"{other} / {own}, {split}: geometric mean {gmean(part):.2f} over {len(part)} "
                    f"cells, least {part.min():.3f} ({part.idxmin()[0]})"
                )
    for column in ("covered", "its coverage"):
        if len(covered := results[column].dropna().groupby(level=0).mean()):
            print(f"{column}, by set: {covered.min():.1%} to {covered.max():.1%}")


def run_large_fit(*arguments: str | Path) -> None:
    print("large_fit.py", *arguments, flush=True)
    script = Path(__file__).with_name("large_fit.py")
    subprocess.run([sys.executable, script, *arguments], check=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument(
        "--parts",
        nargs="+",
        choices=[*PARTS, "all"],
        default=["tuning"],
        help="the untouched sets are for a finished model",
    )
    parser.add_argument("--sets", nargs="+", choices=[*TUNING, *UNTOUCHED], metavar="NAME")
    splits = [*SPLITS, "recipes"]
    parser.add_argument("--splits", nargs="+", default=splits, choices=splits)
    parser.add_argument("--methods", nargs="+", default=METHODS, choices=METHODS)
    parser.add_argument("--release", type=Path, help="an absolute path to a checkout of 0.1.0")
    parser.add_argument(
        "--cache", type=Path, help="a folder for the usual and the release's errors"
    )
    parser.add_argument("--rows", type=int, default=700, help="larger sets are sampled")
    parser.add_argument("--gamlr", action="store_true", help="also run GA-MLR")
    parser.add_argument("--pure", type=Path, help="CSV of pure values by SMILES, for the default")
    parser.add_argument("--unflagged", action="store_true", help="leave out rows with a flag")
    parser.add_argument("--seed", type=int, default=0)
    options = parser.parse_args()
    warnings.simplefilter("ignore", UndefinedDescriptorWarning)
    warnings.simplefilter("ignore", ConvergenceWarning)
    if options.cache:
        options.cache.mkdir(parents=True, exist_ok=True)

    for part in PARTS if "all" in options.parts else options.parts:
        print(f"\n## {part}\n", flush=True)
        if part == "published":
            for name in PUBLISHED:
                run_large_fit("published", next((options.folder / name).glob("data.csv*")))
        elif part == "speed":
            file = options.folder / "viscosity_binary" / "data.csv"
            release = ["--release", options.release] if options.release else []
            run_large_fit("fit", file, "--folds", "1")
            for n_rows in ("2000", "12000"):
                run_large_fit("command", file, "--rows", n_rows, *release)
            run_large_fit("command", file, "--jobs", "2")
        else:
            print_comparison(TUNING if part == "tuning" else UNTOUCHED, options)


if __name__ == "__main__":
    main()
