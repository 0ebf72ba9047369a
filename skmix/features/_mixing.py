"""Mixture descriptors by mixing rule, as a scikit-learn transformer."""

import re
from collections.abc import Sequence
from typing import Self

import numpy as np
from numpy.typing import ArrayLike
from sklearn.base import BaseEstimator, TransformerMixin
from sklearn.utils import Tags
from sklearn.utils.validation import check_is_fitted

from skmix._utils.parameters import check_choices
from skmix._utils.reasons import ReasonsMixin, RowReasons
from skmix._utils.types import Array, Indices, Mask, TargetLike, Texts
from skmix.features._compound_features import CompoundFeatures, Descriptors
from skmix.features._rules import MIXING_RULES, mix
from skmix.mixtures import (
    ALL_TABLE_FEATURES,
    MixturesLike,
    MixtureTable,
    TableSchema,
    fit_table,
    fitted_table,
    set_mixture_tags,
)

# LightGBM and XGBoost refuse these in a column name, and Dragon's names hold some: B01[C-O].
_SAFE_CHARACTERS = str.maketrans("[]{}", "()()")
_UNSAFE = re.compile(r'[,:<"]')


class MixingRuleTransformer(ReasonsMixin, TransformerMixin, BaseEstimator):
    """Turn descriptors of the components into descriptors of the mixture.

    Implements the twelve rules of Pan et al. 2019, extended to any number of components. The
    descriptors of any solute follow, then a column of 0 and 1 for each level of a category, and
    last the conditions.

    Parameters
    ----------
    rule : str or sequence of str, default="fmol_sum"
        One or more of `MIXING_RULES`.
    descriptors : transformer, DataFrame or list, default=None
        None is RDKit's 2D descriptors. Otherwise a transformer or Pipeline of SMILES, which is
        fitted on the distinct training compounds; a DataFrame indexed by SMILES; or a list of
        these and ``"default"``.
    conditions : sequence of str, default=None
        Numeric or text columns to pass through, besides ``temperature…`` and ``pressure…``.

    Attributes
    ----------
    descriptor_names_ : list of str
        The descriptors that are mixed.
    dropped_descriptors_ : list of str
        Descriptors left out because they are undefined for a training compound.
    condition_names_ : tuple of str
        The numeric conditions, which are the last columns.

    See Also
    --------
    CompoundDescriptors : The descriptors of one compound.
    SimplexTransformer : Counts of fragments, within and across compounds.
    GAMLRRegressor : Selects a few of these columns for a linear equation.

    References
    ----------
    Pan et al. (2019), Molecules 24(4), 748. doi:10.3390/molecules24040748

    Examples
    --------
    >>> import pandas as pd
    >>> masses = pd.DataFrame({"mass": [32.0, 46.0]}, index=["CO", "CCO"])
    >>> mixer = MixingRuleTransformer(["fmol_sum", "abs_diff"], descriptors=masses)
    >>> mixer.set_output(transform="pandas").fit_transform([["CO", "CCO", 0.5, 0.5]])
       fmol_sum__mass  abs_diff__mass
    0            39.0            14.0
    """

    table_features = ALL_TABLE_FEATURES
    schema_: TableSchema
    features_: CompoundFeatures
    rules_: list[str]

    def __init__(
        self,
        rule: str | Sequence[str] = "fmol_sum",
        *,
        descriptors: Descriptors = None,
        conditions: Sequence[str] | None = None,
    ):
        self.rule = rule
        self.descriptors = descriptors
        self.conditions = conditions

    def fit(self, X: MixturesLike, y: TargetLike | None = None) -> Self:
        """Fit the descriptors on the distinct compounds of `X`.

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
        rules = check_choices("rule", self.rule, MIXING_RULES)
        table = fit_table(self, X)
        self.features_ = CompoundFeatures(self.descriptors).fit(table.compounds)
        self.rules_ = rules
        return self

    def transform(self, X: MixturesLike) -> Array:
        """Return the mixture descriptors, rule by rule, and then the conditions.

        Parameters
        ----------
        X : table of mixtures
            A frame with ``smiles_1 … smiles_k``, ``x_1 … x_k`` and any conditions, or rows of
            SMILES followed by their fractions.

        Returns
        -------
        ndarray of shape (n_rows, n_features_out)
            One row per row of `X`, with the columns of `get_feature_names_out`.
        """
        return self.transform_columns(X, slice(None))

    def transform_columns(self, X: MixturesLike, columns: Indices | Mask | slice) -> Array:
        """Return some columns of `transform`, given in rising order, without mixing the rest."""
        table = fitted_table(self, X)
        descriptors = self.features_.transform(table.compounds)
        width, n_rules = descriptors.shape[1], len(self.rules_)
        unmixed = self._unmixed(table, descriptors)
        wanted = np.arange(n_rules * width + unmixed.shape[1])[columns]
        result = np.empty((len(table), len(wanted)))
        bounds = np.searchsorted(wanted, width * np.arange(n_rules + 1))
        for rule, start, stop in zip(self.rules_, bounds, bounds[1:], strict=False):
            if stop > start:
                values = np.ascontiguousarray(descriptors[:, wanted[start:stop] % width])
                mix(rule, table, values, out=result[:, start:stop])
        result[:, bounds[-1] :] = unmixed[:, wanted[bounds[-1] :] - n_rules * width]
        return result

    def row_reasons(self, X: MixturesLike) -> RowReasons:
        """Say, for each row, which descriptors were filled in, and which levels are new."""
        table = fitted_table(self, X)
        return self.features_.reasons(table) + self.schema_.reasons(table)

    def get_feature_names_out(self, input_features: ArrayLike | None = None) -> Texts:
        """Return names such as ``norm_cont__MolWt``, and then those of the conditions.

        Parameters
        ----------
        input_features : None
            Ignored: the names depend on what `fit` found, and not on the columns of X.

        Returns
        -------
        ndarray of str
        """
        check_is_fitted(self)
        blocks = [*self.rules_, *self.schema_.solute_names]
        names = [f"{block}__{name}" for block in blocks for name in self.descriptor_names_]
        names += self.schema_.indicator_names
        safe = [_UNSAFE.sub("_", name.translate(_SAFE_CHARACTERS)) for name in names]
        return np.array([*safe, *self.condition_names_], dtype=object)

    @property
    def descriptor_names_(self) -> list[str]:
        return self.features_.names_

    @property
    def dropped_descriptors_(self) -> list[str]:
        return self.features_.dropped_

    def _unmixed(self, table: MixtureTable, descriptors: Array) -> Array:
        """Return the columns that follow the mixed ones. A row without its solute gets zeros."""
        padded = np.vstack([descriptors, np.zeros(descriptors.shape[1])])
        solutes = [padded[positions] for positions in table.solutes.values()]
        return np.hstack([*solutes, self.schema_.indicators(table), table.conditions])

    def __sklearn_tags__(self) -> Tags:
        return set_mixture_tags(super().__sklearn_tags__())
