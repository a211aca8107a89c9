"""The text of a PDF, by PDFium, which runs no script and opens no link."""

from contextlib import closing

import pypdfium2

from scoring.errors import DataError

MAX_PAGES = 3000
_LEAST_WORDS = 15


def pdf_text(data: bytes) -> tuple[str, int]:
    """The text, and how many pages have next to none."""
    try:
        with closing(pypdfium2.PdfDocument(data)) as document:
            if len(document) > MAX_PAGES:
                raise DataError(f"The PDF has more than the limit of {MAX_PAGES:,} pages.")
            pages = [_text(page) for page in document]
    except pypdfium2.PdfiumError as error:
        if error.err_code == pypdfium2.raw.FPDF_ERR_PASSWORD:
            raise DataError("The PDF is protected by a password. Save a copy without one.") from error
        raise DataError("The PDF is damaged or cut off.") from error
    without = sum(len(page.split(maxsplit=_LEAST_WORDS)) < _LEAST_WORDS for page in pages)
    if without > len(pages) / 2:
        raise DataError(
            f"The PDF looks like a scan: {without:,} of its {len(pages):,} pages have no text to read. "
            "Use the report as it was filed, or have its text recognised (OCR) first."
        )
    # PDFium marks a hyphen at the end of a line.
    return "\n\n".join(pages).replace("\r\n", "\n").replace("\ufffe", "").replace("\x02", ""), without


def _text(page: pypdfium2.PdfPage) -> str:
    with closing(page), closing(page.get_textpage()) as text:
        return text.get_text_bounded()
