"""A report's text cut into its discussion, its sentences and their words."""

import re
from dataclasses import dataclass
from functools import cached_property
from itertools import compress
from typing import Self
from unicodedata import normalize
from zlib import crc32

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

_FOREIGN = re.compile(r"[^\x00-\x7f]")
_QUOTE = re.compile(r"'(?:(?![a-z])|(?<![a-z]'))")
_LETTERS = bytes(code if code > 127 or chr(code).isalpha() or chr(code) == "'" else 32 for code in range(256))
_ABBREVIATIONS = ("Inc", "Corp", "Co", "Ltd", "No", "Mr", "Mrs", "Ms", "Dr", "St", "vs")
# Text that was taken from HTML often has no space after a full stop.
_END = re.compile(
    r"([.?!](?=[\"”’)]* ?[A-Z“\"(])(?<![ .(][A-Za-z]\.)"
    + "".join(rf"(?<!\b{short}\.)" for short in _ABBREVIATIONS)
    + r"[\"”’)]*)"
)
_WRAPPED_LINE = 50
_LEAST_WORDS, _MOST_WORDS, _MOST_DIGITS = 4, 150, 0.25

_ITEM = r"\n[^\S\n]{0,80}item\s{0,80}"
_GAP = r"[\s.:–—-]{0,160}"
_SECTIONS = [
    tuple(re.compile(heading, re.I | re.M) for heading in pair)
    for pair in (
        (
            rf"{_ITEM}7{_GAP}management.{{0,2}}s\s+discussion",
            rf"{_ITEM}(7a{_GAP}quantitative|8{_GAP}(consolidated\s+)?financial)",
        ),
        (rf"{_ITEM}5{_GAP}operating\s+and\s+financial", rf"{_ITEM}6{_GAP}directors"),
        (
            r"\n(group )?(strategic|management) report[^\S\n]*$",
            r"\n((report of the )?independent auditor|directors.? report|report of the directors).{0,80}$",
        ),
    )
]
# A shorter one is a line of the contents, or points to another document.
_LEAST_SECTION = 2000


def discussion_in(text: str) -> str | None:
    """The management discussion of a 10-K or 20-F, or a strategic report, where a heading marks one."""
    text = f"\n{text}"
    for start, end in _SECTIONS:
        longest, at = "", 0
        while (heading := start.search(text, at)) and (following := end.search(text, heading.end())):
            longest, at = max(longest, text[heading.start() : following.start()], key=len), following.end()
        if len(longest) >= _LEAST_SECTION:
            return longest
    return None


def sentences_in(text: str) -> list[str]:
    """Headings, bullets and the rows of tables count as sentences. Wrapped lines are joined."""
    parts, runs_on = [], False
    # A PDF often has one character for "fi".
    for line in normalize("NFKC", text.replace("\xa0", " ")).replace("\t", " ").splitlines():
        if line := " ".join(line.split()) if "  " in line else line.strip():
            parts += [" " if runs_on or line[0].islower() else "\n", line]
        runs_on = len(line) >= _WRAPPED_LINE and not line[-1].isdigit()
    marked = _END.sub("\\1\n", "".join(parts)).replace("•", "\n")
    return [sentence for piece in marked.split("\n") if (sentence := piece.strip())]


@dataclass(frozen=True, eq=False)
class Prose:
    """The sentences that are neither headings nor tables.

    Attributes:
        lengths: The number of words in each sentence.
        vocabulary: The distinct words, in lower case. `tokens` is the text as positions in it.
    """

    sentences: list[str]
    lengths: np.ndarray
    vocabulary: list[str]
    tokens: np.ndarray

    @classmethod
    def of(cls, sentences: list[str]) -> Self:
        # All at once, in bytes and in Arrow: a pattern for words takes five times as long.
        raw = _QUOTE.sub(" ", "\n".join([*map(_lower, sentences), ""])).encode()
        codes = np.frombuffer(raw, np.uint8)
        starts = np.concatenate([[0], np.flatnonzero(codes == ord("\n")) + 1])
        digits = np.diff(np.searchsorted(np.flatnonzero(codes - ord("0") < 10), starts))
        letters = pa.py_buffer(raw.translate(_LETTERS))
        lines = pa.LargeStringArray.from_buffers(len(sentences), pa.py_buffer(starts), letters)
        words = pc.ascii_split_whitespace(pc.ascii_trim_whitespace(lines))
        lengths = pc.list_value_length(words).to_numpy()
        kept = (
            (lengths >= _LEAST_WORDS) & (lengths <= _MOST_WORDS) & (digits < _MOST_DIGITS * np.diff(starts))
        )
        coded = words.filter(pa.array(kept)).flatten().dictionary_encode()
        return cls(
            list(compress(sentences, kept)),
            lengths[kept],
            coded.dictionary.to_pylist(),
            coded.indices.to_numpy(),
        )

    @cached_property
    def sentence_of(self) -> np.ndarray:
        """For each of `tokens`."""
        return np.repeat(np.arange(len(self.lengths)), self.lengths)

    @cached_property
    def _hashes(self) -> np.ndarray:
        return np.fromiter(map(crc32, map(str.encode, self.vocabulary)), np.uint64)[self.tokens]

    def runs(self, length: int) -> tuple[np.ndarray, np.ndarray]:
        """A hash of each run of so many words within a sentence, and the position of that sentence."""
        codes, sentence = self._hashes, self.sentence_of
        count = max(len(codes) - length + 1, 0)
        hashes = np.zeros(count, np.uint64)
        for offset in range(length):
            hashes = (hashes + codes[offset : offset + count]) * np.uint64(0x9E3779B97F4A7C15)
        within = sentence[:count] == sentence[length - 1 :]
        return (hashes[within] >> np.uint64(32)).astype(np.uint32), sentence[:count][within]


def _lower(sentence: str) -> str:
    """Of what is not ASCII, only letters stay."""
    lower = sentence.replace("’", "'").lower()
    return (
        lower
        if lower.isascii()
        else _FOREIGN.sub(lambda found: found[0] if found[0].isalpha() else " ", lower)
    )


def distinct(hashes: np.ndarray) -> np.ndarray:
    """In rising order. For so few, sorting is faster than `np.unique`."""
    ordered = np.sort(hashes)
    return np.concatenate([ordered[:1], ordered[1:][ordered[1:] != ordered[:-1]]])
