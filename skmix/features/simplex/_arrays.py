"""Array operations that stand in for loops over lists of unequal length."""

from collections.abc import Iterator
from itertools import pairwise
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

Ints = NDArray[Any]
Floats = NDArray[np.float64]
Texts = NDArray[np.object_]

_FIRST_HASH_TABLE = 4096  # pandas would start with room for every key


def expand(starts: Ints, stops: Ints) -> tuple[Ints, Ints]:
    """List the members of many ranges, each beside the number of its range.

    >>> expand(np.array([5, 0]), np.array([7, 1]))
    (array([0, 0, 1]), array([5, 6, 0]))
    """
    lengths = np.maximum(stops - starts, 0)
    owners = np.repeat(np.arange(len(lengths)), lengths)
    return owners, np.arange(len(owners)) + (starts + lengths - np.cumsum(lengths))[owners]


def row_entries(indptr: Ints, rows: Ints) -> tuple[Ints, Ints]:
    """List the stored entries of some rows of a CSR layout, each beside its place in `rows`."""
    return expand(indptr[rows], indptr[rows + 1])


def number(keys: Ints) -> tuple[Ints, Ints]:
    """Number the distinct keys; return each key's number, and where one example of each is."""
    ids, distinct = pd.factorize(keys, size_hint=_FIRST_HASH_TABLE)
    examples = np.empty(len(distinct), dtype=np.intp)
    examples[ids] = np.arange(len(ids))
    return ids, examples


def positions(texts: Texts, among: Texts) -> Ints:
    """Find each text among distinct others; -1 where it is not there."""
    return pd.Index(among, dtype=object).get_indexer(pd.Index(texts, dtype=object))


def text_order(texts: Texts) -> Ints:
    """Return the positions that sort texts by code point, several times quicker than argsort."""
    return np.array(sorted(range(len(texts)), key=texts.tolist().__getitem__), dtype=np.intp)


def slices(costs: NDArray[Any], budget: float) -> Iterator[slice]:
    """Cut a sequence into runs whose costs add up to about `budget`."""
    cuts = np.flatnonzero(np.diff((np.cumsum(costs) - costs) // budget)) + 1
    return (slice(start, stop) for start, stop in pairwise([0, *cuts.tolist(), len(costs)]))
