"""Give the columns their roles: target, conditions, layout, and the units that go with them."""

import re
from collections.abc import Sequence

from skmix._utils.errors import InputError
from skmix._utils.text import some_of
from skmix._utils.units import KELVIN, PASCAL, Unit, find_unit, split_unit
from skmix._utils.wording import Option
from skmix.io._reader.columns.column import BOUNDS, Column
from skmix.io._reader.columns.table import Table
from skmix.io._reader.headers.words import (
    Setting,
    as_setting,
    condition_name,
    header_key,
    is_prediction,
    slot_and_stem,
    tokens,
    word_set,
)
from skmix.io._reader.layout.measured import UNIT_WORDS, find_target, holds_units, is_measure
from skmix.io._reader.layout.roles import Condition, Layout, Roles
from skmix.io._reader.layout.slots import find_layout
from skmix.io._reader.request import Request
from skmix.mixtures import Target

QUALIFIERS = BOUNDS | dict.fromkeys(["", "=", "==", "exact", "~", "≈", "ca.", "ca", "approx."], 0)
ABOUT_A_COLUMN = UNIT_WORDS | word_set("qualifier relation sign censored censoring")
_ASSESSED = "prediction|lower|upper|leverage|novelty|in_domain|reason|probability_.*"
_SI = {"temperature": KELVIN, "pressure": PASCAL}


def assign_roles(table: Table, request: Request) -> tuple[Roles, list[Column]]:
    """Return the roles, and the columns that are neither used nor to be ignored."""
    options, training = request.options, request.training
    targets = {name: find_target(table, name) for name in options.targets}
    measured = list(targets.values())
    ignored = set(map(table.find, options.ignore or ()))
    stems = set(map(_stem, training.targets))
    ignored |= {column for column in table.columns if _stem(column.header) in stems}
    ignored |= _earlier_assessments(table)
    constants = training.constants or {}
    ignored |= {
        c for c in table.columns if c.label in constants and c.constant == constants[c.label]
    }
    free = [column for column in table.columns if column not in {*measured, *ignored}]
    conditions = _find_conditions(table, free, request)
    free = [c for c in free if all(c is not condition.column for condition in conditions)]
    layout = find_layout(table, [column for column in free if not holds_units(column)], request)

    taken = [*measured, *(c.column for c in conditions), *layout.solute_columns]
    taken += [*layout.components, *layout.fractions]
    if len(set(taken)) < len(taken):
        twice = next(column for column in taken if taken.count(column) > 1)
        raise InputError(f"The column {twice} is named for two purposes. Give it one.")
    used = {*layout.columns}
    free = [c for c in free if c not in used and c.label not in (training.ignore or ())]
    units, qualifiers, of_unused = _find_annotations(table, free, layout, measured, conditions)
    conditions = [_in_one_unit(condition, units, request) for condition in conditions]
    roles = Roles(layout, targets, conditions, units, qualifiers)
    used = roles.columns | of_unused
    unassigned = (column for column in free if column not in used and column.sample)
    return roles, [column for column in unassigned if not is_prediction(column.header)]


def _stem(header: str) -> str:
    return header_key(split_unit(header)[0])


def _find_conditions(table: Table, free: list[Column], request: Request) -> list[Condition]:
    headers = request.options.conditions or ()
    if request.for_model:
        declared = [table.find(header, "a condition") for header in headers]
        return _as_recorded(table, request.training.conditions or (), declared + free, request)
    conditions = []
    for header in headers:
        if table.get(header) or not condition_name(header):
            column = table.find(header, "a condition")
            conditions.append(_condition(column, column.header, column.label))
        else:
            conditions += _as_recorded(table, [header], free, request)
    for name in (condition.name for condition in conditions):
        if re.fullmatch(r"(smiles|name|x|w)_\d+|smiles_\w+", name):
            raise InputError(f"A condition cannot be called {name!r}. Rename the column.")
    for quantity in _SI:
        if not any(_quantity(condition.column.header) == quantity for condition in conditions):
            conditions += _recognised(free, quantity)
    return sorted(conditions, key=lambda condition: table.columns.index(condition.column))


def _condition(column: Column, header: str, recorded: str) -> Condition:
    setting = as_setting(header)
    return Condition(column, condition_name(header) or header, recorded, setting and setting.unit)


def _recognised(free: list[Column], quantity: str) -> list[Condition]:
    settings = _settings(free, quantity)
    for certainty in ("plain", "wordy"):
        found = [column for column in settings if settings[column].certainty == certainty]
        if len(found) > 1:
            raise InputError(
                f"{some_of(found)} each look like the {quantity}. Name the one that is a "
                "condition (",
                Option("conditions"),
                ").",
            )
        for column in found:
            name = settings[column].name
            return [_condition(column, name, column.label if certainty == "plain" else name)]
    return []


def _settings(columns: Sequence[Column], quantity: str) -> dict[Column, Setting]:
    """Cells such as "25 °C" make a faulty condition, not a column to pass over."""
    return {
        column: setting
        for column in columns
        if (setting := as_setting(column.header)) and setting.quantity == quantity
        if column.holds_numbers or any(re.search(r"\d", text) for text in column.sample)
    }


