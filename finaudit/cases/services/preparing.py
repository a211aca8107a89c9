"""What follows from every change to the work that a reviewer signs."""

from finaudit.accounts.models import User
from finaudit.cases.models import Activity, Case, State
from finaudit.cases.services.notifications import notify
from finaudit.cases.services.recording import Values, log, unsign
from finaudit.cases.services.staffing import mend_plan


def log_work(
    case: Case,
    user: User,
    kind: Activity.Kind,
    text: str = "",
    *,
    before: Values = None,
    after: Values = None,
) -> None:
    """It starts an open case and voids a submission. A named reviewer who prepares is no longer named."""
    if case.state == State.OPEN and case.assignee is None and not user.is_service_account:
        case.assignee, after = user, {**(after or {}), "assignee": str(user)}
        case.plan_version += 1
    started = State.IN_PROGRESS if case.state == State.OPEN else None
    log(case, user, kind, text, state=started, before=before, after=after)
    if case.state == State.IN_REVIEW:
        concerned = [case.reviewer, case.submitted_by]
        unsign(case)
        log(case, user, Activity.Kind.VOIDED, state=State.IN_PROGRESS, before={"submission": case.submission})
        notify(concerned, user, "changed a submitted case, which voids the submission", case.engagement, case)
    if user.pk == case.reviewer_id:
        mend_plan(case, user)
