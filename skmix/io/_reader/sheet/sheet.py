"""The result of reading a file."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
import pandas as pd

from skmix._utils.errors import InputError
from skmix._utils.notebook import ShownAsTable
from skmix._utils.text import counted
from skmix._utils.types import Indices, Mask, Texts
from skmix.handbook import NameQuestion
from skmix.io._options import ReadOptions
from skmix.mixtures import Target


@dataclass(frozen=True, eq=False, repr=False)
class Sheet(ShownAsTable):
    """A user's table, as written and as understood. `read_sheet` makes it.

    Parameters
    ----------
    X : DataFrame
        One row per mixture that was read: ``smiles_k``, mole fractions ``x_k``, solutes and
        conditions. An ingredient with no structure is in ``name_k``. Where a molar mass is
        lacking and the file is not by mole, mass fractions ``w_k`` replace ``x_k``.
    Y : DataFrame
        A column for each target, named by its header, with missing values in the gaps. Classes
        are booleans, integers or text.
    targets : list of Target
        Their names, units and kinds.
    bounds : dict
        By name, the `censored` of each target that has any bound.
    conditions : list of str
        The columns of `X` to name in an estimator's ``conditions``.
    cells : DataFrame
        Every data row and column as written, in order. Cells of a text file are text.
    positions : ndarray of int
        For each row of `cells`, its row in `X`, or -1. Lines of the long layout share one.
    problems : ndarray of str
        For each row of `cells`, why it could not be read, or "".
    is_faulty : ndarray of bool
        For each row of `cells`, whether the problem is its own, and not that of another line of
        its mixture.
    mixture_names : ndarray of str, or None
        For each row of `cells`, its mixture's id or name, if a column gives one.
    row_numbers : ndarray of int
        For each row of `X`, its row in the file; for a frame, its position from 0.
    files : ndarray of str, or None
        For each row of `X`, the name of its file, if there are several.
    rows : ndarray of int
        For each row of `X`, its position in the sheet that `for_target` took it from.
    names : dict
        The user's own name for each compound that has one, by canonical SMILES or id.
    basis : str
        What the file's amounts measure; the commonest basis, if each row states its own.
    notes : list of str
        What the user should know about how the file was read.
    warnings : list of str
        Those of `notes` that tell of rows left out, or of ingredients taken with no structure.
    structureless_note : str
        The one of `warnings` that lists the ingredients taken with no structure, or "".
    options : ReadOptions
        The record of how the file was read.
    _unresolved, _column, _by_mass : callable
        The work that is put off until `unresolved`, `column` or `X_as_stated` is asked for.

    See Also
    --------
    read_mixtures : Returns only X and y.

    Examples
    --------
    >>> from skmix.io import read_sheet
    >>> rows = {"ethanol (wt%)": [40, 60], "water (wt%)": [60, 40], "FP (°C)": [26, None]}
    >>> sheet = read_sheet(pd.DataFrame(rows), ReadOptions(target="FP"))
    >>> sheet.unit, sheet.positions.tolist(), sheet.names
    ('°C', [0, -1], {'O': 'water', 'CCO': 'ethanol'})
    """

    X: pd.DataFrame
    Y: pd.DataFrame
    targets: list[Target]
    bounds: dict[str, Indices]
    conditions: list[str]
    cells: pd.DataFrame
    positions: Indices
    problems: Texts
    is_faulty: Mask
    mixture_names: Texts | None
    row_numbers: Indices
    files: Texts | None
    rows: Indices
    names: dict[str, str]
    basis: str
    notes: list[str]
    warnings: list[str]
    structureless_note: str
    options: ReadOptions
    _unresolved: Callable[[], list[NameQuestion]]
    _column: Callable[[str], pd.Series]
    _by_mass: Callable[[], pd.DataFrame] | None

    def _headline(self) -> tuple[str, pd.DataFrame]:
        title = f"Sheet of {counted(len(self.X), 'mixture')} by {self.basis.replace('_', ' ')}"
        rows = [(own.kind, own.unit, self.Y[own.name].count()) for own in self.targets]
        return title, pd.DataFrame(rows, self.Y.columns, ["kind", "unit", "rows"])

    @property
    def target(self) -> Target | None:
        """The target, if there is exactly one."""
        return self.targets[0] if len(self.targets) == 1 else None

    @cached_property
    def y(self) -> pd.Series | None:
        """The values of `target`, labelled with it."""
        if self.target is None:
            return None
        values = self.Y[self.target.name]
        return self.target.label(values.astype(getattr(values.dtype, "numpy_dtype", values.dtype)))

    @property
    def censored(self) -> Indices | None:
        """+1 where the true value is at least `y` (``>100``), -1 where at most, and else 0.

        None if no value is a bound.
        """
        return self.bounds.get(self.target.name) if self.target else None

    @cached_property
    def unresolved(self) -> list[NameQuestion]:
        """What is unclear about each name with no structure, accepted as structureless or not."""
        return self._unresolved()

    @property
    def row_labels(self) -> list[int] | list[str]:
        """What to call each row of `X`: its number or, among several files, ``"b.csv:7"``."""
        numbers = self.row_numbers.tolist()
        return numbers if self.files is None else list(map("{}:{}".format, self.files, numbers))

    def for_target(self, name: str) -> "Sheet":
        """Return the sheet of one target, with only the rows that have it.

        Parameters
        ----------
        name : str
            The name of one of `targets`.

        Returns
        -------
        Sheet
            Its `rows` are positions in this sheet's `X`.
        """
        if name not in self.Y:
            raise InputError(f"There is no target {name!r}, only {list(self.Y)}.")
        rows = np.flatnonzero(self.Y[name].notna())
        new_positions = np.full(len(self.X) + 1, -1)
        new_positions[rows] = np.arange(len(rows))
        return replace(
            self,
            X=self.X.iloc[rows],
            Y=self.Y[[name]].iloc[rows],
            targets=[target for target in self.targets if target.name == name],
            bounds={name: self.bounds[name][rows]} if name in self.bounds else {},
            positions=new_positions[self.positions],
            row_numbers=self.row_numbers[rows],
            files=None if self.files is None else self.files[rows],
            rows=self.rows[rows],
            _by_mass=lambda: self.X_as_stated.iloc[rows],
        )

    @property
    def unit(self) -> str:
        """The target's unit, or ""."""
        return self.target.unit if self.target else ""

    @cached_property
    def X_as_stated(self) -> pd.DataFrame:
        """`X`, with mass fractions ``w_k`` whenever the file is by mass."""
        return self._by_mass() if self._by_mass and self.basis == "mass" else self.X

    def column(self, header: str) -> pd.Series:
        """Return one more column, aligned with `X`: as numbers if all are, else as text.

        Blanks are missing values. In the long layout, a mixture takes its first filled cell.

        Parameters
        ----------
        header : str
            The column's header, in any letter case.

        Returns
        -------
        Series
            With the index of `X`.
        """
        return self._column(header).iloc[self.rows].set_axis(self.X.index)
