"""The Gaussian process behind `MixtureRegressor`. Its parts are private.

On a warped scale, a blend's value is a weighted mean of exponentials of its components' values,
plus pair terms. Values, weights and pair terms are Gaussian processes over structures.
"""

from skmix.models.gaussian_process._compounds import CompoundSpace, Embedding
from skmix.models.gaussian_process._covariance import Guide, Loadings
from skmix.models.gaussian_process._fitting import fit_process
from skmix.models.gaussian_process._law import Warp
from skmix.models.gaussian_process._posterior import Posterior
from skmix.models.gaussian_process._scaling import Scaling
from skmix.models.gaussian_process._summary import summarise_law

__all__ = [
    "CompoundSpace",
    "Embedding",
    "Guide",
    "Loadings",
    "Posterior",
    "Scaling",
    "Warp",
    "fit_process",
    "summarise_law",
]
