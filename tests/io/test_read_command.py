from skmix.cli import main


def test_the_table_goes_to_stdout_and_the_notes_to_stderr(csv, capsys):
    path = csv("A;B;Anteil;Lauf;FP\nethanol;water;25;1;-5,5\n")
    options = ["--components", "A", "B", "--fractions", "rest", "Anteil"]
    options += ["--basis", "mole", "--amounts", "percent"]
    assert main(["read", str(path), "--target", "FP", *options]) == 0
    out, err = capsys.readouterr()
    assert out == "smiles_1,smiles_2,x_1,x_2,FP\nCCO,O,0.75,0.25,-5.5\n"
    assert "ethanol = CCO" in err
    assert "Columns not used: 'Lauf'." in err


def test_a_mistake_is_one_message(csv, capsys):
    assert main(["read", str(csv("smiles,FP\nCCO,1\n")), "--target", "LFL"]) == 2
    out, err = capsys.readouterr()
    assert (out, err.count("\n")) == ("", 1)
    assert "no column 'LFL'" in err
