from finaudit.jobs.attempt import Attempt
from finaudit.jobs.kinds import Queue, job_kind
from finaudit.reports.receivers import COMPARE


@job_kind(COMPARE, label="Comparing the reports", queue=Queue.LONG, coalesce=True)
def compare(attempt: Attempt) -> None:
    from finaudit.reports.comparing import compare_reports

    compare_reports(attempt)
