"""Compounds as points in a space that is scaled on the training compounds."""

from collections.abc import Sequence
from functools import cached_property
from typing import NamedTuple, Self

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csr_array, vstack

from skmix._utils.records import Record
from skmix._utils.types import Array, Indices, Mask, Texts
from skmix.compounds import FINGERPRINT_SIZE, TRAITS, has_molar_mass, has_structure, profiles
from skmix.models.gaussian_process._constants import constant_features, constant_scaling
from skmix.models.gaussian_process._scaling import Features, Scaling

_SIZES = ("log_molar_volume", "log_molar_mass")
LOG_VOLUME, LOG_MASS = (f"size:{name}" for name in _SIZES)

# A trait that barely varies in training must not make every new compound look remote.
_LEAST_TRAIT_SPREAD = 0.12
_LEAST_MEAN_TRAIT_VARIANCE = 0.05
_MAX_TRAIT_SCORE = 8.0
_MAX_DESCRIPTOR_SCORE = 4.0
_WIDE_PROPERTY_RATIO = 5.0
_REPEAT_STRIDE = 40_503  # odd, so the repeats of one fragment never share a column


class Embedding(Record, frozen=True):
    """Everything that the kernels read, with one row per compound.

    Attributes
    ----------
    features : Features
        Standard scores in the groups ``trait``, ``size``, ``property``, ``descriptor`` and
        ``constant``. The group ``doubt`` has the standard error of each constant, and ``offset``
        centres the linear kernels on `counts`.
    counts : dict of csr_array
        Of elements and fragments; empty rows for an ingredient without a structure.
    pure_values : ndarray
        The compound's own value of the target, or NaN.
    """

    compounds: Texts
    features: Features
    counts: dict[str, csr_array]
    pure_values: Array

    def __len__(self) -> int:
        return len(self.compounds)

    @property
    def has_structure(self) -> Mask:
        return np.array([has_structure(key) for key in self.compounds], dtype=bool)

    def positions(self, compounds: Texts) -> Indices:
        """Find some compounds among these; -1 where one is not there."""
        return np.array([self._position_by_key.get(key, -1) for key in compounds], dtype=np.intp)

    def includes(self, other: "Embedding") -> bool:
        return other is self or self._position_by_key.keys() >= other._position_by_key.keys()

    def names_in(self, *groups: str) -> tuple[str, ...]:
        return tuple(name for name in self.features.names if name.partition(":")[0] in groups)

    def filled(self, names: Sequence[str]) -> Array:
        """Return some features, with the training mean of 0 where one is lacking."""
        columns = self.features.columns(names)
        columns[np.isnan(columns)] = 0
        return columns

    def take(self, rows: Indices) -> Self:
        return type(self)(
            self.compounds[rows],
            Features(self.features.names, self.features.values[rows]),
            {name: matrix[rows] for name, matrix in self.counts.items()},
            self.pure_values[rows],
        )

    def followed_by(self, other: "Embedding") -> Self:
        names = self.features.names
        return type(self)(
            np.concatenate([self.compounds, other.compounds]),
            Features(names, np.vstack([self.features.values, other.features.columns(names)])),
            {name: vstack([own, other.counts[name]], "csr") for name, own in self.counts.items()},
            np.concatenate([self.pure_values, other.pure_values]),
        )

    @cached_property
    def _position_by_key(self) -> dict[str, int]:
        return {key: position for position, key in enumerate(self.compounds)}


class CountScaling(Record, frozen=True):
    """The factor that gives some counts a total variance of 1, and their mean after it."""

    factor: float
    mean: csr_array


class CompoundSpace(Record, frozen=True):
    """The centres and scales of the training compounds, by which any other is embedded.

    `of_structures` scales what follows from the structure, and `of_descriptors` the columns of
    the estimator's ``descriptors``. `of_constants` is None if nothing is looked up.
    """

    of_structures: tuple[Scaling, ...]
    of_descriptors: tuple[Scaling, ...]
    of_counts: dict[str, CountScaling]
    repeat_stride: int
    of_constants: Scaling | None = None

    @classmethod
    def fit(
        cls,
        compounds: Texts,
        descriptors: Features,
        properties: Sequence[str],
        handbook: bool = False,
    ) -> Self:
        """Learn the scaling. `properties` are the few descriptors that get a weight each."""
        chosen = descriptors.select(properties)
        of_descriptors = (
            Scaling.fit("property", chosen, _MAX_TRAIT_SCORE, _WIDE_PROPERTY_RATIO),
            Scaling.fit("descriptor", descriptors, _MAX_DESCRIPTOR_SCORE),
        )
        if not (structures := [key for key in compounds if has_structure(key)]):
            return cls((), of_descriptors, {}, _REPEAT_STRIDE)
        raw = _profile(structures, _REPEAT_STRIDE)
        of_counts = {name: _count_scaling(matrix) for name, matrix in raw.counts.items()}
        of_structures = (_trait_scaling(raw.features), _size_scaling(raw.features))
        return cls(
            of_structures,
            of_descriptors,
            of_counts,
            _REPEAT_STRIDE,
            constant_scaling(structures) if handbook else None,
        )

    def embed(self, compounds: Texts, descriptors: Features, pure_values: Array) -> Embedding:
        parts = [scaling.scores(descriptors) for scaling in self.of_descriptors]
        if not self.of_structures:
            return Embedding(compounds, Features.join(parts), {}, pure_values)
        raw = _profile(list(compounds), self.repeat_stride)
        parts[:0] = [scaling.scores(raw.features) for scaling in self.of_structures]
        if self.of_constants is not None:
            parts.append(constant_features(self.of_constants, compounds))
        is_named = [not has_structure(key) for key in compounds]
        counts = dict(raw.occurrences)
        for name, scaling in self.of_counts.items():
            counts[name] = raw.counts[name] * scaling.factor
            offsets = counts[name] @ scaling.mean.toarray()[0] - np.sum(scaling.mean.data**2) / 2
            offsets[is_named] = np.nan
            parts.append(Features((f"offset:{name}",), offsets[:, None]))
        return Embedding(compounds, Features.join(parts), counts, pure_values)


