"""The ingredients in the slots of a table. Each distinct text is resolved once."""

from collections import Counter
from collections.abc import Callable, Iterable
from dataclasses import replace
from difflib import get_close_matches
from functools import partial
from typing import NamedTuple

import numpy as np
import pandas as pd

from skmix._utils.types import Indices, Mask
from skmix._utils.units import LONGEST_HEADER
from skmix._utils.wording import Message, Option
from skmix.compounds import folded, has_structure, id_of_name
from skmix.handbook import (
    Doubt,
    NameQuestion,
    NameTable,
    identify_each,
    kind_of,
    known_compounds,
    names_another,
)
from skmix.io._reader.columns.column import Column
from skmix.io._reader.faults import Fault, faults_of
from skmix.io._reader.headers.words import as_identifier, stated_kind
from skmix.io._reader.layout.roles import Layout, Slot
from skmix.io._reader.request import Request

_SIMILARITY = 0.8


class Identities(NamedTuple):
    """The id of each text that has one, and the questions about the others."""

    ids: dict[str, str]
    questions: dict[str, NameQuestion]


class Ingredients(NamedTuple):
    """What the slots hold, and after them the solutes.

    Attributes
    ----------
    ids : list of str
        The distinct canonical SMILES, and ids of names.
    codes : array of shape (lines, slots)
        Positions in `ids`, or -1.
    looked_up, aliases : dict
        Ids by the names, CAS numbers and InChI that were read, and by names beside structures.
    kinds : list of str
        The kind of identifier in each slot.
    open_questions : list of NameQuestion
        About the texts that have no id.
    unresolved : callable
        Gives the questions about all texts without a structure, which takes time.
    """

    ids: list[str]
    codes: Indices
    looked_up: dict[str, str]
    aliases: dict[str, str]
    kinds: list[str]
    unresolved: Callable[[], list[NameQuestion]]
    open_questions: list[NameQuestion]
    faults: list[Fault]

    @property
    def names(self) -> dict[str, str]:
        """The first name that the user gave each id."""
        pairs = [*self.aliases.items(), *self.looked_up.items()]
        return {ingredient: name for name, ingredient in reversed(pairs)}

    @property
    def structures(self) -> dict[str, str]:
        """The SMILES of each name that has one."""
        pairs = (self.aliases | self.looked_up).items()
        return {name: smiles for name, smiles in pairs if has_structure(smiles)}

    @property
    def structureless(self) -> list[str]:
        names = self.names
        return [names[ingredient] for ingredient in self.ids if not has_structure(ingredient)]


class _Reading(NamedTuple):
    """Some lines of a slot, with the position of each line's text among `texts`."""

    slot: int
    column: Column | None
    kind: str
    lines: Mask
    codes: Indices
    texts: list[str]
    identities: Identities


def identify(
    texts: Iterable[str], kind: str, request: Request, *, needs_structure: bool = False
) -> Identities:
    """Resolve texts, and give an id to each that may go without a structure."""
    texts = list(texts)
    listed = [] if needs_structure else list(filter(request.is_structureless, texts))
    ids = {text: id_of_name(text) for text in listed}
    accepts = request.accepts_all and kind != "smiles" and not needs_structure
    if accepts and kind == "name":  # without a search for suggestions, which takes seconds
        names = [text for text in texts if text not in ids and 0 < len(text) < LONGEST_HEADER]
        known = known_compounds(names, kind, request.name_table)
        ids |= {text: known[text].smiles if text in known else id_of_name(text) for text in names}
    found, questions = identify_each([t for t in texts if t not in ids], kind, request.name_table)
    ids |= {text: compound.smiles for text, compound in found.items()}
    if accepts:
        ids |= {t: id_of_name(t) for t, q in questions.items() if q.doubt is not Doubt.MALFORMED}
    return Identities(
        {text: ids[text] for text in texts if text in ids},
        {text: _with_nearest(q, request) for text, q in questions.items() if text not in ids},
    )


