"""`finaudit restore`: fill an empty installation from a backup, on either database."""

import argparse
from pathlib import Path

from finaudit.serving.startup import set_up_django


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("file", type=Path, metavar="FILE", help="what `finaudit backup` wrote")


def run(args: argparse.Namespace) -> None:
    set_up_django(stores_files=True)
    from finaudit.operations.backups.restoring import restore_backup
    from finaudit.operations.upgrading import apply_migrations

    manifest = restore_backup(args.file)
    apply_migrations(args.file)
    print(f"Restored {manifest}. Check them with `finaudit verify`.")
