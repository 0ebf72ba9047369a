"""The user's own tables of names and densities, and the key of any table of compounds."""

import os
import re
from collections.abc import Iterable, Mapping
from dataclasses import replace

import numpy as np
import pandas as pd

from skmix._utils.errors import InputError
from skmix._utils.types import Mask, Texts
from skmix._utils.wording import Named, Part
from skmix.compounds import has_structure, id_of_name, name_of_id
from skmix.handbook import NAME_TABLE_COLUMNS, answered_smiles, kind_of
from skmix.io._options import ReadOptions
from skmix.io._reader.cells.files import Source
from skmix.io._reader.columns.column import Column
from skmix.io._reader.columns.table import Table, load_table
from skmix.io._reader.faults import Fault, summary
from skmix.io._reader.headers.words import KIND_ORDER, as_identifier, stated_kind, tokens
from skmix.io._reader.request import Request
from skmix.io._reader.values.ingredients import identify, question_faults
from skmix.mixtures import CompoundTable

_DENSITY_RANGE = (0.05, 25)
_AS_TEXT = re.compile(r"^'(?=[=+@-])")  # how `write_table` keeps a name from being a formula
_MOST_FAULTS = 100
_CURRENCY = re.compile(r"[$€£¥₹]|\b(?:USD|EUR|GBP|CHF|CNY|JPY|INR)\b")
_HEADS = {
    "density": re.compile(r"(?i)density|(?<![a-z])rho(?![a-z])|ρ"),
    "price": re.compile(rf"(?i)price|cost|preis|prix|precio|{_CURRENCY.pattern}"),
}
_PER_VOLUME_OR_MOLE = re.compile(r"(?i)(?:/|per)[ _]?(?:m?l|lit(?:er|re)|gal|gallon|m[3³]|mole?)\b")


def read_names(source: Mapping[str, str] | Source | None) -> dict[str, str]:
    """Read a name table: a mapping, or a file or frame with a column of names and one of SMILES.

    InChI, CAS numbers or known names can stand in for the SMILES. In a table that skmix wrote, a
    "yes" under ``accept`` takes the suggestion, and a row that is still open is left out.

    Parameters
    ----------
    source : mapping, path, open file, DataFrame or None
        The table. None is an empty one.

    Returns
    -------
    dict
        Canonical SMILES by name.

    See Also
    --------
    resolve : Finds the structure of one name.

    Examples
    --------
    >>> read_names({"solvent B": "OCC"})
    {'solvent B': 'CCO'}
    """
    if source is None:
        return {}
    if isinstance(source, Mapping):
        rows: list[tuple[str, ...]] = [
            (str(name).strip(), str(text or ""), "", "") for name, text in source.items()
        ]
    else:
        rows = _name_rows(load_lookup(source, "name table"))
    structures: dict[str, str] = {}
    faults: list[tuple[Part, ...]] = []
    for name, *answer in rows:
        try:
            if (smiles := answered_smiles(*answer)) and structures.setdefault(
                name, smiles
            ) != smiles:
                faults.append((f"\n  {name!r} has two structures; keep one.",))
        except InputError as error:
            faults.append((f"\n  {name!r}: ", *error.parts))
    if faults:
        listed = (part for fault in faults[:_MOST_FAULTS] for part in fault)
        raise InputError("The name table cannot be read:", *listed)
    return structures


def _name_rows(table: Table) -> list[tuple[str, ...]]:
    headed = [column for column in table.columns if stated_kind(column.header)]
    structures = min(headed, key=_key_rank, default=None)
    others = [column for column in table.columns if column is not structures]
    named = [column for column in others if as_identifier(column.header)]
    if structures is None or not (named or len(others) == 1):
        raise InputError(f"A name table needs the columns 'name' and 'smiles'. {table.listing()}")
    answers = [structures, *map(table.get, NAME_TABLE_COLUMNS[2:4])]
    cells = [c.texts[c.codes] if c else [""] * len(table) for c in answers]
    rows = (row for c in named or others for row in zip(c.texts[c.codes], *cells, strict=True))
    return [(_AS_TEXT.sub("", name), *answer) for name, *answer in rows if name]


