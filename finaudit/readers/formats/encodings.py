"""Bytes to text. Code pages share their bytes, so where the guess is a close one, the user is asked."""

import codecs
import re
from itertools import islice

import chardet

from finaudit.readers.names import quoted
from finaudit.readers.questions import Answers, Question, Unsettled
from finaudit.readers.report import Remark, RemarkKind
from scoring.errors import DataError

NOT_A_TABLE = "The file is binary, or is not a table. Use CSV, TSV, XLSX, XLS, ODS or Parquet."
_WESTERN, _ERA = "windows-1252", chardet.EncodingEra.MODERN_WEB
# The £ of "£m" or "Cost£" makes no word that might have an Ł in it.
_WORD = re.compile(
    rb"(?<![@-\xff])(?=[@-\x7f]{0,30}[\x80-\xff])(?![@-\x7f]*\xa3[a-z]{0,2}(?![@-\xff]))[@-\xff]{3,}"
)
_PLAIN_BYTES = 4 * 1024**2  # Of text with no byte past ASCII, the start tells as much as the whole.
_MOST_WORDS, _MOST_CHOICES = 5000, 5
# The share of the best guess's confidence from which another reading is a rival.
_RIVAL, _RIVAL_OF_WESTERN = 0.5, 0.95
_WEAK = 0.03  # A word or two give less confidence than this, too little to leave Western text unasked.


def to_utf8(data: bytes, answers: Answers) -> tuple[bytes, tuple[Remark, ...]]:
    """The text, and a note on how it was read unless it is Unicode. Asks `encoding`."""
    telling = _PLAIN_BYTES if data.isascii() else len(data) + 1
    encoding = (chardet.detect(data, encoding_era=_ERA, max_bytes=telling)["encoding"] or "").lower()
    if not encoding:
        raise DataError(NOT_A_TABLE)
    if encoding in ("ascii", "utf-8"):
        return data, ()
    notes = []
    if not encoding.startswith("utf"):
        words = list(dict.fromkeys(word[0][:200] for word in islice(_WORD.finditer(data), _MOST_WORDS)))
        encoding = _code_page(words, answers)
        example = f", as in {quoted(words[0].decode(encoding, 'replace'))}" if words else ""
        note = f"The text was read as {encoding}{example}. If letters look wrong, save the file as CSV UTF-8."
        notes.append(Remark(RemarkKind.NOTE, note))
    return data.decode(encoding, "replace").encode(), tuple(notes)


def _code_page(words: list[bytes], answers: Answers) -> str:
    """Judged by the accented words alone: among many figures and English names, every page looks alike."""

    def spelt(encoding: str) -> tuple[str, ...]:
        return tuple(word.decode(encoding, "replace") for word in words)

    found = chardet.detect_all(b" ".join(words), ignore_threshold=True, encoding_era=_ERA) if words else []
    guesses = {guess["encoding"].lower(): guess["confidence"] for guess in found if guess["encoding"]}
    guesses.setdefault(_WESTERN, 0)
    if chosen := answers.get("encoding"):
        return _named(chosen[0], list(guesses))
    # Pages that spell these words alike are one reading, which is called Western if it can be.
    named, confidence = {spelt(_WESTERN): _WESTERN}, dict[str, float]()
    for encoding in guesses:
        confidence.setdefault(named.setdefault(spelt(encoding), encoding), guesses[encoding])
    best, *others = list(confidence)[:_MOST_CHOICES]
    least = confidence[best] * (_RIVAL_OF_WESTERN if best == _WESTERN else _RIVAL)
    if not others or (confidence[others[0]] < least and (best == _WESTERN or confidence[best] > _WEAK)):
        return best
    offered = {encoding: spelt(encoding) for encoding in (best, *others, _WESTERN)}
    telling = max(range(len(words)), key=lambda at: len({texts[at] for texts in offered.values()}))
    choices = tuple((encoding, f"{texts[telling][:40]} ({encoding})") for encoding, texts in offered.items())
    first, second = (quoted(offered[encoding][telling]) for encoding in (best, others[0]))
    text = f"The file does not say how its letters are stored: {first} may be {second}. Which is right?"
    raise Unsettled(Question("encoding", text, choices))


def _named(answer: str, possible: list[str]) -> str:
    try:
        return next(name for name in possible if codecs.lookup(name).name == codecs.lookup(answer).name)
    except (LookupError, ValueError, StopIteration):
        raise DataError(f"The text cannot be read as {quoted(answer)}. Save it as CSV UTF-8.") from None
