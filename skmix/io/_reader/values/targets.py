"""The targets: numbers, bounds or classes, with gaps."""

from typing import NamedTuple

import numpy as np
import pandas as pd

from skmix._utils.errors import InputError
from skmix._utils.text import counted, some_of
from skmix._utils.types import Array, Indices, Mask
from skmix._utils.wording import Message, Option
from skmix.io._reader.columns.column import GAPS, NO_VALUE, Column
from skmix.io._reader.columns.table import Table
from skmix.io._reader.faults import Fault, faults_of, name_rows
from skmix.io._reader.headers.words import tokens
from skmix.io._reader.layout.assign import QUALIFIERS
from skmix.io._reader.layout.roles import Roles
from skmix.io._reader.request import Labels, Request
from skmix.io._reader.values.classes import NO, YES, class_key
from skmix.io._reader.values.measurements import (
    code_faults,
    converted,
    is_missing_code,
    stated_unit,
)
from skmix.io._reader.values.mixtures import Mixtures
from skmix.mixtures import Target

_SKIP = "; correct it, or leave such rows out (", Option("skip_text_targets", True), ")"


class Measured(NamedTuple):
    """One target of each mixture. That of a class is its position in `classes`.

    `gaps` marks the mixtures that have none, by the words for what their cells hold.
    """

    target: Target
    y: Array
    censored: Indices
    classes: list[object]
    gaps: dict[str, Mask]
    faults: list[Fault]

    @property
    def is_missing(self) -> Mask:
        return np.any(list(self.gaps.values()), axis=0)


class _Lines(NamedTuple):
    target: Target
    values: Array
    bounds: Indices
    is_gap: Mask
    is_skipped: Mask
    faults: list[Fault]


def read_target(
    name: str, table: Table, roles: Roles, mixtures: Mixtures, request: Request
) -> Measured:
    column, labels = roles.targets[name], request.labels.get(name)
    skips = request.options.skip_text_targets
    lines = _classes(column, labels, skips) if labels else _numbers(column, table, roles, skips)
    y, faults = mixtures.shared(column, lines.values)
    censored = np.zeros(len(mixtures), dtype=np.intp)
    if lines.bounds.any():
        signs = np.where(np.isnan(lines.values), np.nan, lines.bounds)
        sides, unlike = mixtures.shared(column, signs)
        censored, faults = np.nan_to_num(sides).astype(np.intp), faults + unlike
    has_text = mixtures.any(lines.is_skipped)
    gaps = {
        _described(column, lines.is_gap): ~mixtures.any(~lines.is_gap),
        f"not a number ({_described(column, lines.is_skipped)})": has_text,
    }
    classes = list(dict.fromkeys((labels or {}).values()))
    y = np.where(has_text, np.nan, y)
    return Measured(lines.target, y, censored * ~has_text, classes, gaps, lines.faults + faults)


def about_gaps(measured: list[Measured], row_numbers: Indices) -> list[str]:
    """Say which mixtures lack which target, and which are left out for lacking all."""

    def count(which: Mask) -> str:
        return counted(int(which.sum()), "mixture")

    is_left_out = np.all([each.is_missing for each in measured], axis=0)
    sentences = []
    for each in measured:
        for what, which in each.gaps.items():
            name = each.target.name
            if len(measured) == 1 and which.any():
                rows = name_rows(row_numbers[which])
                sentences.append(f"Left out {count(which)} whose {name!r} is {what}: {rows}.")
            elif (which := which & ~is_left_out).any():
                rows = name_rows(row_numbers[which])
                sentences.append(
                    f"{name!r} is {what} for {count(which)}, used for the other targets: {rows}."
                )
    if len(measured) > 1 and is_left_out.any():
        rows = name_rows(row_numbers[is_left_out])
        sentences.append(f"Left out {count(is_left_out)} with none of the targets: {rows}.")
    return sentences


