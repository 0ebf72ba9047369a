"""The terms that act through the blending law: values, their drift, weights and the curvature.

Each is a process over compounds, carried to the rows by the law's Jacobian J, as J K Jᵀ.
"""

from typing import ClassVar, Self

import numpy as np
from msgspec import field

from skmix._utils.types import Array
from skmix.handbook.constants import CONSTANTS
from skmix.mixtures import MixtureTable
from skmix.models.gaussian_process._algebra import (
    Matrix,
    Product,
    by_compound,
    outer,
    row_sums,
    rowwise,
    sandwich,
)
from skmix.models.gaussian_process._compounds import Embedding
from skmix.models.gaussian_process._hyperparameters import (
    Derivative,
    Gradient,
    Prior,
    Priors,
    Solution,
)
from skmix.models.gaussian_process._kernels import Identity, Kernel
from skmix.models.gaussian_process._law import Latents, LinearisationPoint
from skmix.models.gaussian_process._term import Blends, Block, Context, Term, TrainingData

VALUE_FAMILY = "value"
# Prior medians of the variances. Kernels that are linear in counts extrapolate wildly from few
# compounds, so they start small. "structureless" stands in for all the structural kernels.
_VALUE_VARIANCES = {
    "identity": 0.15,
    "traits": 0.1,
    "descriptors": 0.3,
    "groups": 0.1,
    "fragments": 0.1,
    "linear": 0.1,
    "element_counts": 0.01,
    "group_counts": 0.01,
    "group_densities": 0.01,
    "structureless": 0.7,
    "tabulated": 0.1,
    "constants": 0.04,
}
_VALUE_SPREAD = 1.0
_MEAN_VALUE_VARIANCE = 1.0
# A property that the user chose to give is more likely to matter than any one built-in trait.
_SLOPE_VARIANCES = {"trait": 0.01, "property": 0.3, "constant": 0.02}
_EXPLAINED_BY_CONSTANTS = 0.85  # if all of them are listed for every compound
_SLOPE_SPREAD = 1.8
_SOLVENT_KERNELS = ("identity", "traits", "bonding", "linear", "groups")
_SOLVENT_PRIOR = Prior(0.05, 2.0)
_WEIGHT_VARIANCES = {"volume": 0.1, "mass": 0.1, "traits": 0.001, "identity": 0.001}
_WEIGHT_SPREAD = 2.5
_DRIFT_VARIANCES = {
    "constant": 0.1,
    "linear": 0.003,
    "traits": 0.003,
    "identity": 0.003,
    "linear_constants": 0.003,
}
_DRIFT_SPREAD = 3.0
_CURVATURE_VARIANCE = 1.0


class _CompoundTerm(Term, frozen=True):
    """J K Jᵀ, where K sums the `kernels`, each with the variance ``part.name``."""

    part: ClassVar[str]
    jacobian_name: ClassVar[str] = "by_value"

    kernels: dict[str, Kernel]

    def matrix(self, block: Block) -> Array:
        return self._carried(block, outer)

    def times(self, block: Block, weights: Array) -> Array:
        of_compounds = self._jacobian(block.b).T @ weights
        return self._jacobian(block.a) @ (self.between_compounds(block.context) @ of_compounds)

    def diagonal(self, block: Block) -> Array:
        return self._carried(block, rowwise)

    def gradient(self, block: Block, solution: Solution) -> Gradient:
        jacobian = self._jacobian(block.a)
        inverse = self._inverse_by_compound(block, solution)
        alpha = solution.alpha @ jacobian
        return {
            name: Derivative(
                block.theta[name] * np.vdot(matrix, inverse),
                block.theta[name] * (jacobian @ (matrix @ alpha))[:, None],
            )
            for name, matrix in self._matrices_by_variance(block.context).items()
        }

    def between_compounds(self, context: Context) -> Array:
        return context.derived(self.part, self._summed)

    def _summed(self, context: Context) -> Array:
        matrices = {name: context.kernels[kernel] for name, kernel in self.kernels.items()}
        return context.weighted_sum(self.part, matrices)

    def _matrices_by_variance(self, context: Context) -> dict[str, Array]:
        return {f"{self.part}.{name}": context.kernels[k] for name, k in self.kernels.items()}

    def _gradient_of_factor(self, block: Block, solution: Solution) -> Gradient:
        """Differentiate where J K Jᵀ is one factor of a product, as `Solution.times` describes."""
        rows, jacobian = block.a.rows, self._jacobian(block.a)
        inverse, alpha = sandwich(jacobian, solution.inverse), (jacobian.T @ solution.alpha).T
        entries = np.repeat(np.arange(len(rows)), np.diff(rows.fractions.indptr))

        def direction(matrix: Array) -> Array:
            values = (alpha @ matrix)[entries, rows.fractions.indices]
            return row_sums(rows.fractions, rows.by_value * values)[:, None]

        return {
            name: Derivative(
                block.theta[name] * np.vdot(matrix, inverse), block.theta[name] * direction(matrix)
            )
            for name, matrix in self._matrices_by_variance(block.context).items()
        }

    def _carried(self, block: Block, product: Product) -> Array:
        right = self._jacobian(block.b) @ self.between_compounds(block.context).T
        return product(self._jacobian(block.a), right)

    def _inverse_by_compound(self, block: Block, solution: Solution) -> Array:
        jacobian = self._jacobian(block.a)
        return block.keep("step", self.part, lambda: sandwich(jacobian, solution.inverse))

    def _jacobian(self, blends: Blends) -> Matrix:
        entries = getattr(blends.rows, self.jacobian_name)
        return blends.cache.get_or_compute(
            self.jacobian_name, lambda: by_compound(blends.rows.fractions, entries)
        )


