"""Bringing the data up to this release, after a backup."""

import logging
import shutil
from pathlib import Path

from django.conf import settings
from django.core.management import call_command
from django.utils import timezone

from finaudit.cases.services.signing import extend_fingerprints
from finaudit.cases.services.staffing import mend_all_plans
from finaudit.errors import UserError
from finaudit.operations import hosts, schema
from finaudit.operations.backups.writing import write_backup
from finaudit.outages import outage
from finaudit.trail.services import head

logger = logging.getLogger(__name__)


def upgrade() -> None:
    if schema.needs_migration():
        apply_migrations(_back_up() if hosts.has_users() else None)
    else:
        extend_fingerprints()  # in case the last upgrade was cut off just before it


def apply_migrations(backup: Path | None) -> None:
    """`backup` holds the data as it was, and is named if a migration fails."""
    try:
        call_command("migrate", verbosity=0, interactive=False)
        extend_fingerprints()
        mend_all_plans()
    except Exception as error:
        logger.exception("A migration failed.")
        cause = outage(error) or "The log says where it failed."
        way_back = f" To go back, restore {backup} with the earlier release." if backup else ""
        raise UserError(f"The data could not be upgraded. {cause}{way_back}") from error


def _back_up() -> Path:
    """One backup for each state of the data, however often a supervisor restarts an upgrade that fails.

    The trail's head stands for that state, since every change is an event and no migration is.
    """
    folder, state = settings.HOME / "backups", head().hash[:12]
    folder.mkdir(exist_ok=True)
    if earlier := next(folder.glob(f"before-upgrade-*-{state}.zip"), None):
        return earlier
    for draft in folder.glob(".before-upgrade-*"):  # of a process that was killed while it wrote
        shutil.rmtree(draft)
    path = folder / f"before-upgrade-{timezone.now():%Y%m%d-%H%M%S}-{state}.zip"
    print(f"Backing up to {path} before upgrading the data.", flush=True)
    write_backup(path)
    return path
