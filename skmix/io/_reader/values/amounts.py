"""The amounts in the slots of a table, checked, and as shares of their mixtures."""

from functools import reduce
from typing import NamedTuple

import numpy as np
import pandas as pd

from skmix._utils.errors import InputError
from skmix._utils.text import some_of
from skmix._utils.types import Array, Indices, Mask
from skmix._utils.wording import Message, Option
from skmix.io._reader.columns.column import DASHES, NO_VALUE, Column
from skmix.io._reader.columns.table import Table
from skmix.io._reader.faults import Fault, faults_of, faults_where, faulty_lines, only_on
from skmix.io._reader.headers.amounts import is_balance
from skmix.io._reader.layout.roles import Layout, Roles, Slot
from skmix.io._reader.request import Request
from skmix.io._reader.values.basis import MEASURES, MOLALITY, Measure, find_measures, find_scale
from skmix.io._reader.values.mixtures import Mixtures
from skmix.mixtures import FRACTION_TOLERANCE, MAX_SLOTS

_ROUNDING = 1e-9
_SINGLE_PRECISION = 1e-6  # a total this near to the whole needs no explaining
_FINEST_SHARE = 1e-4  # an analysis is no finer than this, however many digits were computed from it


class Amounts(NamedTuple):
    """Arrays of lines × slots, and `bases`, each mixture's position in MEASURES.

    `shares` is in mol per kg of the other components where `is_molal`. `is_absent` marks compounds
    that are named and have no amount. If it `is_open_ended`, no total shows a missing component.
    `basis` is None if each row states its own.
    """

    shares: Array
    is_molal: Mask
    is_absent: Mask
    is_open_ended: bool
    bases: Indices
    basis: str | None
    scale: str | None
    faults: list[Fault]


class _Cells(NamedTuple):
    """One slot's lines. A number is `bare` if only the rest of the file tells its scale."""

    is_named: Mask
    bare: Array
    fractions: Array
    parts: Array
    molalities: Array
    is_blank: Mask
    takes_rest: Mask
    says_rest: bool
    faults: list[Fault]


def read_amounts(table: Table, roles: Roles, mixtures: Mixtures, request: Request) -> Amounts:
    layout, of_line = roles.layout, mixtures.of_line
    measures, basis = find_measures(roles, request)
    slots = [
        _read_slot(table, layout, mixtures, slot, measure)
        for slot, measure in zip(layout.all_slots, measures, strict=True)
    ]
    faults = [fault for cells in slots for fault in cells.faults]
    is_molal = _matrix([cells.molalities > 0 for cells in slots])
    is_named = _matrix([cells.is_named for cells in slots])
    # A lone compound needs no amount.
    is_alone = (mixtures.total((is_named & ~is_molal).sum(axis=1)) == 1)[of_line]
    takes_rest = _matrix([cells.takes_rest | (cells.is_blank & is_alone) for cells in slots])
    for slot, cells in zip(layout.all_slots, slots, strict=True):
        cause = f"there is no amount for the compound in {slot.compounds}"
        faults += faults_where(cells.is_blank & ~is_alone, slot.amounts, cause)
    n_rest = mixtures.total(takes_rest.sum(axis=1))
    faults += faults_where((n_rest > 1)[of_line], None, "only one component can take the remainder")

    bare = mixtures.total(reduce(np.add, (cells.bare for cells in slots)))
    known = mixtures.total(reduce(np.add, (cells.fractions for cells in slots)))
    telling = (bare > 0) & (known < 1 - _ROUNDING)
    telling[of_line[faulty_lines(faults, len(table))]] = False
    is_spelt_out = any(cells.says_rest for cells in slots) or bool(layout.balance)
    scale = find_scale(
        layout,
        request,
        bare[telling] / (1 - known[telling]),
        n_rest[telling] > 0,
        is_spelt_out=is_spelt_out and not table.hides_percent,
    )
    if scale == "parts" and len(slots) > 1 and (n_rest > 0).all() and bare.any():
        raise InputError(
            f"Parts or ratios, as in {some_of(layout.fractions)}, leave no remainder. Give every "
            "component a column of amounts, or say that they are fractions or percentages (",
            *(Option("amounts"), ")."),
        )
    whole = 1 if scale == "fraction" else 100
    shares = _matrix([(c.bare + c.parts) / whole + c.fractions for c in slots])
    shares *= is_named
    weighed = mixtures.total(reduce(np.add, (cells.parts for cells in slots))) > 0
    are_parts = weighed | (scale == "parts")
    is_mixed = (weighed & (known + bare > 0)) | (are_parts & (n_rest > 0) & (bare + weighed > 0))
    cause = "parts or weighed amounts cannot stand beside percentages or a remainder"
    faults += faults_where(is_mixed[of_line], None, cause)
    left = 1 - mixtures.total(shares.sum(axis=1))
    if takes_rest.any():
        shares += takes_rest * np.where(left > _ROUNDING, left, 0)[of_line, None]

    bases, mixed = _bases(mixtures, measures, (shares > 0) & ~takes_rest, basis)
    sound = ~mixtures.any(faulty_lines(faults := faults + mixed, len(table)))
    faults += _total_faults(table, layout, mixtures, shares, sound, are_parts, whole)
    if is_molal.any():
        shares += _matrix([cells.molalities for cells in slots])
    counts = mixtures.total(np.count_nonzero(shares, axis=1))
    cause = f"the mixture is over the limit of {MAX_SLOTS:,} components"
    faults += faults_where((counts > MAX_SLOTS)[of_line], None, cause)
    is_absent = is_named & (shares == 0) & ~faulty_lines(faults, len(table))[:, None]
    is_open_ended = bool(n_rest.any() or are_parts.any())
    return Amounts(shares, is_molal, is_absent, is_open_ended, bases, basis, scale, faults)


