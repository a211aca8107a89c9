"""Outcomes: yes or no, one of several classes, or a number. Blank is unknown."""

import re

import numpy as np
import pandas as pd

from finaudit.readers.cells import UNKNOWN, Cells
from finaudit.readers.names import fold, listed, quoted
from finaudit.readers.observations.mapping import ColumnMapping, OutcomeKind
from finaudit.readers.questions import Question, Unsettled
from finaudit.readers.values.numbers import parse_numbers
from scoring.errors import DataError

MAX_CLASSES = 30
_YES = re.compile(r"1([.,]0+)?|y|yes|t|true|ja|wahr|oui|vrai|sí|verdadero")
_NO = re.compile(r"0([.,]0+)?|n|no|f|false|nein|falsch|non|faux|falso")
# "None" is left to the user: among outcomes it more often means that nothing happened.
_BLANK = re.compile(rf"(?!none$)(?:|{UNKNOWN}|[-–—]+|#.*[!?])", re.IGNORECASE)


def outcome_words(cells: Cells) -> list[str]:
    """The distinct outcomes, each in its first spelling."""
    first: dict[str, str] = {}
    for text in cells.spellings()[0]:
        if not _BLANK.fullmatch(text):
            first.setdefault(fold(text), text)
    return list(first.values())


def is_yes_or_no(word: str) -> bool:
    return bool(_YES.fullmatch(fold(word)) or _NO.fullmatch(fold(word)))


def says_no(cells: Cells) -> np.ndarray:
    """Where the cell is a plain no, or says that the outcome is unknown."""
    texts, codes = cells.spellings()
    return np.array([bool(_NO.fullmatch(fold(text)) or _BLANK.fullmatch(text)) for text in texts])[codes]


def parse_outcomes(cells: Cells, mapping: ColumnMapping) -> pd.Series:
    """The column as `Dataset.outcome` holds it. Raises `Unsettled` for words that the user must explain."""
    if mapping.outcome_kind == OutcomeKind.NUMBER:
        return pd.Series(parse_numbers(cells, mapping.decimal))
    words = outcome_words(cells)
    if len(words) > MAX_CLASSES:
        raise DataError(
            f"The outcome column {quoted(cells.name)} has {len(words):,} different values, such as "
            f"{listed(words[:3])}. Choose another column, or say that the outcome is a number."
        )
    texts, codes = cells.spellings()
    if mapping.outcome_kind == OutcomeKind.CLASSES:
        classes = sorted(words)
        position = {fold(word): code for code, word in enumerate(classes)}
        return pd.Series(
            pd.Categorical.from_codes(np.array([position.get(fold(t), -1) for t in texts])[codes], classes)
        )

    yes, no = {fold(w) for w in mapping.yes_words}, {fold(w) for w in mapping.no_words}
    unexplained = [w for w in words if not is_yes_or_no(w) and fold(w) not in yes | no]
    # Words that were not there when the user chose must not become "no" unseen.
    if unexplained and (no or not yes):
        row = cells.rows[(codes == texts.index(unexplained[0])).argmax()]
        text = (
            f"Row {row}, column {quoted(cells.name)}: {quoted(unexplained[0])} is neither yes nor no. "
            f"Which of {listed(words, MAX_CLASSES)} mean yes?"
        ) + " If they are classes, such as rating bands, change the kind of outcome instead." * (
            len(words) > 2
        )
        raise Unsettled(Question("yes_words", text, tuple((word, word) for word in words), multiple=True))
    if yes and not no and words and not yes & set(map(fold, words)):
        raise DataError(
            f"No outcome in {quoted(cells.name)} is {listed(mapping.yes_words)}. It holds {listed(words)}."
        )
    # With codes such as 1 and 2, the user's choice overrides what 1 usually means.
    usual = {w for w in map(fold, words) if _YES.fullmatch(w) and w not in no and not (yes and w[0] == "1")}
    values = [np.nan if _BLANK.fullmatch(text) else float(fold(text) in yes | usual) for text in texts]
    return pd.Series(np.array(values, float)[codes])
