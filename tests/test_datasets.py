import pandas as pd
import pytest

from skmix.datasets import load_flash_point, load_pure_flammability, load_shampoo
from skmix.mixtures import parse_mixtures


@pytest.mark.parametrize("load", [load_flash_point, load_pure_flammability, load_shampoo])
def test_every_row_parses_and_every_compound_has_a_name(load):
    bunch = load()
    table = parse_mixtures(bunch.data)
    assert set(table.compounds) == set(bunch.names)
    assert len(table) == len(bunch.target) == len(bunch.frame) == len(bunch.flags)
    X, y = load(return_X_y=True)
    assert X.equals(bunch.data) and y.equals(bunch.target)


@pytest.mark.parametrize("load", [load_flash_point, load_pure_flammability, load_shampoo])
def test_licence_travels_with_the_data_and_every_flag_is_explained(load):
    bunch = load()
    assert "MIT License" in bunch.path.with_name("LICENSE.txt").read_text()
    assert len(pd.read_csv(bunch.path)) == len(bunch.data)
    for flag in set(";".join(bunch.flags).split(";")) - {""}:
        assert flag in bunch.DESCR or flag.endswith("_sources_disagree")


def test_flash_points_have_the_sums_of_the_compilers_table():
    bunch = load_flash_point()
    assert bunch.target.sum() == pytest.approx(133121.43)
    assert bunch.data[["x_1", "x_2"]].sum().tolist() == pytest.approx([174.845, 191.155])
    assert (bunch.flags != "").sum() == 32
    assert bunch.names["CCO"] == "ethanol"


def test_wrong_values_appear_only_beside_their_flag():
    bunch = load_pure_flammability()
    octanol = bunch.frame["name_1"] == "1-octanol"
    assert bunch.frame.loc[octanol, ["lfl_vol_pct", "flag"]].to_numpy().tolist() == [
        [-0.9, "lfl_wrong"]
    ]
    assert bunch.target.loc[octanol, "lfl_vol_pct"].isna().all()
    assert bunch.target["lfl_vol_pct"].min() > 0.1
    assert not (bunch.target["lfl_vol_pct"] >= bunch.target["ufl_vol_pct"]).any()
    assert not (bunch.target["ait_K"] < bunch.target["flash_point_K"]).any()


def test_the_swapped_rows_are_corrected():
    bunch = load_pure_flammability()
    values = bunch.target.set_axis(bunch.frame["name_1"])[["lfl_vol_pct", "flash_point_K"]]
    assert values.loc["isobutyl isobutyrate"].tolist() == [0.8, 307.15]
    assert values.loc["ethyl methacrylate"].tolist() == [1.5, 292.15]
    assert pd.isna(values.loc["isobutyl acetate", "lfl_vol_pct"])


def test_naphtha_does_not_pass_for_benzene():
    X, y = load_pure_flammability(return_X_y=True, target="flash_point_K")
    assert y[X["smiles_1"] == "c1ccccc1"].tolist() == [262.15]
    assert y.notna().all()


def test_unknown_property_is_refused():
    with pytest.raises(ValueError, match="lfl_vol_pct"):
        load_pure_flammability(target="LFL")


def test_values_filed_under_another_compound_are_withheld():
    bunch = load_pure_flammability()
    misfiled = bunch.frame["name_1"].isin(["epibromohydrin", "benzal chloride"])
    assert bunch.target[misfiled].isna().to_numpy().all() and misfiled.sum() == 2


def test_shampoos_have_the_authors_numbers():
    bunch = load_shampoo()
    assert bunch.target.count().tolist() == [822, 302, 298, 298]
    first = bunch.data.loc[0]
    assert first[["name_1", "name_2", "name_5", "smiles_5"]].tolist() == [
        *("Texapon SB 3 KC", "Dehyton ML", "Water", "O")
    ]
    assert first.filter(like="w_").tolist() == [0.0652, 0.0863, 0.0098, 0.0335, 0.8052]
    assert (bunch.ingredients["role"] == "surfactant").sum() == 12
    X, y = load_shampoo(return_X_y=True, target="turbidity_NTU")
    assert (len(X), y[0], X.loc[0, "name_1"]) == (302, 491, "Plantacare 818")
