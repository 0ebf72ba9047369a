"""From what was read to the `Sheet`, with its record and notes."""

from dataclasses import replace
from functools import partial

import numpy as np
import pandas as pd
from pandas.api.extensions import ExtensionArray

from skmix._utils.types import Indices, Mask, Texts
from skmix._utils.units import condition_quantity
from skmix._utils.wording import Wording
from skmix.io._options import ReadOptions
from skmix.io._reader.columns.column import Column
from skmix.io._reader.columns.table import Table
from skmix.io._reader.faults import (
    MOST_LISTED,
    faults_where,
    faulty_lines,
    name_rows,
    sentences_by_line,
    summary,
)
from skmix.io._reader.layout.slots import naming_mixtures
from skmix.io._reader.sheet.notes import (
    about_blanks,
    about_categories,
    about_columns,
    about_compounds,
    about_target,
)
from skmix.io._reader.sheet.sheet import Sheet
from skmix.io._reader.unused.reading import Reading
from skmix.io._reader.unused.unknown import may_set_the_target
from skmix.io._reader.values.basis import MEASURES
from skmix.io._reader.values.composition import slot_columns
from skmix.io._reader.values.mixtures import Mixtures
from skmix.io._reader.values.targets import Measured, about_gaps


def sheet_of(reading: Reading, wording: Wording, index: pd.Index | None = None) -> Sheet:
    """Gather the sound mixtures. `index` labels the rows of a frame."""
    table, mixtures, kept = reading.table, reading.mixtures, reading.kept
    ingredients, composition, amounts = reading.ingredients, reading.composition, reading.amounts
    row_numbers = table.row_numbers[mixtures.first_lines[kept]]
    labels = index[row_numbers] if index is not None and not mixtures.ids else None
    X = _frame(reading, labels, by_mass=composition.needs_mass)
    measured = reading.measured
    bounds = {each.target.name: each.censored[kept] for each in measured}
    basis = amounts.basis or MEASURES[np.bincount(amounts.bases).argmax()]
    has_masses = not np.isnan(composition.grams[kept[composition.mixtures]]).any()
    wording = replace(wording, names={**ingredients.names, **wording.names})
    structureless_note = reading.structureless_note
    is_faulty = faulty_lines(reading.faults, len(table))
    levels, alike_levels = about_categories(reading.settings, kept)
    warnings = [
        *about_gaps(measured, table.row_numbers[mixtures.first_lines]),
        *filter(None, [structureless_note]),
        *alike_levels,
        *about_blanks(reading.roles, table, amounts),
        *_about_skipped_rows(reading, wording),
    ]
    positions = np.where(kept, np.cumsum(kept) - 1, -1)[mixtures.of_line]
    used = reading.roles.columns
    unused = [c for c in table.columns if c not in used and not c.is_blank.all()]
    set_aside = [table.find(header) for header in reading.request.options.ignore or ()]
    return Sheet(
        X=X,
        Y=pd.DataFrame({each.target.name: _values(each, kept) for each in measured}, X.index),
        targets=[each.target for each in measured],
        bounds={name: signs for name, signs in bounds.items() if signs.any()},
        rows=np.arange(len(X)),
        files=None,
        conditions=[c.name for c in reading.roles.conditions if not condition_quantity(c.name)],
        cells=table.cells,
        positions=positions,
        problems=_problems(reading, is_faulty, wording),
        is_faulty=is_faulty,
        mixture_names=_mixture_names(mixtures, unused),
        row_numbers=row_numbers,
        names=ingredients.names,
        _unresolved=ingredients.unresolved,
        basis=basis,
        notes=[
            *table.notes,
            *about_columns(reading.roles, amounts, [c for c in unused if c not in set_aside]),
            *levels,
            *about_compounds(ingredients, composition.densities, reading.given_densities),
            *(note for each in measured for note in about_target(each, kept, row_numbers)),
            *warnings,
        ],
        warnings=warnings,
        structureless_note=structureless_note,
        options=_record(reading, unused, set_aside),
        _column=partial(_column, table, positions),
        _by_mass=partial(_frame, reading, labels, by_mass=True) if has_masses else None,
    )


