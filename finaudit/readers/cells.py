"""One column of a file, before anything is made of it."""

import datetime as dt
import re
import unicodedata
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import cached_property
from types import NoneType
from typing import Any, Self

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from finaudit.readers.names import quoted
from finaudit.readers.report import MAX_LISTED, ReadingReport, Remark, RemarkKind, RowErrors

_PADDING = " \t\r\n\x0b\x0c\u00a0\u2007\u2009\u202f\u3000\u200b\u200e\u200f\ufeff"

# The ways of writing "not known" in a column of numbers, dates or outcomes.
UNKNOWN = (
    r"n[./ ]?a\.?|#n/a|<na>|nan|nat|null|none|n[./]?m\.?|k\.a\.|unknown|missing"
    r"|not (?:available|applicable)|\?|\.+|\\N"
)
# Accents stored apart from their letters, and no-break spaces: the same text to the eye, another to a key.
_LOOKALIKES = r"[\pM\x{1100}-\x{11ff}\x{a0}\x{202f}]"


@dataclass(frozen=True, eq=False)
class Cells:
    """A column's cells with the source row of each.

    Attributes:
        texts: The cells that the file holds as text; "" for the others. None if there are none.
        stored: The cells that the file holds as numbers, which no convention can change; NaN for the
            others. None if there are none, as in every text file.
        is_percentage: A workbook shows the stored numbers as percentages.
        codes: Each cell's place in `texts`, if cells that are alike share one. A text that no cell has is
            blank, and nothing is `stored`.
    """

    name: str
    rows: np.ndarray
    texts: pa.ChunkedArray | None
    stored: np.ndarray | None = None
    is_percentage: bool = False
    codes: np.ndarray | None = None

    @classmethod
    def from_values(cls, name: str, rows: np.ndarray, values: Sequence[Any]) -> Self:
        """From Python values, as a workbook or JSON gives them."""
        if (types := set(map(type, values)) - {NoneType}) and types <= {float, int}:
            figures = np.array(values, float)
            if int not in types or not (np.abs(figures) >= 10**15).any():  # longer ones are keys
                return cls(name, rows, None, figures)
        if types == {str}:
            with suppress(UnicodeEncodeError):
                text = pc.replace_substring(pa.array(values, pa.string()).fill_null(""), "\0", "?")
                return cls(name, rows, pa.chunked_array([text]))
        numeric = [type(v) is float or (type(v) is int and abs(v) < 10**15) for v in values]
        pairs = list(zip(values, numeric, strict=True))
        stored = np.array([v if n else np.nan for v, n in pairs], float) if any(numeric) else None
        written = pa.array(["" if n else _spell(v) for v, n in pairs], pa.string())
        return cls(name, rows, pa.chunked_array([written]), stored)

    @classmethod
    def from_arrow(cls, name: str, rows: np.ndarray, values: pa.ChunkedArray) -> Self:
        """From a typed column, as Parquet or a DataFrame gives it."""
        kind = values.type
        if pa.types.is_float32(kind):  # Through text, so that 0.1 does not become 0.10000000149.
            values = values.cast(pa.string()).cast(pa.float64())
        if pa.types.is_floating(kind):
            return cls(name, rows, None, values.cast(pa.float64()).to_numpy())
        if pa.types.is_decimal(kind):
            return cls(name, rows, None, values.cast(pa.string()).cast(pa.float64()).to_numpy())
        if pa.types.is_timestamp(kind):
            local = pc.local_timestamp(values) if kind.tz else values
            values = local.cast(pa.timestamp("s"), safe=False).cast(pa.string())
            values = pc.replace_substring(values, " 00:00:00", "")
        if pa.types.is_nested(kind):
            return cls.from_values(name, rows, values.to_pylist())
        return cls(name, rows, values.cast(pa.string()).fill_null(""))

    @classmethod
    def join(cls, pieces: Sequence["Cells"]) -> Self:
        """The pieces one below another, under the name of the first."""
        stored = None
        if any(piece.stored is not None for piece in pieces):
            stored = np.concatenate(
                [np.full(len(p), np.nan) if p.stored is None else p.stored for p in pieces]
            )
        written = pa.chunked_array([pa.concat_arrays([piece.trimmed() for piece in pieces])])
        return cls(pieces[0].name, np.concatenate([piece.rows for piece in pieces]), written, stored)

    @classmethod
    def repeating(cls, name: str, text: str, rows: np.ndarray) -> Self:
        return cls(name, rows, pa.chunked_array([pa.repeat(text, len(rows))]))

    def reworded(self, text: pa.Array) -> Self:
        """The same rows with other text."""
        return replace(self, texts=pa.chunked_array([text]), stored=None, codes=None)

    def holding(self, values: np.ndarray, where: np.ndarray) -> Self:
        """These cells with the given numbers, or blanks for NaN, in the places that `where` marks."""
        if not where.any():
            return self
        stored = np.where(where, values, np.nan if self.stored is None else self.stored)
        return replace(self.reworded(pc.if_else(where, "", self.trimmed())), stored=stored)

    def __len__(self) -> int:
        return len(self.rows)

    @property
    def written(self) -> pa.ChunkedArray | None:
        """Each cell's own text, as the file has it."""
        return self.texts if self.texts is None or self.codes is None else self.texts.take(self.codes)

    @property
    def uncoded(self) -> Self:
        """A cell for each of `texts`. It has no source row if it stands for several."""
        return self if self.codes is None else self._shared

    @cached_property
    def _shared(self) -> Self:
        return replace(self, rows=np.broadcast_to(0, len(self.texts or ())), codes=None)

    def each(self, read: Callable[["Cells"], np.ndarray]) -> np.ndarray:
        """What `read` makes of each cell by itself. A text that cells share is read once."""
        return read(self) if self.codes is None else read(self.uncoded)[self.codes]

    def trimmed(self) -> pa.Array:
        """The written cells without the spaces around them."""
        if self.texts is None:
            return pa.repeat("", len(self))
        if self.codes is not None:
            return self.uncoded.trimmed().take(self.codes)
        return pc.utf8_trim(self.texts, _PADDING).combine_chunks()

    def text(self) -> pa.Array:
        """Every cell as trimmed text; blank is "". The apostrophe that guards a formula sign is dropped."""
        return self._text

    @cached_property
    def _text(self) -> pa.Array:
        if self.codes is not None:
            return self.uncoded.text().take(self.codes)
        text = self.trimmed()
        if may_hold(text, "'") and pc.any(pc.starts_with(text, "'")).as_py():
            text = pc.replace_substring_regex(text, r"^'('*[=+\-@\t\r])", r"\1")
        # How exports keep Excel from eating leading zeros.
        if may_hold(text, "=") and pc.any(pc.starts_with(text, '="')).as_py():
            text = pc.replace_substring_regex(text, r'^="([^"]*)"$', r"\1")
        text = rewrite(
            text, _LOOKALIKES, lambda cell: re.sub("[\\xa0\\u202f]", " ", unicodedata.normalize("NFC", cell))
        )
        if self.stored is None:
            if self.texts is not None and self.texts.equals(same := pa.chunked_array([text])):
                object.__setattr__(self, "texts", same)  # One copy serves as both.
            return text
        whole = (self.stored == np.trunc(self.stored)) & (np.abs(self.stored) < 2**63)
        integers = pa.array(np.where(whole, self.stored, 0).astype(np.int64)).cast(pa.string())
        numbers = pc.if_else(whole, integers, pa.array(self.stored).cast(pa.string()))
        return pc.if_else(np.isnan(self.stored), text, numbers)

    def spellings(self) -> tuple[list[str], np.ndarray]:
        """The distinct texts in order of appearance, and each cell's position among them."""
        encoded = self.text().dictionary_encode()
        return encoded.dictionary.to_pylist(), encoded.indices.to_numpy()

    def filled(self) -> np.ndarray:
        if self.codes is not None:
            return self.each(Cells.filled)
        written = np.zeros(len(self), bool)
        if self.texts is not None:
            written = to_mask(pc.not_equal(self.texts, ""))
            # Only a cell that begins with a space, or outside ASCII, may be nothing but padding.
            doubtful = written & to_mask(pc.or_(pc.less(self.texts, "!"), pc.greater(self.texts, "~")))
            if doubtful.any():
                written[doubtful] = to_mask(pc.not_equal(self.take(doubtful).trimmed(), ""))
        return written if self.stored is None else written | ~np.isnan(self.stored)

    def take(self, positions: np.ndarray | slice, rows: np.ndarray | None = None) -> Self:
        """The cells at the given positions, or where a boolean array is true; `rows` if already taken."""
        if rows is None and selects_all(positions):
            return self
        texts, codes = self.texts, self.codes
        if texts is not None and codes is not None:
            texts, codes = _only_used(texts, codes[positions])
        elif texts is not None and isinstance(positions, slice):
            texts = texts[positions]
        elif texts is not None and isinstance(positions, np.ndarray):
            texts = texts.filter(positions) if positions.dtype == bool else _gathered(texts, positions)
        stored = None if self.stored is None else self.stored[positions]
        rows = self.rows[positions] if rows is None else rows
        return replace(self, rows=rows, texts=texts, stored=stored, codes=codes)

    def filled_down(self) -> Self:
        """Blank cells take the value above, as under a merged cell."""
        return self.take(np.maximum.accumulate(np.where(self.filled(), np.arange(len(self)), 0)), self.rows)

    def at(self, position: int) -> str:
        return self.take(slice(position, position + 1)).text()[0].as_py()

    def findings(self, bad: np.ndarray, problem: str) -> Iterable[Remark]:
        """A finding for each cell where `bad` is true. `problem` continues the cell: "is not a date"."""
        cells = self.take(np.flatnonzero(bad)[:MAX_LISTED])
        for row, text in zip(cells.rows.tolist(), cells.text().to_pylist(), strict=True):
            message = (
                f"Row {row}, column {quoted(self.name)}: {quoted(text) if text else 'the cell'} {problem}."
            )
            yield Remark(RemarkKind.STRAY, message, row, self.name)

    def reject(self, bad: np.ndarray, problem: str, report: ReadingReport | None = None) -> None:
        """Put the bad cells in the report or, without one, refuse the file for them."""
        if not (count := int(bad.sum())):
            return
        if report is None:
            raise RowErrors(list(self.findings(bad, problem)), count)
        report.extend(RemarkKind.STRAY, self.findings(bad, problem), count)


