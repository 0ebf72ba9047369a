"""The default model on tied, capped, censored and graded targets."""

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose
from scipy.stats import truncnorm
from sklearn.compose import TransformedTargetRegressor
from sklearn.ensemble import RandomForestRegressor
from sklearn.pipeline import make_pipeline

from skmix import (
    ApplicabilityDomain,
    FlashPointRegressor,
    MixingRuleTransformer,
    MixtureRegressor,
    load_model,
    save_model,
)
from skmix._inspect import describe
from skmix._utils.errors import InputError
from skmix.datasets import load_flash_point
from skmix.design._forecast import Forecast
from skmix.mixtures import parse_mixtures
from skmix.models.gaussian_process import _fitting
from skmix.models.gaussian_process._observations import Observations, Sites
from tests.models.test_mixture_regressor import blended, error, le_chatelier, noise
from tests.support import GASES, blends

X, Y = load_flash_point(return_X_y=True)
CAP = 373.15
CAPPED, IS_ABOVE = np.minimum(Y, CAP), Y > CAP
IS_TEST = X.index % 4 == 1


def forest():
    return make_pipeline(MixingRuleTransformer(), RandomForestRegressor(20, random_state=0))


@pytest.mark.parametrize("sign", [1, -1])
def test_a_cap_that_nobody_mentions_is_found(sign, tmp_path):
    y = sign * CAPPED
    model, trees = (own.fit(X[~IS_TEST], y[~IS_TEST]) for own in (MixtureRegressor(), forest()))
    assert error(model, X[IS_TEST], y[IS_TEST]) < error(trees, X[IS_TEST], y[IS_TEST]) / 2
    save_model(model, tmp_path / "model.skmix")
    prediction, std = load_model(tmp_path / "model.skmix").predict(X, return_std=True)
    assert (sign * prediction).max() == CAP
    assert_allclose(prediction[Y.between(360, 370)], y[Y.between(360, 370)], atol=4)
    assert std.min() > 0.1
    assert f"value, {sign * CAP}, which was read as a limit" in model.model_facts().summary


@pytest.mark.parametrize("sign", [1, -1])
def test_an_interval_at_such_a_cap_reaches_past_it_and_those_below_it_keep_their_coverage(sign):
    cap, true = 333.15, sign * Y.to_numpy()
    model = ApplicabilityDomain(make_pipeline(MixtureRegressor()), coverage=0.9, n_splits=3)
    found = model.fit(X[~IS_TEST], sign * np.minimum(Y, cap).to_numpy()[~IS_TEST]).assess(X)
    is_covered = (found["lower"] <= true) & (true <= found["upper"])
    for rows in (cap + 10 < Y, cap > Y):
        assert is_covered[rows & IS_TEST & found["in_domain"]].mean() > 0.85
    assert (found["lower"] <= found["prediction"]).all()
    assert (found["prediction"] <= found["upper"]).all()


@pytest.mark.parametrize(
    ("name", "cap", "wrap", "is_passed"),
    [
        ("loss_pct", 0, None, False),
        ("cloud point", 0, None, True),
        ("melting point (°C)", 0, None, True),
        ("loss", 4, (np.sqrt, np.square), True),
    ],
)
def test_no_prediction_is_taken_past_a_floor_that_nothing_can_pass(name, cap, wrap, is_passed):
    y = np.maximum(Y - 340, cap).rename(name)
    model = MixtureRegressor()
    if wrap:
        model = TransformedTargetRegressor(model, func=wrap[0], inverse_func=wrap[1])
    uncapped = describe(model.fit(X, y)).uncapped(X[Y < 330])
    assert np.nanmax(uncapped, initial=cap) <= cap
    assert (uncapped != cap).any() == is_passed


def test_rows_past_the_range_of_a_transformed_target_can_be_asked_alone():
    model = TransformedTargetRegressor(MixtureRegressor(), func=np.square, inverse_func=np.sqrt)
    uncapped = describe(model.fit(X, np.maximum(Y - 340, 1))).uncapped
    has_no_root = np.isnan(uncapped(X))
    assert has_no_root.any() and np.isnan(uncapped(X[has_no_root])).all()


