"""Put the page together."""

import re
from functools import partial
from typing import Any

from jinja2 import Environment, PackageLoader, StrictUndefined
from markupsafe import Markup

from skmix._folds import SPLITS
from skmix._utils import numbers
from skmix._utils.text import counted, some_of
from skmix._utils.types import FilePath
from skmix.io import replace_atomically
from skmix.plots.style import MOST_VECTOR_POINTS
from skmix.report._contents import Contents
from skmix.report._figures import draw_figures
from skmix.report._settings import settings
from skmix.report._structures import draw_compounds, draw_simplexes
from skmix.report._verdict import FEWEST_FOR_A_COMPARISON, FEWEST_FOR_A_FIGURE, cautions, findings
from skmix.validation import MODEL, ValidationResult


def write_report(result: ValidationResult, path: FilePath) -> None:
    """Write a validation as one HTML page that needs no other file, no script and no network.

    The page opens with the `verdict`, and follows the five OECD principles of QSAR validation.
    An earlier file at `path` is replaced only once the new one is whole.

    Parameters
    ----------
    result : ValidationResult
        What `validate` returns. Its `labels` give the unit, and the names of compounds and rows.
    path : str or path
        The file to write.

    Examples
    --------
    >>> from skmix import GAMLRRegressor, validate
    >>> X = [["CO", "O", k / 10, 1 - k / 10] for k in range(1, 10)]
    >>> result = validate(GAMLRRegressor(), X, [3, 5, 5, 7, 8, 8, 10, 12, 12])
    >>> write_report(result, "report.html")  # doctest: +SKIP
    """
    if not isinstance(result, ValidationResult):
        raise TypeError(f"result must be what validate returns, got {type(result).__name__}.")
    with replace_atomically(path) as temporary:
        temporary.write_text(_render(result), encoding="utf-8")


def _render(result: ValidationResult) -> str:
    contents, facts = Contents(result), result.facts
    return (
        _environment(result.labels.unit)
        .get_template("page.html")
        .render(
            result=result,
            contents=contents,
            labels=result.labels,
            model=result.model,
            facts=facts,
            kind=type(facts.final).__name__,
            outer_kind=type(result.model.estimator).__name__,
            findings=findings(result),
            cautions=cautions(result),
            compounds=draw_compounds(result),
            simplexes=draw_simplexes(result, facts),
            figures=draw_figures(result, contents),
            is_crowded=len(result.fitted) > MOST_VECTOR_POINTS,
        )
    )


def _environment(unit: str) -> Environment:
    environment = Environment(
        loader=PackageLoader("skmix.report"),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        finalize=partial(_keep_with_unit, unit),
    )
    for write in (numbers.number, numbers.score, numbers.share, numbers.exact):
        environment.filters[write.__name__] = write
    environment.filters |= {
        "counted": counted,
        "settings": settings,
        "some_of": some_of,
        "whole": "{:,.0f}".format,
        "split_name": lambda split: split.replace("_", "-").capitalize(),
    }
    environment.globals |= {
        "SPLITS": SPLITS,
        "MODEL": MODEL,
        "FEWEST_FOR_A_FIGURE": FEWEST_FOR_A_FIGURE,
        "FEWEST_FOR_A_COMPARISON": FEWEST_FOR_A_COMPARISON,
    }
    return environment


def _keep_with_unit(unit: str, value: Any) -> Any:
    """Let no line break between a number and its unit."""
    if not isinstance(value, str) or isinstance(value, Markup):
        return value
    return re.sub(rf"(?<=\d) (?=%|{re.escape(unit or '%')}(?!\w))", "\N{NO-BREAK SPACE}", value)
