import re
from collections import Counter

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose
from rdkit import Chem

from skmix.handbook import _tables, resolve_all
from skmix.io import read_mixtures, read_names, resolve


@pytest.fixture
def csv(tmp_path):
    def write(text):
        path = tmp_path / f"{len(list(tmp_path.iterdir()))}.csv"
        path.write_text(text, encoding="utf-8")
        return path

    return write


@pytest.mark.parametrize(
    ("text", "smiles"),
    [
        ("butanol", "CCCCO"),
        (" N-Octane ", "CCCCCCCC"),
        ("ethyl laurate", "CCCCCCCCCCCC(=O)OCC"),
        ("2–butanol", "CCC(C)O"),
        ("butyl acetate", "CCCCOC(C)=O"),
        ("p-xylene", "Cc1ccc(C)cc1"),
        ("iso-octane", "CC(C)CC(C)(C)C"),
        ("hydrogen", "[H][H]"),
        ("carbon monoxide", "[C-]#[O+]"),
        ("THF", "C1CCOC1"),
        ("R-32", "FCF"),
        ("R-125", "FC(F)C(F)(F)F"),
        ("R744", "O=C=O"),
        ("HFO-1234ze (E)", "F/C=C/C(F)(F)F"),
        ("MDEA", "CN(CCO)CCO"),
        ("methoxypropanol", "COCC(C)O"),
        ("glycerin", "OCC(O)CO"),
        ("urea", "NC(N)=O"),
        ("000064-17-5", "CCO"),
        ("InChI=1S/CH4O/c1-2/h2H,1H3", "CO"),
        ("OCC", "CCO"),
    ],
)
def test_identifiers_resolve(text, smiles):
    assert resolve(text).smiles == smiles


@pytest.mark.parametrize(
    ("cause", "texts"),
    [
        ("mixture", ["LPG", "petroleum ether", "benzine", "natural gas", "hexanes", "PEG"]),
        ("mixture", ["xylenes", "polyethylene glycol", "biogas", "R410A", "formalin"]),
        ("ambiguous", ["xylene", "butene", "butylene", "2-butene", "dichloroethylene"]),
        ("ambiguous", ["dipropylene glycol", "1330-20-7"]),
        ("formula", ["C2H6O", "c2h6o", "CO", "C", "N", "O", "NO", "C4H10"]),
        ("abbreviation", ["TEA", "DMPU", "TEGDME"]),
        ("trade name", ["balance", "control", "diluent", "trial"]),
        ("mixture", ["isododecane"]),
        ("refrigerant", ["R-318"]),
        ("blank", ["", "  "]),
        ("not a name", ["1", "smiles=OCC", "ethanool"]),
        ("check digit", ["64-17-6"]),
        ("one compound", ["8030-30-6", "9002-89-5", "25322-69-4"]),  # naphtha, PVA, PPG
        ("several molecules", ["CCO.O"]),
        ("InChI", ["InChI=1S/nonsense"]),
        ("too large", ["C" * 1001, "C" * 100_000]),
    ],
)
def test_doubtful_identifiers_are_refused(cause, texts):
    for text in texts:
        with pytest.raises(ValueError, match=cause):
            resolve(text)


def test_a_list_has_one_kind():
    assert resolve_all(["CO", "CCO"])[0].smiles == "CO"
    assert resolve("CO", kind="smiles").smiles == "CO"
    for others in (["methane"], ["CH4", "CCC"]):
        with pytest.raises(ValueError, match="'CO' looks like a formula"):
            resolve_all(["CO", *others])


def test_every_refusal_is_listed():
    with pytest.raises(ValueError, match=r"(?s)'LPG'.*'xylene'"):
        resolve_all(["LPG", "water", "xylene"])


def test_the_cas_number_is_found_from_any_identifier():
    assert {resolve(text).cas for text in ("ethanol", "OCC", "64-17-5")} == {"64-17-5"}
    assert resolve("CCCCCCC(F)CCC(Br)CCOCCCl").cas is None


