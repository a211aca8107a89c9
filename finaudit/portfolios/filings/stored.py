"""Filings and revisions to and from the database."""

import json
from collections.abc import Iterable, Iterator
from typing import Any

import pandas as pd

from finaudit.bulk import change_rows, chunks, insert_rows
from finaudit.portfolios.data.versions import Draft
from finaudit.portfolios.models import Filing, Import, Portfolio, Revision
from finaudit.readers.filings.history import History
from finaudit.readers.filings.statements import FILING

_KEYS_AT_ONCE = 5000
_FILING = ("key", "reference", "form", "filed", "name", "sic")
_REVISION = (
    "key",
    "period_end",
    "period_months",
    "item",
    "first",
    "revised",
    "form",
    "filed",
    "size",
    "large",
)


def stored_history(portfolio: Portfolio, keys: Iterable[str], currency: str) -> History:
    parts = []
    for some in chunks(keys, _KEYS_AT_ONCE):
        found = portfolio.filings.published().filter(key__in=some).values_list("statements", *_FILING)
        for filings in chunks(found.iterator(), _KEYS_AT_ONCE):
            rows = (s | dict(zip(FILING, about, strict=True)) for own, *about in filings for s in own)
            parts.append(pd.DataFrame(rows).astype(dict.fromkeys(("end", "filed"), "datetime64[s]")))
    return History(pd.concat(parts, ignore_index=True) if parts else pd.DataFrame(), currency)


def stage_filings(draft: Draft, upload: Import, new: History, whole: History) -> None:
    """Store the `new` filings, and bring the revisions of their companies in line with the `whole`."""
    portfolio = draft.portfolio
    for rows, values in (  # What an earlier attempt left.
        (upload.filings.all(), None),
        (upload.revisions.all(), None),
        (Revision.objects.filter(withdrawn_by=upload), {"withdrawn_by": None}),
    ):
        change_rows(rows, values, each_batch=draft.fence)
    own = (portfolio.pk, upload.pk)
    fields = ("portfolio", "upload", *_FILING, "statements")
    insert_rows(Filing, fields, (own + row for row in _filings(new)), each_batch=draft.fence, batch_rows=1000)

    keys, stored = new.statements["key"].unique().tolist(), {}
    for some in chunks(keys, _KEYS_AT_ONCE):
        for pk, *row in portfolio.revisions.published().filter(key__in=some).values_list("pk", *_REVISION):
            stored[tuple(value.isoformat() if hasattr(value, "isoformat") else value for value in row)] = pk
    found = _with_days_as_text(whole.revisions[whole.revisions["key"].isin(keys)]).fillna({"size": 0.0})
    found = found.rename(columns={"end": "period_end", "months": "period_months"})
    wanted = dict.fromkeys(zip(*(found[name].tolist() for name in _REVISION), strict=True))
    added = (own + row for row in wanted if row not in stored)
    insert_rows(Revision, ("portfolio", "upload", *_REVISION), added, each_batch=draft.fence)
    for ids in chunks((pk for row, pk in stored.items() if row not in wanted), _KEYS_AT_ONCE):
        change_rows(Revision.objects.filter(pk__in=ids), {"withdrawn_by": upload}, each_batch=draft.fence)


def _filings(history: History) -> Iterator[tuple[Any, ...]]:
    filings: dict[tuple[Any, ...], list[dict[Any, Any]]] = {}
    for row in _with_days_as_text(history.statements).to_dict("records"):
        about = tuple(row.pop(name) for name in FILING)
        filings.setdefault(about, []).append({name: value for name, value in row.items() if value == value})
    return ((*about, json.dumps(statements)) for about, statements in filings.items())


def _with_days_as_text(rows: pd.DataFrame) -> pd.DataFrame:
    return rows.assign(
        **{name: rows[name].to_numpy("datetime64[D]").astype(str) for name in ("end", "filed")}
    )
