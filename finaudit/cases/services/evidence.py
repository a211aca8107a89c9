"""Attaching, linking and withdrawing evidence files."""

import re
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from django.core.files import File
from django.core.files.base import ContentFile
from django.db import transaction

from finaudit import storage
from finaudit.accounts.models import User
from finaudit.cases.guard import lock_case
from finaudit.cases.models import Activity, Case, Evidence, Procedure
from finaudit.cases.services.changes import checked
from finaudit.cases.services.preparing import log_work
from finaudit.errors import Conflict, UserError

LARGEST_MB = 200
# Control characters, and the overrides of writing direction that make "fdp.exe" read as "exe.pdf".
_UNSEEN = re.compile(r"[\x00-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069]")


def attach_evidence(
    *,
    user: User,
    case: Case,
    name: str,
    content: File | bytes,
    description: str = "",
    procedure: Procedure | None = None,
) -> Evidence:
    """Add an uploaded or a generated file to a case. Like any change, it voids a submission."""
    file = ContentFile(content, name) if isinstance(content, bytes) else File(content, name)
    with stored(file) as evidence, transaction.atomic():
        assert evidence is not None
        case = lock_case(user=user, case=case)
        if same := case.evidence.filter(sha256=evidence.sha256, withdrawn_because="").first():
            raise Conflict(f"This file is already attached to the case, as {same.name}.")
        evidence.case, evidence.added_by = case, user
        evidence.description = checked(Evidence, "description", description)
        evidence.procedure = _of_case(case, procedure)
        evidence.save()
        log_work(
            case,
            user,
            Activity.Kind.EVIDENCE_ADDED,
            evidence.name,
            after=describe(evidence) | {"procedure": evidence.procedure_id},
        )
    return evidence


@transaction.atomic
def link_evidence(*, user: User, evidence: Evidence, procedure: Procedure | None) -> Evidence:
    """Say which procedure the file supports, if any."""
    case = lock_case(user=user, case=evidence.case)
    evidence = case.evidence.get(pk=evidence.pk)
    before = {"procedure": evidence.procedure_id}
    evidence.procedure = _of_case(case, procedure)
    if evidence.procedure_id != before["procedure"]:
        evidence.save(update_fields=["procedure"])
        text = f"{evidence.name}: {evidence.procedure or 'no procedure'}"
        after = {"name": evidence.name, "procedure": evidence.procedure_id}
        log_work(case, user, Activity.Kind.EVIDENCE_LINKED, text, before=before, after=after)
    return evidence


def _of_case(case: Case, procedure: Procedure | None) -> Procedure | None:
    if procedure and not case.procedures.contains(procedure):
        raise UserError("This case has no such procedure.")
    return procedure


@transaction.atomic
def withdraw_evidence(*, user: User, evidence: Evidence, reason: str) -> Evidence:
    """The case no longer relies on the file. It stays on record, with the reason."""
    case = lock_case(user=user, case=evidence.case)
    evidence = case.evidence.get(pk=evidence.pk)
    if evidence.withdrawn_because:
        raise Conflict(f"{evidence.name} is already withdrawn.")
    evidence.withdrawn_because = checked(Evidence, "withdrawn_because", reason, required=True)
    evidence.save(update_fields=["withdrawn_because"])
    text = f"{evidence.name}: {evidence.withdrawn_because}"
    after = {"name": evidence.name, "withdrawn_because": evidence.withdrawn_because}
    log_work(case, user, Activity.Kind.EVIDENCE_WITHDRAWN, text, after=after)
    return evidence


@contextmanager
def stored(file: File | None) -> Iterator[Evidence | None]:
    """The unsaved row of a file that is kept unless the block fails."""
    if file is None:
        yield None
        return
    name = _UNSEEN.sub("", re.split(r"[/\\]", file.name or "")[-1])
    evidence = Evidence(name=checked(Evidence, "name", name), size=file.size)
    if not evidence.size:
        raise UserError(f"{name} is empty.")
    if evidence.size > LARGEST_MB * 2**20:
        raise UserError(f"{name} is larger than {LARGEST_MB} MB, the limit for one evidence file.")
    with storage.stored(file, "evidence") as kept:
        evidence.file, evidence.sha256 = kept.key, kept.sha256
        yield evidence


def describe(evidence: Evidence) -> dict[str, Any]:
    """What the trail keeps of a file, and what `finaudit verify` later holds it to."""
    return {"evidence": evidence.pk, "name": evidence.name, "size": evidence.size, "sha256": evidence.sha256}
