"""Exact cross-validation of least squares for a batch of subsets, with no refit."""

import numpy as np

from skmix._utils.types import Folds
from skmix.selection._columns import unit_columns
from skmix.selection._gram import SINGULAR, Correlations, batches, eliminate, whiten
from skmix.selection._objective import PERFECT_FIT, Objective

# Whitening loses as many digits as the largest VIF has; above this, a second pass regains them.
_REWHITEN_VIF = 1e4
# More than rounding can add to a residual sum of squares that is computed from correlations.
_RSS_SLACK = 1e-7


class LeastSquaresObjective(Objective):
    """The RMSE of least squares with an intercept, pooled over held-out predictions.

    Estimates are residual sums of squares (RSS) on all rows, with the target at unit length.
    """

    ranks_swaps = True

    def __init__(
        self, correlations: Correlations, max_vif: float | None, y: np.ndarray, folds: Folds | None
    ):
        super().__init__(correlations, max_vif)
        # Scoring costs more with more rows, while the RSS becomes a surer guide.
        self.neighbour_budget = int(np.clip(4_000_000 // len(y), 250, 4000))
        self._target = unit_columns(y[:, None])[0].values[0]
        self._target_length = float(self._target @ (y - y.mean()))
        self._covariances = correlations.columns.dot(self._target)
        self._folds = _LeaveOneOut(len(y)) if folds is None else _AnyFolds(len(y), folds)
        # A column that is constant in some training set spoils every subset that has it.
        self._spoilers = np.flatnonzero(self.errors(np.arange(self.n_columns)[:, None]) == np.inf)

    def errors(self, subsets: np.ndarray) -> np.ndarray:
        squares = np.full(len(subsets), np.inf)
        for batch in batches(len(subsets), subsets.shape[1] ** 2):
            factors, largest_vif = whiten(self.correlations.within(subsets[batch]))
            admissible = np.flatnonzero(largest_vif <= self.vif_limit)
            for part in batches(len(admissible), subsets.shape[1] * len(self._target)):
                chosen = admissible[part]
                bases = factors[chosen] @ self.correlations.columns.dense(subsets[batch][chosen])
                inexact = largest_vif[chosen] > _REWHITEN_VIF
                if inexact.any():
                    rough = bases[inexact]
                    bases[inexact] = whiten(rough @ rough.mT)[0] @ rough
                residuals = self._target - ((bases @ self._target)[:, None] @ bases)[:, 0]
                squares[batch][chosen] = self._folds.held_out_squares(bases, residuals)
        squares[squares < PERFECT_FIT**2] = 0.0
        return self._rmse(squares)

    def swap_estimates(self, subsets: np.ndarray) -> np.ndarray:
        fit = _Fits(self.correlations, self._covariances, subsets)
        vifs = fit.inverse.diagonal(axis1=1, axis2=2)
        # Dropping member i frees one direction: `freed` is each column's part along it, and
        # `lost` the target's.
        scale = 1 / np.sqrt(vifs)[..., None]
        freed = np.multiply(fit.loadings, scale, out=None if self.guarded else fit.loadings)
        lost = fit.coefficients[..., None] * scale
        novelty = freed * freed
        novelty += fit.novelty[:, None]
        ruled_out = novelty * self.vif_limit < 1
        np.maximum(novelty, SINGULAR, out=novelty)
        if self.guarded:
            for member in range(subsets.shape[1]):
                shared = fit.inverse[:, :, [member]] * scale
                headroom = self.vif_limit - vifs[:, member, None, None] + shared**2
                inflation = (fit.loadings[:, [member]] - shared * freed) ** 2
                ruled_out |= inflation > headroom * novelty
        rss = freed
        rss *= lost
        rss += fit.leftover[:, None]
        rss *= rss
        rss /= novelty
        np.subtract(fit.rss[:, None, None] + lost**2, rss, out=rss)
        np.putmask(rss, ruled_out, np.inf)
        rss[np.arange(len(subsets))[:, None], :, subsets] = np.inf
        rss[..., self._spoilers] = rss[fit.singular] = np.inf
        return rss

    def extension_estimates(self, subset: np.ndarray) -> np.ndarray:
        fit = _Fits(self.correlations, self._covariances, subset[None])
        rss = fit.rss - fit.leftover[0] ** 2 / np.maximum(fit.novelty[0], SINGULAR)
        rss[fit.novelty[0] * self.vif_limit < 1] = np.inf
        rss[self._spoilers] = rss[subset] = np.inf
        return rss

    def lower_bounds(self, estimates: np.ndarray) -> np.ndarray:
        if not self._folds.never_below_rss:
            return super().lower_bounds(estimates)
        return self._rmse(np.maximum(estimates - _RSS_SLACK, 0.0))

    def _rmse(self, squares: np.ndarray) -> np.ndarray:
        return np.sqrt(squares / self._folds.n_predictions) * (self._target_length or 1.0)


class _Fits:
    """Regressions of the target, and of every column, on each subset of a batch."""

    def __init__(self, correlations: Correlations, covariances: np.ndarray, subsets: np.ndarray):
        rows = correlations.rows(subsets)
        factors, largest_vif = whiten(np.take_along_axis(rows, subsets[:, None], axis=2))
        self.singular = largest_vif > 1 / SINGULAR
        factors[self.singular] = np.eye(subsets.shape[1])
        columns = factors @ rows
        del rows  # with more such arrays alive, malloc returns their memory after every batch
        target = factors @ covariances[subsets][..., None]
        self.inverse = factors.mT @ factors
        self.coefficients = (factors.mT @ target)[..., 0]
        self.rss = 1 - (target**2).sum(axis=(1, 2))
        #: Each column's coefficients on the members.
        self.loadings = factors.mT @ columns
        #: The squared length of what the members leave unexplained of each column.
        self.novelty = 1 - np.einsum("bij,bij->bj", columns, columns)
        #: Each column's product with the target's residual.
        self.leftover = covariances - (target.mT @ columns)[:, 0]


class _LeaveOneOut:
    never_below_rss = True

    def __init__(self, n_rows: int):
        self.n_predictions = n_rows

    def held_out_squares(self, bases: np.ndarray, residuals: np.ndarray) -> np.ndarray:
        """Sum the squares of e / (1 - leverage), given centred orthonormal bases."""
        slack = 1 - 1 / self.n_predictions - np.einsum("bij,bij->bj", bases, bases)
        held_out = residuals / np.maximum(slack, SINGULAR)
        return np.where(slack.min(axis=1) > SINGULAR, np.vecdot(held_out, held_out), np.inf)


class _AnyFolds:
    """Any (train, test) pairs: they may overlap, repeat rows, or leave rows out of both."""

    def __init__(self, n_rows: int, folds: Folds):
        self._tests = [test for _, test in folds]
        self.n_predictions = sum(map(len, self._tests))
        # A training set is all rows less a weighted few; a repeated row has a negative weight.
        self._removals = []
        complementary = True
        tested = np.zeros(n_rows, dtype=bool)
        for train, test in folds:
            weights = 1.0 - np.bincount(train, minlength=n_rows)
            removed = np.flatnonzero(weights)
            self._removals.append((removed, weights[removed]))
            complementary &= np.array_equal(weights, np.bincount(test, minlength=n_rows))
            tested[test] = True
        # Holding out a block can only raise its error, but holding out more than is tested,
        # or testing only some rows, can give less than the RSS.
        self.never_below_rss = complementary and bool(tested.all())

    def held_out_squares(self, bases: np.ndarray, residuals: np.ndarray) -> np.ndarray:
        """Regress the residuals on the bases within each training set, and test what is left."""
        count, size, n_rows = bases.shape
        size += 1
        constant = np.full((count, 1, n_rows), n_rows**-0.5)
        terms = np.concatenate([constant, bases, residuals[:, None]], axis=1)

        work = np.empty((size, size + 1, len(self._tests), count))
        for fold, (removed, weights) in enumerate(self._removals):
            block = terms.take(removed, axis=2)
            work[:, :, fold] = ((block[:, :size] * -weights) @ block.mT).transpose(1, 2, 0)
        work[range(size), range(size)] += 1
        singular = eliminate(work).any(axis=0)

        solution = np.ones((size + 1, len(self._tests), count))
        for step in reversed(range(size)):
            known = (work[step, step + 1 :] * solution[step + 1 :]).sum(axis=0)
            solution[step] = -known / np.where(singular, np.inf, work[step, step])
        solution = np.ascontiguousarray(solution.transpose(1, 2, 0))

        squares = np.where(singular, np.inf, 0.0)
        for combination, test in zip(solution, self._tests, strict=True):
            held_out = (combination[:, None] @ terms.take(test, axis=2))[:, 0]
            squares += np.vecdot(held_out, held_out)
        return squares
