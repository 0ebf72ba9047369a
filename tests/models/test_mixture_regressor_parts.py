"""The Gaussian process against slow, direct calculations."""

import itertools

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from numpy.testing import assert_allclose
from rdkit import Chem, DataStructs
from rdkit.Chem import rdFingerprintGenerator

from skmix.compounds._fingerprints import profiles
from skmix.io import load_model, save_model
from skmix.mixtures import parse_mixtures
from skmix.models import MixtureRegressor
from skmix.models.gaussian_process import CompoundSpace, Loadings, Warp, _fitting
from skmix.models.gaussian_process._compounds import compound_kernels
from skmix.models.gaussian_process._covariance import Covariance, pair_kernel
from skmix.models.gaussian_process._law import Latents, blend
from skmix.models.gaussian_process._priors import Prior
from skmix.models.gaussian_process._system import System, noise_variance
from tests.support import SOLVENTS, as_frame, blends, heavy_atoms


def embedded(compounds):
    descriptors = np.random.default_rng(0).normal(size=(len(compounds), 3))
    space = CompoundSpace.fit(compounds, descriptors, descriptors[:, :0])
    return space.embed(compounds, descriptors, descriptors[:, :0], np.full(len(compounds), np.nan))


@pytest.fixture(scope="module")
def problem():
    """Blends of one to four compounds under two conditions, with a curved law."""
    rng = np.random.default_rng(0)
    rows = [
        list(zip(rng.choice(SOLVENTS[3:8], k, replace=False), rng.dirichlet([1] * k), strict=True))
        for k in rng.integers(1, 5, 40)
    ]
    X = as_frame(rows).assign(temperature=rng.integers(-2, 3, 40), pressure=rng.integers(-1, 2, 40))
    table = parse_mixtures(X)
    compounds = embedded(table.compounds)
    latents = Latents(rng.normal(size=table.fractions.nnz), rng.normal(size=5), -0.8)
    prior = Prior(compounds, compound_kernels(compounds, compounds), 2, 0.0)
    return table, compounds, latents, prior


def test_molar_volume_is_mcgowan_s():
    methane, ethane, butane = (np.exp(part.size[0]) for part in profiles(["C", "CC", "CCCC"]))
    assert_allclose([methane, ethane, butane], [0.2495, 0.3904, 0.6722], atol=1e-4)


def test_the_fragment_kernel_is_rdkit_s_tanimoto_on_counts():
    generator = rdFingerprintGenerator.GetMorganGenerator(radius=2)
    prints = [generator.GetSparseCountFingerprint(Chem.MolFromSmiles(text)) for text in SOLVENTS]
    expected = [DataStructs.BulkTanimotoSimilarity(one, prints) for one in prints]
    compounds = embedded(SOLVENTS)
    assert_allclose(compound_kernels(compounds, compounds)["fragments"], expected)


def test_the_pair_kernel_is_the_sum_over_pairs_of_pairs():
    rng = np.random.default_rng(0)
    points, (a, b) = rng.normal(size=(4, 3)), rng.dirichlet([1] * 4, 2)
    K = points @ points.T
    expected = sum(
        a[i] * a[j] * b[k] * b[m] * (K[i, k] - K[i, m] - K[j, k] + K[j, m]) ** 2
        for (i, j), (k, m) in itertools.product(itertools.combinations(range(4), 2), repeat=2)
    )
    no_shift = np.zeros((1, 4))
    assert_allclose(pair_kernel(K, (a[None], no_shift), (b[None], no_shift)), expected)


@settings(max_examples=25)
@given(bend=st.floats(-12, 12))
def test_the_warp_rises_and_is_undone_by_its_inverse(bend):
    y = np.linspace(2, 50, 9)
    warp = Warp(2, 50, 0).standardised(y, bend)
    assert np.all(np.diff(warp.forward(y)) > 0)
    assert_allclose(warp.inverse(warp.forward(y)), y, rtol=1e-6)


def test_the_warp_can_be_the_logarithm():
    y = np.array([2.0, 10.0, 50.0])
    assert_allclose(Warp(2, 50, np.log(25)).forward(y), [0, 0.5, 1])


