"""The accurate default model."""

from collections.abc import Sequence
from copy import copy
from dataclasses import replace
from typing import Literal, Self, overload

import numpy as np
import pandas as pd
from sklearn.base import BaseEstimator, RegressorMixin
from sklearn.utils import Tags

from skmix._folds import take_rows
from skmix._inspect import LookUps, ModelFacts, Scale, describe
from skmix._utils.errors import InputError, Refusal
from skmix._utils.reasons import ReasonCode, ReasonsMixin, RowReasons
from skmix._utils.types import Array, ByCompound, Mask, TargetLike, Texts
from skmix.features import CompoundFeatures, Descriptors
from skmix.mixtures import (
    ALL_TABLE_FEATURES,
    CompoundTable,
    MixturesLike,
    MixtureTable,
    Target,
    fit_table,
    fitted_table,
    named_target,
    pure_value_table,
    set_mixture_tags,
)
from skmix.models import fire
from skmix.models import gaussian_process as gp

MAX_COMPOUNDS = 5000
_ROUNDING = 1e-12  # a target that varies by less than this share of its size is constant

CONSTANT_TARGET = ReasonCode(
    "constant_target", "{compound} is new, and the target never varied in training"
)


class MixtureRegressor(ReasonsMixin, RegressorMixin, BaseEstimator):
    """Learn a property of mixtures from structures, fractions and conditions, with no tuning.

    A Gaussian process learns each compound's value, the law by which values blend, and the
    interactions of pairs, for any number of components. The fit is deterministic. Without
    `pure_values` or a `baseline`, a change of the target's unit changes only that of the result.

    Parameters
    ----------
    descriptors : None, "default", transformer, DataFrame or list of these
        What is known of the compounds beyond their structures, which are always used. None is
        RDKit's 2D descriptors. A DataFrame, indexed by SMILES or by name, carries measured
        properties. A column that holds pure values of the target is recognised and blended.
    conditions : str or sequence of str, default=None
        Columns of X to use besides those that start with ``temperature`` or ``pressure``. A column
        of text is a category.
    pure_values : dict, Series or DataFrame, default=None
        The compounds' own values of the target, in its unit, by SMILES or by name. Those that it
        lacks are estimated. A frame may have a column for each condition.
    baseline : regressor, default=None
        A model to start from: the process learns what it misses. It is cloned and fitted in `fit`.
        A second process without it is averaged in, and alone predicts the rows that it refuses.
    handbook : bool, default=True
        Whether to look up measured constants of each compound, such as its boiling point, and
        UNIFAC's activity coefficients. The fit learns which of them matter.

    Attributes
    ----------
    law_ : str
        The simple blending law that comes closest to the fitted model, in words.
    law_exponent_ : float
        That law's λ in ``y = (Σ x_i y_i^λ)^(1/λ)``: 1 is linear, 0 logarithmic and -1 harmonic.
        NaN unless the target is positive and a law explains it.
    law_rate_ : float
        The k in ``exp(k y) = Σ x_i exp(k y_i)``, which serves targets of any sign: 0 is linear,
        and below 0 the lowest component dominates. NaN if no law explains the target.
    pure_value_column_ : str or None
        The column of `descriptors` that was recognised as pure values of the target.
    target_range_ : ndarray of shape (2,)
        The lowest and highest training value. Predictions stay within one such span of them.
    training_ : MixtureTable or None
        The training mixtures. A model from a file of version 1 has none.
    baseline_ : regressor or None
        The fitted clone of `baseline`.

    See Also
    --------
    ApplicabilityDomain : Adds intervals with a checked coverage, and says which rows to trust.

    References
    ----------
    C. E. Rasmussen and C. K. I. Williams, Gaussian Processes for Machine Learning, MIT Press, 2006.

    Examples
    --------
    >>> from skmix.datasets import load_flash_point
    >>> X, y = load_flash_point(return_X_y=True)
    >>> model = MixtureRegressor().fit(X, y)
    >>> model.predict([["CCO", "CCCCCCCC", 0.5, 0.5]]).round()
    array([278.])
    """

    table_features = ALL_TABLE_FEATURES

    features_: CompoundFeatures | None
    target_: Target
    target_range_: Array
    pure_value_column_: str | None
    pure_table_: CompoundTable | None
    baseline_: BaseEstimator | None
    # The baseline's own variance for a typical training row, which the fit has measured.
    baseline_variance_: float
    # The model without starting points, for the compounds and rows that lack theirs.
    unaided_: "MixtureRegressor | None"
    predictor_: gp.Predictor | None
    training_: MixtureTable | None
    law_: str
    law_exponent_: float
    law_rate_: float

    def __init__(
        self,
        *,
        descriptors: Descriptors = None,
        conditions: str | Sequence[str] | None = None,
        pure_values: ByCompound | None = None,
        baseline: BaseEstimator | None = None,
        handbook: bool = True,
    ):
        self.descriptors = descriptors
        self.conditions = conditions
        self.pure_values = pure_values
        self.baseline = baseline
        self.handbook = handbook

    def fit(
        self,
        X: MixturesLike,
        y: TargetLike,
        sample_weight: TargetLike | None = None,
        *,
        censored: TargetLike | None = None,
    ) -> Self:
        """Fit on a table of mixtures and their measured values.

        Parameters
        ----------
        X : DataFrame or array-like
            The mixture table.
        y : array-like of shape (n_rows,)
            The measured values.
        sample_weight : array-like of shape (n_rows,), default=None
            How precise each measurement is, as one over its variance or as the number of replicates
            in a mean. Only the ratios matter. A row with the weight 0 is left out.
        censored : array-like of shape (n_rows,), default=None
            +1 where the true value is at least y, as for ``>100``; -1 where it is at most y; and
            else 0. Predictions may pass such a bound.

        Returns
        -------
        self
        """
        table = fit_table(self, X)
        target = named_target(y, X, len(table))
        sides = gp.check_censored(censored, target)
        weights = gp.check_weights(sample_weight, target)
        if not weights.all():
            rows = np.flatnonzero(weights)
            return self.fit(
                take_rows(X, rows), target.iloc[rows], weights[rows], censored=sides[rows]
            )
        _check_size(table)
        y = target.to_numpy()
        data = gp.Measured(table, y, sides, weights)
        self.target_, self.target_range_ = Target.of(target), np.array([y.min(), y.max()])
        self.training_ = table
        self.features_ = gp.fit_features(self.descriptors, table.compounds)
        self.pure_value_column_ = self.pure_table_ = self.baseline_ = self.unaided_ = None
        self.predictor_, self.law_exponent_, self.law_rate_ = None, np.nan, np.nan

        baseline, self.baseline_variance_ = None, 0.0
        if self.baseline is not None:
            self.baseline_, baseline = gp.fit_baseline(self.baseline, X, data, target)
            gp.check_unit("The baseline", baseline, baseline, data)
        measured = [data, *self._take_pure_values(data)]
        if self._starts_from_pure_values or baseline is not None:
            self.unaided_ = self._fit_unaided(measured)
        if baseline is not None:
            rows = np.flatnonzero(np.isfinite(baseline))
            data, baseline = data.take(rows), baseline[rows]
            variances = gp.baseline_variances(self.baseline_, data.table, self.target_)
            self.baseline_variance_ = float(np.median(variances)) if rows.size else 0.0
        elif not self._starts_from_pure_values:
            data = gp.stacked(measured)
            _check_size(data.table)

        self._fit_process(data, baseline)
        return self

    @overload
    def predict(self, X: MixturesLike, return_std: Literal[False] = False) -> Array: ...
    @overload
    def predict(self, X: MixturesLike, return_std: Literal[True]) -> tuple[Array, Array]: ...
    def predict(self, X: MixturesLike, return_std: bool = False) -> Array | tuple[Array, Array]:
        """Predict each row of `X`.

        Parameters
        ----------
        X : DataFrame or array-like
            The mixture table. It may hold other compounds and more slots than in training.
        return_std : bool, default=False
            Also return the standard deviation of a new measurement around each prediction. For
            intervals with a checked coverage, use `ApplicabilityDomain`.

        Returns
        -------
        prediction : ndarray of shape (n_rows,)
        std : ndarray of shape (n_rows,)
            Only with `return_std`.
        """
        table = fitted_table(self, X)
        if self.baseline_ is None:
            result = self._predict(table, return_std)
        else:
            result = self._predict_from_baseline(X, table, return_std)
        return (result[0], result[1]) if return_std else result[0]

    def row_reasons(self, X: MixturesLike) -> RowReasons:
        """Find the rows with an unseen category or an ill-described compound, or beyond a cap."""
        table = fitted_table(self, X)
        reasons = self.schema_.reasons(table)
        if self.baseline_ is not None and self.training_ is not None:
            reasons += gp.baseline_reasons(self.baseline_, table, self.training_)
        new = table.compounds[table.positions_in(self.schema_.compounds) < 0]
        if self.predictor_ is None:
            if self.baseline_ is not None and self.unaided_ is not None:
                return reasons + self.unaided_.row_reasons(table)
            return reasons + table.reasons_of({key: CONSTANT_TARGET(key) for key in new})
        reasons += self._cap_reasons(X, table)
        new = self.predictor_.new_among(new)
        unlisted, notes = gp.unlisted(new, self._all_tables), {}
        if self._takes_second_opinions and (training := self.training_) is not None:
            notes = gp.against_handbook(unlisted, training, self.target_, self._predict)
            reasons += fire.against_physics(
                table, training, self.target_, self.tables, self._predict
            )
        notes |= gp.undefined_descriptors(self.features_, new)
        notes |= gp.unknown_ingredients(unlisted, bool(self.predictor_.space.of_structures))
        return reasons + table.reasons_of(notes)

    def model_facts(self) -> ModelFacts:
        """Describe the fitted model, for the domain and the report."""
        summary = (
            "A Gaussian process learns each compound's value from its structure, the law by which "
            "values blend, and how pairs of compounds interact."
        )
        if self.pure_value_column_:
            summary += (
                f" The descriptor {self.pure_value_column_!r} holds the pure compounds' own values "
                "of the target."
            )
        elif self.pure_table_ is not None:
            summary += " It was given the pure compounds' own values of the target."
        own = self.predictor_
        summary = " ".join([summary, *(own.remarks if own else ())])
        facts = ModelFacts.of(
            self,
            name="Gaussian process",
            summary=summary,
            law=self.law_,
            given_pure_values=bool(self.pure_value_column_) or self.pure_table_ is not None,
            scale=own and Scale(own.warp.forward, own.to_target, own.warp.slope),
            look_ups=self._look_ups,
            uncapped=self._without_caps().predict if self._has_caps else None,
        )
        if self.baseline_ is None:
            return facts
        return facts.starting_from(gp.baseline_facts(self.baseline_, self._baseline_values))

    @property
    def tables(self) -> list[CompoundTable]:
        """The table of pure values, if `add_compounds` can extend it."""
        return [self.pure_table_] if self.pure_table_ and self._starts_from_pure_values else []

    def add_compounds(self, table: pd.DataFrame) -> bool:
        """Take the pure values of new compounds from a frame that has their column.

        Returns
        -------
        bool
            Whether it has that column.
        """
        for own in self.tables:
            if own.columns[0] in table.columns:
                new = pure_value_table(table[list(own.columns)], by_name=True)
                self.pure_table_ = own.extended(new)
                return True
        return False

    def __sklearn_tags__(self) -> Tags:
        return set_mixture_tags(super().__sklearn_tags__())

    @property
    def _starts_from_pure_values(self) -> bool:
        """Pure values that depend on conditions are instead learned from, like any measurement."""
        return self.pure_table_ is not None and not self.pure_table_.condition_names

    @property
    def _has_caps(self) -> bool:
        return self.predictor_ is not None and self.predictor_.limits.has_caps

    @property
    def _takes_second_opinions(self) -> bool:
        """Say whether handbooks and physics speak of this very target, and are not built in yet."""
        is_unaided = self.baseline_ is None and self._look_ups is not None
        return is_unaided and self.target_.is_comparable and not self.schema_.solute_names

    @property
    def _look_ups(self) -> LookUps | None:
        """A process that corrects a baseline cannot tell which constant is the target itself."""
        own = self.predictor_.look_ups if self.predictor_ else None
        unaided = self.unaided_._look_ups if self.unaided_ else None
        if own and unaided and not own.own_value:
            return replace(unaided, used=own.used)
        return own or unaided

    @property
    def _all_tables(self) -> list[CompoundTable]:
        return self.tables + (self.features_.tables if self.features_ else [])

    def _baseline_values(self, X: MixturesLike) -> Array:
        return gp.baseline_values(self.baseline_, X, fitted_table(self, X), self.target_)

    def _take_pure_values(self, data: gp.Measured) -> list[gp.Measured]:
        """Keep `pure_values`, and return as rows those that the fit learns from."""
        if self.pure_values is None:
            return []
        table, names = data.table, data.table.condition_names
        self.pure_table_ = pure = pure_value_table(
            self.pure_values, names, self.target_.name, by_name=True
        )
        if self._starts_from_pure_values:
            values = pure.get(table.compounds)[:, 0]
            gp.check_unit_of_pure_values(values, data)
            is_given = np.isfinite(values)
            rows = gp.Measured.exact(
                gp.pure_rows(table.compounds[is_given], table), values[is_given]
            )
        else:
            for own in self.features_.tables if self.features_ else []:
                pure = pure.take(own.has(pure.compounds))
            rows = gp.as_measurements(pure, table)
        return [rows] if len(rows.y) else []

    def _fit_process(self, data: gp.Measured, baseline: Array | None) -> None:
        """Set `predictor_` and the law, unless the rows are too few or their values all equal."""
        table, y, sides, _ = data
        if not ((sides == 0).any() and np.ptp(y) > _ROUNDING * np.abs(y).max()):
            self.law_ = (
                f"The target is {y[0]:g} in every training row."
                if baseline is None
                else "The baseline applies to too few training rows, and is not used."
            )
            return
        described = self._describe(table.compounds)
        if self.pure_table_ is None and (name := gp.recognise_pure_values(table, described, y)):
            self.pure_value_column_ = name
            described = described.with_column_as_pure_values(name)
        self.predictor_, summary = gp.fit_predictor(
            data, described, baseline, handbook=self.handbook, target=self.target_
        )
        self.law_, self.law_exponent_, self.law_rate_ = summary
        if self.baseline_ is not None:
            self.law_ = f"Blends follow {describe(self.baseline_).name}, with a learned correction."

    def _fit_unaided(self, measured: list[gp.Measured]) -> "MixtureRegressor":
        """Learn from the pure values alone where they cover training, which is far quicker."""
        table, pure = measured[0].table, measured[-1].table
        if self.baseline_ is None and 1 < len(pure.compounds) == len(table.compounds):
            measured = measured[-1:]
        model = MixtureRegressor(
            descriptors=self.descriptors, conditions=self.conditions, handbook=self.handbook
        )
        table, y, censored, weights = gp.stacked(measured)
        return model.fit(table, self.target_.label(pd.Series(y)), weights, censored=censored)

    def _describe(self, compounds: Texts) -> gp.Described:
        described = gp.describe_compounds(self.features_, compounds)
        if self.pure_value_column_ is not None:
            return described.with_column_as_pure_values(self.pure_value_column_)
        if not (self.pure_table_ is not None and self._starts_from_pure_values):
            return described
        assert self.unaided_ is not None
        values, stds = self.pure_table_.get(compounds)[:, 0], np.zeros(len(compounds))
        if (is_lacking := np.isnan(values)).any():
            like = self.unaided_.schema_.examples if self.training_ is None else self.training_
            rows = gp.pure_rows(compounds[is_lacking], like)
            values[is_lacking], stds[is_lacking] = self.unaided_._predict(rows, with_std=True)
        return described.with_pure_values(values, stds)

    def _predict_from_baseline(self, X: MixturesLike, table: MixtureTable, with_std: bool) -> Array:
        assert self.unaided_ is not None
        baseline = gp.baseline_values(self.baseline_, X, table, self.target_)
        is_aided = np.isfinite(baseline) & (self.predictor_ is not None)
        result = self.unaided_._predict(table, with_std or bool(is_aided.any()))
        if is_aided.any():
            aided = self._predict(table.take(is_aided), True, baseline[is_aided])
            result[:, is_aided] = gp.pooled(aided, result[:, is_aided])
        if with_std:
            is_new = table.members @ (table.positions_in(self.schema_.compounds) < 0) > 0
            added = gp.added_variances(
                self.baseline_, table, is_aided & is_new, self.target_, self.baseline_variance_
            )
            result[1] = np.sqrt(result[1] ** 2 + added)
        return result

    def _predict(self, table: MixtureTable, with_std: bool, baseline: Array | None = None) -> Array:
        if self.predictor_ is None:
            return np.tile([[self.target_range_[0]], [0.0]], len(table))
        new = self._describe_new(table)
        return np.array(self.predictor_.predict(table, new, baseline, with_std=with_std))

    def _without_caps(self) -> Self:
        model = copy(self)
        model.predictor_ = self.predictor_ and self.predictor_.without_caps(self.target_)
        model.unaided_ = self.unaided_ and self.unaided_._without_caps()
        return model

    def _cap_reasons(self, X: MixturesLike, table: MixtureTable) -> RowReasons:
        """Ask the process that has the main say on each row."""
        if self.baseline_ is None:
            return self._cap_reasons_of(table, np.ones(len(table), dtype=bool), None)
        assert self.unaided_ is not None
        if not (self._has_caps or self.unaided_._has_caps):
            return RowReasons.none(len(table))
        baseline = gp.baseline_values(self.baseline_, X, table, self.target_)
        is_aided = np.isfinite(baseline)
        aided = self._cap_reasons_of(table, is_aided, baseline[is_aided])
        return aided + self.unaided_._cap_reasons_of(table, ~is_aided, None)

    def _cap_reasons_of(
        self, table: MixtureTable, rows: Mask, baseline: Array | None
    ) -> RowReasons:
        if not (self.predictor_ and self._has_caps and rows.any()):
            return RowReasons.none(len(table))
        own = table.take(rows)
        return self.predictor_.cap_reasons(own, self._describe_new(own), baseline).placed(rows)

    def _describe_new(self, table: MixtureTable) -> gp.Described | None:
        assert self.predictor_ is not None
        new = self.predictor_.new_among(table.compounds)
        return self._describe(new) if len(new) else None


def _check_size(table: MixtureTable) -> None:
    if len(table) < 2:
        raise Refusal("MixtureRegressor cannot learn from 1 sample. Give it more rows.")
    if len(table.compounds) > MAX_COMPOUNDS:
        raise InputError(
            f"X holds {len(table.compounds):,} compounds, and MixtureRegressor is limited to "
            f"{MAX_COMPOUNDS:,}. Use MixingRuleTransformer with a tree model instead."
        )
