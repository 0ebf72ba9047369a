"""How a file is to be read, and the record of how one was. Nothing heavy is imported here."""

from __future__ import annotations

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, replace

from skmix._utils.choices import BASES, KINDS
from skmix._utils.errors import InputError

AMOUNTS = ("fraction", "percent", "parts")
LAYOUTS = ("slots", "long", "wide")
DECIMAL_MARKS = (".", ",")
ALL = "all"  # among the names in `structureless`, it stands for all that do not resolve


@dataclass(frozen=True)
class ReadOptions:
    """Every option of `read_mixtures`, as plain values.

    `Sheet.options` is one of these with all that the reader found out filled in. Model files keep
    it, and `for_prediction` turns it into the options for new files. `read_mixtures` describes
    each option in full.

    Parameters
    ----------
    target : str or tuple of str, default=None
        The measured columns.
    components, fractions, conditions : tuple of str, default=None
        The columns of compounds, of amounts and of further conditions.
    basis, amounts : str, default=None
        What the amounts measure, and their scale.
    layout, mixture_id : str, default=None
        The layout, and the column that groups the lines of the long one.
    kind : str, default=None
        How compounds are written.
    names, densities : mapping or path, default=None
        Your own names and densities.
    ignore : tuple of str, default=None
        Columns to leave out.
    skip_text_targets : bool, default=False
        Whether to leave out rows whose target is text.
    sheet : str, default=None
        The sheet of a workbook.
    header_row : int, default=None
        The header's row, counted from 1.
    separator, decimal, encoding : str, default=None
        The form of a text file.
    training : ReadOptions, default=None
        The record of the training file, which settles what a new file leaves open. Only
        `for_prediction` sets it.
    structureless : bool or tuple of str, default=False
        Ingredients to accept with no structure.
    balance : str, default=None
        The ingredient that makes up the rest.
    solutes : tuple of str, default=None
        Columns of compounds that have no amount.
    skip_faulty_rows : bool, default=False
        Whether to leave out the rows that cannot be read.
    constants : mapping of str to str, default=None
        The unused columns that might have set the target, had they not said the same in every row.
        A new file must not say otherwise. Only a record has it.
    classes : bool or tuple of str, default=None
        The targets that are classes.
    levels : tuple of str, default=None
        In a record, the levels of the categories as the file spells them.

    See Also
    --------
    read_sheet : Takes these options.

    Examples
    --------
    >>> ReadOptions(["Stable", "Turbidity"], structureless=True, balance="water").targets
    ('Stable', 'Turbidity')
    """

    target: str | tuple[str, ...] | None = None
    components: tuple[str, ...] | None = None
    fractions: tuple[str | None, ...] | None = None
    conditions: tuple[str, ...] | None = None
    basis: str | None = None
    amounts: str | None = None
    layout: str | None = None
    mixture_id: str | None = None
    kind: str | None = None
    names: Mapping[str, str] | str | None = None
    densities: Mapping[str, float] | str | None = None
    ignore: tuple[str, ...] | None = None
    skip_text_targets: bool = False
    sheet: str | None = None
    header_row: int | None = None
    separator: str | None = None
    decimal: str | None = None
    encoding: str | None = None
    training: ReadOptions | None = None
    structureless: bool | tuple[str, ...] = False
    balance: str | None = None
    solutes: tuple[str, ...] | None = None
    skip_faulty_rows: bool = False
    constants: Mapping[str, str] | None = None
    classes: bool | tuple[str, ...] | None = None
    levels: tuple[str, ...] | None = None

    def __post_init__(self) -> None:
        choices = {
            "basis": BASES,
            "amounts": AMOUNTS,
            "layout": LAYOUTS,
            "kind": KINDS,
            "decimal": DECIMAL_MARKS,
        }
        for name, allowed in choices.items():
            if (value := getattr(self, name)) not in (None, *allowed):
                raise InputError(f"{name} must be one of {allowed}, got {value!r}.")
        if self.separator is not None and len(self.separator) != 1:
            raise InputError(f"separator must be one character, got {self.separator!r}.")
        for name in ("components", "fractions", "conditions", "solutes", "ignore", "levels"):
            if (value := getattr(self, name)) is not None:
                headers = [value] if isinstance(value, str) else value
                plain = tuple(None if header is None else str(header) for header in headers)
                object.__setattr__(self, name, plain or None)
        if not isinstance(names := self.structureless, bool):
            listed = (names,) if isinstance(names, str) else tuple(map(str, names or ()))
            object.__setattr__(self, "structureless", listed or False)
        if not isinstance(self.target, str | None):
            several = isinstance(self.target, Iterable)
            targets = tuple(map(str, self.target if several else [self.target]))
            object.__setattr__(self, "target", targets[0] if len(targets) == 1 else targets or None)
        if not isinstance(self.classes, bool | None):
            classes = [self.classes] if isinstance(self.classes, str) else self.classes
            object.__setattr__(self, "classes", tuple(map(str, classes)))

    @property
    def targets(self) -> tuple[str, ...]:
        """The headers of the targets, be they none, one or several."""
        return (self.target,) if isinstance(self.target, str) else self.target or ()

    @property
    def listed_structureless(self) -> tuple[str, ...]:
        """The ingredients that `structureless` accepts by name."""
        names = self.structureless
        return () if isinstance(names, bool) else tuple(name for name in names if name != ALL)

    def for_prediction(self, overrides: ReadOptions | None = None) -> ReadOptions:
        """Return the options that read a new file in the way that this record describes.

        The new file needs no target and the same conditions. Where it has the recorded headers,
        they mean what they meant; other headers speak for themselves.

        Parameters
        ----------
        overrides : ReadOptions, default=None
            Options for the new file, which go before the record.

        Returns
        -------
        ReadOptions
            For `read_sheet`.

        Examples
        --------
        >>> ReadOptions(target="FP", basis="mass").for_prediction().training.basis
        'mass'
        """
        return replace(overrides or ReadOptions(), training=self)
