"""What the default model does for mixtures that training lacked, and on large tables."""

import itertools

import numpy as np
import pandas as pd
import pytest
from msgspec.structs import replace
from numpy.testing import assert_allclose

from skmix import FlashPointRegressor, MixtureRegressor, load_model, save_model
from skmix.mixtures import parse_mixtures
from skmix.models.gaussian_process import _fitting, _sampling, _trees
from skmix.models.gaussian_process._novelty import KnownMixtures
from skmix.models.gaussian_process._observations import Observations
from tests.support import SOLVENTS, blends, heavy_atoms

X = blends(SOLVENTS, [0.2, 0.5, 0.8])
IS_NEW = parse_mixtures(X).mixture_ids % 5 == 0


def stepped():
    """A target that follows no law of blending: a step in the mean size, and an error per pair."""
    errors = np.random.default_rng(0).normal(0, 0.3, 45)[parse_mixtures(X).mixture_ids]
    return np.asarray(2.0 * (heavy_atoms(X) > np.median(heavy_atoms(X))) + errors)


@pytest.fixture(scope="module")
def leaning():
    return MixtureRegressor().fit(X[~IS_NEW], stepped()[~IS_NEW])


def test_novelty_is_the_distance_from_the_nearest_known_mixture():
    training = parse_mixtures([["CCO", "O", 0.5, 0.5], ["CO", "O", 0.5, 0.5]])
    rows = pd.DataFrame(
        [
            ["CCO", "O", "CO", 0.3, 0.7, 0.0],
            ["CCO", "O", "CO", 0.3, 0.69, 0.01],
            ["CCO", "O", "CCC", 0.3, 0.68, 0.02],
            ["CO", "O", "CCO", 1.0, 0.0, 0.0],
            ["CCC", "O", "CCO", 1.0, 0.0, 0.0],
        ],
        columns=["smiles_1", "smiles_2", "smiles_3", "x_1", "x_2", "x_3"],
    )
    found = KnownMixtures.of(training).novelty(parse_mixtures(rows), training.compounds)
    assert_allclose(found.mixture, np.tanh(np.array([0, 0.01, 0.02, 0.1, 1]) / 0.03))
    assert_allclose(found.compound, np.tanh(np.array([0, 0, 0.02, 0, 1]) / 0.03))
    assert found.nearest[:4].tolist() == [0, 0, 0, 1]


def test_trees_move_only_new_mixtures_and_the_facts_say_so(leaning):
    alone = MixtureRegressor().fit(X[~IS_NEW], stepped()[~IS_NEW])
    alone.predictor_ = replace(alone.predictor_, lean=None)
    moved = np.abs(leaning.predict(X) - alone.predict(X))
    assert moved[~IS_NEW].max() == 0
    assert moved[IS_NEW].mean() > 0.01
    assert np.all(leaning.predict(X, return_std=True)[1] >= moved)
    assert "Trees" in leaning.model_facts().summary
    assert "Trees" not in alone.model_facts().summary


def test_no_trees_are_kept_where_they_cannot_tell_the_ingredients_apart():
    named = X.rename(columns={"smiles_2": "name_2"}).assign(name_2="resin " + X["smiles_2"])
    assert MixtureRegressor().fit(named, stepped()).predictor_.lean is None


def test_no_trees_are_kept_where_a_law_holds():
    assert MixtureRegressor().fit(X, heavy_atoms(X)).predictor_.lean is None


def test_leaning_depends_on_neither_unit_nor_order_and_is_saved(leaning, tmp_path):
    expected = leaning.predict(X)
    other = MixtureRegressor().fit(X[~IS_NEW][::-1], 7 - 1000 * stepped()[~IS_NEW][::-1])
    assert_allclose((7 - other.predict(X)) / 1000, expected, atol=1e-4)
    save_model(leaning, tmp_path / "model.skmix")
    assert_allclose(load_model(tmp_path / "model.skmix").predict(X), expected)


def test_a_stored_forest_gives_the_median_of_scikit_learns_trees(monkeypatch):
    seen = []
    monkeypatch.setattr(_fitting, "_lean", lambda *arguments: seen.extend(arguments[1:]))
    MixtureRegressor().fit(X, stepped())
    inputs, observed = seen
    grower = _trees._Grower(inputs, observed, inputs.compounds.names_in("trait"))
    grower.grow(5, held_out=np.arange(40))
    expected = np.median([tree.predict(grower.columns) for tree in grower.trees], axis=0)
    assert_allclose(grower.forest().predict(inputs), grower.centre + grower.step * expected)


