"""Time SimplexTransformer beside the `sirms` package (``pip install sirms==1.2.4``).

skmix is timed from SMILES to a sparse matrix, with an empty cache. sirms is handed molecules whose
atom properties are already computed, and its start-up is subtracted. Both use five labelings and
the rules that sirms has, and their values are compared.
"""

import argparse
import itertools
import resource
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import numpy as np
import pandas as pd
from rdkit import Chem, RDConfig, rdBase
from rdkit.Chem import rdMolDescriptors, rdPartialCharges
from sklearn.datasets import load_svmlight_file

from skmix.compounds import canonical_smiles, clear_cache
from skmix.features import SimplexTransformer

SIRMS = Path(sys.executable).with_name("sirms")
N_RUNS = 9
LABELINGS = ["elm", "CHARGE", "LOGP", "REFRACTIVITY", "HB"]
BINS = "CHARGE=-0.05<0<0.05\nLOGP=-0.5<0<0.5\nREFRACTIVITY=1.5<3<8\n"
DONOR = Chem.MolFromSmarts("[#7,#8;!H0]")
ACCEPTOR = Chem.MolFromSmarts("[#7,#8;+0,-;!$([#7X3]a);!$([#7X3]*=[#8,#16])]")
SOLVENTS = "CO CCO CC(C)O CCCCO CC(=O)O CCOC(C)=O Cc1ccccc1 CC(C)=O CCC(C)=O CCCCCCC"
ORGANIC = {"C", "N", "O", "F", "P", "S", "Cl", "Br", "I"}


def nci_compounds(n, smallest, largest):
    """Draw organic compounds from the NCI list that ships with RDKit, by number of heavy atoms."""
    found = set()
    with rdBase.BlockLogs():
        for line in Path(RDConfig.RDDataDir, "NCI", "first_5K.smi").read_text().splitlines():
            try:
                smiles = canonical_smiles(line.split()[0])
            except ValueError:
                continue
            elements = [atom.GetSymbol() for atom in Chem.MolFromSmiles(smiles).GetAtoms()]
            if smallest <= len(elements) <= largest and ORGANIC.issuperset(elements):
                found.add(smiles)
    return np.random.default_rng(0).choice(sorted(found), n, replace=False).tolist()


def random_blends(compounds, n_rows):
    rng = np.random.default_rng(0)
    first = rng.integers(len(compounds), size=n_rows)
    second = (first + rng.integers(1, len(compounds), size=n_rows)) % len(compounds)
    names, x = np.array(compounds, dtype=object), rng.integers(1, 100, size=n_rows) / 100
    return pd.DataFrame({"smiles_1": names[first], "smiles_2": names[second], "x_1": x})


def paper_sized():
    rows = [
        (a, b, x) for a, b in itertools.combinations(SOLVENTS.split(), 2) for x in (0.2, 0.5, 0.8)
    ]
    return pd.DataFrame(rows, columns=["smiles_1", "smiles_2", "x_1"])


def write_molecules(compounds, path):
    with Chem.SDWriter(str(path)) as writer:
        writer.SetKekulize(False)
        for k, smiles in enumerate(compounds):
            heavy = Chem.MolFromSmiles(smiles)
            full, atoms = Chem.AddHs(heavy), range(heavy.GetNumAtoms())
            rdPartialCharges.ComputeGasteigerCharges(full)
            charges = [full.GetAtomWithIdx(i).GetDoubleProp("_GasteigerCharge") for i in atoms]
            logp, refractivity = zip(*rdMolDescriptors._CalcCrippenContribs(full), strict=True)
            roles = {"A": full.GetSubstructMatches(ACCEPTOR), "D": full.GetSubstructMatches(DONOR)}
            properties = {
                "CHARGE": [f"{q:.2f}" if np.isfinite(q) else "NA" for q in charges],
                "LOGP": logp,
                "REFRACTIVITY": refractivity,
                "HB": ["|".join(r for r in roles if (i,) in roles[r]) or "I" for i in atoms],
            }
            heavy.SetProp("_Name", f"c{k}")
            for name, values in properties.items():
                heavy.SetProp(name, ";".join(str(values[i]) for i in atoms))
            writer.write(heavy)


