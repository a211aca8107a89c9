"""Bringing a ledger in, testing it, and discarding one that was a mistake."""

from collections.abc import Mapping
from functools import partial
from typing import Any

from django.core.files import File
from django.core.files.storage import default_storage
from django.db import transaction
from django.db.models import Q

from finaudit.accounts.models import User
from finaudit.cases.guard import lock_engagement, lock_engagement_of
from finaudit.cases.models import Engagement
from finaudit.errors import Conflict
from finaudit.jobs.models import Job
from finaudit.jobs.services import enqueue
from finaudit.ledger.models import Ledger, Run
from finaudit.ledger.services.recording import lock_ledger, record_work
from finaudit.portfolios.data.entities import find_or_add_entity
from finaudit.portfolios.imports import uploads
from finaudit.portfolios.imports.files import forget_files, forget_unless_needed
from finaudit.portfolios.models import Import
from finaudit.readers.journal.fields import Field, JournalMapping
from finaudit.storage import sha256_of

KIND = "ledger"
# One lock for all that reads or removes a whole run, so that none loses its lines half-way.
LOCK = "ledgers"
_DEFINING = (Field.ENTRY, Field.DATE, Field.AMOUNT, Field.DEBIT, Field.CREDIT, Field.SIDE)


def upload_ledger(
    *,
    user: User,
    engagement: Engagement,
    entity_key: str,
    file: File,
    trial_balance: File | None = None,
    preview: bool = True,
) -> Import:
    """JSON records come as a `storage.RecordsFile`."""
    return uploads.upload_file(
        user=user,
        portfolio=engagement.portfolio,
        kind=KIND,
        file=file,
        second_file=trial_balance,
        preview=preview,
        about={"entity_key": entity_key},
        engagement_id=engagement.pk,
    )


def ledger_of(upload: Import) -> Ledger | None:
    """The same file, for the same entity and engagement, is the same ledger."""
    same = Q(entity__key=upload.about["entity_key"], sha256=upload.sha256) | Q(file=upload.file.name)
    return Ledger.objects.filter(same, engagement=upload.engagement_id, discarded=False).first()


def admit(user: User, upload: Import) -> None:
    """A new import of a stored ledger starts from how that was last read and tested."""
    lock_engagement_of(user, upload)
    if upload.pk is None and (ledger := ledger_of(upload)):
        upload.options = upload.options or ledger.mapping
        upload.about = {"settings": ledger.settings} | upload.about
        if not upload.second_file:
            upload.second_file, upload.second_name = ledger.trial_file.name, ledger.trial_name
        _share_file(upload, ledger)


def _share_file(upload: Import, ledger: Ledger) -> None:
    if upload.file.name != ledger.file.name:
        forget_unless_needed(upload, upload.file.name)
        upload.file = ledger.file.name


@transaction.atomic
def keep_ledger(*, user: User, upload: Import) -> Ledger:
    """The ledger of an import, which is stored now if it is new, as is its company. It is not tested yet."""
    engagement = lock_engagement(user=user, engagement_id=upload.engagement_id or 0)
    if (ledger := ledger_of(upload)) is None:
        entity = find_or_add_entity(user=user, portfolio=upload.portfolio, key=upload.about["entity_key"])
        ledger = engagement.ledgers.create(
            entity=entity, author=user, name=upload.name, file=upload.file.name, sha256=upload.sha256
        )
        after = {"entity": entity.key, "name": upload.name, "sha256": upload.sha256}
        record_work(user, ledger, "ledger.uploaded", f"Uploaded {ledger} for {entity}", after=after)
    if ledger.run is None:
        _take_trial_balance(user, ledger, upload)
    return ledger


def _take_trial_balance(user: User | None, ledger: Ledger, upload: Import) -> None:
    if (key := upload.second_file.name or "") != (ledger.trial_file.name or ""):
        before, ledger.trial_name, ledger.trial_file = ledger.trial_name, upload.second_name, key
        ledger.save(update_fields=["trial_name", "trial_file"])
        summary, after = f"Took the trial balance off {ledger}", {"name": "", "sha256": ""}
        if key:
            summary = f"Added the trial balance {ledger.trial_name} to {ledger}"
            with default_storage.open(key) as file:
                after = {"name": ledger.trial_name, "sha256": sha256_of(file)}
        record_work(user, ledger, "ledger.trial_balance_set", summary, {"name": before}, after)


def draft_tests(*, user: User, ledger: Ledger, preview: bool = True) -> Import:
    """A new import of a stored ledger, as for other columns, another trial balance or other settings."""
    if ledger.discarded:
        raise Conflict(f"{ledger} was discarded.")
    upload = Import(
        kind=KIND,
        portfolio=ledger.engagement.portfolio,
        engagement_id=ledger.engagement_id,
        author=user,
        name=ledger.name,
        file=ledger.file.name,
        size=ledger.file.size,
        sha256=ledger.sha256,
        about={"entity_key": ledger.entity.key},
    )
    uploads.start_import(user, upload, None, preview)
    return upload


