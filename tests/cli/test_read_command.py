def test_the_table_goes_to_stdout_and_the_notes_to_stderr(shell):
    options = "--components A B --fractions rest Anteil --basis mole --amounts percent"
    run = shell(
        f"read data.csv --target FP {options}", data="A;B;Anteil;Lauf;FP\nethanol;water;25;1;-5,5\n"
    )
    assert (run.status, run.out) == (0, "smiles_1,smiles_2,x_1,x_2,FP\nCCO,O,0.75,0.25,-5.5\n")
    assert "ethanol = CCO" in run.err
    assert "Columns not used: 'Lauf'." in run.err


def test_a_mistake_is_one_message(shell):
    run = shell("read data.csv --target LFL", data="smiles,FP\nCCO,1\n")
    assert (run.status, run.out, run.err.count("\n")) == (2, "", 1)
    assert "no column 'LFL'" in run.err


def test_the_advice_to_ignore_several_columns_can_be_pasted(shell):
    data = "ethanol (wt%),water (wt%),Mixer,Gap size\n30,70,a,1\n40,60,a,2\n50,50,b,2\n"
    advice = "--ignore Mixer --ignore 'Gap size'"
    assert f"({advice})" in shell("read data.csv", data=data).err
    assert shell(f"read data.csv {advice}", data=data).status == 0


def test_a_command_that_trains_nothing_offers_only_to_ignore_a_column(shell):
    run = shell("lfl data.csv", data="methane (mol%),propane (mol%),RH\n50,50,3\n40,60,4\n")
    assert run.err.endswith("If it does not matter, leave it out (--ignore RH).\n")
