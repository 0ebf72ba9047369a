"""How good some held-out predictions were, in words: of numbers, skewed numbers, or classes."""

from dataclasses import dataclass
from typing import ClassVar

import numpy as np
import pandas as pd
from scipy.stats import beta

from skmix._utils.numbers import amount, deserved, number, share
from skmix._utils.text import counted
from skmix._utils.types import Array, Mask
from skmix.metrics import (
    LEAST_PROBABILITY,
    observed_probabilities,
    probability_column,
    relative_error,
)
from skmix.report._measures import percent
from skmix.validation import ValidationResult

# The mean of fewer errors is uncertain by over a third of itself, and a ratio of two means or a
# share needs twice as many. Replicates count once.
FEWEST_FOR_A_FIGURE, FEWEST_FOR_A_COMPARISON = 5, 10
_FEWEST_FOR_A_QUANTILE = 20
_SURE = 0.9
_OVERCONFIDENCE = 0.1


@dataclass
class ErrorJudge:
    """Judges numbers by their mean absolute error."""

    result: ValidationResult

    noun: ClassVar = "mean error"
    promise: ClassVar = "expect an error of about {}."
    qualifier: ClassVar = ""
    guess: ClassVar = "the training mean"
    # The model's loss as a share of that of the guess.
    no_better: ClassVar = 0.95
    little_better: ClassVar = 0.75
    fewest_units: ClassVar = FEWEST_FOR_A_FIGURE

    def loss(self, rows: pd.DataFrame) -> float:
        return (rows["observed"] - rows["prediction"]).abs().mean()

    def model_and_guess(self, rows: pd.DataFrame) -> tuple[float, float]:
        """Return the two losses by which the model is compared with a guess."""
        return self.loss(rows), self.loss(rows.assign(prediction=rows["training_mean"]))

    def write(self, loss: float) -> str:
        return amount(loss, self.result.labels.unit, digits=2)

    def headline(self, rows: pd.DataFrame) -> str:
        return self.write(self.loss(rows))

    def in_brief(self, rows: pd.DataFrame) -> str:
        return f"an error of {self.headline(rows)}"

    def outcome(self, rows: pd.DataFrame) -> str:
        return f"the error was {self.headline(rows)}"

    def of_guess(self, rows: pd.DataFrame) -> str:
        return self.write(self.model_and_guess(rows)[1])

    def beside_guess(self, rows: pd.DataFrame) -> str:
        return f"Guessing {self.guess} is off by {self.of_guess(rows)}."

    def contrast(self, first: float, second: float) -> str:
        """Write two values of the result's own loss."""
        return f"{self.write(first)} against {self.write(second)}"

    def has_answer(self, rows: pd.DataFrame) -> Mask:
        return np.isfinite(rows["prediction"].to_numpy(float))

    def details(self, rows: pd.DataFrame) -> list[str]:
        """Say what the headline rests on. Only one direction of error is unsafe, so name both."""
        excess = rows["prediction"] - rows["observed"]
        return [f"That is the mean over {_held_out(rows)}.{self._tail(excess)}"]

    def warnings(self, rows: pd.DataFrame) -> dict[str, str]:
        return {}

    @property
    def rounding(self) -> float:
        return float(1e-9 * np.abs(self.result.y[self.result.has_weight]).max())

    def _tail(self, excess: pd.Series) -> str:
        sides = {"high": excess.max(), "low": -excess.min()}
        worst = [f"{self._size(size)} too {side}" for side, size in sides.items() if size > 0]
        if not worst:
            return ""
        text = f" The worst {'were' if worst[1:] else 'was'} {' and '.join(worst)}."
        if len(excess) < _FEWEST_FOR_A_QUANTILE:
            return text
        usual = excess.abs().quantile(0.9, interpolation="higher")
        return f" Nine in ten were within {self._size(usual)}.{text}"

    def _size(self, excess: float) -> str:
        return self.write(excess)


class RelativeErrorJudge(ErrorJudge):
    """Judges a target that spans decades, whose mean error speaks for its largest values only."""

    noun: ClassVar = "relative error"
    promise: ClassVar = "expect a relative error of about {}."
    qualifier: ClassVar = "relative error"
    guess: ClassVar = "the training median"

    def loss(self, rows: pd.DataFrame) -> float:
        return relative_error(rows["observed"], rows["prediction"])

    def model_and_guess(self, rows: pd.DataFrame) -> tuple[float, float]:
        """Return mean errors of the logarithm, to which the limits for a mean error apply."""
        return np.log1p(self.loss(rows)), np.log1p(self._loss_of_guess(rows))

    def of_guess(self, rows: pd.DataFrame) -> str:
        return self.write(self._loss_of_guess(rows))

    def _loss_of_guess(self, rows: pd.DataFrame) -> float:
        return relative_error(rows["observed"], rows["training_median"])

    def write(self, loss: float) -> str:
        return percent(loss)

    def details(self, rows: pd.DataFrame) -> list[str]:
        ratios = rows["prediction"] / rows["observed"]
        mean_error = ErrorJudge(self.result).headline(rows)
        text = (
            f"That is {self._size(np.log1p(self.loss(rows)))} either way, as the geometric mean "
            f"over {_held_out(rows)}. The mean absolute error is {mean_error}."
        )
        if n_impossible := int((ratios <= 0).sum()):
            return [f"{text} {counted(n_impossible, 'prediction')} fell to zero or below."]
        return [text + self._tail(np.log(ratios))]

    @property
    def rounding(self) -> float:
        return 1e-9

    def _size(self, excess: float) -> str:
        return f"a factor of {_factor(excess)}"


