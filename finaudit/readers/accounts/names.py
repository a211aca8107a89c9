"""Everyday British, American and IFRS account names, as patterns for the beginnings of their words."""

from dataclasses import dataclass

from finaudit.readers.accounts.items import AccountItem as I
from finaudit.readers.accounts.types import LONG_TERM


@dataclass(frozen=True)
class Name:
    """`usual` is the item with a balance on that item's own side, and `otherwise` on the other side.

    Where `otherwise` is None, a balance on the other side is left to the later names.
    """

    pattern: str
    usual: I
    otherwise: I | None


def _either(item: I, pattern: str) -> Name:
    return Name(pattern, item, item)


UNKNOWABLE = (
    r"suspense|clearing|ask my accountant|uncategori[sz]ed asset|mispost|historical adjust|tracking transfer"
    r"|(d ?)?attente|vraagpost|obs ?konto|observationskonto|feilkonto|ungeklart|klarungs"
    r"|pendientes de aplicacion"
)
# Deducted from their item, so that their balance is on its other side.
CONTRA = (
    r"acc\w* (dep|amort)|(provision|allowance|reserve) for (dep|doubt|bad|obsol|credit)|drawing|draws?\b"
    r"|dividends?"
    r"( paid| declared)?$|distributions?$|treasury|(sales|purchases?) (returns|discounts)|returns (in|out)"
    r"|discounts? (given|allowed|received)|(bad|doubtful) debts? provision"
)
_DEBT = (
    r"(?:loans?\b|mortgage|bonds?\b|debenture|borrowing|notes? payable|(?<!bad )(?<!doubtful )debt\b"
    r"|hire purchase"
    r"|hp\b|lease (liabilit|obligation|creditor|payable)|(finance|capital) lease|bounce back)"
)
_SHORT_TERM = (
    r"(?:(?<!non )current(?! account)|short ?term|(within|under|less than) (one|1|12|twelve)\b|on demand)"
)
_COST = r"(?:expenses?|costs?|charges?|fees?)\b"
_TAX = r"(?:(income|corporation|corporate|corp|company|current|federal|state) tax|taxation|tax on profit)"
_PLANT = (
    r"(?:equipment|machine|plant\b|building|land\b|vehicle|trucks?\b|vans?\b|cars?\b|furniture|fixture"
    r"|fittings"
    r"|propert(y|ies)|premises|freehold|leasehold|computer|hardware|tools|fixed assets?|ppe\b|right of use"
    r"|rou\b)"
)
_RUNNING = (
    r"salar|wages|payroll|remuneration|bonus|pension|staff|employe|benefits|national insurance|ni\b|nic\b"
    r"|superannuation|recruit|rent(al)?s?\b|rates\b|leas(e|ing)$|hire\b|insurance|advertis|marketing"
    r"|promotion"
    r"|public relations|sponsor|utilit|telephone|phones?\b|mobile|internet|broadband|hosting|electric|gas\b"
    r"|water\b|light|heat|power\b|travel|accommodation|hotel|subsistence|mileage|parking|meals|entertain"
    r"|repair"
    r"|maintenance|cleaning|janitor|waste|supplies|stationery|printing|postage|courier|shipping|delivery"
    r"|carriage|freight|dues|subscription|legal|professional|audit|accountan|accounting|bookkeep|consult"
    r"|contractor|licen[cs]es|permits|fuel|petrol|automobile$|motor$|bad debt|doubtful|write off|written off"
    r"|penalt|fines\b|training|donation|charit|gifts|sundr|miscellaneous|commission|royalt|research|admin"
    r"|overhead|security$|uniform|(property|use) tax|taxes\b|it support|computer (support|running)|office$"
    rf"|rounding|discounts?$|{_COST}"
)
_OWED, _DUE = I.OTHER_CURRENT_LIABILITIES, I.OTHER_CURRENT_ASSETS

