"""Time GeneticSelector and judge its subsets beside sklearn-genetic-opt, mlxtend and abess.

    pip install sklearn-genetic-opt mlxtend abess
    python benchmarks/selection.py DATA_FOLDER [SECTION ...]

All times are CPU seconds on one thread. The sections are listed in `SECTIONS`.
"""

import argparse
import random
import time
import tracemalloc
from functools import cache
from pathlib import Path

import numpy as np
from data_sets import load_data_sets
from scipy import sparse
from sklearn.linear_model import LinearRegression
from sklearn.model_selection import LeaveOneOut
from threadpoolctl import threadpool_limits

from skmix import DIRECT_RULES, MIXING_RULES, CompoundsOut, MixingRuleTransformer, PointsOut
from skmix.selection import GeneticSelector, RedundancyFilter
from skmix.selection._columns import unit_columns
from skmix.selection._evolution import _random_subsets
from skmix.selection._gram import Correlations
from skmix.selection._least_squares import LeastSquaresObjective
from skmix.selection._neighbourhood import SubsetSpace

LFL = "lfl_hydrocarbons"
REAL_SETS = (LFL, "flash_point_biofuels", "flash_point_solvents")
N_SEEDS = 20


def timed(function, *args, **options):
    start = time.process_time()
    result = function(*args, **options)
    return result, time.process_time() - start


@cache
def load(folder, name):
    """Return the mixtures, their descriptors under all rules (`norm_cont` first), and y."""
    mixtures, y = load_data_sets(folder, [name])[name]
    rules = sorted(MIXING_RULES, key=lambda rule: rule != "norm_cont")
    return mixtures, np.asarray(MixingRuleTransformer(rules).fit_transform(mixtures)), y.to_numpy()


def synthetic(n_rows, n_columns, density=None):
    """Return columns that share 12 factors, or sparse ones, and a noisy sum of 8 of them."""
    rng = np.random.default_rng(0)
    if density:
        X = sparse.random(n_rows, n_columns, density, format="csc", random_state=rng)
    else:
        X = 0.4 * rng.normal(size=(n_rows, 12)) @ rng.normal(size=(12, n_columns))
        X += rng.normal(size=X.shape)
    causes = sparse.csc_array(X[:, rng.choice(n_columns, 8, replace=False)]).toarray()
    return X, causes / causes.std(axis=0) @ np.linspace(1, 3, 8) + rng.normal(size=n_rows)


def least_squares(X, y, folds=None, max_vif=None):
    return LeastSquaresObjective(Correlations(unit_columns(X)[0]), max_vif, y, folds)


def standardised(X):
    spread = X.std(axis=0)
    return (X - X.mean(axis=0)) / np.where(spread > 1e-10 * np.abs(X).max(axis=0), spread, np.inf)


def refitted_rmse(X, y, folds):
    A = np.column_stack([np.ones(len(y)), standardised(X)])
    errors = [y[test] - A[test] @ np.linalg.lstsq(A[train], y[train])[0] for train, test in folds]
    return np.sqrt(np.mean(np.concatenate(errors) ** 2))


def scoring(folder):
    mixtures, X, y = load(folder, LFL)
    X = RedundancyFilter(1).fit_transform(X[:, :434])
    subsets = _random_subsets(50_000, 6, X.shape[1], np.random.default_rng(0))
    for name, folds in [("loo", None), ("compounds", list(CompoundsOut().split(mixtures)))]:
        errors, seconds = timed(least_squares(X, y, folds).errors, subsets)
        admissible = np.flatnonzero(errors < np.inf)
        folds = folds or list(LeaveOneOut().split(y))
        gap = max(
            abs(errors[row] / refitted_rmse(X[:, subsets[row]], y, folds) - 1)
            for row in admissible[:200]
        )
        print(
            f"{name}: {len(subsets) / seconds:,.0f} subsets/s, {np.mean(errors < np.inf):.0%} "
            f"admissible; largest relative gap to 200 refits {gap:.0e}"
        )


