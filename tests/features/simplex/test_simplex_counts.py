"""Values against cases worked by hand, and against a brute-force counter."""

import itertools

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from numpy.testing import assert_allclose, assert_array_equal
from rdkit import Chem

from skmix.compounds import canonical_smiles, clear_cache
from skmix.features import SimplexTransformer
from skmix.features.simplex import _counting, _graph, _rows
from tests.features.simplex.brute_force import as_dicts, row_values
from tests.support import SOLVENTS, as_frame, blends, mixture_rows, rewritten

ALL_LABELINGS = ["elm", "CHARGE", "LOGP", "REFRACTIVITY", "HB", "none"]
UNUSUAL = [
    "O",
    "C",
    "[H][H]",
    "[2H]OC([2H])C",
    "CC(=O)[O-].[Na+]",
    "C[Se]CC",
    "C[N+](=O)[O-]",
    "[NH3]->[Pt](Cl)(Cl)<-[NH3]",
    "c1cc[nH]c1",
    "Oc1ccccn1",
    "C1=CC=C1",
    "C12C3C1C23",
    "OC(O)CO",
    "[H]/N=C/C",
]


def structures(smiles, labeling="elm", **options):
    (values,) = as_dicts(SimplexTransformer(labeling, **options), [[smiles, 1.0]])
    return {name.rpartition("|")[2]: value for name, value in values.items()}


@pytest.mark.parametrize(
    ("smiles", "expected"),
    [
        ("CC(C)=O", {"C-C(-C)=O": 1}),
        ("CC(=O)O", {"C-C(-O)=O": 1}),
        ("CC1CC1", {"C-C-1-C-C-1": 1}),
        ("C1=CC=C1", {"C-1=C-C=C-1": 1}),
        ("CCC#N", {"C-C-C#N": 1}),
        # Leave out one atom of five: an end, the one next to it, or the middle.
        ("CCCCC", {"C-C-C-C": 2, "C.C-C-C": 2, "C-C.C-C": 1}),
        # Leave out two atoms of six: ortho, meta or para.
        ("c1ccccc1", {"C:C:C:C": 6, "C.C:C:C": 6, "C:C.C:C": 3}),
        ("CC[O-].[Na+]", {"C-C-O.Na": 1}),
    ],
)
def test_simplexes_of_one_compound(smiles, expected):
    assert structures(smiles) == expected


def test_all_eleven_shapes_have_their_published_names():
    compounds = ["CCCCCCC", "CC(C)C", "CCC1CC1", "C1CCC1", "C1C2CC12", "C12C3C1C23"]
    found = set().union(*(structures(smiles, "none", max_components=4) for smiles in compounds))
    assert found == {
        *("A.A.A.A", "A.A.A-A", "A-A.A-A", "A.A-A-A", "A.A-1-A-A-1", "A-A-A-A", "A-A(-A)-A"),
        *("A-A-1-A-A-1", "A-1-A-A-A-1", "A-1-A-2-A-A-1-2", "A-1-1-A-2-A-1-A-1-2"),
    }


def test_hydrogens_are_atoms_on_request():
    assert structures("C", hydrogens=True, max_components=4) == {"C(-H)(-H)-H": 4, "H.H.H.H": 1}


def test_a_donor_that_also_accepts_counts_under_three_labels():
    ends = ["A-I-I-AD", "A-I-I-D", "AD-I-I-D"]
    alike = ["A-I-I-A", "AD-I-I-AD", "D-I-I-D"]
    assert structures("OCCO", "HB") == dict.fromkeys(ends, 2) | dict.fromkeys(alike, 1)


def test_a_value_on_an_edge_belongs_to_the_lower_bin():
    # Wildman and Crippen give every carbon of butane a refractivity of 2.503.
    for edges, label in [([2.503], "A"), ([2.5], "B"), ([0, 1, 2, 2.5, 9], "E")]:
        found = structures("CCCC", "REFRACTIVITY", bin_edges={"REFRACTIVITY": edges})
        assert found == {"-".join(label * 4): 1}


@pytest.mark.parametrize(
    ("options", "single", "across"),
    [
        ({}, 0.7, 2 * 0.3 * 2),
        ({"single_rule": "unweighted", "mixture_rule": "product"}, 1, 0.3 * 0.7 * 2),
        ({"mixture_rule": "product", "self_association": True}, 0.7, (0.21 + 0.09 + 0.49) * 2),
        ({"mixture_rule": "none"}, 0.7, 0),
    ],
)
def test_weights_of_ethanol_with_acetic_acid(options, single, across):
    (values,) = as_dicts(SimplexTransformer("elm", **options), [["CCO", "CC(=O)O", 0.3, 0.7]])
    assert values["|S|n|||4|||elm|C-C(-O)=O"] == pytest.approx(single)
    assert values.get("|M|n|||4|||elm|C-C.C-O", 0) == pytest.approx(across)


