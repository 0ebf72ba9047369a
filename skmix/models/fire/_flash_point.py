"""The flash point of any liquid blend, with no training data."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from skmix._utils.errors import InputError
from skmix._utils.reasons import ReasonCode, RowReasons
from skmix._utils.records import Record
from skmix._utils.types import Array, ByCompound, Mask, Texts
from skmix._utils.units import KELVIN
from skmix.handbook.unifac import Interactions
from skmix.mixtures import CompoundTable, MixtureTable
from skmix.models.fire import _ghs
from skmix.models.fire._base import FireRegressor
from skmix.models.fire._caveats import Caveats
from skmix.models.fire._equilibrium import HIGHEST_K, LOWEST_K
from skmix.models.fire._estimate import Estimate, Interval
from skmix.models.fire._ingredients import Ingredient, describe_ingredients
from skmix.models.fire._liquid import Liquid, Roots
from skmix.models.fire._pure import GIVEN_UNSAFE, PureValues, with_structures
from skmix.models.fire._quantity import Quantity
from skmix.models.fire._residuals import ErrorModel, ErrorTerms
from skmix.models.fire._rows import not_ambient, reweighted

# The error of the blending law, in kelvin: it grows as the compounds that set the flash point are
# diluted, and with the distance from the ideal rule. Both were chosen on measured binaries.
_DILUTION_STD = 3.2
_NON_IDEAL_SHARE, _NON_IDEAL_CAP_K = 0.5, 6.0
# These rest on no measurement, and only ever make a result less definite.
_STAND_IN_STD = 5.0
_BOILING_MARGIN_K, _ESTIMATED_BOILING_MARGIN_K = 3.0, 20.0

NO_FUEL = ReasonCode(
    "no_fuel", "no flash point predicted, as only water and non-volatiles are listed"
)


class KnownIngredients(Record, frozen=True):
    """What handbooks and the user said of the training compounds at `fit`."""

    compounds: Texts
    ingredients: list[Ingredient]
    interactions: Interactions


@dataclass(frozen=True, kw_only=True)
class _FlashEstimate(Estimate):
    """With what only `assess` needs."""

    liquid: Liquid
    is_ideal: Mask
    caveats: Caveats


class FlashPointRegressor(FireRegressor):
    """Predict the closed-cup flash point of a liquid blend, with or without measurements.

    Liaw's equation, Σ a_i P_i(T) / P_i(T_flash,i) = 1, is solved with activities from modified
    UNIFAC, for one liquid or two. A compound's own flash point is yours, or else the handbooks',
    or else an estimate from its vapour pressure, boiling point or structure.

    `assess` adds the GHS ``category`` of the estimate, ``category_lower`` and ``category_upper`` at
    the two ends of the interval, the ``classification`` that follows from them, and the initial
    ``boiling_point``.

    Parameters
    ----------
    pure_values : dict, Series or DataFrame, default=None
        Flash points by SMILES or by name, in kelvin unless they are named like ``"value (°C)"``. An
        ingredient without a structure, such as white spirit, is modelled as an alkane with it.
    non_volatile : list of str, default=()
        SMILES or names of resins, pigments and the like, which are left out. Repeat units, salts
        and minerals need not be listed.
    coverage : float, default=0.9
        The share of measurements that the interval of `assess` is meant to hold.

    Attributes
    ----------
    unit_ : str
        The unit of all results: the one that y's name states, or else ``"K"``.
    n_measurements_ : int
        The number of measurements that `fit` was given.

    See Also
    --------
    MixtureRegressor : With this as its `baseline`, learns more from many measurements.

    Examples
    --------
    >>> X = [["CCO", "O", 0.1, 0.9], ["CCO", "CCCCCCCC", 0.5, 0.5]]
    >>> result = FlashPointRegressor().fit(X).assess(X)
    >>> result["prediction"].round().tolist(), result["classification"].tolist()
    ([306.0, 276.0], ['category 2 or 3: measure it', 'category 2'])
    """

    target_unit = KELVIN
    _name = "Liaw's equation with UNIFAC"
    _summary = (
        "The flash point follows from the compounds' own flash points and vapour pressures, and "
        "from their activities by modified UNIFAC. A Gaussian process with fixed settings corrects "
        "it towards the measurements."
    )
    _quantity = Quantity("flash point", KELVIN.symbol, LOWEST_K, HIGHEST_K, "flash_point")
    _errors = ErrorModel(laboratory=2.0, noise=1.2)

    non_volatile_: CompoundTable
    known_: KnownIngredients

    def __init__(
        self,
        *,
        pure_values: ByCompound | None = None,
        non_volatile: Iterable[str] = (),
        coverage: float = 0.9,
    ):
        self.pure_values = pure_values
        self.non_volatile = non_volatile
        self.coverage = coverage

    def _remember(self, table: MixtureTable) -> None:
        listed = [self.non_volatile] if isinstance(self.non_volatile, str) else self.non_volatile
        if not isinstance(listed, Iterable):
            raise InputError(f"non_volatile must be a list of SMILES or names, got {listed!r}.")
        declared = CompoundTable.of(dict.fromkeys(listed, 1), "non_volatile", by_name=True)
        self.non_volatile_ = with_structures(declared)
        ingredients = self._describe(table.compounds)
        interactions = Interactions.of(one.groups for one in ingredients)
        self.known_ = KnownIngredients(table.compounds, ingredients, interactions)

    def _describe(self, compounds: Texts) -> list[Ingredient]:
        return describe_ingredients(compounds, self.given_, self.non_volatile_)

    def _liquid(self, table: MixtureTable) -> Liquid:
        """Keep the water and the fuels of each row, as mole fractions."""
        positions = table.positions_in(self.known_.compounds)
        new = iter(self._describe(table.compounds[positions < 0]))
        ingredients = [self.known_.ingredients[k] if k >= 0 else next(new) for k in positions]
        weights = [
            (one.role in ("fuel", "water")) * (one.moles_per_gram if table.basis == "mass" else 1.0)
            for one in ingredients
        ]
        interactions = Interactions.of((i.groups for i in ingredients), self.known_.interactions)
        return Liquid(reweighted(table.fractions, np.array(weights)), ingredients, interactions)

    def _estimate(self, table: MixtureTable) -> Estimate:
        liquid = self._liquid(table)
        described = dict(zip(table.compounds, liquid.ingredients, strict=True))
        remarks = {key: one.remark for key, one in described.items() if one.remark}
        refused = {key: remarks.pop(key) for key, one in described.items() if one.role == "refused"}
        doubted = {
            k: remarks.pop(k) for k, why in list(remarks.items()) if why.code == GIVEN_UNSAFE
        }
        refusals = not_ambient(table) + table.reasons_of(refused)
        has_fuel = liquid.share_of(liquid.each("role") == "fuel") > 0
        refusals += RowReasons.where(~has_fuel & ~refusals.is_outside, NO_FUEL())

        liquid = liquid.only(~refusals.is_outside)
        roots, is_ideal = liquid.flash_points()
        caveats = Caveats.of(table, liquid, roots, is_ideal)
        law_stds = np.nan_to_num(np.hypot(_law_stds(liquid, roots), caveats.stds))
        values = [one.flash.temperature for one in liquid.ingredients]
        pure = PureValues.of(table.compounds, values, liquid.each("std"), liquid.each("source"))
        return _FlashEstimate(
            caveats.values,
            ErrorTerms(table.compounds, liquid.fractions, roots.shares, pure.stds, law_stds),
            pure,
            refusals + caveats.refusals,
            caveats.doubts + table.reasons_of(doubted),
            caveats.notes,
            remarks,
            {key: one.source for key, one in described.items() if one.source},
            liquid=liquid,
            is_ideal=is_ideal,
            caveats=caveats,
        )

    def _columns(self, estimate: Estimate, interval: Interval) -> dict[str, NDArray[Any]]:
        assert isinstance(estimate, _FlashEstimate)
        roots = estimate.liquid.boiling_points(estimate.is_ideal)
        estimated = roots.shares @ estimate.liquid.each("is_boiling_estimated").astype(float)
        margins = _BOILING_MARGIN_K + _ESTIMATED_BOILING_MARGIN_K * estimated
        is_known = ~(estimate.is_ideal & estimate.caveats.is_bounded)
        boiling = np.where(is_known, roots.temperature, np.nan)
        lower = np.where(estimate.caveats.is_bounded, estimate.caveats.bound, interval.lower)
        middle, low, high = (
            _ghs.ranks(flash, boiling, margins)
            for flash in (interval.prediction, lower, interval.upper)
        )
        return {
            "lower": self._reported(lower),
            "category": _ghs.categories(middle),
            "category_lower": _ghs.categories(low),
            "category_upper": _ghs.categories(high),
            "classification": _ghs.classifications(low, high, ~estimate.reasons.is_outside),
            "boiling_point": self._reported(boiling),
        }


def _law_stds(liquid: Liquid, roots: Roots) -> Array:
    dilution = 1 - liquid.fractions.multiply(roots.shares).sum(axis=1)
    # Above the ideal rule the distance is not capped, since an error there is unsafe.
    shift = roots.temperature - roots.ideal
    non_ideal = np.maximum(shift, np.minimum(-shift, _NON_IDEAL_CAP_K))
    stand_ins = roots.shares @ liquid.each("is_stand_in").astype(float)
    return (_DILUTION_STD + _STAND_IN_STD * stand_ins) * dilution + _NON_IDEAL_SHARE * non_ideal
