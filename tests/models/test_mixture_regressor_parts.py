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
from skmix.models.gaussian_process import _algebra, _fitting, _process
from skmix.models.gaussian_process._algebra import outer
from skmix.models.gaussian_process._compounds import CompoundSpace
from skmix.models.gaussian_process._excess import Unifac
from skmix.models.gaussian_process._kernels import MinMax, standard_kernels
from skmix.models.gaussian_process._law import DEFAULT_LAW, Latents
from skmix.models.gaussian_process._learning import _Problem
from skmix.models.gaussian_process._observations import Observations
from skmix.models.gaussian_process._pairs import Shares, pair_kernel
from skmix.models.gaussian_process._process import Inputs
from skmix.models.gaussian_process._scaling import Features
from skmix.models.gaussian_process._smooth import Smooth
from skmix.models.gaussian_process._term import Blends, Block, ContextOfSubsets
from skmix.models.gaussian_process._warp import Warp
from tests.support import SOLVENTS, as_frame, blends, heavy_atoms


def embedded(compounds):
    compounds = np.array(compounds, dtype=object)
    values = np.random.default_rng(0).normal(size=(len(compounds), 3))
    descriptors = Features(("a", "b", "c"), values)
    space = CompoundSpace.fit(compounds, descriptors, ["a"], handbook=True)
    return space.embed(compounds, descriptors, np.full(len(compounds), np.nan))


@pytest.fixture(scope="module", params=["structures", "some structures", "solutes"])
def problem(request):
    """Blends of one to four compounds under two conditions, with a curved law."""
    rng = np.random.default_rng(0)
    rows = [
        list(zip(rng.choice(SOLVENTS[3:8], k, replace=False), rng.dirichlet([1] * k), strict=True))
        for k in rng.integers(1, 5, 40)
    ]
    X = as_frame(rows).assign(temperature=rng.integers(-2, 3, 40), pressure=rng.integers(-1, 2, 40))
    if request.param == "solutes":
        X["smiles_solute"] = rng.choice(np.array(["Oc1ccccc1", "NC(N)=O", SOLVENTS[3], None]), 40)
    table = parse_mixtures(X)
    if request.param == "some structures":
        table.compounds[:2] = '"gum"', '"resin"'
    y = np.sin(np.arange(40))
    latents = Latents(
        rng.normal(size=table.fractions.nnz), rng.normal(size=len(table.compounds)), -0.8
    )
    inputs = Inputs(table, embedded(table.compounds), excess=Unifac.fit(table).excess(table))
    return _Problem(inputs, Observations.of(table, y, 0 * y, np.ones(40))), latents


def solved(problem, step=0.0):
    own, latents = problem
    return own.solve(own.prior.mean + step, own.first_warp, latents, np.ones(40))


def test_molar_volume_is_mcgowan_s():
    methane, ethane, butane = (np.exp(part.size[0]) for part in profiles(["C", "CC", "CCCC"]))
    assert_allclose([methane, ethane, butane], [0.2495, 0.3904, 0.6722], atol=1e-4)


def test_the_fragment_kernel_is_rdkit_s_tanimoto_on_counts():
    generator = rdFingerprintGenerator.GetMorganGenerator(radius=2)
    prints = [generator.GetSparseCountFingerprint(Chem.MolFromSmiles(text)) for text in SOLVENTS]
    expected = [DataStructs.BulkTanimotoSimilarity(one, prints) for one in prints]
    compounds = embedded(SOLVENTS)
    assert_allclose(MinMax("fragments").matrix(compounds, compounds), expected)


def test_the_pair_kernel_is_the_sum_over_pairs_of_pairs():
    rng = np.random.default_rng(0)
    points, (a, b) = rng.normal(size=(4, 3)), rng.dirichlet([1] * 4, 2)
    K = points @ points.T
    expected = sum(
        a[i] * a[j] * b[k] * b[m] * (K[i, k] - K[i, m] - K[j, k] + K[j, m]) ** 2
        for (i, j), (k, m) in itertools.product(itertools.combinations(range(4), 2), repeat=2)
    )
    no_shift = np.zeros((1, 4))
    assert_allclose(
        pair_kernel(K, Shares(a[None], no_shift), Shares(b[None], no_shift), outer), expected
    )


@settings(max_examples=25)
@given(bend=st.floats(-12, 12))
def test_the_warp_rises_and_is_undone_by_its_inverse(bend):
    y = np.linspace(2, 50, 9)
    warp = Warp.fit(y, 2, 50, bend)
    assert np.all(np.diff(warp.forward(y)) > 0)
    assert_allclose(warp.inverse(warp.forward(y)), y, rtol=1e-6)


def test_the_warp_can_be_the_logarithm():
    y = np.array([2.0, 10.0, 50.0])
    assert_allclose(
        Warp.fit(y, 2, 50, np.log(25)).forward(y), np.sqrt(1.5) * np.r_[-1, 0, 1], atol=1e-12
    )


