"""A tested journal as the blocks of its run's file. No step holds a second copy of all the text."""

from collections.abc import Iterator

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from finaudit.books.checks.benford import first_two_digits
from finaudit.books.examining.examination import Examination
from finaudit.books.examining.flagged import Findings, Reasons
from finaudit.books.journal.grouping import firsts, in_order
from finaudit.books.journal.lines import Lines
from finaudit.ledger.lines.files import BLOCK_ROWS
from finaudit.readers.journal.fields import WORDS, Field
from finaudit.readers.journal.texts import text_of

_CLOCK = pa.array([f" {minute // 60:02}:{minute % 60:02}" for minute in range(1441)])


def plain_blocks(lines: Lines) -> Iterator[tuple[slice, dict[str, pa.Array]]]:
    """What the books themselves say, which is all that a query asks about."""
    other, titles = _other_side(lines)
    digits = first_two_digits(lines).astype("int8")
    account, named = lines.codes(Field.ACCOUNT), _account_words(lines)
    for start in range(0, len(lines), BLOCK_ROWS):
        part = slice(start, start + BLOCK_ROWS)
        frame = lines.frame.iloc[part]
        block = {
            "row": pa.array(lines.row[part], pa.int32()),
            "entry_row": pa.array(lines.row[lines.head[lines.entry[part]]], pa.int32()),
            "amount": pa.array(lines.amount[part]),
            "date": _column(frame, Field.DATE, pa.date32()),
            "digits": pa.array(digits[part], mask=digits[part] == 0),
            "other_side": titles.take(other[part]),
        }
        for field in WORDS:
            text = _column(frame, field, pa.string())
            if field in named:
                text = pc.coalesce(text, named[field].take(account[part]))
            block[field.value] = text.fill_null("")
        del block[Field.CONTRA]
        day = _column(frame, Field.ENTERED, pa.date32()).cast(pa.string()).fill_null("")
        minute = pc.floor(_column(frame, Field.TIME, pa.float64())).cast(pa.int32())
        block["entered"] = pc.binary_join_element_wise(day, _CLOCK.take(minute).fill_null(""), "")
        yield part, block


def tested_blocks(lines: Lines, examination: Examination) -> Iterator[pa.Table]:
    ranking, reasons = examination.ranking, Reasons(examination)
    largest_first = reasons.at[np.argsort(-lines.size[reasons.at], kind="stable")]
    # A finding's riskiest entry shows the line that gave the finding its title.
    preferred, leads = np.append(ranking.lead, largest_first), np.zeros(len(lines), bool)
    leads[preferred[firsts(lines.entry[preferred])]] = True
    findings = Findings(lines, examination)
    titles = pa.concat_arrays([_texts([""]), findings.subjects(slice(None))])
    score = np.append(0, ranking.score)
    tests = _tests_by_rank(examination)
    for part, block in plain_blocks(lines):
        entry, lead = lines.entry[part], leads[part]
        rank, finding = ranking.rank[entry], ranking.finding[entry]
        first, last = np.searchsorted(reasons.at, [part.start, part.stop])
        place = np.full(len(entry), -1)
        place[reasons.at[first:last] - part.start] = np.arange(first, last)
        results = {
            "reasons": reasons.of(pa.array(place, mask=place < 0), "\n").cast(pa.string()),
            "rank": pa.array(rank, pa.int32(), mask=rank == 0),
            "finding": pa.array(finding, pa.int32(), mask=rank == 0),
            "score": pa.array(score[finding], mask=rank == 0),
            "tests": pc.binary_join(tests.take(rank).cast(pa.list_(pa.string())), ", "),
            # Negative where the finding's total holds the amount already.
            "size": pa.array(lines.entry_size[entry] * np.where(findings.settles[entry], -1, 1), mask=~lead),
            "title": titles.take(finding * lead),
        }
        yield pa.table(block | results)


def _texts(texts: list[str] | pd.Index) -> pa.Array:
    return pa.array(list(texts), pa.string())


def _column(frame: pd.DataFrame, field: Field, kind: pa.DataType) -> pa.Array:
    if field not in frame:
        return pa.nulls(len(frame), kind)
    column = text_of(frame[field]) if field in WORDS else frame[field]
    return pa.table(column.to_frame("cells"))[0].cast(kind).combine_chunks()


def _account_words(lines: Lines) -> dict[Field, pa.Array]:
    """By account, for files that name an account on only some of its lines."""
    fields = (Field.ACCOUNT_NAME, Field.ACCOUNT_TYPE)
    return {
        field: _texts(["", *(words[place] for words in lines.account_words[1:])])
        for place, field in enumerate(fields)
        if lines.has(field) and lines.has(Field.ACCOUNT)
    }


def _other_side(lines: Lines) -> tuple[np.ndarray, pa.Array]:
    """Each line's contra account, or else that of the largest line on the other side of its entry."""
    if lines.has(Field.CONTRA):
        codes, texts = lines.coded(Field.CONTRA)
        return codes, _texts(texts)
    account, titles = lines.codes(Field.ACCOUNT), lines.titles(Field.ACCOUNT)
    side = 2 * lines.entry + (lines.amount < 0)
    largest, main = np.zeros(2 * len(lines.head), "int64"), np.zeros(2 * len(lines.head), "int32")
    np.maximum.at(largest, side, lines.size)
    top = np.flatnonzero((lines.size == largest[side]) & (lines.size > 0))[::-1]
    main[side[top]] = account[top]
    main[side[(account != main[side]) & (main[side] > 0) & (lines.size > 0)]] += len(titles)
    return main[side ^ 1], _texts([*titles, *(titles + " and others")])


def _tests_by_rank(examination: Examination) -> pa.Array:
    """For rank 0, and then each flagged entry, the names of the tests that hit it."""
    hits, rank = examination.hits, examination.ranking.rank
    ranks = np.concatenate([rank[found.entries] for found in hits])
    test = np.repeat(np.arange(len(hits), dtype="int32"), [len(found.entries) for found in hits])
    names = pa.DictionaryArray.from_arrays(test[in_order(ranks)], [found.test.name for found in hits])
    return pa.ListArray.from_arrays(np.append(0, np.cumsum(np.bincount(ranks, minlength=1))), names)
