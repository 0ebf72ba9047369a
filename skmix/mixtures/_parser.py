"""Check the cells of X, and build the parsed table."""

from collections.abc import Callable, Mapping, Sequence
from typing import Any, NoReturn

import numpy as np
import pandas as pd
from scipy.sparse import csr_array, issparse

from skmix._utils.errors import InputError
from skmix._utils.types import Array, Indices, Mask, Texts
from skmix.compounds import canonical_smiles, folded, id_of_name
from skmix.mixtures._columns import (
    as_numbers,
    category_names,
    condition_names,
    find_slots,
    has_slot_names,
    named_columns,
    solute_advice,
    solute_names,
)
from skmix.mixtures._table import FRACTION_PREFIXES, MixturesLike, MixtureTable, normalised

Columns = Mapping[str, pd.Series]

FRACTION_TOLERANCE = 0.02
MAX_SLOTS = 1000
_ROUNDING = 1e-12
_BASIS_ATTRIBUTE = "skmix_basis"


def parse_mixtures(
    X: MixturesLike,
    conditions: str | Sequence[str] | None = None,
    *,
    categories: Sequence[str] = (),
    numeric: Sequence[str] = (),
) -> MixtureTable:
    """Read a table of mixtures.

    Parameters
    ----------
    X : DataFrame, 2-D array, list of rows or MixtureTable
        A pandas or polars frame with ``smiles_1 … smiles_k`` and ``x_1 … x_k``, or rows of k
        SMILES, k mole fractions and then conditions. A frame may have mass fractions ``w_k``, a
        ``name_k`` where there is no structure, and solutes such as ``smiles_solute``. A
        `MixtureTable` is returned as it is.
    conditions : str, sequence of str or "all", default=None
        Numeric columns to use besides ``temperature…`` and ``pressure…``; any other is an error.
        A column of text that is named here is a category. ``"all"`` is for callers that only pass
        X on: it takes every numeric column, blanks too.
    categories : sequence of str, default=()
        Columns that are categories whatever their cells look like.
    numeric : sequence of str, default=()
        Columns that are conditions if X has them, even where all their cells are blank.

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
    columns = named_columns(X, [*declared, *categories])
    if not len(_first_column(columns)):
        raise InputError("X has no rows.")
    n_slots, basis = find_slots(columns)
    if n_slots > MAX_SLOTS:
        raise InputError(f"X has {n_slots:,} slots, and the limit is {MAX_SLOTS:,} components.")
    ingredients = _Ingredients(columns)
    amounts, found = _read_slots(columns, n_slots, FRACTION_PREFIXES[basis], ingredients)
    solutes = {name: _read_solute(name, ingredients) for name in solute_names(columns)}
    compounds, ranks = ingredients.sorted()
    indptr = np.arange(0, amounts.size + 1, n_slots, dtype=found.dtype)
    fractions = csr_array(
        (amounts.ravel(), ranks[found].ravel(), indptr), (len(amounts), len(compounds))
    )
    fractions.eliminate_zeros()
    # Summed in compound order, so that slot order cannot reach even the last bit.
    fractions.sum_duplicates()

    categories = [*categories, *category_names(columns, declared)]
    present = [name for name in numeric if name in columns]
    names = condition_names(
        columns, [*declared, *categories, *present], take_all=take_all or not has_slot_names(X)
    )
    names = tuple(name for name in names if name not in categories)
    table = MixtureTable(
        compounds,
        normalised(fractions),
        _read_conditions(columns, names, allow_blanks=take_all),
        names,
        basis=basis,
        stated_basis=basis,
        categories={name: _read_levels(columns, name) for name in categories},
        solutes={name: ranks[positions].astype(np.intp) for name, positions in solutes.items()},
    )
    is_pinned = isinstance(X, pd.DataFrame) and X.attrs.get(_BASIS_ATTRIBUTE) == basis
    if basis == "mole" or is_pinned or table.without_molar_mass():
        return table
    return table.in_basis("mole")


def pin_basis(X: Any) -> Any:
    """Return X such that any selection of its rows is read in the basis of the whole.

    Rows of mass fractions become mole fractions if all their molar masses are known, which may
    hold for a fold and not for the table. pandas keeps the mark when rows are selected.
    """
    has_masses = has_slot_names(X) and "w_1" in list(X.columns)
    if not has_masses or parse_mixtures(X, "all").basis == "mole":
        return X
    pinned = (
        X.copy(deep=False) if isinstance(X, pd.DataFrame) else pd.DataFrame(named_columns(X, ()))
    )
    pinned.attrs = {**pinned.attrs, _BASIS_ATTRIBUTE: "mass"}
    return pinned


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


def _first_column(columns: Columns) -> pd.Series:
    return next(iter(columns.values()))


class _Ingredients:
    """The ingredients of a table, numbered as they are met. Each spelling is read once."""

    def __init__(self, columns: Columns):
        self._columns = columns
        self._numbers: dict[str, int] = {}
        self._by_spelling: dict[tuple[Any, Any], int] = {}
        self._cells: dict[str, tuple[Indices, Texts]] = {}

    def is_filled(self, name: str) -> Mask:
        if name not in self._columns:
            return np.zeros(len(_first_column(self._columns)), dtype=bool)
        codes, texts = self._cells_of(name)
        return np.array([bool(str(text).strip()) for text in texts] + [False])[codes]

    def read(self, name: str, identify: Callable[[Any], str], rows: Mask | None = None) -> Indices:
        """Return the number of the ingredient in each of `rows`, by default all filled; else -1."""
        rows = self.is_filled(name) if rows is None else rows
        codes, texts = self._cells_of(name)
        numbers = np.full(len(texts) + 1, -1, dtype=np.int32)
        is_met = np.zeros(len(numbers), dtype=bool)
        is_met[codes[rows]] = True
        for code in np.flatnonzero(is_met).tolist():
            if (key := (identify, texts[code])) not in self._by_spelling:
                try:
                    ingredient = identify(texts[code])
                except InputError as error:
                    _refuse(self._columns, name, (codes == code) & rows, str(error), quote=False)
                self._by_spelling[key] = self._numbers.setdefault(ingredient, len(self._numbers))
            numbers[code] = self._by_spelling[key]
        del self._cells[name]
        return np.where(rows, numbers[codes], -1)

    def sorted(self) -> tuple[Texts, Indices]:
        """Return the ids in order, and each number's place among them; the last entry keeps -1."""
        ids = np.array(list(self._numbers), dtype=object)
        order = np.argsort(ids)
        return ids[order], np.append(np.argsort(order), -1).astype(np.int32)

    def _cells_of(self, name: str) -> tuple[Indices, Texts]:
        if name not in self._cells:
            codes, texts = pd.factorize(self._columns[name])
            self._cells[name] = (
                codes.astype(np.min_scalar_type(-len(texts) - 1)),
                np.asarray(texts, dtype=object),
            )
        return self._cells[name]


