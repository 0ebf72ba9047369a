"""Sheets of trade names, as formulators keep them."""

import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from numpy.testing import assert_allclose

from skmix.io import ReadOptions, read_sheet
from skmix.io._reader.values.spelling import alike
from skmix.mixtures import parse_mixtures

ASKED = {"target": "Stable", "structureless": True, "balance": "Water", "basis": "mass"}


def read(source, **options):
    return read_sheet(source, ReadOptions(**ASKED | options))


def in_slots(*names):
    stable = [k % 2 == 0 for k in range(len(names))]
    return pd.DataFrame({"Ingredient 1": names, "wt% 1": 10, "Stable": stable})


def wide(**more):
    return pd.DataFrame({"Dehyton MC": [5, 0], "Arlypon F": [1, 2], "Stable": [1, 0]} | more)


@pytest.mark.parametrize(
    ("right", "slip"),
    [
        *(("Dehyton MC", s) for s in ("Dehytno MC", "Dehyton-MC", "DehytonMC", "Dehyton CM")),
        *(("Dehyton MC", s) for s in ("Deyton MC", "Dehytton MC", "Dehiton mc", "Dehyton® MC")),
        *(("PEG 400", s) for s in ("PEG400", "PEG 4OO", "PGE 400")),
        *(("Talc", "Tlac"), ("glycerol", "glycerl"), ("Fly Ash", "Flyash"), ("Cement", "Cements")),
    ],
)
def test_a_rare_misspelling_is_refused_with_its_row(right, slip):
    with pytest.raises(ValueError, match=f"Row 3: '{slip}' looks like a misspelling of '{right}'"):
        read(in_slots(right, right, right, slip))


def test_a_misspelling_of_the_balance_is_refused():
    with pytest.raises(ValueError, match="'Watre' looks like a misspelling of 'Water'"):
        read(in_slots("Dehyton MC", "Watre"))


@pytest.mark.parametrize(
    "names",
    [
        *(("Dehyton MC", "Dehyton ML"), ("PEG 400", "PEG 600"), ("PEG 400", "PEG 4000")),
        *(("SLS", "SLES"), ("HPMC", "HPC"), ("Resin A", "Resin B"), ("ResinA", "ResinB")),
        *(("Methyl cellulose", "Ethyl cellulose"), ("Arlypon", "Arlypon F"), ("S1", "S2")),
        *(("Cetyl wax", "Octyl wax"), ("Slag type II", "Slag type III"), ("Oil 1.5", "Oil 15")),
    ],
)
def test_products_that_differ_by_a_character_stay_apart(names):
    sheet = read(in_slots(*[names[0]] * 3, names[1]))
    assert len(parse_mixtures(sheet.X).compounds) == 3
    assert "alike" not in sheet.structureless_note


@settings(max_examples=50, derandomize=True, deadline=None)
@given(st.text("abcdfg", min_size=5, max_size=12), st.integers(0, 4), st.sampled_from(["", "z"]))
def test_any_one_letter_lost_or_changed_in_a_word_is_a_slip(word, k, letter):
    names = f"{word} 20", f"{word[:k]}{letter}{word[k + 1 :]} 20"
    assert names in alike(names)


def test_a_doubted_name_can_be_accepted_as_the_message_says():
    rows = in_slots("Lanette O", "Lanette O", "Lanetta O", "Arlypon F")
    with pytest.raises(ValueError, match=r"structureless=\('all', 'Lanetta O'\)"):
        read(rows)
    sheet = read(rows, structureless=["all", "Lanetta O"])
    assert set(sheet.options.structureless) == {"Lanette O", "Lanetta O", "Arlypon F"}


def test_two_common_spellings_are_kept_apart_and_named():
    sheet = read(in_slots(*["Lanette O"] * 20, *["Lanetta O"] * 5, "Lanette N"))
    assert "apart: 'Lanette O' (20 rows) and 'Lanetta O' (5 rows)" in sheet.warnings[0]
    assert "'Lanette N' (1 row)" in sheet.warnings[0]


