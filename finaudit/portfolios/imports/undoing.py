"""Undo an import as a new version. Later corrections to other values stay."""

from collections.abc import Callable
from contextlib import AbstractContextManager
from dataclasses import fields, replace
from typing import TYPE_CHECKING, Any

from django.db import transaction
from django.db.models import QuerySet

from finaudit.accounts.models import User
from finaudit.bulk import chunks, taking_turns
from finaudit.errors import Conflict
from finaudit.jobs.models import Job
from finaudit.jobs.services import enqueue
from finaudit.portfolios.access import require_role
from finaudit.portfolios.data.schema import Schema
from finaudit.portfolios.data.versions import Draft, writing
from finaudit.portfolios.models import Entity, Import, Observation, Portfolio, Role
from finaudit.trail.models import Event
from finaudit.trail.services import record
from scoring.running.progress import Progress, unheard

if TYPE_CHECKING:
    from finaudit.portfolios.data.rows import ObservationRows

BATCH_ENTITIES = 1000


def _later(upload: Import) -> list[Import]:
    applied = upload.portfolio.imports.filter(state=Import.State.APPLIED, figures_mapping__isnull=False)
    return list(applied.filter(version__gt=upload.version).defer("figures_mapping", "preview", "report"))


def can_undo(upload: Import) -> bool:
    """A later file may repeat this one's figures and would lose them, unless it is about another entity."""
    portfolio = upload.portfolio
    applied = portfolio.imports.filter(state=Import.State.APPLIED, figures_mapping__isnull=False)
    merged = portfolio.entities.filter(merged_into__isnull=False)
    if not applied.contains(upload) or merged.filter(removed_in__gt=upload.version).exists():
        return False
    if not (later := _later(upload)):
        return True
    keys = {each.sole_key for each in later}
    if not upload.sole_key or keys & {"", upload.sole_key} or upload.pk in portfolio.schema.reports:
        return False
    return not merged.filter(key__in={*keys, upload.sole_key}).exists()


def undone_in(upload: Import) -> int | None:
    """The version that undid an import of figures."""
    if upload.state != Import.State.UNDONE:
        return None
    return Event.objects.about(upload).filter(action="import.undone").latest("number").after["version"]


def reach_of(upload: Import) -> tuple[Schema, QuerySet[Observation]]:
    """The schema that an undo leaves, and the observations whose entities it restores."""
    portfolio = upload.portfolio
    assert upload.version
    own = portfolio.observations.filter(added_in=upload.version)
    if _later(upload):  # They may use the columns that it brought.
        return portfolio.schema, own
    # An earlier import of one entity may have been undone since, and its figures must not come back.
    earlier = portfolio.imports.filter(state=Import.State.UNDONE, version__lt=upload.version)
    undone = [
        each.version or 0
        for each in earlier.filter(figures_mapping__isnull=False).light()
        if (undone_in(each) or 0) > upload.version
    ]
    theirs = portfolio.observations.filter(added_in__in=undone).values("entity")
    since = portfolio.observations.filter(added_in__gte=upload.version).exclude(entity__in=theirs)
    return _schema_before(portfolio, upload.version), since


@transaction.atomic
def request_undo(*, user: User, upload: Import) -> Job:
    _check(user, upload)
    job = enqueue(
        "portfolios.undo",
        user=user,
        portfolio=upload.portfolio,
        arguments={"import_id": upload.pk},
        label=f"Undoing the import of {upload.name}",
    )
    Import.objects.filter(pk=upload.pk).update(job_id=job.pk)
    return job


def _check(user: User, upload: Import) -> None:
    require_role(user, upload.portfolio, Role.AUDITOR)
    if upload.figures_mapping is None:
        raise Conflict("This import has changed no figures, so there are none to restore.")
    if not can_undo(upload):
        raise Conflict(
            "Only the latest applied import can be undone, and none from before a merger of entities. "
            "Undo the later ones first."
        )


