"""The Dutch XML Auditfile Financieel, after the tax office's schemas of versions 3.2 and 4.0.

Run on a file of Multivers (3.2), and compared with parts of files of Exact Online (3.2) and Twinfield (3.1).
Versions 3.0 and 3.1 are read alike, but their schemas were not checked. Version 2 is refused.
"""

import re
from decimal import Decimal
from typing import IO

from finaudit.readers.audit_files.books import Books, Line, Sums, amount_of, moment_of, optional_moment
from finaudit.readers.audit_files.charts import type_in
from finaudit.readers.audit_files.dating import day_before
from finaudit.readers.audit_files.dutch_types import RGS, type_by_name
from finaudit.readers.audit_files.elements import ElementTexts, read_records
from finaudit.readers.audit_files.proof import count_check, total_checks
from scoring.errors import DataError

_CODES = ("RGScode", "taxonomy/entryPoint/conceptRef", "leadReference", "leadCode", "leadCrossRef")
# The types of journal that the tests must know, whatever the company calls them.
_JOURNALS = {"M": "memorial", "O": "opening"}


def read_xaf(stream: IO[bytes]) -> Books:
    reader = _Reader()
    handlers = {
        "/auditfile": reader.version,
        "auditfile/header": reader.header,
        "auditfile/company": reader.company,
        "customersSuppliers/customerSupplier": reader.party,
        "generalLedger/ledgerAccount": reader.account,
        "taxonomy/taxoElement": reader.reference_code,
        "periods/period": reader.period,
        "company/openingBalance": reader.opening_totals,
        "openingBalance/obLine": reader.opening_line,
        "company/transactions": reader.totals,
        "transactions/journal": lambda journal: None,
        "journal/transaction": reader.entry,
        "transaction/trLine": reader.line,
    }
    read_records(stream, handlers)
    return reader.books


def _coded_type(code: str) -> str:
    """A taxonomy writes its address or prefix before the code."""
    return type_in(RGS, re.split("[#:]|rgs-i_", code)[-1])


def _sides(line: ElementTexts) -> tuple[Decimal, Decimal]:
    amount, side = amount_of(line["amnt"]), line["amntTp"].upper()
    if not line["amnt"] or (amount and side not in ("D", "C")):
        raise DataError("A line lacks its amnt, or its amntTp is neither D nor C.")
    return (amount, Decimal(0)) if side == "D" else (Decimal(0), amount)


class _Reader:
    def __init__(self) -> None:
        self.books = Books("XAF")
        self.parties: dict[str, str] = {}
        self.opening = Sums()

    def version(self, root: ElementTexts) -> None:
        if found := re.search(r"XAF[/_](\d\.\d)", " ".join(root.values()), re.I):
            self.books.format = f"XAF {found[1]}"

    def header(self, header: ElementTexts) -> None:
        if header["auditfileVersion"].upper().startswith("CLAIR"):
            raise DataError("This is version 2 of the Auditfile. Export it as XAF 3 or 4.")
        self.books.currency, self.books.start = header["curCode"], optional_moment(header["startDate"])[:10]
        self.books.end = optional_moment(header["endDate"])[:10]
        self.books.year_end = day_before(self.books.start)

    def company(self, company: ElementTexts) -> None:
        self.books.company = company["companyName"]

    def party(self, party: ElementTexts) -> None:
        self.parties[party["custSupID"]] = party["custSupName"]

    def account(self, account: ElementTexts) -> None:
        number, name = account["accID"], account["accDesc"]
        coded = next(filter(None, (_coded_type(account[path]) for path in _CODES)), "")
        self.books.names[number] = name
        self.books.types[number] = coded or type_by_name(number, name, account["accTp"].upper())

    def reference_code(self, link: ElementTexts) -> None:
        if kind := _coded_type(link["txCd"]):
            self.books.types[link["glAccID"]] = kind

    def period(self, period: ElementTexts) -> None:
        first, last = (optional_moment(period[f"{each}DatePeriod"])[:10] for each in ("start", "end"))
        if first and last:
            self.books.periods[period["periodNumber"].lstrip("0")] = first, last

    def opening_line(self, line: ElementTexts) -> None:
        debit, credit = _sides(line)
        self.opening.add(debit, credit)
        self.books.opening[line["accID"]] += debit - credit

    def opening_totals(self, stated: ElementTexts) -> None:
        if self.opening.lines or amount_of(stated["linesCount"]):
            self._check(stated, self.opening, "opening lines", "The opening balances'")

    def entry(self, entry: ElementTexts) -> None:
        self.books.end_entry(self._label(entry))

    def _label(self, entry: ElementTexts) -> str:
        """A number is unique only in its journal."""
        journal, number = entry.within("journal")["jrnID"], self.books.numbered(entry["nr"])
        return number if number.startswith(f"{journal}.") else f"{journal} {number}".lstrip()

    def line(self, line: ElementTexts) -> None:
        entry, journal, (debit, credit) = line.within("transaction"), line.within("journal"), _sides(line)
        source, kind = journal.first("desc", "jrnID"), _JOURNALS.get(journal["jrnTp"].upper(), "")
        books, period = self.books, entry["periodNumber"].lstrip("0")
        day = moment_of(entry["trDt"] or line["effDate"])[:10]
        # Period 0 holds the opening balances, which may be posted months after the day that they are of.
        first, last = books.periods.get("", (day, day))
        if entry["periodNumber"] and not period and (kind == "opening" or first == last <= books.start):
            kind, day = "opening", books.start or day
        if kind == "opening":
            books.posted_opening[line["accID"]] += debit - credit
        posted = Line(
            entry=self._label(entry),
            source=source if kind[:6] in source.lower() else f"{source} ({kind})",
            date=day,
            account=line["accID"],
            party=self.parties.get(line["custSupID"]) or line["custSupID"],
            reference=line.first("invRef", "docRef"),
            description=line["desc"] or entry["desc"],
            poster=entry.first("userID", "User", "sourceID"),
            period=period,
        )
        self.books.post(posted, debit, credit)

    def totals(self, stated: ElementTexts) -> None:
        self._check(stated, self.books.sums, "lines", "The lines'")

    def _check(self, stated: ElementTexts, sums: Sums, what: str, whose: str) -> None:
        self.books.checks += count_check(stated["linesCount"], sums.lines, what)
        self.books.checks += total_checks(stated["totalDebit"], stated["totalCredit"], sums, whose)
