"""The genetic algorithm, on DEAP.

DEAP's stock variation operators draw from the global generator, and `deap.creator` registers
classes globally. So the classes here are plain, and the operators take a generator and work
on a whole generation at once.
"""

import numpy as np
from deap import base, tools

from skmix.selection._neighbourhood import Subset, SubsetSpace

N_SEEDS = 5
# A descent's cost grows with the number of columns, so wide tables get fewer of them.
_COLUMNS_PER_GENERATION = 100_000
_MIN_DESCENTS = 4
# Swaps soon undo a single mutation, so children that will descend get several.
_MUTATIONS_BEFORE_DESCENT = 3


class _Error(base.Fitness):
    weights = (-1.0,)


class _Individual:
    __slots__ = ("fitness", "subset")

    def __init__(self, subset: Subset, error: float):
        self.subset = subset
        self.fitness = _Error((error,))


def evolve(
    space: SubsetSpace, rng: np.random.Generator, population_size: int, patience: int
) -> list[float]:
    """Search from the best subsets scored so far; return the lowest error of each generation."""
    n_columns = space.objective.n_columns
    n_descents = max(_MIN_DESCENTS, _COLUMNS_PER_GENERATION // n_columns)
    n_mutations = _MUTATIONS_BEFORE_DESCENT if space.objective.ranks_swaps else 1

    toolbox = base.Toolbox()
    toolbox.register("select", _tournament, count=population_size, rng=rng)
    toolbox.register("mate", _crossover, rng=rng)
    toolbox.register("mutate", _mutate, n_columns=n_columns, times=n_mutations, rng=rng)
    toolbox.register("evaluate", _evaluate, space=space, n_descents=n_descents)
    toolbox.register("survive", tools.selBest, k=population_size)

    founders = _random_subsets(population_size, space.size, n_columns, rng)
    for row, (_, seed) in enumerate(space.best(min(N_SEEDS, population_size // 2))):
        founders[row] = seed
    population = toolbox.survive(toolbox.evaluate(founders, []))
    history = [population[0].fitness.values[0]]
    while len(history) <= patience or history[-1] < history[-1 - patience]:
        ranked = np.array([individual.subset for individual in population])
        children = toolbox.mutate(toolbox.mate(toolbox.select(ranked), toolbox.select(ranked)))
        population = toolbox.survive(population + toolbox.evaluate(children, population))
        history.append(population[0].fitness.values[0])
    return history


def _evaluate(
    subsets: np.ndarray, population: list[_Individual], *, space: SubsetSpace, n_descents: int
) -> list[_Individual]:
    """Improve some subsets by swaps, and return as individuals those not in the population."""
    if space.objective.ranks_swaps:
        subsets[:n_descents] = space.improve(subsets[:n_descents])
    errors = dict(zip(map(tuple, subsets.tolist()), space.score(subsets).tolist(), strict=True))
    for individual in population:
        errors.pop(individual.subset, None)
    return [_Individual(subset, error) for subset, error in errors.items()]


def _tournament(ranked: np.ndarray, *, count: int, rng: np.random.Generator) -> np.ndarray:
    """Draw the better of two, `count` times, from subsets that are sorted best first."""
    return ranked[rng.integers(len(ranked), size=(2, count)).min(axis=0)]


def _crossover(mothers: np.ndarray, fathers: np.ndarray, *, rng: np.random.Generator) -> np.ndarray:
    """Keep the columns that both parents have, and fill up at random from their others."""
    pool = np.sort(np.hstack([mothers, fathers]))
    priority = rng.random(pool.shape)
    shared = pool[:, 1:] == pool[:, :-1]
    priority[:, :-1][shared] = -1.0
    priority[:, 1:][shared] = 2.0
    return np.sort(np.take_along_axis(pool, priority.argsort()[:, : mothers.shape[1]], axis=1))


def _mutate(
    subsets: np.ndarray, *, n_columns: int, times: int, rng: np.random.Generator
) -> np.ndarray:
    """Replace, `times` over, a random member of each subset by a column that it lacks."""
    count, size = subsets.shape
    mutants = subsets.copy()
    for members in rng.integers(size, size=(times, count)):
        mutants[np.arange(count), members] = _absent_columns(mutants, n_columns, rng)
        mutants.sort()
    return mutants


def _random_subsets(count: int, size: int, n_columns: int, rng: np.random.Generator) -> np.ndarray:
    subsets = np.empty((count, 0), dtype=np.intp)
    for _ in range(size):
        subsets = np.sort(np.column_stack([subsets, _absent_columns(subsets, n_columns, rng)]))
    return subsets


def _absent_columns(subsets: np.ndarray, n_columns: int, rng: np.random.Generator) -> np.ndarray:
    """Draw for each sorted subset one of the columns that it lacks, all equally likely."""
    count, size = subsets.shape
    ranks = rng.integers(n_columns - size, size=count)
    return ranks + (subsets - np.arange(size) <= ranks[:, None]).sum(axis=1)
