"""What the models expect of some rows, in the terms of a goal."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any, Self

import numpy as np
import pandas as pd
from sklearn.base import is_classifier

from skmix._utils.types import Array
from skmix._utils.wording import Wording
from skmix.design._forecast import Forecast
from skmix.design._goal import COST, Goal, Objective
from skmix.design._grid import Blends, Grid
from skmix.metrics import probability_column


@dataclass(frozen=True)
class Outlook:
    """The `assess` of each target of `goal`, and what is known without a model.

    `known` holds the cost under `COST`, and the amount of a candidate under its position.
    """

    goal: Goal
    assessed: dict[str, pd.DataFrame]
    known: dict[str | int, Array]

    @classmethod
    def of_table(
        cls, goal: Goal, X: Any, known: dict[str | int, Array], wording: Wording | None = None
    ) -> Self:
        assessed = {name: goal.models.assess_one(name, X, wording) for name in goal.targets}
        return cls(goal, assessed, known)

    @classmethod
    def of_blends(cls, goal: Goal, grid: Grid, blends: Blends) -> Self:
        wording = Wording(grid.candidates.names_by_id)
        return cls.of_table(goal, grid.table(blends), known_of(goal, grid, blends), wording)

    def __len__(self) -> int:
        return len(next(iter(self.assessed.values())))

    @cached_property
    def forecasts(self) -> dict[str, Forecast]:
        """Those of the numeric targets."""
        models = self.goal.models.by_target
        return {
            name: Forecast.of(models[name], frame)
            for name, frame in self.assessed.items()
            if not is_classifier(models[name])
        }

    @cached_property
    def chances(self) -> dict[str, Array]:
        """The chance of meeting each part of the specification; NaN without an interval."""
        chances = {}
        for name in self.goal.specified:
            if name in self.goal.classes:
                columns = [probability_column(label) for label in self.goal.classes[name]]
                chances[name] = self.assessed[name][columns].to_numpy().sum(axis=1)
            else:
                forecast = self.forecasts[name]
                limits = map(forecast.on_scale, self.goal.limits[name])
                chances[name] = forecast.chance_between(*limits)
        return chances

    @cached_property
    def chance(self) -> Array:
        """The chance of meeting them all, if the models err independently."""
        return np.prod([np.ones(len(self)), *self.chances.values()], axis=0)

    @property
    def excess_cost(self) -> Array:
        """How far each cost lies beyond its limits, as a share of itself."""
        if COST not in self.goal.limits or not self.goal.uses_cost:
            return np.zeros(len(self))
        cost = self.known[COST]
        excess = np.abs(cost - cost.clip(*self.goal.limits[COST]))
        return excess / np.maximum(cost, excess).clip(np.finfo(float).tiny)

    def value(self, objective: Objective) -> Array:
        """Return an objective that is no target."""
        if self.goal.is_chance(objective):
            return self.chance
        return self.known[objective.name if objective.compound is None else objective.compound]

    def ends(self, target: str, cautious: bool) -> tuple[Array, Array]:
        columns = ["lower", "upper"] if cautious else ["prediction", "prediction"]
        low, high = self.assessed[target][columns].to_numpy(np.float64).T
        return low, high


def known_of(goal: Goal, grid: Grid, blends: Blends) -> dict[str | int, Array]:
    """Return the cost if there are prices, and the amounts that are objectives."""
    amounts, known = grid.amounts(blends), dict[str | int, Array]()
    if grid.candidates.prices is not None:
        known[COST] = grid.candidates.costs(blends.members, amounts)
    for objective in goal.objectives:
        if objective.compound is not None:
            known[objective.compound] = (amounts * (blends.members == objective.compound)).sum(1)
    return known
