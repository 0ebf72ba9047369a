"""Small tables, hypothesis strategies, and a way to run scikit-learn's checks on mixtures."""

import itertools
import warnings
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from hypothesis import strategies as st
from rdkit import Chem
from sklearn.base import (
    BaseEstimator,
    ClassifierMixin,
    RegressorMixin,
    TransformerMixin,
    clone,
    is_classifier,
    is_regressor,
)
from sklearn.utils import estimator_checks
from sklearn.utils.validation import check_is_fitted, validate_data

SHARED = Path(__file__).resolve().parents[2] / "shared"
needs_shared = pytest.mark.skipif(not SHARED.exists(), reason="needs data that is not shipped")

ALCOHOLS = ["CO", "CCO", "CCCO", "CCCCO", "CCCCCO", "CC(C)O"]
SOLVENTS = [*ALCOHOLS, "CC(C)=O", "CCOC(C)=O", "CCCCCC", "Cc1ccccc1"]
GASES = ["C", "CC", "CCC", "CCCC", "CC(C)C", "C=C", "C=CC", "C=CCC", "C=CC=C", "C#C"]


def blends(compounds=ALCOHOLS, fractions=(0.2, 0.5, 0.8), pure=False):
    """Every pair of `compounds` at each fraction, and on request the pure compounds."""
    rows = [(a, b, x, 1 - x) for a, b in itertools.combinations(compounds, 2) for x in fractions]
    rows += [(a, None, 1.0, 0.0) for a in compounds if pure]
    return pd.DataFrame(rows, columns=["smiles_1", "smiles_2", "x_1", "x_2"])


def heavy_atoms(X):
    """A target with a known law: the mean number of heavy atoms."""
    counts = X.filter(like="smiles_").map(
        lambda text: Chem.MolFromSmiles(text).GetNumHeavyAtoms() if isinstance(text, str) else 0
    )
    return (counts.to_numpy(float) * X.filter(regex=r"^x_").fillna(0).to_numpy()).sum(axis=1)


@st.composite
def mixture_rows(draw, compounds=SOLVENTS, min_rows=1, max_rows=8, max_components=4):
    """Draw a list of mixtures, each a list of (SMILES, fraction)."""
    parts = st.tuples(st.sampled_from(compounds), st.integers(1, 9))
    mixture = st.lists(parts, min_size=1, max_size=max_components, unique_by=lambda part: part[0])
    rows = draw(st.lists(mixture, min_size=min_rows, max_size=max_rows))
    return [[(smiles, n / sum(n for _, n in row)) for smiles, n in row] for row in rows]


def as_frame(rows):
    width = max(map(len, rows))
    padded = [row + [(None, 0.0)] * (width - len(row)) for row in rows]
    return pd.DataFrame(
        {f"smiles_{k + 1}": [row[k][0] for row in padded] for k in range(width)}
        | {f"x_{k + 1}": [row[k][1] for row in padded] for k in range(width)}
    )


def rewritten(rows, seed):
    """The same mixtures with other spellings, another slot order and an absent salt."""
    rng = np.random.default_rng(seed)
    result = []
    for row in rows:
        parts = [("[Na+].[Cl-]", 0.0), (None, 0.0)] + [
            (Chem.MolToRandomSmilesVect(Chem.MolFromSmiles(text), 1, seed + 1)[0], x)
            for text, x in row
        ]
        result.append([parts[k] for k in rng.permutation(len(parts))])
    return as_frame(result)


def numbers_to_mixtures(X, compounds=("CO", "CCCO", "CC(C)=O", "CCCCCC")):
    """Let the first few columns of a numeric array set the fractions of fixed compounds."""
    X = np.asarray(X, dtype=float)
    shares = np.ones((len(X), len(compounds)))
    used = X[:, : len(compounds) - 1]
    shares[:, : used.shape[1]] += 0.9 * used / (1 + np.abs(used))
    shares /= shares.sum(axis=1, keepdims=True)
    return as_frame([list(zip(compounds, row, strict=True)) for row in shares])


class _Adapter(BaseEstimator):
    def __init__(self, estimator=None, convert=numbers_to_mixtures):
        self.estimator = estimator
        self.convert = convert

    def _inputs(self, X):
        check_is_fitted(self)
        return self.convert(validate_data(self, X, reset=False))


class RegressorAdapter(RegressorMixin, _Adapter):
    def fit(self, X, y):
        X, y = validate_data(self, X, y, y_numeric=True)
        self.estimator_ = clone(self.estimator).fit(self.convert(X), y)
        return self

    def predict(self, X):
        inputs = self._inputs(X)
        return self.estimator_.predict(inputs)

    def __sklearn_tags__(self):
        tags = super().__sklearn_tags__()
        tags.regressor_tags.poor_score = True  # most columns are lost in the conversion
        return tags


class ClassifierAdapter(ClassifierMixin, _Adapter):
    def fit(self, X, y):
        X, y = validate_data(self, X, y)
        self.estimator_ = clone(self.estimator).fit(self.convert(X), y)
        self.classes_ = self.estimator_.classes_
        return self

    def predict(self, X):
        inputs = self._inputs(X)
        return self.estimator_.predict(inputs)

    def predict_proba(self, X):
        inputs = self._inputs(X)
        return self.estimator_.predict_proba(inputs)


class TransformerAdapter(TransformerMixin, _Adapter):
    def fit(self, X, y=None):
        self.estimator_ = clone(self.estimator).fit(self.convert(validate_data(self, X)), y)
        return self

    def transform(self, X):
        inputs = self._inputs(X)
        return self.estimator_.transform(inputs)


def run_mixture_checks(estimator, convert=numbers_to_mixtures, expected_failed_checks=None):
    """Run scikit-learn's checks, which only send numbers, on an estimator that takes SMILES."""
    name = type(estimator).__name__
    for check in (
        estimator_checks.check_estimator_cloneable,
        estimator_checks.check_estimator_repr,
        estimator_checks.check_no_attributes_set_in_init,
        estimator_checks.check_parameters_default_constructible,
        estimator_checks.check_get_params_invariance,
        estimator_checks.check_set_params,
        estimator_checks.check_mixin_order,
        estimator_checks.check_valid_tag_types,
    ):
        check(name, estimator)
    adapter = RegressorAdapter if is_regressor(estimator) else TransformerAdapter
    adapter = ClassifierAdapter if is_classifier(estimator) else adapter
    with warnings.catch_warnings():
        warnings.simplefilter("ignore", estimator_checks.SkipTestWarning)
        results = estimator_checks.check_estimator(
            adapter(estimator, convert), expected_failed_checks=expected_failed_checks
        )
    assert sum(result["status"] == "passed" for result in results) >= 40
