"""Stop for a column that is not used, and may change what a row means.

A column passes only if it is known to be harmless, or restates what was read. The checks before the
last serve to say what it seems to be.
"""

import re
from collections.abc import Callable, Iterator

import numpy as np
import pandas as pd

from skmix._utils.errors import InputError
from skmix._utils.text import some_of
from skmix._utils.units import split_unit
from skmix._utils.wording import Message, Option
from skmix.handbook import is_formula, is_substance, kind_of, known_compounds
from skmix.io._reader.columns.column import BOUNDS, Column
from skmix.io._reader.headers.amounts import as_compound, mentions_amount
from skmix.io._reader.headers.words import (
    COMPONENT,
    WORDS,
    as_identifier,
    as_setting,
    has_word,
    is_note,
    is_result,
    is_variable,
    may_be_a_name,
    only_describes,
    role_word,
    slot_and_stem,
    stated_kind,
    tokens,
)
from skmix.io._reader.layout.assign import ABOUT_A_COLUMN
from skmix.io._reader.layout.measured import holds_units
from skmix.io._reader.unused.reading import Reading
from skmix.io._reader.unused.twins import differ_glaringly, explains
from skmix.io._reader.unused.unknown import is_of_a_slot, may_set_the_target
from skmix.mixtures import Target

_INGREDIENT_WORDS = COMPONENT - {"structure", "sub"} | WORDS["ingredient"]
_CONCENTRATION = re.compile(r"c\d?|m|(?i:conc\w*|loading|dos(e|age))([ _/(\[].*)?")
_SAMPLE = 20
_AGREEMENT = 0.9  # the share of rows on which a column must restate another
_RESTATED_WITHIN = 0.02
_CLEAR_LABELS = 10  # this many labels, each on several rows, cannot follow a column by chance


def refuse_lost_columns(reading: Reading) -> None:
    """Raise one message, with a line for each kind of column that must be assigned or ignored."""
    _refuse_unpaired_products(reading)
    setting = "seems to be a temperature or pressure"
    if reading.request.for_model:
        setting = "is a condition that the model was trained without"
    checks: dict[Callable[[Column, Reading], bool], tuple[str, tuple[str, ...]]] = {
        _holds_amounts: ("seems to hold the amount of another component", ("amount", "condition")),
        _holds_setting: (setting, ("condition",)),
        _holds_compounds: ("seems to name another component", ("slot", "solute", "condition")),
        _qualifies_another: ("seems to say how another column is to be read", ("owner",)),
        _explains_target: (
            "explains why rows that are otherwise identical have different targets",
            ("condition",),
        ),
        _is_unknown: ("may change what a row means", ("condition", "target", "ingredient")),
    }
    lines: list[Message] = []
    unused = reading.unassigned
    for check, (finding, remedies) in checks.items():
        if found := [column for column in unused if check(column, reading)]:
            unused = [column for column in unused if column not in found]
            advice = _advice(remedies, found[:_SAMPLE], reading)
            lines.append(("\n", f"{some_of(found)} {finding}. ", *advice, "."))
    lines += _lost_solutes(reading)
    if lines:
        raise InputError(*[part for line in lines for part in line][1:])


def _refuse_unpaired_products(reading: Reading) -> None:
    """Offer to read "Oil" as the product whose amount is in "Oil wt%", if all come in pairs."""
    layout = reading.roles.layout
    unused = {column.header.lower(): column.label for column in reading.unassigned}
    products = [unused.get(as_compound(column.header)[0].lower()) for column in layout.fractions]
    if layout.name == "wide" and products and all(products):
        raise InputError(
            f"The ingredients seem to be named under {some_of(map(repr, products))}. Pair them "
            "with their amounts (",
            *(Option("components", tuple(products)), " "),
            *(Option("fractions", tuple(column.label for column in layout.fractions)), ")."),
        )


def _advice(remedies: tuple[str, ...], found: list[Column], reading: Reading) -> Message:
    """Offer those of the `remedies` that this user has, and last to leave the columns out."""
    request, labels = reading.request, tuple(column.label for column in found)
    is_wide = reading.roles.layout.name == "wide"
    by_name = request.accepting(as_compound(column.header)[0] for column in found)
    accept = ("accept it as an ingredient (", by_name, ")")
    slot = (
        "give each component a numbered column of compounds and one of amounts with its unit, or "
        "name them (",
        *(Option("components"), ", ", Option("fractions"), ")"),
    )
    ways: dict[str, Message] = {
        "amount": accept if is_wide else slot,
        "slot": slot,
        "ingredient": accept if is_wide and all(map(_may_be_dosed, found)) else (),
        "owner": ("head it like 'FP unit', or give each kind of row a file of its own",),
        "solute": ("make it a solute (", Option("solutes"), ")"),
        "condition": ("make it a condition (", Option("conditions", labels), ")"),
        "target": () if reading.measured else ("make it the target (", Option("target"), ")"),
    }
    position = reading.table.columns.index
    targets = list(map(position, reading.roles.targets.values()))
    if "condition" in remedies and targets and position(found[-1]) >= min(targets) - 1:
        # Results stand together, and one that is made a condition would leak into the model.
        remedies = ("result", *remedies)
        ways["result"] = ("if it is a result, add it as a target (", Option("target"), "); else")
    if request.for_model:
        ways |= {"condition": ("train the model with it",), "solute": (), "target": ()}
    offered = [
        way
        for way in filter(None, map(ways.get, remedies))
        if not any(isinstance(part, Option) and part.name in request.lacking for part in way)
    ]
    has_remedy = any(way is not ways.get("result") for way in offered)
    start = "or leave it out (" if has_remedy else "if it does not matter, leave it out ("
    first, *rest = (
        *(part for way in offered for part in (*way, " " if way is ways.get("result") else ", ")),
        start,
    )
    return str(first)[0].upper() + str(first)[1:], *rest, Option("ignore", labels), ")"


