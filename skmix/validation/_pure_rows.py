"""Pure rows, which a blending rule takes as given, and so must not be scored on."""

from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from sklearn.base import clone

from skmix.mixtures import MixtureTable
from skmix.models import BlendingRuleRegressor


def blending_rules(estimator: Any) -> dict[str, BlendingRuleRegressor]:
    """Find the blending rules that a wrapper holds, by the name of their parameter."""
    parts = estimator.get_params().items()
    return {name: part for name, part in parts if isinstance(part, BlendingRuleRegressor)}


def pure_values_of(table: MixtureTable, y: pd.Series, given: Any) -> pd.DataFrame | None:
    """Return the pure values that were given and those of the pure rows, if there are any."""
    found = BlendingRuleRegressor("linear", pure_values=given).gather_pure_values(table, y)
    return None if found.empty else found


def with_pure_values(
    estimator: Any, table: MixtureTable, y: pd.Series, given: Any, is_test: NDArray[np.bool_]
) -> Any:
    """Hand each blending rule its pure values. Those of the hold-out only fill gaps."""
    result = clone(estimator)
    for rule in blending_rules(result).values():
        if rule.pure_values is None:
            rule.set_params(pure_values=given)
        for rows in (~is_test, slice(None)):
            if not (found := rule.gather_pure_values(table.take(rows), y.iloc[rows])).empty:
                rule.set_params(pure_values=found)
    return result
