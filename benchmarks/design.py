"""Time two searches, and check how often the winners of a search keep their promise.

    python benchmarks/design.py pairs [--compounds 200]
    python benchmarks/design.py shampoo
    python benchmarks/design.py winners FOLDER

``pairs`` lists every pair of many compounds at 21 compositions, with a model of the embedded flash
points. The candidates are its 21 compounds and the first others of the embedded handbook that hold
only carbon, hydrogen and oxygen.

``shampoo`` looks for the cheapest stable and clear shampoo, with made-up prices, and compares
evolution with a listing on a coarse grid.

``winners`` holds out half of each data set, as points and as whole mixtures. Among held-out rows
inside the domain, it takes the 10 with the highest lower end and the 10 with the lowest upper end.
"""

import argparse
import resource
import time
import warnings

import numpy as np
from data_sets import load_data_sets

from skmix import ApplicabilityDomain, MixtureRegressor, MultiTargetModel, design_blends
from skmix.datasets import load_flash_point, load_pure_flammability, load_shampoo
from skmix.mixtures import parse_mixtures

SETS = [
    *("flash_point_biofuels", "flash_point_solvents", "lfl_gas_blends"),
    *("density_thermoml", "hmix_thermoml"),
]
N_WINNERS = 10


def timed(label, *arguments, **options):
    start = time.process_time()
    best = design_blends(*arguments, **options)
    print(f"{label}: {time.process_time() - start:.1f} s of CPU. {best.attrs['summary']}")
    return best


def pairs(arguments):
    data = load_flash_point()
    model = ApplicabilityDomain(MixtureRegressor(), coverage=0.9).fit(data.data, data.target)
    others = [s for s in load_pure_flammability().names if set(s) <= set("CcOo()=#123/\\")]
    candidates = list(dict.fromkeys([*data.names, *others]))[: arguments.compounds]
    options = {"at_most": 400, "n_components": (1, 2), "exhaustive": True}
    timed(f"{len(candidates)} compounds", model, candidates, "maximize", **options)
    print(f"The process peaked at {resource.getrusage(resource.RUSAGE_SELF).ru_maxrss >> 10} MB.")


def shampoo(arguments):
    data = load_shampoo()
    model = MultiTargetModel().fit(data.data, data.target[["stable", "turbidity_NTU"]])
    drawn = np.random.default_rng(0).uniform(2, 9, len(data.ingredients))
    prices = dict(zip(data.ingredients.index, drawn, strict=True)) | {"Water": 0}
    goal = {"stable": True, "turbidity_NTU": (None, 50), "cost": "minimize"}
    timed("4 ingredients and water", model, None, goal, prices=prices)
    timed("5 and water", model, None, goal, prices=prices, n_components=6, in_domain=False)

    is_surfactant = data.ingredients["role"] == "surfactant"
    bounds = {name: (0, 0.12 if own else 0.02) for name, own in is_surfactant.items()}
    coarse = {"prices": prices, "step": 0.02, "bounds": bounds | {"Water": (0.78, 0.84)}}
    listed = timed("Listed", model, None, goal, exhaustive=True, **coarse)["cost"]
    for seed in range(3):
        found = timed("Evolved", model, None, goal, exhaustive=False, random_state=seed, **coarse)
        is_best = found["cost"][0] == listed[0]
        print(
            f"  the best: {is_best}; {listed.isin(found['cost']).sum()} of the {len(listed)} best"
        )


def winners(arguments):
    print(
        "| set | winners | beyond the judged end | other rows, beyond one end |\n|---|---|---|---|"
    )
    totals = np.zeros(4)
    for name, (X, y) in load_data_sets(arguments.folder, SETS).items():
        rng, counts = np.random.default_rng(0), np.zeros(4)
        for units in (np.arange(len(X)), parse_mixtures(X).mixture_ids):
            is_test = rng.permutation(units.max() + 1)[units] % 2 == 1
            model = ApplicabilityDomain(MixtureRegressor(), coverage=0.9)
            rows = model.fit(X[~is_test], y[~is_test]).assess(X[is_test]).assign(y=y)
            rows = rows.query("in_domain")
            for order, miss in ((-rows["lower"], "y < lower"), (rows["upper"], "y > upper")):
                missed = rows.eval(miss).to_numpy()[np.argsort(order.to_numpy())]
                best, rest = missed[:N_WINNERS], missed[N_WINNERS:]
                counts += len(best), best.sum(), len(rest), rest.sum()
        totals += counts
        print(line(name, counts), flush=True)
    print(line("all", totals))

    X, Y = load_shampoo(return_X_y=True)
    Y, is_odd = (
        Y[["stable", "turbidity_NTU"]],
        np.random.default_rng(0).permutation(len(X)) % 2 == 1,
    )
    meets, chance = (Y["turbidity_NTU"] <= 50).to_numpy(), np.zeros(len(X))
    for is_test in (is_odd, ~is_odd):
        model = MultiTargetModel().fit(X[~is_test], Y[~is_test])
        chance[is_test] = chances(model, X[is_test], {"stable": True, "turbidity_NTU": (None, 50)})
    for least in (0.5, 0.8):
        own = chance >= least
        print(
            f"Shampoos with a chance of at least {least}: {own.sum()}, stated "
            f"{chance[own].mean():.0%}, stable and clear {meets[own].mean():.0%}."
        )


def chances(model, X, goal):
    """Return the chance that a search would give to each row; 0 outside the domain."""
    from skmix.design._goal import Goal
    from skmix.design._models import Models
    from skmix.design._outlook import Outlook

    outlook = Outlook.of_table(Goal.read(Models.read(model), None, goal, None, None, None), X, {})
    is_inside = np.all([own["in_domain"] for own in outlook.assessed.values()], axis=0)
    return np.where(is_inside, outlook.chance, 0)


def line(name, counts):
    n, missed, n_others, others_missed = counts
    return (
        f"| {name} | {n:.0f} | {missed / max(n, 1):.0%} | {others_missed / max(n_others, 1):.0%} |"
    )


def main():
    tasks = {own.__name__: own for own in (pairs, shampoo, winners)}
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("task", choices=tasks)
    parser.add_argument("folder", nargs="?", help="of data sets, for winners")
    parser.add_argument("--compounds", type=int, default=200)
    arguments = parser.parse_args()
    warnings.simplefilter("ignore")
    tasks[arguments.task](arguments)


if __name__ == "__main__":
    main()