def _may_be_dosed(column: Column) -> bool:
    return column.holds_numbers and not re.search(r"[)\]]$", column.header)


def _is_unknown(column: Column, reading: Reading) -> bool:
    """What is the same in all training rows does no harm there. The record keeps its value."""
    if column.constant is not None and not reading.request.for_model:
        return False
    lacks_target = not reading.measured and not reading.request.for_model
    if lacks_target and re.fullmatch("[ky]", split_unit(column.header)[0], re.IGNORECASE):
        return False  # the usual symbols of a target
    is_label = not column.holds_numbers and _labels_a_used_column(column, reading)
    return may_set_the_target(column, reading) and (is_variable(column.header) or not is_label)


def _holds_amounts(column: Column, reading: Reading) -> bool:
    layout, header, is_open = reading.roles.layout, column.header, reading.amounts.is_open_ended
    subject, amount = mentions_amount(header)
    if not any(re.search("[1-9]", cell) for cell in column.sample):
        return False
    if not amount and not _CONCENTRATION.fullmatch(header):
        # A bare name over numbers says as much as "toluene (wt%)".
        if not (is_open and column.holds_numbers and may_be_a_name(header)):
            return False
        has_ingredient_word = bool(_INGREDIENT_WORDS & set(tokens(header)))
        # An ingredient is absent from some mixtures, and a result such as "Gloss" is never 0.
        is_measured = WORDS["other_result"].issuperset(tokens(header))
        is_measured &= bool((reading.table.numbers(column).values != 0).all())
        is_in_wide = layout.name == "wide" and not is_measured
        return is_in_wide or has_ingredient_word or _is_substance(header, reading)
    if amount and amount.slot is not None:
        return amount.slot not in {slot_and_stem(c.header)[0] for c in layout.components}
    if only_describes(subject) or _restates_an_amount(column, reading):
        return False
    if not amount or _INGREDIENT_WORDS & set(tokens(header)) - {"component", "ingredient"}:
        return True
    if subject and _is_substance(subject, reading):
        return True
    is_weighed = bool(amount.unit) and not amount.is_concentration
    if not subject and (layout.name == "long" or is_weighed):  # another basis, or the batch's size
        return False
    is_share = amount.scale in ("percent", "fraction") and amount.basis
    if not is_share and (is_result(header) or is_note(header) or is_variable(header)):
        return False
    # Beside amounts that make a whole, a weight is the batch's, and a pure compound has properties.
    are_pure = len(reading.composition.codes) <= len(reading.mixtures)
    return is_open or not (is_weighed or (are_pure and not amount.is_concentration))


def _is_substance(text: str, reading: Reading) -> bool:
    if not re.search(r"[^\W\d_]{3}", text):
        return is_formula(text) and len(text) > 2
    return is_substance(text, reading.request.name_table)


def _restates_an_amount(column: Column, reading: Reading) -> bool:
    """Whether each row's number is the mole or mass fraction, or the molality, of a component."""
    parts, n = reading.composition, len(reading.mixtures)
    rows, stated = (
        parts.mixtures,
        reading.table.numbers(column).values[reading.mixtures.first_lines],
    )
    moles, grams = (np.bincount(rows, each, n)[rows] for each in (parts.moles, parts.grams))
    is_given = np.nan_to_num(stated) > 0
    with np.errstate(divide="ignore", invalid="ignore"):
        shares = (parts.moles / moles, parts.grams / grams)
        molalities = 1000 * parts.moles / (grams - parts.grams)
    for known in (*shares, *(100 * share for share in shares), molalities):
        agrees = np.bincount(rows, np.isclose(known, stated[rows], rtol=_RESTATED_WITHIN), n) > 0
        if len(np.unique(stated[is_given])) > 2 and agrees[is_given].mean() >= _AGREEMENT:
            return True
    return False


def _holds_setting(column: Column, reading: Reading) -> bool:
    setting = as_setting(column.header)
    if not setting or not any(re.search(r"\d", text) for text in column.sample):
        return False
    if setting.certainty == "doubtful" and is_of_a_slot(column, reading):
        return False
    values = pd.Series(reading.table.numbers(column).values)
    for other in reading.roles.numeric_columns:
        known = pd.Series(reading.table.numbers(other).values)
        if min(values.nunique(), known.nunique()) > 2 and values.corr(known) > 1 - 1e-5:
            return False  # the same column in another unit
    return True


