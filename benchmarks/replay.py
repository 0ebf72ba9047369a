"""Count the experiments that it takes to find one of the best blends of a measured pool.

    python benchmarks/replay.py DATA [--methods random skmix baybe] [--pools …] [--cache FOLDER]

Repeated blends are averaged. Each seed draws 8 starting rows from outside the best 1 %, the same
for every method. The method refits, chooses 4 unmeasured rows and sees their results, until one is
among the best. The count includes the start and the whole last batch, so 12 is the least.

BayBE (``pip install baybe``) has its defaults, and the fractions as a discrete space. It is no
dependency of skmix: run it in an environment of its own, with the same ``--cache``.
"""

import argparse
import json
import time
import warnings
from pathlib import Path
from typing import NamedTuple

import numpy as np
import pandas as pd

N_START, BATCH, BEST_SHARE = 8, 4, 0.01
RANDOM_SEEDS = 500
FEWEST_OF_A_CLASS = 2  # until then, a class is left out of the goal


class Pool(NamedTuple):
    """Distinct blends: as a mixture table, with a column per ingredient, and their results."""

    X: pd.DataFrame
    wide: pd.DataFrame
    Y: pd.DataFrame
    goal: dict
    is_best: np.ndarray


def read(folder, name):
    return pd.read_csv(Path(folder, name, "data.csv"))


def widened(frame):
    label, share = ("name", "w") if "w_1" in frame else ("smiles", "x")
    labels, shares = (frame.filter(regex=rf"^{own}_\d+$").to_numpy() for own in (label, share))
    rows, slots = np.nonzero(pd.notna(labels))
    entries = pd.Series(shares[rows, slots], [rows, labels[rows, slots]])
    return entries.unstack(fill_value=0.0)


def single(frame, target, goal, decimals=6):
    """Average the blends whose fractions agree to `decimals`."""
    frame = frame.reset_index(drop=True)
    wide = widened(frame).round(decimals)
    y = frame[target].groupby([wide[name] for name in wide]).transform("mean")
    parts = frame.filter(regex=r"^(name|smiles|x|w)_\d+$"), wide, y.to_frame()
    X, wide, Y = (part[~wide.duplicated()].reset_index(drop=True) for part in parts)
    ranks = Y[target].rank(method="first", ascending=goal == "minimize").to_numpy()
    return Pool(X, wide, Y, {target: goal}, ranks <= np.ceil(BEST_SHARE * len(Y)))


def polymers(folder):
    return single(read(folder, "opv_pbq_qf"), "degradation", "minimize")


def electrolytes(folder):
    frame = read(folder, "electrolyte_conductivity").query("292 <= temperature_K <= 294")
    return single(frame, "conductivity_mS_per_cm", "maximize")


def concrete(folder):
    frame = read(folder, "concrete").query("age_days == 28")
    return single(frame, "strength_MPa", "maximize", decimals=3)


def shampoos(folder):
    """A specification on two targets: thick, and so clear that only 1 % of the pool meet both."""
    frame = read(folder, "shampoo").dropna(subset="viscosity_class").reset_index(drop=True)
    turbidity, is_thick = frame["turbidity_NTU"], frame["viscosity_class"].isin(["MEDIUM", "HIGH"])
    limit = np.sort(turbidity[is_thick])[int(BEST_SHARE * len(frame))]
    Y = pd.DataFrame({"turbidity": turbidity, "is_thick": is_thick})
    goal = {"turbidity": (None, limit), "is_thick": True}
    is_best = ((turbidity <= limit) & is_thick).to_numpy()
    return Pool(frame.filter(regex=r"^(name|smiles|w)_\d+$"), widened(frame), Y, goal, is_best)


def tablets(folder):
    """Another: among the hardest quarter, and so quick to disintegrate that 1 % meet both."""
    frame = read(folder, "tablets")
    hardness, seconds = (
        single(frame, name, None) for name in ("hardness_kg_per_cm2", "disintegration_s")
    )
    Y = pd.DataFrame({"hardness": hardness.Y.squeeze(), "seconds": seconds.Y.squeeze()})
    is_hard = Y["hardness"] >= (least := Y["hardness"].quantile(0.75))
    most = np.sort(Y["seconds"][is_hard])[int(BEST_SHARE * len(Y))]
    goal = {"hardness": (least, None), "seconds": (None, most)}
    return Pool(hardness.X, hardness.wide, Y, goal, (is_hard & (Y["seconds"] <= most)).to_numpy())


