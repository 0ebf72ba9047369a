"""A known mixture at a composition and a condition that were each measured, but never together."""

from itertools import product

import numpy as np
import pandas as pd
import pytest
from scipy.stats import qmc

from skmix.domain import Checks
from skmix.domain._corners import Points, corner_gaps
from skmix.domain._departures import Rank
from skmix.mixtures import parse_mixtures
from tests.domain.test_conditions import SETTINGS, domain
from tests.support import SOLVENTS, blends, heavy_atoms

BLENDS = blends(SOLVENTS, (0.1, 0.3, 0.5, 0.7, 0.9))
PAIRS = np.tile(BLENDS.index // 5, 2)


def grid(column, usual, other, seed=0):
    """The other setting tilts each pair about its middle, so a series there shows nothing of it."""
    rng = np.random.default_rng(seed)
    X = pd.concat([BLENDS.assign(**{column: own}) for own in (usual, other)], ignore_index=True)
    tilt = rng.normal(0, 1, 45)[PAIRS] * (X["x_1"] - 0.5) * (X[column] == other)
    is_cross = (X[column] == usual) | (X["x_1"] == 0.5)
    return X, heavy_atoms(X) + tilt + rng.normal(0, 0.02, len(X)), is_cross


@pytest.mark.parametrize("setting", SETTINGS)
def test_corners_are_refused_if_no_mixture_shows_their_error(setting):
    X, y, is_cross = grid(*setting)
    model = domain(setting[0]).fit(X[is_cross], y[is_cross])
    found = model.assess(X)
    assert (found["novelty"] == np.where(is_cross, "known_mixture", "beyond_range")).all()
    assert not found["in_domain"][~is_cross].any() and found["in_domain"][is_cross].mean() > 0.8
    assert found["reason"][~is_cross].str.contains(f"composition and {setting[0]} together").all()
    for row in (0, 225, 227, 449):
        pd.testing.assert_frame_equal(model.assess(X.loc[[row]]), found.loc[[row]])


@pytest.mark.parametrize("setting", SETTINGS)
def test_intervals_hold_in_corners_that_were_held_out_of_other_mixtures(setting):
    hits = []
    for seed in range(10):  # one draw covers 73 to 100 %
        X, y, is_cross = grid(*setting, seed)
        # With one corner each, the other mixtures are as blind when that is held out.
        is_known = is_cross | (X["x_1"] == np.take([0, 0.1, 0.9], PAIRS % 3))
        is_asked = ~is_known & (PAIRS % 3 == 0)
        found = domain(setting[0]).fit(X[is_known], y[is_known]).assess(X[is_asked])
        assert found["in_domain"].mean() > 0.8
        hits += list(y[is_asked].between(found["lower"], found["upper"])[found["in_domain"]])
    assert np.mean(hits) > 0.85


def test_scattered_temperatures_keep_their_rows_and_their_coverage():
    rng = np.random.default_rng(0)
    X = pd.concat([BLENDS] * 2, ignore_index=True)
    x = rng.uniform(0.1, 0.9, len(X))
    X = X.assign(x_1=x, x_2=1 - x, temperature_K=rng.uniform(300, 340, len(X)))
    y = heavy_atoms(X) + 0.01 * X["temperature_K"] + rng.normal(0, 0.05, len(X))
    found = domain("temperature_K").fit(X[:225], y[:225]).assess(X[225:])
    assert found["reason"].str.contains("together").mean() < 0.03
    assert y[225:].between(found["lower"], found["upper"])[found["in_domain"]].mean() > 0.85


@pytest.mark.parametrize(("column", "usual", "other"), SETTINGS)
def test_any_compound_of_a_ternary_can_put_it_in_a_corner(column, usual, other):
    def table(*rows):
        X = pd.DataFrame(rows, columns=["x_1", "x_2", "x_3", column])
        return parse_mixtures(X.assign(smiles_1="CO", smiles_2="CCO", smiles_3="CCCO"), [column])

    vertices = [(0.8, 0.1, 0.1), (0.1, 0.8, 0.1), (0.1, 0.1, 0.8)]
    checks = Checks.fit(
        table(*[(*x, usual) for x in vertices], *[(*x, other) for x in vertices[:2]])
    )
    reach = checks(table((0.45, 0.45, 0.1, other), (0.35, 0.35, 0.3, other))).reach
    assert reach.own == pytest.approx([0, np.log(0.308 / 0.71) - np.log(0.108 / 0.91)])


@pytest.mark.parametrize("seed", range(5))
def test_gaps_are_those_found_by_comparing_all_pairs(seed):
    rng = np.random.default_rng(seed)
    trained, asked = (Points(np.arange(30), np.arange(30) % 4, rng.normal(size=30)) for _ in "ab")
    measured, values = rng.integers(0, 5, (2, 30)) / 2
    measured[0] = values[1] = np.nan
    expected = np.zeros(30)
    for row, (a, b) in product(np.flatnonzero(values >= 0), product((1, -1), repeat=2)):
        own = (trained.groups == asked.groups[row]) & (measured >= 0)
        value = np.clip(values[row], measured[own].min(), measured[own].max())
        short = a * (asked.places[row] - trained.places[own]), b * (value - measured[own])
        expected[row] = max(expected[row], np.maximum(*short).min())
    assert corner_gaps(asked, values, trained, measured) == pytest.approx(expected, abs=1e-9)


@pytest.mark.parametrize("x_1", [0.1, 0.41])
@pytest.mark.parametrize("temperature", [305.0, 340.0])
def test_a_corner_is_refused_however_short_one_of_its_sides(x_1, temperature):
    X, y, is_cross = grid("temperature_K", 300.0, 340.0)
    model = domain("temperature_K").fit(X[is_cross], y[is_cross])
    assert not model.in_domain(BLENDS.assign(x_1=x_1, x_2=1 - x_1, temperature_K=temperature)).any()


@pytest.mark.parametrize(("column", "usual", "other"), [("pH", 7.0, 3.0), ("aged", "no", "yes")])
def test_two_conditions_that_were_varied_one_at_a_time_leave_a_corner(column, usual, other):
    def at(*settings, rows=BLENDS):
        own = pd.DataFrame(settings, columns=["temperature_K", column])
        return rows.merge(own, how="cross")

    def fitted(X):
        y = heavy_atoms(X) + 0.01 * X["temperature_K"] * (X[column] == other)
        return domain(column).fit(X, y + np.random.default_rng(0).normal(0, 0.02, len(X)))

    one_at_a_time = [(300.0, usual), (340.0, usual), (300.0, other)]
    model = fitted(at(*one_at_a_time, rows=BLENDS[5:]))
    assert (model.assess(at((320.0, usual), rows=BLENDS[5:]))["novelty"] == "known_mixture").all()
    found = model.assess(at((320.0, other)))
    assert not found["in_domain"].any()
    assert found["reason"][5:].str.contains(f"temperature_K and {column} together").all()
    assert found["reason"][:5].str.contains("no training row has both").all()  # a new mixture

    whole = fitted(at(*one_at_a_time, (340.0, other))).assess(at((320.0, other)))
    assert (whole["novelty"] == "known_mixture").all() and whole["in_domain"].mean() > 0.8


def test_a_few_scattered_settings_of_several_conditions_leave_no_corner():
    names = ["temperature_K", "pH", "days"]
    settings = pd.DataFrame(1 + qmc.LatinHypercube(3, seed=0).random(8), columns=names) * [
        300,
        4,
        9,
    ]
    inside = pd.DataFrame(product(*settings.quantile([0.1, 0.9]).T.to_numpy()), columns=names)
    training, asked = (
        parse_mixtures(BLENDS[:10].merge(own, how="cross"), names) for own in (settings, inside)
    )
    assert (Checks.fit(training)(asked).novelty == "known_mixture").all()


def test_a_hole_in_a_grid_is_no_blind_corner():
    X = BLENDS[:5].merge(pd.Series(np.linspace(300, 340, 5), name="temperature_K"), how="cross")
    is_cross = (X["x_1"] == 0.5) | (X["temperature_K"] == 300)
    for rows, is_blind in ((X[:-1], False), (X[is_cross], True)):
        untried = Checks.fit(parse_mixtures(rows))(parse_mixtures(X[-1:])).reach.untried
        assert untried.is_corner.all() and untried.is_blind.tolist() == [is_blind]


def test_the_corners_of_one_pair_of_conditions_do_not_vouch_for_another():
    settings = pd.DataFrame({"temperature_K": [300.0, 340.0, 300.0], "pH": [7.0, 7.0, 3.0]})
    X = BLENDS.merge(settings, how="cross")
    X["humidity"] = np.random.default_rng(0).random(len(X))
    model = domain(["pH", "humidity"]).fit(X, heavy_atoms(X))
    asked = BLENDS.assign(temperature_K=305.0, pH=3.0, humidity=0.5)
    assert not model.in_domain(asked).any()


def test_corners_that_are_not_blind_do_not_vouch_for_blind_ones():
    X, y, is_cross = grid("temperature_K", 300.0, 340.0)
    is_known = is_cross | ((PAIRS % 3 > 0) & X["x_1"].isin([0.1, 0.9]))
    model = domain("temperature_K").fit(X[is_known], y[is_known])
    assert not model.in_domain(X[~is_known & (PAIRS % 3 == 0)]).any()


def test_the_compositions_of_one_mixture_do_not_vouch_for_the_blind_corners_of_others():
    rows = blends(SOLVENTS, tuple(np.linspace(0.05, 0.95, 19).round(2)))
    X = pd.concat([rows.assign(temperature_K=t) for t in (300.0, 340.0)], ignore_index=True)
    pairs, is_hot, off_middle = X.index // 19 % 45, X["temperature_K"] > 300, X["x_1"] - 0.5
    y = heavy_atoms(X) + np.random.default_rng(0).normal(0, 1, 45)[pairs] * off_middle * is_hot
    is_heated = (off_middle == 0) | ((pairs == 30) & (off_middle.abs() < 0.31))
    is_known = ~is_hot | (is_heated & (pairs >= 9))  # the first compound is never heated
    model = domain("temperature_K").fit(X[is_known], y[is_known])
    assert not model.in_domain(X[~is_known & (pairs != 30)]).any()
    assert not any("blind" in cause for cause in model.calibration_.untried)

    untried = Checks.fit(parse_mixtures(X[is_known]))(parse_mixtures(X[855:856])).reach.untried
    assert untried.departures.rank.tolist() == [Rank.MIXTURE, Rank.COMPOUND, Rank.BLIND_CORNER]


def test_the_corners_of_a_logged_condition_do_not_vouch_for_those_of_another():
    X, y, is_cross = grid("temperature_K", 300.0, 340.0)
    X["humidity"] = np.random.default_rng(0).random(len(X))
    assert not domain("humidity").fit(X[is_cross], y[is_cross]).in_domain(X[~is_cross]).any()


def test_a_short_blind_corner_does_not_hide_a_long_one():
    def table(*rows):
        X = pd.DataFrame(rows, columns=["x_1", "temperature_K", "method"])
        return parse_mixtures(X.assign(smiles_1="CO", smiles_2="CCO"), ["method"])

    usual = product([0.1, 0.5, 0.9], [300.0, 340.0], ["A"])
    checks = Checks.fit(table(*usual, (0.1, 300.0, "B"), (0.15, 300.0, "B")))
    assert checks(table((0.9, 300.0, "B"), (0.9, 305.0, "B"))).reach.own.tolist() == [2, 2]


@pytest.mark.parametrize("setting", SETTINGS)
def test_a_mixture_cannot_borrow_a_corner_that_no_other_mixture_has(setting):
    X, y, is_cross = grid(*setting)
    column, usual, _ = setting
    # Pair 0 is never measured, and a quarter of the others only at the usual setting.
    is_known = is_cross & (PAIRS > 0) & ((PAIRS % 4 > 0) | (X[column] == usual))
    found = domain(column).fit(X[is_known], y[is_known]).assess(X)
    borrowed = found[~is_cross & (PAIRS % 4 == 0)]
    assert not borrowed["in_domain"].any()
    assert borrowed["reason"].str.contains(f"composition and a similar {column}").all()
    assert found["in_domain"][is_cross & ~is_known & (PAIRS > 0)].mean() > 0.8


def test_conditions_that_were_varied_in_different_mixtures_leave_a_corner():
    is_heated = BLENDS.index // 5 % 2 == 0
    heated = [BLENDS[is_heated].assign(temperature_K=t, pH=4.0) for t in (300.0, 320.0, 340.0)]
    others = [BLENDS[~is_heated].assign(temperature_K=300.0, pH=pH) for pH in (4.0, 6.0, 8.0)]
    X = pd.concat(heated + others, ignore_index=True)
    model = domain("pH").fit(X, heavy_atoms(X) + np.random.default_rng(0).normal(0, 0.02, len(X)))
    found = model.assess(BLENDS.assign(temperature_K=320.0, pH=6.0))
    assert found["reason"].str.contains("temperature_K and a similar pH").all()


@pytest.mark.parametrize(("second", "is_blind"), [(0.5, True), (0.501, True), (0.55, False)])
def test_replicates_that_were_weighed_apart_show_no_slope_at_their_level(second, is_blind):
    def table(*rows):
        X = pd.DataFrame(rows, columns=["x_1", "method"])
        return parse_mixtures(X.assign(smiles_1="CO", smiles_2="CCO"), ["method"])

    checks = Checks.fit(table((0.1, "A"), (0.9, "A"), (0.5, "B"), (second, "B")))
    assert checks(table((0.41, "B"))).reach.untried.is_blind.tolist() == [is_blind]
