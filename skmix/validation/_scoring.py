"""How held-out rows are scored: as numbers, as numbers that span decades, or as classes."""

from dataclasses import dataclass
from typing import Any, ClassVar, TypeAlias

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from skmix import metrics
from skmix._utils.types import Array
from skmix.mixtures import Target

# The middle 90 % of a skewed target span at least this factor.
_LEAST_SKEWED_RATIO = 10
# These are classified by fixed thresholds, in their own unit.
_ALWAYS_ABSOLUTE = ("flash_point", "lower_limit", "upper_limit", "auto_ignition")


@dataclass(frozen=True)
class ValueScoring:
    """Scores numbers. A skewed target also gets `metrics.relative_error`, which is its loss."""

    is_skewed: bool

    @property
    def losses(self) -> list[str]:
        """The scores in which baselines and refused rows are compared. The last one decides."""
        return ["mae", "relative_error"] if self.is_skewed else ["mae"]

    def scores(self, rows: pd.DataFrame) -> dict[str, float]:
        found = {"n": len(rows), "mae": np.nan, "rmse": np.nan, "r2": np.nan}
        found |= dict.fromkeys(self.losses, np.nan)
        if not len(rows):
            return found
        observed, predicted = rows[["observed", "prediction"]].to_numpy(np.float64).T
        errors = np.abs(observed - predicted)
        found |= {"mae": errors.mean(), "rmse": np.sqrt(np.mean(errors**2))}
        if np.isfinite(predicted).all():
            found["r2"] = metrics.q2_f2(observed, predicted)
            if self.is_skewed:
                found["relative_error"] = metrics.relative_error(observed, predicted)
        return found

    def intervals(self, accepted: pd.DataFrame) -> dict[str, float]:
        # The slack is for an exact fit, whose interval has no width and whose error is rounding.
        observed, lower, upper = accepted["observed"], accepted["lower"], accepted["upper"]
        slack = 1e-9 * observed.abs()
        return {
            "half_width": ((upper - lower) / 2).median(),
            "coverage": observed.between(lower - slack, upper + slack).mean(),
        }


@dataclass(frozen=True)
class ClassScoring:
    """Scores predicted classes and their probabilities."""

    classes: NDArray[Any]

    losses: ClassVar = ["log_loss"]

    def scores(self, rows: pd.DataFrame) -> dict[str, float]:
        return {"n": len(rows)} | metrics.class_scores(rows, self.classes)

    def intervals(self, accepted: pd.DataFrame) -> dict[str, float]:
        return {}


Scoring: TypeAlias = ValueScoring | ClassScoring


def scoring_for(target: Target, measured: pd.Series) -> Scoring:
    if target.kind == "class":
        return ClassScoring(np.unique(measured.to_numpy()))
    is_absolute = target.kind in _ALWAYS_ABSOLUTE or target.temperature_unit is not None
    return ValueScoring(not is_absolute and _is_skewed(measured.to_numpy(np.float64)))


def _is_skewed(y: Array) -> bool:
    """Say if `y` spans a decade, and a log-normal distribution fits it better than a normal one."""
    if y.min() <= 0:
        return False
    (low, high), logs = np.quantile(y, [0.05, 0.95]), np.log(y)
    return bool(high >= _LEAST_SKEWED_RATIO * low and y.std() > np.exp(logs.mean()) * logs.std())