def at_random(pool, seed):
    order = np.random.default_rng([seed, 1]).permutation(len(pool.X))
    return lambda measured: order[~np.isin(order, measured)][:BATCH]


def with_skmix(pool, seed):
    from skmix import MixtureClassifier, MixtureRegressor, suggest_experiments

    def choose(measured):
        X, models = pool.X.iloc[measured], {}
        for name, y in pool.Y.iloc[measured].items():
            if y.dtype != bool:
                models[name] = MixtureRegressor().fit(X, y)
            elif min(y.sum(), (~y).sum()) >= FEWEST_OF_A_CLASS:
                models[name] = MixtureClassifier().fit(X, y)
        goal = {name: pool.goal[name] for name in models}
        return suggest_experiments(models, pool.X, goal, n=BATCH).index

    return choose


def with_baybe(pool, seed):
    import torch
    from baybe import Campaign
    from baybe.searchspace import SubspaceDiscrete
    from baybe.targets import NumericalTarget

    torch.set_num_threads(1)
    torch.manual_seed(seed)
    ((target, goal),) = pool.goal.items()
    wide = pool.wide.set_axis([f"x{k}" for k in range(pool.wide.shape[1])], axis=1)
    campaign = Campaign(
        SubspaceDiscrete.from_dataframe(wide).to_searchspace(),
        NumericalTarget(target, minimize=goal == "minimize").to_objective(),
        allow_recommending_already_measured=False,
    )

    def choose(measured):
        campaign.add_measurements(wide.join(pool.Y).iloc[measured[len(campaign.measurements) :]])
        chosen = campaign.recommend(batch_size=BATCH)[wide.columns]
        return pd.MultiIndex.from_frame(wide).get_indexer(pd.MultiIndex.from_frame(chosen))

    return choose


POOLS = {own.__name__: own for own in (polymers, electrolytes, concrete, shampoos, tablets)}
METHODS = {"random": at_random, "skmix": with_skmix, "baybe": with_baybe}


def replay(pool, method, seed):
    """Return the number of experiments, and the CPU seconds of each batch."""
    others = np.flatnonzero(~pool.is_best)
    measured = np.random.default_rng(seed).choice(others, N_START, replace=False).tolist()
    choose, seconds = METHODS[method](pool, seed), []
    assert pool.is_best.any()
    while not pool.is_best[measured].any():
        start = time.process_time()
        measured += list(choose(measured))
        seconds.append(time.process_time() - start)
        assert len(set(measured)) == len(measured) and min(measured) >= 0
    return {"experiments": len(measured), "seconds": seconds}


def cached(folder, name, pool, method, seed):
    if folder is None or method == "random":
        return replay(pool, method, seed)
    path = Path(folder, f"{name}-{method}-{seed}.json")
    if not path.exists():
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(json.dumps(replay(pool, method, seed)))
    return json.loads(path.read_text())


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("data", help="a folder with a subfolder and a data.csv for each data set")
    parser.add_argument("--pools", nargs="+", choices=POOLS, default=list(POOLS))
    parser.add_argument("--methods", nargs="+", choices=METHODS, default=["random", "skmix"])
    parser.add_argument("--seeds", type=int, default=30)
    parser.add_argument("--first-seed", type=int, default=0)
    parser.add_argument("--cache", help="a folder that keeps each finished run")
    arguments = parser.parse_args()
    warnings.simplefilter("ignore")

    print("| pool (rows, best) | method | median (quartiles) | mean | CPU seconds a batch |")
    print("|---|---|---|---|---|")
    for name in arguments.pools:
        pool = POOLS[name](arguments.data)
        for method in arguments.methods:
            if method == "baybe" and pool.Y.shape[1] > 1:
                continue
            n_seeds = RANDOM_SEEDS if method == "random" else arguments.seeds
            seeds = range(arguments.first_seed, arguments.first_seed + n_seeds)
            runs = [cached(arguments.cache, name, pool, method, seed) for seed in seeds]
            counts = [run["experiments"] for run in runs]
            low, median, high = np.quantile(counts, [0.25, 0.5, 0.75])
            # The median leaves out the imports of the first batch.
            seconds = np.median(np.concatenate([run["seconds"] for run in runs]))
            print(
                f"| {name} ({len(pool.X):,}, {pool.is_best.sum()}) | {method} | {median:.0f} "
                f"({low:.0f}-{high:.0f}) | {np.mean(counts):.1f} | {seconds:.3f} |",
                flush=True,
            )


if __name__ == "__main__":
    main()
