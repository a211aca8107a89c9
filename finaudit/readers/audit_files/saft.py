"""SAF-T Financial, after Norway's schema 1.30, which builds on the OECD's 2.00, and Portugal's 1.04_01.

Run on an example of the Norwegian tax office. The variants of Austria (1.01), Denmark, Lithuania (2.01),
Luxembourg (FAIA 2.01) and Romania (D406) follow what public programs write and read. Their schemas, the
OECD's own and Norway's 1.10 and 1.20 were not checked.
"""

import re
from collections import Counter
from decimal import Decimal
from typing import IO

from finaudit.readers import limits
from finaudit.readers.audit_files.books import Books, Line, amount_of, moment_of, optional_moment
from finaudit.readers.audit_files.dating import day_before
from finaudit.readers.audit_files.elements import ElementTexts, read_records
from finaudit.readers.audit_files.proof import count_check, total_checks
from finaudit.readers.audit_files.saft_types import type_of
from finaudit.readers.audit_files.stated import CLOSING
from finaudit.readers.report import Check
from scoring.errors import DataError

_LINES = ("Line", "TransactionLine", "DebitLine", "CreditLine")
# Portugal lists the accounts that only sum others beside those that take entries.
_SUMMING = ("GR", "GA", "AR", "AA")
_ROLES = ("Customer", "Supplier")
_CHECKED = ("NO", "PT")


def read_saft(stream: IO[bytes]) -> Books:
    reader = _Reader()
    handlers = {
        "AuditFile/Header": reader.header,
        "MasterFiles/GeneralLedgerAccounts": lambda accounts: None,
        "GeneralLedgerAccounts/Account": reader.account,
        "MasterFiles/GeneralLedger": reader.account,
        "AuditFile/GeneralLedgerEntries": reader.totals,
        "GeneralLedgerEntries/Journal": lambda journal: None,
        "Journal/Transaction": reader.entry,
        **{f"{parent}/{role}": reader.party for role in _ROLES for parent in (f"{role}s", "MasterFiles")},
        **{f"{parent}/{name}": reader.line for name in _LINES for parent in ("Transaction", "Lines")},
    }
    read_records(stream, handlers)
    return reader.finished()


def _balance(account: ElementTexts, when: str) -> Decimal:
    return amount_of(account[f"{when}DebitBalance"]) - amount_of(account[f"{when}CreditBalance"])


def _month(year: str, period: str) -> int | None:
    """A period as if it were a month, counted from year 0. Periods 0 and 13 open and close a year."""
    if re.fullmatch(r"(?:19|2[01])\d\d \d{1,3}", f"{year} {period}", re.A):
        return int(year) * 12 + min(max(int(period), 1), 12) - 1
    return None


def _first_day(month: int) -> str:
    return f"{month // 12}-{month % 12 + 1:02}-01"


