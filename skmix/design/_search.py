"""The one search: list a grid that is small enough, and evolve blends in a larger one."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import TypeAlias

import numpy as np
import pandas as pd

from skmix._utils.errors import InputError
from skmix._utils.text import counted
from skmix._utils.types import Array, Indices, RandomState
from skmix.design._grid import Blends, Grid
from skmix.design._moves import Moves

# Three numbers for each blend, lowest first: its shortfall, which is 0 if it qualifies; its rank by
# the goal; and what breaks ties or, in a trade-off, its rank by the second goal.
Score: TypeAlias = Callable[[Blends], Array]

_FIRST_DRAW, _FROM_TRAINING = 10_000, 1000
_BLENDS_PER_ROUND = 2000
_TRIES_PER_BLEND = 4  # many changes give a blend that is not allowed, or was seen before
_MOST_ROUNDS, _IDLE_ROUNDS = 40, 6
_PARENTS = 40


@dataclass(frozen=True)
class Found:
    """Blends with their scores."""

    blends: Blends
    scores: Array

    def __add__(self, other: "Found") -> "Found":
        blends = Blends.stacked([self.blends, other.blends])
        return Found(blends, np.vstack([self.scores, other.scores]))

    def take(self, rows: Indices) -> "Found":
        return Found(self.blends.take(rows), self.scores[rows])

    @property
    def qualified(self) -> "Found":
        return self.take(np.flatnonzero(self.scores[:, 0] == 0))

    def best(self, top: int | None, per_mixture: int | None) -> "Found":
        """Sort, and keep the first `top`, with at most `per_mixture` of one set of compounds."""
        order = pd.Series(np.lexsort(self.scores.T[::-1]))
        if per_mixture is not None:
            order = order.groupby(self.blends.mixture_ids[order]).head(per_mixture)
        return self.take(order.to_numpy()[:top])

    def front(self, top: int | None = None) -> "Found":
        """Keep the qualified blends that none beats in both goals: `top` of them, evenly spaced."""
        ranked = self.qualified.best(None, None)
        second = ranked.scores[:, 2]
        best_before = np.minimum.accumulate(np.append(np.inf, second))[:-1]
        front = ranked.take(np.flatnonzero(second < best_before))
        if top is None or len(front.scores) <= top:
            return front
        goals = front.scores[:, 1:]
        along = (np.abs(goals - goals[0]) / np.ptp(goals, axis=0)).sum(axis=1)
        picked = [0]
        while len(picked) < top:
            picked.append(int(np.abs(along[:, None] - along[picked]).min(axis=1).argmax()))
        return front.take(np.sort(picked))


@dataclass(frozen=True)
class Search:
    """What to keep of a grid. With no `top`, that is every qualified blend that was scored."""

    grid: Grid
    score: Score
    top: int | None
    per_mixture: int | None
    is_trade_off: bool = False

    def listing(self) -> Found:
        """Score every blend. If none qualifies, return the one that comes nearest."""
        parts = [self.kept(Found(blends, self.score(blends))) for blends in self.grid.batches()]
        if not parts:
            raise nothing_allowed(self.grid)
        blends = Blends.stacked([part.blends for part in parts])
        return self.kept(Found(blends, np.vstack([part.scores for part in parts])))

    def evolution(self, random_state: RandomState, most_rounds: int = _MOST_ROUNDS) -> Found:
        """Start from random blends and the training recipes, and vary the best, round by round.

        Return every blend that was scored.
        """
        moves = Moves(self.grid, np.random.default_rng(random_state))
        start = Blends.stacked([moves.like_training(_FROM_TRAINING), moves.draw(_FIRST_DRAW)])
        if not len(start):
            raise nothing_allowed(self.grid)
        start = _unseen(start, start.take(slice(0)))
        found, leaders, n_idle = Found(start, self.score(start)), np.empty(0), 0
        for _ in range(most_rounds):
            tries = Blends.stacked([moves.vary(own) for own in self._parents(found, moves.rng)])
            new = _unseen(tries, found.blends)
            new = new.take(moves.rng.permutation(len(new))[:_BLENDS_PER_ROUND])
            if len(new):
                found += Found(new, self.score(new))
            earlier, leaders = leaders, self._leaders(found).scores
            n_idle = n_idle + 1 if np.array_equal(earlier, leaders) else 0
            if n_idle == _IDLE_ROUNDS:
                break
        return found

    def kept(self, found: Found) -> Found:
        if not len((qualified := found.qualified).blends):
            return found.best(1, None)
        return found.front() if self.is_trade_off else qualified.best(self.top, self.per_mixture)

    def _leaders(self, found: Found) -> Found:
        if self.is_trade_off and len((front := found.front(_PARENTS)).scores):
            return front
        return found.best(self.top or _PARENTS, self.per_mixture)

    def _parents(self, found: Found, rng: np.random.Generator) -> Iterator[Blends]:
        """Draw from the leaders, from the best blends, and from the best of each mixture.

        The last keeps the search from settling on one mixture before the others have had a chance.
        """
        families = self._leaders(found), found.best(_PARENTS, None), found.best(2 * _PARENTS, 1)
        n = _BLENDS_PER_ROUND * _TRIES_PER_BLEND // len(families)
        for family in families:
            ranks = rng.random(n) ** (1 if self.is_trade_off else 2)
            yield family.blends.take((ranks * len(family.blends)).astype(np.intp))


def nothing_allowed(grid: Grid) -> InputError:
    return InputError(
        f"No blend of {' or '.join(map(str, grid.sizes))} of the "
        f"{counted(len(grid.most), 'candidate')} lies within the bounds. Add candidates, widen the "
        "bounds, or change the step or the number of components."
    )


def _unseen(blends: Blends, seen: Blends) -> Blends:
    """Drop repeats, and the blends among the distinct ones of `seen`."""
    ids, first = np.unique(Blends.stacked([seen, blends]).ids, return_index=True)
    return blends.take(first[ids >= len(seen)] - len(seen))