def _matrix(columns: list[np.ndarray]) -> np.ndarray:
    return np.array(columns).T


def _read_slot(
    table: Table, layout: Layout, mixtures: Mixtures, slot: Slot, measure: Measure
) -> _Cells:
    never, zeros = np.zeros(len(table), dtype=bool), np.zeros(len(table))
    if isinstance(slot.compounds, Column):
        is_named = slot.compounds.is_filled | (slot.aliases.is_filled if slot.aliases else never)
    elif slot.amounts:
        is_named = ~never
    else:
        is_named = np.isin(np.arange(len(table)), mixtures.first_lines)
    column = slot.amounts
    is_last = layout.name == "slots" and slot is layout.all_slots[-1]
    if column is None or (is_last and column.is_blank.all()):
        return _Cells(is_named, zeros, zeros, zeros, zeros, never, is_named, False, [])

    numbers = table.numbers(column)
    is_missing = np.isnan(exact := numbers.exact)
    takes_rest = column.where(is_balance, is_missing)
    is_blank = column.is_one_of(DASHES, is_missing & is_named)
    is_text = is_missing & ~(
        is_blank | takes_rest | column.is_one_of(NO_VALUE, is_missing & ~is_named)
    )
    values = np.where(exact > 0, exact, 0.0)
    faults = [
        *column.number_faults(numbers, is_text),
        *faults_where(exact < -_ROUNDING, column, "an amount cannot be negative"),
        *only_on(values > 0, measure.faults),
        *faults_where(
            ~is_named & ((values > 0) | takes_rest),
            slot.compounds,
            f"there is no compound for the amount in {column}",
        ),
    ]
    if isinstance(slot.compounds, str):
        is_named, is_blank = (values > 0) | takes_rest, never
    is_molal, sized = measure.basis == MOLALITY, values * measure.size
    has_sign = numbers.has_percent_sign
    whole = np.where(has_sign, 100, measure.whole) if has_sign.any() else measure.whole

    def only(amounts: Array, marked: Mask) -> Array:
        return amounts * marked if marked.any() else zeros

    return _Cells(
        is_named=is_named,
        bare=only(sized, np.isnan(whole) & ~is_molal),
        fractions=only(
            values / np.where(np.isnan(whole), 1, whole), np.isfinite(whole) & ~is_molal
        ),
        parts=only(sized, np.isinf(whole) & ~is_molal),
        molalities=only(sized, is_molal),
        is_blank=is_blank,
        takes_rest=takes_rest & is_named,
        says_rest=bool(takes_rest.any()),
        faults=faults,
    )


