"""Everything that a validation finds, as data."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Any, Self

import pandas as pd
from numpy.typing import NDArray

from skmix._inspect import ModelFacts, describe
from skmix._utils.errors import InputError
from skmix._utils.notebook import ShownAsTable
from skmix._utils.text import counted
from skmix._utils.types import Mask, RandomState
from skmix.compounds import has_structure, name_of_id
from skmix.domain import ApplicabilityDomain
from skmix.mixtures import MixtureTable, Target
from skmix.validation._equation import Equation
from skmix.validation._y_randomization import YRandomization

MODEL, MEAN, RIDGE = "model", "training mean", "ridge"
BASE_RATE, TREES, MEDIAN = "base rate", "extra trees", "training median"


@dataclass(frozen=True)
class Labels:
    """The user's own words for the data.

    Parameters
    ----------
    target, unit : str
        By default, what the name of y says.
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

    def name_of(self, compound: str) -> str:
        """Return the user's name for a compound, or else what X calls it.

        Parameters
        ----------
        compound : str
            A canonical SMILES, or the id of an ingredient without a structure.

        Returns
        -------
        str
            Such as ``"water"``.
        """
        return self.names.get(
            compound, compound if has_structure(compound) else name_of_id(compound)
        )

    def for_rows(self, n_rows: int) -> Self:
        """Return these labels with one for each row: by default its position.

        Parameters
        ----------
        n_rows : int
            The number of rows of X.

        Returns
        -------
        Labels
            A copy whose `rows` has that length.
        """
        if len(self.rows) not in (0, n_rows):
            raise InputError(f"X has {n_rows:,} rows, but labels.rows has {len(self.rows):,}.")
        return replace(self, rows=list(self.rows) or list(range(n_rows)))


@dataclass(frozen=True, repr=False)
class HoldOut(ShownAsTable):
    """Rows that nothing was fitted, selected or calibrated on.

    Parameters
    ----------
    description : str
        How the rows were chosen.
    rows : DataFrame
        ``row``, ``observed`` and the columns of `ApplicabilityDomain.assess`.
    statistics : dict
        ``n``, ``rmse``, ``aae``, ``are``, ``q2_f1``, ``q2_f2``, ``q2_f3``, ``ccc``, ``rm2``,
        ``rm2_difference``, ``accepted``, ``coverage``, and Golbraikh and Tropsha's ``r2``, ``k``,
        ``k_prime``, ``r0_squared`` and ``r0_prime_squared``. A skewed target adds
        ``relative_error``. Classes have the columns of `ValidationResult.by_split` instead.
    criteria : dict
        Golbraikh and Tropsha's criteria, and whether each is met. Classes have none.
    """

    description: str
    rows: pd.DataFrame
    statistics: dict[str, float]
    criteria: dict[str, bool]

    def _headline(self) -> tuple[str, pd.DataFrame]:
        statistics = pd.Series(self.statistics, dtype=object).to_frame("")
        return f"Hold-out: {self.description}", statistics


@dataclass(frozen=True, repr=False)
class ClassSummary(ShownAsTable):
    """What the out-of-fold rows say of each class.

    Parameters
    ----------
    counts : Series
        The training rows of each class.
    confusion : dict of DataFrame
        For each split, the rows by their observed class (index) and predicted class (columns).
    calibration : DataFrame
        ``split``, and the columns of `skmix.metrics.calibration_table`.
    calibration_error : dict
        For each split, the mean gap between predicted and observed shares in that table.
    """

    counts: pd.Series
    confusion: dict[str, pd.DataFrame]
    calibration: pd.DataFrame
    calibration_error: dict[str, float]

    def _headline(self) -> tuple[str, pd.DataFrame]:
        found = {
            split: pd.Series(own.to_numpy().diagonal(), own.index) / own.sum(axis=1)
            for split, own in self.confusion.items()
        }
        return "Rows of each class, and the share found", self.counts.to_frame().assign(**found)