class Value(_CompoundTerm, frozen=True, tag="value"):
    """Each compound's own value: a common mean, the kernels, and a slope on each of `features`.

    For a feature that may be an estimate, `doubts` names the feature that holds its standard error.
    That error, times the slope, is shared with no other compound.
    """

    part = "value"

    features: tuple[str, ...]
    mean_variance: float
    doubts: dict[str, str] = field(default_factory=dict)

    @classmethod
    def default(cls, data: TrainingData) -> tuple[Self, Priors]:
        kernels, features = (
            data.available(_VALUE_VARIANCES),
            data.compounds.names_in(*_SLOPE_VARIANCES),
        )
        compounds = data.compounds
        doubts = dict(zip(compounds.names_in("constant"), compounds.names_in("doubt"), strict=True))
        is_listed = compounds.features.columns(list(doubts.values())) == 0
        listed = dict(zip(doubts, is_listed.mean(axis=0), strict=True))
        # What is measured counts for more than what is estimated, and leaves less to structure.
        known = sum(listed.values()) / len(CONSTANTS)
        left = min((1 - _EXPLAINED_BY_CONSTANTS * known) / data.unexplained, 1)
        shares = {"constants": known, "structureless": 1.0}
        priors = {
            f"value.{name}": Prior(
                data.unexplained * shares.get(name, left) * _VALUE_VARIANCES[name],
                _VALUE_SPREAD,
                VALUE_FAMILY,
            )
            for name in kernels
        }
        if compounds.has_structure.all():  # these data say nothing of such an ingredient
            priors["value.structureless"] = Prior(_VALUE_VARIANCES["structureless"], _VALUE_SPREAD)
        shares = dict.fromkeys(compounds.names_in("trait"), left) | listed
        slopes = np.array(
            [shares.get(name, 1) * _SLOPE_VARIANCES[name.partition(":")[0]] for name in features]
        )
        priors["value.slopes"] = Prior(data.unexplained * slopes, _SLOPE_SPREAD, VALUE_FAMILY)
        return cls(kernels, features, _MEAN_VALUE_VARIANCE, doubts), priors

    def gradient(self, block: Block, solution: Solution) -> Gradient:
        jacobian, variances = self._jacobian(block.a), block.theta["value.slopes"]
        features = block.a.compounds.filled(self.features)
        inverse = self._inverse_by_compound(block, solution)
        alpha, doubts = solution.alpha @ jacobian, self._squared_doubts(block.a.compounds)
        slopes = Derivative(
            variances
            * (np.sum(features * (inverse @ features), axis=0) + inverse.diagonal() @ doubts),
            jacobian @ ((features * (alpha @ features) + alpha[:, None] * doubts) * variances),
        )
        return super().gradient(block, solution) | {"value.slopes": slopes}

    def latents(
        self, so_far: Latents, table: MixtureTable, context: Context, point: LinearisationPoint
    ) -> Latents:
        values = self.between_compounds(context) @ point.by_value.sum(axis=0)
        return so_far._replace(values=so_far.values + values[table.fractions.indices])

    def _summed(self, context: Context) -> Array:
        a, b = (side.filled(self.features) for side in (context.kernels.a, context.kernels.b))
        slopes = (a * context.theta["value.slopes"]) @ b.T
        if self.doubts:
            own = self._squared_doubts(context.kernels.a) @ context.theta["value.slopes"]
            slopes += own[:, None] * context.kernels[Identity()]
        return self.mean_variance + super()._summed(context) + slopes

    def _squared_doubts(self, compounds: Embedding) -> Array:
        result = np.zeros((len(compounds), len(self.features)))
        columns = [self.features.index(name) for name in self.doubts]
        result[:, columns] = compounds.filled(list(self.doubts.values())) ** 2
        return result


