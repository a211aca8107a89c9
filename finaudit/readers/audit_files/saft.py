"""SAF-T Financial: the OECD's schema as Norway, Denmark, Luxembourg and others use it, and Portugal's."""

from decimal import Decimal
from typing import IO

from finaudit.readers.audit_files.books import Books, Line, amount_of, moment_of, optional_moment
from finaudit.readers.audit_files.charts import NORWAY, PORTUGAL, type_in
from finaudit.readers.audit_files.elements import ElementTexts, read_records
from finaudit.readers.audit_files.proof import count_check, total_checks
from scoring.errors import DataError

_LINES = ("Line", "TransactionLine", "DebitLine", "CreditLine")
# Portugal lists the accounts that only sum others beside those that take entries.
_SUMMING = ("GR", "GA", "AR", "AA")
_ROLES = ("Customer", "Supplier")


def read_saft(stream: IO[bytes]) -> Books:
    reader = _Reader()
    handlers = {
        "AuditFile/Header": reader.header,
        "GeneralLedgerAccounts/Account": reader.account,
        "MasterFiles/GeneralLedger": reader.account,
        "AuditFile/GeneralLedgerEntries": reader.totals,
        "GeneralLedgerEntries/Journal": lambda journal: None,
        "Journal/Transaction": reader.entry,
        **{f"{parent}/{role}": reader.party for role in _ROLES for parent in (f"{role}s", "MasterFiles")},
        **{f"{parent}/{name}": reader.line for name in _LINES for parent in ("Transaction", "Lines")},
    }
    read_records(stream, handlers)
    return reader.books


def _balance(account: ElementTexts, when: str) -> Decimal:
    return amount_of(account[f"{when}DebitBalance"]) - amount_of(account[f"{when}CreditBalance"])


class _Reader:
    def __init__(self) -> None:
        self.books = Books("SAF-T Financial")
        self.parties: dict[tuple[str, str], str] = {}
        self.chart: dict[str, str] = {}
        self.first_period = ""

    def header(self, header: ElementTexts) -> None:
        books = self.books
        books.company = header.first("Company/Name", "CompanyName")
        books.currency = header.first("DefaultCurrencyCode", "CurrencyCode")
        start = header.first("SelectionCriteria/SelectionStartDate", "StartDate")
        books.start = optional_moment(start)[:10]
        year, period = (header[f"SelectionCriteria/PeriodStart{part}"] for part in ("Year", ""))
        self.first_period = f"{year}-{period.zfill(2)}"
        if header["AuditFileCountry"] == "NO":
            self.chart = NORWAY
        elif header["CompanyAddress/Country"] == "PT":
            self.chart = PORTUGAL

    def account(self, account: ElementTexts) -> None:
        if not (number := account["AccountID"]) or account["GroupingCategory"] in _SUMMING:
            return
        books, stated = self.books, account["AccountType"]
        standard = account.first("StandardAccountID", "GroupingCode") if self.chart is NORWAY else ""
        books.names[number] = account["AccountDescription"]
        books.types[number] = type_in(self.chart, standard or number) or ("" if stated == "GL" else stated)
        books.opening[number] += _balance(account, "Opening")
        if account.first("ClosingDebitBalance", "ClosingCreditBalance"):
            books.closing[number] += _balance(account, "Closing")

    def party(self, party: ElementTexts) -> None:
        self.parties[party.name, party[f"{party.name}ID"]] = party.first("Name", "CompanyName")

    def entry(self, entry: ElementTexts) -> None:
        self.books.end_entry(entry["TransactionID"])
        # Periods count from the financial year's start, so they are months only if an entry shows it.
        month, period = entry["TransactionDate"][:7], entry["Period"].zfill(2)
        if not self.books.start and month == self.first_period and month.endswith(period):
            self.books.start = moment_of(f"{month}-01")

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
        posted = Line(
            entry=entry["TransactionID"] or f"(unnumbered {self.books.entries + 1})",
            source=entry.first("VoucherDescription", "VoucherType")
            or journal.first("Description", "JournalID"),
            date=moment_of(entry.first("TransactionDate", "GLPostingDate"))[:10],
            account=line["AccountID"],
            party=next(parties, ""),
            reference=line.first("ReferenceNumber", "SourceDocumentID"),
            description=line["Description"] or entry["Description"],
            poster=entry["SourceID"],
            entered=optional_moment(line["SystemEntryDate"] or entry["SystemEntryDate"]),
        )
        self.books.post(posted, amount_of(debit), amount_of(credit))

    def totals(self, stated: ElementTexts) -> None:
        books, count = self.books, stated["NumberOfEntries"]
        of_lines = amount_of(count) == books.sums.lines != books.entries  # as some packages understand it
        books.checks += count_check(
            count, *((books.sums.lines, "lines") if of_lines else (books.entries, "entries"))
        )
        books.checks += total_checks(stated["TotalDebit"], stated["TotalCredit"], books.sums, "The lines'")
