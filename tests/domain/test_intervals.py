import numpy as np
import pandas as pd
import pytest
from sklearn.base import BaseEstimator, RegressorMixin
from sklearn.linear_model import LinearRegression

from skmix import ApplicabilityDomain, GAMLRRegressor
from skmix.domain import fit_and_hold_out
from skmix.mixtures import parse_mixtures
from tests.support import SOLVENTS, blends, heavy_atoms

ALKANES = ["C" * n for n in range(5, 17)]
ERRORS = {"known_mixture": 0.1, "new_mixture": 1.0, "new_compound": 10.0}


class WrongByNovelty(RegressorMixin, BaseEstimator):
    """Misses the number of heavy atoms by a known amount for each kind of novelty."""

    def fit(self, X, y):
        self.training_ = parse_mixtures(X)
        return self

    def predict(self, X):
        return heavy_atoms(X) + pd.Series(parse_mixtures(X).novelty(self.training_)).map(ERRORS)


def test_each_kind_of_novelty_gets_the_interval_of_its_own_errors():
    X = blends(ALKANES).iloc[3:]  # without pentane + hexane
    model = ApplicabilityDomain(WrongByNovelty(), coverage=0.9).fit(X, heavy_atoms(X))
    pairs = [["C" * 7, "C" * 8], ["C" * 5, "C" * 6], ["C" * 7, "C" * 17]]
    result = model.assess(pd.concat([blends(pair, [0.4]) for pair in pairs]))
    assert result["novelty"].tolist() == list(ERRORS)
    assert (result["upper"] - result["prediction"]).tolist() == pytest.approx([*ERRORS.values()])


def test_intervals_on_plain_numbers_cover_new_rows():
    rng = np.random.default_rng(0)
    X = rng.normal(size=(4500, 3))
    y = X.sum(axis=1) + rng.standard_t(4, len(X))
    result = (
        ApplicabilityDomain(LinearRegression(), coverage=0.9).fit(X[:500], y[:500]).assess(X[500:])
    )
    assert 0.86 < ((result["lower"] <= y[500:]) & (y[500:] <= result["upper"])).mean() < 0.94


def test_a_kind_that_cannot_be_calibrated_gets_no_borrowed_interval():
    X = blends(["CCO", "CCCCO"], np.linspace(0, 1, 17)[1:-1])
    y = heavy_atoms(X) + np.random.default_rng(0).normal(0, 0.05, len(X))
    model = ApplicabilityDomain(GAMLRRegressor(), coverage=0.9).fit(X, y)
    known, new = (
        row
        for _, row in model.assess(
            [["CCO", "CCCCO", 0.5, 0.5], ["CCO", "CCCO", 0.5, 0.5]]
        ).iterrows()
    )
    assert known.in_domain
    assert known.lower < 4 < known.upper
    assert np.isnan([new.lower, new.upper]).all()
    assert not new.in_domain
    assert "too small to calibrate an interval for a mixture with a new compound" in new.reason


def test_workers_give_the_serial_intervals():
    X = blends()
    y = heavy_atoms(X) ** 2
    serial, parallel = (
        ApplicabilityDomain(GAMLRRegressor(), coverage=0.8, n_splits=3, n_jobs=n)
        .fit(X, y)
        .assess(X)
        for n in (1, 2)
    )
    pd.testing.assert_frame_equal(serial, parallel)


@pytest.mark.parametrize("coverage", [0, 1, 90, "high"])
def test_coverage_is_a_share(coverage):
    with pytest.raises(ValueError, match="between 0 and 1"):
        ApplicabilityDomain(LinearRegression(), coverage=coverage).fit([[0], [1]], [0, 1])


def test_validation_tests_the_intervals_that_the_model_issues_and_no_others():
    X = blends(ALKANES[:10])  # no fold leaves the nine compounds that 90 % needs, but all ten do
    for coverage, is_issued in [(0.9, True), (0.95, False)]:
        model = ApplicabilityDomain(WrongByNovelty(), coverage=coverage)
        rows = fit_and_hold_out(model, X, heavy_atoms(X)).assessed()
        assert set(rows.query("novelty == 'new_compound'")["lower"].notna()) == {is_issued}


class Modest(RegressorMixin, BaseEstimator):
    """Knows the law, and claims a standard deviation of 0.5."""

    def fit(self, X, y):
        self.is_fitted_ = True
        return self

    def predict(self, X, return_std=False):
        return (heavy_atoms(X), np.full(len(X), 0.5)) if return_std else heavy_atoms(X)


def test_a_few_easy_compounds_do_not_narrow_the_models_own_doubt_of_a_new_one():
    X = blends(SOLVENTS)
    y = heavy_atoms(X) + np.random.default_rng(0).normal(0, 0.01, len(X))
    model = ApplicabilityDomain(Modest(), coverage=0.9).fit(X, y)
    found = model.assess(blends(["CO", "CCO", "CCCCCCO"], [0.5])[:2])
    assert found["novelty"].tolist() == ["known_mixture", "new_compound"]
    known, new = (found["upper"] - found["lower"]) / 2
    assert known < 0.03 and new == pytest.approx(1.645 * 0.5, rel=1e-3)
