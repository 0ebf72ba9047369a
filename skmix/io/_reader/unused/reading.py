"""All that was read from the columns that are used."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from skmix._utils.types import Array, Indices, Mask
from skmix.io._reader.columns.column import Column
from skmix.io._reader.columns.table import Table
from skmix.io._reader.faults import Fault, faulty_lines
from skmix.io._reader.layout.roles import Roles
from skmix.io._reader.request import Request
from skmix.io._reader.unused.twins import find_twins
from skmix.io._reader.values.amounts import Amounts
from skmix.io._reader.values.composition import Composition
from skmix.io._reader.values.ingredients import Ingredients
from skmix.io._reader.values.mixtures import Mixtures
from skmix.io._reader.values.targets import Measured


@dataclass(frozen=True)
class Reading:
    """The record of each step.

    The `unassigned` columns neither have a role nor are ignored. `settings` are each mixture's
    solutes and conditions, by name.
    """

    table: Table
    request: Request
    roles: Roles
    unassigned: list[Column]
    mixtures: Mixtures
    measured: list[Measured]
    is_left_out: Mask
    amounts: Amounts
    ingredients: Ingredients
    given_densities: dict[str, float]
    composition: Composition
    settings: dict[str, np.ndarray]
    structureless_note: str
    faults: list[Fault]

    @cached_property
    def is_faulty(self) -> Mask:
        """The mixtures with a line that cannot be read."""
        return self.mixtures.any(faulty_lines(self.faults, len(self.table)))

    @cached_property
    def kept(self) -> Mask:
        return ~self.is_faulty & ~self.is_left_out

    @cached_property
    def ys(self) -> list[Array]:
        """Each target of each mixture, and NaN for those that are not kept."""
        return [np.where(self.kept, each.y, np.nan) for each in self.measured]

    @cached_property
    def twins(self) -> Indices:
        return find_twins(self.composition, list(self.settings.values()), len(self.mixtures))
