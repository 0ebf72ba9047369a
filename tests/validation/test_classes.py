"""`validate` for classes and for skewed targets, and on folds that are given."""

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose
from scipy.stats import gmean
from sklearn import metrics
from sklearn.dummy import DummyClassifier, DummyRegressor
from sklearn.linear_model import LogisticRegression
from sklearn.pipeline import make_pipeline

from skmix import MixingRuleTransformer, out_of_fold_predict, validate, y_randomization
from skmix._utils.errors import InputError
from skmix.validation import Splits, _baselines

NAMES = list("ABCDEF")
SPLITS = ["points_out", "mixtures_out", "compounds_out"]


@pytest.fixture(autouse=True, scope="module")
def few_trees():
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(_baselines, "_N_TREES", 5)
        yield


def recipes(n_rows=90):
    rng = np.random.default_rng(0)
    pairs = np.array([rng.choice(NAMES, 2, replace=False) for _ in range(n_rows)])
    w = rng.uniform(0.1, 0.9, n_rows)
    X = pd.DataFrame({"name_1": pairs[:, 0], "name_2": pairs[:, 1], "w_1": w, "w_2": 1 - w})
    rank = np.searchsorted(NAMES, pairs)
    return X, w * rank[:, 0] + (1 - w) * rank[:, 1]


def logistic():
    each_its_own = pd.DataFrame(np.eye(6), NAMES, list("abcdef"))
    return make_pipeline(MixingRuleTransformer(descriptors=each_its_own), LogisticRegression(C=30))


@pytest.fixture(scope="module")
def result(few_trees):
    X, level = recipes()
    y = pd.Series(np.array(["gel", "paste", "thin"])[np.digitize(level, [1.8, 3.2])], name="Form")
    return validate(logistic(), X, y, test="points", n_splits=3, n_permutations=3)


@pytest.mark.parametrize("split", SPLITS)
def test_the_scores_of_classes_are_those_of_scikit_learn(result, split):
    rows = result.predictions.query("split == @split")
    y, predicted, p = rows["observed"], rows["prediction"], rows.filter(like="probability_")
    expected = {
        "n": len(rows),
        "log_loss": -np.log((p.to_numpy() * pd.get_dummies(y)).sum(axis=1).clip(1e-3)).mean(),
        "roc_auc": metrics.roc_auc_score(y, p, multi_class="ovr"),
        "accuracy": metrics.accuracy_score(y, predicted),
        "balanced_accuracy": metrics.balanced_accuracy_score(y, predicted),
    }
    assert_allclose(result.scores.loc[(split, "model"), list(expected)], list(expected.values()))
    assert_allclose(result.classes.confusion[split], metrics.confusion_matrix(y, predicted))
    guessed = result.scores.loc[(split, "base rate"), "log_loss"]
    assert guessed == pytest.approx(-np.log(rows["base_rate"]).mean())


def test_a_study_of_classes_has_its_own_loss_baselines_and_hold_out(result):
    assert (result.loss, result.is_skewed, result.target.kind) == ("log_loss", False, "class")
    assert list(result.scores.loc["points_out"].index) == ["model", "base rate", "extra trees"]
    assert list(result.comparisons) == ["n", "log_loss", "model_log_loss"]
    assert result.classes.counts.sum() + result.hold_out.statistics["n"] == 90
    assert result.hold_out.statistics["accuracy"] > 0.7
    assert result.y_randomization.score > 0.4 > 0.1 > result.y_randomization.mean
    assert "log_loss" in repr(result) and "<table" in result._repr_html_()
    assert "paste" in repr(result.classes) and "accuracy" in repr(result.hold_out)


@pytest.mark.parametrize("labels", [[False, True], [0, 1], ["no", "yes"]])
def test_calibration_error_of_a_guess_that_is_always_sure(labels):
    X, _ = recipes(20)
    y = np.array(labels)[[0] * 15 + [1] * 5]
    result = validate(DummyClassifier(strategy="most_frequent"), X, y, n_splits=2)
    assert result.classes.calibration_error["points_out"] == pytest.approx(0.25)
    assert result.classes.confusion["points_out"].to_numpy().tolist() == [[15, 0], [5, 0]]
    assert result.predictions["prediction"].tolist()[0] == labels[0]


