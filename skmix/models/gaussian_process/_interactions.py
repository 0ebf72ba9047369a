"""The term for what pairs of components add to the law."""

from collections.abc import Callable
from typing import NamedTuple, Self, TypeAlias

import numpy as np

from skmix._utils.types import Array
from skmix.models.gaussian_process._algebra import (
    Product,
    by_compound,
    matern,
    matern_distances,
    normalised,
    outer,
    rowwise,
)
from skmix.models.gaussian_process._compounds import LOG_VOLUME
from skmix.models.gaussian_process._excess import EXCESS_NAMES
from skmix.models.gaussian_process._hyperparameters import Gradient, Prior, Priors, Solution
from skmix.models.gaussian_process._kernels import Kernel
from skmix.models.gaussian_process._pairs import (
    PairBasis,
    Pairs,
    Shares,
    listed_pairs,
    mean_pair_variance,
    pair_kernel,
)
from skmix.models.gaussian_process._term import Blends, Block, Term, TrainingData

PAIR_FAMILY = "pair"
_KERNELS = {
    "pair": ("identity", "traits", "linear", "groups", "bonding"),
    "skew": ("traits", "bonding"),
}
# Prior medians of the variance that each kernel gives a typical equal binary blend.
_VARIANCES = {"pair": 0.03, "skew": 0.01}
_EXCESS_VARIANCES = {"pair": 0.1, "skew": 0.03}
_SPREAD = 2.5
_LEAST_MEAN_PAIR_VARIANCE = 1e-3 / 16  # for compounds that a kernel cannot tell apart
_REMAINDER_PRIOR = Prior(0.003, 2.0)
_LENGTH_PRIOR = Prior(0.7, 0.5)
_DRIFT_PRIOR = Prior(0.03, 2.0)
_VOLUME_POWER = 0.5  # halfway between fractions by mole and by volume
_POSITION_SCALE = 2.0

# Each kernel's matrix between pairs or rows, after what turns it into one between rows.
_PairMatrices: TypeAlias = tuple[Callable[[Array], Array], dict[Kernel, Array]]


class _Parts(NamedTuple):
    """The term before its drift is ``pair + skew ∘ nearness``."""

    steady: Array
    skew: Array
    nearness: Array
    scaled_distances: Array


