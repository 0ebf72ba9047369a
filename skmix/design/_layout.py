"""Lay a grid over a `BlendSpace`, taking from the training rows what the user left open."""

import math
from collections.abc import Iterable
from dataclasses import replace
from typing import Any

import numpy as np

from skmix._utils.errors import InputError
from skmix._utils.parameters import check_count
from skmix._utils.types import Array
from skmix._utils.wording import Option
from skmix.design._candidates import Candidates
from skmix.design._conditions import is_number, read_conditions
from skmix.design._goal import MAXIMIZE, Goal
from skmix.design._grid import Grid, Group
from skmix.design._models import Models
from skmix.design._space import BlendSpace
from skmix.mixtures import MixtureTable

_STEPS = (0.05, 0.02, 0.01, 0.005, 0.002, 0.001)
_STEPS_PER_RANGE = 4
_USUAL_SHARE = 0.1  # of the training blends, for a number of components to be searched by default
_FORMULATION_SIZE = 3  # most rows of a formulation have at least this many components
_ROUNDING = 1e-9


def lay_out(space: BlendSpace, models: Models) -> Grid:
    """Return the grid of all that `space` allows."""
    training = models.training
    candidates = Candidates.read(space, models.schema, models.compounds)
    n_candidates = len(candidates.ids)
    bounds = [
        (_members(key, candidates), key, *_read_bound(key, bound))
        for key, bound in (space.bounds or {}).items()
    ]
    amounts = None if training is None else candidates.amounts_in(training)
    if training is None:
        ranges = [high - low for members, _, low, high in bounds if len(members) == 1]
    else:
        is_usable = amounts is not None and _is_formulation(training)
        ranges = np.ptp(_ranges(amounts), axis=0).tolist() if is_usable else []
    ends = [end for *_, low, high in bounds for end in (low, high)] if ranges else []
    n_steps = _read_step(_default_step(ranges, ends) if space.step is None else space.step)

    fewest, most = np.zeros(n_candidates, dtype=np.intp), np.full(n_candidates, n_steps)
    groups = []
    for members, key, low, high in bounds:
        first, last = math.ceil(low * n_steps - _ROUNDING), math.floor(high * n_steps + _ROUNDING)
        if first > last or (high > 0 and last == 0):
            raise InputError(
                f"No multiple of the step, {100 / n_steps:g} %, lies within the bounds of "
                f"{_spelled(key)}, {100 * low:g} to {100 * high:g} %. Use a finer step."
            )
        most[members] = np.minimum(most[members], last)
        if len(members) == 1:
            fewest[members] = np.maximum(fewest[members], first)
        else:
            groups.append(Group(members, first, last))
    is_required = fewest > 0
    balance = None if space.balance is None else candidates.find(space.balance, "balance")
    if balance is not None:
        is_required[balance] = True
    if amounts is None:
        amounts = np.empty((0, n_candidates))
    return Grid(
        candidates,
        _sizes(space.n_components, models, int(np.count_nonzero(most))),
        n_steps,
        np.maximum(fewest, 1),
        most,
        is_required,
        groups,
        balance,
        read_conditions(space.conditions or {}, models.schema, training),
        amounts[amounts.sum(axis=1) > 1 - _ROUNDING],
    )


def for_goal(grid: Grid, goal: Goal) -> Grid:
    """Put a compound that is to be maximised in every blend."""
    if goal.uses_cost and grid.candidates.prices is None:
        raise InputError(
            "A goal on the cost needs the price of each candidate (", Option("prices"), ")."
        )
    is_required = grid.is_required.copy()
    if len(goal.objectives) == 1 and (own := goal.objectives[0]).aim == MAXIMIZE:
        is_required |= np.arange(len(is_required)) == own.compound
    return replace(grid, is_required=is_required)


