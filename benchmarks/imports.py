"""Import us_bankruptcy.csv into SQLite, beside django-import-export in bulk mode.

Each side is timed from the file on disk to the committed rows, in a fresh process with a fresh database,
after a few rows have loaded its code as in a running server.
FinAudit's time includes the upload, the preview, the checks of the statements and the trail.
"""

import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from benchmarks.harness import ROOT, measure, print_table, shared_data

PEER = "django-import-export"
WARM_UP_LINES = 50


def import_with_finaudit(path: Path) -> None:
    import django

    os.environ["DJANGO_SETTINGS_MODULE"] = "finaudit.settings"
    django.setup()
    from django.core.files.base import ContentFile
    from django.core.management import call_command

    from finaudit.accounts.models import User
    from finaudit.jobs.kinds import Queue
    from finaudit.jobs.runner import claim, run
    from finaudit.portfolios.imports.uploads import confirm_import, upload_file
    from finaudit.portfolios.services import create_portfolio

    def work(job_id: int | None) -> None:
        while (claimed := claim(Queue.SHORT)) and claimed.pk != job_id:
            pass  # What the warm-up set off is no part of the import.
        assert claimed
        run(claimed, in_worker=False)

    call_command("migrate", verbosity=0)
    user = User.objects.create_user("benchmark@example.com")
    for lines in (WARM_UP_LINES, None):
        portfolio = create_portfolio(user=user, name="Benchmark")
        start = time.perf_counter()
        file = ContentFile(b"".join(path.read_bytes().splitlines(True)[:lines]), path.name)
        upload = upload_file(user=user, portfolio=portfolio, file=file)
        work(upload.job_id)
        work(confirm_import(user=user, upload=upload).pk)
    print(time.perf_counter() - start, portfolio.observations.published().count())


def peer_python() -> Path:
    """The peer has an environment of its own, and is never a dependency."""
    folder = Path.home() / ".cache" / "finaudit" / "import-export-peer"
    python = folder / "bin" / "python"
    if not python.exists():
        subprocess.run([sys.executable, "-m", "venv", folder], check=True)
    subprocess.run([python, "-m", "pip", "install", "-q", "django>=5.2,<5.3", PEER], check=True)
    return python


def main() -> None:
    path = shared_data() / "tasks" / "us_bankruptcy.csv"
    os.environ.pop("DATABASE_URL", None)
    commands = {
        f"{PEER}, bulk mode": (peer_python(), ROOT / "benchmarks" / "import_export_peer.py"),
        "FinAudit": (sys.executable, "-m", "benchmarks.imports"),
    }
    results = {}
    for name, command in commands.items():
        with tempfile.TemporaryDirectory() as folder:
            os.environ["FINAUDIT_HOME"] = folder
            results[name] = tuple(map(float, measure(*command, path).output.split()))
    peer_seconds = next(iter(results.values()))[0]
    print_table(
        ["Importer", "Rows stored", "Seconds", "Rows a second", "Speed against the peer"],
        [
            [
                name,
                f"{rows:,.0f}",
                f"{seconds:.2f}",
                f"{rows / seconds:,.0f}",
                f"{peer_seconds / seconds:.1f}×",
            ]
            for name, (seconds, rows) in results.items()
        ],
    )


if __name__ == "__main__":
    import_with_finaudit(Path(sys.argv[1])) if sys.argv[1:] else main()
