"""The tables and choices of the page that take more than a look-up."""

from collections import Counter, defaultdict
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from functools import cached_property
from numbers import Real
from typing import Any

import numpy as np
import pandas as pd

from skmix._utils.errors import InputError
from skmix._utils.reasons import Reason
from skmix._utils.text import some_of
from skmix._utils.wording import Wording
from skmix.metrics import observed_probabilities
from skmix.mixtures import row_ids
from skmix.report._judges import ErrorJudge
from skmix.report._measures import has_true_zero
from skmix.validation import ValidationResult

_MOST_SUSPECTS, _MOST_COMPOUNDS, _MOST_REASONS = 25, 25, 5
_MOST_COMPONENTS_NAMED = 5
UNLIKELY = 0.05  # the probability of its own class, below which a row is suspect
_FEWEST_FOR_A_CURVE = 3


@contextmanager
def unless_refused(result: ValidationResult) -> Iterator[None]:
    """Leave out a part of the page for which the model refuses to predict new blends."""
    try:
        yield
    except (ValueError, KeyError) as error:
        # The user's own steps may need columns that no new blend has.
        if not (result.facts.steps or isinstance(error, InputError)):
            raise


@dataclass
class Contents:
    result: ValidationResult

    @cached_property
    def n_mixtures(self) -> int:
        table = self.result.table
        return len(np.unique(table.mixture_ids[~table.is_pure]))

    @cached_property
    def has_true_zero(self) -> bool:
        return has_true_zero(self.result)

    @property
    def has_positions_as_labels(self) -> bool:
        return list(self.result.labels.rows) == list(range(len(self.result.y)))

    @cached_property
    def mixing_rules(self) -> list[str]:
        """The rules that the equation's descriptors are named after."""
        names = self.result.equation.terms.index if self.result.equation else []
        return list(dict.fromkeys(name.partition("__")[0] for name in names if "__" in name))

    @cached_property
    def worst_compounds(self) -> pd.DataFrame:
        compounds = self.result.by_compound.head(_MOST_COMPOUNDS)
        errors = compounds[self.result.loss].replace(np.inf, np.nan)
        return compounds.assign(bar=(100 * errors / errors.max()).fillna(0))

    @cached_property
    def refusals(self) -> list[tuple[str, int, bool]]:
        """The commonest reasons for a refusal: a sentence, a count, and whether it varies."""
        kinds: dict[object, Counter[Reason]] = defaultdict(Counter)
        for reasons, n_rows in Counter(self.result.predictions["reasons"]).items():
            for reason in reasons:
                # Each fold has limits of its own, which would split one reason into many.
                words = tuple(value for _, value in reason.values if not isinstance(value, Real))
                kinds[reason.code, reason.compound, words][reason] += n_rows
        wording = Wording(self.result.labels.names)
        return [
            (own.most_common(1)[0][0].text(wording), own.total(), len(own) > 1)
            for own in sorted(kinds.values(), key=Counter.total, reverse=True)[:_MOST_REASONS]
        ]

    @cached_property
    def remote_rows(self) -> list[Any]:
        """The labels of the training rows past the limit of leverage, most remote first."""
        rows = self.result.without_bounds(self.result.fitted).sort_values(
            "leverage", ascending=False, kind="stable"
        )
        remote = rows.loc[rows["leverage"] > self.result.model.h_star_, "row"]
        return [self.result.labels.rows[row] for row in remote]

    @cached_property
    def outliers(self) -> pd.DataFrame:
        """The rows beyond ±3, worst first, with the first prediction made without each."""
        result = self.result
        if result.classes is not None:
            return self._unlikely_classes()
        rows = result.fitted.assign(is_test=False)
        if result.hold_out is not None:
            rows = pd.concat([rows, result.hold_out.rows.assign(is_test=True)], ignore_index=True)
        first = result.predictions.drop_duplicates("row").set_index("row")["prediction"]
        rows["held_out"] = rows["prediction"].where(rows["is_test"], rows["row"].map(first))
        errors = rows[["prediction", "held_out"]].sub(rows["observed"], axis=0).abs().max(axis=1)
        is_rounding = errors <= ErrorJudge(result).rounding
        suspects = rows[rows["outlier"] & ~is_rounding]
        return suspects.sort_values("std_residual", key=np.abs, ascending=False, kind="stable")

    @cached_property
    def suspects(self) -> list[dict[str, Any]]:
        return [
            row | {"label": self.result.labels.rows[row["row"]], "what": self._describe(row["row"])}
            for row in self.outliers.head(_MOST_SUSPECTS).to_dict("records")
        ]

    @cached_property
    def pairs(self) -> dict[str, list[str]]:
        """Pairs to draw, by a rule that cannot flatter: the best, the median and the worst."""
        if self.result.classes is not None:
            return {}
        table, predictions = self.result.table, self.result.predictions
        splits = [split for split in ("mixtures_out", "points_out") if split in self.result.n_folds]
        rows = predictions[predictions["split"].isin(splits[:1])]
        rows = rows[table.n_components[rows["row"]] == 2]
        rows = rows.assign(error=(rows["observed"] - rows["prediction"]).abs().astype(float))
        pair_ids = row_ids(table.fractions.indptr, table.fractions.indices)
        pairs = rows.groupby(pair_ids[rows["row"]]).agg(
            row=("row", "first"), n_rows=("row", "size"), error=("error", "mean")
        )
        is_curve = pairs["n_rows"] >= _FEWEST_FOR_A_CURVE
        ranked = (pairs[is_curve] if is_curve.any() else pairs).sort_values("error")["row"].tolist()
        ranks = {"best": 0, "median": len(ranked) // 2, "worst": len(ranked) - 1}
        kept = [[], ["best"], ["best", "worst"], list(ranks)][min(len(ranked), 3)]
        held = {rank: table.fractions[[ranked[ranks[rank]]]].indices for rank in kept}
        return {rank: table.compounds[own].tolist() for rank, own in held.items()}

    def _unlikely_classes(self) -> pd.DataFrame:
        """The rows whose class was least expected, in the first prediction made without each."""
        result = self.result
        parts = [result.predictions.drop_duplicates("row").assign(is_test=False)]
        if result.hold_out is not None:
            parts.append(result.hold_out.rows.assign(is_test=True))
        rows = pd.concat(parts, ignore_index=True)
        given = observed_probabilities(rows, result.model.classes_)
        rows = rows.assign(probability=given).sort_values("probability", kind="stable")
        return rows[rows["probability"] < UNLIKELY]

    def _describe(self, row: int) -> str:
        table, name_of = self.result.table, self.result.labels.name_of
        own = table.take([row]).in_basis(table.stated_basis)
        parts = zip(own.fractions.data, own.compounds[own.fractions.indices], strict=True)
        is_alone = own.n_components[0] == 1
        names = [
            f"{name_of(compound)} ({'pure' if is_alone else f'{x:.3g}'})"
            for x, compound in sorted(parts, reverse=True)
        ]
        settings = dict(
            zip(own.condition_names, map("{:g}".format, own.conditions[0]), strict=True)
        )
        settings |= {name: levels[0] for name, levels in own.categories.items()}
        settings |= {
            name: name_of(own.compounds[k]) for name, (k,) in own.solutes.items() if k >= 0
        }
        mixture = some_of(names, limit=_MOST_COMPONENTS_NAMED, separator=" + ")
        return "; ".join([mixture, *(f"{name} = {value}" for name, value in settings.items())])
