"""The accounts follow each import of the client's books."""

from finaudit.audits.models import ClientAudit
from finaudit.audits.services.balances import take_balances
from finaudit.audits.services.journals import derive_balances, take_journal
from finaudit.audits.services.ranks import journal_of
from finaudit.jobs.attempt import Attempt
from finaudit.jobs.kinds import job_kind
from finaudit.ledger.models import Ledger, Rule
from finaudit.portfolios.imports.kinds import kind_of
from finaudit.portfolios.models import Import
from finaudit.readers.memory import memory_cap
from finaudit.trial_balances.models import TrialBalance

BALANCES, JOURNAL = "audits.balances", "audits.journal"


@job_kind(BALANCES, label="Ranking the accounts", lock="audits")
def balances(attempt: Attempt, *, audit_id: int, import_id: int) -> None:
    audit, upload = ClientAudit.objects.get(pk=audit_id), Import.objects.get(pk=import_id)
    trial = TrialBalance.objects.get(pk=upload.about["trial"])
    with attempt.publish(url=audit.get_absolute_url()):
        audit = take_balances(user=upload.author, audit=audit, trial=trial)
        if audit.balances and audit.balances.derived and (journal := journal_of(audit)):
            derive_balances(upload.author, audit, journal)


@job_kind(JOURNAL, label="Summing the journal by account", lock="audits", isolated=True)
def journal(attempt: Attempt, *, audit_id: int, import_id: int) -> None:
    from finaudit.books.accounts.summing import has_year, sum_journal
    from finaudit.books.journal.lines import Lines
    from finaudit.ledger.lines.rule_tests import rule_tests
    from finaudit.readers.trial_balance.beside import with_account_names

    audit, upload = ClientAudit.objects.get(pk=audit_id), Import.objects.get(pk=import_id)
    ledger = Ledger.objects.get(pk=upload.about["ledger"])
    if ledger.run is None:
        return
    with memory_cap(upload.size):
        files = kind_of(upload).read(upload, {}, attempt.progress)
    read = with_account_names(files.journal, files.trial)
    lines = Lines(read.lines, read.decimals, read.stated)
    # Another ledger, such as the payments after the year end, leaves the accounts as they are.
    if audit.balances_id and not has_year(lines, audit.year_end):
        return
    attempt.progress(0.5, "Summing the lines")
    rules = rule_tests(list(Rule.objects.testing(ledger)), lines)
    summed = sum_journal(lines, audit.year_end, ledger.run.settings, rules=rules)
    with attempt.publish(url=audit.get_absolute_url()):
        take_journal(user=upload.author, audit=audit, ledger=ledger, journal=summed)
