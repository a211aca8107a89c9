"""Working on a case: its plan, notes, procedures and conclusion."""

from collections.abc import Iterable
from typing import Any

from django.db import transaction
from django.utils import timezone

from finaudit.accounts.models import User
from finaudit.cases.guard import lock_case, people_of
from finaudit.cases.mentions import mentioned
from finaudit.cases.models import Activity, Case, Conclusion, Priority, Procedure, State, Tag
from finaudit.cases.services.changes import Change, assign, checked, next_version
from finaudit.cases.services.notifications import notify
from finaudit.cases.services.preparing import log_work
from finaudit.cases.services.recording import log
from finaudit.cases.services.staffing import approvers
from finaudit.errors import Conflict, UserError
from finaudit.portfolios.models import Role

Kind = Activity.Kind
PLAN = ("assignee", "reviewer", "priority", "due_date")
PROCEDURE = ("text", "assertion", "status", "result")
CONCLUSION = ("conclusion", "rationale", "amount", "account", "assertion", "corrected", "management_response")
MOST_TAGS = 20
MOST_PROCEDURES = 200


@transaction.atomic
def start_case(*, user: User, case: Case) -> Case:
    """Move an open case on, and take it if it is nobody's. The first piece of work does the same."""
    case = lock_case(user=user, case=case)
    if case.state != State.OPEN:
        raise Conflict(
            f"Only an open case can be started, and this one is {case.get_state_display().lower()}."
        )
    log_work(case, user, Kind.STARTED)
    return case


@transaction.atomic
def plan_case(
    *, user: User, case: Case, version: int, tags: Iterable[str] | None = None, **fields: Any
) -> Case:
    """Change any of `PLAN`, and the tags unless they are None. The plan is no part of what is reviewed."""
    case = lock_case(user=user, case=case)
    version = next_version(case.plan_version, version, "the plan of this case")
    change = set_plan(case, fields)
    if tags is not None:
        old, new = sorted(tag.name for tag in case.tags.all()), tag_names(tags)
        case.tags.all().delete()
        Tag.objects.bulk_create(Tag(case=case, name=name) for name in new)
        change.note("tags", old, new)
    if change:
        case.plan_version = version
        log(case, user, Kind.PLANNED, _in_words(change), before=change.before, after=change.after)
    if "assignee" in change.after:
        notify([case.assignee], user, "assigned a case to you", case.engagement, case)
    if "reviewer" in change.after:
        notify([case.reviewer], user, "named you as the reviewer of a case", case.engagement, case)
    return case


def set_plan(case: Case, fields: dict[str, Any]) -> Change:
    """Set the plan on `case`, unsaved, if the people in it can see the case and do their part."""
    change = assign(case, fields, PLAN)
    for part, role in (("assignee", Role.AUDITOR), ("reviewer", Role.MANAGER)):
        person = getattr(case, part)
        if part in change.after and person and person not in people_of(case.engagement, role):
            raise UserError(f"The {part} needs the {role.label.lower()} role and access to this engagement.")
    if "reviewer" in change.after and case.reviewer and case.reviewer not in approvers(case):
        raise UserError(f"{case.reviewer} helped to prepare this case, and so cannot be its reviewer.")
    return change


def tag_names(tags: Iterable[str]) -> list[str]:
    names = sorted({checked(Tag, "name", " ".join(tag.lower().split())) for tag in tags if tag.strip()})
    if len(names) > MOST_TAGS:
        raise UserError(f"A case can have at most {MOST_TAGS} tags.")
    return names


def _in_words(change: Change) -> str:
    values = dict(change.after)
    if "priority" in values:
        values["priority"] = Priority(values["priority"]).label
    if "tags" in values:
        values["tags"] = ", ".join(values["tags"])
    return "; ".join(
        f"{name.replace('_', ' ').capitalize()}: {new or 'none'}" for name, new in values.items()
    )


