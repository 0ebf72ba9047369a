"""The ways in which rows lie apart from the measured conditions. One row may have several."""

from collections.abc import Iterable
from dataclasses import dataclass, fields
from enum import IntEnum
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray

from skmix._utils.reasons import RowReasons
from skmix._utils.types import Array, Indices, Mask, Texts


class Rank(IntEnum):
    """What a departure is new to. A row's worst has the highest rank, then the longest reach."""

    MIXTURE = 0
    COMPOUND = 1
    CORNER = 2
    BLIND_CORNER = 3


@dataclass(frozen=True)
class Departures:
    """Each departure's row, reach and `Rank`, and the reasons to give if it proves too long.

    Departures of one `cause` err alike.
    """

    rows: Indices
    cause: Texts
    reach: Array
    rank: Indices
    reasons: Texts

    @classmethod
    def none(cls) -> Self:
        numbers, texts = np.zeros(0, dtype=np.intp), np.zeros(0, dtype=object)
        return cls(numbers, texts, np.zeros(0), numbers, texts)

    @classmethod
    def of(
        cls, rows: Indices, cause: Texts | str, reach: Array, rank: Rank, reasons: RowReasons
    ) -> Self:
        causes = np.full(len(rows), cause, dtype=object)
        return cls(rows, causes, reach, np.full(len(rows), rank), reasons.per_row())

    @classmethod
    def joined(cls, parts: Iterable[Self]) -> Self:
        columns = (own._columns() for own in (cls.none(), *parts))
        return cls(*map(np.concatenate, zip(*columns, strict=True)))

    def take(self, which: Indices | Mask) -> Self:
        return type(self)(*(own[which] for own in self._columns()))

    def worst(self) -> Self:
        """Keep the worst departure of each row, in the order of the rows."""
        order = np.lexsort((-self.reach, -self.rank, self.rows))
        return self.take(order[np.unique(self.rows[order], return_index=True)[1]])

    def longest(self, n_rows: int) -> Array:
        reach = np.zeros(n_rows)
        np.maximum.at(reach, self.rows, self.reach)
        return reach

    def in_rows(self, values: NDArray[Any], n_rows: int, others: Any) -> NDArray[Any]:
        """Put a value of each departure in its row, if no row has two."""
        placed = np.full(n_rows, others, dtype=values.dtype)
        placed[self.rows] = values
        return placed

    def worst_reasons(self, n_rows: int) -> RowReasons:
        has_any = np.bincount(self.rows, minlength=n_rows) > 0
        return RowReasons.from_rows(self.worst().reasons).placed(has_any)

    def _columns(self) -> list[NDArray[Any]]:
        return [getattr(self, own.name) for own in fields(self)]
