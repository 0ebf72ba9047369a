"""Measured values of pure compounds: taking them in, and finding those that a table needs."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from scipy.spatial import KDTree

from skmix._text import some_of
from skmix.compounds import MissingCompoundError
from skmix.features import canonical_index, without_repeats
from skmix.mixtures import (
    CONDITION_PREFIXES,
    MixtureTable,
    as_numbers,
    check_target,
    parse_mixtures,
)

Array = NDArray[np.float64]
_CONDITION_TOLERANCE = 1e-3


def lift_pure_values(X: Any, y: Any) -> pd.DataFrame:
    """Turn the pure rows of a data set into a `pure_values` argument.

    Cross-validation holds pure rows out like any other, so lift them first, and score blends only.

    Returns
    -------
    DataFrame
        Indexed by canonical SMILES: the conditions of `X`, then the value. Replicates are
        averaged. It is empty if no row is pure.

    Examples
    --------
    >>> X = [["C", None, 1, 0], ["C", "CCC", 0.5, 0.5], ["CCC", None, 1, 0]]
    >>> lift_pure_values(X, [5.0, 3.0, 2.1])["value"].to_dict()
    {'C': 5.0, 'CCC': 2.1}
    """
    table = parse_mixtures(X, "all")
    is_pure = table.n_components == 1
    pure, names = table.take(is_pure), list(table.condition_names)
    target = getattr(y, "name", None)
    if not (isinstance(target, str) and target) or target in names:
        target = "value"
    smiles = pd.Index(pure.compounds[pure.fractions.indices], dtype=object)
    rows = pd.DataFrame(pure.conditions, index=smiles, columns=names)
    rows[target] = check_target(y, len(table))[is_pure]
    means = rows.groupby([smiles, *names])[[target]].mean()
    return means.reset_index(names).rename_axis(None)


def read_pure_values(given: Any, conditions: Sequence[str], target: object) -> pd.DataFrame:
    """Bring a `pure_values` argument into the form that `lift_pure_values` returns."""
    if isinstance(given, Mapping):
        given = pd.Series(given, dtype=object)
    if isinstance(given, pd.Series):
        given = given.to_frame("value" if given.name in (None, *conditions) else given.name)
    if not isinstance(given, pd.DataFrame):
        raise ValueError(
            "pure_values must be a dict, or a pandas Series or DataFrame indexed by SMILES, got "
            f"{type(given).__name__}."
        )
    keys = [name for name in given.columns if name in conditions]
    rows = _as_floats(given[[*keys, _value_column(given, keys, target)]]).dropna()
    rows = without_repeats(rows.set_axis(canonical_index(rows, "pure_values")))
    if (
        clash := rows.iloc[:, :-1].reset_index(allow_duplicates=True).duplicated().to_numpy()
    ).any():
        raise ValueError(
            f"pure_values has differing values for {some_of(rows.index[clash].unique())}. Keep one "
            "of each, or give X and pure_values a column for the condition that sets them apart."
        )
    return rows


def look_up(pure: pd.DataFrame, table: MixtureTable, needed: NDArray[np.bool_]) -> Array:
    """Return the pure value behind each stored fraction; NaN for compounds that are not needed."""
    known = pd.Index(pure.index.unique(), dtype=object)
    codes, columns = known.get_indexer(table.compounds), table.fractions.indices
    if absent := table.compounds[needed & (codes < 0)].tolist():
        raise MissingCompoundError(
            f"There is no pure value for {some_of(absent)}. Give it in pure_values or as a pure "
            "training row. For flammability, declare what does not burn in inerts.",
            absent,
        )
    values = np.append(pure.iloc[:, -1].to_numpy(np.float64), np.nan)
    if pure.shape[1] == 1:
        return values[np.where(needed, codes, -1)][columns]

    names = pure.columns[:-1].tolist()
    conditions = table.conditions[:, [table.condition_names.index(name) for name in names]]
    wanted = np.column_stack([codes[columns], _relative_scale(conditions)[table.entry_rows]])
    measured = np.column_stack([known.get_indexer(pure.index), _relative_scale(pure[names])])
    usable = needed[columns] & np.isfinite(wanted).all(axis=1)
    matches = np.full(len(columns), len(pure))
    matches[usable] = KDTree(measured).query(
        wanted[usable], p=np.inf, distance_upper_bound=_CONDITION_TOLERANCE
    )[1]
    if (unmatched := np.flatnonzero(needed[columns] & (matches == len(pure)))).size:
        row, absent = table.entry_rows[unmatched[0]], table.compounds[columns[unmatched]].tolist()
        where = ", ".join(f"{k} = {v:g}" for k, v in zip(names, conditions[row], strict=True))
        raise MissingCompoundError(
            f"Row {row}: there is no pure value for {absent[0]} at {where}. Add one; or, if the "
            "values do not depend on these columns, give pure_values without them.",
            list(dict.fromkeys(absent)),
        )
    return values[matches]


def _value_column(given: pd.DataFrame, keys: list[str], target: object) -> Any:
    others = [name for name in given.columns if name not in keys]
    if unmatched := [name for name in others if str(name).lower().startswith(CONDITION_PREFIXES)]:
        raise ValueError(
            f"pure_values has the condition {some_of(map(repr, unmatched))}, but X does not. Add "
            "it to X, or keep only the values that apply and drop the column."
        )
    if target in others:
        return target
    if len(others) > 1:
        others = [name for name in others if not np.isnan(as_numbers(given[name])[0]).all()]
    if len(others) != 1:
        raise ValueError(
            "pure_values must have one numeric column besides the conditions, or one named like y; "
            f"it has {others}."
        )
    return others[0]


def _as_floats(given: pd.DataFrame) -> pd.DataFrame:
    columns = {}
    for name, cells in given.items():
        columns[str(name)], is_text = as_numbers(cells)
        if (faulty := cells[is_text | np.isinf(columns[str(name)])]).size:
            raise ValueError(
                f"pure_values, compound {faulty.index[0]}: {faulty.iloc[0]!r} is not a finite "
                "number. Leave out what is unknown."
            )
    return pd.DataFrame(columns, index=given.index)


def _relative_scale(conditions: Any) -> Array:
    """Map values so that a distance is a relative difference, whatever their sign."""
    return np.arcsinh(np.asarray(conditions, dtype=np.float64) * 1e9)
