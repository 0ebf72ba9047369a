"""How far a row is from the mixtures of training, as a smooth function of its fractions."""

from typing import NamedTuple, Self

import numpy as np
from scipy.sparse import csr_array

from skmix._utils.records import Record
from skmix._utils.types import Array, Indices, Texts
from skmix.mixtures import MixtureTable

_ONSET = 0.03
_ROWS_AT_ONCE = 4096
_DECIMALS = 12  # to which fractions add up to 1


class Novelty(NamedTuple):
    """The degrees, from 0 to 1, to which each row is a new mixture and holds a new compound."""

    mixture: Array
    compound: Array
    nearest: Indices  # the known mixture that covers most of the row, and is the smallest such


class KnownMixtures(Record, frozen=True):
    """The sets of compounds in training, one in each row of `sets`.

    What lies outside them counts to the degree ``tanh(fraction / onset)``, so a trace changes
    nothing. A solute counts as a fraction of 1.
    """

    sets: csr_array
    onset: float

    @classmethod
    def of(cls, table: MixtureTable) -> Self:
        """Keep the sets in the order of their `mixture_ids`."""
        first = np.unique(table.mixture_ids, return_index=True)[1]
        return cls(table.members[first].sign(), _ONSET)

    def novelty(self, table: MixtureTable, training: Texts) -> Novelty:
        amounts, columns = table.members, table.positions_in(training)
        by_size = np.argsort(np.diff(self.sets.indptr), kind="stable")
        holders = csr_array(self.sets[by_size][:, columns].T * (columns >= 0)[:, None])
        covered, nearest = np.zeros(len(table)), np.zeros(len(table), dtype=np.intp)
        for start in range(0, len(table), _ROWS_AT_ONCE):
            rows = slice(start, start + _ROWS_AT_ONCE)
            covered[rows], nearest[rows] = first_maxima(amounts[rows] @ holders)
        outside = np.array([amounts.sum(axis=1) - covered, amounts @ (columns < 0)])
        mixture, compound = np.tanh(outside.round(_DECIMALS) / self.onset)
        return Novelty(mixture, compound, by_size[nearest])


def first_maxima(matrix: csr_array) -> tuple[Array, Indices]:
    """Return each row's largest entry and its first column: SciPy's `argmax` loops in Python."""
    lengths = np.diff(matrix.indptr)
    maxima, columns = np.zeros(len(lengths)), np.zeros(len(lengths), dtype=np.intp)
    rows = np.flatnonzero(lengths)
    maxima[rows] = np.maximum.reduceat(matrix.data, matrix.indptr[rows])
    tied = np.where(matrix.data == np.repeat(maxima, lengths), matrix.indices, matrix.shape[1])
    columns[rows] = np.minimum.reduceat(tied, matrix.indptr[rows])
    return maxima, columns