def _frame(reading: Reading, labels: pd.Index | None, *, by_mass: bool) -> pd.DataFrame:
    layout, kept = reading.roles.layout, reading.kept
    X = slot_columns(reading.composition, reading.ingredients, kept, layout, by_mass=by_mass)
    X = X.assign(**{name: values[kept] for name, values in reading.settings.items()})
    return X if labels is None else X.set_axis(labels)


def _column(table: Table, positions: Indices, header: str) -> pd.Series:
    column, read = table.find(header), positions >= 0
    values: np.ndarray = table.numbers(column).exact
    if (np.isnan(values) & ~column.is_blank & read).any():
        values = np.where(column.is_blank, np.array(None), column.texts[column.codes])
    return pd.Series(values[read], name=column.header).groupby(positions[read]).first()


def _values(measured: Measured, kept: Mask) -> np.ndarray | ExtensionArray:
    if not measured.classes:
        return measured.y[kept]
    codes = np.nan_to_num(measured.y[kept], nan=-1).astype(np.intp)
    is_text = isinstance(measured.classes[0], str)
    labels = pd.Series(measured.classes).array if is_text else pd.array(measured.classes)
    return labels.take(codes, allow_fill=True)


def _problems(reading: Reading, is_faulty: Mask, wording: Wording) -> Texts:
    cause = "another line of this mixture cannot be read"
    others = faults_where(reading.is_faulty[reading.mixtures.of_line] & ~is_faulty, None, cause)
    return sentences_by_line([*reading.faults, *others], len(is_faulty), wording)


def _about_skipped_rows(reading: Reading, wording: Wording) -> list[str]:
    if not (reading.faults and reading.request.options.skip_faulty_rows):
        return []
    numbers = reading.table.row_numbers
    listed = name_rows(numbers[reading.is_faulty[reading.mixtures.of_line]], MOST_LISTED)
    return [wording.write(f"Left out {listed}. ", *summary(reading.faults, numbers))]


def _mixture_names(mixtures: Mixtures, unused: list[Column]) -> Texts | None:
    named = (column for column in unused if column.header.lower() == "name")
    column = mixtures.ids or naming_mixtures(unused) or next(named, None)
    return column.text_on(mixtures.first_lines[mixtures.of_line]) if column else None


def _record(reading: Reading, unused: list[Column], set_aside: list[Column]) -> ReadOptions:
    request, roles, ingredients = reading.request, reading.roles, reading.ingredients
    layout, amounts = roles.layout, reading.amounts
    asked = [column.label for column in set_aside]
    constants = {
        column.label: column.constant
        for column in unused
        if column.label not in asked and column.constant and may_set_the_target(column, reading)
    }
    # A column of zeros was harmless here, and would not be in a file where it holds amounts.
    ignored = [c.label for c in unused if not (c.is_zero or c.label in constants)]
    levels = dict.fromkeys(
        level
        for name, values in reading.settings.items()
        if values.dtype == object and not name.startswith("smiles_")
        for level in pd.unique(values[reading.kept])
    )
    return replace(
        request.options,
        target=tuple(column.label for column in roles.targets.values()),
        components=tuple(column.label for column in layout.components),
        fractions=tuple(slot.amounts.label if slot.amounts else None for slot in layout.slots),
        conditions=tuple(condition.recorded for condition in roles.conditions),
        solutes=tuple(column.label for column in layout.solute_columns),
        balance=layout.balance,
        basis=amounts.basis,
        amounts=amounts.scale,
        layout=layout.name,
        mixture_id=layout.mixture_id.label if layout.mixture_id else None,
        kind=ingredients.kinds[0] if len(set(ingredients.kinds)) == 1 else None,
        names={**request.structures, **ingredients.structures},
        structureless=tuple(
            dict.fromkeys([*request.listed_structureless, *ingredients.structureless])
        ),
        densities=reading.given_densities | reading.composition.densities,
        ignore=tuple(dict.fromkeys(ignored + asked)),
        constants=constants or None,
        levels=tuple(levels) or None,
        sheet=reading.table.sheet,
    )
