"""Deal compositions, mixtures or compounds into folds of similar size."""

import heapq
from itertools import pairwise

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from scipy.sparse import csr_array
from sklearn.utils import gen_batches

from skmix._utils.errors import Refusal
from skmix._utils.types import Folds, Indices
from skmix.splitters._groups import RowGroups

_ATTEMPTS = 25
# Python's loops get lists of this length. One of a million numbers would outgrow every cache.
_LOOP_BLOCK = 2**13


class SplitError(Refusal):
    """The data cannot give the folds that were asked for.

    Parameters
    ----------
    message : str
        The cause, and what to do.
    max_splits : int, default=0
        How many folds the data can give; below 2 when the scheme does not apply at all.
    """

    def __init__(self, message: str, max_splits: int = 0):
        super().__init__(message)
        self.max_splits = max_splits


def deal(
    sizes: NDArray[np.number], families: Indices, n_splits: int, rng: np.random.Generator
) -> Indices:
    """Give each unit a fold: large units first, each to the lightest fold.

    The units of one family follow each other, and never all land in one fold.
    """
    order = _dealing_order(sizes, families, rng)
    lightest = [(0.0, fold) for fold in range(n_splits)]
    first_fold: list[int | None] = [None] * (families.max() + 1)
    folds = np.empty(len(sizes), dtype=np.min_scalar_type(n_splits))
    for block in gen_batches(len(order), _LOOP_BLOCK):
        units, dealt = order[block], []
        for size, family in zip(sizes[units].tolist(), families[units].tolist(), strict=True):
            load, fold = heapq.heappop(lightest)
            if (first := first_fold[family]) == fold:
                load, fold = heapq.heapreplace(lightest, (load, fold))
            first_fold[family] = fold if first is None else -1
            heapq.heappush(lightest, (load + size, fold))
            dealt.append(fold)
        folds[units] = dealt
    return folds


def _dealing_order(
    sizes: NDArray[np.number], families: Indices, rng: np.random.Generator
) -> Indices:
    """Sort the units by falling size, and those of equal size at random."""
    # Without the jitter, units of distinct sizes would fall the same way under every seed.
    jitter = rng.uniform(0.6, 1.4, families.max() + 1)
    ranks, distinct = pd.factorize(-jitter[families] * sizes, sort=True, size_hint=len(jitter))
    ranks = ranks.astype(np.min_scalar_type(len(distinct)))  # short integers sort in linear time
    shuffled = np.argsort(rng.random(len(sizes)))
    return shuffled[np.argsort(ranks[shuffled], kind="stable")]


def partition(row_folds: Indices, n_splits: int) -> Folds:
    return [
        (np.flatnonzero(row_folds != fold), np.flatnonzero(row_folds == fold))
        for fold in range(n_splits)
    ]


def compound_folds(
    groups: RowGroups, n_splits: int, all_new: bool, rng: np.random.Generator
) -> Folds | None:
    """Find folds of compounds that all have rows to train on and to test, if there are any."""
    members = groups.members[:, groups.rare_compounds]
    if members.shape[1] < n_splits:
        return None
    n_components = np.diff(groups.members.indptr)
    for _ in range(_ATTEMPTS):
        if all_new:
            assigned = _deal_whole_mixtures(members, n_components, n_splits, rng)
        else:
            shares = members.T @ (1 / np.maximum(np.diff(members.indptr), 1))
            assigned = deal(shares, np.arange(len(shares)), n_splits, rng)
        # How many of each row's compounds each fold holds out.
        one_hot = csr_array(assigned[:, None] == np.arange(n_splits), dtype=np.int16)
        n_held_out = members @ one_hot
        n_held_out.sort_indices()
        testable = n_held_out
        if all_new:
            testable = n_held_out.copy()
            testable.data *= testable.data == np.repeat(n_components, np.diff(testable.indptr))
            testable.eliminate_zeros()
        row_folds = _test_once(testable, rng)
        folds = [
            (np.flatnonzero(~(members @ (assigned == fold))), np.flatnonzero(row_folds == fold))
            for fold in range(n_splits)
        ]
        if all(train.size and test.size for train, test in folds):
            return folds
    return None


def _test_once(testable: csr_array, rng: np.random.Generator) -> Indices:
    """Give each row to one of the folds that may test it, the lightest; -1 if none may."""
    n_options = np.diff(testable.indptr)
    row_folds = np.full(len(n_options), -1, dtype=np.intp)
    row_folds[n_options == 1] = only = testable[n_options == 1].indices
    loads = np.bincount(only, minlength=testable.shape[1]).tolist()
    undecided = rng.permutation(np.flatnonzero(n_options > 1))
    for start in range(0, len(undecided), _LOOP_BLOCK):
        rows, chosen = undecided[start : start + _LOOP_BLOCK], []
        options = testable[rows]
        folds = options.indices.tolist()
        for first, stop in pairwise(options.indptr.tolist()):
            chosen.append(fold := min(folds[first:stop], key=loads.__getitem__))
            loads[fold] += 1
        row_folds[rows] = chosen
    return row_folds


def _deal_whole_mixtures(
    members: csr_array, n_components: Indices, n_splits: int, rng: np.random.Generator
) -> Indices:
    """Keep compounds that occur together in one fold; `n_splits` marks those in none."""
    assigned = np.full(members.shape[1], n_splits)
    loads = np.zeros(n_splits, dtype=int)
    rows = rng.permutation(np.flatnonzero(np.diff(members.indptr) == n_components))
    for may_join in (False, True):
        for row in rows:
            compounds = members.indices[members.indptr[row] : members.indptr[row + 1]]
            taken = set(assigned[compounds].tolist()) - {n_splits}
            if len(taken) <= may_join:
                fold = taken.pop() if taken else loads.argmin()
                assigned[compounds] = fold
                loads[fold] += 1
    return assigned
