"""Time the reader on generated files, each in a fresh process, beside `pandas.read_csv`.

python benchmarks/reading.py [--rows N]
"""

import argparse
import multiprocessing
import resource
import tempfile
import time
from pathlib import Path

import numpy as np
import pandas as pd

NAMES = ["methanol", "ethanol", "1-butanol", "toluene", "acetone", "heptane", "water", "octane"]


def write_files(folder, n_rows):
    rng = np.random.default_rng(0)
    smiles = np.array(["C" * n + end for n in range(1, 21) for end in ("", "O", "N", "Cl", "F")])
    x, target = rng.random(n_rows).round(4), rng.normal(300, 30, n_rows).round(2)
    first, second = rng.choice(smiles, (2, n_rows))
    slots = pd.DataFrame({"smiles_1": first, "smiles_2": second, "x_1": x, "x_2": (1 - x).round(4)})
    slots = slots.assign(T=rng.integers(280, 350, n_rows), FP=target)
    slots.to_csv(folder / "slots.csv", index=False)
    slots.assign(x_1=(exact := rng.random(n_rows)), x_2=1 - exact, FP=exact * 300).to_csv(
        folder / "slots, all numbers distinct.csv", index=False
    )
    slots.to_parquet(folder / "slots.parquet")
    slots.head(n_rows // 50).to_excel(folder / "slots.xlsx", index=False)
    a, b = rng.choice(NAMES, (2, n_rows))
    named = pd.DataFrame(
        {"Solvent A": a, "Solvent B": b, "wt% A": (100 * x).round(2), "FP": target}
    )
    named.to_csv(folder / "names, wt%, semicolons.csv", sep=";", decimal=",", index=False)
    ids = np.arange(n_rows) // 4
    long = pd.DataFrame({"mixture": ids, "smiles": first, "x": 0.25, "FP": target[ids]})
    long.to_csv(folder / "long.csv", index=False)
    shares = rng.multinomial(100, [1 / len(NAMES)] * len(NAMES), n_rows)
    wide = pd.DataFrame(shares, columns=[f"{name} (mol%)" for name in NAMES]).assign(FP=target)
    wide.to_csv(folder / "wide.csv", index=False)


def measure(path):
    from skmix.io import read_mixtures

    start = time.process_time()
    X, _ = read_mixtures(path, "FP")
    seconds = time.process_time() - start
    megabytes = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1024
    start = time.process_time()
    if path.suffix == ".csv":
        pd.read_csv(path, sep=";" if "semicolons" in path.name else ",")
    else:
        {".parquet": pd.read_parquet, ".xlsx": pd.read_excel}[path.suffix](path)
    loading = time.process_time() - start
    print(f"{path.name:34}{len(X):>10,}{seconds:>8.1f}{megabytes:>9.0f}{loading:>10.1f}")


def in_new_process(function, *arguments):
    process = multiprocessing.get_context("spawn").Process(target=function, args=arguments)
    process.start()
    process.join()


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--rows", type=int, default=1_000_000)
    with tempfile.TemporaryDirectory() as folder:
        in_new_process(write_files, Path(folder), parser.parse_args().rows)
        print(f"{'file':34}{'mixtures':>10}{'CPU s':>8}{'peak MB':>9}{'pandas s':>10}", flush=True)
        for path in sorted(Path(folder).iterdir()):
            in_new_process(measure, path)
