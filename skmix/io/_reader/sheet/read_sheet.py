"""`read_sheet`: load each file, read it, stop at what is wrong, and gather the rows."""

from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import replace

import pandas as pd

from skmix._utils.errors import InputError
from skmix._utils.wording import Option, Part, Wording
from skmix.handbook import UnresolvedNamesError
from skmix.io._options import ReadOptions
from skmix.io._reader.cells.files import Source
from skmix.io._reader.columns.table import load_table
from skmix.io._reader.faults import summary
from skmix.io._reader.request import Request
from skmix.io._reader.sheet.campaign import after, by_name, in_file, requests_for
from skmix.io._reader.sheet.joining import joined
from skmix.io._reader.sheet.result import sheet_of
from skmix.io._reader.sheet.sheet import Sheet
from skmix.io._reader.sheet.steps import read_values, request_of
from skmix.io._reader.unused.checks import refuse_lost_columns
from skmix.io._reader.unused.reading import Reading


def read_sheet(
    source: Source | Sequence[Source],
    options: ReadOptions | None = None,
    *,
    lenient: bool = False,
    wording: Wording | None = None,
    lacking: Collection[str] = (),
) -> Sheet:
    """Read a file or frame of mixtures, keeping its cells, names and a record of the reading.

    Parameters
    ----------
    source : path, open file or DataFrame, or a list of them
        As for `read_mixtures`.
    options : ReadOptions, default=None
        The options of `read_mixtures`, or a record's ``for_prediction()``.
    lenient : bool, default=False
        Whether to leave unreadable rows out of `X`, with the reasons in `problems`, and not raise.
        Faults of the whole file are always errors.
    wording : Wording, default=None
        How `problems` and `warnings` spell options. None spells them as Python's keywords.
    lacking : collection of str, default=()
        Options that the user has no way to give, and that messages therefore do not offer.

    Returns
    -------
    Sheet
        The mixtures and targets, with the cells, the notes and the record.

    See Also
    --------
    read_mixtures : Returns only X and y.

    Examples
    --------
    >>> rows = pd.DataFrame({"SMILES 1": "CCO", "SMILES 2": "O", "x1": [0.25, "half"]})
    >>> sheet = read_sheet(rows, lenient=True)
    >>> sheet.positions.tolist(), sheet.problems[1]
    ([0, -1], "Column 'x1': 'half' is not a number.")
    """
    request, sources = replace(request_of(options), lacking=lacking), by_name(source)
    tables = {}
    readings: dict[str, Reading] = {}
    for file, each in sources.items():
        with in_file(file):
            tables[file] = load_table(each, request)
    requests = requests_for(tables, request)
    for file, table in tables.items():
        with in_file(file):
            readings[file] = read_values(table, after(requests[file], readings.values()))
    _refuse_empty_targets(readings.values(), request)
    for file, reading in readings.items():
        with in_file(file):
            refuse_lost_columns(reading)
    is_any_kept = any(reading.kept.any() for reading in readings.values())
    if not (lenient or (request.options.skip_faulty_rows and is_any_kept)):
        _refuse_faults(readings, can_skip=is_any_kept and "skip_faulty_rows" not in lacking)
    if len(sources) > 1:
        sheets = {file: sheet_of(each, wording or Wording()) for file, each in readings.items()}
        asked = {file: own.options.targets for file, own in requests.items()}
        return joined(sheets, asked, request.options.targets)
    index = sources[""].index if isinstance(sources[""], pd.DataFrame) else None
    return sheet_of(readings[""], wording or Wording(), index)


def read_headers(source: Source, options: ReadOptions | None = None) -> list[str]:
    """Return the headers of a file's table, as `read_sheet` would find them.

    Parameters
    ----------
    source : path, open file or DataFrame
        As for `read_mixtures`.
    options : ReadOptions, default=None
        Those that concern the file's form, such as ``sheet``, count.

    Returns
    -------
    list of str
        The headers, joined with any units under them.

    Examples
    --------
    >>> import io
    >>> read_headers(io.StringIO("Solvents\\nname;FP\\n;°C\\nethanol;13\\n"))
    ['name', 'FP (°C)']
    """
    table = load_table(source, Request.of(options or ReadOptions(), {}))
    return [column.label for column in table.columns]


def _refuse_empty_targets(readings: Iterable[Reading], request: Request) -> None:
    found = [pair for r in readings for pair in zip(r.roles.targets, r.measured, strict=True)]
    for name in request.options.targets:
        own = [each for asked, each in found if asked == name]
        if all(each.is_missing.all() for each in own):
            raise InputError(f"The target's column {own[0].target.name!r} holds no number.")


def _refuse_faults(readings: Mapping[str, Reading], can_skip: bool) -> None:
    parts: list[Part] = []
    for file, reading in readings.items():
        if reading.faults:
            start = f"\n{file}: " if file else "\n"
            parts += [start, *summary(reading.faults, reading.table.row_numbers)]
    if not parts:
        return
    parts[0] = str(parts[0]).lstrip()
    if can_skip:
        parts += ["\nCorrect them, or go on without them (", Option("skip_faulty_rows", True), ")."]
    if questions := {q.text: q for r in readings.values() for q in r.ingredients.open_questions}:
        raise UnresolvedNamesError(*parts, questions=questions.values())
    raise InputError(*parts)