def test_a_later_file_may_bring_an_ingredient_but_no_new_spelling():
    sheet = read([wide(), wide().rename(columns={"Dehyton MC": "Dehyton ML"})])
    assert "table 2: Took 1 new ingredient" in sheet.warnings[1]
    assert "'Dehyton ML'" in sheet.warnings[1]
    with pytest.raises(ValueError, match=r"(?s)table 2: .*'Arlypn F' looks like .* 'Arlypon F'"):
        read([wide(), pd.concat([wide()] * 9).rename(columns={"Arlypon F": "Arlypn F"})])


@pytest.mark.parametrize("accepts", [False, True])
def test_on_prediction_a_slip_is_held_against_the_ingredients_of_the_model(accepts):
    options = read(wide()).options.for_prediction(ReadOptions(structureless=accepts))
    new = pd.DataFrame({"Dehytno MC": [4, 0], "arlypon f": [1, 2]})
    sheet = read_sheet(new, options, lenient=True)
    assert sheet.positions.tolist() == [-1, 0]
    assert "'Dehyton MC'" in sheet.problems[0]
    assert_allclose(sorted(sheet.X[["w_1", "w_2"]].iloc[0]), [0.02, 0.98])


@pytest.mark.parametrize("header", ["Panel", "Gloss Plus"])
def test_a_column_that_may_be_a_result_is_not_taken_for_an_ingredient(header):
    with pytest.raises(ValueError, match=f"'{header}' seems to hold the amount"):
        read(wide(**{header: [3, 4]}))
    accepted = read(wide(**{header: [3, 4]}), structureless=["all", header])
    assert header in accepted.options.structureless


def test_results_that_were_not_asked_for_pass_and_an_appended_ingredient_is_read():
    sheet = read(wide(Foam=[3, 4], Gloss=[20, 30], Lanette=[0, 2]))
    assert set(sheet.options.structureless) == {"Dehyton MC", "Arlypon F", "Lanette"}


def test_the_balance_may_have_a_column_in_one_of_the_files():
    table = parse_mixtures(read([wide(), wide(Water=[94, 97.99], Stable=[0, 1])]).X)
    water = table.fractions.toarray()[:, list(table.compounds).index("O")]
    assert_allclose(water, [0.94, 0.98, 0.94, 0.98])


def test_small_percentages_in_a_later_file_do_not_pass_for_fractions():
    dilute = wide(**{"Dehyton MC": [0.5, 0], "Arlypon F": [0.1, 0.2]})
    with pytest.raises(ValueError, match="amounts in table 2 never exceed 1"):
        read([wide(), dilute])


def test_the_levels_of_a_category_are_listed():
    sheet = read(wide(Mixer=["Paddle", "paddle "]), conditions=["Mixer"])
    assert "Read 'Mixer' as categories: Paddle (2)." in sheet.notes


def test_options_that_the_user_lacks_are_not_offered():
    rows = wide(Mixer=["paddle", "rotor"])
    with pytest.raises(ValueError, match=r"means\. If it does not matter, leave it out \(ignore="):
        read_sheet(rows, ReadOptions(**ASKED), lacking=["conditions", "target"])


def test_a_category_is_spelt_as_most_rows_spell_it_and_a_slip_is_named():
    rows = in_slots(*["Talc"] * 4).assign(Mixer=["paddle.", "paddle", "paddle", "padle"])
    sheet = read(rows, conditions=["Mixer"])
    assert sheet.X["Mixer"].tolist() == ["paddle", "paddle", "paddle", "padle"]
    assert "'paddle' and 'padle' are kept apart" in sheet.warnings[-1]


def test_full_width_digits_and_brackets_are_read():
    rows = wide(**{"Dehyton MC": ["５．５", "０"], "Age （day）": [1, 7]})
    sheet = read(rows, conditions=["Age"])
    assert_allclose(sheet.X.loc[0, ["w_1", "w_2", "Age (day)"]].tolist(), [0.01, 0.055, 1])


