"""Read the request, search, and write the answer."""

import warnings
from argparse import Namespace
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path

import pandas as pd
from python_calamine import CalamineError

from skmix._utils.errors import InputError, MissingCompoundError
from skmix._utils.text import some_of
from skmix._utils.wording import Option
from skmix.cli._console import Console
from skmix.cli._design.goal import Request, read_request
from skmix.cli._design.output import Answer, result_columns
from skmix.cli._design.space import Typed, read_space
from skmix.cli._options.values import InputFile
from skmix.cli._outputs import check_file
from skmix.cli._saved import how_to_add, open_model
from skmix.compounds import folded, has_structure
from skmix.design import NoBlendWarning, design_blends, suggest_experiments
from skmix.io import SavedModel, replace_atomically, write_table

_NOTHING_QUALIFIES = 1
_PICTURES = (".png", ".svg", ".pdf")
_DOTS_PER_INCH = 150
_OF_A_RANKING = ("min_chance", "cautious", "in_domain", "exhaustive")


def run(arguments: Namespace, console: Console) -> int:
    has_model = _find_model(arguments)
    _check_options(arguments, has_model)
    check_file(arguments)
    check_file(arguments, "plot")
    saved = open_model(arguments, console) if has_model else None
    if arguments.measure_next and arguments.out:
        _keep_results(Path(arguments.out), result_columns(arguments, saved))
    typed = read_space(arguments, saved)
    request = read_request(arguments, saved, typed.labels)
    console.names |= {key: label for label, key in typed.ids.items()}
    if arguments.plot and (arguments.measure_next or request.n_objectives != 2):
        raise InputError(
            Option("plot"), " draws a trade-off, which needs two goals, such as --maximize and "
            "--minimize cost.",
        )  # fmt: skip
    blends = _search(arguments, saved, typed, request, console)
    if saved and saved.reading:
        _spell_levels(blends, saved.reading.levels or ())

    answer = Answer(blends, arguments, saved, typed, request)
    if arguments.out:
        write_table(answer.lab_sheet() if arguments.measure_next else blends, arguments.out)
    if arguments.plot and len(blends):
        _draw(blends, arguments.plot, saved)
    _say_what_is_new(typed, saved, console)
    print(answer.as_json() if arguments.json else answer.as_text())
    return _NOTHING_QUALIFIES if blends.empty else 0


def _find_model(arguments: Namespace) -> bool:
    """Tell the model from a compound, and from a target after ``--maximize``."""

    def is_model(word: str) -> bool:
        return word.lower().endswith(".skmix") or Path(word).is_file()

    if is_model(first := arguments.model_file or ""):
        return True
    words = [str(first)] if first else []
    for k, (name, direction) in enumerate(arguments.goal):
        if is_model(name):
            arguments.goal[k], arguments.model_file = ("", direction), InputFile(name)
            arguments.compounds = [*words, *arguments.compounds]
            return True
    if not first:
        raise InputError("Name a model file or, with --measure-next, the ingredients.")
    if arguments.measure_next and (arguments.compounds or arguments.balance or arguments.bounds):
        arguments.model_file, arguments.compounds = None, [*words, *arguments.compounds]
    return arguments.model_file is not None


def _check_options(arguments: Namespace, has_model: bool) -> None:
    if arguments.plot and Path(arguments.plot).suffix.lower() not in _PICTURES:
        raise InputError(Option("plot"), f" must end in one of {', '.join(_PICTURES)}.")
    if arguments.results and has_model:
        raise InputError(Option("results"), " is for a first design. A model knows its targets.")
    if arguments.measure_next and arguments.min_chance is not None:
        raise InputError(Option("min_chance"), " does not go with ", Option("measure_next"), ".")


def _keep_results(path: Path, columns: list[str]) -> None:
    """Let a lab sheet replace only one whose results are still blank."""
    if not (path.exists() and path.stat().st_size):
        return
    with suppress(ValueError, KeyError, CalamineError):
        if path.suffix.lower() == ".xlsx":
            (sheet,) = pd.read_excel(path, None, engine="calamine", na_filter=False).values()
        else:
            sheet = pd.read_csv(path, sep="\t" if path.suffix == ".tsv" else ",", na_filter=False)
        if (sheet[columns] == "").all(axis=None):
            return
    raise InputError(
        f"{path} exists, and may hold results. Choose another ", Option("out"), ", or delete it."
    )


def _search(
    arguments: Namespace, saved: SavedModel | None, typed: Typed, request: Request, console: Console
) -> pd.DataFrame:
    model = saved and saved.model
    try:
        with warnings.catch_warnings(action="ignore", category=NoBlendWarning):  # it is printed
            if arguments.measure_next:
                return suggest_experiments(
                    model,
                    typed.space,
                    **request.options,
                    n=arguments.top,
                    per_mixture=arguments.per_mixture,
                    wording=console.wording,
                )
            return design_blends(
                model,
                typed.space,
                **request.options,
                **{name: getattr(arguments, name) for name in _OF_A_RANKING},
                top=arguments.top,
                per_mixture=arguments.per_mixture or 1,
                wording=console.wording,
            )
    except MissingCompoundError as error:
        models = saved.by_target.values() if saved else ()
        advice = next(filter(None, (how_to_add(own, error.compounds) for own in models)), ())
        raise InputError(*error.parts, *advice) from None


def _spell_levels(blends: pd.DataFrame, levels: Sequence[str]) -> None:
    """Write the levels of categories as the training file does. The model has them folded."""
    spelled = {folded(level): level for level in reversed(levels)}
    for name in blends.attrs["conditions"]:
        if not name.startswith("smiles_"):
            blends[name] = blends[name].map(lambda value: spelled.get(value, value))


def _say_what_is_new(typed: Typed, saved: SavedModel | None, console: Console) -> None:
    known = {*saved.names, *typed.trained} if saved else set()
    new = {label: key for label, key in typed.ids.items() if key not in {label, *known}}
    if structures := [f"{label} = {key}" for label, key in new.items() if has_structure(key)]:
        console.say(f"Understood: {some_of(structures, limit=50, separator='; ')}.")
    if names := [label for label, key in new.items() if not has_structure(key)]:
        console.say(f"New, and without a structure: {some_of(names, limit=50, separator='; ')}.")


def _draw(blends: pd.DataFrame, path: str, saved: SavedModel | None) -> None:
    from matplotlib.figure import Figure

    from skmix.plots import TradeOffDisplay
    from skmix.plots.style import house_style

    assert saved is not None
    names = {}
    if len(targets := list(saved.by_target)) == 1:
        names["prediction"] = targets[0].name or "prediction"
    with house_style(), replace_atomically(path) as temporary:
        figure = Figure(figsize=(6, 4.2), layout="constrained")
        TradeOffDisplay.from_blends(blends, names=names, ax=figure.subplots())
        figure.savefig(temporary, format=Path(path).suffix[1:].lower(), dpi=_DOTS_PER_INCH)
