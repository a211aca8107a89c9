from typing import Any

from django.db import migrations


def make_imports(apps: Any, editor: Any) -> None:
    """One for each ledger that is tested, or whose tests have not ended."""
    imports = apps.get_model("portfolios", "Import").objects
    for ledger in apps.get_model("ledger", "Ledger").objects.filter(discarded=False).order_by("pk"):
        job, run = ledger.job, ledger.run
        running = job and job.kind == "ledger.test" and job.state in ("queued", "running")
        if not (run or running):
            continue
        upload = imports.create(
            kind="ledger",
            portfolio_id=ledger.engagement.portfolio_id,
            engagement_id=ledger.engagement_id,
            author_id=(job and job.user_id) or ledger.author_id,
            name=ledger.name,
            file=ledger.file.name,
            sha256=ledger.sha256,
            second_name=ledger.trial_name,
            second_file=ledger.trial_file.name,
            about={"entity_key": ledger.entity.key, "ledger": ledger.pk, "settings": ledger.settings},
            options=ledger.mapping if running else run.mapping,
            state="running" if running else "applied",
            report={} if running else {"reading": run.report_json},
            job_id=ledger.job_id,
        )
        imports.filter(pk=upload.pk).update(created_at=(run or ledger).created_at)
        if running:
            job.kind, job.arguments = "portfolios.import", {"import_id": upload.pk}
            job.save(update_fields=["kind", "arguments"])


class Migration(migrations.Migration):
    dependencies = [("ledger", "0005_attachments_by_evidence"), ("portfolios", "0003_one_lifecycle")]

    operations = [
        migrations.RemoveField(model_name="ledger", name="preview_json"),
        migrations.RunPython(make_imports),
    ]
