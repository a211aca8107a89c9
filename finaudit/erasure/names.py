"""Finding and striking out names in text, at a cost that does not grow with their number."""

import re
from collections import defaultdict
from collections.abc import Iterable
from typing import Any

STRUCK = "[erased]"
FEWEST_LETTERS, FEWEST_DIGITS, ANY_CASE_FROM = 3, 6, 6

_WORD = re.compile(r"[^\W_]+")
_GOES_ON = re.compile(r"[^\W_]|(?<=\d)[.,]\d")
_PROGRAM_WORD = re.compile(r"[a-z_]+")


def _spelling(name: str) -> str:
    """A short name keeps its case, so that the ticker LOW is not the band."""
    return name.casefold() if len(name) >= ANY_CASE_FROM else name


class Names:
    """Whole words only. A name that something else goes on bearing, or that is part of one, stays.

    So do keys such as 17, which text cannot tell from any other number.
    """

    def __init__(self, gone: Iterable[str], staying: Iterable[str] = ()) -> None:
        self._goes: dict[str, bool] = {}
        self._lengths: dict[str, set[int]] = defaultdict(set)
        self._typed: set[str] = set()
        for name in gone:
            if len(name) >= (FEWEST_LETTERS if any(map(str.isalpha, name)) else FEWEST_DIGITS):
                self._add(name, goes=True)
                self._typed.add(name)
        words = set(self._lengths)
        for name in staying if words else ():
            if not words.isdisjoint(_WORD.findall(name.casefold())):
                self._add(name, goes=False)

    def _add(self, name: str, goes: bool) -> None:
        if first := _WORD.search(name):
            name = name[first.start() :].rstrip()
            self._goes[_spelling(name)] = goes
            self._lengths[first[0].casefold()].add(len(name))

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
        parts, copied, passed = [], 0, 0
        for word in _WORD.finditer(value):
            if (start := word.start()) >= passed:
                for length in sorted(self._lengths.get(word[0].casefold(), ()), reverse=True):
                    end = start + length
                    goes = self._goes.get(_spelling(value[start:end]))
                    if goes is not None and end <= len(value) and not _GOES_ON.match(value, end):
                        if goes:
                            parts += [value[copied:start], STRUCK]
                            copied = end
                        passed = end
                        break
        return "".join([*parts, value[copied:]])
