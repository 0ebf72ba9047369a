"""The layout with one column per compound: which headers are compounds."""

import re

import numpy as np

from skmix.compounds import folded
from skmix.handbook import kind_of, known_compounds
from skmix.io._reader.columns.column import Column
from skmix.io._reader.columns.table import Table
from skmix.io._reader.headers.amounts import Amount, as_amount, as_compound, is_balance
from skmix.io._reader.headers.words import (
    has_word,
    is_prediction,
    is_result,
    may_be_a_name,
    only_describes,
)
from skmix.io._reader.layout.measured import find_target
from skmix.io._reader.layout.roles import Layout, Slot
from skmix.io._reader.request import Request

Headings = dict[Column, tuple[str, Amount | None]]

_SURELY_PERCENT = 1.5
_ROUNDING = 1e-9
_OVERSHOOT = 1.1  # a column that fills the gap to the total may overshoot it by rounding


def find_wide(table: Table, free: list[Column], request: Request) -> Layout | None:
    """Return the wide layout, if headers name compounds.

    A header that does not resolve still counts where its column looks like a part of the mixture,
    so that a misspelt compound is reported and not dropped.
    """
    options, training = request.options, request.training
    if options.fractions:
        named = [table.find(name or "", "amounts") for name in options.fractions]
        headings = {column: _heading(column, request) for column in named}
        texts = [text for text, _ in headings.values()]
        kind, found = options.kind or kind_of(texts, request.name_table) or "name", set(headings)
    else:
        headings = {c: _heading(c, request) for c in free if _may_hold_amounts(c, request)}
        kind, found = _most_resolved(headings, request)
        found |= _also_amounts(table, headings, found, request)
    slots = [Slot(text, column) for column, (text, _) in headings.items() if column in found]
    has_column = folded(training.balance or "") in {folded(str(slot.compounds)) for slot in slots}
    balance = training.balance if training.layout == "wide" and not has_column else None
    return Layout(slots, header_kind=kind, balance=balance) if slots else None


def _heading(column: Column, request: Request) -> tuple[str, Amount | None]:
    is_listed = request.name_table.get(column.header) or request.is_structureless(column.header)
    return (column.header, None) if is_listed else as_compound(column.header)


def _may_hold_amounts(column: Column, request: Request) -> bool:
    subject, wording = _heading(column, request)
    if request.name_table.get(subject) or request.is_structureless(subject):
        return True
    if not subject or as_amount(column.header) or only_describes(subject) or is_prediction(subject):
        return False
    if column.label in (request.training.ignore or ()) or subject == "c":
        return False
    if wording or column.holds_numbers or not column.sample:
        return True
    return any(is_balance(cell) or cell[0] in "=#" or _has_unit(cell) for cell in column.sample)


def _has_unit(cell: str) -> bool:
    match = re.fullmatch(r"[\d.,]+ ?([a-z]\D*)", cell)
    return bool(match and (as_amount(match[1]) or Amount()).basis)


def _most_resolved(headings: Headings, request: Request) -> tuple[str, set[Column]]:
    texts = [text for text, _ in headings.values()]
    seen = {kind_of([text], request.name_table) for text in texts}
    if request.training.kind == "smiles":
        seen.add("smiles")
    best: tuple[str, set[Column]] = ("name", set())
    for kind in [request.options.kind] if request.options.kind else sorted(filter(None, seen)):
        resolved = known_compounds(texts, kind, request.name_table)
        found = {
            column
            for column, (text, _) in headings.items()
            if text in resolved or request.is_structureless(text)
        }
        if len(found) > len(best[1]):
            best = kind, found
    return best


def _also_amounts(
    table: Table, headings: Headings, found: set[Column], request: Request
) -> set[Column]:
    """Pick the columns that belong to the mixture although their headers do not resolve."""
    options, training = request.options, request.training
    others = {c: heading[1] for c, heading in headings.items() if c not in found and c.sample}
    wordings = {headings[column][1] for column in found} or set(others.values()) - {None}
    alike = {
        column
        for column, wording in others.items()
        if wording and wording in wordings
        if wording.basis or not is_result(column.header)
    }
    if not found and (alike or not request.accepts_all):
        return alike
    plain = {c for c, wording in others.items() if not wording and may_be_a_name(c.header)}
    has_no_total = (
        "parts" in (options.amounts, training.amounts, *(w.scale for w in wordings if w))
        or bool(options.balance or training.balance)
        or any(is_balance(text) for column in headings for text in column.sample)
    )
    if has_no_total or not found:
        if request.accepts_all:
            plain -= _maybe_results(table, list(headings), request)
        is_cautious = (
            None in wordings or not found or "parts" in (options.amounts, training.amounts)
        )
        return alike | plain if is_cautious else alike
    amounts = {c: np.nan_to_num(table.numbers(c).values) for c in (*found, *others)}
    total = np.sum([amounts[column] for column in found | alike], axis=0)
    is_percent = np.max(total) > _SURELY_PERCENT
    gap = (100 if is_percent else 1) - total
    return alike | {c for c in others if (c in plain or others[c]) and _fills(gap, amounts[c])}


def _maybe_results(table: Table, candidates: list[Column], request: Request) -> set[Column]:
    """Find the columns that are no ingredients for sure, where no total can show it.

    They have the word of a result, or stand beyond a target and are never 0.
    """
    targets = [table.columns.index(find_target(table, name)) for name in request.options.targets]
    blocks = np.searchsorted(sorted(targets), [table.columns.index(c) for c in candidates])
    are_names = [
        may_be_a_name(c.header) and not has_word(c.header, "other_result") for c in candidates
    ]
    sizes = np.bincount(blocks, are_names, minlength=1)
    return {
        column
        for column, block in zip(candidates, blocks, strict=True)
        if not has_word(column.header, "ingredient")
        if has_word(column.header, "other_result")
        or (sizes[block] < sizes.max() and not (table.numbers(column).values == 0).any())
    }


def _fills(gap: np.ndarray, amounts: np.ndarray) -> bool:
    fits = (amounts > 0) & (gap > _ROUNDING) & (amounts <= _OVERSHOOT * gap)
    return bool(2 * fits.sum() > np.count_nonzero(amounts))
