from dataclasses import replace
from decimal import Decimal as D

import pytest

from finaudit.books.accounts.books import AccountFigures, Posted
from finaudit.books.accounts.ranking import rank_accounts
from finaudit.books.accounts.signs import AccountSign
from finaudit.readers.accounts.items import AccountItem

# Everything grew by half, and the depreciation and last year's profit went where they should.
GROWN = {
    "Debtors": (AccountItem.RECEIVABLES, 2000, 3000),
    "Plant": (AccountItem.PPE, 4000, 6000),
    "Accumulated depreciation": (AccountItem.PPE, -1000, -1600),
    "Loan": (AccountItem.LONG_TERM_DEBT, -4000, -6000),
    "Retained earnings": (AccountItem.RETAINED_EARNINGS, -1000, -6400),
    "Sales": (AccountItem.REVENUE, -10000, -15000),
    "Wages": (AccountItem.OPERATING_EXPENSES, 4000, 6000),
    "Depreciation": (AccountItem.DEPRECIATION, 400, 600),
    "Interest": (AccountItem.INTEREST_EXPENSE, 200, 250),
}
QUIET = Posted("", "", "", D(0), (D(100),) * 12, D(0), (), 12, 0, D(1200), D(0), D(0), 0)


def ranked(changes, posted=None):
    books = [
        AccountFigures("", name, area, D(now), D(prior), posted if name == "Wages" else None)
        for name, (area, prior, now) in (GROWN | changes).items()
    ]
    return {books[each.place].name: each for each in rank_accounts(books, D(200))}


def signs(each):
    return {reason.sign for reason in each.reasons}


def test_growth_in_step_is_no_sign():
    assert set().union(*map(signs, ranked({}).values())) <= {AccountSign.MOVEMENT, AccountSign.SIZE}


@pytest.mark.parametrize(
    ("name", "figures", "sign", "words"),
    [
        (
            "Debtors",
            (AccountItem.RECEIVABLES, 2000, 5000),
            AccountSign.DRIVER,
            "revenue rose 50%: 2,000 above",
        ),
        (
            "Interest",
            (AccountItem.INTEREST_EXPENSE, 200, 20),
            AccountSign.DRIVER,
            "debt rose 50%: at least 180 below",
        ),
        (
            "Depreciation",
            (AccountItem.DEPRECIATION, 400, 100),
            AccountSign.DRIVER,
            "fixed assets rose 50%: at least 300 below",
        ),
        (
            "Retained earnings",
            (AccountItem.RETAINED_EARNINGS, -1000, -4000),
            AccountSign.DRIVER,
            "5,400: 2,400 below",
        ),
        ("Creditors", (AccountItem.PAYABLES, 0, 30), AccountSign.WRONG_SIDE, "a debit of 30, where a credit"),
        ("Advisers", (AccountItem.OPERATING_EXPENSES, 0, 300), AccountSign.NEW, "now has 300"),
        (
            "Accruals",
            (AccountItem.OTHER_CURRENT_LIABILITIES, -300, -300),
            AccountSign.DORMANT,
            "exactly last year's",
        ),
        ("Suspense", (None, 0, 15), AccountSign.SUSPENSE, "15 is left"),
        (
            "Due from shareholder",
            (AccountItem.OTHER_CURRENT_ASSETS, 20, 20),
            AccountSign.RELATED,
            "related party",
        ),
    ],
)
def test_each_sign_says_its_figures_and_lifts_the_account(name, figures, sign, words):
    found = ranked({name: figures})
    assert (found[name].reasons[0].sign, words in found[name].reasons[0].text) == (sign, True)
    assert found[name].rank < found["Wages"].rank


@pytest.mark.parametrize(
    ("changes", "sign"),
    [
        ({"months": (D(100),) * 11 + (D(900),)}, AccountSign.SPIKE),
        ({"manual": D(600)}, AccountSign.MANUAL),
        ({"flagged": D(600), "finding": 1}, AccountSign.FLAGGED),
    ],
)
def test_the_journal_adds_its_signs(changes, sign):
    assert signs(ranked({}, replace(QUIET, **changes))["Wages"]) - signs(ranked({}, QUIET)["Wages"]) == {sign}


@pytest.mark.parametrize(
    ("figures", "wrong"),
    [
        ((AccountItem.PPE, -300, -400), False),
        ((AccountItem.PPE, 300, -400), True),
        ((AccountItem.OTHER_CURRENT_LIABILITIES, 0, 400), False),
        ((AccountItem.OTHER_CURRENT_LIABILITIES, -300, 400), True),
    ],
)
def test_depreciation_and_input_tax_need_no_known_name_to_be_on_their_own_side(figures, wrong):
    assert (AccountSign.WRONG_SIDE in signs(ranked({"Konto": figures})["Konto"])) is wrong