class _Profile(NamedTuple):
    features: Features
    counts: dict[str, csr_array]
    occurrences: dict[str, csr_array]  # "at least k of this fragment", for MinMax kernels


def _profile(compounds: list[str], repeat_stride: int) -> _Profile:
    rows = np.flatnonzero([has_structure(key) for key in compounds])
    found = profiles([compounds[row] for row in rows])
    traits, sizes = (np.full((len(compounds), len(names)), np.nan) for names in (TRAITS, _SIZES))
    for row, profile in zip(rows, found, strict=True):
        traits[row], sizes[row] = profile.traits, profile.size

    def counted(keys: list[NDArray[np.int32]]) -> csr_array:
        owners = np.repeat(rows, [len(part) for part in keys])
        columns = np.concatenate([np.empty(0, np.int32), *keys])
        shape = (len(compounds), FINGERPRINT_SIZE)
        return csr_array((np.ones(len(owners)), (owners, columns)), shape=shape)

    groups = counted([profile.groups for profile in found])
    counts = {
        "element_counts": counted([profile.elements for profile in found]),
        "group_counts": groups,
        "group_densities": csr_array(groups * np.exp(-np.nan_to_num(sizes[:, :1]))),
    }
    occurrences = {
        "groups": _occurrences(groups, repeat_stride),
        "fragments": _occurrences(counted([profile.fragments for profile in found]), repeat_stride),
    }
    sizes[[not has_molar_mass(key) for key in compounds]] = np.nan
    return _Profile(Features((*TRAITS, *_SIZES), np.hstack([traits, sizes])), counts, occurrences)


def _occurrences(counts: csr_array, stride: int) -> csr_array:
    """Give each repeat of a fragment a column, so that a dot product sums the smaller counts."""
    repeats = counts.data.astype(np.intp)
    ends = np.concatenate([[0], np.cumsum(repeats)])
    repeat = np.arange(ends[-1]) - np.repeat(ends[:-1], repeats)
    columns = (np.repeat(counts.indices, repeats) + stride * repeat) % FINGERPRINT_SIZE
    result = csr_array((np.ones(len(columns)), columns, ends[counts.indptr]), shape=counts.shape)
    result.sum_duplicates()
    result.data[:] = 1
    return result


def _trait_scaling(features: Features) -> Scaling:
    traits = features.columns(TRAITS)
    spreads = np.hypot(traits.std(axis=0), _LEAST_TRAIT_SPREAD)
    spreads *= np.sqrt(max(np.mean(traits.var(axis=0) / spreads**2), _LEAST_MEAN_TRAIT_VARIANCE))
    plain = np.full(len(TRAITS), np.nan)
    return Scaling("trait", TRAITS, plain, traits.mean(axis=0), spreads, _MAX_TRAIT_SCORE)


def _size_scaling(features: Features) -> Scaling:
    """Only centre the sizes: a weight of exp(size) is then exactly a volume or a mass."""
    sizes = features.columns(_SIZES)
    known = sizes[np.isfinite(sizes[:, 0])]
    centres = known.mean(axis=0) if len(known) else np.full(len(_SIZES), np.nan)
    plain = np.full(len(_SIZES), np.nan)
    return Scaling("size", _SIZES, plain, centres, np.ones(len(_SIZES)), np.inf)


def _count_scaling(counts: csr_array) -> CountScaling:
    mean = counts.mean(axis=0)
    variance = np.sum(counts.data**2) / counts.shape[0] - mean @ mean
    factor = float(max(variance, 1.0) ** -0.5)
    return CountScaling(factor, csr_array(mean[None] * factor))
