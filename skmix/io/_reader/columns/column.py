"""One column's cells as text and as numbers. The work is done once per distinct cell."""

import re
from collections.abc import Callable, Collection
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from skmix._utils.types import Array, Indices, Mask, Texts
from skmix._utils.wording import Message, Option, Part
from skmix.io._reader.cells.grid import UnsavedFormula
from skmix.io._reader.faults import Fault, faults_of, faults_where

DASHES = ("", "-", "--", "–", "—")
GAPS = (*DASHES, "n/a", "na", "n.a.", "nan", "null", "#n/a", "<na>")
NO_VALUE = (*GAPS, "none")  # as a result, "none" says something: no flash, or no separation
BOUNDS = {
    **dict.fromkeys([">=", ">", "≥", "⩾", "＞", "greater than", "more than"], 1),
    **dict.fromkeys(["<=", "<", "≤", "⩽", "＜", "less than"], -1),
}
# Full-width forms only: Unicode's own normalisation would turn 10³ into 103.
AS_ASCII = {code: code - 0xFEE0 for code in range(0xFF01, 0xFF5F)}

_SAMPLE, _LONG = 1000, 20_000
_PADDING = " \t\r\n\u00a0\u2009\u202f\u200b\u3000\ufeff"
_PLAIN = r"[+-]?(?:[0-9]+[.,]?[0-9]*|[.,][0-9]+)(?:[eE][+-]?[0-9]{1,3})?"
_DECIMAL = r"-?[0-9]*[.,][0-9]+"
_TWO_READINGS = r"[+-]?[1-9][0-9]{0,2}[.,][0-9]{3}"
_UNCERTAINTY = r"(?:(?:±|\+/-)\s*[\d.,]+|(?<=\d)\(\d\d?\))?"
_DRESSED = re.compile(rf"'?({'|'.join(BOUNDS)})?\s*(.*?)\s*{_UNCERTAINTY}\s*(%?)", re.DOTALL)
_GROUPED = re.compile(
    r"[+-]?[1-9]\d{0,2}([ '’\u00a0\u2009\u202f.,])\d{3}(?:\1\d{3})*(?!\1)([.,]\d*)?"
)
_LIKE_A_NUMBER = re.compile(rf"\W*\d[\d.,\s'’]*([eE].\d*)?{_UNCERTAINTY}%?")


class Numbers(NamedTuple):
    """A column as numbers, row by row. `values` is NaN for blanks and for text.

    `bounds` is +1 for a cell such as ">100" and -1 for "<5", whose number is in `values`.
    """

    values: Array
    bounds: NDArray[np.int8]
    has_percent_sign: Mask
    is_ambiguous: Mask

    @property
    def exact(self) -> Array:
        """The values that are no bounds."""
        return np.where(self.bounds, np.nan, self.values) if self.bounds.any() else self.values


class _Parsed(NamedTuple):
    """Each distinct cell's number, with any lone point or comma taken as the decimal mark."""

    digits: pa.Array
    numbers: Numbers
    has_comma: Mask


