"""A file about people who were made from their mail, and so are stored under their addresses."""

from dataclasses import replace

import numpy as np
import pandas as pd

from finaudit.portfolios.data.schema import MAILBOX, ColumnKind
from finaudit.portfolios.figures.respelt_keys import rekeyed
from finaudit.portfolios.imports.column_matching import MatchedFile
from finaudit.portfolios.models import Portfolio
from scoring.people.mail import address_book
from scoring.results.words import counted


def with_people_joined(portfolio: Portfolio, file: MatchedFile) -> MatchedFile:
    """A new key whose row has a stored person's address stands for that person."""
    if portfolio.schema.key_name != MAILBOX:
        return file
    stored = set(portfolio.entities.published(portfolio.version).values_list("key", flat=True))
    column = file.schema.of_kind(ColumnKind.EMAIL)
    emails = file.texts.get(column.position) if column else None
    book = address_book(
        pd.Series(file.keys, dtype=str), None if emails is None else pd.Series(emails, dtype=str)
    )
    found = [(key, address) for address, key in book.items() if address in stored and key not in stored]
    joined = dict(reversed(found))
    notes = []
    if twice := len(found) - len(joined):
        notes.append(
            f"Further addresses of the file's people are stored as people of their own: {twice:,}. "
            "A manager can merge them on the Figures tab. Until then their mail counts for nobody."
        )
    if not book and (new := set(file.keys) - stored):
        notes.append(
            f"The file gives no email addresses, so {counted(len(new), 'key')} cannot be matched with the "
            "people who were made from the mail, and will be new. Add a column of addresses to join them."
        )
    file = replace(rekeyed(file, joined, "has the address"), other_keys=joined)
    file = replace(file, notes=[*notes, *file.notes])
    if file.schema.period_name != portfolio.schema.period_name:
        return _with_latest_period(file, sorted(stored.difference(file.keys)))
    return file


def _with_latest_period(file: MatchedFile, keys: list[str]) -> MatchedFile:
    """With a blank row for each of these people, who would otherwise be left without a period."""
    assert file.ends is not None

    def longer(values: np.ndarray, added: object) -> np.ndarray:
        return np.concatenate([values, np.full(len(keys), added, values.dtype)])

    latest = file.ends.argmax()
    periods = {name: getattr(file, name) for name in ("ends", "months", "labels")}
    return replace(
        file,
        keys=np.concatenate([file.keys, np.array(keys, object)]),
        numbers={place: longer(values, np.nan) for place, values in file.numbers.items()},
        texts={place: longer(values, "") for place, values in file.texts.items()},
        **{name: longer(values, values[latest]) for name, values in periods.items()},  # type: ignore[arg-type]
    )


def keep_other_keys(portfolio: Portfolio, file: MatchedFile, version: int) -> None:
    """As after a merger, so that a later file may use them without the addresses."""
    for key, address in file.other_keys.items():
        person = portfolio.entities.get(key=address)
        merged = {"added_in": version, "removed_in": version, "merged_into": person}
        portfolio.entities.update_or_create(key=key, defaults=merged)
