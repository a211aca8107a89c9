"""The flagged lines as a table: the file's own columns, then `rank`, `score` and `tests`."""

from collections.abc import Iterable, Iterator

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from finaudit.books.examining.examination import Examination
from finaudit.books.examining.findings import SUBJECTS, subjects
from finaudit.books.journal.grouping import firsts, in_order, sum_by
from finaudit.books.journal.lines import Lines
from finaudit.readers.cells import matches
from finaudit.readers.journal.reading import Journal
from finaudit.readers.names import distinct

_ADDED = ("rank", "score", "tests")
_BATCH = 65_536


class Reasons:
    """Why lines were hit. `at` has those lines, in the file's order."""

    def __init__(self, examination: Examination) -> None:
        texts: list[pa.Array] = []
        codes = []
        for found in examination.hits:
            sentences = found.sentences()
            codes.append(sentences.indices.to_numpy() + sum(len(earlier) for earlier in texts))
            texts.append(pc.utf8_replace_slice(sentences.dictionary, 0, 0, f"{found.test.name}: "))
        at = np.concatenate([found.at for found in examination.hits])
        points = (100 * np.concatenate(examination.ranking.points)).astype("int64")
        order = in_order(1000 * (at + 1) - points - 1)
        starts = np.flatnonzero(np.diff(at[order], prepend=-1, append=-1))
        self.at: np.ndarray = at[order][starts[:-1]]
        self._texts = pa.concat_arrays(texts)
        self._codes = pa.LargeListArray.from_arrays(
            starts if len(starts) else [0], np.concatenate(codes)[order].astype("int32")
        )

    def of(self, lines: np.ndarray, separator: str) -> pa.Array:
        """For each line "Test: why." per test, strongest first. Blank if none hit it."""
        place = np.searchsorted(self.at, lines)
        codes = self._codes.take(pa.array(place, mask=place == np.searchsorted(self.at, lines, "right")))
        said = pa.LargeListArray.from_arrays(codes.offsets, self._texts.take(codes.values))
        return pc.binary_join(said, pa.scalar(separator, pa.large_string()))


def finding_table(lines: Lines, examination: Examination) -> pd.DataFrame:
    """The findings, riskiest first: `title`, `test`, `entries`, `total` (minor units) and `score`.

    `subject` is the title without the count and the total.
    """
    ranking = examination.ranking
    finding = ranking.finding[ranking.entries] - 1
    top, count = ranking.entries[firsts(finding)], np.bincount(finding)
    total = sum_by(finding, lines.entry_size[ranking.entries])
    title, key = (pd.Series("", range(len(top)), "str") for _ in range(2))
    for number, found in enumerate(examination.hits):
        mine = np.flatnonzero(ranking.test[top] == number)
        place, code = subjects(lines, found.test, ranking.lead[top[mine]])
        key.iloc[mine] = found.test.key
        for index, field in enumerate(SUBJECTS):
            about = (", " + lines.titles(field)[code[place == index]]).str.removesuffix(", ")
            title.iloc[mine[place == index]] = found.test.name + about
    subject, several = title.copy(), np.flatnonzero(count > 1)
    sizes = zip(count[several].tolist(), total[several].tolist(), strict=True)
    title.iloc[several] += pd.array(
        [f": {n:,} entries, {lines.money(sum_)} in all" for n, sum_ in sizes], "str"
    )
    columns = {"title": title, "test": key, "entries": count, "total": total, "score": ranking.score[top]}
    return pd.DataFrame(columns | {"subject": subject})


def cells_of(journal: Journal) -> Iterator[pa.RecordBatch]:
    """The file's own columns as text, and its amounts as numbers."""
    source = journal.source
    for start in range(0, len(source), _BATCH):
        part = source.take(rows := slice(start, start + _BATCH))
        columns = [
            pa.array(journal.money[cells.name][rows] / 10**journal.decimals, mask=~cells.filled())
            if cells.name in journal.money
            else cells.text()
            for cells in part.columns
        ]
        yield pa.record_batch(columns, distinct([*_ADDED, *source.names])[len(_ADDED) :])


def flagged_lines(cells: Iterable[pa.RecordBatch], lines: Lines, examination: Examination) -> pd.DataFrame:
    """`cells` are those of `cells_of`. Riskiest first; the lines of one finding share its rank and score."""
    reasons, ranking, start, hit = Reasons(examination), examination.ranking, 0, []
    for batch in cells:
        first, last = np.searchsorted(reasons.at, [start, start + len(batch)])
        hit.append(batch.take(reasons.at[first:last] - start))
        start += len(batch)
    order = in_order(ranking.rank[lines.entry[reasons.at]])
    at, source = reasons.at[order], pa.Table.from_batches(hit)
    table = {name: _as_written(source[name].take(order)) for name in source.column_names}
    finding, findings = ranking.finding[lines.entry[at]], finding_table(lines, examination)
    together = (" | Finding: " + findings["title"] + ".").where(findings["entries"] > 1, "")
    tests = pd.Series(reasons.of(at, " | "), dtype="str") + together.array[finding - 1]
    added = (finding, ranking.score[lines.entry[at]], tests)
    return pd.DataFrame(table | dict(zip(_ADDED, added, strict=True)), copy=False)


def _as_written(text: pa.Array) -> pd.Series:
    """Text, but for a column with negative numbers, such as a running balance: those must stay numbers."""
    if pa.types.is_floating(text.type):
        return pd.Series(text.to_numpy())
    signed = pc.any(pc.starts_with(text, "-")).as_py()
    if signed and matches(text, r"|-?(?:0|[1-9]\d{0,14})(?:\.\d+)?").all():
        return pd.Series(text, dtype="str").replace("", None).astype("float64")
    return pd.Series(text, dtype="str")