@dataclass(frozen=True, eq=False, repr=False)
class Column:
    """A column under its header. `label` is the header, made unique if it has to be."""

    header: str
    label: str
    cells: pd.Series

    def __repr__(self) -> str:
        return repr(self.label)

    @property
    def codes(self) -> Indices:
        """For each row, its position in `texts`."""
        return self._distinct[0]

    @cached_property
    def texts(self) -> Texts:
        """The distinct cells as text without padding. The last is always the blank."""
        return self._strings.to_numpy(zero_copy_only=False)

    def equals(self, text: str) -> Mask:
        return _mask(pc.equal(self._strings, text))[self.codes]

    def text_on(self, rows: Mask | Indices) -> Texts:
        is_empty = not (rows.any() if rows.dtype == bool else len(rows))  # the usual case of faults
        return np.empty(0, dtype=object) if is_empty else self.texts[self.codes[rows]]

    @cached_property
    def is_blank(self) -> Mask:
        if self.is_numeric_dtype:
            return self.cells.isna().to_numpy()
        return self.equals("")

    @property
    def is_numeric_dtype(self) -> bool:
        return self.cells.dtype.kind in "iuf"

    @cached_property
    def holds_numbers(self) -> bool:
        """Whether numbers are at least half of the distinct cells that say anything."""
        if self.is_numeric_dtype:
            return not self.is_blank.all()
        sample = self._sample
        with_digit = sample.filter(pc.match_substring_regex(sample, r"^[^A-Za-z]*\p{Nd}"))
        is_plain = _matches(with_digit, _PLAIN)
        others = map(looks_numeric, pc.filter(with_digit, ~is_plain).to_pylist())
        return bool(2 * (is_plain.sum() + sum(others)) >= len(sample) > 0)

    @cached_property
    def sample(self) -> list[str]:
        """The first of the distinct cells that say anything."""
        return self._sample.to_numpy(zero_copy_only=False).tolist()

    @property
    def constant(self) -> str | None:
        """The one thing that every row says, spelt alike for 5 and 5.0; None if they differ."""
        if len(self.sample) != 1 or not self.is_filled.all():
            return None
        text = self.sample[0].lower()
        return repr(float(text.replace(",", "."))) if re.fullmatch(_PLAIN, text) else text

    @property
    def is_zero(self) -> bool:
        return all(re.fullmatch("[0.,%]+", text) for text in self.sample)

    def where(self, test: Callable[[str], object], rows: Mask) -> Mask:
        """Mark those of `rows` whose text passes a test."""
        if not rows.any():
            return rows
        matches, codes = np.zeros(len(self._strings), dtype=bool), pd.unique(self.codes[rows])
        matches[codes] = [bool(test(text)) for text in self._strings.take(codes).to_pylist()]
        return rows & matches[self.codes]

    def is_one_of(self, words: Collection[str], rows: Mask) -> Mask:
        return rows & _among(self._strings, words)[self.codes] if rows.any() else rows

    @cached_property
    def is_filled(self) -> Mask:
        """The rows that say more than a blank, a dash or "n/a"."""
        return ~_among(self._strings, NO_VALUE)[self.codes]

    def decimal_marks(self) -> tuple[int, int]:
        """Count the distinct cells whose point, and whose comma, can only be a decimal mark."""
        if self.is_numeric_dtype or not self.holds_numbers:
            return 0, 0
        digits, numbers, has_comma = self._parsed
        is_clear = ~np.isnan(numbers.values) & ~numbers.is_ambiguous & self._is_text
        has_point = _mask(pc.match_substring(digits, "."))
        return int((is_clear & has_point).sum()), int((is_clear & has_comma).sum())

    def numbers(self, decimal: Callable[[], str], *, is_declared: bool) -> Numbers:
        """Read the cells. One like 1,234 is read only if its mark is the file's `decimal` mark.

        Thousands need a declared mark, since 101.325 may be pasted among decimal commas.
        """
        if self.is_numeric_dtype:
            values = self.cells.to_numpy(np.float64, na_value=np.nan)
            never = np.zeros(len(values), dtype=bool)
            finite = np.where(np.isfinite(values), values, np.nan)
            return Numbers(finite, never.astype(np.int8), never, never)
        _, (values, bounds, percent, doubtful), has_comma = self._parsed
        if doubtful.any():
            doubtful = doubtful & (has_comma != (decimal() == ","))
            values = np.where(doubtful, np.rint(1000 * values) if is_declared else np.nan, values)
        codes, doubtful = self.codes, doubtful & (not is_declared)
        return Numbers(values[codes], bounds[codes], percent[codes], doubtful[codes])

    def typed_digits(self, rows: Mask) -> tuple[Array, Array]:
        """Return the number of decimals, and of significant digits, that `rows` were typed with."""
        codes, distinct = pd.factorize(self.codes[rows])
        digits = [
            t.lower().replace(",", ".") for t in self._parsed.digits.take(distinct).to_pylist()
        ]
        counts = np.zeros((2, len(digits)))
        for k, text in enumerate(digits):
            if re.fullmatch(_PLAIN, text):
                is_typed = self._is_text[distinct[k]]
                mantissa, _, power = (text if is_typed else text.removesuffix(".0")).partition("e")
                decimals = len(mantissa.partition(".")[2]) - int(power or 0)
                counts[:, k] = decimals, len(re.sub(r"\D", "", mantissa).lstrip("0"))
        return counts[0, codes], counts[1, codes]

    def number_faults(self, numbers: Numbers, rows: Mask, *advice: Part) -> list[Fault]:
        """Say for each of `rows` why it has no number."""
        if not rows.any():
            return []
        formulas = {
            code: cell.address
            for code in pd.unique(self.codes[rows])
            if not self._is_text[code]
            if isinstance(cell := self._distinct[1][code], UnsavedFormula)
        }
        unsaved = rows & np.isin(self.codes, list(formulas))
        addresses = np.array([formulas[code] for code in self.codes[unsaved]], dtype=object)
        twofold = rows & numbers.is_ambiguous
        text = rows & ~unsaved & ~twofold & ~self.is_blank

        def no_number(cell: str) -> Message:
            return f"{cell!r} is not a number", *advice

        return [
            *faults_of("formula", unsaved, self, addresses, _unsaved),
            *faults_of("mark", twofold, self, self.text_on(twofold), _two_readings),
            *faults_of(f"text {advice}", text, self, self.text_on(text), no_number),
            *faults_where(rows & self.is_blank, self, "the cell is empty"),
        ]

    @cached_property
    def _distinct(self) -> tuple[Indices, Texts | pa.Array]:
        """Text stays in Arrow's memory: a million Python strings are slow to make and to hash."""
        if isinstance(self.cells.array, pd.arrays.ArrowStringArray):
            return _encoded(self.cells.array.__arrow_array__().cast(pa.large_string()))
        try:
            codes, cells = pd.factorize(self.cells)
        except TypeError:  # lists in the cells of a frame
            codes, cells = pd.factorize(self.cells.astype(str))
        return np.where(codes < 0, len(cells), codes), np.append(np.asarray(cells, object), "")

    @cached_property
    def _is_text(self) -> Mask:
        cells = self._distinct[1]
        if isinstance(cells, pa.Array):
            return np.ones(len(cells), dtype=bool)
        return np.array([isinstance(cell, str) for cell in cells])

    @cached_property
    def _strings(self) -> pa.Array:
        return _trimmed(self._distinct[1])

    @cached_property
    def _sample(self) -> pa.Array:
        first = _trimmed(self._distinct[1][:_SAMPLE])
        return pc.filter(first, ~_among(first, NO_VALUE))

    @cached_property
    def _parsed(self) -> _Parsed:
        digits = self._strings
        bounds, percent = np.zeros(len(digits), np.int8), np.zeros(len(digits), dtype=bool)
        is_plain = _matches(digits, _PLAIN)
        if len(dressed := np.flatnonzero(~is_plain)) > 1:  # the last is the blank
            texts, bounds[dressed], percent[dressed] = zip(
                *map(_undressed, digits.take(dressed).to_pylist()), strict=True
            )
            digits = pc.replace_with_mask(digits, ~is_plain, bare := pa.array(texts, digits.type))
            is_plain[dressed] = _matches(bare, _PLAIN)
        has_comma = _mask(pc.match_substring(digits, ","))
        plain = pc.filter(digits, is_plain)
        plain = pc.replace_substring(plain, ",", ".") if has_comma.any() else plain
        values = np.full(len(digits), np.nan)
        values[is_plain] = plain.cast(pa.float64()).to_numpy()
        values[np.isinf(values)] = np.nan
        twofold = _matches(digits, _TWO_READINGS) & self._is_text
        bounds[np.isnan(values)] = 0
        return _Parsed(digits, Numbers(values, bounds, percent, twofold), has_comma)


