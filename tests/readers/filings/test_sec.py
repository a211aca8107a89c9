import gzip
import json
import zipfile

import pytest

from finaudit.readers.files import open_table
from scoring.errors import DataError
from tests.readers.views import by_item, observations


@pytest.mark.parametrize(
    ("name", "key", "end", "expected"),
    [
        (
            "companyfacts_snowflake.json",
            "1640147",
            "2025-01-31",
            [9033938e3, 5869372e3, 3301183e3, 3626396e3],
        ),
        ("companyfacts_lpa.json", "1997711", "2024-12-31", [607019578, 40001754, 26524836, 43862372]),
        ("2010q2.zip", "849399", "2010-03-31", [11232e6, 4351e6, 3771e6, 5985e6]),
    ],
)
def test_real_filings_give_their_reference_values(shared_data, name, key, end, expected):
    row = by_item(observations(shared_data / "sec" / name)).loc[key, end]
    assert row[["total_assets", "current_assets", "current_liabilities", "revenue"]].tolist() == expected


def test_company_facts_may_be_gzipped(shared_data, tmp_path):
    plain, packed = shared_data / "sec" / "companyfacts_lpa.json", tmp_path / "facts.json.gz"
    packed.write_bytes(gzip.compress(plain.read_bytes()))
    assert observations(packed).dataset.columns["Total assets"].iat[-1] == 607_019_578


def fact(value, end, start=None, form="10-K", filed="2025-02-01"):
    return {"val": value, "end": end, "form": form, "filed": filed} | ({"start": start} if start else {})


def company_facts(path, **concepts):
    facts = {"us-gaap": {tag: {"units": units} for tag, units in concepts.items()}}
    path.write_text(json.dumps({"cik": "0000000042", "entityName": "Example Inc", "facts": facts}))
    return path


def test_company_facts_keep_to_one_duration_and_currency_and_the_first_filing(tmp_path):
    revenues = [
        fact(410, "2024-12-31", "2024-01-01", "10-K/A", "2025-06-01"),
        fact(400, "2024-12-31", "2024-01-01"),
        fact(120, "2024-12-31", "2024-10-01", filed="2025-09-01"),
        fact(430, "2025-03-31", "2024-04-01", "10-Q"),
    ]
    found = observations(
        company_facts(
            tmp_path / "download",
            Revenues={"EUR": revenues},
            NetIncomeLoss={"EUR": [fact(9, "2024-12-31", "2024-10-01")]},
            Assets={"EUR": [fact(900, "2024-12-31")], "USD": [fact(990, "2024-12-31", filed="2026-01-01")]},
        )
    )
    assert by_item(found).to_dict("index") == {
        ("42", "2024-12-31"): {"total_assets": 900, "revenue": 400, "months": 12}
    }
    assert (found.dataset.currency, found.dataset.unit) == ("EUR", 1)


def test_data_set_takes_the_whole_company_and_its_year_to_date(tmp_path):
    filings = [
        "adsh,cik,name,sic,period,fp,filed",
        "a,1,ONE INC,0100,20240630,Q2,20240801",
        "b,2,TWO KK,3711,20240630,Q2,20240801",
        "c,3,PARENT INC,0100,20240630,Q2,20240801",
        "d,4,BOUGHT LLC,0100,20240630,Q2,20240801",
    ]
    numbers = [
        "adsh,tag,version,ddate,qtrs,uom,segments,coreg,value",
        "a,Assets,us-gaap/2024,20240630,0,USD,,,500",
        "a,Assets,us-gaap/2024,20240630,0,USD,Region=West;,,200",
        "a,Assets,us-gaap/2024,20240630,0,USD,,Subsidiary,100",
        "a,Assets,a,20240630,0,USD,,,7",
        "a,SalesRevenueGoodsNet,us-gaap/2024,20240630,2,USD,,,50",
        "a,SalesRevenueServicesNet,us-gaap/2024,20240630,2,USD,,,10",
        "a,Revenues,us-gaap/2024,20240630,1,USD,,,35",
        "a,Assets,us-gaap/2024,20240630,0,USD,LegalEntity=ParentCompany;,ParentCompany,90",
        "a,NetIncomeLoss,us-gaap/2024,20240630,1,USD,LegalEntity=ParentCompany;,ParentCompany,9",
        "b,Assets,us-gaap/2024,20240630,0,JPY,,,80000",
        "c,Assets,us-gaap/2024,20240630,0,USD,LegalEntity=ParentCompany;,ParentCompany,300",
        "c,Revenues,us-gaap/2024,20240630,1,USD,LegalEntity=ParentCompany;,ParentCompany,30",
        "c,Assets,us-gaap/2024,20240630,0,USD,LegalEntity=Power;,Power,120",
        "d,Assets,us-gaap/2024,20240630,0,USD,Scenario=Successor;,,400",
        "d,Revenues,us-gaap/2024,20240630,1,USD,Scenario=Successor;,,20",
    ]
    with zipfile.ZipFile(tmp_path / "q.zip", "w") as archive:
        for name, lines in (("q/sub.txt", filings), ("q/num.txt", numbers)):
            archive.writestr(name, "\n".join(lines).replace(",", "\t"))
    found = observations(tmp_path / "q.zip")
    assert by_item(found).astype(object).fillna("blank").to_dict("index") == {
        ("1", "2024-06-30"): {"total_assets": 500, "revenue": 60, "months": 6},
        ("3", "2024-06-30"): {"total_assets": 300, "revenue": 30, "months": 3},
        ("4", "2024-06-30"): {"total_assets": 400, "revenue": "blank", "months": 6},
    }
    assert found.dataset.columns[found.dataset.industry].tolist() == ["0100"] * 3
    for name in ("TWO KK", "PARENT INC", "BOUGHT LLC"):
        assert any(name in finding.message for finding in found.report.findings)


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ('{"cik": 1, "entityName": "A", "facts": {"us-gaap": {"Ass', "damaged"),
        ('{"cik": 1, "facts": []}', "damaged"),
        ('{"cik": 1, "facts": {"us-gaap": {"Assets": {}}}}', "lacks the field 'units'"),
        ('{"cik": 1, "facts": {}}', "holds no financial statements"),
    ],
)
def test_bad_company_facts_are_refused_with_the_cause(tmp_path, content, message):
    (tmp_path / "facts.json").write_text(content)
    with pytest.raises(DataError, match=message):
        open_table(tmp_path / "facts.json")
