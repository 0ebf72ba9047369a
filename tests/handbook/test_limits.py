import numpy as np
import pytest
from chemicals.safety import ISO_10156_2017_Kks

from skmix.datasets import load_pure_flammability
from skmix.handbook import cas_number
from skmix.handbook.ignition import handbook_auto_ignition, temperature_classes
from skmix.handbook.limits import handbook_limit, nitrogen_equivalents, stoichiometric_pct
from skmix.handbook.standards import listings


@pytest.mark.parametrize(
    ("smiles", "side", "source", "expected"),
    [
        ("C", "lower", "iec", 4.4),
        ("C", "lower", "nfpa", 5.0),
        ("CC=CC", "lower", "iec", 1.6),  # listed only as cis and trans
        ("N", "lower", "iec", 15.0),
        ("CC(C)COC(=O)C(C)C", "lower", "iec", 0.8),  # swapped with the next
        ("C=C(C)C(=O)OCC", "lower", "iec", 1.5),
        ("CC(=O)OCC(C)C", "lower", "nfpa", 1.3),  # listed as 2.4
        ("CCCC(C)OC(C)=O", "lower", "iec", 1.1),  # listed as 11
        ("CCCCCCCCO", "lower", "iec", 0.9),  # listed as -0.9
        ("CC(=O)C=C(C)C", "lower", "nfpa", 1.4),  # under the number of ethyl acetoacetate
        ("CCCCCCCCC", "upper", "nfpa", 5.6),  # listed as 2.9
        ("CN(C)N", "upper", "iec", 95.0),  # listed as 20
        ("BrCC1CO1", "lower", "nfpa", np.nan),  # the row is epichlorohydrin's
    ],
)
def test_faulty_rows_never_get_through(smiles, side, source, expected):
    assert handbook_limit(smiles, side, source).value == pytest.approx(expected, nan_ok=True)


@pytest.mark.parametrize("source", ["iec", "nfpa"])
def test_every_range_holds_the_stoichiometric_mixture(source):
    """Only a few halocarbons, which hardly burn, have a lower limit that is slightly richer."""
    X, _ = load_pure_flammability(return_X_y=True, target="ufl_vol_pct")
    for smiles in X["smiles_1"]:
        lower, upper = (handbook_limit(smiles, side, source).value for side in ("lower", "upper"))
        assert not lower > 1.1 * stoichiometric_pct(smiles) and not lower >= upper, smiles
        assert upper > stoichiometric_pct(smiles), smiles


def test_the_nitrogen_equivalents_equal_those_of_chemicals():
    for smiles, equivalent in nitrogen_equivalents().items():
        assert equivalent == ISO_10156_2017_Kks.get(cas_number(smiles), 1.0)


def test_a_row_that_is_listed_twice_is_read_once():
    assert listings("3221-61-2")["nfpa"].auto_ignition == 493.15


def test_the_lower_of_the_two_standards_is_the_auto_ignition_temperature():
    assert handbook_auto_ignition("C1COCCO1").value == 453.15  # IEC has 648.15
    assert np.isnan(handbook_auto_ignition("CCCCCC(C)C").value)  # listed at 420 °C


def test_a_class_holds_only_above_its_surface_temperature():
    celsius = np.array([85, 85.1, 135, 135.1, 450, 450.1])
    assert temperature_classes(celsius + 273.15).tolist() == ["", "T6", "T5", "T4", "T2", "T1"]


@pytest.mark.parametrize(
    ("smiles", "grams_per_litre", "molar_mass"),
    [("FCF", 0.307, 52.02), ("C=C(F)C(F)(F)F", 0.289, 114.04), ("F/C=C/C(F)(F)F", 0.303, 114.04)],
)
def test_a_refrigerant_has_the_lower_limit_of_en_378(smiles, grams_per_litre, molar_mass):
    limit = handbook_limit(smiles, "lower")
    assert limit.value == pytest.approx(100 * grams_per_litre / molar_mass * 24.46, abs=0.05)
    assert limit.source == "EN 378-1"
