"""Measured values of pure compounds, from a user's table or from the pure rows of the data."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import pandas as pd

from skmix._utils.errors import InputError
from skmix._utils.text import some_of
from skmix._utils.types import ByCompound, TargetLike
from skmix._utils.units import condition_quantity
from skmix.mixtures._columns import as_numbers
from skmix.mixtures._compound_table import CompoundTable, as_frame
from skmix.mixtures._inputs import check_target
from skmix.mixtures._parser import parse_mixtures
from skmix.mixtures._table import MixturesLike, MixtureTable

_SUBJECT = "pure_values"


def lift_pure_values(X: MixturesLike, y: TargetLike) -> pd.DataFrame:
    """Turn the pure rows of a data set into a `pure_values` argument.

    Cross-validation holds pure rows out like any other, so lift them first, and score blends only.

    Parameters
    ----------
    X : table of mixtures
        Its rows of one compound are taken, and the others ignored.
    y : array-like of shape (n_rows,)
        The measured values. A Series gives its name to the column of values.

    Returns
    -------
    DataFrame
        Indexed by canonical SMILES: the conditions of `X`, then the value. Replicates are
        averaged. It is empty if no row is pure.

    See Also
    --------
    skmix.BlendingRuleRegressor : Blends such values by a rule.

    Examples
    --------
    >>> X = [["C", None, 1, 0], ["C", "CCC", 0.5, 0.5], ["CCC", None, 1, 0]]
    >>> lift_pure_values(X, [5.0, 3.0, 2.1])["value"].to_dict()
    {'C': 5.0, 'CCC': 2.1}
    """
    table = parse_mixtures(X, "all")
    is_pure = table.is_pure
    pure, names = table.take(is_pure), list(table.condition_names)
    target = getattr(y, "name", None)
    if not (isinstance(target, str) and target) or target in names:
        target = "value"
    smiles = pd.Index(pure.compounds[pure.fractions.indices], dtype=object)
    rows = pd.DataFrame(pure.conditions, index=smiles, columns=names)
    rows[target] = check_target(y, len(table))[is_pure]
    means = rows.groupby([smiles, *names])[[target]].mean()
    return means.reset_index(names).rename_axis(None)


def pure_value_table(
    given: ByCompound,
    conditions: Sequence[str] = (),
    target: object = None,
    *,
    by_name: bool = False,
) -> CompoundTable:
    """Check a `pure_values` argument, and keep its one column of values.

    Of several numeric columns, the one named `target` is taken. Rows with a blank are left out.
    """
    frame = as_frame(given, _SUBJECT, conditions)
    keys = [name for name in frame.columns if name in conditions]
    frame = frame[[*keys, _value_column(frame, keys, target)]]
    is_blank = np.zeros(len(frame), dtype=bool)
    for _, cells in frame.items():
        numbers, is_text = as_numbers(cells)
        if (faulty := cells[is_text | np.isinf(numbers)]).size:
            raise InputError(
                f"{_SUBJECT}, compound {faulty.index[0]}: {faulty.iloc[0]!r} is not a finite "
                "number. Leave out what is unknown."
            )
        is_blank |= np.isnan(numbers)
    return CompoundTable.of(frame[~is_blank], _SUBJECT, conditions=conditions, by_name=by_name)


def gather_pure_values(
    given: ByCompound | None, table: MixtureTable, y: TargetLike | None, *, by_name: bool = False
) -> CompoundTable:
    """Return the pure values that were given, completed by the pure rows of the data."""
    names, target = table.condition_names, getattr(y, "name", None)
    if given is None:
        return pure_value_table(lift_pure_values(table, y), names)
    known = pure_value_table(given, names, target, by_name=by_name)
    # Values that hold at different conditions cannot stand in a table that ignores those.
    ignored = [k for k, name in enumerate(names) if name not in known.condition_names]
    if y is None or not table.is_pure.any() or np.ptp(table.conditions[:, ignored], axis=0).any():
        return known
    lifted = lift_pure_values(table, y).drop(known.compounds, errors="ignore")
    if lifted.empty:
        return known
    lifted = lifted[[*known.condition_names, lifted.columns[-1]]].set_axis(
        known.all_columns, axis=1
    )
    return known.extended(pure_value_table(lifted, names))


def _value_column(given: pd.DataFrame, keys: list[str], target: object) -> Any:
    others = [name for name in given.columns if name not in keys]
    if unmatched := [name for name in others if condition_quantity(str(name))]:
        raise InputError(
            f"pure_values has the condition {some_of(map(repr, unmatched))}, but X does not. Add "
            "it to X, or keep only the values that apply and drop the column."
        )
    if target in others:
        return target
    if len(others) > 1:
        others = [name for name in others if not np.isnan(as_numbers(given[name])[0]).all()]
    if len(others) != 1:
        raise InputError(
            "pure_values must have one numeric column besides the conditions, or one named like y; "
            f"it has {others}."
        )
    return others[0]
