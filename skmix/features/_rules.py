"""The twelve mixing rules of Pan et al. 2019, for any number of components."""

from collections.abc import Callable
from dataclasses import replace

import numpy as np
from scipy.sparse import csr_array

from skmix._utils.types import Array
from skmix.mixtures import MixtureTable, Pairs

Rule = Callable[[MixtureTable, Array], Array]

DIRECT_RULES = ("fmol_sum", "norm_cont", "fmol_diff", "sqr_fmol", "root_fmol", "sqr_fmol_sum")
DEVIATION_RULES = ("mol_dev", "sqr_mol_dev", "mol_dev_sqr")
MIXING_RULES = (*DIRECT_RULES, *DEVIATION_RULES, "cent", "sqr_diff", "abs_diff")

# Rows are mixed in blocks of about this many values, which fit the processor's cache.
_BLOCK_VALUES = 2**17


def mix(rule: str, table: MixtureTable, descriptors: Array, out: Array) -> None:
    """Write one rule's mixture descriptors into `out`, given one row of them per compound."""
    table = replace(table, solutes={})  # they have no fraction, so no rule mixes them
    n = table.n_components
    work = np.cumsum(n * (n - 1) // 2 if rule in _PAIR_RULES else np.ones_like(n)) * out.shape[1]
    starts = np.flatnonzero(np.diff(work // _BLOCK_VALUES + np.arange(len(n)) // 2**14, prepend=-1))
    compute = (_COMPOUND_RULES | _PAIR_RULES)[rule]
    for start, stop in zip(starts, [*starts[1:], len(n)], strict=True):
        block = table.take(slice(start, stop))
        used = np.unique(table.fractions.indices[slice(*table.fractions.indptr[[start, stop]])])
        out[start:stop] = compute(block, descriptors[used])


def _weighted_sum(table: MixtureTable, weights: Array, values: Array) -> Array:
    x = table.fractions
    return csr_array((weights, x.indices, x.indptr), shape=x.shape) @ values


def _powered(exponent: float) -> Rule:
    return lambda table, d: _weighted_sum(table, table.fractions.data**exponent, d)


def _norm(table: MixtureTable, d: Array) -> Array:
    return np.sqrt(_weighted_sum(table, table.fractions.data**2, d**2))


def _centroid(table: MixtureTable, d: Array) -> Array:
    return _weighted_sum(table, 1 / table.n_components[table.entry_rows], d)


def _sum_over_pairs(table: MixtureTable, pairs: Pairs, weights: Array, values: Array) -> Array:
    entries = (weights, (pairs.rows, np.arange(len(weights))))
    return csr_array(entries, shape=(len(table), len(weights))) @ values


def _contribution_gap(table: MixtureTable, d: Array) -> Array:
    pairs = table.pairs()
    weights = pairs.x_first * pairs.x_second
    weights /= np.bincount(pairs.rows, weights)[pairs.rows]
    gaps = pairs.x_first[:, None] * d[pairs.first]
    gaps -= pairs.x_second[:, None] * d[pairs.second]
    mixed = _sum_over_pairs(table, pairs, weights, np.abs(gaps, out=gaps))
    is_pure = table.n_components == 1
    mixed[is_pure] = np.abs(table.fractions[is_pure] @ d)
    return mixed


def _gap(weight: Callable[[Pairs], Array], *, squared: bool = False) -> Rule:
    def rule(table: MixtureTable, d: Array) -> Array:
        pairs = table.pairs()
        gaps = d[pairs.first]
        gaps -= d[pairs.second]
        gaps = (np.square if squared else np.abs)(gaps, out=gaps)
        return _sum_over_pairs(table, pairs, weight(pairs), gaps)

    return rule


def _double_minimum(pairs: Pairs) -> Array:
    return 2 * np.minimum(pairs.x_first, pairs.x_second)


def _equal_shares(pairs: Pairs) -> Array:
    return 1 / np.bincount(pairs.rows)[pairs.rows]


_COMPOUND_RULES: dict[str, Rule] = {
    "fmol_sum": _powered(1),
    "norm_cont": _norm,
    "sqr_fmol": _powered(2),
    "root_fmol": _powered(0.5),
    "sqr_fmol_sum": lambda table, d: np.square(table.fractions @ d),
    "cent": _centroid,
}
_PAIR_RULES: dict[str, Rule] = {
    "fmol_diff": _contribution_gap,
    "mol_dev": _gap(_double_minimum),
    "sqr_mol_dev": _gap(lambda pairs: 4 * pairs.x_first * pairs.x_second),
    "mol_dev_sqr": _gap(lambda pairs: _double_minimum(pairs) ** 2),
    "sqr_diff": _gap(_equal_shares, squared=True),
    "abs_diff": _gap(_equal_shares),
}
