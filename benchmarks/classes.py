"""Log loss and ROC AUC of MixtureClassifier beside extra trees, on real classes.

    python -m benchmarks.classes DATA_FOLDER [--sets NAME ...] [--splits NAME ...]

"shuffled" is 5 shuffled folds of the rows with the seed 0, and the other splits are those of
`validate`. Extra trees (300) see each ingredient's fraction and the conditions. The exit status is
1 if a target is missed.
"""

import argparse
import sys
import time
import warnings
from collections.abc import Callable
from functools import partial
from pathlib import Path

import numpy as np
import pandas as pd
from sklearn.dummy import DummyClassifier
from sklearn.ensemble import ExtraTreesClassifier
from sklearn.model_selection import KFold

from benchmarks.data_sets import TUNING, sample_of_mixtures
from skmix import MixtureClassifier, out_of_fold_predict
from skmix._folds import SPLITS, mixture_splits
from skmix.datasets import load_flash_point, load_shampoo
from skmix.metrics import calibration_table, class_scores
from skmix.mixtures import MixtureTable, parse_mixtures

Task = tuple[MixtureTable, np.ndarray]
# The most log loss and the least AUC, on shuffled folds.
TARGETS = {"shampoo_stable": (0.44, 0.86), "large_crystals": (0.42, 0.88)}
_MAX_ROWS = 600


def shampoo(target: str, folder: Path) -> Task:
    X, y = load_shampoo(return_X_y=True, target=target)
    return parse_mixtures(X, "all"), y.to_numpy()


def crystals(target: str, folder: Path) -> Task:
    frame = pd.read_csv(folder / "perovskite_crystals" / "data.csv")
    conditions = ["sample_volume_uL", "antisolvent_volume_uL", "time_h", "temperature_K"]
    X = frame[[*frame.filter(regex=r"^(smiles|x)_\d"), *conditions]]
    return parse_mixtures(X, conditions), frame[target].to_numpy()


def flash_point_below_23(folder: Path) -> Task:
    X, y = load_flash_point(return_X_y=True)
    return parse_mixtures(X, "all"), (y < 296.15).to_numpy()


def thirds(name: str, folder: Path) -> Task:
    """Cut a measured value into three classes of equal size."""
    table, y = TUNING[name].parse(TUNING[name].read(folder, name))
    rows = sample_of_mixtures(table, _MAX_ROWS, seed=0)
    return table.take(rows), pd.qcut(y[rows], 3, labels=False)


# The classifier's form and priors were chosen on the first five, and not on the rest.
TASKS: dict[str, Callable[[Path], Task]] = {
    "shampoo_stable": partial(shampoo, "stable"),
    "large_crystals": partial(crystals, "large_crystals"),
    "shampoo_viscosity": partial(shampoo, "viscosity_class"),
    "shampoo_rheology": partial(shampoo, "rheology_type"),
    "flash_point_below_23": flash_point_below_23,
    "crystal_score": partial(crystals, "crystal_score"),
    "polymer_degradation": partial(thirds, "opv_pbq_qf"),
    "solubility": partial(thirds, "chemixhub_solubility"),
    "octane": partial(thirds, "octane_fuel_blends"),
}


def measure(table: MixtureTable, y: np.ndarray, folds: list) -> dict[str, float]:
    classes, start = np.unique(y), time.process_time()
    model = MixtureClassifier(conditions=table.condition_names)
    rows = out_of_fold_predict(model, table, y, cv=folds)
    seconds, own = (time.process_time() - start) / len(folds), class_scores(rows, classes)
    bins = calibration_table(rows, classes)
    wide = np.hstack([table.members.toarray(), table.conditions])
    trees, guess = (
        class_scores(out_of_fold_predict(peer, wide, y, cv=folds), classes)
        for peer in (ExtraTreesClassifier(300, random_state=0), DummyClassifier())
    )
    return {
        "log_loss": own["log_loss"],
        "trees": trees["log_loss"],
        "base_rate": guess["log_loss"],
        "auc": own["roc_auc"],
        "trees_auc": trees["roc_auc"],
        "calibration_error": np.average(abs(bins.predicted - bins.observed), weights=bins.n),
        "cpu_s_per_fold": seconds,
    }


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--sets", nargs="+", choices=TASKS, default=list(TASKS))
    splits = ["shuffled", *SPLITS]
    parser.add_argument("--splits", nargs="+", choices=splits, default=splits)
    arguments, found = parser.parse_args(), {}
    warnings.filterwarnings("ignore", "Too few rows")
    for name in arguments.sets:
        table, y = TASKS[name](arguments.folder)
        folds = mixture_splits(table, 5, 0).folds
        folds["shuffled"] = list(KFold(5, shuffle=True, random_state=0).split(y))
        for split in filter(folds.__contains__, arguments.splits):
            sizes = {"rows": len(y), "classes": len(np.unique(y))}
            found[name, split] = sizes | measure(table, y, folds[split])
    print(pd.DataFrame(found.values(), pd.MultiIndex.from_tuples(found)).round(3).to_string())
    missed = [
        name
        for name, (loss, auc) in TARGETS.items()
        if (own := found.get((name, "shuffled"))) and (own["log_loss"] > loss or own["auc"] < auc)
    ]
    if missed:
        sys.exit(f"Target missed: {missed}")


if __name__ == "__main__":
    main()
