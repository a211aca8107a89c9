"""XML as a stream of flat records. No tree is built, and a file that could declare entities is refused."""

from collections.abc import Callable, Mapping
from typing import IO, NoReturn
from xml.parsers import expat

from scoring.errors import DataError

MAX_DEPTH = 40
_BLOCK = 1024**2


class ElementTexts(dict[str, str]):
    """An element's texts by their path below it, as "DebitAmount/Amount". Of repeated ones, the first."""

    def __init__(self, name: str, parent: "ElementTexts | None") -> None:
        self.name, self.parent = name, parent

    def __missing__(self, path: str) -> str:
        return ""

    def first(self, *paths: str) -> str:
        return next(filter(None, map(self.get, paths)), "")

    def within(self, name: str) -> "ElementTexts":
        """The record around this one, with what it held before this one began; or an empty one."""
        if self.parent is None:
            return ElementTexts(name, None)
        return self.parent if self.parent.name == name else self.parent.within(name)


def read_records(stream: IO[bytes], handlers: Mapping[str, Callable[[ElementTexts], None]]) -> None:
    """Call a handler at the end of each element that is named like it, as "Journal/Transaction".

    Namespaces are ignored, since each country and version has its own. "/name" gets the root's attributes.
    """
    parser = expat.ParserCreate()
    # For each open element: its name, its record, its path in that record, and its handler.
    opened: list[tuple[str, ElementTexts, str, Callable[[ElementTexts], None] | None]] = [
        ("", ElementTexts("", None), "", None)
    ]
    text: list[str] = []

    def start(tag: str, attributes: dict[str, str]) -> None:
        name, (parent, record, path, _) = tag.rpartition(":")[2], opened[-1]
        if len(opened) > MAX_DEPTH:
            raise DataError(f"Elements are nested deeper than the limit of {MAX_DEPTH}.")
        if handler := handlers.get(f"{parent}/{name}"):
            opened.append((name, ElementTexts(name, record), "", handler))
            if not parent:
                opened[-1][1].update(attributes)
        else:
            opened.append((name, record, f"{path}/{name}" if path else name, None))
        text.clear()

    def end(tag: str) -> None:
        _, record, path, handler = opened.pop()
        if handler:
            handler(record)
        elif value := "".join(text).strip():
            record.setdefault(path, value)
        text.clear()

    def refuse(*declaration: object) -> NoReturn:
        raise DataError("It has a DOCTYPE, which no audit file needs. Export it again, or delete that line.")

    parser.buffer_text = True
    parser.StartElementHandler, parser.EndElementHandler = start, end
    parser.CharacterDataHandler, parser.StartDoctypeDeclHandler = text.append, refuse
    try:
        parser.Parse(stream.read(_BLOCK).lstrip(b" \t\r\n"))
        while block := stream.read(_BLOCK):
            parser.Parse(block)
        parser.Parse(b"", True)
    except DataError as error:
        raise DataError(f"Line {parser.CurrentLineNumber:,}: {error}") from error
    except (expat.ExpatError, LookupError, ValueError) as error:  # the last two for an unknown encoding
        raise DataError(f"The XML is damaged or cut off ({error!s:.100}). Export it again.") from error