def _gathered(texts: pa.ChunkedArray, at: np.ndarray) -> pa.ChunkedArray:
    """Arrow joins all of a column's chunks to take from it, so it is given only the stretch in question."""
    first, last = (int(at.min()), int(at.max())) if len(at) else (0, 0)
    return texts[first : last + 1].take(at - first)


def _only_used(texts: pa.ChunkedArray, codes: np.ndarray) -> tuple[pa.ChunkedArray, np.ndarray | None]:
    if len(codes) <= len(texts):
        return _gathered(texts, codes), None
    used = np.zeros(len(texts), bool)
    used[codes] = True
    return (texts if used.all() else pa.chunked_array([pc.if_else(used, texts, "").combine_chunks()])), codes


def selects_all(positions: np.ndarray | slice) -> bool:
    return isinstance(positions, np.ndarray) and positions.dtype == bool and bool(positions.all())


def may_hold(text: pa.Array | pa.ChunkedArray, character: str) -> bool:
    """False if no cell has this ASCII character. The bytes are far quicker to search than the cells."""
    return any(ord(character) in block for block in _bytes(text))


def _bytes(text: pa.Array | pa.ChunkedArray) -> Iterator[np.ndarray]:
    for chunk in text.chunks if isinstance(text, pa.ChunkedArray) else [text]:
        yield np.frombuffer(chunk.buffers()[2] or b"", np.uint8)


def to_mask(flags: pa.Array) -> np.ndarray:
    return flags.fill_null(False).to_numpy(zero_copy_only=False).astype(bool)


def matches(text: pa.Array, pattern: str) -> np.ndarray:
    """Where the whole text fits an RE2 pattern, whatever the letter case."""
    return to_mask(pc.match_substring_regex(text, f"^(?:{pattern})$", ignore_case=True))


def rewrite(text: pa.Array, pattern: str, change: Callable[[str], str]) -> pa.Array:
    """Apply `change` to the cells that hold a character of `pattern`, which is never ASCII."""
    if all(block.max(initial=0) < 128 for block in _bytes(text)):
        return text
    found = pc.match_substring_regex(text, pattern)
    distinct = text.filter(found).dictionary_encode()
    changed = pa.array(map(change, distinct.dictionary.to_pylist()), pa.string())
    return pc.replace_with_mask(text, found, changed.take(distinct.indices))


def _spell(value: Any) -> str:
    if value is None:
        return ""
    if isinstance(value, dt.datetime):
        return value.isoformat(" ", "seconds").removesuffix(" 00:00:00")
    # JSON can carry a NUL or half of a surrogate pair, which are no text.
    return str(value).replace("\0", "?").encode(errors="replace").decode()
