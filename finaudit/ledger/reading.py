"""An import's journal, and the trial balance beside it."""

from dataclasses import asdict, dataclass, replace
from functools import partial

import pandas as pd
import pyarrow as pa

from finaudit.cases.models import Engagement
from finaudit.portfolios.imports.facts import company_of, state_facts
from finaudit.portfolios.imports.files import answered, second_table, show_columns, table_of
from finaudit.portfolios.imports.kinds import Choices
from finaudit.portfolios.imports.staging import stage_table, staged_table
from finaudit.portfolios.models import Import
from finaudit.readers.audit_files.stated import Stated
from finaudit.readers.journal.columns import propose_journal
from finaudit.readers.journal.fields import Field, JournalMapping
from finaudit.readers.journal.reading import Journal, read_journal
from finaudit.readers.questions import concerning
from finaudit.readers.report import ReadingReport, RemarkKind
from finaudit.readers.table import Table
from finaudit.readers.trial_balance.beside import BESIDE_A_JOURNAL, read_beside
from finaudit.readers.trial_balance.reading import TrialBalance
from scoring.results.words import counted


@dataclass(frozen=True)
class LedgerFiles:
    journal: Journal
    trial: TrialBalance | None

    @property
    def report(self) -> ReadingReport:
        return self.journal.report


def read_books(upload: Import, choices: Choices) -> LedgerFiles:
    journal, trial = _staged(upload, choices), None
    mapping = answered(upload, choices, JournalMapping)
    if journal is None:
        with concerning(upload.name):
            table = table_of(upload, mapping.sheet, mapping.answers)
            show_columns(upload, table, propose_journal(table, mapping))
            journal = replace(read_journal(table, mapping), source=Table(()), money={})
            del table
        if upload.state == Import.State.READING:
            said = {
                "decimals": journal.decimals,
                "columns": journal.columns,
                "report": journal.report.to_json(),
                "stated": journal.stated and asdict(journal.stated),
            }
            stage_table(upload, pa.Table.from_pandas(journal.lines), said)
    facts = {
        "Company": company_of(upload),
        "Engagement": str(Engagement.objects.get(pk=upload.engagement_id or 0)),
    }
    if upload.second_file:
        with concerning(upload.second_name, BESIDE_A_JOURNAL):
            trial = read_beside(mapping, partial(second_table, upload))
        for finding in trial.report.of(RemarkKind.TOTAL_MISMATCH):
            journal.report.add(finding)
        facts["Trial balance"] = f"{upload.second_name}, with {counted(len(trial.accounts), 'account')}"
    state_facts(journal.report, facts)
    return LedgerFiles(journal, trial)


def _staged(upload: Import, choices: Choices) -> Journal | None:
    """Like a fresh reading, it keeps only the lines, and not the file's own cells."""
    if upload.state != Import.State.RUNNING or choices or (found := staged_table(upload)) is None:
        return None
    table, said = found
    stated = Stated(**said["stated"]) if said.get("stated") else None
    columns = {Field(field): name for field, name in said["columns"].items()}
    lines = table.to_pandas(
        ignore_metadata=True,
        types_mapper=lambda kind: pd.ArrowDtype(kind) if pa.types.is_dictionary(kind) else None,
    )
    return Journal(
        lines, said["decimals"], Table(()), {}, columns, ReadingReport.from_json(said["report"]), stated
    )