@st.composite
def molecules(draw, max_atoms):
    """Draw a tree of atoms, and close rings and raise bond orders where valence allows."""
    valences = {"C": 4, "N": 3, "O": 2, "S": 2, "Cl": 1}
    symbols = draw(st.lists(st.sampled_from([*"CCCC", *valences]), min_size=3, max_size=max_atoms))
    molecule, free = Chem.RWMol(), []

    def join(a, b):
        order = min(draw(st.sampled_from([1, 1, 1, 1, 2, 3])), free[a], free[b])
        if order and a != b and not molecule.GetBondBetweenAtoms(a, b):
            molecule.AddBond(a, b, Chem.BondType.values[order])
            free[a] -= order
            free[b] -= order

    for symbol in symbols:
        if (open_atoms := [atom for atom, n in enumerate(free) if n]) or not free:
            free.append(valences[symbol])
            atom = molecule.AddAtom(Chem.Atom(symbol))
            if open_atoms:
                join(atom, draw(st.sampled_from(open_atoms)))
    for _ in range(draw(st.integers(0, 4))):
        join(*(draw(st.integers(0, len(free) - 1)) for _ in "ab"))
    return canonical_smiles(Chem.MolToSmiles(molecule))


@st.composite
def transformers(draw):
    max_atoms = draw(st.sampled_from([4, 4, 4, 1, 2, 3, 5, 6]))
    max_components = draw(st.sampled_from([2, 2, 2, 1, 3, 4]))
    rule = draw(st.sampled_from(["double_min", "product", "product", "none"]))
    return SimplexTransformer(
        draw(st.lists(st.sampled_from(ALL_LABELINGS), min_size=1, max_size=2, unique=True)),
        hydrogens=max_atoms <= 4 and draw(st.booleans()),
        min_atoms=draw(st.integers(1, max_atoms)),
        max_atoms=max_atoms,
        min_components=draw(st.integers(1, max_components)),
        max_components=max_components,
        single_rule=draw(st.sampled_from(["fraction", "unweighted"])),
        mixture_rule=rule,
        self_association=rule == "product" and draw(st.booleans()),
        max_mix_components=draw(st.integers(2, 4 if max_atoms <= 4 else 3))
        if rule == "product"
        else 2,
    )


def assert_equals_brute_force(transformer, rows):
    expected = [row_values(row, transformer) for row in rows]
    if not any(expected):
        with pytest.raises(ValueError, match="No row has a fragment"):
            transformer.fit(as_frame(rows))
        return
    found = as_dicts(transformer, as_frame(rows))
    assert transformer.get_feature_names_out().tolist() == sorted(set().union(*expected))
    for values, wanted in zip(found, expected, strict=True):
        assert values == pytest.approx(wanted)


@settings(max_examples=120)
@given(transformers(), st.data())
def test_random_molecules_and_options_equal_brute_force(transformer, data):
    compound = molecules(5 if transformer.hydrogens else 8)
    compounds = data.draw(st.lists(compound, min_size=1, max_size=4, unique=True))
    assert_equals_brute_force(transformer, data.draw(mixture_rows(compounds, max_rows=3)))


@pytest.mark.parametrize("hydrogens", [False, True])
def test_unusual_compounds_equal_brute_force(hydrogens):
    rows = [[(a, 0.25), (b, 0.75)] for a, b in itertools.pairwise(UNUSUAL)]
    assert_equals_brute_force(SimplexTransformer(ALL_LABELINGS, hydrogens=hydrogens), rows)


@given(mixture_rows([*SOLVENTS, "Oc1ccccn1", "C1=CC=C1"]), st.integers(0, 1000))
def test_slot_order_and_spelling_change_nothing(rows, seed):
    rows = [*rows, [("CCCC", 1.0)]]
    one, other = SimplexTransformer(), SimplexTransformer()
    assert_array_equal(
        one.fit_transform(as_frame(rows)), other.fit_transform(rewritten(rows, seed))
    )
    assert_array_equal(one.get_feature_names_out(), other.get_feature_names_out())


@given(mixture_rows([*SOLVENTS, *UNUSUAL], max_rows=3))
def test_transform_gives_the_learned_columns_and_no_others(rows):
    transformer = SimplexTransformer(["elm", "HB"]).fit(blends(SOLVENTS[3:8]))
    expected = pd.DataFrame([row_values(row, transformer) for row in rows], index=range(len(rows)))
    expected = expected.reindex(columns=transformer.get_feature_names_out()).fillna(0)
    assert_allclose(transformer.transform(as_frame(rows)), expected.to_numpy(float))


def test_a_mixture_tends_to_the_pure_compound():
    X = [["CCCCO", "Cc1ccccc1", x] for x in (1, 1 - 1e-9)]
    pure, nearly = SimplexTransformer().fit_transform(X)
    assert_allclose(nearly, pure, atol=1e-6)
    assert np.count_nonzero(nearly) > np.count_nonzero(pure)


@pytest.mark.parametrize("sparse_output", [False, True])
def test_cutting_the_work_into_batches_changes_nothing(monkeypatch, sparse_output):
    rows = [[(a, 0.2), (b, 0.3), (c, 0.5)] for a, b, c in itertools.combinations(SOLVENTS[4:], 3)]
    X = as_frame(rows).assign(temperature=np.arange(len(rows)))
    options = {"mixture_rule": "product", "max_mix_components": 3}
    whole = SimplexTransformer(**options).fit_transform(X)
    clear_cache()
    monkeypatch.setattr(_graph, "MAX_SETS", 100)
    monkeypatch.setattr(_counting, "_CHARACTERS_AT_ONCE", 20)
    monkeypatch.setattr(_rows, "_TERMS_AT_ONCE", 2000)
    monkeypatch.setattr(_rows, "_COMPOUNDS_AT_ONCE", 5)
    parts = SimplexTransformer(sparse_output=sparse_output, **options).fit_transform(X)
    assert_allclose(parts.toarray() if sparse_output else parts, whole)
