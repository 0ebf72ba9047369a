"""Everything that a validation finds, as data."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from skmix.domain import ApplicabilityDomain
from skmix.mixtures import MixtureTable
from skmix.validation._y_randomization import YRandomization

MODEL = "model"


@dataclass(frozen=True)
class Labels:
    """The user's own words for the data.

    Attributes
    ----------
    target, unit : str
    source : str
        The name of the file or data set, with its credit.
    names : mapping
        Canonical SMILES to the compound's name.
    rows : sequence
        What to call each row of X, such as its line in a file.
    """

    target: str = "y"
    unit: str = ""
    source: str = ""
    names: Mapping[str, str] = field(default_factory=dict)
    rows: Sequence[Any] = ()


@dataclass(frozen=True)
class Equation:
    """A GA-MLR equation and the statistics of its fit. None of them is a validation.

    Attributes
    ----------
    text : str
    intercept : float
    terms : DataFrame
        Indexed by descriptor: ``coefficient``, ``vif``, ``mean_effect_pan``, ``mean_effect_shen``.
    statistics : dict
        ``n``, ``q``, ``r2``, ``rmse``, ``aae``, ``are``, ``s``, ``f``, ``q2_loo`` and ``h_star``.
    errors_by_size : Series
        The selector's lowest inner RMSE at each number of descriptors.
    baseline : str
        The blending rule that the equation is added to, if any.
    """

    text: str
    intercept: float
    terms: pd.DataFrame
    statistics: dict[str, float]
    errors_by_size: pd.Series
    baseline: str = ""


@dataclass(frozen=True)
class HoldOut:
    """Rows that nothing was fitted, selected or calibrated on.

    Attributes
    ----------
    description : str
    rows : DataFrame
        ``row``, ``observed`` and the columns of `ApplicabilityDomain.assess`.
    statistics : dict
        ``n``, ``rmse``, ``aae``, ``are``, ``q2_f1``, ``q2_f2``, ``q2_f3``, ``ccc``, ``rm2``,
        ``rm2_difference``, ``accepted``, ``coverage``, and Golbraikh and Tropsha's ``r2``, ``k``,
        ``k_prime``, ``r0_squared`` and ``r0_prime_squared``.
    criteria : dict
        Golbraikh and Tropsha's criteria, and whether each is met.
    """

    description: str
    rows: pd.DataFrame
    statistics: dict[str, float]
    criteria: dict[str, bool]


@dataclass(frozen=True, repr=False)
class ValidationResult:
    """What `validate` found. In every frame, ``row`` is a position in X.

    Attributes
    ----------
    model : ApplicabilityDomain
        Fitted and calibrated on every row outside the hold-out.
    table : MixtureTable
    y : ndarray
    labels : Labels
    scores : DataFrame
        ``n``, ``mae``, ``rmse`` and ``r2``, pooled over out-of-fold rows, indexed by split and
        predictor: ``"model"``, ``"training mean"``, ``"ridge"`` and perhaps a physical rule.
    n_folds : dict
        The number of folds of each split that was run.
    unsupported : dict
        The splits that the data cannot support, with the reason.
    predictions : DataFrame
        The out-of-fold rows: ``split``, ``fold``, ``row``, ``observed``, the first seven columns
        of `ApplicabilityDomain.assess`, and the fold's ``training_mean``.
    by_split, by_novelty : DataFrame
        Those rows by split, and by their actual novelty: ``n``, ``mae``, ``rmse``, the share
        ``accepted`` by the domain, ``mae_accepted``, ``mae_refused``, and of accepted rows the
        median ``half_width`` and the ``coverage`` of the intervals.
    by_compound : DataFrame
        The same for the rows in which a compound was new, by SMILES, worst first.
    nested_coverage : bool
        True if each outer fold calibrated on folds of its own. False if each fold's intervals
        come from the residuals of the other folds.
    fitted : DataFrame
        ``row``, ``observed`` and `assess` of the training rows: the data of a Williams plot.
    equation : Equation or None
    law : str
        The blending law that a `MixtureRegressor` found, if that is the model.
    hold_out : HoldOut or None
    rules : DataFrame or None
        GA-MLR under each mixing rule: ``n_features``, ``r2_fit``, one column of MAE per split,
        and a ``note`` where a rule was left out. With pure values, the MAE is over blends.
    y_randomization : YRandomization or None
    notes : list of str
    random_state : int
    versions : dict
    """

    model: ApplicabilityDomain
    table: MixtureTable
    y: NDArray[np.float64]
    labels: Labels
    scores: pd.DataFrame
    n_folds: dict[str, int]
    unsupported: dict[str, str]
    predictions: pd.DataFrame
    by_split: pd.DataFrame
    by_novelty: pd.DataFrame
    by_compound: pd.DataFrame
    nested_coverage: bool
    fitted: pd.DataFrame
    equation: Equation | None
    law: str
    hold_out: HoldOut | None
    rules: pd.DataFrame | None
    y_randomization: YRandomization | None
    notes: list[str]
    random_state: Any
    versions: dict[str, str]

    def __repr__(self) -> str:
        return f"ValidationResult of {self.labels.target}, {len(self.y)} rows\n{self.scores}"
