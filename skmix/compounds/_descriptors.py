"""Descriptors of pure compounds, as a scikit-learn transformer."""

from collections.abc import Iterator, Sequence
from functools import partial
from typing import Self, TypeAlias

import numpy as np
from numpy.typing import ArrayLike, NDArray
from sklearn.base import BaseEstimator, TransformerMixin
from sklearn.utils import Tags
from sklearn.utils.parallel import Parallel, delayed
from sklearn.utils.validation import check_is_fitted, validate_data

from skmix._utils.errors import InputError
from skmix._utils.parameters import check_choices
from skmix._utils.reasons import Reason, ReasonsMixin, RowReasons
from skmix._utils.types import Array, Indices
from skmix.compounds._cache import cached_map
from skmix.compounds._conformer import find_conformers
from skmix.compounds._families import FAMILIES, compute_family
from skmix.compounds._parsing import canonical_smiles
from skmix.compounds._undefined import describe_undefined, fill_in, fill_values

DESCRIPTOR_FAMILIES = tuple(FAMILIES)
_COMPOUNDS_PER_TASK = 16

SmilesLike: TypeAlias = Sequence[str] | ArrayLike


class CompoundDescriptors(ReasonsMixin, TransformerMixin, BaseEstimator):
    """Compute descriptors of pure compounds from their SMILES.

    A descriptor that is undefined for a training compound is dropped and listed in `dropped_`. One
    that is undefined only for a later compound is filled with its training median, with a warning.

    Parameters
    ----------
    families : str or sequence of str, default=("rdkit_2d",)
        ``"rdkit_2d"``; the families of Pan et al. 2019, ``"rotatable_bonds"``, ``"burden"``,
        ``"estate"``, ``"pseudoconnectivity"`` and ``"morse"``; and RDKit's other 3D families,
        ``"shape"``, ``"autocorr_3d"``, ``"rdf"``, ``"whim"`` and ``"getaway"``. The last six use
        the lowest of 30 MMFF94 conformers, embedded with a fixed seed.
    n_jobs : int, default=None
        Number of joblib workers.

    Attributes
    ----------
    names_ : list of str
        The descriptors that `transform` returns.
    dropped_ : list of str
        Descriptors that are undefined for some training compound.
    fill_values_ : ndarray
        The training median of each descriptor in `names_`.

    See Also
    --------
    MixingRuleTransformer : Mixes these into descriptors of a mixture.

    References
    ----------
    Pan et al. (2019), Molecules 24(4), 748. doi:10.3390/molecules24040748

    Examples
    --------
    >>> CompoundDescriptors("estate").fit_transform(["CCC"])
    array([[0.125, 0.25 , 0.5  ]])
    """

    names_: list[str]
    dropped_: list[str]
    fill_values_: Array

    def __init__(self, families: str | Sequence[str] = ("rdkit_2d",), *, n_jobs: int | None = None):
        self.families = families
        self.n_jobs = n_jobs

    def fit(self, X: SmilesLike, y: object = None) -> Self:
        """Find the descriptors that are defined for every SMILES in `X`.

        Parameters
        ----------
        X : array-like of str, of shape (n_compounds,) or (n_compounds, 1)
            The training compounds. Repeats count once.
        y : None
            Ignored.

        Returns
        -------
        self
        """
        compounds = _read_smiles(X)[0]
        validate_data(self, X, skip_check_array=True)
        names = np.array(self._all_names(), dtype=object)
        values = self._compute(compounds)
        defined, self.fill_values_ = fill_values(values)
        self.names_ = names[defined].tolist()
        self.dropped_ = names[~defined].tolist()
        return self

    def transform(self, X: SmilesLike) -> NDArray[np.float64]:
        """Compute the descriptors of each SMILES in `X`.

        Parameters
        ----------
        X : array-like of str, of shape (n_compounds,) or (n_compounds, 1)
            The compounds, which need not be those of `fit`.

        Returns
        -------
        ndarray of shape (n_compounds, len(names_))
        """
        check_is_fitted(self)
        compounds, rows = _read_smiles(X)
        values = self._kept_values(compounds)
        return fill_in(compounds, self.names_, values, self.fill_values_)[rows]

    def undefined(self, X: SmilesLike) -> dict[str, Reason]:
        """Map each compound of `X` that `transform` would fill in to the reason."""
        check_is_fitted(self)
        compounds = _read_smiles(X)[0]
        return describe_undefined(compounds, self.names_, self._kept_values(compounds))

    def row_reasons(self, X: SmilesLike) -> RowReasons:
        """Say, for each SMILES, which descriptors are undefined and would be filled in."""
        compounds, rows = _read_smiles(X)
        notes = self.undefined(compounds)
        return RowReasons(rows, [(notes[key],) if key in notes else () for key in compounds])

    def get_feature_names_out(self, input_features: ArrayLike | None = None) -> NDArray[np.object_]:
        """Return the names of the descriptors.

        Parameters
        ----------
        input_features : None
            Ignored: the names depend on what `fit` found, and not on the columns of X.

        Returns
        -------
        ndarray of str
        """
        check_is_fitted(self)
        return np.array(self.names_, dtype=object)

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.input_tags.string = True
        tags.input_tags.one_d_array = True
        tags.transformer_tags.preserves_dtype = []
        return tags

    def _family_names(self) -> list[str]:
        return check_choices("families", self.families, DESCRIPTOR_FAMILIES)

    def _all_names(self) -> list[str]:
        return [name for family in self._family_names() for name in FAMILIES[family].names]

    def _kept_values(self, compounds: list[str]) -> NDArray[np.float64]:
        position = {name: index for index, name in enumerate(self._all_names())}
        if unknown := [name for name in self.names_ if name not in position]:
            raise InputError(f"The installed RDKit does not compute {unknown[0]}. Fit again.")
        return self._compute(compounds)[:, [position[name] for name in self.names_]]

    def _compute(self, compounds: list[str]) -> NDArray[np.float64]:
        return np.hstack(
            [
                cached_map(family, compounds, partial(_in_parallel, family, self.n_jobs))
                for family in self._family_names()
            ]
        )


