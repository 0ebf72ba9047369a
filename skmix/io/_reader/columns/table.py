"""Find the table in a grid: its header, its data rows and its columns by name."""

import re
from collections import Counter
from collections.abc import Container
from dataclasses import dataclass
from functools import cache, cached_property, partial

import numpy as np
import pandas as pd

from skmix._utils.errors import InputError
from skmix._utils.text import counted, some_of
from skmix._utils.types import Indices, Mask
from skmix._utils.units import find_unit, is_unit, split_unit
from skmix._utils.wording import Option
from skmix.io._reader.cells.files import Source, load_grids
from skmix.io._reader.cells.grid import HEADER_SEARCH_ROWS, Grid
from skmix.io._reader.columns.column import AS_ASCII, Column, Numbers, looks_numeric
from skmix.io._reader.faults import Fault, faults_where
from skmix.io._reader.headers.amounts import as_amount
from skmix.io._reader.headers.words import (
    as_identifier,
    condition_name,
    header_key,
    mixture_id_rank,
)
from skmix.io._reader.request import Request

_KNOWN_HEADER_WEIGHT = 3
_CLEAN = AS_ASCII | dict.fromkeys(map(ord, "\ufeff\u200b"))
_WORD = re.compile(r"[^\W\deE_]|^\s*[eE]")
# A comma after a locant, as in 1,4-dioxane or N,N-dimethylformamide, is part of a name.
_BETWEEN_NAMES = re.compile(r"\s+\+\s+|\s*[;/]\s*|(?<=[^\W\d]{2})\s*[,+]\s*")
# A leading zero shows a ratio that a spreadsheet took for a time of day.
_RATIO = re.compile(r"(?!0\d)[\d.,]+(\s*:\s*(?!0\d)[\d.,]+)+")


@dataclass(frozen=True, eq=False)
class Table:
    """The data rows under a header. Titles, empty rows and repeats of the header are left out."""

    columns: list[Column]
    cells: pd.DataFrame
    row_numbers: Indices
    header_row: int | None
    sheet: str | None
    hides_percent: bool
    declared_mark: str | None
    usual_mark: str
    notes: list[str]
    faults: list[Fault]

    def __len__(self) -> int:
        return len(self.row_numbers)

    def get(self, name: str) -> Column | None:
        """Find a column by its header: as written, in any case, or without its unit."""
        wanted = header_key(name)
        for matches in (
            lambda column: name == column.label,
            lambda column: name == column.header,
            lambda column: column.header.lower() == name.strip().lower(),
            lambda column: header_key(column.header) == wanted,
            lambda column: header_key(split_unit(column.header)[0]) == wanted,
            lambda column: header_key(_bare(column.header)) == wanted,
        ):
            if len(found := list(filter(matches, self.columns))) > 1:
                raise InputError(f"{name!r} could be {some_of(found)}. Name one of these.")
            if found:
                return found[0]
        return None

    def find(self, name: str, purpose: str = "") -> Column:
        if (column := self.get(name)) is None:
            wanted = f"{name!r} for {purpose}" if purpose else repr(name)
            raise InputError(f"There is no column {wanted}. {self.listing()}{self._as_row(name)}")
        return column

    def _as_row(self, name: str) -> str:
        """Recognise a sheet that has a column for each mixture."""
        first, wanted = self.columns[0], header_key(_bare(name))
        is_label = first.where(lambda text: header_key(_bare(text)) == wanted, first.is_filled)
        if is_label.sum() != 1:
            return ""
        return (
            f" Row {self.row_numbers[is_label][0]} has that label. If each mixture has a column, "
            "give each a row instead: copy the table, and paste it transposed."
        )

    def listing(self) -> str:
        where = f" in row {self.header_row}" if self.header_row else ""
        return f"The headers{where} are {some_of(self.columns, limit=20)}."

    def numbers(self, column: Column) -> Numbers:
        return column.numbers(lambda: self.decimal_mark, is_declared=bool(self.declared_mark))

    @cached_property
    def decimal_mark(self) -> str:
        """The mark that was declared, or else the one that most of the file's numbers show."""
        if self.declared_mark:
            return self.declared_mark
        points, commas = np.sum([(0, 0), *(c.decimal_marks() for c in self.columns)], axis=0)
        return self.usual_mark if points == commas == 0 else "." if points > commas else ","


