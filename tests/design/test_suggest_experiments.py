import numpy as np
import pandas as pd
import polars as pl
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from numpy.testing import assert_allclose
from scipy.spatial.distance import cdist, pdist
from sklearn.linear_model import BayesianRidge, LinearRegression
from sklearn.pipeline import make_pipeline

from skmix import (
    BlendSpace,
    MixingRuleTransformer,
    MixtureClassifier,
    MixtureRegressor,
    suggest_experiments,
)
from skmix.design import NoBlendWarning
from tests.design.laws import INGREDIENTS, NAMES, PRICES, ChanceLaw, Law, wide

SOLVENTS = {"smiles_1": "CO", "smiles_2": "CCO", "smiles_3": "CCCO"}
SHARES = np.array([(a, b, 20 - a - b) for a in range(1, 19) for b in range(1, 20 - a)]) / 20
POOL = pd.DataFrame(SHARES, [f"row {k}" for k in range(len(SHARES))], ["x_1", "x_2", "x_3"])
POOL = POOL.assign(**SOLVENTS)
PEAK = [0.55, 0.15, 0.3]
HEIGHT = pd.Series(10 - 20 * ((SHARES - PEAK) ** 2).sum(axis=1), POOL.index)
FIRST = suggest_experiments(None, POOL, n=10).index
TWO = BlendSpace({"A": None, "B": None})


@pytest.fixture(scope="module")
def model():
    return MixtureRegressor().fit(POOL.loc[FIRST], HEIGHT[FIRST])


def test_a_campaign_reaches_the_peak_of_171_blends_within_two_batches(model):
    measured = FIRST.append(suggest_experiments(model, POOL, "maximize", n=4).index)
    model = MixtureRegressor().fit(POOL.loc[measured], HEIGHT[measured])
    measured = measured.append(suggest_experiments(model, POOL, "maximize", n=4).index)
    assert measured.is_unique and HEIGHT[FIRST].max() < 9.9 <= HEIGHT[measured].max() + 1e-9


@pytest.mark.parametrize(
    ("goal", "low", "high"), [("minimize", -9, 2), (6.0, 5, 7), ((7.5, 9), 7, 9.5)]
)
def test_a_batch_is_aimed_at_its_goal(model, goal, low, high):
    chosen = suggest_experiments(model, POOL, goal, n=3)
    pd.testing.assert_frame_equal(chosen, POOL.loc[chosen.index])
    assert low <= HEIGHT[chosen.index].median() <= high


def test_a_measured_blend_is_known_in_any_spelling_order_and_basis(model):
    masses = SHARES * [32.042, 46.069, 60.096]
    masses = (masses / masses.sum(axis=1, keepdims=True)).round(5)[:, ::-1]
    respelled = pd.DataFrame(masses, POOL.index, ["w_1", "w_2", "w_3"])
    respelled = respelled.assign(smiles_1="OCCC", smiles_2="OCC", smiles_3="OC")
    twice = pd.concat([respelled, respelled])
    with pytest.warns(NoBlendWarning, match="only 160 could be chosen"):
        chosen = suggest_experiments(model, twice, "maximize", n=171, measured=POOL.drop(FIRST)[:1])
    assert set(chosen.index) == set(POOL.drop(FIRST).index[1:])


def test_a_measured_blend_is_new_under_other_conditions():
    X = POOL.loc[FIRST].assign(temperature_K=[300, 320] * 5, mixer=["a"] * 5 + ["b"] * 5)
    model = MixtureRegressor(conditions=["mixer"]).fit(X, HEIGHT[FIRST])
    rows = X.iloc[[0, 0, 0]].drop(columns="temperature_K").reset_index(drop=True)
    rows = rows.assign(temperature_C=[26.85, 46.85, 26.85], mixer=["a", "a", "b"])
    with pytest.warns(NoBlendWarning):
        assert set(suggest_experiments(model, rows, "maximize", n=3).index) == {1, 2}


def test_a_batch_is_varied_however_fine_the_grid():
    space = BlendSpace({"A": None, "B": None}, step=0.001)
    chosen = suggest_experiments(Law("-20 * (A - 0.4) ** 2"), space, "maximize", n=4)["w_1"]
    assert chosen[0] == 0.4 and pdist(chosen.to_numpy()[:, None]).min() > 0.03


def test_a_batch_for_the_lowest_cost_is_more_than_one_recipe_shifted_a_little():
    models = {"gloss": Law("60 * A + 45 * B + 20 * C + 60 * D")}
    bounds = dict.fromkeys("ABCDF", (0, 0.15))
    space = BlendSpace(
        INGREDIENTS, n_components=3, step=0.005, bounds=bounds, balance="E", prices=PRICES
    )
    goal = {"gloss": (8, None), "cost": "minimize"}
    chosen = suggest_experiments(models, space, goal, n=4)
    assert pdist(wide(chosen)[NAMES], "chebyshev").min() > 3.5 * space.step
    assert chosen["chance"].min() > 0.05
    assert len(chosen.filter(like="compound_").drop_duplicates()) > 1