def test_the_law_s_derivatives_match_finite_differences(problem):
    table, _, (values, weights, curvature), _ = problem
    fractions, step = table.fractions, 1e-6
    law = blend(fractions, Latents(values, weights, curvature))
    is_first = fractions.indices == 0

    def slope(*moved):
        return (blend(fractions, Latents(*moved)).result - law.result) / step

    for found, expected in [
        (law.by_value, slope(values + step * is_first, weights, curvature)),
        (law.by_log_weight, slope(values, weights + step * (np.arange(5) == 0), curvature)),
    ]:
        assert_allclose(np.bincount(table.entry_rows, found * is_first), expected, atol=1e-5)
    assert_allclose(law.by_curvature, slope(values, weights, curvature + step), atol=1e-5)


def test_training_and_prediction_use_one_covariance_with_the_right_derivatives(problem):
    table, compounds, latents, prior = problem
    law = blend(table.fractions, latents)
    rows, system = Loadings.of(table, compounds, law), System(table, compounds)

    def covariance(vector):
        parameters = prior.split(np.exp(vector))
        signal = Covariance(parameters, compounds, compounds).between(rows, rows)
        return signal + np.diag(noise_variance(parameters, table))

    system.linearise(law, with_pairs=True)
    system.solve(prior.split(np.exp(prior.mean)), np.ones(40), np.sin(np.arange(40)))
    assert_allclose(system.factor @ system.factor.T, covariance(prior.mean), atol=1e-7)

    inverse = system.inverse()
    found = [system.derivatives(inverse)[name] for name in prior.names[:-1]]
    traces, directions = (np.hstack(parts) for parts in zip(*found, strict=True))
    for index, step in enumerate(1e-4 * np.eye(len(prior.mean))[:-1]):
        slope = (covariance(prior.mean + step) - covariance(prior.mean - step)) / 2e-4
        assert traces[index] == pytest.approx(np.sum(inverse * slope), rel=1e-4, abs=1e-5)
        assert_allclose(directions[:, index], slope @ system.weights, rtol=1e-4, atol=1e-4)


def test_the_fast_paths_agree_with_the_full_covariance(problem):
    table, compounds, latents, prior = problem
    rows = Loadings.of(table, compounds, blend(table.fractions, latents))
    covariance = Covariance(prior.split(np.exp(prior.mean)), compounds, compounds)
    one_by_one = np.vstack([covariance.between(rows.take([k]), rows) for k in range(len(rows))])
    assert_allclose(covariance.between(rows, rows), one_by_one, atol=1e-10)
    assert_allclose(covariance.variance(rows), np.diag(one_by_one))


def test_a_table_too_large_to_solve_exactly_is_still_fitted_well(monkeypatch, tmp_path):
    monkeypatch.setattr(_fitting, "MAX_EXACT_ROWS", 120)
    rng = np.random.default_rng(0)
    strengths = dict(zip(itertools.combinations(SOLVENTS, 2), rng.normal(size=45), strict=True))

    def measure(fractions):
        X = blends(SOLVENTS, fractions)
        X["temperature"] = rng.uniform(280, 340, len(X))
        strength = [strengths[pair] for pair in zip(X["smiles_1"], X["smiles_2"], strict=True)]
        return X, heavy_atoms(X) * 300 / X["temperature"] + X["x_1"] * X["x_2"] * strength

    (X, y), (new, expected) = measure(np.linspace(0.05, 0.95, 9)), measure([0.42])
    y += rng.normal(0, 0.01, len(y))
    model = MixtureRegressor().fit(X, y)
    mean, std = model.predict(new, return_std=True)
    assert len(model.posterior_.basis) < len(X)
    assert np.abs(mean - expected).mean() < 0.01
    assert 0.005 < np.median(std) < 0.03
    assert_allclose(model.predict(new[3:4]), mean[3:4])
    assert_allclose(MixtureRegressor().fit(X[::-1], y[::-1]).predict(new), mean)
    save_model(model, tmp_path / "model.skmix")
    assert_allclose(load_model(tmp_path / "model.skmix").predict(new), mean)
