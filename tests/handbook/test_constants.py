"""Listed constants against textbook values, and the estimates that fill their gaps."""

import numpy as np
import pytest

from skmix.handbook import estimates
from skmix.handbook.constants import CONSTANTS, listed_constants
from skmix.handbook.estimates import completed_constants


def listed(smiles):
    row = zip(CONSTANTS.items(), listed_constants([smiles])[0], strict=True)
    return {name: np.exp(value) if own.is_logarithmic else value for (name, own), value in row}


@pytest.mark.parametrize(
    ("name", "expected"),
    [
        ("melting point", 273.15),
        ("boiling point", 373.12),
        ("critical pressure", 22.06e6),
        ("enthalpy of vaporisation", 43_990),
        ("density", 0.998),
        ("viscosity", 0.89e-3),
        ("surface tension", 0.072),
        ("heat capacity", 75.3),
        ("permittivity", 78.4),
        ("dipole moment", 1.85),
    ],
)
def test_water_has_its_textbook_constants(name, expected):
    assert listed("O")[name] == pytest.approx(expected, rel=0.02)


def test_a_gas_has_no_constants_of_a_liquid():
    methane = listed("C")
    assert np.isnan([methane[name] for name in ("density", "viscosity", "surface tension")]).all()
    assert methane["critical temperature"] == pytest.approx(190.6, abs=0.2)


def test_a_stereoisomer_takes_what_its_own_entry_lacks_from_the_plain_structure():
    assert listed("CC[C@@H](C)O")["viscosity"] == listed("CCC(C)O")["viscosity"] > 0


def test_a_table_that_thermo_cannot_interpolate_is_passed_over():
    assert listed("[Cl-].[Cl-].[Mg+2]")["melting point"] == pytest.approx(987, abs=5)


def test_only_estimates_are_in_doubt():
    found = completed_constants(["CCO", "*CCO*", "C" * 150, "[Li+].F[P-](F)(F)(F)(F)F"])
    assert found.is_listed[0].all()
    assert not found.is_listed[1:3].any()
    assert np.abs(found.values).max() < 15


def test_estimates_come_near_what_is_listed(monkeypatch):
    compounds = ["CCCCCCO", "CCCCCCCCC", "CCOC(=O)CC", "Clc1ccccc1"]
    expected = completed_constants(compounds)
    monkeypatch.setattr(estimates, "listed_constants", lambda _: np.nan * expected.values)
    found = completed_constants(compounds)
    scores = (np.abs(found.values - expected.values) / found.stds)[expected.is_listed]
    assert 0 < np.median(scores) < 1