def _as_recorded(
    table: Table, headers: Sequence[str], columns: list[Column], request: Request
) -> list[Condition]:
    """Find each condition by its header, or else as the same quantity in any spelling and unit."""

    def key(header: str) -> str:
        return (condition_name(header) or header).lower()

    exact = {h: next((c for c in columns if key(c.header) == key(h)), None) for h in headers}
    unused = request.training.ignore or ()
    others = [
        c for c in dict.fromkeys(columns) if c not in exact.values() and c.label not in unused
    ]
    conditions = []
    for header, column in exact.items():
        alike = [
            other
            for other, setting in _settings(others, _quantity(header)).items()
            if _stem(other.header) == _stem(header)
            or (setting.certainty != "doubtful" and condition_name(header))
        ]
        if column is None and len(alike) != 1:
            raise InputError(
                f"The model needs the condition {header!r}. Add a column with that header. "
                f"{table.listing()}"
            )
        conditions.append(_condition(column or alike[0], header, header))
    return conditions


def _quantity(header: str) -> str:
    return setting.quantity if (setting := as_setting(header)) else ""


def header_unit(column: Column) -> Unit | None:
    return setting.unit if (setting := as_setting(column.header)) else None


def _in_one_unit(condition: Condition, units: dict[Column, Column], request: Request) -> Condition:
    """Check that the unit in X can be reached. Units by row go to SI, if no header says more."""
    column, quantity = condition.column, _quantity(condition.recorded)
    is_stated = column in units or header_unit(column) is not None
    if not quantity or is_stated == (condition.unit is not None):
        return condition
    if condition.unit or request.for_model:
        raise InputError(
            f"{column} does not state the same unit as {condition.recorded!r}, and only one of the "
            f"two states any. Convert it if need be, and head it {condition.recorded!r}."
        )
    name = Setting(quantity, _SI[quantity], "plain").name
    return Condition(column, name, name, _SI[quantity])


def _holds_qualifiers(column: Column) -> bool:
    cells = {cell.strip("'\"").lower() for cell in column.sample}
    return cells <= QUALIFIERS.keys() and not cells.isdisjoint([*BOUNDS, "="])


def _find_annotations(
    table: Table,
    free: list[Column],
    layout: Layout,
    targets: list[Column],
    conditions: list[Condition],
) -> tuple[dict[Column, Column], dict[Column, Column], set[Column]]:
    """Return the columns of units and of qualifiers by their owners, and those of unused ones."""
    units: dict[Column, Column] = {}
    qualifiers: dict[Column, Column] = {}
    of_unused = set()
    measured = [*targets, *(condition.column for condition in conditions)]
    for column in free:
        found = qualifiers if _holds_qualifiers(column) else units if holds_units(column) else None
        if found is None:
            continue
        wanting = [other for other in measured if other not in units or other in targets]
        owners = _owners(
            table, column, layout, wanting, len(targets), is_qualifier=found is qualifiers
        )
        if owners and not {*owners} & {*measured, *layout.fractions}:
            of_unused.add(column)
        elif found.keys().isdisjoint(owners) and (
            found is units or (len(owners) == 1 and owners[0] in targets)
        ):
            found |= dict.fromkeys(owners, column)
    return units, qualifiers, of_unused


def _owners(
    table: Table,
    column: Column,
    layout: Layout,
    measured: list[Column],
    n_targets: int,
    *,
    is_qualifier: bool,
) -> list[Column]:
    """Find whose units these are: by the header, by what the cells measure, or by position."""
    slot, stem = slot_and_stem(column.header)
    subject = set(stem) - ABOUT_A_COLUMN - {"of", "type"}
    used = [*measured, *layout.fractions]
    numeric = {k: c for k, c in enumerate(table.columns) if c.holds_numbers or c in used}
    position = table.columns.index(column)
    before, after = ([numeric[k]] if k in numeric else [] for k in (position - 1, position + 1))
    named = [
        other
        for other in numeric.values()
        if (subject and subject <= set(tokens(other.header)))
        or _quantity(" ".join(subject)) == _quantity(other.header) != ""
    ]
    named = named if len(named) == 1 else [other for other in before if other in named] or named
    target = [c for c in measured[:1] if n_targets < 2 and not _quantity(c.header)]
    if is_qualifier:
        return named[:1] or [c for c in after + before if c in target] or after or before or target
    if 2 * sum(map(is_measure, column.sample)) > len(column.sample) or "basis" in stem:
        needs_basis = not any(layout.wording(own).basis for own in layout.slots)
        is_beside = any(other in layout.fractions for other in named or before)
        if not (is_beside or (not named and (needs_basis or {"basis", "type"} & set(stem)))):
            return (named or before or target)[:1]
        if slot is not None:
            return [c for c in layout.fractions if slot_and_stem(c.header)[0] == slot]
        return before if column.label != column.header else layout.fractions or before
    if named:
        return named if len(named) == 1 else []
    unit = find_unit(column.sample[0])
    bare = [c for c in measured if unit and as_setting(c.header) == (unit.quantity, None, "plain")]
    beside = [other for other in before if other not in layout.fractions]
    kinds = {Target.from_header(other.header).kind for other in beside}
    if bare and not ({*beside} & {*bare} or kinds & {"flash_point", "auto_ignition"}):
        return []  # a condition and the target may both want it
    return beside or target


def _earlier_assessments(table: Table) -> set[Column]:
    """Find the columns that ``predict`` or ``design`` wrote, whatever the target is called."""
    marks = (re.fullmatch("(.*)in_domain", column.header) for column in table.columns)
    patterns = [f"{re.escape(mark[1])}({_ASSESSED})" for mark in marks if mark]
    return {c for c in table.columns if any(re.fullmatch(own, c.header) for own in patterns)}