def speed(folder):
    _, X, y = load(folder, LFL)
    for width in (100, 434, 2000):
        fits = [
            timed(GeneticSelector(6, random_state=seed).fit, X[:, :width], y)
            for seed in range(N_SEEDS)
        ]
        errors = np.array([selector.cv_error_ for selector, _ in fits])
        print(
            f"6 of {X[:, :width].shape[1]}: {np.mean([seconds for _, seconds in fits]):.2f} s; "
            f"{np.sum(errors == errors.min())} of {N_SEEDS} seeds reach {errors.min():.4f}, "
            f"the worst is {errors.max() / errors.min() - 1:.1%} above"
        )
    X = X[:, :434]
    grown, seconds = timed(GeneticSelector(max_features=8, min_gain=0, random_state=0).fit, X, y)
    print(f"sizes 1 to {grown.sizes_[-1]} of 434: {seconds:.2f} s")
    shuffles = np.random.default_rng(0).permuted(np.tile(y, (100, 1)), axis=1)
    seconds = sum(timed(GeneticSelector(6, random_state=0).fit, X, null)[1] for null in shuffles)
    print(f"100 shuffled targets, 6 of 434: {seconds:.1f} s")


def study(folder):
    """The default fits of a nested validation, against a search with ten times the patience."""
    mixtures, _, y = load(folder, LFL)
    times, ratios, widths = [], [], []
    for rule in [*DIRECT_RULES, list(DIRECT_RULES)]:
        features = np.asarray(MixingRuleTransformer(rule).fit_transform(mixtures))
        for train, _ in PointsOut().split(mixtures):
            X = RedundancyFilter().fit_transform(features[train])
            selector, seconds = timed(GeneticSelector(random_state=0).fit, X, y[train])
            patient = GeneticSelector(int(selector.support_.sum()), patience=100, random_state=1)
            ratios.append(selector.cv_error_ / patient.fit(X, y[train]).cv_error_)
            times.append(seconds)
            widths.append(X.shape[1])
    print(
        f"'auto' on {min(widths)} to {max(widths)} filtered columns: mean {np.mean(times):.3f} s, "
        f"longest {max(times):.3f} s; {np.sum(np.array(ratios) <= 1)} of {len(ratios)} fits match "
        f"the patient search, the worst is {max(ratios) - 1:.1%} above"
    )


def optimum(folder):
    """Compare with the enumeration of all subsets, by the scorer that `scoring` checks."""
    for setting in ("loo", "compounds, max_vif=5"):
        hits = []
        for name in REAL_SETS:
            mixtures, features, y = load(folder, name)
            features = RedundancyFilter(0.99).fit_transform(features)
            guarded = setting != "loo"
            folds = list(CompoundsOut().split(mixtures)) if guarded else None
            options = {"cv": folds, "max_vif": 5} if guarded else {}
            for size, width in [(4, 60), (5, 40)]:
                drawn = np.random.default_rng(size).choice(features.shape[1], width, replace=False)
                for X in (features[:, :width], features[:, drawn]):
                    space = SubsetSpace(least_squares(X, y, folds, options.get("max_vif")), size)
                    space.score_all()
                    errors = [
                        GeneticSelector(size, random_state=seed, **options).fit(X, y).cv_error_
                        for seed in range(N_SEEDS)
                    ]
                    hits.append(int(np.sum(np.array(errors) <= space.lowest_error * (1 + 1e-8))))
        print(f"{setting}: optimum in {sum(hits)} of {N_SEEDS * len(hits)} runs {hits}")


class CountingScorer:
    """Minus the leave-one-out MSE in closed form, so that a peer's whole search is affordable."""

    def __init__(self):
        self.calls = 0

    def __call__(self, estimator, X, y):
        self.calls += 1
        U, singular_values, _ = np.linalg.svd(np.insert(X, 0, 1.0, axis=1), full_matrices=False)
        U = U[:, singular_values > 1e-10 * singular_values[0]]
        slack = 1 - (U**2).sum(axis=1)
        return -np.mean(((y - U @ (y @ U)) / slack) ** 2) if slack.min() > 1e-8 else -1e4 * y.var()


def genetic_opt(X, y, cv, scoring, **options):
    from sklearn_genetic import GAFeatureSelectionCV

    random.seed(0)
    np.random.seed(0)  # noqa: NPY002 (the peer draws from the global generators)
    search = GAFeatureSelectionCV(
        LinearRegression(), cv=cv, scoring=scoring, max_features=6, verbose=False, **options
    )
    return np.flatnonzero(search.fit(X, y).support_)


