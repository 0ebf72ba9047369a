"""Memoised scoring of the subsets of one size, and local search among them."""

import heapq
from itertools import chain, combinations

import numpy as np

from skmix.selection._gram import batches
from skmix.selection._objective import Objective

Subset = tuple[int, ...]

_SWAPS_PER_STEP = 4
_SCORES_PER_DESCENT = 40
_FIRST_BATCH = 32
# Estimates are a good guide while their lowest bound is at least this share of the best error.
_TIGHT_BOUND = 0.85


class SubsetSpace:
    """The subsets of one size, with the error of each one that has been scored."""

    def __init__(self, objective: Objective, size: int):
        self.objective = objective
        self.size = size
        self.errors: dict[Subset, float] = {}
        self.lowest_error = np.inf
        #: The leftmost subset with that error; empty while none is admissible.
        self.winner: Subset = ()
        #: The lowest error after each generation.
        self.history: list[float] = []
        self._next_step: dict[Subset, Subset] = {}

    def score(self, subsets: np.ndarray) -> np.ndarray:
        """Return the error of each row of sorted column numbers."""
        keys = list(map(tuple, subsets.tolist()))
        if new := {key: row for row, key in enumerate(keys) if key not in self.errors}:
            errors = _round_off(self.objective.errors(subsets[list(new.values())])).tolist()
            self.errors.update(zip(new, errors, strict=True))
            challenger = min(zip(errors, new, strict=True))
            self.lowest_error, self.winner = min((self.lowest_error, self.winner), challenger)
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

    def score_reductions(self, larger: Subset) -> None:
        """Score the subsets that lack one column of `larger`."""
        if larger:
            self.score(np.array(list(combinations(larger, self.size))))

    def polish(self, count: int) -> None:
        """Score swaps of the winner until none can enter the `count` best subsets."""
        polished = np.inf
        while self.lowest_error < polished:
            polished = self.lowest_error
            winner = np.array([self.winner])
            estimates = self.objective.swap_estimates(winner).ravel()
            swaps = self._most_promising(estimates)
            self._score_contenders(self._swapped(winner, swaps[None])[0], estimates[swaps], count)

    def improve(self, subsets: np.ndarray) -> np.ndarray:
        """Take each subset by swaps to one that no promising swap improves."""
        # Sliding on estimates is cheap, but blind to leverage and to the folds. Where those
        # matter, up to half of the subsets descend on exact errors all the way.
        starts, estimates = self._slide(subsets)
        ends = self._descend(starts)
        if self.objective.lower_bounds(estimates).min() < _TIGHT_BOUND * self.lowest_error:
            exact = slice(0, 2 * (self.objective.neighbour_budget // _SCORES_PER_DESCENT), 2)
            ends[exact] = self._descend(subsets[exact])
        return ends

    def _slide(self, subsets: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """Follow the lowest estimate, without scoring; return the ends and their estimates."""
        subsets = subsets.copy()
        reached = np.full(len(subsets), np.inf)
        moving = np.arange(len(subsets))
        while len(moving) > len(subsets) // 10:  # the last few are not worth a batch of their own
            swaps, estimates = self._best_swaps(subsets[moving], 1)
            better = estimates[:, 0] < reached[moving] - 1e-9
            moving = moving[better]
            reached[moving] = estimates[better, 0]
            subsets[moving] = self._swapped(subsets[moving], swaps[better])[:, 0]
        return subsets, reached

    def _descend(self, subsets: np.ndarray) -> np.ndarray:
        """Move all subsets in step, each by its best promising swap, until none improves."""
        ends = list(map(tuple, subsets.tolist()))
        while True:
            ends = [self._follow(end) for end in ends]
            unexplored = [end for end in dict.fromkeys(ends) if end not in self._next_step]
            if not unexplored:
                return np.array(ends)
            moved = self._step(np.array(unexplored))
            self._next_step.update(zip(unexplored, map(tuple, moved.tolist()), strict=True))

    def _follow(self, subset: Subset) -> Subset:
        while (following := self._next_step.get(subset, subset)) != subset:
            subset = following
        return subset

    def _best_swaps(self, subsets: np.ndarray, count: int) -> tuple[np.ndarray, np.ndarray]:
        """Return the most promising swaps of each subset and their estimates, best first."""
        n_swaps = self.size * self.objective.n_columns
        swaps = np.empty((len(subsets), count), dtype=np.intp)
        lowest = np.empty(swaps.shape)
        for batch in batches(len(subsets), n_swaps):
            estimates = self.objective.swap_estimates(subsets[batch]).reshape(-1, n_swaps)
            rows = np.arange(len(estimates))
            # For so few, repeated argmin is faster than a partition and a sort.
            for rank in range(count):
                swaps[batch, rank] = found = estimates.argmin(axis=1)
                lowest[batch, rank] = estimates[rows, found]
                estimates[rows, found] = np.inf
            del estimates  # so that the next batch reuses its memory
        return swaps, lowest

    def _step(self, subsets: np.ndarray) -> np.ndarray:
        swaps, lowest = self._best_swaps(subsets, _SWAPS_PER_STEP)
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
