"""Finding and striking out names in text, at a cost that does not grow with their number."""

import json
import re
from collections import defaultdict
from collections.abc import Iterable
from typing import Any

from finaudit.readers.names import LEGAL_FORMS

STRUCK = "[erased]"
FEWEST_LETTERS, FEWEST_DIGITS, ANY_CASE_FROM = 3, 6, 6
MOST_CLUES = 50

_LEFT_OUT = {*LEGAL_FORMS, "&"}
_WORD = re.compile(r"[^\W_]+")
_GOES_ON = re.compile(r"[^\W_]|(?<=\d)[.,]\d")
_PROGRAM_WORD = re.compile(r"[a-z_]+")


def _spelling(name: str) -> str:
    """A short name keeps its case, so that the ticker LOW is not the band."""
    return name.casefold() if len(name) >= ANY_CASE_FROM else name


def _short(name: str) -> str:
    """As people write it: "The Acme Co. Ltd" is Acme. Blank if nothing else is left."""
    words = name.split()
    for end in (-1, 0):
        while words and (word := re.sub("[.,]", "", words[end]).casefold()) in _LEFT_OUT:
            if end == 0 and word != "the":
                break
            words.pop(end)
    return " ".join(words).rstrip(",")


class ErasedNames:
    """Whole words only. A name that something else goes on bearing, or that is part of one, stays.

    So do keys such as 17, which text cannot tell from any other number. `short_too` also finds a name
    without its legal form, though not as one word in lower case: that of Target Corp is an ordinary word.
    """

    def __init__(self, gone: Iterable[str], staying: Iterable[str] = (), *, short_too: bool = False) -> None:
        self._goes: dict[str, bool] = {}
        self._lengths: dict[str, set[int]] = defaultdict(set)
        self._typed: set[str] = set()
        names = set(gone)
        shortened = set(map(_short, names)) - names if short_too else set()
        self._ordinary = {name.lower() for name in shortened if " " not in name} - set(map(str.lower, names))
        for name in names | shortened:
            if len(name) >= (FEWEST_LETTERS if any(map(str.isalpha, name)) else FEWEST_DIGITS):
                self._add(name, goes=True)
                self._typed.add(name)
        words = set(self._lengths)
        self._clues = {max(_WORD.findall(name.casefold()), key=len, default="") for name in self._goes}
        for name in staying if words else ():
            if not words.isdisjoint(_WORD.findall(name.casefold())):
                self._add(name, goes=False)
                if shortened and (short := _short(name)) not in names:
                    self._add(short, goes=False)

    def _add(self, name: str, goes: bool) -> None:
        if first := _WORD.search(name):
            name = name[first.start() :].rstrip()
            self._goes[_spelling(name)] = goes
            self._lengths[first[0].casefold()].add(len(name))

    def may_occur_in(self, text: str) -> bool:
        """Quick, and never wrong in saying no: each name's longest word would have to be there."""
        return len(self._clues) > MOST_CLUES or any(map(text.casefold().__contains__, self._clues))

    def may_occur_in_json(self, document: str) -> bool:
        """With its quotes turned to slashes, a document is one string, whose escapes are soon undone."""
        return self.may_occur_in(json.loads('"' + document.replace('"', "/") + '"', strict=False))

    def occur_in(self, value: Any) -> bool:
        return self.strike(value) != value

    def strike(self, value: Any) -> Any:
        """Text, or any JSON, without the names."""
        if isinstance(value, dict):
            return {self.strike(key): self.strike(item) for key, item in value.items()}
        if isinstance(value, list):
            return [self.strike(item) for item in value]
        if not isinstance(value, str) or (_PROGRAM_WORD.fullmatch(value) and value not in self._typed):
            return value
        if not self.may_occur_in(value):
            return value
        parts, copied, passed = [], 0, 0
        for word in _WORD.finditer(value):
            if (start := word.start()) >= passed:
                for length in sorted(self._lengths.get(word[0].casefold(), ()), reverse=True):
                    end = start + length
                    goes = self._goes.get(_spelling(value[start:end]))
                    if goes is not None and end <= len(value) and not _GOES_ON.match(value, end):
                        if goes and value[start:end] not in self._ordinary:
                            parts += [value[copied:start], STRUCK]
                            copied = end
                        passed = end
                        break
        return "".join([*parts, value[copied:]])
