"""Keeping a trial balance with its accounts' items, and importing a kept one."""

from collections.abc import Mapping

from django.db import transaction
from django.db.models import ProtectedError

from finaudit.accounts.models import User
from finaudit.errors import Conflict, UserError
from finaudit.portfolios.access import require_role
from finaudit.portfolios.data.corrections import checked_reason
from finaudit.portfolios.imports import uploads
from finaudit.portfolios.models import Import, Role
from finaudit.readers.names import fold, listed
from finaudit.readers.questions import Answers
from finaudit.trail.services import record
from finaudit.trial_balances.models import SavedMapping, TrialBalance

KIND, UNBALANCED = "trial_balance", "unbalanced"


def previewed(upload: Import) -> TrialBalance:
    """As the import's preview shows it, with the items that the user chose. Nothing is stored."""
    same = {name: getattr(upload, name) for name in ("portfolio", "author", "name", "sha256")}
    trial = TrialBalance(
        pk=upload.about.get("trial"),
        entity_key=upload.about["entity_key"],
        **same | upload.preview["trial"]["fields"],
    )
    trial.remap(upload.about.get("items", {}))
    return trial


def lock_mapping(trial: TrialBalance) -> SavedMapping:
    """Every change to a company's trial balances begins with this."""
    locked = SavedMapping.objects.select_for_update()
    return locked.get_or_create(portfolio=trial.portfolio, entity_key=trial.entity_key)[0]


@transaction.atomic
def receive(*, user: User, trial: TrialBalance) -> None:
    """Store a new one. Its mapping is not saved for later ones until it is mapped or imported."""
    require_role(user, trial.portfolio, Role.AUDITOR)
    trial.save()
    counts = {"accounts": len(trial.accounts), "periods": len(trial.period_ends)}
    after = {"name": trial.name, "sha256": trial.sha256, **counts}
    record(user=user, action="trial_balance.received", portfolio=trial.portfolio, subject=trial, after=after)


@transaction.atomic
def keep(*, user: User, trial: TrialBalance, upload: Import | None = None) -> None:
    """Store its items, and save them for the company's later trial balances.

    Those of an imported one change only with the import that gives the company its new statements.
    """
    require_role(user, trial.portfolio, Role.AUDITOR)
    saved = lock_mapping(trial)
    if trial.pk is None:
        receive(user=user, trial=trial)
    stored = TrialBalance.objects.get(pk=trial.pk)
    if stored.is_imported and upload is None:
        raise Conflict("This trial balance is imported, so its mapping changes only with a new import.")
    before, now = ({account.label: account.item for account in each.accounts} for each in (stored, trial))
    stored.accounts_json, stored.upload = trial.accounts_json, upload or stored.upload
    stored.save()
    saved.items |= {fold(label): item for label, item in now.items() if item}
    saved.year_end = trial.year_end
    saved.save()
    if changed := {label: item for label, item in now.items() if item != before[label]}:
        record(
            user=user,
            action="trial_balance.mapped",
            portfolio=trial.portfolio,
            subject=trial,
            before={label: before[label] for label in changed},
            after=changed,
        )


def draft_import(
    *, user: User, trial: TrialBalance, items: Mapping[str, str] | None = None, preview: bool = True
) -> Import:
    """A new import of a stored one, as for another mapping."""
    about = {"entity_key": trial.entity_key, "trial": trial.pk, "items": dict(items or {})}
    same = {name: getattr(trial, name) for name in ("portfolio", "name", "sha256")}
    upload = Import(kind=KIND, author=user, about=about, **same)
    uploads.start_import(user, upload, None, preview)
    return upload


def import_trial_balance(
    *,
    user: User,
    trial: TrialBalance,
    mapping: Mapping[str, str],
    allow_unbalanced: bool = False,
    answers: Answers | None = None,
) -> TrialBalance:
    """Queue an import of a stored one, with no preview. Returns it as it will then be."""
    if unknown := sorted(mapping.keys() - {account.label for account in trial.accounts}):
        raise UserError(f"The trial balance has no account {listed(unknown)}.")
    if trial.upload and trial.upload.state == Import.State.RUNNING:
        raise Conflict("This trial balance is being imported already.")
    trial.remap(mapping)
    if not trial.is_imported:
        keep(user=user, trial=trial)
    if trial.unmapped:
        raise UserError(unmapped_refusal(trial))
    if trial.unbalanced and not allow_unbalanced:
        raise UserError(f"The trial balance does not balance. {trial.unbalanced[0]}")
    with transaction.atomic():
        upload = draft_import(user=user, trial=trial, items=mapping, preview=False)
        return confirm(user=user, trial=trial, upload=upload, answers=answers)


@transaction.atomic
def confirm(
    *, user: User, trial: TrialBalance, upload: Import, answers: Answers | None = None
) -> TrialBalance:
    """Apply the import of a stored one unseen."""
    choices = {"answers": {**(answers or {}), **({UNBALANCED: ["import"]} if trial.unbalanced else {})}}
    about = upload.about | {"trial": trial.pk}
    uploads.confirm_import(user=user, upload=upload, reviewed=None, choices=choices, about=about)
    if not trial.is_imported:
        TrialBalance.objects.filter(pk=trial.pk).update(upload=upload)
    trial.upload = upload
    return trial


@transaction.atomic
def withdraw(*, user: User, trial: TrialBalance, reason: str) -> None:
    """Remove one whose statements the company does not hold. Its saved mapping goes with its last one."""
    portfolio, reason = trial.portfolio, checked_reason(reason)
    require_role(user, portfolio, Role.AUDITOR)
    saved = lock_mapping(trial)
    imports = portfolio.imports.filter(kind=KIND, about__trial=trial.pk).select_for_update(no_key=True)
    for upload in imports:
        if upload.state in (Import.State.APPLIED, Import.State.RUNNING):
            raise Conflict("The company holds the statements of this trial balance. Undo its import first.")
    after = {"name": trial.name, "sha256": trial.sha256, "reason": reason}
    try:
        if not portfolio.trial_balances.filter(pk=trial.pk).delete()[0]:
            raise Conflict("This trial balance is withdrawn already.")
    except ProtectedError:
        raise Conflict("An audit has taken its balances from this trial balance, so it stays.") from None
    for upload in imports:
        if upload.state in Import.OPEN:
            uploads.forget(upload)
    if not portfolio.trial_balances.filter(entity_key=trial.entity_key).exists():
        saved.delete()
    record(user=user, action="trial_balance.withdrawn", portfolio=portfolio, subject=trial, after=after)


def unmapped_refusal(trial: TrialBalance) -> str:
    return f"Choose a statement item for every balance. These have none: {listed(trial.unmapped)}."