def test_the_pole_of_the_warp_stays_four_gaps_from_the_lowest_value():
    y = np.hstack([np.arange(14.0, 44), np.geomspace(50, 1414, len(X) - 30)])
    observed = Observations.of(parse_mixtures(X), y, np.zeros(len(X)), np.ones(len(X)))
    assert observed.bend_limits()[1] == pytest.approx(np.log((1414 - 10) / (14 - 10)))


def test_a_series_is_thinned_to_its_ends_and_an_inner_row_whose_place_varies():
    table = parse_mixtures(X.merge(pd.Series(np.arange(280, 331, 5), name="temperature"), "cross"))
    counts = pd.Series(table.conditions[_sampling.thinned(table), 0]).value_counts()
    assert counts[280] == counts[330] == counts.drop([280, 330]).sum() == len(X)
    assert len(counts) == 11
    assert len(_sampling.thinned(table, least=5 * len(X))) == 5 * len(X)


def test_new_mixtures_of_a_large_table_keep_a_peak_that_all_series_share(monkeypatch):
    monkeypatch.setattr(_fitting, "MAX_EXACT_ROWS", 200)
    ph = pd.Series(np.arange(2.0, 13), name="pH")
    rows, new = X[~IS_NEW][::2].merge(ph, "cross"), X[IS_NEW].merge(ph, "cross")

    def truth(own):
        return heavy_atoms(own) + 4 * np.exp(-(((own["pH"] - 4.5) / 1.2) ** 2))

    model = MixtureRegressor(conditions="pH").fit(rows, truth(rows))
    assert np.abs(model.predict(new) - truth(new)).mean() < 0.1


def test_a_large_table_predicts_new_mixtures_of_known_compounds(monkeypatch):
    monkeypatch.setattr(_fitting, "MAX_EXACT_ROWS", 50)
    y = np.asarray(heavy_atoms(X))
    mean, std = MixtureRegressor().fit(X[~IS_NEW], y[~IS_NEW]).predict(X, return_std=True)
    assert np.abs(mean - y).max() < 0.05
    assert np.median(std[IS_NEW]) > np.median(std[~IS_NEW])


def test_one_very_large_mixture_is_divided_among_experts(monkeypatch):
    monkeypatch.setattr(_fitting, "MAX_EXACT_ROWS", 60)

    def measure(fractions, temperatures):
        x, t = np.transpose(list(itertools.product(fractions, temperatures)))
        rows = pd.DataFrame({"smiles_1": "CCO", "smiles_2": "O", "x_1": x, "temperature": t})
        return rows, np.sin(9 * x) + t / 50

    model = MixtureRegressor().fit(*measure(np.linspace(0, 1, 52)[1:-1], range(280, 340, 10)))
    new, expected = measure(np.linspace(0.03, 0.97, 23), [295])
    assert len(model.predictor_.posterior.local.division.cuts) > 3
    assert np.abs(model.predict(new) - expected).max() < 0.02


def test_the_doubt_of_the_physics_about_a_new_compound_reaches_std():
    esters = blends([f"{'C' * n}C(=O)OC" for n in (5, 7, 9, 11)], [0.2, 0.5, 0.8])
    physics = FlashPointRegressor().fit(esters)
    y = pd.Series(physics.predict(esters) + np.sin(np.arange(len(esters))), name="flash_point_K")
    new = pd.DataFrame({"smiles_1": ["CCC(C)CC(C)C(=O)OC"], "smiles_2": "C" * 12 + "(=O)OC"})
    new["x_1"] = 0.6
    usual = np.median(physics.predict(esters, return_std=True)[1] ** 2)
    excess = physics.predict(new, return_std=True)[1] ** 2 - usual
    model = MixtureRegressor(baseline=FlashPointRegressor()).fit(esters, y)
    assert model.predict(new, return_std=True)[1] ** 2 > excess > 5**2


@pytest.mark.filterwarnings("error::RuntimeWarning")
def test_a_sample_may_lack_every_compound_that_the_handbook_lists(monkeypatch):
    unlisted = blends([f"{'C' * n}C(F)C(O)C(C)COC(C)CN" for n in range(1, 6)], [0.2, 0.5, 0.8])
    rows = pd.concat([unlisted, blends(SOLVENTS[:5], [0.5])], ignore_index=True)

    def without_solvents(table, count):
        return np.flatnonzero(~table.holds([key for key in table.compounds if "F" not in key]))

    monkeypatch.setattr(_fitting, "learning_sample", without_solvents)
    monkeypatch.setattr(_fitting, "_MAX_LEARNING_ROWS", 10)
    y = np.asarray(heavy_atoms(rows))
    assert_allclose(MixtureRegressor().fit(rows, y).predict(rows), y, atol=0.3)
