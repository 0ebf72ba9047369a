"""Check the cells of X, and build the parsed table."""

from collections.abc import Mapping, Sequence
from typing import Any, NoReturn

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from scipy.sparse import csr_array, issparse

from skmix.compounds import canonical_smiles
from skmix.mixtures._columns import (
    as_numbers,
    condition_names,
    count_slots,
    has_slot_names,
    named_columns,
)
from skmix.mixtures._table import MixtureTable

FRACTION_TOLERANCE = 0.02
MAX_SLOTS = 1000
_ROUNDING = 1e-12


def parse_mixtures(X: Any, conditions: str | Sequence[str] | None = None) -> MixtureTable:
    """Read a table of mixtures.

    Parameters
    ----------
    X : DataFrame, 2-D array, list of rows or MixtureTable
        A pandas or polars frame with ``smiles_1 … smiles_k`` and ``x_1 … x_k``, or rows of k
        SMILES, k mole fractions and then conditions. A `MixtureTable` is returned as it is.
    conditions : str, sequence of str or "all", default=None
        Numeric columns to use besides ``temperature…`` and ``pressure…``; any other is an error.
        ``"all"`` is for callers that only pass X on: it takes every numeric column, blanks too.

    Examples
    --------
    >>> table = parse_mixtures([["O", "OCC", 0.25, 0.75]])
    >>> table.compounds.tolist(), table.fractions.toarray()
    (['CCO', 'O'], array([[0.75, 0.25]]))
    """
    if isinstance(X, MixtureTable):
        return X
    take_all = isinstance(conditions, str) and conditions == "all"
    given = [conditions] if isinstance(conditions, str) else conditions
    declared = [] if take_all or given is None else [str(name) for name in given]
    columns = named_columns(X, declared)
    if not len(columns["smiles_1"]):
        raise ValueError("X has no rows.")
    n_slots = count_slots(columns)
    if n_slots > MAX_SLOTS:
        raise ValueError(f"X has {n_slots:,} slots, and the limit is {MAX_SLOTS:,} components.")
    compounds, fractions = _read_slots(columns, n_slots)
    names = condition_names(columns, declared, take_all=take_all or not has_slot_names(X))
    values = np.empty((fractions.shape[0], len(names)))
    for name, column in zip(names, values.T, strict=True):
        column[:] = _read_numbers(columns, name)
        if not take_all and not np.isfinite(column).all():
            _refuse(columns, name, ~np.isfinite(column), "a condition must be a finite number")
    return MixtureTable(compounds, fractions, values, names)


def is_mixture_table(X: Any) -> bool:
    """Tell a table of mixtures from plain numeric X, without checking its cells."""
    if isinstance(X, MixtureTable) or has_slot_names(X):
        return True
    if issparse(X) or any(isinstance(name, str) for name in getattr(X, "columns", ())):
        return False
    rows = np.asarray(X[:1] if isinstance(X, list | tuple) else X)
    if rows.ndim != 2 or rows.dtype.kind not in "OU":
        return False
    return any(isinstance(cell, str) and cell[:1] not in "+-.0123456789" for cell in rows[:1].flat)


def _read_slots(
    columns: Mapping[str, pd.Series], n_slots: int
) -> tuple[NDArray[np.object_], csr_array]:
    n_rows = len(columns["smiles_1"])
    positions: dict[str, int] = {}
    by_spelling: dict[Any, int] = {}
    entries, total = [], np.zeros(n_rows)
    for k in range(1, n_slots + 1):
        codes, texts = pd.factorize(columns[f"smiles_{k}"])
        texts = np.asarray(texts, dtype=object)
        is_empty = np.array([not str(text).strip() for text in texts] + [True])[codes]
        x = _read_fractions(columns, k, is_empty, remainder=1 - total if k == n_slots else None)
        total += x
        rows = np.flatnonzero(x)
        slot_positions = np.zeros(len(texts), dtype=np.int32)
        for code in pd.unique(codes[rows]).tolist():
            if (text := texts[code]) not in by_spelling:
                try:
                    by_spelling[text] = positions.setdefault(canonical_smiles(text), len(positions))
                except ValueError as error:
                    faulty = (codes == code) & (x > 0)
                    _refuse(columns, f"smiles_{k}", faulty, str(error), quote=False)
            slot_positions[code] = by_spelling[text]
        entries.append((x[rows], rows.astype(np.int32), slot_positions[codes[rows]]))
    _check_totals(columns, n_slots, total)

    compounds = np.array(list(positions), dtype=object)
    order = np.argsort(compounds)
    x, rows, found = (np.concatenate(part) for part in zip(*entries, strict=True))
    ranks = np.argsort(order).astype(np.int32)
    fractions = csr_array((x, (rows, ranks[found])), shape=(n_rows, len(compounds)))
    fractions.sum_duplicates()
    # Summed again in compound order, so that slot order cannot reach even the last bit.
    fractions.data /= np.repeat(fractions.sum(axis=1), np.diff(fractions.indptr))
    return compounds[order], fractions


