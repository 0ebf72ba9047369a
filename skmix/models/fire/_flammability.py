"""Whether a gas is flammable in air, and between which limits."""

from typing import Any, Literal

import numpy as np
import pandas as pd
from msgspec.structs import replace
from numpy.typing import NDArray

from skmix._utils.errors import InputError
from skmix._utils.parameters import check_choice
from skmix._utils.types import Array, ByCompound
from skmix._utils.wording import Named, Wording
from skmix.compounds import has_molar_mass
from skmix.handbook import cas_number
from skmix.handbook.limits import Side, critical_contents, handbook_limit, nitrogen_equivalents
from skmix.mixtures import CompoundTable, MixturesLike, MixtureTable
from skmix.models.fire._base import FireRegressor
from skmix.models.fire._estimate import Estimate, Interval
from skmix.models.fire._gas_physics import GasConstants, GasPhysics, LawErrors
from skmix.models.fire._own_limits import SIDES, own_limits, quantity
from skmix.models.fire._pure import PureValues
from skmix.models.fire._quantity import Quantity
from skmix.models.fire._residuals import ErrorModel
from skmix.models.fire._rows import not_ambient

# Of ln(limit). They were set with the measurements that benchmarks/gas_limits.py scores in view.
# IEC's ranges are wider than most laboratories find, so its error is the larger.
_LABORATORY_STDS = {"iec": 0.13, "nfpa": 0.07}
_NOISE_STDS: dict[Side, float] = {"lower": 0.015, "upper": 0.025}
_LAW_ERRORS: dict[Side, LawErrors] = {
    "lower": LawErrors(blending=0.03, halogens=0.08, dilution=0.04, cooling=0.7),
    "upper": LawErrors(blending=0.08, halogens=0.08, dilution=0.06, cooling=0.5),
}
# A measured gas that the standard calls not flammable ends up this far inside the flammable ones.
_MEASURED_MARGIN = 0.9
_OTHER: dict[Side, Side] = {"lower": "upper", "upper": "lower"}
_ABBREVIATIONS: dict[Side, str] = {"lower": "lfl", "upper": "ufl"}
_WHOLE_GAS = "The limit for the whole gas counts its inerts too; that for the fuel alone does not."
_CAUTIONS = (
    "The limits hold in air at room temperature and pressure; heat, pressure and extra oxygen "
    "widen them. For a liquid blend, give the composition of its vapour.",
    "No estimate replaces a measurement for a safety decision.",
)


