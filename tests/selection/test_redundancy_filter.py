import tracemalloc

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_array_equal
from scipy import sparse

from skmix.selection import RedundancyFilter, _columns


def retained(X, *args, **options):
    return RedundancyFilter(*args, **options).fit(X).get_support(indices=True).tolist()


def plain_filter(X, limit):
    correlations = np.abs(np.corrcoef(X.T))
    kept = []
    for column in range(X.shape[1]):
        if (correlations[column, kept] <= limit).all():
            kept.append(column)
    return kept


def related_columns(seed, n_rows=30, n_columns=40):
    rng = np.random.default_rng(seed)
    X = rng.normal(size=(n_rows, 3)) @ rng.normal(size=(3, n_columns))
    return X + 0.3 * rng.normal(size=X.shape)


@given(seed=st.integers(0, 10**6), limit=st.floats(0.1, 0.99))
def test_agrees_with_a_plain_loop_over_the_correlation_matrix(seed, limit):
    X = related_columns(seed)
    assert retained(X, limit) == plain_filter(X, limit)


def test_agrees_with_the_plain_loop_across_blocks():
    X = related_columns(0, n_columns=1500)
    assert retained(X) == plain_filter(X, 0.9)


@given(seed=st.integers(0, 10**6))
def test_units_and_row_order_do_not_matter(seed):
    X, rng = related_columns(seed), np.random.default_rng(seed)
    scales = rng.choice([-1, 1], 40) * 10.0 ** rng.integers(-290, 290, 40)
    assert retained(rng.permutation(X + 1e4) * scales) == retained(X)


@pytest.mark.parametrize("dtype", [np.float64, np.float32])
def test_rounding_noise_is_constant_but_a_tiny_unit_is_not(dtype):
    noise = 1 + np.finfo(dtype).eps * np.array([0, 1, 2, -1, 0, -2])
    X = np.column_stack([1e12 * noise, np.zeros(6), 1e-20 * np.arange(6)]).astype(dtype)
    assert retained(X) == [2]


@given(seed=st.integers(0, 10**6))
def test_rounding_noise_does_not_decide_a_correlation_at_the_limit(seed):
    X = np.array([[1, 1], [2, 3], [3, 2], [4, 4]])  # r = 4/5
    noise = 1 + 1e-15 * np.random.default_rng(seed).normal(size=X.shape)
    assert retained(X * noise, 0.8) == [0, 1]


def test_a_limit_of_one_drops_only_linear_copies():
    x = np.arange(10.0)
    assert retained(np.column_stack([x, 0.3 - x / 7, x + 1e-3 * x**2]), 1) == [0, 2]


def test_rare_counts_and_seldom_varied_conditions_stay():
    X = np.tile([0.0, 0.0, 298.15, 298.15], (5000, 1))
    X[0, 0] = X[1:3, 1] = 4
    X[3, 2] = X[4:9, 3] = 313.15
    assert retained(X) == [1, 3]
    assert retained(X, min_varying_rows=1) == [0, 1, 2, 3]
    assert retained(X, min_varying_rows=3) == [3]


@pytest.mark.parametrize("keep", [["temperature", "pressure"], [-2, -1], np.array([2, 3])])
def test_kept_columns_displace_the_descriptors_that_resemble_them(keep):
    X = pd.DataFrame(
        {"a": [1, 2, 3, 4], "b": [1, 0, 0, 1], "temperature": [10, 20, 30, 41], "pressure": 1}
    )
    names = RedundancyFilter(keep=keep).fit(X).get_feature_names_out()
    assert_array_equal(names, ["b", "temperature", "pressure"])


@pytest.mark.parametrize("layout", [sparse.csr_array, sparse.csc_matrix, sparse.coo_array])
@pytest.mark.parametrize("dense_cells", [0, 10**6])
def test_sparse_input_gives_the_dense_result_and_is_left_alone(layout, dense_cells, monkeypatch):
    monkeypatch.setattr(_columns, "_ALWAYS_DENSE_CELLS", dense_cells)
    rng = np.random.default_rng(0)
    X = rng.poisson(0.04, size=(60, 600)).astype(float)
    X[:, 0] = 1e8 + rng.normal(size=60)
    X[:, 1] = 2 * X[:, 0]
    X[:, 2] = 7
    matrix = layout(X)
    assert retained(matrix, 0.7) == retained(X, 0.7)
    assert_array_equal(matrix.toarray(), X)


def test_memory_does_not_grow_with_the_square_of_the_columns():
    X = np.random.default_rng(0).normal(size=(40, 6000))
    tracemalloc.start()
    RedundancyFilter().fit(X)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 8 * 6000**2 / 10


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"max_correlation": 90}, "from 0 to 1"),
        ({"max_correlation": np.nan}, "from 0 to 1"),
        ({"min_varying_rows": 0.05}, "integer of at least 1"),
        ({"keep": "temperature"}, "must be a list"),
        ({"keep": ["temperature"]}, "'temperature', which is neither"),
        ({"keep": [40]}, "among the 40 columns"),
        ({"min_varying_rows": 31}, "none would be left"),
    ],
)
def test_bad_options_are_explained(options, message):
    with pytest.raises(ValueError, match=message):
        retained(related_columns(0), **options)
