"""The search over sizes: one fixed size, or growth until the gain stops."""

from dataclasses import dataclass
from math import comb

import numpy as np

from skmix.selection._evolution import evolve
from skmix.selection._neighbourhood import Subset, SubsetSpace
from skmix.selection._objective import Objective

_N_SEEDS = 5


@dataclass
class Outcome:
    """The best subset of one size, and how the search got there."""

    space: SubsetSpace
    history: list[float]

    def __post_init__(self) -> None:
        self.error, self.subset = (self.space.best(1) or [(np.inf, ())])[0]


@dataclass
class Search:
    objective: Objective
    rng: np.random.Generator
    population_size: int
    patience: int

    def at_size(self, size: int, smaller: Subset) -> Outcome:
        """Search one size, starting from the best extensions of `smaller` if it is one short."""
        space = SubsetSpace(self.objective, size)
        if size == 1 or comb(self.objective.n_columns, size) <= self.objective.neighbour_budget:
            space.score_all()
            return Outcome(space, [])
        if len(smaller) == size - 1:
            space.score_extensions(smaller, _N_SEEDS)
        history = evolve(space, self.rng, self.population_size, self.patience)
        space.polish(1)
        return Outcome(space, history)

    def forward(self, size: int) -> Subset:
        """Add the best column until there are `size`, or none can be added."""
        subset: Subset = ()
        while len(subset) < size:
            space = SubsetSpace(self.objective, len(subset) + 1)
            space.score_extensions(subset, 1)
            if not (best := space.best(1)):
                break
            subset = best[0][1]
        return subset

    def grow(self, max_size: int, min_gain: float) -> tuple[Outcome, list[Outcome]]:
        """Return the last size that was worth its extra column, and all admissible sizes tried."""
        tried = [chosen := self.at_size(1, ())]
        while chosen.subset and len(chosen.subset) < max_size and _room_to_improve(chosen.error):
            larger = self.at_size(len(chosen.subset) + 1, chosen.subset)
            if larger.subset:
                tried.append(larger)
            if chosen.error - larger.error <= min_gain * _room_to_improve(chosen.error):
                break
            chosen = larger
        return chosen, tried


def _room_to_improve(error: float) -> float:
    """Return the distance to a perfect result: an error of 0 or, as for accuracy, a score of 1."""
    return 1 + error if -1 <= error < 0 else abs(error)
