import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from numpy.testing import assert_allclose

from skmix import BlendSpace, MultiTargetModel, design_blends
from skmix.design import NoBlendWarning
from skmix.plots import TradeOffDisplay
from tests.design.laws import INGREDIENTS, NAMES, PRICES, ChanceLaw, Law, every_blend, wide

GLOSS = "3 * A + 7.1 * B + 2.3 * C + 9.7 * D + 5.3 * F + 31 * A * C - 23 * B * D + 47 * C * E * F"
STABLE = "0.99 - 0.9 * A * A - 0.6 * E - 0.07 * B"
MODELS = {"gloss": Law(GLOSS, domain="D < 0.75"), "stable": ChanceLaw(STABLE)}
EVERY = every_blend([2, 3], 10).eval(f"gloss = {GLOSS}\nstable = {STABLE}").query("D < 0.75")
SPACE = BlendSpace(INGREDIENTS, n_components=(2, 3), step=0.1, prices=PRICES)


def chance_of_at_least(limit, prediction):
    """Student's t with 4 degrees, by its closed form, with 10 % beyond an end of the interval."""
    t = 1.5332063 * (prediction - limit) / 0.5
    return 0.5 + 3 / 8 * t / np.sqrt(1 + t**2 / 4) * (1 - t**2 / (1 + t**2 / 4) / 12)


def test_a_specification_is_ranked_by_the_chance_of_meeting_all_of_it():
    goal = {"gloss": (7, None), "stable": True}
    result = design_blends(MODELS, SPACE, goal, per_mixture=None, top=None)
    chance = chance_of_at_least(7, EVERY["gloss"]) * EVERY["stable"]
    assert_allclose(result["chance"], np.sort(chance[chance >= 0.5])[::-1], rtol=1e-6)


def test_a_blend_whose_interval_ends_on_the_limit_has_nine_chances_in_ten():
    result = design_blends(Law("10 * A"), {"A": None, "B": None}, "minimize", at_least=4.5)
    assert_allclose(result[["lower", "chance"]], [[4.5, 0.9]])
    surer = design_blends(
        Law("10 * A"), {"A": None, "B": None}, "minimize", at_least=4.5, min_chance=0.95
    )
    assert_allclose(surer["lower"], [5])


@pytest.mark.parametrize("exhaustive", [True, False])
@pytest.mark.parametrize(("min_chance", "needed"), [(None, 0.8), (0.6, 0.6)])
def test_the_cheapest_blends_that_meet_a_specification(exhaustive, min_chance, needed):
    goal = {"gloss": (6, None), "stable": "yes", "cost": "minimize"}
    result = design_blends(MODELS, SPACE, goal, min_chance=min_chance, exhaustive=exhaustive, top=5)
    fit = EVERY[chance_of_at_least(6, EVERY["gloss"]) * EVERY["stable"] >= needed]
    cheapest = fit.groupby([fit[name] > 0 for name in NAMES])["cost"].min()
    assert_allclose(result["cost"], cheapest.nsmallest(5))


def test_evolution_finds_the_best_of_a_grid_that_it_sees_little_of():
    options = {"n_components": 4, "step": 0.02, "at_most": {"cost": 3}, "prices": PRICES, "top": 3}
    goal = {"gloss": "maximize", "stable": True}
    listed = design_blends(MODELS, INGREDIENTS, goal, exhaustive=True, **options)
    for seed in range(2):
        found = design_blends(
            MODELS, INGREDIENTS, goal, exhaustive=False, random_state=seed, **options
        )
        pd.testing.assert_frame_equal(found, listed)
        assert "by evolution, of up to 276,360" in found.attrs["summary"]


def test_one_seed_gives_one_result_on_a_space_far_too_large_to_list():
    first, second = (
        design_blends(Law(GLOSS), INGREDIENTS, 6.0, n_components=5, step=0.001, top=1)
        for _ in range(2)
    )
    pd.testing.assert_frame_equal(first, second)
    assert first["prediction"][0] == pytest.approx(6, abs=1e-3)


@pytest.mark.parametrize("exhaustive", [True, False])
def test_a_trade_off_holds_the_blends_that_no_other_beats(exhaustive):
    goal = {"cost": "minimize", "gloss": "maximize"}
    front = design_blends(MODELS, SPACE, goal, top=None, exhaustive=exhaustive)
    cost, gloss = EVERY["cost"].to_numpy().round(9), EVERY["gloss"].to_numpy()
    is_beaten = ((cost[:, None] >= cost) & (gloss[:, None] < gloss)).any(axis=1)
    assert_allclose(front["cost"], np.unique(cost[~is_beaten]))
    short = design_blends(MODELS, SPACE, goal, top=4, exhaustive=exhaustive)
    assert len(short) == 4
    assert short["cost"].iloc[[0, -1]].tolist() == front["cost"].iloc[[0, -1]].tolist()


def test_a_trade_off_is_drawn_with_its_intervals():
    front = design_blends(MODELS, SPACE, {"A": "maximize", "gloss": "maximize"}, top=4)
    ax = TradeOffDisplay.from_blends(front).ax_
    assert (ax.get_xlabel(), ax.get_ylabel()) == ("fraction of A", "gloss")
    assert_allclose(ax.lines[0].get_xydata(), front[["fraction_of_A", "gloss_prediction"]])
    assert_allclose(np.array(ax.collections[0].get_segments())[:, 0, 1], front["gloss_lower"])
    with pytest.raises(ValueError, match="two goals"):
        TradeOffDisplay.from_blends(design_blends(MODELS, SPACE, {"gloss": "maximize"}))


