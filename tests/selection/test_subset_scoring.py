"""The batched errors and swap formulas against explicit least-squares fits."""

from itertools import combinations

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_allclose, assert_array_equal
from scipy import sparse
from sklearn.model_selection import KFold, LeaveOneOut, RepeatedKFold, ShuffleSplit, TimeSeriesSplit

from skmix.selection import GeneticSelector, _columns, _gram
from skmix.selection._least_squares import LeastSquaresObjective
from skmix.splitters import CompoundsOut
from tests.support import ALCOHOLS, blends

MIXTURES = blends(ALCOHOLS, fractions=(0.3, 0.6), pure=True)
N_ROWS = len(MIXTURES)


def objective(X, y, folds=None, max_vif=None):
    return LeastSquaresObjective(_gram.Correlations(_columns.unit_columns(X)[0]), max_vif, y, folds)


def residuals(X, y, train, test):
    A = np.column_stack([np.ones(len(y)), (X - X.mean(axis=0)) / X.std(axis=0)])
    return y[test] - A[test] @ np.linalg.lstsq(A[train], y[train])[0]


def refitted_rmse(X, y, folds):
    folds = folds or LeaveOneOut().split(y)
    return np.sqrt(np.mean(np.concatenate([residuals(X, y, *fold) for fold in folds]) ** 2))


def data(seed, n_columns=6):
    rng = np.random.default_rng(seed)
    X = rng.normal(size=(N_ROWS, n_columns)) + rng.normal(size=(N_ROWS, 1))
    return X, 300 + X[:, 0] - X[:, 1] + rng.normal(size=N_ROWS)


def every_subset(n_columns, size):
    return np.array(list(combinations(range(n_columns), size)))


FOLDS = {
    "leave-one-out": None,
    "partition": list(KFold(4).split(MIXTURES)),
    "repeated": list(RepeatedKFold(n_splits=3, n_repeats=2, random_state=0).split(MIXTURES)),
    "compounds": list(CompoundsOut(3).split(MIXTURES)),
    "unused rows": list(
        ShuffleSplit(3, train_size=15, test_size=4, random_state=0).split(MIXTURES)
    ),
    "growing": list(TimeSeriesSplit(3).split(MIXTURES)),
    "bootstrap": [tuple(np.random.default_rng(0).integers(N_ROWS, size=(2, N_ROWS)))],
    "no hold-out": [(np.arange(N_ROWS), np.arange(N_ROWS))],
}


@pytest.mark.parametrize("folds", FOLDS.values(), ids=FOLDS)
@pytest.mark.parametrize("size", [1, 4])
def test_errors_equal_those_of_explicit_refits(folds, size):
    X, y = data(size)
    X = X * [1, 1e-30, 1e40, 1, 1, 1] + [0, 0, 0, 1e6, 0, 0]
    subsets = every_subset(6, size)
    expected = [refitted_rmse(X[:, subset], y, folds) for subset in subsets]
    assert_allclose(objective(X, y, folds).errors(subsets), expected, rtol=1e-8)


@pytest.mark.parametrize("name", ["leave-one-out", "compounds"])
def test_errors_stay_exact_for_nearly_collinear_columns(name):
    X, y = data(0, 3)
    X[:, 2] = X[:, 0] + X[:, 1] + 5e-4 * X[:, 2]
    errors = objective(X, y, FOLDS[name]).errors(every_subset(3, 3))
    assert_allclose(errors, refitted_rmse(X, y, FOLDS[name]), rtol=1e-10)


def test_leave_one_out_error_matches_the_worked_example():
    X = np.column_stack([np.arange(1, 9), [2, 1, 5, 3, 8, 4, 9, 6]])
    y = np.array([3.1, 4.4, 4.2, 6.3, 5.4, 8.6, 7.0, 9.9])
    q2 = 1 - GeneticSelector(2).fit(X, y).cv_error_ ** 2 / y.var()
    assert q2 == pytest.approx(0.978732, abs=1e-6)


@pytest.mark.parametrize("folds", [None, FOLDS["compounds"]])
def test_subsets_that_are_singular_in_any_fold_are_inadmissible(folds):
    X, y = data(0)
    X[:, 2] = X[:, 0] - 3 * X[:, 1]
    X[:, 4] = X[:, 3]
    X[0, 4] += 1  # without row 0, columns 3 and 4 are equal
    errors = objective(X, y, folds).errors(np.array([[0, 1, 2], [0, 3, 4], [0, 1, 3]]))
    assert_array_equal(np.isinf(errors), [True, True, False])


@given(seed=st.integers(0, 10**6), max_vif=st.sampled_from([None, 1.5, 2.5]))
def test_swap_estimates_are_the_residual_sums_of_the_swaps_within_the_guard(seed, max_vif):
    X, y = data(seed)
    subset, rows = [0, 2, 5], np.arange(N_ROWS)
    expected = np.full((3, 6), np.inf)
    for member in range(3):
        for column in (1, 3, 4):
            swapped = X[:, [*np.delete(subset, member), column]]
            if np.linalg.inv(np.corrcoef(swapped.T)).diagonal().max() <= (max_vif or np.inf):
                expected[member, column] = np.mean(residuals(swapped, y, rows, rows) ** 2) / y.var()
    estimates = objective(X, y, max_vif=max_vif).swap_estimates(np.array([subset]))
    assert_allclose(estimates[0], expected)


@given(seed=st.integers(0, 10**6), name=st.sampled_from(list(FOLDS)))
def test_no_error_is_below_its_bound(seed, name):
    scorer = objective(*data(seed), FOLDS[name])
    bounds = scorer.lower_bounds(scorer.extension_estimates(np.array([0, 1])))[2:]
    assert (bounds <= scorer.errors(every_subset(6, 3)[:4])).all()


@pytest.mark.parametrize("cv", ["loo", 3])
def test_the_paths_for_large_sparse_tables_give_the_dense_result(cv, monkeypatch):
    rng = np.random.default_rng(0)
    X = rng.poisson(0.07, size=(120, 80)).astype(float)
    X[:, 0] = 300 + rng.normal(size=120)
    X[:, 1] = -X[:, 9]
    y = X[:, [0, 9, 40]].sum(axis=1) + 0.1 * rng.normal(size=120)
    dense = GeneticSelector(3, cv=cv, random_state=0).fit(X, y)
    monkeypatch.setattr(_columns, "_ALWAYS_DENSE_CELLS", 0)
    monkeypatch.setattr(_gram, "_STORED_CORRELATIONS", 1000)
    large = GeneticSelector(3, cv=cv, patience=1, random_state=0).fit(sparse.csr_array(X), y)
    assert_array_equal(large.get_support(indices=True), [0, 1, 40])
    assert large.cv_error_ == pytest.approx(dense.cv_error_)
