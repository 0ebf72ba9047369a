"""The fitted classifier: a process for each class, cut into regions if large, and calibrated."""

from typing import Self

import numpy as np
import pandas as pd
from scipy.special import log_ndtr, log_softmax, softmax

from skmix._utils.records import Record
from skmix._utils.types import Array, Indices, Texts
from skmix.mixtures import MixtureTable
from skmix.models.gaussian_process._class_inputs import Encoder
from skmix.models.gaussian_process._descriptors import Described
from skmix.models.gaussian_process._fitting import canonical_order
from skmix.models.gaussian_process._probit import (
    Expert,
    Labelled,
    ProbitKernel,
    Solved,
    learn_kernel,
    solve_sites,
)
from skmix.models.gaussian_process._threads import one_thread

_MAX_LEARNING_ROWS = 1000
_LEAST_LEARNING_ROWS_PER_CLASS = 40
_MAX_REGION_ROWS = 1500
_MAX_WEIGHT_RATIO = 1e3  # beyond it a site's variance drowns that of the process
_ROWS_PER_BATCH = 100_000
_TRUSTS = np.linspace(0, 1, 51)
# The rows of a compound err together, so they count as no more than this many.
_MAX_ROWS_PER_COMPOUND = 10


class ClassProcess(Record, frozen=True):
    """One class against the rest, with an expert for each region of the inputs.

    The regions are the leaves of a full binary tree, in which node k has the children 2k + 1 and
    2k + 2. A row takes the second if ``inputs @ directions[k] > thresholds[k]``.
    """

    kernel: ProbitKernel
    directions: Array
    thresholds: Array
    experts: tuple[Expert, ...]

    @classmethod
    def fit(cls, data: Labelled, kernel: ProbitKernel, sample: Solved) -> Self:
        """Halve the rows along their principal axis until each region can be solved exactly."""
        regions, directions, thresholds = [np.arange(len(data.signs))], [], []
        while len(regions[-1]) > _MAX_REGION_ROWS:
            parents, regions = regions, []
            for rows in parents:
                scaled = data.inputs[rows[:_MAX_LEARNING_ROWS]] / kernel.lengths
                axis = np.linalg.eigh(np.atleast_2d(np.cov(scaled.T)))[1][:, -1] / kernel.lengths
                places = data.inputs[rows] @ axis
                halves = np.split(np.argsort(places, kind="stable"), [len(rows) // 2])
                regions += [rows[np.sort(half)] for half in halves]
                directions.append(axis)
                thresholds.append((places[halves[0][-1]] + places[halves[1][0]]) / 2)
        if len(sample.values) == len(data.signs):
            experts = [sample.expert(regions[0])]
        else:
            experts = [solve_sites(_take(data, rows), kernel).expert(rows) for rows in regions]
        axes = np.reshape(directions, (len(thresholds), data.inputs.shape[1]))
        return cls(kernel, axes, np.array(thresholds, dtype=np.float64), tuple(experts))

    def regions(self, inputs: Array) -> Indices:
        nodes = np.zeros(len(inputs), dtype=np.intp)
        while nodes[0] < len(self.thresholds):
            places = np.einsum("ij,ij->i", inputs, self.directions[nodes])
            nodes = 2 * nodes + 1 + (places > self.thresholds[nodes])
        return nodes - len(self.thresholds)


class ClassPredictor(Record, frozen=True):
    """From a table to calibrated probabilities.

    Attributes
    ----------
    processes : tuple of ClassProcess
        One for each class. Of two classes, only the second has one.
    base_rates : ndarray
        Each class's share of the training rows.
    trust, trust_if_new : float
        A probability is proportional to ``p ** trust * base_rate ** (1 - trust)``, where p is the
        process's own. A row with a new compound takes the second.
    """

    training: MixtureTable
    encoder: Encoder
    processes: tuple[ClassProcess, ...]
    base_rates: Array
    trust: float
    trust_if_new: float

    @classmethod
    def fit(cls, table: MixtureTable, described: Described, codes: Indices, weights: Array) -> Self:
        """Learn the classes 0, 1, …, each of which has a row."""
        order = canonical_order(table, codes.astype(np.float64))
        table, codes = table.take(order), codes[order]
        weights = np.clip(weights[order], 1 / _MAX_WEIGHT_RATIO, _MAX_WEIGHT_RATIO)
        encoder, sample = Encoder.fit(table, described), _learning_rows(codes)
        inputs, n_classes = encoder(table), int(codes.max()) + 1
        compounds = _rows_of_compounds(table.take(sample))
        processes, of_rows, of_compounds = [], [], []
        with one_thread():
            for code in range(n_classes == 2, n_classes):
                data = Labelled(inputs, np.where(codes == code, 1.0, -1.0), weights)
                kernel, solved = learn_kernel(_take(data, sample), encoder.groups)
                processes.append(ClassProcess.fit(data, kernel, solved))
                means, variances = solved.left_out()
                of_rows.append(means / np.sqrt(1 + variances))
                of_compounds.append(solved.left_out_scores(compounds))

        rates = np.bincount(codes, weights) / weights.sum()
        rows = sample[np.concatenate([np.empty(0, np.intp), *compounds])]
        sizes = np.array([len(own) for own in compounds], dtype=np.intp)
        shares = np.repeat(np.minimum(_MAX_ROWS_PER_COMPOUND / sizes, 1), sizes)
        trust = _trust(np.array(of_rows), rates, codes[sample], weights[sample])
        if_new = _trust(np.array(of_compounds), rates, codes[rows], weights[rows] * shares)
        return cls(table, encoder, tuple(processes), rates, trust, min(trust, if_new))

    def new_among(self, compounds: Texts) -> Texts:
        return compounds[~pd.Index(compounds).isin(self.encoder.training.compounds)]

    def probabilities(self, table: MixtureTable, new: Described | None) -> Array:
        """Return a row for each of `table`. `new` describes the compounds that training lacked."""
        starts = range(0, len(table), _ROWS_PER_BATCH)
        batches = (table.take(slice(start, start + _ROWS_PER_BATCH)) for start in starts)
        with one_thread():
            scores = np.hstack([self._scores(self.encoder(own, new)) for own in batches])
        is_new = table.holds([] if new is None else list(new.compounds))
        trust = np.where(is_new, self.trust_if_new, self.trust)[:, None]
        return np.exp(_log_probabilities(scores, self.base_rates, trust))

    def _scores(self, inputs: Array) -> Array:
        scores = np.empty((len(self.processes), len(inputs)))
        for own, process in zip(scores, self.processes, strict=True):
            regions = pd.Series(process.regions(inputs))
            for region, rows in regions.groupby(regions).indices.items():
                expert = process.experts[region]
                training = self.encoder(self.training.take(expert.rows))
                own[rows] = expert.scores(process.kernel, training, inputs[rows])
        return scores


def _take(data: Labelled, rows: Indices) -> Labelled:
    return Labelled(*(own[rows] for own in data))


def _learning_rows(codes: Indices) -> Indices:
    """Take the first rows, and see to it that a rare class is among them."""
    is_spare = pd.Series(codes).groupby(codes).cumcount() >= _LEAST_LEARNING_ROWS_PER_CLASS
    return np.sort(np.argsort(is_spare.to_numpy(), kind="stable")[:_MAX_LEARNING_ROWS])


def _rows_of_compounds(table: MixtureTable) -> list[Indices]:
    """List the rows of each compound that can be left out: not those of a common solvent."""
    members = table.members.tocsc()
    groups = np.split(members.indices.astype(np.intp), members.indptr[1:-1])
    return [rows for rows in groups if 0 < 2 * len(rows) <= len(table)]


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
