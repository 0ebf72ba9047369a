"""The Gaussian process that results when the law is linearised, and its inputs."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import NamedTuple, Self

import numpy as np
from msgspec.structs import replace

from skmix._utils.records import Record
from skmix._utils.types import Array, Indices
from skmix.mixtures import MixtureTable
from skmix.models.gaussian_process._algebra import row_sums
from skmix.models.gaussian_process._compounds import Embedding
from skmix.models.gaussian_process._covariance import Covariance
from skmix.models.gaussian_process._excess import Excess
from skmix.models.gaussian_process._law import Latents, Law, LinearisationPoint, Rows
from skmix.models.gaussian_process._term import Blends, Block, Context
from skmix.models.gaussian_process._warp import Warp

# A piece of a table, times the rows that it is compared with, should fit the processor's cache.
_CELLS_PER_PIECE = 400_000
_ROWS_PER_PIECE = (256, 1024)
_MAX_SHARED_CELLS = 2_500_000  # of each kernel's matrix, of which there are about 20
_CELLS_PER_ROW = 500  # about what pieces that share nothing compute of each


@dataclass(frozen=True)
class Inputs:
    """Rows as the process takes them.

    Attributes
    ----------
    table : MixtureTable
        Its conditions are standard scores.
    compounds : Embedding
        One row for each compound of `table`.
    baseline : ndarray or None
        Each row's starting point, in the target's unit. It takes the place of the pure values.
    excess : Excess or None
        What UNIFAC says of each row.
    """

    table: MixtureTable
    compounds: Embedding
    baseline: Array | None = None
    excess: Excess | None = None

    def __len__(self) -> int:
        return len(self.table)

    @property
    def has_start(self) -> bool:
        """Whether there is a baseline, or any pure value."""
        return self.baseline is not None or bool(np.isfinite(self.compounds.pure_values).any())

    def take(self, rows: Indices) -> Self:
        table = self.table.take(rows)
        held = self.compounds.take(table.positions_in(self.table.compounds))
        baseline = None if self.baseline is None else self.baseline[rows]
        excess = self.excess and self.excess.take(self.table.fractions, rows)
        return type(self)(table, held, baseline, excess)

    def prior_values(self, warp: Warp) -> Array:
        """Return the prior mean of the value behind each stored fraction."""
        if self.baseline is not None:
            return np.zeros(self.table.fractions.nnz)
        return np.nan_to_num(warp.forward(self.compounds.pure_values))[self.table.fractions.indices]

    def prior_offsets(self, warp: Warp) -> Array | float:
        """Return the prior mean of what is added to the law."""
        return 0.0 if self.baseline is None else warp.forward(self.baseline)

    def linearise(self, law: Law, warp: Warp, latents: Latents) -> tuple[Array, Blends]:
        """Replace the law by its tangent at `latents`; return the rows' prior means with them."""
        fractions = self.table.fractions
        result, rows = law.linearise(self.table, latents)
        tangent = rows.by_value * (latents.values - self.prior_values(warp))
        tangent += rows.by_log_weight * latents.log_weights[fractions.indices]
        means = result - row_sums(fractions, tangent) - rows.by_curvature * latents.curvature
        if self.excess is not None:
            rows = replace(rows, excess=self.excess.numbers(fractions, rows.by_value))
        return means + self.prior_offsets(warp), Blends(rows, self.compounds)


class Piece(NamedTuple):
    """Some rows of a table, linearised."""

    positions: Indices
    inputs: Inputs
    context: Context  # between its compounds and those of training
    shared: tuple[Context, ...]  # what the contexts of its parts can be cut from
    latents: Latents
    means: Array
    blends: Blends


class Process(Record, frozen=True):
    """The prior over the warped target, with the law linearised at `point`."""

    training: Embedding
    covariance: Covariance
    warp: Warp
    law: Law
    point: LinearisationPoint

    def shared_contexts(self, inputs: Inputs) -> list[Context]:
        """Return the contexts that the pieces of a table gain by sharing, the best first."""
        own, training = inputs.compounds, self.training
        widest = own
        if 2 * len(own) >= len(training):
            new = np.flatnonzero(training.positions(own.compounds) < 0)
            widest = training.followed_by(own.take(new)) if new.size else training
        across, among = len(own) * len(training), len(widest) ** 2
        sides = [(own, training)] if across <= _MAX_SHARED_CELLS else []
        if among <= min(_MAX_SHARED_CELLS, _CELLS_PER_ROW * len(inputs)):
            # If it is not much larger, it serves for the training compounds too.
            sides.insert(0 if among <= 2 * across else 1, (widest, widest))
        return [self.covariance.context(a, b) for a, b in sides]

    def piece(self, inputs: Inputs, positions: Indices, shared: Sequence[Context] = ()) -> Piece:
        part = inputs.take(positions)
        context = self.covariance.context(part.compounds, self.training, shared)
        values = part.prior_values(self.warp)
        latents = self.covariance.latents(values, part.table, context, self.point)
        means, blends = part.linearise(self.law, self.warp, latents)
        return Piece(positions, part, context, (*shared, context), latents, means, blends)

    def pieces(self, inputs: Inputs, n_columns: int) -> Iterator[Piece]:
        """Cut a table into pieces that hold few compounds each."""
        indices, starts = inputs.table.fractions.indices, inputs.table.fractions.indptr
        order = np.lexsort(
            (indices[starts[1:] - 1], indices[starts[:-1]], *inputs.table.solutes.values())
        )
        size = int(np.clip(_CELLS_PER_PIECE // n_columns, *_ROWS_PER_PIECE))
        shared = self.shared_contexts(inputs) if len(inputs) > size else []
        for start in range(0, len(inputs), size):
            yield self.piece(inputs, order[start : start + size], shared)

    def blends(self, training_rows: Rows) -> Blends:
        return Blends(training_rows, self.training)

    def cross_covariance(self, piece: Piece, training: Blends) -> Array:
        return self.covariance.matrix(Block(piece.context, piece.blends, training))

    def cross_times(self, piece: Piece, training: Blends, weights: Array) -> Array:
        return self.covariance.times(Block(piece.context, piece.blends, training), weights)
