"""Divide a large table into groups of like mixtures, each of which corrects the rows near it."""

from collections.abc import Sequence
from typing import NamedTuple, Self

import numpy as np
from scipy.cluster.hierarchy import leaves_list, linkage
from scipy.linalg import solve_triangular
from scipy.sparse import csr_array, eye_array
from scipy.special import expit

from skmix._utils.records import Record
from skmix._utils.types import Array, Indices
from skmix.mixtures import MixtureTable
from skmix.models.gaussian_process._algebra import factorise
from skmix.models.gaussian_process._hyperparameters import Hyperparameters
from skmix.models.gaussian_process._kernels import Identity, Kernel, standard_kernels
from skmix.models.gaussian_process._law import Rows
from skmix.models.gaussian_process._novelty import KnownMixtures, first_maxima
from skmix.models.gaussian_process._process import Inputs, Piece, Process
from skmix.models.gaussian_process._term import Blends, Block, Context

_SOLUTE_WEIGHT = 4.0


class Experts(Record, frozen=True):
    """Groups of training rows. Row k is in the group ``of_row[k]``, with its `alpha` and `noise`.

    Each group has its own weights of the inducing rows, as a row of `trends`, or all share one.
    `alpha` may go with `hyperparameters` of its own. Variances go with those of the process,
    which also hold far from the measured rows.
    """

    rows: Rows
    of_row: Indices
    alpha: Array
    noise: Array
    trends: Array
    hyperparameters: Hyperparameters | None = None


class _Group(NamedTuple):
    rows: Indices
    blends: Blends
    factor: Array | None  # the Cholesky factor of its covariance


class Consultation:
    """Ask experts about the pieces of one table, which come in the order of their groups."""

    def __init__(self, experts: Experts, process: Process, inducing: Blends, with_variance: bool):
        self.experts, self.process, self.inducing = experts, process, inducing
        self.with_variance = with_variance
        self._last: dict[int, _Group] = {}  # a group may span several pieces

    def predict(self, piece: Piece, chosen: Indices) -> tuple[Array, Array]:
        """Return each row's mean, and if asked the variance that its group explains."""
        experts, covariance = self.experts, self.process.covariance
        numbers, columns = np.unique(chosen % len(experts.trends), return_inverse=True)
        trends = self.process.cross_times(piece, self.inducing, experts.trends[numbers].T)
        mean = piece.means + trends[np.arange(len(chosen)), columns]
        explained = np.zeros(len(chosen))
        for number in np.unique(chosen).tolist():
            own, group = np.flatnonzero(chosen == number), self._group(number, piece.shared)
            asked = piece.blends if len(own) == len(chosen) else piece.blends.take(own)
            block = for_mean = covariance.block(asked, group.blends, piece.shared)
            if (theta := experts.hyperparameters) is not None:
                detail = Context(theta, block.context.kernels, covariance.conditions)
                for_mean = Block(detail, asked, group.blends)
                for_mean.cache = block.cache  # which holds nothing that depends on theta
            local = covariance.matrix(for_mean)
            mean[own] += local @ experts.alpha[group.rows]
            if group.factor is not None:
                local = local if block is for_mean else covariance.matrix(block)
                whitened = solve_triangular(group.factor, local.T, lower=True, check_finite=False)
                explained[own] = np.square(whitened).sum(axis=0)
        return mean, explained

    def _group(self, number: int, shared: Sequence[Context]) -> _Group:
        if number not in self._last:
            experts, covariance = self.experts, self.process.covariance
            rows, factor = np.flatnonzero(experts.of_row == number), None
            blends = self.process.blends(experts.rows).take(rows)
            if self.with_variance:
                among = covariance.among(blends, shared)
                factor = factorise(among, experts.noise[rows], covariance.noise.jitter)
            self._last = {number: _Group(rows, blends, factor)}
        return self._last[number]