def read_densities(
    source: Mapping[str, float] | Source | None,
    names: Mapping[str, str] | None = None,
    *,
    structureless: Iterable[str] = (),
) -> dict[str, float]:
    """Read densities from a mapping or a table of compounds.

    Parameters
    ----------
    source : mapping, path, open file or DataFrame
        In g/mL, unless a header says kg/m³.
    names : mapping of str to str, default=None
        Your own names, with their SMILES.
    structureless : iterable of str, default=()
        The ingredients that have no structure, and are known by their names.

    Returns
    -------
    dict
        Densities in g/mL by canonical SMILES, or by the id of a name.

    See Also
    --------
    read_mixtures : Converts volumes with them.

    Examples
    --------
    >>> read_densities(pd.DataFrame({"name": ["ethanol"], "Density (kg/m³)": [789]}))
    {'CCO': 0.789}
    """
    if source is None or (isinstance(source, Mapping) and not source):
        return {}
    request = Request.of(ReadOptions(structureless=tuple(structureless)), names or {})
    column, densities = _by_compound(source, "density", "densities", request)
    words = set(tokens(column.header))
    if {"kg", "m"} <= words or {"g", "l"} <= words:
        densities /= 1000
    for compound, density in densities.items():
        if not _DENSITY_RANGE[0] < density < _DENSITY_RANGE[1]:
            raise InputError(
                f"No liquid has the density {density:g} (",
                Named.of(compound),
                "). Give it in g/mL.",
            )
    return densities.to_dict()


def read_prices(
    source: Mapping[str, float] | Source | None,
    names: Mapping[str, str] | None = None,
    *,
    structureless: Iterable[str] = (),
) -> dict[str, float]:
    """Read a price list, for ``prices=``.

    A name that does not resolve is kept as a name, since a price list holds more than one
    product's ingredients. Rows with no price are left out.

    Parameters
    ----------
    source : mapping, path, open file or DataFrame
        A column of ingredients and one headed like ``Price (€/kg)``, all per one unit of mass.
    names : mapping of str to str, default=None
        Your own names, with their SMILES.
    structureless : iterable of str, default=()
        The ingredients that are known by their names, even where the handbook has a structure.

    Returns
    -------
    dict
        Prices by canonical SMILES, or by the id of a name.

    See Also
    --------
    skmix.design_blends : Limits or minimises the cost of a blend.

    Examples
    --------
    >>> prices = pd.DataFrame({"Name": ["water", "Dehyton MC"], "€/kg": ["0", "2,40 €"]})
    >>> read_prices(prices)
    {'O': 0.0, '"dehyton mc"': 2.4}
    """
    if source is None or (isinstance(source, Mapping) and not source):
        return {}
    known = ReadOptions(structureless=tuple(structureless))
    request = Request(ReadOptions(structureless=True), known, structures=names or {})
    column, prices = _by_compound(source, "price", "prices", request)
    if _PER_VOLUME_OR_MOLE.search(column.header):
        raise InputError(f"{column} is not per unit of mass. Give the prices per kg.")
    if len(wrong := prices[prices < 0]):
        raise InputError("The price of ", Named.of(wrong.index), " is negative.")
    return prices.to_dict()


