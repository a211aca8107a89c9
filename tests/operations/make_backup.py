"""Write this release's backup for the tests: `python -m tests.operations.make_backup`.

It holds the demo, on few companies, and every other kind of row and file. Once a release is out its backup
stays as it is, and every later one must open it.
"""

import os
import sys
from pathlib import Path
from tempfile import TemporaryDirectory

from finaudit import __version__
from finaudit.serving.startup import start_up

FOLDER = Path(__file__).with_name("backups")
KEY = "the key of a generated backup, which protects nothing and is no secret"


def unused():
    """FinAudit's tables without a row, and its columns of files without a file."""
    from django.apps import apps
    from django.db.models import FileField

    from finaudit.operations.backups.writing import PASSING_TABLES, UNKEPT_FILES

    for model in apps.get_models(include_auto_created=True):
        table, rows = model._meta.db_table, model._base_manager
        if model._meta.app_config.name.startswith("finaudit.") and table not in PASSING_TABLES:
            if not rows.exists():
                yield table
            for field in model._meta.fields:
                kept = isinstance(field, FileField) and (table, field.name) not in UNKEPT_FILES
                if kept and not rows.exclude(**{field.name: ""}).exists():
                    yield f"{table}.{field.name}"


def main():
    if (path := FOLDER / f"{__version__}.zip").exists():
        sys.exit(f"{path} exists already, and the backup of a release never changes.")
    for name in ("DATABASE_URL", "REDIS_URL", "S3_BUCKET"):
        os.environ.pop(name, None)
    with TemporaryDirectory() as home:
        os.environ |= {"FINAUDIT_HOME": home, "FINAUDIT_SECRET_KEY": KEY}
        start_up()
        from finaudit.operations.backups.writing import write_backup
        from tests.operations import rare_rows

        rare_rows.fill()
        if missing := list(unused()):
            sys.exit(f"Nothing is stored in {', '.join(missing)}. Add it in rare_rows.py.")
        manifest, _ = write_backup(Path(home, "backup.zip"))
        path.write_bytes(Path(home, "backup.zip").read_bytes())
        print(f"Wrote {manifest} to {path}.")


if __name__ == "__main__":
    main()
