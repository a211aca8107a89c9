"""All hosts of a database need its secret key and its files. One that lacks either must not start."""

import os
from uuid import uuid4

from django.conf import settings
from django.core.files.base import ContentFile
from django.core.files.storage import default_storage
from django.db import connection
from django.db.models import Model
from django.utils.crypto import salted_hmac

from finaudit.accounts.models import User
from finaudit.errors import UserError
from finaudit.home import KEY_FILE
from finaudit.operations.models import Installation

_MARKER = b"FinAudit looks for this file at each start, to tell that these are its files.\n"
_IF_LOST = "start once with FINAUDIT_ADOPT=1."


def note() -> None:
    """The first host notes its key and leaves a file."""
    if _adopting() or not Installation.objects.exists():
        marker = default_storage.save(f"installation/{uuid4().hex}", ContentFile(_MARKER))
        Installation.objects.update_or_create(defaults={"key_check": _key_check(), "marker": marker})


def check() -> None:
    """Later ones are held to both. The database may not have been migrated yet."""
    if _adopting() or not _has_rows(Installation):
        return
    if not Installation.objects.filter(key_check=_key_check()).exists():
        raise UserError(
            "This database was set up with another secret key. Give every host the same "
            f"FINAUDIT_SECRET_KEY, or put the file {KEY_FILE} back in {settings.HOME}: each backup holds it. "
            f"If that key is lost, {_IF_LOST}"
        )
    if not files_in_reach():
        raise UserError(
            f"This database's files are not in {settings.FILES_PLACE}. Give every host the same S3_BUCKET, "
            f"or share the folder. If the files are lost, {_IF_LOST}"
        )


def files_in_reach() -> bool:
    return all(map(default_storage.exists, Installation.objects.values_list("marker", flat=True)))


def has_users() -> bool:
    """An installation without any is empty, since all data needs a user."""
    return _has_rows(User)


def _has_rows(model: type[Model]) -> bool:
    return model._meta.db_table in connection.introspection.table_names() and model._base_manager.exists()


def _key_check() -> str:
    return salted_hmac("installation", "", algorithm="sha256").hexdigest()


def _adopting() -> bool:
    return os.environ.get("FINAUDIT_ADOPT") == "1"
