"""Stored reports as the corpus that analyses read, and as the files that they came in."""

import hashlib
from collections.abc import Collection
from pathlib import Path

from finaudit.errors import MissingFile
from finaudit.portfolios.data.schema import Schema
from finaudit.portfolios.models import AnnualReport, Portfolio
from finaudit.readers.reports.reading import open_documents
from finaudit.storage import local_copy
from scoring.text.corpus import Corpus
from scoring.text.profile import TextMeasures
from scoring.text.tone import OWN_TONE, Tone

# With more entities than this, all reports are fetched and the rest dropped.
_FEW_KEYS = 500


def corpus_of(portfolio: Portfolio, schema: Schema, keys: Collection[str]) -> tuple[Corpus, list[int]]:
    """These entities' reports, and the id of each."""
    owners, found = keys_of(portfolio, keys), portfolio.reports.under(schema)
    found = found.filter(key__in=owners) if len(owners) <= _FEW_KEYS else found
    latest = {
        (owners[key], end): (pk, TextMeasures.from_bytes(bytes(data)))
        for key, end, pk, data in found.values_list("key", "period_end", "pk", "profile").iterator(200)
        if key in owners
    }
    reports = [(key, end, profile) for (key, end), (_, profile) in latest.items()]
    return Corpus.of(reports, _tone(portfolio, schema)), [pk for pk, _ in latest.values()]


def keys_of(portfolio: Portfolio, keys: Collection[str]) -> dict[str, str]:
    """Each key that these entities' reports may be stored under, with its entity's. They follow a merger."""
    merged = portfolio.entities.filter(removed_in__isnull=False, merged_into__isnull=False)
    merged = merged.filter(merged_into__key__in=keys) if len(keys) <= _FEW_KEYS else merged
    former = {old: new for old, new in merged.values_list("key", "merged_into__key") if new in keys}
    return former | {key: key for key in keys}


def _tone(portfolio: Portfolio, schema: Schema) -> Tone:
    if not schema.tone:
        return OWN_TONE
    lists = portfolio.imports.values_list("options", flat=True).get(pk=schema.tone)["words"]
    return Tone(**{name: tuple(words) for name, words in lists.items()})


def original(report: AnnualReport) -> tuple[str, bytes]:
    """A name, and the very bytes that have the report's SHA-256."""
    if not report.document:
        return (
            f"{Path(report.upload.name).stem} {report.key} {report.period_end or ''}".strip() + ".txt",
            report.text.encode(),
        )
    with (
        local_copy(str(report.upload.file.name)) as path,
        open_documents(path, report.upload.name) as documents,
    ):
        for document in documents:
            if (
                document.name == report.document
                and hashlib.sha256(data := document.data()).hexdigest() == report.sha256
            ):
                return report.document, data
    raise MissingFile("The report")
