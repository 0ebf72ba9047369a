"""Lean on extremely randomised trees where the process is unsure of a new mixture.

The process extrapolates, which is its strength where a law holds, and the source of its largest
misses where none does. Trees never leave the range of the data. They are used only for a table on
which they come close to the process.
"""

from typing import Self

import numpy as np
from numpy.typing import NDArray
from sklearn.tree import ExtraTreeRegressor

from skmix._utils.records import Record
from skmix._utils.types import Array, Indices, Mask
from skmix.mixtures import MixtureTable
from skmix.models.gaussian_process._exact import ExactProblem
from skmix.models.gaussian_process._novelty import Novelty
from skmix.models.gaussian_process._observations import Observations
from skmix.models.gaussian_process._process import Inputs

_FEATURE_GROUPS = ("trait", "size", "property", "descriptor")
_LEAST_MIXTURES = 10
_LEAST_DESCRIBED_SHARE = 0.9  # of the rows' components: trees cannot tell the others apart
_MIXTURE_FOLDS, _TREES_PER_MIXTURE_FOLD = 5, 3
_COMPOUND_FOLDS, _TREES_PER_COMPOUND_FOLD = 10, 2
_TREES_OF_LARGE_TABLE = 32
_ROWS_FOR_ALL_FEATURES = 1500  # with more, a split tries a share of them, in the same time
_LEAST_LEAF_ROWS, _MAX_LEAVES = 2, 1024
_LEAST_LEAF_WEIGHT = 1e-5  # as a share, so that a row without weight gets no leaf
_TARGET_STEPS = 2**14  # on this grid sums are exact, so ties break alike in every unit
# The process's held-out error over the trees': the strength at some ratios, and below them none.
# The process's error is the more hopeful, as its variances were learned on all rows.
_RATIOS, _STRENGTHS = (0.5, 0.85), (0.35, 1.0)
_HOPELESS_RATIO = 0.3  # on the mixtures so far; it saves growing the other trees
_OF_FOREST = 0.6  # its error, as a share of that of a few trees that lack a fold
_ROWS_AT_ONCE = 2048


