"""Control totals: whether the ledger is whole, before anything is read into it."""

import numpy as np

from finaudit.books.journal.grouping import distinct, mix, sum_by
from finaudit.books.journal.lines import Lines, day_words
from finaudit.books.journal.summary import LISTED, Control, ControlState, Totals
from finaudit.readers.journal.fields import WORDS, Field
from finaudit.readers.journal.texts import text_of
from scoring.results.words import counted


def totals(lines: Lines) -> Totals:
    debits, net = int(np.maximum(lines.amount, 0).sum()), int(lines.amount.sum())
    texts = [Field(name) for name in lines.frame if name in WORDS]
    others = [
        lines.frame[name].to_numpy().view("int64") for name in lines.frame if name not in ("row", *texts)
    ]
    different = len(distinct(mix(*others, *map(lines.codes, texts))))
    days = lines.day[lines.dated]
    return Totals(
        lines=len(lines),
        entries=len(lines.entry_size) + len(lines.stated.empty if lines.stated else ()),
        debits=f"{lines.exact(debits):,f}",
        credits=f"{lines.exact(debits - net):,f}",
        net=f"{lines.exact(net):,f}",
        negative=int((lines.amount < 0).sum()),
        zero=int((lines.amount == 0).sum()),
        repeats=len(lines) - different,
        dates=f"{day_words(days.min())} to {day_words(days.max())}" if len(days) else "",
        double_entry=lines.double_entry,
    )


def _one_sided(lines: Lines) -> str:
    if lines.has(Field.CONTRA):
        return "Each line names both its accounts, so it cannot be out of balance."
    return "The file lists amounts, such as payments, and not both sides of each entry."


def balance(lines: Lines) -> Control:
    name, net = "Debits against credits", int(lines.amount.sum())
    if not lines.double_entry:
        return Control(name, ControlState.NOT_RUN, _one_sided(lines))
    if not net:
        return Control(name, ControlState.AGREES, "Debits equal credits.")
    more, less = ("Debits", "credits") if net > 0 else ("Credits", "debits")
    return Control(name, ControlState.DIFFERS, f"{more} exceed {less} by {lines.exact(abs(net)):,f}.")


def unbalanced_entries(lines: Lines) -> Control:
    name = "Unbalanced entries"
    if not lines.double_entry or not lines.has(Field.ENTRY):
        return Control(
            name,
            ControlState.NOT_RUN,
            "There is no entry number." if lines.double_entry else _one_sided(lines),
        )
    net = sum_by(lines.entry, lines.amount)
    out = np.flatnonzero(net)
    if not len(out):
        return Control(name, ControlState.AGREES, "Every entry balances.")
    largest = out[np.argsort(-np.abs(net[out]), kind="stable")[:LISTED]]
    heads = lines.head[largest]
    labels = text_of(lines.frame[Field.ENTRY].iloc[heads]).fillna("without a number")
    items = [
        f"Entry {label} (row {row}) is out by {lines.exact(amount):,f}."
        for label, row, amount in zip(labels, lines.row[heads], net[largest], strict=True)
    ]
    return Control(
        name, ControlState.DIFFERS, f"{counted(len(out), 'entry does', 'entries do')} not balance.", items
    )