def test_a_unit_typed_into_the_cells_is_named_as_the_cause():
    with pytest.raises(ValueError, match="'5 g' is not a number"):
        read(wide(**{"Dehyton MC": ["5 g", "2 g"]}))


def test_a_blank_among_zeros_is_told_of():
    rows = wide(**{"Dehyton MC": [None, 0], "Arlypon F": [0, 2]})
    assert "Read a blank as 0 in 'Dehyton MC': row 0." in read(rows).warnings


def test_a_sheet_of_trade_names_in_kilograms_per_cubic_metre(workbook):
    names = ["Cement", "Fly Ash", "Water "]
    headers = [f"{name} (component {k})(kg in a m^3 mixture)" for k, name in enumerate(names, 1)]
    rows = [[300, 0, 200, 28, 40.5], [250, 50, 100, 7, 22.5]]
    path = workbook(Sheet1=[[*headers, "Age (day)", "Strength(MPa, megapascals) "], *rows])
    sheet = read_sheet(path, ReadOptions("Strength", structureless=True, conditions="Age"))
    assert_allclose(sheet.X[["w_1", "w_2", "w_3"]], [[0.6, 0.4, 0], [0.625, 0.125, 0.25]])
    assert (sheet.unit, sheet.X["Age (day)"].tolist()) == ("MPa", [28, 7])


@pytest.mark.parametrize("header", ["octane", "octane (wt%)", "Crystals (wt%)"])
def test_an_ingredient_may_be_called_like_a_result(header):
    other = "Talc (wt%)" if "%" in header else "Talc"
    rows = pd.DataFrame({other: [1, 2], header: [3, 4], "Stable": [1, 0]})
    assert len(parse_mixtures(read(rows).X).compounds) == 3


def test_a_bare_result_word_over_amounts_is_asked_about():
    with pytest.raises(ValueError, match="'Crystals' seems to hold the amount"):
        read(wide(Crystals=[0, 4]))


@pytest.mark.parametrize("header", ["Force (kN)", "Torque (mN m)", "Speed (rpm)"])
def test_a_column_in_a_unit_of_its_own_is_offered_as_a_condition(header):
    with pytest.raises(ValueError, match="may change what a row means") as error:
        read(wide(**{header: [0, 4]}))
    assert f"(conditions=({header!r},)), or leave it out" in str(error.value)


def test_amounts_that_leave_nothing_for_the_balance_are_not_to_be_rescaled():
    rows = pd.concat([wide(), wide(**{"Dehyton MC": [107, 3]})])
    with pytest.raises(ValueError, match="108, not 100; nothing is left for 'Water'"):
        read(rows)


def test_a_column_beside_the_targets_is_first_offered_as_one():
    advice = r"means\. If it is a result, add it as a target \(target=\); else make it a condition"
    with pytest.raises(ValueError, match=advice):
        read(wide(Capping=["none seen", "slight"]))


def test_columns_of_products_beside_their_amounts_get_the_options_that_pair_them():
    sheet = pd.DataFrame(
        {"Oil": ["Cetiol CC", "Dow 200"], "Oil wt%": [10, 20], "Emulsifier": ["Span 60", "Brij 35"]}
        | {"Emulsifier wt%": [2, 3], "Stable": [1, 0]}
    )
    pairs = {"components": ("Oil", "Emulsifier"), "fractions": ("Oil wt%", "Emulsifier wt%")}
    with pytest.raises(ValueError, match="seem to be named under") as refusal:
        read(sheet)
    assert all(f"{name}={value}" in str(refusal.value) for name, value in pairs.items())
    assert_allclose(read(sheet, **pairs).X["w_3"], [0.88, 0.77])


def test_a_sheet_with_a_column_for_each_mixture_is_told_so(csv):
    path = csv("Ingredient,F1,F2\nDehyton MC,5,0\nArlypon F,1,2\nStable (4 weeks),1,0\n")
    with pytest.raises(ValueError, match=r"Row 4 has that label.*transposed"):
        read(path)
