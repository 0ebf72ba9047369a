"""The records of what each column is for."""

from dataclasses import dataclass, field
from typing import NamedTuple

from skmix._utils.units import Unit, split_unit
from skmix.io._reader.columns.column import Column
from skmix.io._reader.headers.amounts import Amount, as_amount, as_compound


class Slot(NamedTuple):
    """A column of compounds, or one compound named by a header, with its column of amounts.

    Without `amounts` it takes the remainder. `aliases` holds the user's names for the compounds,
    and `numbers` their CAS numbers or InChI, where `compounds` holds structures.
    """

    compounds: Column | str
    amounts: Column | None = None
    aliases: Column | None = None
    numbers: Column | None = None


@dataclass(frozen=True)
class Layout:
    """The slots of a table; in the long layout one slot, and the column that groups its lines.

    `solutes` are by their names in X. `balance` is an ingredient that has no column at all.
    `header_kind` is the kind of identifier in the headers of the wide layout.
    """

    slots: list[Slot]
    mixture_id: Column | None = None
    header_kind: str | None = None
    solutes: dict[str, Slot] = field(default_factory=dict)
    balance: str | None = None

    @property
    def name(self) -> str:
        return "wide" if self.header_kind else "long" if self.mixture_id else "slots"

    @property
    def all_slots(self) -> list[Slot]:
        return [*self.slots, Slot(self.balance)] if self.balance else self.slots

    @property
    def components(self) -> list[Column]:
        return [slot.compounds for slot in self.slots if isinstance(slot.compounds, Column)]

    @property
    def fractions(self) -> list[Column]:
        return [slot.amounts for slot in self.slots if slot.amounts]

    @property
    def solute_columns(self) -> list[Column]:
        return [s.compounds for s in self.solutes.values() if isinstance(s.compounds, Column)]

    @property
    def columns(self) -> list[Column]:
        cells = (cell for slot in (*self.slots, *self.solutes.values()) for cell in slot)
        return [cell for cell in (*cells, self.mixture_id) if isinstance(cell, Column)]

    def wording(self, slot: Slot) -> Amount:
        """What the header of a slot's amounts says, even one like "x_ethanol" that was named."""
        header = slot.amounts.header if slot.amounts else ""
        if self.name == "wide":
            return (header != slot.compounds and as_compound(header)[1]) or Amount()
        found = as_amount(header) or as_compound(header)[1] or as_amount(split_unit(header)[1])
        return found or Amount()


class Condition(NamedTuple):
    """A column of conditions. `recorded` is what finds it, in this `unit`, in another file."""

    column: Column
    name: str
    recorded: str
    unit: Unit | None = None


@dataclass(frozen=True)
class Roles:
    """Every column that is used.

    `targets` are by the names that were asked for. `units` and `qualifiers` map a column of numbers
    to the one that gives, row by row, its unit or basis and its "<" or ">".
    """

    layout: Layout
    targets: dict[str, Column]
    conditions: list[Condition]
    units: dict[Column, Column]
    qualifiers: dict[Column, Column]

    @property
    def numeric_columns(self) -> list[Column]:
        conditions = [condition.column for condition in self.conditions]
        return [*self.targets.values(), *conditions, *self.layout.fractions]

    @property
    def columns(self) -> set[Column]:
        beside = (*self.units.values(), *self.qualifiers.values())
        return {*self.numeric_columns, *self.layout.columns, *beside}
