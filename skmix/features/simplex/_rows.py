"""From the counts of compounds to the values of mixtures."""

from collections.abc import Iterator
from dataclasses import dataclass, replace

import numpy as np
from scipy.sparse import coo_array, csr_array

from skmix.features.simplex._arrays import (
    Floats,
    Ints,
    Texts,
    positions,
    row_entries,
    slices,
    text_order,
)
from skmix.features.simplex._counting import Counts, count_compounds, join_pieces, read_pieces
from skmix.features.simplex._groups import count_groups, group_weights
from skmix.features.simplex._options import Fragments, Weights

_TERMS_AT_ONCE = 2_000_000
_COMPOUNDS_AT_ONCE = 4_000


@dataclass(frozen=True, eq=False)
class Vocabulary:
    """Columns by name, with the keys of the pieces that the training compounds have.

    For a column across two compounds, `pairs` holds its two positions in `pieces`, the lower
    first. For any other it holds -1.
    """

    names: Texts
    pieces: Texts
    pairs: Ints

    def take(self, columns: Ints) -> "Vocabulary":
        return replace(self, names=self.names[columns], pairs=self.pairs[columns])


@dataclass(frozen=True, eq=False)
class Terms:
    """What one compound adds to a row for each unit of a piece among its partners.

    `partner_pieces` is compounds × pieces, and `values` is (compound, piece) × columns. So that
    one product gives both kinds of column, the last piece is the empty one, which only an extra
    last partner holds: beside it, a compound adds its own simplexes.
    """

    partner_pieces: csr_array
    values: csr_array


class Mixtures:
    """The counts of some compounds, and the rows that mix them."""

    def __init__(
        self, compounds: Texts, fractions: csr_array, fragments: Fragments, weights: Weights
    ):
        self.fractions, self.fragments, self.weights = fractions, fragments, weights
        self.simplexes, self.pieces = count_compounds(compounds.tolist(), fragments)
        self.spelled = read_pieces(self.pieces.names, fragments)
        self.groups: list[tuple[csr_array, Counts]] = []
        for k in range(3, min(weights.max_mix_components, fragments.max_atoms) + 1):
            members, products = group_weights(fractions, k, weights.self_association)
            counts = count_groups(members, self.pieces.matrix, self.spelled, fragments)
            self.groups.append((products, counts))

    def vocabulary(self) -> Vocabulary:
        """List the columns that have a value in some row, sorted by name."""
        pairs = self._pairs_met()
        names = np.concatenate(
            [
                join_pieces("M", pairs, self.spelled, self.fragments),
                *(counts.names for _, counts in self.groups),
                self.simplexes.names,
            ]
        )
        pairs = np.vstack([pairs, np.full((len(names) - len(pairs), 2), -1)]).astype(np.int32)
        return Vocabulary(names, self.pieces.names, pairs).take(text_order(names))

    def _pairs_met(self) -> Ints:
        if self.weights.mixture_rule == "none":
            return np.empty((0, 2), dtype=np.intp)
        held = self.fractions.astype(bool).astype(np.float64)
        together = (held.T @ held).tocoo()
        if not self.weights.self_association:
            together.data[together.row == together.col] = 0
        labeling, size, _ = self.spelled
        small = np.flatnonzero(2 * size <= self.fragments.max_atoms)
        pieces = self.pieces.matrix
        met = ((together.tocsr() @ pieces[:, small]).T.tocsr() @ pieces).tocoo()
        first, second = small[met.row], met.col
        total = size[first] + size[second]
        fits = (self.fragments.min_atoms <= total) & (total <= self.fragments.max_atoms)
        fits &= (first <= second) & (labeling[first] == labeling[second])
        return np.column_stack([first[fits], second[fits]])

    def blocks(
        self, vocabulary: Vocabulary, *, rows: Ints | None = None, into: Ints | None = None
    ) -> Iterator[csr_array]:
        """Yield the values of all or some `rows`, a block at a time, with unsorted indices.

        `into` gives each name a column of the result; names that share one are summed.
        """
        names = vocabulary.names
        into = np.arange(len(names)) if into is None else into
        found = np.append(positions(vocabulary.pieces, self.pieces.names), [-1])[vocabulary.pairs]
        present = (found >= 0).all(axis=1)
        groups = [
            (products if rows is None else products[rows], _select(counts, names, into))
            for products, counts in self.groups
        ]
        fractions = self.fractions if rows is None else self.fractions[rows]
        own, start = _select(self.simplexes, names, into), 0
        for part, own_part, pieces in _few_compounds(fractions, own, self.pieces.matrix):
            for block in self._weigh(part, _terms(own_part, pieces, found[present], into[present])):
                taken = slice(start, start := start + block.shape[0])
                yield sum((products[taken] @ counts for products, counts in groups), start=block)

    def _weigh(self, fractions: csr_array, terms: Terms) -> Iterator[csr_array]:
        width = terms.partner_pieces.shape[1]
        lengths = np.diff(fractions.indptr).astype(np.int64)
        costs = np.diff(terms.values.indptr[::width])[fractions.indices]
        costs = np.add.reduceat(costs, fractions.indptr[:-1], dtype=np.int64) + 10 * lengths**2
        for rows in slices(costs, _TERMS_AT_ONCE):
            some = fractions[rows]
            beside = self._partner_weights(some) @ terms.partner_pieces
            compound_rows = np.repeat(some.indices * width, np.diff(beside.indptr))
            by_row = csr_array(
                (beside.data, beside.indices + compound_rows, beside.indptr[some.indptr]),
                shape=(some.shape[0], terms.values.shape[0]),
            )
            yield by_row @ terms.values

    def _partner_weights(self, fractions: csr_array) -> csr_array:
        """Weigh, for each component of each row, all that it can be paired with."""
        x, n_compounds = fractions.data, fractions.shape[1]
        rows = np.repeat(np.arange(fractions.shape[0]), np.diff(fractions.indptr))
        entry, partner = row_entries(fractions.indptr, rows)
        if self.weights.mixture_rule == "double_min":
            weights = 2 * np.minimum(x[entry], x[partner])
        else:
            weights = x[entry] * x[partner]
        # A pair of compounds is met from both sides, but a compound meets its copy only once.
        weights[entry == partner] *= 2 * self.weights.self_association
        single: Floats = x if self.weights.single_rule == "fraction" else np.ones_like(x)
        ends = np.cumsum(np.diff(fractions.indptr)[rows])
        return csr_array(
            (
                np.insert(weights, ends, single),
                np.insert(fractions.indices[partner], ends, n_compounds),
                np.append([0], ends + np.arange(1, len(x) + 1)).astype(np.int32),
            ),
            shape=(len(x), n_compounds + 1),
        )


