"""What a domain knows, as data for the packages that validate and report on it."""

from collections.abc import Mapping
from typing import Any

import pandas as pd

from skmix._folds import Splits
from skmix._utils.reasons import RowReasons
from skmix._utils.types import Progress, TargetLike
from skmix._utils.wording import Wording
from skmix.domain._applicability import ApplicabilityDomain, Inputs, with_reasons
from skmix.domain._held_out import HeldOut


def fit_and_hold_out(
    model: ApplicabilityDomain,
    X: Inputs,
    y: TargetLike,
    progress: Progress | None = None,
    params: Mapping[str, Any] | None = None,
    splits: Splits | None = None,
) -> HeldOut:
    """Fit `model`, and return its out-of-fold rows, which a validation can use too.

    Those rows and `splits` count positions among the rows whose weight is not 0.
    """
    return model._fit(X, y, params or {}, progress, always_refit=True, splits=splits)


def assess_as_data(
    model: ApplicabilityDomain, X: Inputs, y: TargetLike | None = None
) -> pd.DataFrame:
    """Return the frame of `assess`, with ``reasons`` (tuples of `Reason`) for ``reason``."""
    result, reasons = model._assess(X, y)
    return with_reasons(result, "reasons", reasons.per_row())


def worded(assessed: pd.DataFrame, wording: Wording | None = None) -> pd.DataFrame:
    """Add the column ``reason`` to a frame that has ``reasons``."""
    texts = RowReasons.from_rows(assessed["reasons"]).texts(wording)
    return with_reasons(assessed.copy(), "reason", texts)
