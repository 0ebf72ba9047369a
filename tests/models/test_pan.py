from functools import partial

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose
from sklearn.pipeline import make_pipeline

from skmix import PanLFLRegressor
from tests.support import GASES, SHARED, needs_shared, numbers_to_mixtures, run_mixture_checks

HALF_AND_HALF = [["CCC", "C=C", 0.5, 0.5]]


@pytest.mark.filterwarnings("error")
def test_propane_with_ethylene_before_and_after_fitting():
    for model in (PanLFLRegressor(), make_pipeline(PanLFLRegressor()).fit(HALF_AND_HALF, [99])):
        assert_allclose(model.predict(HALF_AND_HALF), [2.5115], atol=5e-5)


def test_pure_gases_are_extrapolated_with_a_warning():
    X = [[gas, 1] for gas in GASES[1:]]
    with pytest.warns(UserWarning, match=r"0.1 to 0.9 \(9 rows\)"):
        predicted = PanLFLRegressor().predict(X)
    expected = [3.153, 2.157, 1.543, 1.658, 2.971, 2.346, 1.508, 1.757, 2.3]
    assert_allclose(predicted, expected, atol=2e-3)


def test_range_of_compositions_includes_its_ends():
    X = [["CCC", "C=C", x, 1 - x] for x in (0.05, 0.1, 0.9, 0.95)]
    assert (PanLFLRegressor().outside_reasons(X) != "").tolist() == [True, False, False, True]


def test_methane_is_marked_as_calibrated():
    with pytest.warns(UserWarning, match="calibrated, not reproduced"):
        PanLFLRegressor().predict([["C", "CCC", 0.5, 0.5]])


@pytest.mark.parametrize(
    ("X", "message"),
    [
        ([["c1ccccc1", "CCCC", 0.8, 0.2]], "does not cover c1ccccc1"),
        ([["C/C=C\\C", "CCCC", 0.8, 0.2]], "does not cover"),
        ([["CC", "CCC", "CCCC", 0.3, 0.3, 0.4]], "binary blends only"),
        (pd.DataFrame({"smiles_1": ["CC"], "temperature_K": [500]}), "temperature_K"),
    ],
)
@pytest.mark.parametrize("method", ["fit", "predict"])
def test_what_the_equation_does_not_cover_is_refused(X, message, method):
    with pytest.raises(ValueError, match=message):
        getattr(PanLFLRegressor(), method)(X)


@needs_shared
@pytest.mark.filterwarnings("ignore::UserWarning")
def test_errors_on_measured_blends():
    rows = pd.read_csv(SHARED / "data/lfl_hydrocarbons/data.csv").query("flag.isna()")
    predicted = PanLFLRegressor().predict(rows.filter(regex="^(smiles|x)_"))
    errors = np.abs(predicted - rows["lfl_vol_pct"])
    without_methane = errors[(rows["smiles_1"] != "C") & (rows["smiles_2"] != "C")]
    assert (len(without_methane), round(without_methane.mean(), 3)) == (130, 0.060)
    assert (len(errors), round(errors.mean(), 3)) == (185, 0.070)


@pytest.mark.filterwarnings("ignore::UserWarning")
def test_scikit_learn_checks():
    run_mixture_checks(PanLFLRegressor(), partial(numbers_to_mixtures, compounds=("CCC", "C=C")))
