"""Put the page together."""

import re
from os import PathLike
from typing import Any

from jinja2 import Environment, PackageLoader, StrictUndefined
from markupsafe import Markup

from skmix._text import counted, some_of
from skmix.domain import SPLITS, unwrap
from skmix.io import replace_atomically
from skmix.report import _numbers
from skmix.report._contents import Contents
from skmix.report._figures import draw_figures
from skmix.report._structures import draw_compounds
from skmix.report._verdict import cautions, findings
from skmix.validation import MODEL, ValidationResult


def write_report(result: ValidationResult, path: str | PathLike[str]) -> None:
    """Write a validation as one HTML page that needs no other file, no script and no network.

    The page opens with the `verdict`, and follows the five OECD principles of QSAR validation.
    An earlier file at `path` is replaced only once the new one is whole.

    Parameters
    ----------
    result : ValidationResult
        What `validate` returns. Its `labels` give the unit, and the names of compounds and rows.
    path : str or path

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
    contents = Contents(result)
    return (
        _environment()
        .get_template("page.html")
        .render(
            result=result,
            contents=contents,
            labels=result.labels,
            model=result.model,
            kind=type(unwrap(result.model.estimator_)[1]).__name__,
            findings=findings(result),
            cautions=cautions(result),
            compounds=draw_compounds(result),
            figures=draw_figures(result, contents),
        )
    )


def _environment() -> Environment:
    environment = Environment(
        loader=PackageLoader("skmix.report"),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        finalize=_keep_percentages_whole,
    )
    for write in (_numbers.number, _numbers.score, _numbers.share, _numbers.exact):
        environment.filters[write.__name__] = write
    environment.filters |= {
        "counted": counted,
        "some_of": some_of,
        "whole": "{:,.0f}".format,
        "split_name": lambda split: split.replace("_", "-").capitalize(),
    }
    environment.globals |= {"SPLITS": SPLITS, "MODEL": MODEL}
    return environment


def _keep_percentages_whole(value: Any) -> Any:
    is_text = isinstance(value, str) and not isinstance(value, Markup)
    return re.sub(r"(?<=\d) %", "\N{NO-BREAK SPACE}%", value) if is_text else value
