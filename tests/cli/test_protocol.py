from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose

from skmix import load_model
from skmix.cli._estimators import Inputs, gamlr
from skmix.cli._options import build_parser
from skmix.cli._protocol import settled
from skmix.manuscript import _files
from skmix.mixtures import parse_mixtures
from tests.support import blends, heavy_atoms

FIT = "fit data.csv --target size --jobs 1 --out out --permutations 2 --ignore big"
QUICK = f"{FIT} --rule fmol_sum --n-features 1"


@pytest.fixture(autouse=True)
def data(skmix):
    X = blends()
    size = heavy_atoms(X) + np.random.default_rng(0).normal(0, 0.02, len(X))
    X.assign(size=size, big=size > 3, lot=range(len(X))).to_csv("data.csv", index=False)


@pytest.fixture
def no_figures(monkeypatch):
    monkeypatch.setattr(_files, "draw_figures", lambda *_, **__: {})


def options_of(words):
    return settled(build_parser().parse_args(["fit", "data.csv", *words.split()]))


def model_of(words):
    return gamlr(Inputs(parse_mixtures(blends()), [], None), options_of(words))


def read(name):
    return pd.read_csv(f"out/manuscript/{name}.csv")


@pytest.mark.usefixtures("no_figures")
@pytest.mark.parametrize(
    ("protocol", "n_rules"), [("pan --families estate,shape", 12), ("shen", 0)]
)
def test_a_protocol_exports_the_equation_of_the_saved_model(shell, protocol, n_rules):
    run = shell(f"{FIT} --protocol {protocol} --n-features 2")
    assert run.status == 0, run.err
    coefficients, rows = read("equation").set_index("term")["coefficient"], read("descriptors")
    by_hand = rows.assign(intercept=1)[coefficients.index] @ coefficients
    assert_allclose(by_hand, rows["predicted"])
    assert_allclose(by_hand, load_model("out/model.skmix").predict(blends()))
    columns = ["row", "set"]
    pd.testing.assert_frame_equal(rows[columns], pd.read_csv("out/predictions.csv")[columns])
    assert set(rows["set"]) == {"training", "test"}
    assert read("compounds")["held_out"].any() == (protocol == "shen")
    assert not n_rules or len(read("rules")) == n_rules


def test_pan_filters_the_compounds_descriptors_and_not_the_mixtures():
    model = model_of("--protocol pan --max-correlation 0.8")
    descriptors, redundancy = model.featurizer[0].descriptors[0]
    assert {"rdkit_2d", "burden", "morse"} <= set(descriptors.families)
    assert (redundancy.max_correlation, model.max_correlation) == (0.8, 1)
    assert model.n_features_to_select == 6


@pytest.mark.parametrize(
    ("words", "expected"),
    [
        ("--protocol pan", {"hold_out": "points", "n_permutations": 100, "manuscript": True}),
        ("--protocol shen", {"hold_out": "compounds", "compare_rules": False}),
        ("--protocol pan --hold-out none", {"hold_out": None}),
        ("--protocol pan --test-column set", {"hold_out": None}),
        ("--protocol pan --n-features auto", {"n_features_to_select": "auto"}),
        ("--protocol pan --no-compare-rules", {"compare_rules": False}),
        ("--protocol pan --descriptors own.csv", {"families": None, "filter": None}),
        ("--protocol pan --labelings elm", {"features": "simplex", "hold_out": "points"}),
        ("--protocol shen --rule cent", {"features": "rules", "hold_out": "compounds"}),
        ("--quantity size", {"manuscript": True, "n_permutations": 0}),
    ],
)
def test_an_option_changes_its_setting(words, expected):
    options = vars(options_of(words))
    assert {name: options[name] for name in expected} == expected


def test_options_reach_the_search():
    model = model_of("--protocol shen --labelings elm,HB --max-vif 5 --fitness compounds")
    assert (model.featurizer.labelings, model.max_vif, model.cv) == (["elm", "HB"], 5, "compounds")


@pytest.mark.parametrize(
    ("words", "message"),
    [
        ("--protocol pan --target lot", "--protocol is for one measured number"),
        ("--protocol pan --model auto", "--protocol and the other options"),
        ("--protocol pan --families dragon", "--families takes all, rdkit_2d"),
        ("--protocol pan --axis-label parity=LFL", "--axis-label names the axis 'parity'"),
        ("--protocol shen --n-features 40", "40 descriptors are more than the rank"),
        ("--features simplex --families morse", "--families belongs to --features rules"),
        ("--test-size 0.3", "Add --hold-out"),
        ("--test-size 0.3 --test-column big", "--test-column marks the rows itself"),
        ("--test-column bgi", "There is no column 'bgi'. The headers"),
    ],
)
def test_mistakes_are_named_and_nothing_is_written(shell, words, message):
    run = shell(f"{FIT} {words}")
    assert (run.status, Path("out").exists()) == (2, False)
    assert message in run.err


@pytest.mark.parametrize("option", ["--protocol shen", "--manuscript"])
def test_a_class_gets_no_manuscript(shell, option):
    run = shell(f"fit data.csv --target big {option}")
    assert run.status == 2
    assert "this target is a class" in run.err


def test_the_test_column_is_not_called_unused(shell):
    run = shell("fit data.csv --target size --jobs 1 --test-column big")
    assert "Columns not used: 'lot'." in run.err


def test_labels_reach_the_figures(shell):
    shell(f"{QUICK} --quantity 'size (atoms)' --axis-label 'parity.y=Calculated, a=b'")
    figure = Path("out/manuscript/parity.svg").read_text(encoding="utf-8")
    assert ">Measured size (atoms)<" in figure
    assert ">Calculated, a=b<" in figure


@pytest.mark.usefixtures("no_figures")
def test_an_input_is_never_overwritten_and_an_old_manuscript_goes_with_its_model(shell):
    assert shell(f"{QUICK} --manuscript").status == 0
    run = shell(f"{QUICK} --descriptors out/manuscript/compounds.csv")
    assert "would overwrite" in run.err
    assert shell(QUICK).status == 0
    assert not Path("out/manuscript").exists()
