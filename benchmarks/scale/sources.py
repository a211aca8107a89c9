"""Generated files of any size: a client's books in each format, its parties, and the SEC's filings."""

from collections.abc import Callable
from io import BytesIO
from zipfile import ZipFile

import numpy as np
import pandas as pd

from benchmarks.parties import vendors
from finaudit.demo import client_books


def books(accounts: int, lines: int) -> tuple[pd.DataFrame, pd.DataFrame]:
    """A journal and its trial balance: the demo client's routine entries, repeated over sub-accounts."""
    random, entries = np.random.default_rng(0), lines // 2
    own = client_books.journal().query("User == 'clerk'")
    parts = accounts // len(client_books.ACCOUNTS) or 1
    first = 2 * np.sort(random.integers(len(own) // 2, size=entries))
    journal = own.iloc[np.column_stack([first, first + 1]).ravel()].reset_index(drop=True)
    part = pd.Series(random.integers(parts, size=len(journal)))
    journal["Account"] = journal["Account"] * 10_000 + part
    journal["Account name"] += " " + part.astype("str")
    journal["Entry"] = journal.index // 2 + 1
    journal["Amount"] = (journal["Amount"].astype(float) * random.random(entries).repeat(2)).round(2)

    moved, chart = journal.groupby("Account")["Amount"].sum(), client_books.trial_balance(own[:0])
    rows = [
        (code, f"{name} {n}", round(opening + moved.get(code, 0), 2), prior)
        for number, name, opening, prior in chart.itertuples(index=False)
        for n, code in enumerate(range(number * 10_000, number * 10_000 + parts))
    ]
    return journal, pd.DataFrame(rows, columns=chart.columns)


def _written(frame: str, account: str, entry: str) -> Callable[[pd.DataFrame], str]:
    def write(journal: pd.DataFrame) -> str:
        lines = list(journal.itertuples())
        names = dict(zip(journal["Account"], journal["Account name"], strict=True))
        entries = (entry.format(d=d, c=c) for d, c in zip(lines[::2], lines[1::2], strict=True))
        return frame.format("\n".join(account.format(*each) for each in names.items()), "\n".join(entries))

    return write


AUDIT_FILES = {
    "SIE": _written(
        "#FLAGGA 0\n#FORMAT PC8\n#RAR 0 20250101 20251231\n{}\n{}\n",
        '#KONTO {} "{}"',
        '#VER A {d.Entry} {d.Date:%Y%m%d} "{d.Description}" {d.Date:%Y%m%d} {d.User}\n{{\n'
        "#TRANS {d.Account} {{}} {d.Amount:.2f}\n#TRANS {c.Account} {{}} {c.Amount:.2f}\n}}",
    ),
    "SAF-T": _written(
        '<AuditFile xmlns="urn:StandardAuditFile-Taxation-Financial:NO"><Header><AuditFileCountry>NO'
        "</AuditFileCountry></Header><MasterFiles><GeneralLedgerAccounts>{}</GeneralLedgerAccounts>"
        "</MasterFiles><GeneralLedgerEntries><Journal>{}</Journal></GeneralLedgerEntries></AuditFile>",
        "<Account><AccountID>{}</AccountID><AccountDescription>{}</AccountDescription></Account>",
        "<Transaction><TransactionID>{d.Entry}</TransactionID><TransactionDate>{d.Date}</TransactionDate>"
        "<SourceID>{d.User}</SourceID><Description>{d.Description}</Description>"
        "<Line><AccountID>{d.Account}</AccountID><DebitAmount><Amount>{d.Amount:.2f}</Amount></DebitAmount>"
        "</Line><Line><AccountID>{c.Account}</AccountID><CreditAmount><Amount>{d.Amount:.2f}</Amount>"
        "</CreditAmount></Line></Transaction>",
    ),
    "XAF": _written(
        '<auditfile xmlns="http://www.auditfiles.nl/XAF/3.2"><header><startDate>2025-01-01</startDate>'
        "</header><company><generalLedger>{}</generalLedger><transactions><journal><jrnID>1</jrnID>{}"
        "</journal></transactions></company></auditfile>",
        "<ledgerAccount><accID>{}</accID><accDesc>{}</accDesc></ledgerAccount>",
        "<transaction><nr>{d.Entry}</nr><desc>{d.Description}</desc><trDt>{d.Date}</trDt>"
        "<trLine><accID>{d.Account}</accID><amnt>{d.Amount:.2f}</amnt><amntTp>D</amntTp></trLine>"
        "<trLine><accID>{c.Account}</accID><amnt>{d.Amount:.2f}</amnt><amntTp>C</amntTp></trLine>"
        "</transaction>",
    ),
}


def vendor_list(count: int) -> pd.DataFrame:
    """The first are those whom the generated journal pays."""
    listed = vendors(count)[0]
    listed.loc[: count // 4, "Vendor name"] = [f"Vendor {n + 1}" for n in range(count // 4 + 1)]
    return listed


def aged_list(count: int) -> pd.DataFrame:
    amounts = np.random.default_rng(0).lognormal(7, 1, (count, 4)).round(2)
    aged = pd.DataFrame(amounts, columns=["Current", "1-30", "31-60", "Over 60"])
    return aged.rename(index=lambda n: f"Customer {n + 1}").reset_index(names="Customer")


_SHARES = {
    0: {"Assets": 1, "AssetsCurrent": 0.5, "Liabilities": 0.6, "StockholdersEquity": 0.4},
    4: {"Revenues": 0.9, "NetIncomeLoss": 0.05, "NetCashProvidedByUsedInOperatingActivities": 0.08},
}


def filings(filers: int, year: int) -> bytes:
    """A data set of 10-Ks with their comparatives. Every third filer revises last year's income."""
    about: list[tuple[object, ...]] = [("adsh", "cik", "name", "sic", "form", "period", "fp", "filed")]
    facts: list[tuple[object, ...]] = [("adsh", "tag", "version", "ddate", "qtrs", "uom", "coreg", "value")]
    for cik in range(1, filers + 1):
        adsh, sic = f"{cik}-{year}", (3711, 5411, 7372, 2834)[cik % 4]
        about.append((adsh, cik, f"FILER {cik} INC", sic, "10-K", f"{year}1231", "FY", f"{year + 1}0301"))
        for of in (year - 1, year):
            random = np.random.default_rng([cik, of])
            for quarters, shares in _SHARES.items():
                for tag, share in shares.items():
                    value = 10**6 * cik * share * (random.lognormal(0, 0.2) if quarters else 1)
                    value *= -1 if tag == "NetIncomeLoss" and of < year and cik % 3 == 0 else 1
                    facts.append((adsh, tag, "us-gaap/2024", f"{of}1231", quarters, "USD", "", round(value)))
    with ZipFile(content := BytesIO(), "w") as archive:
        for name, rows in (("sub.txt", about), ("num.txt", facts)):
            archive.writestr(name, "\n".join("\t".join(map(str, row)) for row in rows))
    return content.getvalue()
