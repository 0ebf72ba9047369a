import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from sklearn.base import clone, is_classifier

from skmix import (
    ApplicabilityDomain,
    BlendingRuleRegressor,
    MixtureRegressor,
    MultiTargetModel,
    load_model,
    save_model,
    validate_targets,
)

COST = {"Soap A": 10.0, "Soap B": 4.0, "Gum": 30.0, "Oil": 1.0, "Wax": 7.0}


@pytest.fixture(scope="module")
def data():
    """Cost is linear; only blends with little of the first ingredient are stable, and measured."""
    rng = np.random.default_rng(0)
    pairs = [rng.choice(list(COST), 2, replace=False) for _ in range(60)]
    X = pd.DataFrame(pairs, columns=["name_1", "name_2"], index=np.arange(60) * 10)
    X["w_1"] = rng.uniform(0.1, 0.9, len(X))
    X["w_2"] = 1 - X["w_1"]
    cost = X["name_1"].map(COST) * X["w_1"] + X["name_2"].map(COST) * X["w_2"]
    return X, pd.DataFrame({"stable": cost < 12, "cost": cost.where(cost < 12)})


@pytest.fixture(scope="module")
def model(data):
    return MultiTargetModel().fit(*data)


def test_each_target_is_fitted_on_the_rows_that_have_it(data, model):
    X, Y = data
    has_cost = Y["cost"].notna()
    alone = ApplicabilityDomain(MixtureRegressor(), coverage=0.9)
    alone.fit(X[has_cost], Y["cost"][has_cost])
    assessed = model.assess(X)
    assert assessed.index.equals(X.index)
    assert_allclose(assessed["cost_upper"], alone.assess(X)["upper"])
    assert_allclose(assessed["cost_prediction"][has_cost], Y["cost"][has_cost], atol=0.1)
    assert (assessed["stable_prediction"] == Y["stable"]).mean() > 0.9
    assert model.predict(X).shape == (60, 2)


@pytest.mark.parametrize(
    ("values", "holds_classes"),
    [
        ([True, False, None], True),
        (["low", "high", None], True),
        ([0.0, 1.0, np.nan], True),
        ([0.0, 2.0, np.nan], False),
        (np.array([3, 2.5, None], dtype=object), False),
    ],
)
def test_classes_are_told_from_numbers(data, values, holds_classes):
    model = MultiTargetModel(coverage=None).fit(data[0][:30], {"result": list(values) * 10})
    assert is_classifier(model.estimators_["result"]) == holds_classes
    assert (model.targets_["result"].kind == "class") == holds_classes


def test_a_given_estimator_serves_its_target_and_is_not_fitted_itself():
    X = [["C", "CCC", k / 10, 1 - k / 10] for k in range(1, 10)]
    rule = BlendingRuleRegressor("linear", pure_values={"C": 5.0, "CCC": 2.0})
    model = MultiTargetModel({"limit": rule}, coverage=None).fit(X, {"limit": range(9)})
    assert_allclose(model.predict([["C", "CCC", 0.5, 0.5]]), [[3.5]])
    assert not hasattr(rule, "schema_")


@pytest.mark.parametrize(
    ("estimators", "y", "message"),
    [
        (None, np.ones((60, 2)), "a named column for each target"),
        (None, {"cost": [1.0] * 59}, "'cost' must have one entry for each of the 60 rows"),
        (None, {"cost": [None] * 60}, "'cost' has no value in any row"),
        (None, pd.DataFrame(np.ones((60, 2)), columns=["a", "a"]), "more than one column 'a'"),
        ({"Cost": MixtureRegressor()}, {"cost": range(60)}, "'Cost' is no target. y has 'cost'"),
        (None, {"ok": ["yes"] * 59 + ["no"]}, "Target 'ok': .*'no'"),
    ],
)
def test_mistakes_are_named(data, estimators, y, message):
    with pytest.raises(ValueError, match=message):
        MultiTargetModel(estimators).fit(data[0], y)


def test_one_file_holds_all_targets(data, model, tmp_path):
    save_model(model, tmp_path / "both.skmix")
    loaded = load_model(tmp_path / "both.skmix")
    assert loaded.targets_ == model.targets_
    assert loaded.assess(data[0]).equals(model.assess(data[0]))
    assert_array_equal(clone(loaded).fit(*data).predict(data[0]), model.predict(data[0]))


def test_targets_share_their_folds_and_hold_out(data):
    results = validate_targets(MultiTargetModel(), *data, test="points", n_splits=3)

    def in_x(result, rows):
        return rows.assign(row=np.array(result.labels.rows)[rows["row"]])

    stable, cost = (in_x(own, own.predictions) for own in results.values())
    both = cost.merge(stable, on=["split", "row"])
    assert len(both) == cost["split"].isin(stable["split"]).sum() > 0
    for _, rows in both.groupby("split"):
        assert rows.groupby("fold_x")["fold_y"].nunique().eq(1).all()
    stable, cost = (set(in_x(own, own.hold_out.rows)["row"]) for own in results.values())
    assert cost == stable & set(np.flatnonzero(data[1]["cost"].notna()))


def test_numbers_that_were_read_as_text_do_not_become_classes(data):
    X, Y = data[0][:20], data[1][:20]
    texts = Y["cost"].round(1).astype(str).where(Y["stable"], "")
    model = MultiTargetModel(coverage=None).fit(X, {"cost": texts})
    assert_allclose(model.predict(X)[Y["stable"], 0], Y["cost"].dropna(), atol=0.3)
    with pytest.raises(ValueError, match=r"Target 'cost': Row 3.*>12"):
        MultiTargetModel().fit(X, {"cost": ["5", "7", "8", ">12"] * 5})
