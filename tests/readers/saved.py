"""Archives and workbooks, as the bytes of a saved file."""

import io
import zipfile

import openpyxl


def zipped(**members):
    archive = io.BytesIO()
    with zipfile.ZipFile(archive, "w", zipfile.ZIP_DEFLATED) as writer:
        for name, content in members.items():
            writer.writestr(name, content)
    return archive.getvalue()


def workbook(merge=(), first_column_format=None, **sheets):
    book, saved = openpyxl.Workbook(), io.BytesIO()
    book.remove(book.active)
    for name, rows in sheets.items():
        sheet = book.create_sheet(name)
        for row in rows:
            sheet.append(row)
        for cell in sheet["A"] if first_column_format else ():
            cell.number_format = first_column_format
    for cells in merge:
        sheet.merge_cells(cells)
    book.save(saved)
    return saved.getvalue()


def ods(text):
    """A cell written as `123=00123` is the number 123, shown as 00123."""

    def cell(value):
        if "=" in value:
            number, shown = value.split("=")
            kind = f'office:value-type="float" office:value="{number}"'
            return f"<table:table-cell {kind}><text:p>{shown}</text:p></table:table-cell>"
        return f'<table:table-cell office:value-type="string"><text:p>{value}</text:p></table:table-cell>'

    rows = "".join(
        f"<table:table-row>{''.join(map(cell, line.split(',')))}</table:table-row>" for line in text.split()
    )
    content = (
        f'<office:document-content><table:table table:name="S">{rows}</table:table></office:document-content>'
    )
    parts = {"META-INF/manifest.xml": "<manifest:manifest/>", "content.xml": content}
    return zipped(mimetype="application/vnd.oasis.opendocument.spreadsheet", **parts)