class ClassJudge(ErrorJudge):
    """Judges classes by the log loss, and speaks of the share that was right."""

    noun: ClassVar = "log loss"
    promise: ClassVar = "expect about {} of the predictions to be right."
    qualifier: ClassVar = "right"
    guess: ClassVar = "from the classes' frequencies"
    # A log loss falls more slowly than an error: a tenth less takes an AUC of about 0.7.
    no_better: ClassVar = 0.98
    little_better: ClassVar = 0.9
    fewest_units: ClassVar = FEWEST_FOR_A_COMPARISON

    def loss(self, rows: pd.DataFrame) -> float:
        return _log_loss(observed_probabilities(rows, self.result.model.classes_))

    def model_and_guess(self, rows: pd.DataFrame) -> tuple[float, float]:
        return self.loss(rows), _log_loss(rows["base_rate"].to_numpy())

    def write(self, loss: float) -> str:
        return number(loss, 2)

    def headline(self, rows: pd.DataFrame) -> str:
        return share(_is_right(rows).mean())

    def in_brief(self, rows: pd.DataFrame) -> str:
        return f"{self.headline(rows)} right"

    def outcome(self, rows: pd.DataFrame) -> str:
        return f"{self.headline(rows)} were right"

    def of_guess(self, rows: pd.DataFrame) -> str:
        own, guessed = self.model_and_guess(rows)
        return self.contrast(guessed, own)

    def beside_guess(self, rows: pd.DataFrame) -> str:
        return f"Guessing {self.guess} has {self.of_guess(rows)}."

    def contrast(self, first: float, second: float) -> str:
        return f"a log loss of {self.write(first)}, against the model's {self.write(second)}"

    def has_answer(self, rows: pd.DataFrame) -> Mask:
        return np.isfinite(self._probabilities(rows).sum(axis=1))

    def details(self, rows: pd.DataFrame) -> list[str]:
        shares = rows["observed"].value_counts(normalize=True)
        n_rows = rows["row"].nunique()
        n_right = n_rows * _is_right(rows).mean()
        least = beta.ppf(0.05, n_right + 0.5, n_rows - n_right + 0.5)  # Jeffreys' interval
        is_vague = least < n_right / n_rows - _OVERCONFIDENCE
        doubt = f", so it may be as low as {share(least)}" if is_vague else ""
        found = [
            f"That is over {_held_out(rows)}{doubt}. Always answering “{shares.index[0]}” is right "
            f"in {share(shares.iloc[0])}."
        ]
        by_class = _is_right(rows).groupby(rows["observed"].to_numpy(object))
        recalls = by_class.mean()[by_class.size() >= FEWEST_FOR_A_FIGURE]
        if len(recalls) > 1:
            found.append(
                f"The hardest class is “{recalls.idxmin()}”: the model found "
                f"{share(recalls.min())} of its rows."
            )
        is_sure = self._probabilities(rows).max(axis=1) >= _SURE
        if is_sure.sum() >= FEWEST_FOR_A_COMPARISON:
            found.append(
                f"It was at least {share(_SURE)} sure of {share(is_sure.mean())} of the rows, and "
                f"right in {self.headline(rows[is_sure])} of those."
            )
        return found

    def warnings(self, rows: pd.DataFrame) -> dict[str, str]:
        claimed = self._probabilities(rows).max(axis=1).mean()
        is_short = _is_right(rows).mean() < claimed - _OVERCONFIDENCE
        if is_short and len(rows) >= _FEWEST_FOR_A_QUANTILE:
            return {"too confident": f"It was too confident: it promised {share(claimed)}."}
        return {}

    @property
    def rounding(self) -> float:
        return LEAST_PROBABILITY

    def _probabilities(self, rows: pd.DataFrame) -> Array:
        return rows[list(map(probability_column, self.result.model.classes_))].to_numpy(float)


def judge_of(result: ValidationResult) -> ErrorJudge:
    if result.classes is not None:
        return ClassJudge(result)
    return RelativeErrorJudge(result) if result.is_skewed else ErrorJudge(result)


def _factor(log_ratio: float) -> str:
    return deserved(np.exp(log_ratio), np.expm1(log_ratio) / 3)


def _log_loss(probabilities: Array) -> float:
    return float(-np.log(np.maximum(probabilities, LEAST_PROBABILITY)).mean())


def _is_right(rows: pd.DataFrame) -> pd.Series:
    return rows["observed"].astype(object) == rows["prediction"].astype(object)


def _held_out(rows: pd.DataFrame) -> str:
    n_rows = rows["row"].nunique()
    repeats = f"{len(rows):,} predictions of " if len(rows) > n_rows else ""
    return f"{repeats}{counted(n_rows, 'held-out row')}"
