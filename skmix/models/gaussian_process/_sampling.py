"""Choose the rows of a large table that tell the most, whatever order they came in."""

import numpy as np
import pandas as pd
from scipy.constants import golden

from skmix._utils.types import Array, Indices, Mask
from skmix.mixtures import MixtureTable

_ROWS_PER_TURN = 6
_MIXTURES_PER_SOLUTE = 4
_THINNED_ROWS = 10_000
_LEAST_ROWS_PER_MIXTURE = 4
_SHARE_OF_WHOLE_SERIES = 0.05


def canonical_order(table: MixtureTable, y: Array) -> Indices:
    """Return a scrambled order of the rows that does not depend on the order they came in."""
    # Square roots of distinct numbers give each composition a sum of its own.
    key = table.fractions @ np.sqrt(np.arange(2.0, len(table.compounds) + 2))
    order = np.lexsort((y, *table.conditions.T, *table.solutes.values(), key.round(9)))
    return np.random.default_rng(0).permutation(order)


def learning_sample(table: MixtureTable, count: int) -> Indices:
    """Take several rows of each mixture in turn, as only they tell noise from interaction."""
    is_outline, ranks = _ranks_in_mixtures(table)
    return np.lexsort((ranks, _groups(table), ranks // _ROWS_PER_TURN, ~is_outline))[:count]


def thinned(table: MixtureTable, least: int = 0) -> Indices:
    """Keep every mixture, with the few of its rows that tell what it means for other mixtures.

    Where those are fewer than `least`, the mixtures add rows in turn.
    """
    is_outline, ranks = _ranks_in_mixtures(table)
    limit = max(_LEAST_ROWS_PER_MIXTURE, _THINNED_ROWS // int(np.sum(ranks == 0)))
    is_kept = is_outline & (ranks < limit)
    return np.sort(np.lexsort((ranks, ~is_kept))[: max(is_kept.sum(), least)])


def one_row_per_mixture(table: MixtureTable, count: int) -> Indices:
    """Take a row of each mixture in turn, then a second, and so on."""
    return np.argsort(_ranks(table.mixture_ids), kind="stable")[:count]


def groups(ids: Indices) -> list[Indices]:
    """Return the positions of 0, of 1, and so on."""
    return np.split(np.argsort(ids, kind="stable"), np.cumsum(np.bincount(ids))[:-1])


def _outline(table: MixtureTable) -> Mask:
    """Mark the two ends and one inner row of each composition's series in each condition.

    The other rows add little, and a smooth series teaches too little noise. The inner row's place
    varies, so that together the series show the shape that they share. A series that fills much of
    the table is its subject, and stays whole.
    """
    ids = table.composition_ids
    sizes = np.bincount(ids)
    is_kept = (sizes[ids] > _SHARE_OF_WHOLE_SERIES * len(table)) | (not table.condition_names)
    starts = np.cumsum(sizes) - sizes
    places = np.arange(len(sizes)) * golden % 1  # evenly spread from 0 to 1
    inner = np.minimum(1 + (places * (sizes - 2)).astype(np.intp), sizes - 1)
    for condition in table.conditions.T:
        order = np.lexsort((condition, ids))
        is_kept[order[np.hstack([starts, starts + inner, starts + sizes - 1])]] = True
    return is_kept


def _ranks_in_mixtures(table: MixtureTable) -> tuple[Mask, Indices]:
    """Return the outline, and number each mixture's rows with those of the outline first."""
    is_outline = _outline(table)
    order, ranks = np.argsort(~is_outline, kind="stable"), np.empty(len(table), dtype=np.intp)
    ranks[order] = _ranks(table.mixture_ids[order])
    return is_outline, ranks


def _groups(table: MixtureTable) -> Indices:
    """Number the mixtures, so that a few of each solute come together."""
    mixtures = table.mixture_ids
    if not table.solutes:
        return mixtures
    rows = pd.DataFrame({"solute": next(iter(table.solutes.values())), "mixture": mixtures})
    rows["turn"] = (rows.groupby("solute")["mixture"].rank("dense") - 1) // _MIXTURES_PER_SOLUTE
    return rows.groupby(["solute", "turn"], sort=False).ngroup().to_numpy()


def _ranks(ids: Indices) -> Indices:
    """Number the rows of each group in their order."""
    return pd.Series(ids).groupby(ids).cumcount().to_numpy()
