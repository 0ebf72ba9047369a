"""Bad files, unknown names and failed writes, whatever the command."""

import errno
import io
import os
import signal
import subprocess
import sys
import zipfile
from pathlib import Path

import pandas as pd
import pytest

from skmix import ApplicabilityDomain, BlendingRuleRegressor, save_model
from skmix._utils.wording import Option
from skmix.cli import _read, _study_files
from skmix.cli._console import Console
from skmix.cli._options import build_parser
from tests.support import ALCOHOLS, blends, heavy_atoms

DATA = "Solvent A,Solvent B,wt% A,k,run\n" + "".join(
    f"ethanol,water,{x},{x / 7},1\n" for x in range(10, 90, 10)
)
UNKNOWN = "Solvent A,Solvent B,wt% A\nSolvo 7,water,10\nethanool,Thinner X,20\n"
posix = pytest.mark.skipif(sys.platform == "win32", reason="needs POSIX")


def one_message(run):
    assert (run.status, run.out) == (2, "")
    assert "Traceback" not in run.err
    return run.err.split(": error: ")[1]


def test_a_second_value_never_replaces_the_first(shell):
    line = "fit data.csv --target k --pure a --pure b"
    assert "given twice" in one_message(shell(line, data=DATA))


def test_unknown_names_are_settled_by_one_edit_of_one_file(shell):
    assert "--names skmix-names.csv" in one_message(shell("read data.csv", data=UNKNOWN))
    table = pd.read_csv("skmix-names.csv", dtype=str).set_index("name")
    assert set(table.index) == {"Solvo 7", "ethanool", "Thinner X"}
    table["smiles"] = pd.Series({"Solvo 7": "CCCO", "ethanool": "CCO", "Thinner X": "CC(C)=O"})
    table.to_csv("skmix-names.csv")
    X = pd.read_csv(io.StringIO(shell("read data.csv --names skmix-names.csv").out))
    assert X[["smiles_1", "smiles_2"]].to_numpy().tolist() == [["CCCO", "O"], ["CCO", "CC(C)=O"]]


def test_a_name_table_is_never_overwritten_and_its_answers_are_kept(shell):
    Path("skmix-names.csv").write_text(own := "name,smiles\nSolvo 7,CCCO\n")
    for _ in range(2):
        run = shell("read data.csv --names skmix-names.csv", data=UNKNOWN)
        assert "--names skmix-names-2.csv" in one_message(run)
    assert Path("skmix-names.csv").read_text() == own
    table = pd.read_csv("skmix-names-2.csv", index_col="name")
    assert table["smiles"].dropna().to_dict() == {"Solvo 7": "CCCO"}


def test_ingredients_without_a_structure_are_accepted_on_request(shell):
    run = shell("read data.csv --structureless", data=UNKNOWN)
    assert pd.read_csv(io.StringIO(run.out))["w_1"].tolist() == [0.1, 0.2]
    assert "Thinner X" in run.err
    message = one_message(shell("read data.csv --structureless 'Solvo 7' 'thinner x'"))
    assert "ethanool" in message and "Solvo" not in message


def test_faulty_rows_can_be_left_out_and_bounds_are_marked(shell):
    rows = "smiles_1,smiles_2,x_1,FP\nCCO,O,0.5,>100\nC1C,O,0.5,3\nCO,O,0.5,4\n"
    assert "--skip-faulty-rows" in one_message(shell("read data.csv --target FP", data=rows))
    table = pd.read_csv(io.StringIO(shell("read data.csv --target FP --skip-faulty-rows").out))
    assert table[["FP", "censored"]].to_numpy().tolist() == [[100, 1], [4, 0]]


