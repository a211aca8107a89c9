"""What every server process does first: set up Django, look at the database, and listen for a stop."""

import os
import signal
import threading
from pathlib import Path

from finaudit.errors import UserError
from finaudit.home import data_folder
from finaudit.operations.logs import log_uncaught_errors


def set_up_django(*, stores_files: bool = False) -> None:
    """Load the settings and reach the database, or say in a sentence what is wrong with them."""
    import django
    from django.conf import settings
    from django.core.exceptions import ImproperlyConfigured
    from django.db import DatabaseError, connection

    os.umask(0o077)
    os.environ.setdefault("DJANGO_SETTINGS_MODULE", "finaudit.settings")
    try:
        django.setup()
        log_uncaught_errors()
        if connection.vendor == "sqlite":  # even a reader writes beside the database
            _require_writable_database(Path(connection.settings_dict["NAME"]))
        if stores_files and not settings.S3_BUCKET:
            files = Path(settings.MEDIA_ROOT)
            _require_writable(files if files.exists() else files.parent)
        connection.ensure_connection()
    except OSError:
        _require_writable(data_folder())  # it has no secret key yet
        raise
    except ImproperlyConfigured as error:
        raise UserError(str(error)) from error
    except DatabaseError as error:
        raise UserError(f"The database cannot be opened: {str(error).splitlines()[0]}") from error


def _require_writable_database(path: Path) -> None:
    _require_writable(path.parent, *path.parent.glob(f"{path.name}-*"), path)


def _require_writable(*paths: Path) -> None:
    for path in paths:
        if path.exists() and not os.access(path, os.W_OK):
            raise UserError(
                f"The data folder is read-only: FinAudit cannot write to {path}. "
                "Give its user the right to write there, or choose another FINAUDIT_HOME."
            )


def open_installation(*, may_be_older: bool = False) -> None:
    """For commands that work on an existing installation and must not create one."""
    from django.conf import settings

    set_up_django()
    from finaudit.operations import hosts, schema

    _refuse_newer_data()
    where = "at DATABASE_URL" if settings.DATABASE_URL else f"in {settings.HOME}"
    if not schema.applied():
        raise UserError(
            f"The database {where} is empty. "
            "Give this command the FINAUDIT_HOME and DATABASE_URL that the installation runs with."
        )
    if schema.needs_migration() and not may_be_older:
        raise UserError(f"The database {where} is from an earlier release. Start FinAudit to upgrade it.")
    hosts.check()  # or a backup would hold the wrong key, and none of the files


def start_up() -> None:
    """Check that this host belongs to the database, and bring that up to this release."""
    from django.conf import settings
    from django.db import connection

    set_up_django(stores_files=True)
    from finaudit.operations import hosts, schema, upgrading

    if not settings.REDIS_URL:
        _require_writable_database(settings.BROKER_FILE)
    schema.take_turn()
    _refuse_newer_data()
    hosts.check()
    upgrading.upgrade()
    hosts.note()
    connection.close()


def _refuse_newer_data() -> None:
    from finaudit.operations import schema

    if migration := schema.unknown(schema.applied()):
        raise UserError(
            f"This data is from a newer release of FinAudit: it has the migration {migration}. "
            "Upgrade FinAudit, or restore the backup from before that upgrade."
        )


def stop_signal() -> threading.Event:
    """Return an event that Ctrl-C and SIGTERM set."""
    stop = threading.Event()
    for number in (signal.SIGINT, signal.SIGTERM):
        signal.signal(number, lambda *_: stop.set())
    return stop
