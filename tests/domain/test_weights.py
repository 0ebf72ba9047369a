"""A row with the weight 0 changes nothing: each result is that of the table without the row."""

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose
from pandas.testing import assert_frame_equal
from sklearn import config_context
from sklearn.compose import TransformedTargetRegressor
from sklearn.dummy import DummyRegressor
from sklearn.linear_model import LinearRegression, Ridge
from sklearn.model_selection import GridSearchCV
from sklearn.pipeline import Pipeline
from sklearn.preprocessing import StandardScaler

from skmix import (
    ApplicabilityDomain,
    MixingRuleTransformer,
    MixtureClassifier,
    MixtureRegressor,
    MultiTargetModel,
    out_of_fold_predict,
    validate,
    validate_targets,
    write_report,
    y_randomization,
)
from skmix._utils.errors import InputError
from tests.support import ALCOHOLS, blends, heavy_atoms

X = blends([*ALCOHOLS[:5], "O"], pure=True)
HAS_WATER = (X[["smiles_1", "smiles_2"]] == "O").any(axis=1).to_numpy()
IS_KEPT = ~HAS_WATER & (np.arange(len(X)) % 6 != 5)
WEIGHTS = IS_KEPT * (1.0 + np.arange(len(X)) % 2)
Y = np.where(IS_KEPT, heavy_atoms(X) + np.random.default_rng(0).normal(0, 0.1, len(X)), -999)


def pipeline(model=None, scaler=None):
    steps = {"mix": MixingRuleTransformer(), "scale": scaler or StandardScaler()}
    return Pipeline([*steps.items(), ("model", model or Ridge())])


def assert_left_out(estimator, name, y=Y):
    domain = ApplicabilityDomain(estimator, coverage=0.7, n_splits=2)
    expected = domain.fit(X[IS_KEPT], y[IS_KEPT], **{name: WEIGHTS[IS_KEPT]}).assess(X, y)
    found = domain.fit(X, y, **{name: WEIGHTS}).assess(X, y)
    assert_frame_equal(found, expected)
    assert (found["novelty"][HAS_WATER] == "new_compound").all()


@pytest.mark.parametrize(
    ("estimator", "name"),
    [
        (MixtureRegressor(handbook=False), "sample_weight"),
        (pipeline(), "model__sample_weight"),
        (Pipeline([("inner", pipeline())]), "inner__model__sample_weight"),
        (GridSearchCV(pipeline(), {"model__alpha": [1]}, cv=2), "model__sample_weight"),
        (TransformedTargetRegressor(pipeline()), "model__sample_weight"),
    ],
)
def test_the_domain_leaves_the_rows_out(estimator, name):
    assert_left_out(estimator, name)


def test_a_class_of_such_rows_alone_is_no_class():
    y = np.where(IS_KEPT, np.where(Y > 4, "heavy", "light"), "spilt")
    assert_left_out(MixtureClassifier(), "sample_weight", y)


@pytest.mark.parametrize(("asked", "name"), [(True, "sample_weight"), ("trust", "trust")])
def test_routed_weights_leave_the_rows_out(asked, name):
    with config_context(enable_metadata_routing=True):
        scaler = StandardScaler().set_fit_request(sample_weight=False)
        assert_left_out(pipeline(Ridge().set_fit_request(sample_weight=asked), scaler), name)


def test_the_weights_of_a_scaler_leave_no_row_out():
    domain = ApplicabilityDomain(pipeline(), n_splits=2)
    assert len(domain.fit(X, Y, scale__sample_weight=WEIGHTS).training_) == len(X)
    with config_context(enable_metadata_routing=True):
        scaler = StandardScaler().set_fit_request(sample_weight=True)
        domain.estimator = pipeline(Ridge().set_fit_request(sample_weight=False), scaler)
        assert len(domain.fit(X, Y, sample_weight=WEIGHTS).training_) == len(X)


