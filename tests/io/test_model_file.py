import dataclasses
import io
import json
import pickle
import subprocess
import sys
import zipfile
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose
from sklearn.base import clone
from sklearn.linear_model import Ridge
from sklearn.pipeline import make_pipeline

import skmix
from skmix import ApplicabilityDomain, GAMLRRegressor, MixingRuleTransformer, load_model, save_model
from skmix._utils.errors import InputError
from skmix.compounds import _families, clear_cache
from skmix.io import load_saved
from skmix.io._model_file import _archive, _probes
from tests.support import ALCOHOLS, blends, heavy_atoms

VERSION_1 = Path(__file__).parent / "model_files_v1"
X = blends().assign(temperature_K=np.tile([290.0, 300.0, 310.0, 320.0, 330.0], 9))
Y = heavy_atoms(X) ** 1.5 + np.random.default_rng(0).normal(0, 0.05, len(X))
NEW = blends(["CO", "CCCO", "CCCCCO"], [0.35]).assign(temperature_K=305.0)
PURE = dict(zip(ALCOHOLS, np.array([2, 3, 4, 5, 6, 4]) ** 1.5, strict=True))
RULE = skmix.BlendingRuleRegressor("linear", pure_values=PURE)
FILTERED = make_pipeline(skmix.CompoundDescriptors(["estate", "burden"]), skmix.RedundancyFilter())
MODELS = {
    "auto": skmix.MixtureRegressor(),
    "measured": skmix.MixtureRegressor(descriptors=["default", pd.Series(PURE).to_frame("pure")]),
    "rules": GAMLRRegressor([MixingRuleTransformer("norm_cont"), MixingRuleTransformer()]),
    "simplex": GAMLRRegressor(skmix.SimplexTransformer(sparse_output=True)),
    "deviation": skmix.DeviationRegressor(GAMLRRegressor(MixingRuleTransformer("mol_dev")), RULE),
    "rule": RULE,
}


@pytest.fixture
def path(tmp_path):
    save_model(ApplicabilityDomain(GAMLRRegressor()).fit(X, Y), tmp_path / "model.skmix")
    return tmp_path / "model.skmix"


def rewrite(path, change, *, reseal=False):
    """Edit a file. With `reseal` it has a valid checksum, as if a faulty program had written it."""
    with zipfile.ZipFile(path) as archive:
        members = {name: archive.read(name) for name in archive.namelist()}
    manifest = json.loads(members["model.json"])
    change(manifest, members)
    with zipfile.ZipFile(path, "w") as archive:
        for name, data in (members | {"model.json": json.dumps(manifest)}).items():
            archive.writestr(name, data)
    if reseal:
        with path.open("rb") as file:
            tree = _archive.read_archive(file).tree
        _archive.write_archive(tree, path)


def test_a_new_process_gives_the_same_predictions_and_intervals(tmp_path):
    expected = {}
    for name, estimator in MODELS.items():
        model = ApplicabilityDomain(estimator, coverage=0.9, n_splits=3).fit(X, Y)
        save_model(model, tmp_path / f"{name}.skmix")
        expected[name] = model.assess(NEW, [3, 5, 9])
    NEW.to_pickle(tmp_path / "new.pickle")
    program = (
        "import pathlib, sys, pandas as pd, skmix; new = pd.read_pickle('new.pickle')\n"
        "files = pathlib.Path().glob('*.skmix')\n"
        "found = {f.stem: skmix.load_model(f).assess(new, [3, 5, 9]) for f in files}\n"
        "pd.to_pickle(found, 'found.pickle'); assert 'deap' not in sys.modules"
    )
    subprocess.run([sys.executable, "-c", program], cwd=tmp_path, check=True)
    found = pd.read_pickle(tmp_path / "found.pickle")
    for name in MODELS:
        pd.testing.assert_frame_equal(found[name], expected[name], rtol=1e-10)


@pytest.mark.parametrize("name", ["auto", "measured", "rules", "simplex", "deviation"])
def test_files_of_format_version_1_open_whole(name):
    saved = load_saved(VERSION_1 / f"{name}.skmix")
    assert (saved.target, saved.unit, saved.reading.basis) == ("Flow (mPa s)", "mPa s", "mass")
    assert saved.names["CCO"] == "ethanol"
    expected = pd.read_csv(VERSION_1 / "assessed.csv").query("model == @name")
    found = saved.model.assess(expected[NEW.columns], expected["observed"])
    numbers = found.select_dtypes("float").columns
    pd.testing.assert_frame_equal(found[numbers], expected[numbers], check_dtype=False, rtol=1e-6)
    assert not (found["in_domain"] & ~expected["in_domain"]).any()  # the checks may be stricter


