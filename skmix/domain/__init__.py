"""Where a model can be trusted, and how far."""

from skmix.domain._applicability import ApplicabilityDomain, HeldOut
from skmix.domain._calibration import ASSESSED, KIND_IN_WORDS, Calibration
from skmix.domain._out_of_fold import (
    SPLITS,
    CalibrationWarning,
    Progress,
    Splits,
    fit_on_rows,
    over_folds,
    run_tasks,
    take_params,
    take_rows,
)
from skmix.domain._unwrap import refuse_frozen, unwrap

__all__ = [
    "ASSESSED",
    "KIND_IN_WORDS",
    "SPLITS",
    "ApplicabilityDomain",
    "Calibration",
    "CalibrationWarning",
    "HeldOut",
    "Progress",
    "Splits",
    "fit_on_rows",
    "over_folds",
    "refuse_frozen",
    "run_tasks",
    "take_params",
    "take_rows",
    "unwrap",
]