@dataclass(frozen=True, repr=False)
class ValidationResult(ShownAsTable):
    """What `validate` found. In every frame, ``row`` is a position in X.

    Parameters
    ----------
    model : ApplicabilityDomain
        Fitted and calibrated on every row outside the hold-out.
    table : MixtureTable
        All rows of X, parsed.
    y : ndarray
        Their measured values, or classes.
    censored : ndarray of bool
        The rows whose y is only a bound. They are in no error, score or plot.
    has_weight : ndarray of bool
        False for the rows with the weight 0, which were neither fitted nor scored.
    target : Target
        The name, unit and kind of the property.
    labels : Labels
        The user's words for the data.
    loss : {"mae", "relative_error", "log_loss"}
        The score that says most of this target.
    classes : ClassSummary or None
        For a classifier, the confusion and calibration of each split.
    scores : DataFrame
        ``n``, ``mae``, ``rmse`` and ``r2``, pooled over out-of-fold rows, indexed by split and
        predictor: ``"model"``, ``"training mean"``, ``"ridge"``, and perhaps a blending rule and
        the model's physics alone. A skewed target adds `skmix.metrics.relative_error` and the
        ``"training median"``, and its ridge is fitted to logarithms. Classes have ``n`` and the
        scores of `skmix.metrics.class_scores`, and the baselines ``"base rate"`` and
        ``"extra trees"``.
    comparisons : DataFrame
        Each baseline's ``n`` and ``mae``, and the ``model_mae`` on the same rows, indexed alike.
        Here and below, classes have ``log_loss`` in place of ``mae``, and a skewed target has
        ``relative_error`` beside it.
    n_folds : dict
        The number of folds of each split that was run.
    unsupported : dict
        The splits that the data cannot support, with the reason.
    predictions : DataFrame
        The out-of-fold rows: ``split``, ``fold``, ``row``, ``observed``, the columns of
        `ApplicabilityDomain.assess`, the ``reasons`` as data, and the fold's ``training_mean`` (if
        skewed, also its ``training_median``) or its ``base_rate`` of the observed class.
    by_split, by_novelty : DataFrame
        Those rows by split, and by their actual novelty: ``n``, ``mae``, ``rmse``, the share
        ``accepted`` by the domain, ``mae_accepted``, ``mae_refused``, and of accepted rows the
        median ``half_width`` and the ``coverage`` of the intervals. Classes have their own
        scores, and no intervals.
    by_compound : DataFrame
        The same for the rows in which a compound was new, by SMILES, worst first.
    nested_coverage : bool
        True if each outer fold calibrated on folds of its own. False if each fold's intervals
        come from the residuals of the other folds.
    fitted : DataFrame
        ``row``, ``observed`` and `assess` of the training rows: the data of a Williams plot.
    equation : Equation or None
        That of a `GAMLRRegressor`, or of a Pipeline that ends in `LinearRegression` with linearly
        independent descriptors, with the statistics of its fit.
    law : str
        The blending law that a `MixtureRegressor` found, if that is the model.
    hold_out : HoldOut or None
        The rows of `test`, and their statistics.
    rules : DataFrame or None
        GA-MLR under each mixing rule: its ``equation``; ``n_features``, ``r2_fit``, ``q2_loo``,
        ``rmse_fit`` and ``aae_fit``; with a hold-out ``n_test``, ``q2_f1``, ``rmse_test`` and
        ``aae_test``; one column of MAE per split; and a ``note`` where a rule was left out. With
        pure values, the held-out rows that are scored are the blends.
    y_randomization : YRandomization or None
        The test of chance, if `n_permutations` asked for it.
    notes : list of str
        What a reader of the figures should know.
    random_state : int
        The seed of the study.
    versions : dict
        Of Python and the libraries.

    Attributes
    ----------
    is_skewed : bool
        Whether the target is positive, its middle 90 % span a factor of 10, and it is closer to
        log-normal than to normal. Temperatures and flammability limits never count as skewed.
    """

    model: ApplicabilityDomain
    table: MixtureTable
    y: NDArray[Any]
    censored: Mask
    has_weight: Mask
    target: Target
    labels: Labels
    loss: str
    classes: ClassSummary | None
    scores: pd.DataFrame
    comparisons: pd.DataFrame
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
    random_state: RandomState
    versions: dict[str, str]

    def __post_init__(self) -> None:
        object.__setattr__(self, "labels", self.labels.for_rows(len(self.y)))

    @property
    def facts(self) -> ModelFacts:
        """What the fitted model says of itself."""
        return describe(self.model.estimator_)

    @property
    def is_skewed(self) -> bool:
        return self.loss == "relative_error"

    @property
    def is_measured(self) -> Mask:
        """Which rows of X count as measurements: those that are no bound, and have a weight."""
        return self.has_weight & ~self.censored

    @property
    def assessed(self) -> pd.DataFrame:
        """The rows of `fitted` and of the hold-out, by position in X, and the ``set`` of each."""
        sets = [self.fitted.assign(set="training")]
        if self.hold_out is not None:
            sets.append(self.hold_out.rows.assign(set="test"))
        return pd.concat(sets).set_index("row").sort_index()

    def without_bounds(self, rows: pd.DataFrame) -> pd.DataFrame:
        """Keep the rows of `fitted` or of the hold-out whose value was measured.

        Parameters
        ----------
        rows : DataFrame
            With a column ``row``.

        Returns
        -------
        DataFrame
            Those that `is_measured` marks.
        """
        return rows[self.is_measured[rows["row"]]]

    def _headline(self) -> tuple[str, pd.DataFrame]:
        title = f"ValidationResult of {self.labels.target}, {counted(len(self.y), 'row')}"
        return title, self.scores
