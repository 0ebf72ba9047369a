"""Write a table as CSV or xlsx so that a spreadsheet never takes its text for a formula."""

import io
import os
import re
from pathlib import Path
from typing import IO, TYPE_CHECKING, Any

import numpy as np
import pandas as pd

from skmix._utils.errors import InputError
from skmix.io._atomic import replace_atomically

if TYPE_CHECKING:
    from xlsxwriter.worksheet import Worksheet

_FORMULA_START = re.compile(r"[\t\r]|\s*[=+\-@＝＋－＠]")
_HARMLESS = re.compile(r"\s*(?:-+|[+-]?(?:\d[\d.,]*|[.,]\d+)(?:[eE][+-]?\d+)?\s?%?)\s*")
_PLAIN_NUMBER = re.compile(r"-?(?:0|[1-9][0-9]{0,14})(?:\.[0-9]+)?(?:[eE][+-][0-9]{1,2})?")
_XLSX_ROWS, _XLSX_COLUMNS, _XLSX_CHARACTERS = 1_048_575, 16_384, 32_767


def write_table(frame: pd.DataFrame, destination: str | os.PathLike[str] | IO[str]) -> None:
    """Write a frame without its index: as xlsx or TSV if the path ends so, else as CSV.

    A file is replaced only once the new one is whole. In CSV, text that a spreadsheet would run
    gets a leading apostrophe; in xlsx it is stored as text. Numbers stay numbers.

    Parameters
    ----------
    frame : DataFrame
        The table.
    destination : path or open text file
        An open file gets CSV.

    See Also
    --------
    read_mixtures : Reads such a file back.

    Examples
    --------
    >>> import sys
    >>> write_table(pd.DataFrame({"note": ["=1+1"], "FP": ["-5"]}), sys.stdout)
    note,FP
    '=1+1,-5
    """
    if not isinstance(destination, str | os.PathLike):
        _write_text(frame, destination, ",")
        return
    suffix = Path(destination).suffix.lower()
    if suffix in (".xls", ".xlsm", ".ods", ".parquet"):
        raise InputError(f"Tables are written as .csv, .tsv or .xlsx, not as {suffix}.")
    with replace_atomically(Path(destination)) as temporary:
        if suffix == ".xlsx":
            temporary.write_bytes(_workbook(frame))
        else:
            with temporary.open("w", encoding="utf-8", newline="") as stream:
                _write_text(frame, stream, "\t" if suffix == ".tsv" else ",")


def _write_text(frame: pd.DataFrame, stream: IO[str], separator: str) -> None:
    safe = pd.DataFrame({k: _guarded(cells) for k, (_, cells) in enumerate(frame.items())})
    headers = [_guard(str(header)) for header in frame.columns]
    safe.to_csv(stream, sep=separator, header=headers, index=False, lineterminator="\n")


def _guarded(cells: pd.Series) -> Any:
    if cells.dtype.kind in "biufmM":
        return cells.array
    values = cells.to_numpy(object)
    try:
        distinct = pd.unique(values)
    except TypeError:  # lists
        return np.array([_guard(cell) for cell in values.tolist()] + [None], dtype=object)[:-1]
    changes = {cell: safe for cell in distinct if (safe := _guard(cell)) is not cell}
    if not changes:
        return values
    return np.array([changes.get(cell, cell) for cell in values], dtype=object)


def _guard(cell: Any) -> Any:
    if not isinstance(cell, str):
        return cell
    runs = _FORMULA_START.match(cell) and not _HARMLESS.fullmatch(cell)
    # A bare carriage return is not quoted by the CSV writer, and would start a row.
    text = re.sub(r"\r\n?", "\n", cell) if "\r" in cell else cell
    return f"'{text}" if runs else text


def _workbook(frame: pd.DataFrame) -> bytes:
    import xlsxwriter

    if len(frame) > _XLSX_ROWS or frame.shape[1] > _XLSX_COLUMNS:
        raise InputError("The table is larger than a worksheet can be. Write it as .csv.")
    content = io.BytesIO()
    options = {"in_memory": True, "default_date_format": "yyyy-mm-dd hh:mm:ss"}
    with xlsxwriter.Workbook(content, options) as book:
        sheet, percent = book.add_worksheet(), book.add_format({"num_format": "0.0#####%"})
        for column, (header, cells) in enumerate(frame.items()):
            _write_string(sheet, 0, column, str(header))
            for row, value in enumerate(map(_plain, cells.astype(object)), start=1):
                if not isinstance(value, str):
                    sheet.write(row, column, value)
                elif not _PLAIN_NUMBER.fullmatch(number := value.removesuffix("%")):
                    _write_string(sheet, row, column, value)
                elif number == value:
                    sheet.write_number(row, column, float(number))
                else:
                    sheet.write_number(row, column, float(number) / 100, percent)
    return content.getvalue()


def _plain(value: Any) -> Any:
    """Return None for a blank, and text for what a worksheet has no type for."""
    if not pd.api.types.is_scalar(value) or getattr(value, "tzinfo", None):
        return str(value)
    if pd.isna(value) or value == "":
        return None
    if isinstance(value, bytes) or value in (np.inf, -np.inf):
        return str(value)
    return value.item() if isinstance(value, np.generic) else value


def _write_string(sheet: "Worksheet", row: int, column: int, text: str) -> None:
    if len(text) > _XLSX_CHARACTERS:
        raise InputError(f"'{text[:30]}…' is too long for a worksheet. Write it as .csv.")
    if text.startswith("<r>"):  # XlsxWriter would take it for its own markup
        sheet.write_rich_string(row, column, text[0], text[1], text[2:])
    else:
        sheet.write_string(row, column, text)
