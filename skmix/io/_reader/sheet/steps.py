"""`read_sheet`: the steps in their order."""

from collections.abc import Mapping
from dataclasses import replace

import numpy as np
import pandas as pd

from skmix._utils.errors import InputError
from skmix._utils.wording import Option, Wording
from skmix.handbook import UnresolvedNamesError
from skmix.io._options import ReadOptions
from skmix.io._reader.cells.files import Source
from skmix.io._reader.columns.column import Column
from skmix.io._reader.columns.table import Table, load_table
from skmix.io._reader.faults import Fault, only_on, summary
from skmix.io._reader.layout.assign import assign_roles, find_target
from skmix.io._reader.layout.roles import Roles
from skmix.io._reader.layout.stray_rows import refuse_headings, total_rows
from skmix.io._reader.lookups import read_densities, read_names
from skmix.io._reader.request import Request
from skmix.io._reader.sheet.result import sheet_of
from skmix.io._reader.sheet.sheet import Sheet
from skmix.io._reader.unused.checks import refuse_lost_columns
from skmix.io._reader.unused.reading import Reading
from skmix.io._reader.values.amounts import read_amounts
from skmix.io._reader.values.classes import find_labels
from skmix.io._reader.values.composition import compose
from skmix.io._reader.values.ingredients import Ingredients, read_ingredients
from skmix.io._reader.values.measurements import read_condition
from skmix.io._reader.values.mixtures import Mixtures, group_lines
from skmix.io._reader.values.targets import read_target


def read_sheet(
    source: Source,
    options: ReadOptions | None = None,
    *,
    lenient: bool = False,
    wording: Wording | None = None,
) -> Sheet:
    """Read a file or frame of mixtures, keeping its cells, names and a record of the reading.

    Parameters
    ----------
    source : path, open file or DataFrame
        As for `read_mixtures`.
    options : ReadOptions, default=None
        The options of `read_mixtures`, or a record's ``for_prediction()``.
    lenient : bool, default=False
        Whether to leave unreadable rows out of `X`, with the reasons in `problems`, and not raise.
        Faults of the whole file are always errors.
    wording : Wording, default=None
        How `problems` and `warnings` spell options. None spells them as Python's keywords.

    Returns
    -------
    Sheet

    Examples
    --------
    >>> rows = pd.DataFrame({"SMILES 1": "CCO", "SMILES 2": "O", "x1": [0.25, "half"]})
    >>> sheet = read_sheet(rows, lenient=True)
    >>> sheet.positions.tolist(), sheet.problems[1]
    ([0, -1], "Column 'x1': 'half' is not a number.")
    """
    request = request_of(options)
    table = load_table(source, request)
    request = replace(request, labels=_labels(table, request.options))
    reading, unassigned = read_values(table, request)
    for each in reading.measured:
        if each.is_missing.all():
            raise InputError(f"The target's column {each.target.name!r} holds no number.")
    refuse_lost_columns(unassigned, reading)
    if reading.faults and not (
        lenient or (request.options.skip_faulty_rows and reading.kept.any())
    ):
        raise _refusal(reading)
    index = source.index if isinstance(source, pd.DataFrame) else None
    return sheet_of(reading, wording or Wording(), index)


def _labels(table: Table, options: ReadOptions) -> dict:
    found = {}
    for name in options.targets:
        column, asked = find_target(table, name), options.classes
        if isinstance(asked, tuple):
            asked = any(find_target(table, header) is column for header in asked) or None
        if labels := find_labels([column], asked):
            found[name] = labels
    return found


def read_headers(source: Source, options: ReadOptions | None = None) -> list[str]:
    """Return the headers of a file's table, as `read_sheet` would find them.

    Examples
    --------
    >>> import io
    >>> read_headers(io.StringIO("Solvents\\nname;FP\\n;°C\\nethanol;13\\n"))
    ['name', 'FP (°C)']
    """
    table = load_table(source, Request.of(options or ReadOptions(), {}))
    return [column.label for column in table.columns]


