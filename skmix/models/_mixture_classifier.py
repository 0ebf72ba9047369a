"""The default model for classes, such as stable or not."""

from collections.abc import Sequence
from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike, NDArray
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.utils import Tags

from skmix._inspect import ModelFacts
from skmix._utils.errors import InputError
from skmix._utils.quiet import warn
from skmix._utils.reasons import ReasonsMixin, RowReasons
from skmix._utils.types import Array
from skmix.features import CompoundFeatures, Descriptors
from skmix.mixtures import (
    ALL_TABLE_FEATURES,
    MixturesLike,
    MixtureTable,
    Target,
    check_classes,
    fit_table,
    fitted_table,
    named_labels,
    rare_classes,
    set_mixture_tags,
)
from skmix.models import gaussian_process as gp

_MAX_CLASSES = 20  # each takes a process of its own
_LEAST_ROWS = 2  # one row cannot tell its class from a slip


class MixtureClassifier(ReasonsMixin, ClassifierMixin, BaseEstimator):
    """Learn the class of a mixture, such as stable or not, with calibrated probabilities.

    A Gaussian process learns each class against the rest from structures or trade names, fractions
    and conditions. It needs no tuning, and the fit is deterministic.

    Parameters
    ----------
    descriptors : None, "default", transformer, DataFrame or list of these
        What is known of the compounds beyond their structures, which are always used. None is
        RDKit's 2D descriptors. A DataFrame, indexed by SMILES or by name, carries measured
        properties.
    conditions : str or sequence of str, default=None
        Columns of X to use besides those that start with ``temperature`` or ``pressure``. A column
        of text is a category.

    Attributes
    ----------
    classes_ : ndarray of shape (n_classes,)
        The labels, sorted.
    training_ : MixtureTable
        The training mixtures.

    See Also
    --------
    ApplicabilityDomain : Says which rows to trust.
    MixtureRegressor : For a measured value, which tells more than a class cut from it.

    References
    ----------
    C. E. Rasmussen and C. K. I. Williams, Gaussian Processes for Machine Learning, MIT Press, 2006.

    Examples
    --------
    >>> from skmix.datasets import load_flash_point
    >>> X, y = load_flash_point(return_X_y=True)
    >>> model = MixtureClassifier().fit(X, y < 296.15)  # a flash point below 23 °C
    >>> model.predict([["CCO", "CCCCCCCC", 0.5, 0.5]])
    array([ True])
    """

    table_features = ALL_TABLE_FEATURES

    classes_: NDArray[Any]
    target_: Target
    training_: MixtureTable
    features_: CompoundFeatures | None
    predictors_: list[gp.Predictor]

    def __init__(
        self, *, descriptors: Descriptors = None, conditions: str | Sequence[str] | None = None
    ):
        self.descriptors = descriptors
        self.conditions = conditions

    def fit(self, X: MixturesLike, y: ArrayLike) -> Self:
        """Fit on a table of mixtures and their classes.

        Parameters
        ----------
        X : DataFrame or array-like
            The mixture table.
        y : array-like of shape (n_rows,)
            Text, booleans or whole numbers. A class with fewer than 5 rows gives a warning.

        Returns
        -------
        self
            The fitted classifier.
        """
        table = fit_table(self, X)
        labels = named_labels(y, X, len(table))
        classes, codes = np.unique(labels.to_numpy(), return_inverse=True)
        if len(classes) > _MAX_CLASSES:
            raise InputError(
                f"y has {len(classes):,} classes, and MixtureClassifier is limited to "
                f"{_MAX_CLASSES}. If y is a measured value, use MixtureRegressor."
            )
        check_classes(labels, _LEAST_ROWS)
        if message := rare_classes(labels):
            warn(message, stacklevel=2)
        self.classes_, self.target_, self.training_ = classes, Target.of(labels), table
        self.features_ = gp.fit_features(self.descriptors, table.compounds)
        described = gp.describe_compounds(self.features_, table.compounds)
        self.predictors_ = [
            gp.fit_predictor(gp.Measured.exact(table, 1.0 * (codes == k)), described, None)[0]
            for k in range(len(classes) == 2, len(classes))
        ]
        return self

    def predict_proba(self, X: MixturesLike) -> Array:
        """Give the probability of each class.

        Parameters
        ----------
        X : DataFrame or array-like
            The mixture table. It may hold other compounds and more slots than in training.

        Returns
        -------
        ndarray of shape (n_rows, n_classes)
            In the order of `classes_`. Each row adds up to 1.
        """
        table = fitted_table(self, X)
        new = self.predictors_[0].new_among(table.compounds)
        described = gp.describe_compounds(self.features_, new) if len(new) else None
        shares = [
            own.predict(table, described, None, with_std=False)[0] for own in self.predictors_
        ]
        chances = np.clip(shares, 1e-3, 1 - 1e-3).T
        if len(self.classes_) == 2:
            chances = np.hstack([1 - chances, chances])
        return chances / chances.sum(axis=1, keepdims=True)

    def predict(self, X: MixturesLike) -> NDArray[Any]:
        """Give the likeliest class of each row.

        Parameters
        ----------
        X : DataFrame or array-like
            The mixture table.

        Returns
        -------
        ndarray of shape (n_rows,)
            One of `classes_` for each row.
        """
        likeliest = self.predict_proba(X).argmax(axis=1)
        return self.classes_[likeliest]

    def row_reasons(self, X: MixturesLike) -> RowReasons:
        """Find the rows with an unseen category, or with a new compound that is ill described."""
        table = fitted_table(self, X)
        return self.schema_.reasons(table)

    def model_facts(self) -> ModelFacts:
        """Describe the fitted model, for the domain and the report."""
        summary = (
            "A Gaussian process learns each class against the rest, from the recipe, the "
            "conditions and the structures of the compounds."
        )
        return ModelFacts.of(
            self, name="Gaussian process classifier", summary=summary, predicts_likeliest=True
        )

    def __sklearn_tags__(self) -> Tags:
        return set_mixture_tags(super().__sklearn_tags__())
