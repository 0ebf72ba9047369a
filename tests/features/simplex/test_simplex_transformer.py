"""The transformer as an estimator: its contract, its options and its refusals."""

import pickle

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from sklearn.base import clone
from sklearn.compose import ColumnTransformer
from sklearn.exceptions import NotFittedError
from sklearn.linear_model import Ridge
from sklearn.model_selection import GridSearchCV
from sklearn.pipeline import make_pipeline

from skmix import GAMLRRegressor, load_model, save_model
from skmix.compounds import clear_cache
from skmix.features import SimplexTransformer
from skmix.features.simplex import _counting, _output
from skmix.splitters import MixturesOut
from tests.support import ALCOHOLS, SOLVENTS, as_frame, blends, heavy_atoms, run_mixture_checks


def test_scikit_learn_checks():
    run_mixture_checks(SimplexTransformer())


def test_sparse_output_equals_dense_with_conditions_last(frame):
    X = frame(blends().assign(speed=2.0, temperature=np.arange(45.0)).to_dict("list"))
    transformer = SimplexTransformer(conditions=["speed"])
    dense = transformer.fit_transform(X)
    sparse = clone(transformer).set_params(sparse_output=True).fit(X).transform(X)
    assert_array_equal(sparse.toarray(), dense)
    assert sparse.has_canonical_format and sparse.data.all() and sparse.indices.dtype == np.int32
    assert transformer.get_feature_names_out()[-2:].tolist() == ["speed", "temperature"]
    assert_array_equal(dense[:, -2:], [[2, k] for k in range(45)])


@pytest.mark.parametrize("columns", [[0, 40, -1], [70, 3, 3], [-1], [], slice(5, 9)])
def test_a_few_columns_equal_those_of_the_whole(columns):
    transformer = SimplexTransformer(min_frequency=6, sparse_output=True)
    transformer.fit(blends().assign(temperature=300))
    X = blends(SOLVENTS).assign(temperature=310)
    whole = transformer.transform(X).toarray()
    assert_allclose(transformer.transform_columns(X, columns), whole[:, columns])


@pytest.mark.parametrize(("min_frequency", "n_rows"), [(10, 10), (0.2, 9), (0.21, 10)])
def test_min_frequency_counts_rows(min_frequency, n_rows):
    X = blends()
    whole = SimplexTransformer().set_output(transform="pandas").fit_transform(X)
    transformer = SimplexTransformer(min_frequency=min_frequency).set_output(transform="pandas")
    common = whole.loc[:, (whole > 0).sum() >= n_rows]
    assert 0 < common.shape[1] < whole.shape[1]
    pd.testing.assert_frame_equal(transformer.fit_transform(X), common)


def test_compounds_without_simplexes_give_zeros():
    transformer = SimplexTransformer().fit(blends())
    for smiles in ("O", "[H][H]", "CCO"):
        assert not transformer.transform([[smiles, 1.0]]).any()


def test_column_transformer_keeps_rows_and_index():
    X = blends().iloc[[20, 3, 44]].set_axis([7, 3, 3])
    both = ColumnTransformer([("simplex", SimplexTransformer(), list(X))])
    result = both.set_output(transform="pandas").fit_transform(X.assign(other=1))
    assert result.index.tolist() == [7, 3, 3]
    assert_array_equal(result, SimplexTransformer().fit_transform(X))


def test_a_search_learns_a_known_law_and_counts_each_compound_once(monkeypatch):
    counted, count = [], _counting._count
    monkeypatch.setattr(
        _counting, "_count", lambda batch, options: counted.extend(batch) or count(batch, options)
    )
    clear_cache()
    X = blends(SOLVENTS)
    pipe = make_pipeline(SimplexTransformer(min_atoms=1, sparse_output=True), Ridge(1e-3))
    grid = {"simplextransformer__mixture_rule": ["none", "product"]}
    search = GridSearchCV(pipe, grid, cv=MixturesOut(3)).fit(X, heavy_atoms(X))
    assert search.best_score_ > 0.99
    assert len(counted) == len(SOLVENTS)


def test_options_take_effect_at_the_next_fit_and_survive_pickling():
    X, options = blends(), {"hydrogens": True, "bin_edges": {"LOGP": [0.0]}}
    transformer = SimplexTransformer()
    before = transformer.fit_transform(X)
    transformer.set_params(**options)
    assert_array_equal(pickle.loads(pickle.dumps(transformer)).transform(X), before)
    assert_array_equal(transformer.fit_transform(X), SimplexTransformer(**options).fit_transform(X))


@pytest.mark.parametrize(
    ("library", "name"), [("lightgbm", "LGBMRegressor"), ("xgboost", "XGBRegressor")]
)
@pytest.mark.parametrize("output", ["pandas", "sparse"])
def test_boosted_trees_take_the_output(library, name, output):
    X = blends([*SOLVENTS, "CCC#N"])
    transformer = SimplexTransformer("elm", safe_names=True, sparse_output=output == "sparse")
    if output == "pandas":
        transformer.set_output(transform="pandas")
    trees = getattr(pytest.importorskip(library), name)(n_estimators=40, n_jobs=1, verbosity=0)
    assert make_pipeline(transformer, trees).fit(X, heavy_atoms(X)).score(X, heavy_atoms(X)) > 0.8
    assert "|S|n|||4|||elm|C~C~C~C" in transformer.get_feature_names_out()


