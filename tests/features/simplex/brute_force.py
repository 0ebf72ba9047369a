"""A slow, plain simplex counter that shares no code with the package."""

import math
from collections import Counter
from functools import cache
from itertools import combinations, combinations_with_replacement, permutations, product

from rdkit import Chem
from rdkit.Chem import rdMolDescriptors, rdPartialCharges

EDGES = {"CHARGE": (-0.05, 0, 0.05), "LOGP": (-0.5, 0, 0.5), "REFRACTIVITY": (1.5, 3, 8)}
CODES = {"SINGLE": 1, "DATIVE": 1, "DOUBLE": 2, "TRIPLE": 3, "AROMATIC": 4}
DONOR = Chem.MolFromSmarts("[#7,#8;!H0]")
ACCEPTOR = Chem.MolFromSmarts("[#7,#8;+0,-;!$([#7X3]a);!$([#7X3]*=[#8,#16])]")


def as_dicts(transformer, X):
    """Fit, and return the non-zero values of each row by name."""
    values = transformer.fit_transform(X)
    names = transformer.get_feature_names_out()
    return [{name: v for name, v in zip(names, row, strict=True) if v} for row in values]


def atom_labels(molecule, labeling):
    """List the labels of each atom of a molecule that has its hydrogens."""
    atoms = list(molecule.GetAtoms())
    if labeling in ("elm", "none"):
        return [[atom.GetSymbol() if labeling == "elm" else "A"] for atom in atoms]
    if labeling == "HB":
        donors, acceptors = map(molecule.GetSubstructMatches, (DONOR, ACCEPTOR))
        roles = ["A" * ((i,) in acceptors) + "D" * ((i,) in donors) for i in range(len(atoms))]
        return [["A", "D", "AD"] if role == "AD" else [role or "I"] for role in roles]
    if labeling == "CHARGE":
        rdPartialCharges.ComputeGasteigerCharges(molecule)
        values = [round(atom.GetDoubleProp("_GasteigerCharge"), 2) for atom in atoms]
    else:
        values = [p[labeling != "LOGP"] for p in rdMolDescriptors._CalcCrippenContribs(molecule)]
    return [
        ["ABCD"[sum(v > edge for edge in EDGES[labeling])] if math.isfinite(v) else "NA"]
        for v in values
    ]


@cache
def piece_text(labels, bonds):
    """Spell a connected piece; `bonds` is its matrix of bond codes."""
    atoms = range(len(labels))
    ranks = [sorted(set(labels)).index(label) for label in labels]
    for _ in atoms:
        keys = [
            (ranks[a], sorted((ranks[b], bonds[a][b]) for b in atoms if bonds[a][b])) for a in atoms
        ]
        ranks = [sorted(keys).index(key) for key in keys]
    orders = [p for p in permutations(atoms) if [ranks[a] for a in p] == sorted(ranks)]
    return min(walk(order, labels, bonds) for order in orders)


def walk(order, labels, bonds):
    marks, children, counter = {}, {}, [1]

    def visit(path):
        atom = path[-1]
        marks[atom], children[atom], counter[0] = [], [], 1
        for other in (other for other in order if bonds[atom][other]):
            if other not in marks:
                children[atom].append(other)
                visit([*path, other])
            elif other in path[:-2]:
                for end in (atom, other):
                    marks[end].append(" -=#:"[bonds[atom][other]] + str(counter[0]))
                counter[0] += 1

    def write(atom):
        texts = [" -=#:"[bonds[atom][child]] + write(child) for child in children[atom]]
        return "".join([labels[atom], *marks[atom], *(f"({t})" for t in texts[:-1]), *texts[-1:]])

    visit([order[0]])
    return write(order[0])


@cache
def fragments(smiles, labeling, hydrogens, max_atoms):
    """Count every set of atoms under (size, sorted texts of its pieces)."""
    molecule = Chem.AddHs(Chem.MolFromSmiles(smiles))
    labels = atom_labels(molecule, labeling)
    atoms = [atom.GetIdx() for atom in molecule.GetAtoms() if hydrogens or atom.GetAtomicNum() > 1]
    codes = Counter()
    for bond in molecule.GetBonds():
        a, b = bond.GetBeginAtomIdx(), bond.GetEndAtomIdx()
        codes[a, b] = codes[b, a] = CODES[bond.GetBondType().name]
    counts = Counter()
    for size in range(1, max_atoms + 1):
        for chosen in combinations(atoms, size):
            pieces = []
            for atom in chosen:
                touching = [piece for piece in pieces if any(codes[atom, a] for a in piece)]
                pieces = [piece for piece in pieces if piece not in touching]
                pieces.append([atom, *(a for piece in touching for a in piece)])
            for picked in product(*(labels[atom] for atom in chosen)):
                texts = [
                    piece_text(
                        tuple(picked[chosen.index(a)] for a in piece),
                        tuple(tuple(codes[a, b] for b in piece) for a in piece),
                    )
                    for piece in pieces
                ]
                counts[size, tuple(sorted(texts))] += 1
    return counts


def row_values(row, transformer):
    """Compute one row, a list of (SMILES, fraction), with the options of a transformer."""
    t, values = transformer, Counter()

    def add(kind, labeling, size, texts, value):
        if t.min_atoms <= size <= t.max_atoms:
            values[f"|{kind}|n|||{size}|||{labeling}|{'.'.join(sorted(texts))}"] += value

    for labeling in t.labelings:
        parts = []
        for smiles, x in row:
            counts = fragments(smiles, labeling, t.hydrogens, t.max_atoms)
            for (size, texts), n in counts.items():
                if t.min_components <= len(texts) <= t.max_components:
                    add("S", labeling, size, texts, n * (x if t.single_rule == "fraction" else 1))
            connected = [(size, *texts, n) for (size, texts), n in counts.items() if not texts[1:]]
            parts.append((x, connected))
        choose = combinations_with_replacement if t.self_association else combinations
        for k in range(2, t.max_mix_components + 1 if t.mixture_rule != "none" else 0):
            for group in choose(parts, k):
                xs = [x for x, _ in group]
                weight = math.prod(xs) if t.mixture_rule == "product" else 2 * min(xs)
                usable = [[p for p in pieces if p[0] + k <= t.max_atoms + 1] for _, pieces in group]
                for picked in product(*usable):
                    sizes, texts, ns = zip(*picked, strict=True)
                    add("M", labeling, sum(sizes), texts, weight * math.prod(ns))
    return dict(values)
