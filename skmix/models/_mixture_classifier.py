"""The default model for classes, such as stable or not."""

from collections.abc import Sequence
from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike, NDArray
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.utils import Tags

from skmix._folds import take_rows
from skmix._inspect import ModelFacts
from skmix._utils.errors import InputError
from skmix._utils.quiet import warn
from skmix._utils.reasons import ReasonsMixin, RowReasons
from skmix._utils.types import Array, TargetLike
from skmix.features import CompoundFeatures, Descriptors
from skmix.mixtures import (
    ALL_TABLE_FEATURES,
    MixturesLike,
    MixtureTable,
    Target,
    check_classes,
    fit_table,
    fitted_table,
    lookalike_classes,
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
    and conditions. Its probabilities are calibrated on left-out rows, and for a row with a new
    compound on left-out compounds. It needs no tuning, and the fit is deterministic.

    Parameters
    ----------
    descriptors : None, "default", transformer, DataFrame or list of these
        What is known of the compounds beyond their structures, which are always used. A DataFrame,
        indexed by SMILES or by name, carries measured properties. ``"default"`` adds RDKit's 2D
        descriptors.
    conditions : str or sequence of str, default=None
        Columns of X to use besides those that start with ``temperature`` or ``pressure``. A column
        of text is a category.

    Attributes
    ----------
    classes_ : ndarray of shape (n_classes,)
        The labels, sorted.
    training_ : MixtureTable
        The training mixtures.
    schema_ : TableSchema
        The compounds, conditions and categories of training.

    See Also
    --------
    ApplicabilityDomain : Says which rows to trust.
    MixtureRegressor : For a measured value, which tells more than a class cut from it.

    References
    ----------
    C. E. Rasmussen and C. K. I. Williams, Gaussian Processes for Machine Learning, MIT Press, 2006.

    L. Csató and M. Opper, Sparse on-line Gaussian processes, Neural Computation 14, 641, 2002.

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
    features_: CompoundFeatures | None
    predictor_: gp.ClassPredictor
    training_: MixtureTable

    def __init__(
        self, *, descriptors: Descriptors = None, conditions: str | Sequence[str] | None = None
    ):
        self.descriptors = descriptors
        self.conditions = conditions

    def fit(self, X: MixturesLike, y: ArrayLike, sample_weight: TargetLike | None = None) -> Self:
        """Fit on a table of mixtures and their classes.

        Parameters
        ----------
        X : DataFrame or array-like
            The mixture table.
        y : array-like of shape (n_rows,)
            Text, booleans or whole numbers. A class with fewer than 5 rows gives a warning.
        sample_weight : array-like of shape (n_rows,), default=None
            How much each row counts. Only the ratios matter. A row with the weight 0 is left out.

        Returns
        -------
        self
            The fitted classifier.
        """
        table = fit_table(self, X)
        labels = named_labels(y, X, len(table))
        weights = gp.check_weights(sample_weight, labels)
        if not weights.all():
            rows = np.flatnonzero(weights)
            return self.fit(take_rows(X, rows), labels.iloc[rows], weights[rows])
        classes, codes = np.unique(labels.to_numpy(), return_inverse=True)
        if len(classes) > _MAX_CLASSES:
            raise InputError(
                f"y has {len(classes):,} classes, and MixtureClassifier is limited to "
                f"{_MAX_CLASSES}. If y is a measured value, use MixtureRegressor."
            )
        check_classes(labels, _LEAST_ROWS)
        if message := lookalike_classes(classes) or rare_classes(labels):
            warn(message, stacklevel=2)
        self.classes_, self.target_, self.features_ = classes, Target.of(labels), None
        if self.descriptors is not None:
            self.features_ = gp.fit_features(self.descriptors, table.compounds)
        described = gp.describe_compounds(self.features_, table.compounds)
        self.predictor_ = gp.ClassPredictor.fit(table, described, codes, weights)
        self.training_ = table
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
        new = self.predictor_.new_among(table.compounds)
        described = gp.describe_compounds(self.features_, new) if len(new) else None
        return self.predictor_.probabilities(table, described)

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
        """Find the rows with an unseen category, or with a new compound that is ill described.

        Parameters
        ----------
        X : DataFrame or array-like
            The mixture table.

        Returns
        -------
        RowReasons
            Why each of these rows is not to be trusted.
        """
        table = fitted_table(self, X)
        new, encoder = self.predictor_.new_among(table.compounds), self.predictor_.encoder
        tables = self.features_.tables if self.features_ and encoder.features else []
        compares_structures = any(name.startswith("trait:") for name in encoder.features)
        notes = gp.undefined_descriptors(self.features_, new)
        notes |= gp.unknown_ingredients(gp.unlisted(new, tables), compares_structures)
        return self.schema_.reasons(table) + table.reasons_of(notes)

    def model_facts(self) -> ModelFacts:
        """Describe the fitted model, for the domain and the report.

        Returns
        -------
        ModelFacts
            Its name, and how it works.
        """
        summary = (
            "A Gaussian process learns each class against the rest, from the recipe, the "
            "conditions and the structures of the compounds. Its probabilities are calibrated on "
            "rows and compounds that are left out of its own training rows."
        )
        return ModelFacts.of(
            self, name="Gaussian process classifier", summary=summary, predicts_likeliest=True
        )

    def __sklearn_tags__(self) -> Tags:
        return set_mixture_tags(super().__sklearn_tags__())
