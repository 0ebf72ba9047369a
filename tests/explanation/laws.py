"""Made-up blending laws, as fitted models whose effects can be worked out by hand."""

import numpy as np
import pandas as pd
from sklearn.base import BaseEstimator, ClassifierMixin, RegressorMixin

from skmix.mixtures import parse_mixtures


class Law(RegressorMixin, BaseEstimator):
    """y = Σ a_i x_i + Σ b_ij x_i x_j, times the temperature if there is one."""

    def __init__(self, pure, pairs=None, basis="mole"):
        self.pure = pure
        self.pairs = pairs
        self.basis = basis

    def fit(self, X=None, y=None):
        self.n_predicted_ = 0
        return self

    def predict(self, X):
        table = parse_mixtures(X, "all").in_basis(self.basis)
        self.n_predicted_ += len(table)
        x = pd.DataFrame(table.fractions.toarray(), columns=table.compounds)
        x = x.reindex(columns=list(self.pure), fill_value=0.0)
        y = x @ pd.Series(self.pure)
        y += sum(b * x[first] * x[second] for (first, second), b in (self.pairs or {}).items())
        return y.to_numpy() * table.conditions.prod(axis=1)


class Chances(ClassifierMixin, BaseEstimator):
    """The probability of each class is the fraction of one compound; the first takes the rest."""

    def __init__(self, compounds):
        self.compounds = compounds

    def fit(self, X=None, y=None):
        self.classes_ = np.array(["rest", *self.compounds])
        return self

    def predict_proba(self, X):
        shares = [Law({compound: 1}).fit().predict(X) for compound in self.compounds]
        return np.column_stack([1 - sum(shares), *shares])


def powders(n_rows, names=("Resin A", "Wax", "Filler", "Dye"), seed=0):
    """Blends of trade names by mass, and their fractions."""
    w = np.random.default_rng(seed).dirichlet(np.full(len(names), 2), n_rows)
    columns = {f"name_{k}": name for k, name in enumerate(names, 1)}
    return pd.DataFrame(columns | {f"w_{k}": own for k, own in enumerate(w.T, 1)}), w
