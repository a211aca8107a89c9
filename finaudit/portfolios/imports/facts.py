"""What an import will store, in words."""

from collections.abc import Mapping

from finaudit.readers.report import Fact, Report


def state_facts(report: Report, facts: Mapping[str, str]) -> None:
    """Put these first, but for the blank ones and those that the reader has stated itself."""
    stated = {fact.label for fact in report.facts}
    report.facts[:0] = [Fact(label, text) for label, text in facts.items() if text and label not in stated]