@pytest.mark.parametrize("sparse_output", [False, True])
def test_ga_mlr_finds_a_simplex_and_keeps_it_in_a_model_file(tmp_path, sparse_output):
    X, new = blends(SOLVENTS), [["CCC(C)=O", "CCCCO", 0.4]]
    # Only acetone has C-C(-C)=O here, and so has butanone, once.
    y = 1 + 5 * sum((X[f"smiles_{k}"] == "CC(C)=O") * X[f"x_{k}"] for k in (1, 2))
    model = GAMLRRegressor(SimplexTransformer("elm", sparse_output=sparse_output)).fit(X, y)
    save_model(model, tmp_path / "model.skmix")
    assert load_model(tmp_path / "model.skmix").predict(new) == pytest.approx([3])


def test_homologues_and_new_pairs_are_not_outside():
    X = blends(SOLVENTS)
    is_held_out = (X["smiles_1"] == "CCO") & (X["smiles_2"] == "Cc1ccccc1")
    transformer = SimplexTransformer(min_frequency=0.5).fit(X[~is_held_out])
    assert not transformer.outside_reasons(X).any()
    assert not transformer.outside_reasons(blends(["CCCCCCO", "CCCCCCC", "CCO"], pure=True)).any()


def test_the_share_of_unseen_simplexes_is_reported():
    transformer = SimplexTransformer("elm").fit([["CCCCC", 1.0]])
    # Of chloropentane's 12 simplexes, the 5 without chlorine are pentane's.
    assert transformer.outside_reasons([["CCCCCCl", 1.0], ["CCCCCC", 1.0]]).tolist() == [
        "58 % of its simplexes (elm labels) were not seen in training",
        "",
    ]


def test_small_and_undefined_compounds_are_never_a_silent_zero():
    X = [["ClCCl", None, 1.0, 0.0], ["C[Se]C", "CCCCO", 0.001, 0.999], ["CCO", None, 1.0, 0.0]]
    small, undefined, known = SimplexTransformer().fit(blends(ALCOHOLS)).outside_reasons(X)
    assert "of its fragments" in small
    assert (undefined, known) == ("C[Se]C has no value for CHARGE", "")
    assert SimplexTransformer().fit(X).outside_reasons(X).tolist() == ["", "", ""]


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"labelings": "charge"}, "labelings must be one or more of"),
        ({"labelings": []}, "labelings must be one or more of"),
        ({"max_atoms": 7}, "max_atoms must be an integer from 1 to 6"),
        ({"max_atoms": 3}, r"min_atoms must be an integer from 1 to 3 \(max_atoms\)"),
        ({"min_components": 3}, "min_components must be"),
        ({"hydrogens": "no"}, "hydrogens must be True or False"),
        ({"mixture_rule": None}, "mixture_rule must be one of"),
        ({"self_association": True}, "need mixture_rule='product'"),
        ({"max_mix_components": 3}, "need mixture_rule='product'"),
        ({"bin_edges": {"HB": [0]}}, "bin_edges must map"),
        ({"bin_edges": {"LOGP": [1, 0]}}, "rising order"),
        ({"bin_edges": {"LOGP": [np.nan]}}, "finite numbers"),
        ({"min_frequency": 0}, "min_frequency must be"),
        ({"min_frequency": 100}, "Lower min_frequency"),
    ],
)
def test_bad_options_are_named_and_leave_it_unfitted(options, message):
    transformer = SimplexTransformer(**options)
    with pytest.raises(ValueError, match=message):
        transformer.fit(blends())
    with pytest.raises(NotFittedError):
        transformer.transform(blends())


@pytest.mark.parametrize(
    ("options", "row", "message"),
    [
        ({"max_components": 4}, [("C" * 200, 1)], "too many fragments.*max_components=2"),
        ({"max_components": 3, "max_atoms": 6}, [("C" * 80, 1)], "to be listed.*max_components=2"),
        (
            {"max_components": 3, "min_components": 3, "min_atoms": 2, "max_atoms": 2},
            [("CCC", 1)],
            "No row has",
        ),
        ({"max_atoms": 6, "hydrogens": True}, [("C" * 500, 1)], "too many fragments.*hydrogens"),
        ({}, [("Cl[Mo]$[Mo]Cl", 1)], "a bond that simplexes have no name for"),
        ({}, [("C", 0.5), ("CC", 0.5)], "set hydrogens=True"),
        (
            {"mixture_rule": "product", "max_mix_components": 3},
            [("C" * n + "O", 0.01) for n in range(1, 101)],
            "Set max_mix_components=2",
        ),
    ],
)
def test_what_cannot_be_counted_is_refused(options, row, message):
    with pytest.raises(ValueError, match=message):
        SimplexTransformer(**options).fit(as_frame([row] * 70))


def test_the_largest_molecule_is_counted_with_the_default_options():
    values = (
        SimplexTransformer("elm").set_output(transform="pandas").fit_transform([["C" * 500, 1]])
    )
    assert values.loc[0, "|S|n|||4|||elm|C-C-C-C"] == 497
    assert values.loc[0, "|S|n|||4|||elm|C-C.C-C"] == 497 * 496 / 2


def test_a_matrix_past_the_limit_is_refused(monkeypatch):
    monkeypatch.setattr(_output, "MAX_DENSE_VALUES", 1000)
    with pytest.raises(ValueError, match="sparse_output=True"):
        SimplexTransformer().fit_transform(blends())
    transformer = SimplexTransformer(sparse_output=True)
    n_values = transformer.fit_transform(blends()).nnz
    monkeypatch.setattr(_output, "_FEW_VALUES", 0)
    monkeypatch.setattr(_output, "MAX_SPARSE_VALUES", 1.1 * n_values)
    assert transformer.transform(blends()).nnz == n_values
    monkeypatch.setattr(_output, "MAX_SPARSE_VALUES", 0.9 * n_values)
    with pytest.raises(ValueError, match="fewer rows at a time"):
        transformer.transform(blends())
