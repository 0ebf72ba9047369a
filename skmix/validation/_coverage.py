"""Judge the domain and its intervals on rows that did not calibrate them."""

from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from skmix.domain import ASSESSED, ApplicabilityDomain, Calibration, fit_on_rows, take_rows

KEYS = ["split", "fold", "row", "observed"]


def assess_by_other_folds(model: ApplicabilityDomain, held_out: pd.DataFrame) -> pd.DataFrame:
    """Assess each fold, calibrating on the residuals of all other rows without refitting."""
    if not len(held_out):
        return pd.DataFrame(columns=KEYS + ASSESSED).astype({"in_domain": bool, "row": int})
    parts = []
    for _, own in held_out.groupby(["split", "fold"], sort=False):
        others = held_out[~held_out["row"].isin(own["row"])]
        calibration = Calibration.fit(others, model.measure_, model.coverage, np.inf)
        parts.append(own[KEYS].join(calibration.apply(own)))
    return pd.concat(parts, ignore_index=True)


@dataclass(frozen=True)
class AssessFold:
    """Fit and calibrate a whole domain inside a fold, and assess the fold's test rows."""

    model: ApplicabilityDomain
    X: Any
    y: pd.Series
    params: dict[str, Any]

    def __call__(self, train: NDArray[np.intp], test: NDArray[np.intp]) -> pd.DataFrame:
        fitted = fit_on_rows(self.model, self.X, self.y, train, self.params)
        return fitted.assess(take_rows(self.X, test)).assign(observed=self.y.to_numpy()[test])
