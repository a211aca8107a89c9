"""Account types, as accounting packages and the headings of a trial balance give them."""

from collections.abc import Collection
from dataclasses import dataclass

from finaudit.readers.accounts.items import ASSETS, EQUITY, INCOME, LIABILITIES, POSITION, between
from finaudit.readers.accounts.items import AccountItem as I

_CURRENT_ASSETS = between(I.CASH, I.OTHER_CURRENT_ASSETS)
_LASTING_ASSETS = between(I.PPE, I.OTHER_ASSETS)
_CURRENT_LIABILITIES = between(I.PAYABLES, I.OTHER_CURRENT_LIABILITIES)
_LASTING_LIABILITIES = [I.LONG_TERM_DEBT, I.OTHER_LIABILITIES]
_BELOW_THE_LINE = [I.DEPRECIATION, I.OTHER_INCOME, I.INTEREST_EXPENSE, I.INCOME_TAX]

LONG_TERM = r"non ?current|long ?term|\blt\b|(after|more than|over|beyond) (more than )?(one|1|12|twelve)\b"


@dataclass(frozen=True)
class Type:
    """`usual` is the item of such an account, unless its name says one of the `others`."""

    pattern: str
    usual: I | None
    others: Collection[I] = ()


# The first that fits counts. A type that fits none, such as "Bank loan", is read as a name is.
TYPES = [
    Type(r"(balance sheet|bs|b s)$", None, POSITION),
    Type(r"^(profit (and )?loss|p (and )?l|pl|income statement)$", None, INCOME),
    Type(r"^(bank|cash)s?( and| at| in| on| equivalents?| accounts?| bank| cash| hand)*$", I.CASH),
    Type(r"^(accounts? |trade |sundry )?(receivables?|debtors?)( a r)?$|^ar$|^acct rec", I.RECEIVABLES),
    Type(
        r"^(accounts? |trade |sundry )?payables?( a p)?$|^(trade|sundry) creditors|^ap$|^acct pay", I.PAYABLES
    ),
    Type(r"credit card|ccard|cred card|bank od|^short ?term debt$", I.SHORT_TERM_DEBT),
    Type(r"^inventor(y|ies)$", I.INVENTORY),
    Type(r"^long ?term provisions$", I.OTHER_LIABILITIES),
    Type(r"intangible", I.INTANGIBLES),
    Type(r"investments?$", I.OTHER_ASSETS, [I.OTHER_CURRENT_ASSETS]),
    Type(r"(fixed|capital|tangible) assets?|^fixed$|fixasset|^ppe$", I.PPE, _LASTING_ASSETS),
    Type(rf"(?:{LONG_TERM}|other) assets?|^(oasset|noncurrent)$", I.OTHER_ASSETS, _LASTING_ASSETS),
    Type(r"current assets?|^(current|ocasset)$", I.OTHER_CURRENT_ASSETS, _CURRENT_ASSETS),
    Type(r"^(debtors|(trade and )?other receivables)\b", I.OTHER_CURRENT_ASSETS, [I.RECEIVABLES]),
    Type(r"prepa|deferred (expense|cost)|advances? assets?", I.OTHER_CURRENT_ASSETS),
    Type(
        rf"(?:{LONG_TERM}) liabilit|creditors.*(?:{LONG_TERM})|termliab|ltliab",
        I.LONG_TERM_DEBT,
        _LASTING_LIABILITIES,
    ),
    Type(r"^creditors?$", I.PAYABLES, LIABILITIES),
    Type(
        r"current liabilit|creditors|other payables|currliab|ocliab|^accru|^duties",
        I.OTHER_CURRENT_LIABILITIES,
        _CURRENT_LIABILITIES,
    ),
    Type(r"loans? liabilit", None, [I.LONG_TERM_DEBT, I.SHORT_TERM_DEBT]),
    Type(
        r"liabilit.* (equity|capital)|(equity|capital).* liabilit|source of funds", None, LIABILITIES + EQUITY
    ),
    Type(r"^(?!.*\bon )(?!.*\bof assets).*\bassets?$", None, ASSETS),
    Type(r"liabilit", None, LIABILITIES),
    Type(
        r"equity|^capital( accounts?| (and )?reserves)?$|^reserves|(holders|members) funds", I.CAPITAL, EQUITY
    ),
    Type(r"cost of|cogs|^cos$|direct ?(cost|expense)|^purchase", I.COST_OF_SALES),
    Type(r"(other|indirect|non operating|finance) ?(operating )?(income|revenue)|^exinc$", I.OTHER_INCOME),
    Type(r"(other|non operating) ?expense|^exexp$", I.OTHER_INCOME, _BELOW_THE_LINE),
    Type(r"^depreciat", I.DEPRECIATION),
    Type(r"^(financ\w+|interest) (cost|expense|charge)", I.INTEREST_EXPENSE, [I.OTHER_INCOME]),
    Type(r"tax expense", I.INCOME_TAX),
    Type(
        r"expense|expenditure|overhead|costs?$|^(exp|opex)$",
        I.OPERATING_EXPENSES,
        [I.COST_OF_SALES, *_BELOW_THE_LINE],
    ),
    Type(
        r"^(?!deferred|accrued|unearned|unbilled|interest|retained).*\b(incomes?|revenues?|sales"
        r"|turnover)( accounts?)?$"
        r"|^inc$",
        I.REVENUE,
        [I.OTHER_INCOME],
    ),
]
