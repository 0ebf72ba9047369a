"""Why a row is not to be trusted, as data. The sentence is written only for the final answer."""

from collections.abc import Hashable, Iterable, Sequence, Sized
from dataclasses import dataclass
from typing import Any, Self

import numpy as np
import pandas as pd

from skmix._utils.types import Indices, Mask, Matrix, Texts
from skmix._utils.wording import Named, Option, Wording


@dataclass(frozen=True)
class ReasonCode:
    """One kind of reason, with its sentence as a format string. Call it to get a `Reason`.

    >>> TOO_HOT = ReasonCode("too_hot", "{compound} boils above {limit:g} K")
    >>> TOO_HOT("O", limit=300.0).text(Wording({"O": "water"}))
    'water (O) boils above 300 K'
    """

    name: str
    sentence: str

    def __call__(self, compound: str | None = None, **values: Hashable) -> "Reason":
        return Reason(self, compound, tuple(values.items()))


@dataclass(frozen=True)
class Reason:
    """A code, the compound that it is about, if any, and the values that its sentence quotes."""

    code: ReasonCode
    compound: str | None = None
    values: tuple[tuple[str, Any], ...] = ()

    def text(self, wording: Wording | None = None) -> str:
        write = (wording or Wording()).write
        values = {k: write(v) if isinstance(v, Named | Option) else v for k, v in self.values}
        compound = "" if self.compound is None else write(Named.of(self.compound))
        return self.code.sentence.format(compound=compound, **values)


AS_REPORTED = ReasonCode("as_reported", "{text}")


@dataclass(frozen=True, eq=False)
class RowReasons:
    """The reasons of every row of a table. Rows with the same reasons share one entry.

    >>> cold = RowReasons.where(np.array([True, False]), AS_REPORTED(text="cold"))
    >>> (cold + RowReasons.from_texts(["wet", ""])).texts().tolist()
    ['cold; wet', '']
    """

    ids: Indices
    distinct: Sequence[tuple[Reason, ...]]

    @classmethod
    def none(cls, n_rows: int) -> Self:
        return cls(np.zeros(n_rows, dtype=np.intp), [()])

    @classmethod
    def where(cls, is_outside: Mask, reason: Reason) -> Self:
        return cls(np.asarray(is_outside).astype(np.intp), [(), (reason,)])

    @classmethod
    def from_rows(cls, rows: Iterable[tuple[Reason, ...]]) -> Self:
        """Take one tuple of reasons per row, as `per_row` gives them."""
        ids, distinct = pd.factorize(np.fromiter(rows, dtype=object))
        return cls(ids, list(distinct))

    @classmethod
    def from_texts(cls, texts: Iterable[str]) -> Self:
        """Take the sentences of an estimator that is not ours; ``""`` is no reason."""
        ids, distinct = pd.factorize(np.fromiter(texts, dtype=object))
        return cls(ids, [(AS_REPORTED(text=text),) if text else () for text in distinct])

    def __len__(self) -> int:
        return len(self.ids)

    def __add__(self, other: "RowReasons") -> "RowReasons":
        """Join the reasons of two checks row by row, without repeats."""
        if not any(other.distinct):
            return self
        width = len(other.distinct)
        ids, pairs = pd.factorize(self.ids * width + other.ids)
        joined = (self.distinct[pair // width] + other.distinct[pair % width] for pair in pairs)
        return RowReasons(ids, [tuple(dict.fromkeys(reasons)) for reasons in joined])

    @property
    def is_outside(self) -> Mask:
        return np.array([bool(reasons) for reasons in self.distinct], dtype=bool)[self.ids]

    def take(self, rows: Indices | Mask | slice) -> "RowReasons":
        return RowReasons(self.ids[rows], self.distinct)

    def placed(self, rows: Mask) -> "RowReasons":
        """Undo `take`: give these reasons to the marked rows of a longer table."""
        ids = np.zeros(len(rows), dtype=np.intp)
        ids[rows] = self.ids + 1
        return RowReasons(ids, [(), *self.distinct])

    def per_row(self) -> Texts:
        """Return one tuple of reasons per row, which can be a column of a frame."""
        return np.fromiter(self.distinct, dtype=object, count=len(self.distinct))[self.ids]

    def texts(self, wording: Wording | None = None) -> Texts:
        """Return one sentence per row, or ``""``."""
        texts = ["; ".join(reason.text(wording) for reason in own) for own in self.distinct]
        return np.array(texts, dtype=object)[self.ids]


class ReasonsMixin:
    """For an estimator that knows of rows on which it should not be trusted."""

    def row_reasons(self, X: Any) -> RowReasons:
        """Return what `outside_reasons` says, as data."""
        raise NotImplementedError

    def outside_reasons(self, X: Matrix | Sized) -> Texts:
        """Say of each row of `X` why it should not be trusted; other rows get ``""``.

        Parameters
        ----------
        X : table of mixtures
            The rows, with the columns of training.

        Returns
        -------
        ndarray of str
            The reasons of each row, in one text.
        """
        return self.row_reasons(X).texts()
