"""Learn the fine detail of known mixtures, which a sample of few rows from each cannot show."""

import numpy as np
from msgspec.structs import replace
from scipy.linalg import block_diag, cho_solve

from skmix.models.gaussian_process._algebra import factorise
from skmix.models.gaussian_process._covariance import Covariance
from skmix.models.gaussian_process._exact import ExactProblem
from skmix.models.gaussian_process._hyperparameters import (
    Derivative,
    Gradient,
    JointPrior,
    Prior,
    Solution,
)
from skmix.models.gaussian_process._kernels import KernelMatrices
from skmix.models.gaussian_process._law import Levels
from skmix.models.gaussian_process._noise import squared_errors, student_factors
from skmix.models.gaussian_process._steps import NewtonSteps
from skmix.models.gaussian_process._term import Cache, Context, Lifetime, TrainingBlock

_ROUNDS = 12
_SPREAD = 1.5  # of each log hyperparameter, around the value that the sample gave


def refined(covariance: Covariance, groups: list[ExactProblem]) -> Covariance:
    """Maximise the joint marginal likelihood of some groups of rows, taken as independent."""
    prior = JointPrior({k: Prior(own, _SPREAD) for k, own in covariance.hyperparameters.items()})
    vector, newton = prior.mean.copy(), NewtonSteps(prior)
    learners = [_Group(group) for group in groups]
    for _ in range(_ROUNDS):
        covariance = replace(covariance, hyperparameters=prior.hyperparameters(vector))
        gradients, solutions = zip(*(own.step(covariance) for own in learners), strict=True)
        joint = {
            name: Derivative(
                np.sum([own[name].traces for own in gradients], axis=0),
                np.vstack([own[name].directions for own in gradients]),
            )
            for name in prior.slices
        }
        inverses, alphas = zip(*solutions, strict=True)
        vector += newton.step(vector, joint, Solution(block_diag(*inverses), np.hstack(alphas)))
    return replace(covariance, hyperparameters=prior.hyperparameters(vector))


class _Group:
    """A group's rows, with what is carried from round to round."""

    def __init__(self, problem: ExactProblem):
        self.problem, self.blends = problem, problem.piece.blends
        self.kernels = KernelMatrices(self.blends.compounds, self.blends.compounds)
        self.levels = Levels.of(self.blends.rows.conditions)
        self.caches: dict[Lifetime, Cache] = {"law": Cache(), "fit": Cache()}
        self.factors = 1 / problem.observed.weights

    def step(self, covariance: Covariance) -> tuple[Gradient, Solution]:
        """Differentiate, and then reweight the rows as Student's t noise asks."""
        problem, theta = self.problem, covariance.hyperparameters
        table, weights = problem.piece.inputs.table, problem.observed.weights
        context = Context(theta, self.kernels, covariance.conditions)
        block = TrainingBlock(context, self.blends, self.levels, self.caches)
        usual = covariance.noise_variance(table)
        noise, jitter = usual * self.factors, covariance.noise.jitter
        factor = factorise(covariance.matrix(block), noise + problem.of_sites, jitter)
        solution = Solution.of(factor, cho_solve((factor, True), problem.target))
        gradient = covariance.gradient(block, solution)
        gradient |= covariance.noise.gradient(theta, table, self.factors, solution)
        self.factors = student_factors(squared_errors(noise, solution), usual / weights) / weights
        return gradient, solution
