"""Fitted models as bytes, without pickle: a ZIP of one JSON document and the arrays that it refers to.

It stores the dataclasses and enums that `stored_classes` lists, made of arrays (not of objects),
bytes, tuples, lists, dictionaries, text, numbers and None. Reading builds nothing but those.
"""

import dataclasses
import io
import json
import zipfile
import zlib
from enum import Enum
from typing import Any

import numpy as np

from scoring.errors import DataError
from scoring.storage.stored_classes import class_of, tag_of

FORMAT = 2
_FAILURES = (zipfile.BadZipFile, zlib.error, AttributeError, KeyError, TypeError, ValueError)


class UnreadableModel(DataError):
    """The stored model is damaged, or was made by a version that this one cannot read."""


def dump(value: Any) -> bytes:
    """The same value always gives the same bytes."""
    parts: list[bytes] = []
    document = json.dumps({"format": FORMAT, "value": _encode(value, parts)})
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w") as archive:
        for name, content in [("model.json", document.encode()), *enumerate(parts)]:
            archive.writestr(zipfile.ZipInfo(str(name)), content, zipfile.ZIP_DEFLATED, compresslevel=1)
    return buffer.getvalue()


def load(content: bytes) -> Any:
    try:
        with zipfile.ZipFile(io.BytesIO(content)) as archive:
            document = json.loads(archive.read("model.json"))
            if document["format"] != FORMAT:
                raise ValueError(f"format {document['format']}")
            return _decode(document["value"], archive)
    except _FAILURES as error:
        raise UnreadableModel("The stored model cannot be read. Train it again from its snapshot.") from error


def _encode(value: Any, parts: list[bytes]) -> Any:
    if isinstance(value, Enum):
        return {"class": tag_of(type(value)), "fields": {"value": value.value}}
    if dataclasses.is_dataclass(value):
        fields = {f.name: _encode(getattr(value, f.name), parts) for f in dataclasses.fields(value) if f.init}
        return {"class": tag_of(type(value)), "fields": fields}
    match value:
        case np.ndarray():
            parts.append(value.tobytes())
            return {"array": len(parts) - 1, "type": _plain_type(value), "shape": value.shape}
        case bytes():
            parts.append(value)
            return {"bytes": len(parts) - 1}
        case tuple():
            return {"tuple": [_encode(item, parts) for item in value]}
        case list():
            return [_encode(item, parts) for item in value]
        case dict():
            return {"dict": [[_encode(key, parts), _encode(item, parts)] for key, item in value.items()]}
        case np.generic():
            return value.item()
    return value


def _decode(node: Any, archive: zipfile.ZipFile) -> Any:
    match node:
        case {"class": tag, "fields": fields}:
            return class_of(tag)(**{field: _decode(item, archive) for field, item in fields.items()})
        case {"array": part, "type": dtype, "shape": shape}:
            return np.frombuffer(archive.read(str(part)), dtype).reshape(shape)
        case {"bytes": part}:
            return archive.read(str(part))
        case {"tuple": items}:
            return tuple(_decode(item, archive) for item in items)
        case {"dict": pairs}:
            return {_decode(key, archive): _decode(item, archive) for key, item in pairs}
        case list():
            return [_decode(item, archive) for item in node]
    return node


def _plain_type(array: np.ndarray) -> str:
    if array.dtype.hasobject:
        raise TypeError("An array of objects cannot be stored.")
    return array.dtype.str
