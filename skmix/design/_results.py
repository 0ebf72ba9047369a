"""The frame that a search returns."""

from dataclasses import replace

import numpy as np
import pandas as pd

from skmix._utils.wording import Wording
from skmix.design._goal import CHANCE, COST, Goal, Objective
from skmix.design._grid import Blends, Grid
from skmix.design._outlook import Outlook, known_of
from skmix.targets import side_by_side


class NoBlendWarning(UserWarning):
    """No blend meets the goal or is likely to, or fewer experiments are left than asked for."""


def described(goal: Goal, grid: Grid, blends: Blends, wording: Wording | None) -> pd.DataFrame:
    """Write each blend's recipe, the model's input, its cost and chance, and every assessment."""
    candidates, X = grid.candidates, grid.table(blends)
    result = candidates.recipes(blends.members, grid.amounts(blends)).join(X)
    known = known_of(goal, grid, blends)
    if COST in known:
        result[COST] = known[COST]
    if len(goal.objectives) > 1:
        for own in goal.objectives:
            if own.compound is not None:
                result[column_of(goal, own)] = known[own.compound]
    if goal.models.by_target:
        names = candidates.names_by_id | dict(wording.names if wording else {})
        frames = goal.models.assess(X, replace(wording or Wording(), names=names))
        chance = Outlook(goal, {name: frames[name] for name in goal.targets}, known).chance
        if goal.specified and np.isfinite(chance).any():
            result[CHANCE] = chance
        first, *_ = frames.values()
        result = result.join(side_by_side(frames) if goal.models.is_several else first)
    result.attrs = {"conditions": list(grid.conditions)}
    return result


def column_of(goal: Goal, objective: Objective) -> str:
    """Name the column of a result that holds an objective."""
    if goal.is_target(objective):
        return goal.models.column(objective.name, "prediction")
    return objective.name if objective.compound is None else f"fraction_of_{objective.name}"
