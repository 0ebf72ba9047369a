"""One split into training and test rows, as both papers use."""

from numbers import Integral, Real
from typing import Any

import numpy as np
import pandas as pd
from scipy.sparse import csc_array, csr_array
from sklearn.utils import _safe_indexing, check_consistent_length

from skmix._utils.errors import InputError
from skmix._utils.parameters import check_choice
from skmix._utils.types import Indices, Mask, RandomState, TargetLike
from skmix.mixtures import MixturesLike
from skmix.splitters._cross_validators import SPLITTERS
from skmix.splitters._folds import SplitError
from skmix.splitters._groups import RowGroups, read_groups

_ATTEMPTS = 10


def mixture_train_test_split(
    X: MixturesLike,
    y: TargetLike,
    *,
    strategy: str = "points",
    test_size: float = 0.2,
    random_state: RandomState = 0,
) -> list[Any]:
    """Split a table of mixtures into a training and a test set.

    Parameters
    ----------
    X : table of mixtures
        As every estimator of skmix takes it.
    y : array-like
        The measured values, or the classes.
    strategy : {"points", "mixtures", "compounds"}, default="points"
        What is held out, with the guarantees of `PointsOut`, `MixturesOut` or `CompoundsOut`.
    test_size : float or int, default=0.2
        The share or number of rows to test. It is met as closely as whole units allow.
    random_state : int, default=0
        Seed of the draw.

    Returns
    -------
    X_train, X_test, y_train, y_test
        Every row is on one side, in its original order.

    See Also
    --------
    PointsOut, MixturesOut, CompoundsOut : The same three splits, as cross-validation.

    Examples
    --------
    >>> X = [["CO", "O", x, 1 - x] for x in (0.2, 0.4, 0.6, 0.8)]
    >>> [len(part) for part in mixture_train_test_split(X, [1, 2, 3, 4], test_size=0.25)]
    [3, 1, 3, 1]
    """
    check_consistent_length(X, y)
    is_test = hold_out_mask(X, strategy, test_size, random_state)
    sides = np.flatnonzero(~is_test), np.flatnonzero(is_test)
    return [_safe_indexing(data, rows) for data in (X, y) for rows in sides]


def hold_out_mask(
    X: MixturesLike, strategy: str, test_size: float, random_state: RandomState
) -> Mask:
    """Mark the test rows of `mixture_train_test_split`.

    Parameters
    ----------
    X : table of mixtures
        As every estimator of skmix takes it.
    strategy : {"points", "mixtures", "compounds"}
        What is held out.
    test_size : float or int
        The share or number of rows to test.
    random_state : int
        Seed of the draw.

    Returns
    -------
    ndarray of bool
        True for the rows to test.
    """
    check_choice("strategy", strategy, SPLITTERS)
    groups = read_groups(X, None, "mixture_train_test_split")
    largest = len(groups) if isinstance(test_size, Integral) else 1
    if not (isinstance(test_size, Real) and 0 < test_size < largest):
        raise InputError(
            f"test_size must be a share between 0 and 1, or a number of rows below {len(groups)}, "
            f"got {test_size!r}."
        )
    wanted = test_size * len(groups) / largest
    rng = np.random.default_rng(random_state)
    best, gap = None, np.inf
    for _ in range(_ATTEMPTS):
        is_test = _draw(*_units(groups, strategy, rng), wanted, rng)
        if is_test.any() and abs(is_test.sum() - wanted) < gap:
            best, gap = is_test, abs(is_test.sum() - wanted)
        if gap < 1:
            break
    if best is None:
        raise SplitError(
            f"The data has no {strategy} that can be held out with rows left to train."
        )
    return best


def _units(groups: RowGroups, strategy: str, rng: np.random.Generator) -> tuple[csc_array, Indices]:
    """Return the rows of each unit, as a column, and the units that may be held out."""
    if strategy == "compounds":
        return groups.members.tocsc(), groups.rare_compounds
    labels = groups.compositions if strategy == "points" else groups.mixtures
    starts = np.arange(len(labels) + 1, dtype=np.int32)
    units = csr_array((np.ones(len(labels), dtype=bool), labels.astype(np.int32), starts)).tocsc()
    if strategy == "mixtures":
        return units, np.arange(units.shape[1])
    # One composition of each mixture that has several stays in training.
    order = rng.permutation(units.shape[1])
    mixtures = groups.mixture_of_composition()[order]
    is_first = ~pd.Index(mixtures, copy=False).duplicated()
    return units, order[~is_first | (np.bincount(mixtures) == 1)[mixtures]]


def _draw(units: csc_array, allowed: Indices, wanted: float, rng: np.random.Generator) -> Mask:
    """Take units in random order, each if it brings the test set closer to its size."""
    order = rng.permutation(allowed)
    n_surely_taken = np.searchsorted(np.diff(units.indptr)[order].cumsum(), wanted)
    is_test = np.zeros(units.shape[0], dtype=bool)
    is_test[units[:, order[:n_surely_taken]].indices] = True
    size = int(is_test.sum())
    for unit in order[n_surely_taken:]:
        rows = units.indices[units.indptr[unit] : units.indptr[unit + 1]]
        grown = size + int(np.count_nonzero(~is_test[rows]))
        if grown < len(is_test) and (not size or abs(grown - wanted) < abs(size - wanted)):
            is_test[rows], size = True, grown
        if size and size + 0.5 >= wanted:  # no further row can bring it closer
            break
    return is_test
