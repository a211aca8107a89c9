"""A score's place in each order, as text that follows from its own values and so never needs renumbering.

A key is the value, falling, then the entity and the period, which settle ties. Each is unique in its ranking.
"""

import struct
import sys
from base64 import b64encode
from collections.abc import Iterable
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    import numpy as np

FIRST, LAST = "", "~"
"""Before and after every key."""
_LETTERS = b"ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz"
_IN_ORDER = bytes.maketrans(_LETTERS + b"0123456789+/", bytes(sorted(_LETTERS + b"0123456789-_")))
_WIDTH, _TIE_WIDTH, _DAY_BITS, _NAME_WIDTH = 20, 10, 22, 60


def falling(values: "np.ndarray", entities: "np.ndarray", ends: "np.ndarray") -> list[str]:
    """The highest value first, and NaN last. `ends` is ISO text, blank without periods."""
    import numpy as np

    days = np.maximum((ends.astype("datetime64[D]") - np.datetime64("0001-01-01")).astype(np.int64), 0)
    bits = (np.where(np.isnan(values), -np.inf, values) + 0.0).view(np.uint64)
    ties = (entities.astype(np.int64) << _DAY_BITS | days).astype(np.uint64)
    packed = np.column_stack([_reversed(bits), ties]).astype(">u8").view(np.uint8)
    text = _text(np.delete(packed, 8, axis=1).tobytes())
    return [text[start : start + _WIDTH] for start in range(0, len(text), _WIDTH)]


def by_name(names: Iterable[str], keys: Iterable[str]) -> list[str]:
    """`keys` are the same rows' in any other order."""
    pairs = zip(names, keys, strict=True)
    return [f"{name.casefold()[:_NAME_WIDTH]}\x01{key[-_TIE_WIDTH:]}" for name, key in pairs]


def end_of(least: float = -sys.float_info.max) -> str:
    """After the keys of all values that reach this one, and before all others. NaN reaches none."""
    (bits,) = struct.unpack(">Q", struct.pack(">d", least + 0.0))
    return _text(_reversed(bits).to_bytes(8) + b"\xff" * 7)


def _reversed(bits: Any) -> Any:
    """The bits of a float, as a whole number that falls as the float rises."""
    return bits ^ ((1 - (bits >> 63)) * (2**63 - 1))


def _text(packed: bytes) -> str:
    return b64encode(packed).translate(_IN_ORDER).decode()
