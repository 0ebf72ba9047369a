"""Time a screen of every pair of many compounds with the default model.

    python benchmarks/design.py [--compounds 200]

The model is trained on the embedded flash points. The candidates are its 21 compounds and the first
others of the embedded handbook that hold only carbon, hydrogen and oxygen. Every pair is assessed
at 21 compositions, 0 to 100 % in steps of 5, of which the two pure ends are assessed once each.
"""

import argparse
import resource
import time

from skmix import ApplicabilityDomain, MixtureRegressor, design_blends
from skmix.datasets import load_flash_point, load_pure_flammability


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--compounds", type=int, default=200)
    count = parser.parse_args().compounds

    data = load_flash_point()
    model = ApplicabilityDomain(MixtureRegressor(), coverage=0.9).fit(data.data, data.target)
    others = [s for s in load_pure_flammability().names if set(s) <= set("CcOo()=#123/\\")]
    candidates = list(dict.fromkeys([*data.names, *others]))[:count]

    wall, cpu = time.perf_counter(), time.process_time()
    best = design_blends(model, candidates, "maximize", at_most=400, n_components=(1, 2))
    wall, cpu = time.perf_counter() - wall, time.process_time() - cpu
    megabytes = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1024
    print(f"{len(candidates)} compounds. {best.attrs['summary']}")
    print(f"{wall:.1f} s ({cpu:.1f} s of CPU); the process peaked at {megabytes:.0f} MB.")


if __name__ == "__main__":
    main()