def _read_solute(name: str, ingredients: _Ingredients) -> Indices:
    try:
        return ingredients.read(name, canonical_smiles)
    except InputError as error:
        raise InputError(*error.parts, f" {solute_advice(name)}") from None


def _id_of_cell(cell: object) -> str:
    return id_of_name(str(cell))


def _read_slots(
    columns: Columns, n_slots: int, prefix: str, ingredients: _Ingredients
) -> tuple[Array, Indices]:
    """Return, as rows × slots, each fraction and the number of its ingredient, or -1."""
    total = np.zeros(len(_first_column(columns)))
    amounts = np.empty((len(total), n_slots))
    found = np.full(amounts.shape, -1, dtype=np.int32 if amounts.size < 2**31 else np.int64)
    for k, (x, numbers) in enumerate(zip(amounts.T, found.T, strict=True), start=1):
        has_smiles = ingredients.is_filled(f"smiles_{k}")
        is_named = ~has_smiles & ingredients.is_filled(f"name_{k}")
        before = total if k == n_slots else None
        x[:] = _read_fractions(columns, k, f"{prefix}_{k}", has_smiles, is_named, before)
        total += x
        kinds = (f"smiles_{k}", canonical_smiles, has_smiles), (f"name_{k}", _id_of_cell, is_named)
        for name, identify, is_filled in kinds:
            if (is_present := is_filled & (x > 0)).any():
                np.copyto(numbers, ingredients.read(name, identify, is_present), where=is_present)
    _check_totals(columns, [f"{prefix}_{k}" for k in range(1, n_slots + 1)], total)
    return amounts, found


