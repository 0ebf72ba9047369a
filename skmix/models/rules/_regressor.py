"""The estimator that gathers pure values and applies one blending rule to them."""

from collections.abc import Iterable
from dataclasses import replace
from typing import Self

import pandas as pd
from sklearn.base import BaseEstimator, RegressorMixin
from sklearn.utils import Tags

from skmix._inspect import ModelFacts
from skmix._utils.errors import InputError, MissingCompoundError
from skmix._utils.parameters import check_choice
from skmix._utils.reasons import ReasonsMixin, RowReasons
from skmix._utils.types import Array, ByCompound, TargetLike
from skmix._utils.units import condition_quantity, condition_unit
from skmix._utils.wording import Named, Option
from skmix.compounds import canonical_smiles
from skmix.mixtures import (
    CompoundTable,
    MixturesLike,
    MixtureTable,
    fit_table,
    fitted_table,
    gather_pure_values,
    has_slot_names,
    parse_mixtures,
    pure_value_table,
    set_mixture_tags,
)
from skmix.models.fire import not_ambient
from skmix.models.rules._le_chatelier import LeChatelier, refuse_oxidisers
from skmix.models.rules._liaw import Liaw
from skmix.models.rules._rule import Linear, Logarithmic, Training

_RULES: dict[str, type[Linear | Logarithmic | LeChatelier | Liaw]] = {
    "linear": Linear,
    "log": Logarithmic,
    "le_chatelier": LeChatelier,
    "liaw": Liaw,
}