class FlammabilityLimitRegressor(FireRegressor):
    """Say whether a gas can burn in air, and predict a flammability limit, with no training data.

    The fuels' limits are blended by Le Chatelier's rule. Inert gases are recognised, and ISO 10156
    gives the verdict and the lower limit with them. Limits are in vol% of the whole gas in air.

    A gas that is not flammable has no limits: `predict` gives NaN, and `assess` gives
    ``flammable=False`` inside the domain. A gas that cannot be judged is outside the domain, with a
    reason, and its ``flammable`` is missing. `assess` also has ``fuel_only``, the same limit of the
    fuels without the inerts, and ``limiting_oxygen``, a lower bound in vol% on the oxygen that they
    need.

    Parameters
    ----------
    limit : {"lower", "upper"}, default="lower"
    pure_values : dict, Series or DataFrame, default=None
        Your own limits in vol%, by SMILES or by the name of a fuel without a structure. They go
        before the handbooks'. Plain values are of `limit`. For both limits, give pairs
        ``(lower, upper)``, or columns named like ``LFL`` and ``UFL``.
    source : {"iec", "nfpa"}, default="iec"
        The handbook to try first: IEC 60079-20-1, whose ranges are usually the wider, or NFPA 497.
    coverage : float, default=0.9
        The share of measurements that the intervals of `assess` should hold.

    See Also
    --------
    skmix.plots.FlammabilityDisplay : Draws the whole flammable range.
    BlendingRuleRegressor : Le Chatelier's rule on your own values alone.

    References
    ----------
    ISO 10156:2017, as set out by V. Schroeder (BAM), "Calculation of Flammability and Lower
    Flammability Limits of Gas Mixtures for Classification Purposes", 2016.

    Examples
    --------
    >>> X = [["C", "O=C=O", 0.4, 0.6], ["C", "O=C=O", 0.1, 0.9]]
    >>> FlammabilityLimitRegressor().fit(X).assess(X)[["prediction", "flammable"]].round(2)
       prediction  flammable
    0       11.38       True
    1         NaN      False
    """

    _name = "Le Chatelier's rule with ISO 10156"
    _summary = (
        "The limits of the pure fuels are blended by Le Chatelier's rule, and corrected for inert "
        "gases with the coefficients of ISO 10156. A Gaussian process learns what that misses."
    )

    other_given_: CompoundTable
    constants_: GasConstants

    def __init__(
        self,
        limit: Literal["lower", "upper"] = "lower",
        *,
        pure_values: ByCompound | None = None,
        source: Literal["iec", "nfpa"] = "iec",
        coverage: float = 0.9,
    ):
        self.limit = limit
        self.pure_values = pure_values
        self.source = source
        self.coverage = coverage

    def limits(self, X: MixturesLike) -> pd.DataFrame:
        """Predict both limits. Measurements refine only the one that was measured.

        Parameters
        ----------
        X : table of mixtures
            The gases. Mole fractions are volume fractions.

        Returns
        -------
        DataFrame
            ``lfl`` and ``ufl`` of each row, in vol%. NaN where `assess` has no prediction.
        """
        table = self._table(X)
        other = self._physics.estimate(table, _OTHER[self.limit])
        is_refused = (other.refusals + not_ambient(table)).is_outside
        found = {
            self.limit: self.predict(table),
            _OTHER[self.limit]: np.where(is_refused, np.nan, other.values),
        }
        index = X.index if isinstance(X, pd.DataFrame) else None
        return pd.DataFrame({_ABBREVIATIONS[side]: found[side] for side in SIDES}, index)

    def components(self, X: MixturesLike) -> pd.DataFrame:
        """List each component of `X` as it was understood.

        Parameters
        ----------
        X : table of mixtures
            The gases. Mole fractions are volume fractions.

        Returns
        -------
        DataFrame
            Indexed by compound: ``cas``, ``inert``, the handbook's own name for it as ``entry``,
            and ``lfl`` and ``ufl`` in vol%, each with its source.
        """
        compounds = self._table(X).compounds
        is_listed = self._physics.is_fuel(compounds) & [has_molar_mass(key) for key in compounds]
        is_listed &= ~self._physics.given["lower"].has(compounds)
        columns: dict[str, Any] = {
            "cas": [cas_number(key) if has_molar_mass(key) else None for key in compounds],
            "inert": [key in self.constants_.equivalents for key in compounds],
            "entry": [
                (handbook_limit(key, "lower", self.source).entry or None) if listed else None
                for key, listed in zip(compounds, is_listed, strict=True)
            ],
        }
        for side, name in _ABBREVIATIONS.items():
            limits = self._physics.limits(compounds, side)
            columns |= {name: limits.values, f"{name}_source": limits.sources}
        frame = pd.DataFrame(columns, pd.Index(compounds, dtype=object), dtype=object)
        return frame.astype({"inert": bool, "lfl": float, "ufl": float})

    def notes(self, X: MixturesLike, *, wording: Wording | None = None) -> list[list[str]]:
        """Say what a reader of both limits must know.

        Parameters
        ----------
        X : table of mixtures
            The gases. Mole fractions are volume fractions.
        wording : Wording, default=None
            As in `assess`.

        Returns
        -------
        list of list of str
            Whole sentences for each row. The last two are the same for every gas.
        """
        table = self._table(X)
        lower, upper = (self._physics.estimate(table, side) for side in SIDES)
        notes = lower.all_notes(table) + table.reasons_of(upper.remarks)
        is_diluted = table.holds(list(lower.roles)) & lower.extras["burns"]
        texts = [[_sentence(note.text(wording)) for note in own] for own in notes.distinct]
        return [
            texts[k] + [_WHOLE_GAS] * diluted + [*_CAUTIONS]
            for k, diluted in zip(notes.ids.tolist(), is_diluted.tolist(), strict=True)
        ]

    @property
    def _quantity(self) -> Quantity:  # type: ignore[override]
        return quantity(self._side)

    @property
    def _errors(self) -> ErrorModel:  # type: ignore[override]
        laboratory = _LABORATORY_STDS[check_choice("source", self.source, _LABORATORY_STDS)]
        return ErrorModel(laboratory, _NOISE_STDS[self._side], is_logarithmic=True)

    @property
    def _side(self) -> Side:
        check_choice("limit", self.limit, SIDES)
        return self.limit

    @property
    def _physics(self) -> GasPhysics:
        given = {self.limit: self.given_, _OTHER[self.limit]: self.other_given_}
        return GasPhysics(self.constants_, given)

    def _given_values(self) -> CompoundTable:
        given = own_limits(self.pure_values, self.limit)
        self.other_given_ = given[_OTHER[self.limit]]
        return given[self.limit]

    def _remember(self, table: MixtureTable) -> None:
        critical = critical_contents()
        self.constants_ = GasConstants(
            self.source,
            dict.fromkeys(SIDES, PureValues.of([])),
            dict(nitrogen_equivalents()),
            CompoundTable.of_values("Tci", critical.index, critical.columns, critical.to_numpy()),
            _LAW_ERRORS,
        )
        for given in self._physics.given.values():
            if (wrong := given.compounds[~self._physics.is_fuel(given.compounds)]).size:
                raise InputError(Named.of(wrong), " does not burn, so it cannot have a limit.")
        listed = {
            side: self._physics.limits(
                table.compounds, side, may_estimate=side in ("lower", self.limit)
            )
            for side in SIDES
        }
        self.constants_ = replace(self.constants_, listed=listed)

    def _estimate(self, table: MixtureTable) -> Estimate:
        return self._physics.estimate(table, self.limit)

    def _refine(self, table: MixtureTable, estimate: Estimate, measured: Array) -> None:
        """A gas with a measured limit burns, whatever the standard says."""
        margins = estimate.extras["margin"]
        is_contradicted = ~estimate.refusals.is_outside & ~estimate.extras["burns"] & (margins > 0)
        if is_contradicted.any():
            share = _MEASURED_MARGIN * float(margins[is_contradicted].min())
            self.constants_ = replace(self.constants_, ballast_share=share)
            estimate = self._judge(table)
        super()._refine(table, estimate, measured)

    def _posterior(self, table: MixtureTable, estimate: Estimate) -> tuple[Array, Array]:
        mean, std = super()._posterior(table, estimate)
        return np.minimum(mean, np.log(100)), std

    def _reported(self, values: Array) -> Array:
        return values.round(12)  # so that 4.4 comes back from its logarithm as 4.4

    def _columns(self, estimate: Estimate, interval: Interval) -> dict[str, NDArray[Any]]:
        extras = estimate.extras
        is_refused = estimate.refusals.is_outside
        highest = interval.upper
        if self.limit == "upper":
            highest = np.where(extras["may_decompose"] & np.isfinite(highest), 100, highest)
        return {
            "upper": np.minimum(highest, 100),
            "flammable": pd.arrays.BooleanArray(extras["burns"], is_refused),
            "fuel_only": np.where(is_refused, np.nan, extras["fuel_only"]),
            "limiting_oxygen": np.where(is_refused, np.nan, extras["limiting_oxygen"]),
        }


def _sentence(text: str) -> str:
    """Every note begins with a plain word or a source, never with a compound."""
    return f"{text[0].upper()}{text[1:]}."
