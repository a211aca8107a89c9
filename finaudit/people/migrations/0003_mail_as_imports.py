from typing import Any

from django.db import migrations

SAME = ("portfolio_id", "author_id", "name", "sha256", "state", "error", "job_id", "version")


def make_imports(apps: Any, editor: Any) -> None:
    imports, jobs = apps.get_model("portfolios", "Import").objects, apps.get_model("jobs", "Job").objects
    for batch in apps.get_model("people", "MessageImport").objects.order_by("pk"):
        facts = [
            {"label": line["label"], "value": f"{line['count']:,}. {line['note']}".removesuffix(". ")}
            for line in batch.report
        ]
        batch.source = source = imports.create(
            kind="mail",
            scratch=batch.upload.name or "",
            options={"zone": batch.zone, "date_order": batch.date_order or None},
            report={"reading": {"facts": facts}} if facts else {},
            summary=f"{batch.added:,} new message{'s' * (batch.added != 1)}" if facts else "",
            **{name: getattr(batch, name) for name in SAME},
        )
        batch.save(update_fields=["source"])
        imports.filter(pk=source.pk).update(created_at=batch.created_at)
        job = jobs.filter(pk=batch.job_id or 0, kind="people.import")
        job.update(kind="portfolios.import", arguments={"import_id": source.pk})
        job.exclude(result_url="").update(
            result_url=f"/portfolios/{source.portfolio_id}/imports/{source.pk}/"
        )
    jobs.filter(kind="people.forget_uploads", state__in=["queued", "running"]).delete()


class Migration(migrations.Migration):
    dependencies = [("people", "0002_source"), ("jobs", "0001_initial")]

    operations = [migrations.RunPython(make_imports)]
