"""Small changes to a portfolio's data. Each is one transaction and one new version."""

from dataclasses import replace
from datetime import date
from typing import TYPE_CHECKING

from django.db import transaction

from finaudit.accounts.models import User
from finaudit.errors import Conflict, UserError
from finaudit.portfolios.access import require_role
from finaudit.portfolios.data.schema import ColumnKind
from finaudit.portfolios.data.versions import Busy, writing
from finaudit.portfolios.models import Entity, Portfolio, Role
from finaudit.readers.names import quoted
from finaudit.trail.services import record

if TYPE_CHECKING:
    from finaudit.portfolios.data.rows import Cell

MAX_REASON = 1000
CORRECTED = "Corrected: "  # How the summary of a correction's version begins.


@transaction.atomic
def correct_value(
    *, user: User, entity: Entity, period_end: date | None, column: str, value: str, seen: str, reason: str
) -> None:
    """Correct one figure, category, outcome or loss; a blank `value` clears it.

    `seen` is the value that the user was looking at. If someone has changed it since, nothing is stored.
    """
    import numpy as np

    from finaudit.portfolios.data.rows import cells_of
    from finaudit.portfolios.imports.merging import after_change, stored_rows

    portfolio, reason = entity.portfolio, checked_reason(reason)
    require_role(user, portfolio, Role.AUDITOR)
    with writing(portfolio) as draft:
        schema = portfolio.schema
        stored = stored_rows(portfolio, [entity.pk], schema)
        at = np.flatnonzero([end == period_end for end in stored.ends.tolist()])
        cell = next((cell for cell in cells_of(schema) if cell.name == column), None)
        if cell is None or not len(at):
            raise UserError(f"{entity} has no {quoted(column)} for that period.")
        old, new = stored.take(at), stored.take(at)
        before = cell.show(cell.of(old)[0])
        # A program reads a percentage as a fraction.
        if seen != before and not (cell.is_percentage and seen == f"{cell.of(old)[0]:,.15g}"):
            raise Conflict(
                f"Someone changed this to {before or 'blank'} while you were editing. "
                "Check it, and save again if your value still applies."
            )
        cell.of(new)[0] = _parsed(cell, value.strip(), cell.of(old)[0])
        if cell.show(cell.of(new)[0]) == before:
            raise UserError("That is the value which is stored already.")
        draft.stage(old=old, new=new)
        if cell.column and cell.column.kind == ColumnKind.NAME:
            entity.refresh_from_db(fields=["name"])
            draft.rename(after_change(stored, new), schema, {entity.pk: entity.name})
        version = draft.publish(user=user, schema=schema, summary=CORRECTED + reason)
    record(
        user=user,
        action="observation.corrected",
        summary=f"Corrected {quoted(column)} of {entity} {old.labels[0]}".strip(),
        portfolio=portfolio,
        subject=entity,
        before={"value": before},
        after={"value": cell.show(cell.of(new)[0]), "reason": reason, "version": version},
    )


def _parsed(cell: "Cell", text: str, before: float) -> float | str:
    from finaudit.portfolios.data.rows import LOSS
    from finaudit.portfolios.data.typed_figures import typed_figure

    if cell.column and cell.column.is_text:
        return text.lower() if cell.column.kind == ColumnKind.EMAIL else text
    if not text:
        return float("nan")
    if cell.choices:
        if text not in cell.choices:
            raise UserError(f"The outcome must be one of: {', '.join(cell.choices)}.")
        return cell.choices.index(text)
    if cell.column and cell.column.kind == ColumnKind.DATE:
        try:
            return (date.fromisoformat(text) - date(1970, 1, 1)).days
        except ValueError:
            raise UserError("Write the date as year, month and day, such as 2024-03-31.") from None
    number = typed_figure(text, cell, before)
    if number < 0 and not cell.column and cell.index == LOSS:
        raise UserError("A loss cannot be below zero.")
    return number


@transaction.atomic
def set_exclusion(*, user: User, entity: Entity, excluded: bool, reason: str = "") -> None:
    """Leave an entity out of every analysis, or bring it back. Its figures, notes and cases stay."""
    portfolio, reason = entity.portfolio, checked_reason(reason) if excluded else ""
    require_role(user, portfolio, Role.AUDITOR)
    with writing(portfolio) as draft:
        schema = portfolio.schema
        if excluded == (entity.pk in schema.excluded):
            raise Conflict(f"{entity} is {'already' if excluded else 'not'} excluded.")
        entity.exclusion = reason
        entity.save(update_fields=["exclusion"])
        draft.outcomes_changed = (
            entity.observations.published(portfolio.version).exclude(outcome=None).exists()
        )
        summary = f"Excluded {entity} from analysis" if excluded else f"Brought {entity} back into analysis"
        schema = replace(schema, excluded=tuple(sorted(set(schema.excluded) ^ {entity.pk})))
        version = draft.publish(user=user, schema=schema, summary=summary)
    record(
        user=user,
        action="entity.excluded" if excluded else "entity.included",
        summary=summary,
        portfolio=portfolio,
        subject=entity,
        after={"reason": reason, "version": version},
    )


@transaction.atomic
def record_case_outcome(*, user: User, entity: Entity, period_end: date | None, outcome: bool | None) -> None:
    """Keep the outcome of a case; None withdraws it. Call this before the case's own trail event."""
    portfolio = Portfolio.objects.lock(entity.portfolio_id)
    require_role(user, portfolio, Role.AUDITOR)
    # It joins the next version, whoever publishes that, so a running import never holds up an approval.
    portfolio.case_outcomes.create(
        entity=entity.merged_into or entity,
        period_end=period_end,
        outcome=outcome,
        added_in=portfolio.version + 1,
    )
    if portfolio.schema.case_outcomes:
        try:
            with writing(portfolio) as draft:
                draft.publish(user=user, schema=portfolio.schema, summary="Recorded an outcome from a case")
        except Busy:
            return


@transaction.atomic
def use_case_outcomes(*, user: User, portfolio: Portfolio, use: bool) -> None:
    """Let outcomes recorded in cases join training, where no imported outcome is known."""
    require_role(user, portfolio, Role.MANAGER)
    with writing(portfolio) as draft:
        if portfolio.schema.case_outcomes == use:
            return
        summary = f"Outcomes from cases {'now' if use else 'no longer'} join training"
        draft.publish(user=user, schema=replace(portfolio.schema, case_outcomes=use), summary=summary)
    record(
        user=user,
        action="portfolio.changed",
        summary=summary,
        portfolio=portfolio,
        before={"case_outcomes": not use},
        after={"case_outcomes": use},
    )


def checked_reason(text: str) -> str:
    text = text.replace("\0", "")
    if not 0 < len(text.strip()) <= MAX_REASON:
        raise UserError(f"Give a reason, in at most {MAX_REASON:,} characters.")
    return text.strip()
