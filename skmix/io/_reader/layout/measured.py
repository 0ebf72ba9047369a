"""Find the column of a target, and tell it from a column of its units."""

import re

from skmix._utils.units import find_unit, is_unit
from skmix.io._reader.columns.column import Column
from skmix.io._reader.columns.table import Table
from skmix.io._reader.headers.amounts import as_amount
from skmix.io._reader.headers.words import as_identifier, has_word, is_note, tokens, word_set

UNIT_WORDS = word_set("unit units uom basis")
_NO_UNIT = re.compile(r"(?i)o?[a-z]\d?|[(\[].*[)\]]")


def get_target(table: Table, name: str) -> Column | None:
    """Find a target as any column, or else as the one result whose header starts with `name`."""
    start = tokens(name)
    longer = [
        column
        for column in table.columns
        if start and tokens(column.header)[: len(start)] == start
        if not has_word(column.header, "note")
        if not holds_units(column)
    ]
    return table.get(name) or (longer[0] if len(longer) == 1 else None)


def find_target(table: Table, name: str) -> Column:
    return get_target(table, name) or table.find(name, "the target")


def holds_units(column: Column) -> bool:
    """Whether the cells are units or bases. "C" is also methane, and "K" somebody's initial."""
    if as_identifier(column.header) or column.holds_numbers or not (cells := column.sample):
        return False
    if UNIT_WORDS.intersection(tokens(column.header)):
        return True
    # "OC" is a SMILES too, "OK" no kelvin and "P1" no poise.
    is_plain_text = is_note(column.header) or all(map(_NO_UNIT.fullmatch, cells))
    return not is_plain_text and all(is_measure(c) or find_unit(c) or is_unit(c) for c in cells)


def is_measure(text: str) -> bool:
    amount = as_amount(text)
    return amount is not None and amount.slot is None and bool(amount.basis or amount.scale)
