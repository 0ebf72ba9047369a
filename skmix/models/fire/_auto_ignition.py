"""A screening value for the auto-ignition temperature of a blend."""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csr_array
from scipy.special import ndtri

from skmix._utils.reasons import Reason, ReasonCode, RowReasons
from skmix._utils.types import Array, ByCompound, Indices, Texts
from skmix._utils.units import CELSIUS, KELVIN
from skmix.compounds import has_molar_mass, has_structure, name_of_id
from skmix.handbook.hazards import HALOGENATED, atom_counts, halogen_count, hazards, oxygen_demand
from skmix.handbook.ignition import handbook_auto_ignition, temperature_classes
from skmix.handbook.limits import nitrogen_equivalents
from skmix.handbook.standards import TITLES
from skmix.mixtures import MixtureTable
from skmix.models.fire import _gases
from skmix.models.fire._base import FireRegressor
from skmix.models.fire._estimate import Estimate, Interval
from skmix.models.fire._isomers import worst_isomers
from skmix.models.fire._pure import (
    GIVEN,
    GIVEN_UNSAFE,
    STRUCTURE,
    PureValues,
    first_known,
)
from skmix.models.fire._quantity import Quantity
from skmix.models.fire._residuals import ErrorModel, ErrorTerms, Refinement
from skmix.models.fire._rows import in_moles, reweighted
from skmix.models.fire._structure import AUTO_IGNITION

NO_VALUE = ReasonCode(
    "no_auto_ignition", "no auto-ignition temperature is known for {compound}: give one ({option})"
)
NO_FUEL = ReasonCode("no_fuel", "the blend holds no fuel")
SCREENING = ReasonCode(
    "screening_value",
    "this is a screening value, the lowest of the components: it was tested on no blend, and a "
    "blend can ignite below all its components",
)
ESTIMATED = ReasonCode(
    "estimated_auto_ignition",
    "the value of {compound} is only an estimate (standard error {std:.0f} K), so no temperature "
    "class is given",
)
LOWER_ELSEWHERE = ReasonCode("lower_elsewhere", "{source} gives {gap:.0f} K less for {compound}")

# In kelvin. Two compilations differ by about 25 K on average.
_HANDBOOK_STD = 25.0
_GIVEN_STD = 5.0
_DOUBTED_STDS = 3.0
# Guesses, since no blends are public: the law's error for an even blend of two like fuels, for
# a blend that is nearly all inert, and per kelvin by which the pure values are spread.
_BLENDING_STD = 15.0
_DILUTION_STD = 50.0
_SPREAD_STD = 0.3
# The laws to choose from, as their bend c in 1/K: from nearly the lowest value, through the linear
# rule, to nearly the highest.
_BENDS = np.array([0.3, 0.1, 0.05, 0.03, 0.02, 0.01, 0.005, 1e-6, -0.005, -0.01, -0.02, -0.05])
_MOST_ROWS_FOR_BEND = 400


class _Blends(NamedTuple):
    """Mole fractions among the fuels of each row, and each stored fraction's pure value."""

    fuels: csr_array
    values: Array

    @property
    def rows(self) -> Indices:
        return np.repeat(np.arange(self.fuels.shape[0]), np.diff(self.fuels.indptr))

    def mean(self, values: Array) -> Array:
        return np.bincount(self.rows, self.fuels.data * values, self.fuels.shape[0]).astype(float)

    def extreme(self, function: np.ufunc) -> Array:
        found = np.full(self.fuels.shape[0], np.nan)
        function.at(found, self.rows, self.values)
        return found

    def blend(self, bend: float | None) -> tuple[Array, csr_array]:
        """Return T = −ln(Σ x exp(−c Tᵢ))/c and its derivatives by Tᵢ; without c, the lowest Tᵢ."""
        lowest = self.extreme(np.fmin)
        excess = self.values - lowest[self.rows]
        weights = 1.0 * (excess == 0) if bend is None else np.exp(-bend * excess)
        total, shares = self.mean(weights), self.fuels.copy()
        shares.data = np.nan_to_num(shares.data * weights / total[self.rows])
        return lowest if bend is None else lowest - np.log(total) / bend, shares