def with_usual_amounts(grid: Grid, space: BlendSpace, models: Models, margin: float) -> Grid:
    """Keep a formulation's ingredients to the amounts that they had in training.

    Each range grows by `margin` of its width on both sides. The user's own bounds go first, and
    if they leave no room for the usual amounts, they alone count.
    """
    training, candidates = models.training, grid.candidates
    if training is None or not _is_formulation(training):
        return grid
    if (amounts := candidates.amounts_in(training)) is None:
        return grid
    low, high = _ranges(amounts) * grid.n_steps
    bounded = [_members(key, candidates) for key in space.bounds or {}]
    is_free = high == 0
    is_free[[members[0] for members in bounded if len(members) == 1]] = True
    if bounded and grid.balance is not None:
        is_free[grid.balance] = True
    reach = margin * (high - low)
    fewest = np.maximum(np.floor(low - reach + _ROUNDING), 1).astype(np.intp)
    most = np.minimum(np.ceil(high + reach - _ROUNDING), grid.most).astype(np.intp)
    usual = replace(
        grid,
        fewest=np.where(is_free, grid.fewest, np.minimum(fewest, np.maximum(most, 1))),
        most=np.where(is_free, grid.most, most),
        is_required=grid.is_required | ((amounts > 0).all(axis=0) & ~is_free & (most > 0)),
    )
    return usual if usual.count() else grid


def _is_formulation(training: MixtureTable) -> bool:
    return bool(np.median(training.n_components) >= _FORMULATION_SIZE)


def _ranges(amounts: Any) -> Array:
    """Return the least and the most of each ingredient where it is present; 0 if it never is."""
    most = amounts.max(axis=0)
    return np.array([np.where(amounts > 0, amounts, most).min(axis=0), most])


def _default_step(ranges: list[float], ends: list[float]) -> float:
    """Take the coarsest step that divides every range finely enough, and meets every bound."""
    narrowest = min((width for width in ranges if width > _ROUNDING), default=1.0)
    for step in _STEPS:
        meets_bounds = np.allclose(np.round(np.divide(ends, step)) * step, ends)
        if meets_bounds and step * _STEPS_PER_RANGE <= narrowest + _ROUNDING:
            return step
    return _STEPS[-1]


def _read_step(step: Any) -> int:
    is_in_range = is_number(step) and _STEPS[-1] <= step <= 0.5
    if not is_in_range or abs(1 / step - round(1 / step)) > 1e-6:
        raise InputError(
            "step must divide the whole evenly, like 0.05 (5 %), and be at least "
            f"{_STEPS[-1]} ({_STEPS[-1]:.1%}); got {step!r}."
        )
    return round(1 / step)


def _sizes(given: int | Iterable[int] | None, models: Models, n_candidates: int) -> list[int]:
    if given is not None:
        sizes = list(given) if isinstance(given, Iterable) else [given]
        if not sizes:
            raise InputError("n_components must be like 2 or (2, 3), but it is empty.")
        also = ", or several like (2, 3)"
        return sorted({check_count("n_components", size, 1, also=also) for size in sizes})
    if not models.by_target:
        return [max(n_candidates, 2)]
    trained = np.array([2]) if models.training is None else models.training.n_components
    numbers, counts = np.unique(trained[trained > 1], return_counts=True)
    usual = numbers[counts >= min(_USUAL_SHARE * counts.sum(), counts.max(initial=0))]
    return sorted({max(min(int(size), n_candidates), 2) for size in usual}) or [2]


def _members(key: str | tuple[str, ...], candidates: Candidates) -> list[int]:
    names = key if isinstance(key, tuple) else (key,)
    return sorted({candidates.find(name, "bounds") for name in names})


def _spelled(key: str | tuple[str, ...]) -> str:
    return " + ".join(key) if isinstance(key, tuple) else key


def _read_bound(key: str | tuple[str, ...], bound: Any) -> tuple[float, float]:
    try:
        low, high = bound
        low, high = float(0 if low is None else low), float(1 if high is None else high)
    except (TypeError, ValueError):
        low = high = math.nan
    if not 0 <= low <= high <= 1:
        raise InputError(
            f"The bounds of {_spelled(key)} must be (lowest, highest) fractions between 0 and 1, "
            f"with None for no bound; got {bound!r}."
        )
    return low, high
