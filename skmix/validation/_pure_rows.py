"""Pure rows, which a blending rule takes as given, and so must not be scored on."""

from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from sklearn.base import clone

from skmix.domain import unwrap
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


def knows_pure_values(fitted: Any) -> bool:
    """Tell whether a model found the target's own pure values among its descriptors."""
    return getattr(unwrap(fitted)[1], "pure_value_column_", None) is not None


def blends_of(rows: pd.DataFrame, table: MixtureTable) -> pd.DataFrame:
    """Keep the out-of-fold rows that are blends, unless the table has none."""
    is_blend = table.n_components > 1
    if not (len(rows) and is_blend.any()):
        return rows
    return rows[is_blend[rows["row"]]].reset_index(drop=True)
