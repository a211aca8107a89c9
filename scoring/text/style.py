"""How a text is written. The measures assume English."""

import re
from functools import lru_cache

import numpy as np

from scoring.text.sentences import Prose, distinct

_WINDOW, _REPEATED_RUN = 100, 8
_IRREGULAR = (
    "made paid held sold built bought brought taken given written shown known seen done driven drawn found "
    "kept lost met set put sent spent borne chosen grown led left told thought understood withheld withdrawn "
    "undertaken offset cut won"
)
_COMPLEX, _BE, _ADVERB, _PARTICIPLE = 1, 2, 4, 8
_PATTERNS = {
    _BE: re.compile("is|are|was|were|be|been|being"),
    _ADVERB: re.compile("not|also|.+ly"),
    _PARTICIPLE: re.compile(f".+[^e]ed|agreed|guaranteed|{_IRREGULAR.replace(' ', '|')}"),
}


@lru_cache(maxsize=100_000)
def _kinds_of(word: str) -> int:
    return _COMPLEX * is_complex(word) + sum(
        kind for kind, pattern in _PATTERNS.items() if pattern.fullmatch(word)
    )


def _passive_sentences(prose: Prose, kinds: np.ndarray) -> int:
    """Those with a form of "to be", up to two adverbs, and a past participle."""
    verbs, found = np.flatnonzero(kinds[:-1] & _BE), []
    for _ in range(3):
        verbs = verbs[verbs < len(kinds) - 1]
        verbs = verbs[prose.sentence_of[verbs] == prose.sentence_of[verbs + 1]] + 1
        found += prose.sentence_of[verbs[kinds[verbs] & _PARTICIPLE > 0]].tolist()
        verbs = verbs[kinds[verbs] & _ADVERB > 0]
    return len(set(found))


def is_complex(word: str) -> bool:
    """Whether it has three syllables or more, not counting -es, -ed and -ing (Gunning 1952).

    >>> [is_complex(word) for word in ("company", "increased", "increases", "liable", "available")]
    [True, False, False, False, True]
    """
    stem = re.sub(r"(es|ed|ing|(?<![^aeiouy]l)e)$", "", word)
    return len(re.findall("[aeiouy]+", stem)) >= 3


def style_of(prose: Prose) -> dict[str, float]:
    """By the names of `scoring.text.measures`. Text of under 100 words has only its length."""
    words = len(prose.tokens)
    if words < _WINDOW:
        return {"words": words}
    letters = np.fromiter(map(len, prose.vocabulary), int)[prose.tokens]
    kinds = np.fromiter(map(_kinds_of, prose.vocabulary), np.uint8)[prose.tokens]
    complex_share = (kinds & _COMPLEX).mean()
    sentence_length = prose.lengths.mean()
    # The share of distinct words falls with length, so it is taken in windows of one size.
    windows = np.sort(prose.tokens[: words - words % _WINDOW].reshape(-1, _WINDOW))
    runs = prose.runs(_REPEATED_RUN)[0]
    measures = {
        "words": words,
        "sentence_length": sentence_length,
        "sentence_length_spread": prose.lengths.std(),
        "word_length": letters.mean(),
        "word_length_spread": letters.std(),
        "fog": 0.4 * (sentence_length + 100 * complex_share),
        "coleman_liau": 5.88 * letters.mean() - 29.6 / sentence_length - 15.8,
        "vocabulary_variety": (1 + (np.diff(windows) > 0).sum(axis=1).mean()) / _WINDOW,
        "repetition": 1 - len(distinct(runs)) / len(runs) if len(runs) else 0,
        "passive_voice": _passive_sentences(prose, kinds) / len(prose.sentences),
    }
    return {name: float(value) for name, value in measures.items()}
