"""The wrapper that says whether, and how far, to trust each prediction."""

from collections.abc import Mapping
from numbers import Real
from typing import Any, Self, TypeAlias

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike, NDArray
from sklearn.base import BaseEstimator, MetaEstimatorMixin, clone, is_classifier
from sklearn.metrics import accuracy_score, r2_score
from sklearn.utils import RegressorTags, Tags, get_tags, indexable
from sklearn.utils.metadata_routing import MetadataRouter
from sklearn.utils.metaestimators import available_if
from sklearn.utils.validation import check_is_fitted, validate_data

from skmix._folds import Splits, mixture_splits, plain_splits, run_folds, take_params, take_rows
from skmix._inspect import (
    ModelFacts,
    categories_of,
    describe,
    fitted_parts,
    is_frozen,
    refuse_frozen,
)
from skmix._utils.choices import BASES
from skmix._utils.errors import InputError, about
from skmix._utils.parameters import check_choice, check_count
from skmix._utils.quiet import quietly, warn
from skmix._utils.reasons import ReasonsMixin, RowReasons
from skmix._utils.routing import route_fit, routed_params
from skmix._utils.types import Array, Basis, Mask, Progress, RandomState, TargetLike, Texts
from skmix._utils.wording import Wording
from skmix.domain._calibration import Calibration
from skmix.domain._checks import Checks
from skmix.domain._classes import Classes
from skmix.domain._conditions_out import CONDITIONS_OUT, with_conditions_out
from skmix.domain._evidence import Evidence, Examiner
from skmix.domain._held_out import VERDICT, CalibrationWarning, CheckFold, HeldOut
from skmix.domain._inputs import (
    check_estimator,
    parsed_once,
    read_bounds,
    refuse_new_conditions,
    refuse_slot_target,
)
from skmix.domain._measurements import Measurements
from skmix.domain._remoteness import Measure, Remoteness, choose_measure
from skmix.domain._residuals import TrainingResiduals
from skmix.mixtures import (
    ALL_TABLE_FEATURES,
    MixturesLike,
    MixtureTable,
    check_classes,
    fit_table,
    fitted_table,
    has_weight,
    is_mixture_table,
    parse_mixtures,
    target_for,
)

Inputs: TypeAlias = MixturesLike | ArrayLike
OUTLIER_LIMIT = 3.0
_OUTLIER_PROBABILITY = 0.01


