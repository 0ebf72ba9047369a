import joblib
import numpy as np
import pandas as pd
import pytest
from distributed import Client, LocalCluster
from numpy.testing import assert_allclose, assert_array_equal
from sklearn.model_selection import GridSearchCV
from sklearn.utils.parallel import delayed

from skmix import (
    MIXING_RULES,
    CompoundDescriptors,
    GAMLRRegressor,
    MixingRuleTransformer,
    MixtureRegressor,
    MixturesOut,
    validate,
)
from skmix._folds import run_tasks
from skmix.compounds import Costly, _descriptors, clear_cache, costly_values, find_conformers
from tests.support import ALCOHOLS, blends, heavy_atoms

X = blends()
Y = heavy_atoms(X) ** 2 + np.random.default_rng(0).normal(0, 0.1, len(X))


@pytest.fixture(scope="module")
def client():
    options = {"n_workers": 2, "threads_per_worker": 1, "dashboard_address": "127.0.0.1:0"}
    with LocalCluster(host="127.0.0.1", **options) as cluster, Client(cluster) as client:
        yield client


def study(estimator, n_jobs):
    return validate(estimator, X, Y, n_splits=2, n_permutations=3, n_jobs=n_jobs)


@pytest.mark.parametrize("estimator", [GAMLRRegressor(), MixtureRegressor()], ids=str)
def test_a_study_is_the_same_serially_with_two_jobs_and_on_a_cluster(client, estimator):
    serial, two_jobs = study(estimator, 1), study(estimator, 2)
    done = client.run_on_scheduler(lambda dask_scheduler: dask_scheduler.n_tasks)
    with joblib.parallel_config(backend="dask"):
        on_cluster = study(estimator, -1)
    assert client.run_on_scheduler(lambda dask_scheduler: dask_scheduler.n_tasks) > done
    for other in (two_jobs, on_cluster):
        pd.testing.assert_frame_equal(other.predictions, serial.predictions, rtol=1e-9)
        assert_allclose(other.y_randomization.null_scores, serial.y_randomization.null_scores, 1e-9)


def test_descriptors_are_the_same_on_a_cluster(client):
    amines = ["C" * n + "N" for n in range(1, 25)]
    serial = CompoundDescriptors().fit_transform(amines)
    clear_cache()
    with joblib.parallel_config(backend="dask"):
        assert_array_equal(CompoundDescriptors(n_jobs=-1).fit_transform(amines), serial)


def test_a_search_over_the_rules_computes_each_compounds_descriptors_once(monkeypatch):
    computed, compute = [], _descriptors.compute_family
    monkeypatch.setattr(
        _descriptors, "compute_family", lambda *args: computed.append(args[1]) or compute(*args)
    )
    clear_cache()
    model = GAMLRRegressor(MixingRuleTransformer(), n_features_to_select=1)
    GridSearchCV(model, {"featurizer__rule": MIXING_RULES}, cv=MixturesOut(2)).fit(X, Y)
    assert sorted(computed) == sorted(ALCOHOLS)


def test_workers_are_handed_the_conformers_that_are_known():
    clear_cache()
    (found,) = find_conformers(["CCCCO"])
    in_workers = run_tasks("", [delayed(costly_values)() for _ in range(2)], 2, None)
    assert [own[Costly("conformer"), "CCCCO"] for own in in_workers] == [found, found]
