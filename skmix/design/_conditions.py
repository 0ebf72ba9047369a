"""The values that a search may give to each condition, category and solute."""

import math
from collections.abc import Iterable
from numbers import Real
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from skmix._utils.errors import InputError
from skmix._utils.text import some_of
from skmix._utils.units import condition_unit, convert
from skmix._utils.wording import Option
from skmix.design._space import Conditions
from skmix.mixtures import MixtureTable, TableSchema

_LEVELS_OF_A_RANGE = 11
_MOST_LEVELS_OF_TRAINING = 20  # a condition with more values than this was not set in steps
_DIGITS = 10  # drops the last bits that a conversion leaves


def is_number(value: object) -> bool:
    return isinstance(value, Real) and not isinstance(value, bool) and math.isfinite(value)


def read_conditions(
    given: Conditions, schema: TableSchema | None, training: MixtureTable | None
) -> dict[str, NDArray[Any]]:
    """Return the values to try of each column that the model needs, in its name and unit."""
    texts = () if schema is None else (*schema.levels, *schema.solute_names)
    needed = list(given) if schema is None else [*schema.condition_names, *texts]
    typed = {name: name for name in given if name in needed}
    extra = []
    for name in [name for name in given if name not in needed]:
        if alike := [n for n in needed if n not in typed and _is_same_quantity(n, name)]:
            typed[alike[0]] = name
        else:
            extra.append(name)
    if extra:
        own = f" Its conditions are {some_of(needed, limit=20)}." if needed else ""
        raise InputError(
            f"The model was trained without {some_of(extra)}, so it cannot use it.{own}"
        )
    if absent := [name for name in needed if name not in typed]:
        raise InputError(
            f"The model needs a value of {some_of(absent)} (", Option("conditions"), ")."
        )

    options = {}
    for name in needed:
        if (value := given[typed[name]]) is None:
            options[name] = _as_in_training(name, training)
            continue
        values = _listed(typed[name], value)
        if name in texts or (schema is None and all(isinstance(v, str) for v in values)):
            options[name] = np.array(values, dtype=object)
            continue
        if not all(map(is_number, values)):
            raise InputError(f"The condition {typed[name]} must be a finite number, got {value!r}.")
        options[name] = np.unique(np.array(values, dtype=float))
        if typed[name] != name and (old := condition_unit(typed[name])):
            options[name] = convert(options[name], old, condition_unit(name) or old).round(_DIGITS)
    return options


def _is_same_quantity(first: str, second: str) -> bool:
    a, b = condition_unit(first), condition_unit(second)
    return bool(a and b and a.quantity == b.quantity)


def _listed(name: str, value: Any) -> list[Any]:
    if isinstance(value, str) or not isinstance(value, Iterable):
        return [value]
    if isinstance(value, tuple) and len(value) == 2 and all(map(is_number, value)):
        return np.linspace(*value, _LEVELS_OF_A_RANGE).round(_DIGITS).tolist()
    if not (values := list(dict.fromkeys(value))):
        raise InputError(f"The condition {name} has no values to choose from.")
    return values


def _as_in_training(name: str, training: MixtureTable | None) -> NDArray[Any]:
    if training is None:
        raise InputError(f"No training rows tell what {name} may be. Give its values or its range.")
    column = training.to_frame()[name].dropna()
    if name not in training.condition_names:
        return np.sort(np.asarray(pd.unique(column), dtype=object))
    if column.nunique() <= _MOST_LEVELS_OF_TRAINING:
        return np.unique(column)
    return np.unique(np.quantile(column, np.linspace(0, 1, _LEVELS_OF_A_RANGE), method="nearest"))
