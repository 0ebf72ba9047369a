"""The unit and the possible range of a fire property."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from skmix._utils.errors import InputError
from skmix._utils.types import Array, Mask
from skmix._utils.units import convert, find_unit
from skmix._utils.wording import Message
from skmix.mixtures import Target, TargetKind


@dataclass(frozen=True)
class Quantity:
    """A property, whose values lie from `lowest` to `highest` in `unit`: ``"K"`` or ``"vol%"``.

    >>> Quantity("flash point", "K", 120, 900, "flash_point").write(np.array([373.15]), "°C")
    array([100.])
    """

    name: str
    unit: str
    lowest: float
    highest: float
    kind: TargetKind

    @property
    def unsafe_sign(self) -> int:
        return Target(kind=self.kind).unsafe_sign

    def unit_of(self, target: Target) -> str:
        """Return the unit that `target` states, which is this one's if it states none."""
        if self.unit == "K" and target.temperature_unit:
            return target.temperature_unit.symbol
        is_percent = "%" in target.unit and not target.unit.lower().startswith(("w", "mass"))
        if not target.unit or (self.unit != "K" and is_percent):
            return self.unit
        raise InputError(
            f"{target.name!r} is in {target.unit}, which cannot be read as a {self.name} in "
            f"{self.unit}."
        )

    def is_impossible(self, values: Array, unit: str) -> Mask:
        own = _converted(values, unit, self.unit)
        return (own < self.lowest) | (own > self.highest)

    def read(self, values: Array, unit: str, subject: Callable[[int], Message]) -> Array:
        """Convert from `unit`, and refuse impossible values. `subject` names one by position."""
        if (wrong := np.flatnonzero(self.is_impossible(values, unit))).size:
            hint = " For another unit, name the values like 'value (°C)'." * (unit == "K")
            raise InputError(
                *subject(int(wrong[0])),
                f" is {values[wrong[0]]:g} {unit}, but a {self.name} lies between {self.lowest:g} "
                f"and {self.highest:g} {self.unit}.{hint}",
            )
        return _converted(values, unit, self.unit)

    def write(self, values: Array, unit: str) -> Array:
        """Convert to `unit`."""
        return _converted(values, self.unit, unit)


def _converted(values: Array, source: str, target: str) -> Array:
    old, new = find_unit(source), find_unit(target)
    return convert(values, old, new) if old and new else values