def _with_nearest(question: NameQuestion, request: Request) -> NameQuestion:
    known = {folded(name): name for name in request.listed_structureless}
    for nearest in get_close_matches(folded(question.text), known, 1, _SIMILARITY):
        finding = f"{question.finding} (the nearest known ingredient is {known[nearest]!r})"
        return replace(question, finding=finding)
    return question


def _unresolved(kinds: dict[str, str], names: NameTable) -> list[NameQuestion]:
    asked = (identify_each([text], kind, names)[1] for text, kind in kinds.items())
    return [question for questions in asked for question in questions.values()]


def question_faults(
    lines: Mask,
    column: object,
    found: np.ndarray,
    questions: dict[str, NameQuestion],
    *advice: Message,
) -> list[Fault]:
    """Return a fault for each kind of question about the texts `found` on `lines`."""

    def cause(text: str) -> Message:
        question = questions[text]
        offered = advice if question.doubt is not Doubt.MALFORMED else ()
        return *question.message, *(part for parts in offered for part in parts)

    faults = []
    codes, distinct = pd.factorize(found)
    doubts = np.array([str(questions[text].doubt) for text in distinct], dtype=object)
    for doubt in dict.fromkeys(doubts):
        marked, is_alike = lines.copy(), (doubts == doubt)[codes]
        marked[lines] = is_alike
        faults += faults_of(doubt, marked, column, found[is_alike], cause)
    return faults


def read_ingredients(layout: Layout, present: Mask, request: Request) -> Ingredients:
    """Resolve the cells that `present` (lines × slots, then solutes) marks."""
    slots = [*layout.all_slots, *layout.solutes.values()]
    kinds = _kinds(layout, request)
    readings = [
        reading
        for k, (slot, kind) in enumerate(zip(slots, kinds, strict=True))
        for reading in _read_slot(k, slot, kind, present[:, k], request, k >= len(layout.all_slots))
    ]
    positions: dict[str, int] = {}
    codes: Indices = np.full(present.shape, -1, dtype=np.intp, order="F")
    looked_up: dict[str, str] = {}
    unresolved: dict[str, str] = {}
    still_open: dict[str, NameQuestion] = {}
    faults = []
    for k, column, kind, lines, cells, texts, (ids, asked) in readings:
        own = [positions.setdefault(ids[t], len(positions)) if t in ids else -1 for t in texts]
        codes[lines, k] = np.array(own, dtype=np.int32)[cells]
        looked_up |= {
            t: id_ for t, id_ in ids.items() if kind != "smiles" or not has_structure(id_)
        }
        unresolved |= {t: kind for t in texts if t not in ids or not has_structure(ids[t])}
        if asked:
            still_open |= asked
            unread = lines & (codes[:, k] < 0)
            found = np.array(texts, dtype=object)[cells[unread[lines]]]
            faults += question_faults(unread, column, found, asked, *_advice(layout, k, kind))
    aliases, contradictions = _read_aliases(slots, codes, list(positions), request)
    return Ingredients(
        ids=list(positions),
        codes=codes,
        looked_up=looked_up,
        aliases=aliases,
        kinds=kinds[: len(layout.slots)],
        unresolved=partial(_unresolved, unresolved, request.name_table),
        open_questions=list(still_open.values()),
        faults=faults + contradictions,
    )


def _advice(layout: Layout, slot: int, kind: str) -> list[Message]:
    accept = ", or accept it with no structure (", Option("structureless", True), ")"
    ignore = ". If it is no ingredient, leave it out (", Option("ignore"), ")"
    advice: list[Message] = [accept] if slot < len(layout.all_slots) and kind != "smiles" else []
    return [*advice, ignore] if layout.name == "wide" and slot < len(layout.slots) else advice


