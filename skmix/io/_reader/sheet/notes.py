"""Tell the user how a table was understood."""

from collections.abc import Mapping, Sequence

import numpy as np
import pandas as pd

from skmix._utils.text import counted, some_of
from skmix._utils.types import Indices, Mask
from skmix.compounds import has_structure
from skmix.io._reader.columns.column import Column
from skmix.io._reader.columns.table import Table
from skmix.io._reader.faults import MOST_LISTED, name_rows
from skmix.io._reader.layout.roles import Roles
from skmix.io._reader.values.amounts import Amounts
from skmix.io._reader.values.ingredients import Ingredients
from skmix.io._reader.values.spelling import alike
from skmix.io._reader.values.targets import Measured

_SCALES = {"fraction": "fractions", "percent": "percentages", None: "percentages", "parts": "parts"}


def about_columns(roles: Roles, amounts: Amounts, unused: list[Column]) -> list[str]:
    layout = roles.layout
    slots = [
        slot.amounts
        if isinstance(slot.compounds, str) and slot.amounts
        else f"{slot.compounds!r} with {slot.amounts or 'the remainder'}"
        for slot in layout.all_slots
    ]
    grouped = f", grouped by {layout.mixture_id}," if layout.mixture_id else ""
    basis = f"by {amounts.basis.replace('_', ' ')}" if amounts.basis else "on each row's basis"
    molal = [
        s.amounts for s, m in zip(layout.all_slots, amounts.is_molal.T, strict=True) if m.any()
    ]
    beside = [*roles.units.items(), *roles.qualifiers.items()]
    lists: dict[str, Sequence[object]] = {
        "In mol per kg of the other components": molal,
        "Solutes": [f"{slot.compounds} as {name}" for name, slot in layout.solutes.items()],
        "Conditions": [
            c.column if c.column.label == c.name else f"{c.column} as {c.name}"
            for c in roles.conditions
        ],
        "Units and qualifiers by row": [f"{column} for {owner}" for owner, column in beside],
        "Columns not used": unused,
    }
    return [
        f"Read {some_of(slots, limit=30)}{grouped} as {_SCALES[amounts.scale]} {basis}."
        if layout.fractions
        else f"Read {layout.components[0]} as pure compounds, as no column gives amounts.",
        *(f"{title}: {some_of(items, limit=30)}." for title, items in lists.items() if items),
    ]


def about_compounds(
    ingredients: Ingredients, used: Mapping[str, float], given: Mapping[str, float]
) -> list[str]:
    """List the structure found for each name, and the densities that were `used`."""
    names = ingredients.names
    lists = {
        "Compounds": [f"{t} = {s}" for t, s in ingredients.looked_up.items() if has_structure(s)],
        "Densities in g/mL": [
            f"{names.get(smiles, smiles)} = {density:.4g}{'' if smiles in given else ' (handbook)'}"
            for smiles, density in used.items()
        ],
    }
    return [
        "\n  ".join([f"{title}:", some_of(items, limit=MOST_LISTED, separator="\n  ")])
        for title, items in lists.items()
        if items
    ]


def about_target(measured: Measured, kept: Mask, row_numbers: Indices) -> list[str]:
    """List a target's classes, or the rows in which it is a bound."""
    name, y, is_bound = measured.target.name, measured.y[kept], measured.censored[kept] != 0
    if measured.classes:
        sizes = {label: n for k, label in enumerate(measured.classes) if (n := int(np.sum(y == k)))}
        return [f"Read {name!r} as classes: {_sizes(sizes)}."] if sizes else []
    count, rows = counted(int(is_bound.sum()), "value"), name_rows(row_numbers[is_bound])
    return [f"Read {count} as a bound: {rows} of {name!r}."] if is_bound.any() else []


def about_categories(settings: Mapping[str, np.ndarray], kept: Mask) -> tuple[list[str], list[str]]:
    """List the levels of each condition that is text, and warn of those that are nearly alike."""
    notes, warnings = [], []
    for name, values in settings.items():
        if values.dtype == object and not name.startswith("smiles_") and kept.any():
            sizes = pd.Series(values[kept]).value_counts(sort=False)
            notes.append(f"Read {name!r} as categories: {_sizes(sizes)}.")
            if pairs := [f"{a!r} and {b!r}" for a, b in sorted(alike(sizes.index)) if a < b]:
                listed = some_of(pairs, separator="; ")
                warnings.append(f"In {name!r}, {listed} are kept apart; check the spelling.")
    return notes, warnings


def about_blanks(roles: Roles, table: Table, amounts: Amounts) -> list[str]:
    """Where a sheet writes 0 for what is absent, a blank may be a slip that no total shows."""
    columns = [column for column in roles.layout.fractions if not column.is_blank.all()]
    if roles.layout.name != "wide" or not amounts.is_open_ended or not columns:
        return []
    is_blank = np.array([column.is_blank for column in columns])
    if not 0 < is_blank.sum() < sum((table.numbers(c).values == 0).sum() for c in columns):
        return []
    where = some_of(column for column in columns if column.is_blank.any())
    return [f"Read a blank as 0 in {where}: {name_rows(table.row_numbers[is_blank.any(axis=0)])}."]


def _sizes(counts: Mapping[object, int] | pd.Series) -> str:
    return some_of((f"{label} ({count:,})" for label, count in counts.items()), limit=20)
