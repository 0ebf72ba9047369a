"""Find the atoms that one column counts."""

from collections.abc import Sequence
from dataclasses import replace
from itertools import product
from typing import NamedTuple

import numpy as np

from skmix.features.simplex._classes import classify_compounds
from skmix.features.simplex._graph import Graph
from skmix.features.simplex._options import Fragments
from skmix.features.simplex._spelling import Column

Atoms = frozenset[int]


class Occurrence(NamedTuple):
    """A connected piece in a compound; `reach` is its atoms and their neighbours."""

    atoms: Atoms
    reach: Atoms


def one_labeling(fragments: Fragments, column: Column) -> Fragments:
    """Narrow the options to the connected pieces of a column."""
    k = fragments.labelings.index(column.labeling)
    return replace(
        fragments,
        labelings=fragments.labelings[k : k + 1],
        bin_edges=fragments.bin_edges[k : k + 1],
        max_atoms=column.n_atoms - len(column.pieces) + 1,
        max_components=1,
    )


def matching_pieces(
    column: Column, compounds: Sequence[str], fragments: Fragments, self_association: bool
) -> list[dict[str, list[Atoms]]]:
    """For each compound and each piece of a column, list the sets of atoms that take part in it."""
    found = [_occurrences(smiles, column, fragments) for smiles in compounds]
    matches: list[dict[str, list[Atoms]]] = []
    for k, own in enumerate(found):
        partners = found if self_association else found[:k] + found[k + 1 :]
        matches.append({})
        for text, occurrences in own.items():
            rest = list(column.pieces)
            rest.remove(text)
            if column.kind == "S":
                lists = sorted((own[other] for other in rest), key=len)
                usable = [one for one in occurrences if _can_place(lists, one.reach)]
            else:
                usable = occurrences if _can_supply(rest, partners, self_association) else []
            matches[-1][text] = [one.atoms for one in usable]
    return matches


def _occurrences(smiles: str, column: Column, fragments: Fragments) -> dict[str, list[Occurrence]]:
    graph, levels, classes = classify_compounds([smiles], fragments)
    sets = [atoms for level in levels for atoms in level.tolist()]
    found = {}
    for text in dict.fromkeys(column.pieces):
        spelled_so = (classes.spellings @ (classes.spelled.text == text))[classes.of_set[0]]
        found[text] = [_occurrence(graph, sets[k]) for k in np.flatnonzero(spelled_so)]
    return found


def _occurrence(graph: Graph, atoms: list[int]) -> Occurrence:
    return Occurrence(frozenset(atoms), frozenset([*atoms, *graph.neighbours(np.array(atoms))]))


def _can_place(lists: list[list[Occurrence]], taken: Atoms) -> bool:
    """Tell whether one occurrence from each list can lie apart from the others and from `taken`."""
    return not lists or any(
        _can_place(lists[1:], taken | one.reach) for one in lists[0] if taken.isdisjoint(one.atoms)
    )


def _can_supply(
    texts: list[str], partners: list[dict[str, list[Occurrence]]], repeats: bool
) -> bool:
    """Tell whether each piece can come from a partner of its own."""
    # With as many holders as there are pieces, one is always free.
    holders = [[k for k, held in enumerate(partners) if held[text]][: len(texts)] for text in texts]
    return any(repeats or len(set(chosen)) == len(texts) for chosen in product(*holders))
