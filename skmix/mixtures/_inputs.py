"""How an estimator takes in X and y."""

from collections.abc import Collection
from typing import Any, Literal, get_args

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from sklearn.base import BaseEstimator
from sklearn.utils import Tags
from sklearn.utils.validation import check_is_fitted, column_or_1d, validate_data

from skmix._utils.errors import InputError, MissingCompoundError
from skmix._utils.text import some_of
from skmix._utils.types import TargetLike
from skmix._utils.units import condition_quantity
from skmix._utils.wording import Named
from skmix.mixtures._columns import as_numbers, has_slot_names, solute_advice
from skmix.mixtures._parser import name_row, parse_mixtures
from skmix.mixtures._schema import TableSchema
from skmix.mixtures._table import MixturesLike, MixtureTable
from skmix.mixtures._target import Target

# An estimator lists in `table_features` what it uses besides structures, mole fractions and
# numeric conditions. Everything else is refused, so that no part of a row is ignored.
TableFeature = Literal["structureless", "mass_fractions", "categories", "solutes"]
ALL_TABLE_FEATURES: frozenset[TableFeature] = frozenset(get_args(TableFeature))


def fit_table(estimator: BaseEstimator, X: MixturesLike) -> MixtureTable:
    """Parse the training table with the estimator's `conditions`, and record its `schema_`.

    An estimator without that parameter takes any numeric column, and leaves the check to the
    estimators that it holds.
    """
    declared = getattr(estimator, "conditions", "all")
    if hasattr(estimator, "conditions") and isinstance(declared, str):
        declared = [declared]
    table = usable_by(estimator, parse_mixtures(X, declared))
    if not isinstance(X, MixtureTable):
        validate_data(estimator, X, skip_check_array=True)
    vars(estimator).pop("drift_", None)
    estimator.schema_ = TableSchema.of(table)
    estimator.condition_names_ = table.condition_names
    return table


def fitted_table(estimator: BaseEstimator, X: MixturesLike) -> MixtureTable:
    """Parse a table for a fitted estimator, in its training basis, conditions and units.

    The number of slots and the order of the columns are free to differ from training.
    """
    check_is_fitted(estimator)
    schema, is_strict = estimator.schema_, hasattr(estimator, "conditions")
    declared: Any = schema.condition_names
    if has_slot_names(X):  # a temperature or pressure is found by itself, in any unit
        declared = (
            [name for name in declared if not condition_quantity(name)] if is_strict else "all"
        )
    parsed = parse_mixtures(
        X, declared, categories=list(schema.levels), numeric=schema.condition_names
    )
    table = usable_by(estimator, parsed)
    if (drift := getattr(estimator, "drift_", None)) is not None:
        drift.check(table)
    return schema.conform(table, is_strict=is_strict)


def usable_by(estimator: object, table: MixtureTable) -> MixtureTable:
    """Return the table, or refuse by name what the estimator could only ignore."""
    features: Collection[TableFeature] = getattr(estimator, "table_features", ())
    owner = type(estimator).__name__
    if "structureless" not in features and (named := table.compounds[~table.has_structure]).size:
        raise MissingCompoundError(
            f"{owner} needs a structure for ", Named.of(named), ".", compounds=named
        )
    solutes = [] if "solutes" in features else table.filled_solutes
    if unused := ([] if "categories" in features else list(table.categories)) + solutes:
        raise InputError(
            f"{owner} cannot take the column {some_of(map(repr, unused))} into account. Leave it "
            "out if it does not matter, or use a model on MixingRuleTransformer, such as GA-MLR.",
            *(f" {solute_advice(name)}" for name in solutes[:1]),
        )
    return table if "mass_fractions" in features else table.in_basis("mole")


def check_target(y: TargetLike | None, n_rows: int) -> NDArray[np.float64]:
    """Return `y` as finite floats, one per row, or say which value is not."""
    if y is None:
        raise InputError("This estimator requires y to be passed, but the target y is None.")
    cells = y if isinstance(y, pd.Series) else pd.Series(column_or_1d(y, warn=True))
    if len(cells) != n_rows:
        raise InputError(f"X has {n_rows:,} rows, but y has {len(cells):,} values.")
    values = as_numbers(cells)[0]
    faulty = np.flatnonzero(~np.isfinite(values))
    if faulty.size:
        name = getattr(y, "name", None) or "y"
        if Target.of(cells).kind == "class" and faulty.size == n_rows:
            raise InputError(
                f"The target {name!r} holds text, such as {cells.iloc[0]!r}, and a regressor needs "
                "numbers. For classes, use MixtureClassifier."
            )
        raise InputError(
            f"Row {name_row(cells, faulty[0])}, target {name!r}: the value is missing or not a "
            f"finite number (found {cells.iloc[faulty[0]]}; NaN, inf or text in {faulty.size:,} of "
            f"{n_rows:,} rows). Fill in these values, or remove their rows."
        )
    return values


def named_target(y: TargetLike | None, X: object, n_rows: int) -> pd.Series:
    """Check `y`, index it like `X`, and keep its name and its `Target`."""
    index = X.index if isinstance(X, pd.DataFrame) else None
    values = pd.Series(check_target(y, n_rows), index)
    return Target.of(y).label(values) if getattr(y, "name", None) else values


def set_mixture_tags(tags: Tags) -> Tags:
    """Tell scikit-learn that an estimator takes text, and empty slots."""
    tags.input_tags.string = True
    tags.input_tags.allow_nan = True
    if tags.transformer_tags is not None:
        tags.transformer_tags.preserves_dtype = []
    return tags