def _holds_compounds(column: Column, reading: Reading) -> bool:
    header, layout = column.header, reading.roles.layout
    is_announced = bool(_INGREDIENT_WORDS & set(tokens(header)) or stated_kind(header))
    if column.holds_numbers or is_note(header) or _labels_a_used_column(column, reading):
        return False
    if role := as_identifier(header):
        used = [(as_identifier(c.header), c) for c in layout.components]
        words = {"", *(role_word(c.header) for _, c in used)}
        is_same_slot = any(other and other.slot == role.slot for other, _ in used)
        if is_same_slot and (role.slot is not None or role_word(header) in words):
            return False
    lines = np.unique(column.codes, return_index=True)[1]
    lines = lines[column.is_filled[lines]][:_SAMPLE]
    texts, names = column.text_on(lines).tolist(), reading.request.name_table
    kind = kind_of(texts, names) or ("smiles" if "smiles" in reading.ingredients.kinds else "name")
    if kind == "smiles" and "smiles" not in reading.ingredients.kinds and not is_announced:
        return False  # initials such as "CB"
    found = known_compounds(texts, kind, names)
    ids, codes = [*reading.ingredients.ids, ""], reading.ingredients.codes
    is_new = [
        found[text].smiles not in {ids[code] for code in codes[line]}
        for text, line in zip(texts, lines, strict=True)
        if text in found
    ]
    if 2 * len(is_new) > len(texts):
        return 2 * sum(is_new) > len(is_new)
    if (is_new and not any(is_new)) or has_word(header, "classifying"):
        return False
    # To the handbook, a remark such as "4.8 vol%" names a solution.
    named = [text for text in texts if text in found or not re.search(r"^\d|%", text)]
    return is_announced or 2 * sum(_is_substance(text, reading) for text in named) > len(texts)


def _labels_a_used_column(column: Column, reading: Reading) -> bool:
    n_labels, layout = len(column.texts), reading.roles.layout
    if n_labels < _CLEAR_LABELS or 2 * n_labels > len(column.codes):
        return False
    return any(
        _AGREEMENT * len(pd.unique(used.codes * n_labels + column.codes)) <= len(used.texts)
        for used in (*layout.components, *layout.solute_columns)
    )


def _qualifies_another(column: Column, reading: Reading) -> bool:
    cells = {cell.lower() for cell in column.sample}
    words = {*ABOUT_A_COLUMN, "property", "endpoint"}.intersection(tokens(column.header))
    is_flag = bool(words - {"unit", "units", "basis", "property", "endpoint"})
    if is_flag and cells - {"=", "0", "false", "no"} and len(cells) + column.is_blank.any() > 1:
        return True
    kinds = {Target.from_header(cell).kind for cell in column.sample[:_SAMPLE]}
    names_properties = not is_note(column.header) and (
        cells == {"lower", "upper"} or "other" not in kinds
    )
    is_about_another = (
        (words and not column.holds_numbers) or holds_units(column) or names_properties
    )
    return bool(cells & BOUNDS.keys()) or bool(is_about_another and len(cells) > 1)


def _explains_target(column: Column, reading: Reading) -> bool:
    header, first = column.header, reading.mixtures.first_lines
    is_exempt = is_note(header) or (column.holds_numbers and is_result(header))
    if not reading.measured or (is_exempt and not is_variable(header)):
        return False
    values = (reading.table.numbers(column).values if column.holds_numbers else column.codes)[first]
    is_row_number = column.holds_numbers and len(values) > 2 and (np.diff(values) == 1).all()
    return not is_row_number and any(explains(values, reading.twins, y) for y in reading.ys)


def _lost_solutes(reading: Reading) -> Iterator[Message]:
    """Find compounds with the amount 0 on which the target depends, as at infinite dilution."""
    if reading.request.for_model:
        return
    can_name = "solutes" not in reading.request.lacking
    for slot, is_absent in zip(
        reading.roles.layout.slots, reading.amounts.is_absent.T, strict=False
    ):
        is_common = 2 * np.count_nonzero(is_absent) > len(reading.mixtures)
        if not is_common or not isinstance(column := slot.compounds, Column):
            continue
        absent = np.where(is_absent, column.codes, -1)
        codes = pd.Series(absent).groupby(reading.mixtures.of_line).max().to_numpy()
        is_never_there = is_absent.all() and len(column.sample) + bool(reading.measured) > 1
        ys = (np.where(codes >= 0, y, np.nan) for y in reading.ys)
        if is_never_there or any(differ_glaringly(codes, reading.twins, y) for y in ys):
            solute = "Make it a solute (", Option("solutes", (column.label,)), "), or blank"
            yield (
                "\n",
                f"{column} names compounds whose amount is 0, yet the target seems to depend on "
                "them. ",
                *(solute if can_name else ("Blank",)),
                " those cells.",
            )
