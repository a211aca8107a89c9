"""A new client audit, and the files of its books. They come in as any import does."""

import datetime
from functools import partial

from django.core.files import File
from django.db import transaction

from finaudit.accounts.models import User
from finaudit.audits.models import ClientAudit
from finaudit.audits.services.balances import begin_audit, lock_audit
from finaudit.books.accounts.books import month_end
from finaudit.cases.services.engagements import update_engagement
from finaudit.errors import UserError
from finaudit.ledger.services import ledgers
from finaudit.portfolios.data.entities import find_or_add_entity
from finaudit.portfolios.imports.uploads import upload_file
from finaudit.portfolios.models import Import
from finaudit.portfolios.services import create_portfolio
from finaudit.trial_balances import services as trial_balances

NO_BOOKS = "Choose a trial balance, a journal, or both."


def engagement_name(year_end: datetime.date) -> str:
    return f"FY{month_end(year_end).year} audit"


@transaction.atomic
def start_audit(*, user: User, name: str, year_end: datetime.date, generated: bool = False) -> ClientAudit:
    """In a portfolio of its own, whose manager the user becomes."""
    portfolio = create_portfolio(user=user, name=name, generated=generated)
    entity = find_or_add_entity(user=user, portfolio=portfolio, key=portfolio.name)
    audit = begin_audit(user=user, engagement=portfolio.engagements.get(), entity=entity, year_end=year_end)
    audit.engagement = update_engagement(
        user=user, engagement=audit.engagement, version=1, name=engagement_name(year_end)
    )
    return audit


def add_books(
    *,
    user: User,
    audit: ClientAudit,
    trial_balance: File | None = None,
    journal: File | None = None,
    confirm: bool = False,
) -> list[Import]:
    """Each waits with its preview or, with `confirm`, is applied unseen. The accounts then follow."""
    if trial_balance is None and journal is None:
        raise UserError(NO_BOOKS)
    with transaction.atomic():
        audit = lock_audit(user, audit)
    uploads, about, year_end = [], {"entity_key": audit.entity.key}, audit.year_end
    portfolio = audit.engagement.portfolio
    upload = partial(upload_file, user=user, portfolio=portfolio, engagement_id=audit.pk, confirm=confirm)
    if trial_balance is not None:
        # The storage would move an upload's own temporary file, and the journal needs it too.
        file = File(trial_balance.file, trial_balance.name) if journal is not None else trial_balance
        options = {"period_end": str(year_end), "year_end": month_end(year_end).month}
        uploads.append(upload(kind=trial_balances.KIND, file=file, about=about, options=options))
    if journal is not None:
        tested = about | {"settings": {"period_end": str(year_end)}}
        uploads.append(upload(kind=ledgers.KIND, file=journal, second_file=trial_balance, about=tested))
    return uploads


def open_imports(audit: ClientAudit) -> list[Import]:
    """Those of its books that wait for the user or a worker, the oldest first."""
    imports = Import.objects.filter(portfolio=audit.engagement.portfolio_id, engagement_id=audit.pk)
    waiting = imports.filter(state__in=[*Import.OPEN, Import.State.RUNNING])
    return list(waiting.filter(kind__in=[trial_balances.KIND, ledgers.KIND]).light().order_by("pk")[:10])