def test_own_names_go_before_the_handbook_but_never_change_a_smiles():
    names = {"Xylene": "Cc1cccc(C)c1", "CO": "[C-]#[O+]"}
    assert resolve("XYLENE", names=names).smiles == "Cc1cccc(C)c1"
    assert resolve("CO", names=names).smiles == "[C-]#[O+]"
    assert resolve("CO", kind="smiles", names=names).smiles == "CO"


def test_a_name_table_is_read_from_a_file(csv):
    assert read_names(csv("Code;SMILES\nA7;OCC\n")) == {"A7": "CCO"}
    assert read_names(csv("name,CAS\nA7,67-56-1\n")) == {"A7": "CO"}
    with pytest.raises(ValueError, match=r"(?s)'A' has two structures.*'B': 'C1'"):
        read_names(csv("name,smiles\nA,CCO\nA,CO\nB,C1\n"))


@pytest.mark.parametrize(
    ("basis", "ethanol"),
    [("mole", 0.5), ("gas_volume", 0.5), ("mass", 0.281115), ("liquid_volume", 0.236147)],
)
def test_equal_amounts_of_ethanol_and_water(csv, basis, ethanol):
    table = csv("smiles_1,smiles_2,amount 1,amount 2\nCCO,O,50,50\n")
    X, _ = read_mixtures(table, basis=basis, densities={"CCO": 0.789, "O": 0.998})
    assert_allclose(X[["x_1", "x_2"]], [[ethanol, 1 - ethanol]], atol=1e-6)


def test_a_gas_has_no_liquid_density(csv):
    table = csv("smiles_1,smiles_2,amount 1,amount 2\nC,CCO,50,50\n")
    with pytest.raises(ValueError, match="gas_volume"):
        read_mixtures(table, basis="liquid_volume")


def test_volume_ratios_of_methanol_and_toluene():
    methanol = np.array([1, 3, 5, 7, 9])
    table = pd.DataFrame(
        {"Component 1": "Methanol", "Component 2": "Toluene", "Volume ratio 1": methanol}
    ).assign(**{"Volume ratio 2": 10 - methanol})
    moles = methanol * 0.7914 / 32.042, (10 - methanol) * 0.8669 / 92.141  # densities at 20 °C
    options = {"basis": "liquid_volume", "amounts": "parts"}
    X, _ = read_mixtures(table, **options)
    assert_allclose(X["x_1"], moles[0] / sum(moles), atol=5e-4)
    X, _ = read_mixtures(table, densities={"methanol": 0.7914, "toluene": 0.8669}, **options)
    assert_allclose(X["x_1"], moles[0] / sum(moles), atol=1e-9)


def test_densities_from_a_file_and_in_other_units(csv):
    table = pd.DataFrame({"smiles_1": ["CCO"], "smiles_2": "O", "vol% 1": 50})
    densities = csv("name,density (kg/m³)\nethanol,789\nwater,998\n")
    X, _ = read_mixtures(table, basis="liquid_volume", densities=densities)
    assert X["x_1"][0] == pytest.approx(0.236147, abs=1e-6)
    with pytest.raises(ValueError, match="g/mL"):
        read_mixtures(table, basis="liquid_volume", densities={"ethanol": 789})


def test_refrigerant_numbers_count_the_atoms():
    for code in (row["number"] for row in _tables._rows("refrigerants")):
        number = int(re.search(r"\d+", code)[0])
        if not 600 <= number < 800:  # these series are numbered in other ways
            atoms = Chem.AddHs(Chem.MolFromSmiles(resolve(f"R-{code}").smiles)).GetAtoms()
            n = Counter(atom.GetSymbol() for atom in atoms)
            assert number % 1000 == 100 * (n["C"] - 1) + 10 * (n["H"] + 1) + n["F"]


@pytest.mark.parametrize("initials", ["PG", "DEA", "TEA"])
def test_initials_get_no_suggestion_to_accept_by_mistake(initials):
    with pytest.raises(ValueError, match="abbreviation") as error:
        resolve(initials)
    assert error.value.questions[0].suggestion is None


def test_the_table_is_searched_from_its_first_line_to_its_last():
    lines = _tables._checked_lines().decode().splitlines()
    for line in [*lines[::5000], lines[-1]]:
        key, *fields = line.split("\t")
        assert _tables._fields(key) == fields
        assert _tables._fields(key + "?") == []
