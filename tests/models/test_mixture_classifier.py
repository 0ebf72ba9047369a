"""MixtureClassifier on made-up laws, whose true probabilities are known."""

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from numpy.testing import assert_allclose
from scipy.integrate import quad
from scipy.special import ndtr
from scipy.stats import norm
from sklearn.metrics import log_loss, roc_auc_score

from skmix import (
    ApplicabilityDomain,
    MixtureClassifier,
    MixtureRegressor,
    load_model,
    save_model,
    validate,
)
from skmix._inspect import describe
from skmix._utils.errors import InputError, Refusal
from skmix.datasets import load_shampoo
from skmix.models.gaussian_process import _class_predictor, _probit
from tests.support import ALCOHOLS, SOLVENTS, as_frame, blends, heavy_atoms, mixture_rows, rewritten


def creams(n_rows, seed=0):
    """Oil, wax and water, and the probability that each recipe is stable."""
    w = np.random.default_rng(seed).dirichlet([2, 2, 2], n_rows)
    names = {"name_1": "Oil 40", "name_2": "Wax S", "name_3": "water", "smiles_3": "O"}
    X = pd.DataFrame(w, columns=["w_1", "w_2", "w_3"]).assign(**names)
    return X, ndtr(5 * (w[:, 0] - w[:, 1]))


def drawn(chances):
    return np.random.default_rng(1).random(len(chances)) < chances


@pytest.fixture(scope="module")
def by_size():
    X = blends(SOLVENTS, (0.3, 0.7))
    return MixtureClassifier().fit(X, np.where(heavy_atoms(X) > 4.5, "heavy", "light"))


def test_probabilities_are_close_to_the_true_ones():
    (X, chances), (new, true) = creams(300), creams(500, seed=1)
    found = MixtureClassifier().fit(X, drawn(chances)).predict_proba(new)
    assert np.abs(found[:, 1] - true).mean() < 0.05


def test_labels_that_are_noise_get_their_base_rate():
    X, new = creams(200)[0], creams(200, seed=1)[0]
    y = drawn(np.full(200, 0.2))
    assert_allclose(MixtureClassifier().fit(X, y).predict_proba(new)[:, 1], y.mean(), atol=0.1)


def test_each_of_three_classes_is_found_in_its_corner():
    X, _ = creams(120)
    shares = ["w_1", "w_2", "w_3"]
    model = MixtureClassifier().fit(X, X[shares].idxmax(axis=1))
    corners = X[:3].copy()
    corners[shares] = 0.15 + 0.55 * np.eye(3)
    assert model.predict(corners).tolist() == shares
    assert (np.diag(model.predict_proba(corners)) > 0.9).all()


@pytest.mark.parametrize("labels", [["no", "yes"], [False, True], [-1, 7], [0.0, 1.0]])
@pytest.mark.parametrize("container", [list, np.array, pd.Series, pd.Categorical])
def test_labels_come_back_as_they_were_given(labels, container, tmp_path):
    X, chances = creams(20)
    y = [labels[int(chance > 0.5)] for chance in chances]
    model = ApplicabilityDomain(MixtureClassifier(), n_splits=2).fit(X, container(y))
    save_model(model, tmp_path / "model.skmix")
    loaded, ends = load_model(tmp_path / "model.skmix"), X.iloc[chances.argsort()[[0, -1]]]
    for found in (loaded.classes_, loaded.predict(ends), loaded.assess(ends)["prediction"]):
        assert [(own, type(own)) for own in found.tolist()] == [(own, type(own)) for own in labels]
    pd.testing.assert_frame_equal(loaded.assess(X, y), model.assess(X, y))


@settings(max_examples=10, deadline=None, derandomize=True)
@given(rows=mixture_rows(), seed=st.integers(0, 99))
def test_spelling_slots_and_other_rows_change_nothing(by_size, rows, seed):
    found = by_size.predict_proba(as_frame(rows))
    assert_allclose(found.sum(axis=1), 1)
    assert_allclose(by_size.predict_proba(rewritten(rows, seed)), found, atol=1e-7)
    assert_allclose(by_size.predict_proba(as_frame(rows[:1])), found[:1], atol=1e-7)


def test_the_order_of_the_training_rows_changes_nothing():
    X, chances = creams(60)
    y = drawn(chances)
    one, other = (MixtureClassifier().fit(X[::k], y[::k]).predict_proba(X) for k in (1, -1))
    assert_allclose(one, other, atol=1e-7)


def test_the_unit_of_temperature_changes_nothing():
    X, celsius = creams(40)[0], np.linspace(1, 80, 40)
    y = drawn(ndtr((celsius - 40) / 15))
    tables = X.assign(temperature_degC=celsius), X.assign(temperature_K=celsius + 273.15)
    one, other = (MixtureClassifier().fit(own, y).predict_proba(own) for own in tables)
    assert_allclose(one, other, atol=1e-7)


