"""The three splitters."""

from abc import abstractmethod
from collections.abc import Iterator
from copy import copy
from typing import ClassVar

import numpy as np
from numpy.typing import ArrayLike
from sklearn.model_selection import BaseCrossValidator

from skmix._utils.parameters import check_count
from skmix._utils.text import counted
from skmix._utils.types import Folds, Indices, Matrix, RandomState
from skmix.mixtures import MixturesLike
from skmix.splitters._folds import SplitError, compound_folds, deal, partition
from skmix.splitters._groups import RowGroups, read_groups


class _MixtureSplitter(BaseCrossValidator):
    __metadata_request__split: ClassVar = {"groups": True}

    def __init__(self, n_splits: int = 5, *, random_state: RandomState = 0):
        self.n_splits = check_count("n_splits", n_splits, 2)
        self.random_state = random_state

    def get_n_splits(self, X: object = None, y: object = None, groups: object = None) -> int:
        """Return the number of folds.

        Parameters
        ----------
        X : object, default=None
            Ignored.
        y : object, default=None
            Ignored.
        groups : object, default=None
            Ignored.

        Returns
        -------
        int
            The value of `n_splits`.
        """
        return self.n_splits

    def split(
        self, X: MixturesLike | Matrix, y: object = None, groups: ArrayLike | None = None
    ) -> Iterator[tuple[Indices, Indices]]:
        """Yield the training and test rows of each fold.

        Parameters
        ----------
        X : table of mixtures, or numbers
            The rows to split.
        y : object, default=None
            Ignored.
        groups : array-like, default=None
            From `mixture_groups`. It is read only when X is no table of mixtures.

        Yields
        ------
        train, test : ndarray of int
            The positions of the rows on each side of a fold.
        """
        yield from self._folds(read_groups(X, groups, type(self).__name__))

    def as_many_as_possible(
        self, X: MixturesLike | Matrix, groups: ArrayLike | None = None
    ) -> Folds:
        """Return `n_splits` folds or, where the data cannot give them, fewer but at least two.

        Parameters
        ----------
        X : table of mixtures, or numbers
            The rows to split.
        groups : array-like, default=None
            From `mixture_groups`. It is read only when X is no table of mixtures.

        Returns
        -------
        list of (train, test)
            The folds, as `split` yields them.
        """
        try:
            return list(self.split(X, groups=groups))
        except SplitError as error:
            if error.max_splits < 2:
                raise
            fewer = copy(self)
            fewer.n_splits = error.max_splits
            return list(fewer.split(X, groups=groups))

    @abstractmethod
    def _folds(self, groups: RowGroups) -> Folds: ...

    def _whole_units(self, row_units: Indices, families: Indices, unit: str) -> Folds:
        sizes = np.bincount(row_units)
        if len(sizes) < self.n_splits:
            raise self._refusal(f"the data has {counted(len(sizes), unit)}", len(sizes))
        folds = deal(sizes, families, self.n_splits, np.random.default_rng(self.random_state))
        return partition(folds[row_units], self.n_splits)

    def _refusal(self, cause: str, max_splits: int) -> SplitError:
        name = type(self).__name__
        if max_splits < 2:
            return SplitError(f"{name} cannot make any folds: {cause}.", max_splits)
        message = f"{name} cannot make {self.n_splits} folds: {cause}. Use n_splits={max_splits}."
        return SplitError(message, max_splits)


class PointsOut(_MixtureSplitter):
    """Hold out compositions, to measure the error on new ratios of known mixtures.

    Another composition of each tested mixture stays in training wherever one exists. Replicates
    of one composition stay together, whatever their conditions.

    Parameters
    ----------
    n_splits : int, default=5
        The number of folds.
    random_state : int, default=0
        Seed of the folds.

    See Also
    --------
    MixturesOut : Hold out whole mixtures.
    CompoundsOut : Hold out compounds.

    Examples
    --------
    >>> X = [["CO", "O", x, 1 - x] for x in (0.2, 0.2, 0.7)]
    >>> [test.tolist() for _, test in PointsOut(2).split(X)]
    [[0, 1], [2]]
    """

    def _folds(self, groups: RowGroups) -> Folds:
        families = groups.mixture_of_composition()
        return self._whole_units(groups.compositions, families, "distinct composition")


class MixturesOut(_MixtureSplitter):
    """Hold out whole mixtures, to measure the error on new combinations of compounds.

    Parameters
    ----------
    n_splits : int, default=5
        The number of folds.
    random_state : int, default=0
        Seed of the folds.

    See Also
    --------
    PointsOut : Hold out compositions.
    CompoundsOut : Hold out compounds.

    Examples
    --------
    >>> X = [["CO", "O", 0.2, 0.8], ["O", "CO", 0.5, 0.5], ["CO", "CCO", 0.5, 0.5]]
    >>> [test.tolist() for _, test in MixturesOut(2).split(X)]
    [[0, 1], [2]]
    """

    def _folds(self, groups: RowGroups) -> Folds:
        families = np.arange(groups.mixtures.max() + 1)
        return self._whole_units(groups.mixtures, families, "distinct mixture")


class CompoundsOut(_MixtureSplitter):
    """Hold out compounds, to measure the error on mixtures with an unseen compound.

    Training has no row with any of a fold's compounds, and each tested row has at least one. A row
    with compounds of two folds is tested in one of them. A compound in over half the rows, such as
    water in aqueous data, stays in training, and rows that hold no other are never tested.

    Parameters
    ----------
    n_splits : int, default=5
        The number of folds.
    all_new : bool, default=False
        Test only rows whose compounds are all held out.
    random_state : int, default=0
        Seed of the folds.

    See Also
    --------
    PointsOut : Hold out compositions.
    MixturesOut : Hold out whole mixtures.

    Examples
    --------
    >>> X = [["CO", "O", 0.5, 0.5], ["CCO", "O", 0.5, 0.5], ["O", None, 1, 0]]
    >>> [(train.tolist(), test.tolist()) for train, test in CompoundsOut(2).split(X)]
    [([0, 2], [1]), ([1, 2], [0])]
    """

    def __init__(self, n_splits: int = 5, *, all_new: bool = False, random_state: RandomState = 0):
        super().__init__(n_splits, random_state=random_state)
        self.all_new = all_new

    def _folds(self, groups: RowGroups) -> Folds:
        def attempt(n_splits: int) -> Folds | None:
            rng = np.random.default_rng(self.random_state)
            return compound_folds(groups, n_splits, self.all_new, rng)

        if folds := attempt(self.n_splits):
            return folds
        n_rare = len(groups.rare_compounds)
        fewer = range(min(self.n_splits - 1, n_rare), 1, -1)
        how_many = f"only {n_rare}" if n_rare else "none"
        cause = (
            f"{how_many} of the {counted(groups.members.shape[1], 'compound')} can be held out, "
            "as one that is in over half the rows stays in training"
            if n_rare < self.n_splits
            else "some fold would have no row to train on or none to test"
        )
        raise self._refusal(cause, next((n for n in fewer if attempt(n)), 0))


SPLITTERS: dict[str, type[_MixtureSplitter]] = {
    "points": PointsOut,
    "mixtures": MixturesOut,
    "compounds": CompoundsOut,
}
