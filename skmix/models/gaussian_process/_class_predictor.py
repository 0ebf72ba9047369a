"""The fitted classifier: a process for each class, and their calibration."""

from typing import NamedTuple, Self

import numpy as np
import pandas as pd
from scipy.special import log_ndtr, log_softmax, softmax

from skmix._utils.records import Record
from skmix._utils.types import Array, Indices, Texts
from skmix.mixtures import MixtureTable
from skmix.models.gaussian_process._class_inputs import Encoder
from skmix.models.gaussian_process._descriptors import Described
from skmix.models.gaussian_process._novelty import KnownMixtures
from skmix.models.gaussian_process._probit import (
    Labelled,
    ProbitKernel,
    ProbitProcess,
    Solved,
    condition,
    learn_kernel,
)
from skmix.models.gaussian_process._sampling import canonical_order
from skmix.models.gaussian_process._threads import one_thread

_MAX_INDUCING_ROWS = 1200
_LEAST_INDUCING_ROWS_PER_CLASS = 40
_ROWS_PER_PIECE = 256
_MAX_WEIGHT_RATIO = 1e3  # beyond it a site's variance drowns that of the process
_ROWS_PER_BATCH = 100_000
_TRUSTS = np.linspace(0, 1, 51)
_MAX_LEFT_OUT_COMPOUNDS, _MAX_TESTED_ROWS = 200, 40
# The rows of a compound err together, so they count as no more than this many.
_MAX_ROWS_PER_COMPOUND = 10


class ClassPredictor(Record, frozen=True):
    """From a table to calibrated probabilities.

    Attributes
    ----------
    inducing : ndarray
        The encoded rows on which the kernels were learned: all, unless the table was large.
    processes : tuple of ProbitProcess
        One for each class. Of two classes, only the second has one.
    base_rates : ndarray
        Each class's share of the training rows.
    trust, trust_if_new : float
        A probability is proportional to ``p ** trust * base_rate ** (1 - trust)``, where p is the
        process's own. A row with a new compound takes the second.
    least_fraction : float
        Below this fraction of new compounds, a row takes the second trust only in proportion, so
        that a trace changes nothing.
    """

    encoder: Encoder
    inducing: Array
    processes: tuple[ProbitProcess, ...]
    base_rates: Array
    trust: float
    trust_if_new: float
    least_fraction: float

    @classmethod
    def fit(cls, table: MixtureTable, described: Described, codes: Indices, weights: Array) -> Self:
        """Learn the classes 0, 1, …, each of which has a row."""
        order = canonical_order(table, codes.astype(np.float64))
        table, codes = table.take(order), codes[order]
        weights = np.clip(weights[order], 1 / _MAX_WEIGHT_RATIO, _MAX_WEIGHT_RATIO)
        encoder, sample = Encoder.fit(table, described), _inducing_rows(codes)
        inputs, n_classes = encoder(table), int(codes.max()) + 1
        learned = [1] if n_classes == 2 else range(n_classes)
        others = np.setdiff1d(np.arange(len(codes)), sample)
        pieces = [others[k : k + _ROWS_PER_PIECE] for k in range(0, len(others), _ROWS_PER_PIECE)]
        compounds = _compounds_to_leave_out(table.take(sample), encoder)
        processes, of_rows, of_compounds = [], [], []
        with one_thread():
            for code in learned:
                data = Labelled(inputs, np.where(codes == code, 1.0, -1.0), weights)
                kernel, solved = learn_kernel(_take(data, sample), encoder.groups)
                rest = (_take(data, rows) for rows in pieces)
                processes.append(condition(kernel, inputs[sample], solved, rest))
                means, variances = solved.left_out()
                of_rows.append(means / np.sqrt(1 + variances))
                of_compounds.append(_left_out_scores(compounds, kernel, solved, inputs[sample]))

        rates = np.bincount(codes, weights) / weights.sum()
        rows = sample[np.concatenate([np.empty(0, np.intp), *(own.tested for own in compounds)])]
        sizes = np.array([len(own.tested) for own in compounds], dtype=np.intp)
        shares = np.repeat(np.minimum(_MAX_ROWS_PER_COMPOUND / sizes, 1), sizes)
        trust = _trust(np.array(of_rows), rates, codes[sample], weights[sample])
        if_new = _trust(np.array(of_compounds), rates, codes[rows], weights[rows] * shares)
        least = float(KnownMixtures.of(table).least.min())
        return cls(
            encoder, inputs[sample], tuple(processes), rates, trust, min(trust, if_new), least
        )

    def new_among(self, compounds: Texts) -> Texts:
        return compounds[~pd.Index(compounds).isin(self.encoder.training.compounds)]

    def probabilities(self, table: MixtureTable, new: Described | None) -> Array:
        """Return a row for each of `table`. `new` describes the compounds that training lacked."""
        starts = range(0, len(table), _ROWS_PER_BATCH)
        batches = (table.take(slice(start, start + _ROWS_PER_BATCH)) for start in starts)
        with one_thread():
            scores = np.hstack([self._scores(self.encoder(own, new)) for own in batches])
        is_new = table.positions_in(self.encoder.training.compounds) < 0
        novelty = np.minimum(table.members @ is_new / self.least_fraction, 1)[:, None]
        trust = (1 - novelty) * self.trust + novelty * self.trust_if_new
        return np.exp(_log_probabilities(scores, self.base_rates, trust))

    def _scores(self, inputs: Array) -> Array:
        return np.array([process.scores(self.inducing, inputs) for process in self.processes])


