"""What the regressors of flash points, flammability limits and auto-ignition share."""

from collections.abc import Sized
from dataclasses import replace
from typing import Any, ClassVar, Self

import numpy as np
import pandas as pd
from msgspec.structs import replace as replace_fields
from numpy.typing import NDArray
from scipy.special import ndtri
from sklearn.base import BaseEstimator, RegressorMixin, clone
from sklearn.utils import Tags
from sklearn.utils.validation import check_is_fitted

from skmix._inspect import ModelFacts, Physics
from skmix._utils.errors import InputError, Refusal
from skmix._utils.parameters import check_range
from skmix._utils.quiet import warn
from skmix._utils.reasons import ReasonCode, ReasonsMixin, RowReasons
from skmix._utils.types import Array, ByCompound, Indices, TargetLike
from skmix._utils.wording import Named, Wording
from skmix.mixtures import (
    CompoundTable,
    MixturesLike,
    MixtureTable,
    Target,
    check_target,
    fit_table,
    lift_pure_values,
    pure_value_table,
    set_mixture_tags,
)
from skmix.models.fire._estimate import Estimate, Findings, Interval
from skmix.models.fire._pure import with_structures
from skmix.models.fire._quantity import Quantity
from skmix.models.fire._residuals import ErrorModel, Refinement
from skmix.models.fire._rows import not_ambient, read_blends

MAX_MEASUREMENTS = 5000
_SOURCE = ReasonCode("source", "{compound}: {source}")
DISPUTED = ReasonCode(
    "disputed",
    "your measurements put it far from the physics: check them and their unit",
)
# In standard deviations of the physics alone. A value in °F that is read as °C lies further off on
# the unsafe side, and a limit that is a fraction further off on the safe side.
_UNSAFE_STDS, _SAFE_STDS = 3.0, 10.0


class UnusedMeasurementWarning(UserWarning):
    """Some measurements are of blends that the physics cannot judge, so they refine nothing."""


class DoubtfulPredictionWarning(UserWarning):
    """`predict` gave a number for a row that is outside the domain."""


