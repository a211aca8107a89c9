"""Opens each kind of row and file of a restored backup, with the code that reads it in the product."""

from allauth.mfa.adapter import get_adapter
from allauth.mfa.models import Authenticator
from django.apps import apps
from django.db.models import FileField
from django.test import Client

from finaudit.accounts.encryption import cipher
from finaudit.accounts.models import User
from finaudit.api.models import Receipt, Webhook
from finaudit.api.webhooks.services import secret_of
from finaudit.audits.models import ClientAudit
from finaudit.cases.models import Case, Engagement
from finaudit.jobs.models import Job
from finaudit.jobs.runner import run_pending
from finaudit.ledger.lines.answers import Found, lines_at
from finaudit.ledger.lines.query import Query
from finaudit.ledger.listing import Filters, Findings, FlaggedEntries
from finaudit.ledger.models import Ledger, Sample, SampleItem
from finaudit.parties.models import PartyList
from finaudit.peers.models import PeerGroup
from finaudit.people import stored_messages
from finaudit.portfolios.data.snapshots import load_snapshot
from finaudit.portfolios.models import EntityNote, Import, Portfolio, Snapshot
from finaudit.risk.models import ModelRun, Ranking
from finaudit.risk.services import retrain
from finaudit.risk.stored_runs import load_model
from finaudit.risk.stored_scores import load_scores
from finaudit.trial_balances.models import TrialBalance

TOTP_SECRET = "GENERATEDGENERATEDGENERATEDGENER"
WITH_PAGES = (Portfolio, Import, ModelRun, PeerGroup, Engagement, Case, Ledger, Sample, TrialBalance)
WITH_PAGES += (ClientAudit, PartyList)


def use():
    user = User.objects.get(email="manager@example.com")
    _read_files()
    _read_ledgers()
    _read_secrets()
    _open_pages(user)
    retrain(user=user, portfolio=Portfolio.objects.earliest("pk"))
    assert {job.state for job in run_pending()} == {"succeeded"}


def _read_files():
    for model in apps.get_models():
        fields = [field.name for field in model._meta.fields if isinstance(field, FileField)]
        for row in model._base_manager.all():
            assert all(file.size for name in fields if (file := getattr(row, name))), row
    assert all(load_model(run) and run.report for run in ModelRun.objects.all())
    assert all(len(load_scores(ranking)) for ranking in Ranking.objects.all())
    assert all(len(load_snapshot(snapshot).dataset) for snapshot in Snapshot.objects.all())
    assert any(stored_messages.load(each, each.version) is not None for each in Portfolio.objects.all())


def _read_ledgers():
    assert Ledger.objects.exclude(marks=None).exists()
    for ledger in Ledger.objects.exclude(run=None):
        summary, total = ledger.run.summary, Found(ledger.run, Query(side="both")).total  # summed afresh
        assert (total.lines, f"{total.debits:,f}") == (summary.totals.lines, summary.totals.debits)
        for test in summary.tests:
            assert len(FlaggedEntries(ledger, Filters(test=test.key))) == test.entries
        findings = Findings(FlaggedEntries(ledger, Filters())).after(0, summary.flagged)
        assert sum(len(finding.marks) for finding in findings) == ledger.marks.count()
        for item in SampleItem.objects.filter(sample__ledger=ledger):
            assert abs(lines_at(ledger.run, [int(item.key)])[0].amount) == item.book


def _read_secrets():
    assert all(secret_of(webhook).startswith("whsec_") for webhook in Webhook.objects.all())
    assert all(cipher("receipt").decrypt(bytes(receipt.body)) for receipt in Receipt.objects.all())
    assert all(
        get_adapter().decrypt(each.data["secret"]) == TOTP_SECRET for each in Authenticator.objects.all()
    )
    for note in EntityNote.objects.all():
        client = Client(headers={"host": "localhost", "authorization": f"Bearer {note.text}"})
        assert note.text in client.get(f"/api/v1/entities/{note.entity_id}/notes/").text


def _open_pages(user):
    client = Client(headers={"host": "localhost"})
    client.force_login(user)
    things = [thing for model in WITH_PAGES for thing in model.objects.all()]
    things += [entity for portfolio in Portfolio.objects.all() for entity in portfolio.entities.all()[:1]]
    pages = [thing.get_absolute_url() for thing in things]
    pages += [f"/jobs/{job.pk}/download/" for job in Job.objects.exclude(result_file="")]
    for page in pages:
        assert client.get(page, follow=True).status_code == 200, page
