"""Names of columns and sheets, compared as a person would compare them."""

import difflib
import re
import unicodedata
from collections import Counter
from collections.abc import Iterable, Sequence

from scoring.errors import DataError

LEGAL_FORMS = {
    *("the", "and", "co", "company", "ltd", "limited", "plc", "llp", "llc", "lp", "inc", "incorporated"),
    *("corp", "corporation", "gmbh", "ag", "sa", "sarl", "bv", "nv", "pty"),
}
"""Words that people leave out of a company's name."""


def fold(name: str) -> str:
    """The name without letter case and stray spaces."""
    return " ".join(unicodedata.normalize("NFKC", name).casefold().split())


def words(name: str) -> list[str]:
    """The lower-case words of a name: `totalAssets_2` gives total, assets, 2."""
    return re.findall(r"[^\W\d_]+|\d+", fold(re.sub(r"(?<=[a-z])(?=[A-Z])", " ", name)))


def quoted(text: str) -> str:
    """A cell or a name for use in a sentence."""
    text = " ".join(text.split())
    return f'"{text[:57]}..."' if len(text) > 60 else f'"{text}"'


def amount(value: float) -> str:
    """A figure for use in a sentence."""
    return f"{value:,.4f}".rstrip("0").rstrip(".")


def listed(texts: Sequence[str], most: int = 8) -> str:
    rest = f" and {len(texts) - most:,} more" if len(texts) > most else ""
    return ", ".join(map(quoted, texts[:most])) + rest


def find_name(wanted: str, names: Sequence[str], what: str = "column") -> str:
    """The one of `names` that the user means. Raises `DataError` that names the near matches."""
    if wanted in names:
        return wanted
    folded = {fold(name): name for name in names}
    if fold(wanted) in folded:
        return folded[fold(wanted)]
    if len(same := [name for name in names if words(name) == words(wanted)]) == 1:
        return same[0]
    near = difflib.get_close_matches(fold(wanted), folded) or [f for f in folded if fold(wanted) in f]
    hint = f"Did you mean {listed([folded[f] for f in near])}?" if near else f"It has {listed(names, 20)}."
    raise DataError(f"The file has no {what} {quoted(wanted)}. {hint}")


def distinct(names: Iterable[str]) -> list[str]:
    """Header cells as column names: a blank one is named by its position, a repeated one is numbered."""
    seen: Counter[str] = Counter()
    result = []
    for position, cell in enumerate(names, 1):
        name = base = " ".join(cell.split()) or f"Column {position}"
        while seen[fold(name)]:
            seen[fold(base)] += 1
            name = f"{base} ({seen[fold(base)]})"
        seen[fold(name)] += 1
        result.append(name)
    return result