def test_a_row_far_past_a_cap_is_not_for_that_worth_measuring():
    y = np.minimum(Y, 333.15)
    model = ApplicabilityDomain(MixtureRegressor(), coverage=0.9, n_splits=3).fit(X[::2], y[::2])
    found = model.assess(X[Y > 380])
    doubt = Forecast.of(model, found)
    assert (found["upper"] > 360).all()
    assert_allclose(doubt.above, doubt.centre - doubt.scale.forward(found["lower"].to_numpy()))


ALKANES = ["C" * n for n in (8, 7, 6, 5, 4, 3, 2, 10)]
VOLATILE = pd.DataFrame({"smiles_1": ["CCCCC", "CCCCCC"], "smiles_2": "CCCCCCCC", "x_1": 0.5})


@pytest.mark.parametrize("step", [1, 2, 5])
def test_flash_points_in_whole_degrees_get_no_floor(step):
    y = step * ((Y - 273.15) / step).round()
    observed = Observations.of(parse_mixtures(X), y.to_numpy(), np.zeros(len(y)), np.ones(len(y)))
    assert observed.floor == -np.inf


@pytest.mark.parametrize(
    ("name", "sign", "is_released"),
    [("flash_point_K", 1, True), ("ufl", -1, True), ("y", 1, False), ("flash_point", -1, False)],
)
def test_a_plateau_that_passes_for_a_cap_does_not_hide_a_row_far_beyond_it(name, sign, is_released):
    plateau = pd.DataFrame({"smiles_1": "CO", "smiles_2": "CCCCCCCC", "x_1": np.r_[3:8] / 10})
    rows = pd.concat([X[::3].drop(columns="x_2"), plateau], ignore_index=True)
    model = MixtureRegressor().fit(rows, pd.Series(sign * np.r_[Y[::3], [277.0] * 5], name=name))
    assert "read as a limit" in model.model_facts().summary
    assert_allclose(model.predict(plateau), sign * 277, atol=1)
    prediction, std = model.predict(VOLATILE, return_std=True)
    physics = FlashPointRegressor().fit(VOLATILE).predict(VOLATILE)  # 245 and 262 K
    assert sign * prediction[0] < 260 if is_released else sign * prediction[0] == 277
    assert np.all(np.abs(sign * prediction - physics) < 1.645 * std)
    assert all("seem to stop at" in reason for reason in model.outside_reasons(VOLATILE))


@pytest.mark.parametrize("baseline", [None, FlashPointRegressor()])
def test_a_flash_point_at_a_floor_is_refused_and_one_at_a_ceiling_is_not(baseline):
    y = Y[::2].clip(283.15, CAP)
    model = MixtureRegressor(baseline=baseline).fit(X[::2], y)
    is_refused = model.outside_reasons(X[::2]) != ""
    assert is_refused[Y[::2] < 280].all()
    assert not is_refused[Y[::2] > 286].any()


@pytest.mark.parametrize(
    ("name", "start"), [("lfl_vol_pct", False), ("y", True), ("y", False)], ids=str
)
def test_limits_with_one_decimal_do_not_hide_a_fuel_far_below_them(name, start):
    limits = pd.Series([1.1, 1.2, 1.3, 1.4, 1.5, 1.6, 1.7, 0.7], index=ALKANES)
    rows, new = blends(ALKANES[:-1]), blends([ALKANES[0], ALKANES[-1]], [0.2])
    y = pd.Series(1 / blended(rows, 1 / limits), name=name).round(1)
    model = MixtureRegressor(pure_values=limits if start else None).fit(rows, y)
    is_graded = "read as grades" in model.model_facts().summary
    assert is_graded == (name == "y" and not start)
    if start:
        assert_allclose(model.predict(new), 1 / blended(new, 1 / limits), atol=0.05)
    else:
        assert model.outside_reasons(new)[0]


def test_a_value_that_some_rows_are_declared_to_pass_is_no_cap():
    is_declared = IS_ABOVE & (X.index % 8 > 0)
    model = MixtureRegressor().fit(X[::2], CAPPED[::2], censored=1 * is_declared[::2])
    assert model.predict(X[Y > CAP + 30]).min() > CAP + 5


def test_bounds_that_all_lie_at_the_one_measured_value_are_refused():
    with pytest.raises(InputError, match="Every value of y is 100 or a bound"):
        MixtureRegressor().fit(blends()[:4], [100] * 4, censored=[0, 1, 1, 1])