class _Reader:
    def __init__(self) -> None:
        self.books = Books("SAF-T Financial")
        self.parties: dict[tuple[str, str], str] = {}
        self.country = ""
        self.selected: list[int | None] = [None, None]
        self.lines: list[tuple[Line, Decimal, Decimal]] = []
        self.periods: set[int] = set()
        self.lags: Counter[int] = Counter()  # by how many months the entries' dates follow their periods

    def header(self, header: ElementTexts) -> None:
        books = self.books
        books.company = header.first("Company/Name", "CompanyName")
        books.currency = header.first("DefaultCurrencyCode", "CurrencyCode")
        books.start, books.end = (
            optional_moment(header.first(f"SelectionCriteria/Selection{each}Date", f"{each}Date"))[:10]
            for each in ("Start", "End")
        )
        books.year_end = optional_moment(header["FiscalYearTo"])[:10]
        self.selected = [
            _month(*(header[f"SelectionCriteria/Period{each}{part}"] for part in ("Year", "")))
            for each in ("Start", "End")
        ]
        self.country = header.first("AuditFileCountry", "CompanyAddress/Country").upper()
        if (parts := header["NumberOfParts"]) not in ("", "0", "1"):
            said = f"The file is only part {header['PartNumber'][:9]} of {parts[:9]}. Export it as one file."
            books.checks.append(Check(said, False))

    def account(self, account: ElementTexts) -> None:
        if not (number := account["AccountID"]):
            return
        if account["GroupingCategory"] in _SUMMING and not account["AccountType"]:
            return
        books = self.books
        books.names[number] = account["AccountDescription"]
        books.types[number] = type_of(account, self.country)
        books.opening[number] += _balance(account, "Opening")
        if account.first("ClosingDebitBalance", "ClosingCreditBalance"):
            books.closing[number] += _balance(account, "Closing")

    def party(self, party: ElementTexts) -> None:
        name = party.first("Name", "CompanyName", "CompanyStructure/Name", f"{party.name}Name")
        self.parties[party.name, party[f"{party.name}ID"]] = name

    def _label(self, entry: ElementTexts) -> str:
        """Portugal writes the date before the journal and the number, which would hide the series."""
        return self.books.numbered(entry["TransactionID"].removeprefix(f"{entry['TransactionDate']} "))

    def entry(self, entry: ElementTexts) -> None:
        books, mark = self.books, self._mark(entry)
        month = _month(entry["PeriodYear"], entry["Period"])
        for line, debit, credit in self.lines:
            source = f"{line.source} {mark}".strip()
            books.post(line._replace(source=source, period=str(month)), debit, credit)
            if entry["Period"] in ("0", "00"):
                books.posted_opening[line.account] += debit - credit
        if month is not None and self.lines:
            self.periods.add(month)
            if (dated := _month(*self.lines[0][0].date.split("-")[:2])) is not None:
                self.lags[dated - month] += 1
        self.lines = []
        books.end_entry(self._label(entry))

    def _mark(self, entry: ElementTexts) -> str:
        """Portugal marks closing entries (A) and adjustments. Romania closes into account 121 each month."""
        accounts, kind = [line.account for line, *_ in self.lines], entry["TransactionType"]
        if self.country == "PT":
            closes = kind == "A" and all(each.startswith(("6", "7", "8")) for each in accounts)
            return CLOSING if closes else "(adjustment)" if kind in ("R", "J") else ""
        if self.country == "RO":
            others = [each for each in accounts if not each.startswith("121")]
            if len(others) < len(accounts) and all(each.startswith(("6", "7")) for each in others):
                return CLOSING
        return ""

    def line(self, line: ElementTexts) -> None:
        entry, journal = line.within("Transaction"), line.within("Journal")
        if journal.parent is None:  # a line of an invoice or payment among the source documents
            return
        # `Amount` is in the books' currency, whatever `CurrencyAmount` stands beside it.
        debit, credit = (line.first(f"{side}Amount/Amount", f"{side}Amount") for side in ("Debit", "Credit"))
        if not debit and not credit:
            raise DataError("A line has neither a DebitAmount nor a CreditAmount.")
        # Romania writes 0 for no party.
        named = [(role, each[f"{role}ID"]) for each in (line, entry) for role in _ROLES]
        parties = (self.parties.get(pair) or pair[1] for pair in named if pair[1] not in ("", "0"))
        # A time in UTC is not the office's, and would mislead the test of working hours.
        local = "" if line["SystemEntryTime"].endswith(("Z", "+00:00")) else line["SystemEntryTime"]
        posted = Line(
            entry=self._label(entry),
            source=entry.first("VoucherDescription", "VoucherType")
            or journal.first("Description", "JournalID"),
            date=moment_of(entry.first("TransactionDate", "GLPostingDate"))[:10],
            account=line["AccountID"],
            party=next(parties, ""),
            reference=line.first("ReferenceNumber", "SourceDocumentID"),
            description=line.first("Description", "PostingText") or entry["Description"],
            poster=entry["SourceID"],
            entered=optional_moment(local or line["SystemEntryDate"] or entry["SystemEntryDate"]),
        )
        self.lines.append((posted, amount_of(debit), amount_of(credit)))
        limits.check_shape(len(self.lines), len(posted))

    def totals(self, stated: ElementTexts) -> None:
        books, count = self.books, stated["NumberOfEntries"]
        of_lines = amount_of(count) == books.sums.lines != books.entries  # as some packages understand it
        books.checks += count_check(
            count, *((books.sums.lines, "lines") if of_lines else (books.entries, "entries"))
        )
        books.checks += total_checks(stated["TotalDebit"], stated["TotalCredit"], books.sums, "The lines'")

    def finished(self) -> Books:
        books = self.books
        if self.country not in _CHECKED:
            books.notes.append(
                "The reader follows the schemas of Norway and Portugal. This country's was not checked, "
                "so look over the accounts' types."
            )
        # Periods count from the financial year's start, and are months only if most entries show it.
        for lag, count in self.lags.most_common(1):
            if 2 * count > self.lags.total():
                self._place_periods(lag)
        return books

    def _place_periods(self, lag: int) -> None:
        books, (first, last) = self.books, self.selected
        books.periods = {
            str(each): (_first_day(each + lag), day_before(_first_day(each + lag + 1)))
            for each in self.periods
        }
        if first is not None and last is not None:
            books.start = books.start or _first_day(first + lag)
            books.end = books.end or day_before(_first_day(last + lag + 1))
        # Some packages number the periods as the calendar does, whenever their year starts.
        if not books.year_end and (lag or books.start[:4] == books.end[:4]):
            books.year_end = day_before(_first_day(min(self.periods) // 12 * 12 + lag))
