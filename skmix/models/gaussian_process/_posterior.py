"""The fitted process, and its predictions."""

from collections.abc import Iterator
from dataclasses import dataclass, replace

import numpy as np
from numpy.typing import NDArray
from scipy.linalg import blas, cho_solve, lapack

from skmix.mixtures import MixtureTable
from skmix.models.gaussian_process._compounds import Embedding
from skmix.models.gaussian_process._covariance import (
    CURVATURE_VARIANCE,
    Covariance,
    Loadings,
    Parameters,
    condition_kernel,
)
from skmix.models.gaussian_process._law import Array, Latents, Warp, blend
from skmix.models.gaussian_process._learning import expected_values, factorise, noise_variance
from skmix.models.gaussian_process._priors import expected_log_weights

Indices = NDArray[np.intp]

_CELLS_PER_CHUNK = 400_000
_OWN_NEIGHBOURS = 256
_OTHER_NEIGHBOURS = 96


@dataclass(frozen=True)
class Posterior:
    """A weighted sum of covariances with the `basis` rows.

    Up to some thousand training rows, all of them are in the basis and `residuals` is None. Beyond
    that, the basis gives the trend, and each mixture is corrected from the residuals of the
    training `rows` that share its compounds.
    """

    compounds: Embedding
    parameters: Parameters
    warp: Warp
    basis: Loadings
    weights: Array
    rows: Loadings
    noise: Array
    residuals: Array | None = None

    def latents(self, table: MixtureTable, compounds: Embedding, prior: Covariance) -> Latents:
        basis, weights, columns = self.basis, self.weights, table.fractions.indices
        values = expected_values(compounds, self.warp) + prior.value @ (weights @ basis.value)
        values = values[columns]
        if table.conditions.shape[1]:
            nearness = condition_kernel(self.parameters, table.conditions, basis.conditions)
            drifts = nearness @ (weights[:, None] * (basis.value @ prior.drift.T))
            values += drifts[table.entry_rows, columns]
        return Latents(
            values,
            expected_log_weights(compounds) + prior.weight @ (weights @ basis.weight),
            CURVATURE_VARIANCE * float(weights @ basis.curvature),
        )

    def predict(
        self, table: MixtureTable, compounds: Embedding, *, with_variance: bool
    ) -> tuple[Array, Array]:
        """Return means and variances on the warped scale; the variances only if asked for."""
        mean, variance = np.empty(len(table)), noise_variance(self.parameters, table)
        is_exact = self.residuals is None
        whitener = self._whitener() if with_variance and is_exact else None
        for chunk, part, held in chunks(table, compounds, len(self.basis)):
            prior = Covariance(self.parameters, held, self.compounds)
            law = blend(part.fractions, self.latents(part, held, prior))
            rows = Loadings.of(part, held, law)
            cross = prior.of_interactions(rows, self.basis)
            mean[chunk] = law.result + cross @ self.weights
            explained = np.zeros(len(chunk))
            if not is_exact:
                correction, explained = self._from_neighbours(part, held, rows)
                mean[chunk] += correction
            if whitener is not None:
                cross += prior.of_law(rows, self.basis)
                explained = _explained(whitener, cross)
            if with_variance:
                total = Covariance(self.parameters, held, held).variance(rows)
                variance[chunk] += np.maximum(total - explained, 0)
        return mean, variance

    def trend(self, table: MixtureTable, compounds: Embedding) -> Array:
        return replace(self, residuals=None).predict(table, compounds, with_variance=False)[0]

    def _whitener(self) -> Array:
        """Invert the training factor. It is rebuilt on each call, to keep the model small."""
        prior = Covariance(self.parameters, self.compounds, self.compounds)
        return _inverted(factorise(prior.between(self.rows, self.rows), self.noise))

    def _from_neighbours(
        self, table: MixtureTable, compounds: Embedding, rows: Loadings
    ) -> tuple[Array, Array]:
        """Return each row's correction, and the variance that its neighbours explain."""
        assert self.residuals is not None
        correction, explained = np.zeros(len(table)), np.zeros(len(table))
        prior = Covariance(self.parameters, compounds, self.compounds)
        ids = table.mixture_ids
        for number in range(ids.max() + 1):
            members = np.flatnonzero(ids == number)
            held = table.fractions[members[:1]].indices
            near = self._neighbours(prior.kernels["identity"][held], prior.kernels["traits"][held])
            used = np.unique(self.rows.value[near].indices)
            neighbours, known = self.rows.take(near, used), self.compounds.take(used)
            among = Covariance(self.parameters, known, known).between(neighbours, neighbours)
            factor = factorise(among, self.noise[near])
            cross = Covariance(self.parameters, compounds.take(held), known).between(
                rows.take(members, held), neighbours
            )
            correction[members] = cross @ cho_solve((factor, True), self.residuals[near])
            explained[members] = _explained(_inverted(factor), cross)
        return correction, explained

    def _neighbours(self, identity: Array, similarity: Array) -> Indices:
        """Choose the rows of one mixture, and then those most like each of its compounds."""
        matrix = self.rows.value
        lengths = np.diff(matrix.indptr)
        shared = np.add.reduceat(identity.sum(axis=0)[matrix.indices], matrix.indptr[:-1])
        own = np.flatnonzero((shared == lengths) & (lengths == len(identity)))
        chosen = [own[:: len(own) // _OWN_NEIGHBOURS + 1]]
        # Rows rich in the compound tell its value; rows with a like partner tell the interaction.
        likeness = np.minimum.reduceat(similarity.max(axis=0)[matrix.indices], matrix.indptr[:-1])
        count = min(max(_OTHER_NEIGHBOURS // (len(identity) + 1), 1), len(lengths) - 1)
        scores = [matrix @ row for row in similarity] + [likeness * np.minimum(lengths, 2) + shared]
        for score in scores:
            score[own] = -np.inf
            chosen.append(np.argpartition(-score, count)[:count])
        return np.unique(np.concatenate(chosen))


def chunks(
    table: MixtureTable, compounds: Embedding, n_columns: int
) -> Iterator[tuple[Indices, MixtureTable, Embedding]]:
    """Cut a table into pieces that fit the processor's cache and hold few compounds each."""
    matrix = table.fractions
    order = np.lexsort((matrix.indices[matrix.indptr[1:] - 1], matrix.indices[matrix.indptr[:-1]]))
    size = int(np.clip(_CELLS_PER_CHUNK // n_columns, 256, 1024))
    for start in range(0, len(table), size):
        chunk = order[start : start + size]
        yield chunk, table.take(chunk), compounds.take(np.unique(matrix[chunk].indices))


def _inverted(factor: Array) -> Array:
    return lapack.dtrtri(factor, lower=True)[0]


def _explained(whitener: Array, cross: Array) -> Array:
    whitened = blas.dtrmm(1.0, whitener, cross.T, lower=True, overwrite_b=True)
    return np.einsum("ij,ij->j", whitened, whitened)
