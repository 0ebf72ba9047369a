"""What a splitter needs to know of each row, read from X or from `mixture_groups`."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from scipy.sparse import csr_array

from skmix._utils.errors import InputError
from skmix._utils.types import Indices
from skmix.mixtures import MixturesLike, is_mixture_table, parse_mixtures, row_ids


def mixture_groups(X: MixturesLike) -> NDArray[np.intp]:
    """Return what the splitters accept as `groups` once X has become numbers.

    Parameters
    ----------
    X : table of mixtures
        As every estimator of skmix takes it.

    Returns
    -------
    ndarray of shape (n_rows, 1 + most components)
        Each row's composition number, then the numbers of its compounds, padded with -1. Any
        subset of the rows is valid too.

    See Also
    --------
    PointsOut, MixturesOut, CompoundsOut : The splitters that take these groups.

    Examples
    --------
    >>> mixture_groups([["O", "CCO", 0.5, 0.5], ["OCC", "O", 0.2, 0.8], ["O", None, 1, 0]])
    array([[ 0,  0,  1],
           [ 1,  0,  1],
           [ 2,  1, -1]])
    """
    table = parse_mixtures(X, "all")
    matrix = table.members
    sizes = np.diff(matrix.indptr)
    rows = np.repeat(np.arange(len(table)), sizes)
    groups = np.full((len(table), 1 + sizes.max()), -1, dtype=np.intp)
    groups[:, 0] = table.composition_ids
    groups[rows, 1 + np.arange(matrix.nnz) - matrix.indptr[rows]] = matrix.indices
    return groups


@dataclass(frozen=True)
class RowGroups:
    """A rows × compounds matrix of booleans, and each row's composition and mixture.

    Those are numbered only on demand, since each splitter needs at most some of them.
    """

    members: csr_array
    number_compositions: Callable[[], Indices]

    def __len__(self) -> int:
        return self.members.shape[0]

    @cached_property
    def compositions(self) -> Indices:
        return self.number_compositions()

    @cached_property
    def mixtures(self) -> Indices:
        return row_ids(self.members.indptr, self.members.indices)

    @cached_property
    def rare_compounds(self) -> Indices:
        """The compounds that may be held out: one in over half the rows stays in training."""
        return np.flatnonzero(2 * (np.ones(len(self), np.int32) @ self.members) <= len(self))

    def mixture_of_composition(self) -> Indices:
        found = np.empty(self.compositions.max() + 1, dtype=np.intp)
        found[self.compositions] = self.mixtures
        return found


def read_groups(X: Any, groups: Any, caller: str) -> RowGroups:
    if X is not None and is_mixture_table(X):
        table = parse_mixtures(X, "all")
        return RowGroups(table.members > 0, lambda: table.composition_ids)
    if groups is None:
        raise InputError(
            f"{caller} needs to know each row's compounds, but X is not a table of mixtures (it "
            "has no column 'smiles_1'). If X has become numbers, pass groups=mixture_groups(table)."
        )
    groups = np.asarray(groups)
    if groups.ndim != 2 or groups.shape[1] < 2 or groups.dtype.kind != "i":
        raise InputError(f"The groups of {caller} must come from mixture_groups(table).")
    if X is not None and (n_rows := X.shape[0] if hasattr(X, "shape") else len(X)) != len(groups):
        raise InputError(f"X has {n_rows:,} rows, but groups has {len(groups):,}.")
    is_member = groups[:, 1:] >= 0
    compounds = pd.factorize(groups[:, 1:][is_member], sort=True)[0]
    indptr = np.concatenate([[0], is_member.sum(axis=1).cumsum()])
    members = csr_array((np.ones(len(compounds), dtype=bool), compounds, indptr))
    return RowGroups(members, lambda: pd.factorize(groups[:, 0])[0])
