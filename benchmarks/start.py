"""`finaudit demo` from an empty folder: what its first page costs, and then the whole demo.

CPU seconds are those of the command and all its processes. Run it with `python -m benchmarks.start`.
"""

import os
import re
import sqlite3
import subprocess
import tempfile
import time
from contextlib import closing, suppress
from pathlib import Path

import psutil
import requests

from benchmarks.harness import FINAUDIT, ROOT, print_table


def cpu_seconds(process: psutil.Process) -> float:
    total = 0.0
    for member in [process, *process.children(recursive=True)]:
        with suppress(psutil.NoSuchProcess):
            total += sum(member.cpu_times()[:4])  # its own, and those of its children that have ended
    return total


def home_page(printed: str) -> str:
    """Sign in as the printed auditor."""
    (url,) = re.findall(r"running at (\S+)", printed)
    ((email, password),) = re.findall(r"Auditor: (\S+)\s+password: (\S+)", printed)
    browser, login = requests.Session(), f"{url}accounts/login/"
    browser.trust_env = False
    form = {
        "login": email,
        "password": password,
        "csrfmiddlewaretoken": browser.get(login).cookies["csrftoken"],
    }
    return browser.post(login, form).text


def count_jobs(home: str, condition: str) -> int:
    with closing(sqlite3.connect(Path(home, "finaudit.sqlite3"))) as database:
        return database.execute(f"SELECT count(*) FROM jobs_job WHERE {condition}").fetchone()[0]


def main() -> None:
    with tempfile.TemporaryDirectory() as home:
        own = {name: os.environ[name] for name in ("PATH", "HOME") if name in os.environ}
        command, began, rows = [*FINAUDIT, "demo", "--port", "0", "--no-browser"], time.monotonic(), []
        demo = psutil.Popen(
            command, cwd=ROOT, env=own | {"FINAUDIT_HOME": home}, stdout=subprocess.PIPE, text=True
        )

        def note(reached: str) -> None:
            rows.append([reached, f"{time.monotonic() - began:.1f}", f"{cpu_seconds(demo):.1f}"])

        try:
            printed = ""
            while "Ctrl-C" not in printed and (line := demo.stdout.readline()):
                printed += line
            note("The address is printed")
            assert "Highest risks" in home_page(printed)
            note("Signed in, with a ranking on the page")
            while count_jobs(
                home, "state = 'running' OR state = 'queued' AND run_after < datetime('now', '+5 seconds')"
            ):
                time.sleep(0.2)
            note("The whole demo")
            assert not count_jobs(home, "state = 'failed'")
        finally:
            demo.terminate()
            demo.wait()
    print_table(["Reached", "Seconds", "CPU seconds"], rows)


if __name__ == "__main__":
    main()