def test_doubt_is_worth_something():
    law = Law("1 - 0.2 * A", half_width="0.1 + 2 * (A > 0.92)")
    assert suggest_experiments(law, TWO, "maximize", n=1)["w_1"][0] == 0.95


def test_a_specification_and_a_cost_both_count():
    models = {"gloss": Law("10 * A"), "stable": ChanceLaw("0.95 - 0.9 * (A > 0.72)")}
    goal = {"gloss": (5, None), "stable": True}
    assert suggest_experiments(models, TWO, goal, n=1)["w_1"][0] == 0.7
    space = BlendSpace({"A": None, "B": None}, prices={"A": 2, "B": 1})
    cheap = suggest_experiments(models, space, goal | {"cost": "minimize"}, n=1)
    assert 0.4 <= cheap["w_1"][0] <= 0.5
    capped = suggest_experiments(models, space, goal, at_most={"cost": 1.6}, n=3)
    assert capped["cost"].max() == 1.6


def test_a_goal_far_beyond_every_candidate_is_called_out_of_reach(model):
    with pytest.warns(NoBlendWarning, match="out of reach: no candidate has more than 0.1 %"):
        assert len(suggest_experiments(model, POOL, "maximize", n=2, at_least=1000)) == 2
    with pytest.warns(NoBlendWarning, match="out of reach"):
        assert "out of reach" in suggest_experiments(Law("A"), TWO, (9, None), n=1).attrs["summary"]


def test_two_goals_take_turns():
    models = {"gloss": Law("10 * A"), "grip": Law("10 * (1 - A ** 2)")}
    chosen = suggest_experiments(models, TWO, {"gloss": "maximize", "grip": "maximize"}, n=3)["w_1"]
    assert chosen[2] < chosen[0] < chosen[1]


def test_a_large_space_is_searched():
    space = BlendSpace(INGREDIENTS, n_components=4, step=0.005, balance="F", prices=PRICES)
    rows = wide(suggest_experiments(Law("40 * A * B", "0.1 + 0 * A"), space, "maximize", n=3))
    assert rows.eval("A * B")[0] > 0.23 and rows["F"].all()


def test_a_classifier_aims_at_its_class():
    rows = POOL.iloc[::6]
    model = MixtureClassifier().fit(rows, np.where(rows["x_1"] > 0.4, "clear", "cloudy"))
    chosen = suggest_experiments(model, POOL, "Clear", n=4)
    assert (chosen["x_1"] > 0.4).all() and not chosen.index.isin(rows.index).any()


@pytest.mark.parametrize("kind", [pl.from_pandas, lambda X: X.to_numpy().tolist()])
def test_other_tables_are_indexed_by_position(model, kind):
    X = POOL[[*SOLVENTS, "x_1", "x_2", "x_3"]].reset_index(drop=True)
    expected = suggest_experiments(model, X, "maximize", n=3).index
    assert suggest_experiments(model, kind(X), "maximize", n=3).index.tolist() == list(expected)


def test_a_model_must_know_its_doubt_and_its_rows():
    traits = pd.DataFrame({"size": [1.0, 2, 3]}, index=list(SOLVENTS.values()))
    X, y = POOL.loc[FIRST], HEIGHT[FIRST]
    sure, unsure = (
        make_pipeline(MixingRuleTransformer(descriptors=traits), own).fit(X, y)
        for own in (LinearRegression(), BayesianRidge())
    )
    with pytest.raises(ValueError, match="does not remember its training rows"):
        suggest_experiments(unsure, POOL, "maximize", n=1)
    with pytest.raises(ValueError, match="cannot say how sure it is"):
        suggest_experiments(sure, POOL, "maximize", n=1, measured=X)
    assert (
        len(
            suggest_experiments(unsure, POOL, "maximize", n=2, measured=X).drop(
                FIRST, errors="ignore"
            )
        )
        == 2
    )


def test_a_first_design_leaves_smaller_gaps_than_chance_does():
    def largest_gap(rows):
        return cdist(SHARES, rows).min(axis=1).max()

    rng = np.random.default_rng(0)
    by_chance = [largest_gap(rng.choice(SHARES, 10, replace=False)) for _ in range(100)]
    assert largest_gap(POOL.loc[FIRST, ["x_1", "x_2", "x_3"]]) < np.quantile(by_chance, 0.05)


@settings(max_examples=4)
@given(st.integers(0, 99))
def test_a_first_design_keeps_its_bounds_and_tries_everything(seed):
    space = BlendSpace(
        INGREDIENTS,
        n_components=3,
        step=0.002,
        balance="F",
        bounds={tuple("ABCDE"): (0.1, 0.3)},
        conditions={"mixer": ["a", "b", "c"], "age": (1, 21)},
    )
    rows = wide(suggest_experiments(None, space, n=12, random_state=seed))
    assert_allclose(rows[NAMES].sum(axis=1), 1)
    assert rows["F"].between(0.7, 0.9).all() and ((rows[NAMES] > 0).sum() >= 2).all()
    assert rows["mixer"].value_counts().tolist() == [4, 4, 4] and np.ptp(rows["age"]) >= 18
