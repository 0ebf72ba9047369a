"""Names with no structure that may be misspellings, which no handbook can show."""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping
from itertools import permutations
from typing import NamedTuple

import numpy as np

from skmix._utils.text import counted, some_of
from skmix._utils.wording import Message
from skmix.compounds import folded, has_structure
from skmix.io._reader.faults import MOST_LISTED, Fault, faults_of
from skmix.io._reader.request import Request
from skmix.io._reader.values.ingredients import Ingredients

# A spelling is rare in this many rows, or in this share of the rows of the name that it is like.
_FEW_ROWS, _RARE_SHARE = 2, 0.1
_LONGEST_GRADE, _LONGEST_ACRONYM = 3, 4
_LONGEST_NAME = 200
_WORDS = re.compile(r"\d+(?:\W\d+)*|[^\W\d_]+?(?:(?<=[a-z])(?=[A-Z])|(?![^\W\d_]))|\+")
_CONFUSED = str.maketrans("oli", "011")


class Spelling(NamedTuple):
    """The lines that hold a likely slip, and a sentence on the names that were accepted."""

    faults: list[Fault]
    note: str


def alike(names: Iterable[str]) -> set[tuple[str, str]]:
    """Return the pairs of names that one slip of the finger turns into each other, both ways round.

    Numbers, grades and acronyms tell products apart, so another character there is no slip.

    >>> sorted(alike(["Dehyton MC", "Dehyton ML", "Dehytno MC", "PEG 400", "PEG 600"]))
    [('Dehytno MC', 'Dehyton MC'), ('Dehyton MC', 'Dehytno MC')]
    """
    sharing = defaultdict(set)
    for name in names:
        for pattern in _patterns(name[:_LONGEST_NAME]):
            sharing[pattern].add(name)
    return {
        (one, other)
        for group in sharing.values()
        if len(group) > 1
        for one, other in permutations(group, 2)
        if folded(one).replace("meth", "eth") != folded(other).replace("meth", "eth")
    }


def _bare(name: str) -> str:
    return "".join(map(folded, _WORDS.findall(name)))


def _patterns(name: str) -> Iterator[str]:
    """Write a name with a wildcard at each place where a slip may be. Its slips share one."""
    bare, start = _bare(name), 0
    yield bare.translate(_CONFUSED) if re.search(r"\d", bare) else bare
    for word in _WORDS.findall(name):
        end = start + len(folded(word))
        if word.isalpha():
            longest = _LONGEST_ACRONYM if word.isupper() else _LONGEST_GRADE
            for k in range(start, end - 1):
                yield f"{bare[:k]}({''.join(sorted(bare[k : k + 2]))}){bare[k + 2 :]}"
            if len(word) > longest:
                yield from (f"{bare[:k]}*{bare[k + 1 :]}" for k in range(start, end))
            if len(word) >= longest:
                yield from (f"{bare[:k]}*{bare[k:]}" for k in range(start, end + 1))
        start = end


def check_spelling(ingredients: Ingredients, request: Request) -> Spelling:
    """Refuse a new name that is like an earlier or a far commoner one, and list the others."""
    new = {name for name in ingredients.structureless if not request.is_structureless(name)}
    if not new or "structureless" in request.lacking:  # such a command refuses them by name
        return Spelling([], "")
    codes, names, training = ingredients.codes, ingredients.names, request.training
    counts = np.bincount(codes[codes >= 0], minlength=len(ingredients.ids)).tolist()
    positions = {names[id_]: k for k, id_ in enumerate(ingredients.ids) if id_ in names}
    n_rows = {name: counts[k] for name, k in positions.items()}
    structures = training.names if isinstance(training.names, Mapping) else {}
    earlier = {*training.listed_structureless, *structures}
    slips, doubts = {}, []

    def rank(name: str) -> tuple[bool, int, int]:
        return not has_structure(ingredients.ids[positions[name]]), -n_rows[name], positions[name]

    for name, other in sorted(pair for pair in alike({*positions, *earlier}) if pair[0] in new):
        if other not in earlier:
            if rank(name) < rank(other):
                continue
            is_rare = n_rows[name] <= max(_FEW_ROWS, _RARE_SHARE * n_rows[other])
            if not (is_rare or _bare(name) == _bare(other)):
                doubts.append(" and ".join(_with_rows(n, n_rows[n]) for n in (other, name)))
                continue
        slips[name] = other

    def cause(name: str) -> Message:
        return (
            f"{name!r} looks like a misspelling of {slips[name]!r}; correct it or, if it is "
            "another ingredient, accept it by name (",
            *(request.accepting(slips), ")"),
        )

    faults = []
    for name in slips:
        lines = (codes == positions[name]).any(axis=1)
        faults += faults_of(name, lines, None, np.full(lines.sum(), name, dtype=object), cause)
    accepted = sorted((name for name in new if name not in slips), key=str.casefold)
    return Spelling(faults, _note(accepted, n_rows, doubts, len(codes), bool(earlier)))


def _with_rows(name: str, n_rows: int) -> str:
    return f"{name!r} ({counted(n_rows, 'row')})"


def _note(
    names: list[str], n_rows: Mapping[str, int], doubts: list[str], n_lines: int, are_new: bool
) -> str:
    """A slip in a grade cannot be told from another product, but shows by being in few rows."""
    if not names:
        return ""
    few = min(_FEW_ROWS, _RARE_SHARE * n_lines)
    listed = (
        _with_rows(name, n_rows[name]) if n_rows[name] <= few else repr(name) for name in names
    )
    count = counted(len(names), "new ingredient" if are_new else "ingredient")
    note = f"Took {count} with no structure; check the spelling: "
    note += f"{some_of(listed, limit=MOST_LISTED)}."
    if doubts:
        note += f" Nearly alike, and kept apart: {some_of(doubts, limit=20, separator='; ')}."
    return note
