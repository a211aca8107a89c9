"""Balanced books in many layouts: each reading is the truth or a question."""

from random import Random

import numpy as np

from finaudit.readers.questions import Unsettled
from finaudit.readers.trial_balance.fields import TrialBalanceMapping
from finaudit.readers.trial_balance.reading import read_trial_balance
from tests.readers.printed_books import CHART, STYLES, Money, cents, saved, sides

SEEDS = [*range(100), 1462]
_HEADS = [("30 Jun 2025", "30 Jun 2024"), ("FY2025", "FY2024"), ("Balance", "Prior year"), ("YTD", "2024")]


def books(random):
    """By group, each account's code, name and balances, this year first."""
    coarse, years = random.random() < 0.3, random.choice([1, 2])
    groups = {
        group: [
            (f"{at + 1}{place + 1}0", name, np.array([side * cents(random, coarse) for _ in range(years)]))
            for place, name in enumerate(random.sample(names, random.randint(1, len(names))))
        ]
        for at, (group, (side, names)) in enumerate(CHART.items())
    }
    groups["Equity"][0][2][:] -= sum(balances for group in groups.values() for *_, balances in group)
    return groups, years


def printed(random, groups, years):
    form, coded = random.choice(["pair", "signed", "marked", "unsigned"]), random.choice([False, True])
    total = random.choice([None, "Total {}", "{}", "", "Subtotal", "Sum of the above"])
    head = random.choice([None, "bare"] if total is not None else [None, "bare", "sum", "coded sum"])
    indent = "  " * random.choice([0, 1]) if head else ""

    def row(code, name, balances, side):
        cells = {
            "pair": lambda b: sides(b),
            "signed": lambda b: [Money(b)],
            "marked": lambda b: [Money(abs(b)), "Cr" if b < 0 else "Dr"],
            "unsigned": lambda b: [Money(b * side)],
        }[form]
        return [code] * coded + [name] + [cell for balance in balances for cell in cells(balance)]

    parts = {"pair": ["{} Debit", "{} Credit"], "marked": ["{}", "Dr/Cr"]}.get(form, ["{}"])
    header = [part.format(year) for year in random.choice(_HEADS)[:years] for part in parts]
    rows = [["Trial balance as at 30 June 2025"], ["Code"] * coded + ["Account", *header]]
    for at, (group, accounts) in enumerate(groups.items()):
        side, added = CHART[group][0], sum(balances for *_, balances in accounts)
        if head:
            rows.append(
                row(f"{at + 1}00" * (head == "coded sum"), group, [] if head == "bare" else added, side)
            )
        rows += [row(code, indent + name, balances, side) for code, name, balances in accounts]
        if total is not None:
            rows.append(row("", total.format(group), added, side))
    if form == "pair" and random.random() < 0.5:
        debits = sum(np.maximum(balances, 0) for group in groups.values() for *_, balances in group)
        label = random.choice(["Total", ""])
        rows.append([""] * coded + [label] + [Money(each) for each in np.repeat(debits, 2)])
    return saved(rows, random.choice(STYLES))


def test_each_reading_is_the_truth_or_a_question(table):
    asked = []
    for seed in SEEDS:
        groups, years = books(random := Random(seed))
        try:
            trial = read_trial_balance(table(printed(random, groups, years)), TrialBalanceMapping())
        except Unsettled:
            asked.append(seed)
            continue
        truth = [(name, balances[::-1].tolist()) for group in groups.values() for _, name, balances in group]
        assert [(a.name, [b * 100 for b in a.balances]) for a in trial.accounts] == truth, seed
        assert [str(period.end) for period in trial.periods] == ["2024-06-30", "2025-06-30"][-years:], seed
    assert len(asked) <= len(SEEDS) / 20
