"""Tests a ledger's lines, and writes them and their results unseen."""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import asdict
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa

from finaudit.bulk import change_rows, insert_rows
from finaudit.ledger.analysis.benford import first_two_digits
from finaudit.ledger.analysis.examination import Examination, examine
from finaudit.ledger.analysis.flagged import reasons
from finaudit.ledger.analysis.grouping import firsts
from finaudit.ledger.analysis.lines import Lines
from finaudit.ledger.models import EntryText, Hit, Ledger, Line, Run
from finaudit.portfolios.search.searchable_text import fold
from finaudit.readers.journal.fields import TEXTS, Field
from finaudit.readers.journal.reading import Journal
from finaudit.readers.trial_balance.reading import TrialBalance
from scoring.progress import Progress, part_of

# Every commit rewrites most of the index by digits, so there are fewer than usual.
BATCH_ROWS = 40_000


def make_run(ledger: Ledger, journal: Journal, trial: TrialBalance | None, progress: Progress) -> Run:
    settings = ledger.settings_in_force
    lines = Lines(journal.lines, journal.decimals)
    examination = examine(lines, settings, trial, part_of(progress, 0.1, 0.2))
    run = ledger.runs.create(
        mapping=ledger.mapping,
        columns=journal.columns,
        settings=settings,
        decimals=journal.decimals,
        summary_json=asdict(examination.summary),
        report_json=journal.report.to_json(),
    )
    line_table = _line_table(lines, examination)
    for model, table, start, share in (
        (Line, line_table, 0.2, 0.7),
        (Hit, _hit_table(examination), 0.9, 0.05),
        (EntryText, _text_table(line_table), 0.95, 0.05),
    ):

        def report(done: int, start: float = start, step: float = share / max(len(table), 1)) -> None:
            progress(start + done * step, "Storing the lines")

        insert_rows(
            model, ["run", *table.columns], _tuples(table, run.pk), each_batch=report, batch_rows=BATCH_ROWS
        )
    return run


def prune_runs(ledger: Ledger) -> None:
    """Remove the results that were replaced or never published."""
    for run in ledger.runs.exclude(pk=ledger.run_id or 0):
        for rows in (run.texts.all(), run.hits.all(), run.lines.all()):
            change_rows(rows, None)
        run.delete()


def _line_table(lines: Lines, examination: Examination) -> pd.DataFrame:
    frame, ranking = lines.frame, examination.ranking
    table = frame[["row", "amount", *(field.value for field in TEXTS if lines.has(field))]].fillna("")
    table["entry_row"] = lines.row[firsts(lines.entry)][lines.entry]
    table["digits"] = pd.Series(first_two_digits(lines), dtype="Int64").replace(0, pd.NA)
    if lines.has(Field.DATE):
        table["date"] = _days(frame[Field.DATE])
    entered = _days(frame[Field.ENTERED]).fillna("") if lines.has(Field.ENTERED) else ""
    if lines.has(Field.TIME):
        minute = frame[Field.TIME] // 1
        entered += (
            minute.map({float(m): f" {m // 60:02}:{m % 60:02}" for m in range(1441)}).astype("str").fillna("")
        )
    table["entered"] = entered

    at, said = reasons(examination, "\n")
    table["reasons"] = pd.Series(said, dtype="str").set_axis(at).reindex(table.index, fill_value="")
    largest_first = at[np.argsort(-lines.size[at], kind="stable")]
    lead = largest_first[firsts(lines.entry[largest_first])]
    entry = lines.entry[lead]
    table["rank"] = pd.Series(ranking.rank[entry], lead, "Int64")
    table["score"] = pd.Series(ranking.score[entry], lead)
    bits = np.zeros(len(lines.entry_size), "int64")
    for bit, found in enumerate(examination.hits):
        bits[found.entries] |= 1 << bit
    names = {
        mask: ", ".join(found.test.name for bit, found in enumerate(examination.hits) if mask >> bit & 1)
        for mask in np.unique(bits).tolist()
    }
    table["tests"] = pd.Series(bits[entry], lead).map(names).reindex(table.index, fill_value="")
    return table


def _days(dates: pd.Series) -> pd.Series:
    return pd.Series(pa.array(dates).cast(pa.date32()).cast(pa.string()), dtype="str")


def _hit_table(examination: Examination) -> pd.DataFrame:
    rank = examination.ranking.rank
    return pd.concat(
        pd.DataFrame({"test": found.test.key, "rank": np.sort(rank[found.entries])})
        for found in examination.hits
    )


def _text_table(lines: pd.DataFrame) -> pd.DataFrame:
    ranks = lines.groupby("entry_row")["rank"].transform("first").dropna()
    cells = lines.loc[ranks.index, [field.value for field in TEXTS if field.value in lines]]
    texts: dict[int, dict[str, None]] = defaultdict(dict)
    for rank, line in zip(ranks.tolist(), cells.to_numpy().tolist(), strict=True):
        texts[rank] |= dict.fromkeys(line)
    rows = [(rank, fold("\n".join(texts[rank]))) for rank in sorted(texts)]
    return pd.DataFrame(rows, columns=["rank", "folded"])


def _tuples(table: pd.DataFrame, run_id: int) -> Iterator[tuple[Any, ...]]:
    for batch in pa.Table.from_pandas(table, preserve_index=False).to_batches(BATCH_ROWS):
        yield from zip([run_id] * len(batch), *(column.to_pylist() for column in batch.columns), strict=True)
