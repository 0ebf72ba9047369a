"""Kernels between compounds. Each has a variance of about 1, or 0 where features are lacking."""

from typing import TypeAlias

import numpy as np

from skmix._utils.records import Record
from skmix._utils.types import Array
from skmix.models.gaussian_process._algebra import matern, matern_distances, outer
from skmix.models.gaussian_process._compounds import LOG_MASS, LOG_VOLUME, Embedding

# Length scales are in units of the root mean square difference of the features.
_TRAIT_LENGTH = 1.5
_DESCRIPTOR_LENGTH = 2.0
_BONDING_TRAITS = (
    *("polar_density", "hydroxyl", "amino_hydrogen", "carbonyl", "amine"),
    *("other_halogens", "aromatic", "cohesion_density"),
)


class Constant(Record, frozen=True, eq=True, tag="constant"):
    """What all ingredients share."""

    def matrix(self, a: Embedding, b: Embedding) -> Array:
        return np.ones((len(a), len(b)))


class Identity(Record, frozen=True, eq=True, tag="identity"):
    """What an ingredient shares with no other."""

    only_structureless: bool = False

    def matrix(self, a: Embedding, b: Embedding) -> Array:
        found = b.positions(a.compounds)
        if self.only_structureless:
            found[a.has_structure] = -1
        return (found[:, None] == np.arange(len(b))).astype(np.float64)


class Linear(Record, frozen=True, eq=True, tag="linear"):
    """The mean product of some features."""

    features: tuple[str, ...]

    def matrix(self, a: Embedding, b: Embedding) -> Array:
        return a.filled(self.features) @ b.filled(self.features).T / len(self.features)


class Matern(Record, frozen=True, eq=True, tag="matern"):
    """The Matérn 3/2 kernel on some features."""

    features: tuple[str, ...]
    length: float

    def matrix(self, a: Embedding, b: Embedding) -> Array:
        distances = matern_distances(*(side.features.columns(self.features) for side in (a, b)))
        length = self.length * np.sqrt(max(len(self.features), 1))
        return _zero_if_lacking(matern(distances / length))


class CountProduct(Record, frozen=True, eq=True, tag="count_product"):
    """The product of centred counts, as in a group-contribution method."""

    counts: str

    def matrix(self, a: Embedding, b: Embedding) -> Array:
        left, right = (side.features.columns([f"offset:{self.counts}"]) for side in (a, b))
        products = outer(a.counts[self.counts], b.counts[self.counts])
        return _zero_if_lacking(products - left - right.T)


class MinMax(Record, frozen=True, eq=True, tag="min_max"):
    """Tanimoto's similarity for counts: the sum of the smaller over the sum of the larger."""

    counts: str

    def matrix(self, a: Embedding, b: Embedding) -> Array:
        left, right = a.counts[self.counts], b.counts[self.counts]
        shared = outer(left, right)
        return shared / np.maximum(left.sum(axis=1)[:, None] + right.sum(axis=1) - shared, 1)


Kernel: TypeAlias = Constant | Identity | Linear | Matern | CountProduct | MinMax


def standard_kernels(compounds: Embedding) -> dict[str, Kernel]:
    """Name the kernels that the default terms draw on, as far as the training compounds allow."""
    traits, descriptors = compounds.names_in("trait", "property"), compounds.names_in("descriptor")
    kernels: dict[str, Kernel] = {
        "constant": Constant(),
        "identity": Identity(),
        "structureless": Identity(only_structureless=True),
        "descriptors": Matern(descriptors, _DESCRIPTOR_LENGTH),
    }
    if traits:
        kernels |= {"linear": Linear(traits), "traits": Matern(traits, _TRAIT_LENGTH)}
    if not compounds.has_structure.any():
        return kernels
    of_named = compounds.features.columns(descriptors)[~compounds.has_structure]
    if tabulated := tuple(np.array(descriptors, object)[np.isfinite(of_named).any(axis=0)]):
        kernels["tabulated"] = Matern(tabulated, _TRAIT_LENGTH)
    if constants := compounds.names_in("constant"):
        kernels["constants"] = Matern(constants, _TRAIT_LENGTH)
        kernels["linear_constants"] = Linear(constants)
    return kernels | {
        "bonding": Matern(tuple(f"trait:{name}" for name in _BONDING_TRAITS), _TRAIT_LENGTH),
        "volume": Linear((LOG_VOLUME,)),
        "mass": Linear((LOG_MASS,)),
        "element_counts": CountProduct("element_counts"),
        "group_counts": CountProduct("group_counts"),
        "group_densities": CountProduct("group_densities"),
        "groups": MinMax("groups"),
        "fragments": MinMax("fragments"),
    }


class KernelMatrices(dict[Kernel, Array]):
    """The matrix of any kernel between two sets of compounds, computed when first asked for."""

    def __init__(self, a: Embedding, b: Embedding):
        self.a, self.b = a, b

    def __missing__(self, kernel: Kernel) -> Array:
        return self.setdefault(kernel, np.ascontiguousarray(kernel.matrix(self.a, self.b)))

    def covers(self, a: Embedding, b: Embedding) -> bool:
        return self.a.includes(a) and self.b.includes(b)


class KernelsOfSubsets(KernelMatrices):
    """The matrices between some of the compounds of `whole`, which are cut from its own."""

    def __init__(self, whole: KernelMatrices, a: Embedding, b: Embedding):
        super().__init__(a, b)
        self.whole, self.rows = whole, whole.a.positions(a.compounds)
        self.cells = None
        if b is not whole.b:
            self.cells = self.rows[:, None] * len(whole.b) + whole.b.positions(b.compounds)

    def __missing__(self, kernel: Kernel) -> Array:
        return self.setdefault(kernel, self.cut(self.whole[kernel]))

    def cut(self, matrix: Array) -> Array:
        return matrix[self.rows] if self.cells is None else matrix.take(self.cells)


def _zero_if_lacking(matrix: Array) -> Array:
    matrix[np.isnan(matrix)] = 0
    return matrix
