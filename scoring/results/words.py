"""Counts in sentences."""


def counted(number: int, noun: str, plural: str = "") -> str:
    """Such as "1 failure", "1,200 failures" or, given the plural, "3 entries"."""
    return f"{number:,} {noun if number == 1 else plural or noun + 's'}"


def in_a_row(words: list[str]) -> str:
    """
    >>> in_a_row(["cash", "debt", "equity"]), in_a_row(["cash"]), in_a_row([])
    ('cash, debt and equity', 'cash', '')
    """
    return " and ".join(filter(None, [", ".join(words[:-1]), *words[-1:]]))
