"""Every allowed blend, with amounts counted in whole steps."""

import itertools
import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from skmix._utils.types import Array, Indices, Mask
from skmix.design._candidates import EMPTY, Candidates
from skmix.mixtures import row_ids

_BATCH_ROWS = 50_000


@dataclass(frozen=True)
class Blends:
    """Rows of a grid.

    Attributes
    ----------
    members, steps : ndarray of shape (n_rows, n_slots)
        Candidates by position, in rising order, and their amounts. Unused slots come last.
    settings : ndarray of shape (n_rows, n_conditions)
        The position of each condition's value among those allowed.
    """

    members: Indices
    steps: Indices
    settings: Indices

    def __len__(self) -> int:
        return len(self.members)

    @staticmethod
    def stacked(parts: Sequence["Blends"]) -> "Blends":
        return Blends(*(np.vstack(arrays) for arrays in zip(*map(_arrays, parts), strict=True)))

    def take(self, rows: Indices | Mask | slice) -> "Blends":
        return Blends(*(array[rows] for array in _arrays(self)))

    @property
    def mixture_ids(self) -> Indices:
        return _ids(self.members)

    @property
    def ids(self) -> Indices:
        """Number the distinct rows in order of first appearance."""
        return _ids(np.hstack(_arrays(self)))


def _arrays(blends: Blends) -> tuple[Indices, Indices, Indices]:
    return blends.members, blends.steps, blends.settings


def _ids(matrix: Indices) -> Indices:
    return row_ids(np.arange(len(matrix) + 1) * matrix.shape[1], matrix.ravel())


class Group(NamedTuple):
    """Bounds on the sum of some candidates."""

    members: list[int]
    fewest: int
    most: int


@dataclass(frozen=True)
class Grid:
    """A `BlendSpace` with nothing left open.

    Attributes
    ----------
    fewest, most : ndarray
        The steps that each candidate may have where it is present. `most` is 0 if it never is.
    balance : int or None
        The candidate that takes up changes in the others.
    conditions : dict
        The values that each may have.
    recipes : ndarray of shape (n_rows, n_candidates)
        The fractions of the training rows that hold only candidates.
    """

    candidates: Candidates
    sizes: list[int]
    n_steps: int
    fewest: Indices
    most: Indices
    is_required: Mask
    groups: list[Group]
    balance: int | None
    conditions: dict[str, NDArray[Any]]
    recipes: Array

    @property
    def is_optional(self) -> Mask:
        return ~self.is_required & (self.most > 0)

    @property
    def n_slots(self) -> int:
        return min(max(self.sizes), len(self.most))

    @property
    def n_values(self) -> list[int]:
        return [len(values) for values in self.conditions.values()]

    def count(self) -> float:
        """Count the blends, before the bounds on groups take any out."""
        # ways[k, s] counts the choices among the candidates so far that have k members and s steps.
        ways = np.zeros((self.n_slots + 1, self.n_steps + 1))
        ways[0, 0] = 1
        for fewest, most, is_required in zip(self.fewest, self.most, self.is_required, strict=True):
            allowed = (np.arange(most + 1) >= fewest).astype(float)
            added = [np.convolve(row, allowed)[: self.n_steps + 1] for row in ways[:-1]]
            ways = ways * (not is_required) + np.vstack([np.zeros(self.n_steps + 1), *added])
        sizes = [size for size in self.sizes if size <= self.n_slots]
        return float(ways[sizes, -1].sum()) * math.prod(self.n_values)

    def batches(self) -> Iterator[Blends]:
        """List every blend."""
        required, optional = np.flatnonzero(self.is_required), np.flatnonzero(self.is_optional)
        sizes = [size for size in self.sizes if len(required) <= size <= self.n_slots]
        settings = np.array(list(itertools.product(*map(range, self.n_values))), dtype=np.intp)
        for size in sizes:
            choices = itertools.combinations(optional, size - len(required))
            most_each = max(math.comb(self.n_steps - 1, size - 1), 1) * len(settings)
            # Tight bounds leave few compositions of each set, so take more sets at once.
            n_sets = max(_BATCH_ROWS // most_each, _BATCH_ROWS // 100)
            while chosen := list(itertools.islice(choices, n_sets)):
                members, steps = self._compositions(np.sort([(*required, *c) for c in chosen]))
                n_rows = len(members) * len(settings)
                for start in range(0, n_rows, _BATCH_ROWS):
                    numbers = np.arange(start, min(start + _BATCH_ROWS, n_rows))
                    rows, which = np.divmod(numbers, len(settings))
                    blends = Blends(members[rows], steps[rows], settings[which])
                    if (is_allowed := self.excess(blends) == 0).any():
                        yield blends.take(is_allowed)

    def limits(self, members: Indices) -> tuple[Indices, Indices]:
        """Return the fewest and the most steps of each slot."""
        return np.append(self.fewest, 0)[members], np.append(self.most, 0)[members]

    def excess(self, blends: Blends) -> Indices:
        """Count the steps by which each row misses the whole, and the bounds on groups."""
        excess = np.abs(blends.steps.sum(axis=1) - self.n_steps)
        for members, fewest, most in self.groups:
            total = (blends.steps * np.isin(blends.members, members)).sum(axis=1)
            excess += np.maximum(fewest - total, 0) + np.maximum(total - most, 0)
        return excess

    def amounts(self, blends: Blends) -> Array:
        return blends.steps / self.n_steps

    def table(self, blends: Blends) -> pd.DataFrame:
        """Write the rows as a model takes them."""
        table = self.candidates.table(blends.members, self.amounts(blends))
        for k, (name, values) in enumerate(self.conditions.items()):
            table[name] = values[blends.settings[:, k]]
        return table

    def _compositions(self, members: Indices) -> tuple[Indices, Indices]:
        """Fill slot after slot with every amount that the later slots can complete."""
        steps = np.empty((len(members), 0), dtype=np.intp)
        for slot in range(members.shape[1]):
            fewest, most = self.limits(members[:, slot:])
            left = self.n_steps - steps.sum(axis=1)
            first = np.maximum(fewest[:, 0], left - most[:, 1:].sum(axis=1))
            last = np.minimum(most[:, 0], left - fewest[:, 1:].sum(axis=1))
            counts = np.maximum(last - first + 1, 0)
            rows = np.repeat(np.arange(len(members)), counts)
            offsets = np.arange(len(rows)) - (np.cumsum(counts) - counts)[rows]
            members, steps = members[rows], np.column_stack([steps[rows], first[rows] + offsets])
        unused = ((0, 0), (0, self.n_slots - members.shape[1]))
        return np.pad(members, unused, constant_values=EMPTY), np.pad(steps, unused)
