"""What an audit file states beside its lines, as the tests and the accounts need it."""

from dataclasses import dataclass, field

# Ends the source of an entry that only empties the income accounts into the result.
CLOSING = "(closing)"
UNNUMBERED = "(unnumbered "


@dataclass(frozen=True)
class Stated:
    """Plain enough for JSON. Days are as ISO writes them, and blank where they are not known.

    Attributes:
        opened: The day of the opening balances.
        year_end: The last day of a financial year.
        whole: Whether the opening balances and the lines give whole balances.
        empty: The entries that have no lines.
        last_year: For each account, its name, its type and its balance or result a year before.
    """

    opened: str = ""
    year_end: str = ""
    whole: bool = False
    empty: list[str] = field(default_factory=list)
    last_year: dict[str, list[str]] = field(default_factory=dict)
