"""`finaudit accounts`: rank one client's accounts from a trial balance or a journal, with no database."""

import sys
from argparse import ArgumentParser, ArgumentTypeError, Namespace
from calendar import month_name
from dataclasses import replace
from datetime import date
from decimal import Decimal
from pathlib import Path
from typing import Any

import pandas as pd

from finaudit.books.accounts.books import AccountFigures, SummedJournal
from finaudit.books.accounts.deriving import NO_OPENING, derive
from finaudit.books.accounts.expectations import assumed_materiality
from finaudit.books.accounts.files import figures_of, is_a_journal
from finaudit.books.accounts.ranking import Ranked, rank_accounts
from finaudit.books.accounts.summing import last_year_end, sum_journal
from finaudit.books.entry_tests.catalogue import MATERIALITY
from finaudit.books.journal.lines import Lines
from finaudit.cli.proof import add_file_arguments, answers_of, print_proof, reading_file
from finaudit.readers.files import open_table
from finaudit.readers.journal.fields import JournalMapping
from finaudit.readers.journal.reading import read_journal
from finaudit.readers.names import listed
from finaudit.readers.questions import answers_in
from finaudit.readers.table import Table
from finaudit.readers.trial_balance.beside import with_account_names
from finaudit.readers.trial_balance.fields import TrialBalanceMapping
from finaudit.readers.trial_balance.reading import TrialBalance, read_trial_balance
from finaudit.spreadsheets import save_frame
from scoring.errors import DataError
from scoring.results.words import counted

_REASONS, _FIRST = 3, 10
_DERIVED = "The balances are derived from the journal."
_FROM_NIL = "If the books begin with it, add --from-nil."
_MONEY = ("balance", "prior_balance", "change")


def add_arguments(parser: ArgumentParser) -> None:
    add_file_arguments(parser)
    parser.add_argument("--out", required=True, type=Path, metavar="F", help="the ranking: .csv or .xlsx")
    parser.add_argument("--ledger", type=Path, metavar="FILE", help="the journal of a trial balance")
    parser.add_argument("--year-end", type=_month, metavar="MONTH", help="such as 3 or March")
    parser.add_argument("--materiality", default="", metavar="N", help="default: a customary one is assumed")
    parser.add_argument("--from-nil", action="store_true", help="the books begin with the journal")


def run(args: Namespace) -> None:
    given, answers = MATERIALITY.read({"materiality": args.materiality}), answers_of(args)
    spelling: tuple[Any, ...] = ({}, args.sheet, args.decimal, args.date_order, answers)
    year_end: date | None
    trial = None
    with reading_file(args.file):
        table = open_table(args.file, sheet=args.sheet, answers=answers)
        if is_a_journal(table, JournalMapping(*spelling)):
            if args.ledger:
                raise DataError("It is a journal itself. With --ledger, FILE is the trial balance.")
            journal = _summed(args, args.file, table, JournalMapping(*spelling))
            accounts, year_end = derive(journal), journal.year_end
            notes = [_DERIVED if journal.from_the_start else f"{NO_OPENING} {_FROM_NIL}"]
        else:
            trial = read_trial_balance(table, replace(TrialBalanceMapping(*spelling), year_end=args.year_end))
            print_proof(args.file, trial.report)
            (accounts, year_end), notes = figures_of(trial, args.year_end), []
    if args.ledger:
        with reading_file(args.ledger, "ledger"):
            mapping = JournalMapping({}, None, args.decimal, args.date_order, answers_in(answers, "ledger"))
            table = open_table(args.ledger, sheet=mapping.sheet, answers=mapping.answers)
            journal = _summed(args, args.ledger, table, mapping, year_end, trial)
        found = journal.of([(each.number, each.name) for each in accounts])
        accounts = [replace(each, posted=posted) for each, posted in zip(accounts, found, strict=True)]
        matched = {posted.account for posted in found if posted}
        if strays := [each.label for each in journal.accounts if each.moved and each.account not in matched]:
            notes.append(f"The trial balance lacks these accounts of the journal: {listed(strays)}.")
    if unplaced := [each.name or each.number for each in accounts if not each.area]:
        notes.append(f"No line item is known for {listed(unplaced)}, which profit and the drivers leave out.")
    if all(each.prior is None for each in accounts):
        notes.append("Last year's balances are not known, so nothing is compared with them.")
    print(*notes, sep="\n", end="\n" if notes else "", file=sys.stderr)

    materiality, basis = (given, "") if given else assumed_materiality(accounts)
    ranking = rank_accounts(accounts, materiality)
    save_frame(_frame(accounts, ranking), args.out, dict.fromkeys(_MONEY, "#,##0.00"))
    print(f"Materiality is {f'taken as {materiality:,f}: {basis}' if basis else f'{materiality:,f}'}.")
    print(f"The first accounts{f' at {year_end}' if year_end else ''} (a reason to look is not a finding)")
    for each in (each for each in ranking[:_FIRST] if each.reasons):
        account = accounts[each.place]
        print(f"  {each.rank:>2}  {f'{account.number} {account.name}'.strip()}: {each.reasons[0].text}")
    print(f"{counted(len(accounts), 'account')} written to {args.out}.")


def _summed(
    args: Namespace,
    path: Path,
    table: Table,
    mapping: JournalMapping,
    end: date | None = None,
    trial: TrialBalance | None = None,
) -> SummedJournal:
    read = with_account_names(read_journal(table, mapping), trial)
    print_proof(path, read.report)
    lines = Lines(read.lines, read.decimals, read.stated)
    end = end or last_year_end(lines, args.year_end)
    return sum_journal(lines, end, {"materiality": args.materiality}, args.from_nil)


def _frame(accounts: list[AccountFigures], ranking: list[Ranked]) -> pd.DataFrame:
    def row(account: AccountFigures, ranked: Ranked) -> list[str | Decimal | int | None]:
        reasons = [reason.text for reason in ranked.reasons] + [""] * _REASONS
        names = account.number or account.name, account.name, account.area.value if account.area else ""
        return [*names, account.balance, account.prior, account.change, ranked.rank, *reasons[:_REASONS]]

    header = ["account", "name", "line_item", *_MONEY, "rank", *(f"reason_{n + 1}" for n in range(_REASONS))]
    return pd.DataFrame([row(accounts[each.place], each) for each in ranking], columns=header)


def _month(text: str) -> int:
    for number, name in enumerate(month_name):
        if number and text.strip().lower().lstrip("0") in (str(number), name.lower(), name[:3].lower()):
            return number
    raise ArgumentTypeError("give a month, such as 3 or March")
