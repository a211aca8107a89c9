"""Make two entities one, or give one another key.

No entity's key ever changes, since snapshots, approvals and seals cover it. The entity that goes keeps its
row, with all that is frozen or signed, and names the one that stays. Its key then stands for that one.
"""

from dataclasses import replace

from django.db import transaction

from finaudit.accounts.models import User
from finaudit.errors import Conflict, UserError
from finaudit.portfolios.access import require_role
from finaudit.portfolios.data.corrections import checked_reason
from finaudit.portfolios.data.versions import Draft, writing
from finaudit.portfolios.models import Entity, Role
from finaudit.portfolios.signals import entities_merged
from finaudit.readers.names import quoted
from finaudit.trail.services import record

MAX_KEY = 200


@transaction.atomic
def merge_entities(*, user: User, entity: Entity, into: Entity, reason: str) -> Entity:
    """Where both have a value for one period, that of `into` stands. Returns `into`."""
    if into.portfolio_id != entity.portfolio_id or into.pk == entity.pk:
        raise UserError("Choose another entity of this portfolio.")
    require_role(user, entity.portfolio, Role.MANAGER)
    with writing(entity.portfolio) as draft:
        _check_published(draft, entity, into)
        return _merge(
            draft, user, entity, into, f"Merged {quoted(entity.key)} into {quoted(into.key)}", reason
        )


@transaction.atomic
def change_key(*, user: User, entity: Entity, key: str, reason: str) -> Entity:
    """Returns the entity under its new key, which has a new id."""
    portfolio, key = entity.portfolio, key.strip()
    require_role(user, portfolio, Role.MANAGER)
    if not 0 < len(key) <= MAX_KEY or not key.isprintable():
        raise UserError(f"A key has from 1 to {MAX_KEY} characters, on one line.")
    with writing(portfolio) as draft:
        _check_published(draft, entity)
        if portfolio.entities.published(portfolio.version).filter(key=key).exists():
            raise Conflict(f"The key {quoted(key)} is in use. If that is the same entity, merge the two.")
        into = portfolio.entities.filter(key=key).first() or Entity(portfolio=portfolio, key=key)
        if into.merged_into_id not in (None, entity.pk):
            raise Conflict(f"{quoted(key)} is an earlier key of {into.merged_into}.")
        into.name, into.exclusion, into.added_in, into.merged_into = (
            entity.name,
            entity.exclusion,
            draft.number,
            None,
        )
        into.save()
        draft.entities_gained += 1
        return _merge(
            draft, user, entity, into, f"Changed the key {quoted(entity.key)} to {quoted(key)}", reason
        )


def _check_published(draft: Draft, *entities: Entity) -> None:
    portfolio = draft.portfolio
    if portfolio.schema.filed:
        raise UserError("This portfolio holds filings, which are keyed by the filer's own number.")
    for entity in entities:
        if not portfolio.entities.published(portfolio.version).contains(entity):
            raise Conflict(f"{entity} is no longer in the portfolio. Reload the page.")
        entity.refresh_from_db(fields=["name", "exclusion"])


def _merge(draft: Draft, user: User, entity: Entity, into: Entity, summary: str, reason: str) -> Entity:
    portfolio, reason = draft.portfolio, checked_reason(reason)
    overruled = _move_figures(draft, entity, into)
    outcomes = {each.period_end: each.outcome for each in entity.case_outcomes.order_by("pk")}
    for end in outcomes.keys() - set(into.case_outcomes.values_list("period_end", flat=True)):
        into.case_outcomes.create(
            portfolio=portfolio, period_end=end, outcome=outcomes[end], added_in=draft.number
        )
    entity.notes.update(entity=into)
    draft.remove_entities([entity.pk])
    Entity.objects.filter(pk=entity.pk).update(merged_into=into)
    entity.merged.update(merged_into=into)
    entities_merged.send(Entity, entity=entity, into=into, user=user, version=draft.number)
    excluded = set(portfolio.schema.excluded) - {entity.pk} | ({into.pk} if into.exclusion else set())
    schema = replace(portfolio.schema, excluded=tuple(sorted(excluded)))
    # A model knows by their key the rows that it learnt from. Under another it would grade its own homework.
    relearn = draft.outcomes_changed or bool(schema.case_outcomes and outcomes)
    version = draft.publish(user=user, schema=schema, summary=f"{summary}: {reason}", retrain=relearn)
    record(
        user=user,
        action="entity.merged",
        summary=summary,
        portfolio=portfolio,
        subject=into,
        before={"entity": entity.pk, "key": entity.key},
        after={
            "entity": into.pk,
            "key": into.key,
            "reason": reason,
            "version": version,
            "overruled": overruled,
        },
    )
    into.refresh_from_db()
    return into


def _move_figures(draft: Draft, entity: Entity, into: Entity) -> int:
    """Returns how many of the entity's values gave way to different ones."""
    import numpy as np

    from finaudit.portfolios.data.rows import ObservationRows, differs, is_blank
    from finaudit.portfolios.imports.merging import after_change, stored_rows

    schema = draft.portfolio.schema
    going, staying = (stored_rows(draft.portfolio, [each.pk], schema) for each in (entity, into))
    moved = replace(going, entity_ids=np.full(len(going), into.pk))
    years = (moved.months == 12)[:, None] & (staying.months == 12)
    apart = np.abs((moved.ends[:, None] - staying.ends).astype(float))
    clash = (years & (apart > 0) & (apart < 350)) | ((apart == 0) & (moved.months[:, None] != staying.months))
    for own, other in np.argwhere(clash & bool(schema.period_name))[:1]:
        raise UserError(
            f"The period of {entity} that ends on {moved.ends[own]} overlaps that of {into} to "
            f"{staying.ends[other]}, so the merger would count those months twice."
        )
    at = staying.find(moved)
    kept, filled, theirs = staying.take(at[at >= 0]), staying.take(at[at >= 0]), moved.take(at >= 0)
    overruled = 0
    for values, others in ((filled.numbers, theirs.numbers), (filled.texts, theirs.texts)):
        np.copyto(values, others, where=is_blank(values))
        overruled += int((differs(values, others) & ~is_blank(others)).sum())
    new = ObservationRows.joined([filled, moved.take(at < 0)])
    draft.stage(old=ObservationRows.joined([going, kept]), new=new)
    draft.rename(after_change(staying, new), schema, {into.pk: into.name})
    return overruled
