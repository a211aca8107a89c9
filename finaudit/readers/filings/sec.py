"""The SEC's company-facts JSON and quarterly financial-statement ZIP, told by their content."""

import csv
import json
import zipfile
import zlib
from collections.abc import Iterator
from pathlib import PurePosixPath
from typing import IO, Any

import numpy as np
import pandas as pd

from finaudit.readers.filings.table import table_of_facts
from finaudit.readers.filings.tags import TAGS
from finaudit.readers.names import listed
from finaudit.readers.report import Remark, RemarkKind
from finaudit.readers.table import Table
from scoring.errors import DataError
from scoring.statements.periods import DAYS_IN_MONTH

# The largest companies' facts take about 10 MB, and JSON is read whole.
MAX_JSON_BYTES = 200 * 1024**2
_SHEET_TOTALS = (":Assets", ":LiabilitiesAndStockholdersEquity", ":EquityAndLiabilities")
_WHOLE = "whole"
_STAND_INS = {
    "parent": "Filers that tag every figure to a legal entity were read from those of the parent company",
    "successor": "Filers that were taken over in the period were read from the successor's balances alone",
}
_SUBMISSION_FIELDS = ("adsh", "cik", "name", "sic", "form", "period", "fp", "filed")
_NUMBER_FIELDS = ("adsh", "tag", "version", "ddate", "qtrs", "uom", "segments", "coreg", "value")


def read_sec(stream: IO[bytes]) -> Table | None:
    """One row per company and period, or None for a JSON or ZIP file that is not the SEC's."""
    try:
        return _read_data_set(stream) if zipfile.is_zipfile(stream) else _read_company_facts(stream)
    except DataError:
        raise
    except KeyError as error:
        raise DataError(f"The file looks like SEC data, but it lacks the field {error}.") from error
    except (ValueError, TypeError, AttributeError, OverflowError, zipfile.BadZipFile, zlib.error) as error:
        raise DataError("The file looks like SEC data, but it is damaged. Download it again.") from error


def _read_company_facts(stream: IO[bytes]) -> Table | None:
    stream.seek(0)
    content = stream.read(MAX_JSON_BYTES + 1)
    if len(content) > MAX_JSON_BYTES:
        raise DataError(f"The JSON file is larger than the limit of {MAX_JSON_BYTES // 1024**2} MB.")
    try:
        document = json.loads(content)
    except (ValueError, RecursionError):
        if b'"entityName"' in content:
            raise ValueError("cut short") from None
        return None
    if not isinstance(document, dict) or not {"cik", "facts"} <= document.keys():
        return None
    fields = ["tag", "currency", "start", "end", "val", "accn", "form", "fp", "filed"]
    facts = pd.DataFrame(_company_facts(document["facts"]), columns=fields)
    facts = facts.astype(dict.fromkeys(("currency", "accn", "form", "fp", "filed"), "str"))
    facts["key"], facts["name"] = str(int(document["cik"])), str(document.get("entityName", ""))
    facts["value"], facts["form"] = facts["val"].astype(float), facts["form"].fillna("")
    facts["filing"] = facts["accn"].fillna(facts["key"] + " " + facts["form"] + " " + facts["filed"])
    for day in ("start", "end", "filed"):
        facts[day] = pd.to_datetime(facts[day], format="%Y-%m-%d")
    months = (facts["end"] - facts["start"]).dt.days / DAYS_IN_MONTH
    facts["months"] = months.round().clip(lower=1).fillna(0).astype(int)
    return table_of_facts(facts.dropna(subset="filed"))


def _company_facts(taxonomies: dict[str, Any]) -> Iterator[dict[str, Any]]:
    for taxonomy, concepts in taxonomies.items():
        for name, concept in concepts.items():
            if (tag := f"{taxonomy.removesuffix('-full')}:{name}") in TAGS:
                for unit, facts in concept["units"].items():
                    yield from (fact | {"tag": tag, "currency": unit} for fact in facts)


