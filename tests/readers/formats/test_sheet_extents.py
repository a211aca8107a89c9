import io

import openpyxl
import pytest
import xlsxwriter

from scoring.errors import DataError
from tests.readers.saved import zipped


def test_one_far_off_cell_is_refused_before_the_sheet_is_loaded(load):
    book, saved = openpyxl.Workbook(), io.BytesIO()
    book.active["A1"] = book.active["CZ1000000"] = "x"
    book.save(saved)
    with pytest.raises(DataError, match="row 1,000,000 and column 104"):
        load(saved.getvalue())


def test_cell_repeated_a_hundred_million_times_is_refused_before_the_sheet_is_loaded(load):
    cell = '<table:table-cell table:number-columns-repeated="99" office:value-type="float" office:value="1"/>'
    row = f'<table:table-row table:number-rows-repeated="1000000">{cell}</table:table-row>'
    with pytest.raises(DataError, match="row 1,000,000 and column 99"):
        load(zipped(**{"content.xml": f"<table:table>{row}</table:table>"}))


@pytest.mark.parametrize(
    "cell",
    [
        f"><text:p>{'x' * 18_000}</text:p>",
        f"><text:p>{'x' * 18_000}</text:p><text:p>y</text:p>",
        '><text:p>x<text:s text:c="18000"/>y</text:p>',
        f' office:string-value="{"x" * 18_000}">',
    ],
    ids=["text", "paragraphs", "spaces", "attribute"],
)
def test_a_long_text_in_a_repeated_row_is_refused_by_its_expanded_size(load, cell):
    cell = f'<table:table-cell office:value-type="string"{cell}</table:table-cell>'
    row = f'<table:table-row table:number-rows-repeated="1000000">{cell}</table:table-row>'
    with pytest.raises(DataError, match="unpacks to more than"):
        load(zipped(**{"content.xml": f"<table:table>{row}</table:table>"}))


def test_a_long_text_that_many_cells_share_is_refused_by_its_expanded_size(load):
    def book(rows):
        saved = io.BytesIO()
        with xlsxwriter.Workbook(saved) as writer:
            sheet = writer.add_worksheet()
            sheet.write_column(0, 0, ["id", *range(rows)])
            sheet.write_column(0, 1, ["x", *range(rows)])
            sheet.write_column(0, 2, ["note", *["x" * 32_000] * rows])
        return saved.getvalue()

    assert len(load(book(20)).dataset) == 20
    with pytest.raises(DataError, match="unpacks to more than"):
        load(book(9000))
