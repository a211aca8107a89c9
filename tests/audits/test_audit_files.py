from datetime import date
from decimal import Decimal

from django.core.files.base import ContentFile

from finaudit.audits.services.starting import add_books, start_audit


def test_one_audit_file_starts_a_client_audit_with_its_stated_balances(manager, shared_data, run_jobs):
    audit = start_audit(user=manager, name="Client", year_end=date(2010, 6, 30))
    file = ContentFile((shared_data / "audit_files/norstedts.se").read_bytes(), "books.se")
    add_books(user=manager, audit=audit, journal=file, confirm=True)
    assert {job.error for job in run_jobs()} == {""}
    found = audit.accounts.filter(number__in=["1220", "3010"]).order_by("number")
    assert [(each.area, each.balance) for each in found] == [
        ("ppe", Decimal(234892)),
        ("revenue", Decimal("-2382484.80")),
    ]
    assert found[0].prior_balance == 219292
    assert found[1].prior_balance == Decimal("PRIOR")