class AutoIgnitionRegressor(FireRegressor):
    """Screen the auto-ignition temperature of a blend, or learn it from your own measurements.

    Without `y`, the prediction is the lowest value of any component, in kelvin. It is neither an
    estimate of known accuracy nor a guaranteed bound, because no measurements of blends are public.
    The interval then only spans the components' own values, with their errors. Water, inert
    gases and minerals are ignored.

    With `y`, the model chooses a law between the lowest value and the linear rule or beyond,
    T = −ln(Σ x exp(−c Tᵢ))/c, and a Gaussian process learns what that law misses.

    `assess` adds ``lowest_component`` and ``temperature_class``: T1 to T6, or ``""`` if any
    component's value is an estimate. `pure_sources` lists each component's value.

    Parameters
    ----------
    pure_values : dict, Series or DataFrame, default=None
        Your own values, by SMILES or by the name of an ingredient without a structure. They are in
        kelvin, unless they are named like ``"AIT (°C)"``.
    coverage : float, default=0.9
        The share of measurements that the intervals of `assess` are meant to hold.

    Attributes
    ----------
    bend_ : float or None
        c in 1/K, if any blend was measured. Zero is the linear rule.

    See Also
    --------
    FlashPointRegressor : The flash point of the same blend.
    MixtureRegressor : With this as its `baseline`, learns more from many measurements.

    Examples
    --------
    >>> X = [["Cc1ccccc1", "CCCCCCC", 0.9, 0.1]]
    >>> columns = ["prediction", "lowest_component", "temperature_class"]
    >>> AutoIgnitionRegressor().fit(X).assess(X)[columns]
       prediction lowest_component temperature_class
    0      477.15          CCCCCCC                T3
    """

    target_unit = KELVIN
    _name = "lowest auto-ignition temperature"
    _summary = (
        "It starts from the lowest auto-ignition temperature of any component. From measured "
        "blends it learns how far the others raise it, and a Gaussian process learns the rest."
    )
    _quantity = Quantity("auto-ignition temperature", "K", 290, 1300, "auto_ignition")
    _errors = ErrorModel(laboratory=10.0, noise=8.0)

    pure_: PureValues
    inerts_: list[str]
    bend_: float | None

    def __init__(self, *, pure_values: ByCompound | None = None, coverage: float = 0.9):
        self.pure_values = pure_values
        self.coverage = coverage

    def _remember(self, table: MixtureTable) -> None:
        self.pure_, self.inerts_, self.bend_ = PureValues.of([]), [*nitrogen_equivalents()], None
        self.pure_ = self._pure_values(table.compounds)

    def _roles(self, compounds: Texts) -> dict[str, str]:
        minerals = dict.fromkeys(filter(_is_burnt_out, compounds), "does not burn")
        return minerals | _gases.roles_of(compounds, self.inerts_)

    def _pure_values(self, compounds: Texts) -> PureValues:
        roles = self._roles(compounds)

        return first_known(
            compounds[~np.isin(compounds, list(roles))],
            lambda fuels: PureValues.given(self.given_, fuels, _GIVEN_STD),
            self.pure_.get,
            _listed_or_estimated,
            lambda fuels: worst_isomers(fuels, _listed_or_estimated, np.argmin),
        ).get(compounds)

    def _estimate(self, table: MixtureTable) -> Estimate:
        compounds, roles = table.compounds, self._roles(table.compounds)
        pure, is_fuel = self._pure_values(compounds), ~np.isin(compounds, list(roles))
        refused = {
            key: NO_VALUE(key, option=_gases.OWN_VALUES)
            for key in compounds[is_fuel & np.isnan(pure.values)]
        }
        refused |= {
            k: why for k, why in hazards(compounds[is_fuel]).items() if why.code != HALOGENATED
        }
        moles = in_moles(table)
        fuels = reweighted(moles.fractions, is_fuel.astype(float))
        blends, n_fuels = _Blends(fuels, pure.values[fuels.indices]), np.diff(fuels.indptr)
        with np.errstate(divide="ignore", invalid="ignore"):
            values, shares = blends.blend(self.bend_)
        lowest, highest = blends.extreme(np.fmin), blends.extreme(np.fmax)
        spread = np.sqrt(
            blends.mean((blends.values - blends.mean(blends.values)[blends.rows]) ** 2)
        )
        law_stds = (
            _BLENDING_STD * 2 * (1 - fuels.power(2).sum(axis=1))
            + _SPREAD_STD * np.sqrt(spread * (highest - lowest))
            + _DILUTION_STD * (moles.fractions @ (1.0 - is_fuel))
        )
        is_lowest = blends.values == lowest[blends.rows]
        component = np.full(len(table), "", dtype=object)
        component[blends.rows[is_lowest]] = _labels(compounds)[fuels.indices[is_lowest]]
        reach = ndtri((1 + self.coverage) / 2) * np.hypot(pure.stds, self.errors_.laboratory)
        refusals = table.reasons_of(refused) + _gases.too_much_oxygen(moles)
        refusals += RowReasons.where(n_fuels == 0, NO_FUEL())
        is_screened = ~table.is_pure & (self.bend_ is None)
        return Estimate(
            values,
            ErrorTerms(compounds, moles.fractions, shares, pure.stds, np.nan_to_num(law_stds)),
            pure,
            refusals,
            doubts=table.reasons_of(_far_too_high(pure)),
            notes=RowReasons.where(is_screened & ~refusals.is_outside, SCREENING()),
            remarks=_remarks(pure),
            roles=roles,
            extras={
                "is_blend": n_fuels > 1,
                "lowest": np.where(
                    table.holds(compounds[pure.sources == STRUCTURE]), np.nan, lowest
                ),
                "component": component,
                "floor": _Blends(fuels, (pure.values - reach)[fuels.indices]).extreme(np.fmin),
                "ceiling": _Blends(fuels, (pure.values + reach)[fuels.indices]).extreme(np.fmax),
            },
        )

    def _refine(self, table: MixtureTable, estimate: Estimate, measured: Array) -> None:
        """Choose the law under which the measurements are most likely, then learn its residuals."""
        rows = np.flatnonzero(np.isfinite(estimate.values))
        if estimate.extras["is_blend"][rows].any():
            rows = rows[:: 1 + len(rows) // _MOST_ROWS_FOR_BEND]
            sample = table.take(rows)
            misfits = [self._misfit(sample, measured[rows], bend) for bend in _BENDS]
            self.bend_ = float(_BENDS[np.argmin(misfits)])
            estimate = self._judge(table)
        super()._refine(table, estimate, measured)

    def _misfit(self, table: MixtureTable, measured: Array, bend: float) -> float:
        """Return the negative log marginal likelihood of a law, up to a constant."""
        self.bend_ = bend
        estimate = self._estimate(table)
        residuals = measured - estimate.values
        process = Refinement.fit(estimate.terms, residuals, self.errors_)
        return residuals @ process.weights / 2 + np.log(process.factor.diagonal()).sum()

    def _columns(self, estimate: Estimate, interval: Interval) -> dict[str, NDArray[Any]]:
        extras, is_refused = estimate.extras, estimate.refusals.is_outside
        lowest = np.where(estimate.reasons.is_outside, np.nan, extras["lowest"])
        columns = {
            "lowest_component": np.where(is_refused, "", extras["component"]),
            # A prediction can make the class stricter than that of the components, never milder.
            "temperature_class": temperature_classes(np.minimum(lowest, interval.prediction)),
        }
        if self.bend_ is None:
            columns["lower"] = self._reported(np.minimum(interval.lower, extras["floor"]))
            columns["upper"] = self._reported(np.maximum(interval.upper, extras["ceiling"]))
        return columns


def _is_burnt_out(compound: str) -> bool:
    """Whether it is an oxide, halide or salt with nothing left to burn, as a pigment is."""
    if not has_molar_mass(compound) or hazards([compound]):
        return False
    is_oxidised = atom_counts(compound)["O"] + halogen_count(compound) > 0
    return is_oxidised and oxygen_demand(compound) <= 0


def _listed(compounds: Texts) -> PureValues:
    structures = list(filter(has_molar_mass, compounds))
    found = [handbook_auto_ignition(smiles) for smiles in structures]
    stds = [max(_HANDBOOK_STD, own.value - own.lowest) for own in found]
    values, sources = [own.value for own in found], [own.source for own in found]
    return PureValues.of(structures, values, stds, sources).get(compounds)


def _listed_or_estimated(compounds: Texts) -> PureValues:
    return first_known(compounds, _listed, AUTO_IGNITION)


def _far_too_high(pure: PureValues) -> dict[str, Reason]:
    """Catch a user's value that is in °F or kelvin, but is named as °C."""
    given = pure.get(pure.compounds[pure.sources == GIVEN])
    listed = first_known(
        given.compounds, _listed, lambda names: worst_isomers(names, _listed, np.argmin)
    )
    is_far = given.values > listed.values + _DOUBTED_STDS * listed.stds
    return {
        key: GIVEN_UNSAFE(key, expected=round(value - CELSIUS.offset), unit=CELSIUS.symbol)
        for key, value in zip(given.compounds[is_far], listed.values[is_far], strict=True)
    }


def _remarks(pure: PureValues) -> dict[str, Reason]:
    estimated = pure.get(pure.compounds[pure.sources == STRUCTURE])
    stds = zip(estimated.compounds, estimated.stds.tolist(), strict=True)
    remarks = {key: ESTIMATED(key, std=std) for key, std in stds}
    for key in pure.compounds[np.isin(pure.sources, list(TITLES.values()))]:
        listed = handbook_auto_ignition(key)
        if (gap := listed.value - listed.lowest) > _HANDBOOK_STD:
            remarks[key] = LOWER_ELSEWHERE(key, source=listed.lowest_source, gap=gap)
    return remarks


def _labels(compounds: Texts) -> Texts:
    return np.array([k if has_structure(k) else name_of_id(k) for k in compounds], dtype=object)