# The first that fits counts. So words that turn income into a balance ("wages payable", "prepaid rent") or
# a balance into income ("loan interest", "vehicle repairs") come first, and plain nouns last.
NAMES = [
    _either(I.INTANGIBLES, r"acc(um\w*)? amort|amorti[sz]ation (b f|brought)"),
    _either(I.PPE, r"acc(um\w*)? dep|provision for dep|dep(reciatio)?n (b f|brought|provision)"),
    _either(
        I.RETAINED_EARNINGS,
        r"retained|accumulated (deficit|profit|loss|surplus|fund)|(profit (and )?loss|p (and )?l)\b(?! on)"
        r"|(current|prior) year (earnings|profit)|(profit|loss|surplus) (b f|brought)"
        r"|reserves (and )?surplus",
    ),
    _either(
        _DUE, r"prepa[iy]|undeposited|accrued (income|revenue)|unbilled|contract assets?|deferred (exp|cost)"
    ),
    Name(r"deferred tax\w* (expense|charge|credit|benefit|movement)", I.INCOME_TAX, I.INCOME_TAX),
    Name(r"deferred (income )?tax", I.OTHER_LIABILITIES, I.OTHER_ASSETS),
    Name(r"accru|interest accrued", _OWED, _DUE),
    Name(r"interest (receivable|income|earned|received)|dividends? receivable", I.OTHER_INCOME, _DUE),
    Name(r"interest payable", I.INTEREST_EXPENSE, _OWED),
    Name(
        r"interest\b(?! (free|bearing|in ))(?<!controlling interest)(?<!minority interest)",
        I.INTEREST_EXPENSE,
        I.OTHER_INCOME,
    ),
    _either(I.INTEREST_EXPENSE, r"financ\w+ (cost|charge|expense)|borrowing costs|unwinding"),
    _either(
        I.OTHER_INCOME,
        r"(gain|loss|profit)(s|es)? (\w+ )?on\b"
        r"|(exchange|currency|fx|forex) (rate )?(gain|loss|diff|varia|reval)"
        r"|(un)?reali[sz]ed|foreign exchange$|fair value (gain|loss|move)|dividends? (income|received)"
        r"|(other|portfolio|finance|investment|sundry|miscellaneous|grant)( operating)? income"
        r"|grants? received",
    ),
    Name(
        r"(allowance|provision|reserve) for (doubtful|bad|(expected )?credit loss|uncollect)"
        r"|(bad|doubtful) debts? (provision|allowance|reserve)|loss allowance",
        I.OPERATING_EXPENSES,
        I.RECEIVABLES,
    ),
    _either(I.OPERATING_EXPENSES, r"^bad debts?( written (off|back)| write offs?| recover\w+| charge)?$"),
    Name(r"(stock|inventory) (provision|reserve|allowance)|obsole|slow moving", I.COST_OF_SALES, I.INVENTORY),
    Name(rf"(?:{LONG_TERM}).*(receivable|debtor)|(receivable|debtor).*(?:{LONG_TERM})", I.OTHER_ASSETS, None),
    Name(r"(rents?|commissions?|royalties) receivable", I.OTHER_INCOME, _DUE),
    Name(r"(sales|fees) receivable", I.REVENUE, I.RECEIVABLES),
    Name(r"(rent|commissions?|fees|royalties) payable", I.OPERATING_EXPENSES, _OWED),
    _either(
        _DUE, r"(notes?|loans?|tax(es)?|vat|gst|other) (receivable|debtor|recoverable|refund)|loans? to\b"
    ),
    _either(I.RECEIVABLES, r"receivable|debtors?\b|a r\b|ar$|sales ledger|^customers$"),
    _either(_OWED, r"other (creditor|payable)|(tax|vat|paye|pension|wages) creditor"),
    Name(rf"{_DEBT}.* {_COST}|mortgage insurance", I.OPERATING_EXPENSES, None),
    Name(
        rf"(director|shareholder|officer|owner)\w*( s)? (loan|current)(?!.*(?:{LONG_TERM}))|dla\b",
        I.SHORT_TERM_DEBT,
        _DUE,
    ),
    Name(
        rf"(?:{LONG_TERM}).*\b{_DEBT}(?!.*\bcurrent (portion|matur))|{_DEBT}.*(net of|less) current",
        I.LONG_TERM_DEBT,
        None,
    ),
    Name(rf"{_SHORT_TERM}.*\b{_DEBT}|{_DEBT}.*\b{_SHORT_TERM}|^loan payable$", I.SHORT_TERM_DEBT, None),
    Name(r"current (portion|matur)", I.SHORT_TERM_DEBT, None),
    Name(
        rf"(overdraft|line of credit|revolv|invoice (discounting|finance)|factoring)(?!.* {_COST})",
        I.SHORT_TERM_DEBT,
        I.CASH,
    ),
    _either(
        I.SHORT_TERM_DEBT,
        r"(credit cards?|mastercard|visa|amex|american express|barclaycard)( payable| account| \d+)?$",
    ),
    Name(_DEBT, I.LONG_TERM_DEBT, _DUE),
    Name(
        rf"(creditor|payable|liabilit|deferred|provision).*(?:{LONG_TERM})"
        rf"|(?:{LONG_TERM}).*(payable|liabilit|deferred|provision)",
        I.OTHER_LIABILITIES,
        None,
    ),
    _either(
        I.PAYABLES,
        r"(accounts?|trade) payable|payables$|creditors|a p\b|ap$|(purchase|bought) ledger|^suppliers$",
    ),
    Name(r"intercompany|inter company|(due|owed) (to|from|by)\b|group undertakings$", _OWED, _DUE),
    Name(
        r"(defined benefit|pension|retirement \w+) (obligation|deficit)|dilapidation|decommission",
        I.OTHER_LIABILITIES,
        None,
    ),
    Name(r"liability insurance", I.OPERATING_EXPENSES, None),
    _either(
        _OWED,
        r"payable|liabilit|deferred|unearned|customer (deposit|advance)|withh[eo]ld|in advance|unpaid|grni"
        r"|not invoiced",
    ),
    Name(r"irrecoverable vat", I.OPERATING_EXPENSES, None),
    Name(
        r"(vat|gst|hst|[cis]gst|paye|p a y e|payg|cis|tds|(sales|purchase|input|output) tax)\b(?! (sales"
        r"|purchases))",
        _OWED,
        _DUE,
    ),
    Name(rf"{_TAX}\w* (expense|charge|credit|benefit)|tax (expense|charge)", I.INCOME_TAX, I.INCOME_TAX),
    Name(_TAX, I.INCOME_TAX, _OWED),
    Name(
        r"provisions?\b|payroll tax|social security|national insurance|net wages|(wages|payroll) control"
        r"|pension (fund|control)",
        _OWED,
        None,
    ),
    _either(I.RETAINED_EARNINGS, r"dividends?( paid| declared)?$|distributions?( to .*| paid)?$"),
    _either(
        I.CAPITAL,
        r"equity"
        r"|(share|owners?|owner s|partners?|partner s|members?|paid in|issued|called up) (capital|premium"
        r"|contrib|invest|funds)"
        r"|^capital( account| introduced| stock| contrib\w+| redemption.*)?$"
        r"|(common|preferred|treasury) (stock|shares)"
        r"|(ordinary|preference) shares|drawings?\b|draws?\b|reserves?$|revaluation surplus"
        r"|comprehensive income"
        r"|(controlling|minority) interest|funds introduced|apic\b",
    ),
    Name(r"depreciation (expense|charge)|amorti[sz]ation (expense|charge)", I.DEPRECIATION, None),
    Name(r"amorti[sz]ation", I.DEPRECIATION, I.INTANGIBLES),
    Name(r"depreciation|depn\b", I.DEPRECIATION, I.PPE),
    Name(r"impairment", I.OPERATING_EXPENSES, None),
    _either(
        I.COST_OF_SALES,
        r"cost of (goods|sales|revenue|services|labou?r)|cogs|cos\b|purchases|purchase (returns|discounts)"
        r"|shrinkage"
        r"|opening (stock|inventor)|changes? in (stock|inventor)|(stock|inventory) (adjust|movement|write)"
        r"|(carriage|freight) in\b|carriage inward|returns outward|discounts? (received|taken)|import dut"
        r"|packaging"
        r"|direct (labou?r|wages|cost|material|expense)|sub ?contract|materials (purchased|used|consumed)"
        r"|^materials$",
    ),
    Name(r"closing (stock|inventor)", I.INVENTORY, I.COST_OF_SALES),
    _either(
        I.REVENUE,
        r"discounts? (given|allowed)|refunds allowances|sales (returns|discounts|allowances)|returns inward",
    ),
    Name(r"(rents?|royalties|commissions?) received|insurance claim", I.OTHER_INCOME, None),
    _either(I.REVENUE, r"income$|revenues?$|(?<!of )sales$|^sales of|turnover|fees earned|takings"),
    _either(I.OPERATING_EXPENSES, r"expenses?\b"),
    Name(r"sales?\b|revenue|income", I.REVENUE, None),
    Name(
        rf"{_PLANT}.* (at )?cost( b f)?$|original cost|additions$|improvements"
        rf"|(construction|capital work) in progress|under construction",
        I.PPE,
        None,
    ),
    Name(
        r"capitali[sz]ed|development costs?|goodwill|patent|trade ?mark|intangible|intellectual|copyright"
        r"|customer (list|relation)|brands?$",
        I.INTANGIBLES,
        None,
    ),
    Name(r"(rent|security|lease|utility|supplier) deposits?|deposits? paid|advances?\b", _DUE, _OWED),
    Name(_RUNNING, I.OPERATING_EXPENSES, None),
    Name(
        r"services|fees|commissions?|consult|subscription|royalt|rent|donation|grants?\b|membership",
        I.REVENUE,
        None,
    ),
    Name(r"(short ?term|current) investment|marketable securities", _DUE, None),
    Name(r"investment|shares in|subsidiar|associates\b|joint venture", I.OTHER_ASSETS, None),
    _either(
        I.CASH,
        r"cash|bank|checking|chequing|cheque account|savings|(current|deposit|operating) (account|a c)"
        r"|money market"
        r"|till\b|float\b|paypal|stripe|building society|barclays|hsbc|lloyds|natwest|santander|monzo"
        r"|starling"
        r"|revolut|chase\b|wells fargo",
    ),
    Name(
        r"inventor|stock|work in pro|wip\b|raw materials|finished goods|merchandise"
        r"|goods (for resale|in transit)",
        I.INVENTORY,
        None,
    ),
    Name(r"software", I.OPERATING_EXPENSES, None),
    Name(r"software|website|licen[cs]e", I.INTANGIBLES, None),
    Name(_PLANT, I.PPE, None),
]
