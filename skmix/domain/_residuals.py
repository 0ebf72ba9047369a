"""Standardised residuals: the other axis of the Williams plot."""

from typing import Self

import numpy as np
import pandas as pd

from skmix._utils.records import Record
from skmix._utils.types import Array
from skmix.domain._calibration import Calibration
from skmix.domain._evidence import Evidence
from skmix.metrics import Leverage, standard_error, standardized_residuals, studentized_residuals

_ROUNDING = 1e-10


class TrainingResiduals(Record, frozen=True):
    """The cross-validated standardised residual of each training row.

    A model has seen these rows, so their plain residuals are too small. They are recognised later
    by their measured and predicted values.

    Attributes
    ----------
    s : float
        The residual standard deviation of a linear model judged by leverage; otherwise NaN.
    """

    observed: Array
    predicted: Array
    standardised: Array
    s: float

    @classmethod
    def fit(
        cls,
        y: Array,
        checked: pd.DataFrame,
        linear: Leverage | None,
        held_out: pd.DataFrame,
        calibration: Calibration,
    ) -> Self:
        """Use the exact formula given the leverage of a `linear` model, and else `held_out`."""
        predicted = checked["prediction"].to_numpy()
        if linear is not None:
            q, leverage = linear.rank, checked["remoteness"]
            standardised = studentized_residuals(y - predicted, leverage, n_features=q)
            return cls(y, predicted, standardised, standard_error(y, predicted, n_features=q))
        standardised = np.full(len(y), np.nan)
        if len(held_out):
            rows = held_out.drop_duplicates("row")
            standardised[rows["row"]] = calibration.standardise(rows["error"].to_numpy(), rows)
        return cls(y, predicted, standardised, np.nan)

    def standardise(self, y: Array, evidence: Evidence, calibration: Calibration) -> Array:
        checked = evidence.rows
        predicted = checked["prediction"].to_numpy()
        if np.isnan(self.s):
            assert evidence.scale is not None
            errors = evidence.scale.forward(y) - checked["centre"].to_numpy()
            result = calibration.standardise(errors, checked)
        else:
            result = standardized_residuals(y - predicted, checked["remoteness"], s=self.s)
        known = pd.Series(self.standardised, _keys(self.observed, self.predicted))
        known = known[~known.index.duplicated()]
        position = known.index.get_indexer(_keys(y, predicted))
        result = np.where(position >= 0, known.to_numpy()[position], result)
        # In an exact fit, one rounding error over another would pass for an outlier.
        rounding = _ROUNDING * np.abs(self.observed).max()
        return np.where((self.s <= rounding) & (np.abs(y - predicted) <= rounding), 0.0, result)


def _keys(observed: Array, predicted: Array) -> pd.Index:
    # Single precision hides the last bits, which depend on the batch that a row is predicted in.
    return pd.MultiIndex.from_arrays([observed, predicted.astype(np.float32)])
