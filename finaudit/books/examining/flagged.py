"""The flagged lines as a table: the file's own columns, then `rank`, `score` and `tests`."""

from collections.abc import Iterable, Iterator

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from finaudit.books.examining.examination import Examination
from finaudit.books.examining.findings import SUBJECTS, settlements, subjects
from finaudit.books.journal.grouping import in_order, sum_by
from finaudit.books.journal.lines import Lines
from finaudit.readers.cells import matches
from finaudit.readers.journal.reading import Journal
from finaudit.readers.names import distinct

_ADDED = ("rank", "score", "tests")
_BATCH = 65_536
_GROUPS = pa.array([f",{number:03}" for number in range(1000)])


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

    def of(self, places: np.ndarray | pa.Array, separator: str) -> pa.Array:
        """For each of these places in `at`, "Test: why." per test, strongest first."""
        codes = self._codes.take(places)
        said = pa.LargeListArray.from_arrays(codes.offsets, self._texts.take(codes.values))
        return pc.binary_join(said, pa.scalar(separator, pa.large_string()))


class Findings:
    """The findings, riskiest first: how many `entries` each has, and their `total` in minor units.

    An entry that `settles` another of its finding, as a payment does its bill, adds nothing to the total.
    """

    def __init__(self, lines: Lines, examination: Examination) -> None:
        ranking = examination.ranking
        finding = ranking.finding[ranking.entries] - 1
        self.entries = np.bincount(finding)
        self.settles = settlements(lines, ranking.finding)
        self.total = sum_by(finding, lines.entry_size[ranking.entries] * ~self.settles[ranking.entries])
        about = [lines.titles(field) for field in SUBJECTS]
        self._about = pa.concat_arrays([pa.array(texts).cast(pa.string()) for texts in about])
        self._subject, starts = np.zeros(len(self), "int64"), np.cumsum([0, *map(len, about)])
        for number, found in enumerate(examination.hits):
            mine = np.flatnonzero(ranking.test == number)
            place, code = subjects(lines, found.test, ranking.lead[mine])
            self._subject[mine] = starts[place] + code
        self._tests = pa.array([found.test.name for found in examination.hits])
        self._test, self._decimals = ranking.test, lines.decimals

    def __len__(self) -> int:
        return len(self.entries)

    def subjects(self, at: np.ndarray | slice) -> pa.Array:
        """The test, and whom or what it hit."""
        about = self._about.take(self._subject[at])
        return _joined(self._tests.take(self._test[at]), pc.if_else(pc.equal(about, ""), "", ", "), about)

    def titles(self, at: np.ndarray | slice) -> pa.Array:
        """The subjects, with the count and the total where there are several entries."""
        count, (whole, part) = self.entries[at], np.divmod(self.total[at], 10**self._decimals)
        decimals = _joined(".", pc.ascii_lpad(pa.array(part).cast(pa.string()), self._decimals, "0"))
        total = _joined(_in_thousands(whole), pc.if_else(part > 0, decimals, ""))
        size = _joined(": ", _in_thousands(count), " entries, ", total, " in all")
        return _joined(self.subjects(at), pc.if_else(count > 1, size, ""))


def _joined(*texts: pa.Array | str) -> pa.Array:
    return pc.binary_join_element_wise(*texts, "")


def _in_thousands(numbers: np.ndarray) -> pa.Array:
    """As Python's format "," writes numbers from 0 up."""
    groups = (len(str(numbers.max(initial=0))) + 2) // 3
    digits = _joined(*(_GROUPS.take(numbers // 1000**power % 1000) for power in reversed(range(groups))))
    return pc.ascii_lpad(pc.ascii_ltrim(digits, "0,"), 1, "0")


def cells_of(journal: Journal) -> Iterator[pa.Table]:
    """The file's own columns one by one: as text, and its amounts as numbers."""
    names = distinct([*_ADDED, *journal.source.names])[len(_ADDED) :]
    for name, cells in zip(names, journal.source.columns, strict=True):
        if cells.name in journal.money:
            column = pa.array(journal.money[cells.name] / 10**journal.decimals, mask=~cells.filled())
        elif cells.codes is None:
            column = cells.text()
        else:
            column = pa.DictionaryArray.from_arrays(cells.codes, cells.uncoded.text(), safe=False)
        yield pa.table({name: column})


def flagged_lines(
    cells: Iterable[pa.Table], lines: Lines, examination: Examination, findings: Findings
) -> Iterator[pa.Table]:
    """`cells` are those of `cells_of`. Riskiest first; the lines of one finding share its rank and score."""
    reasons, ranking = Reasons(examination), examination.ranking
    entry = lines.entry[reasons.at]
    order = in_order(ranking.rank[entry])
    source = pa.table(
        {own.column_names[0]: _as_written(own[0].take(reasons.at)).take(order) for own in cells}
    )
    for start in range(0, max(len(order), 1), _BATCH):
        places = order[start : start + _BATCH]
        finding = ranking.finding[entry[places]] - 1
        number, own = np.unique(finding, return_inverse=True)
        together = _joined(" | Finding: ", findings.titles(number), ".")
        together = pc.if_else(findings.entries[number] > 1, together, "").take(own)
        tests = _joined(reasons.of(places, " | ").cast(pa.string()), together)
        block = source.slice(start, _BATCH)
        yield pa.table(
            [*block.columns, finding + 1, ranking.score[finding], tests], [*block.column_names, *_ADDED]
        )


def _as_written(cells: pa.ChunkedArray) -> pa.ChunkedArray:
    """Text, but for a column with negative numbers, such as a running balance: those must stay numbers."""
    if pa.types.is_floating(cells.type):
        return cells
    text = cells.cast(pa.string())
    signed = pc.any(pc.starts_with(text, "-")).as_py()
    if signed and matches(text, r"|-?(?:0|[1-9]\d{0,14})(?:\.\d+)?").all():
        return pc.if_else(pc.equal(text, ""), None, text).cast(pa.float64())
    return text