@transaction.atomic
def run_tests(
    *,
    user: User,
    ledger: Ledger,
    mapping: JournalMapping | None = None,
    settings: Mapping[str, str] | None = None,
    upload: Import | None = None,
) -> Job:
    """Read and test the ledger with no preview, or as `upload` has read it. What is not given stays."""
    upload = upload or draft_tests(user=user, ledger=lock_ledger(user, ledger), preview=False)
    options = mapping.to_json() if mapping else upload.options
    about = upload.about if settings is None else upload.about | {"settings": settings}
    return uploads.confirm_import(user=user, upload=upload, options=options, about=about)


def start_tests(user: User, upload: Import) -> None:
    """In the transaction that queues the import."""
    from finaudit.books.entry_tests.catalogue import check

    check(given := upload.about.get("settings", {}))
    settings = {key: text.strip() for key, text in given.items() if text.strip()}
    ledger = keep_ledger(user=user, upload=upload)
    if ledger.job and ledger.job.is_active:
        raise Conflict("This ledger is being tested already. Wait for that to end, or cancel it.")
    _share_file(upload, ledger)
    upload.about |= {"ledger": ledger.pk, "settings": settings}
    upload.save()
    ledger.job_id = upload.job_id
    ledger.save(update_fields=["job"])
    before = {"mapping": ledger.mapping, "settings": ledger.settings}
    after = {"mapping": upload.options, "settings": settings}
    record_work(user, ledger, "ledger.tests_started", f"Started the tests of {ledger}", before, after)


def keep_entries(ledger: Ledger, mapping: Mapping[str, Any], columns: Mapping[Any, str]) -> None:
    """Once there is work on a ledger, refuse a reading that gives other entries, dates or amounts."""

    def reading(given: Mapping[str, Any], columns: Mapping[Any, str]) -> tuple[object, ...]:
        said = JournalMapping.from_json(given)
        answers = {name: each for name, each in said.answers.items() if "." not in name}  # the journal's own
        return said.sheet, said.decimal, said.date_order, answers, *map(columns.get, _DEFINING)

    if not (ledger.run and ledger.has_work):
        return
    shown, now = reading(ledger.run.mapping, ledger.run.columns), reading(mapping, columns)
    if shown != now:
        raise Conflict(
            "Marks or samples rest on this ledger's entries, dates and amounts, so those must stay."
        )


def publish_run(*, user: User, run: Run, upload: Import) -> None:
    """Call inside the transaction that finishes the import."""
    ledger = lock_ledger(user, run.ledger)
    keep_entries(ledger, run.mapping, run.columns)  # The first mark may have come while the job ran.
    ledger.run, ledger.mapping, ledger.settings = run, run.mapping, upload.about.get("settings", {})
    ledger.save(update_fields=["run", "mapping", "settings"])
    _take_trial_balance(user, ledger, upload)
    totals = run.summary.totals
    after = {
        "sha256": ledger.sha256,
        "lines": totals.lines,
        "debits": totals.debits,
        "credits": totals.credits,
    }
    upload.state = Import.State.APPLIED
    upload.summary = f"{totals.lines:,} lines, {run.summary.flagged:,} entries flagged"
    summary = f"Tested {ledger}: {upload.summary}"
    record_work(user, ledger, "ledger.tested", summary, after=after | {"settings": run.settings})
    tidy(ledger)


@transaction.atomic
def discard_ledger(*, user: User, ledger: Ledger) -> None:
    ledger = lock_ledger(user, ledger)
    if ledger.has_work:
        raise Conflict(
            "This ledger has marks, samples or entries in a case, so it is part of the audit file."
        )
    ledger.discarded, ledger.run = True, None
    ledger.save(update_fields=["discarded", "run"])
    for upload in ledger.imports.select_for_update(no_key=True):
        if upload.state in Import.OPEN:
            uploads.forget(upload)
            continue
        forget_files(upload)
        upload.state = Import.State.UNDONE if upload.state == Import.State.APPLIED else upload.state
        upload.save()
    record_work(user, ledger, "ledger.discarded", f"Discarded {ledger}", {"sha256": ledger.sha256})
    for file in filter(None, (ledger.file.name, ledger.trial_file.name)):
        transaction.on_commit(partial(default_storage.delete, file))
    tidy(ledger)


def tidy(ledger: Ledger) -> None:
    if ledger.runs.exclude(pk=ledger.run_id or 0).exists():
        engagement, arguments = ledger.engagement, {"ledger_id": ledger.pk}
        enqueue(
            "ledger.prune", portfolio=engagement.portfolio, arguments=arguments, engagement_id=engagement.pk
        )