def load_table(source: Source, request: Request) -> Table:
    """Read a file or frame. Of a workbook's sheets, take the only one that looks like the table."""
    grids = [grid for grid in load_grids(source, request) if grid.header or not grid.cells.empty]
    if not grids:
        raise InputError("The table is empty.")
    if len(grids) > 1:
        known = [_best_header(grid, request)[0] for grid in grids]
        grids = [grid for grid, n in zip(grids, known, strict=True) if n >= min(2, max(known))]
    if len(grids) > 1:
        titles = some_of((repr(grid.sheet) for grid in grids), limit=20)
        raise InputError(
            f"Several sheets hold a table: {titles}. Choose one (", Option("sheet"), ")."
        )
    return _table_in(grids[0], request)


def _table_in(grid: Grid, request: Request) -> Table:
    notes = [f"Read the sheet {grid.sheet!r}."] if grid.sheet else []
    row, written, body = None, grid.header or [], grid.cells
    if grid.header is None:
        row = request.options.header_row or _best_header(grid, request)[1]
        written, body = _split(grid.cells, row)
        if n_titles := sum(any(map(_text, cells)) for cells in grid.cells.loc[: row - 1].values):
            notes.append(f"Skipped {counted(n_titles, 'row')} above the header, row {row}.")
    headers = list(map(_text, written))
    columns = _columns(headers, body)
    if not (is_data := _is_data(columns)).all():
        body = body[is_data]
        columns = _columns(headers, body)
    if body.empty:
        raise InputError("The table has a header but no rows under it.")
    beyond_header = columns[grid.widths[row - 1] :] if row and row <= len(grid.widths) else []
    kept = [k for k, column in enumerate(columns) if column.header or not column.is_blank.all()]
    labels = ["" if written[k] is None else written[k] for k in kept]
    named = [columns[k] for k in kept]
    if not any((amount := as_amount(header)) and amount.slot for header in headers):
        named = [part for column in named for part in _split_ratio(column)]
    return Table(
        columns=[*named, *_split_mixtures(named)],
        cells=body.iloc[:, kept].set_axis(labels, axis=1).reset_index(drop=True),
        row_numbers=body.index.to_numpy(),
        header_row=row,
        sheet=grid.sheet,
        hides_percent=grid.hides_percent,
        declared_mark=request.options.decimal,
        usual_mark=request.training.decimal or ".",
        notes=notes,
        faults=faults_where(
            np.any([np.zeros(len(body)), *(~c.is_blank for c in beyond_header)], axis=0),
            None,
            "there are more cells than headers; put quotation marks around any name or number "
            "that holds a comma",
        ),
    )


def _split(cells: pd.DataFrame, row: int) -> tuple[list[object], pd.DataFrame]:
    """Return the header, joined with a row of units or of subheadings under it, and the body."""
    if row not in cells.index:
        raise InputError(f"Row {row} is empty, so it is no header (", Option("header_row"), ").")
    written, body = cells.loc[row].tolist(), cells.loc[row + 1 :]
    if len(body) < 2:
        return written, body
    above = list(map(_text, written))
    below = ["" if (t := _text(c)) == h else t for h, c in zip(above, body.iloc[0], strict=True)]
    if _are_units(below, above):
        joined = [
            f"{_text(header)} ({unit.strip('()[]')})"
            if unit.strip("()[]-") and not split_unit(_text(header))[1]
            else header
            for header, unit in zip(written, below, strict=True)
        ]
        return joined, body.iloc[1:]
    if _are_subheadings(below, above, list(map(_text, body.iloc[1]))):
        groups = pd.Series([header or None for header in above]).ffill().fillna("")
        return list(map(_joined, groups, above, below)), body.iloc[1:]
    return written, body


def _joined(group: str, above: str, below: str) -> str:
    if not (below and group):
        return below or above
    if is_unit(below) or len(below) == 1:
        return f"{group} ({below.strip('()[]')})"
    return f"{below} ({' '.join(re.findall(r'[^()]+', group))})" if as_amount(group) else below


def _are_units(cells: list[str], headers: list[str]) -> bool:
    """Tell a row of units from data. Under a compound's header, "C" is methane, not Celsius."""
    filled = [(cell, header) for cell, header in zip(cells, headers, strict=True) if cell]
    return bool(filled) and all(
        cell == "-"
        or (
            header
            and not as_identifier(header)
            and (is_unit(cell) or find_unit(cell) or (as_amount(cell) and not cell.isdecimal()))
        )
        for cell, header in filled
    )


def _are_subheadings(cells: list[str], headers: list[str], first_data: list[str]) -> bool:
    """Whether a row of words heads columns of numbers that the row above only groups."""
    return not any(map(looks_numeric, cells)) and any(
        cell and not header and any(headers[:k]) and looks_numeric(datum)
        for k, (cell, header, datum) in enumerate(zip(cells, headers, first_data, strict=True))
    )