class Forest(Record, frozen=True):
    """The nodes of some trees, which read the conditions and the rows' mean `features`.

    Node k goes on to ``children[k, 1]`` if the input ``columns[k]`` is above ``numbers[k]``, and
    else to ``children[k, 0]``. A leaf is its own child, and its number is its value.
    """

    features: tuple[str, ...]
    roots: Indices
    children: NDArray[np.int32]
    columns: NDArray[np.int32]
    numbers: Array
    depth: int

    def predict(self, inputs: Inputs) -> Array:
        """Return the median of the trees."""
        result = np.empty(len(inputs))
        for rows in np.array_split(np.arange(len(inputs)), len(inputs) // _ROWS_AT_ONCE + 1):
            columns = _columns(inputs.take(rows), self.features)
            starts = np.arange(0, columns.size, columns.shape[1])[:, None]
            nodes: NDArray[np.integer] = np.tile(self.roots, (len(rows), 1))
            for _ in range(self.depth):
                is_above = columns.take(starts + self.columns.take(nodes)) > self.numbers.take(
                    nodes
                )
                nodes = self.children.take(2 * nodes + is_above)
            result[rows] = np.median(self.numbers[nodes], axis=1)
        return result


class Lean(Record, frozen=True):
    """Moves a new mixture's prediction towards the `forest` by ``strength · std² / (std² + s²)``.

    Here s is the trees' mean error: `mixture_error`, or `compound_error` with a new compound.
    """

    forest: Forest
    strength: float
    mixture_error: float
    compound_error: float

    @classmethod
    def fit(cls, sample: ExactProblem, inputs: Inputs, observed: Observations) -> Self | None:
        """Compare the process with trees on the `sample`. They serve as the forest if it is all."""
        own, measured = sample.piece.inputs, sample.observed
        features = own.compounds.names_in(*_FEATURE_GROUPS)
        n_known = np.isfinite(own.compounds.features.columns(features)).sum(axis=1)
        seen = np.mean(n_known[own.table.fractions.indices] > 0)
        if seen < _LEAST_DESCRIBED_SHARE or len(sample.mixtures) < _LEAST_MIXTURES:
            return None
        grower, table, rng = _Grower(own, measured, features), own.table, np.random.default_rng(0)

        def miss(rows: Indices, predictions: Array) -> float:
            errors = np.clip(predictions, measured.low, measured.high) - measured.y[rows]
            return float(np.abs(errors) @ measured.weights[rows])

        of_process = of_trees = 0.0
        order = rng.permutation(len(sample.mixtures))
        for number, fold in enumerate(np.array_split(order, _MIXTURE_FOLDS)):
            mixtures = [sample.mixtures[k] for k in fold]
            rows = np.hstack(mixtures)
            of_trees += miss(rows, grower.grow(_TREES_PER_MIXTURE_FOLD, rows))
            of_process += miss(rows, np.hstack([sample.held_out(own) for own in mixtures]))
            if number and (of_trees == 0 or of_process <= _HOPELESS_RATIO * of_trees):
                return None
        ratio = of_process / of_trees
        on_mixtures = on_compounds = float(of_trees / measured.weights.sum())
        if folds := _compound_folds(table, rng.permutation(len(table.compounds))):
            of_trees = sum(miss(f, grower.grow(_TREES_PER_COMPOUND_FOLD, f)) for f in folds)
            of_process = sum(miss(rows, sample.held_out(rows)) for rows in folds)
            on_compounds = float(of_trees / measured.weights[np.hstack(folds)].sum())
            ratio = np.sqrt(ratio * of_process / of_trees) if of_trees else ratio
        if not (strength := np.interp(ratio, _RATIOS, _STRENGTHS, left=0)):
            return None
        if len(inputs) > len(own):
            grower = _Grower(inputs, observed, features)
            grower.grow(_TREES_OF_LARGE_TABLE)
        return cls(
            grower.forest(), float(strength), _OF_FOREST * on_mixtures, _OF_FOREST * on_compounds
        )

    def apply(
        self, predictions: Array, stds: Array, inputs: Inputs, novelty: Novelty
    ) -> tuple[Array, Array]:
        """Also widen each deviation to at least its move, in case the process was right."""
        rows = np.flatnonzero(novelty.mixture)
        errors = self.mixture_error + novelty.compound * (self.compound_error - self.mixture_error)
        weights = self.strength * novelty.mixture / (1 + (errors / stds) ** 2)
        leaned = predictions.copy()
        leaned[rows] += weights[rows] * (self.forest.predict(inputs.take(rows)) - leaned[rows])
        return leaned, np.maximum(stds, np.abs(leaned - predictions))


class _Grower:
    """Grows trees on a table, and keeps them."""

    def __init__(self, inputs: Inputs, observed: Observations, features: tuple[str, ...]):
        self.features, self.weights = features, observed.weights
        self.columns = np.asfortranarray(_columns(inputs, features))
        self.centre, self.step = observed.y.mean(), observed.y.std() / _TARGET_STEPS or 1.0
        self.target = np.rint((observed.y - self.centre) / self.step)
        self.trees: list[ExtraTreeRegressor] = []
        self.random = np.random.RandomState(0)

    def grow(self, count: int, held_out: Indices | None = None) -> Array:
        """Add trees that do not see some rows, and return their mean prediction of those."""
        weights, rows = self.weights.copy(), np.arange(0) if held_out is None else held_out
        weights[rows] = 0
        columns, total = self.columns[rows], np.zeros(len(rows))
        for _ in range(count):
            tree = ExtraTreeRegressor(
                max_features=min(_ROWS_FOR_ALL_FEATURES / len(weights), 1.0),
                max_leaf_nodes=_MAX_LEAVES,
                min_samples_leaf=_LEAST_LEAF_ROWS,
                min_weight_fraction_leaf=_LEAST_LEAF_WEIGHT,
                random_state=self.random,
            )
            self.trees.append(tree.fit(self.columns, self.target, weights, check_input=False))
            total += tree.predict(columns, check_input=False)
        return self.centre + self.step * total / count

    def forest(self) -> Forest:
        trees = [tree.tree_ for tree in self.trees]
        sizes = [tree.node_count for tree in trees]
        roots = np.cumsum(sizes) - sizes
        left, right, columns, thresholds, values = (
            np.hstack([getattr(tree, name).ravel() for tree in trees])
            for name in ("children_left", "children_right", "feature", "threshold", "value")
        )
        is_leaf = left < 0
        branches = np.array([left, right]) + np.repeat(roots, sizes)
        children = np.where(is_leaf, np.arange(len(left)), branches)
        return Forest(
            self.features,
            roots,
            np.ascontiguousarray(children.T, dtype=np.int32),
            np.where(is_leaf, 0, columns).astype(np.int32),
            np.where(is_leaf, self.centre + self.step * values, thresholds),
            max(tree.max_depth for tree in trees),
        )


def _columns(inputs: Inputs, features: tuple[str, ...]) -> NDArray[np.float32]:
    table, of_compounds = inputs.table, inputs.compounds.filled(features)
    padded = np.vstack([of_compounds, np.zeros(len(features))])  # for an absent solute
    of_solutes = (padded[table.solutes[name]] for name in sorted(table.solutes))
    parts = [table.fractions @ of_compounds, table.conditions, *of_solutes]
    return np.hstack(parts, dtype=np.float32)


def _compound_folds(table: MixtureTable, ids: Indices) -> list[Indices]:
    members = table.members
    folds: list[Mask] = [members @ (ids % _COMPOUND_FOLDS == k) > 0 for k in range(_COMPOUND_FOLDS)]
    return [np.flatnonzero(fold) for fold in folds if 0 < fold.mean() < 1]
