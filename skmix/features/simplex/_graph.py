"""A batch of molecules as one graph of integer arrays, and the sets of atoms in it."""

from collections.abc import Sequence

import numpy as np

from skmix.features.simplex._arrays import Floats, Ints, expand, row_entries

MAX_SETS = 4_000_000
# Indexed by twice the bond order: single and dative 1, double 2, triple 3, aromatic 4.
_BOND_CODES = np.array([0, 0, 1, 4, 2, 0, 3], dtype=np.int8)


class TooManySetsError(Exception):
    """The batch must be split, or refused if it is one compound."""


class Graph:
    """The atoms of several molecules, numbered in one run, and the bonds between them."""

    def __init__(self, bond_orders: Sequence[Floats]):
        sizes = np.array([len(matrix) for matrix in bond_orders])
        self.largest = int(sizes.max(initial=1))
        self.molecule = np.repeat(np.arange(len(sizes)), sizes)
        self._stop = np.cumsum(sizes)[self.molecule]
        widths = sizes[self.molecule]
        row_starts = np.cumsum(widths) - widths
        self._row = row_starts - (self._stop - widths)

        flat = np.concatenate(bond_orders, axis=None)
        cells = np.flatnonzero(flat)
        first = np.searchsorted(row_starts, cells, side="right") - 1
        second = cells - self._row[first]
        self._codes = np.zeros(len(flat), dtype=np.int8)
        # A dative bond is stored in one direction only.
        codes = _BOND_CODES[(2 * flat[cells]).astype(np.intp)]
        self._codes[cells] = self._codes[self._row[second] + first] = codes
        cells = np.flatnonzero(self._codes)
        self._indptr = np.searchsorted(cells, np.append(row_starts, [len(flat)]))
        self._neighbours = cells - np.repeat(self._row, np.diff(self._indptr))

    def bonds(self, first: Ints, second: Ints) -> Ints:
        """Return the bond codes of pairs of atoms, each pair from one molecule; 0 is no bond."""
        return self._codes[self._row[first] + second]

    def neighbours(self, atoms: Ints) -> list[int]:
        return self._neighbours[row_entries(self._indptr, atoms)[1]].tolist()

    def keys(self, sets: Ints) -> Ints:
        """Pack sorted sets of one size into integers that sort as the sets do."""
        if len(self.molecule) * self.largest ** (sets.shape[-1] - 1) >= 2**63:
            raise TooManySetsError
        keys = sets[..., 0]
        for k in range(1, sets.shape[-1]):
            keys = keys * self.largest + (sets[..., k] - sets[..., 0])
        return keys

    def atom_sets(self, max_atoms: int, *, connected: bool) -> list[Ints]:
        """List the sets of 1, 2, … `max_atoms` atoms of one molecule, in sorted order."""
        grow = self._add_neighbour if connected else self._add_later_atom
        levels = [np.arange(len(self.molecule))[:, None]]
        while len(levels) < max_atoms:
            levels.append(grow(levels[-1]))
        return levels

    def _add_neighbour(self, sets: Ints) -> Ints:
        if np.diff(self._indptr)[sets].sum() > MAX_SETS:
            raise TooManySetsError
        members, entries = row_entries(self._indptr, sets.ravel())
        owners, added = members // sets.shape[1], self._neighbours[entries]
        # Every connected set can be grown from its lowest atom.
        is_new = added > sets[owners, 0]
        for column in sets.T[1:]:
            is_new &= added != column[owners]
        grown = np.sort(np.column_stack([sets[owners[is_new]], added[is_new]]), axis=1)
        return grown[np.unique(self.keys(grown), return_index=True)[1]]

    def _add_later_atom(self, sets: Ints) -> Ints:
        starts, stops = sets[:, -1] + 1, self._stop[sets[:, -1]]
        if (stops - starts).sum() > MAX_SETS:
            raise TooManySetsError
        owners, added = expand(starts, stops)
        return np.column_stack([sets[owners], added])