def _take(data: Labelled, rows: Indices) -> Labelled:
    return Labelled(*(own[rows] for own in data))


def _inducing_rows(codes: Indices) -> Indices:
    """Take the first rows, and see to it that a rare class is among them."""
    is_spare = pd.Series(codes).groupby(codes).cumcount() >= _LEAST_INDUCING_ROWS_PER_CLASS
    return np.sort(np.argsort(is_spare.to_numpy(), kind="stable")[:_MAX_INDUCING_ROWS])


class _LeftOut(NamedTuple):
    """The rows of a compound, those of them that are tested, and their inputs if it were new."""

    rows: Indices
    tested: Indices
    inputs: Array


def _compounds_to_leave_out(table: MixtureTable, encoder: Encoder) -> list[_LeftOut]:
    """Skip a common solvent. An input of its own would give away how much a compound matters."""
    members, positions = table.members.tocsc(), table.positions_in(encoder.training.compounds)
    groups = np.split(members.indices.astype(np.intp), members.indptr[1:-1])
    rare = [k for k, rows in enumerate(groups) if 0 < 2 * len(rows) <= len(table)]
    found = []
    for k in rare[:: 1 + len(rare) // _MAX_LEFT_OUT_COMPOUNDS]:
        tested = groups[k][:_MAX_TESTED_ROWS]
        found.append(
            _LeftOut(groups[k], tested, encoder.as_if_new(positions[k])(table.take(tested)))
        )
    return found


def _left_out_scores(
    compounds: list[_LeftOut], kernel: ProbitKernel, solved: Solved, inducing: Array
) -> Array:
    variance = kernel.offset + kernel.variance
    scores = (
        solved.scores_without(own.rows, kernel.matrix(own.inputs, inducing), variance)
        for own in compounds
    )
    return np.concatenate([np.empty(0), *scores])


def _log_probabilities(scores: Array, base_rates: Array, trust: Array | float) -> Array:
    """Turn probits, with a row for each process, into a column for each class."""
    own = log_ndtr(np.vstack([-scores, scores]) if len(scores) == 1 else scores).T
    return log_softmax(trust * own + (1 - trust) * np.log(base_rates), axis=1)


def _trust(scores: Array, base_rates: Array, codes: Indices, weights: Array) -> float:
    """Return the posterior mean of the trust, from left-out scores and a uniform prior."""
    rows = np.arange(len(codes))
    likelihoods = [
        weights @ _log_probabilities(scores, base_rates, trust)[rows, codes] for trust in _TRUSTS
    ]
    return float(softmax(likelihoods) @ _TRUSTS)