def _read_data_set(stream: IO[bytes]) -> Table | None:
    with zipfile.ZipFile(stream) as archive:
        members = {PurePosixPath(name).name.lower(): name for name in archive.namelist()}
        if not {"sub.txt", "num.txt"} <= members.keys():
            return None
        filings = pd.concat(_chunks(archive, members["sub.txt"], _SUBMISSION_FIELDS))
        facts = pd.concat(map(_usable, _chunks(archive, members["num.txt"], _NUMBER_FIELDS)))
    filings = filings.sort_values(["filed", "adsh"]).drop_duplicates("adsh")
    if "form" not in filings:
        filings["form"] = ""
    # A filing with no usable fact stays as one empty row, so that the report can name it.
    facts = filings.merge(_of_the_group(facts, filings), on="adsh", how="left")
    facts = facts.rename(columns={"adsh": "filing", "cik": "key", "ddate": "end"}).fillna({"currency": ""})
    for day in ("end", "period", "filed"):
        facts[day] = pd.to_datetime(facts[day], format="%Y%m%d", errors="coerce")
    facts["filed"] = facts["filed"].fillna(facts["period"])
    facts["months"] = 3 * pd.to_numeric(facts["qtrs"], errors="coerce").fillna(-1).astype(int)
    facts["value"] = facts["value"].astype(float)
    notes = [Remark(RemarkKind.NOTE, "Segments, co-registrants and filers' own tags are set aside.")]
    for scope, remark in _STAND_INS.items():
        if names := facts.loc[facts["scope"] == scope, "name"].unique().tolist():
            notes.append(Remark(RemarkKind.NOTE, f"{remark}: {listed(names, 50)}."))
    return table_of_facts(facts, notes)


def _chunks(archive: zipfile.ZipFile, member: str, fields: tuple[str, ...]) -> Iterator[pd.DataFrame]:
    with archive.open(member) as stream:
        yield from pd.read_csv(
            stream,
            sep="\t",
            quoting=csv.QUOTE_NONE,
            usecols=fields.__contains__,
            dtype=str,
            keep_default_na=False,
            encoding_errors="replace",
            chunksize=250_000,
        )


def _usable(numbers: pd.DataFrame) -> pd.DataFrame:
    """The facts that may be the whole company's, under standard tags."""
    # A filer's own tag has the filing as its version.
    taxonomy = numbers["version"].str.replace(r"(-full)?/.*", "", regex=True)
    numbers = numbers.assign(tag=taxonomy + ":" + numbers["tag"]).rename(columns={"uom": "currency"})
    # Many oil producers give their main asset under a tag of their own, with much the standard name.
    wells = numbers["tag"].str.contains(r":Oil(?:And)?GasPropert\w*FullCost\w*Net$")
    numbers.loc[wells, "tag"] = "us-gaap:OilAndGasPropertyFullCostMethodNet"
    # Older data sets hold no segments, and have no column for them.
    segments = numbers.get("segments", "")
    parent = (numbers["coreg"] == "ParentCompany") & (
        (segments == "") | (segments == "LegalEntity=ParentCompany;")
    )
    # A successor's flows begin on the day of the takeover, whatever length the data set rounds them to.
    successor = (numbers["coreg"] == "") & (segments == "Scenario=Successor;") & (numbers["qtrs"] == "0")
    whole = (numbers["coreg"] == "") & (segments == "")
    numbers["scope"] = np.select([whole, parent, successor], [_WHOLE, *_STAND_INS], "")
    return numbers[(numbers["scope"] != "") & numbers["tag"].isin(TAGS) & (numbers["value"] != "")]


def _of_the_group(facts: pd.DataFrame, filings: pd.DataFrame) -> pd.DataFrame:
    """Each filing's facts of one scope: the whole company's, unless only a stand-in has a balance sheet.

    Beside the group's own balance sheet, "parent company" means the parent without its subsidiaries.
    """
    own = facts["ddate"] == facts["adsh"].map(filings.set_index("adsh")["period"])
    sheets = facts[facts["tag"].str.endswith(_SHEET_TOTALS) & own]
    scopes = sheets.sort_values("scope", key=lambda scope: scope != _WHOLE).groupby("adsh")["scope"].first()
    return facts[facts["scope"] == scopes.reindex(facts["adsh"], fill_value=_WHOLE).to_numpy()]
