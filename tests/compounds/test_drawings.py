import pytest
from rdkit import Chem
from rdkit.Chem.rdMolDescriptors import CalcMolFormula

from skmix.compounds import canonical_smiles, smiles_of_inchi

# The first drawing of each compound is the usual one.
COMPOUNDS = [
    "CS(C)=O C[S+](C)[O-]",
    "CS(C)(=O)=O C[S+2](C)([O-])[O-] C[S+](C)(=O)[O-]",
    "CC[S@](C)=O CC[S@+](C)[O-]",
    "CP(C)(C)=O C[P+](C)(C)[O-]",
    "CN(C)C=O C[N+](C)=C[O-]",
    "C[N+](=O)[O-] CN(=O)=O",
    "CN=[N+]=[N-] C[N-][N+]#N",
    "C=[N+]=[N-] [CH2-][N+]#N",
    "[N-]=[N+]=O N#[N+][O-]",
    "NCC(=O)O [NH3+]CC(=O)[O-]",
    "CCCCn1cc[n+](C)c1.[Cl-] CCCC[n+]1ccn(C)c1.[Cl-] CCCCN1C=C[N+](=C1)C.[Cl-]",
    "Cn1cc[nH+]c1.[Cl-] C[n+]1cc[nH]c1.[Cl-] Cn1ccnc1.Cl",
    "Nc1cccc[nH+]1.[Cl-] Nc1ccccn1.Cl [NH2+]=c1cccc[nH]1.[Cl-] [NH3+]c1ccccn1.[Cl-]",
    "CC[NH3+].[Cl-] CCN.Cl CCN.[H+].[Cl-]",
    "CC(=O)[O-].[NH3+]CCO CC(=O)O.NCCO",
    "NC(N)=[NH2+].NC(N)=[NH2+].O=C([O-])[O-] N=C(N)N.N=C(N)N.O=C(O)O",
    "CNC(N)=[NH2+].[Cl-] CN=C(N)N.Cl CNC(=N)N.Cl C[NH+]=C(N)N.[Cl-]",
    "O=S(=O)([O-])[O-].[NH4+].[NH4+] N.N.OS(=O)(=O)O",
    "O=S(=O)([O-])O.[NH4+] N.OS(=O)(=O)O",
    "O=[N+]([O-])[O-].[NH4+] N.O[N+](=O)[O-]",
    # A nitro group never takes the proton of a strong acid.
    "O=[N+]([O-])c1cccc(S(=O)(=O)O)c1 OS(=O)(=O)c1cccc(N(=O)=O)c1",
    "O=[N+]([O-])c1cc([N+](=O)[O-])c(O)c([N+](=O)[O-])c1",
    "[Cl-].[NH3+]c1ccc([N+](=O)[O-])cc1 Nc1ccc(N(=O)=O)cc1.Cl",
    "C[NH+](C)C.O=C([O-])C(O)C(O)C(=O)O CN(C)C.OC(=O)C(O)C(O)C(=O)O",
    "[NH3+]CC(=O)O.[Cl-] NCC(=O)O.Cl [NH3+]CC(=O)[O-].Cl",
    "C[N+](C)(C)CC(=O)O.[Cl-] C[N+](C)(C)CC(=O)[O-].Cl",
    "[NH3+]CC[NH3+].[I-].[I-] NCCN.I.I",
    "N#C[S-].[K+] [N-]=C=S.[K+]",
    "N#C[N-]C#N.[Na+] N#CN=C=[N-].[Na+]",
    "N#C[C-](C#N)C#N.[K+] N#CC(C#N)=C=[N-].[K+]",
    "CS(=O)(=O)[N-]S(C)(=O)=O.[Li+] CS(=O)(=O)N=S(C)(=O)[O-].[Li+] CS(=O)(=O)N([Li])S(C)(=O)=O",
    "[Cl-].[Na+] [Na]Cl",
    "[Cl-].[Cl-].[Zn+2] Cl[Zn]Cl",
    "[O-2].[Zn+2] O=[Zn]",
    "Cl[Sn](Cl)(Cl)Cl [Sn+4].[Cl-].[Cl-].[Cl-].[Cl-]",
    "O=[Ti]=O [O-2].[O-2].[Ti+4]",
    "CC(=O)[O-].[Na+] CC(=O)O[Na] CC(=O)O.[Na]",
    "CC[O+](CC)[B-](F)(F)F CCOCC.FB(F)F",
    "C[NH+](C)[BH3-] CNC.B",
    "CC1(C)CCCC(C)(C)N1[O]",
    "NC(N)=O.OO",
    "[2H][N+]([2H])([2H])[2H].[Cl-]",
    "[2H]OC(C)=O",
    # Each of these differs from one above, or from its neighbour, and must stay apart.
    "CC[S@@](C)=O",
    "COSC",
    "CON=O",
    "CC[NH3+]",
    "CCN",
    "CC[NH3+].[Br-]",
    "C[NH2+]C.[Cl-]",
    "CCCCn1ccc[n+]1C.[Cl-]",
    "N#C[O-].[K+]",
    "[C-]#[N+][O-].[K+]",
    "CC(C)=O",
    "C=C(C)O",
    "Oc1ccccn1",
    "O=c1cccc[nH]1",
]


