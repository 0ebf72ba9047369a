"""The text of a fragment, and the name of its column."""

import re
from collections.abc import Sequence
from itertools import chain, combinations, permutations, product
from typing import NamedTuple

Neighbours = dict[int, dict[int, int]]

_SIGNS = " -=#:"
_NAME = re.compile(r"\|([SM])\|n\|\|\|(\d)\|\|\|(\w+)\|(.+)")
_SAFE_AROMATIC_SIGN = "~"


class Column(NamedTuple):
    kind: str
    n_atoms: int
    labeling: str
    pieces: list[str]


def name_prefix(kind: str, n_atoms: int, labeling: str) -> str:
    return f"|{kind}|n|||{n_atoms}|||{labeling}|"


def labeling_of(name: str) -> str:
    return name.rsplit("|", 2)[1]


def safe_name(name: str) -> str:
    """Replace the one character of a name that LightGBM refuses."""
    return name.replace(":", _SAFE_AROMATIC_SIGN)


def read_name(name: str) -> Column | None:
    """Take a name apart, safe or not, and with any prefix that a ColumnTransformer gave it."""
    match = _NAME.search(name.replace(_SAFE_AROMATIC_SIGN, ":"))
    if match is None or len(re.findall("[A-Za-z]+", match[4])) != int(match[2]):
        return None
    return Column(match[1], int(match[2]), match[3], match[4].split("."))


def spell(ranks: Sequence[int], bonds: Sequence[int]) -> str:
    """Write a fragment as a format string, with a field for the rank of each atom's label.

    The text depends on labels only through their order, so one string serves many fragments.
    `bonds` has a code for each pair of atoms; an atom whose rank is `len(ranks)` is absent.

    >>> spell([0, 0, 0, 1], [1, 0, 0, 1, 2, 0]).format("C", "O")
    'C-C(-C)=O'
    """
    n = len(ranks)
    neighbours: Neighbours = {atom: {} for atom in range(n) if ranks[atom] < n}
    for (a, b), code in zip(combinations(range(n), 2), bonds, strict=True):
        if code:
            neighbours[a][b] = neighbours[b][a] = code
    texts = []
    while neighbours:
        atoms = [next(iter(neighbours))]
        for atom in atoms:
            atoms += [other for other in neighbours[atom] if other not in atoms]
        texts.append(_spell_piece(ranks, {atom: neighbours.pop(atom) for atom in atoms}))
    return ".".join(sorted(texts))


def _spell_piece(labels: Sequence[int], neighbours: Neighbours) -> str:
    ranks = _refine({atom: labels[atom] for atom in neighbours}, neighbours)
    if sum(map(len, neighbours.values())) < 2 * len(neighbours):
        return _Walk(labels, neighbours, sorted(ranks, key=ranks.__getitem__)).text
    # Only with a ring does the order of tied atoms matter.
    ties = [[atom for atom in ranks if ranks[atom] == r] for r in sorted(set(ranks.values()))]
    orders = product(*map(permutations, ties))
    return min(_Walk(labels, neighbours, list(chain(*order))).text for order in orders)


def _refine(ranks: dict[int, int], neighbours: Neighbours) -> dict[int, int]:
    """Split ties by the ranks and bonds of the neighbours, for as long as that helps."""
    n_ranks = len(set(ranks.values()))
    while n_ranks < len(ranks):
        keys = [
            (rank, sorted([(ranks[other], code) for other, code in neighbours[atom].items()]))
            for atom, rank in ranks.items()
        ]
        ranks = dict(zip(ranks, map(sorted(keys).index, keys), strict=True))
        if n_ranks == (n_ranks := len(set(ranks.values()))):
            break
    return ranks


class _Walk:
    """Write a piece depth first, taking atoms in the given order."""

    def __init__(self, labels: Sequence[int], neighbours: Neighbours, order: list[int]):
        self.labels, self.neighbours, self.order = labels, neighbours, order
        self.ring_marks: dict[int, str] = {}
        self.text = self._visit(order[0], ())

    def _visit(self, atom: int, ancestors: tuple[int, ...]) -> str:
        bonds, marks = self.neighbours[atom], self.ring_marks
        # The count of ring closures restarts at each new atom, as in the published names.
        self.n_closures, marks[atom] = 0, ""
        branches = last = ""
        for other in filter(bonds.__contains__, self.order):
            if other not in marks:
                branches += last and f"({last})"
                last = _SIGNS[bonds[other]] + self._visit(other, (*ancestors, atom))
            elif other in ancestors[:-1]:
                self.n_closures += 1
                for end in (atom, other):
                    marks[end] += f"{_SIGNS[bonds[other]]}{self.n_closures}"
        return f"{{{self.labels[atom]}}}{marks[atom]}{branches}{last}"
