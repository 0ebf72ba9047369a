"""The page's tables of the ingredients, pairs and conditions that matter most."""

from dataclasses import dataclass
from functools import cached_property
from typing import Self

import numpy as np
import pandas as pd

from skmix._utils.numbers import deserved, number
from skmix.explanation import rank_conditions, rank_ingredients, rank_pairs
from skmix.report._contents import unless_refused
from skmix.report._judges import judge_of
from skmix.validation import ValidationResult

_MOST_LISTED = 10
_LEAST_PROBABILITY_CHANGE = 0.05


@dataclass(frozen=True)
class Drivers:
    """Three rankings, and how to write their changes: as amounts, factors or probabilities."""

    result: ValidationResult
    ingredients: pd.DataFrame
    pairs: pd.DataFrame
    conditions: pd.DataFrame

    @classmethod
    def of(cls, result: ValidationResult) -> Self:
        table = result.table.take(result.fitted["row"].to_numpy())
        with unless_refused(result):
            rankings = [
                rank(result.model, table, names=result.labels.names, log=result.is_skewed)
                for rank in (rank_ingredients, rank_pairs)
            ]
            rankings.append(rank_conditions(result.model, table, log=result.is_skewed))
            least = judge_of(result).rounding
            return cls(result, *(own[own["size"] > least].head(_MOST_LISTED) for own in rankings))
        return cls(result, pd.DataFrame(), pd.DataFrame(), pd.DataFrame())

    @cached_property
    def noise(self) -> float:
        """The size below which a change may be chance: the lowest held-out error of any split."""
        result = self.result
        if result.classes is not None:
            return _LEAST_PROBABILITY_CHANGE
        judge, splits = judge_of(result), result.predictions.groupby("split")
        return min((judge.model_and_guess(rows)[0] for _, rows in splits), default=np.inf)

    @property
    def output_names(self) -> list[str]:
        if self.result.classes is None:
            return ["Mean change"]
        labels = list(map(str, self.result.model.classes_))
        return labels if len(labels) > 2 else ["Mean change"]

    @property
    def unit_in_words(self) -> str:
        if self.result.classes is not None:
            labels = self.result.model.classes_
            which = f"“{labels[1]}”" if len(labels) == 2 else "each class"
            return f"in the probability of {which}, in percentage points"
        if self.result.is_skewed:
            return "factors, since the values span decades"
        return f"in {self.result.labels.unit or 'the unit of the data'}"

    def write_size(self, size: float) -> str:
        if self.result.is_skewed:
            return f"× {deserved(np.exp(size), np.expm1(size) / 3)}"
        return number(size if self.result.classes is None else 100 * size, 2)

    def write_change(self, change: float, size: float) -> str:
        """Write a mean with as many places as the size beside it."""
        if self.result.is_skewed:
            return (
                f"{'÷' if change < 0 else '×'} {deserved(np.exp(abs(change)), np.expm1(size) / 3)}"
            )
        scale = 1 if self.result.classes is None else 100
        text = deserved(scale * abs(change), scale * size * 0.3)
        return f"{'−' if change < 0 else '+'}{text}" if float(text) else text