class SolventValue(_CompoundTerm, frozen=True, tag="solvent_value"):
    """What each pure solvent adds to a solute's value. It serves only as a part of `Solutes`."""

    part = "value"

    @classmethod
    def default(cls, data: TrainingData) -> tuple[Self, Priors]:
        kernels = data.available(_SOLVENT_KERNELS)
        return cls(kernels), {f"value.{name}": _SOLVENT_PRIOR for name in kernels}

    def gradient(self, block: Block, solution: Solution) -> Gradient:
        return self._gradient_of_factor(block, solution)


class Drift(_CompoundTerm, frozen=True, tag="drift"):
    """How each compound's value changes with the conditions: (J K Jᵀ) ∘ K_t."""

    part = "drift"

    @classmethod
    def default(cls, data: TrainingData) -> tuple[Self, Priors] | None:
        if not data.table.condition_names:
            return None
        kernels = data.available(_DRIFT_VARIANCES)
        return cls(kernels), {
            f"drift.{name}": Prior(_DRIFT_VARIANCES[name], _DRIFT_SPREAD, "drift")
            for name in kernels
        }

    def matrix(self, block: Block) -> Array:
        return self._steady(block) * block.conditions

    def times(self, block: Block, weights: Array) -> Array:
        return self.matrix(block) @ weights

    def diagonal(self, block: Block) -> Array:
        return super().diagonal(block) * block.condition_diagonal

    def gradient(self, block: Block, solution: Solution) -> Gradient:
        return self._gradient_of_factor(block, solution.times(block.conditions))

    def by_condition_kernel(self, block: Block) -> Array:
        return self._steady(block).copy()

    def latents(
        self, so_far: Latents, table: MixtureTable, context: Context, point: LinearisationPoint
    ) -> Latents:
        assert context.conditions is not None
        conditions = context.conditions.matrix(context.theta, table.conditions, point.conditions)
        values = conditions @ (point.by_value @ self.between_compounds(context).T)
        return so_far._replace(
            values=so_far.values + values[table.entry_rows, table.fractions.indices]
        )

    def _steady(self, block: Block) -> Array:
        return block.keep("step", "drift", lambda: self._carried(block, outer))


class Weight(_CompoundTerm, frozen=True, tag="weight"):
    """The log weights that turn fractions into φ, and so cover laws by volume or by mass."""

    part = "weight"
    jacobian_name = "by_log_weight"

    @classmethod
    def default(cls, data: TrainingData) -> tuple[Self, Priors]:
        kernels = data.available(_WEIGHT_VARIANCES)
        return cls(kernels), {
            f"weight.{name}": Prior(_WEIGHT_VARIANCES[name], _WEIGHT_SPREAD) for name in kernels
        }

    def latents(
        self, so_far: Latents, table: MixtureTable, context: Context, point: LinearisationPoint
    ) -> Latents:
        log_weights = self.between_compounds(context) @ point.by_log_weight
        return so_far._replace(log_weights=so_far.log_weights + log_weights)


class Curvature(Term, frozen=True, tag="curvature"):
    """The law's one curvature, with a fixed prior `variance`."""

    variance: float

    @classmethod
    def default(cls, data: TrainingData) -> tuple[Self, Priors]:
        return cls(_CURVATURE_VARIANCE), {}

    def matrix(self, block: Block) -> Array:
        return np.outer(self.variance * block.a.rows.by_curvature, block.b.rows.by_curvature)

    def times(self, block: Block, weights: Array) -> Array:
        curvatures = self.variance * block.b.rows.by_curvature @ weights
        return np.multiply.outer(block.a.rows.by_curvature, curvatures)

    def diagonal(self, block: Block) -> Array:
        return self.variance * block.a.rows.by_curvature**2

    def latents(
        self, so_far: Latents, table: MixtureTable, context: Context, point: LinearisationPoint
    ) -> Latents:
        return so_far._replace(curvature=so_far.curvature + self.variance * point.by_curvature)
