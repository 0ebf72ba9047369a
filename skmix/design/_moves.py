"""Random blends of a grid, and random changes to blends. No model is asked."""

from dataclasses import dataclass

import numpy as np

from skmix._utils.types import Array, Indices, Mask
from skmix.design._candidates import EMPTY
from skmix.design._grid import Blends, Grid

# The share of changed blends that get each kind of change. One blend may get several.
_TRANSFERS = (0.8, 0.4, 0.15)
_SWAP, _RESIZE, _RESET = 0.3, 0.15, 0.3
_REPAIR_ROUNDS = 100


@dataclass(frozen=True)
class Moves:
    """Every method returns only blends that the grid allows, perhaps with repeats."""

    grid: Grid
    rng: np.random.Generator

    def draw(self, n: int) -> Blends:
        """Draw up to `n` blends from all over the grid."""
        grid, rng = self.grid, self.rng
        priority = rng.random((n, len(grid.most))) * (grid.most > 0) + grid.is_required
        members = np.argsort(-priority, axis=1)[:, : grid.n_slots]
        is_unused = np.arange(grid.n_slots) >= rng.choice(grid.sizes, (n, 1))
        members[is_unused | (grid.most[members] == 0)] = EMPTY
        fewest, most = grid.limits(members)
        # Without a balance, even shares would leave the edges of the simplex empty.
        skew = 1 if grid.balance is not None else rng.choice([1, 2, 4], (n, 1))
        shares = rng.random(members.shape) ** skew
        steps = fewest + (shares * (most - fewest + 1)).astype(np.intp)
        return self._repaired(self._completed(members, steps, self._settings(n)))

    def like_training(self, n: int) -> Blends:
        """Return the blends nearest to the recipes of up to `n` training rows."""
        recipes = self.rng.permutation(self.grid.recipes)[:n] * (self.grid.most > 0)
        members = np.argsort(-recipes, axis=1, kind="stable")[:, : self.grid.n_slots]
        amounts = np.take_along_axis(recipes, members, axis=1)
        members[amounts == 0] = EMPTY
        steps = np.rint(amounts * self.grid.n_steps).astype(np.intp)
        blends = self._completed(members, steps, self._settings(len(members)))
        return blends.take(self._faults(blends) == 0)

    def vary(self, parents: Blends) -> Blends:
        """Change the amounts, the members or the conditions of each blend."""
        blends = self._changed(parents)
        return blends.take(self._faults(blends) == 0)

    def _changed(self, parents: Blends) -> Blends:
        grid, rng, n = self.grid, self.rng, len(parents)
        members, steps, rows = parents.members.copy(), parents.steps.copy(), np.arange(n)
        if grid.is_optional.any():
            newcomers = rng.choice(np.flatnonzero(grid.is_optional), n)
            is_new = (members != newcomers[:, None]).all(axis=1)
            is_optional = np.append(grid.is_optional, False)[members]
            kind = rng.random(n)
            resize = _RESIZE / 2 * (len(grid.sizes) > 1)
            for is_chosen, slots, member in (
                (is_new & (kind < _SWAP), is_optional, newcomers),
                (is_new & (kind > 1 - resize), members == EMPTY, newcomers),
                ((kind > _SWAP) & (kind < _SWAP + resize), is_optional, np.full(n, EMPTY)),
            ):
                own = is_chosen & slots.any(axis=1)
                members[own, self._one_of(slots)[own]] = member[own]

        fewest, most = grid.limits(members)
        steps = steps.clip(fewest, most)
        for share in _TRANSFERS:
            giver, taker = self._one_of(steps > fewest), self._one_of(steps < most)
            room = np.minimum((steps - fewest)[rows, giver], (most - steps)[rows, taker])
            moved = self._up_to(room) * (rng.random(n) < share)
            steps[rows, giver] -= moved
            steps[rows, taker] += moved

        last = np.array(grid.n_values, dtype=np.intp) - 1
        shape = parents.settings.shape
        jumps = self._up_to(np.broadcast_to(last, shape)) * rng.choice([-1, 1], shape)
        settings = (parents.settings + jumps * (rng.random(shape) < _RESET)).clip(0, last)
        return self._completed(members, steps, settings)

    def _completed(self, members: Indices, steps: Indices, settings: Indices) -> Blends:
        """Make the amounts add up, as far as their bounds allow, and put the slots in order."""
        grid = self.grid
        order = np.argsort(np.where(members == EMPTY, len(grid.most), members), axis=1)
        members, steps = (np.take_along_axis(own, order, axis=1) for own in (members, steps))
        fewest, most = grid.limits(members)
        steps = steps.clip(fewest, most)
        for is_movable in (members == grid.balance, members != EMPTY):
            lacking = grid.n_steps - steps.sum(axis=1, keepdims=True)
            room = np.cumsum(np.where(lacking > 0, most - steps, steps - fewest) * is_movable, 1)
            total = room[:, -1:]
            # Rounding the running sum shares out whole steps in proportion to each slot's room.
            shared = (room * np.minimum(np.abs(lacking), total) + total // 2) // total.clip(1)
            steps += np.sign(lacking) * np.diff(shared, prepend=0)
        return Blends(members, steps, settings)

    def _faults(self, blends: Blends) -> Indices:
        """Measure how far each row is from being allowed."""
        grid = self.grid
        is_whole = np.isin((blends.members != EMPTY).sum(axis=1), grid.sizes)
        n_required = np.append(grid.is_required, False)[blends.members].sum(axis=1)
        return grid.excess(blends) + grid.n_steps * ~(
            is_whole & (n_required == grid.is_required.sum())
        )

    def _repaired(self, blends: Blends) -> Blends:
        """Walk faulty rows downhill, until half of all rows are allowed."""
        faults = self._faults(blends)
        for _ in range(_REPAIR_ROUNDS):
            if np.mean(faults == 0) >= 0.5:
                break
            changed = self._changed(blends)
            new = self._faults(changed)
            is_better = (new <= faults) & (faults > 0)
            rows = np.arange(len(blends)) + len(blends) * is_better
            blends, faults = Blends.stacked([blends, changed]).take(rows), np.minimum(new, faults)
        return blends.take(faults == 0)

    def _settings(self, n: int) -> Indices:
        n_values = self.grid.n_values
        return (self.rng.random((n, len(n_values))) * n_values).astype(np.intp)

    def _one_of(self, is_eligible: Mask) -> Indices:
        return (self.rng.random(is_eligible.shape) * is_eligible).argmax(axis=1)

    def _up_to(self, most: Indices) -> Indices:
        """Draw from 1 to `most`, evenly on a log scale, so that most changes are small."""
        sizes: Array = (most + 1.0) ** self.rng.random(most.shape)
        return np.minimum(sizes.astype(np.intp), most)
