"""The process given the data, and its predictions on the warped scale."""

from collections.abc import Iterator

import numpy as np
from scipy.linalg import blas, lapack

from skmix._utils.records import Record
from skmix._utils.types import Array, Indices
from skmix.models.gaussian_process._algebra import factorise, shaped_like
from skmix.models.gaussian_process._experts import Consultation, Division, Experts
from skmix.models.gaussian_process._law import Rows
from skmix.models.gaussian_process._neighbours import Neighbours
from skmix.models.gaussian_process._novelty import KnownMixtures, Novelty
from skmix.models.gaussian_process._process import Inputs, Piece, Process

_ROWS_PER_PIECE = 256
_WHOLLY_NEW = 0.99  # a row that is this new is not predicted as known too

# A piece, its weight in each row's result, its means, and the variance that the data explain.
_Part = tuple[Piece, Array, Array, Array]


class Local(Record, frozen=True):
    """What a large table adds to the inducing rows."""

    division: Division
    of_known: Experts
    of_new: Experts | None


class Posterior(Record, frozen=True):
    """The mean is the prior's plus ``K(row, inducing) @ alpha``.

    For a small table the `inducing` rows are all training rows, with the variances `noise`, and a
    mixture that is not `known` takes `cautious_alpha`. A large table has `local` experts. Where
    those for some rows are lacking, it has `neighbours`, and `noise` is theirs.

    `widening` multiplies the variance of the function, for a known mixture and for a new mixture of
    known compounds.
    """

    process: Process
    inducing: Rows
    alpha: Array
    noise: Array
    neighbours: Neighbours | None = None
    known: KnownMixtures | None = None
    cautious_alpha: Array | None = None
    local: Local | None = None
    widening: tuple[float, float] = (1.0, 1.0)

    def novelty(self, inputs: Inputs) -> Novelty:
        if self.known is None:
            zeros = np.zeros(len(inputs))
            return Novelty(zeros, zeros, zeros.astype(np.intp))
        return self.known.novelty(inputs.table, self.process.training.compounds)

    def predict(
        self,
        inputs: Inputs,
        novelty: Novelty,
        *,
        with_variance: bool = False,
        value_variances: Array | None = None,
    ) -> tuple[Array, Array]:
        """Return the means, and if asked the variances of a new measurement.

        `value_variances` is the doubt about each compound's pure value, beyond the model's own.
        """
        covariance, mean = self.process.covariance, np.zeros(len(inputs))
        variance = covariance.noise.tail_factor * covariance.noise_variance(inputs.table)
        of_known, of_new = self.widening
        of_mixture = of_known + novelty.mixture * (of_new - of_known)
        widening = of_mixture + novelty.compound * (1 - of_mixture)
        parts = self._from_all_rows if self.local is None else self._from_experts
        for piece, weights, own_mean, explained in parts(inputs, novelty, with_variance):
            mean[piece.positions] += weights * own_mean
            if with_variance:
                left = np.maximum(covariance.diagonal(piece.blends, piece.shared) - explained, 0)
                left *= widening[piece.positions]
                if value_variances is not None:
                    own = value_variances[piece.inputs.table.positions_in(inputs.table.compounds)]
                    rows = piece.blends.rows
                    left += shaped_like(rows.fractions, rows.by_value**2) @ own
                variance[piece.positions] += weights * left
        return mean, variance

    def _from_all_rows(
        self, inputs: Inputs, novelty: Novelty, with_variance: bool
    ) -> Iterator[_Part]:
        process, covariance = self.process, self.process.covariance
        inducing, whitener = process.blends(self.inducing), None
        if with_variance and self.neighbours is None:  # rebuilt on each call, to keep files small
            jitter = covariance.noise.jitter
            whitener = _inverted(factorise(covariance.among(inducing), self.noise, jitter))
        for piece in process.pieces(inputs, len(inducing)):
            cross = process.cross_covariance(piece, inducing)
            mean, explained = piece.means + cross @ self.alpha, np.zeros(len(cross))
            if self.cautious_alpha is not None:
                change = cross @ (self.cautious_alpha - self.alpha)
                mean += novelty.mixture[piece.positions] * change
            if self.neighbours is not None:
                correction, explained = self.neighbours.correct(process, self.noise, piece)
                mean += correction
            elif whitener is not None:
                explained = _explained(whitener, cross)
            yield piece, np.ones(len(mean)), mean, explained

    def _from_experts(
        self, inputs: Inputs, novelty: Novelty, with_variance: bool
    ) -> Iterator[_Part]:
        assert self.local is not None
        process, division = self.process, self.local.division
        inducing, shared = process.blends(self.inducing), process.shared_contexts(inputs)
        for_known = division.for_known(process, inputs.table, novelty.nearest)
        newness = np.minimum(novelty.mixture / _WHOLLY_NEW, 1)
        for experts, chosen, weights in (
            (self.local.of_known, for_known, 1 - newness),
            (self.local.of_new, division.for_new(process, inputs), newness),
        ):
            consultation = experts and Consultation(experts, process, inducing, with_variance)
            for rows in _in_order_of(chosen, np.flatnonzero(weights)):
                piece = process.piece(inputs, rows, shared)
                if consultation:
                    mean, explained = consultation.predict(piece, chosen[rows])
                else:
                    assert self.neighbours is not None
                    mean, explained = self.neighbours.correct(process, self.noise, piece)
                    mean += piece.means + process.cross_times(piece, inducing, self.alpha)
                yield piece, weights[rows], mean, explained


def _in_order_of(keys: Indices, rows: Indices) -> Iterator[Indices]:
    rows = rows[np.argsort(keys[rows], kind="stable")]
    return (rows[k : k + _ROWS_PER_PIECE] for k in range(0, len(rows), _ROWS_PER_PIECE))


def _inverted(factor: Array) -> Array:
    return lapack.dtrtri(factor, lower=True)[0]


def _explained(whitener: Array, cross: Array) -> Array:
    whitened = blas.dtrmm(1.0, whitener, cross.T, lower=True, overwrite_b=True)
    return np.einsum("ij,ij->j", whitened, whitened)
