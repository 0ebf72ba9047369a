"""Read a user's own flammability limits: one limit for each fuel, or both."""

from collections.abc import Mapping
from typing import get_args

import numpy as np
import pandas as pd

from skmix._utils.errors import InputError
from skmix._utils.types import ByCompound
from skmix._utils.wording import Named
from skmix.handbook.limits import Side
from skmix.mixtures import CompoundTable, Target
from skmix.models.fire._base import given_values
from skmix.models.fire._quantity import Quantity

SIDES: tuple[Side, ...] = get_args(Side)


def quantity(side: Side) -> Quantity:
    return Quantity(
        f"{side} limit", "vol%", 0.001, 100, "lower_limit" if side == "lower" else "upper_limit"
    )


def own_limits(given: ByCompound | None, side: Side) -> dict[Side, CompoundTable]:
    """Check a `pure_values` argument, and return a table for each side."""
    parts = _split_by_side(given, side)
    tables = {own: given_values(parts.get(own), quantity(own)) for own in SIDES}
    lower, upper = tables.values()
    if (is_swapped := lower.values[:, 0] >= upper.get(lower.compounds)[:, 0]).any():
        raise InputError(
            "In pure_values, the lower limit of ",
            Named.of(lower.compounds[is_swapped]),
            " is not below its upper limit.",
        )
    return tables


def _split_by_side(given: ByCompound | None, side: Side) -> dict[Side, ByCompound]:
    """Sort values by the limit that they are named as. Values with no such name are of `side`.

    >>> _split_by_side({"C": (5.0, 15.0)}, "lower")["upper"].to_dict()
    {'C': 15.0}
    """
    if given is None:
        return {}
    if isinstance(given, Mapping) and any(map(np.ndim, given.values())):
        if any(np.shape(limits) != (2,) for limits in given.values()):
            raise InputError(
                "pure_values must give every fuel one limit, or every fuel a pair (lower, upper). "
                "Use None in a pair for a limit that you do not know."
            )
        given = pd.DataFrame(list(given.values()), list(given), SIDES)
    if not isinstance(given, pd.Series | pd.DataFrame):
        return {side: given}
    named: dict[Side, ByCompound] = {}
    for name, column in pd.DataFrame(given).items():
        if (found := _side_of(str(name))) in named:
            raise InputError(f"pure_values has two columns for the {found} limit. Keep one.")
        if found is not None:
            named[found] = column
    return named or {side: given}


def _side_of(header: str) -> Side | None:
    kind = Target.from_header(header).kind
    return next((s for s in SIDES if kind == f"{s}_limit" or header.lower() == s), None)
