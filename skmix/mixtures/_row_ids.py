"""Number equal rows, in little memory and in time that is linear up to millions of them."""

from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from skmix._utils.types import Indices

_BLOCK_ROWS = 2**15  # small enough for the processor's cache
_FIRST_HASH_TABLE = 1024  # pandas would start with room for every row


def row_ids(indptr: NDArray[Any], entries: NDArray[Any]) -> Indices:
    """Number the distinct rows of a ragged integer array in order of first appearance.

    >>> row_ids(np.array([0, 2, 3, 5]), np.array([7, 4, 7, 7, 4]))
    array([0, 1, 0])
    """
    lengths = np.diff(indptr)
    # A row is read as a number, with a digit for each entry. The digit 0 stands for no entry.
    keys, n_keys = np.zeros(len(lengths), dtype=np.int64), 1
    offset = 1 - int(entries.min(initial=0))
    base = int(entries.max(initial=0)) + offset + 1
    for slot in range(lengths.max(initial=0)):
        if n_keys * base > np.iinfo(np.int64).max:
            keys = _numbered(keys)
            n_keys = int(keys.max()) + 1
        n_keys *= base
        for start in range(0, len(keys), _BLOCK_ROWS):
            rows = slice(start, min(start + _BLOCK_ROWS, len(keys)))
            digits = entries.take(indptr[rows] + slot, mode="clip").astype(np.int64) + offset
            keys[rows] = keys[rows] * base + digits * (lengths[rows] > slot)
    return _numbered(keys)


def _numbered(keys: NDArray[np.int64]) -> Indices:
    """Number keys in order of first appearance, and hash only those that repeat.

    A hash table of a million keys misses the processor's cache at every look-up.
    """
    ordered = np.sort(keys)
    repeats = ordered[1:][ordered[1:] == ordered[:-1]]
    if 2 * len(repeats) >= len(keys):
        return pd.factorize(keys, size_hint=_FIRST_HASH_TABLE)[0]
    rows = np.flatnonzero(pd.Index(keys, copy=False).isin(repeats))
    groups = pd.factorize(keys[rows])[0]
    firsts = rows[first_rows(groups)]
    is_first = np.ones(len(keys), dtype=bool)
    is_first[rows], is_first[firsts] = False, True
    ids = np.cumsum(is_first, dtype=np.intp) - 1
    ids[rows] = ids[firsts][groups]
    return ids


def first_rows(ids: Indices) -> Indices:
    """Find the first row with each id, where ids count up in order of first appearance.

    >>> first_rows(np.array([0, 1, 0, 2]))
    array([0, 1, 3])
    """
    return np.searchsorted(np.maximum.accumulate(ids), np.arange(ids.max(initial=-1) + 1))
