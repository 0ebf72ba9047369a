"""The steps that read one table, in their order."""

from collections.abc import Mapping

import numpy as np

from skmix._utils.errors import InputError
from skmix.io._options import ReadOptions
from skmix.io._reader.columns.column import Column
from skmix.io._reader.columns.table import Table
from skmix.io._reader.faults import Fault, only_on, summary
from skmix.io._reader.layout.assign import assign_roles
from skmix.io._reader.layout.roles import Roles
from skmix.io._reader.layout.stray_rows import refuse_headings, total_rows
from skmix.io._reader.lookups import read_densities, read_names
from skmix.io._reader.request import Request
from skmix.io._reader.unused.reading import Reading
from skmix.io._reader.values.amounts import read_amounts
from skmix.io._reader.values.composition import compose
from skmix.io._reader.values.ingredients import Ingredients, read_ingredients
from skmix.io._reader.values.measurements import read_condition
from skmix.io._reader.values.mixtures import Mixtures, group_lines
from skmix.io._reader.values.spelling import check_spelling
from skmix.io._reader.values.targets import read_target


def request_of(options: ReadOptions | None) -> Request:
    options = options or ReadOptions()
    return Request.of(options, read_names(options.names))


def read_values(table: Table, request: Request) -> Reading:
    """Give the columns their roles, and read those that have one."""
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
    spelling = check_spelling(ingredients, request)
    densities = _densities(request, ingredients)
    composition = compose(layout, amounts, ingredients, mixtures, densities)
    settings, setting_faults = _settings(table, roles, mixtures, ingredients)
    causes_first = [
        *(*table.faults, *total_rows(table, layout.components), *mixtures.faults),
        *(*ingredients.faults, *spelling.faults),
        *(*(fault for each in measured for fault in each.faults), *setting_faults),
        *(*amounts.faults, *composition.faults),
    ]
    return Reading(
        table=table,
        request=request,
        roles=roles,
        unassigned=unassigned,
        mixtures=mixtures,
        measured=measured,
        is_left_out=is_left_out,
        amounts=amounts,
        ingredients=ingredients,
        given_densities=densities,
        composition=composition,
        settings=settings,
        structureless_note=spelling.note,
        faults=only_on(is_wanted, causes_first),
    )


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