@transaction.atomic
def add_note(*, user: User, case: Case, text: str) -> Activity:
    """Notes are discussion, and void nothing. Only people who can see the case can be mentioned."""
    case = lock_case(user=user, case=case)
    text = checked(Activity, "text", text, required=True)
    note = log(case, user, Kind.NOTED, text, after={"note": text})
    notify(
        mentioned(text, people_of(case.engagement)), user, "mentioned you in a note", case.engagement, case
    )
    return note


@transaction.atomic
def add_procedure(*, user: User, case: Case, text: str, **fields: Any) -> Procedure:
    case = lock_case(user=user, case=case)
    if case.procedures.count() >= MOST_PROCEDURES:
        raise UserError(f"A case can have at most {MOST_PROCEDURES} procedures.")
    procedure = Procedure(case=case)
    change = _perform(user, procedure, {"text": checked(Procedure, "text", text), **fields})
    log_work(case, user, Kind.PROCEDURE_ADDED, procedure.text, after=change.after)
    return procedure


@transaction.atomic
def update_procedure(*, user: User, procedure: Procedure, version: int, **fields: Any) -> Procedure:
    """Change any of `PROCEDURE`. Whoever settles it, or changes it afterwards, is its performer."""
    case, procedure = _lock_procedure(user, procedure, version)
    if change := _perform(user, procedure, fields):
        text = f"{procedure.get_status_display()}: {procedure.text}"
        before, after = change.before, {"procedure": procedure.pk, **change.after}
        log_work(case, user, Kind.PROCEDURE_CHANGED, text, before=before, after=after)
    return procedure


@transaction.atomic
def remove_procedure(*, user: User, procedure: Procedure, version: int) -> None:
    case, procedure = _lock_procedure(user, procedure, version)
    before = {name: getattr(procedure, name) for name in PROCEDURE}
    before["evidence"] = list(procedure.evidence.values_list("name", flat=True))
    procedure.delete()
    log_work(case, user, Kind.PROCEDURE_REMOVED, procedure.text, before=before)


def _lock_procedure(user: User, procedure: Procedure, version: int) -> tuple[Case, Procedure]:
    case = lock_case(user=user, case=procedure.case)
    current = case.procedures.filter(pk=procedure.pk).first()
    if current is None:
        raise Conflict("Someone else has removed this procedure.")
    next_version(current.version, version, "this procedure")
    return case, current


def _perform(user: User, procedure: Procedure, fields: dict[str, Any]) -> Change:
    change = assign(procedure, fields, PROCEDURE)
    if procedure.status == Procedure.Status.NOT_APPLICABLE and not procedure.result:
        raise UserError("Say in the result why this procedure does not apply.")
    if procedure.status == Procedure.Status.DONE and not procedure.result:
        raise UserError("Say in the result what was examined and what it showed, or leave it to do.")
    if change:
        settled = procedure.status != Procedure.Status.TO_DO
        procedure.performed_by, procedure.performed_at = (user, timezone.now()) if settled else (None, None)
        procedure.version += bool(procedure.pk)
        procedure.save()
    return change


@transaction.atomic
def conclude_case(*, user: User, case: Case, version: int, **fields: Any) -> Case:
    """Change any of `CONCLUSION`. A draft may be incomplete; submitting checks that it no longer is."""
    case = lock_case(user=user, case=case)
    version = next_version(case.conclusion_version, version, "the conclusion")
    change = assign(case, fields, CONCLUSION)
    if case.conclusion == Conclusion.CLEARED and case.misstated:
        raise UserError("A cleared case has no misstatement. Remove it, or choose another conclusion.")
    if case.corrected and not case.amount:
        raise UserError("Give the amount of the misstatement that management corrected.")
    if change:
        case.conclusion_version = version
        text = case.get_conclusion_display()
        log_work(case, user, Kind.CONCLUDED, text, before=change.before, after=change.after)
    return case