def _select(counts: Counts, names: Texts, into: Ints) -> csr_array:
    """Move the counts of `names` into their columns, and drop the others."""
    matrix = counts.matrix
    columns = np.append(into, [-1])[positions(counts.names, names)][matrix.indices]
    kept = np.flatnonzero(columns >= 0)
    return csr_array(
        (matrix.data[kept], columns[kept], np.searchsorted(kept, matrix.indptr)),
        shape=(matrix.shape[0], into.max(initial=-1) + 1),
    )


def _few_compounds(
    fractions: csr_array, own: csr_array, pieces: csr_array
) -> Iterator[tuple[csr_array, csr_array, csr_array]]:
    """Cut the rows into runs with so few compounds that their terms fit in memory."""
    if fractions.shape[1] <= _COMPOUNDS_AT_ONCE:
        yield fractions, own, pieces
        return
    for rows in slices(np.diff(fractions.indptr), _COMPOUNDS_AT_ONCE):
        part = fractions[rows]
        used = np.unique(part.indices)
        yield part[:, used], own[used], pieces[used]


def _terms(own: csr_array, pieces: csr_array, pairs: Ints, columns: Ints) -> Terms:
    small, first = np.unique(pairs[:, 0], return_inverse=True)
    n_compounds, width = own.shape[0], len(small) + 1
    by_piece = pieces.tocsc()
    pair, entries = row_entries(by_piece.indptr, pairs[:, 1])
    # Two equal pieces are met from both sides.
    counts = by_piece.data[entries] * np.where(pairs[:, 0] == pairs[:, 1], 0.5, 1)[pair]
    own_rows = np.repeat(np.arange(n_compounds) * width + len(small), np.diff(own.indptr))
    rows = np.concatenate([by_piece.indices[entries] * width + first[pair], own_rows])
    indices = np.concatenate([columns[pair], own.indices])
    values = coo_array(
        (np.concatenate([counts, own.data]), (rows.astype(np.int32), indices.astype(np.int32))),
        shape=(n_compounds * width, own.shape[1]),
    )
    held = pieces[:, small]
    partner_pieces = csr_array(
        (
            np.append(held.data, [1]),
            np.append(held.indices, [len(small)]).astype(np.int32),
            np.append(held.indptr, [held.nnz + 1]).astype(np.int32),
        ),
        shape=(n_compounds + 1, width),
    )
    return Terms(partner_pieces, values.tocsr())
