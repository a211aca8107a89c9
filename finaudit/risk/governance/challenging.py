"""Scheduled retraining: the automatic model challenges the active run's settings."""

from dataclasses import replace

from finaudit.jobs.attempt import Attempt
from finaudit.portfolios.data.snapshots import load_snapshot
from finaudit.risk import services, training
from finaudit.risk.models import ModelRun, Occasion, Ranking
from finaudit.risk.stored_runs import store_run
from scoring import comparison
from scoring.dataset import Dataset
from scoring.evaluation.leaderboard import ChallengeVerdict
from scoring.results.report import Report
from scoring.running.progress import Progress, part_of
from scoring.settings import Method, Settings


def challenge(attempt: Attempt) -> None:
    portfolio, snapshot = training.begin(attempt)
    current = Ranking.objects.current_of(portfolio)
    if not (current and snapshot.rows) or current.run.snapshot == snapshot:
        return
    frozen, settings = load_snapshot(snapshot), services.plain_settings(portfolio)
    result = training.rank_snapshot(frozen, settings, part_of(attempt.progress, 0.05, 0.4))
    verdict = _judge(
        frozen.dataset, settings, result.report, current.run, part_of(attempt.progress, 0.4, 0.85)
    )
    run = store_run(snapshot, None, settings, result, Occasion.SCHEDULE, verdict.sentence)
    training.finish(attempt, run, frozen, result, take_over=verdict.no_worse)


def _judge(
    dataset: Dataset, settings: Settings, report: Report, active: ModelRun, progress: Progress
) -> ChallengeVerdict:
    if report.method != active.summary["method"]:
        return ChallengeVerdict(
            False, f"It ranks in another way than {str(active).lower()}, so they cannot be compared."
        )
    incumbent = replace(Settings(**active.settings), concern=settings.concern)
    if report.method != Method.SUPERVISED:
        return ChallengeVerdict(True, f"It ranks as {str(active).lower()} did, among the present peers.")
    return comparison.challenge(dataset, settings, incumbent, progress)