def _bases(
    mixtures: Mixtures, measures: list[Measure], is_given: Mask, basis: str | None
) -> tuple[Indices, list[Fault]]:
    if basis:
        return np.full(len(mixtures), MEASURES.index(basis)), []
    stated = _matrix([np.broadcast_to(measure.basis, len(is_given)) for measure in measures])
    lines, slots = np.nonzero(is_given)
    groups = pd.Series(stated[lines, slots]).groupby(mixtures.of_line[lines])
    # One solvent needs no basis, and a molality refers to its mass.
    low, high = (
        ends.reindex(range(len(mixtures)), fill_value=MEASURES.index("mass")).to_numpy()
        for ends in (groups.min(), groups.max())
    )
    return np.maximum(low, 0), [
        *faults_where((low < 0)[mixtures.of_line], None, "the row does not state its basis"),
        *faults_where(
            ((low >= 0) & (low != high))[mixtures.of_line],
            None,
            "the amounts are on different bases; convert them to one",
        ),
    ]


def _total_faults(
    table: Table,
    layout: Layout,
    mixtures: Mixtures,
    shares: Array,
    sound: Mask,
    are_parts: Mask,
    whole: int,
) -> list[Fault]:
    of_line, totals = mixtures.of_line, mixtures.total(shares.sum(axis=1))
    gaps = np.abs(totals - 1)
    wrong = sound & ~are_parts & (totals > 0) & (gaps > _SINGLE_PRECISION)
    if (near := wrong & (gaps <= FRACTION_TOLERANCE + _ROUNDING)).any():
        wrong &= ~(gaps < _rounding(table, layout, mixtures, shares, near) - _ROUNDING)
    advice = _advice(layout, whole, is_common=2 * wrong.sum() >= len(wrong))

    def cause(total: str) -> Message:
        return f"the amounts add up to {total}, not {whole}; ", *advice

    distinct, codes = np.unique(totals[of_line[wrong[of_line]]], return_inverse=True)
    found = np.array([f"{total * whole:.6g}" for total in distinct], dtype=object)[codes]
    return [
        *faults_where((sound & (totals == 0))[of_line], None, "there is no component"),
        *faults_of("total", wrong[of_line], None, found, cause),
    ]


def _rounding(table: Table, layout: Layout, mixtures: Mixtures, shares: Array, near: Mask) -> Array:
    """Return how far rounding can have moved the total of each of the `near` mixtures.

    Each number may be off by half a unit of its last digit. Spreadsheets drop trailing zeros, so
    0.3 beside 0.69 counts as 0.30: each is taken to have as many decimals as the most precise
    number of its mixture, or as many significant digits, whichever is coarser.
    """
    entries = []
    for slot, share in zip(layout.slots, shares.T, strict=False):
        if slot.amounts and (lines := near[mixtures.of_line] & (share > 0)).any():
            decimals, digits = slot.amounts.typed_digits(lines)
            typed = table.numbers(slot.amounts).values[lines]
            entry = {"mixture": mixtures.of_line[lines], "share": share[lines], "typed": typed}
            entries.append(pd.DataFrame(entry | {"decimals": decimals, "digits": digits}))
    cells = pd.concat(entries).dropna()
    most = cells.groupby("mixture")[["decimals", "digits"]].transform("max")
    leading = np.floor(np.log10(cells["typed"]))
    last_digit = 10.0 ** np.maximum(-most["decimals"], leading + 1 - most["digits"])
    slack = np.maximum(last_digit / 2 * cells["share"] / cells["typed"], _FINEST_SHARE)
    return np.bincount(cells["mixture"], slack, len(mixtures)).astype(np.float64)


def _advice(layout: Layout, whole: int, *, is_common: bool) -> Message:
    if is_common and len(layout.all_slots) == 1 and not layout.mixture_id:
        return "if a mixture takes several rows, name its id's column (", Option("mixture_id"), ")"
    if len(layout.fractions) < len(layout.all_slots) and is_common and whole == 1:
        return "if they are percentages, say so (", Option("amounts", "percent"), ")"
    if layout.balance and not is_common:
        return (f"nothing is left for {layout.balance!r}, so look for a mistyped amount",)
    rest = (", name the one that makes up the rest (", Option("balance"), ")") if is_common else ()
    return (
        *("look for a mistyped or missing component", *rest, ", or have them rescaled ("),
        *(Option("amounts", "parts"), ")"),
    )
