"""A user's own lists of words for tone."""

from finaudit.readers.names import fold, quoted
from finaudit.readers.table import Table
from scoring.errors import DataError
from scoring.text.tone import Tone

MAX_WORDS = 50_000
_TONES = {
    "negative": "negative",
    "positive": "positive",
    "uncertain": "uncertain",
    "uncertainty": "uncertain",
}
_LAYOUTS = (
    "A list of tone words needs a column Word, and either a column Tone (negative, positive or uncertain) "
    "or columns Negative, Positive and Uncertainty with a number above 0 for each word that belongs."
)


def read_tone(table: Table) -> Tone:
    """The second layout is that of the Loughran-McDonald master dictionary. A tone with no words is blank."""
    columns = {
        fold(cells.name): cells.text().to_pylist()
        for cells in table.columns
        if fold(cells.name) in ("word", "tone", *_TONES)
    }
    if "word" not in columns:
        raise DataError(_LAYOUTS)
    lists: dict[str, set[str]] = {tone: set() for tone in _TONES.values()}
    for at, word in enumerate(map(fold, columns["word"])):
        if "tone" in columns:
            if (tone := fold(columns["tone"][at])) not in _TONES:
                raise DataError(
                    f"Row {table.rows[at]}: {quoted(tone)} is not negative, positive or uncertain."
                )
            tones = [tone]
        else:
            tones = [name for name in _TONES.keys() & columns if columns[name][at][:1] in set("123456789")]
        for tone in tones if word else ():
            lists[_TONES[tone]].add(word)
    if not (count := sum(map(len, lists.values()))):
        raise DataError(_LAYOUTS)
    if count > MAX_WORDS:
        raise DataError(f"The lists have more than the limit of {MAX_WORDS:,} words.")
    return Tone(**{tone: tuple(sorted(words)) for tone, words in lists.items()})