def _read_fractions(
    columns: Mapping[str, pd.Series],
    k: int,
    is_empty: NDArray[np.bool_],
    remainder: NDArray[np.float64] | None,
) -> NDArray[np.float64]:
    name = f"x_{k}"
    x = _read_numbers(columns, name) if name in columns else np.full(len(is_empty), np.nan)
    if remainder is not None and np.isnan(x).all():
        return np.where(is_empty | (remainder < _ROUNDING), 0.0, remainder)
    if (blank := np.isnan(x) & ~is_empty).any():
        _refuse(columns, name, blank, f"'smiles_{k}' has a compound but no fraction", quote=False)
    x = np.where(np.isnan(x), 0.0, x)
    if (invalid := (x < -_ROUNDING) | np.isinf(x)).any():
        _refuse(columns, name, invalid, "a fraction must be between 0 and 1")
    x[x < _ROUNDING] = 0.0
    if (orphan := is_empty & (x > 0)).any():
        cause = f"the SMILES is empty, but {name!r} is {x[orphan][0]:g}"
        _refuse(columns, f"smiles_{k}", orphan, cause)
    return x


def _read_numbers(columns: Mapping[str, pd.Series], name: str) -> NDArray[np.float64]:
    numbers, unreadable = as_numbers(columns[name])
    if unreadable.any():
        _refuse(columns, name, unreadable, "this is not a number")
    return numbers


def _check_totals(
    columns: Mapping[str, pd.Series], n_slots: int, total: NDArray[np.float64]
) -> None:
    wrong = np.flatnonzero(np.abs(total - 1) > FRACTION_TOLERANCE + _ROUNDING)
    if wrong.size:
        names = [repr(f"x_{k}") for k in range(1, n_slots + 1) if f"x_{k}" in columns]
        summed = " + ".join(names if len(names) < 4 else [names[0], "…", names[-1]])
        advice = (
            "If these are percentages, divide them by 100."
            if total[wrong[0]] > 2
            else "Check for a mistyped or missing component."
        )
        raise ValueError(
            f"Fractions must add up to 1, but {wrong.size:,} of {total.size:,} rows do not (first: "
            f"row {name_row(columns['smiles_1'], wrong[0])}, columns {summed} = "
            f"{total[wrong[0]]:g}). {advice}"
        )


def name_row(column: Any, position: int) -> str:
    """Name a row by its position, counted from 0, and by its index label if that differs."""
    label = column.index[position] if isinstance(column, pd.Series) else position
    return f"{position}" if str(label) == str(position) else f"{position} (index {label})"


def _refuse(
    columns: Mapping[str, pd.Series],
    name: str,
    faulty: NDArray[np.bool_],
    cause: str,
    *,
    quote: bool = True,
) -> NoReturn:
    rows = np.flatnonzero(faulty)
    cell = columns[name].iloc[rows[0]]
    found = f" (found {cell!r})" if isinstance(cell, str) else f" (found {cell})"
    others = f" {rows.size:,} of {faulty.size:,} rows have this fault." if rows.size > 1 else ""
    raise ValueError(
        f"Row {name_row(columns[name], rows[0])}, column {name!r}: {cause}{found if quote else ''}."
        f"{others}"
    )
