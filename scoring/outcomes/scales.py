"""Classes that run from good to bad in an order that everybody knows."""

import re

_GRADE = re.compile(r"(([a-g])(?:\2{0,2}|aa?))([+-]?)([1-5]?)")
_STEP = re.compile(r"(?:stage|grade|band|class|level)? ?(\d{1,2})")
# Each from best to worst.
_SCALES = (
    ("none", "very low", "low", "moderate", "medium", "elevated", "high", "very high", "severe", "critical"),
    ("excellent", "very good", "good", "satisfactory", "fair", "weak", "poor", "bad", "very poor"),
    ("pass", "standard", "watch", "special mention", "substandard", "doubtful", "loss", "default"),
    ("green", "yellow", "amber", "orange", "red"),
)


def best_to_worst(classes: list[str]) -> list[str]:
    """The classes in order, or none unless they are credit ratings, numbered steps or familiar words.

    >>> best_to_worst(["B", "AA-", "CCC", "BBB", "AA+", "D"]), best_to_worst(["High risk", "Low risk"])
    (['AA+', 'AA-', 'BBB', 'B', 'CCC', 'D'], ['Low risk', 'High risk'])
    """
    words = [name.casefold().removesuffix(" risk").replace("−", "-").strip() for name in classes]
    keys: list[list] = [
        [(m[2], -len(m[1]), "+ -".index(m[3] or " "), m[4]) for m in map(_GRADE.fullmatch, words) if m],
        [int(m[1]) for m in map(_STEP.fullmatch, words) if m],
        *([scale.index(word) for word in words if word in scale] for scale in _SCALES),
    ]
    complete = next((found for found in keys if len(found) == len(classes)), None)
    return [name for _, name in sorted(zip(complete, classes, strict=True))] if complete else []
