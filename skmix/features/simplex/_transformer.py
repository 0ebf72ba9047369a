"""Simplex descriptors as a scikit-learn transformer."""

from collections.abc import Mapping, Sequence
from typing import Self

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike, NDArray
from scipy.sparse import csr_array
from sklearn.base import BaseEstimator, TransformerMixin
from sklearn.utils import Tags
from sklearn.utils.validation import check_is_fitted

from skmix._utils.errors import Refusal
from skmix._utils.reasons import ReasonsMixin, RowReasons
from skmix._utils.types import Indices, Mask, TargetLike
from skmix.features.simplex._drawing import Drawing, draw_column
from skmix.features.simplex._options import (
    PAPER_LABELINGS,
    Fragments,
    Weights,
    check_flag,
    check_fragments,
    check_weights,
    fewest_rows,
)
from skmix.features.simplex._output import dense_matrix, sparse_matrix
from skmix.features.simplex._rows import Mixtures, Vocabulary
from skmix.features.simplex._spelling import safe_name
from skmix.features.simplex._unseen import describe_unseen
from skmix.mixtures import MixturesLike, MixtureTable, fit_table, fitted_table, set_mixture_tags


class SimplexTransformer(ReasonsMixin, TransformerMixin, BaseEstimator):
    """Count small labelled fragments within each compound of a mixture, and across compounds.

    These are the simplex (SiRMS) descriptors of Shen et al. 2019, whose settings are the defaults.
    `fit` learns which fragments become columns. Conditions are passed through as the last columns.

    Parameters
    ----------
    labelings : str or sequence of str, default=("elm", "CHARGE", "LOGP", "REFRACTIVITY", "HB")
        What an atom is called: its element, the bin of its Gasteiger charge or of its Crippen
        contribution, its part in hydrogen bonds, or with ``"none"`` always ``A``. Each labeling
        gives its own columns.
    hydrogens : bool, default=False
        Whether every hydrogen is an atom, or none is.
    min_atoms, max_atoms : int, default=4
        The range of fragment sizes, at most 6.
    min_components : int, default=1
        The fewest connected pieces in a fragment within one compound.
    max_components : int, default=2
        The most such pieces; 4 gives all eleven shapes of simplex.
    single_rule : {"fraction", "unweighted"}, default="fraction"
        Whether the counts within a compound are weighted by its mole fraction.
    mixture_rule : {"double_min", "product", "none"}, default="double_min"
        The weight of fragments across two compounds: twice the smaller fraction, or the product
        of the fractions. ``"none"`` leaves these columns out.
    self_association : bool, default=False
        Also pair each compound with a copy of itself. Needs ``mixture_rule="product"``.
    max_mix_components : int, default=2
        The most compounds that one fragment spans, up to 4. Above 2 it needs
        ``mixture_rule="product"``.
    bin_edges : dict, default=None
        Rising edges for any of ``"CHARGE"``, ``"LOGP"`` and ``"REFRACTIVITY"``, in place of the
        paper's. A value on an edge belongs to the lower bin.
    min_frequency : int or float, default=1
        Keep the simplexes that occur in at least this number, or this share, of training rows.
    sparse_output : bool, default=False
        Return a CSR array.
    safe_names : bool, default=False
        Write the aromatic bond as ``~`` in column names, as LightGBM refuses ``:``.
    conditions : sequence of str, default=None
        Numeric columns to pass through, besides ``temperature…`` and ``pressure…``.

    Attributes
    ----------
    vocabulary_ : Vocabulary
        Its ``names`` are all the simplexes seen in `fit`, sorted.
    kept_ : ndarray of int
        The positions in ``vocabulary_.names`` of those that reach `min_frequency`.
    fragments_, weights_ : dataclass
        The options that `fit` used.
    condition_names_ : tuple of str
        The numeric conditions, which are the last columns.

    See Also
    --------
    MixingRuleTransformer : Mixes whole-molecule descriptors instead.
    GAMLRRegressor : Selects a few of these columns, and computes only those to predict.

    References
    ----------
    Shen et al. (2019), Int. J. Mol. Sci. 20(9), 2084. doi:10.3390/ijms20092084

    Examples
    --------
    >>> simplexes = SimplexTransformer("elm").set_output(transform="pandas")
    >>> row = simplexes.fit_transform([["CCO", "CC(=O)O", 0.3, 0.7]]).iloc[0]
    >>> float(row["|S|n|||4|||elm|C-C(-O)=O"]), float(row["|M|n|||4|||elm|C-C.C-O"])
    (0.7, 1.2)
    """

    fragments_: Fragments
    weights_: Weights
    vocabulary_: Vocabulary
    kept_: Indices

    def __init__(
        self,
        labelings: str | Sequence[str] = PAPER_LABELINGS,
        *,
        hydrogens: bool = False,
        min_atoms: int = 4,
        max_atoms: int = 4,
        min_components: int = 1,
        max_components: int = 2,
        single_rule: str = "fraction",
        mixture_rule: str = "double_min",
        self_association: bool = False,
        max_mix_components: int = 2,
        bin_edges: Mapping[str, Sequence[float]] | None = None,
        min_frequency: int | float = 1,
        sparse_output: bool = False,
        safe_names: bool = False,
        conditions: Sequence[str] | None = None,
    ):
        self.labelings = labelings
        self.hydrogens = hydrogens
        self.min_atoms = min_atoms
        self.max_atoms = max_atoms
        self.min_components = min_components
        self.max_components = max_components
        self.single_rule = single_rule
        self.mixture_rule = mixture_rule
        self.self_association = self_association
        self.max_mix_components = max_mix_components
        self.bin_edges = bin_edges
        self.min_frequency = min_frequency
        self.sparse_output = sparse_output
        self.safe_names = safe_names
        self.conditions = conditions

    def fit(self, X: MixturesLike, y: TargetLike | None = None) -> Self:
        """Learn which simplexes occur in `X`.

        Parameters
        ----------
        X : table of mixtures
            A frame with ``smiles_1 … smiles_k``, ``x_1 … x_k`` and any conditions, or rows of
            SMILES followed by their fractions.
        y : None
            Ignored.

        Returns
        -------
        self
        """
        self._fit(X)
        return self

    def fit_transform(
        self, X: MixturesLike, y: TargetLike | None = None
    ) -> NDArray[np.float64] | csr_array:
        """Learn which simplexes occur in `X` and return their values, reading `X` once.

        Parameters
        ----------
        X : table of mixtures
            A frame with ``smiles_1 … smiles_k``, ``x_1 … x_k`` and any conditions, or rows of
            SMILES followed by their fractions.
        y : None
            Ignored.

        Returns
        -------
        ndarray or csr_array of shape (n_rows, n_features_out)
            Sparse if `sparse_output` is set. The columns are those of `get_feature_names_out`.
        """
        return self._matrix(*self._fit(X))

    def transform(self, X: MixturesLike) -> NDArray[np.float64] | csr_array:
        """Return the simplexes that `fit` kept, and then the conditions.

        Parameters
        ----------
        X : table of mixtures
            A frame with ``smiles_1 … smiles_k``, ``x_1 … x_k`` and any conditions, or rows of
            SMILES followed by their fractions.
            A simplex that `fit` did not see has no column; `outside_reasons` tells of such rows.

        Returns
        -------
        ndarray or csr_array of shape (n_rows, n_features_out)
            Sparse if `sparse_output` is set. The columns are those of `get_feature_names_out`.
        """
        table = fitted_table(self, X)
        return self._matrix(table, self._mixtures(table))

    def transform_columns(
        self, X: MixturesLike, columns: Indices | Mask | slice
    ) -> NDArray[np.float64]:
        """Return some columns of `transform` as a dense array, without computing the rest."""
        table = fitted_table(self, X)
        n_kept = len(self.kept_)
        chosen = np.arange(n_kept + len(table.condition_names))[columns]
        wanted, order = np.unique(chosen, return_inverse=True)
        vocabulary = self.vocabulary_.take(self.kept_[wanted[wanted < n_kept]])
        conditions = table.conditions[:, wanted[wanted >= n_kept] - n_kept]
        values = dense_matrix(self._mixtures(table), vocabulary, conditions)
        return values if np.array_equal(chosen, wanted) else values[:, order]

    def row_reasons(self, X: MixturesLike) -> RowReasons:
        """Say, for each row, whether it is too unlike the training rows for the columns to show it.

        That is so if over half of its simplexes under some labeling were not seen in `fit`, or if
        its atoms have an undefined property that all training atoms had.
        """
        table = fitted_table(self, X)
        return describe_unseen(table, self._mixtures(table), self.vocabulary_)

    def draw(self, name: str, mixture: str | Sequence[str] | pd.Series | MixturesLike) -> Drawing:
        """Draw the compounds of a mixture, and highlight the atoms that a column counts.

        Parameters
        ----------
        name : str
            A column name. It need not have been seen in `fit`, nor need `fit` have been called.
        mixture : str, list of str, or a table of one row
            A SMILES, several, or a row of X as a Series or a frame.

        Returns
        -------
        Drawing
            SVG text, which a notebook shows as a picture. Each piece of the fragment has a colour.

        Examples
        --------
        >>> svg = SimplexTransformer().draw("|M|n|||4|||elm|C-C.C=O", ["CCO", "CC(=O)O"])
        >>> "<svg" in svg
        True
        """
        if self.__sklearn_is_fitted__():
            return draw_column(name, mixture, self.fragments_, self.weights_)
        return draw_column(name, mixture, check_fragments(vars(self)), check_weights(vars(self)))

    def get_feature_names_out(self, input_features: ArrayLike | None = None) -> NDArray[np.object_]:
        """Return names such as ``|S|n|||4|||elm|C-C(-C)=O``, and then those of the conditions.

        Parameters
        ----------
        input_features : None
            Ignored: the names depend on what `fit` found, and not on the columns of X.

        Returns
        -------
        ndarray of str
        """
        check_is_fitted(self, "kept_")
        names = self.vocabulary_.names[self.kept_]
        written = map(safe_name, names) if self.safe_names else names
        return np.array([*written, *self.condition_names_], dtype=object)

    def _fit(self, X: MixturesLike) -> tuple[MixtureTable, Mixtures]:
        params = vars(self)
        fragments, weights = check_fragments(params), check_weights(params)
        check_flag(params, "sparse_output")
        check_flag(params, "safe_names")
        table = fit_table(self, X)
        fewest = fewest_rows(self.min_frequency, len(table))
        mixtures = Mixtures(table.compounds, table.fractions, fragments, weights)
        vocabulary = mixtures.vocabulary()
        kept = np.arange(n_seen := len(vocabulary.names))
        if not n_seen:
            raise Refusal(
                f"No row has a fragment of {fragments.min_atoms} atoms of the kinds asked for. For "
                "very small molecules, set hydrogens=True or lower min_atoms."
            )
        if fewest > 1:
            blocks = mixtures.blocks(vocabulary)
            n_rows = sum(np.bincount(block.indices, minlength=n_seen) for block in blocks)
            if not (kept := kept[n_rows >= fewest]).size:
                raise Refusal(
                    f"No simplex occurs in {fewest:,} rows; the commonest is in "
                    f"{np.max(n_rows):,}. Lower min_frequency."
                )
        self.fragments_, self.weights_ = fragments, weights
        self.vocabulary_, self.kept_ = vocabulary, kept
        return table, mixtures

    def _mixtures(self, table: MixtureTable) -> Mixtures:
        drawn = [self.schema_.drawings.get(compound, compound) for compound in table.compounds]
        compounds = np.array(drawn, dtype=object)
        return Mixtures(compounds, table.fractions, self.fragments_, self.weights_)

    def _matrix(self, table: MixtureTable, mixtures: Mixtures) -> NDArray[np.float64] | csr_array:
        gather = sparse_matrix if self.sparse_output else dense_matrix
        return gather(mixtures, self.vocabulary_.take(self.kept_), table.conditions)

    def __sklearn_is_fitted__(self) -> bool:
        return hasattr(self, "kept_")

    def __sklearn_tags__(self) -> Tags:
        return set_mixture_tags(super().__sklearn_tags__())
