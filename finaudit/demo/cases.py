"""The demo's cases: last year's sealed engagement, and this year's with a case in every state."""

from datetime import timedelta
from typing import Any

from django.utils import timezone

from finaudit.cases.models import Case, Engagement, Priority
from finaudit.cases.services import engagements, review, work
from finaudit.cases.services.dismissals import dismiss_entities
from finaudit.cases.services.evidence import attach_evidence
from finaudit.cases.services.opening import open_case
from finaudit.demo.runner import Demo
from finaudit.portfolios.models import Entity
from finaudit.risk.models import Score

SCHEDULE = b"""Generated for the demo: invoice,Invoiced,Dispatched,Amount
INV-20871,2025-12-30,2026-01-06,96400.00
INV-20874,2025-12-31,2026-01-08,52350.00
INV-20875,2025-12-31,2026-01-09,35250.00
"""
RESULTS = {
    "accuracy": "Agreed to the trial balance and the underlying schedules. No difference.",
    "existence": "Agreed to third-party confirmations and records. No exception.",
    "completeness": "The lenders' replies agree with the ledger. One covenant has less than 5% of headroom.",
    "presentation": "Depends on the renewal of the overdraft, which the draft notes disclose.",
    "": "Met the finance director. The explanations agree with the board minutes.",
}
EARLY_SALES = {
    "conclusion": "confirmed",
    "rationale": "Three invoices dated in the last two days of the year were dispatched in January (E1), so "
    "revenue and receivables are overstated. No other invoice near the year end was affected.",
    "amount": "184000",
    "account": "4000 Revenue",
    "assertion": "cut_off",
    "management_response": "Management accepts the finding, but does not intend to adjust.",
}
UNACCRUED_INTEREST = {
    "conclusion": "confirmed",
    "rationale": "Penalty interest after a late repayment was not accrued.",
    "amount": "61500",
    "account": "7100 Interest expense",
    "assertion": "completeness",
}
EXPLAINED = {
    "conclusion": "cleared",
    "rationale": "The ratios reflect a planned investment, funded by a committed five-year facility.",
}
UNSETTLED = {
    "conclusion": "inconclusive",
    "rationale": "The main lender has not replied, so the renewal of the overdraft could not be confirmed.",
}


def seed(demo: Demo) -> None:
    auditor, manager, portfolio, today = demo.auditor, demo.manager, demo.portfolio, timezone.localdate()
    top = [score.entity for score in Score.objects.listed_in(portfolio).select_related("entity")[:12]]

    def opened(
        engagement: Engagement, entity: Entity, days: int, *tags: str, priority: int | None = None
    ) -> Case:
        plan: dict[str, Any] = {
            "assignee": auditor,
            "reviewer": manager,
            "due_date": today + timedelta(days),
            "priority": priority,
        }
        return open_case(user=manager, engagement=engagement, entity=entity, tags=tags, **plan)

    def approve(case: Case, outcome: bool | None = None) -> None:
        comment = "Read all procedures and evidence, and agree with the conclusion."
        review.approve_case(
            user=manager, case=case, submission=case.submission, comment=comment, outcome=outcome
        )

    last_year = engagements.update_engagement(
        user=manager,
        engagement=portfolio.engagements.get(),
        version=1,
        name="FY2024 review",
        materiality="450000",
        report_date=today - timedelta(30),
    )
    approve(_submitted(demo, opened(last_year, top[0], -35), UNSETTLED))
    approve(_submitted(demo, opened(last_year, top[2], -35), EXPLAINED))
    engagements.seal_engagement(user=manager, engagement=last_year)
    engagements.add_addendum(
        user=auditor,
        engagement=last_year,
        case=last_year.cases.get(number=1),
        reason="The lender's reply arrived after the seal",
        text="The lender confirms that the overdraft was renewed for twelve months.",
    )

    current = engagements.create_engagement(
        user=manager,
        portfolio=portfolio,
        name="FY2025 review",
        materiality="500000",
        report_date=today + timedelta(30),
    )
    _submitted(demo, opened(current, top[0], 3, "revenue", priority=Priority.URGENT), EARLY_SALES)
    approve(_submitted(demo, opened(current, top[1], -4, "covenants"), UNACCRUED_INTEREST))
    approve(_submitted(demo, opened(current, top[2], -2), EXPLAINED))
    returned = _submitted(demo, opened(current, top[3], 5, "going concern"), UNSETTLED)
    notes = [
        "Chase the lender, and record the date of each request.",
        "Extend the forecast to twelve full months.",
    ]
    review.return_case(user=manager, case=returned, submission=1, notes=notes)
    _submitted(demo, opened(current, top[4], 8), EXPLAINED)
    late = work.start_case(user=auditor, case=opened(current, top[5], -3, "going concern"))
    work.add_note(user=auditor, case=late, text=f"@{manager} the client has still not sent the forecast.")
    opened(current, top[6], 14)
    reason = "In liquidation since the year end, and no longer a client."
    dismiss_entities(user=auditor, portfolio=portfolio, entities=[top[11]], reason=reason)


def _submitted(demo: Demo, case: Case, conclusion: dict[str, str]) -> Case:
    user = demo.auditor
    for procedure in case.procedures.all():
        result = RESULTS.get(procedure.assertion, "Performed. Nothing further came to light.")
        work.update_procedure(user=user, procedure=procedure, version=1, status="done", result=result)
    if conclusion is EARLY_SALES:
        text, result = (
            "Agree the last invoices of the year to dispatch notes.",
            "Three of forty were early. See E1.",
        )
        work.add_procedure(user=user, case=case, text=text, assertion="cut_off", status="done", result=result)
        what = "Invoices dated before their dispatch"
        attach_evidence(
            user=user, case=case, name="cut-off exceptions.csv", content=SCHEDULE, description=what
        )
    work.conclude_case(user=user, case=case, version=1, **conclusion)
    return review.submit_case(user=user, case=case)
