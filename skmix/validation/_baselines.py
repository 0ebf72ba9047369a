"""What a model has to beat: the training mean, ridge, and the physical rule."""

import re
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from sklearn.base import clone
from sklearn.dummy import DummyRegressor
from sklearn.linear_model import RidgeCV
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

from skmix.compounds import MissingCompoundError
from skmix.domain import Splits, over_folds
from skmix.features import MixingRuleTransformer
from skmix.mixtures import MixtureTable
from skmix.models import BlendingRuleRegressor, lift_pure_values
from skmix.validation._out_of_fold import PredictFold

Array = NDArray[np.float64]
_RULE_NAMES = {
    "linear": "linear rule",
    "log": "log rule",
    "le_chatelier": "Le Chatelier's rule",
    "liaw": "ideal Liaw rule",
}
_COLDEST_FLASH_POINT_K = 150
MEAN = "training mean"


def all_baselines(
    model_rows: pd.DataFrame,
    table: MixtureTable,
    y: Array,
    target: str,
    pure_values: Any,
    splits: Splits,
) -> dict[str, pd.DataFrame]:
    """Return the out-of-fold rows of each baseline, on the model's folds."""
    ridge = make_pipeline(
        MixingRuleTransformer(), StandardScaler(), RidgeCV(np.logspace(-3, 4, 15))
    )
    baselines = {
        MEAN: _cross_validate(DummyRegressor(), np.zeros((len(y), 1)), y, splits),
        "ridge": _cross_validate(ridge, table, y, splits),
    }
    if pure_values is not None:
        name, rows = _physical_baseline(table, y, target, pure_values, splits)
        baselines[name] = rows
        if 0 < len(rows) < len(model_rows):
            baselines["model, on the same rows"] = model_rows.merge(rows[["split", "row"]])
    return baselines


def _physical_baseline(
    table: MixtureTable, y: Array, target: str, pure_values: Any, splits: Splits
) -> tuple[str, pd.DataFrame]:
    """Score the customary rule for the target on the blends whose pure values are all known."""
    rule = BlendingRuleRegressor(_customary_rule(target, y), pure_values=pure_values)
    is_scored = _covered_blends(rule, table, y)
    folds = {
        name: [(train[is_scored[train]], test[is_scored[test]]) for train, test in own]
        for name, own in splits.folds.items()
    }
    usable = {name: [fold for fold in own if len(fold[1])] for name, own in folds.items()}
    rows = _cross_validate(rule, table, y, Splits(usable))
    return f"{_RULE_NAMES[rule.rule]}, given pure values", rows


def _covered_blends(rule: BlendingRuleRegressor, table: MixtureTable, y: Array) -> Any:
    is_covered = table.n_components > 1
    while is_covered.any():
        try:
            clone(rule).fit(table.take(is_covered), y[is_covered])
            break
        except MissingCompoundError as error:
            is_covered &= ~table.holds(error.compounds)
        except ValueError:  # the rule does not apply, as with an oxidiser
            is_covered[:] = False
    return is_covered


def _customary_rule(target: str, y: Array) -> str:
    """Choose by the target's name and not by its errors, so that no choice needs validating."""
    words = set(re.findall(r"[a-z]+", target.lower()))
    if words & {"flash", "flashpoint", "fp"} and y.min() > _COLDEST_FLASH_POINT_K:
        return "liaw"
    if words & {"lfl", "ufl", "lel", "uel", "flammability", "explosive"} and y.min() > 0:
        return "le_chatelier"
    if "viscosity" in words and not words & {"log", "ln"} and y.min() > 0:
        return "log"
    return "linear"


def _cross_validate(estimator: Any, X: Any, y: Array, splits: Splits) -> pd.DataFrame:
    return over_folds("Baselines", PredictFold(estimator, X, y), splits, n_jobs=1)[0]


def with_pure_values(estimator: Any, pure_values: Any) -> Any | None:
    """Hand pure values to the blending rules that lack them; None if the model has no such rule."""
    parts = {"": estimator} | {f"{name}__": part for name, part in estimator.get_params().items()}
    missing = {
        f"{prefix}pure_values": pure_values
        for prefix, part in parts.items()
        if isinstance(part, BlendingRuleRegressor) and part.pure_values is None
    }
    return clone(estimator).set_params(**missing) if missing else None


def pure_values_of(table: MixtureTable, y: Array, given: Any) -> Any | None:
    """Return the pure values that were given, or else those of the pure rows, if there are any."""
    if given is not None:
        return given
    return lift_pure_values(table, y) if (table.n_components == 1).any() else None