def test_a_bare_regressor_can_be_saved_and_refitted(tmp_path):
    model = GAMLRRegressor().fit(X, Y)
    save_model(model, tmp_path / "bare.skmix")
    loaded = load_model(tmp_path / "bare.skmix")
    assert loaded.equation_ == model.equation_ == loaded.fit(X, Y).equation_


def test_a_model_with_foreign_parts_is_refused_and_the_old_file_stays(path):
    before = path.read_bytes()
    with pytest.raises(ValueError, match="cannot hold a Ridge"):
        save_model(make_pipeline(MixingRuleTransformer(), Ridge()).fit(X, Y), path)
    assert (path.read_bytes(), list(path.parent.iterdir())) == (before, [path])


@pytest.mark.parametrize(
    "damage",
    [
        lambda data: data[: len(data) // 2],
        lambda data: data[:200] + bytes(50) + data[250:],
        lambda data: b"",
        lambda data: pickle.dumps({"model": 1}),
    ],
    ids=["truncated", "overwritten", "empty", "pickle"],
)
def test_a_damaged_or_foreign_file_is_refused(path, damage):
    path.write_bytes(damage(path.read_bytes()))
    with pytest.raises(ValueError, match="not a skmix model file, or is damaged"):
        load_model(path)


def pickled_array(manifest, members):
    np.save(stream := io.BytesIO(), np.array([{}], dtype=object))
    members["arrays/0.npy"] = stream.getvalue()


@pytest.mark.parametrize(
    ("change", "message"),
    [
        (lambda manifest, _: manifest.update(format_version=3), "newer.*Upgrade skmix"),
        (lambda manifest, _: manifest.update(format="other"), "not a skmix model"),
        (pickled_array, "allow_pickle"),
    ],
)
def test_a_newer_file_a_foreign_one_and_a_pickle_are_refused(path, change, message):
    rewrite(path, change)
    with pytest.raises(ValueError, match=message):
        load_model(path)


def test_an_oversized_file_is_refused(path, monkeypatch):
    monkeypatch.setattr(_archive, "MAX_MODEL_BYTES", 1000)
    with pytest.raises(ValueError, match="too large"):
        load_model(path)


@pytest.mark.parametrize(
    "change",
    [
        lambda model: model["state"].pop("calibration_"),
        lambda model: model["state"].update(surprise_=1),
        lambda model: model["state"].update(estimator_="text"),
        lambda model: model["state"]["estimator_"]["state"].update(subset_coefs_=[1.0]),
        lambda model: model["state"]["estimator_"]["state"].update(subsets_={"array": 0}),
        lambda model: model["parameters"].update(surprise=1),
        lambda model: model.update(state={}),
        lambda model: model.update({"class": "Path"}),
    ],
)
def test_a_file_that_does_not_follow_the_schema_gives_one_message(path, change):
    rewrite(path, lambda manifest, _: change(manifest["models"][0]["estimator"]), reseal=True)
    with pytest.raises(InputError, match=r"^\S+ is not a skmix model file, or is damaged[^\n]*$"):
        load_model(path)


def scaled_array(manifest, members):
    name = (
        f"arrays/{manifest['models'][0]['estimator']['state']['residuals_']['observed']['array']}"
    )
    np.save(stream := io.BytesIO(), 1.01 * np.load(io.BytesIO(members[f"{name}.npy"])))
    members[f"{name}.npy"] = stream.getvalue()


@pytest.mark.parametrize(
    "change",
    [
        scaled_array,
        lambda manifest, _: manifest["models"][0]["target"].update(unit="°F"),
        lambda manifest, _: manifest["models"][0].update(probes=[]),
        lambda manifest, _: manifest.pop("checksum"),
    ],
)
def test_an_edit_that_no_stored_output_reveals_is_refused(path, change):
    rewrite(path, change)
    with pytest.raises(InputError, match="its contents have changed"):
        load_model(path)


def test_a_repacked_file_opens(path):
    expected = load_model(path).predict(NEW)
    rewrite(path, lambda manifest, _: manifest["written_with"].update(rdkit="2020.03"))
    assert_allclose(load_model(path).predict(NEW), expected)


def test_a_version_1_file_without_stored_outputs_is_tried_as_it_opens(tmp_path):
    def shorten_weights(manifest, members):
        number = manifest["model"]["state"]["posterior_"]["state"]["weights"]["array"]
        weights = np.load(io.BytesIO(members[f"arrays/{number}.npy"]))
        np.save(stream := io.BytesIO(), weights[:-1])
        members[f"arrays/{number}.npy"] = stream.getvalue()

    (path := tmp_path / "old.skmix").write_bytes(
        (VERSION_1 / "bare_process_table.skmix").read_bytes()
    )
    rewrite(path, shorten_weights)
    with pytest.raises(InputError, match="is damaged"):
        load_model(path)


def test_damage_that_a_library_trips_over_gives_the_same_message(tmp_path):
    def spoil_a_name(manifest, _):
        featurizer = manifest["model"]["state"]["featurizer_"]
        featurizer["state"]["features_"]["state"]["sources_"][0]["state"]["names_"][0] = {}

    (path := tmp_path / "old.skmix").write_bytes((VERSION_1 / "bare_equation.skmix").read_bytes())
    rewrite(path, spoil_a_name)
    with pytest.raises(InputError, match="is damaged"):
        load_model(path)


@pytest.mark.parametrize(
    "model",
    [
        MixingRuleTransformer(conditions=pd.Index(["temperature_K"])),
        MixingRuleTransformer(conditions={"temperature_K"}),
        MixingRuleTransformer(
            descriptors=pd.DataFrame({"d": PURE, "measured": pd.Timestamp(2020, 1, 1)})
        ),
        skmix.SimplexTransformer(),
        make_pipeline(MixingRuleTransformer(), skmix.RedundancyFilter()),
    ],
    ids=["index", "set", "dates", "simplexes", "pipeline"],
)
def test_a_transformer_can_be_saved(model, tmp_path):
    save_model(model.fit(X, Y), tmp_path / "model.skmix")
    loaded = load_model(tmp_path / "model.skmix")
    assert_allclose(loaded.transform(NEW), model.transform(NEW))
    assert_allclose(clone(loaded).fit(X, Y).transform(NEW), model.transform(NEW))


def test_a_parameter_that_the_file_lacks_gets_its_default(path):
    rewrite(
        path,
        lambda manifest, _: manifest["models"][0]["estimator"]["parameters"].pop("n_jobs"),
        reseal=True,
    )
    assert load_model(path).get_params()["n_jobs"] is None


@pytest.mark.parametrize(
    "model",
    [
        GAMLRRegressor(cv=skmix.MixturesOut(3, random_state=4)),
        GAMLRRegressor(MixingRuleTransformer("norm_cont", descriptors=FILTERED)),
        GAMLRRegressor(make_pipeline(MixingRuleTransformer(), skmix.RedundancyFilter())),
        make_pipeline(GAMLRRegressor(cv=skmix.CompoundsOut(2, all_new=True))),
    ],
    ids=["splitter", "pan", "featurizer", "pipeline"],
)
def test_splitters_and_pipelines_of_our_own_parts_can_be_saved(model, tmp_path):
    save_model(model.fit(X, Y), tmp_path / "model.skmix")
    loaded = load_model(tmp_path / "model.skmix")
    assert repr(loaded) == repr(model)
    assert_allclose(loaded.predict(NEW), model.predict(NEW))
    assert_allclose(clone(loaded).fit(X, Y).predict(NEW), model.predict(NEW))


def test_a_model_of_trade_names_and_categories_can_be_saved(tmp_path):
    paints = pd.DataFrame({"name_1": list("abc") * 4, "smiles_2": "O", "oven": list("xy") * 6})
    paints["w_1"] = np.linspace(0.1, 0.6, 12)
    values = pd.DataFrame({"d": [1.0, 2, 4, 0]}, index=[*"abc", "O"])
    model = GAMLRRegressor(MixingRuleTransformer(descriptors=values, conditions=["oven"]))
    save_model(model.fit(paints, np.arange(12.0)), tmp_path / "model.skmix")
    assert_allclose(load_model(tmp_path / "model.skmix").predict(paints), model.predict(paints))


def test_stored_compounds_are_made_canonical_again(tmp_path):
    path = tmp_path / "model.skmix"
    save_model(model := clone(RULE).fit(X, Y), path)
    respell = lambda manifest: json.loads(json.dumps(manifest).replace('"CCCO"', '"OCCC"'))  # noqa: E731
    rewrite(path, lambda manifest, _: manifest.update(respell(manifest)), reseal=True)
    assert_allclose(load_model(path).predict(NEW), model.predict(NEW))


@pytest.fixture(params=["other values", "other names"])
def change_rdkit(request, monkeypatch):
    def change():
        for name, function in _families._RDKIT_2D.items():
            monkeypatch.setitem(_families._RDKIT_2D, name, lambda m, f=function: 1.001 * f(m))
        if request.param == "other names":
            family = _families.FAMILIES["rdkit_2d"]
            renamed = dataclasses.replace(family, names=[f"{name}2" for name in family.names])
            monkeypatch.setitem(_families.FAMILIES, "rdkit_2d", renamed)
        clear_cache()

    yield change
    clear_cache()


@pytest.mark.parametrize("name", ["auto", "rules"])
def test_a_changed_rdkit_stops_only_new_compounds(name, tmp_path, change_rdkit):
    path, again = tmp_path / "model.skmix", tmp_path / "again.skmix"
    save_model(model := clone(MODELS[name]).fit(X, Y), path)
    expected = model.predict(NEW)
    change_rdkit()
    save_model(load_model(path), again)
    for loaded in map(load_model, (path, again)):
        assert_allclose(loaded.predict(NEW), expected)
        with pytest.raises(InputError, match=r"CCCCCCO.*no longer gives the outputs.*RDKit"):
            loaded.predict(NEW.assign(smiles_1="CCCCCCO"))
    assert np.isfinite(loaded.fit(X, Y).predict(NEW.assign(smiles_1="CCCCCCO"))).all()


@pytest.mark.parametrize("change_rdkit", ["other values"], indirect=True)
@pytest.mark.parametrize("name", ["measured", "deviation"])
def test_a_changed_rdkit_is_noticed_in_a_model_with_tables(name, tmp_path, change_rdkit):
    listed = PURE | {"CCCCCCCO": 22.6}
    model = clone(MODELS[name]).set_params(
        **{
            "measured": {"descriptors": ["default", pd.Series(listed).to_frame("pure")]},
            "deviation": {"baseline__pure_values": listed},
        }[name]
    )
    save_model(model.fit(X, Y), tmp_path / "model.skmix")
    expected = model.predict(NEW)
    change_rdkit()
    loaded = load_model(tmp_path / "model.skmix")
    assert_allclose(loaded.predict(NEW), expected)
    with pytest.raises(InputError, match=r"CCCCCCCO.*no longer gives the outputs"):
        loaded.predict(NEW.assign(smiles_1="CCCCCCCO"))


@pytest.mark.parametrize("change_rdkit", ["other values"], indirect=True)
def test_a_changed_rdkit_is_noticed_whatever_the_training_compounds(tmp_path, change_rdkit):
    X = blends(list(_probes._UNLISTED + _probes._LISTED[:2]))
    save_model(GAMLRRegressor().fit(X, heavy_atoms(X)), tmp_path / "model.skmix")
    change_rdkit()
    with pytest.raises(InputError, match="no longer gives the outputs"):
        load_model(tmp_path / "model.skmix").predict(blends())


@pytest.mark.parametrize("change_rdkit", ["other values"], indirect=True)
def test_saving_a_version_1_file_again_keeps_the_check_of_rdkit(tmp_path, change_rdkit):
    save_model(load_model(VERSION_1 / "deviation.skmix"), tmp_path / "again.skmix")
    change_rdkit()
    with pytest.raises(InputError, match="no longer gives the outputs"):
        load_model(tmp_path / "again.skmix").predict(NEW)


@pytest.mark.parametrize("change_rdkit", ["other values"], indirect=True)
def test_a_version_1_file_opens_under_a_changed_rdkit_and_predicts_on_request(change_rdkit):
    change_rdkit()
    with pytest.raises(InputError, match="allow_drift=True"):
        load_model(VERSION_1 / "rules.skmix").predict(NEW)
    model = load_model(VERSION_1 / "rules.skmix", allow_drift=True)
    with pytest.warns(UserWarning, match="no longer"):
        assert np.isfinite(model.predict(NEW)).all()
