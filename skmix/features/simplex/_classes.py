"""Sort labelled sets of atoms into classes by integer codes, and spell each class once."""

from collections.abc import Sequence
from itertools import combinations, permutations
from typing import NamedTuple

import numpy as np
from scipy.sparse import csr_array

from skmix.features.simplex._arrays import Ints, Texts, number, row_entries, slices
from skmix.features.simplex._graph import Graph, TooManySetsError
from skmix.features.simplex._labels import Labels, bond_orders, read_molecule
from skmix.features.simplex._options import Fragments
from skmix.features.simplex._spelling import spell

_N_BOND_CODES = 5
_CELLS_AT_ONCE = 2**20


class Spelled(NamedTuple):
    """Fragments as they are written, in order of labeling and then size."""

    labeling: Ints
    size: Ints
    text: Texts


class Classes(NamedTuple):
    """Classes of fragments, before an atom with several labels picks one.

    `of_set` is labelings × sets. `examples` holds one flat position in it for each class, and
    `spellings` says how many times each class counts under each of `spelled`.
    """

    of_set: Ints
    examples: Ints
    spellings: csr_array
    spelled: Spelled


def classify_compounds(
    compounds: Sequence[str], fragments: Fragments
) -> tuple[Graph, list[Ints], Classes]:
    """List sets of atoms by size, and classify them.

    Only connected sets are listed, unless fragments of more than two pieces are wanted.
    """
    molecules = [read_molecule(smiles, fragments.hydrogens) for smiles in compounds]
    graph = Graph([bond_orders(molecule, fragments.hydrogens) for molecule in molecules])
    levels = graph.atom_sets(fragments.max_atoms, connected=fragments.max_components <= 2)
    return graph, levels, _classify(graph, Labels(molecules, fragments), levels)


def _classify(graph: Graph, labels: Labels, levels: list[Ints]) -> Classes:
    """Classify the sets of all sizes, taken in one run, under all labelings."""
    width, n_sets = len(levels), sum(map(len, levels))
    pairs = list(combinations(range(width), 2))
    absent = len(graph.molecule)
    atoms = np.full((width, n_sets), absent)
    bonds = np.zeros((n_sets, len(pairs)), dtype=np.int8)
    start = 0
    for size, sets in enumerate(levels, start=1):
        rows = slice(start, start := start + len(sets))
        atoms[:size, rows] = sets.T
        for a, b in combinations(range(size), 2):
            bonds[rows, pairs.index((a, b))] = graph.bonds(sets[:, a], sets[:, b])

    types = np.column_stack([labels.types, np.full(len(labels.types), labels.padding)])
    shapes, shape_examples = number(bonds @ _N_BOND_CODES ** np.arange(len(pairs)))
    base = labels.padding + 1
    if len(shape_examples) * base**width >= 2**63:
        raise TooManySetsError
    codes = np.tile(shapes, (len(types), 1))
    for own_codes, own_types in zip(codes, types, strict=True):
        for column in atoms:
            own_codes *= base
            own_codes += own_types[column]
    # Only the distinct codes, which still depend on the order of the atoms, get the costly steps.
    as_found, found = number(codes.ravel())
    found_labeling, found_set = np.divmod(found, max(n_sets, 1))
    found_types = types[found_labeling, atoms[:, found_set]].T
    weights = _order_weights(width)
    ids, examples, _ = _canonical(found_types, bonds[found_set], labels.padding, weights)

    owners, picked = _pick_labels(found_types[examples], labels)
    spelling, spelled = _spell(picked, bonds[found_set[examples][owners]], labels, weights)
    spellings = csr_array(
        (np.ones(len(owners)), (owners, spelling)), shape=(len(examples), len(spelled.text))
    )
    of_set = ids.astype(np.int32)[as_found].reshape(codes.shape)
    return Classes(of_set, found[examples], spellings, spelled)


def _order_weights(width: int) -> np.ndarray:
    """Return the matrix that turns ranks and bonds into one code for each order of the atoms.

    With six atoms the codes stay under 2**53, so floats hold them exactly.
    """
    places = np.array(list(permutations(range(width)))).T
    first, second = np.triu_indices(width, 1)
    pair_place = np.zeros((width, width), dtype=np.int64)
    pair_place[first, second] = pair_place[second, first] = np.arange(len(first))
    of_ranks = (width + 1) ** places * _N_BOND_CODES ** len(first)
    of_bonds = _N_BOND_CODES ** pair_place[places[first], places[second]]
    return np.vstack([of_ranks, of_bonds]).astype(np.float64)


def _canonical(
    types: Ints, bonds: Ints, padding: int, weights: np.ndarray
) -> tuple[Ints, Ints, tuple[Ints, Ints]]:
    """Number the classes. Each is a multiset of types, with a pattern of ranks and bonds."""
    width = types.shape[1]
    ranks = sum(types > column[:, None] for column in types.T)
    digits = np.column_stack([np.where(types == padding, width, ranks), bonds])
    least = np.concatenate(
        [
            (weights.T @ digits[rows].T.astype(np.float64)).min(axis=0)
            for rows in slices(np.full(len(digits), weights.shape[1]), _CELLS_AT_ONCE)
        ]
    )
    patterns, pattern_examples = number(least.astype(np.int64))
    multisets, _ = number(np.sort(types, axis=1) @ (padding + 1) ** np.arange(width))
    ids, examples = number(multisets * len(pattern_examples) + patterns)
    return ids, examples, (patterns, digits[pattern_examples])


def _pick_labels(types: Ints, labels: Labels) -> tuple[Ints, Ints]:
    """Repeat each fragment for every way of picking one label per atom."""
    owners = np.arange(len(types))
    for k in range(types.shape[1]):
        repeats, entries = row_entries(labels.choice_indptr, types[:, k])
        owners, types = owners[repeats], types[repeats]
        types[:, k] = labels.choices[entries]
    return owners, types


def _spell(types: Ints, bonds: Ints, labels: Labels, weights: np.ndarray) -> tuple[Ints, Spelled]:
    width = types.shape[1]
    ids, examples, (patterns, digits) = _canonical(types, bonds, labels.padding, weights)
    labeling = np.array(labels.labeling, dtype=np.intp)[types[examples, 0]]
    size = (types[examples] != labels.padding).sum(axis=1)
    order = np.lexsort([size, labeling])
    examples = examples[order]
    templates = np.array([spell(row[:width], row[width:]) for row in digits.tolist()], dtype=object)
    by_rank = np.array([*labels.texts, ""], dtype=object)[np.sort(types[examples], axis=1)]
    texts = np.array(list(map(str.format, templates[patterns[examples]], *by_rank.T)), dtype=object)
    return np.argsort(order)[ids], Spelled(labeling[order], size[order], texts)
