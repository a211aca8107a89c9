"""A report without tags, as a text of the entity and period that the user named."""

from dataclasses import replace
from datetime import date
from itertools import chain

import numpy as np
import pandas as pd

from finaudit.errors import UserError
from finaudit.portfolios.imports.remembered_mapping import remembered_mapping
from finaudit.portfolios.models import Import, Portfolio
from finaudit.portfolios.reports.incoming import WithTexts, read_upload
from finaudit.readers.filings.statements import OWN
from finaudit.readers.names import quoted
from finaudit.readers.observations.mapping import ColumnMapping
from finaudit.readers.report import Fact, Remark, RemarkKind
from finaudit.readers.reports.documents import DocumentFormat
from finaudit.readers.reports.reading import Keep, Reports, open_documents
from finaudit.readers.values.periods import Period, month_end, parse_period
from finaudit.storage import local_copy
from finaudit.web.formats import day
from scoring.dataset import Dataset
from scoring.running.progress import Progress
from scoring.text.disclosures import DISCLOSURES
from scoring.text.family import SLACK_DAYS


def is_untagged(upload: Import) -> bool:
    with local_copy(str(upload.file.name)) as path, open_documents(path, upload.name) as documents:
        formats = [document.format for document in documents if document.format]
    if not formats or DocumentFormat.TAGGED in formats:
        return False
    if len(formats) > 1:
        raise UserError("These reports have no tags to say whose they are. Import them one at a time.")
    return True


def read_untagged(upload: Import, progress: Progress) -> WithTexts:
    """It adds no observation where a blank one would hide the figures from the ranking."""
    portfolio, bodies = Portfolio.objects.get(pk=upload.portfolio_id), list[str]()
    reports = read_upload(upload, bodies.append, progress)
    key, typed, schema = upload.about.get("entity_key"), upload.about.get("period"), portfolio.schema
    dated = bool(schema.period_name or not schema.key_name)
    if not key or (dated and not typed):
        raise UserError(
            f"The report has no tags, so name its company{' and period' * dated} with the upload."
        )
    name = portfolio.entities.filter(key=key).values_list("name", flat=True).first()
    observed = (
        portfolio.observations.published(portfolio.version).filter(entity__key=key).order_by("period_end")
    )
    stored = [Period(each.period_end or date.min, each.period_months, each.period_label) for each in observed]
    period = row = _period(str(typed), stored, _moved_year_end(portfolio, key)) if dated else None
    text, report = replace(reports.texts[0], key=key, end=period.end if period else None), reports.report
    company = f"{name} ({key})" if name and name != key else key
    report.facts[:0] = [Fact("Company", company if stored else f"{key}, which is new to this portfolio")]
    if period:
        report.facts.insert(1, Fact("Period", f"To {day(period.end)}"))
        if stored and period not in stored and schema.width(texts=False):
            note = "The company has no figures for this period yet. A ranking reads the report once it has."
            report.add(Remark(RemarkKind.NOTE, note))
            row = stored[-1]
    made = [DISCLOSURES[name].label for name in text.profile.disclosures]
    report.facts.append(Fact("Disclosures", ", ".join(made) or "None found"))
    if (
        earlier := portfolio.reports.under(schema)
        .filter(key=key, period_end=text.end)
        .only("document", "key")
        .last()
    ):
        report.add(
            Remark(RemarkKind.NOTE, f"It takes the place of {quoted(str(earlier))}, until it is undone.")
        )

    def read_texts(keep: Keep, progress: Progress) -> Reports:
        keep(bodies[0])
        return Reports([text], [], [])

    dataset = Dataset(pd.Series([key], dtype=str), pd.DataFrame(index=pd.RangeIndex(1)))
    if row:
        ends = pd.Series(np.array([row.end], "datetime64[s]"))
        dataset = replace(dataset, period_end=ends, period_months=pd.Series([row.months]))
    mapping = replace(remembered_mapping(portfolio) or ColumnMapping(), answers=upload.options["answers"])
    return WithTexts(
        *(dataset, mapping, report, np.ones(1, int), pd.DataFrame()),
        period_labels=pd.Series([row.label], dtype=str) if row else None,
        digests=[] if earlier and earlier.sha256 == text.sha256 else [text.sha256],
        read_texts=read_texts,
        of_documents=True,
    )


def _moved_year_end(portfolio: Portfolio, key: str) -> date | None:
    """The end of the company's last transition period."""
    filings = portfolio.filings.published().filter(key=key, form__startswith="10-KT")
    statements = chain.from_iterable(filings.values_list("statements", flat=True))
    return max((date.fromisoformat(each["end"]) for each in statements if each["role"] == OWN), default=None)


def _period(typed: str, stored: list[Period], moved: date | None) -> Period:
    """A year is the company's own financial year that ends in it."""
    if (period := parse_period(typed)) is None or period.months not in (0, 1, 12):
        raise UserError(f"{quoted(typed)} is no year and no day. Write it as 2024 or as 2024-12-31.")
    years = [each for each in stored if each.months >= 12 or each.end == moved]
    if period.months == 12:
        same = [each for each in years or stored if each.end.year == period.end.year]
        end = month_end(period.end.year, years[-1].end.month) if years else period.end
        return same[-1] if same else replace(period, end=end)
    return next(
        (each for each in stored if _near(each.end, period.end)), Period(period.end, 12, str(period.end))
    )


def _near(one: date, other: date) -> bool:
    return abs((one - other).days) <= SLACK_DAYS
