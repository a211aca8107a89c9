"""One round: an import and its training, beside case work, with a fault at a random moment."""

import random
import time
from collections.abc import Iterable
from contextlib import ExitStack
from dataclasses import dataclass, field
from itertools import cycle

from benchmarks.drill import promises
from benchmarks.drill.auditor import Auditor
from benchmarks.drill.faults import FAULTS, Fault, kill_workers
from benchmarks.drill.site import Site, Stuck, paused

IMPORT, TRAINING, CASE_WORK = "portfolios.import", "risk.train", "case work"
AIMS = 10


@dataclass
class Tally:
    """What one kind of fault did."""

    label: str
    moments: list[str] = field(default_factory=list)
    staged: list[float] = field(default_factory=list)
    writes: int = 0
    retried: int = 0
    failed: int = 0
    slowest: float = 0
    breaches: list[str] = field(default_factory=list)

    def note(self, breaches: Iterable[str]) -> None:
        self.breaches += [sentence for sentence in breaches if sentence not in self.breaches]


class Drill:
    def __init__(self, site: Site, companies: int, seed: int) -> None:
        self.site, self.seed = site, seed
        self.site.wait(lambda: "one-time link" in site.installation.output, "the first start")
        self.auditor = Auditor(site.url, site.installation.printed(r"(http\S+/link/\S+)"), companies, seed)
        self._import()
        self.site.wait(self.site.idle, "the first import")
        self.auditor.open_case()
        self._import()
        self.training_seconds = self._time(TRAINING)
        self.site.wait(self.site.idle, "the second import")

    def run(self, name: str, moments: int) -> Tally:
        fault, rng = FAULTS[name], random.Random(f"{self.seed} {name}")
        tally, before = Tally(fault.label), self.auditor.acknowledged
        rival = name == "twice" and self.site.production
        if rival:  # With one worker for trainings, a second delivery would only wait its turn.
            self.site.processes["rival"] = self.site.installation.start("worker", "--queue", "long")
        try:
            for _, during in zip(range(moments), cycle((IMPORT, TRAINING, CASE_WORK))):
                self._round(fault, during, rng, tally)
            tally.note(promises.wrong_figures(self.site, self.auditor))
        except Stuck as stuck:
            tally.note([str(stuck)])
        if rival:
            self.site.kill("rival")
        tally.note(promises.broken_chain(self.site))
        tally.writes = self.auditor.acknowledged - before
        return tally

    def run_killer(self) -> Tally:
        """The same training loses its worker each time."""
        tally, last, seen = Tally("A job keeps killing its worker"), self._last_job(), set()
        self._import()
        mine = f"FROM jobs_job WHERE id > {last} AND kind = '{TRAINING}'"

        def killed_off() -> bool:
            for (token,) in self.site.query(f"SELECT token {mine} AND state = 'running'"):
                if token not in seen:
                    seen.add(token)
                    with kill_workers(self.site, random.Random()):
                        tally.moments.append(TRAINING)
            return len(seen) > 5 or self.site.idle()

        self.site.wait(killed_off, "the job to fail")
        self._judge(last, ("The worker stopped each of the 3 times",), tally)
        if self.site.query(f"SELECT state {mine}") != [("failed",)]:
            tally.note(["The training did not fail."])
        tally.note(promises.broken_chain(self.site))
        return tally

    def _round(self, fault: Fault, during: str, rng: random.Random, tally: Tally) -> None:
        last = self._last_job()
        with self.auditor.working_on_the_case():
            self._strike(fault, during, rng, tally)
            ended = time.monotonic()
            self.site.wait(self._serving, "the web process")

            def settled() -> bool:
                tally.note(promises.half_applied(self.site, self.auditor))
                return self.site.idle()

            self.site.wait(settled, "the jobs to end", pause=0.2)
            tally.slowest = max(tally.slowest, time.monotonic() - ended)
        self._judge(last, fault.excuses, tally)

    def _strike(self, fault: Fault, during: str, rng: random.Random, tally: Tally) -> None:
        """Only a moment that is seen to be inside the activity counts. After a miss, aim earlier."""
        share = rng.random()
        for aim in range(AIMS):
            if not aim or during != CASE_WORK or self.site.idle():  # another write to the case comes soon
                self.site.wait(self.site.idle, "the jobs to end")
                family = self.site.family()
                self._import()
            self._aim(during, share)
            with ExitStack() as lasting, paused(family):
                if self._inside(during):
                    tally.moments.append(during)
                    tally.staged += [self._staged()] if during == IMPORT else []
                    tally.note(promises.half_applied(self.site, self.auditor))
                    lasting.enter_context(fault.strike(self.site, rng))
                    return
            share /= 2
        raise Stuck(f"No moment inside {during} was found.")

    def _aim(self, during: str, share: float) -> None:
        """Wait until about that share of the activity is done."""
        if during == IMPORT:
            self.site.wait(lambda: self._staged() > 0.9 * share or not self._active(IMPORT), during, 0.01)
        elif during == TRAINING:
            self.site.wait(lambda: self._running(TRAINING) or self.site.idle(), during, 0.05)
            time.sleep(share * self.training_seconds)
        else:
            self.auditor.writing.wait()
            time.sleep(share * self.auditor.write_seconds)

    def _inside(self, during: str) -> bool:
        if during == CASE_WORK:
            return self.auditor.writing.is_set()
        return self._running(during) and (during == TRAINING or 0 < self._staged() < 1)

    def _staged(self) -> float:
        """The share of a file's rows that is committed and not yet published."""
        [(rows,)] = self.site.query(
            "SELECT count(*) FROM portfolios_observation"
            " WHERE portfolio_id = 1 AND added_in > (SELECT version FROM portfolios_portfolio)"
        )
        return rows / self.auditor.rows

    def _judge(self, last: int, excuses: tuple[str, ...], tally: Tally) -> None:
        tally.retried += len(self.site.query(f"SELECT 1 FROM jobs_job WHERE id > {last} AND attempts > 1"))
        tally.failed += len(promises.failures(self.site, last))
        tally.note(promises.after_a_round(self.site, self.auditor, last, excuses))

    def _import(self) -> None:
        """Return when the changes have been accepted, and the job that applies them is queued."""
        number = self.auditor.start_import()
        if not number:
            raise Stuck("A file is refused although the fault is over.")
        reviewed = f"SELECT 1 FROM portfolios_import WHERE id = {number} AND state = 'draft'"
        self.site.wait(lambda: self.site.query(reviewed), "the comparison")
        self.auditor.accept_import(number)

    def _time(self, kind: str) -> float:
        self.site.wait(lambda: self._running(kind) or self.site.idle(), kind, pause=0.01)
        began = time.monotonic()
        self.site.wait(lambda: not self._running(kind), kind, pause=0.01)
        return time.monotonic() - began

    def _running(self, kind: str) -> bool:
        return (kind, "running") in self.site.unfinished()

    def _active(self, kind: str) -> bool:
        return kind in dict(self.site.unfinished())

    def _serving(self) -> bool:
        return bool(self.auditor.request("GET", "/health/ready"))

    def _last_job(self) -> int:
        return self.site.query("SELECT max(id) FROM jobs_job")[0][0]