def request_of(options: ReadOptions | None) -> Request:
    options = options or ReadOptions()
    return Request.of(options, read_names(options.names))


def read_values(table: Table, request: Request) -> tuple[Reading, list[Column]]:
    """Read the columns that have a role, and return those that neither have one nor are ignored."""
    roles, unassigned = _roles(table, request)
    layout = roles.layout
    mixtures = group_lines(len(table), layout.mixture_id)
    measured = [read_target(name, table, roles, mixtures, request) for name in roles.targets]
    is_left_out = np.full(len(mixtures), bool(measured))
    for each in measured:
        is_left_out &= each.is_missing
    is_wanted = ~is_left_out[mixtures.of_line]
    amounts = read_amounts(table, roles, mixtures, request)
    present = np.column_stack([amounts.shares > 0, *(c.is_filled for c in layout.solute_columns)])
    ingredients = read_ingredients(layout, present & is_wanted[:, None], request)
    densities = _densities(request, ingredients)
    composition = compose(layout, amounts, ingredients, mixtures, densities)
    settings, setting_faults = _settings(table, roles, mixtures, ingredients)
    causes_first = [
        *(*table.faults, *total_rows(table, layout.components), *mixtures.faults),
        *(
            *ingredients.faults,
            *(fault for each in measured for fault in each.faults),
            *setting_faults,
        ),
        *(*amounts.faults, *composition.faults),
    ]
    reading = Reading(
        table=table,
        request=request,
        roles=roles,
        mixtures=mixtures,
        measured=measured,
        is_left_out=is_left_out,
        amounts=amounts,
        ingredients=ingredients,
        given_densities=densities,
        composition=composition,
        settings=settings,
        faults=only_on(is_wanted, causes_first),
    )
    return reading, unassigned


def _roles(table: Table, request: Request) -> tuple[Roles, list[Column]]:
    try:
        roles, unassigned = assign_roles(table, request)
    except InputError:
        if table.faults:  # shifted cells, which may be why no layout fits
            raise InputError(*summary(table.faults, table.row_numbers)) from None
        raise
    refuse_headings(table, roles, request)
    return roles, unassigned


def _densities(request: Request, ingredients: Ingredients) -> dict[str, float]:
    recorded = request.training.densities
    known = {**request.structures, **ingredients.structures}
    structureless = (*ingredients.structureless, *request.listed_structureless)
    given = read_densities(request.options.densities, known, structureless=structureless)
    return {**recorded, **given} if isinstance(recorded, Mapping) else given


def _settings(
    table: Table, roles: Roles, mixtures: Mixtures, ingredients: Ingredients
) -> tuple[dict[str, np.ndarray], list[Fault]]:
    """Return the solutes and the conditions of each mixture, by their names in X."""
    settings, faults, layout = {}, [], roles.layout
    ids = np.array([*ingredients.ids, None], dtype=object)
    solutes = ingredients.codes[:, len(layout.all_slots) :].T
    for name, column, codes in zip(layout.solutes, layout.solute_columns, solutes, strict=True):
        shared, differing = mixtures.shared(column, np.where(codes < 0, np.nan, codes))
        settings[name] = ids[np.nan_to_num(shared, nan=-1).astype(np.intp)]
        faults += differing
    for condition in roles.conditions:
        settings[condition.name], found = read_condition(table, roles, mixtures, condition)
        faults += found
    return settings, faults


def _refusal(reading: Reading) -> InputError:
    parts = summary(reading.faults, reading.table.row_numbers)
    if reading.kept.any():
        parts += ("\nCorrect them, or go on without them (", Option("skip_faulty_rows", True), ").")
    if questions := reading.ingredients.open_questions:
        return UnresolvedNamesError(*parts, questions=questions)
    return InputError(*parts)
