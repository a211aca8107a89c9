"""Bringing a ledger in, testing it, and discarding one that was a mistake."""

from collections.abc import Mapping
from contextlib import suppress
from dataclasses import asdict
from functools import partial

from django.core.files import File
from django.core.files.storage import default_storage
from django.db import transaction

from finaudit.accounts.models import User
from finaudit.cases.guard import lock_engagement
from finaudit.cases.models import Engagement
from finaudit.errors import Conflict, UserError
from finaudit.jobs.models import Job
from finaudit.jobs.services import enqueue
from finaudit.ledger.models import Ledger, Run
from finaudit.ledger.preview import read_preview
from finaudit.ledger.services.recording import lock_ledger, record_work
from finaudit.portfolios.models import Entity
from finaudit.readers.journal.fields import Field, JournalMapping
from finaudit.readers.trial_balance.fields import TrialBalanceMapping
from finaudit.storage import stored, stored_table

_DEFINING = (Field.ENTRY, Field.DATE, Field.AMOUNT, Field.DEBIT, Field.CREDIT, Field.SIDE)


def upload_ledger(*, user: User, engagement: Engagement, entity: Entity, file: File) -> Ledger:
    """Store a file, to be read by `run_tests`. The same file again gives the ledger that it made before.

    JSON records come as a `storage.RecordsFile`, here and in `set_trial_balance`.
    """
    if entity.portfolio_id != engagement.portfolio_id:
        raise UserError("The entity and the engagement belong to different portfolios.")
    with stored(file, "ledgers") as kept:
        preview = asdict(read_preview(kept.key, kept.name, JournalMapping()))
        with transaction.atomic():
            engagement = lock_engagement(user=user, engagement_id=engagement.pk)
            ledger, created = engagement.ledgers.get_or_create(
                entity=entity,
                sha256=kept.sha256,
                discarded=False,
                defaults={"author": user, "name": kept.name, "file": kept.key, "preview_json": preview},
            )
            if created:
                after = {"entity": entity.key, "name": kept.name, "sha256": kept.sha256}
                record_work(user, ledger, "ledger.uploaded", f"Uploaded {ledger} for {entity}", after=after)
            else:
                default_storage.delete(kept.key)
    return ledger


def set_trial_balance(*, user: User, ledger: Ledger, file: File) -> Ledger:
    """Keep a trial balance with the ledger. The next run of the tests agrees the two."""
    from finaudit.readers.questions import Unsettled
    from finaudit.readers.trial_balance.reading import read_trial_balance

    with stored(file, "ledgers") as kept:
        # The ledger's own decimal mark and order of dates may yet settle a question.
        with suppress(Unsettled):
            read_trial_balance(stored_table(kept.key, kept.name), TrialBalanceMapping())
        with transaction.atomic():
            ledger = lock_ledger(user, ledger)
            before, ledger.trial_name, ledger.trial_file = ledger.trial_name, kept.name, kept.key
            ledger.save(update_fields=["trial_name", "trial_file"])
            summary = f"Added the trial balance {kept.name} to {ledger}"
            after = {"name": kept.name, "sha256": kept.sha256}
            record_work(user, ledger, "ledger.trial_balance_set", summary, {"name": before}, after)
    return ledger


def run_tests(
    *,
    user: User,
    ledger: Ledger,
    mapping: JournalMapping | None = None,
    settings: Mapping[str, str] | None = None,
) -> Job:
    """Read and test the ledger in the background. What is not given stays as it was."""
    from finaudit.ledger.analysis.catalogue import check

    preview = mapping and read_preview(ledger.file.name, ledger.name, mapping)
    _keep_entries(ledger, mapping or JournalMapping(**ledger.mapping))
    with transaction.atomic():
        ledger = lock_ledger(user, ledger)
        if ledger.job and ledger.job.is_active:
            raise Conflict("This ledger is being tested already. Wait for that to end, or cancel it.")
        before = {"mapping": ledger.mapping, "settings": ledger.settings}
        if mapping and preview:
            ledger.mapping, ledger.preview_json = mapping.to_json(), asdict(preview)
        if settings is not None:
            check(settings)
            ledger.settings = {key: text.strip() for key, text in settings.items() if text.strip()}
        ledger.job = _enqueue("ledger.test", user, ledger, f"Testing {ledger}")
        ledger.save(update_fields=["mapping", "preview_json", "settings", "job"])
        after = {"mapping": ledger.mapping, "settings": ledger.settings}
        record_work(user, ledger, "ledger.tests_started", f"Started the tests of {ledger}", before, after)
        return ledger.job


def _keep_entries(ledger: Ledger, mapping: JournalMapping) -> None:
    """Once there is work on a ledger, refuse a mapping that gives other entries, dates or amounts."""

    def reading(mapping: JournalMapping) -> tuple[object, ...]:
        preview = read_preview(ledger.file.name, ledger.name, mapping)
        return preview.sheet, mapping.decimal, mapping.date_order, *map(preview.columns.get, _DEFINING)

    shown = JournalMapping(**ledger.run.mapping) if ledger.run else mapping
    if shown != mapping and ledger.has_work and reading(shown) != reading(mapping):
        raise Conflict(
            "Marks or samples rest on this ledger's entries, dates and amounts, so those must stay."
        )


def publish_run(*, user: User | None, run: Run) -> None:
    """Call inside the transaction that finishes the job."""
    ledger = lock_ledger(user, run.ledger)
    _keep_entries(ledger, JournalMapping(**run.mapping))  # The first mark may have come while the job ran.
    ledger.run = run
    ledger.save(update_fields=["run"])
    totals = run.summary.totals
    after = {
        "sha256": ledger.sha256,
        "lines": totals.lines,
        "debits": totals.debits,
        "credits": totals.credits,
    }
    summary = f"Tested {ledger}: {totals.lines:,} lines, {run.summary.flagged:,} entries flagged"
    record_work(user, ledger, "ledger.tested", summary, after=after | {"settings": run.settings})
    tidy(ledger)


@transaction.atomic
def discard_ledger(*, user: User, ledger: Ledger) -> None:
    ledger = lock_ledger(user, ledger)
    if ledger.has_work:
        raise Conflict(
            "This ledger has marks, samples or entries in a case, so it is part of the audit file."
        )
    ledger.discarded, ledger.run, ledger.preview_json = True, None, None
    ledger.save(update_fields=["discarded", "run", "preview_json"])
    record_work(user, ledger, "ledger.discarded", f"Discarded {ledger}", {"sha256": ledger.sha256})
    for file in filter(None, (ledger.file.name, ledger.trial_file.name)):
        transaction.on_commit(partial(default_storage.delete, file))
    tidy(ledger)


def tidy(ledger: Ledger) -> None:
    if ledger.runs.exclude(pk=ledger.run_id or 0).exists():
        _enqueue("ledger.prune", None, ledger)


def _enqueue(kind: str, user: User | None, ledger: Ledger, label: str = "") -> Job:
    engagement = ledger.engagement
    arguments = {"ledger_id": ledger.pk}
    return enqueue(
        kind,
        user=user,
        portfolio=engagement.portfolio,
        arguments=arguments,
        label=label,
        engagement_id=engagement.pk,
    )
