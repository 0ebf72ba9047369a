"""Equation 19 of Pan et al. 2019, on frozen descriptors of its ten gases."""

from typing import Self

import numpy as np
from sklearn.base import BaseEstimator, RegressorMixin
from sklearn.utils import Tags
from sklearn.utils.validation import validate_data

from skmix._inspect import ModelFacts
from skmix._utils.errors import InputError, MissingCompoundError
from skmix._utils.quiet import warn
from skmix._utils.reasons import ReasonCode, ReasonsMixin, RowReasons
from skmix._utils.text import counted, some_of
from skmix._utils.types import Array, Mask, TargetLike
from skmix._utils.wording import Named
from skmix.features import mix
from skmix.mixtures import MixturesLike, MixtureTable, parse_mixtures, set_mixture_tags, usable_by

_INTERCEPT = 2.720
_COEFFICIENTS = np.array([-0.567, -4.661, 0.642, 0.544, -2.056, -23.689])
# RBN, MAXDP, Psi_i_0, SpMax4_Bh(e), Mor24u and Mor16m, on AM1 geometries of the lowest conformer.
# Methane has no Psi_i_0: 3.03 is fitted to 55 measured blends of it.
_GASES = {
    "C": ("methane", 0, 0.0, 3.03, 0.9408, -0.0476, -0.0153),
    "CC": ("ethane", 0, 0.0, 1.4142, 0.9408, 0.1031, -0.0327),
    "CCC": ("propane", 0, 0.125, 2.2307, 0.9408, 0.1315, -0.0698),
    "CCCC": ("butane", 1, 0.1806, 3.0472, 1.9664, 0.3198, -0.0902),
    "CC(C)C": ("isobutane", 0, 0.1667, 2.9873, 1.7362, 0.0585, -0.1278),
    "C=C": ("ethylene", 0, 0.0, 1.1547, 0.9408, -0.0842, 0.035),
    "C=CC": ("propylene", 0, 0.3611, 1.9916, 0.9408, -0.0786, 0.0135),
    "C=CCC": ("1-butene", 1, 0.4792, 2.8081, 1.6387, -0.0126, -0.0456),
    "C=CC=C": ("1,3-butadiene", 1, 0.3611, 2.5689, 1.5231, -0.1771, 0.0349),
    "C#C": ("acetylene", 0, 0.0, 1.0, 0.0, 0.0189, -0.0432),
}
_LARGEST_FRACTION = 0.9 + 1e-9
_OUT_OF_RANGE = ReasonCode(
    "beyond_eq_19", "Eq. 19 is extrapolated outside mole fractions of 0.1 to 0.9"
)()
_METHANE = (
    "Results with methane are calibrated, not reproduced: one descriptor of Eq. 19 is undefined "
    "for it, and was fitted to measured blends."
)


class PanLFLRegressor(ReasonsMixin, RegressorMixin, BaseEstimator):
    """Pan's published equation for the lower flammability limit of a binary gas, in vol%.

    It reproduces the literature, and needs no fitting. It takes blends of two of methane, ethane,
    propane, butane, isobutane, ethylene, propylene, 1-butene, 1,3-butadiene and acetylene, and
    refuses all else: for other compounds it can be three times too high. It warns of methane,
    which is calibrated, and of fractions outside 0.1 to 0.9.

    See Also
    --------
    FlammabilityLimitRegressor : The limit to use in practice, for any gas and with an interval.
    GAMLRRegressor : Pan's method, to fit an equation to your own data.

    References
    ----------
    Pan et al., Molecules 24 (2019) 748, doi:10.3390/molecules24040748, Eq. 19.

    Examples
    --------
    >>> PanLFLRegressor().predict([["CCC", "C=C", 0.5, 0.5]]).round(4)
    array([2.5115])
    """

    def fit(self, X: MixturesLike, y: TargetLike | None = None) -> Self:
        """Check that the equation covers `X`. Nothing is learned.

        Parameters
        ----------
        X : table of mixtures
            Binary blends of the ten gases, without conditions.
        y : None
            Ignored.

        Returns
        -------
        self
            The same model.
        """
        _covered_table(X)
        if not isinstance(X, MixtureTable):
            validate_data(self, X, skip_check_array=True)
        return self

    def predict(self, X: MixturesLike) -> Array:
        """Evaluate the equation.

        Parameters
        ----------
        X : table of mixtures
            Binary blends of the ten gases, without conditions.

        Returns
        -------
        ndarray of shape (n_rows,)
            The lower limit in air at room temperature and pressure, in vol%.
        """
        table = _covered_table(X)
        if "C" in table.compounds:
            warn(_METHANE, stacklevel=2)
        if n_outside := int(_is_lopsided(table).sum()):
            warn(f"{_OUT_OF_RANGE.text()} ({counted(n_outside, 'row')}).", stacklevel=2)
        mixed = np.empty((len(table), len(_COEFFICIENTS)))
        mix("norm_cont", table, np.array([_GASES[gas][1:] for gas in table.compounds]), mixed)
        return _INTERCEPT + mixed @ _COEFFICIENTS

    def row_reasons(self, X: MixturesLike) -> RowReasons:
        """Say which rows lie outside the range of compositions."""
        return RowReasons.where(_is_lopsided(_covered_table(X)), _OUT_OF_RANGE)

    def model_facts(self) -> ModelFacts:
        """Describe the model, for the applicability domain and the report."""
        return ModelFacts.of(
            self,
            name="Pan's equation",
            interpretation="The model is Eq. 19 of Pan et al. 2019 as published. Nothing in it was "
            "fitted here, and rows that its authors trained on are no test of it.",
        )

    def __sklearn_tags__(self) -> Tags:
        tags = set_mixture_tags(super().__sklearn_tags__())
        tags.requires_fit = False
        return tags


def _covered_table(X: MixturesLike) -> MixtureTable:
    table = usable_by(PanLFLRegressor(), parse_mixtures(X, "all"))
    if others := [smiles for smiles in table.compounds if smiles not in _GASES]:
        raise MissingCompoundError(
            "Eq. 19 does not cover ",
            Named.of(others),
            f", only {', '.join(str(gas[0]) for gas in _GASES.values())}. Use Le Chatelier's rule.",
            compounds=others,
        )
    if (crowded := np.flatnonzero(table.n_components > 2)).size:
        row = f"row {crowded[0]}" if len(table) > 1 else "this one"
        raise InputError(
            f"Eq. 19 covers binary blends only, but {row} has {table.n_components[crowded[0]]} "
            "components. Use Le Chatelier's rule."
        )
    if table.condition_names:
        raise InputError(
            f"Eq. 19 cannot take the column {some_of(map(repr, table.condition_names))} into "
            "account: it holds at room temperature and pressure only. Drop the column."
        )
    return table


def _is_lopsided(table: MixtureTable) -> Mask:
    x = table.fractions
    return np.maximum.reduceat(x.data, x.indptr[:-1]) > _LARGEST_FRACTION
