"""Import many inline XBRL reports of usual length, and show that time grows no faster than their number.

Each is NVIDIA's 10-K under another CIK, with one of the 237 real discussions added. A ZIP holds 2,500, since
an archive may unpack to 6 GB. The time covers upload, preview, import and the comparison of the reports.
"""

import argparse
import gzip
import html
import os
import sys
import tempfile
import zipfile
from pathlib import Path

from benchmarks.harness import measure, print_table, shared_data

_IN_A_ZIP = 2500


def write_archives(folder: Path, count: int) -> list[Path]:
    import pandas as pd

    source = shared_data() / "reports"
    filed = gzip.decompress((source / "nvda_10k.html.gz").read_bytes())
    texts = pd.read_parquet(source / "discussions.parquet")["text"].tolist()
    at = filed.rindex(b"<div", 0, filed.rindex(b"Critical Accounting Estimates</span>"))
    paths = [folder / f"{start}.zip" for start in range(0, count, _IN_A_ZIP)]
    for path in paths:
        with zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as archive:
            for number in range(int(path.stem), min(count, int(path.stem) + _IN_A_ZIP)):
                added = f"<p>{html.escape(' '.join(texts[number % len(texts)].split()))}</p>"
                own = filed[:at] + added.encode("ascii", "xmlcharrefreplace") + filed[at:]
                archive.writestr(f"{number}.htm", own.replace(b"0001045810", b"%010d" % (number + 1)))
    return paths


def import_all(paths: list[Path]) -> None:
    import django

    os.environ["DJANGO_SETTINGS_MODULE"] = "finaudit.settings"
    django.setup()
    from django.core.files import File
    from django.core.management import call_command

    from finaudit.accounts.models import User
    from finaudit.jobs.runner import claim, run
    from finaudit.portfolios.imports.uploads import confirm_import, upload_file
    from finaudit.portfolios.services import create_portfolio
    from finaudit.reports.models import Standing

    def work() -> None:
        while job := claim():
            if job.kind.startswith(("portfolios.", "reports.")):
                run(job, in_worker=False)

    call_command("migrate", verbosity=0)
    user = User.objects.create_user("benchmark@example.com")
    portfolio = create_portfolio(user=user, name="Benchmark")
    for path in paths:
        with path.open("rb") as file:
            upload = upload_file(user=user, portfolio=portfolio, file=File(file, path.name))
        work()
        confirm_import(user=user, upload=portfolio.imports.get(pk=upload.pk), reviewed=None)
        work()
    print(Standing.objects.filter(comparison__is_current=True).count())


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--reports", type=int, nargs="+", default=[1000, 5000])
    parser.add_argument("--archives", type=Path, nargs="+", help=argparse.SUPPRESS)
    args = parser.parse_args()
    if args.archives:
        return import_all(args.archives)
    os.environ.pop("DATABASE_URL", None)
    rows = []
    for count in args.reports:
        with tempfile.TemporaryDirectory() as folder:
            os.environ["FINAUDIT_HOME"] = str(Path(folder, "home"))
            archives = write_archives(Path(folder), count)
            cost = measure(sys.executable, "-m", "benchmarks.report_imports", "--archives", *archives)
        stored = int(cost.output)
        rows.append(
            [
                f"{stored:,}",
                f"{cost.cpu_seconds:.0f}",
                f"{cost.cpu_seconds / stored:.3f}",
                f"{cost.megabytes:,.0f}",
            ]
        )
    print_table(["Reports stored", "CPU seconds", "For each report", "Peak MB (target: 4,096)"], rows)


if __name__ == "__main__":
    main()