def needs_conformers(estimator: BaseEstimator) -> bool:
    """Tell whether an estimator is a `CompoundDescriptors` with a 3D family."""
    families = estimator._family_names() if isinstance(estimator, CompoundDescriptors) else ()
    return any(FAMILIES[family].needs_conformer for family in families)


def descriptors_as_written(compounds: Sequence[str], families: Sequence[str]) -> dict[str, Array]:
    """Return each descriptor's values for SMILES that are not made canonical first.

    A model that was fitted on another drawing of a compound needs the values of that drawing.

    >>> descriptors_as_written(["CCN.Cl", "CC[NH3+].[Cl-]"], ["rdkit_2d"])["NumHAcceptors"]
    array([1., 0.])
    """
    columns: dict[str, Array] = {}
    for family in families:
        values = cached_map(family, compounds, partial(_in_parallel, family, None))
        columns.update(zip(FAMILIES[family].names, np.array(values).T, strict=True))
    return columns


def _in_parallel(family: str, n_jobs: int | None, compounds: list[str]) -> Iterator[Array]:
    is_few, is_3d = len(compounds) <= _COMPOUNDS_PER_TASK, FAMILIES[family].needs_conformer
    if is_3d and not is_few:  # the search is nearly all of the work, and serves every 3D family
        find_conformers(compounds, lambda task, texts: Parallel(n_jobs)(map(delayed(task), texts)))
    if is_3d or is_few:
        return (compute_family(family, smiles) for smiles in compounds)
    parallel = Parallel(n_jobs, batch_size=_COMPOUNDS_PER_TASK)
    return iter(parallel(delayed(compute_family)(family, smiles) for smiles in compounds))


def _read_smiles(X: SmilesLike) -> tuple[list[str], Indices]:
    """Read a list or one column of SMILES: the sorted compounds, and each row's among them."""
    column = np.asarray(X, dtype=object)
    if column.ndim == 2 and column.shape[1] == 1:
        column = column[:, 0]
    if column.ndim != 1 or not column.size:
        raise InputError(
            f"X must be a list or one column of SMILES, got shape {column.shape}. For a table of "
            "mixtures, use MixingRuleTransformer."
        )
    numbers: dict[str, int] = {}
    canonical, spellings = [], np.empty(len(column), dtype=np.intp)
    for row, text in enumerate(column):
        if not isinstance(text, str) or text not in numbers:
            try:
                canonical.append(canonical_smiles(text))
            except InputError as error:
                raise InputError(f"Row {row}: ", *error.parts, ".") from None
            numbers[text] = len(numbers)
        spellings[row] = numbers[text]
    compounds, positions = np.unique(np.array(canonical, dtype=object), return_inverse=True)
    return compounds.tolist(), positions[spellings]