def test_a_kernel_is_zero_for_an_ingredient_that_lacks_its_features():
    compounds = embedded(['"resin"', "*CCO*", "CCO", "O"])
    rows = {
        name: k.matrix(compounds, compounds)[:2] for name, k in standard_kernels(compounds).items()
    }
    for name in ("traits", "bonding", "groups", "fragments", "group_counts", "element_counts"):
        assert not rows[name][0].any()
        assert rows[name][1].any()
    assert not rows["mass"].any()  # a repeat unit has no molar mass either
    assert_allclose(rows["identity"], np.eye(4)[:2])


def test_the_law_s_derivatives_match_finite_differences(problem):
    table, (values, weights, curvature) = problem[0].inputs.table, problem[1]
    step, is_first = 1e-6, table.fractions.indices == 0
    result, rows = DEFAULT_LAW.linearise(table, problem[1])

    def slope(*moved):
        return (DEFAULT_LAW.linearise(table, Latents(*moved))[0] - result) / step

    for found, expected in [
        (rows.by_value, slope(values + step * is_first, weights, curvature)),
        (
            rows.by_log_weight,
            slope(values, weights + step * (np.arange(len(weights)) == 0), curvature),
        ),
    ]:
        assert_allclose(np.bincount(table.entry_rows, found * is_first), expected, atol=1e-5)
    assert_allclose(rows.by_curvature, slope(values, weights, curvature + step), atol=1e-5)


def test_every_term_s_gradient_matches_finite_differences(problem):
    def covariance(step):
        factor = solved(problem, step).factor
        return factor @ factor.T

    own, fit = problem[0], solved(problem)
    solution = fit.solution()
    gradient = own.gradient(fit, solution, own.first_warp, np.ones(40))
    found = [gradient[name] for name in fit.covariance.hyperparameters]
    traces, directions = (np.hstack(parts) for parts in zip(*found, strict=True))
    for index, step in enumerate(1e-4 * np.eye(len(own.prior.mean))[:-1]):
        slope = (covariance(step) - covariance(-step)) / 2e-4
        assert traces[index] == pytest.approx(np.sum(solution.inverse * slope), rel=1e-4, abs=1e-5)
        assert_allclose(directions[:, index], slope @ fit.alpha, rtol=1e-4, atol=1e-4)


def test_every_term_is_the_same_in_training_row_by_row_and_on_its_diagonal(problem):
    fit = solved(problem)
    context, everything = fit.block.context, fit.block.a
    assert any(isinstance(term, Smooth) for term in fit.covariance.terms)
    rows = [Blends(everything.rows.take(np.array([k])), everything.compounds) for k in range(40)]
    for term in fit.covariance.terms:
        one_by_one = np.vstack([term.matrix(Block(context, row, everything)) for row in rows])
        assert_allclose(term.matrix(fit.block), one_by_one, atol=1e-7)
        assert_allclose(term.diagonal(fit.block), np.diag(one_by_one), atol=1e-7)
        assert np.linalg.eigvalsh(one_by_one).min() > -1e-7


def test_every_term_s_product_with_weights_is_that_of_its_matrix(problem):
    fit = solved(problem)
    context, everything = fit.block.context, fit.block.a
    a, b = everything.take(np.arange(3)), everything.take(np.arange(2, 9))
    part = Block(ContextOfSubsets(context, a.compounds, b.compounds), a, b)
    weights = np.random.default_rng(0).normal(size=(7, 2))
    for term in fit.covariance.terms:
        expected = term.matrix(fit.block)[:3, 2:9] @ weights
        assert_allclose(term.times(part, weights), expected, atol=1e-7)
        assert_allclose(term.times(part, weights[:, 0]), expected[:, 0], atol=1e-7)


def test_sparse_and_dense_products_give_one_covariance(problem, monkeypatch):
    def covariance():
        fit = solved(problem)
        blends = fit.block.a.take(np.arange(40))
        block = Block(fit.block.context, blends, blends)
        return fit.covariance.matrix(block), fit.covariance.times(block, np.eye(40))

    dense = covariance()
    monkeypatch.setattr(_algebra, "_ALWAYS_DENSE", 0)
    monkeypatch.setattr(_algebra, "_DENSE_ABOVE", 2)
    assert_allclose(covariance(), dense, atol=1e-9)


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
    y[[4, 202]] += 1  # mistyped
    model = MixtureRegressor().fit(X, y)
    mean, std = model.predict(new, return_std=True)
    assert len(model.predictor_.posterior.inducing) < len(X)
    assert np.abs(mean - expected).mean() < 0.01
    assert np.abs(mean - expected).max() < 0.05
    assert 0.005 < np.median(std) < 0.03
    assert_allclose(model.predict(new[3:4]), mean[3:4])
    assert_allclose(MixtureRegressor().fit(X[::-1], y[::-1]).predict(new), mean)
    save_model(model, tmp_path / "model.skmix")
    assert_allclose(load_model(tmp_path / "model.skmix").predict(new), mean)
    monkeypatch.setattr(_process, "_MAX_SHARED_CELLS", 0)
    assert_allclose(model.predict(new, return_std=True), (mean, std))