class ApplicabilityDomain(ReasonsMixin, MetaEstimatorMixin, BaseEstimator):
    """Wrap a model, and say of each prediction whether and how far to trust it.

    A row is outside the domain when it is remote from the training rows, when it holds a
    chemically foreign compound or an undefined descriptor, or when its number of components,
    composition or conditions lie far beyond those measured, overall or for its own mixture. So is
    a row whose value is beyond all trained ones, or whose nearest measurement the model misses.

    Parameters
    ----------
    estimator : regressor, classifier, Pipeline or search
        The model. It is cloned before each fit. A classifier needs `predict_proba`.
    coverage : float, default=None
        The share of accepted rows that the intervals should cover, such as 0.9. They are
        calibrated by refitting in every fold, separately for a known mixture, a new mixture and
        a new compound, and widen beyond a mixture's measured range. None gives no intervals. A
        classifier has probabilities instead, and ignores this.
    basis : {"mole", "mass", "liquid_volume", "gas_volume"}, default=None
        The basis in which amounts are compared with the training rows, and quoted in reasons.
        None is the basis that the training table is written in.
    densities : dict, default=None
        In g/mL by SMILES, for every training compound if `basis` is ``"liquid_volume"``.
    n_splits : int, default=5
        Folds per split; fewer are used where the data has too few units.
    random_state : int, default=0
        Seed of the folds.
    n_jobs : int, default=None
        Number of joblib workers for the folds.

    Attributes
    ----------
    estimator_ : estimator
        The model fitted on all rows.
    measure_ : {"leverage", "standard_deviation", "distance"}
        How remoteness is measured. Leverage serves up to 50 independent inputs. Otherwise it is
        the model's standard deviation or, without one, the distance to the nearest training rows,
        each with a limit per kind of novelty that takes refits to set.
    h_star_ : float
        The limit of `leverage`: 3(q + 1)/n, or 1 for the other two measures.
    training_ : MixtureTable or None
        The training mixtures.
    classes_ : ndarray
        The labels, if the model is a classifier.
    assessed_columns_ : list of str
        The columns of `assess`.

    See Also
    --------
    validate : Measure the errors and the coverage, for each kind of novelty.

    Examples
    --------
    >>> from sklearn.linear_model import LinearRegression
    >>> X, y = [[10], [11], [12], [13], [14]], [1.0, 2.1, 2.9, 4.2, 5.0]
    >>> model = ApplicabilityDomain(LinearRegression()).fit(X, y)
    >>> model.leverage([[12], [0]]).round(1), model.in_domain([[12], [0]])
    (array([ 0.2, 14.6]), array([ True, False]))
    """

    table_features = ALL_TABLE_FEATURES

    estimator_: BaseEstimator
    checks_: Checks | None
    remoteness_: Remoteness
    measurements_: Measurements | Classes
    calibration_: Calibration
    residuals_: TrainingResiduals | None

    def __init__(
        self,
        estimator: BaseEstimator,
        *,
        coverage: float | None = None,
        basis: Basis | None = None,
        densities: Mapping[str, float] | None = None,
        n_splits: int = 5,
        random_state: RandomState = 0,
        n_jobs: int | None = None,
    ):
        self.estimator = estimator
        self.coverage = coverage
        self.basis = basis
        self.densities = densities
        self.n_splits = n_splits
        self.random_state = random_state
        self.n_jobs = n_jobs

    def fit(self, X: Inputs, y: TargetLike, **params: Any) -> Self:
        """Fit the estimator, and calibrate the checks and intervals.

        Parameters
        ----------
        X : table of mixtures, or numbers of shape (n_rows, n_features)
            The training rows, as the estimator takes them.
        y : array-like of shape (n_rows,)
            The measured values, or the classes.
        **params
            Passed to the estimator's `fit`, such as ``sample_weight`` or ``censored``. A row
            that the model gets with the weight 0 is left out: of every step, check and interval.

        Returns
        -------
        self
            The fitted domain.
        """
        held_out = self._fit(X, y, params, None)
        for name, cause in held_out.splits.failed.items():
            message = f"The split {name} calibrates no limit or interval. {cause.text()}"
            warn(message, CalibrationWarning, stacklevel=2)
        return self

    def predict(self, X: Inputs, **params: Any) -> Array:
        """Return the estimator's own predictions, inside the domain or not.

        Parameters
        ----------
        X : table of mixtures, or numbers of shape (n_rows, n_features)
            The rows, with the columns of training.
        **params
            Passed to the estimator's `predict`, such as ``return_std``.

        Returns
        -------
        ndarray of shape (n_rows,)
            Values, or classes.
        """
        check_is_fitted(self)
        return self.estimator_.predict(X, **params)

    @available_if(lambda self: hasattr(self.estimator, "predict_proba"))
    def predict_proba(self, X: Inputs) -> Array:
        """Return a classifier's own probabilities, with a column for each of `classes_`.

        Parameters
        ----------
        X : table of mixtures, or numbers of shape (n_rows, n_features)
            The rows, with the columns of training.

        Returns
        -------
        ndarray of shape (n_rows, n_classes)
            Each row adds up to 1.
        """
        check_is_fitted(self)
        return self.estimator_.predict_proba(X)

    def score(self, X: Inputs, y: TargetLike, sample_weight: TargetLike | None = None) -> float:
        """Return the R² of a regressor, or the accuracy of a classifier.

        Parameters
        ----------
        X : table of mixtures, or numbers of shape (n_rows, n_features)
            The rows, with the columns of training.
        y : array-like of shape (n_rows,)
            Their measured values, or classes.
        sample_weight : array-like of shape (n_rows,), default=None
            How much each row counts.

        Returns
        -------
        float
            Over all rows, inside the domain or not.
        """
        metric = accuracy_score if is_classifier(self) else r2_score
        return float(metric(y, self.predict(X), sample_weight=sample_weight))

    def leverage(self, X: Inputs) -> Array:
        """Return each row's leverage or, for another `measure_`, its ratio to the row's limit.

        Parameters
        ----------
        X : table of mixtures, or numbers of shape (n_rows, n_features)
            The rows, with the columns of training.

        Returns
        -------
        ndarray of shape (n_rows,)
            Above `h_star_`, a row is outside the domain.
        """
        return self._assess(X)[0]["leverage"].to_numpy()

    def in_domain(self, X: Inputs) -> Mask:
        """Return whether each row passes every check.

        Parameters
        ----------
        X : table of mixtures, or numbers of shape (n_rows, n_features)
            The rows, with the columns of training.

        Returns
        -------
        ndarray of bool
            True for the rows to trust. `assess` gives the reasons for the others.
        """
        return ~self.row_reasons(X).is_outside

    def row_reasons(self, X: Inputs) -> RowReasons:
        """Return the `reason` column of `assess`, as data."""
        return self._assess(X)[1]

    def assess(
        self, X: Inputs, y: TargetLike | None = None, *, wording: Wording | None = None
    ) -> pd.DataFrame:
        """Predict, with an interval, the kind of novelty and the verdict of the domain.

        Parameters
        ----------
        X : table of mixtures, or numbers of shape (n_rows, n_features)
            The rows to assess.
        y : array-like of shape (n_rows,), default=None
            Their measured values, if residuals are wanted.
        wording : Wording, default=None
            ``Wording({"O": "water"})`` has the reasons call compounds by these names.

        Returns
        -------
        DataFrame
            One row per row of `X`: ``prediction``, ``lower``, ``upper``, ``leverage``,
            ``novelty``, ``in_domain`` and ``reason``. With `y` also ``std_residual``, which for a
            training row is cross-validated, and ``outlier`` (beyond ±3). The interval of a row
            outside the domain carries no promise. A classifier has a ``probability_<class>`` for
            each class in place of the interval, no ``std_residual``, and an ``outlier`` is a row
            whose class was given less than 1 %.
        """
        result, reasons = self._assess(X, y)
        return with_reasons(result, "reason", reasons.texts(wording))

    def model_facts(self) -> ModelFacts:
        """Describe the estimator inside."""
        return describe(self.estimator_)

    @property
    def measure_(self) -> Measure:
        return self.remoteness_.measure

    @property
    def h_star_(self) -> float:
        return self.remoteness_.h_star

    @property
    def training_(self) -> MixtureTable | None:
        return None if self.checks_ is None else self.checks_.training

    @property
    def classes_(self) -> NDArray[Any]:
        return self.estimator_.classes_

    @property
    def assessed_columns_(self) -> list[str]:
        return [*self.measurements_.columns, *VERDICT, "reason"]

    def get_metadata_routing(self) -> MetadataRouter:
        """Route the metadata of `fit` to `estimator`.

        Returns
        -------
        MetadataRouter
            As scikit-learn's routing needs it.
        """
        return route_fit(self)

    def __sklearn_is_fitted__(self) -> bool:
        return hasattr(self, "residuals_")

    def __sklearn_tags__(self) -> Tags:
        tags, inner = super().__sklearn_tags__(), get_tags(self.estimator)
        tags.input_tags, tags.target_tags.required = inner.input_tags, True
        if is_classifier(self.estimator):
            tags.estimator_type, tags.classifier_tags = "classifier", inner.classifier_tags
            if tags.classifier_tags is not None:
                tags.classifier_tags.multi_label = False
        else:
            tags.estimator_type, tags.regressor_tags = "regressor", RegressorTags()
        return tags

    def _assess(self, X: Any, y: TargetLike | None = None) -> tuple[pd.DataFrame, RowReasons]:
        check_is_fitted(self)
        table = None
        if self.checks_ is not None:
            table = fitted_table(self, X)
            refuse_new_conditions(X, table)
        evidence = self._examine(parsed_once(self.estimator_, X, table), table)
        rows, reasons = self.calibration_.apply(evidence)
        if table is not None and isinstance(self.measurements_, Measurements):
            reasons += self._contradictions(self.measurements_, table, rows)
        columns = {name: rows[name] for name in self.assessed_columns_[:-2]}
        columns["in_domain"] = ~reasons.is_outside
        if y is not None:
            columns |= self._outliers(target_for(self, y, None, len(rows)).to_numpy(), evidence)
        result = pd.DataFrame(columns)
        return result.set_axis(X.index) if isinstance(X, pd.DataFrame) else result, reasons

    def _outliers(self, y: NDArray[Any], evidence: Evidence) -> dict[str, ArrayLike]:
        if isinstance(classes := self.measurements_, Classes):
            return {"outlier": classes.probability_of(y, evidence.rows) < _OUTLIER_PROBABILITY}
        assert self.residuals_ is not None
        residuals = self.residuals_.standardise(y, evidence, self.calibration_)
        return {"std_residual": residuals, "outlier": abs(residuals) > OUTLIER_LIMIT}

    def _examine(self, X: Any, table: MixtureTable | None) -> Evidence:
        examiner = Examiner(self.estimator_, self.checks_, self.remoteness_, self.measurements_)
        return examiner(X, table)

    def _ends(self, evidence: Evidence) -> Array:
        return self.calibration_.apply(evidence)[0][["lower", "upper"]].to_numpy()

    def _contradictions(
        self, measurements: Measurements, table: MixtureTable, rows: pd.DataFrame
    ) -> RowReasons:
        checks, mixtures = self.checks_, rows["mixture"].to_numpy()
        assert checks is not None
        if measurements.misses is None:  # as in a file of version 1: find those that are asked for
            ends = np.full((len(checks.training), 2), np.nan)
            if (is_asked := np.isin(checks.ranges.mixture_ids, mixtures)).any():
                own = checks.ranges.training.take(is_asked)
                with quietly():
                    ends[is_asked] = self._ends(self._examine(own, own))
            measurements = measurements.with_misses(checks.training, *ends.T)
        widths = rows["upper"].to_numpy() - rows["lower"].to_numpy()
        return measurements.contradictions(checks, table, mixtures, widths)

    def _fit(
        self,
        X: Any,
        y: Any,
        params: Mapping[str, Any],
        progress: Progress | None,
        *,
        always_refit: bool = False,
        splits: Splits | None = None,
    ) -> HeldOut:
        self._check_parameters(always_refit)
        X, table, target, params = self._training_rows(X, y, params)
        if is_classifier(self):
            self.measurements_, coverage = Classes.of(target), None
        else:
            if table is not None:
                refuse_slot_target(target)
            censored, coverage = read_bounds(self.estimator, params, len(target)), self.coverage
            self.measurements_ = Measurements.of(target.to_numpy(), censored)
        params = routed_params(self, params)
        self.estimator_ = clone(self.estimator).fit(X, target, **params)
        table = self._as_the_estimator_read(X, table)
        self.measurements_ = self.measurements_.as_fitted(self.estimator_, X)

        facts = describe(self.estimator_)
        numbers = facts.inputs(X)
        measure = choose_measure(facts, numbers, can_refit=not is_frozen(self.estimator))
        self.checks_ = None if table is None else Checks.fit(table, self.basis, self.densities)
        self.remoteness_ = Remoteness.fit(numbers, table, measure)
        seen = self._examine(X, table)

        # Only least squares and its kin have held-out residuals that follow from the leverage.
        linear = self.remoteness_.leverage if facts.is_linear and facts.keeps_unit else None
        is_refitted = always_refit or coverage is not None or linear is None
        splits = (splits or self._splits(X, table)) if is_refitted else Splits()
        if coverage is not None and table is not None:
            splits = with_conditions_out(splits, table, self.n_splits, self.random_state)
        rows, splits = run_folds(
            self.estimator,
            parsed_once(self.estimator_, X, table),
            target,
            splits,
            CheckFold(self.checks_, self.measurements_, measure),
            params=params,
            n_jobs=self.n_jobs,
            progress=progress,
        )
        furthest = float(seen.rows["remoteness"].max())
        self.calibration_ = Calibration.fit(rows, measure, coverage, furthest)
        if facts.gives_std:
            least = float(seen.rows["spread"].min())
            self.calibration_ = self.calibration_.with_gaussian_floors(rows, least)
        self.residuals_ = None
        if isinstance(values := self.measurements_, Measurements):
            if table is not None:
                self.measurements_ = values.with_misses(table, *self._ends(seen).T)
            self.residuals_ = TrainingResiduals.fit(
                values.observed, seen.rows, linear, rows, self.calibration_
            )
        return HeldOut(rows, splits.without(CONDITIONS_OUT), self.calibration_, self.measurements_)

    def _training_rows(
        self, X: Any, y: Any, params: Mapping[str, Any]
    ) -> tuple[Any, MixtureTable | None, pd.Series, Mapping[str, Any]]:
        """Check all rows, and return those with a weight: X, its mixtures, y and `params`."""
        table = fit_table(self, X) if is_mixture_table(X) else None
        if table is None:
            X = indexable(validate_data(self, X, skip_check_array=True))[0]
        target = target_for(self, y, X, np.shape(X)[0] if table is None else len(table))
        kept = np.flatnonzero(has_weight(self.estimator, params, target))
        if len(kept) == len(target):
            return X, table, target, params
        if is_classifier(self):
            with about("Without the rows whose sample_weight is 0"):
                check_classes(target.iloc[kept])
        own = take_params(params, kept, len(target))
        return self._training_rows(take_rows(X, kept), target.iloc[kept], own)

    def _as_the_estimator_read(self, X: Any, table: MixtureTable | None) -> MixtureTable | None:
        """Add the categories to `table`: only the estimator knows which texts are conditions."""
        if table is None and any(hasattr(p, "schema_") for p in fitted_parts(self.estimator_)):
            raise InputError(
                "The estimator turns X into mixtures, but X itself is no table of mixtures, so its "
                "compounds could not be checked. Rename or convert the columns before this call."
            )
        if categories := categories_of(self.estimator_):
            return fit_table(self, parse_mixtures(X, "all", categories=categories))
        return table

    def _splits(self, X: Any, table: MixtureTable | None) -> Splits:
        if table is None:
            return plain_splits(X, self.n_splits, self.random_state)
        return mixture_splits(table, self.n_splits, self.random_state)

    def _check_parameters(self, always_refit: bool) -> None:
        check_estimator(self.estimator)
        coverage = self.coverage
        if coverage is not None and not (isinstance(coverage, Real) and 0 < coverage < 1):
            raise InputError(f"coverage must be between 0 and 1, or None, got {coverage!r}.")
        if self.basis is not None:
            check_choice("basis", self.basis, BASES)
        check_count("n_splits", self.n_splits, 2)
        if coverage is not None or always_refit:
            refuse_frozen(self.estimator)


def with_reasons(result: pd.DataFrame, name: str, values: Texts) -> pd.DataFrame:
    """Put a column of reasons after the verdict."""
    column = pd.Series(values, result.index, dtype=object)
    result.insert(result.columns.tolist().index("in_domain") + 1, name, column)
    return result
