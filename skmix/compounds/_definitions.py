"""What each built-in descriptor is, in a sentence that a paper's table can hold."""

from collections.abc import Iterator, Sequence
from functools import cache
from itertools import pairwise, product

from rdkit.Chem import Descriptors, MolSurf
from rdkit.Chem.EState import EState_VSA

from skmix.compounds._families import FAMILIES

_WEIGHTS = {
    "u": "unweighted",
    "m": "weighted by atomic mass",
    "v": "weighted by van der Waals volume",
    "e": "weighted by Sanderson electronegativity",
    "p": "weighted by polarisability",
    "i": "weighted by ionisation energy",
    "s": "weighted by intrinsic state",
    "r": "weighted by covalent radius",
}
_USUAL_WEIGHTS = "umvepis"
_FIELD_EFFECT = "ΔI, the change of an atom's intrinsic state that the other atoms cause"
_NAMED = {
    "MolWt": "molar mass",
    "HeavyAtomMolWt": "molar mass without hydrogen",
    "ExactMolWt": "monoisotopic mass",
    "qed": "quantitative estimate of drug-likeness",
    "SPS": "spacial score, a measure of topological complexity, per heavy atom",
    "AvgIpc": "mean information content of the characteristic polynomial's coefficients",
    "BalabanJ": "Balaban's distance connectivity index J",
    "BertzCT": "Bertz's index of molecular complexity",
    "HallKierAlpha": "Hall and Kier's α, Σ (r/r₀ − 1) of covalent radii, r₀ that of sp³ carbon",
    "Phi": "Kier's flexibility index",
    "LabuteASA": "Labute's approximate surface area",
    "TPSA": "topological polar surface area",
    "FractionCSP3": "share of the carbon atoms that are sp³",
    "MolLogP": "Wildman and Crippen's octanol–water log P",
    "MolMR": "Wildman and Crippen's molar refractivity",
    "MAXDP": f"largest positive {_FIELD_EFFECT}",
    "MAXDN": f"size of the most negative {_FIELD_EFFECT}",
    "DELS": f"sum of the absolute values of {_FIELD_EFFECT}",
    "Psi_i_s": "sum of the atoms' intrinsic states",
    "PMI1": "smallest principal moment of inertia",
    "PMI2": "middle principal moment of inertia",
    "PMI3": "largest principal moment of inertia",
    "NPR1": "ratio of the smallest to the largest principal moment of inertia",
    "NPR2": "ratio of the middle to the largest principal moment of inertia",
    "RadiusOfGyration": "radius of gyration",
    "InertialShapeFactor": "I₂/(I₁I₃), of the principal moments of inertia",
    "Eccentricity": "√(I₃² − I₁²)/I₃, of the principal moments of inertia",
    "Asphericity": "asphericity, the departure of the principal moments from those of a sphere",
    "SpherocityIndex": "spherocity, 3λ₃/(λ₁ + λ₂ + λ₃) of the covariance of the atoms' positions",
    "PBF": "mean distance of the atoms from their plane of best fit",
}
_COUNTED = {
    "NumValenceElectrons": "valence electrons",
    "NumRadicalElectrons": "unpaired electrons",
    "HeavyAtomCount": "heavy atoms",
    "NHOHCount": "hydrogen atoms on nitrogen or oxygen",
    "NOCount": "nitrogen and oxygen atoms",
    "NumAmideBonds": "amide bonds",
    "NumAtomStereoCenters": "stereocentres",
    "NumUnspecifiedAtomStereoCenters": "unspecified stereocentres",
    "NumBridgeheadAtoms": "bridgehead atoms",
    "NumSpiroAtoms": "spiro atoms",
    "NumHAcceptors": "hydrogen-bond acceptors",
    "NumHDonors": "hydrogen-bond donors",
    "NumHeteroatoms": "heteroatoms",
    "NumHeterocycles": "heterocycles",
    "NumRotatableBonds": "rotatable bonds, by RDKit's strict definition",
    "RingCount": "rings",
    "fr_bicyclic": "bonds that two fused rings share",
    "RBN": "rotatable bonds: acyclic single bonds between non-terminal heavy atoms",
}


