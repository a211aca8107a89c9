"""What an import will store, in words."""

from collections.abc import Mapping

from finaudit.portfolios.models import Import
from finaudit.readers.report import Fact, ReadingReport


def state_facts(report: ReadingReport, facts: Mapping[str, str]) -> None:
    """Put these first, but for the blank ones and those that the reader has stated itself."""
    stated = {fact.label for fact in report.facts}
    report.facts[:0] = [Fact(label, text) for label, text in facts.items() if text and label not in stated]


def company_of(upload: Import) -> str:
    """For an import whose `about` has an `entity_key`."""
    key = upload.about["entity_key"]
    entity = upload.portfolio.entities.published().filter(key=key).first()
    return str(entity) if entity else f"{key}, which is new to this portfolio"
