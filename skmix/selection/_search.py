"""The search over sizes: one fixed size, or growth until the gain stops."""

from dataclasses import dataclass
from math import comb

import numpy as np

from skmix.selection._evolution import N_SEEDS, evolve
from skmix.selection._neighbourhood import Subset, SubsetSpace
from skmix.selection._objective import Objective

_SCOUTING_PATIENCE = 1


@dataclass
class Search:
    objective: Objective
    rng: np.random.Generator
    population_size: int
    patience: int

    def at_size(self, size: int) -> SubsetSpace:
        space = SubsetSpace(self.objective, size)
        self._explore(space, self.forward(size - 1), self.patience)
        return space

    def grow(self, max_size: int, min_gain: float) -> tuple[SubsetSpace, list[SubsetSpace]]:
        """Return the last size that was worth its extra column, and all admissible sizes tried.

        A brief search is enough to show that a size gains. Only the sizes on both sides of a
        stop are searched with full patience.
        """
        tried = [chosen := SubsetSpace(self.objective, 1)]
        chosen.score_all()
        while chosen.winner and chosen.size < max_size and chosen.lowest_error != 0:
            larger = SubsetSpace(self.objective, chosen.size + 1)
            tried.append(larger)
            self._explore(larger, chosen.winner, _SCOUTING_PATIENCE)
            chosen.score_reductions(larger.winner)
            if not _gains(chosen, larger, min_gain):
                self._explore(chosen, (), self.patience)
                self._explore(larger, chosen.winner, self.patience)
                if not _gains(chosen, larger, min_gain):
                    break
            chosen = larger
        else:
            self._explore(chosen, (), self.patience)
        return chosen, [space for space in tried if space.winner]

    def forward(self, size: int) -> Subset:
        """Add the best column until there are `size`, or none can be added."""
        subset: Subset = ()
        while len(subset) < size:
            space = SubsetSpace(self.objective, len(subset) + 1)
            space.score_extensions(subset, 1)
            if not space.winner:
                break
            subset = space.winner
        return subset

    def _explore(self, space: SubsetSpace, smaller: Subset, patience: int) -> None:
        """Search one size, from the best extensions of `smaller` if that is one column short."""
        n_subsets = comb(self.objective.n_columns, space.size)
        if space.size == 1 or n_subsets <= self.objective.neighbour_budget:
            space.score_all()
            return
        if len(smaller) == space.size - 1:
            space.score_extensions(smaller, N_SEEDS)
        space.history += evolve(space, self.rng, self.population_size, patience)
        space.polish(1)


def _gains(smaller: SubsetSpace, larger: SubsetSpace, min_gain: float) -> bool:
    error = smaller.lowest_error
    # A score such as accuracy arrives as an error from -1 to 0, and is perfect at -1.
    room_to_improve = 1 + error if -1 <= error < 0 else abs(error)
    return error - larger.lowest_error > min_gain * room_to_improve
