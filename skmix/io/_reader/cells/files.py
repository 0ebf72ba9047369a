"""From a file or frame to its cells."""

import csv
import io
import os
from pathlib import Path
from typing import IO, Any, TypeAlias

import numpy as np
import pandas as pd

from skmix._utils.errors import InputError
from skmix._utils.types import FilePath, Frame
from skmix._utils.wording import Option
from skmix.io._reader.cells import grid as limits
from skmix.io._reader.cells.grid import HEADER_SEARCH_ROWS, Grid, check_limit, check_size
from skmix.io._reader.cells.workbooks import read_workbook
from skmix.io._reader.request import Request

Source: TypeAlias = FilePath | IO[str] | IO[bytes] | Frame

_SAMPLE_CHARACTERS = 2**14
_HEAD_CHARACTERS = 2**20  # holds the header, even of the widest table
_WORKBOOK_SIGNATURES = (b"PK\x03\x04", b"\xd0\xcf\x11\xe0")
_FORMATS = "CSV, xlsx, xls, ods or Parquet"


def load_grids(source: Source, request: Request) -> list[Grid]:
    """Return the one grid of a frame or file, or those of a workbook's sheets."""
    if hasattr(source, "columns"):
        return [_from_frame(source, first_row=0)]
    data = _read_bytes(source)
    if data.startswith(_WORKBOOK_SIGNATURES):
        return read_workbook(data, request.options.sheet)
    if data.startswith(b"PAR1"):
        return [_from_parquet(data)]
    return [_from_text(_decode(data, request), request.options.separator)]


def _read_bytes(source: Any) -> bytes:
    if isinstance(source, str | os.PathLike):
        check_limit(Path(source).stat().st_size, limits.MAX_BYTES, "bytes")
        with Path(source).open("rb") as stream:
            return _read_bytes(stream)
    if not hasattr(source, "read"):
        raise TypeError(f"Expected a path, an open file or a frame, got {type(source).__name__}.")
    data = source.read(limits.MAX_BYTES + 1)
    check_limit(len(data), limits.MAX_BYTES, "bytes")
    return data.encode() if isinstance(data, str) else data


def _decode(data: bytes, request: Request) -> str:
    named = request.options.encoding
    refusal = InputError(
        f"This is not a workbook, a Parquet file or text in {named or 'a usual encoding'}. Save it "
        "as UTF-8 CSV, or name its encoding (",
        Option("encoding"),
        ").",
    )
    try:
        if named or data.isascii():
            text = data.decode(named or "ascii")
        else:
            from ftfy import guess_bytes

            text, encoding = guess_bytes(data)
            if request.training.encoding and not encoding.startswith("utf"):
                text = data.decode(request.training.encoding)
    except (UnicodeError, LookupError):
        raise refusal from None
    if "\0" in text:
        raise refusal
    return text.removeprefix("\ufeff")


def _find_separator(text: str) -> str:
    sample = text[:_SAMPLE_CHARACTERS]
    found = [mark for mark in ",;\t|" if mark in sample]
    if len(found) == 1 and found[0] in sample.splitlines()[0]:
        return found[0]

    from clevercsv import Detector  # its import takes longer than reading most files

    dialect = Detector().detect(sample, delimiters=list(",;\t|"))
    if dialect is None:
        raise InputError("The separator is not clear. Name it (", Option("separator"), ").")
    return dialect.delimiter or ","


def _from_text(text: str, separator: str | None) -> Grid:
    if not (start := text[:_SAMPLE_CHARACTERS].lstrip()) and not text.strip():
        raise InputError("The file is empty.")
    if start.startswith(("<", "{", "[{", "%PDF")) and text.rstrip().endswith((*">}]", "%%EOF")):
        raise InputError(f"This is XML, HTML, JSON or PDF, and no table. Save it as {_FORMATS}.")
    separator = separator or _find_separator(text)
    data = text.encode(errors="replace")
    n_lines, width = _extent(data, separator)
    check_size(n_lines, width)
    lines = text[:_HEAD_CHARACTERS].splitlines()
    head = csv.reader(lines[: 2 * HEADER_SEARCH_ROWS], skipinitialspace=True)
    try:
        widths = tuple(map(len, head)) if separator == "," else ()
        cells = pd.read_csv(
            io.BytesIO(data),
            sep=separator,
            header=None,
            names=range(width),
            index_col=False,
            dtype="string[pyarrow]",
            na_filter=False,
            skip_blank_lines=False,
            skipinitialspace=True,
        )
    except (pd.errors.ParserError, csv.Error) as error:
        raise InputError(
            f"The file is not valid CSV; look for a quotation mark that is never closed. ({error})"
        ) from error
    cells.index += 1
    return Grid(cells, widths=widths)


def _extent(data: bytes, separator: str) -> tuple[int, int]:
    """Count the lines, and the fields of the longest."""
    end, mark = b"\n" if b"\n" in data else b"\r", separator.encode()[-1:]
    check_size(data.count(end), 1)
    skeleton = data.translate(None, bytes(set(range(256)) - {*end, *mark}))
    ends = np.flatnonzero(np.frombuffer(skeleton, np.uint8) == ord(end))
    return len(ends), int(np.diff(ends, prepend=-1, append=len(skeleton)).max())


def _from_frame(frame: Any, first_row: int) -> Grid:
    if not isinstance(frame, pd.DataFrame):
        frame = pd.DataFrame({name: frame[name].to_numpy() for name in frame.columns})
    elif any(name is not None and name not in frame.columns for name in frame.index.names):
        frame = frame.reset_index()
    check_size(*frame.shape)
    cells = frame.set_axis(range(frame.shape[1]), axis=1)
    return Grid(cells.set_axis(range(first_row, first_row + len(frame))), list(frame.columns))


def _from_parquet(data: bytes) -> Grid:
    import pyarrow as pa
    from pyarrow import parquet

    try:
        file = parquet.ParquetFile(pa.BufferReader(data))
        check_size(file.metadata.num_rows, file.metadata.num_columns)
        groups = map(file.metadata.row_group, range(file.num_row_groups))
        unpacked = sum(group.total_byte_size for group in groups)
        check_limit(unpacked, limits.MAX_UNPACKED_BYTES, "bytes when unpacked")
        return _from_frame(file.read().to_pandas(), first_row=1)
    except (pa.ArrowException, OSError) as error:
        raise InputError(f"The Parquet file is damaged; export it again. ({error})") from error
