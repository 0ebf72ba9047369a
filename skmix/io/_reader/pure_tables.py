"""Tables of pure compounds: descriptor exports, per-slot properties and measured values."""

import warnings
from collections import defaultdict
from collections.abc import Iterable, Mapping
from dataclasses import replace

import numpy as np
import pandas as pd

from skmix._utils import units
from skmix._utils.errors import InputError
from skmix._utils.text import some_of
from skmix._utils.types import Array
from skmix._utils.wording import Wording
from skmix.compounds import id_of_name
from skmix.io._options import ReadOptions
from skmix.io._reader.cells.files import Source
from skmix.io._reader.columns.column import NO_VALUE, Column
from skmix.io._reader.columns.table import Table, load_table
from skmix.io._reader.faults import Fault, faults_where, faulty_lines, name_rows, summary
from skmix.io._reader.headers.amounts import as_amount
from skmix.io._reader.headers.words import as_identifier, header_key, slot_and_stem, tokens
from skmix.io._reader.lookups import key_column, load_lookup, one_row_each, read_keys
from skmix.io._reader.sheet.result import sheet_of
from skmix.io._reader.sheet.sheet import Sheet
from skmix.io._reader.sheet.steps import read_values, request_of
from skmix.mixtures import Target

# No liquid flashes or ignites below the first in kelvin, and few flash above the second in °C.
_LOWEST_KELVIN, _HIGHEST_FLASH_CELSIUS = 150, 250
_ROW_LABELS = ("", "no", "nr", "id", "index", "mol id", "molid", "cid", "unnamed 0")


def read_descriptors(
    source: Source,
    *,
    key: str | None = None,
    kind: str | None = None,
    names: Mapping[str, str] | Source | None = None,
    missing: Iterable[float] = (-999, -9999, -99999),
    decimal: str | None = None,
    structureless: bool | Iterable[str] = False,
    needed: Iterable[str] | None = None,
) -> pd.DataFrame:
    """Read a table with one row per compound, such as a Dragon export, for ``descriptors=``.

    Parameters
    ----------
    source : path, open file or DataFrame
        Columns of text and of row numbers (``No.``, ``id``) are left out.
    key : str, default=None
        The column that identifies the compounds. None finds it, and prefers SMILES to names.
    kind : "smiles", "name", "cas" or "inchi", default=None
        What that column holds. None recognises it.
    names : mapping, path or DataFrame, default=None
        Your own names with their SMILES.
    missing : iterable of float, default=(-999, -9999, -99999)
        Codes for a missing value. Blanks and the likes of ``na`` and ``NaN`` are missing too.
    decimal : "." or ",", default=None
        The decimal mark, where the reader cannot tell it.
    structureless : bool or iterable of str, default=False
        The ingredients that are known by their names, or True for all that do not resolve.
    needed : iterable of str, default=None
        Canonical SMILES. If all of these can be read, other rows that cannot be are left out with a
        warning.

    Returns
    -------
    DataFrame
        Floats, indexed by canonical SMILES.

    See Also
    --------
    lift_descriptors : Takes descriptors from the table of mixtures itself.

    Examples
    --------
    >>> export = pd.DataFrame({"No.": [1, 2], "NAME": ["ethanol", "water"], "PW2": [0.3, -999]})
    >>> read_descriptors(export)["PW2"].to_dict()
    {'CCO': 0.3, 'O': nan}
    """
    listed = structureless if isinstance(structureless, bool | str) else tuple(structureless)
    options = {"names": names, "kind": kind, "decimal": decimal, "structureless": listed}
    request = request_of(ReadOptions(**options))  # type: ignore[arg-type]
    table = load_table(source, request)
    keys = table.find(key, "the compounds") if key else key_column(table)
    ids, faults = read_keys(table, keys, np.ones(len(table), dtype=bool), request)
    columns = [
        column
        for column in table.columns
        if column is not keys and header_key(column.header) not in _ROW_LABELS
        if column.holds_numbers or not column.sample
    ]
    if not columns:
        raise InputError(f"The table of descriptors has no column of numbers. {table.listing()}")
    values, unreadable = _read_block(table, columns)
    faults = [*table.faults, *faults, *unreadable]
    sound = ~faulty_lines(faults, len(table))
    subject = "the table of descriptors"
    _report_faults(table, faults, ids[sound], needed, subject)
    values = np.where(np.isin(values, list(missing)), np.nan, values)
    return one_row_each(pd.DataFrame(values, ids, [c.label for c in columns])[sound], subject)


