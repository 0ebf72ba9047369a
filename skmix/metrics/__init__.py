"""The validation statistics of QSPR, as plain functions.

Functions of ``(y_true, y_pred)`` that return one number work with `sklearn.metrics.make_scorer`.
A statistic that is undefined for its input, such as a relative error at zero, is NaN.
"""

from sklearn.metrics import mean_absolute_error as aae
from sklearn.metrics import r2_score as r2
from sklearn.metrics import root_mean_squared_error as rmse

from skmix.metrics._agreement import (
    GolbraikhTropsha,
    are,
    ccc,
    crp2,
    golbraikh_tropsha,
    q2_f1,
    q2_f2,
    q2_f3,
    relative_error,
    rm2,
    rm2_difference,
)
from skmix.metrics._classes import (
    LEAST_PROBABILITY,
    calibration_table,
    class_scores,
    observed_probabilities,
    probability_column,
)
from skmix.metrics._least_squares import (
    coefficient_errors,
    f_statistic,
    loo_residuals,
    mean_effects,
    prediction_interval,
    q2_loo,
    standard_error,
    standardized_residuals,
    studentized_residuals,
    vif,
)
from skmix.metrics._leverage import Leverage, fit_leverage, leverage

__all__ = [
    "LEAST_PROBABILITY",
    "GolbraikhTropsha",
    "Leverage",
    "aae",
    "are",
    "calibration_table",
    "ccc",
    "class_scores",
    "coefficient_errors",
    "crp2",
    "f_statistic",
    "fit_leverage",
    "golbraikh_tropsha",
    "leverage",
    "loo_residuals",
    "mean_effects",
    "observed_probabilities",
    "prediction_interval",
    "probability_column",
    "q2_f1",
    "q2_f2",
    "q2_f3",
    "q2_loo",
    "r2",
    "relative_error",
    "rm2",
    "rm2_difference",
    "rmse",
    "standard_error",
    "standardized_residuals",
    "studentized_residuals",
    "vif",
]