def test_plain_numbers_are_judged_by_the_rows_with_a_weight():
    numbers, y = [[1], [2], [3], [100]], [1, 2, 3, 0]
    domain = ApplicabilityDomain(LinearRegression()).fit(numbers, y, sample_weight=[1, 1, 1, 0])
    assert_allclose(domain.leverage([[2], [100]]), [1 / 3, 1 / 3 + 98**2 / 2])


def test_a_faulty_weight_is_named_by_its_row_in_the_whole_table():
    with pytest.raises(InputError, match="Row 2, sample_weight: found -1"):
        ApplicabilityDomain(Ridge()).fit([[1], [2], [3]], [1, 2, 3], sample_weight=[0, 1, -1])


def test_a_study_keeps_the_positions_of_the_other_rows(tmp_path):
    def study(rows):
        params = {"model__sample_weight": WEIGHTS[rows]}
        options = {"test": (X.index % 4 == 1)[rows], "n_splits": 2, "n_permutations": 2}
        return validate(pipeline(), X[rows], Y[rows], params=params, **options)

    found, expected, positions = study(slice(None)), study(IS_KEPT), np.flatnonzero(IS_KEPT)
    assert_frame_equal(found.scores, expected.scores)
    assert_frame_equal(found.assessed, expected.assessed.set_axis(pd.Index(positions, name="row")))
    assert found.predictions["row"].tolist() == positions[expected.predictions["row"]].tolist()
    assert_allclose(found.y_randomization.null_scores, expected.y_randomization.null_scores)
    assert found.y.tolist() == Y.tolist() and found.has_weight.tolist() == IS_KEPT.tolist()
    assert f"The study leaves out {sum(~IS_KEPT)} rows with the weight 0." in found.notes
    write_report(found, tmp_path / "report.html")
    assert f"<dd>{Y[IS_KEPT].min():.2f}"[:-1] in (tmp_path / "report.html").read_text("utf-8")


def test_each_target_has_its_own_weights():
    passes = np.where(IS_KEPT, Y > 4, -999)
    targets, weights = {"passes": passes, "size": heavy_atoms(X)}, {"sample_weight": WEIGHTS}
    model = MultiTargetModel({"size": pipeline()}, coverage=None)
    fitted = model.fit(X, targets, {"passes": weights}).estimators_
    assert fitted["passes"].classes_.tolist() == [0, 1]
    assert [len(own.training_) for own in fitted.values()] == [sum(IS_KEPT), len(X)]

    sizes, params = np.where(X.index < 3, np.nan, Y), {"model__sample_weight": WEIGHTS}
    result = validate_targets(model, X, {"size": sizes}, n_splits=2, params=params)["size"]
    labels = [result.labels.rows[row] for row in result.fitted["row"]]
    assert labels == np.flatnonzero(IS_KEPT & (X.index >= 3)).tolist()


def test_a_mixture_whose_rows_have_no_weight_is_new_to_a_fold():
    rows = [["CO", "O", 0.2, 0.8], ["CCO", "O", 0.5, 0.5], ["CO", "O", 0.6, 0.4]]
    params = {"sample_weight": [0, 1, 0]}
    found = out_of_fold_predict(
        DummyRegressor(), rows, [1, 2, 3], cv=[([0, 1], [2])], params=params
    )
    assert found[["row", "prediction", "novelty"]].to_numpy().tolist() == [[2, 2, "new_compound"]]


@pytest.mark.parametrize("cv", [None, [([0, 1, 2, 3], [4, 5, 6])]])
def test_a_value_without_weight_is_neither_shuffled_nor_scored(cv):
    numbers, y = np.arange(7)[:, None], np.array([0, -999, 2, 3, 4, -999, 6])
    params = {"sample_weight": y >= 0}
    options = {"n_permutations": 2, "cv": cv, "params": params, "random_state": 0}
    found = y_randomization(LinearRegression(), numbers, y, **options)
    assert found.score == pytest.approx(1)
