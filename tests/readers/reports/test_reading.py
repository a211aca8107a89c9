import gzip
import io

import pandas as pd
import pypdfium2
import pytest
import typst
from hypothesis import given, settings
from hypothesis import strategies as st

from finaudit.cli import main
from finaudit.readers.files import open_table
from finaudit.readers.reports.figures import read_tagged
from scoring.errors import DataError
from scoring.text.disclosures import DISCLOSURES
from tests.readers.reports.filed import fact, report, zipped

DOUBT = "These losses raise substantial doubt about our ability to continue as a going concern."
TEXT = f"Sales of tea, coffee and cocoa rose in the year under review. {DOUBT}"
ASSETS = fact("us:Assets", "100")


def figures(data):
    table = read_tagged(io.BytesIO(data))
    return pd.DataFrame([line for _, line in table.lines()], columns=table.names)


@pytest.fixture
def run(tmp_path):
    def run(command, source, *options):
        if isinstance(source, bytes):
            (tmp_path / "file").write_bytes(source)
            source = tmp_path / "file"
        if code := main([command, str(source), *map(str, options), "--out", str(tmp_path / "out.csv")]):
            return code
        return pd.read_csv(tmp_path / "out.csv", converters={0: str})

    return run


@settings(max_examples=15, derandomize=True, deadline=None)
@given(st.integers(1, 10**9), st.integers(0, 6), st.booleans(), st.booleans())
def test_a_figure_has_its_scale_sign_and_decimal_mark(tenths, scale, negative, comma):
    written = f"{tenths / 10:,.1f}".translate(str.maketrans(",.", ".,") if comma else {})
    options = {"scale": scale, "format": "t:num-comma-decimal" if comma else "t:num-dot-decimal"}
    loss = fact("i:ProfitLoss", written, "year", **options, **({"sign": "-"} if negative else {}))
    found = float(figures(report(fact("i:Assets", 1), loss))["Net income"][0])
    assert found == pytest.approx((-1) ** negative * tenths * 10 ** (scale - 1))


def test_segments_own_tags_and_rounded_repeats_are_not_the_figure():
    others = fact("us:Assets", 7, "Retail"), fact("own:Assets", 8), fact("us:Assets", 1, scale=3, decimals=-3)
    found = figures(report(*others, fact("us:Assets", "1,234", decimals=0)))
    assert found[["cik", "period", "name", "Total assets"]].values.tolist() == [
        ["42", "2024-12-31", "Acme 42", "1234"]
    ]


def test_uk_creditors_are_told_by_their_dimension_and_a_group_outranks_its_parent():
    own = [
        fact("uk:CurrentAssets", 50),
        fact("uk:NetCurrentAssetsLiabilities", 30),
        fact("uk:FixedAssets", 5),
    ]
    own += [fact("uk:Creditors", 20, "WithinOneYear", sign="-"), fact("uk:Creditors", 9, "AfterOneYear")]
    group = [
        fact("uk:CurrentAssets", 500, "Consolidated"),
        fact("uk:Creditors", 200, "Consolidated-WithinOneYear"),
    ]
    shown = ["company", "Current assets", "Current liabilities", "Total assets"]
    uk = {"key": "1234567", "scheme": "http://www.companieshouse.gov.uk/", "form": ""}
    assert figures(report(*own, **uk))[shown].values.tolist() == [["01234567", "50", "20", "55"]]
    assert figures(report(*own, *group, **uk))[shown].values.tolist() == [["01234567", "500", "200", "500"]]


def test_no_entity_is_resolved(tmp_path, run):
    (tmp_path / "other.txt").write_text(DOUBT)
    top = f'<!DOCTYPE html [<!ENTITY other SYSTEM "{(tmp_path / "other.txt").as_uri()}">]>'
    found = run("reports", report(ASSETS, text="Sales rose by&other;much.", top=top))
    assert found[["words", "going_concern_doubt"]].values.tolist() == [[4, 0]]


@pytest.mark.parametrize(
    "data",
    [
        report(ASSETS, text=TEXT),
        gzip.compress(report(ASSETS, text=TEXT)),
        zipped(
            {"a/r.xhtml": report(ASSETS, text=TEXT), "a/r.xsd": "<schema/>", "cut.htm": report(ASSETS)[:-9]}
        ),
        f"<HTML><script>no (not)</script><P>{TEXT.replace('doubt', '<b>do</b>ubt')}".encode(),
        TEXT.replace(" our", "\r\nour").encode("utf-16"),
        typst.compile(TEXT.encode()),
    ],
    ids=["tagged", "gzip", "zip", "html", "text", "pdf"],
)
def test_every_format_gives_the_same_text(run, data):
    found = run("reports", data)
    assert found[["words", "going_concern_doubt", "going_concern_doubt_sentence"]].values.tolist() == [
        [26, 1, DOUBT]
    ]


def test_a_report_without_tags_takes_its_period_from_the_option(run):
    assert run("reports", TEXT.encode(), "--period", "2023")["period"].tolist() == [2023]


def test_a_table_has_a_row_for_each_of_its_own(run, tmp_path):
    (tmp_path / "tone.csv").write_text("Word,Negative,Positive\nTEA,2009,0\nCOCOA,-2020,0\n")
    table = f'Firm,Year,Report\n007,2023,\n007,2024,"{(TEXT + chr(32)) * 5}"\n'.encode()
    found = run("reports", table, "--tone", tmp_path / "tone.csv")
    assert found[["Firm", "Year", "words"]].fillna(0).values.tolist() == [
        ["007", 2023, 0],
        ["007", 2024, 130],
    ]
    assert found["negative_tone"][1] == pytest.approx(1 / 26)


def test_a_cell_of_paragraphs_stays_whole_between_tabs(run):
    table = f'Firm\tYear\tReport\nA\t2024\t"Outlook\n\n{(TEXT + chr(32)) * 5}"\n'.encode()
    assert run("reports", table)["words"].tolist() == [130]


def test_a_scan_and_a_damaged_report_are_refused(run, capsys, tmp_path):
    scan = pypdfium2.PdfDocument.new()
    scan.new_page(100, 100)
    scan.save(tmp_path / "scan.pdf")
    for source, cause in [(tmp_path / "scan.pdf", "looks like a scan"), (report(ASSETS)[:-9], "cut off")]:
        assert run("reports", source) == 2
        assert cause in capsys.readouterr().err
    with pytest.raises(DataError, match="read as an annual report"):
        open_table(tmp_path / "scan.pdf")


@pytest.mark.parametrize(
    ("name", "millions"),
    [("aapl", (364_980, 152_987, 176_392, 93_736)), ("nvda", (111_601, 80_126, 18_047, 72_880))],
)
def test_real_10ks_give_their_figures_and_disclose_nothing(shared_data, run, name, millions):
    path = shared_data / "reports" / f"{name}_10k.html.gz"
    found = figures(path.read_bytes()).iloc[-1]
    lines = ["Total assets", "Current assets", "Current liabilities", "Net income"]
    assert tuple(found[lines].astype(float) / 1e6) == millions
    assert run("ratios", path)["current_ratio"].iloc[-1] == pytest.approx(millions[1] / millions[2])
    assert not run("reports", path)[list(DISCLOSURES)].any(axis=None)


def test_real_uk_accounts_give_current_ratios(shared_data, run):
    found = run("ratios", shared_data / "reports" / "uk_accounts.zip")
    assert found["company"].nunique() == 45
    assert found.dropna(subset="current_ratio")["company"].nunique() >= 38
