import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_allclose
from scipy.sparse import csr_array
from sklearn.linear_model import LinearRegression
from sklearn.metrics import make_scorer
from sklearn.model_selection import LeaveOneOut, cross_val_predict

from skmix import metrics

X = np.column_stack([np.arange(1, 9), [2, 1, 5, 3, 8, 4, 9, 6]]).astype(float)
Y = np.array([3.1, 4.4, 4.2, 6.3, 5.4, 8.6, 7.0, 9.9])
X_TEST = np.column_stack([[2, 5, 6, 9], [4, 2, 7, 5]]).astype(float)
Y_TEST = np.array([3.6, 7.9, 7.3, 10.8])
MODEL = LinearRegression().fit(X, Y)
FITTED, PREDICTED = MODEL.predict(X), MODEL.predict(X_TEST)
S = 0.240599
seeds = st.integers(0, 10**6)


def close(expected):
    return pytest.approx(expected, abs=2e-6, rel=1e-6)


@pytest.mark.parametrize(
    ("statistic", "options", "expected"),
    [
        (metrics.r2, {}, 0.992288),
        (metrics.rmse, {}, 0.190210),
        (metrics.aae, {}, 0.153323),
        (metrics.are, {}, 2.834236),
        (metrics.standard_error, {"n_features": 2}, S),
        (metrics.f_statistic, {"n_features": 2}, 321.6503),
    ],
)
def test_training_statistics_of_the_worked_example(statistic, options, expected):
    assert statistic(Y, FITTED, **options) == close(expected)


@pytest.mark.parametrize(
    ("statistic", "options", "expected"),
    [
        (metrics.q2_f1, {"y_train": Y}, 0.972647),
        (metrics.q2_f2, {}, 0.965741),
        (metrics.q2_f3, {"y_train": Y}, 0.952056),
        (metrics.ccc, {}, 0.985331),
        (metrics.rm2, {}, 0.892597),
        (metrics.rm2_difference, {}, 0.014515),
    ],
)
def test_external_statistics_of_the_worked_example_as_scorers(statistic, options, expected):
    assert make_scorer(statistic, **options)(MODEL, X_TEST, Y_TEST) == close(expected)


def test_leverages_of_the_worked_example():
    fitted = metrics.fit_leverage(X)
    assert fitted(X)[0] == close(0.417722)
    assert metrics.leverage(X, X_TEST)[3] == close(1.072333)
    assert fitted.h_star == 1.125


def test_residuals_of_the_worked_example():
    h = metrics.leverage(X)
    assert metrics.loo_residuals(Y - FITTED, h)[1] == close(-0.502403)
    assert metrics.studentized_residuals(Y - FITTED, h, n_features=2)[1] == close(-2.172597)
    assert metrics.q2_loo(X, Y) == close(0.978732)


def test_interval_of_the_worked_example_ends_at_students_t():
    h = metrics.leverage(X, X_TEST)
    lower, upper = metrics.prediction_interval(PREDICTED, h, s=S, dof=5)
    assert [lower[0], upper[0]] == close([3.327667 - 0.716294, 3.327667 + 0.716294])
    assert metrics.standardized_residuals(upper - PREDICTED, h, s=S) == close([2.570582] * 4)


def test_collinearity_and_mean_effects_of_the_worked_example():
    assert metrics.vif(X) == close([2.107595] * 2)
    assert_allclose(metrics.mean_effects(MODEL.coef_, X), [72, -28], atol=1e-3)
    signed = metrics.mean_effects(MODEL.coef_, X, total="signed")
    assert_allclose(signed, [163.636, -63.636], atol=1e-3)


def test_golbraikh_tropsha_of_the_worked_example():
    result = metrics.golbraikh_tropsha(Y_TEST, PREDICTED)
    assert list(result) == close([0.992056, 0.972077, 1.025799, 0.973427, 0.978987])
    assert list(result.criteria(0.98).values()) == [True] * 4
    assert list(result.criteria(0.4).values()) == [False, True, True, True]


@pytest.mark.parametrize("zero", [0, 273.15])
def test_rm2_is_the_same_in_celsius_and_kelvin(zero):
    y, predicted = np.array([-10, 0, 10, 20, 30]), np.array([-2, 5, 17, 24, 38])
    assert metrics.rm2(y + zero, predicted + zero) == close(0.749650)


def test_crp2_from_the_figures_of_both_papers():
    assert round(metrics.crp2(0.964, 0.040), 3) == 0.944
    assert round(metrics.crp2(0.958, 0.055), 3) == 0.930


@given(seeds)
def test_q2_loo_equals_refitting_without_each_row(seed):
    rng = np.random.default_rng(seed)
    rows, y = rng.normal(size=(9, 3)), rng.normal(size=9)
    left_out = cross_val_predict(LinearRegression(), rows, y, cv=LeaveOneOut())
    assert metrics.q2_loo(rows, y) == pytest.approx(metrics.r2(y, left_out))


@given(seeds)
def test_leverage_ignores_units_offsets_and_redundant_columns(seed):
    rng = np.random.default_rng(seed)
    rows = rng.normal(size=(15, 3))
    design = np.column_stack([np.ones(15), rows])
    expected = np.diag(design @ np.linalg.inv(design[:12].T @ design[:12]) @ design.T)
    other = (rows + np.array([0, 1e5, -3])) * [1e-9, 1, 1e9]
    other = np.column_stack([other, np.full(15, 0.1), rows[:, 0] + rows[:, 1]])
    fitted = metrics.fit_leverage(other[:12])
    assert fitted.rank == 3
    assert_allclose(fitted(other), expected, rtol=1e-6)
    assert_allclose(fitted(csr_array(other)), expected, rtol=1e-6)


def test_leverage_with_more_columns_than_rows_or_none_that_vary():
    assert_allclose(metrics.leverage(np.random.default_rng(0).normal(5, size=(6, 40))), 1)
    assert_allclose(metrics.leverage(np.full((4, 2), 0.1)), 0.25)


def test_vif_is_infinite_only_for_dependent_columns():
    rows = np.column_stack([X, 3 * X[:, 1], np.full(8, 0.1)])
    assert metrics.vif(rows) == close([2.107595, np.inf, np.inf, np.inf])


def test_undefined_statistics_are_nan_and_fail_the_criteria():
    constant, varying = [0.1] * 3, [1, 2, 3]
    undefined = [
        metrics.are([0, 1], [1, 1]),
        metrics.q2_f2(constant, varying),
        metrics.q2_f3(varying, varying, y_train=constant),
        metrics.rm2(constant, varying),
        metrics.standard_error(varying, constant, n_features=2),
        metrics.q2_loo([[0], [0], [1]], varying),
        metrics.crp2(0.3, 0.4),
        *metrics.mean_effects(MODEL.coef_, X - X.mean(axis=0)),
    ]
    assert np.isnan(undefined).all()
    assert not any(metrics.golbraikh_tropsha(varying, constant).criteria().values())


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: metrics.ccc([1, 2], [1]), "inconsistent"),
        (lambda: metrics.are([1, np.nan], [1, 2]), "NaN"),
        (lambda: metrics.ccc([], []), "at least"),
        (lambda: metrics.leverage(X, X[:, :1]), "1 columns"),
        (lambda: metrics.prediction_interval([1], [0], s=1, dof=3, coverage=95), "coverage"),
        (lambda: metrics.mean_effects([1, 1], X, total="pan"), "total"),
    ],
)
def test_bad_input_is_refused(call, message):
    with pytest.raises(ValueError, match=message):
        call()
