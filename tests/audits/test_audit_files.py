from datetime import date
from decimal import Decimal

from django.core.files.base import ContentFile

from finaudit.audits.services.starting import add_books, start_audit
from finaudit.portfolios.imports.uploads import confirm_import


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
    assert found[1].prior_balance == -4094870


def test_a_previewed_file_keeps_its_comparatives_and_its_empty_vouchers(manager, run_jobs):
    content = (
        "#FLAGGA 0\n#RAR 0 20250101 20251231\n#IB 0 1930 50\n#UB -1 1930 50\n#RES -1 3010 -50\n"
        "#VER A 1 20250314\n{\n#TRANS 1930 {} 7\n#TRANS 3010 {} -7\n}\n#VER A 2 20250315\n{\n}\n"
    )
    audit = start_audit(user=manager, name="Client", year_end=date(2025, 12, 31))
    (upload,) = add_books(user=manager, audit=audit, journal=ContentFile(content.encode(), "books.se"))
    run_jobs()
    upload.refresh_from_db()
    confirm_import(user=manager, upload=upload, reviewed=None)
    assert {job.error for job in run_jobs()} == {""}
    audit.refresh_from_db()
    assert audit.ledger.run.summary_json["totals"]["entries"] == 2
    found = {each.area: (each.balance, each.prior_balance or 0) for each in audit.accounts.all()}
    assert found == {"cash": (57, 50), "revenue": (-7, -50), "retained_earnings": (-50, 0)}
