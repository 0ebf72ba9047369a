"""What a model has to beat: a guess, a plain learner, a blending rule, and its own physics."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial
from itertools import compress
from typing import NamedTuple

import numpy as np
import pandas as pd
from sklearn.base import BaseEstimator, clone
from sklearn.dummy import DummyClassifier, DummyRegressor
from sklearn.ensemble import ExtraTreesClassifier
from sklearn.linear_model import RidgeCV
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

from skmix._folds import KEYS, Fold, Splits, predict_fold, run_folds
from skmix._inspect import Physics, describe
from skmix._utils.errors import InputError, MissingCompoundError
from skmix._utils.types import Array, Mask, Progress
from skmix._utils.units import KELVIN, convert
from skmix._utils.wording import Message
from skmix.features import MixingRuleTransformer
from skmix.mixtures import MixturesLike, MixtureTable, Target
from skmix.models import BlendingRuleRegressor
from skmix.validation._result import BASE_RATE, MEAN, MEDIAN, RIDGE, TREES
from skmix.validation._rows import Rows
from skmix.validation._scoring import ClassScoring, Scoring

# Where y states no unit, flash points that are all above this are taken to be in kelvin.
_COLDEST_FLASH_POINT_K = 150
_RIDGE_PENALTIES = np.logspace(-3, 4, 15)
_N_TREES, _MOST_ROWS_PER_TREE = 200, 2000


class Baseline(NamedTuple):
    """A baseline's out-of-fold rows, and the model's name on those rows, if they are fewer."""

    name: str
    rows: pd.DataFrame
    model_name: str = "model, on the same rows"


def statistical_baselines(
    data: Rows, splits: Splits, scoring: Scoring, progress: Progress | None
) -> list[Baseline]:
    """Cross-validate a guess that ignores X, and then a plain learner, on the model's folds."""
    table, no_inputs = _without_gaps(data.table), np.zeros((len(data.y), 1))
    # Ingredients without a structure have no descriptors, so each one is an input of its own.
    ids = table.compounds
    descriptors = None if table.has_structure.all() else pd.DataFrame(np.eye(len(ids)), ids)
    features = MixingRuleTransformer(descriptors=descriptors)
    run = partial(_cross_validate, splits=splits, is_used=~data.is_bound, progress=progress)
    if isinstance(scoring, ClassScoring):
        trees = ExtraTreesClassifier(_N_TREES, random_state=0)
        if len(table) > 2 * _MOST_ROWS_PER_TREE:
            trees.set_params(bootstrap=True, max_samples=_MOST_ROWS_PER_TREE / len(table))
        return [
            Baseline(BASE_RATE, run(DummyClassifier(), no_inputs, data.y)),
            Baseline(TREES, run(make_pipeline(features, trees), table, data.y)),
        ]
    ridge = make_pipeline(features, StandardScaler(), RidgeCV(_RIDGE_PENALTIES))
    mean = Baseline(MEAN, run(DummyRegressor(), no_inputs, data.y))
    if not scoring.is_skewed:
        return [mean, Baseline(RIDGE, run(ridge, table, data.y))]
    # A few large values pull a mean and a plain line away, which would make them easy to beat.
    median = Baseline(MEDIAN, run(DummyRegressor(strategy="median"), no_inputs, data.y))
    logs = np.log(data.y.where(~data.is_bound))
    rows = run(ridge, table, logs, evaluate=partial(_from_logarithms, logs.to_numpy()))
    return [mean, median, Baseline(RIDGE, rows.assign(observed=data.y.to_numpy()[rows["row"]]))]


def _from_logarithms(logs: Array, fold: Fold) -> pd.DataFrame:
    """Stay within the trained range, beyond which the exponential would explode."""
    return np.exp(predict_fold(fold).clip(logs[fold.train].min(), logs[fold.train].max()))


def _without_gaps(table: MixtureTable) -> MixtureTable:
    """Drop the conditions that have blanks, which only a model with its own imputer can use."""
    is_whole = np.asarray(np.isfinite(table.conditions).all(axis=0))
    names = tuple(compress(table.condition_names, is_whole))
    return replace(table, conditions=table.conditions[:, is_whole], condition_names=names)


