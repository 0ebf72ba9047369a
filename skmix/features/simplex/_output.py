"""Gather blocks of rows into one matrix, or refuse one that would not fit in memory."""

import numpy as np
from scipy.sparse import csr_array, hstack

from skmix._utils.errors import InputError
from skmix.features.simplex._arrays import Floats
from skmix.features.simplex._rows import Mixtures, Vocabulary

MAX_DENSE_VALUES = 250_000_000
MAX_SPARSE_VALUES = 500_000_000
_FEW_VALUES = 50_000_000
_SAMPLED_ROWS = 200


def dense_matrix(mixtures: Mixtures, vocabulary: Vocabulary, conditions: Floats) -> Floats:
    n_rows, width = len(conditions), len(vocabulary.names)
    if n_rows * width > MAX_DENSE_VALUES:
        raise InputError(
            f"{n_rows:,} rows of {width:,} simplexes would take {n_rows * width * 8e-9:.1f} GB, "
            f"and the limit for a dense matrix is {MAX_DENSE_VALUES * 8e-9:g} GB. Set "
            "sparse_output=True, raise min_frequency, or use fewer labelings."
        )
    result = np.empty((n_rows, width + conditions.shape[1]))
    start = 0
    for block in mixtures.blocks(vocabulary):
        block.resize(block.shape[0], result.shape[1])
        block.toarray(out=result[start : (start := start + block.shape[0])])
    result[:, width:] = conditions
    return result


def sparse_matrix(mixtures: Mixtures, vocabulary: Vocabulary, conditions: Floats) -> csr_array:
    n_rows, width = len(conditions), len(vocabulary.names)
    # Memory is mapped fastest in one piece, and the part that is never written costs nothing.
    room = _room_needed(mixtures, vocabulary, n_rows) + conditions.size
    data, indices = np.empty(room), np.empty(room, dtype=np.int32)
    indptr = np.zeros(n_rows + 1, dtype=np.int32)
    start = 0
    for block in mixtures.blocks(vocabulary):
        stop, used = start + block.shape[0], int(indptr[start])
        if conditions.size:
            block = hstack([block, csr_array(conditions[start:stop])], format="csr")
        block = block.tocsc().tocsr()  # sorts the indices in linear time
        if block.shape[0] == n_rows:
            indices, indptr = (
                a.astype(np.int32, copy=False) for a in (block.indices, block.indptr)
            )
            return csr_array((block.data, indices, indptr), block.shape)
        end = used + block.nnz
        if end > len(data) or stop == n_rows:
            # Resizing in place keeps the peak at one copy; stacking the blocks would take two.
            data.resize(end, refcheck=False)
            indices.resize(end, refcheck=False)
        data[used:end], indices[used:end] = block.data, block.indices
        indptr[start : stop + 1] = used + block.indptr
        start = stop
    return csr_array((data, indices, indptr), shape=(n_rows, width + conditions.shape[1]))


def _room_needed(mixtures: Mixtures, vocabulary: Vocabulary, n_rows: int) -> int:
    """Estimate the number of values generously, and refuse too many; 0 for a small matrix."""
    if n_rows * len(vocabulary.names) <= _FEW_VALUES:
        return 0
    sample = np.linspace(0, n_rows - 1, _SAMPLED_ROWS).astype(np.intp)
    n_values = (
        sum(block.nnz for block in mixtures.blocks(vocabulary, rows=sample)) * n_rows / len(sample)
    )
    if n_values > MAX_SPARSE_VALUES:
        raise InputError(
            f"The simplexes of {n_rows:,} rows would take about {n_values * 12e-9:.1f} GB, and the "
            f"limit for a sparse matrix is {MAX_SPARSE_VALUES * 12e-9:g} GB. Transform fewer rows "
            "at a time, or use fewer labelings."
        )
    return int(1.25 * n_values)