def _read_slot(
    k: int, slot: Slot, kind: str, lines: Mask, request: Request, is_solute: bool
) -> list[_Reading]:
    def read(column: Column, kind: str, lines: Mask) -> _Reading:
        cells = column.codes[lines]
        is_used = np.bincount(cells, minlength=len(column.texts)) > 0
        codes, distinct = (np.cumsum(is_used) - 1)[cells], np.flatnonzero(is_used)
        texts = column.texts[distinct].tolist()
        identities = identify(texts, kind, request, needs_structure=is_solute)
        return _Reading(k, column, kind, lines, codes, texts, identities)

    if isinstance(slot.compounds, str):
        texts, codes = [slot.compounds] if lines.any() else [], np.zeros(lines.sum(), dtype=np.intp)
        return [
            _Reading(k, slot.amounts, kind, lines, codes, texts, identify(texts, kind, request))
        ]
    if slot.aliases is None:
        return [read(slot.compounds, kind, lines)]
    # The name serves where there is no structure, or only the CAS number of a resin or a cut.
    by_name = lines & ~slot.compounds.is_filled
    if kind == "cas" and not is_solute:
        known = known_compounds(slot.compounds.texts, kind, request.name_table)
        doubtful = lines & ~by_name & slot.aliases.is_filled
        doubtful = slot.compounds.where(lambda text: text not in known, doubtful)
        ids = identify(pd.unique(slot.aliases.text_on(doubtful)), "name", request).ids
        by_name |= slot.aliases.where(lambda t: t in ids and not has_structure(ids[t]), doubtful)
    if request.listed_structureless and not is_solute:
        by_name |= slot.aliases.where(request.is_structureless, lines)
    return [read(slot.compounds, kind, lines & ~by_name), read(slot.aliases, "name", by_name)]


def _read_aliases(
    slots: list[Slot], codes: Indices, ids: list[str], request: Request
) -> tuple[dict[str, str], list[Fault]]:
    """Return the id of each name beside a structure, and the faults of those that contradict it."""
    pairs: set[tuple[str, str]] = set()
    faults = []
    for slot, own in zip(slots, codes.T, strict=True):
        for column in filter(None, (slot.aliases, slot.numbers)):
            kind, lines = stated_kind(column.header) or "name", (own >= 0) & ~column.is_blank
            keys = np.where(lines, column.codes * len(ids) + own, -1)
            found = {
                k: (column.texts[k // len(ids)], ids[k % len(ids)]) for k in pd.unique(keys[lines])
            }
            wrong = [
                key
                for key, (text, smiles) in found.items()
                if request.name_table.get(text) != smiles and names_another(text, smiles, kind)
            ]
            faults += _contradictions(np.isin(keys, wrong), column, slot.compounds)
            if column is slot.aliases:
                pairs |= {pair for key, pair in found.items() if key not in wrong}
    n_meanings = Counter(name for name, _ in {(name.lower(), id_) for name, id_ in pairs})
    return {name: id_ for name, id_ in sorted(pairs) if n_meanings[name.lower()] == 1}, faults


def _contradictions(lines: Mask, column: Column, compounds: Column | str) -> list[Fault]:
    def cause(text: str) -> Message:
        return (
            f"{text!r} is not the compound in {compounds}; correct one of them, or leave out the "
            "column that is wrong (",
            *(Option("ignore"), ")"),
        )

    return faults_of("contradiction", lines, column, column.text_on(lines), cause)


def _kinds(layout: Layout, request: Request) -> list[str]:
    """Give each column one kind. One that holds only the likes of "CO" follows the others."""
    names, asked, training = request.name_table, request.options.kind, request.training
    columns = [*layout.components, *layout.solute_columns]
    stated = {column: stated_kind(column.header) for column in columns}
    found = {column: kind_of(column.sample, names) for column in columns if not stated[column]}
    usual = set(found.values()) - {None}
    if not usual and {column.label for column in columns} & set(training.components or ()):
        usual = {training.kind}

    def kind_in(column: Column) -> str:
        is_name = getattr(as_identifier(column.header), "kind", "") == "name"
        default = "smiles" if usual == {"smiles"} and not is_name else "name"
        return asked or stated[column] or found[column] or default

    kinds = [layout.header_kind] * len(layout.slots) if layout.header_kind else []
    kinds += map(kind_in, layout.components)
    if layout.balance:
        kinds.append(kind_of([layout.balance], names) or kinds[0])
    return [*kinds, *map(kind_in, layout.solute_columns)]
