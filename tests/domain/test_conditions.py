"""A known mixture at a temperature, at a level or in a role in which it was never measured."""

import numpy as np
import pandas as pd
import pytest
from sklearn.linear_model import Ridge
from sklearn.pipeline import make_pipeline

from skmix import (
    ApplicabilityDomain,
    MixingRuleTransformer,
    MixtureRegressor,
    load_model,
    save_model,
    validate,
)
from skmix.domain import Checks
from skmix.domain._conditions_out import condition_folds
from skmix.mixtures import parse_mixtures
from tests.support import SOLVENTS, blends, heavy_atoms

BLENDS = blends(SOLVENTS, (0.1, 0.5, 0.9))
PAIRS = BLENDS.index.to_numpy() // 3
SETTINGS = [("method", "closed", "open"), ("temperature_K", 300.0, 340.0)]


def measured(column, usual, other, n_pairs, seed=0):
    """All 45 pairs at one setting, and some also at another, which shifts each in its own way."""
    rng = np.random.default_rng(seed)
    shifts, is_twice = rng.normal(0, 0.5, 45)[PAIRS], rng.permutation(45)[PAIRS] < n_pairs
    X = pd.concat([BLENDS.assign(**{column: own}) for own in (usual, other)], ignore_index=True)
    y = heavy_atoms(X) + np.r_[0 * shifts, shifts] + rng.normal(0, 0.02, len(X))
    is_known = np.r_[PAIRS >= 0, is_twice]
    return X[is_known], y[is_known], X[~is_known], y[~is_known]


def domain(column, **options):
    model = make_pipeline(MixingRuleTransformer(conditions=column), Ridge(1e-3))
    return ApplicabilityDomain(model, n_splits=3, **{"coverage": 0.9} | options)


@pytest.mark.parametrize("setting", SETTINGS)
def test_intervals_hold_at_a_setting_that_other_mixtures_were_measured_at(setting):
    hits = []
    for seed in range(4):
        X, y, new, true = measured(*setting, n_pairs=20, seed=seed)
        model = domain(setting[0]).fit(X, y)
        found = model.assess(new)
        assert (found["novelty"] == "beyond_range").all() and found["in_domain"].mean() > 0.8
        hits += list(((found["lower"] <= true) & (true <= found["upper"]))[found["in_domain"]])
    assert np.mean(hits) > 0.85


def test_a_model_file_keeps_what_other_mixtures_showed(tmp_path):
    X, y, new, _ = measured(*SETTINGS[0], n_pairs=20)
    estimator = MixtureRegressor(conditions="method", handbook=False)
    model = ApplicabilityDomain(estimator, coverage=0.9, n_splits=2).fit(X, y)
    save_model(model, tmp_path / "model.skmix")
    found = load_model(tmp_path / "model.skmix").assess(new)
    pd.testing.assert_frame_equal(found, model.assess(new))
    assert found["in_domain"].any()


@pytest.mark.parametrize("coverage", [0.9, None])
@pytest.mark.parametrize("setting", SETTINGS)
def test_such_a_row_is_refused_if_too_few_mixtures_show_its_error(setting, coverage):
    X, y, new, _ = measured(*setting, n_pairs=2)
    found = domain(setting[0], coverage=coverage).fit(X, y).assess(new)
    assert found["reason"].str.contains(setting[0]).all() and not found["in_domain"].any()


def test_held_out_temperatures_do_not_vouch_for_a_level():
    X, y, new, _ = measured(*SETTINGS[1], n_pairs=20)
    X = X.assign(method=np.where(X["smiles_1"] == "CO", "open", "closed"))
    new = new[new["smiles_1"] != "CO"]
    model = domain(["temperature_K", "method"]).fit(X, y)
    assert model.in_domain(new.assign(method="closed")).mean() > 0.8
    reasons = model.assess(new.assign(method="open"))["reason"]
    assert reasons.str.contains("this mixture was never measured with this method").all()


def test_held_out_levels_do_not_vouch_for_a_temperature_of_the_same_row():
    X, y, new, _ = measured(*SETTINGS[0], n_pairs=30)
    is_hot = np.tile(PAIRS % 2, 2)
    X = X.assign(temperature_K=300.0 + 40 * is_hot[X.index])
    model = domain(["temperature_K", "method"]).fit(X, y)
    assert model.in_domain(new.assign(temperature_K=300.0 + 40 * is_hot[new.index])).mean() > 0.8
    reasons = model.assess(new.assign(temperature_K=340.0 - 40 * is_hot[new.index]))["reason"]
    assert reasons.str.contains("temperature_K is too far beyond").all()


