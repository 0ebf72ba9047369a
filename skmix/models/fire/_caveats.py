"""Where a root of Liaw's equation is no flash point, or a doubtful one."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Self

import numpy as np
from rdkit import Chem

from skmix._utils.numbers import STDS_OF_90_PERCENT
from skmix._utils.reasons import Reason, ReasonCode, RowReasons
from skmix._utils.types import Array, Mask
from skmix.handbook.hazards import atom_counts
from skmix.mixtures import MixtureTable
from skmix.models.fire._ingredients import Ingredient
from skmix.models.fire._liquid import Liquid, Roots
from skmix.models.fire._rows import only_where

BOILS_FIRST = ReasonCode(
    "boils_first", "no flash point predicted below boiling, which is no proof that it cannot burn"
)
NO_ROOT = ReasonCode("no_root", "Liaw's equation has no solution for it")
NO_GROUPS = ReasonCode("no_groups", "UNIFAC cannot describe {compound}")
IDEAL = ReasonCode("ideal", "the blend is taken as ideal, and may flash far lower")
ONLY_BOUND = ReasonCode("only_bound", "with water, only a lower end can be given")
SALTED = ReasonCode(
    "salted", "salts or sugars in water can drive the solvent out, so there is no lower end"
)
TRACE = ReasonCode(
    "insoluble_trace", "a trace that hardly dissolves in water may make it flash far lower"
)
MAY_SPLIT = ReasonCode("may_split", "it may split into two liquids, which is allowed for")
COMPLETED = ReasonCode("completed", "some UNIFAC parameters are predicted ones (UNIFAC 2.0)")
ALL_SOLID = ReasonCode("all_solid", "it may be solid at 20 °C, and the categories are for liquids")
LEFT_OUT = ReasonCode("left_out", "non-volatiles are left out, and the rest is scaled to 100 %")
MAY_REACT = ReasonCode("may_react", "it holds {first} and {second}, which may react")

_ACID = "[OX2H][$([CX3]=O),$(S=O),$(P=O)]"
_AMINE = "[NX3;!$(N-[!#6;!#1]);!$(N-[#6]=,#[O,N,S]);!$(N=*)]"
_PROTIC = "[OX2H,OH2,NX3H2,NX3H,SX2H]"
_REACTIONS = [
    ("an acid", _ACID, "an amine", f"[$({_AMINE}),nX2]"),
    ("an epoxide", "C1OC1", "an amine or an acid", f"[$({_AMINE}),$({_ACID})]"),
    ("an aldehyde", "[CX3H](=O)[#6]", "an amine", f"[$({_AMINE});!H0]"),
    (
        "an isocyanate, anhydride, acid halide or reactive silane",
        "[$(N=C=O),$(O(C=O)C=O),$([F,Cl,Br][C,S,P]=O),$([Si][Cl,NX3]),$([Si]O[#6])]",
        "water, an alcohol or an amine",
        _PROTIC,
    ),
]
# Less of either partner, as a mole fraction, changes too little of the liquid to matter.
_REACTING_SHARE = 0.005
_HYDROXYL, _SUGAR_HYDROXYLS = Chem.MolFromSmarts("[OX2H][CX4]"), 4
_AQUEOUS_SHARE = 0.1
# Errors in kelvin that rest on no measurement. A ratio is a mass per mass of water.
_SOLIDS_STD_PER_RATIO, _DOUBTED_STD = 30.0, 10.0
_SALTING_RATIO = 0.02
_DOUBTFUL_TRACE_K = 10.0
# No measured blend flashed more than 9.5 K under its most flammable component.
_BELOW_LOWEST_K = 10.0


@dataclass(frozen=True)
class Caveats:
    """What to make of each row's root.

    Attributes
    ----------
    values : ndarray
        The flash points to report.
    stds : ndarray
        The error that the doubts add.
    bound, is_bounded : ndarray
        Where `is_bounded`, the interval's lower end is `bound`, which may be NaN.
    refusals, doubts, notes : RowReasons
    """

    values: Array
    stds: Array
    bound: Array
    is_bounded: Mask
    refusals: RowReasons
    doubts: RowReasons
    notes: RowReasons

    @classmethod
    def of(cls, table: MixtureTable, liquid: Liquid, roots: Roots, is_ideal: Mask) -> Self:
        role, sizes = liquid.each("role"), np.diff(liquid.fractions.indptr)
        is_guess = is_ideal & (sizes > 1)
        only_bound = is_guess & (liquid.share_of(role == "water") > 0)
        has_failed = (sizes > 0) & np.isnan(roots.temperature) & ~roots.is_boiling
        refusals = (
            RowReasons.where(only_bound, ONLY_BOUND())
            + RowReasons.where(roots.is_boiling & ~only_bound, BOILS_FIRST())
            + RowReasons.where(has_failed & ~only_bound, NO_ROOT())
        )

        doubts = RowReasons.none(len(table))
        for reacts, reason in _reactions(liquid):
            doubts += RowReasons.where(reacts, reason)
        # An attraction that UNIFAC finds between reactants is no reason to expect a higher value.
        values = np.fmin(roots.temperature, np.where(doubts.is_outside, roots.ideal, np.nan))
        solids, solutes = _solids_in_water(table, liquid)
        is_salted, shortfall = solutes > _SALTING_RATIO, roots.temperature - roots.cautious
        doubts += RowReasons.where(is_salted, SALTED())
        doubts += RowReasons.where(shortfall > _DOUBTFUL_TRACE_K, TRACE())
        ungrouped = table.compounds[liquid.lacks_groups & (role == "fuel")]
        held = table.reasons_of({key: NO_GROUPS(key) for key in ungrouped})
        doubts += only_where(is_guess, held)
        doubts += RowReasons.where(is_guess & ~only_bound, IDEAL())

        # A stand-in may be unlike the real liquid, which may then flash as if it were undiluted.
        shortfall = np.fmax(
            shortfall, values - liquid.lowest_flash_points(liquid.each("is_stand_in"))
        )
        bound = liquid.lowest_flash_points(role == "fuel") - _BELOW_LOWEST_K
        stds = np.maximum(
            np.where(is_guess, values - bound, shortfall) / STDS_OF_90_PERCENT,
            np.minimum(
                _SOLIDS_STD_PER_RATIO * solids + _DOUBTED_STD * doubts.is_outside, _DOUBTED_STD
            ),
        )
        bound[is_salted] = np.nan
        notes = _notes(table, liquid, roots)
        return cls(values, stds, bound, only_bound | is_salted, refusals, doubts, notes)


def _notes(table: MixtureTable, liquid: Liquid, roots: Roots) -> RowReasons:
    is_judged = np.diff(liquid.fractions.indptr) > 0
    has_solids = table.holds(table.compounds[liquid.each("role") == "non_volatile"].tolist())
    return (
        RowReasons.where(roots.is_split, MAY_SPLIT())
        + RowReasons.where(roots.is_completed, COMPLETED())
        + RowReasons.where(
            is_judged & (liquid.share_of(~liquid.each("is_solid")) == 0), ALL_SOLID()
        )
        + RowReasons.where(is_judged & has_solids, LEFT_OUT())
    )


def _reactions(liquid: Liquid) -> Iterator[tuple[Mask, Reason]]:
    """For each kind of reaction, mark the rows in which different ingredients could undergo it."""
    molecules = [Chem.MolFromSmiles(one.structure) for one in liquid.ingredients]
    for first, first_pattern, second, second_pattern in _REACTIONS:
        is_first, is_second = (
            np.array([molecule.HasSubstructMatch(query) for molecule in molecules])
            for query in map(Chem.MolFromSmarts, (first_pattern, second_pattern))
        )
        if is_first.any():
            shares = np.minimum(liquid.share_of(is_first), liquid.share_of(is_second & ~is_first))
            yield shares > _REACTING_SHARE, MAY_REACT(first=first, second=second)


def _solids_in_water(table: MixtureTable, liquid: Liquid) -> tuple[Array, Array]:
    """Return the mass of all non-volatiles, and of salts and sugars, per mass of water.

    Both are 0 in a row whose liquid has little water.
    """
    role = liquid.each("role")
    grams = 1 / liquid.each("moles_per_gram") if table.basis == "mole" else np.ones(len(role))
    is_aqueous = liquid.share_of(role == "water") > _AQUEOUS_SHARE
    water = np.where(is_aqueous, table.fractions @ (grams * (role == "water")), np.inf)
    is_left_out = role == "non_volatile"
    dissolves = np.array([_is_salt_or_sugar(one) for one in liquid.ingredients])
    solids, solutes = (table.fractions @ (grams * marks) for marks in (is_left_out, dissolves))
    return solids / water, solutes / water


def _is_salt_or_sugar(ingredient: Ingredient) -> bool:
    if ingredient.role == "non_volatile":  # of these, only elements and oxides surely stay solid
        return len(atom_counts(ingredient.structure).keys() - {"O"}) > 1
    hydroxyls = Chem.MolFromSmiles(ingredient.structure).GetSubstructMatches(_HYDROXYL)
    return len(hydroxyls) >= _SUGAR_HYDROXYLS
