"""Order comes from the sequence, also when the clock is set back."""

from datetime import timedelta

from django.core.files.base import ContentFile

from finaudit.jobs.models import Job
from finaudit.jobs.recovery import retry_or_fail
from finaudit.jobs.runner import claim, run
from finaudit.jobs.services import enqueue
from finaudit.portfolios.imports.uploads import confirm_import, upload_file
from tests.support.clock import an_hour_fast


def test_imports_run_in_the_order_in_which_they_were_confirmed(portfolio, auditor):
    def confirm(name):
        file = ContentFile(f"company,year,sales\n{name},2025,5\n".encode(), name + ".csv")
        upload = upload_file(user=auditor, portfolio=portfolio, file=file)
        confirm_import(user=auditor, upload=upload, reviewed=None)

    with an_hour_fast():
        confirm("older")
    confirm("newer")
    while portfolio.imports.filter(version=None).exists():
        run(claim("short"), in_worker=False)
    assert [each.name for each in portfolio.imports.order_by("version")] == ["older.csv", "newer.csv"]


def test_a_pause_is_kept_but_does_not_grow_by_the_hour(db):
    with an_hour_fast():
        job = enqueue("jobs.tidy")
        claim()
        retry_or_fail(Job.objects.all(), "", pause=timedelta(seconds=30))
        assert claim() is None
    assert claim() == job
    retry_or_fail(Job.objects.all(), "", pause=timedelta(seconds=30))
    enqueue("accounts.tidy", delay=timedelta(seconds=30))
    assert claim() is None
