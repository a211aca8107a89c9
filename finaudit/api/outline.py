"""Refuse a JSON body by its punctuation, before it is parsed. Three bytes of `{},` become a hundred."""

from finaudit.api.problems import TooLarge

_BLOCK_BYTES = 256 * 1024
_OTHER_BYTES = bytes(set(range(256)) - set(b'"{[,:'))
# Beside its rows, a body may describe each column. A message has lists, of its recipients.
_OTHER_OBJECTS, _LISTS_IN_A_ROW, _ITEMS_IN_A_ROW = 10_000, 4, 20


def check_outline(raw: bytes, most_rows: int) -> None:
    outline, most = _outside_text(raw), most_rows + _OTHER_OBJECTS
    if outline.count(b"{") > most:
        raise TooLarge(f"One call takes at most {most_rows:,} rows. Split them.")
    items = outline.count(b",") - outline.count(b":")
    if outline.count(b"[") > _LISTS_IN_A_ROW * most or items > _ITEMS_IN_A_ROW * most:
        raise TooLarge(f"The body's lists hold more than {most_rows:,} rows could. Split them.")


def _outside_text(raw: bytes) -> bytes:
    """The braces, brackets, commas and colons that are not within quotation marks."""
    if b"\\" in raw:
        raw = raw.replace(b"\\\\", b"").replace(b'\\"', b"")
    marks = raw.translate(None, _OTHER_BYTES).replace(b'""', b"")
    outline, inside = [], 0
    for start in range(0, len(marks), _BLOCK_BYTES):
        parts = marks[start : start + _BLOCK_BYTES].split(b'"')
        outline.append(b"".join(parts[inside::2]))
        inside = (inside + len(parts) - 1) % 2
    return b"".join(outline)