class BlendingRuleRegressor(ReasonsMixin, RegressorMixin, BaseEstimator):
    """Predict a blend's value from the measured values of its pure compounds.

    Parameters
    ----------
    rule : "linear", "log", "le_chatelier" or "liaw"
        ``"linear"`` is Σ x y and ``"log"`` is exp(Σ x ln y); both overestimate a lower
        flammability limit. ``"le_chatelier"`` is 1 / Σ (x/y), for the flammability limits of
        gases. ``"liaw"`` is the flash point of an ideal liquid, in kelvin; non-ideal blends such as
        an alcohol with an alkane flash far below it.
    pure_values : dict, Series or DataFrame, default=None
        Values by SMILES. Pure training rows supply the compounds that it lacks. A DataFrame has a
        column of values, and may have condition columns named as in X, which must then match a
        row's to 0.1 %. Pure training rows are matched on every condition.
    inerts : list of str, default=()
        SMILES of components that do not burn. Le Chatelier's rule takes them for a lower limit
        only. It counts them as air, and lowers the limit by ISO 10156 for a noble gas. Liaw's takes
        them only as the baseline of a `DeviationRegressor`. A row of nothing but inerts is
        predicted as infinite.
    vapor_pressure : dict or DataFrame, default=None
        For ``"liaw"``: Antoine constants ``(A, B, C)`` by SMILES, for log10 P = A − B/(T + C) with
        T in kelvin. None fits one curve for all compounds to the training blends.

    Attributes
    ----------
    pure_values_ : DataFrame
        Indexed by canonical SMILES: the conditions that are matched, then the value.
    inerts_ : list of str
        The canonical SMILES of the inerts.
    antoine_ : DataFrame or None
        The Antoine constants, where they were given.
    steepness_ : float or None
        B of ln(P/P_fp) = B (1 − T_fp/T), where it was fitted.

    See Also
    --------
    FlammabilityLimitRegressor : Both limits of a gas with inerts, from handbook values.
    FlashPointRegressor : Flash points of non-ideal liquids, from handbook values.
    DeviationRegressor : Learn what a rule gets wrong.

    Examples
    --------
    >>> X = [["C", "CCC", 0.6, 0.4]]
    >>> rule = BlendingRuleRegressor("le_chatelier", pure_values={"C": 5.0, "CCC": 2.1})
    >>> rule.fit(X).predict(X).round(3)
    array([3.221])
    """

    rule_: Linear | Logarithmic | LeChatelier | Liaw
    pure_table_: CompoundTable
    inerts_: list[str]

    def __init__(
        self,
        rule: str,
        *,
        pure_values: ByCompound | None = None,
        inerts: Iterable[str] = (),
        vapor_pressure: ByCompound | None = None,
    ):
        self.rule = rule
        self.pure_values = pure_values
        self.inerts = inerts
        self.vapor_pressure = vapor_pressure

    def fit(self, X: MixturesLike, y: TargetLike | None = None) -> Self:
        """Gather the pure values, and check that the rule applies to them.

        Parameters
        ----------
        X : table of mixtures
            Blends, and any pure rows that supply a value.
        y : array-like of shape (n_rows,), default=None
            Needed only for pure values that `pure_values` lacks, or to fit a vapour pressure.

        Returns
        -------
        self
            The fitted rule.
        """
        table = self._fit(X, y)
        self.rule_.check_inerts(self.inerts_)
        self.rule_.check_alone(table, self.inerts_)
        return self

    def predict(self, X: MixturesLike) -> Array:
        """Apply the rule to each row.

        Parameters
        ----------
        X : table of mixtures
            Blends of compounds that have a pure value or are declared inert.

        Returns
        -------
        ndarray of shape (n_rows,)
            The predictions, in the unit of the pure values.
        """
        table = fitted_table(self, X)
        self.rule_.check_alone(table, self.inerts_)
        return self.rule_.blend(table, self._pure_of(table))

    def row_reasons(self, X: MixturesLike) -> RowReasons:
        """Return what `outside_reasons` says, as data."""
        table = fitted_table(self, X)
        pure = self._pure_of(table)
        reasons = self.rule_.doubts(table, pure) + self.rule_.doubts_alone(table, pure)
        return reasons + not_ambient(self._unmatched(X)) if self.rule_.assumes_ambient else reasons

    def fit_as_baseline(self, X: MixturesLike, y: TargetLike | None = None) -> Self:
        """Fit for a model that learns the rule's errors, and so may be given any inerts."""
        self._fit(X, y)
        return self

    def predict_as_baseline(self, X: MixturesLike) -> Array:
        """Predict for a model that corrects the result, also where `predict` refuses."""
        table = fitted_table(self, X)
        return self.rule_.blend(table, self._pure_of(table))

    def reasons_as_baseline(self, X: MixturesLike) -> RowReasons:
        """Give only those of `row_reasons` that no correction can mend."""
        table = fitted_table(self, X)
        return self.rule_.doubts(table, self._pure_of(table))

    def gather_pure_values(self, X: MixturesLike, y: TargetLike) -> pd.DataFrame:
        """Return what `fit` would use: `pure_values`, completed by the pure rows of `X`.

        Cross-validation holds pure rows out like any other. So pass this as `pure_values`, and
        score blends only.

        Parameters
        ----------
        X : table of mixtures
            Blends and pure rows.
        y : array-like of shape (n_rows,)
            Their measured values.

        Returns
        -------
        DataFrame
            The pure values, indexed by canonical SMILES.
        """
        return self._gather(parse_mixtures(X, "all"), y, _read_inerts(self.inerts)).to_frame()

    def add_compounds(self, table: pd.DataFrame) -> bool:
        """Take new compounds from a table by SMILES, if it has the columns of `pure_values_`."""
        columns = list(self.pure_table_.all_columns)
        if not set(columns) <= set(table.columns):
            return False
        new = pure_value_table(table[columns], self.condition_names_).without(self.inerts_)
        extended = self.pure_table_.extended(new)
        self.rule_.check_pure_values(extended)
        self.pure_table_ = extended
        return True

    def model_facts(self) -> ModelFacts:
        """Describe the fitted model, for the applicability domain and the report."""
        return ModelFacts.of(
            self,
            name=self.rule_.name,
            summary=f"A physical blending rule. It predicts {self.rule_.formula}.",
            interpretation="The rule has no descriptors: a prediction follows from the measured "
            "values of the pure compounds, and from their mole fractions.",
            given_pure_values=True,
        )

    @property
    def tables(self) -> list[CompoundTable]:
        """The user's tables that `add_compounds` can extend."""
        return [self.pure_table_]

    @property
    def pure_values_(self) -> pd.DataFrame:
        return self.pure_table_.to_frame()

    @property
    def antoine_(self) -> pd.DataFrame | None:
        constants = self.rule_.antoine if isinstance(self.rule_, Liaw) else None
        return None if constants is None else constants.to_frame()

    @property
    def steepness_(self) -> float | None:
        return self.rule_.steepness if isinstance(self.rule_, Liaw) else None

    def __sklearn_tags__(self) -> Tags:
        return set_mixture_tags(super().__sklearn_tags__())

    def _fit(self, X: MixturesLike, y: TargetLike | None) -> MixtureTable:
        rule = _RULES[check_choice("rule", self.rule, _RULES)]
        inerts = _read_inerts(self.inerts)
        given = {"inerts": bool(inerts), "vapor_pressure": self.vapor_pressure is not None}
        for option in (name for name in given if given[name] and name not in rule.options):
            takers = " and ".join(repr(k) for k, other in _RULES.items() if option in other.options)
            raise InputError(f"{option} is for {takers} only, not for the rule {self.rule!r}.")
        table = fit_table(self, X)
        self.inerts_, self.pure_table_ = inerts, self._gather(table, y, inerts)
        rule.check_pure_values(self.pure_table_)
        self._pure_of(table)
        self.rule_ = rule.fit(
            Training(table, y, self.pure_table_, self._pure_of, inerts, self.vapor_pressure)
        )
        return table

    def _gather(
        self, table: MixtureTable, y: TargetLike | None, inerts: list[str]
    ) -> CompoundTable:
        if self.pure_values is not None and inerts:
            given = pure_value_table(
                self.pure_values, table.condition_names, getattr(y, "name", None)
            )
            if both := [smiles for smiles in inerts if smiles in given.compounds]:
                raise InputError(
                    Named.of(both), " is in both inerts and pure_values. Keep it in one."
                )
        return gather_pure_values(self.pure_values, table, y).without(inerts)

    def _unmatched(self, X: MixturesLike) -> MixtureTable:
        """Keep only the temperature and pressure that the pure values do not depend on."""
        table = parse_mixtures(X, "all" if has_slot_names(X) else self.condition_names_)
        matched = {condition_quantity(name) for name in self.pure_table_.condition_names}
        columns = {
            unit.quantity: k
            for k, name in enumerate(table.condition_names)
            if (unit := condition_unit(name)) and unit.quantity not in matched
        }
        names = tuple(table.condition_names[k] for k in columns.values())
        conditions = table.conditions[:, list(columns.values())]
        return replace(table, conditions=conditions, condition_names=names)

    def _pure_of(self, table: MixtureTable) -> Array:
        """Return the pure value behind each stored fraction, with NaN for an inert."""
        rule = _RULES[self.rule]
        rule.check_compounds(table)
        is_needed = ~pd.Index(table.compounds, dtype=object).isin(self.inerts_)
        if (absent := table.compounds[is_needed & ~self.pure_table_.has(table.compounds)]).size:
            raise MissingCompoundError(
                "There is no pure value for ",
                Named.of(absent),
                ". Give one (",
                Option("pure_values"),
                "), or add a pure training row.",
                " Declare what does not burn in inerts." if "inerts" in rule.options else "",
                compounds=absent,
            )
        return self.pure_table_.for_components(table, is_needed)[:, 0]


def _read_inerts(inerts: Iterable[str] | None) -> list[str]:
    texts = [inerts] if isinstance(inerts, str) else [] if inerts is None else inerts
    try:
        smiles = sorted({canonical_smiles(text) for text in texts})
    except InputError as error:
        raise InputError("inerts must be a list of SMILES: ", *error.parts, ".") from None
    refuse_oxidisers(smiles)
    return smiles
