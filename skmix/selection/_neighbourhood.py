"""Memoised scoring of the subsets of one size, and local search among them."""

import heapq
from itertools import chain, combinations

import numpy as np

from skmix.selection._gram import batches
from skmix.selection._objective import Objective

Subset = tuple[int, ...]

_SWAPS_PER_STEP = 8
_FIRST_BATCH = 32


class SubsetSpace:
    """The subsets of one size, with the error of each one that has been scored."""

    def __init__(self, objective: Objective, size: int):
        self.objective = objective
        self.size = size
        self.errors: dict[Subset, float] = {}
        self._next_step: dict[Subset, Subset] = {}

    def score(self, subsets: np.ndarray) -> np.ndarray:
        """Return the error of each row of sorted column numbers."""
        keys = list(map(tuple, subsets.tolist()))
        if new := {key: row for row, key in enumerate(keys) if key not in self.errors}:
            errors = _round_off(self.objective.errors(subsets[list(new.values())]))
            self.errors.update(zip(new, errors.tolist(), strict=True))
        return np.array([self.errors[key] for key in keys])

    def best(self, count: int) -> list[tuple[float, Subset]]:
        """Return the best admissible subsets so far; of tied ones, the leftmost comes first."""
        ranked = heapq.nsmallest(count, zip(self.errors.values(), self.errors, strict=True))
        return [entry for entry in ranked if entry[0] < np.inf]

    def score_all(self) -> None:
        every = chain.from_iterable(combinations(range(self.objective.n_columns), self.size))
        self.score(np.fromiter(every, dtype=np.intp).reshape(-1, self.size))

    def score_extensions(self, smaller: Subset, count: int) -> None:
        """Find the `count` best subsets that add one column to `smaller`."""
        members = np.array(smaller, dtype=np.intp)
        estimates = self.objective.extension_estimates(members)
        added = self._most_promising(estimates)
        subsets = np.column_stack([np.tile(members, (len(added), 1)), added])
        self._score_contenders(np.sort(subsets), estimates[added], count)

    def polish(self, count: int) -> None:
        """Score swaps of the winner until none can enter the `count` best subsets."""
        polished = set()
        while (best := self.best(1)) and best[0][0] not in polished:
            polished.add(best[0][0])
            winner = np.array([best[0][1]])
            estimates = self.objective.swap_estimates(winner).ravel()
            swaps = self._most_promising(estimates)
            self._score_contenders(self._swapped(winner, swaps[None])[0], estimates[swaps], count)

    def descend(self, subsets: np.ndarray) -> np.ndarray:
        """Move all subsets in step, each by its best promising swap, until none improves."""
        ends = list(map(tuple, subsets.tolist()))
        while unexplored := [end for end in dict.fromkeys(ends) if end not in self._next_step]:
            moved = self._step(np.array(unexplored))
            self._next_step.update(zip(unexplored, map(tuple, moved.tolist()), strict=True))
            ends = [self._follow(end) for end in ends]
        return np.array([self._follow(end) for end in ends])

    def _follow(self, subset: Subset) -> Subset:
        while (following := self._next_step.get(subset, subset)) != subset:
            subset = following
        return subset

    def _step(self, subsets: np.ndarray) -> np.ndarray:
        n_swaps = self.size * self.objective.n_columns
        swaps = np.empty((len(subsets), _SWAPS_PER_STEP), dtype=np.intp)
        lowest = np.empty(swaps.shape)
        for batch in batches(len(subsets), n_swaps):
            estimates = self.objective.swap_estimates(subsets[batch]).reshape(-1, n_swaps)
            rows = np.arange(len(estimates))
            # For so few, repeated argmin is faster than a partition, and it sorts them.
            for rank in range(_SWAPS_PER_STEP):
                swaps[batch, rank] = found = estimates.argmin(axis=1)
                lowest[batch, rank] = estimates[rows, found]
                estimates[rows, found] = np.inf

        options = np.concatenate([subsets[:, None], self._swapped(subsets, swaps)], axis=1)
        bounds = np.column_stack([np.zeros(len(subsets)), self.objective.lower_bounds(lowest)])
        errors = np.full(bounds.shape, np.inf)
        # The first swap's error usually rules out the others, so it is scored ahead of them.
        for ranks in (slice(0, 2), slice(2, None)):
            open_ = bounds[:, ranks] < errors.min(axis=1, keepdims=True)
            errors[:, ranks][open_] = self.score(options[:, ranks][open_])
        return options[np.arange(len(subsets)), errors.argmin(axis=1)]

    def _swapped(self, subsets: np.ndarray, swaps: np.ndarray) -> np.ndarray:
        """Apply to each subset each of its swaps, given as flat (member, column) positions."""
        members, columns = np.divmod(swaps[..., None], self.objective.n_columns)
        return np.sort(np.where(members == np.arange(self.size), columns, subsets[:, None]))

    def _most_promising(self, estimates: np.ndarray) -> np.ndarray:
        order = np.argsort(estimates, kind="stable")[: self.objective.neighbour_budget]
        return order[estimates[order] < np.inf]

    def _score_contenders(self, subsets: np.ndarray, estimates: np.ndarray, count: int) -> None:
        """Score subsets, sorted by estimate, while they can still be among the `count` best."""
        bounds = self.objective.lower_bounds(estimates)
        start, width = 0, _FIRST_BATCH
        while True:
            best = self.best(count)
            threshold = best[-1][0] if len(best) == count else np.inf
            stop = min(start + width, int(np.searchsorted(bounds, threshold, side="right")))
            if stop <= start:
                return
            self.score(subsets[start:stop])
            start, width = stop, 4 * width


def _round_off(errors: np.ndarray) -> np.ndarray:
    """Keep nine digits, so that equivalent subsets tie and rounding noise picks no winner."""
    mantissas, exponents = np.frexp(errors)
    return np.ldexp(np.rint(mantissas * 2**30), exponents - 30)
