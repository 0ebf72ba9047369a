"""The blends that a user could make, as the user states them."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import KW_ONLY, dataclass
from typing import TypeAlias

from skmix._utils.types import Basis

Compounds: TypeAlias = Iterable[str] | Mapping[str, str | None]
Bounds: TypeAlias = Mapping[str | tuple[str, ...], tuple[float | None, float | None]]
Conditions: TypeAlias = Mapping[str, float | str | Sequence[float | str] | None]


@dataclass(frozen=True)
class BlendSpace:
    """The blends to choose from: ingredients, amounts and conditions.

    What is left open follows the rows that the model was trained on.

    Parameters
    ----------
    compounds : list of SMILES, or dict of names to SMILES, default=None
        The candidates; None is those of training. Other arguments may call them by name or by
        SMILES. An ingredient that the model knows by name alone is given by that name, and a new
        one without a structure as ``{"Resin A": None}``.
    bounds : dict, default=None
        The lowest and highest fraction of a compound, or of a tuple of compounds together; None is
        no bound. A compound with a lowest fraction above 0 is in every blend.
    n_components : int or list of int, default=None
        ``(2, 3)`` is binary and ternary blends, and 1 the pure compounds. The balance counts. None
        is the numbers that are usual in training or, with no model, all the candidates.
    step : float, default=None
        The spacing of amounts, as a fraction. None is 0.05, or finer where a formulation's
        ingredients have narrow ranges.
    basis : {"mole", "mass", "liquid_volume", "gas_volume"}, default=None
        What bounds, step and recipes are fractions of. None is moles, or mass if a molar mass is
        unknown.
    densities : dict, default=None
        In g/mL, for every candidate if `basis` is ``"liquid_volume"``.
    conditions : dict, default=None
        For each condition, category and solute of the model: a value, a list of values to choose
        from, a tuple ``(lowest, highest)`` to search, or None for what training had. A
        temperature or pressure may be in another unit.
    prices : dict, default=None
        The price of each candidate per unit of mass. A blend's ``"cost"`` is in the same unit.
    balance : str, default=None
        The candidate, such as water, that is in every blend and makes up the rest.

    See Also
    --------
    design_blends : Finds the best blends of a space.
    suggest_experiments : Finds those most worth measuring.

    Examples
    --------
    >>> from skmix import suggest_experiments
    >>> space = BlendSpace({"ethanol": "CCO", "water": "O"}, bounds={"ethanol": (0.1, 0.5)})
    >>> sorted(suggest_experiments(None, space, n=3)["mole_fraction_1"])
    [0.1, 0.3, 0.5]
    """

    compounds: Compounds | None = None
    _: KW_ONLY
    bounds: Bounds | None = None
    n_components: int | Iterable[int] | None = None
    step: float | None = None
    basis: Basis | None = None
    densities: Mapping[str, float] | None = None
    conditions: Conditions | None = None
    prices: Mapping[str, float] | None = None
    balance: str | None = None