def define_descriptor(name: str) -> str | None:
    """Say what a descriptor of `CompoundDescriptors` is, or None for any other name.

    >>> define_descriptor("Mor16m")
    '3D-MoRSE signal 16, Σ wᵢwⱼ sin(sr)/(sr) over atom pairs at s = 15 Å⁻¹, weighted by atomic mass'
    """
    return _definitions().get(name)


@cache
def _definitions() -> dict[str, str]:
    found = {
        name: own.__doc__[0].lower() + own.__doc__[1:]
        for name, own in Descriptors.descList
        if name.startswith("fr_")
    }
    found |= _NAMED | {name: f"number of {what}" for name, what in _COUNTED.items()}
    found |= dict(_rdkit_series()) | dict(_surface_areas()) | dict(_pan_series())
    numbered = {"autocorr_3d": _autocorrelations, "rdf": _rdf, "whim": _whim, "getaway": _getaway}
    for family, definitions in numbered.items():
        found |= zip(FAMILIES[family].names, definitions(), strict=True)
    return found


def _rdkit_series() -> Iterator[tuple[str, str]]:
    for end, size in (("Max", "largest"), ("Min", "smallest")):
        yield f"{end}EStateIndex", f"{size} electrotopological state of an atom"
        yield f"{end}AbsEStateIndex", f"{size} absolute electrotopological state of an atom"
        yield f"{end}PartialCharge", f"{size} Gasteiger charge of an atom"
    for end, size in (("Max", "larger"), ("Min", "smaller")):
        yield f"{end}AbsPartialCharge", f"the {size} in size of the two extreme Gasteiger charges"
    diagonals = {
        "MW": "atomic masses",
        "CHG": "Gasteiger charges",
        "LOGP": "contributions to log P",
        "MR": "contributions to molar refractivity",
    }
    for code, values in diagonals.items():
        for end, size in (("HI", "largest"), ("LO" if code == "CHG" else "LOW", "smallest")):
            yield f"BCUT2D_{code}{end}", f"{size} eigenvalue of the Burden matrix of {values}"
    for k in (1, 2, 3):
        yield f"FpDensityMorgan{k}", f"distinct atom environments up to radius {k}, per heavy atom"
        yield f"Kappa{k}", f"Kier's shape index κ of order {k}"
    for k in range(5):
        yield f"Chi{k}", f"Randić connectivity index χ of order {k}"
        yield f"Chi{k}v", f"Kier and Hall's valence connectivity index χ of order {k}"
        yield f"Chi{k}n", f"connectivity index χ of order {k}, from counts of valence electrons"
    for kind, rings in product(
        ("Aliphatic", "Aromatic", "Saturated"), ("Carbocycles", "Heterocycles", "Rings")
    ):
        yield f"Num{kind}{rings}", f"number of {kind} {rings}".lower()


def _surface_areas() -> Iterator[tuple[str, str]]:
    area = "van der Waals surface area"
    series = {
        "PEOE_VSA": (area, "Gasteiger charge", MolSurf.chgBins),
        "SMR_VSA": (area, "contribution to molar refractivity", MolSurf.mrBins),
        "SlogP_VSA": (area, "contribution to log P", MolSurf.logpBins),
        "EState_VSA": (area, "electrotopological state", EState_VSA.estateBins),
        "VSA_EState": ("summed electrotopological state", area, EState_VSA.vsaBins),
    }
    for prefix, (summed, binned, edges) in series.items():
        for k, span in enumerate(_spans(edges), start=1):
            yield f"{prefix}{k}", f"{summed} of the atoms whose {binned} is {span}"


def _spans(edges: Sequence[float]) -> list[str]:
    between = (f"from {low:g} to {high:g}" for low, high in pairwise(edges))
    return [f"below {edges[0]:g}", *between, f"{edges[-1]:g} or more"]