@pytest.mark.parametrize("damage", ["cut short", "edited", "text"])
def test_a_damaged_model_file(shell, damage):
    rule = BlendingRuleRegressor("linear", pure_values={s: len(s) for s in ALCOHOLS})
    save_model(ApplicabilityDomain(rule).fit(blends(), heavy_atoms(blends())), "model.skmix")
    content = Path("model.skmix").read_bytes()
    Path("model.skmix").write_bytes(content[:500] if damage == "cut short" else b"name,smiles\n")
    if damage == "edited":
        with (
            zipfile.ZipFile(io.BytesIO(content)) as old,
            zipfile.ZipFile("model.skmix", "w") as new,
        ):
            for name in old.namelist():
                new.writestr(name, old.read(name).replace(b'"models"', b'"model"'))
    for line in ("predict model.skmix data.csv", "design model.skmix --maximize"):
        assert "model.skmix is not a skmix model file" in one_message(shell(line, data=DATA))


def test_an_xml_file(shell):
    Path("data.xml").write_text('<?xml version="1.0"?>\n<Data>\n<Name>ethanol</Name>\n</Data>\n')
    message = one_message(shell("read data.xml"))
    assert "XML" in message and message.count("\n") == 1


@posix
def test_a_file_name_that_is_not_utf8(skmix):
    message = one_message(skmix("fit", os.fsdecode(b"caf\xe9.csv"), "--target", "k"))
    assert message.startswith(r"caf\xe9.csv is not valid UTF-8")


def test_a_bug_is_not_passed_off_as_the_users_mistake(shell, monkeypatch):
    monkeypatch.setattr(_read, "write_table", lambda *_: int("bug"))
    with pytest.raises(ValueError, match="bug"):
        shell("read data.csv", data=DATA)


def test_the_same_file_is_recognised_under_another_name(shell):
    Path("data.csv").write_text(DATA)
    Path("out").mkdir()
    for link in ("other.csv", "out/predictions.csv"):
        Path(link).hardlink_to("data.csv")
    for line in ("read data.csv --out other.csv", "fit data.csv --target k --out out"):
        assert "would overwrite" in one_message(shell(line))
    assert "would overwrite" in one_message(shell("flash data.csv --out other.csv"))


def test_a_failed_write_names_the_users_file_and_leaves_no_folder(shell, monkeypatch):
    def disk_full(*_, **__):
        raise OSError(errno.ENOSPC, "No space left on device")

    monkeypatch.setattr(pd.DataFrame, "to_csv", disk_full)
    run = shell("fit data.csv --target k --out a/b --jobs 1", data=DATA)
    assert one_message(run) == f"{Path('a/b/predictions.csv')}: No space left on device\n"
    assert list(Path().iterdir()) == [Path("data.csv")]


@posix
def test_sigterm_while_writing_leaves_nothing_behind(tmp_path):
    script = (
        "import signal, sys\n"
        f"import {_study_files.__name__} as study\n"
        "from skmix.cli import main\n"
        "study.write_report = lambda *_: signal.raise_signal(signal.SIGTERM)\n"
        "sys.exit(main(['fit', 'data.csv', '--target', 'k', '--jobs', '1']))"
    )
    Path(tmp_path, "data.csv").write_text(DATA)
    run = subprocess.run([sys.executable, "-c", script], cwd=tmp_path, capture_output=True)
    assert run.returncode == 128 + signal.SIGTERM
    assert [path.name for path in tmp_path.iterdir()] == ["data.csv"]


@pytest.mark.parametrize(
    ("command", "option", "text"),
    [
        ("design m", Option("goal", "minimize"), "--minimize"),
        ("design m", Option("cautious", False), "--by-prediction"),
        ("design m", Option("coverage", 0.9), "skmix fit --coverage 0.9"),
        ("read f", Option("fractions", ("wt% A", None)), "--fractions 'wt% A' rest"),
        ("read f", Option("structureless", True), "--structureless"),
        ("read f", Option("conditions"), "--condition"),
        ("read f", Option("inerts"), "inerts= in Python"),
    ],
)
def test_options_are_spelled_as_the_commands_flags(command, option, text):
    assert Console(build_parser().parse_args(command.split()).flags).wording.write(option) == text