def _best_header(grid: Grid, request: Request) -> tuple[int, int]:
    """Return how many headers are known in the row that looks most like one, and its number."""
    named = {
        header_key(name)
        for asked in (request.options, request.training)
        for names in (asked.targets, asked.components, asked.fractions, asked.conditions)
        for name in names or ()
        if name
    }
    best, is_known = (-1, 0, 0), cache(partial(is_known_header, named=named))
    head = grid.cells.head(HEADER_SEARCH_ROWS)
    for row, cells in zip(head.index, head.to_numpy(), strict=True):
        words = [_text(cell) for cell in cells if isinstance(cell, str) and _WORD.search(cell)]
        if len(words) * (1 + _KNOWN_HEADER_WEIGHT) <= best[0]:
            continue
        known = sum(map(is_known, set(words)))
        # Cells such as "wt%" in a column of units are data, as the numbers beside them show.
        is_data = known > 0 and any(looks_numeric(_text(cell)) for cell in cells)
        score = len(words) + (1 if is_data else _KNOWN_HEADER_WEIGHT) * known
        best = max(best, (score, -row, known))
        if known == len(cells) and not is_data:
            break
    return best[2], -int(best[1])


def is_known_header(text: str, named: Container[str]) -> bool:
    recognisers = (as_identifier, as_amount, condition_name)
    return header_key(text) in named or any(recognise(text) for recognise in recognisers)


def _text(cell: object) -> str:
    if cell is None or cell != cell:
        return ""
    return " ".join(str(cell).translate(_CLEAN).split())


def _columns(headers: list[str], body: pd.DataFrame) -> list[Column]:
    counts, seen = Counter(headers), Counter[str]()
    columns = []
    for position, (header, (_, cells)) in enumerate(zip(headers, body.items(), strict=True), 1):
        seen[header] += 1
        label = header if counts[header] == 1 else f"{header} #{seen[header]}"
        label = label if header else f"#{position}"
        columns.append(Column(_before_pandas(header, seen), label, cells))
    return columns


def _split_mixtures(columns: list[Column]) -> list[Column]:
    """Make a column of each name in "Ethanol, Water", where numbered amounts go with no others."""
    headed = [c for c in columns if mixture_id_rank(c.header) and not c.holds_numbers]
    if len(headed) != 1 or any(as_identifier(column.header) for column in columns):
        return []
    (column,) = headed
    n_names = max((len(_BETWEEN_NAMES.split(cell)) for cell in column.sample), default=0)
    slots = {amount.slot for c in columns if (amount := as_amount(c.header))}
    if n_names < 2 or slots not in ({*range(1, n_names)}, {*range(1, n_names + 1)}):
        return []
    names = pd.Series(column.texts, dtype=object).str.split(
        _BETWEEN_NAMES, n=n_names - 1, expand=True
    )
    return [
        Column(f"Component {k}", f"{column.label} (name {k})", cells.take(column.codes))
        for k, (_, cells) in enumerate(names.items(), 1)
    ]


def _split_ratio(column: Column) -> list[Column]:
    """Make a column of amounts of each term in "1:2", under a header such as "Molar ratio"."""
    amount = as_amount(column.header)
    if not amount or amount.scale != "parts" or not any(map(_RATIO.fullmatch, column.sample)):
        return [column]
    terms = pd.Series([t.split(":") if _RATIO.fullmatch(t) else [t] for t in column.texts])
    return [
        Column(
            f"{column.header} {k + 1}",
            f"{column.label} {k + 1}",
            terms.str.get(k).take(column.codes),
        )
        for k in range(terms.str.len().max())
    ]


def _before_pandas(header: str, earlier: Container[str]) -> str:
    """pandas renames a second "wt%" to "wt%.1", which would pass for the amount of slot 1."""
    stem, _, number = header.rpartition(".")
    is_repeat = number.isdecimal() and stem in earlier
    return stem if is_repeat and (as_amount(stem) or as_identifier(stem)) else header


def _is_data(columns: list[Column]) -> Mask:
    """Mark the rows that are neither empty nor the header again. Most are settled by one column."""
    is_data = np.zeros(len(columns[0].cells), dtype=bool)
    for column in columns:
        is_new = column.is_numeric_dtype or ~column.equals(column.header)
        is_data |= ~column.is_blank & is_new
        if is_data.all():
            break
    return is_data


def _bare(header: str) -> str:
    return re.split(r"[(\[]", header)[0]