def child_seconds(*command):
    before = resource.getrusage(resource.RUSAGE_CHILDREN)
    subprocess.run(command, check=True, capture_output=True)
    after = resource.getrusage(resource.RUSAGE_CHILDREN)
    return after.ru_utime + after.ru_stime - before.ru_utime - before.ru_stime


def run_sirms(X, folder):
    """Return the CPU time of sirms, and its output."""
    compounds = pd.unique(X.filter(like="smiles_").to_numpy().ravel())
    write_molecules(compounds, folder / "in.sdf")
    (folder / "setup.txt").write_text(BINS)
    command = [SIRMS, "-i", folder / "in.sdf", "-o", folder / "out.txt", "-b", "svm", "-x"]
    if "smiles_2" in X:
        titles = {smiles: f"c{k}" for k, smiles in enumerate(compounds)}
        lines = [f"{titles[a]}\t{titles[b]}\t{x:.2f}\t{1 - x:.2f}\n" for a, b, x in X.to_numpy()]
        (folder / "mixtures.txt").write_text("".join(lines))
        command += ["-m", folder / "mixtures.txt"]
    runs = []
    while len(runs) < N_RUNS and sum(runs) < 5:
        runs.append(child_seconds(*command, "-a", *LABELINGS) - child_seconds(SIRMS, "--version"))
    names = (folder / "out.colnames").read_text().split()
    labelled = folder / "labelled.txt"
    labelled.write_text(
        "".join(f"0 {line}\n" for line in (folder / "out.txt").read_text().splitlines())
    )
    values = load_svmlight_file(labelled, n_features=len(names), zero_based=True)[0]
    return np.median(runs), pd.DataFrame(values.toarray(), columns=names)


def run_skmix(X, transformer):
    clear_cache()
    start = time.process_time()
    values = transformer.fit_transform(X)
    return time.process_time() - start, values


def compare(title, X, with_peer):
    transformer = SimplexTransformer(
        single_rule="unweighted", mixture_rule="product", sparse_output=True
    )
    runs = [run_skmix(X, transformer) for _ in range(N_RUNS)]
    seconds, values = np.median([run[0] for run in runs]), runs[0][1]
    report = f"{title}: {values.shape[1]:,} columns, skmix {seconds:.4f} s"
    if with_peer:
        with tempfile.TemporaryDirectory() as folder:
            peer_seconds, expected = run_sirms(X, Path(folder))
        found = pd.DataFrame(values.toarray(), columns=transformer.get_feature_names_out())
        found, expected = found.align(expected, fill_value=0)
        n_different = np.count_nonzero(~np.isclose(found, expected, rtol=0, atol=1e-5))
        report += f", sirms {peer_seconds:.2f} s, {peer_seconds / seconds:.0f}x"
        report += f", {n_different} values differ"
    print(report, flush=True)


def large():
    X = random_blends(nci_compounds(1000, 1, 500), 100_000)
    transformer = SimplexTransformer(sparse_output=True)
    seconds, values = run_skmix(X, transformer)
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss * 1024e-9
    print(
        f"100,000 blends of 1,000 compounds: {values.shape[1]:,} columns, {values.nnz:,} values, "
        f"{seconds:.1f} s, peak memory {peak:.2f} GB"
    )
    columns = np.argsort(np.bincount(values[:1000].indices))[-6:]
    del values
    X = pd.concat([X] * 10)
    start = time.process_time()
    transformer.transform_columns(X, columns)
    print(f"six columns for a million such blends: {time.process_time() - start:.1f} s")


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("job", choices=["peer", "alone", "large"])
    job = parser.parse_args().job
    if job == "large":
        return large()
    # sirms would merge repeated rows.
    blends = random_blends(nci_compounds(100, 4, 10), 2100).drop_duplicates()
    jobs = {
        "135 blends of 10 solvents": paper_sized(),
        "200 drug-sized molecules": pd.DataFrame({"smiles_1": nci_compounds(200, 20, 35)}),
        "2,000 blends of 100 small compounds": blends.head(2000),
    }
    for title, X in jobs.items():
        compare(title, X, with_peer=job == "peer")


if __name__ == "__main__":
    main()
