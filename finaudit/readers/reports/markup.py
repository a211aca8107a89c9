"""HTML and XHTML to a tree and to text. No DTD is loaded, no entity resolved, and nothing fetched."""

from lxml import etree

from finaudit.readers.formats.encodings import to_utf8
from finaudit.readers.questions import Answers
from scoring.errors import DataError

_UNSEEN = [f"{{*}}{name}" for name in ("head", "script", "style", "header", "svg")]
_BLOCKS = [
    f"{{*}}{name}" for name in ("p", "div", "tr", "li", "br", "hr", "h1", "h2", "h3", "h4", "h5", "h6")
]
_PARAGRAPH = "\u2029"
# `huge_tree` admits the pictures that European reports embed. The size of the file is limited instead.
_SAFE = {"no_network": True, "remove_comments": True, "remove_pis": True, "huge_tree": True}


def parse_xhtml(data: bytes) -> etree._Element:
    try:
        return etree.fromstring(
            data.lstrip(), etree.XMLParser(resolve_entities=False, load_dtd=False, **_SAFE)
        )
    except etree.XMLSyntaxError as error:
        raise DataError(
            f"The report is damaged or cut off at line {error.lineno}. Download the filed document again, "
            "since a browser's Save as rewrites it."
        ) from error


def parse_html(data: bytes, answers: Answers) -> etree._Element:
    root = etree.fromstring(to_utf8(data, answers)[0], etree.HTMLParser(encoding="utf-8", **_SAFE))
    return etree.Element("html") if root is None else root


def text_of(root: etree._Element) -> str:
    """Paragraphs, with a blank line between them. It uses the tree up."""
    etree.strip_elements(root, *_UNSEEN, with_tail=False)
    for entity in root.iter(etree.Entity):  # nearly always &nbsp;
        entity.tail = " " + (entity.tail or "")
    etree.strip_elements(root, etree.Entity, with_tail=False)
    gaps = dict.fromkeys(root.iter("{*}td", "{*}th"), " ") | dict.fromkeys(root.iter(*_BLOCKS), _PARAGRAPH)
    parts: list[str] = []
    for event, element in etree.iterwalk(root, ("start", "end")):
        parts += (gaps.get(element, ""), (element.text if event == "start" else element.tail) or "")
    paragraphs = (" ".join(part.split()) for part in "".join(parts).split(_PARAGRAPH))
    return "\n\n".join(filter(None, paragraphs))