@settings(max_examples=15)
@given(st.integers(0, 6), st.integers(1, 4), st.sets(st.sampled_from("ABCD"), min_size=2))
def test_bounds_on_a_group_and_a_balance_leave_the_blends_that_they_should(low, width, group):
    low, high = low / 10, (low + width) / 10
    options = {"bounds": {tuple(group): (low, high)}, "balance": "E", "per_mixture": None}
    result = design_blends(MODELS, SPACE, {"gloss": "maximize"}, top=None, **options)
    allowed = EVERY[EVERY[list(group)].sum(axis=1).between(low - 1e-9, high + 1e-9)].query("E > 0")
    assert_allclose(result["gloss_prediction"], np.sort(allowed["gloss"])[::-1])


def test_evolution_keeps_to_narrow_bounds():
    bounds = {("A", "B"): (0.1, 0.11), ("B", "C", "D"): (0.3, 0.31), "F": (0.02, 0.03)}
    options = {"n_components": 5, "step": 0.001, "balance": "E", "bounds": bounds, "top": 50}
    rows = wide(design_blends(Law(GLOSS), INGREDIENTS, "maximize", per_mixture=None, **options))
    assert len(rows) == 50 and ((rows[NAMES] > 0).sum(axis=1) == 5).all() and rows["E"].all()
    assert_allclose(rows[NAMES].sum(axis=1), 1)
    for names, (low, high) in bounds.items():
        assert rows[list(names)].sum(axis=1).between(low - 1e-9, high + 1e-9).all()


@pytest.mark.parametrize("exhaustive", [True, False])
def test_conditions_are_searched_with_the_amounts(exhaustive):
    law = Law("A - (age - 14) ** 2 + 5 * (mixer == 'fast')")
    conditions = {"age": (0, 20), "mixer": ["slow", "fast"]}
    best = design_blends(
        law, {"A": None, "B": None}, "maximize", conditions=conditions, exhaustive=exhaustive
    )
    assert best[["w_1", "age", "mixer"]].to_numpy().tolist() == [[0.95, 14, "fast"]]


def test_a_price_is_per_mass_whatever_the_basis():
    class Flat(Law):
        def assess(self, X):
            return pd.DataFrame({"prediction": np.zeros(len(X))})

    options = {"step": 0.5, "cautious": False, "in_domain": False}
    result = design_blends(Flat(""), ["O", "CCO"], 0, prices={"water": 0, "OCC": 2}, **options)
    assert_allclose(result["cost"], 2 * 46.069 / (46.069 + 18.015), rtol=1e-4)


def test_a_goal_that_cannot_be_met_says_how_near_a_blend_comes():
    chance = chance_of_at_least(10, EVERY["gloss"]) * EVERY["stable"]
    nearest = EVERY.loc[chance.idxmax()]
    message = (
        rf"cannot be met: .* gloss = {nearest['gloss']:.4g} .* {100 * chance.max():.0f} % in all"
    )
    with pytest.warns(NoBlendWarning, match=message):
        result = design_blends(MODELS, SPACE, {"gloss": (10, None), "stable": True}, min_chance=0.9)
    assert result.empty and "stable_prediction" in result


def test_a_goal_that_is_met_only_outside_the_domain_says_so():
    message = r"outside it 3 seem to \(in_domain=False\)"
    with pytest.warns(NoBlendWarning, match=message):
        design_blends(Law("10 * A", domain="A < 0.7"), {"A": None, "B": None}, at_least=7.9)


@pytest.mark.parametrize(
    ("goal", "options", "message"),
    [
        ("maximize", {}, "several targets, so goal must name one"),
        (None, {"at_least": 3}, "several targets, so at_least must name one"),
        ({"glos": "maximize"}, {}, r"'glos', which is no target \('gloss', 'stable'\)"),
        ({"A": (0, 0.5)}, {}, "Amounts are limited by bounds"),
        ({"stable": "maybe"}, {}, "No training row has 'maybe' as its stable"),
        ({"stable": []}, {}, "lists no class"),
        (None, {"at_least": {"stable": 1}}, "stable is a class"),
        ({"gloss": (5, 4)}, {}, "Nothing can be"),
        ({"gloss": 1, "cost": "minimize", "A": "maximize"}, {}, "A trade-off has two goals"),
        ({"chance": "maximize"}, {}, "no chance to maximize"),
        ({"stable": True}, {"min_chance": 80}, "min_chance must be"),
        ({"gloss": "maximize"}, {"min_chance": 0.8}, "needs a limit"),
        ({"cost": "minimize"}, {"prices": None}, "needs the price of each candidate"),
        ({"cost": "minimize"}, {"prices": {"A": 1}}, "needs a price, which may be 0, for B"),
        ({"stable": True}, {"bounds": {("A", "G"): (0, 1)}}, "'G', which is not among"),
    ],
)
def test_unclear_specifications_are_refused(goal, options, message):
    with pytest.raises(ValueError, match=message):
        design_blends(MODELS, INGREDIENTS, goal, **{"prices": PRICES} | options)


def test_a_search_starts_from_what_the_training_rows_look_like():
    soap, salt = np.random.default_rng(0).uniform([0.05, 0.01], [0.15, 0.05], (30, 2)).T
    X = pd.DataFrame(
        {"name_1": "Soap", "name_2": "Salt X", "name_3": None, "smiles_3": "O"}, range(30)
    )
    X = X.assign(smiles_1=None, smiles_2=None, w_1=soap, w_2=salt, w_3=1 - soap - salt)
    model = MultiTargetModel().fit(X, {"foam": 100 * soap + np.cos(np.arange(30)) / 9})
    result = design_blends(model, None, "maximize", per_mixture=None, top=None)
    amounts = result.filter(regex="^w_").to_numpy()
    assert amounts.shape[1] == 3 and amounts.all() and len(result) > 20
    assert amounts[result.filter(regex="^name_") == "soap"].max() == pytest.approx(0.15, abs=0.011)