def test_a_new_compound_is_judged_by_its_structure(by_size):
    X = [["CCCCCCC", "CCCCCO", 0.8, 0.2], ["CC=O", "CO", 0.5, 0.5]]
    assert by_size.predict(X).tolist() == ["heavy", "light"]
    assert not by_size.row_reasons(X).is_outside.any()


def trade_names(n_names=12):
    """Each additive makes its cream stable or not, and its name does not say which."""
    names = [f"Additive {k}" for k in range(n_names)]
    X = pd.DataFrame({"name_1": np.repeat(names, 8), "name_2": "Base"})
    X["w_1"] = np.tile(np.linspace(0.1, 0.2, 8), n_names)
    return X.assign(w_2=1 - X["w_1"]), np.repeat(np.arange(n_names) % 2 == 1, 8), names


def test_a_new_trade_name_gets_no_confident_answer_and_a_reason():
    X, y, _ = trade_names()
    model, new = MixtureClassifier().fit(X, y), X[:1].assign(name_1="Additive X")
    assert (model.predict_proba(X)[np.arange(len(y)), y.astype(int)] > 0.8).all()
    assert_allclose(model.predict_proba(new), 0.5, atol=0.1)
    assert "nothing to compare it by" in model.row_reasons(new).texts()[0]


def test_a_trace_of_a_new_compound_changes_nothing():
    X, y, _ = trade_names()
    model, rows = MixtureClassifier().fit(X, y), X[::8]
    found = model.predict_proba(rows.assign(name_3="Additive X", w_3=1e-9))
    assert_allclose(found, model.predict_proba(rows), atol=1e-4)


def test_a_new_additive_is_no_trace_where_additives_work_at_that_level():
    X, y, _ = trade_names()
    X = X.assign(w_1=X["w_1"] / 100, w_2=1 - X["w_1"] / 100)
    model, rows = MixtureClassifier().fit(X, y), X[:1]
    assert model.predict_proba(rows)[0, 0] > 0.8
    assert_allclose(model.predict_proba(rows.assign(name_3="Additive X", w_3=0.001)), 0.5, atol=0.2)


def test_a_table_of_properties_describes_a_new_trade_name():
    X, y, names = trade_names()
    hlb = pd.DataFrame({"HLB": 4 + 10 * (np.arange(12) % 2) + np.arange(12) / 6}, names)
    model = MixtureClassifier(descriptors=hlb).fit(X[16:], y[16:])
    assert (model.predict_proba(X[:16])[np.arange(16), y[:16].astype(int)] > 0.8).all()
    assert not model.row_reasons(X[:16]).is_outside.any()


def test_many_descriptors_share_one_length_scale():
    X = blends()
    plain, rich = (
        MixtureClassifier(descriptors=own).fit(X, heavy_atoms(X) > 4).predictor_.encoder
        for own in (None, "default")
    )
    assert len(rich.kept) > len(plain.kept) + 50 and rich.groups.max() == plain.groups.max() + 1


@pytest.mark.parametrize(
    ("column", "values"),
    [("mixer", ["paddle", "rotor"]), ("rpm", [50, 3000]), ("smiles_solute", ALCOHOLS[:2])],
)
def test_a_category_a_condition_or_a_solute_can_decide_the_class(column, values, tmp_path):
    X, y = creams(40)[0].assign(**{column: values * 20}), [False, True] * 20
    model = MixtureClassifier(conditions=None if "solute" in column else column).fit(X, y)
    save_model(model, tmp_path / "model.skmix")
    new = creams(2, seed=1)[0].assign(**{column: values})
    assert (np.diag(load_model(tmp_path / "model.skmix").predict_proba(new)) > 0.85).all()


def test_an_unseen_level_is_outside_the_domain():
    X = creams(40)[0].assign(mixer=["paddle", "rotor"] * 20)
    model = ApplicabilityDomain(MixtureClassifier(conditions="mixer")).fit(X, [0, 1] * 20)
    assessed = model.assess(X[:2].assign(mixer=["paddle", "whisk"]), [1, 1])
    assert assessed["in_domain"].tolist() == [True, False] and "mixer" in assessed["reason"][1]
    assert list(assessed)[:-1] == model.assessed_columns_


def test_weights_move_the_probability_and_zero_leaves_a_row_out():
    X, y = creams(1)[0].loc[[0] * 80], np.arange(80) % 2
    model = MixtureClassifier()
    assert model.fit(X, y, 1 + 2 * y).predict_proba(X)[0, 1] == pytest.approx(0.75, abs=0.07)
    X, chances = creams(50)
    y, is_kept = drawn(chances), np.arange(50) >= 10
    expected = model.fit(X[is_kept], y[is_kept]).predict_proba(X)
    assert_allclose(model.fit(X, y, 5 * is_kept).predict_proba(X), expected)