class Interactions(Term, frozen=True, tag="interactions"):
    """``[K_pair + (K_skew + remainder) ∘ K_position] ∘ (1 + drift · K_t)``.

    Attributes
    ----------
    pair, skew : dict of kernels
        K_pair and K_skew sum the `pair_kernel` of each, with the variance ``pair.name`` or
        ``skew.name``. K_position lets the second vary with the composition.
    position_features : tuple of str
        A blend's position is its mean of ``position_scale · tanh(feature)``. K_position is the
        Matérn kernel on it, with the length ``position.length``.
    amount_powers : dict
        The term acts on amounts ∝ fraction · exp(Σ power · feature).
    drifts : bool
        Whether it changes with the conditions.
    excess : tuple of str
        Those of "pair" and "skew" that gain a linear kernel on the rows' `excess`, with the
        variances ``excess.pair`` or ``excess.skew``.
    """

    pair: dict[str, Kernel]
    skew: dict[str, Kernel]
    position_features: tuple[str, ...]
    position_scale: float
    amount_powers: dict[str, float]
    drifts: bool
    excess: tuple[str, ...] = ()

    @classmethod
    def default(cls, data: TrainingData) -> tuple[Self, Priors]:
        kernels = {part: data.available(names) for part, names in _KERNELS.items()}
        if not data.compounds.has_structure.all():
            kernels["skew"] |= data.available(("identity",))
        priors = {"position.remainder": _REMAINDER_PRIOR, "position.length": _LENGTH_PRIOR}
        for part, own in kernels.items():
            for name, kernel in own.items():
                typical = max(mean_pair_variance(data.matrices[kernel]), _LEAST_MEAN_PAIR_VARIANCE)
                priors[f"{part}.{name}"] = Prior(_VARIANCES[part] / typical, _SPREAD, PAIR_FAMILY)
        if drifts := bool(data.table.condition_names):
            priors["interactions.drift"] = _DRIFT_PRIOR
        features = data.compounds.names_in("trait", "property")
        scale = float(_POSITION_SCALE / np.sqrt(max(len(features), 1)))
        has_volumes = data.table.basis == "mole" and "volume" in data.kernels
        powers = {LOG_VOLUME: _VOLUME_POWER} if has_volumes else {}
        excess = tuple(_EXCESS_VARIANCES) if data.has_excess else ()
        for part in excess:
            priors[f"excess.{part}"] = Prior(
                np.full(len(EXCESS_NAMES), _EXCESS_VARIANCES[part]), _SPREAD, PAIR_FAMILY
            )
        return cls(
            kernels["pair"], kernels["skew"], features, scale, powers, drifts, excess
        ), priors

    def matrix(self, block: Block) -> Array:
        steady = self._parts(block).steady
        return steady * self._gain(block) if self.drifts else steady.copy()

    def diagonal(self, block: Block) -> Array:
        shares = self._shares(block.a)
        matrices = {
            kernel: pair_kernel(block.context.kernels[kernel], shares, shares, rowwise)
            for kernel in self._distinct_kernels
        }
        result = sum(self._sums(block, matrices), block.theta["position.remainder"])
        for part in self.excess:
            result += self._of_excess(block, part, rowwise)
        if self.drifts:
            result *= 1 + block.theta["interactions.drift"] * block.condition_diagonal
        return result

    def gradient(self, block: Block, solution: Solution) -> Gradient:
        theta, parts = block.theta, self._parts(block)
        gradient = {}
        if self.drifts:
            drifting = parts.steady * block.conditions
            gradient["interactions.drift"] = solution.derivative(
                drifting, theta["interactions.drift"]
            )
            solution = solution.times(self._gain(block))
        to_rows, on_basis = self._pair_matrices(block)
        matrices = block.keep(
            "law", "pairs by row", lambda: {k: to_rows(own) for k, own in on_basis.items()}
        )
        local = solution.times(parts.nearness)
        for part, kernels, seen in (("pair", self.pair, solution), ("skew", self.skew, local)):
            for name, kernel in kernels.items():
                key = f"{part}.{name}"
                gradient[key] = seen.derivative(matrices[kernel], theta[key])
            if part in self.excess:
                key = f"excess.{part}"
                gradient[key] = seen.of_columns(_excess(block.a), theta[key])
        # The Matérn kernel's derivative by its log length is r² / (1 + r) times the kernel.
        stretch = np.square(parts.scaled_distances)
        stretch /= 1 + parts.scaled_distances
        stretch *= parts.skew
        return gradient | {
            "position.remainder": solution.derivative(parts.nearness, theta["position.remainder"]),
            "position.length": local.derivative(stretch),
        }

    def by_condition_kernel(self, block: Block) -> Array | None:
        return (
            block.theta["interactions.drift"] * self._parts(block).steady if self.drifts else None
        )

    @property
    def _distinct_kernels(self) -> list[Kernel]:
        return list(dict.fromkeys([*self.pair.values(), *self.skew.values()]))

    def _gain(self, block: Block) -> Array:
        def compute() -> Array:
            gain = block.theta["interactions.drift"] * block.conditions
            gain += 1
            return gain

        return block.keep("step", "gain", compute)

    def _parts(self, block: Block) -> _Parts:
        def distances() -> Array:
            return matern_distances(self._positions(block.a), self._positions(block.b))

        def compute() -> _Parts:
            to_rows, matrices = self._pair_matrices(block)
            steady, skew = map(to_rows, self._sums(block, matrices))
            scaled = block.keep("fit", "distances", distances) / block.theta["position.length"]
            nearness = matern(scaled)
            skew += block.theta["position.remainder"]
            for part, matrix in (("pair", steady), ("skew", skew)):
                if part in self.excess:
                    matrix += self._of_excess(block, part, outer)
            steady += skew * nearness
            return _Parts(steady, skew, nearness, scaled)

        return block.keep("step", "interactions", compute)

    def _of_excess(self, block: Block, part: str, product: Product) -> Array:
        return product(_excess(block.a) * block.theta[f"excess.{part}"], _excess(block.b))

    def _sums(self, block: Block, matrices: dict[Kernel, Array]) -> list[Array]:
        """Return K_pair and K_skew."""
        return [
            block.context.weighted_sum(part, {name: matrices[k] for name, k in kernels.items()})
            for part, kernels in (("pair", self.pair), ("skew", self.skew))
        ]

    def _pair_matrices(self, block: Block) -> _PairMatrices:
        def compute() -> _PairMatrices:
            matrices = {k: block.context.kernels[k] for k in self._distinct_kernels}
            if basis := PairBasis.of(self._pairs(block.a), self._pairs(block.b)):
                return basis.to_rows, {k: basis.between_pairs(own) for k, own in matrices.items()}
            a, b = self._shares(block.a), self._shares(block.b)
            return np.asarray, {k: pair_kernel(own, a, b, outer) for k, own in matrices.items()}

        return block.keep("law", "pairs", compute)

    def _pairs(self, blends: Blends) -> Pairs | None:
        return blends.cache.get_or_compute(
            "pairs", lambda: listed_pairs(blends.rows.fractions, *self._share_entries(blends))
        )

    def _amounts(self, blends: Blends) -> Array:
        fractions, powers = blends.rows.fractions, self.amount_powers
        sizes = np.exp(blends.compounds.filled(list(powers)) @ np.array(list(powers.values())))
        return normalised(fractions, fractions.data * sizes[fractions.indices])

    def _share_entries(self, blends: Blends) -> tuple[Array, Array]:
        amounts = self._amounts(blends)
        shares = normalised(blends.rows.fractions, amounts * blends.rows.dominance)
        return shares, shares - amounts

    def _shares(self, blends: Blends) -> Shares:
        def compute() -> Shares:
            fractions = blends.rows.fractions
            return Shares(*(by_compound(fractions, own) for own in self._share_entries(blends)))

        return blends.cache.get_or_compute("shares", compute)

    def _positions(self, blends: Blends) -> Array:
        def compute() -> Array:
            squashed = self.position_scale * np.tanh(
                blends.compounds.filled(self.position_features)
            )
            return by_compound(blends.rows.fractions, self._amounts(blends)) @ squashed

        return blends.cache.get_or_compute("positions", compute)


def _excess(blends: Blends) -> Array:
    assert blends.rows.excess is not None
    return blends.rows.excess
