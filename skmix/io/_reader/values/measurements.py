"""The conditions, and the units and codes that they have in common with targets."""

import re

import numpy as np
import pandas as pd

from skmix._utils.types import Array, Mask
from skmix._utils.units import Unit, condition_quantity, convert, find_unit, split_unit
from skmix._utils.wording import Message
from skmix.compounds import folded
from skmix.io._reader.columns.column import Column
from skmix.io._reader.columns.table import Table
from skmix.io._reader.faults import Fault, faults_of, faults_where
from skmix.io._reader.layout.assign import header_unit
from skmix.io._reader.layout.roles import Condition, Roles
from skmix.io._reader.values.mixtures import Mixtures

_MISSING_CODES = (-99999, -9999, -999.9, -999, 999, 9999, 99999)
_CODE_DISTANCE = 3  # a code is one only if no real value of its sign comes within this factor


def stated_unit(column: Column) -> str:
    """The unit in the header; one of temperature or pressure however it is spelt."""
    bracketed = re.search(r"[(\[]([^,()\[\]]+)[^(\[]*$", column.header)
    stated = split_unit(column.header)[1]
    known = find_unit(stated or (bracketed[1] if bracketed else ""))
    return known.symbol if known else stated


def is_missing_code(values: Array) -> Mask:
    is_code = np.isin(values, _MISSING_CODES)
    if is_code.any() and len(real := values[~is_code & ~np.isnan(values)]):
        reach = np.where(values < 0, -real.min(), real.max())
        return is_code & (_CODE_DISTANCE * reach < np.abs(values))
    return is_code & (values < 0)


def code_faults(column: Column, lines: Mask, advice: Message = ()) -> list[Fault]:
    def cause(cell: str) -> Message:
        return f"{cell} looks like a code for a missing value", *advice

    return faults_of("code", lines, column, column.text_on(lines), cause)


def converted(
    values: Array, units: Column, wanted: str, *, has_default: bool, default: Unit | None = None
) -> tuple[Array, list[Fault]]:
    """Bring each row to the `wanted` unit. A blank unit is the header's, if it has one."""
    values, failed = values.copy(), np.zeros(len(values), dtype=bool)
    target = find_unit(wanted)
    for code, lines in pd.Series(units.codes).groupby(units.codes).indices.items():
        text = units.texts[code]
        source = find_unit(text) if text else default
        if source and target and source.quantity == target.quantity:
            values[lines] = convert(values[lines], source, target)
        elif text.replace(" ", "") != wanted.replace(" ", "") and (text or not has_default):
            failed[lines] = ~np.isnan(values[lines])

    def cause(cell: str) -> Message:
        return (f"{cell!r} cannot be converted to {wanted!r}; give every row in one unit",)

    return values, faults_of("unit", failed, units, units.text_on(failed), cause)


def read_condition(
    table: Table, roles: Roles, mixtures: Mixtures, condition: Condition
) -> tuple[np.ndarray, list[Fault]]:
    """Return each mixture's number in the unit of X or, for a column of text, its category."""
    column = condition.column
    numbers = table.numbers(column)
    is_physical = condition.unit or condition_quantity(condition.name)
    if not (is_physical or column.holds_numbers) and np.isnan(numbers.values).all():
        keys = [folded(text).removesuffix(".") for text in column.texts]
        levels = pd.factorize(np.array(keys, dtype=object))[0]
        counts = pd.Series(np.bincount(column.codes, minlength=len(levels)))
        spellings = column.texts[counts.groupby(levels).idxmax()]
        shared, faults = mixtures.shared(
            column, np.where(column.is_blank, np.nan, levels[column.codes])
        )
        faults += faults_where(np.isnan(shared)[mixtures.of_line], column, "the cell is empty")
        return spellings[np.nan_to_num(shared, nan=-1).astype(np.intp)], faults
    is_code = is_missing_code(numbers.exact) & (numbers.values < 0)
    values, faults = numbers.exact, code_faults(column, is_code)
    own, wanted = header_unit(column), condition.unit
    if units := roles.units.get(column):
        symbol = wanted.symbol if wanted else stated_unit(column) or next(iter(units.sample))
        values, unconverted = converted(values, units, symbol, has_default=bool(own), default=own)
        faults += unconverted
    elif own and wanted:
        values = convert(values, own, wanted)
    shared, differing = mixtures.shared(column, values)
    faulty = np.isnan(values) & (~column.is_blank | np.isnan(shared)[mixtures.of_line])
    return shared, [*column.number_faults(numbers, faulty), *faults, *differing]