def _report_faults(
    table: Table, faults: list[Fault], found: Iterable[str], needed: Iterable[str] | None, what: str
) -> None:
    """A handbook's table may well hold kerosene, which matters only if a compound is missing."""
    if not faults:
        return
    if needed is None or set(needed) - set(found):
        raise InputError(f"In {what}, ", *summary(faults, table.row_numbers))
    rows = name_rows(table.row_numbers[faulty_lines(faults, len(table))])
    warnings.warn(f"Left out {rows} of {what}: unreadable, and not needed.", stacklevel=3)


def _read_block(table: Table, columns: list[Column]) -> tuple[Array, list[Fault]]:
    """Read thousands of short columns as one long one."""
    cells = np.concatenate([column.cells.to_numpy(object) for column in columns])
    block = Column("", "", pd.Series(cells, dtype=object))
    values = replace(table, columns=[block]).numbers(block).exact
    is_text = np.isnan(values)
    is_text &= ~block.is_one_of((*NO_VALUE, "inf", "-inf", "infinity", "-infinity"), is_text)
    faults = [
        fault
        for column, rows in zip(columns, is_text.reshape(len(columns), -1), strict=True)
        if rows.any()
        for fault in column.number_faults(table.numbers(column), rows)
    ]
    return values.reshape(len(columns), -1).T, faults


def lift_descriptors(sheet: Sheet, properties: Iterable[str] | None = None) -> pd.DataFrame:
    """Gather columns such as ``melting_point_1`` and ``melting_point_2`` into descriptors.

    Parameters
    ----------
    sheet : Sheet
        A table with one column per slot, from `read_sheet`.
    properties : iterable of str, default=None
        Headers without their slot, such as ``"melting_point"``. None takes every unused numeric
        property that all slots have.

    Returns
    -------
    DataFrame
        Indexed by canonical SMILES. A compound with two values of one property is an error.

    See Also
    --------
    read_descriptors : Reads them from a table of their own.

    Examples
    --------
    >>> from skmix.io import read_sheet
    >>> rows = {"smiles_1": ["CCO"], "smiles_2": "O", "x_1": 0.5, "mp_1": 159, "mp_2": 273}
    >>> lift_descriptors(read_sheet(pd.DataFrame(rows)))["mp"].to_dict()
    {'CCO': 159.0, 'O': 273.0}
    """
    slots = [slot_and_stem(header)[0] for header in sheet.options.components or ()]
    groups: dict[str, dict[int | None, str]] = defaultdict(dict)
    for header in map(str, sheet.cells.columns):
        slot, stem = slot_and_stem(header)
        is_part = as_amount(header) or as_identifier(header)
        if slot is not None and stem and not is_part and header not in _used(sheet.options):
            groups["_".join(stem)][slot] = header
    found = {
        name: [sheet.column(headers[slot]) for slot in slots]
        for name, headers in groups.items()
        if slots and set(slots) <= set(headers)
    }
    numeric = [name for name in found if all(c.dtype.kind == "f" for c in found[name])]
    wanted = numeric if properties is None else [_match(name, numeric) for name in properties]
    if not wanted:
        raise InputError("No property has a numeric column for each slot, like 'mp_1' and 'mp_2'.")
    ids = np.concatenate([_ids_in(sheet.X, k) for k in range(1, len(slots) + 1)])
    lifted = pd.DataFrame({name: np.concatenate(found[name]) for name in wanted}, index=ids)
    return one_row_each(lifted[pd.notna(ids)], "the file")


def _ids_in(X: pd.DataFrame, slot: int) -> pd.Series:
    smiles = X[f"smiles_{slot}"].astype(object)
    if f"name_{slot}" not in X:
        return smiles
    return smiles.where(smiles.notna(), X[f"name_{slot}"].map(id_of_name, na_action="ignore"))


def _used(record: ReadOptions) -> tuple[str | None, ...]:
    return *record.targets, *(record.fractions or ()), *(record.conditions or ())


def _match(wanted: str, names: list[str]) -> str:
    start = "_".join(tokens(wanted))
    matches = [start] if start in names else [n for n in names if n.startswith(f"{start}_")]
    if len(matches) != 1:
        raise InputError(
            f"{wanted!r} is not one property with a numeric column for each slot. "
            f"Those are: {some_of(names) or 'none'}."
        )
    return matches[0]


