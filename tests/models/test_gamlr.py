import pickle

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from sklearn.linear_model import LinearRegression
from sklearn.model_selection import GridSearchCV, GroupKFold, KFold, cross_val_predict
from sklearn.pipeline import make_pipeline

from skmix import (
    DIRECT_RULES,
    CompoundsOut,
    GAMLRRegressor,
    GeneticSelector,
    MixingRuleTransformer,
    MixturesOut,
    RedundancyFilter,
    SimplexTransformer,
)
from tests.support import SOLVENTS, blends, heavy_atoms, run_mixture_checks

RNG = np.random.default_rng(0)
TABLE = pd.DataFrame(
    RNG.uniform(1, 2, (10, 5)) * [1e-6, 1, 1e6, 1, 1], index=SOLVENTS, columns=list("abcde")
)
X = blends(SOLVENTS)


def mixer(rule="fmol_sum"):
    return MixingRuleTransformer(rule, descriptors=TABLE)


def mixed(column, power=1):
    """Σ (x d)^power, by hand."""
    return sum((X[f"x_{k}"] * X[f"smiles_{k}"].map(TABLE[column])) ** power for k in (1, 2))


Y = (4 + 2e6 * mixed("a") - 3e-6 * mixed("c")).rename("lfl")
NOISY = Y + RNG.normal(0, 0.05, len(Y))


def test_scikit_learn_checks():
    run_mixture_checks(GAMLRRegressor())


def test_the_equation_is_in_the_descriptors_own_units():
    model = GAMLRRegressor(mixer()).fit(X, Y)
    assert model.equation_ == "lfl = 4 + 2e+06 fmol_sum__a - 3e-06 fmol_sum__c"
    assert_allclose(model.predict(X), Y)


def test_it_equals_the_pipeline_of_stock_parts():
    parts = make_pipeline(
        MixingRuleTransformer(),
        RedundancyFilter(),
        GeneticSelector(2, random_state=0),
        LinearRegression(),
    )
    whole = pickle.loads(pickle.dumps(GAMLRRegressor(n_features_to_select=2).fit(X, NOISY)))
    assert_allclose(whole.predict(X), parts.fit(X, NOISY).predict(X))


def test_of_several_featurizers_the_one_behind_the_data_is_chosen():
    y = 1 + mixed("b", power=2) ** 0.5
    model = GAMLRRegressor([mixer(rule) for rule in DIRECT_RULES]).fit(X, y)
    assert model.selected_names_ == ["norm_cont__b"]


@pytest.mark.parametrize("cv", ["points", "mixtures", "compounds", 3, MixturesOut(3)], ids=str)
def test_grouped_inner_folds_need_no_groups(cv):
    model = GAMLRRegressor(mixer(), cv=cv, max_vif=5, n_features_to_select=2).fit(X, NOISY)
    assert model.selected_names_ == ["fmol_sum__a", "fmol_sum__c"]


def test_a_condition_survives_the_filter_and_enters_the_equation():
    warm = X.assign(temperature=300 + 20 * mixed("b") + RNG.normal(0, 0.5, len(X)))
    model = GAMLRRegressor(mixer()).fit(warm, 0.1 * warm["temperature"])
    assert model.selected_names_ == ["temperature"]


def test_more_descriptors_than_the_rank_is_explained():
    few = blends(SOLVENTS[:4])
    with pytest.raises(ValueError, match="at most 3"):
        GAMLRRegressor(n_features_to_select=6, max_correlation=1).fit(few, heavy_atoms(few))


def test_without_an_intercept_a_deviation_rule_gives_pure_compounds_zero():
    model = GAMLRRegressor(mixer("mol_dev"), fit_intercept=False).fit(X, NOISY)
    assert model.predict([["CCO", 1.0]]).item() == 0


def test_the_consensus_is_the_median_of_the_best_subsets():
    model = GAMLRRegressor(mixer(), n_features_to_select=2, n_consensus=3).fit(X, NOISY)
    features = mixer().fit_transform(X) / TABLE.mean().to_numpy()
    members = [
        LinearRegression().fit(features[:, s], NOISY).predict(features[:, s])
        for s in model.subsets_
    ]
    assert_allclose(model.predict(X), np.median(members, axis=0))


def test_sparse_and_dense_simplexes_give_one_model():
    dense, sparse = (
        GAMLRRegressor(SimplexTransformer(["elm"], sparse_output=flag), n_features_to_select=3).fit(
            X, NOISY
        )
        for flag in (False, True)
    )
    assert_allclose(dense.predict(X), sparse.predict(X))


def test_it_works_in_a_search_and_in_cross_validation():
    search = GridSearchCV(
        GAMLRRegressor(mixer()),
        {"featurizer__rule": ["sqr_fmol", "fmol_sum"]},
        cv=CompoundsOut(3),
        scoring="neg_mean_absolute_error",
    )
    assert search.fit(X, Y).best_params_ == {"featurizer__rule": "fmol_sum"}
    serial, parallel = (
        cross_val_predict(search.best_estimator_, X, NOISY, cv=MixturesOut(2), n_jobs=n)
        for n in (1, 2)
    )
    assert_array_equal(serial, parallel)


@pytest.mark.filterwarnings("error")
def test_stock_splitters_get_the_groups_that_they_can_use():
    X = blends()
    y = heavy_atoms(X) + np.random.default_rng(0).normal(0, 0.1, len(X))
    pairs = np.arange(len(X)) // 3

    def inner_error(cv):
        return GAMLRRegressor(n_features_to_select=1, cv=cv).fit(X, y).selector_.cv_error_

    assert inner_error(GroupKFold(3)) == inner_error(list(GroupKFold(3).split(X, groups=pairs)))
    assert inner_error(KFold(3)) == inner_error(3)


def test_too_few_rows_are_explained():
    with pytest.raises(ValueError, match="GA-MLR needs at least 3 rows"):
        GAMLRRegressor().fit(blends()[:2], [1, 2])