def _by_compound(
    source: Mapping[str, float] | Source, noun: str, plural: str, request: Request
) -> tuple[Column, pd.Series]:
    """Read the one column of a table that holds this quantity."""
    subject = f"table of {plural}"
    if isinstance(source, Mapping):
        keys = [key if has_structure(key) else name_of_id(key) for key in source]
        named = (*request.listed_structureless, *(k for k in keys if k not in source))
        request = replace(request, training=ReadOptions(structureless=named))
        frame = pd.DataFrame({"compound": keys, noun: list(source.values())})
    table = load_lookup(frame if isinstance(source, Mapping) else source, subject)
    columns = [column for column in table.columns if _HEADS[noun].search(column.header)]
    if len(columns) != 1:
        raise InputError(f"A {subject} needs one column {noun!r}. {table.listing()}")
    for other in table.columns:
        if "unit" in tokens(other.header) and other not in columns and len(other.sample) > 1:
            raise InputError(f"The {subject} has several units in {other}. Convert them to one.")
    (column,) = columns
    if len({sign for text in column.sample for sign in _CURRENCY.findall(text)}) > 1:
        raise InputError(f"{column} is in several currencies. Convert them to one.")
    if any(map(_CURRENCY.search, column.sample)):
        bare = pd.Series([_CURRENCY.sub("", text) for text in column.texts[column.codes]])
        column = replace(column, cells=bare)
        table = replace(table, columns=[column if c in columns else c for c in table.columns])
    numbers, given = table.numbers(column), column.is_filled
    ids, faults = read_keys(table, key_column(table), given, request)
    if faults := faults + column.number_faults(numbers, given & np.isnan(numbers.exact)):
        raise InputError(f"In the {subject}, ", *summary(faults, table.row_numbers))
    values = pd.DataFrame({noun: numbers.values[given]}, ids[given])
    return column, one_row_each(values, f"the {subject}")[noun]


def load_lookup(source: Source, what: str) -> Table:
    try:
        return load_table(source, Request())
    except InputError as error:
        where = f" {source}" if isinstance(source, str | os.PathLike) else ""
        raise InputError(f"The {what}{where} cannot be read. ", *error.parts) from error


def _key_rank(column: Column) -> tuple[bool, int]:
    return not column.sample, KIND_ORDER.index(stated_kind(column.header))


def key_column(table: Table) -> Column:
    """Find the column that identifies the compounds of a table, preferring structures to names."""
    texts = [column for column in table.columns if column.sample and not column.holds_numbers]
    keys = [column for column in texts if as_identifier(column.header)]
    if keys := sorted(keys, key=_key_rank) or [c for c in table.columns[:2] if c in texts]:
        return keys[0]
    raise InputError(
        f"No column identifies the compounds; head it 'name' or 'smiles'. {table.listing()}"
    )


def read_keys(
    table: Table, column: Column, rows: Mask, request: Request
) -> tuple[Texts, list[Fault]]:
    """Return the id on each of `rows`, and the faults of those that have none.

    A row with a name beside a blank structure is known by that name, whether it resolves or not.
    """
    ids = np.full(len(table), "", dtype=object)
    named = (c for c in table.columns if as_identifier(c.header) and not stated_kind(c.header))
    if (names := next(named, None)) and stated_kind(column.header):
        by_name = names.where(request.is_structureless, rows)
        by_name |= rows & ~column.is_filled & names.is_filled
        any_name = replace(request, options=replace(request.options, structureless=True))
        found = identify(names.text_on(by_name), "name", any_name).ids
        ids[by_name] = [found.get(name) or id_of_name(name) for name in names.text_on(by_name)]
        rows = rows & ~by_name
    sample = [text for text in column.sample if not request.is_structureless(text)]
    kind = request.options.kind or stated_kind(column.header) or kind_of(sample, request.name_table)
    # Keys such as "O" and "CO" are SMILES, as they are wherever a table is indexed by compound.
    found, questions = identify(pd.unique(column.text_on(rows)), kind or "smiles", request)
    ids[rows] = [found.get(text, "") for text in column.text_on(rows)]
    failed = rows & (ids == "")
    return ids, question_faults(failed, column, column.text_on(failed), questions)


def one_row_each(frame: pd.DataFrame, subject: str) -> pd.DataFrame:
    """Merge the rows of each compound. They may leave out what another gives, but not differ."""
    filled = frame.fillna(frame.groupby(level=0).transform("first"))
    table = CompoundTable.of(filled, subject.capitalize())
    return table.to_frame().set_axis(pd.Index(table.compounds.tolist(), name="smiles"))
