"""The target of a classifier. A class has no scale, so it has no interval and no range."""

from typing import Any, Self

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike, NDArray
from sklearn.base import BaseEstimator

from skmix._inspect import Scale
from skmix._utils.records import Record
from skmix._utils.types import Array, Indices
from skmix.metrics import observed_probabilities, probability_column


class Classes(Record, frozen=True, tag="classes"):
    """The classes, and which of them each training row has."""

    labels: NDArray[Any]
    codes: Indices

    @classmethod
    def of(cls, y: pd.Series) -> Self:
        return cls(*np.unique(y.to_numpy(), return_inverse=True))

    @property
    def columns(self) -> list[str]:
        """The columns of `assess` that hold the model's answer."""
        return ["prediction", *map(probability_column, self.labels)]

    def take(self, rows: Indices) -> Self:
        """Select rows, and keep every class."""
        return type(self)(self.labels, self.codes[rows])

    def as_fitted(self, model: BaseEstimator, X: Any) -> Self:
        return self

    def errors(self, rows: pd.DataFrame, scale: Scale | None) -> dict[str, ArrayLike]:
        """Return each row's ``error``: the probability that it gave to the wrong classes."""
        error = 1 - self.probability_of(self.labels[self.codes], rows)
        return {"error": error, "is_bound": False}

    def probability_of(self, y: NDArray[Any], rows: pd.DataFrame) -> Array:
        """Return what each row gave its label in `y`: 0 for a class that training lacked."""
        return observed_probabilities(rows.assign(observed=y), self.labels)