class Division(Record, frozen=True):
    """Which group predicts a row.

    Attributes
    ----------
    places, cuts : ndarray
        A row of a known mixture has the address: that mixture's place, plus its position within it
        from 0 to 1. `cuts` are the first addresses of the groups for known mixtures.
    affinity : csr_array
        For each training compound, the share of its mixtures in each group for new mixtures. A row
        goes to the group with the highest sum, and so follows its rarest compound.
    similarity : kernel
        A new compound has the affinity of the training compound that is most like it.
    solute_weight : float
        How many times more a solute's affinity counts.
    """

    places: Indices
    cuts: Array
    affinity: csr_array
    similarity: Kernel
    solute_weight: float

    @classmethod
    def of(cls, inputs: Inputs, thin: Indices, size: int) -> tuple[Self, Indices, Indices]:
        """Also return the group of each row for known mixtures, and of each `thin` row for new."""
        table, ids = inputs.table, inputs.table.mixture_ids
        sets = KnownMixtures.of(table).sets
        keys = _keys(inputs, sets)
        places = np.argsort(np.argsort(keys, kind="stable"))
        addresses = places[ids] + _positions(table, np.arange(len(table.compounds)))
        for_known = _cut(keys[ids], places[ids], addresses, size)
        for_new = _cut(keys[ids[thin]], places[ids[thin]], addresses[thin], size)

        cuts = np.full(for_known.max() + 1, np.inf)
        np.minimum.at(cuts, for_known, addresses)
        first = np.unique(ids[thin], return_index=True)[1]
        membership = eye_array(for_new.max() + 1, format="csr")[for_new[first]]
        affinity = csr_array((sets / sets.sum(axis=0)).T @ membership)
        similarity = standard_kernels(inputs.compounds).get("traits", Identity())
        return cls(places, cuts, affinity, similarity, _SOLUTE_WEIGHT), for_known, for_new

    def for_known(self, process: Process, table: MixtureTable, nearest: Indices) -> Indices:
        places = self.places[nearest]
        addresses = places + _positions(table, table.positions_in(process.training.compounds))
        first = np.searchsorted(np.floor(self.cuts), places, side="left")
        starts_here = np.floor(self.cuts).take(first, mode="clip") == places
        return np.maximum(
            np.searchsorted(self.cuts, addresses, side="right") - 1, first * starts_here
        )

    def for_new(self, process: Process, inputs: Inputs) -> Indices:
        table = inputs.table
        twins = table.positions_in(process.training.compounds)
        if (new := np.flatnonzero(twins < 0)).size:
            twins[new] = self.similarity.matrix(
                inputs.compounds.take(new), process.training
            ).argmax(1)
        weights = table.fractions.sign() + self.solute_weight * (table.members - table.fractions)
        return first_maxima(weights @ self.affinity[twins])[1]


def _keys(inputs: Inputs, sets: csr_array) -> Indices:
    """Give each mixture the rank of its solute or rarest compound, with like compounds adjacent."""
    table, compounds = inputs.table, inputs.compounds
    traits, ranks = compounds.filled(compounds.names_in("trait")), np.arange(len(compounds))
    if traits.shape[1] and len(compounds) > 1:
        ranks = np.argsort(leaves_list(linkage(traits, "ward")))
    scores = np.bincount(sets.indices) * len(ranks) + ranks
    keys = np.minimum.reduceat(scores[sets.indices], sets.indptr[:-1]) % len(ranks)
    first = np.unique(table.mixture_ids, return_index=True)[1]
    for solutes in table.solutes.values():
        keys = np.where(solutes[first] < 0, keys, ranks[solutes[first]])
    return keys


def _positions(table: MixtureTable, columns: Indices) -> Array:
    """Project each row on a line from 0 to 1, along which a very large mixture is divided."""
    return expit(table.fractions @ np.cos(columns) + np.tanh(table.conditions).sum(axis=1) / 20)


def _cut(keys: Indices, places: Indices, addresses: Array, size: int) -> Indices:
    """Number groups of about `size` rows. They divide a key or mixture only if it is too large."""
    middles = np.argsort(np.argsort(addresses, kind="stable")).astype(float)
    for units in (places, keys):
        counts = np.bincount(units)
        middles = np.where(
            counts[units] <= 2 * size, (counts.cumsum() - counts / 2)[units], middles
        )
    return np.unique(middles // size, return_inverse=True)[1]