def _encoded(cells: pa.ChunkedArray) -> tuple[Indices, pa.Array]:
    """A long column of measurements has too few repeats to be worth the search for them."""
    blank = pa.array([""], pa.large_string())
    if len(cells) > _LONG and _matches(cells[:_SAMPLE].unique(), _DECIMAL).sum() > 0.9 * _SAMPLE:
        return np.arange(len(cells)), pa.concat_arrays([*cells.fill_null("").chunks, blank])
    encoded = cells.combine_chunks().dictionary_encode()
    codes = encoded.indices.fill_null(len(encoded.dictionary)).to_numpy().astype(np.intp)
    return codes, pa.concat_arrays([encoded.dictionary, blank])


def _trimmed(cells: Texts | pa.Array) -> pa.Array:
    texts = cells if isinstance(cells, pa.Array) else pa.array(map(str, cells), pa.large_string())
    return pc.utf8_trim(texts, _PADDING)


def _among(texts: pa.Array, words: Collection[str]) -> Mask:
    return _mask(pc.is_in(pc.utf8_lower(texts), pa.array(list(words))))


def _matches(texts: pa.Array, pattern: str) -> Mask:
    return _mask(pc.match_substring_regex(texts, f"^(?:{pattern})$"))


def _mask(marks: pa.Array) -> Mask:
    return marks.to_numpy(zero_copy_only=False)


def looks_numeric(text: str) -> bool:
    return bool(_LIKE_A_NUMBER.fullmatch(text.translate(AS_ASCII)))


def _undressed(text: str) -> tuple[str, int, bool]:
    """Take off any bound, uncertainty, percent sign and marks between thousands."""
    match = _DRESSED.fullmatch(text.translate(AS_ASCII).replace("−", "-"))
    assert match  # every part is optional
    bound, number, percent = match.groups()
    if (grouped := _GROUPED.fullmatch(number)) and not re.fullmatch(_PLAIN, number):
        number = number.replace(grouped[1], "")
    return number, BOUNDS.get(bound, 0), bool(percent)


def _unsaved(address: str) -> Message:
    return (
        f"the formula in the cell {address} has no saved value; open the workbook in a "
        "spreadsheet and save it again, or type the value",
    )


def _two_readings(cell: str) -> Message:
    return f"{cell!r} has two readings; name the decimal mark (", Option("decimal"), ")"
