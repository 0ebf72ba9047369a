"""Folds that hold some of a mixture's conditions out, while the mixture stays in training.

The three splits keep the conditions of a composition together. So they cannot tell how a model errs
for a mixture at a temperature or a level at which only other mixtures were measured.
"""

from typing import NamedTuple

import numpy as np
import pandas as pd

from skmix._folds import Splits
from skmix._utils.types import Array, Folds, Indices, RandomState, Texts
from skmix.domain._ruler import extremes
from skmix.mixtures import MixtureTable

CONDITIONS_OUT = "conditions_out"
_MAX_FOLDS = 3
# Where every mixture comes this near both ends of a condition's range, no row needs these folds.
_NEAR_END = 0.2


def with_conditions_out(
    splits: Splits, table: MixtureTable, n_splits: int, random_state: RandomState
) -> Splits:
    """Add these folds to `splits`, if the table has any."""
    folds = condition_folds(table, n_splits, random_state)
    return Splits(splits.folds | {CONDITIONS_OUT: folds}, splits.unsupported) if folds else splits


def condition_folds(table: MixtureTable, n_splits: int, random_state: RandomState) -> Folds:
    """Cut each mixture once, at a random value of one of its conditions, and test one side."""
    if not (table.condition_names or table.categories):
        return []
    rng = np.random.default_rng(random_state)
    # These numbers of the mixtures are random, and do not depend on the order of the rows.
    keys = table.members.sign() @ rng.random(len(table.compounds))
    ids = np.unique(keys, return_inverse=True)[1]
    n_mixtures = ids.max() + 1

    columns = [_numbers(own, ids) for own in table.conditions.T]
    columns += [_levels(own, ids) for own in table.categories.values()]
    values = np.column_stack([own.values for own in columns])
    low, high = extremes(values, ids, n_mixtures)
    can_be_cut = (low < high) & [own.is_uneven for own in columns]
    # Each mixture draws one of its columns, a value to cut that at, and the side to test.
    chosen = np.argmax(can_be_cut * rng.random(can_be_cut.shape), axis=1)
    cuts = low + (high - low) * rng.random(low.shape)
    tests_high = rng.random(low.shape) < [own.share_high for own in columns]
    is_past_cut = np.where(tests_high[ids], values > cuts[ids], values < cuts[ids])
    is_tested = (is_past_cut & can_be_cut[ids])[np.arange(len(table)), chosen[ids]]

    fold_of_mixture = np.cumsum(can_be_cut.any(axis=1)) % min(n_splits, _MAX_FOLDS)
    tested_in = np.where(is_tested, fold_of_mixture[ids], -1)
    return [
        (np.flatnonzero(tested_in != fold), np.flatnonzero(tested_in == fold))
        for fold in np.unique(tested_in[is_tested])
    ]


class _Column(NamedTuple):
    """A condition as numbers, whether some mixture lacks much of it, and at which end they do.

    `share_high` is the share of all that is lacking which lies at the high end. That end is tested
    as often, since the rows that will be asked for are those lacking.
    """

    values: Array
    is_uneven: bool
    share_high: float


def _numbers(values: Array, ids: Indices) -> _Column:
    low, high = extremes(values, ids, ids.max() + 1)
    least, most = np.fmin.reduce(low), np.fmax.reduce(high)
    lacking = np.nan_to_num([low - least, most - high])
    if not lacking.max() > _NEAR_END * (most - least):
        return _Column(values, is_uneven=False, share_high=0.5)
    return _Column(values, is_uneven=True, share_high=lacking[1].sum() / lacking.sum())


def _levels(levels: Texts, ids: Indices) -> _Column:
    """Rank the levels, from that of the most mixtures to that of the fewest."""
    codes = pd.factorize(levels, sort=True)[0]
    n_mixtures = pd.Series(ids).groupby(codes).nunique().to_numpy()
    ranks = np.argsort(np.argsort(-n_mixtures, kind="stable")).astype(np.float64)
    lacking = ids.max() + 1 - np.array([n_mixtures.max(), n_mixtures.min()])
    return _Column(ranks[codes], bool(lacking.any()), lacking[1] / max(lacking.sum(), 1))