@pytest.mark.parametrize(
    ("y", "error", "message"),
    [
        (["ok"] * 30, Refusal, "only one class: 'ok' has 30 rows"),
        (["ok"] * 29 + ["split"], Refusal, "Too few rows.*'split' has 1 row"),
        (["ok", "split"] * 14 + ["ok", None], InputError, "Row 29.*class is missing"),
        (["ok", 1] * 15, InputError, "Row 1.*all text"),
        (np.arange(30) / 4, InputError, "Row 1.*needs a regressor"),
        (np.arange(30), InputError, "30 classes"),
    ],
)
def test_labels_that_cannot_be_learned_are_refused(y, error, message):
    with pytest.raises(error, match=message):
        MixtureClassifier().fit(creams(30)[0], y)


@pytest.mark.parametrize(
    ("label", "message"), [("gel", "'gel' has 1 row"), ("Ok ", "'Ok ', 'ok' differ only in spaces")]
)
def test_a_rare_or_misspelt_class_is_named(label, message):
    with pytest.warns(UserWarning, match=message):
        model = MixtureClassifier().fit(creams(21)[0], ["ok", "split"] * 10 + [label])
    assert model.classes_.tolist() == [label, "ok", "split"]


def test_rows_beyond_the_inducing_ones_count_as_in_the_exact_process(monkeypatch, tmp_path):
    (X, chances), new = creams(700), creams(200, seed=1)[0]
    y = drawn(chances)
    exact = MixtureClassifier().fit(X, y).predict_proba(new)
    monkeypatch.setattr(_class_predictor, "_MAX_INDUCING_ROWS", 150)
    monkeypatch.setattr(_class_predictor, "_ROWS_PER_BATCH", 70)
    save_model(MixtureClassifier().fit(X, y), tmp_path / "model.skmix")
    assert np.abs(load_model(tmp_path / "model.skmix").predict_proba(new) - exact).mean() < 0.02


def test_a_large_table_may_repeat_its_rows_and_have_a_rare_class(monkeypatch):
    monkeypatch.setattr(_class_predictor, "_MAX_INDUCING_ROWS", 150)
    X = creams(3)[0].loc[[0] * 1000 + [1] * 1000 + [2] * 10]
    y = ["a", "a", "a", "b"] * 250 + ["b"] * 1000 + ["c"] * 10
    found = MixtureClassifier().fit(X, y).predict_proba(X.drop_duplicates())
    assert_allclose(found[:2], [[0.75, 0.25, 0], [0, 1, 0]], atol=0.04)
    assert found[2].argmax() == 2


@pytest.mark.parametrize("sign", [-1.0, 1.0])
def test_a_site_gives_the_moments_of_the_exact_posterior(sign):
    mean, variance, one = 0.7, 2.5, np.ones(1)

    def moment(power):
        return quad(lambda f: f**power * norm.pdf(f, mean, variance**0.5) * ndtr(sign * f), -20, 20)

    total, first, second = (moment(power)[0] for power in range(3))
    data = _probit.Labelled(one[:, None], sign * one, one)
    value, noise = _probit._sites(data, mean * one, variance * one)
    precision = 1 / variance + 1 / noise
    assert_allclose((mean / variance + value / noise) / precision, first / total)
    assert_allclose(1 / precision, second / total - (first / total) ** 2)


def test_left_out_scores_are_those_of_a_process_without_the_rows():
    u = np.random.default_rng(0).normal(size=(12, 2))
    data = _probit.Labelled(u, np.sign(u[:, 0]), np.ones(12))
    kernel, solved = _probit.learn_kernel(data, np.arange(2))
    rest = _probit.Solved.of(kernel.matrix(u[3:], u[3:]), solved.values[3:], solved.noise[3:])
    expected = _probit.condition(kernel, u[3:], rest, []).scores(u[3:], u[:4] + 1)
    variance = kernel.offset + kernel.variance
    found = solved.scores_without(np.arange(3), kernel.matrix(u[:4] + 1, u), variance)
    assert_allclose(found, expected, rtol=1e-5)


def test_it_describes_itself_and_is_validated_on_all_three_splits(by_size):
    assert describe(by_size).name == "Gaussian process classifier"
    X = blends(SOLVENTS, (0.5,))
    result = validate(MixtureClassifier(), X, heavy_atoms(X) > 4.6, n_splits=2)
    assert len(result.n_folds) == 3
    assert (result.comparisons["model_log_loss"] < np.log(2)).all()


def test_it_tells_stable_shampoos_from_the_rest():
    X, y = load_shampoo(return_X_y=True, target="stable")
    is_test = X.index % 4 == 0
    found = MixtureClassifier().fit(X[~is_test], y[~is_test]).predict_proba(X[is_test])[:, 1]
    assert log_loss(y[is_test], found) < 0.46 and roc_auc_score(y[is_test], found) > 0.85


def test_a_regressor_that_is_given_classes_points_to_the_classifier():
    with pytest.raises(InputError, match=r"such as 'ok'.*use MixtureClassifier"):
        MixtureRegressor().fit(creams(4)[0], ["ok", "split"] * 2)
