"""The text of a fragment, and the name of its column."""

import re
from collections.abc import Sequence
from itertools import chain, combinations, permutations, product
from typing import NamedTuple

Neighbours = dict[int, list[tuple[int, int]]]

_SIGNS = " -=#:"
_NAME = re.compile(r"\|([SM])\|n\|\|\|(\d)\|\|\|(\w+)\|(.+)")
_SAFE_AROMATIC_SIGN = "~"


class Column(NamedTuple):
    kind: str
    labeling: str
    pieces: list[str]


def name_prefix(kind: str, n_atoms: int, labeling: str) -> str:
    return f"|{kind}|n|||{n_atoms}|||{labeling}|"


def safe_name(name: str) -> str:
    """Replace the one character of a name that LightGBM refuses."""
    return name.replace(":", _SAFE_AROMATIC_SIGN)


def read_name(name: str) -> Column | None:
    """Take a name apart, safe or not, and with any prefix that a ColumnTransformer gave it."""
    match = _NAME.search(name.replace(_SAFE_AROMATIC_SIGN, ":"))
    return match and Column(match[1], match[3], match[4].split("."))


def spell(ranks: Sequence[int], bonds: Sequence[int]) -> str:
    """Write a fragment as a format string, with a field for the rank of each atom's label.

    The text depends on labels only through their order, so one string serves many fragments.
    `bonds` has a code for each pair of atoms; an atom whose rank is `len(ranks)` is absent.

    >>> spell([0, 0, 0, 1], [1, 0, 0, 1, 2, 0]).format("C", "O")
    'C-C(-C)=O'
    """
    n = len(ranks)
    neighbours: Neighbours = {atom: [] for atom in range(n) if ranks[atom] < n}
    for (a, b), code in zip(combinations(range(n), 2), bonds, strict=True):
        if code:
            neighbours[a].append((b, code))
            neighbours[b].append((a, code))
    texts = []
    while neighbours:
        atoms = [next(iter(neighbours))]
        for atom in atoms:
            atoms += [other for other, _ in neighbours[atom] if other not in atoms]
        texts.append(_spell_piece(ranks, {atom: neighbours.pop(atom) for atom in atoms}))
    return ".".join(sorted(texts))


def _spell_piece(labels: Sequence[int], neighbours: Neighbours) -> str:
    ranks = _refine({atom: labels[atom] for atom in neighbours}, neighbours)
    if sum(map(len, neighbours.values())) < 2 * len(neighbours):
        return _walk(sorted(ranks, key=ranks.__getitem__), labels, neighbours)
    ties = [[atom for atom in ranks if ranks[atom] == r] for r in sorted(set(ranks.values()))]
    orders = product(*map(permutations, ties))
    return min(_walk(list(chain(*order)), labels, neighbours) for order in orders)


def _refine(ranks: dict[int, int], neighbours: Neighbours) -> dict[int, int]:
    n_ranks = len(set(ranks.values()))
    while n_ranks < len(ranks):
        keys = [
            (rank, *sorted([(ranks[other], code) for other, code in neighbours[atom]]))
            for atom, rank in ranks.items()
        ]
        distinct = sorted(set(keys))
        if len(distinct) == n_ranks:
            break
        ranks, n_ranks = dict(zip(ranks, map(distinct.index, keys), strict=True)), len(distinct)
    return ranks


def _walk(order: list[int], labels: Sequence[int], neighbours: Neighbours) -> str:
    marks: dict[int, str] = {}
    counter = 1

    def visit(atom: int, ancestors: tuple[int, ...]) -> str:
        nonlocal counter
        counter, marks[atom] = 1, ""
        children = []
        bonds = dict(neighbours[atom])
        for other in order:
            if other not in bonds:
                continue
            sign = _SIGNS[bonds[other]]
            if other not in marks:
                children.append(sign + visit(other, (*ancestors, atom)))
            elif other in ancestors[:-1]:
                marks[atom] += f"{sign}{counter}"
                marks[other] += f"{sign}{counter}"
                counter += 1
        last = children.pop() if children else ""
        return f"{{{labels[atom]}}}{marks[atom]}{''.join([f'({c})' for c in children])}{last}"

    return visit(order[0], ())
