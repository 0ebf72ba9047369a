"""Mixture descriptors by mixing rule, as a scikit-learn transformer."""

import re
from collections.abc import Sequence
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray
from sklearn.base import BaseEstimator, TransformerMixin
from sklearn.utils import Tags
from sklearn.utils.validation import check_is_fitted

from skmix.features._compound_features import CompoundFeatures
from skmix.features._rules import MIXING_RULES, mix
from skmix.mixtures import check_choices, fit_table, fitted_table, set_mixture_tags

# LightGBM and XGBoost refuse these in a column name, and Dragon's names hold some: B01[C-O].
_SAFE_CHARACTERS = str.maketrans("[]{}", "()()")
_UNSAFE = re.compile(r'[,:<"]')


class MixingRuleTransformer(TransformerMixin, BaseEstimator):
    """Turn descriptors of the components into descriptors of the mixture.

    Implements the twelve rules of Pan et al. 2019 (doi:10.3390/molecules24040748), extended to any
    number of components. Conditions are passed through as the last columns.

    Parameters
    ----------
    rule : str or sequence of str, default="fmol_sum"
        One or more of `MIXING_RULES`.
    descriptors : transformer, DataFrame or list, default=None
        None is RDKit's 2D descriptors. Otherwise a transformer or Pipeline of SMILES, which is
        fitted on the distinct training compounds; a DataFrame indexed by SMILES; or a list of
        these and ``"default"``.
    conditions : sequence of str, default=None
        Numeric columns to pass through, besides ``temperature…`` and ``pressure…``.

    Attributes
    ----------
    descriptor_names_ : list of str
        The descriptors that are mixed.
    dropped_descriptors_ : list of str
        Descriptors left out because they are undefined for a training compound.
    condition_names_ : tuple of str

    Examples
    --------
    >>> import pandas as pd
    >>> masses = pd.DataFrame({"mass": [32.0, 46.0]}, index=["CO", "CCO"])
    >>> mixer = MixingRuleTransformer(["fmol_sum", "abs_diff"], descriptors=masses)
    >>> mixer.set_output(transform="pandas").fit_transform([["CO", "CCO", 0.5, 0.5]])
       fmol_sum__mass  abs_diff__mass
    0            39.0            14.0
    """

    def __init__(
        self,
        rule: str | Sequence[str] = "fmol_sum",
        *,
        descriptors: Any = None,
        conditions: Sequence[str] | None = None,
    ):
        self.rule = rule
        self.descriptors = descriptors
        self.conditions = conditions

    def fit(self, X: Any, y: Any = None) -> Self:
        """Fit the descriptors on the distinct compounds of `X`."""
        rules = check_choices("rule", self.rule, MIXING_RULES)
        table = fit_table(self, X)
        self.features_ = CompoundFeatures(self.descriptors).fit(table.compounds)
        self.rules_ = rules
        return self

    def transform(self, X: Any) -> NDArray[np.float64]:
        """Return the mixture descriptors, rule by rule, and then the conditions."""
        return self.transform_columns(X, slice(None))

    def transform_columns(self, X: Any, columns: Any) -> NDArray[np.float64]:
        """Return some columns of `transform`, given in rising order, without mixing the rest."""
        table = fitted_table(self, X)
        descriptors = self.features_.transform(table.compounds)
        width, n_rules = descriptors.shape[1], len(self.rules_)
        wanted = np.arange(n_rules * width + len(table.condition_names))[columns]
        result = np.empty((len(table), len(wanted)))
        bounds = np.searchsorted(wanted, width * np.arange(n_rules + 1))
        for rule, start, stop in zip(self.rules_, bounds, bounds[1:], strict=False):
            if stop > start:
                values = np.ascontiguousarray(descriptors[:, wanted[start:stop] % width])
                mix(rule, table, values, out=result[:, start:stop])
        result[:, bounds[-1] :] = table.conditions[:, wanted[bounds[-1] :] - n_rules * width]
        return result

    def outside_reasons(self, X: Any) -> NDArray[np.object_]:
        """Say, for each row, which descriptors are undefined and were filled in."""
        table = fitted_table(self, X)
        return self.features_.outside_reasons(table)

    def get_feature_names_out(self, input_features: Any = None) -> NDArray[np.object_]:
        """Return names such as ``norm_cont__MolWt``, and then those of the conditions."""
        check_is_fitted(self)
        safe = [_UNSAFE.sub("_", n.translate(_SAFE_CHARACTERS)) for n in self.descriptor_names_]
        mixed = [f"{rule}__{name}" for rule in self.rules_ for name in safe]
        return np.array([*mixed, *self.condition_names_], dtype=object)

    @property
    def descriptor_names_(self) -> list[str]:
        return self.features_.names_

    @property
    def dropped_descriptors_(self) -> list[str]:
        return self.features_.dropped_

    def __sklearn_tags__(self) -> Tags:
        return set_mixture_tags(super().__sklearn_tags__())
