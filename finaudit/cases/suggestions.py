"""The procedures that an auditor would plan for an area, and in answer to the reasons for a case."""

import re
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass

from finaudit.cases.models import LISTS, Assertion, ProcedureList
from finaudit.cases.programmes import STANDARD

MOST_FROM_REASONS = 6


@dataclass(frozen=True)
class Suggestion:
    text: str
    assertion: str = ""
    suggested_by: str = ""


@dataclass(frozen=True)
class ListInForce:
    """The firm's `own` list for an area, or else the built-in one."""

    area: str
    label: str
    steps: list[Suggestion]
    own: bool
    version: int


# A reason is about the subject that it names first: net income to liabilities is about income. Where two
# patterns match the same word the earlier one wins, so the narrower subjects come first.
ANSWERS: dict[str, tuple[tuple[str, str], ...]] = {
    r"receivable|debtor|dsri|dso|sales outstanding": (
        ("Test sales cut-off: agree invoices around the period end to dispatch records.", Assertion.CUT_OFF),
        ("Confirm the largest receivables, and trace the rest to cash received since.", Assertion.EXISTENCE),
    ),
    r"inventor|stock turn": (
        ("Agree inventory quantities to a count, and follow up the differences.", Assertion.EXISTENCE),
        ("Compare the cost of slow-moving lines with their later selling prices.", Assertion.VALUATION),
    ),
    r"payable|creditor|dpo": (
        ("Search payments after the period end for unrecorded liabilities.", Assertion.COMPLETENESS),
    ),
    r"accrual|tata|beneish|dechow|cash conversion": (
        ("Reconcile profit to operating cash flow, and vouch the largest accruals.", Assertion.ACCURACY),
        ("Test manual journal entries posted at and after the period end.", Assertion.OCCURRENCE),
    ),
    r"depreciation|depi|amortis": (
        ("Recompute depreciation, and challenge any change of useful lives.", Assertion.VALUATION),
    ),
    r"asset quality|aqi|soft asset|intangible|goodwill|capitalis|fixed asset|ppe": (
        (
            "Vouch additions to non-current assets for expenses that were capitalised.",
            Assertion.CLASSIFICATION,
        ),
        ("Assess goodwill and other non-current assets for impairment.", Assertion.VALUATION),
    ),
    r"gross (margin|profit)|gmi|cost of (goods|sales)|cogs": (
        ("Analyse gross margin by product and month, and corroborate the changes.", Assertion.ACCURACY),
    ),
    r"current ratio|quick|liquid|working capital|cash|current (asset|liabilit)": (
        ("Confirm bank balances and facilities, and test the reconciliations.", Assertion.EXISTENCE),
        ("Challenge the cash flow forecast for the next twelve months.", Assertion.PRESENTATION),
    ),
    r"debt|leverage|lvgi|gearing|liabilit|interest cover|borrowing|solvency": (
        ("Confirm borrowings with the lenders, and recompute the covenants.", Assertion.COMPLETENESS),
    ),
    r"altman|ohlson|piotroski|equity|loss|profit|income|earnings|ebit|margin|return on|market value": (
        ("Evaluate management's going concern assessment and its disclosure.", Assertion.PRESENTATION),
        ("Compare results since the period end with the budget.", Assertion.VALUATION),
    ),
    r"sales|revenue|sgi|turnover": (
        ("Vouch a sample of sales to contracts, delivery and payment.", Assertion.OCCURRENCE),
        ("Review credit notes issued after the period end.", Assertion.CUT_OFF),
    ),
    r"expense|sgai|overhead|cost": (
        ("Compare expenses with the prior period, and vouch the unexpected ones.", Assertion.COMPLETENESS),
    ),
    r"salary|bonus|payment|compensation|loan": (
        ("Agree the amounts to signed contracts, approvals and bank statements.", Assertion.OCCURRENCE),
    ),
    r"message|contact|email": (
        ("Ask about the relationships with these contacts, and any related parties.", Assertion.PRESENTATION),
    ),
}
# The signs that an account can show. Its area's own list covers a plain movement.
OF_ACCOUNTS: dict[str, tuple[str, str]] = {
    "wrong_side": (
        "Find the entries that put the balance on the wrong side, and vouch them.",
        Assertion.ACCURACY,
    ),
    "new|dormant": ("Ask why the account came into use, and vouch its first entries.", Assertion.OCCURRENCE),
    "suspense": (
        "List what is in suspense, and have each item moved to its account.",
        Assertion.CLASSIFICATION,
    ),
    "related": (
        "Agree the terms with the related party to approvals, and check the disclosure.",
        Assertion.PRESENTATION,
    ),
    "spike": ("Vouch the entries of the last month, and look for their reversal since.", Assertion.CUT_OFF),
    "manual|flagged": ("Examine the manual and the flagged entries on these accounts.", Assertion.OCCURRENCE),
    "driver": (
        "Set an expectation from what drives the account, and investigate the difference.",
        Assertion.ACCURACY,
    ),
}
OTHERWISE = (("Set an expectation for this figure, and investigate the difference.", Assertion.ACCURACY),)


def lists_in_force() -> dict[str, ListInForce]:
    kept, found = {each.area: each for each in ProcedureList.objects.all()}, {}
    for area, label in LISTS.items():
        own = kept.get(area) or ProcedureList()
        steps = [Suggestion(**step) for step in own.steps] or [Suggestion(*step) for step in STANDARD[area]]
        found[area] = ListInForce(area, label, steps, bool(own.steps), own.version)
    return found


def suggest_procedures(
    reasons: Iterable[Mapping[str, str]], area: str = "", standard: Sequence[Suggestion] = ()
) -> list[Suggestion]:
    """A checklist for reasons that each have a `text` and a `code`, strongest reason first.

    `standard` takes the place of the area's built-in list.
    """
    standard = list(standard) or [Suggestion(*step) for step in STANDARD[area]]
    found: dict[str, Suggestion] = {}
    for reason in reasons:
        code = reason.get("code", "")
        if area:
            steps = tuple(step for signs, step in OF_ACCOUNTS.items() if re.search(signs, code))
        else:
            steps = _answer(code) or _answer(reason["text"]) or OTHERWISE
        for text, assertion in steps:
            found.setdefault(text, Suggestion(text, assertion, reason["text"]))
    planned = {step.text for step in standard}
    answers = [step for text, step in found.items() if text not in planned][:MOST_FROM_REASONS]
    return [*standard, *answers] if area else [standard[0], *answers, *standard[1:]]


def _answer(subject: str) -> tuple[tuple[str, str], ...]:
    words = subject.lower().replace("_", " ")
    found = [
        (match.start(), steps)
        for pattern, steps in ANSWERS.items()
        if (match := re.search(rf"\b({pattern})", words))
    ]
    return min(found, key=lambda pair: pair[0])[1] if found else ()