def _read_fractions(
    columns: Columns, k: int, name: str, has_smiles: Mask, is_named: Mask, before: Array | None
) -> Array:
    """Check one slot's fractions. The last slot's, if all are blank, make `before` up to 1."""
    is_empty = ~(has_smiles | is_named)
    x = _read_numbers(columns, name) if name in columns else np.full(len(is_empty), np.nan)
    if before is not None and np.isnan(x).all():
        remainder = 1 - before
        return np.where(is_empty | (remainder < _ROUNDING), 0.0, remainder)
    if (blank := np.isnan(x) & has_smiles).any():
        _refuse(columns, name, blank, f"'smiles_{k}' has a compound but no fraction", quote=False)
    if (invalid := (x < -_ROUNDING) | np.isinf(x)).any():
        _refuse(columns, name, invalid, "a fraction must be between 0 and 1")
    if not (is_held := x >= _ROUNDING).all():
        x = np.where(is_held, x, 0.0)
    if (orphan := is_empty & is_held).any():
        column, what = (
            (f"smiles_{k}", "SMILES") if f"smiles_{k}" in columns else (f"name_{k}", "name")
        )
        _refuse(columns, column, orphan, f"the {what} is empty, but {name!r} is {x[orphan][0]:g}")
    return x


def _read_numbers(columns: Columns, name: str) -> Array:
    numbers, unreadable = as_numbers(columns[name])
    if unreadable.any():
        _refuse(columns, name, unreadable, "this is not a number")
    return numbers


def _read_conditions(columns: Columns, names: Sequence[str], *, allow_blanks: bool) -> Array:
    values = np.empty((len(_first_column(columns)), len(names)))
    for name, column in zip(names, values.T, strict=True):
        column[:] = _read_numbers(columns, name)
        if not allow_blanks and not np.isfinite(column).all():
            _refuse(columns, name, ~np.isfinite(column), "a condition must be a finite number")
    return values


def _read_levels(columns: Columns, name: str) -> Texts:
    codes, cells = pd.factorize(columns[name].astype(object))
    levels = np.array([*(folded(str(cell)) for cell in cells), ""], dtype=object)[codes]
    if (blank := levels == "").any():
        _refuse(columns, name, blank, "a category must not be blank", quote=False)
    return levels


def _check_totals(columns: Columns, fractions: Sequence[str], total: Array) -> None:
    tolerance = FRACTION_TOLERANCE + _ROUNDING
    wrong = np.flatnonzero((total < 1 - tolerance) | (total > 1 + tolerance))
    if wrong.size:
        names = [repr(name) for name in fractions if name in columns]
        summed = " + ".join(names if len(names) < 4 else [names[0], "…", names[-1]])
        advice = (
            "If these are percentages, divide them by 100."
            if total[wrong[0]] > 2
            else "Check for a mistyped or missing component."
        )
        raise InputError(
            f"Fractions must add up to 1, but {wrong.size:,} of {total.size:,} rows do not (first: "
            f"row {name_row(_first_column(columns), wrong[0])}, columns {summed} = "
            f"{total[wrong[0]]:g}). {advice}"
        )


def name_row(column: Any, position: int) -> str:
    """Name a row by its position, counted from 0, and by its index label if that differs."""
    label = column.index[position] if isinstance(column, pd.Series) else position
    return f"{position}" if str(label) == str(position) else f"{position} (index {label})"


def _refuse(
    columns: Columns,
    name: str,
    faulty: Mask,
    cause: str,
    *,
    quote: bool = True,
) -> NoReturn:
    rows = np.flatnonzero(faulty)
    cell = columns[name].iloc[rows[0]]
    found = f" (found {cell!r})" if isinstance(cell, str) else f" (found {cell})"
    others = f" {rows.size:,} of {faulty.size:,} rows have this fault." if rows.size > 1 else ""
    raise InputError(
        f"Row {name_row(columns[name], rows[0])}, column {name!r}: {cause}{found if quote else ''}."
        f"{others}"
    )
