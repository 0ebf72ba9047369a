"""Count the fragments of single compounds."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import accumulate, combinations, combinations_with_replacement, pairwise
from math import comb
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from scipy.sparse import csr_array, eye_array, hstack

from skmix._utils.errors import InputError
from skmix.compounds import cached_map
from skmix.features.simplex._arrays import (
    Floats,
    Ints,
    Texts,
    expand,
    number,
    row_entries,
    slices,
    text_order,
)
from skmix.features.simplex._classes import Classes, Spelled, classify_compounds
from skmix.features.simplex._graph import Graph, TooManySetsError
from skmix.features.simplex._labels import counted_atoms, read_molecule
from skmix.features.simplex._options import MAX_FRAGMENT_ATOMS, Fragments
from skmix.features.simplex._spelling import name_prefix

MAX_ENUMERATED = 500_000_000
_CHARACTERS_AT_ONCE = 30_000
_SIZES = MAX_FRAGMENT_ATOMS + 1


class Counts(NamedTuple):
    """A matrix with a name for each column."""

    names: Texts
    matrix: csr_array


@dataclass(frozen=True)
class _Row:
    """One compound's counts. Compounds that were counted together share their `names`."""

    names: Texts
    columns: Ints
    counts: Floats

    @property
    def nbytes(self) -> int:
        return 2 * self.counts.nbytes + self.columns.nbytes  # no more names than counts


def piece_key(labeling: str, size: int, text: str) -> str:
    """Name a connected piece so that pieces sort by labeling and then by size."""
    return f"{labeling}|{size}|{text}"


def read_pieces(keys: Texts, fragments: Fragments) -> Spelled:
    labelings, sizes, texts = np.array([key.split("|") for key in keys], object).reshape(-1, 3).T
    labeling = np.array(list(map(fragments.labelings.index, labelings)), dtype=np.intp)
    return Spelled(labeling, sizes.astype(np.intp), texts)


def count_compounds(compounds: Sequence[str], fragments: Fragments) -> tuple[Counts, Counts]:
    """Count each compound's simplexes, and its pieces: the connected fragments of smaller size.

    The pieces come sorted by key.
    """
    if fragments.max_components > 2:
        _check_enumeration(compounds, fragments)
    records = cached_map(repr(fragments), compounds, lambda new: _count_new(new, fragments))
    simplexes, pieces = zip(*records, strict=True)
    keys, matrix = _stack(pieces)
    order = text_order(keys)
    return _stack(simplexes), Counts(keys[order], matrix[:, order].sorted_indices())


def join_pieces(kind: str, members: Ints, spelled: Spelled, fragments: Fragments) -> Texts:
    """Name the columns that are made of `members`: a row of pieces for each column."""
    prefixes = [[name_prefix(kind, n, name) for n in range(_SIZES)] for name in fragments.labelings]
    sizes = spelled.size[members].sum(axis=1)
    names = np.array(prefixes, dtype=object)[spelled.labeling[members[:, 0]], sizes]
    if members.shape[1] == 1:
        return names + spelled.text[members[:, 0]]
    order = text_order(spelled.text)
    columns = order[np.sort(np.argsort(order)[members], axis=1)].T
    parts = [names, spelled.text[columns[0]], *("." + spelled.text)[columns[1:]]]
    return np.array(list(map("".join, zip(*parts, strict=True))), dtype=object)


class PieceIndex:
    """Finds the stored pieces of a compound that have a given labeling and range of sizes."""

    def __init__(self, matrix: csr_array, spelled: Spelled):
        self._n_labelings = spelled.labeling.max(initial=0) + 1
        self.compound = np.repeat(np.arange(matrix.shape[0]), np.diff(matrix.indptr))
        self.labeling, self.size = spelled.labeling[matrix.indices], spelled.size[matrix.indices]
        groups = self._group(self.compound, self.labeling) + self.size
        n_groups = matrix.shape[0] * self._n_labelings * _SIZES
        self._starts = np.cumsum(np.bincount(groups + 1, minlength=n_groups + 1))

    def _group(self, compound: Ints, labeling: Ints) -> Ints:
        return (compound * self._n_labelings + labeling) * _SIZES

    def find(self, compound: Ints, labeling: Ints, least: Any, most: Any) -> tuple[Ints, Ints]:
        group = self._group(compound, labeling)
        return self._starts[group + np.maximum(least, 0)], self._starts[group + most + 1]


