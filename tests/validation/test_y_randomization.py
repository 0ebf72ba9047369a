import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_array_equal
from sklearn.frozen import FrozenEstimator
from sklearn.linear_model import LinearRegression
from sklearn.model_selection import KFold
from sklearn.pipeline import make_pipeline

from skmix import (
    GAMLRRegressor,
    GeneticSelector,
    MixingRuleTransformer,
    MixturesOut,
    y_randomization,
)
from skmix.validation import YRandomization
from tests.support import SOLVENTS, blends

RNG = np.random.default_rng(0)
TABLE = pd.DataFrame({"d": RNG.normal(size=10)}, index=SOLVENTS)
X = blends(SOLVENTS)


def line(rule):
    return make_pipeline(MixingRuleTransformer(rule, descriptors=TABLE), LinearRegression())


def test_statistics_by_hand():
    result = YRandomization(0.9, np.array([0.1, 0.2, 0.3, 0.95]), "rows", False)
    assert (result.mean, result.p_value) == pytest.approx((0.3875, 2 / 5))
    assert result.std == pytest.approx(0.383786, abs=1e-6)
    assert result.z_score == pytest.approx(0.5125 / 0.383786, abs=1e-5)
    assert result.crp2 == pytest.approx((0.9 * 0.5125) ** 0.5)


def test_fixed_descriptors_reach_q_over_n_minus_one_and_selection_reaches_more():
    numbers, y = RNG.normal(size=(41, 30)), RNG.normal(size=41)
    fixed = y_randomization(
        LinearRegression(), numbers[:, :2], y, n_permutations=300, random_state=0
    )
    selecting = make_pipeline(GeneticSelector(2, random_state=0), LinearRegression())
    repeated = y_randomization(selecting, numbers, y, n_permutations=20, random_state=0)
    assert fixed.mean == pytest.approx(2 / 40, abs=0.01)
    assert repeated.mean > 0.15


@pytest.mark.parametrize("shuffle", ["rows", "mixtures", "compounds"])
@pytest.mark.parametrize("cv", [None, MixturesOut(2)], ids=["fit", "folds"])
def test_a_signal_that_is_constant_within_mixtures_is_destroyed(shuffle, cv):
    y = X["smiles_1"].map(TABLE["d"]) + X["smiles_2"].map(TABLE["d"])
    result = y_randomization(
        line("cent"), X, y, n_permutations=9, shuffle=shuffle, cv=cv, random_state=0
    )
    assert result.score == pytest.approx(1)
    assert result.mean < 0.4
    assert result.p_value == 1 / 10


def test_the_wrong_molecules_fit_well_when_there_are_few():
    few = blends(SOLVENTS[:5])
    y = MixingRuleTransformer(descriptors=TABLE).fit_transform(few)[:, 0]
    rows, compounds = (
        y_randomization(GAMLRRegressor(), few, y, n_permutations=5, shuffle=shuffle, random_state=0)
        for shuffle in ("rows", "compounds")
    )
    assert rows.mean < 0.4 < 0.9 < compounds.mean


def test_one_seed_gives_one_result_at_any_number_of_workers():
    y = RNG.normal(size=len(X))
    serial, parallel = (
        y_randomization(line("fmol_sum"), X, y, n_permutations=6, random_state=1, n_jobs=n)
        for n in (1, 2)
    )
    assert_array_equal(serial.null_scores, parallel.null_scores)


def test_one_mixture_cannot_be_swapped():
    with pytest.raises(ValueError, match="one mixture"):
        y_randomization(line("cent"), blends(SOLVENTS[:2]), [1, 2, 3], shuffle="mixtures")


def test_a_frozen_model_is_refused_as_it_would_always_pass():
    X, y = np.eye(6), np.arange(6)
    with pytest.raises(ValueError, match="FrozenEstimator"):
        y_randomization(FrozenEstimator(LinearRegression().fit(X, y)), X, y)


def test_a_generator_of_folds_serves_every_run():
    X, y = np.arange(12.0)[:, None], np.arange(12)
    folds = KFold(3).split(X)
    result = y_randomization(LinearRegression(), X, y, cv=folds, n_permutations=9, random_state=0)
    assert result.p_value == 0.1
