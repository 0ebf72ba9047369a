import json
import shlex

import pytest
from hypothesis import given
from hypothesis import strategies as st

from skmix.cli import main
from skmix.workflows.lfl import gas_limits

FUELS = ["methane", "ethane", "propane", "hydrogen", "carbon monoxide", "ammonia"]


@pytest.fixture
def lfl(capsys):
    def run(line):
        assert main(["lfl", *shlex.split(line), "--json"]) == 0
        result = json.loads(capsys.readouterr().out)
        return result | {"notes": " ".join(result["notes"])}

    return run


def test_structures_handbook_and_both_limits_are_printed(capsys):
    assert main(["lfl", "methane=55", "hydrogen=15", "nitrogen=30", "--inert", "nitrogen"]) == 0
    text = " ".join(capsys.readouterr().out.split())
    assert "IEC 60079-20-1" in text and "hydrogen [H][H] 1333-74-0 15 4 77" in text
    assert "whole gas 6.15 not given" in text  # 1 / (0.55/4.4 + 0.15/4)
    assert "fuel alone 4.31 not given" in text
    assert "less reliable for blends with hydrogen" in text and "safety decision" in text


@pytest.mark.parametrize(
    "amounts",
    [
        "methane=60 propane=40",
        "74-82-8=0.6 CCC=0.4",
        "Methane=30% propane=40 74-82-8=30 oxygen=0",
        "methane=60.6 propane=40.4",
    ],
)
def test_any_way_of_writing_one_gas_gives_its_limits(lfl, amounts):
    result = lfl(f"{amounts} --source nfpa")
    expected = {"lfl": 3.220859, "ufl": 1 / (0.6 / 15 + 0.4 / 9.5)}
    assert result["whole_gas"] == result["fuel_only"] == pytest.approx(expected)
    assert [part["entry"] for part in result["components"]] == ["Methane", "Propane"]
    assert "wider limits: LFL 4.4 for" in result["notes"]


def test_inerts_dilute_the_gas_and_leave_no_upper_limit(lfl):
    inerts = "argon=20 'carbon dioxide=30' --inert argon --inert 124-38-9"
    result = lfl(f"methane=30 propane=20 {inerts} --source nfpa")
    assert result["whole_gas"] == pytest.approx({"lfl": 6.441718, "ufl": None})
    assert result["fuel_only"] == pytest.approx({"lfl": 3.220859, "ufl": None})


@pytest.mark.parametrize(
    ("line", "note"),
    [
        ("methane=1 nitrogen=99 --inert nitrogen", "no proof"),
        ("methane=1e-20 nitrogen=100 --inert nitrogen", "no proof"),
        ("acetylene=100", "decompose"),
        ("methane=1", "add up to 1, and were scaled"),
        ("methane=50 propane=50 --method pan", "calibrated"),
        ("ethane=95 propane=5 --method pan", "extrapolated"),
    ],
)
def test_caveats_come_with_the_numbers(lfl, line, note):
    assert note in lfl(line)["notes"]


def test_pans_equation_stands_beside_le_chateliers_rule(lfl, capsys):
    result = lfl("propane=50 ethylene=50 --method pan")
    assert result["whole_gas"] == pytest.approx({"lfl": 2.5115, "ufl": None}, abs=5e-5)
    assert result["le_chatelier_lfl"] == pytest.approx(2 / (1 / 1.7 + 1 / 2.3))
    assert main(["lfl", "propane=50", "1-butene=50", "--method", "pan", "--source", "nfpa"]) == 0
    assert "NFPA 497 (2008) not given" in " ".join(capsys.readouterr().out.split())


def test_limit_filed_under_another_cas_number_is_found(lfl):
    assert lfl("'2-pentyl acetate=100' --source nfpa")["whole_gas"]["lfl"] == pytest.approx(1.1)


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("methane=50 nitrogen=50", '--inert "nitrogen"'),
        ("methane=50 trans-2-butene=50", "does not mean that it is inert"),
        ("methane=50 trans-2-butene=50 --inert trans-2-butene", "not known to be inert"),
        ("methane=50 hydrogen=50 --inert hydrogen", "not known to be inert"),
        ("methane=100 --inert nitrogen", "has no amount"),
        ("nitrogen=100 --inert nitrogen", "no fuel"),
        ("methane=90 oxygen=10", "oxidiser"),
        ("methane=90 'nitrous oxide=10' --inert 'nitrous oxide'", "oxidiser"),
        ("methane=50 1-octanol=50", "impossible limits"),
        ("'2-pentyl acetate=100'", "use --source nfpa"),
        ("methane=50 1-butene=50 --source nfpa", "use --source iec"),
        ("methane=55 hydrogen=15", "add up to 70"),
        ("methane=110 propane=-10", "zero or more"),
        ("methane=nan", "zero or more"),
        ("CO=50 CCC=50", "looks like a formula"),
        ("LPG=100", "names a mixture"),
        ("xylene=100", "ambiguous"),
        ("1=100", "'1'"),
        ("benzene=80 butane=20 --method pan", "does not cover c1ccccc1"),
        ("ethane=50 nitrogen=50 --inert nitrogen --method pan", "does not cover N#N"),
        ("ethane=30 propane=30 butane=40 --method pan", "binary blends only"),
    ],
)
def test_doubtful_gases_get_a_refusal_and_no_number(line, message, capsys):
    assert main(["lfl", *shlex.split(line)]) == 2
    output = capsys.readouterr()
    assert message in output.err and not output.out
    assert "--names" not in output.err and "--kind" not in output.err


@pytest.mark.parametrize("amount", ["methane", "=100", "methane=55,5"])
def test_malformed_amount_is_a_usage_error(amount, capsys):
    with pytest.raises(SystemExit, match="2"):
        main(["lfl", amount])
    assert "NAME=NUMBER" in capsys.readouterr().err


@given(st.dictionaries(st.sampled_from(FUELS), st.integers(1, 9), min_size=1), st.integers(0, 9))
def test_limit_lies_among_those_of_the_fuels_and_scales_with_dilution(fuels, nitrogen):
    total = sum(fuels.values()) + nitrogen
    amounts = [(name, parts / total) for name, parts in (fuels | {"nitrogen": nitrogen}).items()]
    gas = gas_limits(amounts, ["nitrogen"])
    pure = [part.lfl for part in gas.components if not part.inert]
    assert min(pure) - 1e-9 <= gas.fuel_only.lfl <= max(pure) + 1e-9
    assert gas.whole_gas.lfl * (1 - nitrogen / total) == pytest.approx(gas.fuel_only.lfl)


def test_misfiled_handbook_rows_go_to_the_compound_that_they_name():
    for name in ("methyl isobutyl ketone", "mesityl oxide"):
        assert gas_limits([(name, 100)], source="nfpa").components[0].entry.lower() == name
    with pytest.raises(ValueError, match="no lower limit"):
        gas_limits([("epibromohydrin", 100)], source="nfpa")
