"""How filings and their revisions are spoken of, in reports and on pages alike."""

from datetime import date

LATER_REVISED = "Later revised"
CAUTION = "A revision may be a reclassification, such as for a business that was sold, and not an error."


def period_in_words(end: date, months: int) -> str:
    """`months` is 0 for a balance.

    >>> period_in_words(date(2024, 12, 31), 9), period_in_words(date(2024, 12, 31), 0)
    ('9 months to 31 Dec 2024', 'at 31 Dec 2024')
    """
    length = {0: "at", 1: "month to", 12: "year to"}.get(months, f"{months} months to")
    return f"{length} {end.day} {end:%b %Y}"