def physics_baseline(physics: Physics, data: Rows, model_rows: pd.DataFrame) -> Baseline:
    """Score the physics alone on the model's held-out rows. It learns nothing, so has no refits."""
    rows = _as_held_out(physics.predict(data.X), model_rows)
    return Baseline(physics.name, rows, "model, where the physics applies")


def _as_held_out(predictions: Array, model_rows: pd.DataFrame) -> pd.DataFrame:
    own = predictions[model_rows["row"].to_numpy(np.intp)]
    return model_rows[KEYS].assign(prediction=own)[np.isfinite(own)]


def rule_baseline(
    data: Rows, pure_values: pd.DataFrame, splits: Splits, model_rows: pd.DataFrame
) -> tuple[list[Baseline], list[Message]]:
    """Score the customary rule on the blends whose pure values are known, or say why not."""
    target, y = Target.of(data.y), data.y
    name = _customary_rule(target, y.min())
    unit = (target.temperature_unit if name == "liaw" else None) or KELVIN
    if unit != KELVIN:
        y = Target("value", KELVIN.symbol, target.kind).label(convert(y, unit, KELVIN))
        kelvins = convert(pure_values.iloc[:, -1], unit, KELVIN).to_numpy()
        pure_values = pure_values.iloc[:, :-1].assign(value=kelvins)
    rule = BlendingRuleRegressor(name, pure_values=pure_values)
    try:
        fitted, is_covered = _fit_where_covered(rule, data.table, y, ~data.is_bound)
        if fitted is None:
            return [], []
        if name == "liaw":  # the only rule that learns from the blends
            rows = _cross_validate(rule, data.table, y, splits, is_covered)
        else:
            predictions = np.full(len(y), np.nan)
            predictions[is_covered] = fitted.predict(data.table.take(is_covered))
            rows = _as_held_out(predictions, model_rows)
    except InputError as error:  # the rule does not apply, as with an oxidiser
        return [], [(f"No comparison is made with the {name!r} blending rule. ", *error.parts)]
    for column in rows.columns.intersection(["observed", "prediction"]):
        rows[column] = convert(rows[column], KELVIN, unit)
    return [Baseline(f"{describe(fitted).name}, given pure values", rows)], []


def _fit_where_covered(
    rule: BaseEstimator, table: MixtureTable, y: pd.Series, is_measured: Mask
) -> tuple[BaseEstimator | None, Mask]:
    is_covered = is_measured & ~table.is_pure
    while is_covered.any():
        try:
            return clone(rule).fit(table.take(is_covered), y[is_covered]), is_covered
        except MissingCompoundError as error:
            if not (is_lacking := is_covered & table.holds(error.compounds)).any():
                raise
            is_covered &= ~is_lacking
    return None, is_covered


def _customary_rule(target: Target, lowest: float) -> str:
    """Choose by the kind of target and not by the errors, so that no choice needs validating."""
    if target.kind == "flash_point":
        is_temperature = target.temperature_unit or lowest > _COLDEST_FLASH_POINT_K
        return "liaw" if is_temperature else "linear"
    rules = {"lower_limit": "le_chatelier", "upper_limit": "le_chatelier", "viscosity": "log"}
    return rules.get(target.kind, "linear") if lowest > 0 else "linear"


def _cross_validate(
    estimator: BaseEstimator,
    X: MixturesLike,
    y: pd.Series,
    splits: Splits,
    is_used: Mask,
    evaluate: Callable[[Fold], pd.DataFrame] = predict_fold,
    progress: Progress | None = None,
) -> pd.DataFrame:
    folds = splits.within(is_used)
    with np.errstate(invalid="ignore"):  # RidgeCV divides 0 by 0 when it is fitted on one row
        return run_folds(
            estimator,
            X,
            y,
            folds,
            evaluate,
            stage="Fitting a baseline",
            n_jobs=1,
            progress=progress,
        ).rows