class FireRegressor(ReasonsMixin, RegressorMixin, BaseEstimator):
    """The base of regressors that start from physics, and need no training data.

    A subclass has the parameters `pure_values` and `coverage`, sets the private class attributes,
    and implements `_remember` and `_estimate`. It may extend `_columns`, `_refine` and
    `_posterior`.
    """

    table_features = frozenset({"structureless", "mass_fractions"})
    _name: ClassVar[str] = "physical model"
    _summary: ClassVar[str] = ""
    _quantity: Quantity
    _errors: ErrorModel
    pure_values: ByCompound | None
    coverage: float

    unit_: str
    n_measurements_: int
    given_: CompoundTable
    errors_: ErrorModel
    refinement_: Refinement | None

    def fit(self, X: MixturesLike, y: TargetLike | None = None) -> Self:
        """Look up the compounds of `X`, and learn from any measurements.

        Parameters
        ----------
        X : table of mixtures
            The blends: ``smiles_k`` or ``name_k``, with mole fractions ``x_k`` or mass fractions
            ``w_k``.
        y : array-like of shape (n_rows,), default=None
            Measured values, from one row up. If y's name states a unit, as ``"Flash point (°C)"``
            does, all results are in that unit. A pure row counts as that compound's pure value.
            Without `y` nothing is learned. Either way, any other blend can be predicted.

        Returns
        -------
        self
        """
        check_range("coverage", self.coverage, 0.01, 0.9999)
        table = read_blends(self, X)
        fit_table(self, X)
        self.unit_ = self._quantity.unit_of(Target.of(y))
        self.errors_, self.refinement_ = self._errors, None
        self.n_measurements_ = 0 if y is None else len(table)
        self.given_ = self._given_values()
        if y is None:
            self._remember(table)
            return self
        if len(table) > MAX_MEASUREMENTS:
            raise InputError(
                f"{type(self).__name__} learns from at most {MAX_MEASUREMENTS:,} measurements, and "
                f"X has {len(table):,}. Use it as the baseline of a MixtureRegressor."
            )
        measured = self._quantity.read(
            check_target(y, len(table)), self.unit_, lambda row: (f"Row {row} of y",)
        )
        if (is_pure := table.is_pure & ~not_ambient(table).is_outside).any():
            pure = table.take(is_pure).without_conditions()
            lifted = pure_value_table(lift_pure_values(pure, measured[is_pure]), by_name=True)
            self.given_ = self.given_.extended(lifted)
        self._remember(table)
        self._refine(table, self._judge(table), measured)
        return self

    def predict(self, X: MixturesLike, return_std: bool = False) -> Array | tuple[Array, Array]:
        """Predict each row of `X`.

        Parameters
        ----------
        X : table of mixtures
            The blends: ``smiles_k`` or ``name_k``, with mole fractions ``x_k`` or mass fractions
            ``w_k``.
        return_std : bool, default=False
            Also return the standard deviation of a measurement around each prediction.

        Returns
        -------
        ndarray of shape (n_rows,), or two of them
            NaN for a row that cannot be judged, and a warning for one that is doubtful. `assess`
            says why.
        """
        estimate, mean, std = self._refined(table := self._table(X))
        if (doubted := np.flatnonzero(estimate.reasons.is_outside & np.isfinite(mean))).size:
            warn(
                f"Do not rely on {doubted.size:,} of {len(table):,} predictions "
                f"({_first_reason(estimate, doubted)}). `assess` gives every reason.",
                DoubtfulPredictionWarning,
                stacklevel=2,
            )
        values = self.errors_.inverse(mean)
        prediction = self._reported(values)
        if not return_std:
            return prediction
        std = std * values if self.errors_.is_logarithmic else std
        return prediction, self._reported(values + std) - prediction

    def assess(self, X: MixturesLike, *, wording: Wording | None = None) -> pd.DataFrame:
        """Predict each row with an interval, or say why it cannot be judged.

        Parameters
        ----------
        X : table of mixtures
            The blends: ``smiles_k`` or ``name_k``, with mole fractions ``x_k`` or mass fractions
            ``w_k``.
        wording : Wording, default=None
            The names by which the texts call compounds and options.

        Returns
        -------
        DataFrame
            One row per row of `X`: ``prediction``, ``lower``, ``upper``, ``in_domain``, the
            ``reason`` if it is not, the columns that the class describes, ``notes`` on what was
            assumed, and the ``sources`` of the pure values.
        """
        table = self._table(X)
        frame = self._assessment(table, *self._refined(table), wording)
        return frame.set_axis(X.index) if isinstance(X, pd.DataFrame) else frame

    def pure_sources(self, X: MixturesLike, *, wording: Wording | None = None) -> pd.DataFrame:
        """List the pure values behind the predictions for `X`.

        Parameters
        ----------
        X : table of mixtures
            The blends: ``smiles_k`` or ``name_k``, with mole fractions ``x_k`` or mass fractions
            ``w_k``.
        wording : Wording, default=None
            As in `assess`.

        Returns
        -------
        DataFrame
            Indexed by compound: ``value`` in the unit of the predictions, its ``source`` and a
            ``note``. Where a compound needs no value, as water does, ``source`` says why.
        """
        table = self._table(X)
        return self._pure_sources(table, self._judge(table), wording)

    def findings(self, X: MixturesLike, wording: Wording | None = None) -> Findings:
        """Give the results of `assess` and `pure_sources` together, solving the physics once.

        Parameters
        ----------
        X : table of mixtures
            As in `assess`.
        wording : Wording, default=None
            As in `assess`.

        Returns
        -------
        Findings
            The two frames, the first with rows numbered from 0, and the reasons and notes as data.
        """
        estimate, mean, std = self._refined(table := self._table(X))
        return Findings(
            self._assessment(table, estimate, mean, std, wording),
            estimate.reasons,
            estimate.all_notes(table),
            self._pure_sources(table, estimate, wording),
        )

    def row_reasons(self, X: MixturesLike) -> RowReasons:
        """Return what `outside_reasons` says, as data."""
        return self._refined(self._table(X))[0].reasons

    def model_facts(self) -> ModelFacts:
        """Describe the model to a report."""
        return ModelFacts.of(
            self,
            name=self._name,
            summary=self._summary,
            physics=Physics("physics alone", self._predict_unrefined),
            given_pure_values=self.pure_values is not None,
        )

    def __sklearn_is_fitted__(self) -> bool:
        return hasattr(self, "given_")

    def __sklearn_tags__(self) -> Tags:
        tags = set_mixture_tags(super().__sklearn_tags__())
        tags.target_tags.required = False
        return tags

    def _remember(self, table: MixtureTable) -> None:
        """Check parameters, and copy what handbooks say of these compounds into fitted state."""
        raise NotImplementedError

    def _estimate(self, table: MixtureTable) -> Estimate:
        """Apply the physics. No compound and no row may raise an error: refuse the row."""
        raise NotImplementedError

    def _columns(self, estimate: Estimate, interval: Interval) -> dict[str, NDArray[Any]]:
        """Return further columns of `assess`. One named like a common column replaces it."""
        return {}

    def _refine(self, table: MixtureTable, estimate: Estimate, measured: Array) -> None:
        """Learn from measurements in the quantity's own unit."""
        is_usable = np.isfinite(estimate.values)
        if (unused := np.flatnonzero(~is_usable)).size:
            message = (
                f"{unused.size:,} of {len(table):,} measurements cannot refine the model "
                f"({_first_reason(estimate, unused)})."
            )
            if not is_usable.any():
                raise Refusal(message)
            warn(message, UnusedMeasurementWarning, stacklevel=3)
        forward = self.errors_.forward
        residuals = forward(measured[is_usable]) - forward(estimate.values[is_usable])
        self.refinement_ = Refinement.fit(estimate.terms.take(is_usable), residuals, self.errors_)

    def _posterior(self, table: MixtureTable, estimate: Estimate) -> tuple[Array, Array]:
        """Return each row's mean and standard deviation, on the scale of `errors_`."""
        mean = self.errors_.forward(estimate.values)
        if self.refinement_ is None:
            variance = estimate.terms.variance(self.errors_)
        else:
            shift, variance = self.refinement_.predict(estimate.terms, self.errors_)
            mean = mean + shift
        return mean, np.where(np.isfinite(mean), np.sqrt(variance), np.nan)

    def _refined(self, table: MixtureTable) -> tuple[Estimate, Array, Array]:
        """Return the estimate and the posterior, and doubt rows where the two are far apart."""
        estimate = self._judge(table)
        mean, std = self._posterior(table, estimate)
        if self.refinement_ is not None:
            shift = self._quantity.unsafe_sign * (mean - self.errors_.forward(estimate.values))
            prior = np.sqrt(estimate.terms.variance(self.errors_))
            is_far = (shift > _UNSAFE_STDS * prior) | (shift < -_SAFE_STDS * prior)
            doubts = estimate.doubts + RowReasons.where(is_far, DISPUTED())
            estimate = replace(estimate, doubts=doubts)
        return estimate, mean, std

    def _assessment(
        self,
        table: MixtureTable,
        estimate: Estimate,
        mean: Array,
        std: Array,
        wording: Wording | None,
    ) -> pd.DataFrame:
        reach = ndtri((1 + self.coverage) / 2) * std
        interval = Interval(*map(self.errors_.inverse, (mean, mean - reach, mean + reach)))
        reasons = estimate.reasons
        sources = {key: _SOURCE(key, source=text) for key, text in estimate.sources.items()}
        columns = {
            **{name: self._reported(values) for name, values in interval._asdict().items()},
            "in_domain": ~reasons.is_outside,
            "reason": reasons.texts(wording),
            **self._columns(estimate, interval),
            "notes": estimate.all_notes(table).texts(wording),
            "sources": table.reasons_of(sources).texts(wording),
        }
        return pd.DataFrame(columns)

    def _pure_sources(
        self, table: MixtureTable, estimate: Estimate, wording: Wording | None
    ) -> pd.DataFrame:
        sources, remarks = estimate.sources, estimate.remarks
        columns = {
            "value": self._reported(estimate.pure.get(table.compounds).values),
            "source": [sources.get(key, "") for key in table.compounds],
            "note": [remarks[k].text(wording) if k in remarks else "" for k in table.compounds],
        }
        return pd.DataFrame(columns, pd.Index(table.compounds, dtype=object))

    def _predict_unrefined(self, X: MixturesLike) -> Array:
        """Use nothing that was learned from y, not even its pure rows."""
        model = clone(self).fit(X) if self.n_measurements_ else self
        return self._reported(model._judge(model._table(X)).values)

    def _table(self, X: MixturesLike) -> MixtureTable:
        check_is_fitted(self)
        return read_blends(self, X)

    def _judge(self, table: MixtureTable) -> Estimate:
        estimate = self._estimate(table)
        refusals = not_ambient(table) + estimate.refusals
        values = np.where(refusals.is_outside, np.nan, estimate.values)
        return replace(estimate, values=values, refusals=refusals)

    def _reported(self, values: Array) -> Array:
        """Convert from the quantity's own unit to that of y."""
        return self._quantity.write(values, self.unit_)

    def _given_values(self) -> CompoundTable:
        return given_values(self.pure_values, self._quantity)


def given_values(pure_values: ByCompound | None, quantity: Quantity) -> CompoundTable:
    """Check a user's pure values, and convert them to the quantity's own unit."""
    if pure_values is None or (isinstance(pure_values, Sized) and not len(pure_values)):
        return CompoundTable.of_values("pure_values", [], ["value"], np.empty((0, 1)))
    given = pure_value_table(pure_values, by_name=True)
    values = quantity.read(
        given.values[:, 0],
        quantity.unit_of(Target.from_header(given.columns[0])),
        lambda row: ("The pure value of ", Named.of(given.compounds[row])),
    )
    return with_structures(replace_fields(given, columns=("value",), values=values[:, None]))


def _first_reason(estimate: Estimate, rows: Indices) -> str:
    why = estimate.reasons.take(rows[:1]).texts()[0] or "the physics gives it no value"
    return f"first, row {rows[0]}: {why}"
