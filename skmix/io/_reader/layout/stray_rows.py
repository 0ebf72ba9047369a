"""Rows among the data that are none: a second header, the heading of a block, or totals."""

import re
from collections.abc import Iterable
from functools import partial

import numpy as np

from skmix._utils.errors import InputError
from skmix._utils.text import some_of
from skmix._utils.types import Mask
from skmix._utils.units import find_unit, is_unit, split_unit
from skmix._utils.wording import Option
from skmix.handbook import kind_of, known_compounds
from skmix.io._reader.columns.column import NO_VALUE, Column, looks_numeric
from skmix.io._reader.columns.table import Table, is_known_header
from skmix.io._reader.faults import Fault, faults_where, name_rows
from skmix.io._reader.headers.amounts import as_compound, is_balance
from skmix.io._reader.headers.words import is_variable, word_set
from skmix.io._reader.layout.roles import Layout, Roles
from skmix.io._reader.request import Request

_TOTALS = word_set("total total: totals subtotal sum sum: summe average mean median mittelwert") | {
    "grand total"
}


def refuse_headings(table: Table, roles: Roles, request: Request) -> None:
    """Stop at a line that changes the meaning of the rows below it."""
    amounts = roles.layout.fractions
    numeric = [
        column
        for column in roles.numeric_columns
        if not column.is_numeric_dtype and (column.holds_numbers or column in amounts)
    ]
    has_no_number = np.full(len(table), bool(numeric))
    for column in numeric:
        if has_no_number.any():
            has_no_number &= np.isnan(table.numbers(column).values)
    if not has_no_number.any():
        return
    n_filled = np.sum([~column.is_blank for column in table.columns], axis=0)
    has_data_below = np.arange(len(table)) < np.flatnonzero(~has_no_number).max(initial=0)
    is_alone = has_no_number & has_data_below & (n_filled == 1)
    _refuse_stated_condition(table, is_alone)
    _refuse_second_header(table, has_no_number, numeric, amounts)
    if not request.options.skip_faulty_rows:
        _refuse_block_headings(table, is_alone, roles.layout, request)


def _refuse_second_header(
    table: Table, has_no_number: Mask, numeric: list[Column], amounts: list[Column]
) -> None:
    is_header = np.zeros(len(table), dtype=bool)
    for column in table.columns:
        test = _is_heading if column in numeric else column.header.__eq__
        is_header |= column.where(test, has_no_number & ~column.is_blank)
    if len(amounts) > 1:  # other names over the columns of the wide layout
        words = [c.where(_may_name, has_no_number & c.is_filled) for c in amounts]
        differ = amounts[0].text_on(has_no_number) != amounts[1].text_on(has_no_number)
        is_header[has_no_number] |= np.all(words, axis=0)[has_no_number] & differ
    if (lines := np.flatnonzero(is_header)[:1]).size:
        cells = [text for column in table.columns for text in column.text_on(lines) if text]
        raise InputError(
            f"Row {table.row_numbers[lines[0]]} is a second header ({some_of(map(repr, cells))}). "
            "Give each table a file or sheet of its own, or give them the same columns."
        )


def _refuse_stated_condition(table: Table, is_alone: Mask) -> None:
    """A line such as "T = 313.15 K" is never left out, since it sets a condition."""
    for column in table.columns:
        if (lines := np.flatnonzero(column.where(_states_a_setting, is_alone))).size:
            raise InputError(
                f"Row {table.row_numbers[lines[0]]} states a condition for the rows below it "
                f"({column.text_on(lines)[0]!r}). Give the condition a column of its own."
            )


def _refuse_block_headings(table: Table, is_alone: Mask, layout: Layout, request: Request) -> None:
    """A line such as "open cup" may set a condition too. One over all rows is a title."""
    for column in table.columns:
        is_heading = partial(
            _heads_a_block, column=column, table=table, layout=layout, request=request
        )
        lines = np.flatnonzero(column.where(is_heading, is_alone & column.is_filled))
        if lines.max(initial=0) > 0:
            found = some_of(map(repr, column.text_on(lines)))
            skip = (
                " or, if it does not matter, go on without them (",
                Option("skip_faulty_rows", True),
                ")",
            )
            raise InputError(
                f"{column} has headings over blocks of rows ({found} in "
                f"{name_rows(table.row_numbers[lines])}). Put what they say in a column of its own",
                *((", or delete them",) if "skip_faulty_rows" in request.lacking else skip),
                ".",
            )


def _heads_a_block(
    text: str, column: Column, table: Table, layout: Layout, request: Request
) -> bool:
    """Tell a heading from the start of a row that was never filled in."""
    if column is layout.mixture_id or looks_numeric(text) or is_balance(text) or text[0] in "=#":
        return False
    if is_variable(text) or column.holds_numbers:
        return True
    if column not in layout.components:
        is_id = bool(re.fullmatch(r"\w*\W?\d+\w?", text))
        return column is table.columns[0] and not is_id
    names = request.name_table
    kind = kind_of(column.sample, names)
    is_ingredient = request.is_structureless(text) or known_compounds([text], kind, names)
    return bool(layout.fractions) and not is_ingredient


def _states_a_setting(text: str) -> bool:
    quantities = re.findall(r"(?<![\w.])\d[\d.,]*\s*(°?\s*[^\W\d]+)", text)
    return bool(re.search(r"\s=\s*\d|^\w{1,2}(/\S+)?=\d", text)) or any(map(find_unit, quantities))


def total_rows(table: Table, naming: Iterable[Column]) -> list[Fault]:
    """Find rows of totals, which would pass for one more mixture or ingredient."""
    every_row = np.ones(len(table), dtype=bool)
    return [
        fault
        for column in dict.fromkeys([table.columns[0], *naming])
        if not column.is_numeric_dtype
        for fault in faults_where(
            column.is_one_of(_TOTALS, every_row), column, "this is a row of totals; delete it"
        )
    ]


def _may_name(text: str) -> bool:
    return bool(re.search(r"[^\W\d]{2}", text)) and not (is_balance(text) or text[0] in "=#")


def _is_heading(text: str) -> bool:
    if text.lower() in NO_VALUE or len(text) == 1 or re.match(r"[=#]|\W*\d", text):
        return False
    is_worded = (
        is_known_header(text, ()) or is_unit(text) or split_unit(text)[1] or as_compound(text)[1]
    )
    return bool(is_worded) and not is_balance(text)
