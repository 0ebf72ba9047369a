"""Correct each mixture of a large table from the training rows that are most like it."""

from collections.abc import Iterator
from functools import cached_property
from typing import NamedTuple, Self

import numpy as np
from scipy.linalg import blas
from scipy.sparse import csr_array

from skmix._utils.records import Record
from skmix._utils.types import Array, Indices, Mask
from skmix.mixtures import row_ids
from skmix.models.gaussian_process._algebra import factorise, row_sums, shaped_like
from skmix.models.gaussian_process._kernels import Identity, Kernel, standard_kernels
from skmix.models.gaussian_process._law import Rows
from skmix.models.gaussian_process._process import Piece, Process

_OWN_NEIGHBOURS = 256
_OTHER_NEIGHBOURS = 128
# A small covariance costs mostly its calls, so mixtures share one of about this many rows. That
# changes no result.
_ROWS_PER_BATCH = 350


class _Neighbourhood(NamedTuple):
    members: Indices  # the rows of one mixture in a piece
    near: Indices  # its training rows


class Neighbours(Record, frozen=True):
    """Training rows of a large table, whose `residuals` correct the mixtures near them.

    A mixture takes up to `n_own` rows of its own, and about `n_other` whose compounds are like
    its own under the kernel `similarity`. Where both solutes and solvents rank the rows, one of
    them counts `precedence` times as much as the other.
    """

    rows: Rows
    residuals: Array
    similarity: Kernel
    n_own: int
    n_other: int
    precedence: float = 10.0

    @classmethod
    def default(cls, process: Process, rows: Rows, residuals: Array) -> Self:
        similarity = standard_kernels(process.training).get("traits", Identity())
        return cls(rows, residuals, similarity, _OWN_NEIGHBOURS, _OTHER_NEIGHBOURS)

    def correct(self, process: Process, noise: Array, piece: Piece) -> tuple[Array, Array]:
        """Return each row's correction, and the variance that its neighbours explain."""
        covariance = process.covariance
        correction, explained = np.zeros((2, len(piece.blends)))
        for batch in _batches(self._neighbourhoods(piece)):
            all_members = np.unique(np.hstack([each.members for each in batch]))
            all_near = np.unique(np.hstack([each.near for each in batch]))
            own, known = piece.blends.take(all_members), process.blends(self.rows).take(all_near)
            among = covariance.among(known, piece.shared)
            cross = covariance.matrix(covariance.block(own, known, piece.shared))
            for members, near in batch:
                rows, columns = all_members.searchsorted(members), all_near.searchsorted(near)
                local = among[columns].take(columns, axis=1)
                factor = factorise(local, noise[near], covariance.noise.jitter)
                sides = np.vstack([self.residuals[near], cross[rows].take(columns, axis=1)])
                whitened = blas.dtrsm(1.0, factor, sides.T, lower=True, overwrite_b=True)
                correction[members] = whitened[:, 0] @ whitened[:, 1:]
                explained[members] = np.square(whitened[:, 1:]).sum(axis=0)
        return correction, explained

    def _neighbourhoods(self, piece: Piece) -> Iterator[_Neighbourhood]:
        table = piece.inputs.table
        identity, similarity = (piece.context.kernels[k] for k in (Identity(), self.similarity))
        similarity = np.where(similarity.any(axis=1, keepdims=True), similarity, identity)
        fractions = table.fractions
        roles = np.column_stack([table.mixture_ids, *table.solutes.values()])
        ids = np.unique(roles, axis=0, return_inverse=True)[1]
        for number in range(ids.max() + 1):
            members = np.flatnonzero(ids == number)
            first = members[0]
            held = fractions.indices[fractions.indptr[first] : fractions.indptr[first + 1]]
            solutes = {name: positions[first] for name, positions in table.solutes.items()}
            own, rankings = self._rank_by_components(identity[held], similarity[held])
            if solutes:
                is_same = self._likeness_of_solutes(identity, solutes) == len(solutes)
                likeness = self._likeness_of_solutes(similarity, solutes)
                own &= is_same
                # The solute in similar solvents, and similar solutes in these solvents.
                in_these = self.precedence * rankings[-1] + likeness
                rankings = [*(self.precedence * likeness + other for other in rankings), in_these]
            yield _Neighbourhood(members, self._choose(np.flatnonzero(own), rankings))

    def _rank_by_components(self, identity: Array, similarity: Array) -> tuple[Mask, list[Array]]:
        """Mark the rows with just these components, and score all rows in several ways."""
        sets, set_of_row = self._sets_of_components
        lengths = np.diff(sets.indptr)
        n_shared = row_sums(sets, identity.sum(axis=0)[sets.indices])
        is_own = (n_shared == lengths) & (lengths == len(identity))
        # One ranking per compound finds the rows that tell its value: those rich in it or its like.
        rankings = [self._shares @ row for row in similarity]
        # One more finds those that tell the interaction: every component is like one of the
        # mixture's. Blends count twice as much as pure rows, and each shared compound adds 1.
        likeness = np.minimum.reduceat(similarity.max(axis=0)[sets.indices], sets.indptr[:-1])
        rankings.append((likeness * np.minimum(lengths, 2) + n_shared)[set_of_row])
        return is_own[set_of_row], rankings

    def _likeness_of_solutes(self, kernel: Array, solutes: dict[str, int]) -> Array:
        """Sum a kernel over the solute columns. Two rows that lack a solute are alike in that."""
        result = np.zeros(len(self.rows))
        for name, solute in solutes.items():
            known = self.rows.solutes[name]
            result += known < 0 if solute < 0 else np.append(kernel[solute], 0)[known]
        return result

    def _choose(self, own: Indices, rankings: list[Array]) -> Indices:
        """Choose the rows of one mixture, and then the best of the others in each ranking."""
        chosen = [own[:: len(own) // self.n_own + 1]]
        count = min(max(self.n_other // len(rankings), 1), len(self.rows) - 1)
        for ranking in rankings:
            ranking[own] = -np.inf
            chosen.append(np.argpartition(-ranking, count)[:count])
        return np.unique(np.concatenate(chosen))

    @cached_property
    def _shares(self) -> csr_array:
        return shaped_like(self.rows.fractions, self.rows.by_value)

    @cached_property
    def _sets_of_components(self) -> tuple[csr_array, Indices]:
        """One row for each distinct set of components, and which of them each row has."""
        fractions = self.rows.fractions
        ids = row_ids(fractions.indptr, fractions.indices)
        return fractions[np.unique(ids, return_index=True)[1]], ids


def _batches(neighbourhoods: Iterator[_Neighbourhood]) -> Iterator[list[_Neighbourhood]]:
    batch: list[_Neighbourhood] = []
    rows: set[int] = set()
    for neighbourhood in neighbourhoods:
        near = set(neighbourhood.near.tolist())
        if batch and len(rows | near) > _ROWS_PER_BATCH:
            yield batch
            batch, rows = [], set()
        batch.append(neighbourhood)
        rows |= near
    yield batch
