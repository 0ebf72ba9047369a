"""Find the blends that best meet a goal."""

import warnings
from collections.abc import Iterable, Mapping
from dataclasses import replace
from typing import Any

import pandas as pd

from skmix._utils.errors import InputError
from skmix._utils.parameters import check_count
from skmix._utils.types import Basis, RandomState
from skmix._utils.wording import Option, Wording
from skmix.design._goal import Goal, GoalLike, Limit
from skmix.design._grid import Grid
from skmix.design._judge import Judge
from skmix.design._layout import for_goal, lay_out, with_usual_amounts
from skmix.design._models import ModelLike, Models
from skmix.design._outlook import Outlook
from skmix.design._results import NoBlendWarning, column_of, described
from skmix.design._search import Search
from skmix.design._space import BlendSpace, Bounds, Compounds, Conditions
from skmix.design._suggest import suggest_in_space

MAX_BLENDS = 20_000_000
# A prediction takes time in proportion to the training rows. This many pairs take about 10 s.
_MOST_PAIRS_LISTED = 150_000_000
_LEAST_TRAINING_ROWS = 300


def design_blends(
    model: ModelLike,
    compounds: Compounds | BlendSpace | None = None,
    goal: GoalLike = None,
    *,
    amount_of: str | None = None,
    at_least: Limit = None,
    at_most: Limit = None,
    min_chance: float | None = None,
    bounds: Bounds | None = None,
    n_components: int | Iterable[int] | None = None,
    step: float | None = None,
    basis: Basis | None = None,
    densities: Mapping[str, float] | None = None,
    conditions: Conditions | None = None,
    prices: Mapping[str, float] | None = None,
    balance: str | None = None,
    cautious: bool = True,
    in_domain: bool = True,
    per_mixture: int | None = 1,
    top: int | None = 10,
    exhaustive: bool | None = None,
    random_state: RandomState = 0,
    wording: Wording | None = None,
) -> pd.DataFrame:
    """Find the blends that best meet a goal, or the trade-off between two goals.

    Parameters
    ----------
    model : ApplicabilityDomain, MultiTargetModel, or dict of names to models
        Fitted, with a `coverage` for numbers. Any fitted model of mixtures serves if `cautious`
        and `in_domain` are both False.
    compounds : list of SMILES, dict of names to SMILES, or BlendSpace, default=None
        The candidates; None is those of training. Other arguments may call them by name or by
        SMILES. An ingredient that the model knows by name alone is given by that name.
    goal : str, float, class or dict, default=None
        For one target: ``"maximize"``, ``"minimize"``, a value to come near, limits as
        ``(lowest, highest)``, or a classifier's class or list of classes. A dict gives one of
        these for each name: a target's, ``"cost"``, a candidate's for its amount, or ``"chance"``.
        Two things to maximise, minimise or come near make a trade-off. With none, the blends
        likeliest to meet the limits come first. ``"measure"`` lists the most uncertain blends that
        might meet the limits, inside the domain or not.
    amount_of : str, default=None
        Maximise or minimise the amount of this compound instead of the target.
    at_least, at_most : float or dict, default=None
        Limits on the target, or by name on several targets and on ``"cost"``.
    min_chance : float, default=None
        The least chance of meeting every limit and class. By default, limits on one number must
        hold its whole interval. A class or several targets need 0.8, or 0.5 if the chance itself
        is what ranks the blends.
    bounds : dict, default=None
        The lowest and highest fraction of a compound, or of a tuple of compounds together; None is
        no bound. A compound with a lowest fraction above 0 is in every blend.
    n_components : int or list of int, default=None
        ``(2, 3)`` is binary and ternary blends, and 1 the pure compounds. The balance counts. None
        is the numbers that are usual in training.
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
    cautious : bool, default=True
        Judge by the less favourable end of the interval; a blend without one never qualifies.
        False judges by the prediction.
    in_domain : bool, default=True
        Leave out blends outside the domain of any target of the goal.
    per_mixture : int or None, default=1
        The most compositions to list of one set of compounds; None lists all. A trade-off has no
        such limit.
    top : int or None, default=10
        The most blends to list; None lists all.
    exhaustive : bool, default=None
        True tries every blend of the grid, up to 20 million, and False evolves blends instead.
        None tries them all if that takes no more than about 10 s.
    random_state : int, default=0
        Seed of the evolution.
    wording : Wording, default=None
        Names for the reasons to use, besides those of the candidates.

    Returns
    -------
    DataFrame
        Best first: the recipe (``compound_k`` and, for example, ``mass_fraction_k``), the model's
        input (``smiles_k``, ``x_k``, conditions), any ``cost`` and ``chance``, and the columns of
        ``assess``. A trade-off lists the blends that no other beats in both goals. The frame is
        empty, with a warning that says why, if nothing qualifies. ``attrs["summary"]`` says what
        was screened, and ``attrs["goals"]`` names the column of each thing that ranks the blends.

    See Also
    --------
    suggest_experiments : Finds the blends most worth measuring.
    skmix.plots.TradeOffDisplay : Draws a trade-off.

    Examples
    --------
    >>> from skmix import BlendingRuleRegressor
    >>> rule = BlendingRuleRegressor("le_chatelier", pure_values={"C": 5.0, "CCC": 2.1})
    >>> best = design_blends(
    ...     rule.fit([["C", 1]]), {"methane": "C", "propane": "CCC"}, "maximize",
    ...     amount_of="propane", at_least=3.2, cautious=False, in_domain=False,
    ... )
    >>> best[["compound_2", "mole_fraction_2", "prediction"]].round(2)
      compound_2  mole_fraction_2  prediction
    0    propane              0.4        3.22
    """
    if not (models := Models.read(model)).by_target:
        raise InputError("design_blends needs a fitted model. suggest_experiments works without.")
    for name, length in (("per_mixture", per_mixture), ("top", top)):
        if length is not None:
            check_count(name, length, 1, also=", or None")
    options: dict[str, Any] = {
        "bounds": bounds, "n_components": n_components, "step": step, "basis": basis,
        "densities": densities, "conditions": conditions, "prices": prices, "balance": balance,
    }  # fmt: skip
    space = compounds if isinstance(compounds, BlendSpace) else BlendSpace(compounds)
    space = replace(space, **{name: own for name, own in options.items() if own is not None})
    grid = lay_out(space, models)
    wanted = Goal.read(models, grid.candidates, goal, amount_of, at_least, at_most)
    if wanted.explores:
        result = suggest_in_space(wanted, space, grid, top, per_mixture, random_state, wording)
    else:
        judge = Judge(wanted, cautious, in_domain, min_chance)
        grid = for_goal(grid, wanted)
        if in_domain and (space.step is None or not _is_listed(grid, wanted, exhaustive)):
            grid = with_usual_amounts(grid, space, models, margin=0)
        search = Search(
            grid,
            lambda blends: judge.score(Outlook.of_blends(wanted, grid, blends)),
            top,
            per_mixture,
            is_trade_off=len(wanted.objectives) == 2,
        )
        result = _run(search, judge, _is_listed(grid, wanted, exhaustive), random_state, wording)
    if result.empty:
        message = f"No blend qualifies. {result.attrs['summary']}"
        warnings.warn(message, NoBlendWarning, stacklevel=2)
    return result