@pytest.mark.parametrize(("column", "usual", "other"), SETTINGS)
def test_other_mixtures_do_not_vouch_for_a_compound_that_was_never_there(column, usual, other):
    has_hexane = (BLENDS[["smiles_1", "smiles_2"]] == "CCCCCC").any(axis=1)
    parts = (
        BLENDS[BLENDS.index >= 27].assign(**{column: usual}),
        BLENDS[~has_hexane].assign(**{column: other}),
    )
    X = pd.concat(parts, ignore_index=True)
    found = (
        domain(column).fit(X, heavy_atoms(X)).assess(BLENDS[has_hexane].assign(**{column: other}))
    )
    assert set(found["novelty"]) == {"beyond_range", "new_mixture"}
    assert found["reason"].str.contains("measured with CCCCCC,|CCCCCC was never measured").all()


def test_solute_and_solvent_swapped_are_not_the_measured_mixture():
    rows = pd.DataFrame({"smiles_1": ["CO", "CCO"], "x_1": 1.0, "smiles_solute": ["CCO", "CO"]})
    checked = Checks.fit(parse_mixtures(rows[:1]))(parse_mixtures(rows))
    assert checked.novelty.tolist() == ["known_mixture", "beyond_range"]


def test_a_study_reports_only_the_three_splits():
    X, y, *_ = measured(*SETTINGS[0], n_pairs=20)
    result = validate(domain("method"), X, y, n_splits=2)
    splits = {"points_out", "mixtures_out", "compounds_out"}
    assert set(result.predictions["split"]) == set(result.n_folds) == splits


@pytest.mark.parametrize("setting", SETTINGS)
def test_each_mixture_with_two_settings_has_one_of_them_held_out_once(setting):
    def tested(X):
        folds = condition_folds(parse_mixtures(X, [setting[0]]), 5, 0)
        assert all(sorted([*train, *test]) == list(range(len(X))) for train, test in folds)
        return [sorted(X.index[test]) for _, test in folds]

    X = measured(*setting, n_pairs=20)[0]
    held_out = X.loc[np.concatenate(tested(X))].groupby(["smiles_1", "smiles_2"])[setting[0]]
    assert held_out.size().tolist() == [3] * 20 and (held_out.nunique() == 1).all()
    assert tested(X[::-1]) == tested(X)
    assert tested(measured(*setting, n_pairs=45)[0]) == []


@pytest.mark.parametrize(
    ("column", "trained", "same", "other"),
    [
        ("temperature_K", [298.15], 298.0, 300.0),
        ("temperature_K", [298.0, 298.15], 298.2, 297.0),
        ("temperature_degC", [25.0], 24.85, 26.85),
        ("temperature_degF", [77.0], 76.7, 78.0),
        ("pressure_kPa", [100.0, 101.325], 101.0, 105.0),
    ],
)
def test_one_temperature_or_pressure_may_be_rounded_and_no_more(column, trained, same, other):
    checks = Checks.fit(
        parse_mixtures(BLENDS.assign(**{column: np.take(trained, PAIRS, mode="wrap")}))
    )
    for value in (*trained, same):
        checked = checks(parse_mixtures(BLENDS.assign(**{column: value})))
        assert not checked.reasons.is_outside.any() and (checked.novelty == "known_mixture").all()
    assert checks(parse_mixtures(BLENDS.assign(**{column: other}))).reasons.is_outside.all()


def test_the_default_model_learns_nothing_from_the_spelling_of_a_temperature():
    X, y = BLENDS.assign(temperature_K=np.where(PAIRS % 2, 298.0, 298.15)), heavy_atoms(BLENDS)
    expected = MixtureRegressor().fit(BLENDS, y).predict(BLENDS, return_std=True)
    found = MixtureRegressor().fit(X, y).predict(X.assign(temperature_K=298.0), return_std=True)
    np.testing.assert_allclose(found, expected)


def test_a_blank_at_zero_does_not_vouch_for_the_first_days():
    def table(*days):
        return parse_mixtures(BLENDS[:1].merge(pd.Series(days, name="days"), how="cross"), ["days"])

    reasons = Checks.fit(table(0, 28, 56))(table(0, 1, 13, 14, 40)).reasons
    assert reasons.is_outside.tolist() == [False, True, True, False, False]
    assert "between 0 and 28" in reasons.texts()[1]


def test_three_compositions_of_each_mixture_give_no_interval_narrower_than_the_noise():
    X = BLENDS[:18].merge(pd.Series(np.arange(290.0, 331, 8), name="temperature_K"), how="cross")
    y = (
        10 * heavy_atoms(X)
        - 0.2 * X["temperature_K"]
        + np.random.default_rng(0).normal(0, 0.3, len(X))
    )
    found = ApplicabilityDomain(MixtureRegressor(), coverage=0.9).fit(X, y).assess(X)
    assert (found["upper"] - found["lower"]).median() / 2 == pytest.approx(1.645 * 0.3, rel=0.25)
