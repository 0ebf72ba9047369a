import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from rdkit import Chem
from rdkit.Chem import EState, rdMolDescriptors, rdMolTransforms

from skmix import CompoundDescriptors
from skmix.compounds import DESCRIPTOR_FAMILIES, UndefinedDescriptorWarning, clear_cache
from skmix.compounds._conformer import lowest_energy_conformer
from tests.support import ALCOHOLS, run_mixture_checks


def describe(families, smiles):
    return CompoundDescriptors(families).set_output(transform="pandas").fit_transform(smiles)


def numbers_to_smiles(X):
    return [ALCOHOLS[int(abs(value) * 7) % 6] for value in X[:, 0]]


def test_scikit_learn_checks():
    run_mixture_checks(CompoundDescriptors(), convert=numbers_to_smiles)


def test_default_descriptors_are_rdkits_2d_set():
    values = describe(("rdkit_2d",), ["OCC", "O"])
    assert_allclose(values["MolWt"], [46.069, 18.015])
    assert "AvgIpc" in values
    assert "Ipc" not in values


def test_pan_descriptors_of_propane_by_hand():
    # Intrinsic states 2, 1.5, 2; each end gains (2 - 1.5)/2², and the middle loses both.
    row = describe(["estate", "pseudoconnectivity", "rotatable_bonds"], ["CCC"]).iloc[0]
    assert_allclose(row[["MAXDP", "MAXDN", "DELS", "RBN"]], [0.125, 0.25, 0.5, 0])
    assert_allclose(row[["Psi_i_0", "Psi_i_1"]], [2 / 2**0.5 + 1.5**-0.5, 2 / 3**0.5])
    assert_allclose(row[["Psi_i_s", "Psi_e_0"]], [5.5, 2 / 7.625**0.5 + 6.75**-0.5])


def test_estate_variation_agrees_with_rdkit():
    states = EState.EStateIndices(Chem.MolFromSmiles("CC(=O)O"))
    change = states - [2, 5 / 3, 7, 6]
    assert_allclose(
        describe("estate", ["CC(=O)O"]).iloc[0], [max(change), -min(change), sum(abs(change))]
    )


@pytest.mark.parametrize(
    ("smiles", "expected"),
    [
        ("CCCC", [1, 0.1806, 3.0472, 1.9664, 0.2248, -0.0825]),
        ("C=CC=C", [1, 0.3611, 2.5689, 1.5231, -0.2718, 0.0371]),
        ("C#C", [0, 0.0, 1.0, 0.0, 0.0242, -0.0418]),
    ],
)
def test_the_six_descriptors_of_pans_equation(smiles, expected):
    families = ["rotatable_bonds", "estate", "pseudoconnectivity", "burden", "morse"]
    names = ["RBN", "MAXDP", "Psi_i_0", "SpMax4_Bh(e)", "Mor24u", "Mor16m"]
    assert_allclose(describe(families, [smiles])[names].iloc[0], expected, atol=2e-4)


def test_esters_keep_their_rotatable_bonds():
    assert describe("rotatable_bonds", ["CCOC(C)=O"])["RBN"].item() == 2


def test_morse_signals_agree_with_rdkit():
    expected = rdMolDescriptors.CalcMORSE(lowest_energy_conformer("CCO"))[:32]
    assert_allclose(describe("morse", ["CCO"]).iloc[0, :32], expected, atol=1e-3)


def test_the_conformer_is_the_lowest_in_energy_and_reproducible():
    angle = rdMolTransforms.GetDihedralDeg(
        lowest_energy_conformer("CCCC").GetConformer(), 0, 1, 2, 3
    )
    assert abs(angle) == pytest.approx(180, abs=0.1)
    first = describe(DESCRIPTOR_FAMILIES, ["CCCCO"])
    clear_cache()
    pd.testing.assert_frame_equal(first, describe(DESCRIPTOR_FAMILIES, ["OCCCC"]))


def test_every_family_survives_tiny_molecules_and_salts():
    fitted = CompoundDescriptors(DESCRIPTOR_FAMILIES).fit(["CCO", "CCCO"])
    with pytest.warns(UndefinedDescriptorWarning):
        values = fitted.transform(["O", "[HH]", "C", "[Na+].[Cl-]", "[Ar]"])
    assert np.isfinite(values).all()


def test_a_flat_molecule_has_no_descriptor_made_of_noise():
    values = describe(["shape", "whim"], ["C=C", "C=CC=C", "C#C"])
    assert values["PBF"].eq(0).all()
    assert "WHIM_11" not in values
    assert values.abs().max(axis=None) < 1e3


def test_a_descriptor_undefined_in_training_is_dropped_and_listed():
    fitted = CompoundDescriptors(["estate", "pseudoconnectivity"]).fit(["C", "CC"])
    assert "Psi_i_0" in fitted.dropped_
    assert fitted.get_feature_names_out()[0] == "MAXDP"


def test_a_descriptor_undefined_later_is_filled_and_named():
    fitted = CompoundDescriptors("pseudoconnectivity").fit(["CC", "CCC", "CCCC"])
    with pytest.warns(UndefinedDescriptorWarning, match="C has no value for Psi_i_0"):
        assert fitted.transform(["C"])[0, 0] == pytest.approx(2.2307, abs=1e-4)  # propane's


def test_a_3d_family_refuses_a_huge_molecule():
    with pytest.raises(ValueError, match="limited to 100"):
        CompoundDescriptors("morse").fit(["C" * 101])


def test_errors_name_the_row_and_the_choices():
    with pytest.raises(ValueError, match=r"Row 1: 'C1CC'"):
        CompoundDescriptors().fit(["C", "C1CC"])
    with pytest.raises(ValueError, match="rdkit_2d"):
        CompoundDescriptors("dragon").fit(["C"])


@pytest.mark.parametrize("smiles", [["CCO"], ["C" * n + "N" for n in range(1, 20)]])
def test_workers_give_the_serial_result(smiles):
    serial = CompoundDescriptors().fit_transform(smiles)
    clear_cache()
    assert_array_equal(CompoundDescriptors(n_jobs=2).fit_transform(smiles), serial)


def test_one_row_with_four_workers_gives_the_serial_result():
    serial = CompoundDescriptors().fit_transform(["CCO"])
    clear_cache()
    assert_array_equal(CompoundDescriptors(n_jobs=4).fit_transform(["CCO"]), serial)
