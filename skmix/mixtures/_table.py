"""The parsed table: distinct compounds, and a sparse rows × compounds matrix of fractions."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from scipy.sparse import csr_array

NOVELTIES = ("known_mixture", "new_mixture", "new_compound")
_COMPOSITION_STEPS = 10**6

Indices = NDArray[np.intp]


class Pairs(NamedTuple):
    """Every pair of components in every row, in row order, with ``first < second``."""

    rows: Indices
    first: Indices
    second: Indices
    x_first: NDArray[np.float64]
    x_second: NDArray[np.float64]


@dataclass(frozen=True, eq=False)
class MixtureTable:
    """Mixtures in a form that no longer depends on slot order or SMILES spelling.

    Attributes
    ----------
    compounds : ndarray of str
        The distinct canonical SMILES, sorted. Each occurs in some row.
    fractions : csr_array of shape (n_rows, n_compounds)
        Mole fractions. Rows sum to 1, indices are sorted, and no zero is stored.
    conditions : ndarray of shape (n_rows, n_conditions)
    condition_names : tuple of str
    """

    compounds: NDArray[np.object_]
    fractions: csr_array
    conditions: NDArray[np.float64]
    condition_names: tuple[str, ...]

    def __len__(self) -> int:
        return self.fractions.shape[0]

    @property
    def n_components(self) -> Indices:
        """The number of compounds in each row."""
        return np.diff(self.fractions.indptr).astype(np.intp)

    @property
    def entry_rows(self) -> Indices:
        """The row of each stored fraction."""
        return np.repeat(np.arange(len(self)), self.n_components)

    @property
    def mixture_ids(self) -> Indices:
        """One integer per row, equal where the sets of compounds are equal."""
        return row_ids(self.fractions.indptr, self.fractions.indices)

    @property
    def composition_ids(self) -> Indices:
        """One integer per row, equal where compounds and fractions (to 6 places) are equal."""
        steps = np.rint(self.fractions.data * _COMPOSITION_STEPS).astype(np.int64)
        entries = self.fractions.indices.astype(np.int64) * (_COMPOSITION_STEPS + 1) + steps
        return row_ids(self.fractions.indptr, entries)

    def pairs(self) -> Pairs:
        """List the pairs of components of every row."""
        matrix, rows = self.fractions, self.entry_rows
        entries = np.arange(matrix.nnz)
        n_later = matrix.indptr[rows + 1] - entries - 1
        first = np.repeat(entries, n_later)
        starts = np.cumsum(n_later) - n_later
        second = first + 1 + np.arange(len(first)) - np.repeat(starts, n_later)
        compounds = matrix.indices.astype(np.intp)
        return Pairs(
            rows[first],
            compounds[first],
            compounds[second],
            matrix.data[first],
            matrix.data[second],
        )

    def take(self, rows: Any) -> "MixtureTable":
        """Select rows by position, mask or slice, and keep only the compounds that they hold."""
        fractions = self.fractions[rows]
        used = np.bincount(fractions.indices, minlength=len(self.compounds)) > 0
        columns = (np.cumsum(used) - 1)[fractions.indices].astype(fractions.indices.dtype)
        return MixtureTable(
            self.compounds[used],
            csr_array(
                (fractions.data, columns, fractions.indptr), (fractions.shape[0], int(used.sum()))
            ),
            self.conditions[rows],
            self.condition_names,
        )

    def positions_in(self, compounds: NDArray[np.object_]) -> Indices:
        """Find each of this table's compounds among others; -1 where it is not there."""
        return pd.Index(compounds, dtype=object).get_indexer(self.compounds)

    def holds(self, compounds: Sequence[str]) -> NDArray[np.bool_]:
        """Mark the rows that hold any of these canonical SMILES."""
        return self.fractions @ pd.Index(self.compounds, dtype=object).isin(compounds) > 0

    def novelty(self, training: "MixtureTable") -> NDArray[np.object_]:
        """Say of each row whether its mixture, or else all its compounds, are in `training`."""
        columns = self.positions_in(training.compounds)
        known, own = training.fractions, self.fractions
        ids = row_ids(
            np.concatenate([known.indptr, own.indptr[1:] + known.nnz]),
            np.concatenate([known.indices + 1, columns[own.indices] + 1]),
        )
        kinds = np.where(np.isin(ids[len(training) :], ids[: len(training)]), 0, 1)
        kinds[own @ (columns < 0) > 0] = 2
        return np.array(NOVELTIES, dtype=object)[kinds]

    def row_notes(self, notes: Mapping[str, str]) -> NDArray[np.object_]:
        """Spread notes on compounds over the rows that hold them; other rows get ``""``."""
        result = np.full(len(self), "", dtype=object)
        noted = np.flatnonzero([smiles in notes for smiles in self.compounds])
        if noted.size:
            held = self.fractions[:, noted]
            ids = row_ids(held.indptr, held.indices)
            _, examples, inverse = np.unique(ids, return_index=True, return_inverse=True)
            texts = [notes[smiles] for smiles in self.compounds[noted]]
            joined = [
                "; ".join(texts[j] for j in held.indices[held.indptr[row] : held.indptr[row + 1]])
                for row in examples
            ]
            result = np.array(joined, dtype=object)[inverse]
        return result

    def to_frame(self) -> pd.DataFrame:
        """Write the table as ``smiles_1 … smiles_k``, ``x_1 … x_k`` and conditions."""
        matrix, rows = self.fractions, self.entry_rows
        slots = np.arange(matrix.nnz) - matrix.indptr[rows]
        shape = (int(self.n_components.max(initial=1)), len(self))
        smiles, x = np.full(shape, None, dtype=object), np.zeros(shape)
        smiles[slots, rows], x[slots, rows] = self.compounds[matrix.indices], matrix.data
        return pd.DataFrame(
            {f"smiles_{k}": column for k, column in enumerate(smiles, start=1)}
            | {f"x_{k}": column for k, column in enumerate(x, start=1)}
            | dict(zip(self.condition_names, self.conditions.T, strict=True))
        )


def row_ids(indptr: NDArray[Any], entries: NDArray[Any]) -> Indices:
    """Number the distinct rows of a ragged integer array in order of first appearance."""
    lengths = np.diff(indptr)
    codes, distinct = pd.factorize(entries)
    ids = np.zeros(len(lengths), dtype=np.int64)
    rows, n_ids = np.arange(len(lengths)), 1
    for slot in range(lengths.max(initial=0)):
        rows = rows[lengths[rows] > slot]
        longer, prefixes = pd.factorize(ids[rows] * len(distinct) + codes[indptr[rows] + slot])
        ids[rows] = n_ids + longer
        n_ids += len(prefixes)
    return pd.factorize(ids)[0]