def mlxtend(X, y, cv, scoring, **options):
    from mlxtend.feature_selection import SequentialFeatureSelector

    search = SequentialFeatureSelector(LinearRegression(), 6, cv=cv, scoring=scoring, **options)
    return list(search.fit(X, y).k_feature_idx_)


def abess(X, y):
    from abess import LinearRegression as BestSubset

    varying = np.flatnonzero(X.any(axis=0))
    return varying[BestSubset(support_size=[6]).fit(X[:, varying], y).coef_ != 0]


def seconds_per_subset(peer, X, y, **options):
    """Time a short run of a peer with real leave-one-out refits."""
    calls = []

    def squared_error(estimator, X, y):
        calls.append(len(y))
        return -np.mean((y - estimator.predict(X)) ** 2)

    seconds = timed(peer, X[:, :7], y, LeaveOneOut(), squared_error, **options)[1]
    return seconds / (len(calls) / len(y))


def peers(folder):
    problems = {name: load(folder, name)[1:] for name in REAL_SETS[:2]}
    for name, (X, y) in (problems | {"synthetic": synthetic(185, 434)}).items():
        X, rows = standardised(X[:, :434]), np.arange(len(y))
        loo = list(LeaveOneOut().split(y))
        fits = [timed(GeneticSelector(6, random_state=seed).fit, X, y) for seed in range(5)]
        ours = np.mean([seconds for _, seconds in fits])
        worst = max(refitted_rmse(selector.transform(X), y, loo) for selector, _ in fits)
        print(f"{name}, 6 of 434\n  skmix, worst of 5 seeds: RMSE {worst:.4f}, {ours:.2f} s")
        for label, peer, options, short_run in [
            ("sklearn-genetic-opt", genetic_opt, {}, {"population_size": 8, "generations": 2}),
            ("mlxtend forward", mlxtend, {}, {}),
            ("mlxtend floating", mlxtend, {"floating": True}, {}),
        ]:
            if peer is genetic_opt and name not in problems:
                continue  # over a minute a run, even with the closed form
            scorer = CountingScorer()
            subset = peer(X, y, [(rows, rows)], scorer, **options)
            line = f"  {label}: RMSE {refitted_rmse(X[:, subset], y, loo):.4f} with {len(subset)}"
            line += f" columns, {scorer.calls:,} subsets scored"
            if name == LFL:
                each = seconds_per_subset(peer, X, y, **options, **short_run)
                total = each * scorer.calls
                line += f" x {each:.3f} s = {total:.0f} s extrapolated, {total / ours:,.0f} x ours"
            print(line)
        subset = abess(X, y)
        seconds = timed(abess, X, y)[1]
        print(f"  abess: RMSE {refitted_rmse(X[:, subset], y, loo):.4f}, {seconds:.4f} s")


def large(folder):
    for shape in [(34_000, 150), (400, 20_000), (20_000, 10_000, 0.01)]:
        X, y = synthetic(*shape)
        for estimator in (RedundancyFilter(), GeneticSelector(random_state=0)):
            tracemalloc.start()
            seconds = timed(estimator.fit, X, y)[1]
            peak = tracemalloc.get_traced_memory()[1]
            tracemalloc.stop()
            print(
                f"{shape} {type(estimator).__name__}: {seconds:.1f} s, {peak / 1e6:.0f} MB, "
                f"{estimator.support_.sum()} columns"
            )


SECTIONS = {run.__name__: run for run in (scoring, speed, study, optimum, peers, large)}


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("folder", type=Path, help=f"holds {', '.join(REAL_SETS)}")
    parser.add_argument("sections", nargs="*", help=f"any of {', '.join(SECTIONS)}; default: all")
    arguments = parser.parse_args()
    with threadpool_limits(1):
        for name in arguments.sections or SECTIONS:
            print(f"== {name}", flush=True)
            SECTIONS[name](arguments.folder)
    print(f"== {time.process_time():.0f} CPU seconds in all")


if __name__ == "__main__":
    main()
