"""The folder of a manuscript: all of one run's files, and none of an earlier run's."""

import re
from collections.abc import Iterable, Iterator, Mapping
from contextlib import ExitStack, contextmanager, suppress
from io import StringIO
from os import PathLike
from pathlib import Path
from typing import Any, Literal

import pandas as pd

from skmix._utils.errors import InputError
from skmix.io import replace_atomically, write_table
from skmix.manuscript._figures import FIGURES, FORMATS, draw_figures
from skmix.manuscript._tables import TABLES, tables
from skmix.validation import ValidationResult

_CONTENTS = "contents.csv"
_CAPTIONS = {f"{name}.csv": caption for name, caption in TABLES.items()} | {
    f"{name}.{suffix}": caption for name, caption in FIGURES.items() for suffix in FORMATS
}
FILE_NAMES = (_CONTENTS, *_CAPTIONS)


def write_manuscript(
    result: ValidationResult,
    folder: str | PathLike[str],
    *,
    quantity: str = "",
    axis_labels: Mapping[str, str] | None = None,
    mean_effects: Literal["absolute", "signed"] = "absolute",
) -> list[Path]:
    """Write each table of a validation as CSV, and each figure as SVG and as 300 dpi PNG.

    ``contents.csv`` lists the files with their captions. No file is replaced until all are whole.
    Files of an earlier manuscript in the folder are removed, and any other file stays.

    Parameters
    ----------
    result : ValidationResult
        What `validate` returns for a regressor. A model without an equation gets the tables and
        figures that need none.
    folder : str or path
        Where to write. It is created if need be.
    quantity : str, default=""
        What the axes call the target, with its unit, such as ``"LFL (vol%)"``.
    axis_labels : dict, default=None
        The whole label of single axes, by the figure's name and ``.x`` or ``.y``, as in
        ``{"parity.x": "Experimental LFL"}``. Labels are plain text, and never mathtext.
    mean_effects : {"absolute", "signed"}, default="absolute"
        Which mean effects are drawn: Pan's, whose absolute values add up to 100, or Shen's, whose
        signed values do. ``definitions.csv`` has both.

    Returns
    -------
    list of Path
        The files that were written.

    See Also
    --------
    validate : Make the result.
    write_report : The same result as one page, with a verdict.

    Examples
    --------
    >>> from tempfile import TemporaryDirectory
    >>> from skmix import GAMLRRegressor, validate
    >>> X = [["CO", "O", k / 10, 1 - k / 10] for k in range(1, 10)]
    >>> result = validate(GAMLRRegressor(), X, [4.1, 5, 5.9, 7, 8.2, 9, 9.9, 11, 12.1])
    >>> with TemporaryDirectory() as folder:
    ...     paths = write_manuscript(result, folder, quantity="Surface tension (mN/m)")
    >>> [path.name for path in paths[:3]]
    ['contents.csv', 'equation.csv', 'definitions.csv']
    """
    options = {"quantity": quantity, "axis_labels": axis_labels, "mean_effects": mean_effects}
    with staged(result, Path(folder), **options) as paths:
        return paths


@contextmanager
def staged(result: object, folder: Path, **options: Any) -> Iterator[list[Path]]:
    """Write a manuscript under temporary names, and put it in place if the block succeeds."""
    if not isinstance(result, ValidationResult) or result.target.kind == "class":
        raise InputError("A manuscript is written from what validate returns for one regressor.")
    files = {f"{name}.csv": _csv(table) for name, table in tables(result)}
    files |= draw_figures(result, **options)
    contents = pd.DataFrame({"file": list(files), "caption": [_CAPTIONS[name] for name in files]})
    files = {_CONTENTS: _csv(contents)} | files
    with removing_manuscript(folder, but=files), ExitStack() as stack:
        folder.mkdir(parents=True, exist_ok=True)
        for name, content in files.items():
            stack.enter_context(replace_atomically(folder / name)).write_bytes(content)
        yield [folder / name for name in files]


@contextmanager
def removing_manuscript(folder: Path, but: Iterable[str] = ()) -> Iterator[None]:
    """Remove the files of the manuscript that is in a folder now, if the block succeeds."""
    earlier, is_new = files_in(folder), not folder.exists()
    try:
        yield
        for name in earlier.difference(but):
            (folder / name).unlink(missing_ok=True)
    finally:
        if earlier or is_new:
            with suppress(OSError):  # only an empty folder goes
                folder.rmdir()


def files_in(folder: Path) -> set[str]:
    """Return our files in a folder: a name alone does not tell them from the user's own."""
    if not (path := folder / _CONTENTS).is_file():
        return set()
    text = path.read_text(encoding="utf-8-sig", errors="replace")
    first_cells = re.findall(r'^"?([\w.]*)', text, re.MULTILINE)
    names = _CAPTIONS.keys() & first_cells if first_cells[0] == "file" else set()
    return names and names | {_CONTENTS}


def _csv(table: pd.DataFrame) -> bytes:
    write_table(table, stream := StringIO())
    text = stream.getvalue()
    # Excel reads UTF-8 only after a byte order mark.
    return text.encode("ascii" if text.isascii() else "utf-8-sig")
