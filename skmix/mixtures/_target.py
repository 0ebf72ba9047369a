"""What is predicted: its name, its unit, and the kind of property that it is."""

import re
from typing import Literal, Self

import msgspec
import numpy as np
import pandas as pd

from skmix._utils.records import Record
from skmix._utils.units import Unit, find_unit, split_unit
from skmix.mixtures._columns import as_numbers

TargetKind = Literal[
    "flash_point", "lower_limit", "upper_limit", "auto_ignition", "viscosity", "class", "other"
]

_LIMIT = r"(flammab\w+ |explo\w+ |ignition )*limit"
_KINDS: dict[TargetKind, str] = {
    "flash_point": r"flash ?(point|pt)?|fp|flammpunkt",
    "upper_limit": rf"u[fe]l|upper {_LIMIT}|upper (flammab|explo)\w+",
    "lower_limit": rf"l[fe]l|lower {_LIMIT}|lower (flammab|explo)\w+",
    "auto_ignition": r"ait|(auto|self) ?ignition",
    "viscosity": r"viscosity",
}
_UNSAFE_SIGNS = {"flash_point": 1, "lower_limit": 1, "upper_limit": -1, "auto_ignition": 1}
# The logarithm of a flash point, or a difference of two, is not a flash point.
_DERIVED = r"log|ln|lg|delta|deviation|difference|error|excess|ratio|index|δ"


class Target(Record, frozen=True, eq=True):
    """The property that a model predicts.

    Attributes
    ----------
    name, unit : str
    kind : str
        ``"flash_point"``, ``"lower_limit"``, ``"upper_limit"``, ``"auto_ignition"``,
        ``"viscosity"``, ``"class"`` or ``"other"``.

    Examples
    --------
    >>> Target.from_header("Flash point (°C)")
    Target(name='Flash point (°C)', unit='°C', kind='flash_point')
    """

    name: str = "y"
    unit: str = ""
    kind: TargetKind = "other"

    @classmethod
    def from_header(cls, header: str, unit: str | None = None) -> Self:
        """Infer the kind, and the unit unless it is given. This is the only place that does."""
        words = " ".join(re.findall(r"[^\W\d_]+", header.lower()))
        kinds = [kind for kind, pattern in _KINDS.items() if re.search(rf"\b({pattern})\b", words)]
        is_plain = len(kinds) == 1 and not re.search(rf"\b({_DERIVED})\b", words)
        unit = split_unit(header)[1] if unit is None else unit
        return cls(header, unit, kinds[0] if is_plain else "other")

    @classmethod
    def of(cls, y: object) -> Self:
        """Return the target that `label` attached to `y`, or else infer it from y's name.

        Booleans, categories and words are classes, whatever their name.
        """
        name, attached = getattr(y, "name", None), getattr(y, "attrs", {}).get("target")
        if isinstance(attached, dict) and attached.get("name") == str(name):
            return cls(**attached)
        named = cls() if name in (None, "") else cls.from_header(str(name))
        return cls(named.name, kind="class") if _holds_labels(y) else named

    def label(self, y: pd.Series) -> pd.Series:
        """Name `y`, and attach this record, which pandas keeps when rows are selected."""
        labelled = y.rename(self.name)
        labelled.attrs = {"target": msgspec.structs.asdict(self)}
        return labelled

    @property
    def unsafe_sign(self) -> int:
        """1 if too high a value understates a hazard, -1 if too low a one does, and else 0."""
        return _UNSAFE_SIGNS.get(self.kind, 0)

    @property
    def is_comparable(self) -> bool:
        """Whether it is a fire property in a known unit, as handbooks and physics give them."""
        if self.kind in ("lower_limit", "upper_limit"):
            return self.unit in ("vol%", "%")
        return bool(self.unsafe_sign and self.temperature_unit)

    @property
    def temperature_unit(self) -> Unit | None:
        """The unit, if it is one of temperature."""
        unit = find_unit(self.unit)
        return unit if unit and unit.quantity == "temperature" else None


def _holds_labels(y: object) -> bool:
    """One number among the texts makes a column of measurements, with faulty cells."""
    if not isinstance(y, pd.Series | np.ndarray | list) or np.ndim(y) != 1:
        return False
    kind = pd.api.types.infer_dtype(y)
    if kind == "string":
        numbers, is_text = as_numbers(pd.Series(y))
        return bool(is_text.any() and np.isnan(numbers).all())
    return kind in ("boolean", "categorical")
