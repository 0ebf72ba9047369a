"""The user's own values: of pure ingredients (``--pure``) and of blends (``--measured``)."""

import re
from argparse import Namespace
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field, replace

import numpy as np
import pandas as pd

from skmix._utils.errors import InputError
from skmix._utils.text import counted
from skmix._utils.types import Indices, Texts
from skmix._utils.units import KELVIN, convert
from skmix._utils.wording import Named, Option
from skmix.cli._console import Console
from skmix.cli._fire.blends import read_in_basis
from skmix.cli._names import identify_typed
from skmix.cli._physics import PROPERTY_NAMES
from skmix.cli._reading import read, reading_options
from skmix.compounds import has_structure, id_of_name
from skmix.io import ReadOptions, Sheet, read_headers, read_names
from skmix.mixtures import MixturesLike, MixtureTable, Target, TargetKind, parse_mixtures

_NON_VOLATILE = re.compile(r"\s*non[\W_]?volatile\s*", re.IGNORECASE)
_EXAMPLE_HEADERS = {
    "flash_point": "Flash point (°C)",
    "lower_limit": "LFL (vol%)",
    "upper_limit": "UFL (vol%)",
    "auto_ignition": "AIT (°C)",
}
_TEMPERATURES = ("flash_point", "auto_ignition")


@dataclass
class OwnValues:
    """What the user knows, by the kind of property. Temperatures are in kelvin.

    `names` maps the user's names to structures, from the name table and from ``--pure``.
    """

    names: dict[str, str]
    pure: dict[TargetKind, pd.Series] = field(default_factory=dict)
    non_volatile: list[str] = field(default_factory=list)
    measured: dict[TargetKind, tuple[pd.DataFrame, pd.Series]] = field(default_factory=dict)

    def training(
        self, kind: TargetKind, blends: MixtureTable
    ) -> tuple[MixturesLike, pd.Series | None]:
        """Return the X and y to fit a regressor on."""
        return self.measured.get(kind, (blends, None))


def read_own_values(
    arguments: Namespace, kinds: Sequence[TargetKind], default_basis: str | None, console: Console
) -> OwnValues:
    own = OwnValues(read_names(arguments.names))
    if source := arguments.pure_values:
        with _naming(source):
            _read_pure(source, kinds, own, arguments, console)
    typed = getattr(arguments, "non_volatile", [])
    found, _ = identify_typed(typed, arguments.kind, own.names)
    own.non_volatile += [
        found[text].smiles if text in found else id_of_name(text) for text in typed
    ]
    if source := arguments.measured:
        with _naming(source):
            _read_measured(source, kinds, own, default_basis, arguments, console)
    elif arguments.target:
        raise InputError(Option("target"), " names a column of ", Option("measured"), ".")
    return own


@contextmanager
def _naming(source: str) -> Iterator[None]:
    """Say which of the command's files an error is about."""
    try:
        yield
    except InputError as error:
        raise InputError(f"{source}: ", *error.parts) from None


def _columns(headers: Sequence[str], kinds: Sequence[TargetKind]) -> dict[TargetKind, str]:
    """Find the column of each kind of property by its header."""
    found: dict[TargetKind, str] = {}
    for header in headers:
        kind = Target.from_header(header).kind
        if kind in kinds and found.setdefault(kind, header) != header:
            raise InputError(f"Both {found[kind]!r} and {header!r} hold {PROPERTY_NAMES[kind]}.")
    if not found:
        examples = " or ".join(repr(_EXAMPLE_HEADERS[kind]) for kind in kinds)
        raise InputError(f"No column has a header such as {examples}.")
    return found


def _properties(headers: Sequence[str], besides: str | None = None) -> tuple[str, ...]:
    """List the columns of properties, which say nothing of what a row holds."""
    return tuple(h for h in headers if h != besides and Target.from_header(h).kind != "other")


def _values(sheet: Sheet, kind: TargetKind) -> pd.Series:
    """Return y in kelvin, or as it is for a limit."""
    assert sheet.target is not None and sheet.y is not None
    name, unit = sheet.target.name, sheet.target.temperature_unit
    if kind in _TEMPERATURES and unit:
        return Target("value (K)", KELVIN.symbol, kind).label(convert(sheet.y, unit, KELVIN))
    # A limit with no unit is in vol%, but brackets may hold a unit that was not recognised.
    if kind not in _TEMPERATURES and (sheet.unit or not re.search(r"[(\[]", name)):
        return sheet.y
    raise InputError(f"State the unit of {name!r} in its header: {_EXAMPLE_HEADERS[kind]!r}.")