def plain(smiles):
    return Chem.CanonSmiles(smiles)


@pytest.mark.parametrize("drawings", [text.split() for text in COMPOUNDS], ids=lambda d: d[0])
def test_every_drawing_of_a_compound_gives_the_usual_one_in_any_atom_order(drawings):
    for drawing in drawings:
        molecule = Chem.MolFromSmiles(drawing)
        for spelling in Chem.MolToRandomSmilesVect(molecule, 5, randomSeed=1):
            assert canonical_smiles(spelling) == plain(drawings[0])


def test_distinct_compounds_stay_apart():
    assert len({canonical_smiles(text.split()[0]) for text in COMPOUNDS}) == len(COMPOUNDS)


@pytest.mark.parametrize(
    "salt",
    [
        "CCN(C)C(=O)Oc1cccc(c1)[C@H](C)N(C)C.OC(=O)[C@H](O)[C@@H](O)C(=O)O",  # a tartrate
        "NC(CCCN=C(N)N)C(=O)O.OC(=O)CCC(=O)C(=O)O",  # arginine ketoglutarate
        "CCN(CCOC)c1ccc(N)c(C)c1.Cc1ccc(S(=O)(=O)O)cc1",
        "CCCCN1CCCCC1C(=O)Nc1c(C)cccc1C.Cl.O",
        "NC(N)=O.O[N+](=O)[O-]",
        "Cn1cnc2c1c(=O)n(C)c(=O)n2C.O",
        "CCCCn1cc[n+](C)c1.CC1(C)CC(OS(=O)(=O)[O-])CC(C)(C)N1[O]",
    ],
)
def test_salts_from_published_tables_keep_their_formula(salt):
    smiles = canonical_smiles(salt)
    assert canonical_smiles(smiles) == smiles
    assert CalcMolFormula(Chem.MolFromSmiles(smiles)) == CalcMolFormula(Chem.MolFromSmiles(salt))


@pytest.mark.parametrize(
    "mixture",
    [
        "CC(=O)O.CCO",
        "CC(=O)O.O",
        "CC(=O)O.CN(C)C=O",
        "CCN.CCO",
        "CC#N.O",
        "NCCO.O",
        "CCN.Cl.CCO",
        "CC(=O)O.NCCO.c1ccccc1",
        "NCC(=O)O.CC(N)C(=O)O",
        "C[N+](C)(C)CCO.[Cl-].NC(N)=O",
        "CCOCC.FB(F)F.CCCCCC",
        "C#CC.C=C=C",
        "*CCO*.CCO",
    ],
)
def test_a_mixture_in_one_cell_is_refused(mixture):
    with pytest.raises(ValueError, match="several molecules"):
        canonical_smiles(mixture)


@pytest.mark.parametrize(
    "smiles",
    [
        "NC(N)=O",
        "NC=O",
        "CNC(C)=O",
        "NC(N)=S",
        "O=C1CCCCCN1",
        "O=C1CCC(=O)N1",
        "O=c1cccc[nH]1",
        "O=c1cc[nH]c(=O)[nH]1",
        "Nc1nc(N)nc(N)n1",
        "CC(=O)Nc1ccc(O)cc1",
        "C[C@H](N)C(=O)N[C@@H](C)C(=O)O",
        "C/C=C/C(N)=O",
        "CC(=O)CC(C)=O",
        "C=CO",
        "O=S(=O)([O-])[O-].[NH4+].[NH4+]",
        "CCCCn1cc[n+](C)c1.[Cl-]",
        "CS(C)=O",
        "CC(=O)[O-].[Na+]",
        "[Cl-].[Cl-].[Zn+2]",
    ],
)
def test_an_inchi_gives_the_usual_tautomer(smiles):
    assert smiles_of_inchi(Chem.MolToInchi(Chem.MolFromSmiles(smiles))) == plain(smiles)
