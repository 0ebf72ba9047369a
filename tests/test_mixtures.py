import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_allclose, assert_array_equal

import skmix
from skmix.mixtures import MAX_SLOTS, check_target, first_rows, parse_mixtures, row_ids
from tests.support import as_frame, blends, heavy_atoms, mixture_rows, rewritten

BINARY = {"smiles_1": ["CO", "O"], "smiles_2": ["CCO", "CO"], "x_1": [0.3, 0.9], "x_2": [0.7, 0.1]}
FRACTIONS = [[0.7, 0.3, 0.0], [0.0, 0.1, 0.9]]  # CCO, CO, O


def test_a_frame_becomes_sorted_compounds_and_fractions(frame):
    table = parse_mixtures(frame(BINARY))
    assert table.compounds.tolist() == ["CCO", "CO", "O"]
    assert_allclose(table.fractions.toarray(), FRACTIONS)


def test_the_last_fraction_may_be_left_out(frame):
    table = parse_mixtures(frame({name: BINARY[name] for name in ("smiles_1", "smiles_2", "x_1")}))
    assert_allclose(table.fractions.toarray(), FRACTIONS)


@pytest.mark.parametrize(
    ("rows", "conditions"),
    [
        ([["CO", "CCO", 0.3, 0.7]], []),
        ([["CO", "CCO", 0.3]], []),
        ([["CO", "CCO", 0.3, 0.7, 298, 101]], [298, 101]),
        ([["CO", "CCO", None, 0.3, 0.7, None, 298]], [298]),
        ([[None, "CO", "CCO", np.nan, 0.3, 0.7, 298, 101]], [298, 101]),
        (np.array([["CO", "CCO", 0.3, 0.7]]), []),
    ],
)
def test_rows_are_read_by_position(rows, conditions):
    table = parse_mixtures(rows)
    assert_allclose(table.fractions.toarray(), [[0.7, 0.3]])
    assert_array_equal(table.conditions, [conditions])


@pytest.mark.parametrize("empty", [None, np.nan, pd.NA, "", " "])
def test_an_empty_slot_is_no_component(empty):
    X = pd.DataFrame({"smiles_1": [empty, "O"], "smiles_2": ["C", "C"], "x_1": [empty, 0.5]})
    assert parse_mixtures(X).n_components.tolist() == [1, 2]


def test_repeats_in_a_row_are_merged():
    table = parse_mixtures(
        [["CCO", "O", "OCC", 0.2, 0.5, 0.3], ["[HH]", "[H][H]", None, 0.5, 0.5, 0]]
    )
    assert_allclose(table.fractions.toarray(), [[0.5, 0.5, 0], [0, 0, 1]])


def test_a_sum_within_two_hundredths_is_rescaled():
    assert_allclose(parse_mixtures([["C", "O", 0.49, 0.49]]).fractions.toarray(), [[0.5, 0.5]])


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"x_2": [0.7, 0.07]}, r"1 of 2 rows .*row 1, columns 'x_1' \+ 'x_2' = 0.97"),
        ({"x_1": [30.0, 90.0], "x_2": [70.0, 10.0]}, "percentages"),
        ({"x_1": [0.3, -0.1], "x_2": [0.7, 1.1]}, "Row 1, column 'x_1'.*between 0 and 1"),
        ({"x_1": [0.3, np.inf]}, "Row 1, column 'x_1'"),
        ({"x_2": [0.7, None]}, "Row 1, column 'x_2'.*no fraction"),
        ({"x_1": ["0.3", "most"]}, "Row 1, column 'x_1'.*'most'"),
        ({"temperature_K": [298.0, None]}, "Row 1, column 'temperature_K'"),
        ({"temperature_K": ["298", "warm"]}, "Row 1, column 'temperature_K'.*'warm'"),
        ({"row": [1, 2]}, "'row'.*declare it or drop it"),
        ({"x_3": [0.0, 0.0]}, "no column 'smiles_3'"),
    ],
)
def test_a_bad_cell_is_named(frame, change, message):
    with pytest.raises(ValueError, match=message):
        parse_mixtures(frame(BINARY | change))


def test_an_error_gives_the_index_label_too():
    with pytest.raises(ValueError, match=r"Row 1 \(index b\)"):
        parse_mixtures(pd.DataFrame(BINARY | {"smiles_1": ["C", "C1"]}, index=["a", "b"]))


def test_too_many_slots_are_refused():
    with pytest.raises(ValueError, match="limit"):
        parse_mixtures([["C"] * (MAX_SLOTS + 1) + [1 / (MAX_SLOTS + 1)] * (MAX_SLOTS + 1)])


