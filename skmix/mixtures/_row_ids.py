"""Number equal rows, by hashing and in little memory. Sorting a million rows is far slower."""

from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from sklearn.utils import gen_batches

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
            keys, distinct = pd.factorize(keys, size_hint=_FIRST_HASH_TABLE)
            n_keys = len(distinct)
        n_keys *= base
        for rows in gen_batches(len(keys), _BLOCK_ROWS):
            digits = entries.take(indptr[rows] + slot, mode="clip").astype(np.int64) + offset
            keys[rows] = keys[rows] * base + digits * (lengths[rows] > slot)
    return pd.factorize(keys, size_hint=_FIRST_HASH_TABLE)[0]


def first_rows(ids: Indices) -> Indices:
    """Find the first row with each id, where ids count up in order of first appearance.

    >>> first_rows(np.array([0, 1, 0, 2]))
    array([0, 1, 3])
    """
    return np.searchsorted(np.maximum.accumulate(ids), np.arange(ids.max(initial=-1) + 1))