def read_pure_values(
    source: Source,
    target: str | Target,
    options: ReadOptions | None = None,
    *,
    needed: Iterable[str] | None = None,
) -> pd.Series:
    """Read measured values of pure compounds, for ``pure_values=``.

    Parameters
    ----------
    source : path, open file or DataFrame
        One row per compound. Rows with a blank value are left out.
    target : str or Target
        The column of values. Temperatures and pressures in another unit are converted to the
        target's; any other unit is an error.
    options : ReadOptions, default=None
        How the file of mixtures was read; its names and structureless ingredients are used.
    needed : iterable of str, default=None
        As for `read_descriptors`.

    Returns
    -------
    Series
        Indexed by canonical SMILES. A compound with two values is an error.

    See Also
    --------
    targets_in_table : Tells which targets such a table has.

    Examples
    --------
    >>> pure = pd.DataFrame({"name": ["methane", "propane"], "LFL (vol%)": [5.0, 2.1]})
    >>> read_pure_values(pure, "LFL").to_dict()
    {'C': 5.0, 'CCC': 2.1}
    """
    like = options or ReadOptions()
    wanted = target if isinstance(target, Target) else Target.from_header(target)
    asked = ReadOptions(
        wanted.name,
        names=like.names,
        structureless=like.structureless,
        skip_text_targets=like.skip_text_targets,
        classes=False,
    )
    request = request_of(asked)
    try:
        table = load_table(source, request)
        column = _values_column(table, wanted) or table.find(wanted.name)
        request = replace(request, options=replace(asked, target=column.label))
        reading = read_values(table, request)  # a pure compound has many other properties
    except InputError as error:
        raise InputError("The pure values cannot be read. ", *error.parts) from None
    sheet = sheet_of(reading, Wording())
    assert sheet.y is not None
    if (blends := sheet.X["x_1" if "x_1" in sheet.X else "w_1"].to_numpy() != 1).any():
        raise InputError(f"Row {sheet.row_numbers[blends][0]} of the pure values is a mixture.")
    is_exact = np.ones(len(sheet.X), dtype=bool) if sheet.censored is None else sheet.censored == 0
    bounds = np.isin(sheet.positions, np.flatnonzero(~is_exact))
    faults = reading.faults + faults_where(bounds, column, "a bound cannot serve as a pure value")
    values = sheet.y.set_axis(pd.Index(_ids_in(sheet.X, 1)))[is_exact]
    _report_faults(table, faults, values.index, needed, "the pure values")
    values = _in_unit(values, sheet.unit, wanted, column)
    name = wanted.name if wanted.unit else column.header
    return one_row_each(values.to_frame(name), "the table of pure values").iloc[:, 0]


def targets_in_table(source: Source, targets: Iterable[Target]) -> list[Target]:
    """Tell which targets a table of pure values has a column for.

    Parameters
    ----------
    source : path, open file or DataFrame
        As for `read_pure_values`.
    targets : iterable of Target
        Such as a sheet's ``targets``. Classes have no pure values.

    Returns
    -------
    list of Target
        Those that `read_pure_values` would find, in their order.

    See Also
    --------
    read_pure_values : Reads one of these columns.

    Examples
    --------
    >>> pure = pd.DataFrame({"name": ["ethanol"], "Flash point (°C)": [13]})
    >>> asked = [Target.from_header("Viscosity (cP)"), Target.from_header("FP (K)")]
    >>> [target.name for target in targets_in_table(pure, asked)]
    ['FP (K)']
    """
    table = load_lookup(source, "table of pure values")
    return [t for t in targets if t.kind != "class" and _values_column(table, t)]


def _values_column(table: Table, target: Target) -> Column | None:
    if column := table.get(target.name) or table.get(units.split_unit(target.name)[0]):
        return column
    alike = [
        c for c in table.columns if Target.from_header(c.header).kind == target.kind != "other"
    ]
    numeric = [column for column in alike if column.holds_numbers]
    return numeric[0] if len(numeric) == 1 else None


def _in_unit(values: pd.Series, stated: str, target: Target, column: Column) -> pd.Series:
    source, wanted = units.find_unit(stated), units.find_unit(target.unit)
    if source and wanted:
        return units.convert(values, source, wanted)
    if stated and target.unit and header_key(stated) != header_key(target.unit):
        raise InputError(
            f"{column} is in {stated}, but the target is in {target.unit}. Convert it."
        )
    if not stated and target.kind in ("flash_point", "auto_ignition") and len(values):
        too_low = wanted == units.KELVIN and values.min() < _LOWEST_KELVIN
        is_flash_celsius = wanted == units.CELSIUS and target.kind == "flash_point"
        if too_low or (is_flash_celsius and values.median() > _HIGHEST_FLASH_CELSIUS):
            raise InputError(
                f"{column} states no unit, and its values, from {values.min():g} to "
                f"{values.max():g}, cannot be in {target.unit}. Put the unit in its header."
            )
    return values