def test_conditions_are_found_by_name_or_declared(frame):
    extra = {"note": ["a", "b"], "blank": [None, None], "pH": [7, 8], "Temperature": [290, 300]}
    table = parse_mixtures(frame(BINARY | extra), conditions=["pH"])
    assert table.condition_names == ("pH", "Temperature")
    assert_array_equal(table.conditions, [[7, 290], [8, 300]])


@pytest.mark.parametrize("text", ["CC O", "", "C1CC"])
def test_every_class_gives_the_same_error(text):
    X = blends().head(5)
    y = heavy_atoms(X)
    X.loc[3, "smiles_2"] = text
    estimators = [
        skmix.MixingRuleTransformer(),
        skmix.SimplexTransformer(),
        skmix.GAMLRRegressor(),
        skmix.MixtureRegressor(),
        skmix.BlendingRuleRegressor("linear"),
        skmix.ApplicabilityDomain(skmix.GAMLRRegressor()),
    ]
    calls = [estimator.fit for estimator in estimators]
    calls += [
        lambda X, y: list(skmix.CompoundsOut(2).split(X)),
        lambda X, y: skmix.mixture_groups(X),
    ]
    messages = set()
    for call in calls:
        with pytest.raises(ValueError, match=f"Row 3, column 'smiles_2'.*'{text}'") as caught:
            call(X, y)
        messages.add(str(caught.value))
    assert len(messages) == 1


def test_a_missing_target_is_named():
    with pytest.raises(ValueError, match="Row 1, target 'lfl'"):
        check_target(pd.Series([1.0, None], name="lfl"), 2)


def test_novelty_is_judged_by_the_set_of_compounds():
    training = parse_mixtures([["C", "CC", 0.5, 0.5], ["CCC", None, 1, 0]])
    rows = [["CC", "C", 0.1, 0.9], ["C", "CCC", 0.5, 0.5], ["C", None, 1, 0], ["C", "O", 0.5, 0.5]]
    expected = ["known_mixture", "new_mixture", "new_mixture", "new_compound"]
    assert parse_mixtures(rows).novelty(training).tolist() == expected


@given(mixture_rows(), st.integers(0, 1000))
def test_slot_order_and_spelling_do_not_reach_the_table(rows, seed):
    plain, other = parse_mixtures(as_frame(rows)), parse_mixtures(rewritten(rows, seed))
    assert_array_equal(plain.compounds, other.compounds)
    assert_array_equal(plain.fractions.toarray(), other.fractions.toarray())


@given(mixture_rows())
def test_ids_pairs_and_frames_agree_with_the_rows(rows):
    table = parse_mixtures(as_frame(rows))
    sets = [frozenset(smiles for smiles, _ in row) for row in rows]
    assert table.mixture_ids.tolist() == [list(dict.fromkeys(sets)).index(s) for s in sets]
    assert len(table.pairs().rows) == sum(len(row) * (len(row) - 1) // 2 for row in rows)
    assert_allclose(parse_mixtures(table.to_frame()).fractions.toarray(), table.fractions.toarray())


@pytest.mark.parametrize(
    ("column", "message"),
    [
        ({"temperature": ["25 °C"]}, "column 'temperature': this is not a number"),
        ({"batch": pd.Categorical([3])}, "declare it or drop it"),
    ],
)
def test_numbers_in_disguise_are_not_ignored_as_text(column, message):
    X = pd.DataFrame({"smiles_1": ["O"], "temperature_unit": ["K"]})
    assert parse_mixtures(X).condition_names == ()
    with pytest.raises(ValueError, match=message):
        parse_mixtures(X.assign(**column))


def test_conditions_may_be_one_name_or_the_columns_of_a_frame():
    X = pd.DataFrame({"smiles_1": ["O"], "pH": [7], "salinity": [0.1]})
    assert parse_mixtures(X, X.columns[1:]).condition_names == ("pH", "salinity")
    assert parse_mixtures(X.iloc[:, :2], "pH").condition_names == ("pH",)


@pytest.mark.parametrize(
    ("n_rows", "largest", "most"), [(40_000, 3, 3), (300, 10**12, 9), (50, 5, 20)]
)
def test_equal_rows_get_one_id_in_order_of_appearance(n_rows, largest, most):
    rng = np.random.default_rng(0)
    values = [-1, 0, largest]
    rows = [
        tuple(values[k] for k in row[: row[0] * most // 2])
        for row in rng.integers(3, size=(n_rows, most)).tolist()
    ]
    numbers = {row: k for k, row in enumerate(dict.fromkeys(rows))}
    ids = row_ids(np.cumsum([0, *map(len, rows)]), np.array([v for row in rows for v in row]))
    assert ids.tolist() == [numbers[row] for row in rows]
    assert first_rows(ids).tolist() == [rows.index(row) for row in numbers]