def _read_pure(
    source: str, kinds: Sequence[TargetKind], own: OwnValues, arguments: Namespace, console: Console
) -> None:
    headers = read_headers(source)
    options = ReadOptions(
        names=own.names, kind=arguments.kind, structureless=True, ignore=_properties(headers)
    )
    sheet = read(source, options, arguments, console)
    table = parse_mixtures(sheet.X, "all")
    if not table.is_pure.all():
        raise InputError(f"Row {sheet.row_numbers[~table.is_pure][0]} is a blend.")
    ingredients = table.compounds[table.fractions.indices][sheet.positions]
    own.names |= {name: key for key, name in sheet.names.items() if has_structure(key)}
    for kind, header in _columns(headers, kinds).items():
        cells = sheet.column(header).iloc[sheet.positions]
        is_marked = np.array([bool(_NON_VOLATILE.fullmatch(str(cell))) for cell in cells])
        own.non_volatile += ingredients[is_marked].tolist()
        if (lines := np.flatnonzero(cells.notna().to_numpy() & ~is_marked)).size:
            with_values = replace(
                options, target=header, classes=False, ignore=_properties(headers, header)
            )
            valued = read(source, with_values, arguments, console, lenient=True)
            if (unread := lines[valued.positions[lines] < 0]).size:
                raise InputError(
                    f"Row {sheet.row_numbers[unread[0]]}, column {header!r}: "
                    f"{cells.iloc[unread[0]]!r} cannot be used. Write a number, or leave it blank."
                )
            own.pure[kind] = _by_ingredient(valued, lines, ingredients[lines], kind, console)


def _by_ingredient(
    sheet: Sheet, lines: Indices, ingredients: Texts, kind: TargetKind, console: Console
) -> pd.Series:
    rows = sheet.positions[lines]
    if sheet.censored is not None:
        _check_bounds(pd.Series(sheet.censored[rows], ingredients), kind, console)
    values = _values(sheet, kind).iloc[rows].set_axis(ingredients)
    if (differ := values.groupby(level=0).nunique() > 1).any():
        raise InputError(Named.of(differ.index[differ]), " has differing values. Keep one.")
    return values[~values.index.duplicated()]


def _check_bounds(signs: pd.Series, kind: TargetKind, console: Console) -> None:
    """A data sheet's ">100" can stand for 100, which errs on the safe side. "<23" cannot."""
    safe = -1 if kind == "upper_limit" else 1
    if unsafe := [key for key, sign in signs.items() if sign == -safe]:
        raise InputError(
            "The value of ", Named.of(unsafe), " is a bound on the unsafe side. Give a number."
        )
    bounded = [key for key, sign in signs.items() if sign]
    console.say("The bound for ", Named.of(bounded), " is taken as the value, which errs safely.")


def _read_measured(
    source: str,
    kinds: Sequence[TargetKind],
    own: OwnValues,
    default_basis: str | None,
    arguments: Namespace,
    console: Console,
) -> None:
    given = replace(reading_options(arguments), names=own.names, structureless=True)
    # The options of layout belong to the file of blends, if there is one.
    if not isinstance(arguments.blend[0], tuple):
        given = ReadOptions(
            names=own.names, kind=given.kind, densities=given.densities, structureless=True
        )
    headers = [arguments.target] if arguments.target else read_headers(source, given)
    is_named = arguments.target and len(kinds) == 1
    for kind, header in (
        {kinds[0]: arguments.target} if is_named else _columns(headers, kinds)
    ).items():
        ignore = (*(given.ignore or ()), *_properties(headers, header))
        options = replace(given, target=header, classes=False, basis=None, ignore=ignore)
        sheet = read_in_basis(source, options, arguments.basis or default_basis, arguments, console)
        notes = (note for note in sheet.notes if note != sheet.structureless_note)
        console.say_each(f"{source}: {note}" for note in notes)
        is_exact = np.ones(len(sheet.X), bool) if sheet.censored is None else sheet.censored == 0
        if n_bounds := int((~is_exact).sum()):
            console.say(f"{source}: left out {counted(n_bounds, 'row')} with a bound for a value.")
        if is_exact.any():
            own.measured[kind] = sheet.X_as_stated[is_exact], _values(sheet, kind)[is_exact]