def _stack(rows: Sequence[_Row]) -> Counts:
    """Give the rows common columns. A name is hashed once for each batch that has it."""
    batches = {id(row.names): row.names for row in rows}
    starts = dict(zip(batches, accumulate(map(len, batches.values()), initial=0), strict=False))
    places = np.concatenate([row.columns + starts[id(row.names)] for row in rows])
    columns, examples = number(places)
    merged, names = pd.factorize(np.concatenate(list(batches.values()))[places[examples]])
    counts = np.concatenate([row.counts for row in rows])
    indptr = np.cumsum([0, *(len(row.counts) for row in rows)])
    return Counts(names, csr_array((counts, merged[columns], indptr), (len(rows), len(names))))


def _check_enumeration(compounds: Sequence[str], fragments: Fragments) -> None:
    """Fragments of three or more pieces are found by listing every set of atoms."""
    hydrogens = fragments.hydrogens
    sizes = cached_map(
        ("counted atoms", hydrogens),
        compounds,
        lambda new: [len(counted_atoms(read_molecule(s, hydrogens), hydrogens)) for s in new],
    )
    n_sets = len(fragments.labelings) * sum(comb(size, fragments.max_atoms) for size in sizes)
    if n_sets > MAX_ENUMERATED:
        raise InputError(
            f"With max_components={fragments.max_components}, {n_sets:,} fragments would have to "
            f"be listed, and the limit is {MAX_ENUMERATED:,}. Set max_components=2, lower "
            "max_atoms, or use fewer labelings."
        )


def _count_new(compounds: list[str], fragments: Fragments) -> list[tuple[_Row, _Row]]:
    # The largest go first, so that one which must be refused is met at once.
    queue = sorted(compounds, key=len, reverse=True)
    records: dict[str, tuple[_Row, _Row]] = {}
    for batch in slices(np.array(list(map(len, queue))), _CHARACTERS_AT_ONCE):
        records.update(zip(queue[batch], _count_or_split(queue[batch], fragments), strict=True))
    return [records[smiles] for smiles in compounds]


def _count_or_split(compounds: list[str], fragments: Fragments) -> Iterator[tuple[_Row, _Row]]:
    try:
        simplexes, pieces = _count(compounds, fragments)
    except TooManySetsError:
        if len(compounds) == 1:
            raise _too_large(compounds[0], fragments) from None
        half = len(compounds) // 2
        yield from _count_or_split(compounds[:half], fragments)
        yield from _count_or_split(compounds[half:], fragments)
    else:
        yield from zip(_unstack(simplexes), _unstack(pieces), strict=True)


def _too_large(smiles: str, fragments: Fragments) -> ValueError:
    remedies = ["lower max_atoms"]
    remedies += ["set max_components=2"] * (fragments.max_components > 2)
    remedies += ["set hydrogens=False"] * fragments.hydrogens
    shown = smiles if len(smiles) <= 60 else f"{smiles[:60]}…"
    return ValueError(
        f"'{shown}' has too many fragments of {fragments.max_atoms} atoms to count. Leave it out, "
        f"or {', or '.join(remedies)}."
    )


def _unstack(counts: Counts) -> Iterator[_Row]:
    names, matrix = counts
    for start, stop in pairwise(matrix.indptr.tolist()):
        yield _Row(names, matrix.indices[start:stop], matrix.data[start:stop])


def _count(compounds: list[str], fragments: Fragments) -> tuple[Counts, Counts]:
    graph, levels, classes = classify_compounds(compounds, fragments)
    spelled = classes.spelled

    by_class = _count_classes(graph, levels, classes, len(compounds))
    counts = by_class @ classes.spellings
    n_pieces = np.array([text.count(".") + 1 for text in spelled.text], dtype=np.intp)

    small = np.flatnonzero((n_pieces == 1) & (spelled.size < fragments.max_atoms))
    labelings = np.array(fragments.labelings, dtype=object)[spelled.labeling[small]]
    keys = list(map(piece_key, labelings, spelled.size[small].tolist(), spelled.text[small]))
    pieces = Counts(np.array(keys, dtype=object), counts[:, small])

    listed = np.flatnonzero(
        (spelled.size >= fragments.min_atoms)
        & (n_pieces >= fragments.min_components)
        & (n_pieces <= fragments.max_components)
    )
    names, matrix = join_pieces("S", listed[:, None], spelled, fragments), counts[:, listed]
    if fragments.max_components == 2:
        overlaps = _overlaps(graph, levels, classes, fragments)
        members, separate = _separate_pairs(counts, by_class, overlaps, spelled, fragments)
        names = np.concatenate([names, join_pieces("S", members, spelled, fragments)])
        matrix = hstack([matrix, separate], format="csr")
    return Counts(names, matrix), pieces