def _pan_series() -> Iterator[tuple[str, str]]:
    for code, states in (("i", "intrinsic states"), ("e", "electrotopological states plus 5.5")):
        index = f"pseudoconnectivity index of the atoms' {states}, S"
        yield f"Psi_{code}_0", f"{index}: Σ 1/√S over atoms"
        yield f"Psi_{code}_1", f"{index}: Σ 1/√(SᵢSⱼ) over bonds"
        yield f"Psi_{code}_A", f"mean of the atoms' {states}"
    for code in _USUAL_WEIGHTS:
        matrix = f"the Burden matrix with hydrogens, {_WEIGHTS[code]}"
        for k in range(1, 9):
            yield f"SpMax{k}_Bh({code})", f"eigenvalue no. {k} from the top of {matrix}; at least 0"
            yield (
                f"SpMin{k}_Bh({code})",
                f"minus eigenvalue no. {k} from the bottom of {matrix}; at least 0",
            )
        for k in range(1, 33):
            formula = f"Σ wᵢwⱼ sin(sr)/(sr) over atom pairs at s = {k - 1} Å⁻¹"
            yield f"Mor{k:02d}{code}", f"3D-MoRSE signal {k}, {formula}, {_WEIGHTS[code]}"


# RDKit numbers the descriptors of the next four families. Their usual names are in brackets.
def _autocorrelations() -> Iterator[str]:
    for (code, weight), lag in product(_WEIGHTS.items(), range(1, 11)):
        yield f"3D autocorrelation at topological distance {lag}, {weight} (TDB{lag:02d}{code})"


def _rdf() -> Iterator[str]:
    for code, tenths in product(_USUAL_WEIGHTS, range(10, 160, 5)):
        what = f"radial distribution function of atom pairs at {tenths / 10:g} Å"
        yield f"{what}, {_WEIGHTS[code]} (RDF{tenths:03d}{code})"


def _whim() -> Iterator[str]:
    directional = (("L", "size", 3), ("P", "shape", 2), ("G", "symmetry", 3), ("E", "density", 3))
    for code, (letter, what, n_axes) in product(_USUAL_WEIGHTS, directional):
        for k in range(1, n_axes + 1):
            yield f"WHIM {what} along principal axis {k}, {_WEIGHTS[code]} ({letter}{k}{code})"
    totals = {
        "T": "linear size",
        "A": "quadratic size",
        "G": "symmetry",
        "K": "shape",
        "D": "density",
        "V": "size",
    }
    for letter, what in totals.items():
        for code in "um" if letter == "G" else _USUAL_WEIGHTS:
            yield f"WHIM total {what}, {_WEIGHTS[code]} ({letter}{code})"


def _getaway() -> Iterator[str]:
    def series(
        code: str, letter: str, what: str, first: int, total: str, sign: str = ""
    ) -> Iterator[str]:
        for lag in range(first, 9):
            yield f"GETAWAY {what} of lag {lag}, {_WEIGHTS[code]} ({letter}{lag}{code}{sign})"
        yield f"GETAWAY {what} over all lags, {_WEIGHTS[code]} ({total}{code}{sign})"

    yield "GETAWAY total information content of the atoms' leverages (ITH)"
    yield "GETAWAY standardised information content of the atoms' leverages (ISH)"
    yield "GETAWAY mean information content of the leverages' magnitudes (HIC)"
    yield "GETAWAY geometric mean of the atoms' leverages (HGM)"
    for code in _USUAL_WEIGHTS:
        yield from series(code, "H", "H autocorrelation", 0, "HT")
        yield from series(code, "HATS", "leverage-weighted autocorrelation", 0, "HATS")
    yield "GETAWAY connectivity index of the influence/distance matrix (RCON)"
    yield "GETAWAY mean row sum of the influence/distance matrix (RARS)"
    yield "GETAWAY largest eigenvalue of the influence/distance matrix (REIG)"
    for code in _USUAL_WEIGHTS:
        yield from series(code, "R", "R autocorrelation", 1, "RT")
        yield from series(code, "R", "maximal R autocorrelation", 1, "RT", "+")
