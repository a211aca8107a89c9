"""Balanced journals in many layouts: each reading is the truth or a question."""

from itertools import groupby
from random import Random

from finaudit.readers.journal.fields import JournalMapping
from finaudit.readers.journal.reading import read_journal
from finaudit.readers.questions import Unsettled
from tests.readers.printed_books import STYLES, Money, cents, saved, sides

SEEDS = [*range(100), 1183, 1355]
_SIDES = {"Bank": 1, "Trade debtors": 1, "Rent": 1, "Sales": -1, "Trade creditors": -1, "Widgets": -1}


def books(random):
    """Lines of an entry's number, a date, an account and an amount."""
    coarse, lines = random.random() < 0.3, []
    for number in range(1, random.randint(4, 12)):
        accounts = random.sample(sorted(_SIDES), random.choice([2, 2, 3]))
        debits = [cents(random, coarse) for _ in accounts[1:]]
        day = f"2025-0{number // 4 + 1}-{number + 13}"
        lines += [(number, day, *line) for line in zip(accounts, [*debits, -sum(debits)], strict=True)]
    return lines


def printed(random, lines):
    form = random.choice(["pair", "signed", "marked", "unsigned"])
    by = random.choice(
        [None, "entry", "month", "account"] if form != "unsigned" else [None, "entry", "month"]
    )
    label, place = (
        random.choice(["Total", "Total {}", "Net movement", "Summary", "{}", ""]),
        random.choice([1, 2, 3]),
    )
    foreign, sparse = random.random() < 0.3, by in (None, "entry") and random.random() < 0.3
    net = random.random() < 0.5

    def money(*amounts):
        if form == "pair" and len(amounts) > 1 and not net:
            return [Money(sum(a for a in amounts if a > 0)), Money(-sum(a for a in amounts if a < 0))]
        return (
            sides(sum(amounts))
            if form == "pair"
            else [Money(abs(sum(amounts)) if form == "marked" else sum(amounts))]
        )

    def twice(cells, yen):
        """In the line's currency, and then in the books' own where that is another."""
        if not foreign:
            return cells
        return (
            ["JPY", *(c and Money(c * 160) for c in cells), *cells]
            if yen
            else ["", *cells, *[""] * len(cells)]
        )

    names = ["Debit", "Credit"] if form == "pair" else ["Amount"]
    header = ["Currency", *names, *(f"Base {name}" for name in names)] if foreign else names
    rows = [["Journal"], ["Entry", "Date", "Account", "Description", *header, *["D/C"] * (form == "marked")]]
    key = {
        "entry": lambda n: f"Entry {n[0]}",
        "month": lambda n: f"Period {n[1][6]}",
        "account": lambda n: n[2],
    }.get(by, len)
    lines, seen = sorted(lines, key=key) if by == "account" else lines, set()
    for name, group in groupby(lines, key):
        written = []
        for number, day, account, amount in group:
            written.append(amount * (_SIDES[account] if form == "unsigned" else 1))
            head = ["", ""] if sparse and number in seen else [number, day]
            mark = ["D" if amount > 0 else "C"] * (form == "marked")
            rows.append([*head, account, "Invoice", *twice(money(written[-1]), number % 3 == 0), *mark])
            seen.add(number)
        if by and not (sparse and place == 2 and "Total" not in label):
            text = [label.format(name) * (at == place) for at in range(4)]
            rows.append([*text, *twice(money(*written), False)])
    return saved(rows, random.choice(STYLES)), lines


def test_each_reading_is_the_truth_or_a_question(table):
    asked = []
    for seed in SEEDS:
        random = Random(seed)
        content, truth = printed(random, books(random))
        try:
            lines = read_journal(table(content), JournalMapping()).lines
        except Unsettled:
            asked.append(seed)
            continue
        read = lines.assign(date=lines["date"].astype("str"))[["entry", "date", "account", "amount"]]
        assert read.values.tolist() == [[str(number), *rest] for number, *rest in truth], seed
    assert len(asked) <= len(SEEDS) / 10
