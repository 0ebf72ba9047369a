"""The Gaussian processes behind `MixtureRegressor` and `MixtureClassifier`.

On a warped scale, a blend's value is a weighted mean of exponentials of its components' values,
plus interactions. `docs/default-model.md` has the equations, and `_terms.py` the list of terms.
"""

from skmix.models.gaussian_process._baseline import (
    added_variances,
    baseline_facts,
    baseline_reasons,
    baseline_values,
    baseline_variances,
    fit_baseline,
    pooled,
)
from skmix.models.gaussian_process._class_predictor import ClassPredictor
from skmix.models.gaussian_process._descriptors import (
    Described,
    describe_compounds,
    fit_features,
    recognise_pure_values,
)
from skmix.models.gaussian_process._measured import Measured, as_measurements, pure_rows, stacked
from skmix.models.gaussian_process._new_compounds import (
    against_handbook,
    undefined_descriptors,
    unknown_ingredients,
    unlisted,
)
from skmix.models.gaussian_process._observations import check_censored, check_weights
from skmix.models.gaussian_process._predictor import Predictor, fit_predictor
from skmix.models.gaussian_process._unit_slips import check_unit, check_unit_of_pure_values

__all__ = [
    "ClassPredictor",
    "Described",
    "Measured",
    "Predictor",
    "added_variances",
    "against_handbook",
    "as_measurements",
    "baseline_facts",
    "baseline_reasons",
    "baseline_values",
    "baseline_variances",
    "check_censored",
    "check_unit",
    "check_unit_of_pure_values",
    "check_weights",
    "describe_compounds",
    "fit_baseline",
    "fit_features",
    "fit_predictor",
    "pooled",
    "pure_rows",
    "recognise_pure_values",
    "stacked",
    "undefined_descriptors",
    "unknown_ingredients",
    "unlisted",
]