def undo_import(
    *,
    user: User,
    upload: Import,
    progress: Progress = unheard,
    publishing: Callable[[], AbstractContextManager[object]] = transaction.atomic,
) -> None:
    portfolio = upload.portfolio
    with writing(portfolio, owner=upload.writer) as draft:
        _check(user, upload)
        assert upload.version
        schema, since = reach_of(upload)
        touched = sorted(set(since.values_list("entity_id", flat=True)))
        for i, ids in enumerate(taking_turns(chunks(touched, BATCH_ENTITIES))):
            progress(i * BATCH_ENTITIES / len(touched), "Restoring the earlier figures")
            _restore(draft, ids, upload.version, schema)
        added = portfolio.entities.filter(added_in=upload.version).published(portfolio.version)
        draft.remove_entities(list(added.values_list("pk", flat=True)))
        with publishing():
            other_keys = portfolio.entities.filter(added_in=upload.version, removed_in=upload.version)
            other_keys.update(merged_into=None)
            summary = f"Undid the import of {upload.name}"
            version = draft.publish(user=user, schema=schema, summary=summary)
            upload.state, upload.error = Import.State.UNDONE, ""
            upload.save(update_fields=["state", "error", "updated_at"])
            after = {"sha256": upload.sha256, "version": version, "removed": -draft.observations_gained}
            record(
                user=user,
                action="import.undone",
                summary=summary,
                portfolio=portfolio,
                subject=upload,
                after=after,
            )


def _schema_before(portfolio: Portfolio, version: int) -> Schema:
    """The schema before that version, with the settings that were changed after it."""
    before, written, now = (portfolio.schema_at(v) for v in (version - 1, version, portfolio.version))

    def reverted(before: Any, written: Any, now: Any) -> Any:
        later = (f.name for f in fields(now) if getattr(now, f.name) != getattr(written, f.name))
        return replace(before, **{name: getattr(now, name) for name in later})

    columns = tuple(map(reverted, before.columns, written.columns, now.columns))
    schema = replace(reverted(before, written, now), columns=columns)
    return schema if schema.column(schema.industry) else replace(schema, industry=before.industry)


def _restore(draft: Draft, ids: list[int], version: int, schema: Schema) -> None:
    import numpy as np

    from finaudit.portfolios.data.rows import LOSS, OUTCOME, differs
    from finaudit.portfolios.imports.merging import stored_rows

    portfolio = draft.portfolio
    before, written, now = (
        stored_rows(portfolio, ids, portfolio.schema, v) for v in (version - 1, version, portfolio.version)
    )
    written, current = written.take(written.find(before)), now.take(now.find(before))

    def reverted(name: str, width: int) -> np.ndarray:
        """What the import wrote goes back. So does all of a column that it brought."""
        old, imported, values = (getattr(rows, name) for rows in (before, written, current))
        corrected = differs(imported, values) & (np.arange(old.shape[1]) < width)
        return np.where(corrected, values, old)

    kept: ObservationRows = before.blank(0, schema)
    widths = {name: getattr(kept, name).shape[1] for name in ("numbers", "texts")}
    numbers, texts = (reverted(name, width) for name, width in widths.items())
    numbers[:, [i for i, name in ((OUTCOME, schema.outcome_name), (LOSS, schema.loss_name)) if not name]] = (
        np.nan
    )
    changed = differs(numbers, current.numbers).any(axis=1) | differs(texts, current.texts).any(axis=1)
    changed |= (before.months != current.months) | (now.find(before) < 0)
    restored = replace(before, numbers=numbers[:, : widths["numbers"]], texts=texts[:, : widths["texts"]])
    draft.stage(old=now.take(~np.isin(now.ids, current.ids[~changed])), new=restored.take(changed))
    names = Entity.objects.filter(pk__in=np.unique(before.entity_ids).tolist()).values_list("pk", "name")
    draft.rename(restored, schema, dict(names))
