"""Part of `benchmarks.ledger`: a generated journal through the app's job, and then its pages."""

import os
import resource
import sys
import time
from pathlib import Path

from benchmarks.harness import print_table

PAGES = (
    "entries/",
    "entries/?page=99999999",
    "entries/?test=round&mark=none",
    "entries/?find=vendor+12",
    "entries/2/",
    "lines/",
    "lines/?page=99999999",
    "lines/?sort=-amount",
    "lines/?account=4*&side=credits",
    "lines/?party=Vendor+907",
    "lines/?poster=stores&source=stock",
    "lines/?date_from=2025-12-01&amount_from=10000",
    "lines/?digits=50",
    "lines/?find=zzyzx",
    "lines/?find=goods",
    *(
        f"lines/?group={by}"
        for by in ("account", "party", "poster", "source", "month", "amount", "description")
    ),
)


def main(path: Path) -> None:
    os.environ |= {"FINAUDIT_HOME": f"{path}.home", "DJANGO_SETTINGS_MODULE": "finaudit.settings"}
    for name in ("DATABASE_URL", "S3_BUCKET", "REDIS_URL"):
        os.environ.pop(name, None)
    import django

    django.setup()
    from django.core.files import File
    from django.core.management import call_command
    from django.test import Client

    from finaudit.accounts.models import User
    from finaudit.jobs.runner import run_pending
    from finaudit.ledger.services import ledgers
    from finaudit.portfolios.services import create_portfolio

    call_command("migrate", verbosity=0)
    user = User.objects.create_superuser("timer@example.com", None, name="Generated")
    engagement = create_portfolio(user=user, name="Generated").engagements.get()
    with path.open("rb") as file:
        upload = ledgers.upload_ledger(
            user=user, engagement=engagement, entity_key="A", file=File(file), preview=False
        )
    ledger = ledgers.keep_ledger(user=user, upload=upload)
    ledgers.run_tests(user=user, ledger=ledger, upload=upload)
    start = time.perf_counter()
    assert {job.error for job in run_pending()} == {""}
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / (2**20 if sys.platform == "darwin" else 2**10)
    print(f"The job reads, tests and stores it in {time.perf_counter() - start:.1f} s and {peak:,.0f} MB.\n")
    client = Client(headers={"host": "localhost"})
    client.force_login(user)

    def timed(page: str) -> tuple[float, float]:
        wall, cpu = time.perf_counter(), time.process_time()
        assert client.get(ledger.get_absolute_url() + page).status_code == 200, page
        return time.perf_counter() - wall, time.process_time() - cpu

    best = {page: min(timed(page) for _ in range(2)) for page in PAGES}
    print_table(
        ["Page", "Seconds", "CPU seconds"], [(page, *(f"{s:.2f}" for s in best[page])) for page in PAGES]
    )


if __name__ == "__main__":
    main(Path(sys.argv[1]))
