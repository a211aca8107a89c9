"""The auditor's explanation of an account's movement."""

from django.db import transaction
from django.utils import timezone

from finaudit.accounts.models import User
from finaudit.audits.models import Account
from finaudit.audits.services.balances import lock_audit
from finaudit.cases.services.changes import checked, next_version
from finaudit.cases.services.recording import record_in


@transaction.atomic
def explain(*, user: User, account: Account, explanation: str, version: int) -> Account:
    """It is of the movement as it stands now. A blank one removes it, and the trail keeps the old."""
    audit = lock_audit(user, account.audit)
    account = audit.accounts.get(pk=account.pk)
    account.version = next_version(account.version, version, "this explanation")
    before, account.explanation = account.explanation, checked(Account, "explanation", explanation)
    account.explained_change, account.explained_by = account.movement, user
    account.explained_at = timezone.now()
    account.save()
    record_in(
        audit.engagement,
        user,
        "account.explained",
        subject=account,
        summary=f"Explained the movement of {account}",
        before={"explanation": before},
        after={"explanation": account.explanation, "movement": account.explained_change},
    )
    return account
