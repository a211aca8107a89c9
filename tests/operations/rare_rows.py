"""The kinds of row and file that the demo lacks, for `make_backup`."""

from functools import partial
from io import BytesIO
from ipaddress import ip_network
from unittest.mock import patch

from allauth.mfa.totp.internal.auth import TOTP
from allauth.socialaccount.models import SocialAccount
from django.core.files.base import ContentFile
from django.test import Client, override_settings

from finaudit.accounts import services as accounts
from finaudit.accounts.models import User
from finaudit.api.tokens.services import issue_token
from finaudit.api.webhooks.services import create_webhook
from finaudit.cases.models import Case, State
from finaudit.cases.services import engagements, review
from finaudit.cases.services.procedure_lists import set_procedure_list
from finaudit.demo import companies, journal, ledger, portfolios, runner
from finaudit.demo.runner import AUDITOR, MANAGER
from finaudit.jobs.runner import run_pending
from finaudit.jobs.services import enqueue
from finaudit.ledger.models import Ledger
from finaudit.parties.services import upload_list
from finaudit.people.services import assign_addresses
from finaudit.portfolios.imports.uploads import accept_changes, confirm_import, upload_file
from finaudit.portfolios.models import Portfolio
from finaudit.portfolios.services import create_portfolio
from finaudit.risk.tasks import TIDY
from finaudit.trail.services import head
from tests.operations.using import TOTP_SECRET
from tests.readers.filings.filed import YEAR_2023, YEAR_2024, data_set
from tests.support.servers import free_port
from tests.trial_balances.keeping import keep_rows

ACCOUNTS = [
    {"account": "Bank", "type": "Bank", "debit": "900.10"},
    {"account": "Sales", "type": "Income", "credit": "900.10"},
]


def fill():
    """The demo on few companies, and then the rest."""
    few = companies.generate_companies(45, 4)
    # So few companies would give too few cases to learn from.
    few.table.loc[(few.table.index % 3 == 0) & few.table["Failed"].notna(), "Failed"] = 1
    with (
        patch.object(portfolios, "generate_companies", lambda **_: few),
        patch.object(ledger, "generate_journal", partial(journal.generate_journal, 300)),
    ):
        runner.begin().add()
        run_pending()
    seed(few.table)
    run_pending()
    enqueue(TIDY, portfolio=Portfolio.objects.earliest("pk"))  # puts the earlier ranking into its file
    run_pending()


def seed(table):
    """`table` is that of the demo's first portfolio."""
    auditor, manager = (User.objects.get(email=email) for email in (AUDITOR, MANAGER))
    first, _, staff, _ = Portfolio.objects.order_by("pk")
    _sign_in(auditor, manager)
    _integration(manager, first)
    assign_addresses(user=auditor, portfolio=staff, owners={"private@home.example": staff.entities.first()})
    closed = engagements.create_engagement(
        user=manager, portfolio=first, name="Closed", team_only=True, team=[manager]
    )
    engagements.seal_engagement(user=manager, engagement=closed)
    enqueue("trail.export", user=manager, portfolio=first, arguments={"filters": {}, "last": head().number})

    alone = create_portfolio(user=manager, name="Generated trial balance", generated=True)
    engagements.set_self_review(user=manager, portfolio=alone, allowed=True)
    keep_rows(manager, alone, ACCOUNTS, "Generated Ltd", period_end="2025-12-31")
    run_pending()

    _filings(manager)
    _vendors(auditor, first)
    set_procedure_list(user=manager, area="cash", version=0, steps=[{"text": "Count the generated cash."}])

    # Outcomes that arrive later replace observations, and test the earlier scores.
    later = table.fillna({"Failed": 0}).to_csv(index=False).encode()
    upload = upload_file(user=auditor, portfolio=first, file=ContentFile(later, "later.csv"))
    confirm_import(user=auditor, upload=upload)
    run_pending()
    accept_changes(user=auditor, upload=first.imports.get(pk=upload.pk))


def _filings(manager):
    portfolio = create_portfolio(user=manager, name="Generated filings", generated=True)
    file = ContentFile(data_set(BytesIO(), YEAR_2023, YEAR_2024).getvalue(), "generated.zip")
    confirm_import(
        user=manager, upload=upload_file(user=manager, portfolio=portfolio, file=file, preview=False)
    )
    run_pending()


def _vendors(auditor, portfolio):
    books = Ledger.objects.filter(engagement__portfolio=portfolio).earliest("pk")
    upload_list(
        user=auditor,
        engagement=books.engagement,
        entity_key=books.entity.key,
        file=ContentFile(b"Vendor,Bank account\nGenerated A,10000001\nGenerated B,10000002\n", "vendors.csv"),
        staff=ContentFile(b"Employee,Bank account\nGenerated clerk,10000002\n", "staff.csv"),
        confirm=True,
    )


def _sign_in(auditor, manager):
    accounts.invite(user=manager, email="invited@example.com", name="Demo newcomer")
    accounts.require_totp(user=manager, required=False)
    TOTP.activate(auditor, TOTP_SECRET)
    SocialAccount.objects.create(user=auditor, provider="sso", uid="generated")


def _integration(manager, portfolio):
    """The token is kept in a note, for `using` to find. The webhook is off before anything is sent."""
    token = issue_token(user=manager, name="Generated", can_write=True, portfolios=[portfolio], days=36_500)
    headers = {"host": "localhost", "authorization": f"Bearer {token}", "idempotency-key": "first"}
    notes = f"/api/v1/entities/{portfolio.entities.first().pk}/notes/"
    assert Client(headers=headers).post(notes, {"text": token}, "application/json").status_code == 201
    with override_settings(WEBHOOK_NETWORKS=[ip_network("127.0.0.1")]):
        create_webhook(user=manager, portfolio=portfolio, url=f"http://127.0.0.1:{free_port()}/")
    case = Case.objects.filter(state=State.IN_REVIEW).first()
    review.approve_case(user=manager, case=case, submission=case.submission, outcome=True)
    portfolio.webhooks.update(active=False)
