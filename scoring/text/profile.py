"""All that the analyses need of one report's text, in a few kilobytes, so that no two texts are ever held."""

import json
import zlib
from dataclasses import dataclass
from typing import Self

import numpy as np

from scoring.text.change import fingerprint
from scoring.text.disclosures import disclosures_in
from scoring.text.sentences import Prose, discussion_in, sentences_in
from scoring.text.style import style_of


@dataclass(frozen=True, eq=False)
class TextMeasures:
    """Disclosures come from the whole text, and the rest from its discussion if it `has_discussion`.

    Attributes:
        words: The distinct words, joined by spaces. `counts` goes with them.
    """

    has_discussion: bool
    style: dict[str, float]
    disclosures: dict[str, str]
    words: str
    counts: np.ndarray
    fingerprint: np.ndarray

    @classmethod
    def of(cls, text: str) -> Self:
        sentences, discussion = sentences_in(text), discussion_in(text)
        prose = Prose.of(sentences_in(discussion) if discussion else sentences)
        return cls(
            bool(discussion),
            style_of(prose),
            disclosures_in(sentences),
            " ".join(prose.vocabulary),
            np.bincount(prose.tokens).astype(np.uint32),
            fingerprint(prose),
        )

    @property
    def is_measured(self) -> bool:
        """Whether the text is long enough to have a style and topics."""
        return len(self.style) > 1

    def is_comparable_with(self, other: "TextMeasures") -> bool:
        """A discussion is never compared with a whole report."""
        return self.is_measured and other.is_measured and self.has_discussion == other.has_discussion

    def to_bytes(self) -> bytes:
        head = json.dumps([self.has_discussion, self.style, self.disclosures, self.words, len(self.counts)])
        numbers = np.concatenate([self.counts, self.fingerprint]).astype("<u4")
        return zlib.compress(head.encode() + b"\n" + numbers.tobytes(), 1)

    @classmethod
    def from_bytes(cls, content: bytes) -> Self:
        head, _, rest = zlib.decompress(content).partition(b"\n")
        has_discussion, style, disclosures, words, count = json.loads(head)
        numbers = np.frombuffer(rest, "<u4")
        return cls(has_discussion, style, disclosures, words, numbers[:count], numbers[count:])


def prose_of(text: str) -> Prose:
    """The part of a text that its profile measures."""
    return Prose.of(sentences_in(discussion_in(text) or text))