def test_a_class_with_one_row_is_named_and_no_split_is_claimed():
    X, _ = recipes(20)
    result = validate(logistic(), X, ["ok"] * 19 + ["split"], n_splits=2)
    assert "'split' has 1 row" in " ".join(result.notes)
    assert "only one class" in result.unsupported["points_out"]


@pytest.mark.parametrize("option", [{"compare_rules": True}, {"pure_values": {"A": 1.0}}])
def test_options_for_values_are_refused_for_classes(option):
    X, level = recipes(20)
    with pytest.raises(InputError, match="the target is a class"):
        validate(logistic(), X, level > 2.5, **option)


def test_a_class_that_a_fold_lacks_gets_no_probability():
    X, y = [[0], [1], [2], [3]], ["a", "c", "c", "b"]
    rows = out_of_fold_predict(DummyClassifier(), X, y, cv=[([0, 1, 2], [3])])
    assert_allclose(rows.filter(like="probability_"), [[1 / 3, 0, 2 / 3]])


def test_guessing_the_frequencies_explains_none_of_the_log_loss():
    found = y_randomization(DummyClassifier(), [[0]] * 4, list("aaab"), n_permutations=2)
    assert found.score == pytest.approx(0)


def test_a_target_that_spans_decades_is_judged_by_relative_errors():
    X, level = recipes()
    result = validate(DummyRegressor(), X, 10**level, n_splits=3)
    rows = result.predictions.query("split == 'points_out'")
    scores = result.scores.loc["points_out", "relative_error"]
    assert result.is_skewed and result.loss == "relative_error"
    for name, column in [("model", "prediction"), ("training median", "training_median")]:
        factors = np.maximum(rows[column] / rows.observed, rows.observed / rows[column])
        assert scores[name] == pytest.approx(gmean(factors) - 1)
    assert scores["training median"] < scores["training mean"]
    assert scores["ridge"] < 0.01  # the logarithm is linear in the fractions


@pytest.mark.parametrize(
    "y",
    [
        pd.Series(np.linspace(0.01, 1, 30)),
        pd.Series(np.geomspace(1, 5, 30)),
        pd.Series(np.geomspace(1, 1000, 30) - 1),
        pd.Series(np.geomspace(1, 200, 30), name="Flash point (°C)"),
    ],
    ids=["even", "narrow", "with zero", "temperature"],
)
def test_other_targets_keep_absolute_errors(y):
    result = validate(DummyRegressor(), recipes(30)[0], y, n_splits=2)
    assert result.loss == "mae" and "relative_error" not in result.scores


def test_given_folds_are_the_ones_that_are_run():
    X, level = recipes(12)
    splits = Splits({"mixtures_out": [(np.arange(8), np.arange(8, 12))]})
    result = validate(DummyRegressor(), X, level, splits=splits)
    assert result.n_folds == {"mixtures_out": 1}
    assert_allclose(result.predictions["prediction"], [level[:8].mean()] * 4)


@pytest.mark.parametrize("test", [[11, 12], [7, 8]], ids=["beyond X", "also trained"])
def test_impossible_folds_are_refused(test):
    splits = Splits({"points_out": [(np.arange(8), np.array(test))]})
    with pytest.raises(InputError, match="no row on both sides"):
        validate(DummyRegressor(), *recipes(12), splits=splits)


def test_folds_follow_their_rows_into_a_smaller_table():
    folds = [(np.array([0, 1]), np.array([2, 3])), (np.array([0, 2, 3]), np.array([1]))]
    splits = Splits({"points_out": folds, "mixtures_out": folds[1:]})
    cut = splits.take(np.array([True, False, True, True]))
    assert [[list(side) for side in fold] for fold in cut.folds["points_out"]] == [[[0], [1, 2]]]
    assert list(cut.unsupported) == ["mixtures_out"]
