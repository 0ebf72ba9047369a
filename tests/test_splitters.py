import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_array_equal
from sklearn.linear_model import Ridge
from sklearn.model_selection import cross_val_predict
from sklearn.pipeline import make_pipeline

from skmix import (
    CompoundsOut,
    MixingRuleTransformer,
    MixturesOut,
    PointsOut,
    mixture_groups,
    mixture_train_test_split,
)
from skmix.splitters import SplitError
from tests.support import ALCOHOLS, SOLVENTS, as_frame, blends, heavy_atoms, mixture_rows, rewritten

SPLITTERS = [PointsOut, MixturesOut, CompoundsOut]
tables = mixture_rows(min_rows=12, max_rows=40, max_components=3)
seeds = st.integers(0, 1000)


def folds_or_fewer(splitter, X, **options):
    """The three folds asked for or, if they are refused, those that the error offers."""
    try:
        return list(splitter(3, **options).split(X))
    except SplitError as error:
        offered = error.max_splits
        return list(splitter(offered, **options).split(X)) if offered > 1 else []


def compounds(rows, positions):
    return [frozenset(smiles for smiles, _ in rows[position]) for position in positions]


def as_lists(folds):
    return [(train.tolist(), test.tolist()) for train, test in folds]


@pytest.mark.parametrize("splitter", SPLITTERS)
@given(tables, seeds)
def test_no_fold_is_empty_and_no_row_is_tested_twice(splitter, rows, seed):
    folds = folds_or_fewer(splitter, as_frame(rows), random_state=seed)
    tested = [row for _, test in folds for row in test]
    assert len(tested) == len(set(tested))
    assert all(len(train) and len(test) and not set(train) & set(test) for train, test in folds)


@given(tables, seeds)
def test_points_out_keeps_replicates_together_and_the_mixture_in_training(rows, seed):
    rows = rows + rows[:4]
    for train, test in folds_or_fewer(PointsOut, as_frame(rows), random_state=seed):
        assert not {frozenset(rows[k]) for k in train} & {frozenset(rows[k]) for k in test}
        for mixture in set(compounds(rows, test)) - set(compounds(rows, train)):
            assert len({frozenset(row) for row in rows if set(dict(row)) == mixture}) == 1


@given(tables, seeds)
def test_mixtures_out_never_has_a_mixture_on_both_sides(rows, seed):
    for train, test in folds_or_fewer(MixturesOut, as_frame(rows), random_state=seed):
        assert not set(compounds(rows, train)) & set(compounds(rows, test))


@given(tables, seeds, st.booleans())
def test_compounds_out_tests_only_rows_with_unseen_compounds(rows, seed, all_new):
    for train, test in folds_or_fewer(
        CompoundsOut, as_frame(rows), random_state=seed, all_new=all_new
    ):
        seen = frozenset().union(*compounds(rows, train))
        for mixture in compounds(rows, test):
            assert not mixture & seen if all_new else mixture - seen


@pytest.mark.parametrize("splitter", SPLITTERS)
@given(tables, seeds)
def test_slot_order_spelling_and_groups_give_the_same_folds(splitter, rows, seed):
    X = as_frame(rows)
    folds = as_lists(folds_or_fewer(splitter, X))
    assert as_lists(folds_or_fewer(splitter, rewritten(rows, seed))) == folds
    if len(folds) == 3:
        numbers = np.zeros((len(X), 1))
        assert as_lists(splitter(3).split(numbers, groups=mixture_groups(X))) == folds


@pytest.mark.parametrize("splitter", SPLITTERS)
def test_ordinary_data_is_tested_once_in_balanced_folds(splitter, frame):
    X = blends(SOLVENTS)
    sizes = [len(test) for _, test in splitter().split(frame(X.to_dict("list")))]
    assert sum(sizes) == len(X)
    assert max(sizes) - min(sizes) <= 3
    model = make_pipeline(MixingRuleTransformer(), Ridge())
    assert cross_val_predict(model, X, heavy_atoms(X), cv=splitter()).shape == (len(X),)


@pytest.mark.parametrize("splitter", SPLITTERS)
def test_the_seed_moves_the_folds(splitter):
    first, second = (as_lists(splitter(random_state=s).split(blends(SOLVENTS))) for s in (0, 1))
    assert first != second


def test_water_in_aqueous_data_stays_in_training():
    X = [[smiles, "O", 0.5, 0.5] for smiles in ALCOHOLS] + [["O", None, 1.0, 0.0]]
    folds = list(CompoundsOut(3).split(X))
    assert all(6 in train for train, _ in folds)
    assert sorted(row for _, test in folds for row in test) == list(range(6))


def test_spellings_of_one_mixture_leave_together():
    spellings = [["CCO", "O", 0.2, 0.8], ["O", "OCC", 0.5, 0.5], ["C(C)O", "O", 0.7, 0.3]]
    X = spellings + blends(["O", "CO", "CCCO", "CCCC"]).to_numpy().tolist()
    for splitter in (MixturesOut(4), CompoundsOut(4)):
        assert {len({0, 1, 2} & set(train)) for train, _ in splitter.split(X)} == {0, 3}


@pytest.mark.parametrize(
    ("splitter", "X", "message"),
    [
        (PointsOut(), blends(["C", "O"]), "3 distinct compositions. Use n_splits=3"),
        (MixturesOut(), blends(["C", "O"]), "any folds: the data has 1 distinct mixture"),
        (CompoundsOut(), blends(["C", "O"]), "over half the rows"),
        (CompoundsOut(), blends(ALCOHOLS[:4]), "Use n_splits=4"),
        (MixturesOut(), np.zeros((9, 2)), "groups=mixture_groups"),
    ],
)
def test_a_refusal_says_what_can_be_had(splitter, X, message):
    with pytest.raises(ValueError, match=message):
        list(splitter.split(X))


@pytest.mark.parametrize("strategy", ["points", "mixtures", "compounds"])
def test_one_hold_out_keeps_every_row_and_its_promise(strategy):
    X = blends(SOLVENTS)
    train, test, y_train, y_test = mixture_train_test_split(
        X, X.index, strategy=strategy, test_size=0.2
    )
    assert_array_equal(np.sort([*y_train, *y_test]), X.index)
    assert_array_equal(test.index, y_test)
    assert len(test) == 27
    seen = set(zip(train.smiles_1, train.smiles_2, strict=True))
    for pair in zip(test.smiles_1, test.smiles_2, strict=True):
        assert (pair in seen) == (strategy == "points")
        assert (set(pair) <= set().union(*seen)) == (strategy != "compounds")
