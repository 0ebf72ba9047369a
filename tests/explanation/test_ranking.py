import numpy as np
import pytest
from numpy.testing import assert_allclose

from skmix import MixtureRegressor
from skmix.explanation import rank_conditions, rank_ingredients, rank_pairs
from tests.explanation.laws import Chances, Law, powders
from tests.support import blends

THREE = ["CO", "CCO", "O"]
PURE = {"CO": 10.0, "CCO": 1.0, "O": 0.0}


def test_an_ingredient_is_taken_over_its_usual_range_while_the_rest_keep_their_ratios():
    X = [[*THREE, x, (1 - x) / 2, (1 - x) / 2] for x in (0.1, 0.3, 0.5)]
    ranking = rank_ingredients(Law(PURE).fit(), X, names={"CO": "methanol"})
    assert ranking.index[0] == "methanol"
    change = (0.5 - 0.1) * (10 - 0.5)  # the rest has the value 0.5
    assert_allclose(ranking.iloc[0], [3, 0.1, 0.5, change, change])
    assert ranking.loc["O", "effect"] == pytest.approx(-ranking.loc["O", "size"])


@pytest.mark.parametrize(("pure", "low"), [(False, 0.2), (True, 0)])
def test_an_ingredient_is_left_out_only_if_x_has_blends_of_fewer_components(pure, low):
    ranking = rank_ingredients(Law(PURE).fit(), blends(THREE, pure=pure))
    assert_allclose(ranking["low"], low)


def test_only_the_pair_with_a_term_of_its_own_departs_from_linear_blending():
    X = blends(THREE, fractions=(0.2, 0.8))
    ranking = rank_pairs(Law(PURE, {("CO", "O"): -5}).fit(), X)
    assert ranking.index[0] == ("CO", "O")
    assert_allclose(ranking["effect"], [-5 * 0.6**2 / 4, 0, 0], atol=1e-12)


def test_on_the_log_scale_a_change_is_a_factor():
    X = [["CO", "O", x, 1 - x] for x in (0.1, 0.8)]
    ranking = rank_ingredients(Law(PURE).fit(), X, log=True)
    assert np.exp(ranking.loc["CO", "effect"]) == pytest.approx(8)


def test_each_class_has_a_column():
    X = [["CO", "O", x, 1 - x] for x in (0.1, 0.8)]
    row = rank_ingredients(Chances(["CO", "CCO"]).fit(), X).loc["CO"]
    assert_allclose(row[["probability_rest", "probability_CO", "probability_CCO"]], [-0.7, 0.7, 0])


@pytest.mark.parametrize("rank", [rank_ingredients, rank_pairs])
def test_nothing_is_ranked_where_nothing_varies(rank):
    assert rank(Law(PURE).fit(), [["CO", 1.0], ["O", 1.0]]).empty
    assert rank(Law(PURE).fit(), [["CO", "O", 0.5, 0.5]] * 2).empty


@pytest.mark.parametrize("rank", [rank_ingredients, rank_pairs])
def test_the_number_of_predictions_does_not_grow_with_the_table(rank):
    models = [Law({'"wax"': 1.0}, basis="mass").fit() for _ in range(2)]
    for model, n_rows in zip(models, (100, 5000), strict=True):
        rank(model, powders(n_rows)[0])
    assert models[0].n_predicted_ == models[1].n_predicted_


def test_a_number_is_taken_over_its_range_and_a_category_between_its_extremes():
    X, w = powders(36)
    X = X.assign(speed=[100, 200] * 18, mixer=["b", "c", "a"] * 12, fixed=1.0, smiles_dye="CO")
    y = w[:, 0] - X["speed"] / 50 + X["mixer"].map({"a": 1, "b": 5, "c": 0})
    ranking = rank_conditions(MixtureRegressor(conditions=["speed", "mixer", "fixed"]).fit(X, y), X)
    assert ranking[["low", "high"]].T.to_dict("list") == {"mixer": ["c", "b"], "speed": [100, 200]}
    assert_allclose(ranking["effect"], [5, -2], atol=0.05)
    assert rank_conditions(Law(PURE).fit(), blends(THREE)).empty
