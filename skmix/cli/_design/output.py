"""The blends as text, as JSON, and as a sheet for the laboratory."""

import json
from argparse import Namespace
from collections import defaultdict
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd
from sklearn.base import is_classifier

from skmix._utils.numbers import share, with_interval
from skmix._utils.text import some_of
from skmix.cli._console import wrapped
from skmix.cli._design.goal import Request
from skmix.cli._design.space import Typed
from skmix.cli._tables import as_text, number
from skmix.design import CHANCE, COST
from skmix.io import ReadOptions, SavedModel, condition_name
from skmix.metrics import probability_column
from skmix.mixtures import Target
from skmix.targets import MultiTargetModel

_BASES = {
    "mole": ("mole", "mol%"),
    "mass": ("mass", "wt%"),
    "liquid_volume": ("liquid volume before mixing", "liquid vol%"),
    "gas_volume": ("gas volume", "gas vol%"),
}
_ENDS = ("prediction", "lower", "upper")
_LONGEST_RECIPE = 56  # letters; a longer one gets a line of its own
_DIGITS = 4


@dataclass(frozen=True)
class Answer:
    """What a search found, with all that was asked of it."""

    blends: pd.DataFrame
    arguments: Namespace
    saved: SavedModel | None
    typed: Typed
    request: Request

    def as_json(self) -> str:
        saved = self.saved
        result: dict[str, Any] = {"target": saved and saved.target, "unit": saved and saved.unit}
        if self._is_several:
            result = {"targets": [{"target": own.name, "unit": own.unit} for own in self._targets]}
        result |= {
            "basis": self.typed.space.basis,
            "candidates": self.typed.ids,
            "summary": self.blends.attrs["summary"],
            "blends": json.loads(self.blends.to_json(orient="records")),
        }
        return json.dumps(result, indent=2)

    def as_text(self) -> str:
        lines = [self._as_understood(), self.blends.attrs["summary"]]
        if self.blends.empty:
            return wrapped(["No blend qualifies.", *lines])
        if not self.arguments.measure_next:
            is_short = len(self.blends) < self.arguments.top and self.request.n_objectives < 2
            if is_short and self.arguments.per_mixture is None:
                lines.append("Each set of compounds is listed once; --per-mixture N lists more.")
            lines += [*self._outside(), "Measure a blend before relying on it."]
        elif len(self.blends) < self.arguments.top:
            lines.append("The others are measured already, or cannot meet the goal.")
        if self.arguments.measure_next and self.arguments.out:
            earlier = " with the earlier files" if self.saved else ""
            lines.append(f"Type the results into {self.arguments.out}, and fit it{earlier}.")
        return f"{self._table()}\n\n{wrapped(lines)}"

    def lab_sheet(self) -> pd.DataFrame:
        """Write a column for each ingredient, and leave one blank for each result."""
        recipes, unit = pd.DataFrame(self._recipes).fillna(0), self._basis[1]
        record = (self.saved and self.saved.reading) or ReadOptions()
        headers = [own or "" for own in record.fractions or ()]

        def place(name: str) -> int:
            """Follow the order of the training file."""
            found = (k for k, own in enumerate(headers) if own.rsplit(" (", 1)[0] == name)
            return next(found, len(headers))

        names = sorted((name for name in self.typed.ids if name in recipes), key=place)
        as_typed = {condition_name(own) or own: own for own in record.conditions or ()}
        conditions = self.blends[self._conditions].rename(columns=as_typed)
        sheet = recipes[names].add_suffix(f" ({unit})").join(conditions)
        results = result_columns(self.arguments, self.saved)
        for name in results:
            sheet[name] = np.nan
        notes = {name: self.blends[name] for name in (COST, CHANCE) if name in self.blends}
        for target, name in zip(self._targets, results, strict=False):
            notes[f"predicted {name}"] = self._column(target, "prediction")
        rounded = pd.DataFrame(notes, sheet.index).map(_rounded)
        return sheet.join(rounded.drop(columns=sheet.columns, errors="ignore"))

    @property
    def _targets(self) -> list[Target]:
        return list(self.saved.by_target) if self.saved else []

    @property
    def _is_several(self) -> bool:
        return self.saved is not None and isinstance(self.saved.model, MultiTargetModel)

    @property
    def _basis(self) -> tuple[str, str]:
        return _BASES[str(self.typed.space.basis)]

    @property
    def _conditions(self) -> list[str]:
        return self.blends.attrs["conditions"]

    @property
    def _recipes(self) -> list[dict[str, float]]:
        """Each blend's percentages, by name."""
        names = self.blends.filter(regex=r"^compound_\d+$").to_numpy()
        shares = self.blends.filter(regex=rf"^{self.typed.space.basis}_fraction_\d+$").to_numpy()
        return [
            {name: percent for name, percent in zip(*row, strict=True) if percent}
            for row in zip(names, (100 * shares).round(6), strict=True)
        ]

    def _column(self, target: Target, name: str) -> pd.Series:
        return self.blends[f"{target.name}_{name}" if self._is_several else name]

    def _as_understood(self) -> str:
        arguments, notes = self.arguments, list(self.request.notes)
        notes.append(f"Amounts are percent by {self._basis[0]}.")
        notes += [f"{name}: {100 * a:g} to {100 * b:g} %." for name, (a, b) in arguments.bounds]
        notes += [f"{name} = {value}." for name, value in arguments.conditions]
        if self.saved is None:
            notes.append("With no model yet, these blends are spread as widely as can be.")
        elif arguments.measure_next and self.request.options:
            notes.append("These are the experiments that promise most, not recommendations.")
        elif arguments.measure_next:
            notes.append(
                "These are the blends that the model is least sure of, not recommendations."
            )
        elif not arguments.cautious:
            notes.append("Judged by the prediction alone, with no margin for its error.")
        elif numeric := [own for own in self.saved.by_target.values() if not is_classifier(own)]:
            interval = f"the {100 * (numeric[0].coverage or 0):g} % interval"
            cautious = f"Judged by the cautious end of {interval}."
            notes.append(f"In brackets is {interval}." if self._is_several else cautious)
        if self.request.n_objectives == 2 and not arguments.measure_next:
            notes.append("No blend was found that beats one of these in both goals.")
        return " ".join(notes)

    def _table(self) -> str:
        recipes = [" + ".join(f"{v:g} % {k}" for k, v in own.items()) for own in self._recipes]
        is_long = max(map(len, recipes)) > _LONGEST_RECIPE
        columns = [("", [str(k + 1) for k in range(len(recipes))]), ("blend", recipes)]
        searched = self.typed.space.conditions or {}
        if any(own is None or np.size(own) > 1 for own in searched.values()):
            for name in self._conditions:
                values = self.blends[name]
                columns.append((name, [v if isinstance(v, str) else number(v) for v in values]))
        if COST in self.blends:
            columns.append((COST, [number(own, "#.3g") for own in self.blends[COST]]))
        if CHANCE in self.blends:
            columns.append((CHANCE, [share(own) for own in self.blends[CHANCE]]))
        columns += [column for target in self._targets for column in self._predicted(target)]
        if len(self._targets) == 1:
            novelty = self._column(self._targets[0], "novelty").str.replace("_", " ")
            is_inside = self._column(self._targets[0], "in_domain")
            columns.append(("novelty", novelty.where(is_inside, novelty + ", OUTSIDE").tolist()))
        is_long &= len(columns) > 2
        columns = [own for own in columns if not (is_long and own[1] is recipes)]
        numeric = {k for k, (name, _) in enumerate(columns) if name not in ("blend", "novelty")}
        rows = list(zip(*([name, *cells] for name, cells in columns), strict=True))
        header, *lines = as_text(rows, numeric).splitlines()
        if is_long:
            lines = [f"{line}\n    {own}" for line, own in zip(lines, recipes, strict=True)]
        return "\n".join([header, *lines])

    def _predicted(self, target: Target) -> list[tuple[str, list[str]]]:
        assert self.saved is not None
        name, predicted = target.name or "prediction", self._column(target, "prediction")
        if is_classifier(self.saved.by_target[target]):
            chances = [self._column(target, probability_column(v))[k] for k, v in predicted.items()]
            cells = [f"{v} ({share(p)})" for v, p in zip(predicted, chances, strict=True)]
        elif self._is_several:
            ends = zip(*(self._column(target, end) for end in _ENDS), strict=True)
            cells = ["{} ({} to {})".format(*with_interval(*own)) for own in ends]
        else:
            return [
                (header, [number(own, "#.4g") for own in self.blends[end]])
                for header, end in zip((name, *_ENDS[1:]), _ENDS, strict=True)
            ]
        if self._is_several:
            is_inside = self._column(target, "in_domain")
            cells = [own + " OUTSIDE" * (not ok) for own, ok in zip(cells, is_inside, strict=True)]
        return [(name, cells)]

    def _outside(self) -> list[str]:
        ranks = defaultdict(list)
        for target in self._targets:
            of = f" of {target.name}" if self._is_several else ""
            reasons = self._column(target, "reason")[~self._column(target, "in_domain")]
            for row, reason in zip(reasons.index + 1, reasons, strict=True):
                ranks[of, reason].append(row)
        lines = [
            f"Outside the domain{of} ({some_of(rows, limit=20)}): {reason}."
            for (of, reason), rows in ranks.items()
        ]
        return [*lines, "Outside the domain, an interval carries no promise."] if lines else []


def result_columns(arguments: Namespace, saved: SavedModel | None) -> list[str]:
    """Name the columns that a lab sheet leaves blank."""
    names = [own.name for own in saved.by_target] if saved else arguments.results or [""]
    return [name or "Result" for name in names]


def _rounded(value: Any) -> Any:
    return float(f"{value:.{_DIGITS}g}") if isinstance(value, float) else value