@pytest.mark.parametrize("max_exact_rows", [2000, 150])
def test_bounds_cost_the_other_rows_little_and_may_be_passed(max_exact_rows, monkeypatch):
    monkeypatch.setattr(_fitting, "MAX_EXACT_ROWS", max_exact_rows)
    full = MixtureRegressor().fit(X[~IS_TEST], Y[~IS_TEST])
    model = MixtureRegressor().fit(X[~IS_TEST], CAPPED[~IS_TEST], censored=1 * IS_ABOVE[~IS_TEST])
    scored = IS_TEST & ~IS_ABOVE
    assert error(model, X[scored], Y[scored]) < 1.5 * error(full, X[scored], Y[scored])
    assert model.predict(X[IS_TEST & (Y > CAP + 20)]).min() > CAP


def test_bounds_on_both_sides_and_at_any_value_are_honoured():
    rows = blends(GASES)
    truth, sides = le_chatelier(rows), np.resize([0, 1, 0, -1], len(rows))
    y = truth - 0.5 * sides + noise(len(rows), 0.01)
    assert_allclose(MixtureRegressor().fit(rows, y, censored=sides).predict(rows), truth, atol=0.1)


@pytest.mark.parametrize("share", [0.06, 0.5])
def test_a_target_of_0_and_1_keeps_its_failures(share):
    y = 1.0 * (Y.quantile(share) < Y)
    model = MixtureRegressor().fit(X[~IS_TEST], y[~IS_TEST])
    prediction, std = model.predict(X, return_std=True)
    assert np.all((prediction >= 0) & (prediction <= 1))
    assert prediction[y == 0].max() < 0.95
    assert prediction[(y == 0) & ~IS_TEST].max() < 0.5
    assert np.mean(prediction[IS_TEST].round() == y[IS_TEST]) > 0.94
    assert std.min() > 0.25  # rounding alone is worth 1/√12


@pytest.mark.parametrize("n_tied", [3, 4, 12])
def test_a_few_ties_at_an_end_do_not_bend_the_scale(n_tied):
    rows, y = X[::3], Y[::3]
    tied = np.maximum(y, np.sort(y)[n_tied - 1])
    bends = [MixtureRegressor().fit(rows, own).predictor_.warp.bend for own in (y, tied)]
    assert bends[1] == pytest.approx(bends[0], abs=0.3)


def test_replicates_rounding_and_the_zeros_of_pure_compounds_are_no_bound():
    rows = blends(GASES, pure=True)
    excess = np.where(rows["x_1"] == 1, 0, 1 + np.sin(np.arange(len(rows))) / 2)
    repeated = rows.iloc[[*range(len(rows)), *[0] * 20]]
    for table, y in [
        (rows, excess),
        (repeated, np.r_[-1, np.arange(len(rows) - 1), [-1] * 20]),
        (rows, np.arange(len(rows)) // 6),
    ]:
        observed = Observations.of(parse_mixtures(table), 1.0 * y, 0.0 * y, np.ones(len(y)))
        assert observed.is_exact.all()
        assert (observed.floor, observed.ceiling) == (-np.inf, np.inf)


@pytest.mark.parametrize("margin", [-3.0, 0.0, 1.5])
def test_a_site_gives_the_moments_of_the_truncated_gaussian(margin):
    (shift,), (variance,) = Sites.matching(np.ones(1), np.array([margin]), np.array([4.0]))
    precision = 1 / 4 + 1 / variance
    expected = truncnorm(-margin / 2, np.inf, loc=margin, scale=2).stats()
    assert_allclose([(margin / 4 + shift / variance) / precision, 1 / precision], expected)


@pytest.mark.parametrize(
    ("censored", "message"),
    [
        ([0, 1], "3 values, but censored"),
        ([0, 2, 0], "Row 1, censored: found 2"),
        ([0, np.nan, 0], "Row 1, censored"),
        ([True, False, False], "Use \\+1 where"),
        ([1, 1, -1], "Every value of y is a bound"),
    ],
)
def test_a_faulty_censored_is_refused(censored, message):
    with pytest.raises(InputError, match=message):
        MixtureRegressor().fit(blends()[:3], [1.0, 2.0, 3.0], censored=censored)
