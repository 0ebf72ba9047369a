"""`read_mixtures`: a file as users keep it, to X and y."""

import logging
import warnings
from collections.abc import Mapping, Sequence
from typing import Literal

import numpy as np
import pandas as pd
from pandas.api.types import is_list_like

from skmix._utils.errors import InputError
from skmix._utils.types import Basis
from skmix._utils.wording import Option
from skmix.io._options import ReadOptions
from skmix.io._reader.cells.files import Source
from skmix.io._reader.faults import name_rows
from skmix.io._reader.sheet.read_sheet import read_sheet

_logger = logging.getLogger("skmix")


def read_mixtures(
    source: Source | Sequence[Source],
    target: str | Sequence[str] | None = None,
    *,
    components: Sequence[str] | None = None,
    fractions: Sequence[str | None] | None = None,
    conditions: Sequence[str] | None = None,
    basis: Basis | None = None,
    names: Mapping[str, str] | Source | None = None,
    densities: Mapping[str, float] | Source | None = None,
    structureless: bool | Sequence[str] = False,
    balance: str | None = None,
    solutes: Sequence[str] | None = None,
    amounts: Literal["fraction", "percent", "parts"] | None = None,
    layout: Literal["slots", "long", "wide"] | None = None,
    mixture_id: str | None = None,
    kind: Literal["smiles", "name", "cas", "inchi"] | None = None,
    ignore: Sequence[str] | None = None,
    classes: bool | Sequence[str] | None = None,
    skip_text_targets: bool = False,
    skip_faulty_rows: bool = False,
    sheet: str | None = None,
    header_row: int | None = None,
    separator: str | None = None,
    decimal: Literal[".", ","] | None = None,
    encoding: str | None = None,
) -> tuple[pd.DataFrame, pd.Series | pd.DataFrame | None]:
    """Read a table of mixtures with names and percentages into SMILES and mole fractions.

    The table may have one column per slot, one row per component with a mixture id, or one column
    per compound. What was understood is logged to ``"skmix"`` at the level INFO.

    Parameters
    ----------
    source : path, open file or DataFrame, or a list of them
        CSV, TSV, xlsx, xls, ods or Parquet, or a pandas or polars frame. The files of a list may
        differ in layout, ingredients and targets, and must have the same conditions.
    target : str or sequence of str, default=None
        The measured columns, with or without their units. A blank, a dash, ``NA`` or ``n/a`` is a
        gap. Rows with no target at all are left out, with a warning.
    components : sequence of str, default=None
        The columns of compounds, slot by slot. None recognises them.
    fractions : sequence of str or None, default=None
        The columns of amounts, slot by slot; None in the list is the remainder. In the wide layout,
        the compounds' columns.
    conditions : sequence of str, default=None
        Columns to keep besides temperature and pressure; one of text is a category. Name them in
        the estimator's ``conditions`` too.
    basis : "mole", "mass", "liquid_volume" or "gas_volume", default=None
        What the amounts measure. Needed unless their headers say so.
    names : mapping, path or DataFrame, default=None
        Your own names with their SMILES. They go before the handbook's.
    densities : mapping, path or DataFrame, default=None
        Liquid densities in g/mL by compound. They go before the handbook's.
    structureless : bool or sequence of str, default=False
        Ingredients to accept with no structure, such as trade names. True accepts all that do not
        resolve, and lists them in a warning; so does ``"all"`` among the names. A name that looks
        like a misspelling of another is accepted only if it is listed.
    balance : str, default=None
        An ingredient that has no column, and makes up the rest of each mixture.
    solutes : sequence of str, default=None
        Columns of compounds that have no amount. None recognises ``Solute`` and ``smiles_<word>``.
    amounts : "fraction", "percent" or "parts", default=None
        The scale of the amounts. Parts may have any total, and are rescaled.
    layout : "slots", "long" or "wide", default=None
        None recognises it.
    mixture_id : str, default=None
        The column that groups the lines of the long layout.
    kind : "smiles", "name", "cas" or "inchi", default=None
        What all columns of compounds hold. None tells column by column.
    ignore : sequence of str, default=None
        Columns to leave out, whatever they seem to hold.
    classes : bool or sequence of str, default=None
        The targets that are classes, or True for all and False for none. Of those that it does
        not settle, a column of words, or of 0 and 1 alone, is taken for classes.
    skip_text_targets : bool, default=False
        Whether to leave out rows whose target is text, a bound such as ``>100``, or ``-999``.
    skip_faulty_rows : bool, default=False
        Whether to leave out the rows that cannot be read, and list them in a warning.
    sheet : str, default=None
        The sheet of a workbook, if several hold a table.
    header_row : int, default=None
        The header's row, counted from 1. None finds it.
    separator, decimal, encoding : str, default=None
        The form of a text file, where the reader cannot tell it.

    Returns
    -------
    X : DataFrame
        ``smiles_1 … smiles_k``, ``x_1 … x_k`` and conditions, such as ``temperature_K``. Where a
        molar mass is lacking, mass fractions ``w_k`` replace ``x_k``.
    y : Series, DataFrame or None
        The target or, for a sequence of them, a frame with missing values in the gaps.

    Raises
    ------
    ValueError
        With every row that cannot be read, or with the option that settles an open question.

    See Also
    --------
    skmix.io.read_sheet : Also returns bounds such as ``>100``, the names and the notes.

    Examples
    --------
    >>> sheet = pd.DataFrame(
    ...     {"Solvent A": ["ethanol"], "Solvent B": ["water"], "wt% A": [50], "FP (°C)": [24]}
    ... )
    >>> X, y = read_mixtures(sheet, target="FP")
    >>> X.round(3)
      smiles_1 smiles_2    x_1    x_2
    0      CCO        O  0.281  0.719
    """
    options = {name: value for name, value in locals().items() if name != "source"}
    read = read_sheet(source, ReadOptions(**options))
    for name, signs in read.bounds.items():
        rows = name_rows(np.array(read.row_labels)[signs != 0])
        raise InputError(
            f"The target {name!r} is a bound, such as >100, in {rows}, and y cannot say so. Use "
            "skmix.io.read_sheet and pass its `censored` to fit, or leave such rows out (",
            Option("skip_text_targets", True),
            ").",
        )
    for note in read.notes:
        _logger.info(note)
    for warning in read.warnings:
        warnings.warn(warning, stacklevel=2)
    if read.conditions:
        _logger.info("Pass conditions=%r to the estimator too.", read.conditions)
    return read.X, read.Y if is_list_like(target) else read.y
