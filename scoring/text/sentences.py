"""A report's text cut into its discussion, its sentences and their words."""

import re
from dataclasses import dataclass
from itertools import chain
from typing import Self
from zlib import crc32

import numpy as np
import pandas as pd

_WORD = re.compile(r"[^\W\d_]+(?:['’][^\W\d_]+)?")
_ABBREVIATIONS = ("Inc", "Corp", "Co", "Ltd", "No", "Mr", "Mrs", "Ms", "Dr", "St", "vs")
# Text that was taken from HTML often has no space after a full stop.
_END = re.compile(
    r"([.?!](?=[\"”’)]* ?[A-Z“\"(])(?<![ .(][A-Za-z]\.)"
    + "".join(rf"(?<!\b{short}\.)" for short in _ABBREVIATIONS)
    + r"[\"”’)]*)"
)
_WRAPPED_LINE = 50
_LEAST_WORDS, _MOST_WORDS, _MOST_DIGITS = 4, 150, 0.25

_ITEM = r"^[^\S\n]{0,80}item\s{0,80}"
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
            r"^(group )?(strategic|management) report[^\S\n]*$",
            r"^((report of the )?independent auditor|directors.? report|report of the directors).{0,80}$",
        ),
    )
]
# A shorter one is a line of the contents, or points to another document.
_LEAST_SECTION = 2000


def discussion_in(text: str) -> str | None:
    """The management discussion of a 10-K or 20-F, or a strategic report, where a heading marks one."""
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
    for line in text.splitlines():
        if line := " ".join(line.split()):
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
        kept, words = [], []
        for sentence in sentences:
            found, raw = _WORD.findall(sentence.lower()), sentence.encode(errors="replace")
            digits = len(raw) - len(raw.translate(None, b"0123456789"))
            if _LEAST_WORDS <= len(found) <= _MOST_WORDS and digits < _MOST_DIGITS * len(raw):
                kept.append(sentence)
                words.append(found)
        tokens, vocabulary = pd.factorize(np.fromiter(chain.from_iterable(words), object))
        return cls(kept, np.fromiter(map(len, words), int), vocabulary.tolist(), tokens)

    def runs(self, length: int) -> tuple[np.ndarray, np.ndarray]:
        """A hash of each run of so many words within a sentence, and the position of that sentence."""
        codes = np.fromiter(map(crc32, map(str.encode, self.vocabulary)), np.uint64)[self.tokens]
        count = max(len(codes) - length + 1, 0)
        hashes = np.zeros(count, np.uint64)
        for offset in range(length):
            hashes = (hashes + codes[offset : offset + count]) * np.uint64(0x9E3779B97F4A7C15)
        sentence = np.repeat(np.arange(len(self.lengths)), self.lengths)
        within = sentence[:count] == sentence[length - 1 :]
        return (hashes[within] >> np.uint64(32)).astype(np.uint32), sentence[:count][within]
