"""Made-up filings, as the SEC's quarterly data set holds them."""

import zipfile
from datetime import date, timedelta

FISCAL = {3: "Q1", 6: "Q2", 9: "Q3", 12: "FY"}


def sheet(assets, **more):
    tags = {"Assets": assets, "Liabilities": 0.6 * assets, "StockholdersEquity": 0.4 * assets}
    return tags | {"AssetsCurrent": assets / 2, "LiabilitiesCurrent": assets / 4} | more


def flows(revenue, income, **more):
    return {"Revenues": revenue, "NetIncomeLoss": income} | more


def filing(end, months, statements, *, cik=1, form=None, filed=None, sic="3711"):
    """`statements` maps (end, months) to tags and values; months are 0 for balances."""
    form = form or ("10-K" if months == 12 else "10-Q")
    filed = filed or str(date.fromisoformat(end) + timedelta(days=40))
    adsh = f"{cik}-{filed}"
    about = (
        adsh,
        cik,
        f"COMPANY {cik}",
        sic,
        form,
        end.replace("-", ""),
        FISCAL[months],
        filed.replace("-", ""),
    )
    numbers = [
        (adsh, tag, "us-gaap/2024", day.replace("-", ""), length // 3, "USD", "", "", value)
        for (day, length), tags in statements.items()
        for tag, value in tags.items()
    ]
    return about, numbers


def data_set(path, *filings):
    parts = {
        "sub.txt": [
            ["adsh", "cik", "name", "sic", "form", "period", "fp", "filed"],
            *(about for about, _ in filings),
        ],
        "num.txt": [
            ["adsh", "tag", "version", "ddate", "qtrs", "uom", "segments", "coreg", "value"],
            *(number for _, numbers in filings for number in numbers),
        ],
    }
    with zipfile.ZipFile(path, "w") as archive:
        for name, rows in parts.items():
            archive.writestr(name, "\n".join("\t".join(map(str, row)) for row in rows))
    return path


YEAR_2023 = filing(
    "2023-12-31",
    12,
    {
        ("2023-12-31", 0): sheet(1000),
        ("2023-12-31", 12): flows(800, 90),
        ("2022-12-31", 0): sheet(800),
        ("2022-12-31", 12): flows(700, 50),
    },
)
HALF_2024 = filing(
    "2024-06-30",
    6,
    {
        ("2024-06-30", 0): sheet(1200),
        ("2024-06-30", 3): flows(270, 35),
        ("2024-06-30", 6): flows(500, 60),
        ("2023-06-30", 6): flows(400, 30),
        ("2023-12-31", 0): sheet(1000),
    },
)
#: It restates 2023.
YEAR_2024 = filing(
    "2024-12-31",
    12,
    {
        ("2024-12-31", 0): sheet(1300),
        ("2024-12-31", 12): flows(1000, 100),
        ("2023-12-31", 0): sheet(1000),
        ("2023-12-31", 12): flows(790, -10),
    },
)
