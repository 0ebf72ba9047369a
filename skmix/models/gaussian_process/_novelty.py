"""How far a row is from the mixtures of training, as a smooth function of its fractions."""

from typing import NamedTuple, Self

import numpy as np
from scipy.sparse import csr_array

from skmix._utils.records import Record
from skmix._utils.types import Array, Indices, Texts
from skmix.mixtures import MixtureTable
from skmix.models.gaussian_process._algebra import shaped_like

_ONSET = 0.03
_ABSENCE = 0.1
_PRESENT_FROM, _TRACE = 0.01, 1e-6
_ROWS_AT_ONCE = 4096
_DECIMALS = 12  # to which fractions add up to 1


class Novelty(NamedTuple):
    """The degrees, from 0 to 1, to which each row is a new mixture and holds a new compound."""

    mixture: Array
    compound: Array
    nearest: Indices  # the known mixture


class KnownMixtures(Record, frozen=True):
    """The sets of compounds in training, one in each row of `sets`.

    A row's distance from a set is its fraction outside it, plus `absence` for each member that it
    lacks. It is new to the degree ``tanh(distance / onset)``, so a trace changes nothing. A solute
    counts as a fraction of 1, and a compound is fully present from its fraction in `least` on.
    """

    sets: csr_array
    least: Array
    absence: float
    onset: float

    @classmethod
    def of(cls, table: MixtureTable) -> Self:
        """Keep the sets in the order of their `mixture_ids`."""
        members, first = table.members, np.unique(table.mixture_ids, return_index=True)[1]
        least = np.full(len(table.compounds), _PRESENT_FROM)
        np.minimum.at(least, members.indices, members.data)
        return cls(members[first].sign(), np.maximum(least, _TRACE), _ABSENCE, _ONSET)

    def novelty(self, table: MixtureTable, training: Texts) -> Novelty:
        amounts, columns = table.members, table.positions_in(training)
        presence = np.minimum(amounts.data / self.least[columns[amounts.indices]], 1)
        credits = shaped_like(amounts, amounts.data + self.absence * presence)
        holders = csr_array(self.sets[:, columns].T * (columns >= 0)[:, None])
        covered, nearest = np.zeros(len(table)), np.zeros(len(table), dtype=np.intp)
        for start in range(0, len(table), _ROWS_AT_ONCE):
            rows = slice(start, start + _ROWS_AT_ONCE)
            scores = credits[rows] @ holders
            scores.data -= self.absence * np.diff(self.sets.indptr)[scores.indices]
            covered[rows], nearest[rows] = first_maxima(scores)
        distances = np.array([amounts.sum(axis=1) - covered, amounts @ (columns < 0)])
        mixture, compound = np.tanh(distances.round(_DECIMALS) / self.onset)
        return Novelty(mixture, compound, nearest)


def first_maxima(matrix: csr_array) -> tuple[Array, Indices]:
    """Return each row's largest entry and its first column: SciPy's `argmax` loops in Python."""
    lengths = np.diff(matrix.indptr)
    maxima, columns = np.zeros(len(lengths)), np.zeros(len(lengths), dtype=np.intp)
    rows = np.flatnonzero(lengths)
    maxima[rows] = np.maximum.reduceat(matrix.data, matrix.indptr[rows])
    tied = np.where(matrix.data == np.repeat(maxima, lengths), matrix.indices, matrix.shape[1])
    columns[rows] = np.minimum.reduceat(tied, matrix.indptr[rows])
    return maxima, columns
