from argparse import ArgumentParser

import pytest

from finaudit.cli.reading import add_reading_arguments, read_observations
from scoring.errors import DataError
from tests.readers.views import figures, keys, plain

LOANS = "Loan ,Year,Takings,Region,Sex,default,loss\nA,FY24,5.5,1,F,1,9\nB,FY24,,2,M,0,0\nTotal,,5.5,,,,9\n"


@pytest.fixture
def command(tmp_path):
    def command(content, options):
        (path := tmp_path / "client.csv").write_text(content, encoding="utf-8")
        parser = ArgumentParser()
        add_reading_arguments(parser, outcomes=True)
        return read_observations(parser.parse_args([str(path), *options.split()]))

    return command


def test_what_is_set_aside_goes_to_standard_error(command, capsys):
    result = command(LOANS, "--id LOAN --period year")
    assert result.identity.to_dict("list") == {"Loan": ["A", "B"], "Year": ["FY24", "FY24"]}
    assert (list(result.dataset.columns), result.dataset.outcome) == (["Takings", "Region"], None)
    printed = capsys.readouterr()
    assert not printed.out
    assert all(part in printed.err for part in ('Row 4: "Total"', '"Sex": It is a personal', "--outcome"))


def test_options_correct_the_proposal(command):
    result = command(
        LOANS,
        "--id loan --period year --outcome default --loss loss --include sex --industry region "
        "--item revenue=takings --blank-zero takings "
        "--unit thousands --currency eur --exclude A --year-end 6",
    )
    dataset = result.dataset
    assert (keys(result), figures(result)) == (["B"], {"Takings": [0], "Region": ["2"], "Sex": ["M"]})
    assert (dataset.items, dataset.unit, dataset.currency) == ({"revenue": "Takings"}, 1e3, "EUR")
    assert (plain(dataset.outcome), plain(dataset.loss), dataset.period_end[0].month) == ([0], [0], 6)


@pytest.mark.parametrize(
    ("content", "options", "option"),
    [
        ("id,x\nA,1.234\n", "", "--decimal comma"),
        ("id,when,x\nA,03/04/2024,1\n", "--period when", "--date-order dmy"),
        ("id,year,x\nA,2023,1\nA,2024,2\n", "", "--period year"),
        ("id,x,y\nA,1,bad\nB,2,good\n", "--outcome y", "--yes bad"),
    ],
)
def test_ambiguity_is_refused_with_the_option_that_settles_it(command, content, options, option):
    with pytest.raises(DataError, match=option.split()[0]):
        command(content, f"--id id {options}")
    assert command(content, f"--id id {options} {option}").dataset.keys[0] == "A"


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ("--id laon", 'no column "laon". Did you mean "Loan"'),
        ("--id loan --ignore zzz", 'no column "zzz". It has "Loan", "Year"'),
        ("--id loan --outcome loan", "cannot be both key and outcome"),
        ("--id loan --exclude Z", 'no entity "Z"'),
        ("--id loan --item colour=Takings", "ITEM is one of"),
        ("--id loan --outcome sex --yes X", 'No outcome in "Sex" is "X"'),
        ("--id loan --year-end 13", "month of the year end"),
    ],
)
def test_wrong_option_names_its_cause(command, options, cause):
    with pytest.raises(DataError, match=cause):
        command(LOANS, options)


def test_statement_takes_its_key_and_period_names_from_the_options(command):
    result = command("Firm,Item,2023,2024\nA,Revenue,1,2\nA,Cash,3,4\n", "--id firm --period year")
    assert result.identity.to_dict("list") == {"Firm": ["A", "A"], "year": ["2023", "2024"]}
