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
from skmix.explanation import MOST_INGREDIENTS
from skmix.features import rule_formulas
from skmix.io import replace_atomically
from skmix.plots.style import MOST_VECTOR_POINTS
from skmix.report._contents import UNLIKELY, Contents
from skmix.report._drivers import Drivers
from skmix.report._figures import draw_figures
from skmix.report._judges import FEWEST_FOR_A_COMPARISON, FEWEST_FOR_A_FIGURE, judge_of
from skmix.report._measures import chance_measure, measures_of, shown_scores, split_name
from skmix.report._results import Results, listed, shared_notes
from skmix.report._settings import settings
from skmix.report._structures import draw_compounds, draw_simplexes
from skmix.report._verdict import CASES_IN_BRIEF, SAFETY, cautions, findings
from skmix.validation import MODEL, ValidationResult


def write_report(result: Results, path: FilePath) -> None:
    """Write a validation as one HTML page that needs no other file, no script and no network.

    The page opens with the `verdict`, and follows the five OECD principles of QSAR validation.
    Several targets follow one another, after a table of their verdicts. An earlier file at `path`
    is replaced only once the new one is whole.

    Parameters
    ----------
    result : ValidationResult or dict
        What `validate` or `validate_targets` returns. Its `labels` give the unit, and the names of
        compounds and rows.
    path : str or path
        The file to write.

    See Also
    --------
    skmix.report.summary_text : The main findings for a terminal.
    skmix.report.summarise : The same as data.

    Examples
    --------
    >>> from skmix import GAMLRRegressor, validate
    >>> X = [["CO", "O", k / 10, 1 - k / 10] for k in range(1, 10)]
    >>> result = validate(GAMLRRegressor(), X, [3, 5, 5, 7, 8, 8, 10, 12, 12])
    >>> write_report(result, "report.html")  # doctest: +SKIP
    """
    results = listed(result)
    with replace_atomically(path) as temporary:
        temporary.write_text(_render(results), encoding="utf-8")


def _render(results: list[ValidationResult]) -> str:
    environment, is_alone = _environment({own.labels.unit for own in results}), len(results) == 1
    shared = {
        "results": results,
        "is_alone": is_alone,
        "count": {"figure": [], "table": []},
        "compounds": draw_compounds(results),
        "all_compounds": {compound for own in results for compound in own.table.compounds},
        "shared_notes": shared_notes(results),
    }
    studies = [_study(own, "" if is_alone else f"t{k}-") for k, own in enumerate(results, 1)]
    template = environment.get_template("study.html")
    return environment.get_template("page.html").render(
        shared,
        studies=studies,
        parts_of_page=[Markup(template.render(shared | own)) for own in studies],
    )


def _study(result: ValidationResult, prefix: str) -> dict[str, Any]:
    """Gather what one target's part of the page shows. `prefix` keeps its ids apart."""
    contents, facts = Contents(result), result.facts
    return {
        "prefix": prefix,
        "result": result,
        "contents": contents,
        "labels": result.labels,
        "model": result.model,
        "facts": facts,
        "kind": type(facts.final).__name__,
        "outer_kind": type(result.model.estimator).__name__,
        "judge": judge_of(result),
        "measures": measures_of(result),
        "shown_scores": shown_scores(result),
        "chance_measure": chance_measure(result),
        "findings": findings(result),
        "cautions": cautions(result),
        "drivers": Drivers.of(result),
        "simplexes": draw_simplexes(result, facts),
        "figures": draw_figures(result, contents, prefix),
        "is_crowded": len(result.fitted) > MOST_VECTOR_POINTS,
    }


def _environment(units: set[str]) -> Environment:
    known = "|".join(re.escape(unit) for unit in sorted(units | {"%"}) if unit)
    environment = Environment(
        loader=PackageLoader("skmix.report"),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        finalize=partial(_keep_with_unit, re.compile(rf"(?<=\d) (?=(?:{known})(?!\w))")),
    )
    for write in (numbers.number, numbers.score, numbers.share, numbers.exact):
        environment.filters[write.__name__] = write
    environment.filters |= {
        "counted": counted,
        "deserved": lambda value, error: re.sub("^-", "−", numbers.deserved(value, error)),
        "settings": settings,
        "some_of": some_of,
        "whole": "{:,.0f}".format,
        "split_name": lambda split: split_name(split).capitalize(),
    }
    environment.globals |= {
        "SPLITS": SPLITS,
        "MODEL": MODEL,
        "SAFETY": SAFETY,
        "CASES_IN_BRIEF": CASES_IN_BRIEF,
        "rule_formulas": rule_formulas,
        "UNLIKELY": UNLIKELY,
        "MOST_INGREDIENTS": MOST_INGREDIENTS,
        "FEWEST_FOR_A_FIGURE": FEWEST_FOR_A_FIGURE,
        "FEWEST_FOR_A_COMPARISON": FEWEST_FOR_A_COMPARISON,
    }
    return environment


def _keep_with_unit(gap: re.Pattern[str], value: Any) -> Any:
    """Let no line break between a number and its unit."""
    if not isinstance(value, str) or isinstance(value, Markup):
        return value
    return gap.sub("\N{NO-BREAK SPACE}", value)