def _count_classes(
    graph: Graph, levels: list[Ints], classes: Classes, n_compounds: int
) -> csr_array:
    """Count the sets of each class in each compound."""
    owners = graph.molecule[np.concatenate([sets[:, 0] for sets in levels])]
    order = np.argsort(owners, kind="stable")
    found = classes.of_set.T[order].ravel()
    starts = len(classes.of_set) * np.searchsorted(owners[order], np.arange(n_compounds + 1))
    shape = n_compounds, len(classes.examples)
    each = csr_array((np.ones(len(found), np.int32), found, starts.astype(np.int32)), shape)
    return each @ eye_array(shape[1], dtype=np.int32, format="csr")  # adds up without sorting


class _PiecePairs(NamedTuple):
    rows: Ints
    first: Ints
    second: Ints
    values: Floats


def _separate_pairs(
    counts: csr_array,
    by_class: csr_array,
    overlaps: _PiecePairs,
    spelled: Spelled,
    fragments: Fragments,
) -> tuple[Ints, csr_array]:
    """Count fragments of two pieces, as all pairs of pieces less those that overlap or touch.

    On both sides of the subtraction, a piece paired with itself counts half.
    """
    counts.sort_indices()
    index = PieceIndex(counts, spelled)
    least, most = fragments.min_atoms - index.size, fragments.max_atoms - index.size
    starts, stops = index.find(index.compound, index.labeling, least, most)
    a, b = expand(np.maximum(starts, np.arange(counts.nnz)), stops)
    products = counts.data[a] * counts.data[b] * np.where(a == b, 0.5, 1)

    first = np.concatenate([counts.indices[a], np.minimum(overlaps.first, overlaps.second)])
    second = np.concatenate([counts.indices[b], np.maximum(overlaps.first, overlaps.second)])
    columns, examples = number(first.astype(np.int64) * counts.shape[1] + second)
    indptr = np.searchsorted(a, counts.indptr)
    every = csr_array((products, columns[: len(a)], indptr), (counts.shape[0], len(examples)))
    joined = csr_array(
        (overlaps.values, (overlaps.rows, columns[len(a) :])), (by_class.shape[1], len(examples))
    )
    return np.column_stack([first[examples], second[examples]]), every - by_class @ joined


def _overlaps(
    graph: Graph, levels: list[Ints], classes: Classes, fragments: Fragments
) -> _PiecePairs:
    """List the ways in which each connected class is the union of two pieces."""
    offsets = np.cumsum([0, *map(len, levels)])
    keys = [graph.keys(sets) for sets in levels[:-1]]
    labelings, examples = np.divmod(classes.examples, max(offsets[-1], 1))
    found = []
    for n, sets in enumerate(levels, start=1):
        rows = np.flatnonzero((offsets[n - 1] <= examples) & (examples < offsets[n]))
        atoms, labeling = sets[examples[rows] - offsets[n - 1]], labelings[rows, None]
        subsets, part_classes = [], [np.empty((len(rows), 0), dtype=np.intp)]
        for size, known in enumerate(keys[:n], start=1):
            chosen = list(combinations(range(n), size))
            wanted = graph.keys(atoms[:, chosen])
            at = np.minimum(np.searchsorted(known, wanted), len(known) - 1)
            part = classes.of_set[labeling, offsets[size - 1] + at]
            part_classes.append(np.where(known[at] == wanted, part, -1))
            subsets += chosen
        covers = [
            (i, j)
            for (i, one), (j, other) in combinations_with_replacement(enumerate(subsets), 2)
            if fragments.min_atoms <= len(one + other) <= fragments.max_atoms
            and len({*one, *other}) == n
        ]
        left, right = np.array(covers, dtype=np.intp).reshape(-1, 2).T
        parts = np.hstack(part_classes)
        row, cover = np.nonzero((parts[:, left] >= 0) & (parts[:, right] >= 0))
        halves = np.where(left == right, 0.5, 1)[cover]
        found.append((rows[row], parts[row, left[cover]], parts[row, right[cover]], halves))
    rows, first, second, values = map(np.concatenate, zip(*found, strict=True))

    spellings = classes.spellings
    owners, a = row_entries(spellings.indptr, first)
    repeats, b = row_entries(spellings.indptr, second[owners])
    owners, a = owners[repeats], a[repeats]
    values = values[owners] * spellings.data[a] * spellings.data[b]
    return _PiecePairs(rows[owners], spellings.indices[a], spellings.indices[b], values)
