"""Which columns hold the compounds and their amounts."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, replace
from typing import TypeVar

from skmix._utils.errors import InputError
from skmix._utils.text import counted, some_of
from skmix._utils.wording import Option
from skmix.handbook import NameTable, kind_of
from skmix.io._options import ReadOptions
from skmix.io._reader.columns.column import Column
from skmix.io._reader.columns.table import Table
from skmix.io._reader.headers.amounts import Amount, as_amount, as_compound
from skmix.io._reader.headers.words import (
    KIND_ORDER,
    Identifier,
    as_identifier,
    mixture_id_rank,
    role_word,
    slot_and_stem,
)
from skmix.io._reader.layout.roles import Layout, Slot
from skmix.io._reader.layout.solutes import find_solutes
from skmix.io._reader.layout.wide import find_wide
from skmix.io._reader.request import Request
from skmix.mixtures import MAX_SLOTS

Role = TypeVar("Role", Identifier, Amount)
_BASIS_ORDER = ("mole", "x", "mass", "liquid_volume", "gas_volume", "volume", "")
_SAY_WHOSE = (
    "Name the amounts slot by slot, and mark the remainder (",
    Option("fractions", ("COLUMN", None)),
    ").",
)


@dataclass(frozen=True)
class _Search:
    """The `free` columns of a table, with those whose headers announce compounds or amounts."""

    table: Table
    free: list[Column]
    options: ReadOptions
    identifiers: dict[Column, Identifier]
    amounts: dict[Column, Amount]


def find_layout(table: Table, free: list[Column], request: Request) -> Layout:
    """Find the layout among the `free` columns: as named, as in training, or as recognised."""
    options, training = request.options, request.training
    solutes = find_solutes(table, free, request)
    taken = [column for slot in solutes.values() for column in slot]
    free = [column for column in free if column not in taken]
    if _has_recorded_columns(table, free, request):
        free = [column for column in free if column.label not in (training.ignore or ())]
        recorded = _slots(_search(table, free, replace(training, kind=options.kind), training))
        layout = _extended(recorded, _search(table, free, options, training))
        layout = replace(layout, balance=training.balance)
    else:
        search = _search(table, free, options, training)
        layout = (_may_be_wide(search) and find_wide(table, free, request)) or _slots(search)
    if len(layout.slots) > MAX_SLOTS:
        raise InputError(f"The table is over the limit of {MAX_SLOTS:,} components.")
    return replace(layout, solutes=solutes, balance=options.balance or layout.balance)


def _search(
    table: Table, free: list[Column], options: ReadOptions, training: ReadOptions
) -> _Search:
    texts = [column for column in free if not column.holds_numbers]
    identifiers = _recognised(texts, as_identifier, training.components, Identifier(None, ""))
    others = [column for column in free if column not in identifiers]
    amounts = _recognised(others, as_amount, training.fractions, Amount())
    return _Search(table, free, options, identifiers, amounts)


def _recognised(
    columns: Iterable[Column],
    recognise: Callable[[str], Role | None],
    recorded: Sequence[str | None] | None,
    plain: Role,
) -> dict[Column, Role]:
    """Recognise headers, also those that differ from a recorded one only in their number."""
    taught = [slot_and_stem(header) for header in recorded or () if header]
    stems = {stem for slot, stem in taught if slot is not None}
    roles = {}
    for column in columns:
        slot, stem = slot_and_stem(column.header)
        if role := recognise(column.header):
            roles[column] = role
        elif slot is not None and stem in stems:
            roles[column] = plain._replace(slot=slot)
    return roles


def _has_recorded_columns(table: Table, free: list[Column], request: Request) -> bool:
    options, training = request.options, request.training
    if options.components or options.fractions or options.layout or options.mixture_id:
        return False
    # Pure compounds say nothing of how blends are written.
    if not training.components or not any(training.fractions or ()):
        return False
    headers = (*training.components, *(training.fractions or ()), training.mixture_id)
    return all(table.get(header) in free for header in headers if header)


def _extended(recorded: Layout, search: _Search) -> Layout:
    """Keep the recorded slots, and add those of a file with more components."""
    known = {search.identifiers[c].slot for c in recorded.components if c in search.identifiers}
    used = recorded.columns
    more = [
        column
        for column, role in (search.identifiers | search.amounts).items()
        if role.slot not in {None, *known} or column.label != column.header
        if column not in used and not column.is_blank.all()
    ]
    if not more and all(slot.amounts for slot in recorded.slots):
        return recorded
    try:
        found = _slots(search)
    except InputError:
        found = Layout([])
    if len(found.slots) >= len(recorded.slots) and all(
        old.compounds is new.compounds and old.amounts in (None, new.amounts)
        for old, new in zip(recorded.slots, found.slots, strict=False)
    ):
        return found
    if more:
        raise InputError(
            f"The training file had no {some_of(more)}. Name the columns of compounds (",
            *(Option("components"), ") and of amounts (", Option("fractions"), ")."),
        )
    return recorded


def _may_be_wide(search: _Search) -> bool:
    """The wide layout is tried unless a header announces compounds, as more than a "Name"."""
    options = search.options
    if options.components or options.mixture_id or options.layout in ("slots", "long"):
        return False
    compounds = _compounds(search)
    if compounds and (search.amounts or len(options.fractions or ()) == 1):
        return False
    return all(
        search.identifiers.get(c, (None, "name")) == (None, "name") for c in compounds.values()
    )


def _slots(search: _Search) -> Layout:
    table, options = search.table, search.options
    if not (compounds := _compounds(search)):
        raise InputError(
            f"No column of compounds was found. {table.listing()} Give each component its own "
            "column, headed like 'Component 1' and 'Component 2' (split any cell that holds "
            "several), or name the columns (",
            Option("components"),
            "). Or head each column of amounts with its compound's name; accept trade names as "
            "they are (",
            *(Option("structureless", True), ") or give their structures (", Option("names"), ")."),
        )
    amounts = (_named_amounts if options.fractions else _amounts)(search, compounds)
    slots = [Slot(c, amounts.get(slot), *_beside(search, c)) for slot, c in compounds.items()]
    slots += [] if options.components else _dosed_by_molality(search, slots)
    if len(open_ended := [slot.compounds for slot in slots if not slot.amounts]) > 1:
        raise InputError(
            f"There are no amounts for {some_of(open_ended)}, and only one component can take "
            f"the remainder. {table.listing()} ",
            *_SAY_WHOSE,
        )
    return Layout(slots, _mixture_id(search, slots))


def _dosed_by_molality(search: _Search, slots: list[Slot]) -> list[Slot]:
    """Pair "Salt" with "Salt (mol/kg)". A percentage would not say whether it is of the whole."""
    used = Layout(slots).columns
    texts = {c.header.lower(): c for c in search.free if c not in used and not c.holds_numbers}
    doses = ((column, *as_compound(column.header)) for column in search.free)
    return [
        Slot(texts[subject.lower()], column)
        for column, subject, amount in doses
        if amount and amount.basis == "molality" and subject and subject.lower() in texts
    ]


def _compounds(search: _Search) -> dict[int, Column]:
    if search.options.layout == "wide":
        return {}
    if search.options.components:
        named = [search.table.find(name, "compounds") for name in search.options.components]
        slots = [slot_and_stem(column.header)[0] for column in named]
        if None in slots or len(set(slots)) < len(slots):
            return dict(enumerate(named, 1))
        return {slot or 0: column for slot, column in zip(slots, named, strict=True)}
    groups = defaultdict[int | None, list[Column]](list)
    for column, role in search.identifiers.items():
        groups[role.slot].append(column)
    compounds = {}
    for slot in sorted(slot for slot in groups if slot is not None):
        compounds[slot], *rivals = best = _best(search, groups[slot])
        if rivals:
            raise InputError(
                f"{some_of(best)} claim one slot. Name them (", Option("components"), ")."
            )
    if compounds:
        return compounds
    unnumbered = groups[None]
    if all(search.identifiers[column].kind == "name" for column in unnumbered):
        unnumbered = _holding_structures(search.free) or unnumbered
    return dict(enumerate(_best(search, unnumbered), 1))


def _best(search: _Search, columns: list[Column]) -> list[Column]:
    """Of columns that name the same compounds, prefer structures to names."""

    def rank(column: Column) -> tuple[bool, bool, int]:
        kind, asked = search.identifiers.get(column, Identifier(None, "")).kind, search.options.kind
        unwanted = bool(asked) and (kind or "name") != asked
        return bool(column.is_blank.all()), unwanted, KIND_ORDER.index(kind)

    return [column for column in columns if rank(column) == min(map(rank, columns))]


def _holding_structures(free: list[Column]) -> list[Column]:
    """Find compounds by content. Beside SMILES, a column of nothing but "O" is water."""
    kinds = {
        column: kind_of(column.sample, NameTable())
        for column in free
        if column.sample and not column.holds_numbers and not mixture_id_rank(column.header)
    }
    structures = {"smiles", "inchi", "cas", None if "smiles" in kinds.values() else ""}
    return [column for column, kind in kinds.items() if kind in structures]


def _beside(search: _Search, compounds: Column) -> tuple[Column | None, Column | None]:
    """Find the names beside a column of structures, and any CAS numbers or InChI."""
    if not (role := search.identifiers.get(compounds)) or role.kind in ("", "name"):
        return None, None
    kinds = {c: other.kind for c, other in search.identifiers.items() if other.slot == role.slot}
    names = [column for column, kind in kinds.items() if kind in ("", "name")]
    numbers = [column for column, kind in kinds.items() if kind in {"cas", "inchi"} - {role.kind}]
    return names[0] if len(names) == 1 else None, numbers[0] if len(numbers) == 1 else None


def _named_amounts(search: _Search, compounds: dict[int, Column]) -> dict[int, Column]:
    named = search.options.fractions or ()
    if len(compounds) - len(named) not in (0, 1):
        raise InputError(
            f"{counted(len(named), 'amount')} cannot go with the compounds in "
            f"{some_of(compounds.values())}. ",
            *_SAY_WHOSE,
        )
    slots = list(compounds)
    if len(named) < len(compounds):  # the remainder is not marked, so "x2" alone is slot 2's
        stated = [slot_and_stem(name or "")[0] or 0 for name in named]
        slots = stated if len(set(stated) & set(slots)) == len(named) else slots
    pairs = zip(slots, named, strict=False)
    return {slot: search.table.find(name, "amounts") for slot, name in pairs if name is not None}


def _amounts(search: _Search, compounds: dict[int, Column]) -> dict[int, Column]:
    roles = {column: role for column, role in search.amounts.items() if role.slot is not None}
    if not roles:
        return _unnumbered_amounts(search, compounds)
    extra = [c for c, role in roles.items() if role.slot not in compounds and c.holds_numbers]
    if extra and not (search.options.components or search.options.solutes):
        raise InputError(
            f"There is no column of compounds for the amounts in {some_of(extra)}. "
            f"{search.table.listing()} Name the compounds' columns (",
            *(Option("components"), ")."),
        )
    roles = {column: role for column, role in roles.items() if role.slot in compounds}
    chosen = _on_one_basis(search, roles)
    covered = {roles[column].slot for column in chosen}
    chosen += [c for c, role in roles.items() if role.is_concentration and role.slot not in covered]
    amounts = {roles[column].slot or 0: column for column in chosen}
    if len(amounts) < len(chosen) or {role.slot for role in roles.values()} - set(amounts):
        raise InputError(
            f"The amounts in {some_of(roles, limit=10)} are not one column for each component, "
            "all on one basis. ",
            *_SAY_WHOSE,
        )
    return amounts


def _unnumbered_amounts(search: _Search, compounds: dict[int, Column]) -> dict[int, Column]:
    chosen = _on_one_basis(search, search.amounts)
    molal = [column for column, role in search.amounts.items() if role.basis == "molality"]
    solutes = [slot for slot, column in compounds.items() if role_word(column.header) == "solute"]
    if not chosen and len(molal) == len(solutes) == 1:
        return {solutes[0]: molal[0]}
    repeated = len({column.header for column in chosen}) == 1
    if chosen and not (repeated and len(chosen) == len(compounds)):
        raise InputError(
            f"{some_of(chosen)} does not say whose amount it holds: the compounds are in "
            f"{some_of(compounds.values())}. ",
            *_SAY_WHOSE,
        )
    return dict(zip(compounds, chosen, strict=False))


def _on_one_basis(search: _Search, roles: dict[Column, Amount]) -> list[Column]:
    """Of amounts given on several bases, take the one asked for, or else the plainest."""
    groups = defaultdict[str, list[Column]](list)
    for column, role in roles.items():
        if not role.is_concentration:
            group = groups["mole" if role.basis == "x" else role.basis]
            of_slot = (c for c in group if role.slot is not None and roles[c].slot == role.slot)
            if not any(column.cells.equals(other.cells) for other in of_slot):
                group.append(column)

    def rank(basis: str) -> tuple[bool, bool, int]:
        asked = bool(basis) and (search.options.basis or "").endswith(basis)
        empty = not any(column.holds_numbers for column in groups[basis])
        return empty, not asked, _BASIS_ORDER.index(basis)

    return groups[min(groups, key=rank)] if groups else []


def _mixture_id(search: _Search, slots: list[Slot]) -> Column | None:
    options = search.options
    can_be_long = len(slots) == 1 and slots[0].amounts is not None
    if (options.mixture_id or options.layout == "long") and not can_be_long:
        raise InputError("The long layout has one column of compounds and one of amounts.")
    if options.mixture_id:
        return search.table.find(options.mixture_id, "the mixture id")
    if not can_be_long or options.layout == "slots":
        return None
    if (found := naming_mixtures(search.free)) is None and options.layout == "long":
        raise InputError("Name the column that tells mixtures apart (", Option("mixture_id"), ").")
    return found


def naming_mixtures(columns: Iterable[Column]) -> Column | None:
    """Find the ids of mixtures. Ids of lines, where there are any, are more numerous."""
    ranked = [c for c in columns if mixture_id_rank(c.header) and not c.is_blank.all()]
    return min(ranked, key=lambda c: (-mixture_id_rank(c.header), len(c.texts)), default=None)
