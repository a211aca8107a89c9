import pytest
from django.core.files.base import ContentFile

from finaudit.jobs.runner import run_pending
from finaudit.ledger.services.ledgers import keep_ledger, run_tests, upload_ledger
from finaudit.parties.services import upload_list

VENDORS = """Vendor no,Vendor name,Address,Sort code,Bank account
V1,Ash Timber Ltd,1 High Street,20-00-00,55501234
V2,Elm Haulage,2 Mill Lane,20-00-00,55501234
V3,Oak Fittings,3 Quay Road,30-00-00,77709876
V4,Yew Paints,4 Park Way,40-00-00,66604321
"""
STAFF = "Employee,Sort code,Bank account\nAnn Lee,30-00-00,77709876\n"
AGED = """Customer,Credit limit,Current,Over 60,Total
Fir,500,600.00,200.00,800.00
Box,500,250.00,,250.00
Bay,500,(50.00),,(50.00)
"""
JOURNAL = """Entry,Date,Account,Party,Debit,Credit
1,2025-12-01,1100 Trade debtors,Fir,1100,
1,2025-12-01,4000 Sales,,,1100
2,2026-01-09,1200 Bank,,300,
2,2026-01-09,1100 Trade debtors,Fir,,300
"""
TRIAL = "Account number,Account name,31 Dec 2025\n1100,Trade debtors,1100\n4000,Sales,-1100\n"


def file(text, name):
    return ContentFile(text.encode(), name)


@pytest.fixture
def engagement(portfolio):
    return portfolio.engagements.get()


@pytest.fixture
def examined(auditor, engagement):
    def examine(text, name="list.csv", **more):
        upload_list(
            user=auditor,
            engagement=engagement,
            entity_key="Acme",
            file=file(text, name),
            confirm=True,
            **more,
        )
        assert {job.error for job in run_pending()} == {""}
        return engagement.party_lists.latest("pk")

    return examine


@pytest.fixture
def books(auditor, engagement):
    files = {"file": file(JOURNAL, "journal.csv"), "trial_balance": file(TRIAL, "trial.csv")}
    upload = upload_ledger(user=auditor, engagement=engagement, entity_key="Acme", preview=False, **files)
    run_tests(user=auditor, ledger=keep_ledger(user=auditor, upload=upload), upload=upload)
    assert {job.error for job in run_pending()} == {""}
