"""The procedures that a case starts from in each area, and the risks that the standards presume."""

from finaudit.cases.models import GOING_CONCERN, OVERRIDE
from finaudit.cases.models import Assertion as A
from finaudit.readers.accounts.items import AccountItem

Steps = tuple[tuple[str, str], ...]

_TIE = (
    "Agree the lead schedule to the ledger, and corroborate the explanation of each movement.",
    A.ACCURACY,
)
_DEBT: Steps = (
    _TIE,
    ("Confirm borrowings with the lenders, and recompute the covenants.", A.COMPLETENESS),
    ("Agree the split between current and non-current debt to the repayment terms.", A.CLASSIFICATION),
)
_OTHER_ASSETS: Steps = (
    _TIE,
    ("Agree the largest balances to agreements, invoices or confirmations.", A.EXISTENCE),
    ("Assess whether each balance will be recovered.", A.VALUATION),
)
_OTHER_LIABILITIES: Steps = (
    _TIE,
    ("Compare accruals with last year's, and with invoices received since the year end.", A.COMPLETENESS),
    ("Recompute provisions and taxes owed, and challenge their assumptions.", A.VALUATION),
)
_EQUITY: Steps = (
    ("Agree the opening balances to last year's signed statements.", A.ACCURACY),
    ("Agree share issues, dividends and transfers to the minutes and the register.", A.OCCURRENCE),
)

STANDARD: dict[str, Steps] = {
    "": (
        ("Agree the figures behind the score to the source records.", A.ACCURACY),
        ("Ask management to explain the reasons for selection, and corroborate the answers.", ""),
    ),
    AccountItem.CASH: (
        _TIE,
        ("Confirm bank balances and facilities, and test the reconciliations.", A.EXISTENCE),
        ("Trace transfers around the year end to both bank statements.", A.CUT_OFF),
    ),
    AccountItem.RECEIVABLES: (
        _TIE,
        ("Confirm the largest receivables, and trace the rest to cash received since.", A.EXISTENCE),
        ("Agree the aged list to the ledger, and challenge the allowance for doubtful debts.", A.VALUATION),
    ),
    AccountItem.INVENTORY: (
        _TIE,
        ("Agree inventory quantities to a count, and follow up the differences.", A.EXISTENCE),
        ("Compare the cost of slow-moving lines with their later selling prices.", A.VALUATION),
        ("Trace the last goods in and out before the year end to the right period.", A.CUT_OFF),
    ),
    AccountItem.OTHER_CURRENT_ASSETS: _OTHER_ASSETS,
    AccountItem.PPE: (
        _TIE,
        ("Vouch additions to non-current assets for expenses that were capitalised.", A.CLASSIFICATION),
        ("Inspect a sample of assets from the register, and the evidence of title.", A.EXISTENCE),
        ("Recompute depreciation, and challenge any change of useful lives.", A.VALUATION),
    ),
    AccountItem.INTANGIBLES: (
        _TIE,
        ("Check that the costs capitalised meet the conditions for an asset.", A.CLASSIFICATION),
        ("Assess goodwill and other non-current assets for impairment.", A.VALUATION),
    ),
    AccountItem.OTHER_ASSETS: _OTHER_ASSETS,
    AccountItem.PAYABLES: (
        _TIE,
        ("Search payments after the period end for unrecorded liabilities.", A.COMPLETENESS),
        ("Reconcile the largest suppliers' statements to the ledger.", A.ACCURACY),
    ),
    AccountItem.SHORT_TERM_DEBT: _DEBT,
    AccountItem.OTHER_CURRENT_LIABILITIES: _OTHER_LIABILITIES,
    AccountItem.LONG_TERM_DEBT: _DEBT,
    AccountItem.OTHER_LIABILITIES: _OTHER_LIABILITIES,
    AccountItem.CAPITAL: _EQUITY,
    AccountItem.RETAINED_EARNINGS: _EQUITY,
    AccountItem.REVENUE: (
        _TIE,
        ("Vouch a sample of sales to contracts, delivery and payment.", A.OCCURRENCE),
        ("Test sales cut-off: agree invoices around the period end to dispatch records.", A.CUT_OFF),
        ("Review credit notes issued after the period end.", A.CUT_OFF),
    ),
    AccountItem.COST_OF_SALES: (
        _TIE,
        ("Analyse gross margin by product and month, and corroborate the changes.", A.ACCURACY),
        ("Agree purchases around the year end to the records of goods received.", A.CUT_OFF),
    ),
    AccountItem.OPERATING_EXPENSES: (
        _TIE,
        ("Vouch a sample of expenses to invoices, approvals and payment.", A.OCCURRENCE),
        ("Compare expenses with the prior period, and vouch the unexpected ones.", A.COMPLETENESS),
        ("Reconcile wages to the payroll, and to the number of employees.", A.ACCURACY),
    ),
    AccountItem.DEPRECIATION: (
        _TIE,
        ("Recompute depreciation, and challenge any change of useful lives.", A.VALUATION),
    ),
    AccountItem.OTHER_INCOME: (
        _TIE,
        ("Vouch the largest and the unusual items to their documents.", A.OCCURRENCE),
    ),
    AccountItem.INTEREST_EXPENSE: (
        _TIE,
        ("Recompute interest from the balances and the agreed rates.", A.ACCURACY),
    ),
    AccountItem.INCOME_TAX: (
        _TIE,
        ("Reconcile the charge to profit at the statutory rate, after the corrections.", A.ACCURACY),
    ),
    OVERRIDE: (
        ("Test manual journal entries posted at and after the period end.", A.OCCURRENCE),
        ("Ask those who post entries about unusual requests or adjustments.", A.OCCURRENCE),
        ("Review estimates for bias, and compare last year's with what happened.", A.VALUATION),
        ("Evaluate the business purpose of significant transactions outside normal trading.", A.OCCURRENCE),
    ),
    GOING_CONCERN: (
        ("Evaluate management's going concern assessment and its disclosure.", A.PRESENTATION),
        ("Challenge the cash flow forecast for the next twelve months.", A.PRESENTATION),
        ("Confirm the facilities that the forecast relies on, and their covenants.", A.PRESENTATION),
        ("Read the minutes and management accounts since the year end.", A.COMPLETENESS),
    ),
}

# By area: the assertion with a significant risk, and why.
PRESUMED = {
    AccountItem.REVENUE.value: (A.OCCURRENCE, "ISA 240 presumes a risk of fraud in revenue recognition."),
    OVERRIDE: (A.OCCURRENCE, "Under ISA 240, management can override controls in every entity."),
}