def _described(column: Column, lines: Mask) -> str:
    texts = pd.unique(column.text_on(lines))
    return some_of((repr(text) if text else "blank" for text in texts), separator=" or ")


def _classes(column: Column, labels: Labels, skips: bool) -> _Lines:
    positions = {label: k for k, label in enumerate(dict.fromkeys(labels.values()))}
    keys = map(class_key, column.texts)
    codes = np.array([positions[labels[key]] if key in labels else np.nan for key in keys])
    values = codes[column.codes].astype(np.float64)
    is_gap = column.is_one_of(NO_VALUE, np.isnan(values))
    is_stray = np.isnan(values) & ~is_gap

    def cause(cell: str) -> Message:
        return f"{cell!r} is none of the classes {some_of(map(repr, positions))}", *_SKIP

    wrong = is_stray & (not skips)
    faults = faults_of("class", wrong, column, column.text_on(wrong), cause)
    no_bounds = np.zeros(len(values), dtype=np.intp)
    return _Lines(
        Target(column.header, "", "class"), values, no_bounds, is_gap, is_stray & skips, faults
    )


def _numbers(column: Column, table: Table, roles: Roles, skips: bool) -> _Lines:
    numbers = table.numbers(column)
    values, bounds = numbers.values, numbers.bounds.astype(np.intp)
    if not column.holds_numbers and (words := {*map(class_key, column.sample)}) <= YES | NO:
        by_cell = {word: float(word in YES) for word in words}
        values = np.array([by_cell.get(class_key(t), np.nan) for t in column.texts])[column.codes]
    if signs := roles.qualifiers.get(column):
        sides = [QUALIFIERS.get(text.strip("'\"").lower(), 0) for text in signs.texts]
        bounds = np.where(bounds, bounds, np.array(sides)[signs.codes])
    is_gap, is_code = column.is_one_of(GAPS, np.isnan(values)), is_missing_code(values)
    is_text = np.isnan(values) & ~is_gap
    skipped = ((is_text & ~numbers.is_ambiguous) | is_code | ((bounds != 0) & ~is_gap)) & skips
    or_classes = (
        ()
        if column.holds_numbers
        else (", or read it as classes (", Option("classes", (column.label,)), ")")
    )
    faults = column.number_faults(numbers, is_text & ~skipped, *_SKIP, *or_classes)
    faults += code_faults(column, is_code & ~skipped, _SKIP)
    values = np.where(is_code | skipped, np.nan, values)

    unit = _target_unit(table, column, values, numbers.has_percent_sign)
    if units := roles.units.get(column):
        unit = unit or next(iter(units.text_on(~np.isnan(values) & units.is_filled)), "")
        values, unconverted = converted(values, units, unit, has_default=bool(stated_unit(column)))
        faults += unconverted
    is_logarithm = bool({"log", "ln", "lg"} & set(tokens(column.header)))
    target = Target.from_header(column.header, "" if is_logarithm else unit)
    return _Lines(target, values, bounds, is_gap, skipped, faults)


def _target_unit(table: Table, column: Column, values: Array, has_percent_sign: Mask) -> str:
    is_number = ~np.isnan(values)
    signed, bare = is_number & has_percent_sign, is_number & ~has_percent_sign & (values != 0)
    if signed.any() and bare.any():
        first = [np.flatnonzero(lines)[:1] for lines in (signed, bare)]
        cells = [f"{column.text_on(k)[0]!r} in row {table.row_numbers[k][0]}" for k in first]
        raise InputError(
            f"{column} mixes percentages and plain numbers, such as {cells[0]} and {cells[1]}. "
            "Write them all one way."
        )
    if table.hides_percent and "%" in stated_unit(column) and 0 < np.nanmax(values, initial=0) <= 1:
        raise InputError(
            f"{column} never exceeds 1, and an xls file does not tell whether its cells are shown "
            "as percentages. Save it as xlsx or CSV."
        )
    return stated_unit(column) or ("%" if signed.any() else "")