def _is_listed(grid: Grid, goal: Goal, exhaustive: bool | None) -> bool:
    if exhaustive is not None:
        return exhaustive
    n_rows = max(len(goal.models.training or ()), _LEAST_TRAINING_ROWS) * len(goal.targets)
    return grid.count() * n_rows <= _MOST_PAIRS_LISTED


def _run(
    search: Search,
    judge: Judge,
    is_listed: bool,
    random_state: RandomState,
    wording: Wording | None,
) -> pd.DataFrame:
    grid, goal, size = search.grid, judge.goal, search.grid.count()
    if is_listed and size > MAX_BLENDS:
        raise InputError(
            f"The search has {size:,.0f} blends, and the limit of ", Option("exhaustive", True),
            f" is {MAX_BLENDS:,}. Use a coarser step, or fewer candidates or components.",
        )  # fmt: skip
    found = search.listing() if is_listed else search.kept(search.evolution(random_state))
    summary = judge.summary("" if is_listed else f" by evolution, of up to {_roughly(size)}")
    if not judge.counts["left"]:
        result = described(goal, grid, found.blends, wording)[:0]
        nearest = Outlook.of_blends(goal, grid, found.blends)
        summary += (wording or Wording()).write(*judge.why_none(nearest))
    else:
        best = found.front(search.top) if search.is_trade_off else found
        result = described(goal, grid, best.blends, wording)
    goals = {own.name: column_of(goal, own) for own in judge.objectives}
    result.attrs.update(summary=summary, goals=goals)
    return result


def _roughly(count: float) -> str:
    for word, size in (("trillion", 1e12), ("billion", 1e9), ("million", 1e6)):
        if size <= count < 1e15:
            return f"{count / size:.3g} {word}"
    return f"{count:,.0f}" if count < 1e15 else f"{count:.0e}"
