"""A journal's columns of text, packed: each different text is held once, and each line holds its code."""

import numpy as np
import pandas as pd
import pyarrow as pa

from finaudit.readers.cells import Cells


def packed_cells(cells: Cells) -> pd.Series:
    return _packed(cells.uncoded.text(), slice(None) if cells.codes is None else cells.codes)


def packed_by(texts: list[str], codes: np.ndarray) -> pd.Series:
    """The text that each code points to."""
    return _packed(pa.array(texts, pa.string()), codes)


def packed(column: pd.Series) -> pd.Series:
    if isinstance(column.dtype, pd.ArrowDtype):
        return column
    text = pa.chunked_array(column.astype("str").fillna("")).combine_chunks()
    return _packed(text, slice(None)).set_axis(column.index)


def _packed(text: pa.Array, at: np.ndarray | slice) -> pd.Series:
    """The blank has code 0, and counts as missing."""
    pa.default_memory_pool().release_unused()  # or the last column's hash table would stay beside this one's
    _, encoded = pa.chunked_array([[""], text], text.type).dictionary_encode().chunks
    codes = encoded.indices.to_numpy()[at]
    texts = encoded.dictionary.cast(pa.large_string())
    column = pa.DictionaryArray.from_arrays(pa.array(codes, mask=codes == 0), texts, safe=False)
    return pd.Series(pd.arrays.ArrowExtensionArray(column), copy=False)


def codes_of(column: pd.Series) -> tuple[np.ndarray, pd.Index]:
    """Each line's number, 0 for a blank and from 1 in order of appearance; and the texts by number."""
    encoded = pa.array(packed(column))
    if isinstance(encoded, pa.ChunkedArray):  # Lines that were joined.
        encoded = encoded.combine_chunks()
    codes, texts = encoded.indices.fill_null(0).to_numpy(), encoded.dictionary
    highest = np.maximum.accumulate(codes)
    # Lines that were taken out may have been the first or the only ones with their text.
    if highest[-1] != len(texts) - 1 or highest[0] > 1 or (np.diff(highest) > 1).any():
        codes, used = pd.factorize(np.append(0, codes))
        codes, texts = codes[1:].astype("int32"), texts.take(used)
    return codes, pd.Index(pd.array(texts, "str"))


def text_of(column: pd.Series) -> pd.Series:
    """A column of texts, or part of one, as plain text even if it was packed."""
    if not isinstance(column.dtype, pd.ArrowDtype):
        return column.astype("str")
    return pd.Series(pd.array(pa.array(column).cast(pa.large_string()), "str"), column.index)
