"""The one recogniser of column headings. Each kind of file brings only its patterns.

A pattern is a regular expression in lower case for a whole heading. Where it has a space, the heading must
have a break between words; elsewhere it may have one. So `vendor(no|num)` fits "Vendor #" and "VENDORNUM",
and `.* id` fits "loanID" but not "paid". Accents count on neither side.
"""

import re
import unicodedata
from collections.abc import Callable, Iterable, Mapping, Sequence
from functools import lru_cache
from typing import TypeVar

from finaudit.readers.names import find_name, words
from scoring.statements.currencies import CURRENCY_CODES

Patterns = str | Sequence[str]
"""From the surest to the loosest."""

_F = TypeVar("_F", bound=str)
_REMARK = re.compile(rf"\([^()]*\)|\[[^\[\]]*\]|(?i:\b(?:in )?(?:{CURRENCY_CODES})\b)|['’]000s?\b|^#Fields:")


@lru_cache(maxsize=8192)
def phrase(heading: str) -> str:
    """The heading's words, without letter case, accents or punctuation.

    >>> phrase("Libellé_duCompte (2)")
    'libelle du compte 2'
    """
    return " ".join(words(_unaccented(heading[:200])))


def called(heading: str, pattern: str) -> bool:
    """Whether the whole heading fits the pattern."""
    joined = phrase(heading.replace("#", " no ")).replace(" ", "")
    return any(map(_compiled(pattern).fullmatch, (phrase(heading), joined)))


def mentions(heading: str, pattern: str) -> bool:
    """Whether some whole words of the heading fit the pattern."""
    return _compiled(rf"\b(?:{pattern})\b").search(phrase(heading)) is not None


def fitting(headings: Iterable[str], patterns: Patterns) -> list[str]:
    """The headings that fit, the surest first. A currency or a remark in brackets may be passed over."""
    spelt = [(heading, _REMARK.sub(" ", heading[:200])) for heading in headings]
    found = (
        heading
        for pattern in ([patterns] if isinstance(patterns, str) else patterns)
        for heading, bare in spelt
        if called(heading, pattern) or called(bare, pattern)
    )
    return list(dict.fromkeys(found))


def recognise(
    headings: Sequence[str],
    names: Mapping[_F, Patterns],
    chosen: Mapping[_F, str],
    suits: Callable[[_F, str], bool] = lambda _field, _heading: True,
) -> dict[_F, str]:
    """Each field's column: the one chosen, else the free one that fits best. Earlier fields choose first.

    Args:
        chosen: As the user typed them; "" says that the file has no such column.
        suits: Whether a column's cells allow it to be that field.
    """
    found = {field: name and find_name(name, headings) for field, name in chosen.items()}
    for field, patterns in names.items():
        if field not in found:
            free = fitting((name for name in headings if name not in found.values()), patterns)
            found[field] = next((name for name in free if suits(field, name)), "")
    return {field: name for field, name in found.items() if name}


@lru_cache(maxsize=1024)
def _compiled(pattern: str) -> re.Pattern[str]:
    return re.compile(_unaccented(pattern))


def _unaccented(text: str) -> str:
    return re.sub("[\u0300-\u036f]", "", unicodedata.normalize("NFD", text))
