"""What a fire regressor's physics hands to the steps that they all share."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any, NamedTuple

import pandas as pd
from numpy.typing import NDArray

from skmix._utils.reasons import Reason, RowReasons
from skmix._utils.types import Array
from skmix.mixtures import MixtureTable
from skmix.models.fire._pure import PureValues
from skmix.models.fire._residuals import ErrorTerms


@dataclass(frozen=True)
class Estimate:
    """What the physics alone says of each row.

    Attributes
    ----------
    values : ndarray
        In the quantity's own unit. NaN or infinite where there is none.
    terms : ErrorTerms
    pure : PureValues
        The pure values that were used.
    refusals : RowReasons
        These rows are outside the domain, and get no number whatever `values` holds.
    doubts : RowReasons
        These rows are outside the domain, and keep their number.
    notes : RowReasons
        What the user should know of rows, inside the domain or not.
    remarks : dict
        A note by compound, which every row that holds it gets.
    roles : dict
        By compound, why it needs no pure value, such as ``"inert"``.
    extras : dict
        Arrays, with one entry per row, for the estimator's own `_columns`.
    """

    values: Array
    terms: ErrorTerms
    pure: PureValues
    refusals: RowReasons
    doubts: RowReasons
    notes: RowReasons
    remarks: Mapping[str, Reason] = field(default_factory=dict)
    roles: Mapping[str, str] = field(default_factory=dict)
    extras: Mapping[str, NDArray[Any]] = field(default_factory=dict)

    def all_notes(self, table: MixtureTable) -> RowReasons:
        return self.notes + table.reasons_of(self.remarks)

    @property
    def sources(self) -> dict[str, str]:
        known = zip(self.pure.compounds, self.pure.sources, strict=True)
        return {compound: source for compound, source in known if source} | dict(self.roles)

    @property
    def reasons(self) -> RowReasons:
        return self.refusals + self.doubts


class Findings(NamedTuple):
    """The results of `assess`, `row_reasons` and `pure_sources`, and the notes as data."""

    assessment: pd.DataFrame
    reasons: RowReasons
    notes: RowReasons
    pure: pd.DataFrame


class Interval(NamedTuple):
    """Refined predictions and the ends of their intervals, in the quantity's own unit."""

    prediction: Array
    lower: Array
    upper: Array
