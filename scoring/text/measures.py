"""The measures of a report's text, declared once for files, pages and reasons."""

from dataclasses import dataclass


@dataclass(frozen=True)
class TextMeasure:
    """`sentence` has `{}` where the value goes."""

    name: str
    label: str
    sentence: str
    is_share: bool = False


TEXT_MEASURES = {
    measure.name: measure
    for measure in (
        TextMeasure("words", "Length in words", "The report's text has {} words"),
        TextMeasure("sentence_length", "Words in a sentence", "The report's sentences average {} words"),
        TextMeasure(
            "sentence_length_spread", "Spread of sentence length", "The report's sentences vary by {} words"
        ),
        TextMeasure("word_length", "Letters in a word", "The report's words average {} letters"),
        TextMeasure("word_length_spread", "Spread of word length", "The report's words vary by {} letters"),
        TextMeasure("fog", "Fog index", "The report's Fog index of reading difficulty is {}"),
        TextMeasure(
            "coleman_liau",
            "Coleman-Liau index",
            "The report's Coleman-Liau index of reading difficulty is {}",
        ),
        TextMeasure(
            "vocabulary_variety", "Vocabulary variety", "{} of any 100 words in the report are distinct", True
        ),
        TextMeasure("repetition", "Repetition", "{} of the report's text repeats an earlier passage", True),
        TextMeasure("passive_voice", "Passive voice", "{} of the report's sentences are passive", True),
        TextMeasure("negative_tone", "Negative words", "{} of the report's words are negative", True),
        TextMeasure("positive_tone", "Positive words", "{} of the report's words are positive", True),
        TextMeasure("uncertain_tone", "Uncertain words", "{} of the report's words are uncertain", True),
        TextMeasure("rewritten", "Rewritten", "{} of the report's text is new since last year", True),
    )
}
