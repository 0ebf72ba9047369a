"""What a term of the covariance is, and what it is given to work on."""

from collections.abc import Callable, Hashable, Mapping
from functools import cached_property
from typing import Any, Literal, NamedTuple, Self, TypeAlias, TypeVar

from skmix._utils.records import Record
from skmix._utils.types import Array, Indices
from skmix.mixtures import MixtureTable
from skmix.models.gaussian_process._algebra import total
from skmix.models.gaussian_process._compounds import Embedding
from skmix.models.gaussian_process._conditions import ConditionKernel
from skmix.models.gaussian_process._hyperparameters import (
    Gradient,
    Hyperparameters,
    Priors,
    Solution,
)
from skmix.models.gaussian_process._kernels import Kernel, KernelMatrices, KernelsOfSubsets
from skmix.models.gaussian_process._law import Latents, Levels, LinearisationPoint, Rows

T = TypeVar("T")
# How long training may keep a matrix: for one solution, until the law has moved enough to be
# worth a costly update, or for the whole fit.
Lifetime: TypeAlias = Literal["step", "law", "fit"]


class Cache(dict[Hashable, Any]):
    def get_or_compute(self, key: Hashable, compute: Callable[[], T]) -> T:
        if key not in self:
            self[key] = compute()
        return self[key]


class Blends:
    """Rows with their compounds. `cache` holds what terms derive from them."""

    def __init__(self, rows: Rows, compounds: Embedding):
        self.rows, self.compounds, self.cache = rows, compounds, Cache()

    def __len__(self) -> int:
        return len(self.rows)

    def take(self, rows: Indices) -> "Blends":
        """Select rows, and keep only the compounds that they hold."""
        held = self.rows.compounds_in(rows)
        return Blends(self.rows.take(rows, held), self.compounds.take(held))


class Context:
    """The hyperparameters `theta`, and the kernels between two sets of compounds."""

    def __init__(
        self, theta: Hyperparameters, kernels: KernelMatrices, conditions: ConditionKernel | None
    ):
        self.theta, self.kernels, self.conditions, self.cache = theta, kernels, conditions, Cache()

    def weighted_sum(self, part: str, matrices: Mapping[str, Array]) -> Array:
        """Sum matrices, each times its variance ``theta["part.name"]``."""
        return total(self.theta[f"{part}.{name}"] * matrix for name, matrix in matrices.items())

    def derived(self, key: Hashable, compute: Callable[["Context"], Array]) -> Array:
        """Compute a matrix between the two sets of compounds, once."""
        return self.cache.get_or_compute(key, lambda: compute(self))


class ContextOfSubsets(Context):
    """The context between some of the compounds of `whole`, whose matrices are cut from its own."""

    kernels: KernelsOfSubsets

    def __init__(self, whole: Context, a: Embedding, b: Embedding):
        super().__init__(whole.theta, KernelsOfSubsets(whole.kernels, a, b), whole.conditions)
        self.whole = whole

    def derived(self, key: Hashable, compute: Callable[[Context], Array]) -> Array:
        return super().derived(key, lambda _: self.kernels.cut(self.whole.derived(key, compute)))


class Block:
    """The block of the covariance between the blends `a` and `b`."""

    def __init__(self, context: Context, a: Blends, b: Blends):
        self.context, self.theta, self.a, self.b = context, context.theta, a, b
        self.cache = Cache()

    def keep(self, lifetime: Lifetime, key: Hashable, compute: Callable[[], T]) -> T:
        """Compute an intermediate result. Terms share those that outlast a step of training."""
        return compute() if lifetime == "step" else self.cache.get_or_compute(key, compute)

    @cached_property
    def conditions(self) -> Array:
        """K_t, if the model has conditions."""
        return self.condition_kernel.matrix(
            self.theta, self.a.rows.conditions, self.b.rows.conditions
        )

    @cached_property
    def condition_diagonal(self) -> Array:
        return self.condition_kernel.diagonal(self.theta, self.a.rows.conditions)

    @property
    def condition_kernel(self) -> ConditionKernel:
        assert self.context.conditions is not None
        return self.context.conditions


class TrainingBlock(Block):
    """The covariance among the training rows, which keeps what its terms ask it to."""

    def __init__(
        self, context: Context, rows: Blends, levels: Levels, caches: Mapping[Lifetime, Cache]
    ):
        super().__init__(context, rows, rows)
        self.levels, self.caches = levels, {**caches, "step": Cache()}

    def keep(self, lifetime: Lifetime, key: Hashable, compute: Callable[[], T]) -> T:
        return self.caches[lifetime].get_or_compute(key, compute)

    @cached_property
    def conditions(self) -> Array:
        distinct, of_row = self.levels
        among_levels = self.condition_kernel.matrix(self.theta, distinct, distinct)
        return among_levels.take(of_row, axis=1)[of_row]


class TrainingData(NamedTuple):
    """What a term may look at to choose its features and priors.

    `unexplained` is the share of the target's variance that pure values or a baseline are expected
    to leave. `kernels` are the `standard_kernels`, and `matrices` gives their values.
    """

    table: MixtureTable
    compounds: Embedding
    kernels: dict[str, Kernel]
    matrices: KernelMatrices
    unexplained: float
    has_excess: bool = False

    def available(self, names: Mapping[str, Any] | tuple[str, ...]) -> dict[str, Kernel]:
        return {name: self.kernels[name] for name in names if name in self.kernels}


class Term(Record, frozen=True):
    """One summand of the covariance between rows, for both training and prediction.

    A term's fields are its record in a model file. They hold every constant that `matrix`,
    `diagonal` and `latents` read; the module's own constants are for `default` alone. What is
    learned is in ``block.theta``, under the names of the priors that `default` returns.
    """

    @classmethod
    def default(cls, data: TrainingData) -> tuple[Self, Priors] | None:
        """Return the term for these data and its priors, or None if it does not apply."""
        raise NotImplementedError

    def matrix(self, block: Block) -> Array:
        """Return the covariance between ``block.a`` and ``block.b``, as a new array."""
        raise NotImplementedError

    def times(self, block: Block, weights: Array) -> Array:
        """Return ``matrix(block) @ weights``. A term of low rank need not form that matrix."""
        return self.matrix(block) @ weights

    def diagonal(self, block: Block) -> Array:
        """Return the variance of each row of ``block.a``, as a new array."""
        raise NotImplementedError

    def gradient(self, block: Block, solution: Solution) -> Gradient:
        """Differentiate `matrix` by the logarithm of each of the term's own hyperparameters."""
        return {}

    def by_condition_kernel(self, block: Block) -> Array | None:
        """Return what multiplies ``block.conditions`` in `matrix`, as a new array."""
        return None

    def latents(
        self, so_far: Latents, table: MixtureTable, context: Context, point: LinearisationPoint
    ) -> Latents:
        """Add the term's posterior mean to what the law blends, if it acts through the law."""
        return so_far
