"""`finaudit parties`: rank a list of vendors or customers, or examine an aged list, with no database."""

from argparse import ArgumentParser, Namespace
from collections.abc import Iterator
from datetime import date
from functools import partial
from pathlib import Path

from finaudit.books.journal.lines import Lines
from finaudit.books.parties import aged
from finaudit.books.parties.ranking import rank_parties
from finaudit.cli.proof import add_file_arguments, answers_of, print_proof, reading_file
from finaudit.readers.files import open_table
from finaudit.readers.journal.fields import JournalMapping
from finaudit.readers.journal.reading import read_journal
from finaudit.readers.parties.fields import Field, PartyMapping
from finaudit.readers.parties.reading import PartyList, read_parties
from finaudit.readers.questions import Answers, answers_in
from finaudit.readers.trial_balance.beside import BESIDE_A_JOURNAL, read_beside, with_account_names
from finaudit.readers.trial_balance.reading import TrialBalance
from finaudit.spreadsheets import save_frame
from scoring.results.words import counted

_REASONS, _FIRST = 3, 10


def add_arguments(parser: ArgumentParser) -> None:
    add_file_arguments(parser)
    parser.add_argument("--out", required=True, type=Path, metavar="F", help="the ranking: .csv or .xlsx")
    parser.add_argument("--ledger", type=Path, metavar="FILE", help="a journal or a list of payments")
    parser.add_argument("--staff", type=Path, metavar="FILE", help="a list of staff, to compare details with")
    group = parser.add_argument_group("an aged list")
    group.add_argument("--trial-balance", type=Path, metavar="FILE", help="holds its control account")
    group.add_argument("--control", default="", metavar="ACCOUNT", help="that account's number or name")
    group.add_argument(
        "--period-end", type=date.fromisoformat, metavar="YYYY-MM-DD", help="match the ledger's later cash"
    )
    columns = parser.add_argument_group("columns", 'Recognised by name unless given here. "" leaves one out.')
    for field in Field:
        columns.add_argument(f"--{field}".replace("_", "-"), metavar="COL", help=field.label.lower())


def run(args: Namespace) -> None:
    options, answers = vars(args), answers_of(args)
    chosen = {field.value: options[field] for field in Field if options[field] is not None}
    listed = _read(args.file, PartyMapping(chosen, args.sheet, args.decimal, args.date_order, answers))
    staff = args.staff and _read(args.staff, PartyMapping(answers=answers_in(answers, "staff")), "staff")
    trial = args.trial_balance and _read_trial(args.trial_balance, answers)
    ledger = args.ledger and _read_ledger(args.ledger, answers, trial)
    ranking = rank_parties(listed, ledger, staff)
    summary = [*_aged(args, listed, ledger, trial), *ranking.notes]
    parties = ranking.parties
    own = {
        listed.columns[field]: parties[field] for field in (Field.KEY, Field.NAME) if field in listed.columns
    }
    if Field.NAME not in listed.columns:  # one that is not on the list is known only by its name
        own[listed.columns[Field.KEY]] = parties[Field.KEY].where(
            parties[Field.KEY] != "", parties[Field.NAME]
        )
    reasons = {f"reason_{n + 1}": parties["reasons"].str.get(n).astype("str") for n in range(_REASONS)}
    save_frame(parties[[]].assign(**own | {"rank": parties["rank"]} | reasons), args.out)
    flagged = parties[parties["reasons"].str.len() > 0]
    print(
        *summary,
        f"{counted(len(flagged), 'party shows', 'parties show')} a sign: a reason to look, not a finding.",
        sep="\n",
    )
    for party in flagged.head(_FIRST).to_dict("records"):
        print(f"  {party['rank']:>2}  {party['key']} {party['name']}: {', '.join(party['signs'])}")
    print(f"{counted(len(parties), 'party', 'parties')} written to {args.out}.")


def _read(path: Path, mapping: PartyMapping, scope: str = "") -> PartyList:
    with reading_file(path, scope):
        listed = read_parties(open_table(path, sheet=mapping.sheet, answers=mapping.answers), mapping)
    print_proof(path, listed.report)
    return listed


def _read_trial(path: Path, answers: Answers) -> TrialBalance:
    with reading_file(path, BESIDE_A_JOURNAL):
        trial = read_beside(JournalMapping(answers=answers), partial(open_table, path))
    print_proof(path, trial.report)
    return trial


def _read_ledger(path: Path, answers: Answers, trial: TrialBalance | None) -> Lines:
    with reading_file(path, "ledger"):
        mapping = JournalMapping(answers=answers_in(answers, "ledger"))
        journal = read_journal(open_table(path, sheet=mapping.sheet, answers=mapping.answers), mapping)
    print_proof(path, journal.report)
    return Lines(with_account_names(journal, trial).lines, journal.decimals)


def _aged(
    args: Namespace, listed: PartyList, ledger: Lines | None, trial: TrialBalance | None
) -> Iterator[str]:
    if Field.BALANCE not in listed.parties and not trial:
        return
    ageing = aged.ageing_of(listed, ledger, args.period_end)
    yield from (f"{label:<32}{value}" for label, value in aged.facts(listed, ageing))
    if trial:
        control = aged.agreement(ageing, aged.control_accounts(listed, trial.accounts, args.control))
        yield f"{control.name:<32}{control.state}: {control.finding}"
