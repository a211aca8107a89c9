import csv
from decimal import Decimal as D

import pytest

from finaudit.cli import main

HEADER = "Entry,Date,Source,Account,Account name,Description,Debit,Credit"
NAMES = {1000: "Bank", 3000: "Share capital", 3100: "Retained earnings", 4000: "Sales", 6100: "Rent"}
NAMES[6200] = "Repairs"


@pytest.fixture
def accounts(tmp_path):
    def run(file, *options):
        if isinstance(file, str):
            (tmp_path / "in.csv").write_text(file)
            file = tmp_path / "in.csv"
        assert main(["accounts", str(file), *map(str, options), "--out", str(tmp_path / "out.csv")]) == 0
        with (tmp_path / "out.csv").open() as out:
            return {row["account"]: row for row in csv.DictReader(out)}

    return run


def journal(*entries):
    lines = [
        f"{n},{day},{'OB' if 'Opening' in text else 'CB'},{account},{NAMES[account]},{text},"
        + (f"{amount}," if amount > 0 else f",{-amount}")
        for n, (day, text, amounts) in enumerate(entries, 1)
        for account, amount in amounts.items()
    ]
    return "\n".join([HEADER, *lines])


def trading(year, sale=100):
    return [(f"{year}-{m:02}-15", "Trade", {1000: sale - 30, 4000: -sale, 6100: 30}) for m in range(1, 13)]


def balances(rows):
    return {
        key: tuple(row[c] and D(row[c]) for c in ("prior_balance", "balance")) for key, row in rows.items()
    }


OPENING = ("2024-01-01", "Opening balances", {1000: 500, 3000: -100, 3100: -400})
RESTATED = ("2025-01-01", "Opening balances", {1000: 1340, 3000: -100, 3100: -1240})
CLOSING = ("2024-12-31", "Year end", {4000: 1200, 6100: -360, 6200: -5, 3100: -835})


@pytest.mark.parametrize("between", [[], [RESTATED]], ids=["running on", "opened each year"])
def test_two_years_of_journal_give_both_years_balances(accounts, between):
    after_the_year = ("2026-01-10", "Trade", {1000: 7, 4000: -7})
    rows = accounts(journal(OPENING, *trading(2024), *between, *trading(2025, 200), after_the_year))
    assert balances(rows) == {
        "1000": (1340, 3380),
        "3000": (-100, -100),
        "3100": (-400, -1240),
        "4000": (-1200, -2400),
        "6100": (360, 360),
    }


def test_a_closing_entry_does_not_hide_the_years_income(accounts):
    rows = accounts(journal(OPENING, *trading(2024), ("2024-05-02", "Roof", {6200: 5, 1000: -5}), CLOSING))
    assert balances(rows)["4000"] == ("", -1200)
    assert balances(rows)["1000"] == (500, 1335)


def test_without_opening_entries_only_income_has_a_balance(accounts):
    rows = accounts(journal(*trading(2025)))
    assert (rows["1000"]["balance"], D(rows["1000"]["change"]), D(rows["4000"]["balance"])) == (
        "",
        840,
        -1200,
    )
    assert D(accounts(journal(*trading(2025)), "--from-nil")["1000"]["balance"]) == 840


def test_the_year_end_picks_the_year(accounts):
    rows = accounts(journal(OPENING, *trading(2024), *trading(2025, 200)[:7]), "--year-end", "June")
    assert D(rows["4000"]["balance"]) == -6 * 100 - 6 * 200


@pytest.mark.parametrize("options", [["--materiality", "-5"], ["--year-end", "6"]])
def test_bad_options_get_a_sentence(tmp_path, capsys, options):
    (tmp_path / "tb.csv").write_text("Account,31/12/2025\nBank,5\nSales,-5\n")
    assert main(["accounts", str(tmp_path / "tb.csv"), *options, "--out", str(tmp_path / "o.csv")]) == 2
    assert capsys.readouterr().err.rstrip().endswith(".")


@pytest.mark.parametrize("with_journal", [False, True])
def test_the_sample_clients_doubtful_accounts_lead(accounts, shared_data, with_journal):
    client = shared_data / "client"
    rows = accounts(client / "trial_balance.xlsx", *["--ledger", client / "journal.csv.gz"] * with_journal)
    assert {"1100", "1400", "6200", "6300", "6500", "2999"} <= set(list(rows)[:10])


def test_a_quickbooks_journal_agrees_with_its_trial_balance_and_makes_up_no_balance(accounts, shared_data):
    stated, derived = (
        accounts(shared_data / f"quickbooks/{name}.csv") for name in ("trial_balance", "journal")
    )
    assert derived["Checking"]["balance"] == ""
    assert set(stated) - set(derived) == {"Retained Earnings"}
    for key, row in derived.items():
        assert row["change"] == stated[key]["change"]
        assert row["balance"] in ("", stated[key]["balance"])
