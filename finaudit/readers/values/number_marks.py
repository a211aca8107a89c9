"""What stands around the digits of a number: its sign, currency, scale, side or percent sign."""

import re
from dataclasses import dataclass

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from finaudit.readers.sides import without_side
from finaudit.readers.values.currencies import CURRENCY

GAP = " \u00a0\u2007\u2009\u202f'’"
MINUS = "-−–—‒‐"
_DIGITS = rf"[.,]?\d(?:[\d.,{GAP}]*\d)?(?:[eE][-+]?\d+)?"
# The point in "Rs.100" belongs to the letters.
_PARTS = rf"(?s)^(?P<before>(?:\D*\pL\.)?\D*?)(?P<digits>{_DIGITS})(?P<after>\D*)$"
# What may stand around the digits (#) once spaces and the currency are gone, with its sign.
_SIGNS = dict.fromkeys(("#", "+#", "#+", "#.", "#,-", "#.-", "#x"), 1) | dict.fromkeys(
    ("-#", "#-", "(#)", "▲#", "△#", "-#,-", "-#.-", "-#x", "(#x)", "(#)x"), -1
)
_POWERS = {"k": 3, "thousand": 3, "tsd": 3} | dict.fromkeys(("m", "mm", "mn", "mio", "million"), 6)
_POWERS |= dict.fromkeys(("b", "bn", "mrd", "billion"), 9)
_SCALE = re.compile(rf"(#\)?)({'|'.join(_POWERS)})\b\.?")


@dataclass(frozen=True)
class Marks:
    """What stands around a cell's digits. `sign` is NaN among words, and `power` is of ten."""

    sign: float
    power: int = 0
    side: int = 0
    currency: str = ""


def split_marks(text: pa.Array) -> tuple[pa.Array, list[Marks], np.ndarray]:
    """Each cell's digits, the distinct marks, and each cell's position among them."""
    parts = pc.extract_regex(text, _PARTS)
    before, digits, after = (pc.struct_field(parts, index).fill_null("") for index in range(3))
    frames = pc.binary_join_element_wise(before, after, "#").dictionary_encode()
    return digits, list(map(_marks_in, frames.dictionary.to_pylist())), frames.indices.to_numpy()


def _marks_in(frame: str) -> Marks:
    """`frame` is a cell with # for its digits. Asterisks and daggers only point to a footnote."""
    frame = re.sub(f"[{MINUS}]", "-", re.sub(f"[{GAP}]", "", frame)).rstrip("*†‡")
    frame, side = without_side(frame)
    currency = found[0] if (found := re.search(CURRENCY, frame, re.IGNORECASE)) else ""
    shape, power = frame.replace(currency, "", 1).lower(), 0
    if not side:  # The currency may have stood between them.
        shape, side = without_side(shape)
    if "%" in shape:
        shape, power = shape.replace("%", "", 1), -2
    elif scale := _SCALE.search(shape):
        shape, power = shape.replace(scale[0], scale[1], 1), _POWERS[scale[2]]
    sign = side * (shape == "#") if side else _SIGNS.get(shape)
    return Marks(sign, power, side, currency.upper()) if sign else Marks(np.nan)
