"""Removal of constant, near-constant and correlated columns."""

from collections.abc import Sequence
from typing import Self

import numpy as np
from numpy.typing import ArrayLike
from sklearn.base import BaseEstimator
from sklearn.feature_selection import SelectorMixin
from sklearn.utils import Tags
from sklearn.utils.validation import check_is_fitted, validate_data

from skmix._utils.errors import InputError, Refusal
from skmix._utils.parameters import check_count, check_range, is_integer
from skmix._utils.types import Mask, Matrix
from skmix.selection._columns import UnitColumns, unit_columns

_BLOCK = 512


class RedundancyFilter(SelectorMixin, BaseEstimator):
    """Drop constant, near-constant and correlated columns.

    Columns are visited from left to right, and one stays unless it correlates too strongly
    with one that has stayed. The target is not used. X may be dense or sparse.

    Parameters
    ----------
    max_correlation : float, default=0.9
        Largest absolute Pearson correlation between two retained columns. At 1, only columns
        that are linear functions of an earlier one are dropped as correlated.
    min_varying_rows : int, default=2
        A column is near-constant if fewer rows than this differ from its median. It is a count
        and not a share, so that a rare fragment or a seldom varied condition survives in a
        large table. Differences under 1e-10 of the column's largest magnitude (1e-6 for
        float32) are rounding noise, and do not count.
    keep : sequence of int or str, default=None
        Positions or names of columns that always stay. Columns that correlate with them go.

    Attributes
    ----------
    support_ : ndarray of bool, shape (n_features_in_,)
        The retained columns.
    n_features_in_ : int
        Number of columns seen in `fit`.
    feature_names_in_ : ndarray of str
        Their names, if X had any.

    See Also
    --------
    GeneticSelector : Choose a few of the remaining columns, by their error.

    Examples
    --------
    >>> X = [[1, 5, 2.0, 1], [2, 5, 4.1, 0], [3, 5, 5.9, 0], [4, 5, 8.0, 1]]
    >>> RedundancyFilter().fit(X).get_support(indices=True)
    array([0, 3])
    >>> RedundancyFilter(keep=[2]).fit(X).get_support(indices=True)
    array([2, 3])
    """

    support_: Mask

    def __init__(
        self,
        max_correlation: float = 0.9,
        *,
        min_varying_rows: int = 2,
        keep: Sequence[int | str] | None = None,
    ):
        self.max_correlation = max_correlation
        self.min_varying_rows = min_varying_rows
        self.keep = keep

    def fit(self, X: Matrix, y: ArrayLike | None = None) -> Self:
        """Find the columns to retain.

        Parameters
        ----------
        X : array-like or sparse matrix of shape (n_rows, n_columns)
            Finite numbers, in at least two rows.
        y : None
            Ignored.

        Returns
        -------
        self
            The fitted filter.
        """
        check_range("max_correlation", self.max_correlation, 0, 1)
        check_count("min_varying_rows", self.min_varying_rows, 1)
        X = validate_data(self, X, accept_sparse=("csc", "csr"), ensure_min_samples=2)
        kept = self._kept_positions()
        columns, n_varying = unit_columns(X)
        candidates = np.setdiff1d(np.flatnonzero(n_varying >= self.min_varying_rows), kept)
        if not len(candidates) + len(kept):
            raise Refusal(
                f"All {X.shape[1]} feature(s) of X are constant or vary in fewer than "
                f"{self.min_varying_rows} of its {X.shape[0]} rows, so none would be left. "
                "Add rows that differ, or use other descriptors."
            )
        # The margins keep rounding from deciding a correlation that equals the limit.
        limit = min(self.max_correlation + 1e-9, 1 - 1e-12)
        self.support_ = np.zeros(X.shape[1], dtype=bool)
        self.support_[kept] = True
        self.support_[_uncorrelated(columns, candidates, kept, limit)] = True
        return self

    def _kept_positions(self) -> np.ndarray:
        if self.keep is not None and np.ndim(self.keep) != 1:
            raise InputError(f"keep must be a list of positions or names, got {self.keep!r}.")
        names = list(getattr(self, "feature_names_in_", ()))
        width = self.n_features_in_
        positions = []
        for column in () if self.keep is None else self.keep:
            if is_integer(column) and -width <= int(column) < width:
                positions.append(int(column) % width)
            elif column in names:
                positions.append(names.index(column))
            else:
                raise InputError(
                    f"keep lists {column!r}, which is neither a position nor a name among the "
                    f"{width} columns of X. Names need X to be a data frame."
                )
        return np.array(positions, dtype=np.intp)

    def _get_support_mask(self) -> np.ndarray:
        check_is_fitted(self)
        return self.support_

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.input_tags.sparse = True
        tags.transformer_tags.preserves_dtype = ["float64", "float32"]
        return tags


def _uncorrelated(
    columns: UnitColumns, candidates: np.ndarray, kept: np.ndarray, limit: float
) -> np.ndarray:
    """Return the candidates that stay, holding one block of correlations at a time."""
    retained = [columns[kept]]
    stays = np.zeros(len(columns), dtype=bool)
    for start in range(0, len(candidates), _BLOCK):
        positions = candidates[start : start + _BLOCK]
        block = columns[positions]
        for earlier in retained:
            clear = np.abs(block.correlations(earlier)).max(axis=1, initial=0.0) <= limit
            if not clear.all():
                positions, block = positions[clear], block[clear]
        clashes = np.triu(np.abs(block.correlations(block)) > limit, k=1)
        clear = np.ones(len(positions), dtype=bool)
        for column in np.flatnonzero(clashes.any(axis=1)):
            if clear[column]:
                clear &= ~clashes[column]
        retained.append(block[clear])
        stays[positions[clear]] = True
    return np.flatnonzero(stays)
