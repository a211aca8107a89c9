"""The Dutch XML Auditfile Financieel, versions 3.0 to 3.2."""

from collections import defaultdict
from decimal import Decimal
from typing import IO

from finaudit.readers.audit_files.books import Books, Line, Sums, amount_of, moment_of, optional_moment
from finaudit.readers.audit_files.charts import NETHERLANDS, type_in
from finaudit.readers.audit_files.elements import ElementTexts, read_records
from finaudit.readers.audit_files.proof import count_check, total_checks
from scoring.errors import DataError

_TYPES = {"B": "Balance sheet", "P": "Profit and loss"}
# The types of journal that the tests must know, whatever the company calls them.
_JOURNALS = {"M": "memorial", "O": "opening"}


def read_xaf(stream: IO[bytes]) -> Books:
    reader = _Reader()
    handlers = {
        "auditfile/header": reader.header,
        "auditfile/company": reader.company,
        "customersSuppliers/customerSupplier": reader.party,
        "generalLedger/ledgerAccount": reader.account,
        "company/openingBalance": reader.opening_totals,
        "openingBalance/obLine": reader.opening_line,
        "company/transactions": reader.totals,
        "transactions/journal": lambda journal: None,
        "journal/transaction": reader.entry,
        "transaction/trLine": reader.line,
    }
    read_records(stream, handlers)
    books = reader.books
    if reader.posted_opening and _held(reader.posted_opening) == _held(books.opening):
        books.opening.clear()
        books.notes.append("The opening balances are also posted in a journal, and are counted once.")
    return books


def _held(balances: dict[str, Decimal]) -> dict[str, Decimal]:
    return {account: balance for account, balance in balances.items() if balance}


def _sides(line: ElementTexts) -> tuple[Decimal, Decimal]:
    amount, side = amount_of(line["amnt"]), line["amntTp"].upper()
    if not line["amnt"] or (amount and side not in ("D", "C")):
        raise DataError("A line lacks its amnt, or its amntTp is neither D nor C.")
    return (amount, Decimal(0)) if side == "D" else (Decimal(0), amount)


class _Reader:
    def __init__(self) -> None:
        self.books = Books("XAF 3")
        self.parties: dict[str, str] = {}
        self.opening = Sums()
        self.posted_opening: defaultdict[str, Decimal] = defaultdict(Decimal)

    def header(self, header: ElementTexts) -> None:
        if header["auditfileVersion"].upper().startswith("CLAIR"):
            raise DataError("This is version 2 of the Auditfile. Export it as XAF 3.")
        self.books.currency, self.books.start = header["curCode"], optional_moment(header["startDate"])[:10]

    def company(self, company: ElementTexts) -> None:
        self.books.company = company["companyName"]

    def party(self, party: ElementTexts) -> None:
        self.parties[party["custSupID"]] = party["custSupName"]

    def account(self, account: ElementTexts) -> None:
        number = account["accID"]
        code = account.first("RGScode", "leadReference", "leadCode", "leadCrossRef")
        self.books.names[number] = account["accDesc"]
        self.books.types[number] = type_in(NETHERLANDS, code) or _TYPES.get(account["accTp"].upper(), "")

    def opening_line(self, line: ElementTexts) -> None:
        debit, credit = _sides(line)
        self.opening.add(debit, credit)
        self.books.opening[line["accID"]] += debit - credit

    def opening_totals(self, stated: ElementTexts) -> None:
        if self.opening.lines or amount_of(stated["linesCount"]):
            self._check(stated, self.opening, "opening lines", "The opening balances'")

    def entry(self, entry: ElementTexts) -> None:
        self.books.end_entry(f"{entry.within('journal')['jrnID']} {entry['nr']}")

    def line(self, line: ElementTexts) -> None:
        entry, journal, (debit, credit) = line.within("transaction"), line.within("journal"), _sides(line)
        source, kind = journal.first("desc", "jrnID"), _JOURNALS.get(journal["jrnTp"].upper(), "")
        if kind == "opening":
            self.posted_opening[line["accID"]] += debit - credit
        posted = Line(
            entry=f"{journal['jrnID']} {entry['nr'] or f'(unnumbered {self.books.entries + 1})'}".lstrip(),
            source=source if kind[:6] in source.lower() else f"{source} ({kind})",
            date=moment_of(entry["trDt"] or line["effDate"])[:10],
            account=line["accID"],
            party=self.parties.get(line["custSupID"]) or line["custSupID"],
            reference=line.first("invRef", "docRef"),
            description=line["desc"] or entry["desc"],
            poster=entry.first("userID", "User", "sourceID"),
        )
        self.books.post(posted, debit, credit)

    def totals(self, stated: ElementTexts) -> None:
        self._check(stated, self.books.sums, "lines", "The lines'")

    def _check(self, stated: ElementTexts, sums: Sums, what: str, whose: str) -> None:
        self.books.checks += count_check(stated["linesCount"], sums.lines, what)
        self.books.checks += total_checks(stated["totalDebit"], stated["totalCredit"], sums, whose)
